//! Work that only one replica does at a time.

use std::time::{Duration, SystemTime};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::typed::encode;
use super::{Shelf, Storage, Version};
use crate::Result;

/// A record that expires. Its version is the owner's token: nobody else can renew it or give it back.
///
/// One that is dropped is left to expire.
pub(crate) struct Lease {
    storage: Storage,
    tenant: String,
    key: String,
    note: Bytes,
    term: Duration,
    owner: Version,
    /// From when the term counts.
    granted: Instant,
    /// When it was last asked for.
    asked: Instant,
    /// A task, since a write that was dropped could still land, and leave us without the token.
    renewal: Option<JoinHandle<Result<Option<Version>>>>,
}

impl Lease {
    /// Takes the lease, unless another holds it. A replica that dies holds the others up for `term`.
    pub(crate) async fn take(
        shelf: Shelf<'_>,
        key: &str,
        note: &(impl Serialize + Sync),
        term: Duration,
    ) -> Result<Option<Self>> {
        let (note, asked) = (Bytes::from(encode(note)?), Instant::now());
        let owner =
            shelf.put_bytes(key, note.clone(), None, Some(SystemTime::now() + term)).await?;
        Ok(owner.map(|owner| Self {
            storage: shelf.storage.clone(),
            tenant: shelf.tenant.to_owned(),
            key: key.to_owned(),
            note,
            term,
            owner,
            granted: asked,
            asked,
            renewal: None,
        }))
    }

    /// The notes of the leases that are held under `prefix`.
    pub(crate) async fn notes<'a, T: DeserializeOwned>(
        shelf: Shelf<'a>,
        prefix: &'a str,
    ) -> Result<Vec<T>> {
        shelf.list(prefix).await
    }

    /// Renews it, and returns once it is lost: a little before anybody else can take it. Cancel-safe.
    pub(crate) async fn keep(&mut self) {
        loop {
            let due = self.granted + self.term.mul_f64(0.9);
            if self.renewal.is_none() {
                sleep_until(self.asked + self.term / 4).await;
                self.renew();
            }
            if timeout_at(due, self.is_still_ours()).await != Ok(true)
                || self.granted.elapsed() >= self.term.mul_f64(0.75)
            {
                return;
            }
        }
    }

    /// Keeps it while `work` runs, and then gives it back. If it is lost, `work` is dropped.
    ///
    /// Dropping this gives it back too, so that a replica that stops holds nobody up.
    pub(crate) async fn hold<T>(self, work: impl Future<Output = T>) -> Option<T> {
        struct Holding(Option<Lease>);
        impl Drop for Holding {
            fn drop(&mut self) {
                if let Some((lease, runtime)) = self.0.take().zip(Handle::try_current().ok()) {
                    runtime.spawn(lease.release());
                }
            }
        }
        let mut holding = Holding(None);
        let lease = holding.0.insert(self);
        let result = tokio::select! {
            result = work => Some(result),
            () = lease.keep() => None,
        };
        holding.0.take()?.release().await;
        result
    }

    pub(crate) async fn release(mut self) {
        if self.is_still_ours().await
            && let Err(error) = self.storage.shelf(&self.tenant).delete(&self.key, self.owner).await
        {
            tracing::debug!(%error, "a lease is left to expire");
        }
    }

    fn renew(&mut self) {
        let (storage, tenant, key) = (self.storage.clone(), self.tenant.clone(), self.key.clone());
        let (note, owner, ends) = (self.note.clone(), self.owner, SystemTime::now() + self.term);
        self.asked = Instant::now();
        self.renewal = Some(tokio::spawn(async move {
            storage.shelf(&tenant).put_bytes(&key, note, Some(owner), Some(ends)).await
        }));
    }

    /// Waits for a renewal under way. A store that fails takes nothing from the present term.
    async fn is_still_ours(&mut self) -> bool {
        let Some(renewal) = &mut self.renewal else { return true };
        let renewed = renewal.await;
        self.renewal = None;
        match renewed {
            Ok(Ok(Some(owner))) => (self.owner, self.granted) = (owner, self.asked),
            Ok(Ok(None)) => return false,
            _ => {}
        }
        true
    }
}
