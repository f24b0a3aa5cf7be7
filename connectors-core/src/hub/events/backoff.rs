//! Waiting for a source that has failed.

use std::time::Duration;

use tokio::time::{Instant, sleep};

const FIRST: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_secs(60);

/// A wait that doubles up to a minute, and starts over after two minutes without one.
pub(super) struct Backoff {
    next: Duration,
    ended: Instant,
}

impl Backoff {
    pub(super) fn new() -> Self {
        Self { next: FIRST, ended: Instant::now() }
    }

    /// A source that `asked` for longer gets that, within the same bound.
    pub(super) async fn wait(&mut self, asked: Option<Duration>) {
        if self.ended.elapsed() > 2 * LONGEST {
            self.next = FIRST;
        }
        let jittered = self.next.mul_f64(0.5 + fastrand::f64() / 2.0);
        sleep(jittered.max(asked.unwrap_or_default()).min(LONGEST)).await;
        *self = Self { next: LONGEST.min(self.next * 2), ended: Instant::now() };
    }
}
