//! The inventories that were accepted: how they are read from the store, and cached.

use std::sync::{Arc, Weak};

use futures_util::future::join_all;
use moka::sync::Cache;
use serde::{Deserialize, Serialize};

use super::admission::Seat;
use super::{Capacity, Configured, Session};
use crate::inventory::SavedInventory;
use crate::policy::Switches;
use crate::store::{Record, Shelf, Storage, Version, decode, key};
use crate::view::{Governed, Scope};
use crate::{Caller, Changes, Digest, Error, ErrorKind, Inventory, Result, View, blocking};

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
    pub(super) storage: Storage,
    /// By shape and content, so that tenants with the same listing share one copy.
    governed: Cache<(Digest, Digest), Arc<Governed>>,
    /// By recipe and content, so that a source is parsed once however it is governed.
    parsed: Cache<(Digest, Digest), Weak<Governed>>,
    /// By shape, and the versions of the head and the switches, which no two writes share.
    scopes: Cache<(Digest, Version, Option<Version>), CachedScope>,
}

/// Weak, so that only `governed` decides how many inventories stay in memory.
#[derive(Clone)]
struct CachedScope {
    governed: Weak<Governed>,
    switches: Arc<Switches>,
    held: Arc<Changes>,
}

pub(super) fn switches_key(connection: &Configured, caller: &Caller) -> String {
    // Not keyed by source: editing a URL or a command must not switch tools back on.
    key(&["switches", &connection.id, &caller.agent])
}

pub(super) fn head_key(connection: &Configured, account: &str) -> String {
    key(&["accepted", &connection.id, &connection.source, account])
}

impl Inventories {
    pub(super) fn new(
        storage: Storage,
        Capacity { operations, connections, .. }: Capacity,
    ) -> Self {
        let weight = move |_: &_, governed: &Arc<Governed>| {
            // One that is larger than the whole cache still has to stay, or every call would parse it.
            let weight = (governed.inventory.operations().len() as u64 + 1).min(operations);
            u32::try_from(weight).unwrap_or(u32::MAX)
        };
        let governed = Cache::builder().max_capacity(operations).weigher(weight);
        let governed = governed.eviction_policy(moka::policy::EvictionPolicy::lru()).build();
        Self { storage, governed, parsed: Cache::new(connections), scopes: Cache::new(connections) }
    }

    /// The caller's view of the session's inventory, if one is accepted. When warm, one store read,
    /// which also brings the session's credential up to date.
    pub(super) async fn saved(
        &self,
        session: &Session,
        caller: &Arc<Caller>,
    ) -> Result<Option<Loaded>> {
        let connection = &*session.connection;
        let (head, switches) =
            (head_key(connection, session.account().id()), switches_key(connection, caller));
        let credential = session.vault.as_ref().map_or("", |keeper| &keeper.vault.key);
        let keys = [head.as_str(), &switches, credential];
        let keys = keys.get(..2 + usize::from(session.vault.is_some())).unwrap_or_default();
        // A body goes missing when another replica replaces it between our two reads.
        for _ in 0..3 {
            let records = self.shelf(caller).records(keys).await?;
            if let (Some(keeper), [_, _, credential]) = (&session.vault, records.as_slice()) {
                keeper.observe(credential.as_ref())?;
            }
            let loaded = self.loaded(connection, caller, &records).await?;
            if loaded.is_some() || !matches!(records.as_slice(), [Some(_), ..]) {
                return Ok(loaded);
            }
        }
        Err(Error::new(ErrorKind::Store, "the accepted inventory is gone; run `rediscover`"))
    }

    /// The views that are at hand, from one read for all the seats.
    pub(super) async fn saved_many(
        &self,
        seats: &[Seat],
        caller: &Arc<Caller>,
    ) -> Result<Vec<Result<Option<Loaded>>>> {
        let keys = |seat: &Seat| {
            [head_key(&seat.connection, &seat.account), switches_key(&seat.connection, caller)]
        };
        let keys: Vec<_> = seats.iter().flat_map(keys).collect();
        let records = self
            .shelf(caller)
            .records(&keys.iter().map(String::as_str).collect::<Vec<_>>())
            .await?;
        let loading = seats.iter().zip(records.chunks(2));
        Ok(join_all(loading.map(|(seat, records)| self.loaded(&seat.connection, caller, records)))
            .await)
    }

    /// `records` start with the head and the switches.
    async fn loaded(
        &self,
        connection: &Configured,
        caller: &Arc<Caller>,
        records: &[Option<Record>],
    ) -> Result<Option<Loaded>> {
        let local = connection.local.read().clone();
        let (scope, version) = match (local, records) {
            (Some(governed), [_, switches, ..]) => (
                Some(Scope {
                    governed,
                    switches: decode_switches(switches.as_ref())?,
                    held: Arc::default(),
                }),
                0,
            ),
            (None, [Some(head), switches, ..]) => (
                self.scope(connection, self.shelf(caller), head, switches.as_ref()).await?,
                head.version,
            ),
            _ => (None, 0),
        };
        let view = scope.map(|scope| View { scope, caller: Arc::clone(caller), is_judged: false });
        Ok(view.map(|view| Loaded { view, version }))
    }

    async fn scope(
        &self,
        connection: &Configured,
        shelf: Shelf<'_>,
        head: &Record,
        switches: Option<&Record>,
    ) -> Result<Option<Scope>> {
        let versions = (connection.shape, head.version, switches.map(|record| record.version));
        if let Some(CachedScope { governed, switches, held }) = self.scopes.get(&versions)
            && let Some(governed) = governed.upgrade()
        {
            return Ok(Some(Scope { governed, switches, held }));
        }
        let head: Head = decode(&head.value)?;
        let Some(governed) = Box::pin(self.governed(connection, shelf, &head)).await? else {
            return Ok(None);
        };
        let switches = decode_switches(switches)?;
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
        if let Some(governed) = self.governed.get(&(connection.shape, head.digest)) {
            return Ok(Some(governed));
        }
        if let Some(other) =
            self.parsed.get(&(connection.recipe, head.digest)).and_then(|it| it.upgrade())
        {
            return Ok(Some(self.govern(connection, head.digest, other.inventory.clone())));
        }
        let Some(body) = shelf.record(&head.body.0).await? else {
            return Ok(None);
        };
        let (factory, settings) = (Arc::clone(&connection.factory), connection.settings.clone());
        let is_snapshot = head.is_snapshot;
        let inventory = blocking(move || match is_snapshot {
            true => factory.restore(&settings, body.value),
            false => decode::<SavedInventory>(&body.value).map(Inventory::from),
        });
        Ok(Some(self.govern(connection, head.digest, inventory.await?)))
    }

    pub(super) fn govern(
        &self,
        connection: &Configured,
        digest: Digest,
        inventory: Inventory,
    ) -> Arc<Governed> {
        self.governed.get_with((connection.shape, digest), || {
            let other = self.parsed.get(&(connection.recipe, digest)).and_then(|it| it.upgrade());
            let governed =
                connection.govern(other.map_or(inventory, |other| other.inventory.clone()));
            self.parsed.insert((connection.recipe, digest), Arc::downgrade(&governed));
            governed
        })
    }

    pub(super) fn shelf<'a>(&'a self, caller: &'a Caller) -> Shelf<'a> {
        self.storage.shelf(&caller.tenant)
    }
}

fn decode_switches(record: Option<&Record>) -> Result<Arc<Switches>> {
    record.map_or_else(|| Ok(Arc::default()), |record| decode(&record.value).map(Arc::new))
}
