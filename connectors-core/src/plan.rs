//! What a call would do, in a form that policy can judge.

use std::any::Any;
use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Digest, Error, ErrorKind, Operation, Result, Resumption, Risk};

/// One operation with its final arguments. [`View::step`](crate::View::step) makes it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Step {
    /// What runs.
    pub operation: Operation,
    /// The arguments as they will be sent, pins included.
    pub arguments: Map<String, Value>,
    /// The operation's risk, after the connection's overrides.
    pub risk: Risk,
}

/// The steps of one call, and whatever else its connector needs to run them.
pub struct Plan {
    steps: Vec<Step>,
    payload: Option<Box<dyn Payload>>,
    pub(crate) resumption: Option<Resumption>,
}

trait Payload: Any + Send + Sync {
    fn to_json(&self) -> serde_json::Result<Value>;
}

impl<T: Serialize + Any + Send + Sync> Payload for T {
    fn to_json(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self)
    }
}

impl Plan {
    /// A plan of these steps.
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        Self { steps: steps.into_iter().collect(), payload: None, resumption: None }
    }

    /// Adds what only the connector reads, such as the final request.
    ///
    /// An approval covers its serialized form, so that must hold all that decides the effect.
    #[must_use]
    pub fn with_payload(mut self, payload: impl Serialize + Any + Send + Sync) -> Self {
        self.payload = Some(Box::new(payload));
        self
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The step of a plan that has exactly one.
    pub fn step(&self) -> Result<&Step> {
        match self.steps.as_slice() {
            [step] => Ok(step),
            _ => Err(foreign()),
        }
    }

    /// The payload that the connector put in.
    pub fn payload<T: Any>(&self) -> Result<&T> {
        let payload = self.payload.as_deref().ok_or_else(foreign)?;
        (payload as &dyn Any).downcast_ref().ok_or_else(foreign)
    }

    /// The answers to go on with, if this call was [suspended](crate::Suspension) before.
    pub fn resumption(&self) -> Option<&Resumption> {
        self.resumption.as_ref()
    }

    /// Whether running it twice does no harm.
    pub(crate) fn only_reads(&self) -> bool {
        self.steps.iter().all(|step| step.risk == Risk::Read)
    }

    /// A hash of everything that decides the effect.
    pub(crate) fn digest(&self) -> Result<Digest> {
        let steps: Result<Vec<_>> = (self.steps.iter())
            .map(|step| Ok(json!([step.operation.fingerprint()?, step.risk, step.arguments])))
            .collect();
        let payload = self.payload.as_deref().map(Payload::to_json).transpose();
        let payload = payload
            .map_err(|error| Error::caused_by(ErrorKind::Config, "the plan is not JSON", &error))?;
        Ok(Digest::of(&json!([steps?, payload])))
    }
}

fn foreign() -> Error {
    Error::config("the connector was given a plan that it did not make").before_running()
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("steps", &self.steps).finish_non_exhaustive()
    }
}
