//! From settings to a toolkit's connector and broker.

use std::sync::Arc;

use connectors_core::auth::{Auth, Broker, OAuth};
use connectors_core::{
    Connector, ConnectorFactory, Digest, Error, Inspection, Result, parse_settings,
};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::{Composio, Toolkit, api};

/// Its tools connect accounts and run any other tool, past the hub's accounts and policy.
pub(super) const META_TOOLKIT: &str = "composio";

impl Composio {
    fn read(&self, settings: &Value) -> Result<Toolkit> {
        self.checked(parse_settings::<Toolkit>(settings)?.toolkit)
    }

    pub(super) fn checked(&self, slug: String) -> Result<Toolkit> {
        if !api::is_name(&slug) || slug.contains(|c: char| c.is_ascii_uppercase()) {
            return Err(Error::config("toolkit: give one slug in lower case, such as `gmail`"));
        }
        if slug == META_TOOLKIT {
            return Err(Error::config(
                "toolkit: this one manages the project's accounts, so it cannot be connected",
            ));
        }
        self.key_header().map(|_| self.toolkit(slug))
    }
}

impl ConnectorFactory for Composio {
    fn kind(&self) -> &str {
        "composio"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Toolkit>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let slug = self.read(settings)?.toolkit;
        let mut inspection = Inspection::new(Digest::of(&json!([self.kind(), slug])));
        inspection.urls = vec![api::url(&["toolkits", &slug])?];
        // Nothing is sent there as the account. It ties each account to this one toolkit.
        inspection.origins = inspection.urls.clone();
        inspection.credentials = vec![self.key.clone()];
        // Each call names the version that was accepted.
        inspection.keeps_to_accepted = true;
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(self.read(settings)?))
    }

    fn auth(&self, _: &Value, given: &Auth) -> Result<Auth> {
        let sign_in = Auth::oauth(OAuth::default());
        match given {
            Auth::None => Ok(Auth::None),
            Auth::ApiKey(key) | Auth::Bearer(key) => Ok(Auth::ApiKey(key.clone())),
            _ if *given == Auth::Auto || *given == sign_in => Ok(sign_in),
            _ => Err(Error::config(
                "auth: a toolkit takes auto, none or api_key. An OAuth client of your own is set up at Composio",
            )),
        }
    }

    fn broker(&self, settings: &Value) -> Result<Option<Arc<dyn Broker>>> {
        Ok(Some(Arc::new(self.read(settings)?)))
    }

    fn source_name(&self, settings: &Value) -> Option<String> {
        Some(settings.get("toolkit")?.as_str()?.to_owned())
    }
}
