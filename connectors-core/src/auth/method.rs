//! How a connection authenticates, as plain data.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Credential, Grant, OAuth, Secret};
use crate::Result;

/// How a connection authenticates.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Auth {
    /// Nothing is sent until the source asks for a sign-in.
    #[default]
    Auto,
    /// Never authenticate.
    None,
    /// A token, sent as `Authorization: Bearer TOKEN`.
    Bearer(Secret),
    /// A key, sent where the source's spec says, and otherwise as a bearer token.
    ApiKey(Secret),
    /// HTTP basic authentication.
    Basic {
        /// The user's name, or the key where an API takes it in that place.
        username: Secret,
        /// The password, if there is one.
        #[serde(default)]
        #[schemars(extend("default" = ""))]
        password: Secret,
    },
    /// Headers by name. A value includes its prefix, if any, as in `Token abc`.
    Headers(BTreeMap<String, Secret>),
    /// Query parameters by name.
    Query(BTreeMap<String, Secret>),
    /// Environment variables of a child process, by name.
    Env(BTreeMap<String, Secret>),
    /// OAuth tokens, from a sign-in or from the client's own credentials.
    #[serde(rename = "oauth")]
    OAuth(Box<OAuth>),
    /// The name under which the host registered an `AuthStrategy`.
    Strategy(String),
}

impl Auth {
    /// A bearer token.
    pub fn bearer(token: impl Into<Secret>) -> Self {
        Self::Bearer(token.into())
    }

    /// A key that goes where the source's spec says.
    pub fn api_key(key: impl Into<Secret>) -> Self {
        Self::ApiKey(key.into())
    }

    /// HTTP basic authentication.
    pub fn basic(username: impl Into<Secret>, password: impl Into<Secret>) -> Self {
        Self::Basic { username: username.into(), password: password.into() }
    }

    /// One header. The value includes its prefix, if any.
    pub fn header(name: impl Into<String>, value: impl Into<Secret>) -> Self {
        Self::Headers([(name.into(), value.into())].into())
    }

    /// One query parameter.
    pub fn query(name: impl Into<String>, value: impl Into<Secret>) -> Self {
        Self::Query([(name.into(), value.into())].into())
    }

    /// One environment variable of a child process.
    pub fn env(name: impl Into<String>, value: impl Into<Secret>) -> Self {
        Self::Env([(name.into(), value.into())].into())
    }

    /// OAuth, with these settings.
    pub fn oauth(settings: OAuth) -> Self {
        Self::OAuth(Box::new(settings))
    }

    /// The host's [`AuthStrategy`](super::AuthStrategy) of this name.
    pub fn strategy(name: impl Into<String>) -> Self {
        Self::Strategy(name.into())
    }

    /// Whether it is a key or a token that a person types in.
    pub(crate) fn is_static(&self) -> bool {
        !matches!(self, Self::Auto | Self::None | Self::OAuth(_) | Self::Strategy(_))
    }

    /// Whether it works only once a person has signed in.
    pub(crate) fn needs_sign_in(&self) -> bool {
        matches!(self, Self::OAuth(oauth) if oauth.grant == Grant::AuthorizationCode)
    }

    /// Whether `next` keeps this client secret, and could send it or its tokens somewhere new.
    pub(crate) fn would_move_secret(&self, next: &Self, has_source_moved: bool) -> bool {
        let (Self::OAuth(before), Self::OAuth(after)) = (self, next) else { return false };
        after.secret().is_some_and(|secret| Some(secret) == before.secret())
            && (has_source_moved || before.destination() != after.destination())
    }

    /// What stays with a connection once an account has its credential.
    pub(crate) fn without_credential(&self) -> Self {
        if self.is_static() { self.without_secrets() } else { self.clone() }
    }

    /// The method alone, with every secret empty.
    pub(crate) fn without_secrets(&self) -> Self {
        let blank = Secret::default;
        let names =
            |map: &BTreeMap<String, _>| map.keys().map(|name| (name.clone(), blank())).collect();
        match self {
            Self::Auto | Self::None | Self::Strategy(_) => self.clone(),
            Self::OAuth(oauth) => Self::oauth(OAuth {
                client_secret: oauth.secret().map(|_| blank()),
                ..OAuth::clone(oauth)
            }),
            Self::Bearer(_) => Self::Bearer(blank()),
            Self::ApiKey(_) => Self::ApiKey(blank()),
            Self::Basic { .. } => Self::Basic { username: blank(), password: blank() },
            Self::Headers(map) => Self::Headers(names(map)),
            Self::Query(map) => Self::Query(names(map)),
            Self::Env(map) => Self::Env(names(map)),
        }
    }

    /// Whether it holds an account's credential, and not only names a method.
    pub(crate) fn has_secret(&self) -> bool {
        self.is_static() && *self != self.without_secrets()
    }

    /// What this method attaches by itself, which for OAuth or a strategy is nothing.
    pub(crate) fn credential(&self) -> Result<Credential> {
        let empty = Credential::default();
        match self {
            Self::Auto | Self::None | Self::Strategy(_) => Ok(empty),
            Self::OAuth(oauth) => oauth.validate().map(|()| empty),
            Self::Bearer(token) => Credential::bearer(token.clone()),
            Self::ApiKey(key) => Credential::api_key(key.clone()),
            Self::Basic { username, password } => {
                Credential::basic(username.clone(), password.clone())
            }
            Self::Headers(map) => map
                .iter()
                .try_fold(empty, |all, (name, value)| all.with_header(name, value.clone())),
            Self::Query(map) => {
                map.iter().try_fold(empty, |all, (name, value)| all.with_query(name, value.clone()))
            }
            Self::Env(map) => {
                map.iter().try_fold(empty, |all, (name, value)| all.with_env(name, value.clone()))
            }
        }
    }
}

impl TryFrom<Auth> for Credential {
    type Error = crate::Error;

    fn try_from(auth: Auth) -> Result<Self> {
        auth.credential()
    }
}

impl<'de> Deserialize<'de> for Auth {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(remote = "Auth", rename_all = "snake_case", deny_unknown_fields)]
        enum Derived {
            Auto,
            None,
            Bearer(Secret),
            ApiKey(Secret),
            Basic {
                username: Secret,
                #[serde(default)]
                password: Secret,
            },
            Headers(BTreeMap<String, Secret>),
            Query(BTreeMap<String, Secret>),
            Env(BTreeMap<String, Secret>),
            #[serde(rename = "oauth")]
            OAuth(Box<OAuth>),
            Strategy(String),
        }

        let value = Value::deserialize(deserializer)?;
        Derived::deserialize(&value).map_err(|error| {
            // serde quotes a value of the wrong shape, and here that is likely a misplaced token.
            if value.is_object() && !error.to_string().starts_with("invalid ") {
                return D::Error::custom(error);
            }
            D::Error::custom(
                "expected auto, none, {bearer: TOKEN}, {api_key: KEY}, {basic: {username: .., password: ..}}, \
                 {headers: {NAME: VALUE}}, {query: {NAME: VALUE}}, {env: {NAME: VALUE}}, {oauth: {..}} or {strategy: NAME}",
            )
        })
    }
}
