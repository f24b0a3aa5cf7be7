//! The OAuth engine through an API's connection, against a stand-in authorization server.

mod accounts;
mod clients;
mod issuer;
mod lending;
mod logs;
mod refresh;
mod sign_in;
mod vendors;

use connectors_core::auth::{Auth, OAuthClient};
use connectors_core::net::Network;
use connectors_core::{
    Caller, Connection, Hub, HubBuilder, Outcome, Result, SignIn, SignInOptions, SignedIn, Source,
    ToolCall,
};
use connectors_openapi::OpenApi;
use serde_json::{Value, json};
use url::Url;

use self::issuer::Issuer;
use crate::support::{done, spec};

const CALLBACK: &str = "https://app.example.com/callback";

fn api(issuer: &Issuer) -> OpenApi {
    OpenApi::text(spec(json!({"/x": {"get": {}}})).to_string()).base_url(issuer.at("/v1"))
}

fn oauth(settings: Value) -> Auth {
    serde_json::from_value(json!({ "oauth": settings })).unwrap()
}

/// A hub that reaches these servers, and nothing else.
fn builder(servers: &[&Issuer]) -> HubBuilder {
    let network = servers.iter().fold(Network::default(), |all, it| all.allow(it.address()));
    Hub::builder()
        .network(network.allow_for_tenants())
        .oauth(OAuthClient::new(CALLBACK))
        .factories([api(servers[0]).factory()])
}

fn hub(issuer: &Issuer, connection: impl Into<Connection>) -> Hub {
    builder(&[issuer]).add("api", connection).build().unwrap()
}

fn param(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
}

/// Where the person comes back to, having consented at `url`.
fn consent(url: &Url) -> String {
    let (state, issuer) = (param(url, "state").unwrap(), url.origin().ascii_serialization());
    let params = [("state", state.as_str()), ("iss", &issuer), ("code", "canary-code")];
    Url::parse_with_params(CALLBACK, params).unwrap().into()
}

async fn begin(hub: &Hub, slug: &str) -> Result<Url> {
    Ok(hub.connections().begin_sign_in(&Caller::local(), slug, SignInOptions::default()).await?.url)
}

async fn finish(hub: &Hub, callback: &str) -> Result<SignedIn> {
    hub.connections().finish_sign_in(&Caller::local(), callback).await
}

async fn sign_in(hub: &Hub, slug: &str) -> SignedIn {
    finish(hub, &consent(&begin(hub, slug).await.unwrap())).await.unwrap()
}

async fn call_as(hub: &Hub, caller: Caller, slug: &str) -> Result<Outcome> {
    hub.call(caller, ToolCall::new(format!("{slug}__execute"), json!({"operation": "GET /x"})))
        .await
}

async fn call(hub: &Hub) -> Result<Outcome> {
    call_as(hub, Caller::local(), "api").await
}

/// The number of the token that the API accepted.
#[track_caller]
fn token(result: Result<Outcome>) -> u64 {
    done(result).structured.unwrap()["body"]["token"].as_u64().unwrap()
}

#[track_caller]
fn waiting(result: Result<Outcome>) -> (SignIn, Url) {
    let Ok(Outcome::NeedsSignIn(sign_in)) = result else { panic!("no sign-in: {result:?}") };
    let url = sign_in.url.parse().unwrap();
    (*sign_in, url)
}
