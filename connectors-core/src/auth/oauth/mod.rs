//! The one OAuth engine, for every kind.
//!
//! A [`Challenge`] leads to a [`Server`], by discovery. A client is settled for it, a person's
//! [`Visit`] gives [`Tokens`], and those are refreshed and revoked at the endpoint that issued them.

mod authorization;
mod challenge;
mod discovery;
mod host;
mod lending;
mod machine;
mod registration;
mod settings;
mod tokens;
mod wire;

use std::sync::Arc;

use url::Url;

pub(crate) use authorization::{Callback, Visit, unguessable};
pub(crate) use challenge::{Anonymous, Challenge, Challenged};
pub(crate) use discovery::Server;
pub(crate) use host::check_callback;
pub use host::{OAuthClient, RegisteredClient};
pub(crate) use lending::Borrower;
pub(crate) use machine::Machine;
pub use settings::{ClientAuth, Grant, OAuth, Pkce, Quirks};
use tokens::Endpoint;
pub(crate) use tokens::Tokens;
pub(crate) use wire::{REQUEST_TIMEOUT, Wire};

use crate::store::{Shelf, Storage};

/// Speaks OAuth for one tenant's use of one connection.
pub(crate) struct Engine {
    pub(crate) wire: Wire,
    pub(crate) storage: Storage,
    pub(crate) host: Option<Arc<OAuthClient>>,
    pub(crate) tenant: String,
    /// The connection's id.
    pub(crate) connection: Arc<str>,
    pub(crate) settings: OAuth,
    /// The source, without its query.
    pub(crate) url: Option<Url>,
    pub(crate) origins: Vec<Url>,
    /// The saved connections that its tokens will go to.
    pub(crate) borrowers: Vec<Borrower>,
}

impl Engine {
    fn shelf(&self) -> Shelf<'_> {
        self.storage.shelf(&self.tenant)
    }
}

fn web_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    (matches!(url.scheme(), "https" | "http") && url.fragment().is_none()).then_some(url)
}
