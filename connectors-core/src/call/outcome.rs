//! How a call ends, or what it waits for.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Output, Question, StepRecord};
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
    /// The user has to sign in at a URL. After the callback, the host [`resume`](crate::Hub::resume)s it.
    NeedsSignIn(Box<SignIn>),
    /// The source has a question. The user has to [`answer`](crate::Hub::answer), and then the host
    /// [`resume`](crate::Hub::resume)s it.
    NeedsInput(Box<Question>),
}

/// A stored call that waits for its user to sign in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SignIn {
    /// What [`resume`](crate::Hub::resume) takes.
    pub id: String,
    /// The connection's slug.
    pub connection: String,
    /// Where to send the user. Nobody else can finish the sign-in.
    pub url: String,
    /// When the URL stops working. In JSON, milliseconds since 1970.
    #[serde(with = "crate::store::epoch_ms")]
    pub expires_at: SystemTime,
}

/// A stored call that waits for approval.
///
/// Its summary and steps show pinned arguments, so it is for that person and not for the model.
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
    /// What would run, in a few lines of plain text. Long values are cut, and marked with `…`.
    pub summary: String,
    /// What would run, in full.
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
            Outcome::NeedsSignIn(sign_in) => Self::failed(format!(
                "The call has not run: the user has to sign in to `{}` first (pending id {}). \
                 Give them this link, and never ask for a password or a key: {}",
                sign_in.connection, sign_in.id, sign_in.url
            )),
            Outcome::NeedsInput(question) => Self::failed(format!(
                "`{}` has not finished: it waits for the user to answer a question (pending id \
                 {}). Tell the user, and do not repeat the call.",
                question.tool, question.id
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
