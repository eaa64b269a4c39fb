//! Every path, and who may use it.

use axum::http::Method;
use axum::http::request::Parts;

use super::app::App;
use super::call::Call;
use super::guard::SIGN_IN;
use super::reply::Reply;
use super::{Holder, agents, api, html, pages};
use crate::diagnostic::Diagnostic;
use Handler::{Agents, Anyone, Holders, People};

type Handle = fn(&mut Call<'_>) -> Reply;

#[derive(Clone, Copy)]
pub enum Handler {
    /// It needs no token, and gives nothing of the workspace.
    Anyone(fn(&App, &Parts, &[u8]) -> Reply),
    /// For reviewers and the owner.
    People(Handle),
    /// For agents and the owner. It must keep an agent to its own.
    Agents(Handle),
    /// For every token. It must keep an agent to its own.
    Holders(Handle),
}

pub static ROUTES: &[(Method, &str, Handler)] = &[
    (Method::GET, "/assets/{file}", Anyone(html::asset)),
    (Method::GET, SIGN_IN, Anyone(pages::session::follow_link)),
    (Method::POST, SIGN_IN, Anyone(pages::session::sign_in)),
    (Method::POST, "/signout", Anyone(pages::session::sign_out)),
    (Method::GET, "/", People(pages::review::first)),
    (Method::GET, "/review", People(pages::review::first)),
    (Method::GET, "/review/{episode}", People(pages::review::case)),
    (Method::GET, "/review/{episode}/preview", People(pages::review::preview)),
    (Method::GET, "/review/{episode}/file", People(pages::review::file)),
    (Method::GET, "/workspace", People(pages::findings)),
    (Method::GET, "/workspace/records", People(pages::records)),
    (Method::GET, "/workspace/rules", People(pages::rules)),
    (Method::GET, "/episodes", People(pages::episodes)),
    (Method::GET, "/episodes/{episode}", People(pages::episode)),
    (Method::GET, "/pairs", People(pages::pairs)),
    (Method::GET, "/economy", People(pages::economy)),
    (Method::GET, "/economy/statement", People(pages::statement)),
    (Method::GET, "/flows", People(pages::flows)),
    (Method::GET, "/skills", People(pages::skills)),
    (Method::GET, "/skills/{version}", People(pages::skills)),
    (Method::GET, "/api/openapi.json", Anyone(api::description)),
    (Method::GET, "/api/me", Holders(api::me)),
    (Method::GET, "/api/version", People(api::version)),
    (Method::GET, "/api/check", People(api::check)),
    (Method::POST, "/api/check", People(api::check)),
    (Method::GET, "/api/tasks", Holders(agents::tasks)),
    (Method::GET, "/api/episodes", Holders(agents::episodes)),
    (Method::POST, "/api/episodes", Agents(agents::start)),
    (Method::GET, "/api/episodes/{episode}", Holders(agents::history)),
    (Method::GET, "/api/episodes/{episode}/brief", Holders(agents::brief)),
    (Method::GET, "/api/episodes/{episode}/materials", Holders(agents::materials)),
    (Method::GET, "/api/episodes/{episode}/materials/{*file}", Holders(agents::material)),
    (Method::GET, "/api/episodes/{episode}/outputs", Holders(agents::outputs)),
    (Method::GET, "/api/episodes/{episode}/outputs/{*file}", Holders(agents::output)),
    (Method::PUT, "/api/episodes/{episode}/outputs/{*file}", Agents(agents::write)),
    (Method::DELETE, "/api/episodes/{episode}/outputs/{*file}", Agents(agents::remove)),
    (Method::POST, "/api/episodes/{episode}/check", Agents(agents::check)),
    (Method::POST, "/api/episodes/{episode}/step", Agents(agents::step)),
    (Method::POST, "/api/episodes/{episode}/submit", Agents(agents::submit)),
    (Method::POST, "/api/episodes/{episode}/escalate", Agents(agents::escalate)),
    (Method::POST, "/api/episodes/{episode}/send-back", Agents(agents::send_back)),
    (Method::POST, "/api/episodes/{episode}/skills", Agents(agents::report_skill)),
    (Method::POST, "/api/costs", Agents(agents::cost)),
    (Method::GET, "/api/balance", Holders(agents::balance)),
    (Method::GET, "/api/statement", Holders(agents::statement)),
    (Method::GET, "/api/leaderboard", People(api::leaderboard)),
    (Method::GET, "/api/reviews", People(api::reviews)),
    (Method::GET, "/api/reviews/{episode}", People(api::review)),
    (Method::POST, "/api/reviews/{episode}", People(api::decide)),
    (Method::GET, "/api/pairs", People(api::pairs)),
    (Method::GET, "/api/pairs/recent", People(api::recent_pairs)),
    (Method::PUT, "/api/pairs/dropped/{pair}", People(api::drop_pair)),
    (Method::DELETE, "/api/pairs/dropped/{pair}", People(api::drop_pair)),
    (Method::GET, "/api/runs/{run}", People(api::run)),
];

/// The method and path of each page and each operation of the API. A value in a path is written `{name}`.
pub fn operations() -> impl Iterator<Item = (&'static str, String)> {
    ROUTES.iter().map(|(method, path, _)| (method.as_str(), path.replace('*', "")))
}

impl Handler {
    pub fn admit(self, holder: Option<Holder>) -> Result<Holder, Diagnostic> {
        let refusal = match (self, holder) {
            (_, None) => {
                let help = "send `Authorization: Bearer TOKEN`, with one from `iwe token`".to_owned();
                return Err(
                    Diagnostic::error("unauthorized", "this needs a token that is in force").with_help(help)
                );
            }
            (People(_), Some(Holder::Agent { .. })) => {
                "an agent's token reaches only its own episodes, costs and balance"
            }
            (Agents(_), Some(Holder::Reviewer { .. })) => "a reviewer's token cannot do an agent's work",
            (_, Some(holder)) => return Ok(holder),
        };
        Err(Diagnostic::error("forbidden", refusal))
    }
}
