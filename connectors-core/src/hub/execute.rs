//! Running a plan: its turn, its deadline, and when it is tried again.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout_at};

use super::admission::Choice;
use super::approvals::Ticket;
use super::inventories::Loaded;
use super::{Hub, Session};
use crate::{Context, Error, ErrorKind, Limits, Output, Plan, Result, Standing};

const BACKOFF: Duration = Duration::from_millis(100);

/// A plan that policy has passed, with all that running it takes.
pub(super) struct Execution<'a> {
    pub(super) hub: &'a Hub,
    pub(super) session: &'a Session,
    pub(super) cx: &'a Context,
    pub(super) loaded: &'a Loaded,
    pub(super) plan: &'a Plan,
}

impl Execution<'_> {
    /// Claims the `ticket` at the last moment, so that a call that is never sent keeps its approval.
    pub(super) async fn run(&self, ticket: Option<&mut Ticket>) -> Result<Output> {
        let Self { hub, session, cx, plan, .. } = *self;
        let result = self.attempts(ticket).await;
        match session.connection.broker {
            Some(_) => Box::pin(hub.blame_account(session, cx.caller(), plan, result)).await,
            None => result,
        }
    }

    async fn attempts(&self, mut ticket: Option<&mut Ticket>) -> Result<Output> {
        let Self { hub, session, cx, plan, .. } = *self;
        let limits = cx.limits();
        let mut deadline = Instant::now() + limits.timeout();
        let (_turn, was_queued) =
            timeout_at(deadline, session.lane.enter()).await.map_err(|_| {
                timed_out(limits)
                    .map_message(|text| format!("{text} in the queue"))
                    .before_running()
            })??;
        let mut retries = 0;
        loop {
            let ready = self.get_ready(was_queued || retries > 0);
            let ready = if retries == 0 {
                // Start-up has a deadline of its own, so the first one does not use up the call's.
                let start = Instant::now();
                let ready = ready.await;
                deadline += start.elapsed();
                ready
            } else {
                within(deadline, limits, ready).await
            };
            let result = match ready {
                Ok(()) => {
                    if let Some(ticket) = ticket.take() {
                        Box::pin(ticket.claim(hub.shelf(cx.caller()), limits)).await?;
                    }
                    within(deadline, limits, session.connector.execute(cx, plan)).await
                }
                Err(error) => Err(error.before_running()),
            };
            match result {
                Ok(output) => {
                    session.lane.succeeded();
                    return Ok(output);
                }
                Err(error) => sleep(self.pause_after(error, retries, deadline)?).await,
            }
            retries += 1;
        }
    }

    /// Opens the session, and refuses a plan whose operations are no longer what was accepted.
    async fn get_ready(&self, has_waited: bool) -> Result<()> {
        let Self { hub, session, cx, loaded, plan } = *self;
        let mut operations = plan.steps().iter().map(|step| &step.operation);
        if session.state.lock().closed {
            return Err(Error::new(
                ErrorKind::Unavailable,
                "the session was ended before the call's turn",
            ));
        }
        if has_waited {
            let choice = Choice::Picked(session.vault.as_ref().map(|_| cx.account().id()));
            let seat = Box::pin(hub.admit(cx.caller(), cx.connection(), choice)).await?;
            if seat.connection.revision() != session.connection.revision() {
                return Err(Error::new(ErrorKind::Conflict, "the connection has just changed"));
            }
            let now = Box::pin(hub.0.inventories.load(session, cx)).await?;
            operations.clone().try_for_each(|operation| now.view.admit(operation).map(drop))?;
        }
        let Some(listing) = hub.0.inventories.current(session, cx, loaded).await? else {
            return Ok(());
        };
        match operations.find(|it| !listing.get(it.id()).is_some_and(|now| now.is_same(it))) {
            None => Ok(()),
            Some(_) if session.connection.rules.follow => {
                Err(Error::new(ErrorKind::Conflict, "the source keeps changing this operation"))
            }
            Some(changed) => Err(Standing::HeldBack.refusal(changed)),
        }
    }

    /// How long to wait before the next attempt, or the error to give up with.
    fn pause_after(&self, error: Error, retries: u32, deadline: Instant) -> Result<Duration> {
        if !error.never_ran() && !self.plan.only_reads() {
            return Err(error.with_kind(ErrorKind::OutcomeUnknown).map_message(|cause| {
                format!(
                    "outcome unknown, so check whether it took effect before repeating it: {cause}"
                )
            }));
        }
        // Jitter goes on `Retry-After` too, so that callers do not all return together.
        let jitter = (BACKOFF * 4u32.pow(retries.min(4))).mul_f64(fastrand::f64());
        let wait = error.retry_after().unwrap_or_default().saturating_add(jitter);
        let again = matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::RateLimited)
            && retries < self.cx.limits().max_retries
            && wait < deadline.saturating_duration_since(Instant::now())
            && !self.session.state.lock().closed
            // The first retry of what never ran is free: it is how a lost session recovers.
            && ((retries == 0 && error.never_ran()) || self.session.lane.may_retry());
        tracing::debug!(kind = ?error.kind(), again, "an attempt failed");
        if again { Ok(wait) } else { Err(error) }
    }
}

async fn within<T>(
    deadline: Instant,
    limits: &Limits,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    timeout_at(deadline, work).await.unwrap_or_else(|_| Err(timed_out(limits)))
}

fn timed_out(limits: &Limits) -> Error {
    let message = format!("the call timed out after {} ms (limits.timeout_ms)", limits.timeout_ms);
    Error::new(ErrorKind::Timeout, message)
}
