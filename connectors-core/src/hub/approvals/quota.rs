//! The list of each caller's waiting calls, which bounds their number.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::ticket::Waiting;
use crate::store::{Shelf, epoch_ms, key};
use crate::{Caller, Limits, Result};

#[derive(Serialize, Deserialize)]
struct Expiry(#[serde(with = "epoch_ms")] SystemTime);

/// By the call's id.
type Slots = BTreeMap<String, Expiry>;

fn slots_key(caller: &Caller) -> String {
    key(&["waiting", &caller.agent, &caller.user])
}

/// The ids of the caller's calls that have not ended, those that expire first at the front.
pub(super) async fn ids(shelf: Shelf<'_>, caller: &Caller) -> Result<Vec<String>> {
    let slots = shelf.get::<Slots>(&slots_key(caller)).await?;
    let mut slots: Vec<_> = slots.into_iter().flat_map(|(slots, _)| slots).collect();
    slots.retain(|(_, expiry)| expiry.0 > SystemTime::now());
    slots.sort_by_key(|(_, expiry)| expiry.0);
    Ok(slots.into_iter().map(|(id, _)| id).collect())
}

/// Refuses one more call beside `count` that wait.
pub(super) fn check(count: usize, limits: &Limits) -> Result<()> {
    let (what, most) = ("the number of this user's waiting calls", limits.max_waiting_calls);
    if count < most { Ok(()) } else { Err(Limits::exceeded(what, "max_waiting_calls", most)) }
}

/// Takes a slot, or extends the one that the call has.
pub(super) async fn reserve(shelf: Shelf<'_>, waiting: &Waiting, limits: &Limits) -> Result<()> {
    edit(shelf, &waiting.caller, |slots| {
        if !slots.contains_key(&waiting.id) {
            check(slots.len(), limits)?;
        }
        slots.insert(waiting.id.clone(), Expiry(waiting.expires_at));
        Ok(())
    })
    .await
}

/// Frees a slot. If that fails, it is still freed when the call expires.
pub(super) async fn release(shelf: Shelf<'_>, waiting: &Waiting) {
    let remove = |slots: &mut Slots| {
        slots.remove(&waiting.id);
        Ok(())
    };
    if let Err(error) = edit(shelf, &waiting.caller, remove).await {
        tracing::warn!(%error, "a call that has ended still counts as waiting");
    }
}

/// The record expires with its last slot.
async fn edit(
    shelf: Shelf<'_>,
    caller: &Caller,
    change: impl Fn(&mut Slots) -> Result<()> + Sync,
) -> Result<()> {
    let (key, change) = (&slots_key(caller), &change);
    Shelf::until_written(|| async move {
        let (slots, version) = shelf.get::<Slots>(key).await?.unzip();
        let (mut slots, now) = (slots.unwrap_or_default(), SystemTime::now());
        slots.retain(|_, expiry| expiry.0 > now);
        change(&mut slots)?;
        let last = slots.values().map(|expiry| expiry.0).max().unwrap_or(now);
        Ok(shelf.put(key, &slots, version, Some(last)).await?.map(drop))
    })
    .await
}
