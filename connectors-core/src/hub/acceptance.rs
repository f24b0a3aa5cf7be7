//! Comparing what a source offers with what was accepted, and holding back the difference.

use std::collections::{BTreeMap, BTreeSet};

use super::inventories::{Head, Loaded, head_key};
use super::{Configured, Inventories, Session};
use crate::digest::random_id;
use crate::inventory::SavedInventory;
use crate::policy::{Pin, PinMode, Prepared};
use crate::store::{Shelf, Version, key};
use crate::{Changes, Context, Error, ErrorKind, Inventory, Operation, Result, blocking};

/// The arguments that a fixed pin has covered, by operation id.
///
/// It outlives inventories, so that a pin cannot be shed by removing a tool and adding it again,
/// or by showing another account a different one.
type Pinned = BTreeMap<String, BTreeSet<String>>;

/// The head as it was read, and its inventory unless that is gone.
struct Previous {
    head: Head,
    version: Version,
    inventory: Option<Inventory>,
}

impl Inventories {
    /// The caller's view, after a first discovery if nothing is saved yet.
    pub(super) async fn load(&self, session: &Session, cx: &Context) -> Result<Loaded> {
        let saved = || self.saved(session, &cx.caller);
        if let Some(loaded) = saved().await? {
            return Ok(loaded);
        }
        // Boxed, so that the warm path's future stays small.
        Box::pin(self.discover_first(session, cx)).await?;
        saved().await?.ok_or_else(nothing_offered)
    }

    async fn discover_first(&self, session: &Session, cx: &Context) -> Result<()> {
        let connection = &session.connection;
        let lock =
            if connection.inspection.is_local { &connection.reading } else { &session.discovering };
        let _turn = match lock.try_lock() {
            Ok(turn) => turn,
            Err(_) => {
                let turn = lock.lock().await;
                // Those who waited share the result, or each would wait out the deadline in turn.
                session.state.lock().stalled.clone().map_or(Ok(()), Err)?;
                let saved = self.saved(session, &cx.caller);
                if saved.await?.is_some() {
                    return Ok(());
                }
                turn
            }
        };
        let listing = session.discover(cx).await;
        session.state.lock().stalled =
            listing.as_ref().err().filter(|error| error.kind() == ErrorKind::Timeout).cloned();
        self.observe(session, cx, &listing?).await
    }

    /// Records what the source offers now, with as few requests as its connector needs.
    pub(super) async fn refresh(&self, session: &Session, cx: &Context) -> Result<()> {
        let loaded = self.load(session, cx).await?;
        self.current(session, cx, &loaded).await.map(drop)
    }

    /// Gets the session ready and gives its listing, after recording any news in it.
    pub(super) async fn current(
        &self,
        session: &Session,
        cx: &Context,
        loaded: &Loaded,
    ) -> Result<Option<Inventory>> {
        let Some(mut listing) = session.current(cx).await? else { return Ok(None) };
        let Loaded { view, version } = loaded;
        let (observed, compared) = {
            let state = session.state.lock();
            (state.observed, state.compared)
        };
        if compared == Some((listing.digest(), *version)) {
            return Ok(Some(listing));
        }
        let agrees = listing.digest() == view.inventory().digest() && view.scope.held.is_empty();
        // Somebody wrote since we recorded this listing, and may have seen a newer one.
        if !agrees && observed == Some(listing.digest()) {
            listing = Box::pin(session.discover(cx)).await?;
        }
        Box::pin(self.observe(session, cx, &listing)).await?;
        session.state.lock().compared = Some((listing.digest(), *version));
        Ok(Some(listing))
    }

    /// Holds back what differs in `listing`, unless the connection follows its source.
    pub(super) async fn observe(
        &self,
        session: &Session,
        cx: &Context,
        listing: &Inventory,
    ) -> Result<()> {
        self.record(session, cx, listing, session.connection.rules.follow).await.map(drop)
    }

    /// Compares `listing` with what was accepted, and accepts it or holds back the difference.
    pub(super) async fn record(
        &self,
        session: &Session,
        cx: &Context,
        listing: &Inventory,
        accept: bool,
    ) -> Result<Changes> {
        // A server that is still starting lists nothing. That is no reason to drop its tools.
        if listing.is_empty() {
            return Err(nothing_offered());
        }
        if session.connection.inspection.is_local {
            return replace_local(&session.connection, listing, accept).await;
        }
        let hashed = listing.clone();
        let digest = blocking(move || Ok(hashed.digest())).await?;
        session.state.lock().observed = Some(digest);
        let (connection, shelf) = (&*session.connection, self.shelf(&cx.caller));
        let key = &head_key(connection, session.account().id());
        Shelf::until_written(|| async move {
            let previous = self.previous(connection, shelf, key).await?;
            let accepted = previous.as_ref().and_then(|previous| previous.inventory.as_ref());
            if previous.is_some() && accepted.is_none() && !accept {
                return Ok(None);
            }
            let mut changes = difference(accepted, listing).await?;
            changes.instructions &= connection.connection.source_instructions;
            changes.unpinned = unpinned(connection, shelf, accepted, listing, &changes).await?;
            let (next, held) = match accepted.filter(|_| !accept) {
                Some(accepted) if connection.inspection.keeps_to_accepted => {
                    (accepted.clone(), Changes { changed: BTreeSet::new(), ..changes.clone() })
                }
                Some(accepted) => (accepted.clone(), changes.clone()),
                None => (
                    listing.clone(),
                    Changes { unpinned: changes.unpinned.clone(), ..Changes::default() },
                ),
            };
            Ok(self.save(connection, shelf, key, previous, next, held).await?.then_some(changes))
        })
        .await
    }

    /// The inventory that was accepted for the session's account. Empty if there is none.
    pub(super) async fn accepted(&self, session: &Session, cx: &Context) -> Result<Inventory> {
        if let Some(local) = &*session.connection.local.read() {
            return Ok(local.inventory.clone());
        }
        let key = head_key(&session.connection, session.account().id());
        let previous = self.previous(&session.connection, self.shelf(&cx.caller), &key).await?;
        Ok(previous.and_then(|previous| previous.inventory).unwrap_or_default())
    }

    async fn previous(
        &self,
        connection: &Configured,
        shelf: Shelf<'_>,
        key: &str,
    ) -> Result<Option<Previous>> {
        let Some((head, version)) = shelf.get::<Head>(key).await? else { return Ok(None) };
        let governed = self.governed(connection, shelf, &head).await?;
        Ok(Some(Previous { head, version, inventory: governed.map(|it| it.inventory.clone()) }))
    }

    /// Replaces `previous`. False if another writer came first.
    async fn save(
        &self,
        connection: &Configured,
        shelf: Shelf<'_>,
        key: &str,
        previous: Option<Previous>,
        inventory: Inventory,
        held: Changes,
    ) -> Result<bool> {
        let (digest, expected) = (inventory.digest(), previous.as_ref().map(|it| it.version));
        if let Some(Previous { head, inventory: Some(_), .. }) = &previous
            && head.digest == digest
        {
            let next =
                Head { digest, body: head.body.clone(), is_snapshot: head.is_snapshot, held };
            return Ok(
                next.held == head.held || shelf.put(key, &next, expected, None).await?.is_some()
            );
        }
        let body_key = format!("{key}/{}", random_id()?);
        let written = match inventory.snapshot() {
            Some(snapshot) => shelf.put_bytes(&body_key, snapshot.clone(), None, None).await?,
            None => shelf.put(&body_key, &SavedInventory::from(&inventory), None, None).await?,
        };
        let Some(version) = written else { return Ok(false) };
        let is_snapshot = inventory.snapshot().is_some();
        let next = Head { digest, body: (body_key, version), is_snapshot, held };
        let won = shelf.put(key, &next, expected, None).await?.is_some();
        let unused = if won { previous.map(|it| it.head.body) } else { Some(next.body) };
        if let Some((key, version)) = unused {
            shelf.delete(&key, version).await?;
        }
        self.govern(connection, digest, inventory);
        Ok(won)
    }
}

/// Comparing two large sources describes every operation, which is no work for an async thread.
async fn difference(accepted: Option<&Inventory>, listing: &Inventory) -> Result<Changes> {
    let (accepted, listing) = (accepted.cloned().unwrap_or_default(), listing.clone());
    blocking(move || Ok(Changes::between(&accepted, &listing))).await
}

/// A local source is the operator's own, so nothing of it is held back.
async fn replace_local(
    connection: &Configured,
    listing: &Inventory,
    accept: bool,
) -> Result<Changes> {
    let before = connection.local.read().as_ref().map(|it| it.inventory.clone());
    if accept || before.is_none() {
        *connection.local.write() = Some(connection.govern(listing.clone()));
    }
    match before {
        Some(before) => difference(Some(&before), listing).await,
        None => Ok(Changes::default()),
    }
}

/// Notes which fixed pins apply, and gives the operations of `listing` that have lost one.
async fn unpinned(
    connection: &Configured,
    shelf: Shelf<'_>,
    accepted: Option<&Inventory>,
    listing: &Inventory,
    changes: &Changes,
) -> Result<BTreeSet<String>> {
    let fixed = connection.rules.pins.iter().filter(|pin| pin.mode == PinMode::Fixed);
    let fixed: Vec<&Pin> = fixed.collect();
    if fixed.is_empty() {
        return Ok(BTreeSet::new());
    }
    let covering = |operation: &Operation| -> BTreeSet<String> {
        let pins = fixed.iter().filter(|pin| Prepared::is_covered(operation, pin));
        pins.map(|pin| pin.argument.clone()).collect()
    };
    // A source behind fronts is too large to describe whole, so it counts from its first change.
    let replaced =
        changes.changed.iter().chain(&changes.removed).filter_map(|id| accepted?.get(id));
    let listed = listing.operations().iter().filter(|_| listing.fronts().is_empty());
    let seen: Vec<_> =
        replaced.chain(listed).map(|it| (it.id(), covering(&it.transient()))).collect();
    let pinned = edit_pinned(connection, shelf, |pinned| {
        for (id, arguments) in seen.iter().filter(|(_, arguments)| !arguments.is_empty()) {
            pinned.entry((*id).to_owned()).or_default().extend(arguments.iter().cloned());
        }
    });
    let has_lost = |id: &str, arguments: &BTreeSet<String>| {
        listing.get(id).is_some_and(|operation| {
            let mut due = fixed.iter().filter(|pin| arguments.contains(&pin.argument));
            due.any(|pin| {
                pin.operations.matches(operation) && !Prepared::is_covered(operation, pin)
            })
        })
    };
    let lost = pinned.await?.into_iter().filter(|(id, arguments)| has_lost(id, arguments));
    Ok(lost.map(|(id, _)| id).collect())
}

pub(super) async fn edit_pinned(
    connection: &Configured,
    shelf: Shelf<'_>,
    edit: impl Fn(&mut Pinned) + Sync,
) -> Result<Pinned> {
    shelf.edit(&key(&["pinned", &connection.id]), edit).await
}

fn nothing_offered() -> Error {
    let message = "the source offers no tools yet; it will be asked again at the next use";
    Error::new(ErrorKind::Unavailable, message).before_running()
}
