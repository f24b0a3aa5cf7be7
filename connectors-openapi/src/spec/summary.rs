//! What a spec says about the whole API.

use std::collections::BTreeMap;

use bytes::Bytes;
use connectors_core::Result;
use serde::Serialize;
use serde_json::Value;

use super::document::Part;
use super::files::Files;
use super::{Lenient as _, Spec, section, swagger};
use crate::endpoint::Server;

/// What a spec holds, for a host's UI.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The API's name.
    pub title: Option<String>,
    /// The API's own version.
    pub version: Option<String>,
    /// How many operations it has, before any rules.
    pub operations: usize,
    /// Where it is served. The first is the default.
    pub servers: Vec<Server>,
    /// The ways to authenticate, by the spec's names for them.
    pub schemes: BTreeMap<String, Scheme>,
    /// What the import left out or renamed.
    pub diagnostics: Vec<String>,
}

/// A way to authenticate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Scheme {
    /// A key in the header of this name.
    ApiKeyHeader(String),
    /// A key in the query parameter of this name.
    ApiKeyQuery(String),
    /// A key in the cookie of this name.
    ApiKeyCookie(String),
    /// A bearer token.
    Bearer,
    /// A user name and a password.
    Basic,
    /// A token from an OAuth server.
    #[serde(rename = "oauth2")]
    OAuth2 {
        /// By OpenAPI 3's names, such as `authorizationCode` and `clientCredentials`.
        flows: BTreeMap<String, Flow>,
    },
    /// A token from an OpenID Connect provider.
    OpenIdConnect {
        /// The provider's discovery document.
        url: String,
    },
    /// Another, such as `digest` or `mutualTLS`.
    Other(String),
}

/// One way to get an OAuth token. Its URLs are as the spec wrote them, and may be relative.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Flow {
    /// Where a person signs in.
    pub authorization_url: Option<String>,
    /// Where tokens are issued.
    pub token_url: Option<String>,
    /// Where they are refreshed, if elsewhere.
    pub refresh_url: Option<String>,
    /// Each scope, and what it is for.
    pub scopes: BTreeMap<String, String>,
}

impl Summary {
    /// Reads a spec that has no connection yet, such as an upload. No other file is read.
    ///
    /// ```
    /// let spec = "{openapi: 3.1.0, paths: {/orders: {get: {}, post: {}}}}";
    /// assert_eq!(connectors_openapi::Summary::of(spec)?.operations, 2);
    /// # Ok::<(), connectors_core::Error>(())
    /// ```
    pub fn of(spec: impl Into<Bytes>) -> Result<Self> {
        Ok(Spec::parse(&spec.into())?.summary())
    }
}

impl Spec {
    pub(crate) fn summary(&self) -> Summary {
        let info = section(&self.files, self.files.main.root(), &["info"]);
        Summary {
            title: self.title.clone(),
            version: info.and_then(|info| info.text("version")),
            operations: self.entries().len(),
            servers: self.servers.clone(),
            schemes: self.schemes.clone(),
            diagnostics: self.diagnostics.clone(),
        }
    }
}

/// The servers of a spec, a path or an operation.
pub(super) fn servers(scope: Part<'_>) -> Vec<Server> {
    let server = |(_, server): (_, Part<'_>)| {
        let variables = server.get("variables").into_iter().flat_map(Part::members);
        let default = |variable: Part<'_>| variable.read("default").or(variable.text("default"));
        Some(Server {
            url: server.text("url")?.trim().to_owned(),
            description: server.text("description"),
            variables: variables
                .filter_map(|(name, it)| Some((name.into(), default(it)?)))
                .collect(),
        })
    };
    scope.get("servers").into_iter().flat_map(Part::members).filter_map(server).collect()
}

pub(super) fn schemes(files: &Files) -> BTreeMap<String, Scheme> {
    let under = |keys| section(files, files.main.root(), keys);
    let all = under(&["components", "securitySchemes"]).or_else(|| under(&["securityDefinitions"]));
    let read = |(name, part): (&str, _)| {
        Some((name.to_owned(), scheme(&files.follow(part).ok()?.parse()?)?))
    };
    all.into_iter().flat_map(Part::members).filter_map(read).collect()
}

fn scheme(scheme: &Value) -> Option<Scheme> {
    let kind = scheme.text("type")?;
    let kind = if kind == "http" { scheme.text("scheme")? } else { kind };
    let text = |key| scheme.text(key).map(str::to_owned);
    Some(match (kind.to_ascii_lowercase().as_str(), scheme.text("in")) {
        ("apikey", Some("query")) => Scheme::ApiKeyQuery(text("name")?),
        ("apikey", Some("cookie")) => Scheme::ApiKeyCookie(text("name")?),
        ("apikey", _) => Scheme::ApiKeyHeader(text("name")?),
        ("bearer", _) => Scheme::Bearer,
        ("basic", _) => Scheme::Basic,
        ("oauth2", _) => {
            let mut flows = scheme.members("flows");
            flows.retain(|name, _| !name.starts_with("x-"));
            flows.extend(scheme.text("flow").map(|name| (swagger::flow_name(name), scheme)));
            let flows = flows.into_iter().map(|(name, it)| (name.to_owned(), flow(it))).collect();
            Scheme::OAuth2 { flows }
        }
        ("openidconnect", _) => Scheme::OpenIdConnect { url: text("openIdConnectUrl")? },
        _ => Scheme::Other(kind.to_owned()),
    })
}

fn flow(flow: &Value) -> Flow {
    let text = |key| flow.text(key).map(str::to_owned);
    let scope = |(name, purpose): (&str, &Value)| {
        (name.to_owned(), purpose.as_str().unwrap_or_default().to_owned())
    };
    Flow {
        authorization_url: text("authorizationUrl"),
        token_url: text("tokenUrl"),
        refresh_url: text("refreshUrl"),
        scopes: flow.members("scopes").into_iter().map(scope).collect(),
    }
}
