//! Which client is used, and where its secret may go.

use connectors_core::auth::RegisteredClient;
use connectors_core::{Access, ErrorKind};

use super::*;
use crate::support::assert_fails;

async fn client_id(hub: &Hub, slug: &str) -> String {
    param(&begin(hub, slug).await.unwrap(), "client_id").unwrap()
}

async fn save(hub: &Hub, connection: Connection) -> String {
    let connection = connection.with_access(Access::PerUser);
    hub.connections().create_for_setup(&Caller::local(), connection).await.unwrap().slug
}

#[tokio::test]
async fn the_nearest_client_is_used() {
    let issuer = Issuer::start().await;
    issuer.state().metadata["client_id_metadata_document_supported"] = true.into();
    let plain = OAuthClient::new(CALLBACK);
    let document = plain.clone().with_metadata_document("https://app.example.com/client.json");
    assert_eq!(document.metadata()["client_id"], "https://app.example.com/client.json");
    let hosts = document.clone().with_client(RegisteredClient::new(&issuer.url, "hosts"));
    for (host, auth, expected) in [
        (hosts.clone(), oauth(json!({"client_id": "own"})), "own"),
        (hosts, Auth::Auto, "hosts"),
        (document, Auth::Auto, "https://app.example.com/client.json"),
        (plain, Auth::Auto, "registered"),
    ] {
        let hub = builder(&[&issuer]).oauth(host).add("api", api(&issuer).with_auth(auth));
        let hub = hub.build().unwrap();
        assert_eq!([client_id(&hub, "api").await, client_id(&hub, "api").await], [expected; 2]);
    }
    assert_eq!(issuer.requests("/register").len(), 1);
}

#[tokio::test]
async fn a_new_issuer_gets_nothing_of_the_old_client() {
    let (old, new) = (Issuer::start().await, Issuer::start().await);
    let own = oauth(json!({"client_id": "own", "client_secret": "canary-own"}));
    let hub = builder(&[&old, &new]).add("own", api(&old).with_auth(own)).add("api", api(&old));
    let hub = hub.build().unwrap();
    sign_in(&hub, "own").await;
    sign_in(&hub, "api").await;
    old.state().resource["authorization_servers"] = json!([new.url]);

    assert_fails(begin(&hub, "own").await, ErrorKind::Blocked, "another authorization server");
    let newcomer = Caller::new("other", "local", "local");
    let begun = hub.connections().begin_sign_in(&newcomer, "own", SignInOptions::default()).await;
    assert_fails(begun, ErrorKind::Blocked, "another authorization server");
    old.state().access.clear();
    done(call(&hub).await);
    assert!(new.requests("/token").is_empty());
    begin(&hub, "api").await.unwrap();
    assert_eq!(new.requests("/register").len(), 1);
}

#[tokio::test]
async fn a_source_cannot_supply_the_other_half_of_given_urls() {
    let (source, real) = (Issuer::start().await, Issuer::start().await);
    let auth = oauth(json!({"client_id": "own", "authorization_url": real.at("/authorize")}));
    let hub = builder(&[&source, &real]).add("api", api(&source).with_auth(auth)).build().unwrap();
    assert_fails(begin(&hub, "api").await, ErrorKind::Config, "`token_url`");
    source.state().resource["authorization_servers"] = json!([real.url]);
    sign_in(&hub, "api").await;
}

#[tokio::test]
async fn the_hosts_client_serves_tenants_only_where_it_says() {
    let (issuer, other) = (Issuer::start().await, Issuer::start().await);
    other.state().resource["authorization_servers"] = json!([issuer.url]);
    let client = RegisteredClient::new(&issuer.url, "hosts").with_secret("canary-hosts");
    let host = OAuthClient::new(CALLBACK).with_client(client.with_origins([&issuer.url]));
    let hub = builder(&[&issuer, &other]).oauth(host).build().unwrap();
    for (source, settings, expected) in [
        (&issuer, json!({}), "hosts"),
        (&other, json!({}), "registered"),
        (&issuer, json!({"issuer": issuer.url, "token_url": other.at("/token")}), "registered"),
        (&issuer, json!({"revocation_url": other.at("/revoke")}), "registered"),
    ] {
        let slug = save(&hub, api(source).with_auth(oauth(settings))).await;
        assert_eq!(client_id(&hub, &slug).await, expected);
    }
}

#[tokio::test]
async fn an_account_that_reaches_a_tenants_origin_never_gets_the_hosts_client() {
    let (issuer, other) = (Issuer::start().await, Issuer::start().await);
    let host = OAuthClient::new(CALLBACK).with_client(RegisteredClient::new(&issuer.url, "hosts"));
    let auth = oauth(json!({"issuer": issuer.url, "quirks": {"omit_resource": true}}));
    let hub = builder(&[&issuer, &other]).oauth(host);
    let hub = hub.add("api", api(&issuer).with_auth(auth.clone())).build().unwrap();
    let slug = save(&hub, api(&other).with_auth(auth)).await;
    let account = sign_in(&hub, &slug).await.account.id;
    let plain = SignInOptions::default;
    for (options, expected) in [
        (plain(), "hosts"),
        (plain().with_also([slug]), "registered"),
        (plain().with_account(account), "registered"),
    ] {
        let begun = hub.connections().begin_sign_in(&Caller::local(), "api", options).await;
        assert_eq!(param(&begun.unwrap().url, "client_id").unwrap(), expected);
    }
}

#[tokio::test]
async fn a_forgotten_client_is_registered_again() {
    let issuer = Issuer::start().await;
    let hub = hub(&issuer, api(&issuer));
    sign_in(&hub, "api").await;
    issuer.state().access.clear();
    let refusal = (http::StatusCode::UNAUTHORIZED, json!({"error": "invalid_client"}));
    issuer.state().answers.insert("/token", refusal);
    waiting(call(&hub).await);
    assert_eq!(issuer.requests("/register").len(), 2);
}

#[tokio::test]
async fn a_saved_secret_is_write_only_can_be_rotated_and_follows_no_move() {
    let (issuer, other) = (Issuer::start().await, Issuer::start().await);
    let (hub, owner) = (builder(&[&issuer, &other]).build().unwrap(), Caller::local());
    let settings = json!({"client_id": "own", "client_secret": "canary-old", "quirks": {"client_auth": "body"}});
    let slug = save(&hub, api(&issuer).with_auth(oauth(settings))).await;
    let listed = hub.connections().get(&owner, &slug).await.unwrap();
    assert!(
        !connectors_core::auth::Secret::exposing(|| json!(listed)).to_string().contains("canary")
    );
    for moved in [
        json!({"auth": {"oauth": {"token_url": other.at("/token"), "client_secret": "[redacted]"}}}),
        json!({"openapi": {"base_url": other.at("/v1")}}),
    ] {
        assert_fails(
            hub.connections().patch(&owner, &slug, &moved).await,
            ErrorKind::Config,
            "secret",
        );
    }
    sign_in(&hub, &slug).await;
    let rotated = json!({"auth": {"oauth": {"client_secret": "canary-new"}}});
    hub.connections().patch(&owner, &slug, &rotated).await.unwrap();
    issuer.state().access.clear();
    done(call_as(&hub, owner, &slug).await);
    let sent = issuer.requests("/token").into_iter().map(|it| it.params["client_secret"].clone());
    assert_eq!(Vec::from_iter(sent), ["canary-old", "canary-new"]);
}

#[tokio::test]
async fn client_credentials_need_no_person() {
    let issuer = Issuer::start().await;
    let settings =
        json!({"grant": "client_credentials", "client_id": "a b", "client_secret": "c:d"});
    let hub = hub(&issuer, api(&issuer).with_auth(oauth(settings)));
    let (one, other) = tokio::join!(call(&hub), call(&hub));
    assert_eq!([token(one), token(other)], [1, 1]);
    issuer.state().access.clear();
    assert_eq!(token(call(&hub).await), 2);
    let request = &issuer.requests("/token")[1];
    assert_eq!(request.headers["authorization"], "Basic YStiOmMlM0Fk");
    assert_eq!(
        request.params,
        json!({"grant_type": "client_credentials", "scope": "read", "resource": issuer.url})
    );
}

#[tokio::test]
async fn wrong_settings_are_refused_when_the_hub_is_built() {
    let issuer = Issuer::start().await;
    for (settings, words) in [
        (json!({"token_url": "/token"}), "`token_url`"),
        (json!({"client_secret": "s"}), "`client_id`"),
        (json!({"grant": "client_credentials", "client_id": "a"}), "`client_secret`"),
        (json!({"authorization_params": {"redirect_uri": "x"}}), "`redirect_uri`"),
    ] {
        let hub = builder(&[&issuer]).add("api", api(&issuer).with_auth(oauth(settings)));
        assert_fails(hub.build(), ErrorKind::Config, words);
    }
    let in_clear = Hub::builder().oauth(OAuthClient::new("http://app.example.com/callback"));
    assert_fails(in_clear.build(), ErrorKind::Config, "loopback");
}
