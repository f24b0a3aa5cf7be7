use std::collections::BTreeMap;

use connectors_catalog::{Catalog, Preset};
use connectors_core::auth::{Auth, OAuth};
use connectors_core::{Access, Caller, SignInOptions, Source as _, ToolCall};
use serde_json::json;

use crate::support::{CALLBACK, Seen, Vendor};

/// Signs in and calls `tool`. Gives the query of the sign-in's URL, and the request for the token.
async fn sign_in(slug: &str, token_path: &str, tool: &str) -> (BTreeMap<String, String>, Seen) {
    let (vendor, person) = (Vendor::default(), Caller::local());
    vendor.answer(token_path, 200, json!({"access_token": "granted", "token_type": "bearer"}));
    let client = Auth::oauth(OAuth::default().with_client_id("app").with_client_secret("secret"));
    let connection = Preset::new(slug).with_auth(client).with_access(Access::PerUser);
    let hub = vendor.hub(Catalog::default()).add("it", connection).build().unwrap();

    let begun = hub.connections().begin_sign_in(&person, "it", SignInOptions::default()).await;
    let query = BTreeMap::from_iter(begun.unwrap().url.query_pairs().into_owned());
    let callback = format!("{CALLBACK}?code=c&state={}", query["state"]);
    hub.connections().finish_sign_in(&person, &callback).await.unwrap();
    let exchange = vendor.last();
    assert_eq!(exchange.header("authorization"), Some("Basic YXBwOnNlY3JldA=="));

    hub.call(person, ToolCall::new(format!("it__{tool}"), json!({}))).await.unwrap();
    assert_eq!(vendor.last().header("authorization"), Some("Bearer granted"));
    (query, exchange)
}

#[tokio::test]
async fn notion_takes_no_scopes_and_its_code_as_json() {
    let (query, exchange) = sign_in("notion-api", "/v1/oauth/token", "list_users").await;
    assert_eq!((query["owner"].as_str(), query.get("scope")), ("user", None));
    assert_eq!(exchange.line(), "POST https://api.notion.com/v1/oauth/token");
    assert_eq!(exchange.json()["code"], "c");
}

#[tokio::test]
async fn airtable_is_asked_for_the_scopes_of_the_tools_and_no_others() {
    let (query, exchange) = sign_in("airtable-api", "/oauth2/v1/token", "list_bases").await;
    let areas = ["data.recordComments", "data.records", "schema.bases"];
    assert_eq!(query["scope"], areas.map(|area| format!("{area}:read {area}:write")).join(" "));
    assert_eq!(query["code_challenge_method"], "S256");
    assert_eq!(exchange.line(), "POST https://airtable.com/oauth2/v1/token");
}
