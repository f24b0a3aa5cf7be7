//! The kind `composio`: toolkits that Composio signs people in to and runs, on its API v3.1.

mod accounts;
mod api;
mod auth_config;
mod directory;
mod factory;
mod tools;

use std::sync::Arc;

use connectors_core::auth::Secret;
use connectors_core::{ConnectorFactory, Hub, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::directory::{ToolkitInfo, ToolkitPage, Toolkits};
use crate::Catalog;

/// The operator's Composio project, and the factory of the kind `composio`.
///
/// Its key is in no connection's settings, so a tenant can neither read it nor send it elsewhere.
///
/// ```
/// use connectors_catalog::Composio;
/// use connectors_core::Hub;
///
/// let composio = Composio::new("the-project-key");
/// let hub = Hub::builder().add("mail", composio.toolkit("gmail")).build()?;
/// # Ok::<(), connectors_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Composio {
    key: Secret,
}

/// One of Composio's toolkits. The project key is the operator's, and is not among these settings.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Toolkit {
    /// The toolkit's slug, such as `gmail`.
    toolkit: String,
    #[serde(skip)]
    project: Composio,
}

impl Composio {
    const KEY_VARIABLE: &str = "COMPOSIO_API_KEY";

    /// The project with this API key. Without one, as by default, every connection is refused.
    pub fn new(project_key: impl Into<Secret>) -> Self {
        Self { key: project_key.into().expose().trim().into() }
    }

    /// The project whose key is in `COMPOSIO_API_KEY`.
    pub fn from_env() -> Self {
        Self::new(std::env::var(Self::KEY_VARIABLE).unwrap_or_default())
    }

    /// The settings of a connection to the toolkit with this slug.
    pub fn toolkit(&self, slug: impl Into<String>) -> Toolkit {
        Toolkit { toolkit: slug.into(), project: self.clone() }
    }

    /// The built-in catalog, with the managed presets running on this project.
    pub fn catalog(&self) -> Catalog {
        Catalog::default().with_kind(self.clone())
    }

    /// This kind and its [catalog](Self::catalog), for config files and tenants. Register them before the others.
    pub fn factories(&self) -> Vec<Arc<dyn ConnectorFactory>> {
        vec![Arc::new(self.clone()), Arc::new(self.catalog())]
    }

    /// Composio's list of toolkits, read through the hub's guard.
    pub fn toolkits(&self, hub: &Hub) -> Toolkits {
        Toolkits { project: self.clone(), http: hub.http() }
    }
}

impl Source for Toolkit {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(self.project.clone())
    }
}
