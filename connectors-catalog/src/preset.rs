//! The settings of a `preset` connection.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use connectors_core::{ConnectorFactory, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Catalog;

/// An entry of the catalog, by name. Only the name and the parameters are saved.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    /// The entry's slug, as `connectors catalog` lists it.
    pub(crate) name: String,
    /// The entry's parameters, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("additionalProperties" = {
        "type": ["string", "number", "boolean", "array"],
        "items": {"type": ["string", "number"]},
    }))]
    pub(crate) params: BTreeMap<String, Value>,
    #[serde(skip)]
    pub(crate) catalog: Catalog,
}

impl Preset {
    /// The built-in entry with this slug. For one of your own, use [`Catalog::preset`].
    pub fn new(name: impl Into<String>) -> Self {
        Catalog::default().preset(name)
    }

    /// Sets a parameter.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }
}

impl Source for Preset {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(self.catalog.clone())
    }
}

impl fmt::Debug for Preset {
    // A URL among the parameters may hold a key.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preset").field("name", &self.name).finish_non_exhaustive()
    }
}
