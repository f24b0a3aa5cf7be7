//! A client's tokens reach no saved connection that could not have used the client itself.

use connectors_core::auth::RegisteredClient;
use connectors_core::{Access, ErrorKind};

use super::*;
use crate::support::assert_fails;

fn source(at: &Issuer, issuer: &Issuer, client: Option<&str>) -> Connection {
    let settings = json!({
        "client_id": client,
        "client_secret": client.map(|id| format!("canary-{id}")),
        "issuer": issuer.url,
        "quirks": {"omit_resource": true},
    });
    api(at).with_auth(oauth(settings)).with_access(Access::PerUser)
}

async fn save(hub: &Hub, at: &Issuer, issuer: &Issuer) {
    let connection = source(at, issuer, Some("tenants")).with_label("saved");
    hub.connections().create_for_setup(&Caller::local(), connection).await.unwrap();
}

async fn begin_with(hub: &Hub, slug: &str, options: SignInOptions) -> Result<Url> {
    Ok(hub.connections().begin_sign_in(&Caller::local(), slug, options).await?.url)
}

#[tokio::test]
async fn a_sign_in_with_the_operators_client_backs_no_saved_connection() {
    let (issuer, elsewhere) = (Issuer::start().await, Issuer::start().await);
    let operators = source(&issuer, &issuer, Some("operators"));
    let hub = builder(&[&issuer, &elsewhere]).add("api", operators).build().unwrap();
    save(&hub, &elsewhere, &issuer).await;
    let account = sign_in(&hub, "saved").await.account.id;
    let options = SignInOptions::default;
    for options in [options().with_also(["saved"]), options().with_account(account)] {
        assert_fails(begin_with(&hub, "api", options).await, ErrorKind::Denied, "does not serve");
    }
    sign_in(&hub, "api").await;
}

#[tokio::test]
async fn that_holds_when_the_account_is_extended_during_the_sign_in() {
    let (issuer, elsewhere) = (Issuer::start().await, Issuer::start().await);
    let operators = source(&issuer, &issuer, Some("operators"));
    let hub = builder(&[&issuer, &elsewhere]).add("api", operators).build().unwrap();
    save(&hub, &elsewhere, &issuer).await;
    let account = sign_in(&hub, "api").await.account.id;
    let again = begin(&hub, "api").await.unwrap();
    let extended = begin_with(&hub, "saved", SignInOptions::default().with_account(account)).await;
    finish(&hub, &consent(&extended.unwrap())).await.unwrap();
    assert_fails(finish(&hub, &consent(&again)).await, ErrorKind::Denied, "does not serve");
}

#[tokio::test]
async fn an_account_is_attached_only_where_its_client_serves_tenants() {
    let issuer = Issuer::start().await;
    let hosts = || RegisteredClient::new(&issuer.url, "hosts");
    for (own, registered, is_lent) in [
        (Some("operators"), hosts().with_origins([&issuer.url]), false),
        (Some("tenants"), hosts(), true),
        (None, hosts(), false),
        (None, hosts().with_origins([&issuer.url]), true),
    ] {
        let hub = builder(&[&issuer]).oauth(OAuthClient::new(CALLBACK).with_client(registered));
        let hub = hub.add("api", source(&issuer, &issuer, own)).build().unwrap();
        save(&hub, &issuer, &issuer).await;
        let account = sign_in(&hub, "api").await.account;
        let attached = hub.connections().attach(&Caller::local(), "saved", &account.id).await;
        match is_lent {
            true => assert_eq!(attached.unwrap(), account),
            false => assert_fails(attached, ErrorKind::Denied, "does not serve"),
        }
    }
}
