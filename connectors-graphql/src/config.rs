//! The settings of a GraphQL connection.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use connectors_core::{ConnectorFactory, Source};
use graphql_parser::schema::{Document, Text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::print_document;
use crate::{GraphQlFactory, QueryLimits};

/// A GraphQL endpoint. Its schema comes from introspection, unless one is given.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GraphQl {
    /// Where operations are posted. The credential goes only to its origin.
    pub(crate) url: String,
    /// SDL or introspection JSON: its URL or, for the operator only, its path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) schema: Option<String>,
    /// The SDL or introspection JSON itself, in place of `schema`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) schema_text: Option<String>,
    /// How large a query may be. Only the operator may raise these.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) limits: QueryLimits,
}

fn is_default(limits: &QueryLimits) -> bool {
    *limits == QueryLimits::default()
}

impl GraphQl {
    /// The endpoint at this URL.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), schema: None, schema_text: None, limits: QueryLimits::default() }
    }

    /// Takes the schema from this file of SDL or introspection JSON.
    #[must_use]
    pub fn schema_file(self, path: impl AsRef<Path>) -> Self {
        self.schema_url(path.as_ref().to_string_lossy())
    }

    /// Takes the schema from the SDL or introspection JSON at this URL.
    #[must_use]
    pub fn schema_url(self, url: impl Into<String>) -> Self {
        Self { schema: Some(url.into()), schema_text: None, ..self }
    }

    /// Takes the schema from this SDL or introspection JSON.
    #[must_use]
    pub fn schema_text(self, text: impl Into<String>) -> Self {
        Self { schema: None, schema_text: Some(text.into()), ..self }
    }

    /// Takes the schema from a document of the `graphql-parser` crate.
    #[must_use]
    pub fn schema_document<'a, T: Text<'a>>(self, document: &Document<'a, T>) -> Self {
        self.schema_text(print_document(document))
    }

    /// Sets how large a query may be.
    #[must_use]
    pub fn query_limits(self, limits: QueryLimits) -> Self {
        Self { limits, ..self }
    }
}

impl Source for GraphQl {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(GraphQlFactory)
    }
}

impl fmt::Debug for GraphQl {
    // A URL may hold a key, and a schema is long.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphQl").field("limits", &self.limits).finish_non_exhaustive()
    }
}
