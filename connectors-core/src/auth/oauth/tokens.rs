//! Getting, refreshing and revoking tokens.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::{Url, form_urlencoded};

use super::registration::Client;
use super::wire::{Post, Refusal};
use super::{ClientAuth, Engine, Quirks};
use crate::auth::{Credential, Secret};
use crate::net::Owner;
use crate::store::epoch_ms;
use crate::{Error, ErrorKind, Result};

/// A token is refreshed this long before it ends, or a quarter of its life if that is less.
const MARGIN: Duration = Duration::from_secs(60);
/// Codes by which a server says that a grant is over. The last two are GitHub's and Slack's.
const GRANT_IS_OVER: [&str; 3] = ["invalid_grant", "bad_refresh_token", "invalid_refresh_token"];

/// One client at one authorization server. Tokens carry theirs, so that they never go to another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Endpoint {
    pub(super) client: Client,
    pub(super) token_url: Url,
    pub(super) revocation_url: Option<Url>,
    pub(super) resource: Option<String>,
    pub(super) quirks: Quirks,
    /// Whether the operator's network exceptions cover it.
    pub(super) is_operators: bool,
}

/// What a grant gave.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tokens {
    pub(super) endpoint: Endpoint,
    access: Secret,
    refresh: Option<Secret>,
    life: Option<Life>,
    /// What was asked for, so that nobody is asked for the same again.
    pub(crate) scopes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Life {
    #[serde(with = "epoch_ms")]
    due: SystemTime,
    #[serde(with = "epoch_ms")]
    ends: SystemTime,
}

impl Tokens {
    pub(crate) fn credential(&self) -> Result<Credential> {
        let hidden = self.refresh.iter().chain(&self.endpoint.client.secret).cloned();
        Ok(Credential::bearer(self.access.clone())?.hiding(hidden))
    }

    /// Whether it is time to get the next.
    pub(crate) fn is_due(&self) -> bool {
        self.life.is_some_and(|life| life.due <= SystemTime::now())
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.life.is_some_and(|life| life.ends <= SystemTime::now())
    }

    pub(crate) fn can_refresh(&self) -> bool {
        self.refresh.is_some()
    }

    pub(crate) fn are_from(&self, server: &super::Server) -> bool {
        (&self.endpoint.token_url, &self.endpoint.resource) == (&server.token_url, &server.resource)
    }
}

impl Engine {
    /// The tokens that follow `tokens`, or none if their grant is over.
    pub(crate) async fn refresh(&self, tokens: &Tokens) -> Result<Option<Tokens>> {
        let Some(refresh) = &tokens.refresh else { return Ok(None) };
        let grant = [("grant_type", "refresh_token"), ("refresh_token", refresh.expose())];
        match self.request(&tokens.endpoint, &grant, &tokens.scopes, Some(tokens)).await? {
            // A server that does not rotate it may leave it out.
            Ok(next) => {
                Ok(Some(Tokens { refresh: next.refresh.or(Some(refresh.clone())), ..next }))
            }
            Err(Refusal { code, .. }) if GRANT_IS_OVER.contains(&code.as_str()) => Ok(None),
            // A secret that a person gave can be corrected, and the grant then works again.
            Err(Refusal { code, .. })
                if code == "invalid_client" && tokens.endpoint.client.is_registered() =>
            {
                Ok(None)
            }
            Err(refusal) => Err(refusal.into_error()),
        }
    }

    /// Tells the server that the tokens are done with, if it has a way (RFC 7009).
    pub(crate) async fn revoke(&self, tokens: &Tokens) {
        let Some(url) = &tokens.endpoint.revocation_url else { return };
        // Not every server ends the access token with its refresh token.
        let refresh = tokens.refresh.iter().map(|token| (token, "refresh_token"));
        for (token, hint) in refresh.chain([(&tokens.access, "access_token")]) {
            let params = [("token", token.expose()), ("token_type_hint", hint)].into();
            let reply = self.post(&tokens.endpoint, url, params, Some(tokens)).await;
            match reply {
                Ok(Ok(_)) => {}
                Ok(Err(Refusal { reason, .. })) => tracing::debug!(hint, reason, "not revoked"),
                Err(error) => return tracing::warn!(%error, "a token could not be revoked"),
            }
        }
    }

    pub(super) async fn request(
        &self,
        endpoint: &Endpoint,
        grant: &[(&str, &str)],
        scopes: &[String],
        held: Option<&Tokens>,
    ) -> Result<Result<Tokens, Refusal>> {
        let extra = endpoint.quirks.token_params.iter().map(|(k, v)| (k.as_str(), v.as_str()));
        let resource = endpoint.resource.as_deref().map(|resource| ("resource", resource));
        let params = extra.chain(resource).chain(grant.iter().copied()).collect();
        let asked_at = epoch_ms::now();
        let reply = match self.post(endpoint, &endpoint.token_url, params, held).await? {
            Ok(reply) => reply,
            Err(refusal) => {
                if refusal.code == "invalid_client" {
                    self.forget(&endpoint.client).await?;
                }
                return Ok(Err(refusal));
            }
        };
        let nested =
            endpoint.quirks.tokens_under.as_ref().and_then(|it| reply.get(it)?.as_object());
        let reply = nested.filter(|it| it.contains_key("access_token")).unwrap_or(&reply);
        let text = |name| reply.get(name).and_then(Value::as_str).filter(|it| !it.is_empty());
        let unusable = || {
            Error::new(ErrorKind::Upstream, "the authorization server gave no usable access token")
        };
        let tokens = Tokens {
            endpoint: endpoint.clone(),
            access: text("access_token").ok_or_else(unusable)?.into(),
            refresh: text("refresh_token").map(Secret::from),
            life: reply.get("expires_in").and_then(|seconds| life(asked_at, seconds)),
            scopes: scopes.to_vec(),
        };
        tokens.credential().map_err(|_| unusable())?;
        Ok(Ok(tokens))
    }

    /// Sends `params` as the client. The server knows both `held` tokens, so its reply may quote either.
    async fn post(
        &self,
        endpoint: &Endpoint,
        url: &Url,
        params: BTreeMap<&str, &str>,
        held: Option<&Tokens>,
    ) -> Result<Result<Map<String, Value>, Refusal>> {
        let mut client = endpoint.client.clone();
        self.update(&mut client);
        let (mut params, mut authorization) = (params, None);
        let sent = ["code", "code_verifier"].into_iter().filter_map(|name| params.get(name));
        let held = held.into_iter().flat_map(|it| it.refresh.iter().chain([&it.access]));
        let mut secrets = Vec::from_iter(held.chain(&client.secret).cloned());
        secrets.extend(sent.map(|it| Secret::from(*it)));
        match (&client.secret, client.auth) {
            (Some(secret), ClientAuth::Basic) => {
                let encode = |text: &str| {
                    form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
                };
                let pair = BASE64.encode(encode(&client.id) + ":" + &encode(secret.expose()));
                authorization = Some(format!("Basic {pair}").into());
                secrets.push(pair.into());
            }
            (secret, _) => {
                params.insert("client_id", &client.id);
                params.extend(secret.as_ref().map(|secret| ("client_secret", secret.expose())));
            }
        }
        let (content_type, body) = match endpoint.quirks.json_body {
            true => ("application/json", json!(params).to_string()),
            false => (
                "application/x-www-form-urlencoded",
                form_urlencoded::Serializer::new(String::new()).extend_pairs(params).finish(),
            ),
        };
        let wire =
            self.wire.of(if endpoint.is_operators { Owner::Operator } else { Owner::Tenant });
        wire.post(Post { url, content_type, body, authorization, secrets }).await
    }
}

impl Refusal {
    pub(super) fn into_error(self) -> Error {
        let message = format!("the authorization server refused: {}", self.reason);
        Error::new(ErrorKind::Unauthorized, message).before_running()
    }
}

/// Servers give the seconds as a number or as text, and 0 for a token that does not end.
fn life(start: SystemTime, seconds: &Value) -> Option<Life> {
    let seconds = seconds.as_f64().or_else(|| seconds.as_str()?.parse().ok())?;
    let seconds = Some(seconds as u32).filter(|seconds| *seconds > 0)?;
    let length = Duration::from_secs(seconds.into());
    Some(Life { due: start + (length - MARGIN.min(length / 4)), ends: start + length })
}
