//! Vendors' documented quirks, as settings.

use http::StatusCode;

use super::issuer::Request;
use super::*;

/// Signs in with these settings, and gives the authorization URL and the token request.
async fn exchange(mut settings: Value, reply: Option<Value>) -> (Url, Request) {
    let issuer = Issuer::start().await;
    settings["client_id"] = "id".into();
    settings["client_secret"] = "secret".into();
    settings["authorization_url"] = issuer.at("/authorize").into();
    settings["token_url"] = issuer.at("/token").into();
    issuer.state().access.push("canary-access-1".into());
    issuer.state().answers.extend(reply.map(|reply| ("/token", (StatusCode::OK, reply))));
    let hub = hub(&issuer, api(&issuer).with_auth(oauth(settings)));
    let url = begin(&hub, "api").await.unwrap();
    assert!(issuer.state().requests.is_empty());
    finish(&hub, &consent(&url)).await.unwrap();
    assert_eq!(token(call(&hub).await), 1);
    (url, issuer.requests("/token").remove(0))
}

#[tokio::test]
async fn google_takes_extra_parameters_and_the_secret_in_the_body() {
    let settings = json!({"authorization_params": {"access_type": "offline"}, "quirks": {"client_auth": "body"}});
    let (url, request) = exchange(settings, None).await;
    assert_eq!(param(&url, "access_type").unwrap(), "offline");
    assert_eq!(request.params["client_secret"], "secret");
    assert!(!request.headers.contains_key("authorization"));
}

#[tokio::test]
async fn notion_takes_json_and_no_pkce() {
    let reply = json!({"access_token": "canary-access-1", "refresh_token": null});
    let (url, request) =
        exchange(json!({"quirks": {"json_body": true, "pkce": "off"}}), Some(reply)).await;
    assert_eq!([param(&url, "code_challenge"), param(&url, "scope")], [None, None]);
    assert_eq!(request.headers["content-type"], "application/json");
    assert_eq!(request.headers["authorization"], "Basic aWQ6c2VjcmV0");
    assert_eq!(request.params["code_verifier"], Value::Null);
}

#[tokio::test]
async fn slack_takes_commas_and_nests_the_users_token() {
    let quirks =
        json!({"scope_separator": ",", "scope_param": "user_scope", "tokens_under": "authed_user"});
    let reply = json!({"ok": true, "access_token": "bot", "authed_user": {"access_token": "canary-access-1"}});
    let (url, _) = exchange(json!({"scopes": ["a", "b"], "quirks": quirks}), Some(reply)).await;
    assert_eq!([param(&url, "user_scope"), param(&url, "scope")], [Some("a,b".into()), None]);
}

#[tokio::test]
async fn entra_gets_no_resource_and_zendesk_a_lifetime() {
    let quirks = json!({"omit_resource": true, "token_params": {"expires_in": "600"}});
    let (url, request) = exchange(json!({"resource": "urn:api", "quirks": quirks}), None).await;
    assert_eq!((param(&url, "resource"), &request.params["resource"]), (None, &Value::Null));
    assert_eq!(request.params["expires_in"], "600");
    assert_eq!(request.headers["accept"], "application/json");
}
