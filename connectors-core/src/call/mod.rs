//! A call, and what comes of it.

mod input;
mod outcome;
mod output;
mod progress;
mod record;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::policy::unquoted;

pub(crate) use input::Held;
pub use input::{Answer, Prompt, Question, Resumption, Suspension};
pub use outcome::{Outcome, Pending, SignIn};
pub(crate) use output::Cut;
pub use output::{Content, Output, Resource};
pub use progress::{Progress, ProgressSink};
pub use record::{CallRecord, Ending, Observer, StepRecord};

/// A model's request to use a tool.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// Names this call in records. Random, unless you set the model's own.
    #[serde(default = "new_id")]
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// A JSON object. Null stands for no arguments.
    #[serde(default, deserialize_with = "arguments")]
    pub arguments: Value,
    /// The id of the call or run that this one is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    #[serde(skip)]
    pub(crate) progress: Option<ProgressSink>,
}

impl ToolCall {
    /// A call of the tool `name`. Arguments that are JSON text are read as the object that they spell.
    pub fn new(name: impl Into<String>, arguments: Value) -> Self {
        let arguments = unquoted(arguments);
        Self { id: new_id(), name: name.into(), arguments, parent: None, progress: None }
    }

    /// Sets the id.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = id.into();
        self
    }

    /// Sets the parent's id.
    #[must_use]
    pub fn with_parent(mut self, parent: impl Into<String>) -> Self {
        self.parent = Some(parent.into());
        self
    }

    /// Asks for progress. `report` runs on the connector's task, so it must not block.
    #[must_use]
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(ProgressSink::new(report));
        self
    }
}

fn arguments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    Value::deserialize(deserializer).map(unquoted)
}

// An id only labels records, so it need not be hard to guess.
fn new_id() -> String {
    format!("call_{:016x}", fastrand::u64(..))
}
