//! The inventories that were accepted: how they are stored, cached, and kept apart from changes.

use std::sync::Arc;

use moka::sync::Cache;
use serde::{Deserialize, Serialize};

use super::{Configured, Session};
use crate::digest::random_id;
use crate::inventory::SavedInventory;
use crate::policy::{Prepared, Switches};
use crate::store::{Record, Shelf, Store, Version, decode, key};
use crate::view::{Governed, Scope};
use crate::{Caller, Changes, Context, Digest, Error, ErrorKind, Inventory, Result, View};

/// Scopes are small, so their number alone bounds them.
const CACHED_SCOPES: u64 = 100_000;

/// The record that every call reads. The inventory is large, so it is a record of its own.
#[derive(Serialize, Deserialize)]
struct Head {
    digest: Digest,
    /// The inventory's key, and its version there.
    body: (String, Version),
    held: Changes,
}

/// Which changes to take.
#[derive(Clone, Copy)]
pub(super) enum Accept<'a> {
    /// None, unless the connection follows its source.
    AsConfigured,
    /// All but those that would lose a fixed pin.
    All,
    /// Only this operation's, even if it loses a fixed pin.
    Unpinned(&'a str),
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

fn head_key(connection: &Configured, account: &str) -> String {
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

    async fn governed(
        &self,
        connection: &Configured,
        shelf: Shelf<'_>,
        head: &Head,
    ) -> Result<Option<Arc<Governed>>> {
        if let Some(governed) = self.governed.get(&(connection.digest, head.digest)) {
            return Ok(Some(governed));
        }
        let body = shelf.get::<SavedInventory>(&head.body.0).await?;
        Ok(body.map(|(saved, _)| self.govern(connection, head.digest, saved.into())))
    }

    fn govern(
        &self,
        connection: &Configured,
        digest: Digest,
        inventory: Inventory,
    ) -> Arc<Governed> {
        self.governed.get_with((connection.digest, digest), || {
            let Configured { slug, rules, .. } = connection;
            Arc::new(Governed::new(Arc::clone(slug), Arc::clone(rules), inventory))
        })
    }

    /// The caller's view, after a first discovery if nothing is saved yet.
    pub(super) async fn load(&self, session: &Session, cx: &Context) -> Result<Loaded> {
        let saved = || self.saved(&session.connection, &cx.caller, session.account().id());
        if let Some(loaded) = saved().await? {
            return Ok(loaded);
        }
        // Boxed, so that the warm path's future stays small.
        Box::pin(self.discover_first(session, cx)).await?;
        saved().await?.ok_or_else(nothing_offered)
    }

    async fn discover_first(&self, session: &Session, cx: &Context) -> Result<()> {
        let _turn = match session.discovering.try_lock() {
            Ok(turn) => turn,
            Err(_) => {
                let turn = session.discovering.lock().await;
                // Those who waited share the result, or each would wait out the deadline in turn.
                session.state.lock().stalled.clone().map_or(Ok(()), Err)?;
                if self
                    .saved(&session.connection, &cx.caller, session.account().id())
                    .await?
                    .is_some()
                {
                    return Ok(());
                }
                turn
            }
        };
        let listing = session.discover(cx).await;
        session.state.lock().stalled =
            listing.as_ref().err().filter(|error| error.kind() == ErrorKind::Timeout).cloned();
        self.record(session, cx, &listing?, Accept::AsConfigured).await.map(drop)
    }

    /// Records what the source offers now, with as few requests as its connector needs.
    pub(super) async fn refresh(&self, session: &Session, cx: &Context) -> Result<()> {
        let loaded = self.load(session, cx).await?;
        match session.current(cx).await? {
            Some(listing) => self.compare(session, cx, &loaded, &listing).await,
            None => Ok(()),
        }
    }

    /// Records how `listing` differs from what was accepted, unless that is already known.
    pub(super) async fn compare(
        &self,
        session: &Session,
        cx: &Context,
        loaded: &Loaded,
        listing: &Inventory,
    ) -> Result<()> {
        let pair = Some((listing.digest(), loaded.version));
        if session.state.lock().compared != pair {
            Box::pin(self.record(session, cx, listing, Accept::AsConfigured)).await?;
            session.state.lock().compared = pair;
        }
        Ok(())
    }

    /// Compares `listing` with what was accepted, takes what `accept` says, and holds back the rest.
    pub(super) async fn record(
        &self,
        session: &Session,
        cx: &Context,
        listing: &Inventory,
        accept: Accept<'_>,
    ) -> Result<Changes> {
        // A server that is still starting lists nothing. That is no reason to drop its tools.
        if listing.is_empty() {
            return Err(nothing_offered());
        }
        let (connection, shelf) = (&*session.connection, self.shelf(&cx.caller));
        let key = &head_key(connection, session.account().id());
        Shelf::until_written(|| async move {
            let old = shelf.get::<Head>(key).await?;
            let accepted = match &old {
                Some((head, _)) => self.governed(connection, shelf, head).await?,
                None => None,
            };
            let (next, changes) = match (&accepted, &old, accept) {
                (Some(accepted), ..) => merge(connection, &accepted.inventory, listing, accept),
                (None, Some(_), Accept::AsConfigured) => return Ok(None),
                (None, ..) => (listing.clone(), Changes::between(&Inventory::default(), listing)),
            };
            let mut held = Changes::between(&next, listing);
            held.unpinned = &changes.unpinned & &held.changed;
            let old = old.map(|(head, version)| (head, version, accepted.is_some()));
            Ok(self.save(connection, shelf, key, old, next, held).await?.then_some(changes))
        })
        .await
    }

    /// Replaces the head `old`, whose body may be gone. False if another writer came first.
    async fn save(
        &self,
        connection: &Configured,
        shelf: Shelf<'_>,
        key: &str,
        old: Option<(Head, Version, bool)>,
        inventory: Inventory,
        held: Changes,
    ) -> Result<bool> {
        let digest = inventory.digest();
        if let Some((head, version, true)) = &old
            && head.digest == digest
        {
            let next = Head { digest, body: head.body.clone(), held };
            return Ok(next.held == head.held
                || shelf.put(key, &next, Some(*version), None).await?.is_some());
        }
        let body_key = format!("{key}/{}", random_id()?);
        let body = SavedInventory::from(&inventory);
        let Some(version) = shelf.put(&body_key, &body, None, None).await? else {
            return Ok(false);
        };
        let next = Head { digest, body: (body_key, version), held };
        let won = shelf.put(key, &next, old.as_ref().map(|old| old.1), None).await?.is_some();
        let unused = if won { old.map(|old| old.0.body) } else { Some(next.body) };
        if let Some((key, version)) = unused {
            shelf.delete(&key, version).await?;
        }
        self.govern(connection, digest, inventory);
        Ok(won)
    }

    fn shelf<'a>(&'a self, caller: &'a Caller) -> Shelf<'a> {
        Shelf { store: &*self.store, tenant: &caller.tenant }
    }
}

/// The inventory to accept next, and how `listing` differs from the last.
fn merge(
    connection: &Configured,
    accepted: &Inventory,
    listing: &Inventory,
    accept: Accept<'_>,
) -> (Inventory, Changes) {
    let mut changes = Changes::between(accepted, listing);
    let loses_pin = |id: &&String| {
        let both = accepted.get(id).zip(listing.get(id));
        both.is_some_and(|(old, new)| Prepared::loses_fixed_pin(old, new, &connection.rules.pins))
    };
    changes.unpinned = changes.changed.iter().filter(loses_pin).cloned().collect();
    // Each operation of `base`, from `other` where `swap` says so.
    let mix = |base: &Inventory, other: &Inventory, swap: &dyn Fn(&str) -> bool| {
        base.with_operations(base.operations().iter().map(|operation| {
            other.get(operation.id()).filter(|it| swap(it.id())).unwrap_or(operation).clone()
        }))
    };
    let next = match accept {
        Accept::AsConfigured if !connection.rules.follow => accepted.clone(),
        Accept::AsConfigured | Accept::All => {
            mix(listing, accepted, &|id| changes.unpinned.contains(id))
        }
        Accept::Unpinned(chosen) => mix(accepted, listing, &|id| id == chosen),
    };
    (next, changes)
}

fn nothing_offered() -> Error {
    let message = "the source offers no tools yet; it will be asked again at the next use";
    Error::new(ErrorKind::Unavailable, message).before_running()
}
