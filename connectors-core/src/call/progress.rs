//! News from a call that is still running.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// How far a call has got.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The work done, in the source's own unit.
    pub done: f64,
    /// All the work, if known.
    pub total: Option<f64>,
    /// What is happening.
    pub message: Option<String>,
}

impl Progress {
    /// This much is done.
    pub fn new(done: f64) -> Self {
        Self { done, total: None, message: None }
    }

    /// Sets the total.
    #[must_use]
    pub fn with_total(mut self, total: impl Into<Option<f64>>) -> Self {
        self.total = total.into();
        self
    }

    /// Sets the message.
    #[must_use]
    pub fn with_message(mut self, message: impl Into<Option<String>>) -> Self {
        self.message = message.into();
        self
    }
}

/// Where a connector sends [`Progress`].
#[derive(Clone)]
pub struct ProgressSink(Arc<dyn Fn(Progress) + Send + Sync>);

impl ProgressSink {
    pub(crate) fn new(report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(report))
    }

    /// Passes it to the host.
    pub fn send(&self, progress: Progress) {
        (self.0)(progress);
    }
}

impl fmt::Debug for ProgressSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ProgressSink")
    }
}
