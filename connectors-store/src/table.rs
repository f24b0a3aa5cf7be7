//! What the table of records is like in either database.

use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use connectors_core::Result;
use connectors_core::store::{Record, Version};

/// How many expired records one statement deletes, so that no write waits long.
pub(crate) const SWEEP_BATCH: u32 = 1000;
const SWEEP_EVERY_MS: i64 = 60_000;

/// A time as it is stored: milliseconds since 1970.
pub(crate) fn millis(time: SystemTime) -> i64 {
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}

pub(crate) fn record(value: Vec<u8>, version: Version, expires_at: Option<i64>) -> Record {
    let time = |millis: i64| UNIX_EPOCH.checked_add(Duration::from_millis(millis.unsigned_abs()));
    Record::new(value, version, expires_at.and_then(time))
}

/// The keys of a listing, as a range that an index can serve. Keys are printable ASCII.
pub(crate) fn key_range(prefix: &str, after: Option<&str>) -> Range<String> {
    let start = match after {
        Some(after) if after >= prefix => format!("{after}\u{1}"),
        _ => prefix.to_owned(),
    };
    start..format!("{prefix}\u{7f}")
}

pub(crate) fn row_limit(limit: usize) -> i64 {
    i64::try_from(limit).unwrap_or(i64::MAX)
}

/// Lets writes take turns at deleting expired records, so that a store needs no task of its own.
#[derive(Debug, Default)]
pub(crate) struct Sweeper {
    due_at: AtomicI64,
}

impl Sweeper {
    /// Runs `batch` if it is time. Expired records are already absent, so a failure can wait.
    pub(crate) async fn run_if_due(&self, batch: impl Future<Output = Result<u64>>) {
        let now = millis(SystemTime::now());
        let claim = |due_at| (due_at <= now).then(|| now.saturating_add(SWEEP_EVERY_MS));
        if self.due_at.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).is_err() {
            return;
        }
        match batch.await {
            Ok(count) if count < SWEEP_BATCH.into() => {}
            Ok(_) => self.due_at.store(now, Ordering::Relaxed),
            Err(error) => tracing::warn!(%error, "expired records were not swept"),
        }
    }
}
