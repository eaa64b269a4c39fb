//! The web app and its HTTP API.
//!
//! ```no_run
//! use iwe::web::{Options, Server};
//!
//! let (server, token) = Server::bind("workspaces/ict-review", Options::default())?;
//! println!("{}", server.link(&token));
//! server.run()?;
//! # Ok::<(), iwe::Error>(())
//! ```

mod agents;
mod api;
mod app;
mod call;
mod dispatch;
mod figures;
mod guard;
mod html;
mod limits;
mod pages;
mod posted;
mod reply;
mod routes;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::serve::ListenerExt;

pub use crate::store::desk::{Holder, Token};
pub use routes::operations;

use crate::desk::Secret;
use crate::diagnostic::Diagnostic;
use crate::judge::Judge;
use crate::{Date, Error};
use app::App;

/// How a [`Server`] is set up. By default it listens on loopback, and has no judge.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Where it listens. Port 0 takes any that is free.
    pub address: SocketAddr,
    /// Names that it is reached by, besides `localhost`.
    pub hosts: Vec<String>,
    /// The name that the owner's decisions carry.
    pub owner: String,
    /// As [`Environment::with_state`](crate::Environment::with_state).
    pub state: Option<PathBuf>,
    /// As [`Environment::with_today`](crate::Environment::with_today).
    pub today: Option<Date>,
    /// As [`Environment::with_judge`](crate::Environment::with_judge).
    pub judge: Option<Arc<dyn Judge>>,
}

/// A server that has its port, and answers once it is [run](Self::run).
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
}

impl Options {
    pub(crate) const PORT: u16 = 7420;
    pub(crate) const OWNER: &str = "owner";
}

impl Default for Options {
    fn default() -> Self {
        let (address, owner) = ((Ipv4Addr::LOCALHOST, Self::PORT).into(), Self::OWNER.to_owned());
        Self { address, hosts: Vec::new(), owner, state: None, today: None, judge: None }
    }
}

impl Server {
    /// For the workspace in `folder`. With it comes the owner's token, which lasts as long as the server.
    pub fn bind(folder: impl AsRef<Path>, mut options: Options) -> Result<(Self, String), Error> {
        let wanted = options.address;
        let listener = TcpListener::bind(wanted).map_err(|error| unusable(wanted, &error))?;
        options.address = listener.local_addr().map_err(|error| unusable(wanted, &error))?;
        let (address, secret) = (options.address, Secret::new()?);
        let app = Arc::new(App::new(folder.as_ref(), options, secret.digest())?);
        Ok((Self { listener, address, app }, secret.0))
    }

    /// Where it is reached from this machine.
    pub fn url(&self) -> String {
        match self.address.ip().is_unspecified() {
            true => format!("http://localhost:{}", self.address.port()),
            false => format!("http://{}", self.address),
        }
    }

    /// A link that signs in the person who has this token.
    pub fn link(&self, token: &str) -> String {
        format!("{}/signin?token={token}", self.url())
    }

    /// Answers requests for as long as the process lives.
    pub fn run(self) -> Result<(), Error> {
        let serve = || {
            self.listener.set_nonblocking(true)?;
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?.block_on(
                async {
                    // Otherwise the end of a streamed reply waits for the client's delayed acknowledgement.
                    let listener = tokio::net::TcpListener::from_std(self.listener)?
                        .tap_io(|stream| _ = stream.set_nodelay(true));
                    axum::serve(listener, dispatch::router(self.app)).await
                },
            )
        };
        serve().map_err(|error| unusable(self.address, &error))
    }
}

fn unusable(address: SocketAddr, error: &io::Error) -> Error {
    let (code, message) = match error.kind() {
        io::ErrorKind::AddrInUse => ("port_in_use", format!("port {} is in use", address.port())),
        _ => ("cannot_listen", format!("`{address}` cannot be listened on: {error}")),
    };
    let help = "choose another with `--port N`, or any that is free with `--port 0`".to_owned();
    Diagnostic::error(code, message).with_help(help).into()
}
