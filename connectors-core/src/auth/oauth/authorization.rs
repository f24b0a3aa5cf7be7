//! The two ends of a person's visit to an authorization server.

use std::collections::BTreeMap;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use url::{Url, form_urlencoded};

use super::discovery::{not_found, offers};
use super::wire::{Refusal, reason};
use super::{Endpoint, Engine, Pkce, Server, Tokens};
use crate::auth::{Scrubber, Secret};
use crate::digest::random;
use crate::{Error, ErrorKind, Result};

/// Each step-up adds a scope, so this also ends a source's run of them.
const MAX_SCOPES: usize = 200;
const OFFLINE: &str = "offline_access";

/// What has to be kept until the person comes back.
#[derive(Serialize, Deserialize)]
pub(crate) struct Visit {
    endpoint: Endpoint,
    issuer: Option<String>,
    /// Whether the server has promised to say who it is (RFC 9207).
    sends_issuer: bool,
    callback: String,
    verifier: Option<Secret>,
    scopes: Vec<String>,
}

/// The parameters that a person came back with.
pub(crate) struct Callback(BTreeMap<String, String>);

impl Visit {
    pub(crate) fn asks_for(&self, scopes: &[String]) -> bool {
        scopes.iter().all(|scope| self.scopes.contains(scope))
    }

    /// Whether it will give tokens that are good where `tokens` are.
    pub(crate) fn continues(&self, tokens: &Tokens) -> bool {
        let (ours, theirs) = (&self.endpoint, &tokens.endpoint);
        (&ours.token_url, &ours.resource) == (&theirs.token_url, &theirs.resource)
    }
}

impl Callback {
    pub(crate) fn parse(url: &str) -> Result<Self> {
        let query = url.split_once('?').map_or("", |(_, rest)| rest.trim());
        let query = query.split_once('#').map_or(query, |(query, _)| query);
        let mut params = BTreeMap::new();
        for (name, value) in form_urlencoded::parse(query.as_bytes()).into_owned() {
            if params.insert(name, value).is_some() {
                return Err(invalid("the callback URL has a parameter twice"));
            }
        }
        Ok(Self(params))
    }

    pub(crate) fn state(&self) -> Result<&str> {
        self.get("state").ok_or_else(|| invalid("the callback URL has no `state`; pass it whole"))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}

impl Engine {
    /// Where to send a person for `scopes`.
    pub(crate) async fn authorize(
        &self,
        server: &Server,
        scopes: Vec<String>,
        callback: &str,
        state: &str,
    ) -> Result<(Url, Visit)> {
        let mut url = server.authorization_url.clone().ok_or_else(not_found)?;
        let mut scopes = indexmap::IndexSet::<String>::from_iter(scopes);
        // Alone, it would take the place of the server's default scopes.
        if !scopes.is_empty() && offers(&server.metadata.scopes_supported, OFFLINE) {
            scopes.insert(OFFLINE.to_owned());
        }
        if scopes.len() > MAX_SCOPES {
            let message = format!("a sign-in asks for at most {MAX_SCOPES} scopes");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let scopes = Vec::from_iter(scopes);
        let (endpoint, quirks) = (self.endpoint_at(server, callback).await?, &self.settings.quirks);
        self.check_lent(&endpoint.client)?;

        let mut params: BTreeMap<_, _> = url.query_pairs().into_owned().collect();
        params.extend(self.settings.authorization_params.clone());
        let mut set = |name: &str, value: &str| params.insert(name.to_owned(), value.to_owned());
        set("response_type", "code");
        set("client_id", &endpoint.client.id);
        set("redirect_uri", callback);
        set("state", state);
        if !scopes.is_empty() {
            set(quirks.scope_param.as_deref().unwrap_or("scope"), &self.joined(&scopes));
        }
        if let Some(resource) = &endpoint.resource {
            set("resource", resource);
        }
        let verifier = (quirks.pkce != Pkce::Off).then(unguessable).transpose()?;
        if let Some(verifier) = &verifier {
            set("code_challenge", &URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)));
            set("code_challenge_method", "S256");
        }
        // Without this, OpenID Connect has the server ignore the scope.
        if scopes.iter().any(|scope| scope == OFFLINE) && server.issuer.is_some() {
            params.entry("prompt".to_owned()).or_insert_with(|| "consent".to_owned());
        }
        url.query_pairs_mut().clear().extend_pairs(params);

        let visit = Visit {
            endpoint,
            issuer: server.issuer.clone(),
            sends_issuer: server.metadata.authorization_response_iss_parameter_supported
                == Some(true),
            callback: callback.to_owned(),
            verifier: verifier.map(Secret::from),
            scopes,
        };
        Ok((url, visit))
    }

    /// Checks who answered, and trades the code for tokens.
    pub(crate) async fn redeem(&self, visit: &Visit, callback: &Callback) -> Result<Tokens> {
        let is_from_issuer = match (callback.get("iss"), &visit.issuer) {
            (Some(said), Some(issuer)) => said == issuer,
            (Some(_), None) => true,
            (None, _) => !visit.sends_issuer,
        };
        if !is_from_issuer {
            let message = "the callback's `iss` is not the server that the sign-in began with";
            return Err(Error::new(ErrorKind::Blocked, message));
        }
        if let Some(code) = callback.get("error") {
            let reason = reason(&Scrubber::default(), code, callback.get("error_description"));
            return Err(Error::new(
                ErrorKind::Denied,
                format!("the sign-in was refused: {reason}"),
            ));
        }
        self.check_lent(&visit.endpoint.client)?;
        let code = callback.get("code").ok_or_else(|| invalid("the callback URL has no `code`"))?;
        let mut grant = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &visit.callback),
        ];
        grant.extend(visit.verifier.as_ref().map(|verifier| ("code_verifier", verifier.expose())));
        self.request(&visit.endpoint, &grant, &visit.scopes, None)
            .await?
            .map_err(Refusal::into_error)
    }

    pub(super) fn joined(&self, scopes: &[String]) -> String {
        scopes.join(self.settings.quirks.scope_separator.as_deref().unwrap_or(" "))
    }
}

/// 256 random bits, fit for a URL.
pub(crate) fn unguessable() -> Result<String> {
    Ok(URL_SAFE_NO_PAD.encode(random::<32>()?))
}

fn invalid(reason: &str) -> Error {
    Error::new(ErrorKind::InvalidArguments, reason)
}
