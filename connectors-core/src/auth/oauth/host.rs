//! How the host presents itself to authorization servers.

use serde_json::{Value, json};
use url::{Host, Url};

use super::web_url;
use crate::auth::{Secret, covers};
use crate::{Error, Result};

/// The host as an OAuth client. Give it to [`HubBuilder::oauth`](crate::HubBuilder::oauth).
///
/// ```
/// use connectors_core::auth::{OAuthClient, RegisteredClient};
///
/// let github = RegisteredClient::new("https://github.com/login/oauth", "id").with_secret("s3cr3t");
/// let client = OAuthClient::new("https://app.example.com/callback").with_client(github);
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct OAuthClient {
    pub(crate) callback_url: String,
    name: String,
    pub(super) metadata_document: Option<String>,
    pub(super) clients: Vec<RegisteredClient>,
}

/// A client that the operator has registered with one authorization server.
///
/// It serves the operator's own connections. It serves a tenant's only at the
/// [origins](Self::with_origins) that it names, or a tenant could have people sign in to the
/// operator's app and send their tokens to a server of its own.
#[derive(Debug, Clone)]
#[must_use]
pub struct RegisteredClient {
    pub(super) issuer: String,
    pub(super) id: String,
    pub(super) secret: Option<Secret>,
    origins: Vec<String>,
}

impl OAuthClient {
    /// A client whose sign-ins come back to `callback_url`.
    pub fn new(callback_url: impl Into<String>) -> Self {
        Self {
            callback_url: callback_url.into(),
            name: "connectors".to_owned(),
            metadata_document: None,
            clients: Vec::new(),
        }
    }

    /// Sets the name that consent pages show.
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Says where the host serves [`metadata`](Self::metadata). Servers that take such a URL as a client id need no registration.
    pub fn with_metadata_document(mut self, url: impl Into<String>) -> Self {
        self.metadata_document = Some(url.into());
        self
    }

    /// Adds a client that was registered beforehand.
    pub fn with_client(mut self, client: RegisteredClient) -> Self {
        self.clients.push(client);
        self
    }

    /// The client ID metadata document, for the host to serve.
    pub fn metadata(&self) -> Value {
        let mut document = self.description(&self.callback_url, "none");
        json_patch::merge(&mut document, &json!({ "client_id": self.metadata_document }));
        document
    }

    /// The client's metadata, as RFC 7591 has it.
    pub(super) fn description(&self, callback_url: &str, auth_method: &str) -> Value {
        let is_web = web_url(callback_url).is_some_and(|url| !is_loopback(&url));
        json!({
            "client_name": self.name,
            "redirect_uris": [callback_url],
            "application_type": if is_web { "web" } else { "native" },
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
            "token_endpoint_auth_method": auth_method,
        })
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_callback(&self.callback_url)?;
        let is_document = |url: Url| url.scheme() == "https" && url.path() != "/";
        if self.metadata_document.as_deref().is_some_and(|it| !web_url(it).is_some_and(is_document))
        {
            return Err(Error::config("oauth: a metadata document needs an https URL with a path"));
        }
        let mut urls = self.clients.iter().flat_map(|it| it.origins.iter().chain([&it.issuer]));
        match urls.find(|url| web_url(url).is_none()) {
            Some(url) => Err(Error::config(format!("oauth: `{url}` is not a whole https URL"))),
            None => Ok(()),
        }
    }
}

impl RegisteredClient {
    /// The client `id` at `issuer`. For a server with no metadata, that is a URL that its token URL is under.
    pub fn new(issuer: impl Into<String>, id: impl Into<String>) -> Self {
        Self { issuer: issuer.into(), id: id.into(), secret: None, origins: Vec::new() }
    }

    /// Sets the secret.
    pub fn with_secret(mut self, secret: impl Into<Secret>) -> Self {
        self.secret = Some(secret.into());
        self
    }

    /// Lets it serve tenants' connections to these origins, such as `https://api.github.com`.
    pub fn with_origins(mut self, origins: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.origins = origins.into_iter().map(Into::into).collect();
        self
    }

    pub(super) fn serves_tenants_at(&self, origins: &[Url]) -> bool {
        let is_named =
            |url| self.origins.iter().filter_map(|it| web_url(it)).any(|it| covers(&it, url));
        !origins.is_empty() && origins.iter().all(is_named)
    }
}

/// A code must not cross the network in the clear.
pub(crate) fn check_callback(url: &str) -> Result<()> {
    match Url::parse(url) {
        Ok(url) if url.fragment().is_none() && (url.scheme() != "http" || is_loopback(&url)) => {
            Ok(())
        }
        _ => Err(Error::config(
            "oauth: the callback must be a whole URL with no fragment, and plain http only on loopback",
        )),
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
