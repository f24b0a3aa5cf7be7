//! A kind of the host's own, which lends one database file to tenants.
//!
//! Only the operator may name a file. So this kind fixes the file, and leaves tenants the grants.
//! A database on a server needs none of this: a tenant saves a `Database` with its URL.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use connectors::db::{DatabaseFactory, Grant};
use connectors::{Connector, ConnectorFactory, Inspection, Inventory, Result, parse_settings};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

/// All that a tenant may set.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grants {
    #[serde(default)]
    pub(crate) tables: BTreeMap<String, Grant>,
}

#[derive(Debug)]
pub(crate) struct Music {
    url: String,
    databases: DatabaseFactory,
    _folder: TempDir,
}

impl Music {
    pub(crate) const KIND: &str = "music";

    pub(super) fn new(file: &Path, folder: TempDir) -> Self {
        let url = format!("sqlite:{}", file.display());
        Self { url, databases: DatabaseFactory::default(), _folder: folder }
    }

    /// The settings of a `Database`.
    fn complete(&self, settings: &Value) -> Result<Value> {
        let Grants { tables } = parse_settings(settings)?;
        Ok(json!({ "url": self.url, "tables": tables }))
    }
}

impl ConnectorFactory for Music {
    fn kind(&self) -> &str {
        Self::KIND
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Grants>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let mut inspection = self.databases.inspect(&self.complete(settings)?)?;
        inspection.operator_only = false;
        inspection.secret_fields.clear();
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        self.databases.build(&self.complete(settings)?)
    }

    fn restore(&self, settings: &Value, snapshot: Bytes) -> Result<Inventory> {
        self.databases.restore(&self.complete(settings)?, snapshot)
    }
}
