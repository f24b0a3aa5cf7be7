//! Whose tokens they are, and when they end.

use connectors_core::{Access, ErrorKind};

use super::*;
use crate::support::assert_fails;

fn product(at: &Issuer, issuer: &Issuer, scope: &str) -> Connection {
    let settings = json!({
        "client_id": "app",
        "issuer": issuer.url,
        "scopes": [scope],
        "quirks": {"omit_resource": true},
    });
    api(at).with_auth(oauth(settings)).with_label(scope).with_access(Access::SharedLocked)
}

#[tokio::test]
async fn one_account_backs_several_connections_and_is_revoked_with_the_last() {
    let (issuer, second) = (Issuer::start().await, Issuer::start().await);
    let (hub, owner) = (builder(&[&issuer, &second]).build().unwrap(), Caller::local());
    let connections = hub.connections();
    for (at, by, name) in [
        (&issuer, &issuer, "drive"),
        (&second, &issuer, "mail"),
        (&second, &issuer, "docs"),
        (&second, &second, "alien"),
    ] {
        connections.create_for_setup(&owner, product(at, by, name)).await.unwrap();
    }
    let begin = async |slug, options| connections.begin_sign_in(&owner, slug, options).await;
    let with = |slug| SignInOptions::default().with_also([slug]);
    assert_fails(begin("drive", with("alien")).await, ErrorKind::Config, "cannot share");
    let url = begin("drive", with("mail")).await.unwrap().url;
    assert_eq!(param(&url, "scope").unwrap(), "drive mail");
    let account = finish(&hub, &consent(&url)).await.unwrap().account.id;

    let extending = || SignInOptions::default().with_account(&account);
    assert_fails(
        begin("alien", extending()).await,
        ErrorKind::Config,
        "another authorization server",
    );
    let url = begin("docs", extending()).await.unwrap().url;
    assert_eq!(param(&url, "scope").unwrap(), "drive mail docs");
    finish(&hub, &consent(&url)).await.unwrap();

    second.state().access.push("canary-access-2".into());
    for slug in ["drive", "mail", "docs"] {
        assert!(issuer.requests("/revoke").is_empty());
        assert_eq!(token(call_as(&hub, owner.clone(), slug).await), 2);
        connections.disconnect(&owner, slug).await.unwrap();
    }
    let revoked = issuer.requests("/revoke").into_iter().map(|it| it.params["token"].clone());
    assert_eq!(Vec::from_iter(revoked), ["canary-refresh-2", "canary-access-2"]);
}

#[tokio::test]
async fn a_shared_account_takes_an_admin_at_both_ends() {
    let issuer = Issuer::start().await;
    let hub = hub(&issuer, product(&issuer, &issuer, "drive"));
    let member = Caller::new("local", "local", "local");
    assert_fails(
        call_as(&hub, member.clone(), "api").await,
        ErrorKind::Unauthorized,
        "a person has to",
    );
    let callback = consent(&begin(&hub, "api").await.unwrap());
    let demoted = hub.connections().finish_sign_in(&member, &callback).await;
    assert_fails(demoted, ErrorKind::Denied, "admin");
    sign_in(&hub, "api").await;
    assert_eq!(token(call_as(&hub, member, "api").await), 1);
}

#[tokio::test]
async fn a_connection_that_moves_during_a_sign_in_gets_no_token() {
    let (issuer, other) = (Issuer::start().await, Issuer::start().await);
    let (hub, owner) = (builder(&[&issuer, &other]).build().unwrap(), Caller::local());
    hub.connections().create_for_setup(&owner, product(&issuer, &issuer, "drive")).await.unwrap();
    let callback = consent(&begin(&hub, "drive").await.unwrap());
    let moved = json!({"openapi": {"base_url": other.at("/v1")}});
    hub.connections().patch(&owner, "drive", &moved).await.unwrap();
    assert_fails(finish(&hub, &callback).await, ErrorKind::Conflict, "changed");
    assert!(issuer.requests("/token").is_empty());
}
