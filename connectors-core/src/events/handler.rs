//! One handler: which events it takes, and what it does with them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::caller::substitute_marked;
use crate::paging::path::find;
use crate::view::SEPARATOR;
use crate::{Error, ErrorKind, Result, nearest};

/// Marks a place in a call's arguments that takes a value from the payload.
const MARK: &str = "$event";

/// What happens when a connection gets an event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Handler {
    /// The event's exact name.
    pub event: String,
    /// JSONPath on the payload: a test such as `@.state == 'open'`, or a path from `$` that has to
    /// match something.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// What it does.
    pub action: HandlerAction,
}

/// What a handler does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum HandlerAction {
    /// Calls a tool of the same agent, under its policy.
    Call {
        /// The tool's full name, `slug__tool`.
        tool: String,
        /// Its arguments. Each `{ "$event": PATH }` in them takes that value of the payload.
        #[serde(default)]
        arguments: Value,
    },
    /// Runs the host's own code of this name.
    Code(String),
    /// Wakes the agent with these instructions.
    Wake(String),
}

impl Handler {
    /// Calls `tool`. Each `{ "$event": PATH }` in `arguments` takes that value of the payload.
    pub fn call(event: impl Into<String>, tool: impl Into<String>, arguments: Value) -> Self {
        Self::new(event, HandlerAction::Call { tool: tool.into(), arguments })
    }

    /// Has [`EventHost::run_code`](crate::EventHost::run_code) run the code of this name.
    pub fn code(event: impl Into<String>, name: impl Into<String>) -> Self {
        Self::new(event, HandlerAction::Code(name.into()))
    }

    /// Has [`EventHost::wake`](crate::EventHost::wake) wake the agent with these instructions.
    pub fn wake(event: impl Into<String>, instructions: impl Into<String>) -> Self {
        Self::new(event, HandlerAction::Wake(instructions.into()))
    }

    /// Sets the filter.
    #[must_use]
    pub fn with_filter(mut self, filter: impl Into<String>) -> Self {
        self.filter = Some(filter.into());
        self
    }

    fn new(event: impl Into<String>, action: HandlerAction) -> Self {
        Self { event: event.into(), filter: None, action }
    }

    /// Whether its filter passes a payload, given as JSON text.
    pub(crate) fn takes(&self, payload: &str) -> Result<bool> {
        Ok(match self.filter.as_deref().map(str::trim) {
            None => true,
            Some(path) if path.starts_with('$') => !find(payload, path)?.nodes.is_empty(),
            // A JSONPath test is tried on a node's children, so the payload has to be one.
            Some(test) => !find(&format!("[{payload}]"), &format!("$[?{test}]"))?.nodes.is_empty(),
        })
    }

    /// A message starts with the key at fault.
    pub(super) fn validate(&self) -> Result<()> {
        let at = |key: &str, error: Error| {
            let reason = error.message().trim_start_matches("invalid arguments: ");
            Error::config(format!("{key}: {reason}"))
        };
        if self.event.is_empty() {
            return Err(Error::config("event: give the event's name"));
        }
        self.takes("null").map_err(|error| at("filter", error))?;
        let HandlerAction::Call { tool, arguments } = &self.action else { return Ok(()) };
        // That rules out `call_tool`, through which a payload could choose the tool.
        if !tool.contains(SEPARATOR) {
            return Err(Error::config("action.call.tool: give a tool's full name, `slug__tool`"));
        }
        let names_each = |it: &Map<_, _>| !it.contains_key(MARK);
        if !(arguments.is_null() || arguments.as_object().is_some_and(names_each)) {
            return Err(Error::config(
                "action.call.arguments: give a map that names each argument",
            ));
        }
        substitute_marked(MARK, arguments, &mut |path| find("null", path).map(|_| Value::Null))
            .map(drop)
            .map_err(|error| at("action.call.arguments", error))
    }
}

impl HandlerAction {
    /// `arguments` with the payload's values in them. Those are not read again, so they stay data.
    pub(crate) fn fill(arguments: &Value, payload: &str) -> Result<Value> {
        substitute_marked(MARK, arguments, &mut |path| {
            let value = find(payload, path)?.json().and_then(|it| serde_json::from_str(&it).ok());
            // To many sources, an argument that is left out means "no filter".
            value.ok_or_else(|| {
                let message = format!("the payload has nothing at `{}`", nearest::short(path));
                Error::new(ErrorKind::InvalidArguments, message)
            })
        })
    }
}
