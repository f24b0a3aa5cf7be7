//! The stored form of a waiting call, and the steps that it takes.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::questions::{Dialogue, call_id};
use super::quota;
use crate::call::Held;
use crate::digest::random_id;
use crate::store::{Record, Shelf, Version, epoch_ms, key};
use crate::{
    Caller, Digest, Error, ErrorKind, Limits, Outcome, Pending, Question, Result, Resumption,
    SignIn, ToolCall,
};

/// What a run gets beyond its own deadlines to store its result, and for clocks that differ.
pub(super) const GRACE: Duration = Duration::from_secs(5);
/// The least time for which the result of a run can be asked for again.
const KEEP_RESULT: Duration = Duration::from_secs(3600);

/// Holds the call and never the plan, so that resuming judges it all again.
#[derive(Serialize, Deserialize)]
pub(super) struct Waiting {
    pub(super) id: String,
    pub(super) caller: Caller,
    pub(super) call: ToolCall,
    #[serde(with = "epoch_ms")]
    pub(super) expires_at: SystemTime,
    /// What was shown to a person, or has begun. No other plan may run.
    pub(super) digest: Option<Digest>,
    pub(super) is_approved: bool,
    /// What it last waited for.
    pub(super) need: Option<Need>,
    pub(super) dialogue: Option<Dialogue>,
    pub(super) state: State,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Need {
    Approval(Box<Pending>),
    SignIn(Box<SignIn>),
    Input(Box<Question>),
}

impl From<Need> for Outcome {
    fn from(need: Need) -> Self {
        match need {
            Need::Approval(pending) => Self::NeedsApproval(pending),
            Need::SignIn(sign_in) => Self::NeedsSignIn(sign_in),
            Need::Input(question) => Self::NeedsInput(question),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    /// A person has to decide or answer.
    Open,
    /// The next resume tries it.
    Ready,
    /// A resume has asked the replica that holds the open call to go on with it.
    Handed {
        caller: Box<Caller>,
        #[serde(with = "epoch_ms")]
        until: SystemTime,
    },
    Running {
        #[serde(with = "epoch_ms")]
        until: SystemTime,
    },
    /// Also a denial, and an approval that was voided. The output is read only when it is asked for.
    Ended(Result<Box<RawValue>>),
}

/// A stored call as one replica last saw it.
pub(in crate::hub) struct Ticket {
    pub(super) waiting: Waiting,
    version: Option<Version>,
    /// The open call, on the replica that holds it.
    pub(super) held: Option<Held>,
    /// Whether this replica holds the one use.
    claimed: bool,
    /// Whether another writer came first, so that what we hold is out of date.
    pub(super) overtaken: bool,
}

pub(super) fn record_key(id: &str) -> String {
    key(&["approval", call_id(id)])
}

pub(super) fn not_kept(cause: serde_json::Error) -> Error {
    Error::caused_by(ErrorKind::Store, "the call ran, but its result could not be kept", &cause)
}

impl Waiting {
    /// Opens a record for a listing, where one that is damaged must hide no other.
    pub(super) fn listed(shelf: Shelf<'_>, key: &str, record: &Record) -> Option<Self> {
        let warn = |error: &Error| tracing::warn!(key, %error, "a waiting call is left unlisted");
        shelf.open(key, record).inspect_err(warn).ok().map(|(waiting, _)| waiting)
    }
}

impl Ticket {
    /// A ticket that is not stored yet.
    pub(super) fn new(caller: &Caller, call: &ToolCall) -> Result<Self> {
        let waiting = Waiting {
            id: random_id()?,
            caller: caller.clone(),
            call: call.clone(),
            expires_at: epoch_ms::now(),
            digest: None,
            is_approved: false,
            need: None,
            dialogue: None,
            state: State::Open,
        };
        Ok(Self { waiting, version: None, held: None, claimed: false, overtaken: false })
    }

    /// Somebody else's call looks like one that does not exist.
    pub(super) async fn load(
        shelf: Shelf<'_>,
        id: &str,
        is_visible: impl Fn(&Caller) -> bool,
    ) -> Result<Self> {
        let found = shelf.get_sealed::<Waiting>(&record_key(id)).await?;
        let (waiting, version) =
            found.filter(|(it, _)| is_visible(&it.caller)).ok_or_else(|| {
                Error::new(ErrorKind::NotFound, "no call waits under this id; it may have expired")
            })?;
        Ok(Self { waiting, version: Some(version), held: None, claimed: false, overtaken: false })
    }

    /// Stores the next state. False if another writer came first.
    pub(super) async fn advance(&mut self, shelf: Shelf<'_>, state: State) -> Result<bool> {
        let waiting = &mut self.waiting;
        let kept_until = match state {
            State::Open | State::Ready => waiting.expires_at,
            State::Handed { until, .. } | State::Running { until } => until + KEEP_RESULT,
            State::Ended(_) => SystemTime::now() + KEEP_RESULT,
        };
        let (key, expiry) = (record_key(&waiting.id), kept_until.max(waiting.expires_at));
        self.claimed = false;
        waiting.state = state;
        if matches!(waiting.state, State::Ended(_)) {
            (waiting.call.arguments, waiting.dialogue) = (Value::Null, None);
        }
        let version =
            shelf.put_sealed(&key, Value::Null, &*waiting, self.version, Some(expiry)).await?;
        self.version = version.or(self.version);
        self.overtaken = version.is_none();
        if !self.overtaken && matches!(waiting.state, State::Ended(_)) {
            quota::release(shelf, waiting).await;
        }
        Ok(!self.overtaken)
    }

    /// [`advance`](Self::advance) within a run, which ends if another resume came first.
    pub(super) async fn insist(&mut self, shelf: Shelf<'_>, state: State) -> Result<()> {
        let taken = || Error::new(ErrorKind::Conflict, "another resume has taken this call");
        self.advance(shelf, state).await?.then_some(()).ok_or_else(taken)
    }

    /// Whether a person has approved this plan. Ends the call if it was for another.
    pub(in crate::hub) async fn covers(
        &mut self,
        shelf: Shelf<'_>,
        digest: Digest,
        needs_approval: bool,
    ) -> Result<bool> {
        let Waiting { digest: fixed, is_approved, dialogue, .. } = &self.waiting;
        let has_changed = fixed.is_some_and(|fixed| fixed != digest);
        let error = if dialogue.is_some() && (has_changed || (needs_approval && !is_approved)) {
            let message = "the call was stopped at its question, because it or its policy has \
                           changed since it began; check what it did before repeating it";
            Error::new(ErrorKind::Denied, message)
        } else if has_changed {
            let message = "the approval is void, because the call would now differ from the one \
                           that was approved; make the call again";
            Error::new(ErrorKind::Denied, message).before_running()
        } else {
            return Ok(*is_approved);
        };
        self.advance(shelf, State::Ended(Err(error.clone()))).await?;
        Err(error)
    }

    /// What the connector goes on from, if the call has begun.
    pub(in crate::hub) fn resumption(&self) -> Option<Resumption> {
        let Dialogue { answers, state, .. } = self.waiting.dialogue.as_ref()?;
        Some(Resumption { answers: answers.clone(), state: state.clone(), held: self.held.clone() })
    }

    /// Takes the one use.
    pub(in crate::hub) async fn claim(&mut self, shelf: Shelf<'_>, limits: &Limits) -> Result<()> {
        let until = SystemTime::now() + limits.timeout() + GRACE;
        self.insist(shelf, State::Running { until }).await?;
        self.claimed = true;
        Ok(())
    }

    /// Stores the result of a run. What provably never ran can be resumed again.
    pub(super) async fn settle(&mut self, shelf: Shelf<'_>, result: &Result<Outcome>) {
        let state = match result {
            Ok(Outcome::Done(output)) => State::Ended(to_raw_value(output).map_err(not_kept)),
            // It was stored as it began to wait again.
            Ok(_) => return,
            Err(error) if self.held.is_some() => State::Ended(Err(error.clone().after_running())),
            Err(_) if !self.claimed => return,
            Err(error) if error.never_ran() => State::Ready,
            Err(error) => State::Ended(Err(error.clone())),
        };
        // The caller still gets the result. Later resumes see the claim, and report an unknown outcome.
        if let Err(error) = self.advance(shelf, state).await {
            tracing::warn!(%error, "the result of a resumed call could not be stored");
        }
    }
}
