//! Which saved connections may get a client's tokens.
//!
//! A tenant chooses where a saved connection points, and so can read any token that it gets. One
//! account can back several connections, which must not hand them tokens of a client that is not theirs.

use url::Url;

use super::registration::{Client, Source};
use super::{Engine, RegisteredClient, Tokens};
use crate::auth::Secret;
use crate::{Error, ErrorKind, Result};

/// A saved connection that tokens will go to.
pub(crate) struct Borrower {
    pub(crate) origins: Vec<Url>,
    /// That of its own client, if it has one.
    pub(crate) secret: Option<Secret>,
}

impl Engine {
    /// Refuses tokens that were issued for other connections than this engine's.
    pub(crate) fn check_borrowed(&self, tokens: &Tokens) -> Result<()> {
        self.check_lent(&tokens.endpoint.client)
    }

    pub(super) fn check_lent(&self, client: &Client) -> Result<()> {
        let is_lent = match &client.source {
            _ if self.borrowers.is_empty() => true,
            // Anybody can use a client that has no secret.
            Source::Connection(_) => {
                client.secret.is_none()
                    || self.borrowers.iter().all(|it| it.secret == client.secret)
            }
            Source::Host(_) => self.registration_of(client).is_some_and(|it| self.is_lent(it)),
            Source::Document | Source::Registered(_) => true,
        };
        let message = "this account's OAuth client does not serve every saved connection that it \
                       would back; give them the same client, or sign in to each apart";
        is_lent.then_some(()).ok_or_else(|| Error::new(ErrorKind::Denied, message))
    }

    pub(super) fn is_lent(&self, client: &RegisteredClient) -> bool {
        self.borrowers.iter().all(|it| client.serves_tenants_at(&it.origins))
    }
}
