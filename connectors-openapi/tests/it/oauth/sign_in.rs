//! From a challenge to an account, and what is refused on the way.

use std::time::{Duration, SystemTime};

use connectors_core::policy::Rules;
use connectors_core::store::{MemoryStore, Record, Store};
use connectors_core::{Access, ErrorKind};
use http::StatusCode;

use super::*;
use crate::support::{assert_fails, ran};

#[tokio::test]
async fn a_challenge_leads_to_a_sign_in_that_another_hub_finishes() {
    let (issuer, store) = (Issuer::start().await, MemoryStore::default());
    let hub = || builder(&[&issuer]).store(store.clone()).add("api", api(&issuer)).build().unwrap();
    let (first, second) = (hub(), hub());
    let (waiting, url) = waiting(call(&first).await);
    for (name, value) in [
        ("client_id", "registered"),
        ("code_challenge_method", "S256"),
        ("redirect_uri", CALLBACK),
        ("resource", &issuer.url),
        ("scope", "read"),
    ] {
        assert_eq!(param(&url, name).unwrap(), value);
    }
    assert!(issuer.requests("/authorize").is_empty());

    let signed_in = finish(&second, &consent(&url)).await.unwrap();
    assert_eq!(signed_in.pending.as_ref(), Some(&waiting.id));
    let output = done(second.resume(Caller::local(), &waiting.id).await);
    assert_eq!(output.structured.as_ref().unwrap()["body"]["token"], 1);
    assert_eq!(issuer.requests("/token")[0].params["resource"], issuer.url);
    let records = store.list("local", "", None, 100).await.unwrap();
    assert!(!format!("{output:?} {records:?} {signed_in:?}").contains("canary"));
}

#[tokio::test]
async fn state_is_single_use_expiring_and_only_its_beginners() {
    let (issuer, store) = (Issuer::start().await, MemoryStore::default());
    let hub = builder(&[&issuer]).store(store.clone()).add("api", api(&issuer)).build().unwrap();
    let callback = consent(&begin(&hub, "api").await.unwrap());
    let begun = store.list("local", "sign-in/", None, 10).await.unwrap();
    assert!(begun[0].1.expires_at.is_some());
    for (tenant, agent, user) in
        [("x", "local", "local"), ("local", "x", "local"), ("local", "local", "x")]
    {
        let other = Caller::new(tenant, agent, user);
        let finished = hub.connections().finish_sign_in(&other, &callback).await;
        assert_fails(finished, ErrorKind::NotFound, "someone else's");
    }
    assert_fails(
        finish(&hub, &format!("{callback}&code=2")).await,
        ErrorKind::InvalidArguments,
        "twice",
    );
    assert_fails(finish(&hub, CALLBACK).await, ErrorKind::InvalidArguments, "`state`");
    let (one, other) = tokio::join!(finish(&hub, &callback), finish(&hub, &callback));
    assert_ne!(one.is_ok(), other.is_ok());
    assert_eq!(issuer.requests("/token").len(), 1);
    waiting(call_as(&hub, Caller::new("local", "local", "x"), "api").await);
}

#[tokio::test]
async fn a_code_from_another_issuer_is_never_sent() {
    let issuer = Issuer::start().await;
    let hub = hub(&issuer, api(&issuer));
    let denied = format!("&iss={}&error=access_denied", issuer.url);
    for (rest, kind, words) in [
        ("", ErrorKind::Blocked, "`iss`"),
        (&*format!("&iss={}/", issuer.url), ErrorKind::Blocked, "`iss`"),
        (&denied, ErrorKind::Denied, "access_denied"),
    ] {
        let state = param(&begin(&hub, "api").await.unwrap(), "state").unwrap();
        assert_fails(
            finish(&hub, &format!("/callback?state={state}&code=c{rest}")).await,
            kind,
            words,
        );
    }
    assert!(issuer.requests("/token").is_empty());
}

#[tokio::test]
async fn metadata_that_does_not_match_or_leaves_the_guard_is_refused() {
    let (issuer, forbidden) = (Issuer::start().await, Issuer::start().await);
    let hub = hub(&issuer, api(&issuer));
    let metadata = issuer.state().metadata.clone();
    let elsewhere = || json!(forbidden.url);
    for (field, value, words) in [
        ("issuer", elsewhere(), "another issuer"),
        ("code_challenge_methods_supported", json!(["plain"]), "PKCE"),
        ("authorization_endpoint", json!("javascript:alert(1)"), "https URL"),
        ("authorization_endpoint", elsewhere(), "network.allow"),
        ("token_endpoint", elsewhere(), "network.allow"),
        ("registration_endpoint", elsewhere(), "network.allow"),
        ("revocation_endpoint", elsewhere(), "network.allow"),
    ] {
        issuer.state().metadata[field] = value;
        assert_fails(begin(&hub, "api").await, ErrorKind::Blocked, words);
        issuer.state().metadata = metadata.clone();
    }
    begin(&hub, "api").await.unwrap();
    issuer.state().metadata["padding"] = "x".repeat(1 << 20).into();
    assert_fails(begin(&hub, "api").await, ErrorKind::LimitExceeded, "max_oauth_bytes");
    issuer.state().resource["authorization_servers"] = json!([forbidden.url]);
    assert_fails(begin(&hub, "api").await, ErrorKind::Blocked, "network.allow");
    issuer.state().resource["resource"] = issuer.at("/v2").into();
    assert_fails(begin(&hub, "api").await, ErrorKind::Blocked, "not under that");
    assert!(forbidden.state().requests.is_empty());
}

#[tokio::test]
async fn a_refusal_shows_none_of_the_requests_secrets() {
    let issuer = Issuer::start().await;
    let hub = hub(&issuer, api(&issuer));
    let echo =
        json!({"error": "invalid_request", "error_description": "canary-code canary-registered"});
    for status in [StatusCode::OK, StatusCode::BAD_REQUEST, StatusCode::BAD_GATEWAY] {
        issuer.state().answers.insert("/token", (status, echo.clone()));
        let error = finish(&hub, &consent(&begin(&hub, "api").await.unwrap())).await.unwrap_err();
        assert!(error.message().contains("[redacted] [redacted]"), "{error}");
    }
}

#[tokio::test]
async fn a_step_up_keeps_the_old_scopes_and_is_asked_for_once() {
    let issuer = Issuer::start().await;
    let hub = hub(&issuer, api(&issuer));
    let first = sign_in(&hub, "api").await;
    issuer.state().wanted_scope = Some("write");
    let (_, url) = waiting(call(&hub).await);
    assert_eq!(param(&url, "scope").unwrap(), "read write");
    assert_eq!(finish(&hub, &consent(&url)).await.unwrap().account, first.account);
    assert_eq!(ran(call(&hub).await).structured.unwrap()["status"], 403);
    issuer.state().wanted_scope = None;
    assert_eq!(token(call(&hub).await), 2);
}

#[tokio::test]
async fn a_specs_schemes_say_where_to_sign_in() {
    let issuer = Issuer::start().await;
    let flow = json!({"authorizationUrl": "/authorize", "tokenUrl": "/token", "scopes": {"a": "", "b": ""}});
    for (scheme, scope) in [
        (json!({"type": "oauth2", "flows": {"authorizationCode": flow}}), "a b"),
        (
            json!({"type": "openIdConnect", "openIdConnectUrl": "/.well-known/openid-configuration"}),
            "openid",
        ),
    ] {
        let mut spec = spec(json!({"/x": {"get": {"security": [{"main": []}]}}}));
        spec["components"]["securitySchemes"]["main"] = scheme;
        let api = OpenApi::text(spec.to_string()).base_url(issuer.at("/v1"));
        let hub = hub(&issuer, api.with_auth(oauth(json!({"client_id": "app", "token_url": ""}))));
        let (_, url) = waiting(call(&hub).await);
        assert_eq!((url.path(), param(&url, "scope").unwrap().as_str()), ("/authorize", scope));
        finish(&hub, &consent(&url)).await.unwrap();
        done(call(&hub).await);
    }
    assert!(issuer.requests("/.well-known/oauth-protected-resource").is_empty());
}

#[tokio::test]
async fn a_scope_that_only_denied_operations_need_is_not_asked_for() {
    let issuer = Issuer::start().await;
    let needing = |scope| json!({"security": [{"main": [scope]}]});
    let mut spec = spec(json!({"/x": {"get": {}, "post": needing("write")}}));
    let scopes = json!({"offline": "", "read": "", "write": ""});
    let flow = json!({"authorizationUrl": "/authorize", "tokenUrl": "/token", "scopes": scopes});
    spec["security"] = needing("read")["security"].take();
    spec["components"]["securitySchemes"]["main"] =
        json!({"type": "oauth2", "flows": {"authorizationCode": flow}});
    for (rules, expected) in [
        (Rules::default(), "offline read write"),
        (Rules::default().deny("POST"), "offline read"),
        (Rules::default().deny("GET"), "offline write"),
    ] {
        let api = OpenApi::text(spec.to_string()).base_url(issuer.at("/v1"));
        let api = api.with_auth(oauth(json!({"client_id": "app"}))).with_policy(rules);
        let url = begin(&hub(&issuer, api), "api").await.unwrap();
        assert_eq!(param(&url, "scope").unwrap(), expected);
    }
}

#[tokio::test]
async fn tokens_and_refusals_may_come_as_a_form() {
    let issuer = Issuer::start().await;
    let hub = hub(&issuer, api(&issuer));
    let answer = |form| issuer.state().answers.insert("/token", (StatusCode::OK, json!(form)));
    answer("error=bad_verification_code&error_description=Too+late");
    let refused = finish(&hub, &consent(&begin(&hub, "api").await.unwrap())).await;
    assert_fails(refused, ErrorKind::Unauthorized, "bad_verification_code (Too late)");
    answer("access_token=canary%2Baccess-7&expires_in=3600&token_type=bearer");
    issuer.state().access.push("canary+access-7".into());
    sign_in(&hub, "api").await;
    assert_eq!(token(call(&hub).await), 7);
}

#[tokio::test]
async fn a_resume_gives_the_same_url_for_as_long_as_that_is_of_use() {
    let (issuer, store, me) = (Issuer::start().await, MemoryStore::default(), Caller::local());
    let hub = builder(&[&issuer]).store(store.clone()).build().unwrap();
    let connection = Connection::new(api(&issuer)).with_label("api").with_access(Access::PerUser);
    hub.connections().create_for_setup(&me, connection).await.unwrap();
    let (pending, first) = waiting(call(&hub).await);
    let resume = async || waiting(hub.resume(me.clone(), &pending.id).await).1;
    assert_eq!(resume().await, first);
    let begun = store.list("local", "sign-in/", None, 10).await.unwrap();
    let [(key, record)] = begun.as_slice() else { panic!("{begun:?}") };

    let past = Some(SystemTime::now() - Duration::from_secs(1));
    let expired = Record::new(record.value.clone(), record.version, past);
    assert!(store.put("local", key, expired, Some(record.version)).await.unwrap());
    assert_fails(finish(&hub, &consent(&first)).await, ErrorKind::NotFound, "expired");
    assert!(issuer.requests("/token").is_empty());
    assert_ne!(resume().await, first);

    let edit = json!({"auth": {"oauth": {"client_id": "app"}}});
    hub.connections().patch(&me, "api", &edit).await.unwrap();
    assert_eq!(param(&resume().await, "client_id").unwrap(), "app");

    sign_in(&hub, "api").await;
    issuer.state().wanted_scope = Some("write");
    assert_eq!(param(&resume().await, "scope").unwrap(), "read write");
}
