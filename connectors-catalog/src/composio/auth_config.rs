//! The auth config that an account is made under.
//!
//! Only one that bears our name is used. Any other in the project may hold credentials that the
//! operator never meant for this hub's users.

use connectors_core::auth::Secret;
use connectors_core::net::Http;
use connectors_core::{Error, Result};
use http::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Toolkit;
use super::api::Page;

const FOR_SIGN_IN: &str = "connectors";
const FOR_KEYS: &str = "connectors-keys";
/// The schemes in which a person types a credential, best first.
const TYPED: [&str; 3] = ["API_KEY", "BEARER_TOKEN", "BASIC"];

#[derive(Deserialize)]
pub(super) struct AuthConfig {
    pub(super) id: String,
    auth_scheme: Option<String>,
    is_composio_managed: Option<bool>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    status: String,
    toolkit: Slug,
    #[serde(flatten)]
    config: AuthConfig,
}

#[derive(Deserialize)]
pub(super) struct Slug {
    pub(super) slug: String,
}

#[derive(Deserialize)]
struct Created {
    auth_config: AuthConfig,
}

#[derive(Deserialize)]
struct Details {
    composio_managed_auth_schemes: Option<Vec<String>>,
    auth_config_details: Option<Vec<Scheme>>,
}

#[derive(Deserialize)]
struct Scheme {
    mode: String,
    fields: Fields,
}

#[derive(Deserialize)]
struct Fields {
    connected_account_initiation: Form,
}

#[derive(Deserialize)]
struct Form {
    required: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    name: String,
    default: Option<String>,
}

impl AuthConfig {
    pub(super) fn takes_key(&self) -> bool {
        self.auth_scheme.as_deref().is_some_and(|scheme| TYPED.contains(&scheme))
    }
}

impl Details {
    fn scheme(&self, mode: &str) -> Option<&Scheme> {
        self.auth_config_details.iter().flatten().find(|it| it.mode == mode)
    }
}

impl Scheme {
    /// The account's fields, if a key is the only one that a person has to fill.
    fn filled(&self, key: &Secret) -> Option<Map<String, Value>> {
        let fields = &self.fields.connected_account_initiation.required;
        let default = |field: &Field| field.default.clone().filter(|it| !it.is_empty());
        let value = |field| default(field).unwrap_or_else(|| key.expose().trim().to_owned());
        (fields.iter().filter(|field| default(field).is_none()).count() == 1)
            .then(|| fields.iter().map(|field| (field.name.clone(), value(field).into())).collect())
    }
}

impl Toolkit {
    /// The operator's own config, else Composio's sign-in, else Composio's form for a key.
    pub(super) async fn config_for_link(&self, http: &Http) -> Result<AuthConfig> {
        if let Some(config) = self.find(http, FOR_SIGN_IN, None).await? {
            return Ok(config);
        }
        let details = self.details(http).await?;
        if details.composio_managed_auth_schemes.as_ref().is_some_and(|it| !it.is_empty()) {
            let managed = json!({"type": "use_composio_managed_auth", "name": FOR_SIGN_IN});
            return self.create(http, managed).await;
        }
        match TYPED.into_iter().find(|mode| details.scheme(mode).is_some()) {
            Some(mode) => self.typed(http, mode).await,
            None if details.scheme("NO_AUTH").is_some() => {
                Err(Error::config("this toolkit needs no account; give it `auth: none`"))
            }
            None => Err(Error::config(format!(
                "Composio has no sign-in of its own for this toolkit. The operator has to make an auth config named `{FOR_SIGN_IN}` for it there"
            ))),
        }
    }

    /// The config for a key, and the `state` of an account that has this one.
    pub(super) async fn config_for_key(
        &self,
        http: &Http,
        key: &Secret,
    ) -> Result<(AuthConfig, Value)> {
        let details = self.details(http).await?;
        let fits = |mode| Some((mode, details.scheme(mode)?.filled(key)?));
        let (mode, mut fields) = TYPED.into_iter().find_map(fits).ok_or_else(|| {
            Error::config("auth: a key alone does not connect this toolkit; sign in, and Composio asks for what it needs")
        })?;
        fields.insert("status".into(), "ACTIVE".into());
        Ok((self.typed(http, mode).await?, json!({"authScheme": mode, "val": fields})))
    }

    async fn typed(&self, http: &Http, mode: &str) -> Result<AuthConfig> {
        if let Some(config) = self.find(http, FOR_KEYS, Some(mode)).await? {
            return Ok(config);
        }
        let custom = json!({
            "type": "use_custom_auth", "name": FOR_KEYS, "authScheme": mode, "credentials": {},
        });
        self.create(http, custom).await
    }

    async fn details(&self, http: &Http) -> Result<Details> {
        self.project.call(Method::GET, &["toolkits", &self.toolkit])?.send(http).await
    }

    async fn find(
        &self,
        http: &Http,
        name: &str,
        mode: Option<&str>,
    ) -> Result<Option<AuthConfig>> {
        let call = self.project.call(Method::GET, &["auth_configs"])?;
        let call = call.query("toolkit_slug", self.toolkit.as_str()).query("search", name);
        let call = call.query("show_disabled", "true").query("limit", "50");
        let page: Page<Listed> = call.send(http).await?;
        let ours = page.items.into_iter().filter(|it| {
            it.name == name
                && it.toolkit.slug.eq_ignore_ascii_case(&self.toolkit)
                && (mode.is_none() || it.config.auth_scheme.as_deref() == mode)
        });
        let is_off = |it: &Listed| it.status != "ENABLED";
        match ours.min_by_key(|it| (is_off(it), it.config.is_composio_managed == Some(true))) {
            // Making another would undo the operator's choice.
            Some(found) if is_off(&found) => Err(Error::config(format!(
                "the operator has disabled this toolkit's auth config `{name}` at Composio"
            ))),
            found => Ok(found.map(|it| it.config)),
        }
    }

    async fn create(&self, http: &Http, config: Value) -> Result<AuthConfig> {
        let body = json!({"toolkit": {"slug": self.toolkit}, "auth_config": config});
        let call = self.project.call(Method::POST, &["auth_configs"])?.json(body);
        Ok(call.send::<Created>(http).await?.auth_config)
    }
}
