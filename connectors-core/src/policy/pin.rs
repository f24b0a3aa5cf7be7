//! Arguments that the host sets.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Patterns;
use crate::{Error, Result};

/// How a pin meets the model's own value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PinMode {
    /// Always sent. The model never sees the argument.
    #[default]
    Fixed,
    /// Sent when the model leaves the argument out, which it now may.
    Default,
    /// Added after the model's value, to a list or a string.
    Append,
}

/// Sets one argument of the operations that have it.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pin {
    /// The operations to look at.
    #[serde(default = "Patterns::all")]
    pub operations: Patterns,
    /// The argument's name, or a JSON pointer to a nested one.
    pub argument: String,
    /// Any JSON. `{ "$caller": NAME }`, at any depth, stands for the caller's tenant, agent, user or an attribute.
    pub value: Value,
    /// How it meets the model's own value.
    #[serde(default)]
    pub mode: PinMode,
}

impl Pin {
    /// A pin that is always sent, and that the model never sees.
    pub fn fixed(operations: impl Into<Patterns>, argument: &str, value: impl Into<Value>) -> Self {
        let (operations, value) = (operations.into(), value.into());
        Self { operations, argument: argument.to_owned(), value, mode: PinMode::Fixed }
    }

    /// A pin that is sent when the model leaves the argument out.
    pub fn default(
        operations: impl Into<Patterns>,
        argument: &str,
        value: impl Into<Value>,
    ) -> Self {
        Self { mode: PinMode::Default, ..Self::fixed(operations, argument, value) }
    }

    /// A pin that is added after the model's value.
    pub fn append(
        operations: impl Into<Patterns>,
        argument: &str,
        value: impl Into<Value>,
    ) -> Self {
        Self { mode: PinMode::Append, ..Self::fixed(operations, argument, value) }
    }

    /// The value that stands for the caller's `tenant`, `agent`, `user` or an attribute.
    pub fn caller(name: &str) -> Value {
        json!({ "$caller": name })
    }

    /// The keys that lead to the argument.
    pub fn path(&self) -> Vec<String> {
        match self.argument.strip_prefix('/') {
            Some(pointer) => {
                pointer.split('/').map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
            }
            None => vec![self.argument.clone()],
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.path().iter().any(String::is_empty) {
            return Err(Error::config("`argument` must be a name or a JSON pointer such as /a/b"));
        }
        crate::caller::substitute(&self.value, &mut |_| Ok(Value::Null)).map(drop)
    }
}

impl fmt::Debug for Pin {
    // Hosts pin keys as well as ids.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pin")
            .field("operations", &self.operations)
            .field("argument", &self.argument)
            .field("mode", &self.mode)
            .finish_non_exhaustive()
    }
}
