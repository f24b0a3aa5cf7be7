//! The one OAuth engine, for every kind.
//!
//! A [`Challenge`] leads to a [`Server`], by discovery. A client is settled for it, a person's
//! [`Visit`] gives [`Tokens`], and those are refreshed and revoked at the endpoint that issued them.

mod authorization;
mod challenge;
mod discovery;
mod host;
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
pub(crate) use machine::Machine;
pub use settings::{ClientAuth, Grant, OAuth, Pkce, Quirks};
use tokens::Endpoint;
pub(crate) use tokens::Tokens;
pub(crate) use wire::{REQUEST_TIMEOUT, Wire};

use crate::net::Owner;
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
    /// Where its tokens will go by a tenant's choice, if anywhere.
    pub(crate) tenant_origins: Option<Vec<Url>>,
}

impl Engine {
    /// Notes that the tokens will go to another connection too.
    pub(crate) fn widen(&mut self, owner: Owner, origins: &[Url]) {
        if owner == Owner::Tenant {
            self.tenant_origins.get_or_insert_default().extend_from_slice(origins);
        }
    }

    fn shelf(&self) -> Shelf<'_> {
        self.storage.shelf(&self.tenant)
    }
}

fn web_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    (matches!(url.scheme(), "https" | "http") && url.fragment().is_none()).then_some(url)
}
