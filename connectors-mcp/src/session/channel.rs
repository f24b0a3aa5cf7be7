//! Requests on an open session, each cancelled at the server if its future is dropped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use connectors_core::{ErrorKind, ProgressSink};
use parking_lot::Mutex;
use rmcp::model::{ClientRequest, CustomRequest};
use rmcp::service::{PeerRequestOptions, RequestHandle};
use rmcp::{Peer, RoleClient};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Asker, State, Tap};
use crate::link::{Mirror, Reply};

/// How long the server gets to take a cancellation.
const CLEAN_UP_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct Request {
    pub method: &'static str,
    /// A JSON object.
    pub params: Value,
    pub mirrors: Option<Arc<[Mirror]>>,
    pub progress: Option<ProgressSink>,
    /// Set for a call, during which the server may have questions.
    pub asker: Option<Asker>,
    /// Set for a listener's subscription, whose notifications are for it alone.
    pub tap: Option<Arc<Tap>>,
}

impl Request {
    pub(crate) fn new(method: &'static str, params: Value) -> Self {
        Self { method, params, mirrors: None, progress: None, asker: None, tap: None }
    }
}

/// A request and its fate, shared by its sender and the bridge.
pub(super) struct Exchange {
    pub request: Request,
    pub sent: AtomicBool,
    pub reply: Mutex<Option<Reply>>,
}

pub(crate) struct Channel {
    pub(super) peer: Peer<RoleClient>,
    pub(super) state: Arc<State>,
    /// Kept because a future may be dropped outside the runtime.
    runtime: Handle,
    clean_ups: Mutex<JoinSet<()>>,
}

impl Channel {
    pub(super) fn new(peer: Peer<RoleClient>, state: Arc<State>) -> Self {
        Self { peer, state, runtime: Handle::current(), clean_ups: Mutex::default() }
    }

    pub(crate) async fn request(&self, request: Request) -> Reply {
        let mut message = CustomRequest::new(request.method, None);
        let exchange = Arc::new(Exchange { request, sent: false.into(), reply: Mutex::new(None) });
        message.extensions.insert(Arc::clone(&exchange));
        let message = ClientRequest::CustomRequest(message);
        let options = PeerRequestOptions::no_options();
        if let Ok(handle) = self.peer.send_cancellable_request(message, options).await {
            CancelOnDrop { channel: self, handle: Some(handle) }.wait().await;
        }
        let reply = exchange.reply.lock().take();
        reply.unwrap_or_else(|| {
            let reason = self.state.why_over();
            Err(if exchange.sent.load(Ordering::Acquire) {
                reason.into()
            } else {
                reason.with_kind(ErrorKind::Unavailable).before_running().into()
            })
        })
    }

    pub(crate) fn is_over(&self) -> bool {
        self.state.retired.load(Ordering::Acquire)
    }

    /// Runs what a `Drop` cannot await.
    pub(crate) fn clean_up(&self, work: impl Future + Send + 'static) {
        let work = async move { drop(timeout(CLEAN_UP_WAIT, work).await) };
        let mut clean_ups = self.clean_ups.lock();
        while clean_ups.try_join_next().is_some() {}
        clean_ups.spawn_on(work, &self.runtime);
    }

    /// Lets cancellations reach the server before the session closes.
    pub(super) async fn finish_clean_ups(&self) {
        let mut clean_ups = std::mem::take(&mut *self.clean_ups.lock());
        while clean_ups.join_next().await.is_some() {}
    }
}

struct CancelOnDrop<'a> {
    channel: &'a Channel,
    handle: Option<RequestHandle<RoleClient>>,
}

impl CancelOnDrop<'_> {
    async fn wait(mut self) {
        if let Some(handle) = &mut self.handle {
            // The outcome is in the exchange.
            let _ = (&mut handle.rx).await;
        }
        self.handle = None;
    }
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(handle) = self.handle.take() {
            self.channel.clean_up(handle.cancel(Some("the caller stopped waiting".into())));
        }
    }
}
