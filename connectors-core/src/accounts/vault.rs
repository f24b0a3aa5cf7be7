//! One account's sealed credential.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Holder, Wallet};
use crate::auth::oauth::{Engine, Tokens};
use crate::auth::{AccountState, Auth, Secret, covers};
use crate::store::{Record, Shelf, Storage, Version, key};
use crate::{Error, ErrorKind, Result};

/// What proves that an account is its holder's.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Held {
    Static(Auth),
    Tokens(Box<Tokens>),
    Brokered(Box<Brokered>),
}

/// A broker's handle, and what finds that broker once the connection is gone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Brokered {
    /// The id of the connection that it was made for.
    pub(crate) connection: String,
    pub(crate) kind: String,
    pub(crate) settings: Value,
    pub(crate) handle: Secret,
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

/// Reads and writes one account's credential.
pub(crate) struct Vault {
    storage: Storage,
    tenant: String,
    holder: Holder,
    pub(super) id: String,
    pub(crate) key: String,
    /// Where the session will send it, which the seal has to allow.
    origins: Vec<Url>,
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
        }
    }

    pub(super) fn shelf(&self) -> Shelf<'_> {
        self.storage.shelf(&self.tenant)
    }

    pub(super) fn open(&self, record: &Record) -> Result<Opened> {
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

    /// What a broker keeps this account by. As in [`destroy`](Self::destroy), a broken seal is no error.
    pub(crate) async fn brokered(&self) -> Result<Option<Brokered>> {
        Ok(match self.shelf().record(&self.key).await?.map(|record| self.open(&record)) {
            Some(Ok(Opened { held: Held::Brokered(brokered), .. })) => Some(*brokered),
            _ => None,
        })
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

    /// Revokes the credential where that is possible, and deletes it for good.
    pub(crate) async fn destroy(&self, engine: &Engine) -> Result<()> {
        // A refresh that comes in between leaves newer tokens, which the next round revokes.
        Shelf::until_written(|| async {
            let Some(record) = self.shelf().record(&self.key).await? else { return Ok(Some(())) };
            if let Ok(Opened { held: Held::Tokens(tokens), .. }) = self.open(&record) {
                engine.revoke(&tokens).await;
            }
            Ok(self.shelf().delete(&self.key, record.version).await?.then_some(()))
        })
        .await
    }

    /// Stops the account's use until a person connects it again, or lets it go on.
    pub(super) async fn flag(&self, needs_attention: bool) -> Result<()> {
        self.set_state(if needs_attention { AccountState::Lapsed } else { AccountState::Active })
            .await
    }

    pub(crate) async fn set_state(&self, state: AccountState) -> Result<()> {
        let flag = |wallet: &mut Wallet| {
            if let Some(slot) = wallet.slot(&self.id) {
                slot.info.set_state(state);
            }
        };
        self.shelf().edit(&self.holder.key(), flag).await.map(drop)
    }
}
