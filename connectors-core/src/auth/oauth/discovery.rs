//! Finding a source's authorization server (RFC 9728, RFC 8414, OpenID Connect).

use serde::Deserialize;
use url::Url;

use super::{Challenge, Engine, Grant, OAuth, Pkce, web_url};
use crate::auth::covers;
use crate::{Error, ErrorKind, Result, nearest};

/// What a source says of itself.
#[derive(Deserialize)]
struct Resource {
    resource: String,
    authorization_servers: Option<Vec<String>>,
    scopes_supported: Option<Vec<String>>,
}

/// What an authorization server says of itself.
#[derive(Default, Deserialize)]
pub(super) struct Metadata {
    issuer: String,
    authorization_endpoint: Option<String>,
    token_endpoint: Option<String>,
    revocation_endpoint: Option<String>,
    pub(super) registration_endpoint: Option<String>,
    pub(super) scopes_supported: Option<Vec<String>>,
    pub(super) token_endpoint_auth_methods_supported: Option<Vec<String>>,
    code_challenge_methods_supported: Option<Vec<String>>,
    pub(super) client_id_metadata_document_supported: Option<bool>,
    pub(super) authorization_response_iss_parameter_supported: Option<bool>,
}

/// The settings, with their blanks filled in. Every URL has passed the guard.
pub(crate) struct Server {
    pub(super) issuer: Option<String>,
    pub(super) authorization_url: Option<Url>,
    pub(super) token_url: Url,
    pub(super) revocation_url: Option<Url>,
    pub(super) resource: Option<String>,
    /// What a first sign-in asks for.
    pub(crate) scopes: Vec<String>,
    pub(super) metadata: Metadata,
}

impl Server {
    /// Whether the issuer itself names every URL that a client's secret would go to.
    pub(super) fn is_as_published(&self) -> bool {
        let is = |url: &Url, published: &Option<String>| {
            published.as_deref().and_then(web_url).as_ref() == Some(url)
        };
        is(&self.token_url, &self.metadata.token_endpoint)
            && self.revocation_url.iter().all(|url| is(url, &self.metadata.revocation_endpoint))
    }

    /// Whether one token can serve both.
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        (&self.token_url, &self.resource) == (&other.token_url, &other.resource)
    }
}

impl Engine {
    /// `declared` is what the source's spec says, if it has one.
    pub(crate) async fn discover(
        &self,
        challenge: &Challenge,
        declared: Option<OAuth>,
    ) -> Result<Server> {
        let given = &self.settings;
        let is_complete = given.token_url.is_some()
            && (given.authorization_url.is_some() || given.grant == Grant::ClientCredentials);
        let declared = declared.unwrap_or_default();
        let places = [&declared.issuer, &declared.authorization_url, &declared.token_url];
        let is_blank = !is_complete && places.iter().all(|it| it.is_none());
        let resource = match is_blank || challenge.resource_metadata.is_some() {
            true => self.resource(challenge).await?,
            false => None,
        };

        let listed = resource.as_ref().and_then(|it| it.authorization_servers.as_ref()?.first());
        // Before RFC 9728, an MCP server was its own authorization server.
        let itself = self.url.as_ref().filter(|_| is_blank);
        let itself = itself.map(|url| url.origin().ascii_serialization());
        let found = listed.or(declared.issuer.as_ref()).or(itself.as_ref());
        let issuer = given.issuer.as_ref().or(found.filter(|it| self.agrees_with(it)));
        let published = match issuer {
            Some(issuer) if is_complete => self.metadata(issuer).await.ok().flatten(),
            Some(issuer) => self.metadata(issuer).await?,
            None => None,
        };
        if let Some(metadata) = published.as_ref().filter(|_| !is_complete) {
            self.check_pkce(metadata)?;
        }

        let issuer = published.as_ref().map(|it| &it.issuer).or(given.issuer.as_ref()).cloned();
        let metadata = published.unwrap_or_else(|| Metadata {
            authorization_endpoint: declared.authorization_url.filter(|_| issuer.is_none()),
            token_endpoint: declared
                .token_url
                .filter(|it| issuer.is_none() && self.agrees_with(it)),
            ..Metadata::default()
        });
        let pick = |given: &Option<String>, published: &Option<String>| {
            given.as_ref().or(published.as_ref()).map(|url| self.endpoint(url)).transpose()
        };
        let (named, supported) = resource.map(|it| (it.resource, it.scopes_supported)).unzip();
        let implied = self.url.as_ref().filter(|_| issuer.is_some() && issuer == itself);
        let scopes =
            [&given.scopes, &challenge.scopes, &supported.flatten().unwrap_or(declared.scopes)];
        Ok(Server {
            authorization_url: pick(&given.authorization_url, &metadata.authorization_endpoint)?,
            token_url: pick(&given.token_url, &metadata.token_endpoint)?.ok_or_else(not_found)?,
            revocation_url: pick(&given.revocation_url, &metadata.revocation_endpoint)?,
            resource: (given.resource.clone().or(named))
                .or_else(|| implied.map(|url| url.as_str().trim_end_matches('/').to_owned()))
                .filter(|_| !given.quirks.omit_resource),
            scopes: scopes.into_iter().find(|it| !it.is_empty()).cloned().unwrap_or_default(),
            issuer,
            metadata,
        })
    }

    /// Whether a server that the source names is the one that the settings' own URLs are at.
    /// Otherwise the source could have one server's codes and secrets sent to another.
    fn agrees_with(&self, named: &str) -> bool {
        let origin = |url: &str| web_url(url).map(|url| url.origin());
        let given = self.settings.token_url.as_ref().or(self.settings.authorization_url.as_ref());
        given.is_none_or(|given| origin(given) == origin(named))
    }

    pub(super) fn endpoint(&self, text: &str) -> Result<Url> {
        let url = web_url(text).ok_or_else(|| {
            refused(format!("the OAuth URL `{}` is not a whole https URL", nearest::short(text)))
        })?;
        self.wire.check(&url).map(|()| url)
    }

    async fn resource(&self, challenge: &Challenge) -> Result<Option<Resource>> {
        let Some(url) = &self.url else { return Ok(None) };
        let mut places = match &challenge.resource_metadata {
            Some(named) => vec![self.endpoint(named)?],
            None => [url.path(), ""]
                .map(|path| at(url, &format!("/.well-known/oauth-protected-resource{path}")))
                .into(),
        };
        places.dedup();
        for place in places {
            let Some(found) = self.wire.document::<Resource>(&place).await? else { continue };
            if !web_url(&found.resource).is_some_and(|resource| covers(&resource, url)) {
                return Err(refused(format!(
                    "the source's metadata is for `{}`, and this connection's URL is not under that",
                    nearest::short(&found.resource)
                )));
            }
            return Ok(Some(found));
        }
        Ok(None)
    }

    async fn metadata(&self, issuer: &str) -> Result<Option<Metadata>> {
        let url = self.endpoint(issuer)?;
        let path = url.path().trim_end_matches('/');
        let mut places = vec![
            at(&url, &format!("/.well-known/oauth-authorization-server{path}")),
            at(&url, &format!("/.well-known/openid-configuration{path}")),
            at(&url, &format!("{path}/.well-known/openid-configuration")),
        ];
        places.dedup();
        for place in places {
            let Some(found) = self.wire.document::<Metadata>(&place).await? else { continue };
            if !is_same_issuer(&found.issuer, issuer) {
                return Err(refused(format!(
                    "the metadata of `{}` is for another issuer, `{}`",
                    nearest::short(issuer),
                    nearest::short(&found.issuer)
                )));
            }
            return Ok(Some(found));
        }
        Ok(None)
    }

    fn check_pkce(&self, metadata: &Metadata) -> Result<()> {
        let is_needed = self.settings.grant == Grant::AuthorizationCode
            && self.settings.quirks.pkce == Pkce::Required;
        if is_needed && !offers(&metadata.code_challenge_methods_supported, "S256") {
            return Err(refused(
                "the authorization server does not offer PKCE with S256. If its vendor documents \
                 that, set auth.oauth.quirks.pkce",
            ));
        }
        Ok(())
    }
}

pub(super) fn offers(list: &Option<Vec<String>>, wanted: &str) -> bool {
    list.iter().flatten().any(|it| it == wanted)
}

/// A last slash does not change where an issuer's metadata is, so it names no other issuer.
pub(super) fn is_same_issuer(one: &str, other: &str) -> bool {
    one.trim_end_matches('/') == other.trim_end_matches('/')
}

pub(super) fn not_found() -> Error {
    Error::config(
        "no authorization server was found; give auth.oauth an `issuer`, or an \
         `authorization_url` and a `token_url`",
    )
}

fn refused(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Blocked, reason)
}

fn at(origin: &Url, path: &str) -> Url {
    let mut url = origin.clone();
    url.set_path(path.trim_end_matches('/'));
    url.set_query(None);
    url
}
