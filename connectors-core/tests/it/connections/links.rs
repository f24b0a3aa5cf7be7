use std::time::{Duration, SystemTime};

use connectors_core::auth::Auth;
use connectors_core::*;
use futures_util::future::join_all;
use serde_json::json;

use super::rig::*;

pub(super) const PAGE: &str = "https://app.example.com/setup?token=";

async fn rig() -> Rig {
    Rig::with(|builder, service| {
        let offer = service.source().with_auth(Auth::bearer(""));
        builder.add("setup", SetupLinks::new(PAGE).offer("mail", offer))
    })
    .await
}

/// The token of a link that the second hub issues.
pub(super) async fn issue(rig: &Rig, caller: &Caller, action: &str, name: &str) -> Result<String> {
    let text =
        rig.call(caller, "setup__issue_link", json!({"action": action, "name": name})).await?;
    Ok(text.split_once(PAGE).unwrap().1.chars().take_while(char::is_ascii_hexdigit).collect())
}

async fn finish(rig: &Rig, person: &Caller, token: &str, sharing: Sharing) -> Result<Receipt> {
    rig.one.connections().finish_link(person, token, sharing, account(&person.user)).await
}

#[tokio::test]
async fn a_link_connects_an_account_and_says_where_the_request_came_from() {
    let rig = rig().await;
    rig.save(&admin(), Access::PerUser, "ada").await;
    let (bob, in_chat) = (member("bob"), member("bob").with_job("j1").with_attribute("thread", 7));
    assert!(rig.tools(&bob).await.instructions().contains("wait for an account:\n- `mail`, Mail"));
    let token = issue(&rig, &in_chat, "connect_account", "mail").await.unwrap();

    // The page knows who has signed in, and learns the agent from the link.
    let link = rig.one.connections().link(&Caller::new("acme", "", "bob"), &token).await.unwrap();
    assert_eq!((link.action, &*link.requester.agent), (LinkAction::ConnectAccount, "helper"));
    assert_eq!((link.auth, link.choices), (Auth::bearer(""), vec![Sharing::Personal]));
    assert_eq!(kind(finish(&rig, &bob, &token, Sharing::Shared).await), ErrorKind::Denied);

    let receipt = finish(&rig, &bob, &token, Sharing::Personal).await.unwrap();
    assert_eq!((receipt.requester, &*receipt.connection), (in_chat, "mail"));
    assert_eq!(rig.acts_as(&bob).await.unwrap(), "bob");
    assert_eq!(kind(finish(&rig, &bob, &token, Sharing::Personal).await), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_link_adds_what_the_host_offers_as_personal_or_shared() {
    for (sharing, access) in
        [(Sharing::Personal, Access::Private), (Sharing::Shared, Access::SharedLocked)]
    {
        let rig = rig().await;
        let token = issue(&rig, &admin(), "add_connection", "mail").await.unwrap();
        let (ada, account) = (admin(), account("ada").with_label("Work"));
        let receipt =
            rig.one.connections().finish_link(&ada, &token, sharing, account).await.unwrap();
        assert_eq!((receipt.sharing, &*receipt.account.label), (sharing, "Work"));
        assert_eq!(rig.two.connections().get(&ada, "mail").await.unwrap().access, access);
        assert_eq!(rig.acts_as(&ada).await.unwrap(), "ada");
        assert_eq!(rig.acts_as(&guest()).await.is_ok(), sharing == Sharing::Shared);
    }
}

#[tokio::test]
async fn only_its_requester_finishes_it_and_for_its_agent() {
    let rig = rig().await;
    let token = issue(&rig, &editor("bob"), "add_connection", "mail").await.unwrap();
    for (person, refusal) in [
        (admin(), ErrorKind::NotFound),
        (Caller::new("other", "helper", "bob").editing_agent(), ErrorKind::NotFound),
        (Caller::new("acme", "other", "bob").editing_agent(), ErrorKind::Denied),
    ] {
        assert_eq!(kind(finish(&rig, &person, &token, Sharing::Personal).await), refusal);
    }
    assert_eq!(kind(rig.one.connections().link(&admin(), &token).await), ErrorKind::NotFound);
    finish(&rig, &editor("bob"), &token, Sharing::Personal).await.unwrap();
}

#[tokio::test]
async fn the_role_is_checked_when_it_is_made_and_again_when_it_is_finished() {
    let rig = rig().await;
    assert_eq!(kind(issue(&rig, &guest(), "add_connection", "mail").await), ErrorKind::Denied);
    let token = issue(&rig, &admin(), "add_connection", "mail").await.unwrap();
    assert_eq!(
        kind(finish(&rig, &editor("ada"), &token, Sharing::Shared).await),
        ErrorKind::Denied
    );
    assert_eq!(
        kind(finish(&rig, &member("ada"), &token, Sharing::Personal).await),
        ErrorKind::Denied
    );
    finish(&rig, &admin(), &token, Sharing::Shared).await.unwrap();

    assert_eq!(
        kind(issue(&rig, &editor("bob"), "connect_account", "mail").await),
        ErrorKind::Denied
    );
    let token = issue(&rig, &admin(), "connect_account", "mail").await.unwrap();
    assert_eq!(
        kind(finish(&rig, &editor("ada"), &token, Sharing::Shared).await),
        ErrorKind::Denied
    );
}

#[tokio::test]
async fn many_finishes_on_two_hubs_use_it_once() {
    let (rig, ada) = (rig().await, admin());
    let token = issue(&rig, &ada, "add_connection", "mail").await.unwrap();
    let hubs = [rig.one.connections(), rig.two.connections()];
    let finishes = hubs.iter().cycle().take(20);
    let finishes = finishes.map(|hub| hub.finish_link(&ada, &token, Sharing::Shared, account("a")));
    assert_eq!(join_all(finishes).await.iter().flatten().count(), 1);
    assert_eq!(rig.service.log().requests.len(), 1);
}

#[tokio::test]
async fn it_lasts_a_day_which_a_wrong_key_neither_ends_nor_extends() {
    let (rig, start) = (rig().await, SystemTime::now());
    let token = issue(&rig, &admin(), "add_connection", "mail").await.unwrap();
    let expires_at = rig.one.connections().link(&admin(), &token).await.unwrap().expires_at;
    let lifetime = expires_at.duration_since(start).unwrap();
    assert!(lifetime.abs_diff(Duration::from_secs(24 * 3600)) < Duration::from_secs(600));

    rig.service.log().revoked.insert("ada".into());
    assert_eq!(
        kind(finish(&rig, &admin(), &token, Sharing::Shared).await),
        ErrorKind::Unauthorized
    );
    let [(key, record)] = rig.records().await.try_into().unwrap();
    assert_eq!(record.expires_at, Some(expires_at));
    assert!(!format!("{key}{:?}", record.value).contains(&token));
    rig.service.log().revoked.clear();
    finish(&rig, &admin(), &token, Sharing::Shared).await.unwrap();
}

#[tokio::test]
async fn it_is_void_once_its_connection_has_moved_or_been_replaced() {
    let rig = rig().await;
    for is_replaced in [true, false] {
        if is_replaced {
            rig.save(&admin(), Access::PerUser, "ada").await;
        }
        let token = issue(&rig, &guest(), "connect_account", "mail").await.unwrap();
        if is_replaced {
            rig.one.connections().disconnect(&admin(), "mail").await.unwrap();
            rig.save(&admin(), Access::PerUser, "ada").await;
        } else {
            rig.patch(&admin(), json!({"mailbox": {"url": rig.elsewhere.url()}})).await.unwrap();
        }
        assert_eq!(
            kind(finish(&rig, &guest(), &token, Sharing::Personal).await),
            ErrorKind::Conflict
        );
    }
    assert_eq!(rig.elsewhere.log().requests, [None]);
}

#[tokio::test]
async fn the_model_names_nothing_that_the_host_did_not() {
    let rig = rig().await;
    let error = issue(&rig, &admin(), "add_connection", "mial").await.unwrap_err();
    assert!(error.never_ran() && error.message().contains("did you mean `mail`"), "{error}");
    assert_eq!(kind(issue(&rig, &admin(), "connect_account", "mail").await), ErrorKind::NotFound);
    let more = json!({"action": "add_connection", "name": "mail", "url": rig.elsewhere.url()});
    assert_eq!(
        kind(rig.call(&admin(), "setup__issue_link", more).await),
        ErrorKind::InvalidArguments
    );
    assert_eq!(rig.records().await, []);
}

#[tokio::test]
async fn the_tool_is_opt_in_and_never_for_a_run_from_outside() {
    assert!(names(&Rig::new().await.tools(&admin()).await).is_empty());
    let (rig, outside) = (rig().await, admin().started_outside());
    assert_eq!(names(&rig.tools(&admin()).await), ["setup__issue_link"]);
    assert!(names(&rig.tools(&outside).await).is_empty());
    assert_eq!(kind(issue(&rig, &outside, "add_connection", "mail").await), ErrorKind::UnknownTool);
    let pageless = Hub::builder().add("setup", SetupLinks::new("https://app.example.com")).build();
    assert_eq!(kind(pageless), ErrorKind::Config);
}
