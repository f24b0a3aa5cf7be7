//! Checks settings, and builds connectors from them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use connectors_core::location::{self, is_url};
use connectors_core::{
    Connector, ConnectorFactory, Digest, Error, ErrorKind, Inspection, Inventory, Result,
    parse_settings,
};
use http::HeaderMap;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};
use url::{Position, Url};

use crate::api::Api;
use crate::connector::OpenApiConnector;
use crate::spec::{Location, Spec};
use crate::{Hook, OpenApi, Tools, wire};

/// Builds the connections of kind `openapi`.
///
/// An [`OpenApi`] brings its own. Register one with the hub for connections that arrive as data.
#[derive(Debug, Clone, Default)]
pub struct OpenApiFactory {
    pub(crate) hooks: BTreeMap<String, Arc<dyn Hook>>,
}

/// Settings that have been checked.
pub(crate) struct Setup {
    pub(crate) location: Location,
    pub(crate) base_url: Option<Url>,
    pub(crate) variables: BTreeMap<String, String>,
    pub(crate) headers: HeaderMap,
    pub(crate) tools: Tools,
    pub(crate) trust_extensions: bool,
    pub(crate) extra_scopes: Vec<String>,
    pub(crate) hooks: BTreeMap<String, Arc<dyn Hook>>,
}

impl OpenApiFactory {
    fn setup(&self, settings: &Value) -> Result<Setup> {
        let OpenApi {
            spec,
            text,
            base_url,
            variables,
            headers,
            tools,
            trust_extensions,
            extra_scopes,
            ..
        } = parse_settings(settings)?;
        let location = match (spec, text) {
            (Some(spec), None) if is_url(&spec) => {
                let invalid = |cause| Error::caused_by(ErrorKind::Config, "spec", &cause);
                Location::Url(Url::parse(&spec).map_err(invalid)?)
            }
            (Some(path), None) => Location::File(path.into()),
            (None, Some(text)) => Location::Text(text.into()),
            _ => return Err(Error::config("give exactly one of `spec` and `text`")),
        };
        if trust_extensions && matches!(location, Location::Url(_)) {
            return Err(Error::config(
                "trust_extensions: a spec at a URL can change unseen; save it to a file first",
            ));
        }
        let base_url = base_url.as_deref().map(wire::base_url).transpose()?;
        let headers = wire::constant_headers(&headers)?;
        let hooks = self.hooks.clone();
        Ok(Setup {
            location,
            base_url,
            variables,
            headers,
            tools,
            trust_extensions,
            extra_scopes,
            hooks,
        })
    }
}

impl ConnectorFactory for OpenApiFactory {
    fn kind(&self) -> &str {
        "openapi"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<OpenApi>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let Setup { location, base_url, trust_extensions, .. } = self.setup(settings)?;
        let source = match &location {
            Location::Url(url) => Digest::of(&json!(["url", url])),
            Location::File(path) => Digest::of(&json!(["file", path.to_string_lossy()])),
            Location::Text(text) => Digest::of_bytes(text),
        };
        let mut inspection = Inspection::new(source);
        inspection.is_local = !matches!(location, Location::Url(_));
        inspection.operator_only = trust_extensions || matches!(location, Location::File(_));
        inspection.urls.extend(base_url.clone());
        if let Location::Url(url) = &location {
            inspection.add_link("/spec", url);
        }
        // A downloaded spec can name any server, so without a base URL only its own origin is believed.
        let given = base_url.as_ref().or(inspection.urls.first());
        inspection.origins.extend(given.and_then(|url| url[..Position::BeforePath].parse().ok()));
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(OpenApiConnector(Arc::new(self.setup(settings)?))))
    }

    fn restore(&self, settings: &Value, snapshot: Bytes) -> Result<Inventory> {
        Api::inventory(Spec::restore(snapshot)?, Arc::new(self.setup(settings)?))
    }

    fn rebase(&self, settings: &mut Value, folder: &Path) {
        location::rebase(settings, "spec", folder);
    }
}
