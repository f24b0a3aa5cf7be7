//! The record of a call.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Output;
use crate::policy::Rules;
use crate::{ActionClass, Caller, Error, Plan, Risk};

/// Receives a record of every call, however it ended. Any `Fn(&CallRecord)` is one.
pub trait Observer: Send + Sync + 'static {
    /// Runs on the caller's task, so hand slow work to another.
    fn record(&self, record: &CallRecord);
}

impl<F: Fn(&CallRecord) + Send + Sync + 'static> Observer for F {
    fn record(&self, record: &CallRecord) {
        self(record);
    }
}

/// One call, scrubbed of credentials. `id` and `parent` make a run's calls a tree.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CallRecord {
    /// The call's id. A resumed call has a new one, and its parent is the call that had to wait.
    pub id: String,
    /// The id of the call or run that this one is part of.
    pub parent: Option<String>,
    /// Who asked.
    pub caller: Caller,
    /// The name that the model used.
    pub tool: String,
    /// The connection's slug, if the name led to one.
    pub connection: Option<String>,
    /// The arguments that the model gave.
    pub input: Value,
    /// The operations with their final arguments, if it got as far as a plan.
    pub steps: Vec<StepRecord>,
    /// When it began. In JSON, milliseconds since 1970.
    #[serde(with = "crate::store::epoch_ms")]
    pub started_at: SystemTime,
    /// How long it took.
    pub duration: Duration,
    /// How it ended.
    pub ending: Ending,
}

/// How a recorded call ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// It ran, with this output.
    Done(Output),
    /// It waits for approval, under this id.
    NeedsApproval(String),
    /// It waits for a sign-in, under this id.
    NeedsSignIn(String),
    /// It waits for an answer to the question with this id.
    NeedsInput(String),
    /// It was refused, or failed.
    Failed(Error),
    /// The host dropped the future. A write may still have happened.
    Cancelled,
}

/// One step of a plan, for people to read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepRecord {
    /// The operation's id.
    pub operation: String,
    /// Its risk.
    pub risk: Risk,
    /// Its class of action, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<ActionClass>,
    /// Its final arguments, pins included.
    pub arguments: Value,
}

impl StepRecord {
    pub(crate) fn of(plan: &Plan, rules: &Rules) -> Vec<Self> {
        let records = plan.steps().iter().map(|step| Self {
            operation: step.operation.id().to_owned(),
            risk: step.risk,
            class: rules.class_of(&step.operation),
            arguments: step.arguments.clone().into(),
        });
        records.collect()
    }
}
