use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use connectors_core::auth::{Auth, OAuth, Secret};
use connectors_core::store::{Record, Store};
use connectors_core::*;
use serde_json::json;

use super::rig::*;

/// Raw, in hex, and in base64 at two alignments.
fn shows_a_canary(text: &str) -> bool {
    let raw = [CANARY.to_owned(), hex::encode(CANARY)];
    let base64 = ["canary", "anary-"].map(|part| BASE64.encode(part));
    raw.iter().chain(&base64).any(|spelling| text.contains(spelling))
}

fn with_password(rig: &Rig) -> Connection {
    let source = Mailbox { password: Some("canary-password".into()), ..rig.service.source() };
    source.with_access(Access::SharedLocked).with_label("Mail").with_auth(Auth::None)
}

fn with_client_secret(rig: &Rig) -> Connection {
    let oauth = OAuth::default().with_client_id("app").with_client_secret("canary-client");
    rig.mail(Access::SharedLocked).with_auth(Auth::oauth(oauth))
}

#[tokio::test]
async fn no_secret_can_be_read_from_the_store_or_from_what_a_host_is_given() {
    let child = Mailbox::default().with_access(Access::PerUser).with_auth(Auth::env("TOKEN", ""));
    let (rig, ada) = (Rig::with(|hub, _| hub.add("child", child.clone())).await, admin());
    let connections = rig.one.connections();
    rig.service.log().is_public = true;
    for auth in [
        key("bearer"),
        Auth::api_key("canary-key"),
        Auth::basic("ada", "canary-basic"),
        Auth::header("X-Key", "canary-header"),
        Auth::query("key", "canary-query"),
    ] {
        rig.create(&ada, rig.mail(Access::SharedLocked).with_auth(auth)).await.unwrap();
    }
    rig.create(&ada, with_password(&rig)).await.unwrap();
    connections.create_for_setup(&ada, with_client_secret(&rig)).await.unwrap();
    let variable = NewAccount::new(Auth::env("TOKEN", "canary-variable"));
    connections.connect(&ada, "child", variable).await.unwrap();

    let (listed, tools) = (rig.listed(&ada).await, rig.tools(&ada).await);
    let mut shown = vec![
        format!("{listed:?} {tools:?} {:?} {:?}", rig.two, rig.two.check(&ada).await),
        Secret::exposing(|| json!([listed, Vec::from_iter(tools.tools())]).to_string()),
        tools.instructions(),
    ];
    let owners = ["TOKEN=variable", "bearer", "key", "anybody", "header", "query", "password"];
    for (row, owner) in listed.iter().zip(owners) {
        let tool = |name| format!("{}__{name}", row.slug);
        assert_eq!(rig.call(&ada, &tool("get"), json!({})).await.unwrap(), owner);
        shown.push(format!(
            "{:?}",
            waiting(tools.call(ToolCall::new(tool("put"), json!({}))).await)
        ));
    }
    assert_eq!((rig.count("credential/").await, rig.count("connection/").await), (6, 7));
    for (key, record) in rig.records().await {
        shown.push(format!("{key} {}", String::from_utf8_lossy(&record.value)));
    }
    assert_eq!(shown.iter().find(|text| shows_a_canary(text)), None);
}

#[tokio::test]
async fn a_form_that_is_sent_back_keeps_every_secret() {
    for is_in_settings in [false, true] {
        let rig = Rig::new().await;
        let with_key = rig.mail(Access::SharedLocked).with_auth(key("password"));
        let mail = if is_in_settings { with_password(&rig) } else { with_key };
        let mut form = json!(rig.create(&admin(), mail).await.unwrap().connection);
        assert!(form.to_string().contains(Secret::REDACTED));
        form["purpose"] = "Letters".into();
        assert_eq!(rig.patch(&admin(), form).await.unwrap().purpose.unwrap(), "Letters");
        assert_eq!(rig.acts_as(&admin()).await.unwrap(), "password");
    }
}

#[tokio::test]
async fn a_move_detaches_every_account_for_good() {
    let (rig, bob) = (Rig::new().await, member("bob"));
    rig.save(&admin(), Access::PerUser, "ada").await;
    rig.connect(&bob, "bob").await.unwrap();
    assert_eq!(rig.acts_as(&bob).await.unwrap(), "bob");
    for url in [rig.elsewhere.url(), rig.service.url()] {
        let moved = rig.patch(&admin(), json!({"mailbox": {"url": url}})).await.unwrap();
        assert_eq!(moved.status, Status::SetupRequired);
        assert_eq!(kind(rig.acts_as(&bob).await), ErrorKind::Unauthorized);
    }
    assert_eq!(rig.elsewhere.log().requests, [None]);
    assert_eq!((rig.count("credential/").await, rig.count("accepted/").await), (0, 0));
}

#[tokio::test]
async fn a_secret_in_the_settings_does_not_follow_a_move() {
    let rig = Rig::new().await;
    rig.create(&admin(), with_password(&rig)).await.unwrap();
    let url = rig.elsewhere.url();
    for settings in [json!({"url": url}), json!({"url": url, "password": "[redacted]"})] {
        let error = rig.patch(&admin(), json!({"mailbox": settings})).await.unwrap_err();
        assert!(error.message().starts_with("mailbox.password: a stored secret"), "{error}");
    }
    assert!(rig.elsewhere.log().requests.is_empty());
    rig.patch(&admin(), json!({"mailbox": {"url": url, "password": "canary-new"}})).await.unwrap();
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "new");
}

#[tokio::test]
async fn a_client_secret_does_not_follow_a_move() {
    let rig = Rig::new().await;
    rig.one.connections().create_for_setup(&admin(), with_client_secret(&rig)).await.unwrap();
    let url = rig.elsewhere.url();
    for patch in [
        json!({"mailbox": {"url": url}}),
        json!({"auth": {"oauth": {"token_url": url}}}),
        json!({"auth": {"oauth": {"issuer": url, "client_secret": "[redacted]"}}}),
    ] {
        let error = rig.patch(&admin(), patch).await.unwrap_err();
        assert!(error.message().starts_with("auth.oauth.client_secret"), "{error}");
    }
    assert!(rig.elsewhere.log().requests.is_empty());
    let again = json!({"auth": {"oauth": {"token_url": url, "client_secret": "canary-client"}}});
    rig.patch(&admin(), again).await.unwrap();
}

#[tokio::test]
async fn records_that_are_copied_give_nobody_anothers_account() {
    let (rig, bob) = (Rig::new().await, member("bob"));
    let adas = rig.save(&admin(), Access::PerUser, "ada").await.accounts.remove(0).id;
    let bobs = rig.connect(&bob, "bob").await.unwrap().id;
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "ada");

    for (key, record) in rig.records().await {
        rig.store.put("other", &key, record, None).await.unwrap();
    }
    assert_eq!(kind(rig.acts_as(&Caller::new("other", "helper", "ada")).await), ErrorKind::Store);

    for (from, to) in [
        (format!("credential/{adas}"), format!("credential/{bobs}")),
        ("wallet/helper/user/ada".into(), "wallet/helper/user/bob".into()),
    ] {
        let records = rig.store.get("acme", &[&from, &to]).await.unwrap();
        let [source, target] = [0, 1].map(|at| records[at].clone().unwrap());
        let copy = Record::new(source.value, target.version ^ 1, None);
        assert!(rig.store.put("acme", &to, copy, Some(target.version)).await.unwrap());
        let requests = rig.service.log().requests.len();
        assert!(rig.acts_as(&bob).await.is_err());
        assert_eq!(rig.service.log().requests.len(), requests);
    }
}
