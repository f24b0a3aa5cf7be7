//! The requests that are open, in both directions: all that a server keeps in memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use connectors_core::{Caller, Digest};
use parking_lot::Mutex;
use rmcp::model::ErrorData;
use serde_json::Value;
use tokio::sync::oneshot;

pub(super) const DEFAULT_MAX_OPEN: usize = 256;

/// Names a caller, so that what one has open is out of every other's reach.
///
/// The role counts, because it says who may approve what is open.
pub(super) fn owner(Caller { tenant, agent, user, role, .. }: &Caller) -> Digest {
    Digest::of_bytes(format!("{tenant:?}{agent:?}{user:?}{role:?}").as_bytes())
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// A request of the client, by session and id.
    Theirs(Digest, Value),
    /// A request of ours.
    Ours(Digest, Value),
    /// A request outside any session, which no later message can name.
    Alone(u64),
}

type Open = HashMap<Key, Option<oneshot::Sender<Value>>>;

#[derive(Default)]
pub(super) struct Traffic {
    by_owner: Mutex<HashMap<Digest, Open>>,
    count: AtomicU64,
}

/// One client's share of the traffic.
#[derive(Clone)]
pub(super) struct Line {
    pub traffic: Arc<Traffic>,
    pub owner: Digest,
    pub session: Option<Digest>,
}

/// An open request. Dropping it closes it.
pub(super) struct Slot {
    line: Line,
    key: Key,
    message: oneshot::Receiver<Value>,
}

impl Line {
    /// Opens a request of the client. The slot's message is its cancellation.
    pub(super) fn admit(&self, id: &Value, max_open: usize) -> Result<Slot, ErrorData> {
        let key = match self.session {
            Some(session) => Key::Theirs(session, id.clone()),
            None => Key::Alone(self.traffic.count.fetch_add(1, Ordering::Relaxed)),
        };
        self.open(key, max_open)
    }

    /// Opens a request of ours, if its response could be told from others.
    pub(super) fn expect(&self, id: &Value) -> Option<Slot> {
        self.open(Key::Ours(self.session?, id.clone()), usize::MAX).ok()
    }

    pub(super) fn cancel(&self, id: Value) {
        if let Some(session) = self.session {
            self.deliver(&Key::Theirs(session, id), Value::Null);
        }
    }

    /// Whether anything here waited for this response.
    pub(super) fn respond(&self, id: Value, result: Value) -> bool {
        self.session.is_some_and(|session| self.deliver(&Key::Ours(session, id), result))
    }

    fn open(&self, key: Key, max_open: usize) -> Result<Slot, ErrorData> {
        let mut by_owner = self.traffic.by_owner.lock();
        let open = by_owner.get(&self.owner);
        if open.is_some_and(|open| open.contains_key(&key)) {
            return Err(ErrorData::invalid_request("a request with this id is still open", None));
        }
        if open.map_or(0, HashMap::len) >= max_open {
            let why = format!("this caller has {max_open} requests open (max_open_requests)");
            return Err(ErrorData::internal_error(why, None));
        }
        let (sender, message) = oneshot::channel();
        by_owner.entry(self.owner).or_default().insert(key.clone(), Some(sender));
        Ok(Slot { line: self.clone(), key, message })
    }

    fn deliver(&self, key: &Key, message: Value) -> bool {
        let mut by_owner = self.traffic.by_owner.lock();
        let sender = by_owner.get_mut(&self.owner).and_then(|open| open.get_mut(key)?.take());
        sender.is_some_and(|sender| sender.send(message).is_ok())
    }
}

impl Slot {
    pub(super) async fn message(mut self) -> Option<Value> {
        (&mut self.message).await.ok()
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut by_owner = self.line.traffic.by_owner.lock();
        if let Some(open) = by_owner.get_mut(&self.line.owner) {
            open.remove(&self.key);
            if open.is_empty() {
                by_owner.remove(&self.line.owner);
            }
        }
    }
}
