//! From a preset to the kind that runs it.

use std::path::{Path, is_separator};
use std::sync::Arc;

use bytes::Bytes;
use connectors_core::auth::{Auth, Broker, Secret};
use connectors_core::{
    Connector, ConnectorFactory, Inspection, Inventory, Result, Source as _, parse_settings,
};
use connectors_openapi::Tools;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::param::Values;
use crate::{Catalog, Entry, ParamType, Preset, template};

/// A preset with its parameters filled in.
struct Resolved<'a> {
    entry: &'a Entry,
    values: Values<'a>,
    factory: Arc<dyn ConnectorFactory>,
    settings: Value,
}

impl Catalog {
    pub(crate) const KIND: &str = "preset";

    fn resolve(&self, settings: &Value) -> Result<Resolved<'_>> {
        let Preset { name, params, .. } = parse_settings(settings)?;
        let (entry, factory) = self.runnable(&name)?;
        let values = entry.values(&params)?;
        let mut settings = template::fill(entry.template(), &values).unwrap_or_default();
        let mut factory = Arc::clone(factory);
        if let Some((adapter, map)) = entry.adapter.as_ref().zip(settings.as_object_mut()) {
            map.insert("text".into(), adapter.document.as_str().into());
            map.insert("tools".into(), json!(Tools::Each));
            map.insert("trust_extensions".into(), true.into());
            map.insert("extra_scopes".into(), entry.own_scopes().collect());
            factory = adapter.hooks.factory();
        }
        Ok(Resolved { entry, values, factory, settings })
    }
}

impl ConnectorFactory for Catalog {
    fn kind(&self) -> &str {
        Self::KIND
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Preset>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let Resolved { entry, values, factory, settings } = self.resolve(settings)?;
        let mut inspection = factory.inspect(&settings)?;
        // An adapter's extensions are the operator's word, whoever saves its name.
        inspection.operator_only &= entry.adapter.is_none();
        inspection.operator_only |= entry.is_operator_only();
        // Those pointers are into settings that nobody sees. Only a free-form value can hold a key.
        let has_secret = !inspection.secret_fields.is_empty();
        let free = values.iter().filter(|(_, (param, _))| has_secret && !param.r#type.is_inert());
        inspection.secret_fields = free.map(|(name, _)| format!("/params/{name}")).collect();
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        let Resolved { factory, settings, .. } = self.resolve(settings)?;
        factory.build(&settings)
    }

    fn restore(&self, settings: &Value, snapshot: Bytes) -> Result<Inventory> {
        let Resolved { factory, settings, .. } = self.resolve(settings)?;
        factory.restore(&settings, snapshot)
    }

    fn rebase(&self, settings: &mut Value, folder: &Path) {
        let Some(entry) = self.source_name(settings).and_then(|it| self.get(&it).ok()) else {
            return;
        };
        for (name, param) in &entry.params {
            let paths = match settings.get_mut("params").and_then(|all| all.get_mut(name)) {
                Some(Value::Array(items)) => items.as_mut_slice(),
                Some(one) => std::slice::from_mut(one),
                None => continue,
            };
            for path in paths {
                let is_path = |text: &&str| match param.r#type {
                    ParamType::Path => !text.is_empty(),
                    ParamType::Program => text.contains(is_separator),
                    _ => false,
                };
                if let Some(text) = path.as_str().filter(is_path) {
                    *path = folder.join(text).to_string_lossy().into();
                }
            }
        }
    }

    fn auth(&self, settings: &Value, given: &Auth) -> Result<Auth> {
        let Resolved { entry, values, factory, settings } = self.resolve(settings)?;
        factory.auth(&settings, &entry.complete_auth(given, &values)?)
    }

    fn warning(&self, settings: &Value, secret: &Secret) -> Option<String> {
        Some(self.get(&self.source_name(settings)?).ok()?.auth.warning(secret)?.to_owned())
    }

    fn broker(&self, settings: &Value) -> Result<Option<Arc<dyn Broker>>> {
        let Resolved { factory, settings, .. } = self.resolve(settings)?;
        factory.broker(&settings)
    }

    fn source_name(&self, settings: &Value) -> Option<String> {
        Some(settings.get("name")?.as_str()?.to_owned())
    }
}
