//! A connection's handlers, and its budgets for incoming events.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Handler;
use crate::{Error, ErrorKind, Result, nearest};

const MAX_HANDLERS: usize = 32;
const MAX_RESOURCES: usize = 100;

/// A connection's event handlers, and its budgets for incoming events.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EventSettings {
    /// The handlers by name. Those of one event run in the order of their names.
    pub handlers: BTreeMap<String, Handler>,
    /// The URIs of the resources whose updates a listener subscribes to.
    pub resources: Vec<String>,
    /// How many events are taken in a minute.
    pub max_per_minute: usize,
    /// How many events are taken in a day.
    pub max_per_day: usize,
    /// How many events may wait for their handlers.
    pub max_waiting: usize,
    /// The largest payload.
    pub max_payload_bytes: usize,
}

impl Default for EventSettings {
    fn default() -> Self {
        Self {
            handlers: BTreeMap::new(),
            resources: Vec::new(),
            max_per_minute: 120,
            max_per_day: 10_000,
            max_waiting: 500,
            max_payload_bytes: 256 << 10,
        }
    }
}

impl EventSettings {
    /// Adds a handler.
    #[must_use]
    pub fn handler(mut self, name: impl Into<String>, handler: Handler) -> Self {
        self.handlers.insert(name.into(), handler);
        self
    }

    /// Has a listener subscribe to the updates of this resource.
    #[must_use]
    pub fn resource(mut self, uri: impl Into<String>) -> Self {
        self.resources.push(uri.into());
        self
    }

    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn handlers_of(&self, event: &str) -> impl Iterator<Item = (&String, &Handler)> {
        self.handlers.iter().filter(move |(_, handler)| handler.event == event)
    }

    pub(crate) fn too_large(&self) -> Error {
        let limit = self.max_payload_bytes;
        let message =
            format!("the payload is past the limit of {limit} (events.max_payload_bytes)");
        Error::new(ErrorKind::LimitExceeded, message)
    }

    /// A tenant may lower the budgets, and never raise them.
    pub(crate) fn validate(&self, is_tenants: bool) -> Result<()> {
        for ((name, own), (_, most)) in self.budgets().into_iter().zip(Self::default().budgets()) {
            if own == 0 {
                return Err(Error::config(format!("events.{name} must be at least 1")));
            } else if is_tenants && own > most {
                let message = format!("events.{name}: only the operator may go past {most}");
                return Err(Error::config(message));
            }
        }
        if self.handlers.len() > MAX_HANDLERS || self.resources.len() > MAX_RESOURCES {
            return Err(Error::config(format!(
                "events: a connection has at most {MAX_HANDLERS} handlers and {MAX_RESOURCES} resources"
            )));
        }
        self.handlers.iter().try_for_each(|(name, handler)| {
            handler.validate().map_err(|error| {
                Error::config(format!(
                    "events.handlers.{}.{}",
                    nearest::short(name),
                    error.message()
                ))
            })
        })
    }

    fn budgets(&self) -> [(&'static str, usize); 4] {
        [
            ("max_per_minute", self.max_per_minute),
            ("max_per_day", self.max_per_day),
            ("max_waiting", self.max_waiting),
            ("max_payload_bytes", self.max_payload_bytes),
        ]
    }
}
