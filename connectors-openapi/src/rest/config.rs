//! The settings of a REST connection, and their factory.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use connectors_core::{
    Connector, ConnectorFactory, Digest, Inspection, Result, Source, parse_settings,
};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connector::RestConnector;
use crate::wire;

/// An HTTP API that has no spec. The model gets one tool, `request`.
///
/// ```
/// use connectors_core::policy::Rules;
/// use connectors_core::{Hub, Source};
/// use connectors_openapi::Rest;
///
/// let billing = Rest::new("https://api.example.com/v1")
///     .capability("GET /invoices?customer=ID lists a customer's invoices")
///     .with_policy(Rules::default().allow("GET /invoices*"));
/// let hub = Hub::builder().add("billing", billing).build()?;
/// # Ok::<(), connectors_core::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rest {
    /// The only host and path prefix that requests and the credential go to.
    base_url: String,
    /// What the API can do, a line each, for the prompt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    capabilities: Vec<String>,
    /// Headers for every request that are not secret, such as an API version.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    headers: BTreeMap<String, String>,
}

impl Rest {
    /// The API under this URL.
    pub fn new(base_url: impl Into<String>) -> Self {
        Self { base_url: base_url.into(), capabilities: Vec::new(), headers: BTreeMap::new() }
    }

    /// Tells the model of one thing that the API can do. Only policy limits what it may call.
    #[must_use]
    pub fn capability(mut self, line: impl Into<String>) -> Self {
        self.capabilities.push(line.into());
        self
    }

    /// Adds a header to every request. It is not scrubbed, so give secrets as auth.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    fn connector(&self) -> Result<RestConnector> {
        let base_url = wire::base_url(&self.base_url)?;
        Ok(RestConnector { base_url, headers: wire::constant_headers(&self.headers)? })
    }
}

impl Source for Rest {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(RestFactory::default())
    }
}

impl fmt::Debug for Rest {
    // A URL may hold a key.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rest").finish_non_exhaustive()
    }
}

/// Builds the connections of kind `rest`.
///
/// A [`Rest`] brings its own. Register one with the hub for connections that arrive as data.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct RestFactory {}

impl ConnectorFactory for RestFactory {
    fn kind(&self) -> &str {
        "rest"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Rest>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let rest: Rest = parse_settings(settings)?;
        let RestConnector { base_url, .. } = rest.connector()?;
        let mut inspection = Inspection::new(Digest::of(&json!(base_url)));
        inspection.is_local = true;
        inspection.capabilities = rest.capabilities;
        inspection.urls.push(base_url.clone());
        inspection.origins.push(base_url.clone());
        inspection.claims = Some(base_url);
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(parse_settings::<Rest>(settings)?.connector()?))
    }
}
