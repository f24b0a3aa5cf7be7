//! The inventories that were accepted: how they are read from the store, and cached.

use std::sync::Arc;

use moka::sync::Cache;
use serde::{Deserialize, Serialize};

use super::Configured;
use crate::inventory::SavedInventory;
use crate::policy::Switches;
use crate::store::{Record, Shelf, Store, Version, decode, key};
use crate::view::{Governed, Scope};
use crate::{Caller, Changes, Digest, Error, ErrorKind, Inventory, Result, View, blocking};

/// Scopes are small, so their number alone bounds them.
const CACHED_SCOPES: u64 = 100_000;

/// The record that every call reads. The inventory is large, so it is a record of its own.
#[derive(Serialize, Deserialize)]
pub(super) struct Head {
    pub(super) digest: Digest,
    /// The inventory's key, and its version there.
    pub(super) body: (String, Version),
    /// Whether that record is the source's own bytes.
    pub(super) is_snapshot: bool,
    pub(super) held: Changes,
}

/// A view, and the version of the head that it came from.
pub(super) struct Loaded {
    pub(super) view: View,
    pub(super) version: Version,
}

pub(super) struct Inventories {
    store: Arc<dyn Store>,
    /// By connection and content, so that tenants with the same listing share one copy.
    governed: Cache<(Digest, Digest), Arc<Governed>>,
    /// By the versions of the head and the switches, which no two writes share.
    scopes: Cache<(Version, Option<Version>), CachedScope>,
}

/// Weak, so that only `governed` decides how many inventories stay in memory.
#[derive(Clone)]
struct CachedScope {
    governed: std::sync::Weak<Governed>,
    switches: Arc<Switches>,
    held: Arc<Changes>,
}

pub(super) fn switches_key(connection: &Configured, caller: &Caller) -> String {
    // Not keyed by source: editing a URL or a command must not switch tools back on.
    key(&["switches", &connection.slug, &caller.agent])
}

pub(super) fn head_key(connection: &Configured, account: &str) -> String {
    key(&["accepted", &connection.slug, &connection.source, account])
}

impl Inventories {
    pub(super) fn new(store: Arc<dyn Store>, operations: u64) -> Self {
        let weight = move |_: &_, governed: &Arc<Governed>| {
            // One that is larger than the whole cache still has to stay, or every call would parse it.
            let weight = (governed.inventory.operations().len() as u64 + 1).min(operations);
            u32::try_from(weight).unwrap_or(u32::MAX)
        };
        let governed = Cache::builder().max_capacity(operations).weigher(weight);
        let governed = governed.eviction_policy(moka::policy::EvictionPolicy::lru()).build();
        Self { store, governed, scopes: Cache::new(CACHED_SCOPES) }
    }

    /// The caller's view of the accepted inventory, if there is one. When warm, one store read.
    pub(super) async fn saved(
        &self,
        connection: &Configured,
        caller: &Arc<Caller>,
        account: &str,
    ) -> Result<Option<Loaded>> {
        let shelf = self.shelf(caller);
        if connection.inspection.is_local {
            let Some(governed) = connection.local.read().clone() else { return Ok(None) };
            let (switches, _) = shelf.get(&switches_key(connection, caller)).await?.unzip();
            let scope = Scope {
                governed,
                switches: Arc::new(switches.unwrap_or_default()),
                held: Arc::default(),
            };
            return Ok(Some(Loaded {
                view: View { scope, caller: Arc::clone(caller) },
                version: 0,
            }));
        }
        let keys = [head_key(connection, account), switches_key(connection, caller)];
        // A body goes missing when another replica replaces it between our two reads.
        for _ in 0..3 {
            let records = shelf.records(&keys.each_ref().map(String::as_str)).await?;
            let [Some(head), switches] = records.as_slice() else { return Ok(None) };
            if let Some(scope) = self.scope(connection, shelf, head, switches.as_ref()).await? {
                let view = View { scope, caller: Arc::clone(caller) };
                return Ok(Some(Loaded { view, version: head.version }));
            }
        }
        Err(Error::new(ErrorKind::Store, "the accepted inventory is gone; run `rediscover`"))
    }

    async fn scope(
        &self,
        connection: &Configured,
        shelf: Shelf<'_>,
        head: &Record,
        switches: Option<&Record>,
    ) -> Result<Option<Scope>> {
        let versions = (head.version, switches.map(|record| record.version));
        if let Some(CachedScope { governed, switches, held }) = self.scopes.get(&versions)
            && let Some(governed) = governed.upgrade()
        {
            return Ok(Some(Scope { governed, switches, held }));
        }
        let head: Head = decode(head)?;
        let Some(governed) = self.governed(connection, shelf, &head).await? else {
            return Ok(None);
        };
        let switches = Arc::new(switches.map(decode).transpose()?.unwrap_or_default());
        let scope = Scope { governed, switches, held: Arc::new(head.held) };
        let Scope { governed, switches, held } = scope.clone();
        self.scopes
            .insert(versions, CachedScope { governed: Arc::downgrade(&governed), switches, held });
        Ok(Some(scope))
    }

    pub(super) async fn governed(
        &self,
        connection: &Configured,
        shelf: Shelf<'_>,
        head: &Head,
    ) -> Result<Option<Arc<Governed>>> {
        if let Some(governed) = self.governed.get(&(connection.digest, head.digest)) {
            return Ok(Some(governed));
        }
        let Some(body) = shelf.records(&[&head.body.0]).await?.pop().flatten() else {
            return Ok(None);
        };
        let (factory, settings) = (Arc::clone(&connection.factory), connection.settings.clone());
        let is_snapshot = head.is_snapshot;
        let inventory = blocking(move || match is_snapshot {
            true => factory.restore(&settings, body.value),
            false => decode::<SavedInventory>(&body).map(Inventory::from),
        });
        Ok(Some(self.govern(connection, head.digest, inventory.await?)))
    }

    pub(super) fn govern(
        &self,
        connection: &Configured,
        digest: Digest,
        inventory: Inventory,
    ) -> Arc<Governed> {
        self.governed.get_with((connection.digest, digest), || connection.govern(inventory))
    }

    pub(super) fn shelf<'a>(&'a self, caller: &'a Caller) -> Shelf<'a> {
        Shelf { store: &*self.store, tenant: &caller.tenant }
    }
}
