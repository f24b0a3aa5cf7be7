//! The API keys that a webhook takes.

use std::time::SystemTime;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Events;
use crate::auth::Secret;
use crate::digest::random;
use crate::store::{epoch_ms, key};
use crate::{Access, Action, Caller, Digest, Error, ErrorKind, Limits, Result};

const PREFIX: &str = "whk.";
const MAX_KEYS: usize = 100;
const MAX_LABEL_BYTES: usize = 200;
/// A key names its tenant and agent, and those go to the store before anything is known of it.
const MAX_KEY_BYTES: usize = 1024;

/// A key that was issued for an agent's webhook. The key itself is kept nowhere.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WebhookKey {
    /// What [`Events::revoke_key`] takes: the key's hash.
    pub id: String,
    /// What it is for.
    pub label: String,
    /// The user who issued it.
    pub issued_by: String,
    /// When. In JSON, milliseconds since 1970.
    #[serde(with = "epoch_ms")]
    pub issued_at: SystemTime,
}

/// Sealed, so that nobody can make a key by writing to the store.
#[derive(Serialize, Deserialize)]
struct Issued {
    key: WebhookKey,
    issuer: Caller,
}

fn record_key(agent: &str, id: &str) -> String {
    key(&["webhook-key", agent, id])
}

fn hash(secret: &str) -> String {
    Digest::of_bytes(secret.as_bytes()).to_string()
}

/// The tenant and the agent that a key claims to be for.
fn home(secret: &str) -> Option<(String, String)> {
    let mut parts = secret.strip_prefix(PREFIX).filter(|it| it.len() <= MAX_KEY_BYTES)?.split('.');
    let mut name = || String::from_utf8(BASE64.decode(parts.next()?).ok()?).ok();
    name().zip(name()).filter(|(tenant, _)| !tenant.contains('\0'))
}

impl Events {
    /// Issues a key for the agent of `person`. It is shown only now.
    ///
    /// It reaches the connections that `person` may edit.
    pub async fn issue_key(&self, person: &Caller, label: &str) -> Result<(WebhookKey, Secret)> {
        if !self.manages_all_keys(person) {
            self.hub.permit(person, Action::Edit(Access::Private))?;
        }
        let [tenant, agent] = [&person.tenant, &person.agent].map(|name| BASE64.encode(name));
        let secret = format!("{PREFIX}{tenant}.{agent}.{}", BASE64.encode(random::<32>()?));
        if label.len() > MAX_LABEL_BYTES || home(&secret).is_none() {
            return Err(Error::config(format!(
                "a key has at most {MAX_KEY_BYTES} bytes with the names of its tenant and agent, \
                 and its label {MAX_LABEL_BYTES}"
            )));
        }
        if self.all_keys(person).await?.len() >= MAX_KEYS {
            let message = format!("an agent has at most {MAX_KEYS} webhook keys; revoke one");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let key = WebhookKey {
            id: hash(&secret),
            label: label.to_owned(),
            issued_by: person.user.clone(),
            issued_at: epoch_ms::now(),
        };
        let (at, issued) =
            (record_key(&person.agent, &key.id), Issued { key, issuer: person.clone() });
        self.hub.shelf(person).put_sealed(&at, Value::Null, &issued, None, None).await?;
        Ok((issued.key, Secret::new(secret)))
    }

    /// The agent's keys, oldest first: all of them for an admin, and for others their own.
    pub async fn keys(&self, person: &Caller) -> Result<Vec<WebhookKey>> {
        let (mut keys, sees_all) = (self.all_keys(person).await?, self.manages_all_keys(person));
        keys.retain(|key| sees_all || key.issued_by == person.user);
        keys.sort_by_key(|key| key.issued_at);
        Ok(keys)
    }

    /// Revokes one of [`keys`](Self::keys), from the next request on any replica.
    pub async fn revoke_key(&self, person: &Caller, id: &str) -> Result<()> {
        if self.keys(person).await?.iter().all(|key| key.id != id) {
            return Err(Error::new(ErrorKind::NotFound, "there is no such webhook key"));
        }
        self.hub.shelf(person).remove(&record_key(&person.agent, id)).await
    }

    /// Who issued this key, as the host knows them now.
    pub(super) async fn issuer_of(&self, secret: &str) -> Result<Caller> {
        let unknown = || Error::new(ErrorKind::Unauthorized, "the key is unknown or was revoked");
        let (tenant, agent) = home(secret).ok_or_else(unknown)?;
        let at = record_key(&agent, &hash(secret));
        let found = self.hub.0.storage.shelf(&tenant).get_sealed::<Issued>(&at).await?;
        let vouched = self.vouched(&found.ok_or_else(unknown)?.0.issuer, &Limits::default()).await;
        vouched.map_err(|error| if super::is_passing(&error) { error } else { unknown() })
    }

    fn manages_all_keys(&self, person: &Caller) -> bool {
        self.hub.permit(person, Action::Edit(Access::SharedLocked)).is_ok()
    }

    async fn all_keys(&self, person: &Caller) -> Result<Vec<WebhookKey>> {
        let (shelf, prefix) = (self.hub.shelf(person), record_key(&person.agent, ""));
        let (mut pages, mut keys) = (shelf.pages(&prefix), Vec::new());
        while let Some(page) = pages.next().await? {
            for (at, record) in page {
                keys.push(shelf.open::<Issued>(&at, &record)?.0.key);
            }
        }
        Ok(keys)
    }
}
