use connectors_core::auth::{Auth, OAuth, OAuthClient};
use connectors_core::*;
use serde_json::json;

use super::links::{PAGE, issue};
use super::rig::*;

async fn rig() -> Rig {
    Rig::with(|builder, service| {
        let at = |path| format!("{}{path}", service.url());
        let mut oauth = OAuth::default().with_client_id("app").with_token_url(at("token"));
        (oauth.authorization_url, oauth.revocation_url) = (Some(at("login")), Some(at("revoke")));
        let links =
            SetupLinks::new(PAGE).offer("mail", service.source().with_auth(Auth::oauth(oauth)));
        builder.add("setup", links).oauth(OAuthClient::new("https://app.example.com/callback"))
    })
    .await
}

async fn begin(rig: &Rig, token: &str, options: SignInOptions) -> Result<Authorization> {
    rig.one.connections().finish_link_by_sign_in(&admin(), token, Sharing::Shared, options).await
}

async fn come_back(rig: &Rig, person: &Caller, from: &Authorization) -> Result<SignedIn> {
    let (_, state) = from.url.query_pairs().find(|(name, _)| name == "state").unwrap();
    let callback = format!("/callback?code=team&state={state}");
    rig.two.connections().finish_sign_in(person, &callback).await
}

/// A rig whose connection `mail` has a shared sign-in.
async fn signed_in() -> Rig {
    let rig = rig().await;
    let token = issue(&rig, &admin(), "add_connection", "mail").await.unwrap();
    let begun = begin(&rig, &token, SignInOptions::default()).await.unwrap();
    come_back(&rig, &admin(), &begun).await.unwrap();
    rig
}

#[tokio::test]
async fn a_link_is_finished_by_a_sign_in_whose_callback_gives_the_receipt() {
    let (rig, in_chat) = (rig().await, admin().with_attribute("thread", 7));
    let token = issue(&rig, &in_chat, "add_connection", "mail").await.unwrap();
    let mistaken = SignInOptions::default().with_callback_url("nowhere");
    assert_eq!(kind(begin(&rig, &token, mistaken).await), ErrorKind::Config);
    let begun = begin(&rig, &token, SignInOptions::default()).await.unwrap();
    assert_eq!(kind(begin(&rig, &token, SignInOptions::default()).await), ErrorKind::NotFound);

    let receipt = come_back(&rig, &admin(), &begun).await.unwrap().receipt().unwrap();
    assert_eq!((receipt.action, receipt.sharing), (LinkAction::AddConnection, Sharing::Shared));
    assert_eq!((receipt.requester, &*receipt.connection), (in_chat, "mail"));
    assert_eq!(rig.slugs(&admin()).await, ["setup", "mail"], "the second try saved no other");
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "team");
}

#[tokio::test]
async fn the_callback_checks_the_role_once_more() {
    let rig = rig().await;
    let token = issue(&rig, &admin(), "add_connection", "mail").await.unwrap();
    let begun = begin(&rig, &token, SignInOptions::default()).await.unwrap();
    assert_eq!(kind(come_back(&rig, &editor("ada"), &begun).await), ErrorKind::Denied);
    assert_eq!(rig.count("credential/").await, 0);
}

#[tokio::test]
async fn a_disconnect_revokes_whichever_write_it_crashes_at() {
    for writes in 0.. {
        let rig = signed_in().await;
        rig.store.crash_after(writes);
        let first = rig.one.connections().disconnect(&admin(), "mail").await;
        rig.store.crash_after(None);
        rig.two.connections().disconnect(&admin(), "mail").await.unwrap();
        assert!(rig.service.log().revoked.contains("team"), "after {writes} writes");
        assert_eq!(rig.count("credential/").await, 0);
        if first.is_ok() {
            break;
        }
    }
}

#[tokio::test]
async fn a_key_takes_the_place_of_a_sign_in_only_by_ending_it() {
    let rig = signed_in().await;
    assert!(rig.connect(&admin(), "key").await.unwrap_err().message().contains("takes a sign-in"));
    rig.patch(&admin(), json!({"auth": "auto"})).await.unwrap();
    assert!(rig.connect(&admin(), "key").await.unwrap_err().message().contains("is a sign-in"));
    rig.patch(&admin(), json!({"auth": {"bearer": "canary-key"}})).await.unwrap();
    assert!(rig.service.log().revoked.contains("team"));
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "key");
}
