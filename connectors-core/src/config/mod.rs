//! The operator's config file.
//!
//! Bytes become a [`Node`] tree, the tree becomes JSON of the types that the schema asks for, and
//! serde reads that. No error on the way repeats a value, since any value may be a secret.

mod document;
mod expand;
mod node;
mod settle;
#[cfg(test)]
mod tests;
mod yaml;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use self::document::Format;
use self::expand::Variables;
use self::node::Node;
use crate::net::Network;
use crate::{Budget, Connection, ConnectorFactory, Error, Result, parse_settings};

const MAX_BYTES: usize = 4 << 20;

/// The operator's connections and settings, as a config file holds them.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// Where an editor finds the JSON Schema of this file.
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    schema: Option<String>,
    /// The URL guard's exceptions, the proxy and the certificates.
    pub network: Network,
    /// How much of a model's context the tools and their results may take.
    pub budget: Budget,
    /// The connections by slug, in the order that the prompt gives them.
    pub connections: IndexMap<String, Connection>,
}

impl Config {
    /// Reads a JSON, YAML or TOML file, as its extension says, with connections of these kinds.
    ///
    /// `${NAME}` and `${NAME:-default}` expand from the environment, and relative paths start at
    /// the file's folder. The file can name commands, so never load one that a tenant wrote.
    ///
    /// ```no_run
    /// # use connectors_core::{Config, Hub};
    /// # let factories = Vec::new();
    /// let config = Config::load("connectors.yaml", &factories)?;
    /// let hub = Hub::builder().config(config).build()?;
    /// # Ok::<(), connectors_core::Error>(())
    /// ```
    pub fn load(path: impl AsRef<Path>, factories: &[Arc<dyn ConnectorFactory>]) -> Result<Self> {
        Self::load_with(path.as_ref(), factories, &|name| std::env::var_os(name))
    }

    /// [`load`](Self::load), for JSON that is in no file. Relative paths start at `folder`.
    pub fn from_json(
        text: &str,
        folder: &Path,
        factories: &[Arc<dyn ConnectorFactory>],
    ) -> Result<Self> {
        let document = Format::Json.parse(text.as_bytes())?;
        Self::from_document(&document, folder, factories, &|name| std::env::var_os(name))
    }

    /// The JSON Schema of a file with connections of these kinds.
    pub fn schema(factories: &[Arc<dyn ConnectorFactory>]) -> Schema {
        let mut generator = SchemaGenerator::default();
        let with_kinds = Connection::schema(factories, &mut generator);
        let mut schema = generator.into_root_schema_for::<Self>();
        if let Some(without_kinds) = schema.pointer_mut("/$defs/Connection") {
            *without_kinds = with_kinds.into();
        }
        schema
    }

    fn load_with(
        path: &Path,
        factories: &[Arc<dyn ConnectorFactory>],
        variables: Variables<'_>,
    ) -> Result<Self> {
        let load = || {
            let document = Format::of(path)?.parse(&read(path)?)?;
            let absolute = std::path::absolute(path).map_err(unreadable)?;
            Self::from_document(&document, absolute.parent().unwrap_or(path), factories, variables)
        };
        load().map_err(|error| error.map_message(|reason| format!("{}: {reason}", path.display())))
    }

    fn from_document(
        document: &Node,
        folder: &Path,
        factories: &[Arc<dyn ConnectorFactory>],
        variables: Variables<'_>,
    ) -> Result<Self> {
        let settings = settle::settle(document, Self::schema(factories).as_value(), variables)?;
        if !settings.is_object() {
            return Err(Error::config("expected a map with the key `connections`"));
        }
        let mut config: Self = parse_settings(&settings)?;
        // A JSON object has no order of its own.
        let in_file = document.get("connections");
        config.connections.sort_by_cached_key(|slug, _| in_file.and_then(|it| it.position(slug)));
        config.budget.validate()?;
        config.network.rebase(folder);
        for (slug, connection) in &mut config.connections {
            let place = format!("connections.{slug}");
            let (factory, settings) = connection.bind(factories).map_err(at(&place))?;
            factory.inspect(&settings).map_err(at(&format!("{place}.{}", factory.kind())))?;
            connection.rebase(folder);
        }
        Ok(config)
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let too_large = || Error::config(format!("a config file may hold {} MiB", MAX_BYTES >> 20));
    crate::location::read_file(path, MAX_BYTES).map_err(unreadable)?.ok_or_else(too_large)
}

fn unreadable(cause: std::io::Error) -> Error {
    Error::config(format!("cannot be read: {cause}"))
}

/// Puts `place` before an error, joining it to a key path that the message starts with.
fn at(place: &str) -> impl Fn(Error) -> Error {
    move |error| {
        error.map_message(|reason| match reason.split_once(": ") {
            Some((keys, _)) if !keys.contains(' ') => format!("{place}.{reason}"),
            _ => format!("{place}: {reason}"),
        })
    }
}
