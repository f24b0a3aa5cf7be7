//! Calls that wait for a person: stored, decided, and then run at most once.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::Hub;
use crate::digest::random_id;
use crate::store::{Shelf, Version, epoch_ms, key};
use crate::{
    Caller, Context, Digest, Error, ErrorKind, Limits, Outcome, Output, Pending, Plan, Result,
    Role, StepRecord, ToolCall,
};

/// What a run gets beyond its own deadlines to store its result, and for clocks that differ.
const GRACE: Duration = Duration::from_secs(5);
/// The least time for which the result of a run can be asked for again.
const KEEP_RESULT: Duration = Duration::from_secs(3600);

/// A person's answer to a waiting call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// It may run, once.
    Approve,
    /// It may not. The model is told the reason.
    Deny(Option<String>),
}

/// Holds the call and never the plan, so that resuming judges it all again.
#[derive(Serialize, Deserialize)]
struct Waiting {
    pending: Pending,
    call: ToolCall,
    digest: Digest,
    state: State,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Undecided,
    Approved,
    Running {
        #[serde(with = "epoch_ms")]
        until: SystemTime,
    },
    /// Also a denial, and an approval that was voided. The output is read only when it is asked for.
    Ended(Result<Box<RawValue>>),
}

/// A stored call as one replica last saw it.
pub(super) struct Ticket {
    waiting: Waiting,
    version: Version,
    /// Whether this replica holds the one use.
    claimed: bool,
    /// Whether another writer came first, so that what we hold is out of date.
    overtaken: bool,
}

impl Hub {
    /// Stores a call to wait for a person.
    pub(super) async fn park(
        &self,
        call: &ToolCall,
        cx: &Context,
        plan: &Plan,
        digest: Digest,
        reason: String,
    ) -> Result<Box<Pending>> {
        let mut steps = StepRecord::of(plan);
        steps.iter_mut().for_each(|step| cx.account().scrubber().data(&mut step.arguments));
        let pending = Pending {
            id: random_id()?,
            caller: cx.caller().clone(),
            connection: cx.connection().to_owned(),
            tool: call.name.clone(),
            steps,
            reason,
            decided_by: None,
            expires_at: epoch_ms::now() + Duration::from_millis(cx.limits().approval_timeout_ms),
        };
        let waiting = Waiting { pending, call: call.clone(), digest, state: State::Undecided };
        let stored = waiting.put(self.shelf(cx.caller()), None).await?;
        stored.ok_or_else(|| Error::new(ErrorKind::Store, "the store refused a new record"))?;
        Ok(Box::new(waiting.pending))
    }

    /// The calls that `person` may decide and nobody has, those that expire first at the front.
    pub async fn pending(&self, person: &Caller) -> Result<Vec<Pending>> {
        let all = self.shelf(person).list::<Waiting>(&key(&["approval", ""])).await?;
        let undecided = all.into_iter().filter(|waiting| matches!(waiting.state, State::Undecided));
        let mut pending: Vec<_> = undecided.map(|waiting| waiting.pending).collect();
        pending.retain(|pending| may_decide(person, pending));
        pending.sort_by_key(|pending| pending.expires_at);
        Ok(pending)
    }

    /// Stores a person's answer. Nothing runs until [`resume`](Self::resume).
    ///
    /// An admin or owner decides any call of the tenant, a member only their own, and a guest none.
    /// A denial can follow an approval that has not been used. Never let a model reach this.
    pub async fn decide(&self, person: &Caller, id: &str, decision: Decision) -> Result<Pending> {
        let (shelf, decision) = (self.shelf(person), &decision);
        Shelf::until_written(|| async move {
            let is_visible =
                |it: &Pending| may_decide(person, it) || it.caller.is_same_user(person);
            let mut ticket = Ticket::load(shelf, id, is_visible).await?;
            if !may_decide(person, &ticket.waiting.pending) {
                return Err(Error::new(ErrorKind::Denied, "a guest cannot decide a waiting call"));
            }
            let next = match (&ticket.waiting.state, decision) {
                (State::Undecided | State::Approved, Decision::Approve) => State::Approved,
                (State::Undecided | State::Approved, Decision::Deny(reason)) => {
                    let reason = reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
                    State::Ended(Err(Error::new(
                        ErrorKind::Denied,
                        format!("a person denied this call{reason}"),
                    )))
                }
                _ => {
                    return Err(Error::new(
                        ErrorKind::Conflict,
                        "this call has already run or been denied",
                    ));
                }
            };
            ticket.waiting.pending.decided_by = Some(person.user.clone());
            Ok(ticket.advance(shelf, next).await?.then_some(ticket.waiting.pending))
        })
        .await
    }

    /// Takes a stored call through the whole pipeline again, for the caller who made it.
    ///
    /// An approved call runs at most once, on any replica: every other resume gets that run's
    /// result. An undecided one is still [`Outcome::NeedsApproval`], and a denied one is an error.
    pub async fn resume(&self, caller: Caller, id: &str) -> Result<Outcome> {
        let caller = Arc::new(caller);
        let shelf = self.shelf(&caller);
        let mut pause = Duration::from_millis(5);
        loop {
            let mut ticket = Ticket::load(shelf, id, |it| it.caller.is_same_user(&caller)).await?;
            match ticket.waiting.state {
                State::Undecided => {
                    return Ok(Outcome::NeedsApproval(Box::new(ticket.waiting.pending)));
                }
                State::Ended(result) => {
                    return serde_json::from_str(result?.get())
                        .map(Outcome::Done)
                        .map_err(not_kept);
                }
                State::Running { until } if until <= SystemTime::now() => {
                    let message = "outcome unknown: this call was started and never reported back, \
                                   so check whether it took effect before repeating it";
                    return Err(Error::new(ErrorKind::OutcomeUnknown, message));
                }
                State::Running { .. } => {}
                State::Approved => {
                    let ToolCall { id, name, arguments, .. } = ticket.waiting.call.clone();
                    let call = ToolCall::new(name, arguments).with_parent(id);
                    let result = self.dispatch(&caller, &call, Some(&mut ticket)).await;
                    if !ticket.overtaken {
                        ticket.settle(shelf, &result).await;
                        return result;
                    }
                }
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(500));
        }
    }
}

fn not_kept(cause: serde_json::Error) -> Error {
    Error::caused_by(ErrorKind::Store, "the call ran, but its result could not be kept", &cause)
}

fn may_decide(person: &Caller, pending: &Pending) -> bool {
    person.role >= Role::Admin
        || (person.role == Role::Member && person.user == pending.caller.user)
}

impl Waiting {
    async fn put(&self, shelf: Shelf<'_>, expected: Option<Version>) -> Result<Option<Version>> {
        let expires_at = match self.state {
            State::Undecided | State::Approved => self.pending.expires_at,
            State::Running { until } => self.pending.expires_at.max(until + KEEP_RESULT),
            State::Ended(_) => self.pending.expires_at.max(SystemTime::now() + KEEP_RESULT),
        };
        shelf.put(&key(&["approval", &self.pending.id]), self, expected, Some(expires_at)).await
    }
}

impl Ticket {
    /// Somebody else's call looks like one that does not exist.
    async fn load(
        shelf: Shelf<'_>,
        id: &str,
        is_visible: impl Fn(&Pending) -> bool,
    ) -> Result<Self> {
        let found = shelf.get::<Waiting>(&key(&["approval", id])).await?;
        let (waiting, version) =
            found.filter(|(it, _)| is_visible(&it.pending)).ok_or_else(|| {
                Error::new(ErrorKind::NotFound, "no call waits under this id; it may have expired")
            })?;
        Ok(Self { waiting, version, claimed: false, overtaken: false })
    }

    /// Stores the next state. False if another writer came first.
    async fn advance(&mut self, shelf: Shelf<'_>, state: State) -> Result<bool> {
        self.waiting.state = state;
        let version = self.waiting.put(shelf, Some(self.version)).await?;
        self.version = version.unwrap_or(self.version);
        self.overtaken = version.is_none();
        Ok(version.is_some())
    }

    /// Voids the approval unless `digest` is what the person approved.
    pub(super) async fn check(&mut self, shelf: Shelf<'_>, digest: Digest) -> Result<()> {
        if digest == self.waiting.digest {
            return Ok(());
        }
        let message = "the approval is void, because the call would now differ from the one \
                       that was approved; make the call again";
        let error = Error::new(ErrorKind::Denied, message).before_running();
        self.claimed = false;
        self.advance(shelf, State::Ended(Err(error.clone()))).await?;
        Err(error)
    }

    /// Takes the approval's one use.
    pub(super) async fn claim(&mut self, shelf: Shelf<'_>, limits: &Limits) -> Result<()> {
        let until = SystemTime::now() + limits.timeout() + GRACE;
        self.claimed = self.advance(shelf, State::Running { until }).await?;
        match self.claimed {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Conflict, "another resume has taken this call")),
        }
    }

    /// Stores the result of a claimed run. What provably never ran keeps its approval.
    async fn settle(&mut self, shelf: Shelf<'_>, result: &Result<Outcome>) {
        let state = match result {
            _ if !self.claimed => return,
            Ok(outcome) => {
                State::Ended(to_raw_value(&Output::from(outcome.clone())).map_err(not_kept))
            }
            Err(error) if error.never_ran() => State::Approved,
            Err(error) => State::Ended(Err(error.clone())),
        };
        // The caller still gets the result. Later resumes see the claim, and report an unknown outcome.
        if let Err(error) = self.advance(shelf, state).await {
            tracing::warn!(%error, "the result of an approved call could not be stored");
        }
    }
}
