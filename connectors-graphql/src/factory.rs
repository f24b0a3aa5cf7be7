//! Checks settings, and builds connectors from them.

use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use connectors_core::location::{self, is_url};
use connectors_core::{
    Connector, ConnectorFactory, Digest, Error, ErrorKind, Inspection, Inventory, Result,
    parse_settings,
};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};
use url::Url;

use crate::GraphQl;
use crate::connector::{GraphQlConnector, Location};
use crate::graph::Graph;
use crate::remote::Remote;

/// Builds the connections of kind `graphql`.
///
/// A [`GraphQl`] brings its own. Register one with the hub for connections that arrive as data.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct GraphQlFactory;

fn connector(settings: &Value) -> Result<GraphQlConnector> {
    let GraphQl { url, schema, schema_text, limits } = parse_settings(settings)?;
    let location = match (schema, schema_text) {
        (None, None) => Location::Introspection,
        (Some(url), None) if is_url(&url) => Location::Url(parse_url("schema", &url)?),
        (Some(path), None) => Location::File(path.into()),
        (None, Some(text)) => Location::Text(text.into()),
        _ => return Err(Error::config("give at most one of `schema` and `schema_text`")),
    };
    limits.validate()?;
    Ok(GraphQlConnector { remote: Remote(parse_url("url", &url)?), location, limits })
}

impl ConnectorFactory for GraphQlFactory {
    fn kind(&self) -> &str {
        "graphql"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<GraphQl>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let GraphQlConnector { remote: Remote(url), location, limits } = connector(settings)?;
        let (schema, schema_url) = match &location {
            Location::Introspection => (Value::Null, None),
            Location::Url(url) => (json!(["url", url]), Some(url)),
            Location::File(path) => (json!(["file", path.to_string_lossy()]), None),
            Location::Text(text) => (json!(["text", Digest::of_bytes(text)]), None),
        };
        let mut inspection = Inspection::new(Digest::of(&json!([url, schema])));
        inspection.is_local = matches!(location, Location::File(_) | Location::Text(_));
        inspection.operator_only = matches!(location, Location::File(_)) || limits.is_raised();
        inspection.origins.extend(url.join("/"));
        inspection.add_link("/url", &url);
        if let Some(url) = schema_url {
            inspection.add_link("/schema", url);
        }
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(connector(settings)?))
    }

    fn restore(&self, _: &Value, snapshot: Bytes) -> Result<Inventory> {
        Ok(Graph::parse(snapshot.clone())?.inventory().with_snapshot(snapshot))
    }

    fn rebase(&self, settings: &mut Value, folder: &Path) {
        location::rebase(settings, "schema", folder);
    }
}

/// An error never shows the URL, since it may hold a key.
fn parse_url(setting: &str, text: &str) -> Result<Url> {
    let url =
        Url::parse(text).map_err(|cause| Error::caused_by(ErrorKind::Config, setting, &cause))?;
    match url.scheme() {
        "http" | "https" => Ok(url),
        _ => Err(Error::config(format!("{setting} must start with https://"))),
    }
}
