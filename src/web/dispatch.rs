//! The way of every request: its source, its token, its body, and then its handler on a thread that may block.

use std::io::{self, Write};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, Path, Request, State};
use axum::http::header::{CONTENT_LENGTH, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use axum::routing::{MethodFilter, on};
use serde_json::json;

use super::app::App;
use super::call::{Call, malformed};
use super::reply::{self, Reply};
use super::routes::{Handler, ROUTES};
use super::{Holder, guard, html, limits};
use crate::Error;
use crate::diagnostic::{Diagnostic, clip};

/// A response keeps any of these that it has set itself.
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub fn router(app: Arc<App>) -> Router {
    let to = |handler| move |State(app): State<Arc<App>>, request: Request| answer(app, handler, request);
    let mut router = Router::new();
    for (method, path, handler) in ROUTES {
        let method = MethodFilter::try_from(method.clone()).unwrap_or(MethodFilter::GET);
        router = router.route(path, on(method, to(*handler)));
    }
    let unknown = Handler::Anyone(|_, request, _| {
        Err(Diagnostic::error("unknown_path", format!("there is nothing at `{}`", clip(request.uri.path())))
            .into())
    });
    let other_method = Handler::Anyone(|_, Parts { uri, method, .. }, _| {
        Err(Diagnostic::error("method", format!("`{}` takes no {method}", clip(uri.path()))).into())
    });
    router.fallback(to(unknown)).method_not_allowed_fallback(to(other_method)).with_state(app)
}

async fn answer(app: Arc<App>, handler: Handler, request: Request) -> Response {
    let (is_api, path) = (request.uri().path().starts_with("/api"), request.uri().path().to_owned());
    let mut holder = None;
    let mut response = match attempt(Arc::clone(&app), handler, request, &mut holder).await {
        Ok(response) => response,
        Err(error) => {
            let mut diagnostics = reply::diagnostics(&error);
            let status = reply::status(&diagnostics);
            if status.is_server_error()
                && !matches!(holder, Some(Holder::Owner { .. } | Holder::Reviewer { .. }))
            {
                diagnostics = vec![withheld(&error, &diagnostics)];
            }
            let shown = match is_api {
                true => reply::json(json!({"errors": diagnostics})),
                false => html::failure(&app, holder.as_ref(), &path, status, &diagnostics),
            };
            let mut response = shown.unwrap_or_else(|_| Response::new(status.to_string().into()));
            *response.status_mut() = status;
            response
        }
    };
    if response.status() == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The server's own faults name its paths and quote its files, which are not for an agent or a stranger.
fn withheld(error: &Error, diagnostics: &[Diagnostic]) -> Diagnostic {
    _ = writeln!(io::stderr(), "{error}");
    let code = diagnostics.first().map_or("internal", Diagnostic::code);
    Diagnostic::error(code, "the server's workspace or store cannot be used just now")
        .with_help("its log has the cause; tell its owner".to_owned())
}

/// `known` gets the token's holder, once they are let in.
async fn attempt(app: Arc<App>, handler: Handler, request: Request, known: &mut Option<Holder>) -> Reply {
    let (mut request, body) = request.into_parts();
    guard::check_source(&request, &app.options)?;
    let handle = match handler {
        Handler::Anyone(handle) => {
            let body = read(&request, body, limits::FORM_BYTES).await?;
            return blocking(move || handle(&app, &request, &body)).await;
        }
        Handler::People(handle) | Handler::Agents(handle) | Handler::Holders(handle) => handle,
    };
    let (secret, shared) = (guard::secret(&request.headers, &app.options), Arc::clone(&app));
    let holder = blocking(move || secret.map_or(Ok(None), |secret| shared.holder(&secret))).await?;
    let holder = known.insert(handler.admit(holder)?).clone();
    let Path(names) = Path::<Vec<String>>::from_request_parts(&mut request, &())
        .await
        .map_err(|_| malformed("the path is not UTF-8"))?;
    let body = read(&request, body, limits::BODY_BYTES).await?;

    let is_work = matches!(handler, Handler::Agents(_)) || matches!(holder, Holder::Agent { .. });
    let turn = Arc::clone(if is_work { &app.agents.lanes } else { &app.people.lanes }).acquire_owned().await;
    blocking(move || {
        // The work goes on if its client leaves, and keeps its lane.
        let (_turn, pool) = (turn, if is_work { &app.agents } else { &app.people });
        app.lend(pool, |environment| {
            handle(&mut Call {
                app: &app,
                environment,
                holder: &holder,
                request: &request,
                names: &names,
                body: &body,
            })
        })
    })
    .await
}

async fn read(request: &Parts, body: Body, limit: usize) -> Result<Bytes, Diagnostic> {
    let too_large =
        || Diagnostic::error("too_large", format!("a body is at most {limit} bytes, and must arrive whole"));
    let length =
        guard::header(&request.headers, CONTENT_LENGTH.as_str()).and_then(|text| text.parse::<u64>().ok());
    if length.is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    let late =
        |_| Diagnostic::error("timeout", format!("the body took over {} s", limits::BODY_TIME.as_secs()));
    tokio::time::timeout(limits::BODY_TIME, axum::body::to_bytes(body, limit))
        .await
        .map_err(late)?
        .map_err(|_| too_large())
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let failed =
        |_| Diagnostic::error("internal", "the request failed through a fault of iwe's, which it has logged");
    tokio::task::spawn_blocking(work).await.map_err(failed)?
}
