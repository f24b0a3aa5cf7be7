//! How a kind runs its own sign-in and revocation.

use std::fmt::Debug;
use std::time::Duration;

use async_trait::async_trait;
use url::Url;

use super::{Auth, Secret};
use crate::net::Http;
use crate::{Error, Result};

/// A service that signs people in and keeps their credentials, in place of the hub's OAuth engine.
///
/// A kind offers one through [`ConnectorFactory::broker`](crate::ConnectorFactory::broker). The broker
/// names each account by a *handle* of its own making. The hub seals that as the account's credential,
/// and gives it only to sessions of that account, as [`Credential::handle`](super::Credential::handle).
/// The hub checks who may sign in, and puts a deadline on every method.
#[async_trait]
pub trait Broker: Debug + Send + Sync + 'static {
    /// Begins a sign-in that sends the person back to `callback`, with its query intact.
    ///
    /// Knowing `callback` is what finishes the sign-in, so keep it out of the invitation's URL.
    async fn invite(&self, cx: &BrokerContext, callback: &Url) -> Result<Invitation>;

    /// Hands over a key that a person typed in, and gives the new account's handle.
    async fn deposit(&self, _cx: &BrokerContext, _key: &Auth) -> Result<Secret> {
        Err(Error::config("auth: this connection takes a sign-in, and nothing else"))
    }

    /// Asks how an account stands. The hub does so after a sign-in, after a failed call, and on request.
    async fn state(&self, cx: &BrokerContext, handle: &Secret) -> Result<AccountState>;

    /// Revokes an account and deletes it. It may be asked again for one that is gone.
    async fn revoke(&self, cx: &BrokerContext, handle: &Secret) -> Result<Revocation>;

    /// Deletes an account that was replaced or never worked. Revoking it could end its successor too.
    async fn discard(&self, cx: &BrokerContext, handle: &Secret) -> Result<()>;
}

/// What the hub lends to a [`Broker`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BrokerContext {
    /// The guarded client. It attaches no credential.
    pub http: Http,
    /// A hash of the account's tenant, agent and, unless it is shared, user.
    pub holder: String,
}

/// A sign-in that a [`Broker`] has begun.
#[derive(Debug, Clone)]
pub struct Invitation {
    pub(crate) url: Url,
    pub(crate) handle: Secret,
    pub(crate) lifetime: Duration,
}

impl Invitation {
    /// The person has `lifetime` to sign in at `url`, which makes the account with this handle work.
    pub fn new(url: Url, handle: Secret, lifetime: Duration) -> Self {
        Self { url, handle, lifetime }
    }
}

/// How an account stands with its [`Broker`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum AccountState {
    /// It works.
    Active,
    /// The person has yet to finish, as by choosing a site.
    Unfinished,
    /// It failed, expired, or was turned off or deleted.
    Lapsed,
}

/// What became of the grant behind an account.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Revocation {
    /// The provider has ended it.
    Revoked,
    /// The provider may still honour it, for this reason.
    MayRemain(String),
}
