//! A connection's OAuth settings, as plain data.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::auth::Secret;
use crate::{Error, Result};

/// What the engine writes itself, and so no setting may replace.
const RESERVED: [&str; 13] = [
    "client_id",
    "client_secret",
    "code",
    "code_challenge",
    "code_challenge_method",
    "code_verifier",
    "grant_type",
    "redirect_uri",
    "refresh_token",
    "resource",
    "response_type",
    "scope",
    "state",
];

/// How a connection gets tokens. Whatever is blank is discovered.
///
/// ```
/// use connectors_core::auth::{Auth, OAuth};
///
/// let auth = Auth::oauth(OAuth::default().with_client_id("my-app").with_scopes(["read"]));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OAuth {
    /// A client that was registered beforehand.
    #[serde(deserialize_with = "unless_blank", skip_serializing_if = "Option::is_none")]
    pub client_id: Option<String>,
    /// That client's secret.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<Secret>,
    /// The authorization server, exactly as it names itself.
    #[serde(deserialize_with = "unless_blank", skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// Where a person signs in.
    #[serde(deserialize_with = "unless_blank", skip_serializing_if = "Option::is_none")]
    pub authorization_url: Option<String>,
    /// Where tokens are issued and refreshed.
    #[serde(deserialize_with = "unless_blank", skip_serializing_if = "Option::is_none")]
    pub token_url: Option<String>,
    /// Where tokens are revoked.
    #[serde(deserialize_with = "unless_blank", skip_serializing_if = "Option::is_none")]
    pub revocation_url: Option<String>,
    /// What tokens are for (RFC 8707).
    #[serde(deserialize_with = "unless_blank", skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// The scopes to ask for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    /// More parameters for the authorization URL, such as `access_type: offline`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub authorization_params: BTreeMap<String, String>,
    /// Whether a person signs in, or the client acts for itself.
    pub grant: Grant,
    /// Where the vendor departs from the standards.
    pub quirks: Quirks,
}

/// Who a token stands for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Grant {
    /// A person, who signs in.
    #[default]
    AuthorizationCode,
    /// The client itself. It needs a `client_id` and a `client_secret`.
    ClientCredentials,
}

/// A vendor's documented departures from the standards.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Quirks {
    /// Where the client secret goes. Left out, the server's metadata decides, or else it is `basic`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_auth: Option<ClientAuth>,
    /// Whether token requests are JSON, and not a form.
    pub json_body: bool,
    /// Whether PKCE is used.
    pub pkce: Pkce,
    /// Whether the server refuses a `resource` parameter.
    pub omit_resource: bool,
    /// What stands between scopes, in place of a space.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope_separator: Option<String>,
    /// The parameter that holds the scopes, in place of `scope`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope_param: Option<String>,
    /// The member of a token reply that holds the tokens, where it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_under: Option<String>,
    /// More parameters for every token request.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub token_params: BTreeMap<String, String>,
}

/// Where a client's secret goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ClientAuth {
    /// In an HTTP Basic header.
    Basic,
    /// In the body.
    Body,
}

/// Whether a sign-in uses PKCE, always with S256.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pkce {
    /// It does, and a server whose metadata does not offer it is refused.
    #[default]
    Required,
    /// It does, although the server's metadata does not offer it.
    Unadvertised,
    /// It does not.
    Off,
}

impl OAuth {
    /// Sets the client's id.
    #[must_use]
    pub fn with_client_id(mut self, id: impl Into<String>) -> Self {
        self.client_id = Some(id.into());
        self
    }

    /// Sets the client's secret.
    #[must_use]
    pub fn with_client_secret(mut self, secret: impl Into<Secret>) -> Self {
        self.client_secret = Some(secret.into());
        self
    }

    /// Sets the authorization server.
    #[must_use]
    pub fn with_issuer(mut self, issuer: impl Into<String>) -> Self {
        self.issuer = Some(issuer.into());
        self
    }

    /// Sets where a person signs in.
    #[must_use]
    pub fn with_authorization_url(mut self, url: impl Into<String>) -> Self {
        self.authorization_url = Some(url.into());
        self
    }

    /// Sets where tokens are issued.
    #[must_use]
    pub fn with_token_url(mut self, url: impl Into<String>) -> Self {
        self.token_url = Some(url.into());
        self
    }

    /// Sets the scopes.
    #[must_use]
    pub fn with_scopes(mut self, scopes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scopes = scopes.into_iter().map(Into::into).collect();
        self
    }

    /// Sets the grant.
    #[must_use]
    pub fn with_grant(mut self, grant: Grant) -> Self {
        self.grant = grant;
        self
    }

    /// The client's secret, without the whitespace that comes with pasting.
    pub(crate) fn secret(&self) -> Option<Secret> {
        let secret = self.client_secret.as_ref()?.expose().trim();
        (!secret.is_empty()).then(|| secret.into())
    }

    /// The settings that decide where the client's secret goes.
    pub(crate) fn destination(&self) -> Value {
        json!([self.client_id, self.issuer, self.token_url, self.revocation_url, self.grant])
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let refusal = |reason: String| Err(Error::config(format!("auth.oauth: {reason}")));
        let urls = [
            ("issuer", &self.issuer),
            ("authorization_url", &self.authorization_url),
            ("token_url", &self.token_url),
            ("revocation_url", &self.revocation_url),
        ];
        for (name, url) in urls {
            if url.as_deref().is_some_and(|url| super::web_url(url).is_none()) {
                return refusal(format!("`{name}` must be a whole https URL, with no fragment"));
            }
        }
        let extra = self.authorization_params.keys().chain(self.quirks.token_params.keys());
        let mut extra = extra.chain(self.quirks.scope_param.iter().filter(|it| *it != "scope"));
        if let Some(name) = extra.find(|name| RESERVED.contains(&name.as_str())) {
            return refusal(format!("`{name}` cannot be given as an extra parameter"));
        }
        match (self.grant, &self.client_id, self.secret()) {
            (_, None, Some(_)) => refusal("a `client_secret` needs its `client_id`".into()),
            (Grant::ClientCredentials, _, None) => {
                refusal("client credentials need a `client_id` and a `client_secret`".into())
            }
            _ => Ok(()),
        }
    }
}

/// A form sends an empty text for a field that was left alone.
fn unless_blank<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(input)?;
    Ok(text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
}
