//! Deadlines and sizes.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

const MIB: usize = 1 << 20;
/// Longer waits are mistakes, and would overflow a clock.
const LONGEST_WAIT_MS: u64 = 365 * 24 * 3600 * 1000;

/// The deadlines and sizes of one connection. A refusal names the limit that caused it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The deadline of one call, retries included. Progress never extends it.
    pub timeout_ms: u64,
    /// The deadline for opening a session and listing its operations. Defaults to `timeout_ms`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub startup_timeout_ms: Option<u64>,
    /// How long an unused session or child process is kept.
    pub idle_timeout_ms: u64,
    /// How long a call waits for approval or an answer, and either of those for its use.
    pub approval_timeout_ms: u64,
    /// The largest message or reply, after decompression, and the largest arguments.
    pub max_message_bytes: usize,
    /// The largest spec, schema or whole tool listing.
    pub max_source_bytes: usize,
    /// The largest document or reply of an authorization server.
    pub max_oauth_bytes: usize,
    /// How deep arguments may nest.
    pub max_depth: usize,
    /// How many pages of a listing are read.
    pub max_pages: usize,
    /// How many calls of one tenant run at once.
    pub max_concurrent_calls: usize,
    /// How many more calls of one tenant may wait for their turn.
    pub max_queued_calls: usize,
    /// How many sessions or child processes one tenant keeps open. The longest unused goes first.
    pub max_sessions: usize,
    /// How often a call that is safe to repeat is tried again.
    pub max_retries: u32,
    /// How many calls of one user of an agent may wait for a person.
    pub max_waiting_calls: usize,
    /// How many questions a source may ask in one call. With 0, it is told that it cannot ask.
    pub max_questions: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout_ms: 60_000,
            startup_timeout_ms: None,
            idle_timeout_ms: 600_000,
            approval_timeout_ms: 86_400_000,
            max_message_bytes: 16 * MIB,
            max_source_bytes: 128 * MIB,
            max_oauth_bytes: MIB,
            max_depth: 64,
            max_pages: 1000,
            max_concurrent_calls: 32,
            max_queued_calls: 1024,
            max_sessions: 64,
            max_retries: 2,
            max_waiting_calls: 100,
            max_questions: 10,
        }
    }
}

impl Limits {
    /// The defaults, with this deadline for a call.
    pub fn with_timeout(timeout: Duration) -> Self {
        let timeout_ms = u64::try_from(timeout.as_millis()).unwrap_or(u64::MAX);
        Self { timeout_ms, ..Self::default() }
    }

    /// The deadline of one call.
    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.timeout_ms)
    }

    /// The deadline for opening a session and listing its operations.
    pub fn startup_timeout(&self) -> Duration {
        Duration::from_millis(self.startup_timeout_ms.unwrap_or(self.timeout_ms))
    }

    /// The refusal for something past a limit, such as `exceeded("the reply", "max_message_bytes", 1024)`.
    pub fn exceeded(what: &str, limit: &str, value: usize) -> Error {
        Error::new(
            ErrorKind::LimitExceeded,
            format!("{what} is past the limit of {value} (limits.{limit})"),
        )
    }

    /// Puts the deadline of a call on other work, such as one of the host's own hooks.
    pub async fn wait_for<T>(
        &self,
        hook: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::time::timeout(self.timeout(), work).await.unwrap_or_else(|_| {
            let message =
                format!("{hook} timed out after {} ms (limits.timeout_ms)", self.timeout_ms);
            Err(Error::new(ErrorKind::Timeout, message))
        })
    }

    /// A tenant may lower the limits that protect the host, and never raise them.
    pub(crate) fn validate_for_tenant(&self) -> Result<()> {
        let bounds = |it: &Self| {
            [
                ("timeout_ms", it.timeout_ms),
                ("startup_timeout_ms", it.startup_timeout_ms.unwrap_or(it.timeout_ms)),
                ("idle_timeout_ms", it.idle_timeout_ms),
                ("approval_timeout_ms", it.approval_timeout_ms),
                ("max_message_bytes", it.max_message_bytes as u64),
                ("max_source_bytes", it.max_source_bytes as u64),
                ("max_oauth_bytes", it.max_oauth_bytes as u64),
                ("max_depth", it.max_depth as u64),
                ("max_pages", it.max_pages as u64),
                ("max_concurrent_calls", it.max_concurrent_calls as u64),
                ("max_queued_calls", it.max_queued_calls as u64),
                ("max_sessions", it.max_sessions as u64),
                ("max_retries", it.max_retries.into()),
                ("max_waiting_calls", it.max_waiting_calls as u64),
                ("max_questions", it.max_questions as u64),
            ]
        };
        let most =
            Self { timeout_ms: 600_000, approval_timeout_ms: 30 * 86_400_000, ..Self::default() };
        match bounds(self).into_iter().zip(bounds(&most)).find(|(own, most)| own.1 > most.1) {
            Some((_, (name, most))) => {
                Err(Error::config(format!("limits.{name}: only the operator may go past {most}")))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let ranges = [
            ("timeout_ms", self.timeout_ms, LONGEST_WAIT_MS),
            ("startup_timeout_ms", self.startup_timeout_ms.unwrap_or(1), LONGEST_WAIT_MS),
            ("idle_timeout_ms", self.idle_timeout_ms, LONGEST_WAIT_MS),
            ("approval_timeout_ms", self.approval_timeout_ms, LONGEST_WAIT_MS),
            // serde_json reads 128 levels, and a stored call sits a few levels down in its record.
            ("max_depth", self.max_depth as u64, 120),
            ("max_concurrent_calls", self.max_concurrent_calls as u64, 1_000_000),
            ("max_sessions", self.max_sessions as u64, 1_000_000),
        ];
        match ranges.into_iter().find(|(_, value, most)| !(1..=*most).contains(value)) {
            Some((name, _, most)) => {
                Err(Error::config(format!("limits.{name} must be from 1 to {most}")))
            }
            None => Ok(()),
        }
    }
}
