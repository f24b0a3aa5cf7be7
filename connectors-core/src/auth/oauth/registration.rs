//! Which client speaks to an authorization server.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::discovery::{Server, is_same_issuer, offers};
use super::wire::Post;
use super::{ClientAuth, Endpoint, Engine, Grant, OAuthClient, RegisteredClient, web_url};
use crate::auth::{Secret, covers};
use crate::net::Owner;
use crate::store::key;
use crate::{Digest, Error, ErrorKind, Result};

/// A server that has forgotten a client tells only the person's browser, so none is kept for good.
const REGISTRATION_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// Holds what is the operator's, and so the same for every tenant.
const NO_TENANT: &str = "";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Client {
    pub(super) id: String,
    pub(super) secret: Option<Secret>,
    pub(super) auth: ClientAuth,
    pub(super) source: Source,
}

/// Where a client came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    /// A connection's settings, by [`Engine::own_key`].
    Connection(String),
    /// The host's clients, by issuer.
    Host(String),
    Document,
    /// Dynamic registration, by its record's key.
    Registered(String),
}

impl Client {
    pub(super) fn is_registered(&self) -> bool {
        matches!(self.source, Source::Registered(_))
    }
}

impl Engine {
    /// Settles on a client for `server`: the connection's, the host's, a metadata document, or a new one.
    pub(super) async fn endpoint_at(&self, server: &Server, callback: &str) -> Result<Endpoint> {
        let methods = &server.metadata.token_endpoint_auth_methods_supported;
        let is_body =
            offers(methods, "client_secret_post") && !offers(methods, "client_secret_basic");
        let usual = if is_body { ClientAuth::Body } else { ClientAuth::Basic };
        let auth = self.settings.quirks.client_auth.unwrap_or(usual);
        let document = self.host.as_ref().and_then(|host| host.metadata_document.clone());
        let takes_document = server.metadata.client_id_metadata_document_supported == Some(true)
            && self.host.as_ref().is_some_and(|host| host.callback_url == callback);

        let client = if let Some(id) = self.settings.client_id.clone() {
            self.pin(server).await?;
            let source = Source::Connection(self.own_key());
            Client { id, secret: self.settings.secret(), auth, source }
        } else if let Some(RegisteredClient { issuer, id, secret, .. }) =
            self.hosts(server).cloned()
        {
            Client { id, secret, auth, source: Source::Host(issuer) }
        } else if let Some(id) = document.filter(|_| takes_document) {
            Client { id, secret: None, auth, source: Source::Document }
        } else {
            self.registered(server, callback, auth).await?
        };
        Ok(Endpoint {
            client,
            token_url: server.token_url.clone(),
            revocation_url: server.revocation_url.clone(),
            resource: server.resource.clone(),
            quirks: self.settings.quirks.clone(),
            is_operators: self.wire.owner == Owner::Operator,
        })
    }

    /// Takes up a secret that was rotated since `client` was stored.
    pub(super) fn update(&self, client: &mut Client) {
        let current = match &client.source {
            Source::Connection(key) if *key == self.own_key() => self.settings.secret(),
            _ => self.registration_of(client).and_then(|it| it.secret.clone()),
        };
        client.secret = current.or(client.secret.take());
    }

    /// What the host now says of `client`, if that is one of its own.
    pub(super) fn registration_of(&self, client: &Client) -> Option<&RegisteredClient> {
        let Source::Host(issuer) = &client.source else { return None };
        self.host.as_ref()?.clients.iter().find(|it| (&it.issuer, &it.id) == (issuer, &client.id))
    }

    /// Has the next sign-in register again, since the server no longer knows `client`.
    pub(super) async fn forget(&self, client: &Client) -> Result<()> {
        match &client.source {
            Source::Registered(key) => self.shelf().remove(key).await,
            _ => Ok(()),
        }
    }

    /// Names the connection's own client, for as long as its settings send it to the same place.
    fn own_key(&self) -> String {
        let place = Digest::of(&json!([self.settings.destination(), self.origins]));
        key(&["issuer", &self.connection, &format!("{place:.32}")])
    }

    /// Holds a client to the server that it was first used with, unless the settings name one.
    async fn pin(&self, server: &Server) -> Result<()> {
        if self.settings.issuer.is_some() || self.settings.token_url.is_some() {
            return Ok(());
        }
        let now = server.issuer.clone().unwrap_or_else(|| server.token_url.to_string());
        let shelf = match self.wire.owner {
            Owner::Operator => self.storage.shelf(NO_TENANT),
            Owner::Tenant => self.shelf(),
        };
        let hold = |first: &mut Option<String>| match first.get_or_insert_with(|| now.clone()) {
            first if *first == now => Ok(()),
            first => Err(Error::new(
                ErrorKind::Blocked,
                format!(
                    "the client belongs to `{first}`, and the source now names another \
                     authorization server. To go on, set auth.oauth.issuer and a client of that server"
                ),
            )),
        };
        shelf.try_edit(&self.own_key(), hold).await.map(drop)
    }

    fn hosts(&self, server: &Server) -> Option<&RegisteredClient> {
        let is_operators = self.wire.owner == Owner::Operator;
        let fits = |client: &&RegisteredClient| {
            let mut urls = server.revocation_url.iter().chain([&server.token_url]);
            let is_under =
                web_url(&client.issuer).is_some_and(|issuer| urls.all(|url| covers(&issuer, url)));
            let is_named =
                server.issuer.as_ref().is_some_and(|it| is_same_issuer(it, &client.issuer));
            (is_under || (is_named && (is_operators || server.is_as_published())))
                && self.is_lent(client)
        };
        let host = self.host.as_ref().filter(|_| self.settings.grant == Grant::AuthorizationCode);
        host?.clients.iter().find(fits)
    }

    /// The tenant's client at `server`, registered now if there is none (RFC 7591).
    async fn registered(
        &self,
        server: &Server,
        callback: &str,
        auth: ClientAuth,
    ) -> Result<Client> {
        let place = json!([server.issuer, server.token_url, server.revocation_url, callback]);
        let key = &key(&["client", &format!("{:.32}", Digest::of(&place))]);
        let shelf = self.shelf();
        if let Some((client, _)) = shelf.get_sealed(key).await? {
            return Ok(client);
        }
        let url = server.metadata.registration_endpoint.as_ref().ok_or_else(|| {
            Error::config(format!(
                "this authorization server needs a client that was registered beforehand, with the \
                 callback {callback}; set auth.oauth.client_id"
            ))
        })?;
        let method = match auth {
            _ if offers(&server.metadata.token_endpoint_auth_methods_supported, "none") => "none",
            ClientAuth::Basic => "client_secret_basic",
            ClientAuth::Body => "client_secret_post",
        };
        let host = self.host.as_deref().cloned().unwrap_or_else(|| OAuthClient::new(callback));
        let post = Post {
            url: &self.endpoint(url)?,
            content_type: "application/json",
            body: host.description(callback, method).to_string(),
            authorization: None,
            secrets: Vec::new(),
        };
        let refusal = |reason: &str| {
            Error::config(format!(
                "the authorization server did not register a client: {reason}. Register one with \
                 it, and set auth.oauth.client_id"
            ))
        };
        let reply = self.wire.post(post).await?.map_err(|it| refusal(&it.reason))?;
        let text = |name| reply.get(name).and_then(Value::as_str).filter(|it| !it.is_empty());
        let method = text("token_endpoint_auth_method").unwrap_or(method);
        let client = Client {
            id: text("client_id").ok_or_else(|| refusal("its reply has no id"))?.to_owned(),
            secret: text("client_secret").filter(|_| method != "none").map(Secret::from),
            auth: if method == "client_secret_post" { ClientAuth::Body } else { ClientAuth::Basic },
            source: Source::Registered(key.clone()),
        };
        let secret_ends = reply.get("client_secret_expires_at").and_then(Value::as_u64);
        let secret_ends = secret_ends
            .filter(|seconds| *seconds > 0)
            .and_then(|seconds| UNIX_EPOCH.checked_add(Duration::from_secs(seconds)));
        let ends = secret_ends.into_iter().chain([SystemTime::now() + REGISTRATION_LIFETIME]).min();
        // If another sign-in registered meanwhile, each goes on with its own client.
        shelf.put_sealed(key, Value::Null, &client, None, ends).await?;
        Ok(client)
    }
}
