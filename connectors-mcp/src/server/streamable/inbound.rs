//! What the host sees of a request, to say who sent it.

use std::fmt;
use std::sync::Arc;

use connectors_core::Digest;
use http::request::Parts;
use http::{Extensions, HeaderMap, Uri};

use crate::server::web;

/// A request without its body, which is read only once the host has accepted the credential.
#[derive(Clone)]
pub struct Inbound(pub(super) Arc<Parts>);

impl Inbound {
    /// The token of `Authorization: Bearer TOKEN`. Never empty.
    pub fn bearer(&self) -> Option<&str> {
        web::bearer(self.headers())
    }

    /// Whether the bearer token is `expected`. The time that it takes does not give `expected` away.
    pub fn has_bearer(&self, expected: &str) -> bool {
        let digest = |token: &str| Digest::of_bytes(token.as_bytes());
        self.bearer().is_some_and(|token| digest(token) == digest(expected))
    }

    /// All of its headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.0.headers
    }

    /// Its path and query.
    pub fn uri(&self) -> &Uri {
        &self.0.uri
    }

    /// What the host's own middleware has added to it.
    pub fn extensions(&self) -> &Extensions {
        &self.0.extensions
    }
}

impl fmt::Debug for Inbound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Inbound").finish_non_exhaustive()
    }
}
