//! A stored account as one session's source of credentials.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::RwLock;
use tokio::sync::Mutex;

use super::refresh::refresh;
use super::{Held, Vault};
use crate::auth::oauth::{Challenge, Challenged, Engine, Tokens};
use crate::auth::{AuthStrategy, Credential};
use crate::store::{Record, Version};
use crate::{Caller, Error, ErrorKind, Result};

/// Each call reads the record. Requests between calls, such as a stream's, may use one this old.
const FRESH_FOR: Duration = Duration::from_secs(5);
/// After a refresh fails, a token that still works is used this long before the next try.
const REST: Duration = Duration::from_secs(5);

/// Keeps an account's credential at hand and, if it is a token, alive.
pub(crate) struct Keeper {
    pub(crate) vault: Arc<Vault>,
    engine: Arc<Engine>,
    seen: RwLock<Option<(Arc<Seen>, Instant)>>,
    /// When and how the last refresh ended. Locked while one runs.
    last_refresh: Arc<Mutex<Option<Ended>>>,
}

type Ended = (Instant, Result<()>);

struct Seen {
    version: Version,
    credential: Credential,
    tokens: Option<Box<Tokens>>,
}

impl Keeper {
    pub(crate) fn new(vault: Vault, engine: Engine) -> Self {
        let (vault, engine) = (Arc::new(vault), Arc::new(engine));
        Self { vault, engine, seen: RwLock::default(), last_refresh: Arc::default() }
    }

    /// Takes the record that a call has just read along with its others, which saves a round trip.
    pub(crate) fn observe(&self, record: Option<&Record>) -> Result<()> {
        self.open(record).map(drop)
    }

    fn open(&self, record: Option<&Record>) -> Result<Option<Arc<Seen>>> {
        let mut slot = self.seen.write();
        let kept = slot.take();
        let Some(record) = record else { return Ok(None) };
        let seen = match kept.filter(|(kept, _)| kept.version == record.version) {
            Some((kept, _)) => kept,
            None => {
                let (credential, tokens) = match self.vault.open(record)?.held {
                    Held::Static(auth) => (auth.credential()?, None),
                    Held::Brokered(it) => (Credential::brokered(it.handle), None),
                    Held::Tokens(tokens) => (tokens.credential()?, Some(tokens)),
                };
                Arc::new(Seen { version: record.version, credential, tokens })
            }
        };
        *slot = Some((Arc::clone(&seen), Instant::now()));
        Ok(Some(seen))
    }

    async fn reread(&self) -> Result<Arc<Seen>> {
        if let Some(seen) = self.open(self.vault.shelf().record(&self.vault.key).await?.as_ref())? {
            return Ok(seen);
        }
        self.vault.flag(true).await?;
        let message = "the account's credential is missing; connect it again";
        Err(Error::new(ErrorKind::Unauthorized, message))
    }

    /// The credential that follows version `stale`. Those who ask together share one refresh.
    async fn renew(&self, stale: Version) -> Result<Credential> {
        let asked_at = Instant::now();
        let mut last = Arc::clone(&self.last_refresh).lock_owned().await;
        if let Some((_, result)) = last.as_ref().filter(|(ended_at, _)| *ended_at > asked_at) {
            result.clone()?;
            drop(last);
        } else {
            let (vault, engine) = (Arc::clone(&self.vault), Arc::clone(&self.engine));
            // Spawned, because stopping halfway could lose a token that the issuer has already rotated.
            let task = tokio::spawn(async move {
                let result = refresh(&vault, &engine, stale).await;
                last.insert((Instant::now(), result)).1.clone()
            });
            task.await
                .map_err(|_| Error::new(ErrorKind::Unavailable, "the refresh was stopped"))??;
        }
        Ok(self.reread().await?.credential.clone())
    }

    fn is_resting(&self) -> bool {
        let has_just_failed = |(at, result): &Ended| result.is_err() && at.elapsed() < REST;
        self.last_refresh.try_lock().is_ok_and(|last| last.as_ref().is_some_and(has_just_failed))
    }
}

/// Whether a failed refresh says nothing about the grant.
fn is_outage(error: &Error) -> bool {
    use ErrorKind::{RateLimited, Timeout, Unavailable, Upstream};
    matches!(error.kind(), Unavailable | RateLimited | Timeout | Upstream)
}

#[async_trait]
impl AuthStrategy for Keeper {
    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        let fresh = self.seen.read().clone().filter(|(_, at)| at.elapsed() < FRESH_FOR);
        let seen = match fresh {
            Some((seen, _)) => seen,
            None => Box::pin(self.reread()).await?,
        };
        let due = seen.tokens.as_ref().filter(|tokens| tokens.can_refresh() && tokens.is_due());
        let Some(tokens) = due.filter(|tokens| tokens.has_ended() || !self.is_resting()) else {
            return Ok(seen.credential.clone());
        };
        match Box::pin(self.renew(seen.version)).await {
            Err(error) if is_outage(&error) && !tokens.has_ended() => Ok(seen.credential.clone()),
            result => result.map_err(Error::before_running),
        }
    }

    async fn refresh(&self, _: &Caller, _: &str, rejected: &Credential) -> Result<bool> {
        let seen = self.reread().await?;
        match &seen.tokens {
            _ if seen.credential != *rejected => Ok(true),
            Some(tokens) if tokens.can_refresh() => self.renew(seen.version).await.map(|_| true),
            _ => self.vault.flag(true).await.map(|()| false),
        }
    }
}

#[async_trait]
impl Challenged for Keeper {
    async fn refusal(&self, challenge: Option<Challenge>, rejected: &Credential) -> Option<Error> {
        let (seen, challenge) = (self.reread().await.ok()?, challenge.unwrap_or_default());
        let tokens = seen.tokens.as_ref()?;
        if seen.credential != *rejected {
            let message = "the account's token was replaced during the request";
            return Some(Error::new(ErrorKind::Unavailable, message).before_running());
        }
        if challenge.is_step_up {
            // Asking again for what was asked for before would never end.
            let is_new = challenge.scopes.iter().any(|scope| !tokens.scopes.contains(scope));
            return is_new.then(|| challenge.into_error("the source asks for more scopes"));
        }
        let flagged = self.vault.flag(true).await;
        Some(flagged.err().unwrap_or_else(|| challenge.into_error("the source rejects the token")))
    }
}

impl fmt::Debug for Keeper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Keeper").field("key", &self.vault.key).finish_non_exhaustive()
    }
}
