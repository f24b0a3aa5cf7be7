//! Where a preset's key goes, and where its sign-in leads.

use std::collections::BTreeMap;

use connectors_catalog::{Badge, Catalog, Preset};
use connectors_core::auth::{Auth, OAuth, OAuthClient, RegisteredClient, Secret};
use connectors_core::{
    Access, Caller, ConnectorFactory as _, ErrorKind, NewAccount, ProblemKind, SignInOptions,
    Source as _, Status,
};
use serde_json::json;
use url::Url;

use crate::support::{CALLBACK, Vendor, assert_fails, reply};

const KEY: &str = "a-test-key";

/// Answers as an MCP server with one tool, `look`.
fn mcp_server() -> Vendor {
    let vendor = Vendor::default();
    vendor.answer_with(|seen| {
        let request = seen.json();
        let Some(id) = request.get("id") else {
            return Some(reply(if request.is_null() { 405 } else { 202 }, &json!({})));
        };
        let result = match request["method"].as_str()? {
            "initialize" => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "stand-in", "version": "1"},
            }),
            "tools/list" => json!({"tools": [{"name": "look", "inputSchema": {"type": "object"}}]}),
            "tools/call" => json!({"content": []}),
            _ => {
                let error = json!({"code": -32601, "message": "no such method"});
                return Some(reply(200, &json!({"jsonrpc": "2.0", "id": id, "error": error})));
            }
        };
        Some(reply(200, &json!({"jsonrpc": "2.0", "id": id, "result": result})))
    });
    vendor
}

fn zendesk() -> Preset {
    Preset::new("zendesk").param("subdomain", "acme")
}

fn query(url: &Url) -> BTreeMap<String, String> {
    url.query_pairs().into_owned().collect()
}

#[tokio::test]
async fn a_key_goes_where_the_vendor_takes_it() {
    let cases = [
        ("linear", "authorization", "Bearer a-test-key"),
        ("gamma", "x-api-key", KEY),
        ("exa", "x-api-key", KEY),
        ("sentry", "authorization", "Sentry-Bearer a-test-key"),
    ];
    for (name, header, value) in cases {
        let vendor = mcp_server();
        let client = vendor.client(Preset::new(name).with_auth(Auth::api_key(KEY))).await;
        client.done("look", json!({})).await;
        let seen = vendor.last();
        assert_eq!(seen.header(header), Some(value), "{name}");
        assert_eq!(seen.header("authorization").is_some(), header == "authorization", "{name}");
    }
    let placed = |name, key| Catalog::default().auth(&json!({"name": name}), &Auth::bearer(key));
    assert_eq!(placed("searchapi", KEY).unwrap(), Auth::query("token", KEY));
    assert_eq!(placed("postgres-mcp", KEY).unwrap(), Auth::env("DATABASE_URI", KEY));
    let pasted = placed("sentry", "sentry-bearer k").unwrap();
    assert_eq!(pasted, Auth::header("Authorization", "Sentry-Bearer k"));
}

#[tokio::test]
async fn an_optional_key_can_be_left_out_and_added_later() {
    let (vendor, person) = (mcp_server(), Caller::local());
    let client = vendor.client(Preset::new("exa")).await;
    client.done("look", json!({})).await;
    assert_eq!(vendor.last().header("x-api-key"), None);

    let account = NewAccount::new(Auth::api_key(KEY));
    client.hub.connections().connect(&person, "it", account).await.unwrap();
    vendor.take();
    client.done("look", json!({})).await;
    assert!(vendor.take().iter().any(|seen| seen.header("x-api-key") == Some(KEY)));
}

#[tokio::test]
async fn a_preset_that_needs_a_key_waits_for_one_in_its_own_place() {
    let (vendor, person) = (mcp_server(), Caller::local());
    let client = vendor.client(Preset::new("new-relic")).await;
    assert_eq!(client.tools.problems()[0].kind, ProblemKind::NotReady(Status::SetupRequired));
    assert!(vendor.take().is_empty());

    let connections = client.hub.connections();
    let connect = |auth| connections.connect(&person, "it", NewAccount::new(auth));
    assert_fails(connect(Auth::header("X-Other", KEY)).await, ErrorKind::Config, "Api-Key");
    connect(Auth::api_key(KEY)).await.unwrap();
    assert!(vendor.take().iter().any(|seen| seen.header("api-key") == Some(KEY)));
}

#[tokio::test]
async fn a_zendesk_token_goes_with_its_email_address() {
    let vendor = Vendor::default();
    let client = vendor.client(zendesk().with_auth(Auth::basic("a@b.co", "tok"))).await;
    vendor.answer("/api/v2/tickets/1", 200, json!({"ticket": {"subject": "Help"}}));
    let output = client.done("request", json!({"method": "GET", "path": "/tickets/1"})).await;
    assert!(output.to_text().contains("Help"));
    let seen = vendor.last();
    assert_eq!(seen.line(), "GET https://acme.zendesk.com/api/v2/tickets/1");
    // a@b.co/token:tok
    assert_eq!(seen.header("authorization"), Some("Basic YUBiLmNvL3Rva2VuOnRvaw=="));

    let alone = Catalog::default().auth(&json!(zendesk()), &Auth::api_key("tok"));
    assert_fails(alone, ErrorKind::Config, "email address");
}

#[tokio::test]
async fn a_zendesk_sign_in_stays_at_its_subdomain() {
    let (vendor, person) = (Vendor::default(), Caller::local());
    let own = OAuth::default().with_client_id("app").with_client_secret("a-client-secret");
    let hub = vendor.hub(Catalog::default()).build().unwrap();
    let connections = hub.connections();
    let connection = zendesk().with_auth(Auth::oauth(own)).with_access(Access::Private);
    connections.create(&person, connection).await.unwrap();

    let begun = connections.begin_sign_in(&person, "zendesk", SignInOptions::default()).await;
    let url = begun.unwrap().url;
    assert!(url.as_str().starts_with("https://acme.zendesk.com/oauth/authorizations/new?"));
    assert_eq!(query(&url)["scope"], "read write");
    vendor.answer("/oauth/tokens", 200, json!({"access_token": "an-access-token"}));
    let callback = format!("{CALLBACK}?code=c&state={}", query(&url)["state"]);
    connections.finish_sign_in(&person, &callback).await.unwrap();
    assert_eq!(vendor.last().line(), "POST https://acme.zendesk.com/oauth/tokens");

    let moved = json!({"preset": {"params": {"subdomain": "other"}}});
    let patched = connections.patch(&person, "zendesk", &moved).await;
    assert_fails(patched, ErrorKind::Config, "client_secret");
}

#[tokio::test]
async fn a_vendor_that_needs_a_registered_client_says_so() {
    let (vendor, person) = (mcp_server(), Caller::local());
    let registered =
        RegisteredClient::new("https://slack.com", "app").with_origins(["https://mcp.slack.com"]);
    let begin = async |host| {
        let hub = vendor.hub(Catalog::default()).oauth(host).build().unwrap();
        let slack = Preset::new("slack").with_access(Access::PerUser);
        hub.connections().create_for_setup(&person, slack).await.unwrap();
        hub.connections().begin_sign_in(&person, "slack", SignInOptions::default()).await
    };
    let host = OAuthClient::new(CALLBACK);
    assert_fails(begin(host.clone()).await, ErrorKind::Config, "registered beforehand");

    let url = begin(host.with_client(registered)).await.unwrap().url;
    assert!(url.as_str().starts_with("https://slack.com/oauth/v2_user/authorize?"));
    assert_eq!(query(&url)["client_id"], "app");
    assert!(query(&url)["scope"].split(',').any(|scope| scope == "chat:write"));
}

#[test]
fn a_connections_own_oauth_settings_win() {
    let complete =
        |own| match Catalog::default().auth(&json!({"name": "github"}), &Auth::oauth(own)) {
            Ok(Auth::OAuth(all)) => all,
            other => panic!("{other:?}"),
        };
    let narrowed = complete(OAuth::default().with_scopes(["read:user"]));
    assert_eq!(narrowed.scopes, ["read:user"]);
    assert_eq!(narrowed.token_url.unwrap(), "https://github.com/login/oauth/access_token");
    let elsewhere = complete(OAuth::default().with_token_url("https://example.com/token"));
    assert_eq!(elsewhere.authorization_url, None);
}

#[tokio::test]
async fn a_stripe_key_that_is_not_restricted_gets_a_warning() {
    let (vendor, person) = (mcp_server(), Caller::local());
    for (key, is_unwise) in [("sk_test_a", true), (" Bearer sk_test_a", true), ("rk_test_a", false)]
    {
        let stripe = Preset::new("stripe").with_auth(Auth::api_key(key));
        let hub = vendor.hub(Catalog::default()).add("operators", stripe.clone()).build().unwrap();
        hub.connections().create(&person, stripe.with_access(Access::Private)).await.unwrap();
        for slug in ["operators", "stripe"] {
            let problems = hub.check_connection(&person, slug).await.unwrap().problems;
            let kinds = Vec::from_iter(problems.iter().map(|it| it.kind));
            assert_eq!(kinds, Vec::from_iter(is_unwise.then_some(ProblemKind::UnwiseCredential)));
            assert!(problems.iter().all(|it| it.message.contains("not restricted")));
        }
    }
}

#[test]
fn badges_list_each_way_to_connect() {
    let badges = |slug| Catalog::default().get(slug).unwrap().auth.badges();
    assert_eq!(badges("deepwiki"), [Badge::Ready]);
    assert_eq!(badges("exa"), [Badge::Ready, Badge::OAuth, Badge::ApiKey]);
    assert_eq!(badges("slack"), [Badge::OAuth]);
    assert_eq!(badges("gitlab"), [Badge::Unknown]);
}

#[tokio::test]
async fn a_tenants_key_is_sent_in_its_header_and_never_shown() {
    let (vendor, person) = (mcp_server(), Caller::local());
    let hub = vendor.hub(Catalog::default()).build().unwrap();
    let gamma = Preset::new("gamma").with_auth(Auth::api_key(KEY)).with_access(Access::Private);
    let listed = hub.connections().create(&person, gamma).await.unwrap();
    assert_eq!(listed.status, Status::Ready);
    assert!(!Secret::exposing(|| json!(listed)).to_string().contains(KEY));

    vendor.take();
    hub.check_connection(&person, "gamma").await.unwrap();
    assert_eq!(vendor.take()[0].header("x-api-key"), Some(KEY));
}

#[tokio::test]
async fn a_hosts_client_serves_tenants_at_each_provider() {
    let issuers = [
        ("airtable", "https://airtable.com"),
        ("asana", "https://app.asana.com"),
        ("github", "https://github.com/login/oauth"),
        ("google", "https://accounts.google.com"),
        ("microsoft", "https://login.microsoftonline.com"),
        ("notion", "https://api.notion.com"),
    ];
    let (vendor, person) = (Vendor::default(), Caller::local());
    vendor.answer_with(|_| Some(reply(404, &json!({}))));
    let google = json!({
        "issuer": "https://accounts.google.com",
        "token_endpoint": "https://oauth2.googleapis.com/token",
    });
    vendor.answer("/.well-known/openid-configuration", 200, google);
    for (provider, issuer) in issuers {
        let entry = format!(
            "api: {{ name: A, description: A., category: a, auth: {{ provider: {provider} }},
                     source: {{ rest: {{ base_url: 'https://api.example.com' }} }} }}"
        );
        let client = RegisteredClient::new(issuer, "app").with_origins(["https://api.example.com"]);
        let builder = vendor.hub(Catalog::default().with_presets(&entry).unwrap());
        let hub = builder.oauth(OAuthClient::new(CALLBACK).with_client(client)).build().unwrap();
        let connection = Preset::new("api").with_access(Access::PerUser);
        hub.connections().create(&person, connection).await.unwrap();
        let begun = hub.connections().begin_sign_in(&person, "api", SignInOptions::default()).await;
        let url = begun.unwrap_or_else(|error| panic!("{provider}: {error}")).url;
        assert!(url.as_str().starts_with(issuer), "{url}");
        assert_eq!(query(&url)["client_id"], "app");
    }
}
