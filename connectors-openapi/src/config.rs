//! The settings of an OpenAPI connection.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use connectors_core::{ConnectorFactory, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Hook, OpenApiFactory};

/// How operations are offered to a model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tools {
    /// Two tools, `search_docs` and `execute`, however large the spec.
    #[default]
    Search,
    /// One tool for each operation, which suits a small API.
    Each,
}

/// An API that a Swagger 2.0 or OpenAPI 3 spec describes, in JSON or YAML.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OpenApi {
    /// The spec's URL or, for the operator only, its path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) spec: Option<String>,
    /// The spec itself, in place of `spec`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<String>,
    /// Takes the place of the spec's own server, base path included. The credential goes only here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) base_url: Option<String>,
    /// Values for the `{variables}` in the spec's servers.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) variables: BTreeMap<String, String>,
    /// Headers for every request that are not secret, such as an API version.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) headers: BTreeMap<String, String>,
    /// How operations are offered to a model.
    pub(crate) tools: Tools,
    /// Whether each operation's `x-risk`, `x-action-class` and `x-scopes` are believed. Only the
    /// operator may set it, and not for a spec at a URL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) trust_extensions: bool,
    /// What a sign-in asks for beside the scopes that the spec gives, such as `offline_access`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) extra_scopes: Vec<String>,
    #[serde(skip)]
    factory: OpenApiFactory,
}

impl OpenApi {
    /// The spec in this file, which may refer to others under its folder.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::url(path.as_ref().to_string_lossy())
    }

    /// The spec at this URL, which may refer to others at its origin.
    pub fn url(url: impl Into<String>) -> Self {
        Self { spec: Some(url.into()), ..Self::default() }
    }

    /// The spec in this text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    /// Sends requests here, and not to the spec's own server. The credential goes only here.
    #[must_use]
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = Some(url.into());
        self
    }

    /// Sets a `{variable}` in the spec's servers.
    #[must_use]
    pub fn variable(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    /// Adds a header to every request. It is not scrubbed, so give secrets as auth.
    #[must_use]
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    /// Sets how operations are offered to a model.
    #[must_use]
    pub fn tools(mut self, tools: Tools) -> Self {
        self.tools = tools;
        self
    }

    /// Believes each operation's `x-risk`, `x-action-class` and `x-scopes`. For a spec of your own.
    #[must_use]
    pub fn trust_extensions(mut self) -> Self {
        self.trust_extensions = true;
        self
    }

    /// Has a sign-in ask for this scope beside those that the spec gives.
    #[must_use]
    pub fn extra_scope(mut self, scope: impl Into<String>) -> Self {
        self.extra_scopes.push(scope.into());
        self
    }

    /// Puts `hook` around the operation with this id.
    #[must_use]
    pub fn hook(mut self, operation: impl Into<String>, hook: impl Hook) -> Self {
        self.factory.hooks.insert(operation.into(), Arc::new(hook));
        self
    }
}

impl From<&openapiv3::OpenAPI> for OpenApi {
    fn from(spec: &openapiv3::OpenAPI) -> Self {
        // Its maps all have text keys, so it is always JSON.
        Self::text(serde_json::to_string(spec).unwrap_or_default())
    }
}

impl Source for OpenApi {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(self.factory.clone())
    }
}

impl fmt::Debug for OpenApi {
    // A URL may hold a key, and a text is long.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenApi").field("tools", &self.tools).finish_non_exhaustive()
    }
}
