//! Checks settings, and builds connectors from them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use connectors_core::{
    Connector, ConnectorFactory, Digest, Error, ErrorKind, Inspection, Inventory, Result,
    parse_settings,
};
use parking_lot::Mutex;
use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use crate::Database;
use crate::connector::DatabaseConnector;
use crate::engine::{self, Engine};
use crate::model::Model;

/// Builds the connections of kind `database`.
///
/// A [`Database`] brings its own. Register one with the hub for connections that arrive as data.
#[derive(Debug, Default)]
pub struct DatabaseFactory {
    /// By connection string, since a pool for each tenant would use up the server's connections.
    engines: Mutex<HashMap<Digest, Weak<dyn Engine>>>,
}

impl ConnectorFactory for DatabaseFactory {
    fn kind(&self) -> &str {
        "database"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Database>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let Database { url, rows, query_limits, .. } = parse_settings(settings)?;
        rows.validate().and(query_limits.validate())?;
        let mut inspection = engine::open(url.expose())?.inspect();
        inspection.gives_rows = true;
        inspection.secret_fields.push("/url".to_owned());
        // Statements name only the columns of the accepted catalog.
        inspection.keeps_to_accepted = true;
        inspection.operator_only |= rows.is_raised() || query_limits.is_raised();
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        let settings: Database = parse_settings(settings)?;
        let (url, mut engines) = (settings.url.expose(), self.engines.lock());
        let key = Digest::of_bytes(url.as_bytes());
        let engine = match engines.get(&key).and_then(Weak::upgrade) {
            Some(engine) => engine,
            None => {
                engines.retain(|_, engine| engine.strong_count() > 0);
                engine::open(url).inspect(|it| drop(engines.insert(key, Arc::downgrade(it))))?
            }
        };
        Ok(Arc::new(DatabaseConnector { engine, settings: Arc::new(settings) }))
    }

    /// A grant may have been edited since, to name what this catalog lacks. That costs only its table.
    fn restore(&self, settings: &Value, snapshot: Bytes) -> Result<Inventory> {
        let settings: Database = parse_settings(settings)?;
        let unreadable = |cause| Error::caused_by(ErrorKind::Store, "the saved catalog", &cause);
        let (model, problems) =
            Model::new(serde_json::from_slice(&snapshot).map_err(unreadable)?, &settings);
        let advice = |problem| {
            format!("{problem}. Mend the grant or, if the database has changed, run `rediscover`")
        };
        let inventory = model.into_inventory(&settings)?.with_snapshot(snapshot);
        Ok(inventory.with_diagnostics(problems.into_iter().map(advice).collect()))
    }

    fn rebase(&self, settings: &mut Value, folder: &Path) {
        if let Some(Value::String(url)) = settings.get_mut("url")
            && let Some(file) = engine::file_of(url).filter(|file| !file.as_os_str().is_empty())
        {
            *url = format!("sqlite:{}", folder.join(file).display());
        }
    }
}
