//! Where credentials come from.

use std::fmt::Debug;

use async_trait::async_trait;

use super::Credential;
use crate::{Caller, Result};

/// A source of credentials, such as the host's vault. A connection names one with
/// [`Auth::strategy`](super::Auth::strategy).
///
/// ```
/// use async_trait::async_trait;
/// use connectors_core::auth::{AuthStrategy, Credential};
/// use connectors_core::{Caller, Result};
///
/// #[derive(Debug)]
/// struct Vault;
///
/// #[async_trait]
/// impl AuthStrategy for Vault {
///     async fn credential(&self, caller: &Caller, account: &str) -> Result<Credential> {
///         Credential::bearer(read_token(&caller.tenant, account).await?)
///     }
/// }
/// # async fn read_token(_: &str, _: &str) -> Result<String> { Ok("token".into()) }
/// ```
#[async_trait]
pub trait AuthStrategy: Debug + Send + Sync + 'static {
    /// The id of the account that serves this caller. Callers of one tenant that get the same id
    /// share a session, so the default is the caller's user.
    async fn account(&self, caller: &Caller) -> Result<String> {
        Ok(caller.user.clone())
    }

    /// The account's credential as it is now. This is asked before every request, so cache what is slow.
    ///
    /// `caller` is whoever opened the session. Choose the credential by its tenant and by `account` alone.
    async fn credential(&self, caller: &Caller, account: &str) -> Result<Credential>;

    /// The source answered 401 to `rejected`. Return `true` if [`credential`](Self::credential) now
    /// gives a better one, and the request is sent once more.
    ///
    /// Requests of one session that fail together share one call of this. It runs in a task of its own, for
    /// up to a minute, so a caller that gives up cannot lose a rotated token.
    async fn refresh(&self, caller: &Caller, account: &str, rejected: &Credential) -> Result<bool> {
        let _ = (caller, account, rejected);
        Ok(false)
    }
}

/// A credential that was written into the connection, and serves everyone who may use it.
#[derive(Debug)]
pub(crate) struct Fixed(pub(crate) Credential);

#[async_trait]
impl AuthStrategy for Fixed {
    async fn account(&self, _: &Caller) -> Result<String> {
        Ok("shared".to_owned())
    }

    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        Ok(self.0.clone())
    }
}
