//! A session: one link to a server, greeted and ready for requests.

mod bridge;
mod channel;
mod notices;
mod questions;
mod start;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use connectors_core::auth::Credential;
use connectors_core::{Error, ErrorKind, Watcher};
use parking_lot::Mutex;
use rmcp::RoleClient;
use rmcp::model::{ClientConfig, ProtocolVersion};
use rmcp::service::RunningService;
use serde_json::{Value, json};
use tokio::sync::{Notify, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;

pub(crate) use self::channel::{Channel, Request};
use self::notices::Tap;
pub(crate) use self::questions::{Ask, Asker, Unanswered};
pub(crate) use self::start::{Approach, Server, Target};
use crate::link::Process;

const LISTEN: &str = "subscriptions/listen";
/// How long a listing waits for the server to acknowledge a subscription.
const LISTEN_WAIT: Duration = Duration::from_secs(1);

/// Dropping a session closes its link and kills its child.
pub(crate) struct Session {
    pub channel: Arc<Channel>,
    /// The server's answer to our greeting: its capabilities, name and instructions.
    hello: Value,
    revision: ProtocolVersion,
    /// Whether requests carry routing headers.
    pub is_routed: bool,
    running: Mutex<Option<Running>>,
    listener: Mutex<Option<JoinHandle<()>>>,
}

struct Running {
    service: RunningService<RoleClient, ClientConfig>,
    process: Option<Process>,
}

impl Session {
    /// Who answered and in which revision, for a trace.
    pub(crate) fn introduction(&self) -> String {
        let in_meta = self.hello.pointer("/_meta/io.modelcontextprotocol~1serverInfo");
        let info = self.hello.get("serverInfo").or(in_meta);
        let field = |name| info.and_then(|info| info.get(name)?.as_str());
        let name = field("name").unwrap_or("the server");
        let version = field("version").map(|version| format!(" {version}")).unwrap_or_default();
        format!("{name}{version} answered with protocol revision {}", self.revision)
    }

    fn has_handshake(&self) -> bool {
        self.revision.has_initialize()
    }

    pub(crate) fn instructions(&self) -> Option<&str> {
        self.hello.get("instructions")?.as_str()
    }

    /// Whether a call can ask to run as a task. From 2026-07-28 on, the server decides by itself.
    pub(crate) fn takes_task_requests(&self) -> bool {
        self.has_handshake()
            && self.hello.pointer("/capabilities/tasks/requests/tools/call").is_some()
    }

    /// Whether new requests need a new session.
    pub(crate) fn is_over(&self) -> bool {
        self.channel.is_over()
    }

    /// Whether its child was started with variables other than this credential's.
    pub(crate) fn predates(&self, credential: &Credential) -> bool {
        let running = self.running.lock();
        running.as_ref().and_then(|it| it.process.as_ref()).is_some_and(|it| !it.has(credential))
    }

    /// Leaves the requests under way to finish, and all later ones to a new session.
    pub(crate) fn retire(&self) {
        self.channel.state.retire();
    }

    /// Grows whenever a listing made before may have gone out of date.
    pub(crate) fn changes(&self) -> u64 {
        self.channel.state.changes.load(Ordering::Acquire)
    }

    /// Subscribes to changes of the tool list, where a server tells only those who ask.
    ///
    /// This comes before each listing, so a subscription that ends is renewed only by use.
    pub(crate) async fn listen(&self) {
        let offered =
            self.hello.pointer("/capabilities/tools/listChanged") == Some(&Value::Bool(true));
        let listening = self.listener.lock().as_ref().is_some_and(|task| !task.is_finished());
        if self.has_handshake() || !offered || listening {
            return;
        }
        let (settled, settling) = oneshot::channel::<()>();
        let channel = Arc::clone(&self.channel);
        *self.listener.lock() = Some(tokio::spawn(async move {
            let filter = json!({"notifications": {"toolsListChanged": true}});
            let mut subscription = std::pin::pin!(channel.request(Request::new(LISTEN, filter)));
            tokio::select! {
                biased;
                () = channel.state.listening.notified() => drop(settled),
                _ = &mut subscription => return,
            }
            // For a server without sessions, this is the only sign of a restart.
            let _ = subscription.await;
            channel.state.doubt_listing();
        }));
        let _ = timeout(LISTEN_WAIT, settling).await;
    }

    /// Ends the session politely, and returns once its child's process group is gone.
    pub(crate) async fn close(&self) {
        self.retire();
        self.channel.finish_clean_ups().await;
        let running = self.running.lock().take();
        if let Some(Running { service, process }) = running {
            // Fails only if rmcp's task was aborted, which drops the link too.
            let _ = service.cancel().await;
            if let Some(process) = process {
                process.stop().await;
            }
        }
    }
}

/// What the bridge learns about a session while rmcp's task owns it.
struct State {
    watcher: Watcher,
    hello: Mutex<Value>,
    changes: AtomicU64,
    listening: Notify,
    taps: Mutex<Vec<Weak<Tap>>>,
    /// Whether notifications that belong to no request can no longer arrive.
    is_deaf: AtomicBool,
    retired: AtomicBool,
    end: OnceLock<Error>,
}

impl State {
    fn new(watcher: Watcher) -> Self {
        Self {
            watcher,
            hello: Mutex::default(),
            changes: AtomicU64::new(0),
            listening: Notify::new(),
            taps: Mutex::default(),
            is_deaf: AtomicBool::new(false),
            retired: AtomicBool::new(false),
            end: OnceLock::new(),
        }
    }

    fn add_tap(&self, tap: &Arc<Tap>) {
        let mut taps = self.taps.lock();
        taps.retain(|it| it.strong_count() > 0);
        taps.push(Arc::downgrade(tap));
        if self.retired.load(Ordering::Acquire) || self.is_deaf.load(Ordering::Acquire) {
            tap.ended.notify_one();
        }
    }

    fn each_tap(&self, tell: impl Fn(&Tap)) {
        self.taps.lock().iter().filter_map(Weak::upgrade).for_each(|tap| tell(&tap));
    }

    fn go_deaf(&self) {
        self.is_deaf.store(true, Ordering::Release);
        self.each_tap(|tap| tap.ended.notify_one());
    }

    fn doubt_listing(&self) {
        self.changes.fetch_add(1, Ordering::Release);
        self.each_tap(|tap| tap.subscription.source_changed());
    }

    fn tools_changed(&self) {
        self.doubt_listing();
        self.watcher.changed();
    }

    fn retire(&self) {
        self.retired.store(true, Ordering::Release);
        self.each_tap(|tap| tap.ended.notify_one());
    }

    fn end(&self, reason: Error) {
        self.end.get_or_init(|| reason);
        self.retire();
    }

    fn why_over(&self) -> Error {
        let closed = || Error::new(ErrorKind::Unavailable, "the session was closed");
        self.end.get().cloned().unwrap_or_else(closed)
    }
}
