//! A credential's source, its holder, and where it may go.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::RwLock;
use percent_encoding::percent_decode_str;
use tokio::sync::Mutex;
use url::Url;

use super::oauth::{Challenge, Challenged};
use super::{AuthStrategy, Credential, Scrubber, Secret};
use crate::{Caller, Error, ErrorKind, Result};

/// A refresh outlives its caller, so it needs a deadline of its own.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(60);

/// A credential's source, its holder, and the origins it may go to.
pub struct Account {
    id: String,
    caller: Caller,
    strategy: Arc<dyn AuthStrategy>,
    /// Present if a sign-in can help.
    challenged: Option<Arc<dyn Challenged>>,
    origins: RwLock<Vec<Url>>,
    scrubber: Scrubber,
    /// How many refreshes have ended.
    refreshes: AtomicU64,
    /// How the last one ended. Locked while one runs.
    last_refresh: Arc<Mutex<Result<bool>>>,
}

/// A credential, and which refresh it came after.
#[derive(Debug)]
pub(crate) struct Issued {
    pub(crate) credential: Credential,
    refreshes: u64,
}

impl Account {
    /// The path of each of `origins` is a prefix of whole segments. `other_secrets` are only scrubbed.
    pub(crate) fn new(
        id: String,
        caller: Caller,
        strategy: Arc<dyn AuthStrategy>,
        origins: Vec<Url>,
        other_secrets: Vec<Secret>,
    ) -> Self {
        Self {
            id,
            caller,
            strategy,
            challenged: None,
            origins: origins.into(),
            scrubber: Scrubber::new(other_secrets),
            refreshes: AtomicU64::new(0),
            last_refresh: Arc::new(Mutex::new(Ok(false))),
        }
    }

    pub(crate) fn with_challenged(self, challenged: Option<Arc<dyn Challenged>>) -> Self {
        Self { challenged, ..self }
    }

    /// The error that a refused request ends with, if a sign-in would help.
    pub(crate) async fn refusal(
        &self,
        challenge: Option<Challenge>,
        sent: &Issued,
    ) -> Option<Error> {
        self.challenged.as_ref()?.refusal(challenge, &sent.credential).await
    }

    /// The id that the strategy gave this account.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The credential as it is now. From here on the scrubber knows it.
    pub async fn credential(&self) -> Result<Credential> {
        let credential = self.strategy.credential(&self.caller, &self.id).await;
        let credential = credential.map_err(|error| self.scrubber.error(error))?;
        self.scrubber.learn(&credential);
        Ok(credential)
    }

    /// What removes this account's credentials from text, including those that it gets later.
    pub fn scrubber(&self) -> Scrubber {
        self.scrubber.clone()
    }

    /// Whether the credential may go to `url`.
    pub fn covers(&self, url: &Url) -> bool {
        self.origins.read().iter().any(|origin| covers(origin, url))
    }

    pub(crate) fn add_origins(&self, more: &[Url]) {
        for origin in more.iter().filter(|origin| !self.covers(origin)) {
            self.origins.write().push(origin.clone());
        }
    }

    /// The credential for a request to `url`, unless it may not go there.
    pub(crate) async fn issue_for(&self, url: &Url) -> Result<Option<Issued>> {
        if !self.covers(url) {
            return Ok(None);
        }
        let refreshes = self.refreshes.load(Ordering::Acquire);
        Ok(Some(Issued { credential: self.credential().await?, refreshes }))
    }

    /// Whether there is now a better credential than `rejected`.
    pub(crate) async fn refresh(self: &Arc<Self>, rejected: &Issued) -> Result<bool> {
        let mut last = Arc::clone(&self.last_refresh).lock_owned().await;
        if self.refreshes.load(Ordering::Acquire) != rejected.refreshes {
            return last.clone();
        }
        let (account, rejected) = (Arc::clone(self), rejected.credential.clone());
        // Spawned, because stopping halfway could lose a token that the issuer has already rotated.
        let task = tokio::spawn(async move {
            let refresh = account.strategy.refresh(&account.caller, &account.id, &rejected);
            *last = tokio::time::timeout(REFRESH_TIMEOUT, refresh).await.unwrap_or_else(|_| {
                Err(Error::new(ErrorKind::Unavailable, "refreshing the credential took too long"))
            });
            account.refreshes.fetch_add(1, Ordering::Release);
            last.clone()
        });
        task.await.map_err(|_| {
            Error::new(ErrorKind::Unauthorized, "the auth strategy stopped while refreshing")
        })?
    }
}

impl fmt::Debug for Account {
    // A host's strategy may derive `Debug` over plain strings, and a URL may hold a key.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Account").field("id", &self.id).finish_non_exhaustive()
    }
}

/// Whether `url` is at `origin`, and under its path.
pub(crate) fn covers(origin: &Url, url: &Url) -> bool {
    let prefix = origin.path().trim_end_matches('/');
    let is_under = |rest: &str| rest.is_empty() || (rest.starts_with('/') && !climbs(rest));
    origin.origin() == url.origin()
        && (prefix.is_empty() || url.path().strip_prefix(prefix).is_some_and(is_under))
}

/// Whether a server that decodes before it routes would find a `..`, as in `..%2f` or `..;/`.
fn climbs(path: &str) -> bool {
    percent_decode_str(path)
        .decode_utf8_lossy()
        .split(['/', '\\', ';'])
        .any(|segment| segment == "..")
}
