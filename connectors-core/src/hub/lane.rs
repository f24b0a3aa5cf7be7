//! One tenant's share of one connection.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{Error, ErrorKind, Limits, Result};

/// A retry costs what this many successes earn, so a failing source sees little extra load.
const RETRY_COST: u32 = 10;
const FULL_BUDGET: u32 = 20 * RETRY_COST;

/// Bounds the calls that run, the calls that wait, and the retries.
#[derive(Debug)]
pub(super) struct Lane {
    running: Semaphore,
    waiting: Semaphore,
    queue_length: usize,
    retry_budget: AtomicU32,
}

impl Lane {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            running: Semaphore::new(limits.max_concurrent_calls),
            waiting: Semaphore::new(limits.max_queued_calls.min(Semaphore::MAX_PERMITS)),
            queue_length: limits.max_queued_calls,
            retry_budget: AtomicU32::new(FULL_BUDGET),
        }
    }

    /// Waits for a turn, unless the queue is full. Says whether it had to wait.
    pub(super) async fn enter(&self) -> Result<(SemaphorePermit<'_>, bool)> {
        if let Ok(turn) = self.running.try_acquire() {
            return Ok((turn, false));
        }
        let full = || -> Error {
            Limits::exceeded("the queue of calls", "max_queued_calls", self.queue_length)
                .with_kind(ErrorKind::RateLimited)
                .before_running()
        };
        let _place = self.waiting.try_acquire().map_err(|_| full())?;
        Ok((self.running.acquire().await.map_err(|_| full())?, true))
    }

    /// Takes one retry from the budget, if it has one.
    pub(super) fn may_retry(&self) -> bool {
        self.retry_budget
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(RETRY_COST))
            .is_ok()
    }

    pub(super) fn succeeded(&self) {
        let earn = |left| (left < FULL_BUDGET).then_some(left + 1);
        self.retry_budget.fetch_update(Relaxed, Relaxed, earn).ok();
    }
}
