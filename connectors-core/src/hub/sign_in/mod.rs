//! Signing a person in to a connection's source, and ending what that gave.

mod begin;
mod brokered;
mod finish;

use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

pub use self::brokered::KeptGrant;
use super::admission::Books;
use super::connections::account_for;
use super::{Configured, Connections, Hub};
use crate::accounts::{Held, Holder, Vault};
use crate::auth::Secret;
use crate::auth::oauth::{Callback, Engine, Tokens, Visit};
use crate::store::key;
use crate::{AccountInfo, Caller, Digest, Error, ErrorKind, Result, nearest};

/// What a sign-in is for. The default connects the person's one account, or signs in to it again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct SignInOptions {
    /// A name for the account. Under a label that the connection has already, that account is signed in again.
    pub label: Option<String>,
    /// When to use it, for a model that has several to pick from.
    pub purpose: Option<String>,
    /// Scopes to ask for, beside the connection's.
    pub scopes: Vec<String>,
    /// The id of an account to sign in to again. It may be another connection's, and then backs this one too.
    pub account: Option<String>,
    /// The slugs of other connections that the account is to back. They must use the same authorization server and client.
    pub also: Vec<String>,
    /// Where the person comes back to, in place of the hub's callback.
    pub callback_url: Option<String>,
    /// Anything that the host wants back in [`SignedIn`].
    pub context: Value,
}

impl SignInOptions {
    /// Sets the label.
    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Sets the purpose.
    pub fn with_purpose(mut self, purpose: impl Into<String>) -> Self {
        self.purpose = Some(purpose.into());
        self
    }

    /// Asks for these scopes too.
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scopes = scopes.into_iter().map(Into::into).collect();
        self
    }

    /// Signs in to the account with this id.
    pub fn with_account(mut self, id: impl Into<String>) -> Self {
        self.account = Some(id.into());
        self
    }

    /// Has the account back these connections too.
    pub fn with_also(mut self, slugs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.also = slugs.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the callback.
    pub fn with_callback_url(mut self, url: impl Into<String>) -> Self {
        self.callback_url = Some(url.into());
        self
    }

    /// Sets what the host gets back.
    pub fn with_context(mut self, context: Value) -> Self {
        self.context = context;
        self
    }
}

/// Where a person signs in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Authorization {
    /// For the person's browser. The library never opens it.
    pub url: Url,
    /// When it can no longer be finished. In JSON, milliseconds since 1970.
    #[serde(with = "crate::store::epoch_ms")]
    pub expires_at: SystemTime,
    /// Only its hash, since with a broker the `state` alone finishes the sign-in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    state_hash: Option<Digest>,
}

impl Authorization {
    fn new(url: Url, expires_at: SystemTime, state: &str) -> Self {
        Self { url, expires_at, state_hash: Some(Digest::of_bytes(state.as_bytes())) }
    }

    /// Whether `callback_url`, whole or from its path on, is this sign-in's.
    pub fn is_answered_by(&self, callback_url: &str) -> bool {
        let hash = |it: Callback| Some(Digest::of_bytes(it.state().ok()?.as_bytes()));
        Callback::parse(callback_url)
            .ok()
            .and_then(hash)
            .is_some_and(|it| Some(it) == self.state_hash)
    }
}

/// A finished sign-in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SignedIn {
    /// The connection's slug.
    pub connection: String,
    /// The account that now holds the tokens.
    pub account: AccountInfo,
    /// What [`SignInOptions::context`] was.
    pub context: Value,
    /// The id of the call that waits for this sign-in, if one began it.
    pub pending: Option<String>,
}

/// A sign-in that was begun. Sealed, under a hash of its `state`.
#[derive(Serialize, Deserialize)]
struct Begun {
    /// Each connection's slug, with its id and binding. The first is the one that was asked for.
    connections: Vec<(String, String, String)>,
    options: SignInOptions,
    pending: Option<String>,
    /// The first connection's, so that an edit is not answered with a URL from before it.
    digest: Option<Digest>,
    visit: Trip,
}

/// Where the person was sent.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Trip {
    OAuth(Box<Visit>),
    Broker { handle: Secret },
}

impl Begun {
    /// Names the person, so that nobody else finds it.
    fn key(person: &Caller, state: &str) -> String {
        let state = Digest::of_bytes(state.as_bytes()).to_string();
        key(&["sign-in", &person.agent, &person.user, &state])
    }
}

/// The account that a sign-in's tokens go to.
struct Target {
    info: AccountInfo,
    held: Option<Held>,
    /// Every other connection that the tokens will go to.
    others: Vec<Arc<Configured>>,
    /// Whether it backs a connection that the sign-in is not for.
    backs_others: bool,
    /// Whether it works as it is.
    is_working: bool,
}

impl Target {
    fn tokens(&self) -> Option<&Tokens> {
        match &self.held {
            Some(Held::Tokens(tokens)) => Some(tokens),
            Some(Held::Static(_) | Held::Brokered(_)) | None => None,
        }
    }

    /// One server's tokens must not reach the connections of another.
    fn check(&self, visit: &Visit) -> Result<()> {
        if self.backs_others && !self.tokens().is_some_and(|tokens| visit.continues(tokens)) {
            return Err(Error::config(
                "this account also backs connections of another authorization server or resource; \
                 sign in under a new label",
            ));
        }
        Ok(())
    }
}

impl Connections<'_> {
    async fn sign_in_target(
        &self,
        person: &Caller,
        books: &Books,
        connection: &Configured,
        others: &[Arc<Configured>],
        options: &SignInOptions,
    ) -> Result<Target> {
        let slot = |id: &str| books.wallet(connection).accounts.iter().find(|it| it.info.id == id);
        let info = match &options.account {
            None => account_for(
                books,
                connection,
                options.label.as_deref(),
                options.purpose.as_deref(),
            )?,
            Some(id) => {
                let missing = format!("there is no account `{}`", nearest::short(id));
                let slot = slot(id).ok_or_else(|| Error::new(ErrorKind::NotFound, missing))?;
                AccountInfo { needs_attention: false, ..slot.info.clone() }
            }
        };
        let is_ours = |id: &str| *connection.id == *id || others.iter().any(|it| *it.id == *id);
        let backs_others = slot(&info.id).is_some_and(|it| !it.backs.keys().all(|id| is_ours(id)));
        let (storage, holder) = (&self.hub.0.storage, connection.holder(person));
        let vault = Vault::new(storage, &person.tenant, holder, &info.id, &[]);
        // Signing in again is how an unreadable credential is replaced.
        let held = vault.read().await.ok().flatten().map(|it| it.held);
        let backed = self.also_backed(person, books, connection, &info.id).await?;
        let is_working = slot(&info.id).is_some_and(|it| !it.info.needs_attention);
        Ok(Target { info, held, others: [others, &backed].concat(), backs_others, is_working })
    }

    fn sign_in_engine(&self, person: &Caller, connection: &Configured, target: &Target) -> Engine {
        let mut engine = self.hub.0.sessions.engine(&person.tenant, Some(connection));
        engine.borrowers.extend(target.others.iter().filter_map(|it| it.borrower()));
        engine
    }
}

impl Hub {
    /// Revokes an account's tokens where that is possible, and deletes its credential.
    pub(super) async fn end_account(
        &self,
        tenant: &str,
        holder: &Holder,
        id: &str,
    ) -> Result<Option<KeptGrant>> {
        let vault = Vault::new(&self.0.storage, tenant, holder.clone(), id, &[]);
        let reason = Box::pin(self.revoke_brokered(&vault, tenant, holder)).await?;
        vault.destroy(&self.0.sessions.engine(tenant, None)).await?;
        Ok(reason.map(|reason| {
            tracing::info!(account = id, reason, "a grant may outlive its account");
            KeptGrant { account: id.to_owned(), user: holder.user.clone(), reason }
        }))
    }
}
