//! One outside source, as plain data.

mod access;
mod factory;
mod roster;
mod settings;
pub(crate) mod slug;

use std::fmt;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

pub use access::Access;
pub use factory::{ConnectorFactory, Inspection, Source};
pub(crate) use roster::{Body, Entry, Roster, Stage};
pub use settings::parse_settings;

use crate::auth::{Auth, Secret};
use crate::policy::Rules;
use crate::{Error, EventSettings, Limits, Result};

/// One outside source, with its auth method and policy.
///
/// Serializing it masks its secrets, except inside [`Secret::exposing`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Connection {
    #[serde(flatten)]
    #[schemars(skip)]
    settings: Settings,
    /// A display name. Defaults to the slug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// What it is for, in a line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purpose: Option<String>,
    /// What the prompt says about using it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// Whether the prompt also gets the source's own instructions, which may name tools that policy hides.
    #[serde(default)]
    pub source_instructions: bool,
    /// Whether it is offered at all.
    #[serde(default = "enabled")]
    pub enabled: bool,
    /// The agents that it is assigned to. Left out, it serves all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agents: Option<Vec<String>>,
    /// The tiers that it serves. Left out, it serves all callers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tiers: Option<Vec<String>>,
    /// Who uses it, and with whose account. A saved connection has to say. Of the operator's, a
    /// given credential is shared, and a sign-in is each user's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub access: Option<Access>,
    /// Whether its tools change the host's configuration. A caller from outside never gets them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changes_configuration: bool,
    /// How it authenticates.
    #[serde(default)]
    pub auth: Auth,
    /// What may be called, and how.
    #[serde(default)]
    pub policy: Rules,
    /// Its deadlines and sizes.
    #[serde(default)]
    pub limits: Limits,
    /// What happens when its source has news.
    #[serde(default, skip_serializing_if = "EventSettings::is_default")]
    pub events: EventSettings,
}

fn enabled() -> bool {
    true
}

/// The keys that are not a connection's own: its kind, and any that were misspelt.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
struct Settings {
    by_kind: Map<String, Value>,
    #[serde(skip)]
    is_masked: bool,
    #[serde(skip)]
    factory: Option<Arc<dyn ConnectorFactory>>,
}

impl Connection {
    /// A slug for a display name, with a suffix (`_2`, `_3`) while it is `taken`.
    pub fn slug_for(label: &str, taken: impl Fn(&str) -> bool) -> String {
        match slug::validate(label).is_ok() && !taken(label) {
            true => label.to_owned(),
            false => slug::from_label(label, taken),
        }
    }

    /// A connection to `source`, with the defaults.
    pub fn new(source: impl Source) -> Self {
        let factory = source.factory();
        // Settings that are not JSON become null, which their factory refuses when the hub is built.
        let settings = Secret::exposing(|| serde_json::to_value(source)).unwrap_or_default();
        let by_kind = Map::from_iter([(factory.kind().to_owned(), settings)]);
        Self {
            settings: Settings { by_kind, is_masked: false, factory: Some(factory) },
            label: None,
            purpose: None,
            instructions: None,
            source_instructions: false,
            enabled: enabled(),
            agents: None,
            tiers: None,
            access: None,
            changes_configuration: false,
            auth: Auth::default(),
            policy: Rules::default(),
            limits: Limits::default(),
            events: EventSettings::default(),
        }
    }

    /// Sets the display name.
    #[must_use]
    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Says what it is for.
    #[must_use]
    pub fn with_purpose(mut self, purpose: impl Into<String>) -> Self {
        self.purpose = Some(purpose.into());
        self
    }

    /// Sets what the prompt says about using it.
    #[must_use]
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into());
        self
    }

    /// Assigns it to these agents only.
    #[must_use]
    pub fn with_agents(mut self, agents: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.agents = Some(agents.into_iter().map(Into::into).collect());
        self
    }

    /// Limits it to callers of these tiers.
    #[must_use]
    pub fn with_tiers(mut self, tiers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.tiers = Some(tiers.into_iter().map(Into::into).collect());
        self
    }

    /// Sets who uses it, and with whose account.
    #[must_use]
    pub fn with_access(mut self, access: Access) -> Self {
        self.access = Some(access);
        self
    }

    /// Marks its tools as ones that change the host's configuration.
    #[must_use]
    pub fn changing_configuration(mut self) -> Self {
        self.changes_configuration = true;
        self
    }

    /// Sets the auth method.
    #[must_use]
    pub fn with_auth(mut self, auth: Auth) -> Self {
        self.auth = auth;
        self
    }

    /// Sets the policy.
    #[must_use]
    pub fn with_policy(mut self, policy: Rules) -> Self {
        self.policy = policy;
        self
    }

    /// Sets the limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets the event handlers.
    #[must_use]
    pub fn with_events(mut self, events: EventSettings) -> Self {
        self.events = events;
        self
    }

    /// The JSON Schema of a connection of any of these kinds.
    pub fn schema(
        factories: &[Arc<dyn ConnectorFactory>],
        generator: &mut SchemaGenerator,
    ) -> Schema {
        let mut schema = Self::json_schema(generator);
        let kinds = factories.iter().map(|factory| json_schema!({ "required": [factory.kind()] }));
        schema.insert("oneOf".into(), json!(kinds.collect::<Vec<_>>()));
        schema.insert("additionalProperties".into(), false.into());
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            for factory in factories {
                properties.insert(factory.kind().into(), factory.settings_schema(generator).into());
            }
        }
        schema
    }

    /// The key that its settings stand under, such as `mcp`.
    pub fn kind(&self) -> Option<&str> {
        self.settings.by_kind.keys().next().map(String::as_str)
    }

    /// The settings of its kind, with their secrets masked.
    pub fn settings(&self) -> Value {
        self.settings.masked().into_values().next().unwrap_or_default()
    }

    /// A copy from which no secret can be had.
    pub(crate) fn masked(&self) -> Self {
        let settings = Settings { by_kind: self.settings.masked(), is_masked: true, factory: None };
        Self { settings, auth: self.auth.without_secrets(), ..self.clone() }
    }

    /// Forgets the factory that it came with.
    pub(crate) fn unbind(&mut self) {
        self.settings.factory = None;
    }

    /// Finds the connection's kind among `factories`, unless it came with its own, and refuses any other key.
    pub(crate) fn bind(
        &mut self,
        factories: &[Arc<dyn ConnectorFactory>],
    ) -> Result<(Arc<dyn ConnectorFactory>, Value)> {
        let known = || self.settings.factory.iter().chain(factories);
        let kinds = || known().map(|factory| factory.kind());
        let mut found = Vec::new();
        for (key, settings) in &self.settings.by_kind {
            let Some(factory) = known().find(|factory| factory.kind() == key) else {
                let schema = schemars::schema_for!(Self);
                let own = schema.get("properties").and_then(Value::as_object);
                let own = own.into_iter().flat_map(Map::keys).map(String::as_str);
                return Err(Error::config(settings::unknown_key(
                    key,
                    kinds().chain(own).collect(),
                )));
            };
            found.push((Arc::clone(factory), settings.clone()));
        }
        let Ok([(factory, settings)]) = <[_; 1]>::try_from(found) else {
            let kinds = kinds().collect::<Vec<_>>().join(", ");
            return Err(Error::config(format!("a connection needs exactly one of: {kinds}")));
        };
        self.settings.factory = Some(Arc::clone(&factory));
        Ok((factory, settings))
    }

    /// Makes relative paths start at `folder`. The connection must be bound.
    #[cfg(feature = "config")]
    pub(crate) fn rebase(&mut self, folder: &std::path::Path) {
        if let Some(factory) = &self.settings.factory {
            self.settings.by_kind.values_mut().for_each(|each| factory.rebase(each, folder));
        }
    }
}

impl<S: Source> From<S> for Connection {
    fn from(source: S) -> Self {
        Self::new(source)
    }
}

impl Settings {
    fn masked(&self) -> Map<String, Value> {
        let mut shown = self.by_kind.clone();
        for settings in shown.values_mut().filter(|_| !self.is_masked) {
            // Until a factory has said which fields are secret, any of them may be.
            let inspection = self.factory.as_ref().and_then(|it| it.inspect(settings).ok());
            for pointer in inspection.map_or_else(|| vec![String::new()], |it| it.secret_fields) {
                settings.pointer_mut(&pointer).map(mask);
            }
        }
        shown
    }
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Secret::is_exposing() {
            true => self.by_kind.serialize(serializer),
            false => self.masked().serialize(serializer),
        }
    }
}

fn mask(value: &mut Value) {
    match value {
        Value::Object(map) => map.values_mut().for_each(mask),
        Value::Array(items) => items.iter_mut().for_each(mask),
        _ => *value = Secret::REDACTED.into(),
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.by_kind.keys()).finish()
    }
}
