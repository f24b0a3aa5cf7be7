//! Our own records, over any store.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Keyring, Record, Store, Version};
use crate::{Error, ErrorKind, Result, digest};

/// The format that this build writes. Raise it, with a migration, when a record's shape changes.
const FORMAT: u32 = 1;
const PAGE: usize = 200;
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: u32,
    data: T,
}

/// Joins the parts of a key, so that no part can pass for two.
pub(crate) fn key(parts: &[&str]) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let mut key = String::with_capacity(parts.iter().map(|part| part.len() + 1).sum());
    for part in parts {
        key.extend(utf8_percent_encode(part, ESCAPED));
        key.push('/');
    }
    key.pop();
    key
}

pub(super) fn encode(data: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(&Envelope { format: FORMAT, data })
        .map_err(|error| Error::caused_by(ErrorKind::Store, "a record is not JSON", &error))
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let unreadable =
        |error| Error::caused_by(ErrorKind::Store, "a stored record cannot be read", &error);
    let envelope: Envelope<&RawValue> = serde_json::from_slice(bytes).map_err(unreadable)?;
    if envelope.format != FORMAT {
        let found = envelope.format;
        let message =
            format!("a stored record has format {found}; upgrade to a build that reads it");
        return Err(Error::new(ErrorKind::Store, message));
    }
    serde_json::from_str(envelope.data.get()).map_err(unreadable)
}

async fn in_time<T>(request: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(TIMEOUT, request).await.unwrap_or_else(|_| {
        Err(Error::new(ErrorKind::Store, format!("the store gave no answer in {TIMEOUT:?}")))
    })
}

/// A store, with the keys that its secrets are sealed under.
#[derive(Clone)]
pub(crate) struct Storage {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) keyring: Arc<dyn Keyring>,
}

impl Storage {
    pub(crate) fn shelf<'a>(&'a self, tenant: &'a str) -> Shelf<'a> {
        Shelf { storage: self, tenant }
    }
}

/// One tenant's part of a store.
#[derive(Clone, Copy)]
pub(crate) struct Shelf<'a> {
    pub(super) storage: &'a Storage,
    pub(super) tenant: &'a str,
}

/// The records under a prefix, a page at a time.
pub(crate) struct Pages<'a> {
    shelf: Shelf<'a>,
    prefix: &'a str,
    after: Option<String>,
    is_done: bool,
}

impl Pages<'_> {
    pub(crate) async fn next(&mut self) -> Result<Option<Vec<(String, Record)>>> {
        if self.is_done {
            return Ok(None);
        }
        let Shelf { storage, tenant } = self.shelf;
        let page =
            in_time(storage.store.list(tenant, self.prefix, self.after.as_deref(), PAGE)).await?;
        (self.after, self.is_done) = (page.last().map(|(key, _)| key.clone()), page.len() < PAGE);
        Ok(Some(page))
    }
}

impl<'a> Shelf<'a> {
    /// The records of these keys, in one round trip.
    pub(crate) async fn records(self, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let records = in_time(self.storage.store.get(self.tenant, keys)).await?;
        if records.len() != keys.len() {
            return Err(Error::new(ErrorKind::Store, "the store did not answer for every key"));
        }
        Ok(records)
    }

    pub(crate) async fn record(self, key: &str) -> Result<Option<Record>> {
        Ok(self.records(&[key]).await?.pop().flatten())
    }

    pub(crate) async fn get<T: DeserializeOwned>(self, key: &str) -> Result<Option<(T, Version)>> {
        let record = self.record(key).await?;
        record.map(|record| Ok((decode(&record.value)?, record.version))).transpose()
    }

    pub(crate) fn pages(self, prefix: &'a str) -> Pages<'a> {
        Pages { shelf: self, prefix, after: None, is_done: false }
    }

    /// Every value under `prefix`.
    pub(crate) async fn list<T: DeserializeOwned>(self, prefix: &'a str) -> Result<Vec<T>> {
        let (mut values, mut pages) = (Vec::new(), self.pages(prefix));
        while let Some(page) = pages.next().await? {
            for (_, record) in page {
                values.push(decode(&record.value)?);
            }
        }
        Ok(values)
    }

    /// Writes `data` if the key is at `expected`, and gives the new version.
    pub(crate) async fn put(
        self,
        key: &str,
        data: &(impl Serialize + Sync),
        expected: Option<Version>,
        expires_at: Option<SystemTime>,
    ) -> Result<Option<Version>> {
        self.put_bytes(key, encode(data)?.into(), expected, expires_at).await
    }

    /// [`put`](Self::put) for bytes whose format another record states.
    pub(crate) async fn put_bytes(
        self,
        key: &str,
        value: Bytes,
        expected: Option<Version>,
        expires_at: Option<SystemTime>,
    ) -> Result<Option<Version>> {
        let version = Version::from_le_bytes(digest::random()?);
        let record = Record::new(value, version, expires_at);
        Ok(in_time(self.storage.store.put(self.tenant, key, record, expected))
            .await?
            .then_some(version))
    }

    pub(crate) async fn delete(self, key: &str, expected: Version) -> Result<bool> {
        in_time(self.storage.store.delete(self.tenant, key, expected)).await
    }

    /// Writes `record` over the one that has its version.
    pub(super) async fn replace(self, key: &str, record: Record) -> Result<bool> {
        let expected = Some(record.version);
        in_time(self.storage.store.put(self.tenant, key, record, expected)).await
    }

    /// Deletes `key`, whatever its version.
    pub(crate) async fn remove(self, key: &str) -> Result<()> {
        Self::until_written(|| async move {
            let Some(record) = self.record(key).await? else { return Ok(Some(())) };
            Ok(self.delete(key, record.version).await?.then_some(()))
        })
        .await
    }

    /// Deletes everything under `prefix`.
    pub(crate) async fn remove_all(self, prefix: &'a str) -> Result<()> {
        let mut pages = self.pages(prefix);
        while let Some(page) = pages.next().await? {
            for (key, record) in page {
                if !self.delete(&key, record.version).await? {
                    self.remove(&key).await?;
                }
            }
        }
        Ok(())
    }

    /// Applies `edit` to the value of `key`, again if another writer came first, and gives the result.
    pub(crate) async fn edit<T>(self, key: &str, edit: impl Fn(&mut T) + Sync) -> Result<T>
    where
        T: Serialize + DeserializeOwned + Default + Clone + PartialEq + Send + Sync,
    {
        self.try_edit(key, |value| {
            edit(value);
            Ok(())
        })
        .await
    }

    /// [`edit`](Self::edit), where an error leaves the value as it was.
    pub(crate) async fn try_edit<T>(
        self,
        key: &str,
        edit: impl Fn(&mut T) -> Result<()> + Sync,
    ) -> Result<T>
    where
        T: Serialize + DeserializeOwned + Default + Clone + PartialEq + Send + Sync,
    {
        let edit = &edit;
        Self::until_written(|| async move {
            let (before, version) = self.get::<T>(key).await?.unzip();
            let before = before.unwrap_or_default();
            let mut after = before.clone();
            edit(&mut after)?;
            let is_stored =
                after == before || self.put(key, &after, version, None).await?.is_some();
            Ok(is_stored.then_some(after))
        })
        .await
    }

    /// Runs `attempt` until its write wins, which it shows by giving `Some`.
    pub(crate) async fn until_written<T, F>(mut attempt: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<Option<T>>>,
    {
        // Each loss means that another writer won, so only a broken store gets this far.
        for _ in 0..1000 {
            if let Some(result) = attempt().await? {
                return Ok(result);
            }
        }
        Err(Error::new(ErrorKind::Store, "the store keeps refusing a write"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_cannot_run_together() {
        assert_eq!(key(&["a/b", "é"]), "a%2Fb/%C3%A9");
        assert_ne!(key(&["a/b", "c"]), key(&["a", "b/c"]));
    }

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let record = Record::new(r#"{"format":2,"data":[]}"#, 1, None);
        assert!(decode::<u8>(&record.value).unwrap_err().message().contains("format 2"));
    }
}
