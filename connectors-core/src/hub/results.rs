//! Results past the budget: cutting them, keeping them, and reading them again.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::admission::Choice;
use super::{Configured, Hub};
use crate::call::Cut;
use crate::digest::random_id;
use crate::error::invalid;
use crate::paging::{Document, PageSize, json_bytes};
use crate::store::{Shelf, epoch_ms, key};
use crate::{Caller, Error, ErrorKind, Output, Result, blocking};

/// The call has run, so its result does not wait long for a store.
const LONGEST_WRITE: Duration = Duration::from_secs(10);
const HANDLE_CHARS: usize = 32;

/// Where a result came from.
#[derive(Default)]
pub(super) struct Origin {
    /// Each connection, with the account if one was used.
    pub(super) connections: Vec<(Arc<Configured>, Option<String>)>,
    pub(super) has_output_schema: bool,
}

#[derive(Serialize, Deserialize)]
struct Kept<O> {
    /// What the caller must still have to read it.
    needs: Vec<Need>,
    size: PageSize,
    output: O,
}

#[derive(Serialize, Deserialize)]
struct Need {
    slug: String,
    /// So that a successor with the same slug opens nothing.
    connection: String,
    account: Option<String>,
}

/// One of a user's kept results. Their list, oldest first, is what bounds them.
#[derive(Clone, Serialize, Deserialize)]
struct Slot {
    handle: String,
    bytes: usize,
    #[serde(with = "epoch_ms")]
    expires_at: SystemTime,
}

fn result_key(caller: &Caller, handle: &str) -> String {
    key(&["result", &caller.agent, &caller.user, handle])
}

impl Hub {
    /// The whole of a result that was cut, by its [handle](Output::handle), on any replica.
    ///
    /// Only for the tenant, agent and user who made the call, while they have its connection.
    pub async fn result(&self, caller: &Caller, handle: &str) -> Result<Output> {
        Ok(self.kept(caller, handle).await?.output)
    }

    /// Whether `output` has to be [cut](Self::cut). A page, which has no origin, never has.
    pub(super) fn is_past_budget(&self, output: &Output, origin: &Origin) -> bool {
        let budget = &self.0.budget;
        budget.cut_results && !origin.connections.is_empty() && !PageSize::of(budget).holds(output)
    }

    /// Adds what a model gets of `output`. It cannot fail, since the call may have been a write.
    pub(super) async fn cut(&self, caller: &Caller, origin: &Origin, output: &mut Output) {
        let size = PageSize::of(&self.0.budget);
        let kept = tokio::time::timeout(LONGEST_WRITE, self.keep(caller, origin, size, output));
        let slow = |_| Err(Error::new(ErrorKind::Store, "the store is too slow"));
        let handle = (kept.await.unwrap_or_else(slow))
            .inspect_err(|error| tracing::warn!(%error, "a result that was cut could not be kept"))
            .ok();
        let page = Document::of(output).page(1, size, handle.as_deref());
        let result = Output { is_error: output.is_error, ..page.unwrap_or_else(Output::from) };
        let has_output_schema = origin.has_output_schema;
        output.cut = Some(Box::new(Cut { handle, result, has_output_schema }));
    }

    /// Answers a call of `read_result`.
    pub(super) async fn read_result(
        &self,
        caller: &Caller,
        arguments: Map<String, Value>,
    ) -> Result<Output> {
        let given = |name| arguments.get(name).filter(|it| !it.is_null() && *it != "");
        let handle = given("handle").and_then(Value::as_str);
        let handle = handle.ok_or_else(|| invalid("`handle` is required, and must be a string"))?;
        let path =
            given("path").map(|it| it.as_str().ok_or_else(|| invalid("`path` must be a string")));
        let (path, handle) = (path.transpose()?.map(str::to_owned), handle.to_owned());
        let page = crate::search::count(&arguments, "page")?.unwrap_or(1);
        let Kept { size, output, .. } = self.kept(caller, &handle).await?;
        blocking(move || {
            let whole = Document::of(&output);
            let selection = path.map(|path| whole.select(&path)).transpose()?;
            selection.unwrap_or(whole).page(page, size, Some(&handle))
        })
        .await
    }

    /// Somebody else's handle looks like one that never was.
    async fn kept(&self, caller: &Caller, handle: &str) -> Result<Kept<Output>> {
        let gone = || {
            let message = "no result is kept under this handle; it may have expired";
            Error::new(ErrorKind::NotFound, message)
        };
        if handle.len() != HANDLE_CHARS {
            return Err(gone());
        }
        let found =
            self.shelf(caller).get_sealed::<Kept<Output>>(&result_key(caller, handle)).await?;
        let (kept, _) = found.ok_or_else(gone)?;
        for Need { slug, connection, account } in &kept.needs {
            let choice = account.as_deref().map_or(Choice::Any, |id| Choice::Picked(Some(id)));
            match self.admit(caller, slug, choice).await {
                Ok(seat)
                    if *seat.connection.id == **connection
                        && account.as_ref().is_none_or(|id| *id == seat.account) => {}
                Err(error) if error.kind() == ErrorKind::Store => return Err(error),
                _ => return Err(gone()),
            }
        }
        Ok(kept)
    }

    async fn keep(
        &self,
        caller: &Caller,
        origin: &Origin,
        size: PageSize,
        output: &Output,
    ) -> Result<String> {
        let (budget, shelf) = (&self.0.budget, self.shelf(caller));
        let bytes = json_bytes(output, budget.max_kept_bytes).ok_or_else(|| {
            Error::new(ErrorKind::LimitExceeded, "the result is past budget.max_kept_bytes")
        })?;
        let needs = origin.connections.iter().map(|(connection, account)| Need {
            slug: connection.slug.to_string(),
            connection: connection.id.to_string(),
            account: account.clone(),
        });
        let kept = Kept { needs: needs.collect(), size, output };
        let slot =
            Slot { handle: random_id()?, bytes, expires_at: epoch_ms::now() + budget.keep() };
        // The slot comes first, so that no failure leaves a result that counts against nothing.
        for evicted in self.reserve(caller, &slot).await? {
            shelf.remove(&result_key(caller, &evicted.handle)).await?;
        }
        let key = result_key(caller, &slot.handle);
        let written =
            shelf.put_sealed(&key, Value::Null, &kept, None, Some(slot.expires_at)).await?;
        written
            .map(|_| slot.handle)
            .ok_or_else(|| Error::new(ErrorKind::Store, "a write was refused"))
    }

    /// Adds `slot` to the user's list, and gives those that had to make room.
    async fn reserve(&self, caller: &Caller, slot: &Slot) -> Result<Vec<Slot>> {
        let (budget, shelf) = (&self.0.budget, self.shelf(caller));
        let key = &key(&["results", &caller.agent, &caller.user]);
        Shelf::until_written(|| async move {
            let (slots, version) = shelf.get::<Vec<Slot>>(key).await?.unzip();
            let (mut slots, now) = (slots.unwrap_or_default(), SystemTime::now());
            slots.retain(|it| it.expires_at > now);
            slots.push(slot.clone());
            let mut room = Some(budget.max_kept_bytes);
            let fitting = slots.iter().rev().take(budget.max_kept_results).take_while(|it| {
                room = room.and_then(|room| room.checked_sub(it.bytes));
                room.is_some()
            });
            let first = slots.len() - fitting.count();
            let kept = slots.split_off(first);
            let expiry = kept.iter().map(|it| it.expires_at).max();
            Ok(shelf.put(key, &kept, version, expiry).await?.map(|_| slots))
        })
        .await
    }
}
