//! Where the hub keeps what must outlast a call.
//!
//! A [`Store`] is a small versioned key-value table. Approvals, switches and accepted inventories
//! are built on it, so a host backs it with its own database and checks that with the test kit.

pub(crate) mod epoch_ms;
mod keyring;
mod lease;
mod memory;
mod pause;
mod seal;
#[cfg(test)]
mod tests;
mod typed;

use std::fmt::Debug;
use std::time::SystemTime;

use async_trait::async_trait;
use bytes::Bytes;

pub use keyring::{Key, Keyring, Keys};
pub(crate) use lease::Lease;
pub use memory::MemoryStore;
pub(crate) use pause::Pause;
pub(crate) use typed::{Shelf, Storage, decode, key};

use crate::Result;

/// Names one write of one key.
///
/// The hub draws it at random, so a key that is deleted and written again never repeats a version,
/// and a store needs no counter.
pub type Version = i64;

/// A stored value.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// Opaque bytes.
    pub value: Bytes,
    /// The write that put them there.
    pub version: Version,
    /// From when the record counts as absent. Milliseconds are precise enough.
    pub expires_at: Option<SystemTime>,
}

impl Record {
    /// A record with these parts.
    pub fn new(value: impl Into<Bytes>, version: Version, expires_at: Option<SystemTime>) -> Self {
        Self { value: value.into(), version, expires_at }
    }
}

/// A table of records, keyed by tenant and key.
///
/// Every method is atomic across all replicas, and treats an expired record as absent. Tenants and
/// keys compare byte for byte. Keys are printable ASCII.
#[async_trait]
pub trait Store: Debug + Send + Sync + 'static {
    /// The record of each key, in the order asked.
    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>>;

    /// Up to `limit` records whose keys start with `prefix` and sort after `after`, in key order.
    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>>;

    /// Writes `record` if the key's version is `expected` (`None`: absent). Says whether it did.
    async fn put(
        &self,
        tenant: &str,
        key: &str,
        record: Record,
        expected: Option<Version>,
    ) -> Result<bool>;

    /// Deletes the record if its version is `expected`. Says whether it did.
    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool>;

    /// Whether records outlast the process. If so, the hub insists on a [`Keyring`] that does too.
    fn is_durable(&self) -> bool {
        true
    }
}
