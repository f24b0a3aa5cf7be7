//! The way back to a client, while one of its requests is open.

use std::sync::Arc;
use std::time::Duration;

use connectors_core::Progress;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::profile::Profile;
use super::rpc::{self, Request};
use super::traffic::Line;
use crate::input::ELICIT;

/// Progress beyond this is dropped while the client is not reading.
pub(super) const MAX_QUEUED: usize = 256;

/// Takes messages for the client, each without a line end.
pub(super) type Outbox = mpsc::Sender<Vec<u8>>;

pub(crate) struct Client {
    pub(super) profile: Profile,
    line: Line,
    /// Absent if the client takes nothing but the result.
    outbox: Option<Arc<Outbox>>,
    progress_token: Option<Value>,
}

impl Client {
    pub(super) fn new(
        request: &Request,
        profile: Profile,
        line: Line,
        outbox: Option<Outbox>,
    ) -> Self {
        let token = request.meta("progressToken").filter(|it| it.is_string() || it.is_number());
        Self { profile, line, outbox: outbox.map(Arc::new), progress_token: token.cloned() }
    }

    /// Reports progress, if the client asked for it.
    pub(super) fn progress(&self) -> Option<impl Fn(Progress) + Send + Sync + use<>> {
        let token = self.progress_token.clone()?;
        // Weak, since a call that waits for an answer can outlast its request.
        let outbox = Arc::downgrade(self.outbox.as_ref()?);
        Some(move |Progress { done, total, message, .. }| {
            let Some(outbox) = outbox.upgrade() else { return };
            let mut params = Map::new();
            params.insert("progressToken".into(), token.clone());
            params.insert("progress".into(), done.into());
            params.extend(total.map(|total| ("total".into(), total.into())));
            params.extend(message.map(|message| ("message".into(), message.into())));
            _ = outbox.try_send(rpc::notice("notifications/progress", &params.into()));
        })
    }

    /// Elicits in mid-call, as before 2026-07-28. Gives nothing if no response comes in time.
    pub(super) async fn ask(&self, params: &Value, patience: Duration) -> Option<Value> {
        let outbox = self.outbox.as_ref()?;
        // Not a counter: a response that reaches another replica must match nothing there.
        let id = Value::from(super::random_id().ok()?);
        let slot = self.line.expect(&id)?;
        outbox.send(rpc::request(&id, ELICIT, params)).await.ok()?;
        let mut open = OpenQuestion { outbox, id: Some(id) };
        let response = tokio::select! {
            response = timeout(patience, slot.message()) => response.ok()??,
            () = outbox.closed() => return None,
        };
        open.id = None;
        Some(response).filter(Value::is_object)
    }
}

/// Takes a question off the user's screen when nothing waits for it any more.
struct OpenQuestion<'a> {
    outbox: &'a Outbox,
    id: Option<Value>,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            _ = self.outbox.try_send(rpc::notice(rpc::CANCELLED, &json!({"requestId": id})));
        }
    }
}
