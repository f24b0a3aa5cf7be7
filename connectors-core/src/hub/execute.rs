//! Running a plan: its turn, its deadline, and when it is tried again.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

use super::inventories::Loaded;
use super::{Hub, Session};
use crate::{Context, Error, ErrorKind, Limits, Output, Plan, Result, Standing};

const BACKOFF: Duration = Duration::from_millis(100);

impl Hub {
    pub(super) async fn execute(
        &self,
        session: &Session,
        cx: &Context,
        loaded: &Loaded,
        plan: &Plan,
    ) -> Result<Output> {
        let limits = cx.limits();
        let mut deadline = Instant::now() + limits.timeout();
        let _turn = timeout_at(deadline, session.lane.enter()).await.map_err(|_| {
            timed_out(limits).map_message(|text| format!("{text} in the queue")).before_running()
        })??;
        // Start-up has a deadline of its own, so the first one does not use up the call's.
        let mut startup = Some(Instant::now());
        let mut retries = 0;
        loop {
            let ready = self.get_ready(session, cx, loaded, plan);
            let ready = match startup.take() {
                Some(start) => {
                    let ready = ready.await;
                    deadline += start.elapsed();
                    ready
                }
                None => {
                    timeout_at(deadline, ready).await.unwrap_or_else(|_| Err(timed_out(limits)))
                }
            };
            let result = match ready {
                Ok(()) => timeout_at(deadline, session.connector.execute(cx, plan)).await,
                Err(error) => Ok(Err(error.before_running())),
            };
            let error = match result.unwrap_or_else(|_| Err(timed_out(limits))) {
                Ok(output) => {
                    session.lane.succeeded();
                    return Ok(output);
                }
                Err(error) => error,
            };
            if !error.never_ran() && !plan.only_reads() {
                return Err(outcome_unknown(error));
            }
            let wait = pause(&error, retries);
            let again = matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::RateLimited)
                && retries < limits.max_retries
                && wait < deadline.saturating_duration_since(Instant::now())
                && !session.state.lock().closed
                // The first retry of what never ran is free: it is how a lost session recovers.
                && ((retries == 0 && error.never_ran()) || session.lane.may_retry());
            if !again {
                return Err(error);
            }
            tracing::debug!(kind = ?error.kind(), ?wait, "retrying");
            sleep(wait).await;
            retries += 1;
        }
    }

    /// Opens the session, and refuses a plan whose operations are no longer what was accepted.
    async fn get_ready(
        &self,
        session: &Session,
        cx: &Context,
        loaded: &Loaded,
        plan: &Plan,
    ) -> Result<()> {
        let Some(listing) = session.current(cx).await? else { return Ok(()) };
        self.0.inventories.compare(session, cx, loaded, &listing).await?;
        let mut operations = plan.steps().iter().map(|step| &step.operation);
        match operations.find(|it| !listing.get(it.id()).is_some_and(|now| now.is_same(it))) {
            None => Ok(()),
            Some(_) if session.connection.rules.follow => {
                Err(Error::new(ErrorKind::Conflict, "the source keeps changing this operation"))
            }
            Some(changed) => Err(Standing::HeldBack.refusal(changed)),
        }
    }
}

/// `Retry-After` if given, else a backoff, and jitter on both so that callers do not return together.
fn pause(error: &Error, retries: u32) -> Duration {
    let backoff = BACKOFF * 4u32.pow(retries.min(4));
    error.retry_after().unwrap_or_default().saturating_add(backoff.mul_f64(fastrand::f64()))
}

fn timed_out(limits: &Limits) -> Error {
    let message = format!("the call timed out after {} ms (limits.timeout_ms)", limits.timeout_ms);
    Error::new(ErrorKind::Timeout, message)
}

/// For a write that was sent, and whose answer did not arrive whole.
fn outcome_unknown(error: Error) -> Error {
    error.with_kind(ErrorKind::OutcomeUnknown).map_message(|cause| {
        format!("outcome unknown, so check whether it took effect before repeating it: {cause}")
    })
}
