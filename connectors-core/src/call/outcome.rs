//! How a call ends, or what it waits for.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Output, StepRecord};
use crate::{Caller, Result};

/// How a call ended, or what it waits for.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Outcome {
    /// It ran.
    Done(Output),
    /// Nothing was sent. A person has to [`decide`](crate::Hub::decide), and then the host
    /// [`resume`](crate::Hub::resume)s it.
    NeedsApproval(Box<Pending>),
}

/// A stored call that waits for a person.
///
/// Its steps show pinned arguments, so it is for that person and not for the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pending {
    /// What [`decide`](crate::Hub::decide) and [`resume`](crate::Hub::resume) take.
    pub id: String,
    /// Who asked.
    pub caller: Caller,
    /// The connection's slug.
    pub connection: String,
    /// The tool's name.
    pub tool: String,
    /// What would run.
    pub steps: Vec<StepRecord>,
    /// Why it has to wait.
    pub reason: String,
    /// The user who decided it, once somebody has.
    pub decided_by: Option<String>,
    /// When it can no longer be decided or resumed. In JSON, milliseconds since 1970.
    #[serde(with = "crate::store::epoch_ms")]
    pub expires_at: SystemTime,
}

impl From<Outcome> for Output {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done(output) => output,
            Outcome::NeedsApproval(pending) => Self::failed(format!(
                "`{}` has not run: it waits for a person's approval (pending id {}). \
                 Tell the user, and do not repeat the call.",
                pending.tool, pending.id
            )),
        }
    }
}

/// Whatever came of a call, as a result that tells the model what to do next.
impl From<Result<Outcome>> for Output {
    fn from(result: Result<Outcome>) -> Self {
        result.map_or_else(Self::from, Self::from)
    }
}
