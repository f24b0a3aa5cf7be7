//! What the hub lends to a connector.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde::Serialize;

use crate::auth::Account;
use crate::net::{Http, Sockets};
use crate::policy::{Approval, Rules};
use crate::{Caller, Limits, Operation, ProgressSink};

/// What a connector may use while it discovers or executes.
#[derive(Debug, Clone)]
pub struct Context {
    pub(crate) means: Arc<Means>,
    pub(crate) caller: Arc<Caller>,
    pub(crate) progress: Option<ProgressSink>,
    pub(crate) trace: Option<Arc<Trace>>,
}

/// The part of a context that lasts as long as its session.
#[derive(Debug)]
pub(crate) struct Means {
    pub(crate) slug: Arc<str>,
    pub(crate) limits: Limits,
    pub(crate) rules: Arc<Rules>,
    pub(crate) http: Http,
    pub(crate) account: Arc<Account>,
    pub(crate) watcher: Watcher,
}

impl Context {
    /// Who is asking.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The connection's slug.
    pub fn connection(&self) -> &str {
        &self.means.slug
    }

    /// The connection's limits.
    pub fn limits(&self) -> &Limits {
        &self.means.limits
    }

    /// Whether the connection's policy rules an operation out for every caller.
    pub fn denies(&self, operation: &Operation) -> bool {
        self.means.rules.approval_of(operation) == Approval::Deny
    }

    /// The guarded HTTP client, which attaches the account's credential.
    pub fn http(&self) -> &Http {
        &self.means.http
    }

    /// The guard, for a driver that dials by itself.
    pub fn sockets(&self) -> Sockets {
        self.means.http.sockets()
    }

    /// The account that this session uses.
    pub fn account(&self) -> &Arc<Account> {
        &self.means.account
    }

    /// Where progress goes, if the host asked for it.
    pub fn progress(&self) -> Option<&ProgressSink> {
        self.progress.as_ref()
    }

    /// A handle for saying, later, that the source has changed.
    pub fn watcher(&self) -> Watcher {
        self.means.watcher.clone()
    }

    /// Adds a step to the trace that [`Hub::check`](crate::Hub::check) shows. Free at other times.
    pub fn trace(&self, step: impl FnOnce() -> String) {
        if let Some(trace) = &self.trace {
            trace.push(self.account().scrubber().text(&step()).into_owned());
        }
    }
}

/// Tells the hub that a source has changed. It keeps neither the hub nor the session alive.
#[derive(Clone)]
pub struct Watcher(pub(crate) Arc<dyn Fn() + Send + Sync>);

impl Watcher {
    /// Has the hub call [`Connector::current`](crate::Connector::current) soon, and hold back what changed.
    pub fn changed(&self) {
        (self.0)();
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watcher")
    }
}

/// One step of a check.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TraceStep {
    /// Milliseconds since the check began.
    pub at_ms: u64,
    /// What happened.
    pub message: String,
}

#[derive(Debug)]
pub(crate) struct Trace {
    start: Instant,
    steps: Mutex<Vec<TraceStep>>,
}

impl Trace {
    pub(crate) fn start() -> Self {
        Self { start: Instant::now(), steps: Mutex::default() }
    }

    pub(crate) fn push(&self, message: String) {
        let at_ms = u64::try_from(self.start.elapsed().as_millis()).unwrap_or(u64::MAX);
        self.steps.lock().push(TraceStep { at_ms, message });
    }

    pub(crate) fn take(&self) -> Vec<TraceStep> {
        std::mem::take(&mut self.steps.lock())
    }
}
