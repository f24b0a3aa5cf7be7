//! One account's sealed credential.

use std::fmt;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::{Holder, Wallet};
use crate::auth::{Auth, AuthStrategy, Credential, covers};
use crate::store::{Record, Shelf, Storage, Version, key};
use crate::{Caller, Error, ErrorKind, Result};

/// Each call reads the record. Requests between calls, such as a stream's, may use one this old.
const FRESH_FOR: Duration = Duration::from_secs(5);

/// What proves that an account is its holder's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Held {
    Static(Auth),
}

/// What the seal ties a credential to, beside its tenant and account.
#[derive(Serialize, Deserialize)]
struct Terms {
    holder: Holder,
    origins: Vec<Url>,
}

/// A credential as it was read.
#[derive(Clone)]
pub(crate) struct Opened {
    pub(crate) held: Held,
    /// Everywhere that it may go.
    pub(crate) origins: Vec<Url>,
    pub(crate) version: Version,
}

/// Reads and writes one account's credential, and is the strategy of the sessions that use it.
pub(crate) struct Vault {
    storage: Storage,
    tenant: String,
    holder: Holder,
    id: String,
    pub(crate) key: String,
    /// Where the session will send it, which the seal has to allow.
    origins: Vec<Url>,
    seen: RwLock<Option<Seen>>,
}

struct Seen {
    version: Version,
    at: Instant,
    credential: Credential,
}

impl Vault {
    pub(crate) fn new(
        storage: &Storage,
        tenant: &str,
        holder: Holder,
        id: &str,
        origins: &[Url],
    ) -> Self {
        Self {
            storage: storage.clone(),
            tenant: tenant.to_owned(),
            holder,
            id: id.to_owned(),
            key: key(&["credential", id]),
            origins: origins.to_vec(),
            seen: RwLock::default(),
        }
    }

    fn shelf(&self) -> Shelf<'_> {
        self.storage.shelf(&self.tenant)
    }

    /// Takes the record that a call has just read along with its others, which saves a round trip.
    pub(crate) fn observe(&self, record: Option<&Record>) -> Result<Option<Credential>> {
        let mut seen = self.seen.write();
        let kept = seen.take();
        let Some(record) = record else { return Ok(None) };
        let credential = match kept.filter(|kept| kept.version == record.version) {
            Some(kept) => kept.credential,
            None => match self.open(record)?.held {
                Held::Static(auth) => auth.credential()?,
            },
        };
        *seen = Some(Seen {
            version: record.version,
            at: Instant::now(),
            credential: credential.clone(),
        });
        Ok(Some(credential))
    }

    fn open(&self, record: &Record) -> Result<Opened> {
        let (held, context) = self.shelf().open(&self.key, record)?;
        let terms = serde_json::from_value::<Terms>(context).ok().filter(|terms| {
            let is_allowed = |url| terms.origins.iter().any(|origin| covers(origin, url));
            terms.holder == self.holder && self.origins.iter().all(is_allowed)
        });
        let refusal =
            || Error::new(ErrorKind::Denied, "the account belongs to another holder or origin");
        Ok(Opened { held, origins: terms.ok_or_else(refusal)?.origins, version: record.version })
    }

    pub(crate) async fn read(&self) -> Result<Option<Opened>> {
        self.shelf().record(&self.key).await?.map(|record| self.open(&record)).transpose()
    }

    /// Stores a credential that may go to `origins`, if the record is at `expected`.
    pub(crate) async fn write(
        &self,
        held: &Held,
        origins: Vec<Url>,
        expected: Option<Version>,
    ) -> Result<bool> {
        let terms = json!(Terms { holder: self.holder.clone(), origins });
        Ok(self.shelf().put_sealed(&self.key, terms, held, expected, None).await?.is_some())
    }

    /// Stores a credential for this vault's origins and `more`, over whatever is there.
    pub(crate) async fn replace(&self, held: &Held, more: &[Url]) -> Result<()> {
        let mut origins = [&self.origins, more].concat();
        origins.sort();
        origins.dedup();
        Shelf::until_written(|| async {
            let version = self.shelf().record(&self.key).await?.map(|record| record.version);
            Ok(self.write(held, origins.clone(), version).await?.then_some(()))
        })
        .await
    }

    /// Deletes the credential for good.
    pub(crate) async fn destroy(&self) -> Result<()> {
        self.shelf().remove(&self.key).await
    }

    /// Stops the account's use until a person connects it again.
    async fn flag(&self) -> Result<()> {
        let flag = |wallet: &mut Wallet| {
            wallet.slot(&self.id).into_iter().for_each(|slot| slot.info.needs_attention = true);
        };
        self.shelf().edit(&self.holder.key(), flag).await.map(drop)
    }

    async fn reread(&self) -> Result<Credential> {
        if let Some(credential) = self.observe(self.shelf().record(&self.key).await?.as_ref())? {
            return Ok(credential);
        }
        self.flag().await?;
        Err(Error::new(
            ErrorKind::Unauthorized,
            "the account's credential is missing; connect it again",
        ))
    }
}

#[async_trait]
impl AuthStrategy for Vault {
    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        let fresh = |seen: &Seen| (seen.at.elapsed() < FRESH_FOR).then(|| seen.credential.clone());
        let seen = self.seen.read().as_ref().and_then(fresh);
        match seen {
            Some(credential) => Ok(credential),
            None => self.reread().await,
        }
    }

    async fn refresh(&self, _: &Caller, _: &str, rejected: &Credential) -> Result<bool> {
        if self.reread().await? != *rejected {
            return Ok(true);
        }
        self.flag().await.map(|()| false)
    }
}

impl fmt::Debug for Vault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vault").field("id", &self.id).finish_non_exhaustive()
    }
}
