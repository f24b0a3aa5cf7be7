//! One preset, as data.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::{Arc, OnceLock};

use connectors_core::auth::{Auth, Grant, OAuth};
use connectors_core::text::yaml_to_json;
use connectors_core::{Error, Limits, Result, nearest, parse_settings};
use connectors_openapi::{OpenApi, Stated};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::param::{self, Values};
use crate::{AuthChoices, Param, built_in, template};

/// What the catalog knows of one way to connect a service.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Entry {
    /// What a connection names it by.
    #[serde(skip_deserializing)]
    pub slug: String,
    /// Its name, for people.
    pub name: String,
    /// What it is, in a line.
    pub description: String,
    /// The group that it is listed in.
    pub category: String,
    /// What it deals with, a few words each.
    #[serde(default)]
    pub capabilities: Vec<String>,
    /// Shared by the entries that reach one service in different ways.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// The vendor's documentation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub docs_url: Option<String>,
    /// What a person has to know or do first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<String>,
    /// Whether a test runs the real server.
    #[serde(default)]
    pub status: Verification,
    /// How it can be authenticated.
    #[serde(default)]
    pub auth: AuthChoices,
    /// What a person fills in, by name.
    #[serde(default)]
    pub params: BTreeMap<String, Param>,
    /// One kind, and its settings with their slots.
    #[serde(skip_serializing)]
    source: Map<String, Value>,
    #[serde(skip)]
    pub(crate) adapter: Option<Arc<Adapter>>,
}

/// Whether a test runs an entry's real server.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verification {
    /// One does.
    Verified,
    /// None does.
    #[default]
    TestPending,
}

/// How an entry reaches its service.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Form {
    /// An OpenAPI document that was written for models, with a tool for each operation.
    Adapter,
    /// An MCP server at a URL.
    Server,
    /// An MCP server that runs as a child process.
    Command,
    /// An HTTP API, through its spec or one `request` tool.
    Api,
    /// Composio, which holds the sign-in and runs the tools.
    Managed,
    /// A kind that the host added.
    Other,
}

pub(crate) struct Adapter {
    pub(crate) document: String,
    pub(crate) hooks: OpenApi,
    operations: OnceLock<Result<Vec<Stated>>>,
}

impl Entry {
    /// Reads a map from slugs to entries, in YAML or JSON.
    pub(crate) fn parse_all(text: &str) -> Result<Vec<Self>> {
        let settle = |(slug, entry): (String, Self)| {
            let place = |reason: &str| format!("{}: {reason}", nearest::short(&slug));
            let entry = Self { slug: slug.clone(), ..entry };
            entry.settled().map_err(|error| error.map_message(place))
        };
        parse_yaml::<BTreeMap<String, Self>>(text)?.into_iter().map(settle).collect()
    }

    /// Reads the one entry of an adapter.
    pub(crate) fn parse_adapter(preset: &str, document: &str, hooks: OpenApi) -> Result<Self> {
        match <[Self; 1]>::try_from(Self::parse_all(preset)?) {
            Ok([entry]) if entry.template().is_object() && entry.kind() == "openapi" => {
                let (document, operations) = (document.to_owned(), OnceLock::new());
                let adapter = Some(Arc::new(Adapter { document, hooks, operations }));
                Ok(Self { adapter, ..entry })
            }
            _ => Err(Error::config("an adapter is one entry, whose source is `openapi`")),
        }
    }

    fn settled(mut self) -> Result<Self> {
        if self.source.len() != 1 {
            return Err(Error::config("source: give exactly one kind, such as `mcp`"));
        }
        if let Some(name) = &self.auth.provider {
            let mut oauth = built_in::provider(name)?;
            let own = self.auth.oauth.as_ref().and_then(Value::as_object);
            oauth.extend(own.cloned().unwrap_or_default());
            self.auth.oauth = Some(oauth.into());
        }
        if let Some(oauth) = &self.auth.oauth {
            let place = |reason: &str| format!("auth.oauth: {reason}");
            let oauth: OAuth = parse_settings(oauth).map_err(|it| it.map_message(place))?;
            // Every tenant could sign in with it, wherever the parameters lead.
            if oauth.client_id.is_some() || oauth.client_secret.is_some() {
                return Err(Error::config(place("give the hub a `RegisteredClient` instead")));
            }
        }
        template::validate(&json!([self.source, self.auth.oauth]), &self.params)?;
        Ok(self)
    }

    /// The kind of connection that it comes to, such as `mcp`.
    pub fn kind(&self) -> &str {
        self.source.keys().next().map_or("", String::as_str)
    }

    /// That kind's settings, with `{slots}` for the parameters.
    pub fn template(&self) -> &Value {
        self.source.values().next().unwrap_or(&Value::Null)
    }

    /// How it reaches its service.
    pub fn form(&self) -> Form {
        match self.kind() {
            _ if self.adapter.is_some() => Form::Adapter,
            "mcp" if self.template().get("command").is_some() => Form::Command,
            "mcp" => Form::Server,
            "openapi" | "rest" => Form::Api,
            "composio" => Form::Managed,
            _ => Form::Other,
        }
    }

    /// Whether it names a command or a file, so that no tenant can save it.
    pub fn is_operator_only(&self) -> bool {
        self.form() == Form::Command || self.params.values().any(|it| it.r#type.is_operators())
    }

    /// An adapter's OpenAPI document.
    pub fn document(&self) -> Option<&str> {
        Some(&self.adapter.as_ref()?.document)
    }

    /// An adapter's operations. Other entries learn theirs from their source, and give none here.
    pub fn operations(&self) -> Result<&[Stated]> {
        let Some(adapter) = &self.adapter else { return Ok(&[]) };
        let read = || Stated::of(adapter.document.clone());
        adapter.operations.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// The most that a sign-in asks for: the entry's own scopes, and those of an adapter's operations.
    ///
    /// Where there are none, the source says which.
    pub fn scopes(&self) -> Result<Vec<String>> {
        let needed = self.operations()?.iter().flat_map(|it| &it.scopes).map(String::as_str);
        Ok(BTreeSet::from_iter(self.own_scopes().chain(needed))
            .into_iter()
            .map(str::to_owned)
            .collect())
    }

    pub(crate) fn own_scopes(&self) -> impl Iterator<Item = &str> {
        let own = self.auth.oauth.as_ref().and_then(|oauth| oauth.get("scopes")?.as_array());
        own.into_iter().flatten().filter_map(Value::as_str)
    }

    pub(crate) fn values(&self, given: &BTreeMap<String, Value>) -> Result<Values<'_>> {
        param::check(&self.params, given)
    }

    /// The auth method that `given` stands for here.
    pub(crate) fn complete_auth(&self, given: &Auth, values: &Values<'_>) -> Result<Auth> {
        let filled = self.auth.oauth.as_ref().and_then(|oauth| template::fill(oauth, values));
        let ours = filled.as_ref().map(parse_settings::<OAuth>).transpose()?;
        let with =
            |scopes| self.auth.complete(given, ours.clone().map(|it| it.with_scopes(scopes)));
        match with(Vec::new())? {
            // Its connector names them at the sign-in, less those of the tools that policy denies.
            Auth::OAuth(it) if self.adapter.is_some() && it.grant == Grant::AuthorizationCode => {
                Ok(Auth::OAuth(it))
            }
            _ => with(self.scopes()?),
        }
    }
}

pub(crate) fn parse_yaml<T: DeserializeOwned>(text: &str) -> Result<T> {
    let json = yaml_to_json(text, Limits::default().max_source_bytes)?;
    parse_settings(&serde_json::from_slice(&json).map_err(|it| Error::config(it.to_string()))?)
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adapter").finish_non_exhaustive()
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Verified => "verified",
            Self::TestPending => "test pending",
        })
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Adapter => "adapter",
            Self::Server => "MCP server",
            Self::Command => "command",
            Self::Api => "HTTP API",
            Self::Managed => "managed",
            Self::Other => "other",
        })
    }
}
