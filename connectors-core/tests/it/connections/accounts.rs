use connectors_core::auth::Auth;
use connectors_core::store::Store;
use connectors_core::*;
use serde_json::json;

use super::rig::*;

#[tokio::test]
async fn the_model_picks_one_of_two_accounts_by_id() {
    let (rig, ada) = (Rig::new().await, admin());
    let connections = rig.one.connections();
    connections.create_for_setup(&ada, rig.mail(Access::Private)).await.unwrap();
    let mut ids = Vec::new();
    for (owner, purpose) in [("work", "For customers"), ("home", "For family")] {
        let account = account(owner).with_label(owner).with_purpose(purpose);
        ids.push(connections.connect(&ada, "mail", account).await.unwrap().id);
    }
    let tools = rig.tools(&ada).await;
    let schema = &tools.tools().next().unwrap().input_schema;
    assert_eq!(schema["properties"]["_account"]["enum"], json!(ids));
    assert!(tools.instructions().contains(&format!("`{}`, home: For family", ids[1])));
    for (id, owner) in ids.iter().zip(["work", "home"]) {
        assert_eq!(rig.call(&ada, "mail__get", json!({"_account": id})).await.unwrap(), owner);
    }
    let error = rig.acts_as(&ada).await.unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidArguments && error.message().contains(&ids[0]));
    assert_eq!(kind(rig.connect(&ada, "unlabelled").await), ErrorKind::Config);

    connections.detach(&ada, "mail", &ids[0]).await.unwrap();
    assert_eq!(rig.acts_as(&ada).await.unwrap(), "home");
    assert!(rig.records().await.iter().all(|(key, _)| !key.contains(&ids[0])));
}

#[tokio::test]
async fn a_new_key_is_used_by_the_next_call_on_another_replica() {
    let rig = Rig::new().await;
    let id = rig.save(&admin(), Access::SharedLocked, "old").await.accounts.remove(0).id;
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "old");
    rig.service.log().revoked.insert("wrong".into());
    assert_eq!(kind(rig.connect(&admin(), "wrong").await), ErrorKind::Unauthorized);
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "old");
    assert_eq!(rig.connect(&admin(), "new").await.unwrap().id, id);
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "new");
    rig.patch(&admin(), json!({"auth": {"bearer": "canary-newer"}})).await.unwrap();
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "newer");
    assert_eq!(rig.count("credential/").await, 1);
}

#[tokio::test]
async fn a_key_that_is_rejected_or_missing_needs_attention_until_it_is_replaced() {
    for is_missing in [false, true] {
        let (rig, bob) = (Rig::new().await, member("bob"));
        rig.save(&admin(), Access::PerUser, "ada").await;
        let id = rig.connect(&bob, "bob").await.unwrap().id;
        if is_missing {
            let key = format!("credential/{id}");
            let record = rig.store.get("acme", &[&key]).await.unwrap().remove(0).unwrap();
            rig.store.delete("acme", &key, record.version).await.unwrap();
        } else {
            rig.service.log().revoked.insert("bob".into());
        }
        assert_eq!(kind(rig.acts_as(&bob).await), ErrorKind::Unauthorized);
        let row = rig.one.connections().get(&bob, "mail").await.unwrap();
        assert_eq!(row.status, Status::NeedsAttention);
        assert_eq!(row.remedy, Some("connect the account again"));

        let requests = rig.service.log().requests.len();
        assert_eq!(kind(rig.acts_as(&bob).await), ErrorKind::Unauthorized);
        assert!(names(&rig.tools(&bob).await).is_empty());
        assert_eq!(rig.service.log().requests.len(), requests);
        assert_eq!(rig.acts_as(&admin()).await.unwrap(), "ada");

        rig.connect(&bob, "bob2").await.unwrap();
        assert_eq!(rig.acts_as(&bob).await.unwrap(), "bob2");
    }
}

#[tokio::test]
async fn one_account_backs_several_connections_and_goes_with_the_last() {
    let (rig, ada) = (Rig::new().await, admin());
    let connections = rig.one.connections();
    let id = rig.save(&ada, Access::Private, "ada").await.accounts.remove(0).id;
    connections.create_for_setup(&ada, rig.mail(Access::Private)).await.unwrap();
    connections.attach(&ada, "mail_2", &id).await.unwrap();

    let far = rig.elsewhere.source().with_access(Access::Private).with_label("Far");
    connections.create_for_setup(&ada, far).await.unwrap();
    assert_eq!(kind(connections.attach(&ada, "far", &id).await), ErrorKind::Denied);

    connections.disconnect(&ada, "mail").await.unwrap();
    assert_eq!(rig.call(&ada, "mail_2__get", json!({})).await.unwrap(), "ada");
    connections.disconnect(&ada, "mail_2").await.unwrap();
    assert_eq!(rig.count("credential/").await, 0);
}

#[tokio::test]
async fn a_user_fills_only_the_variables_that_the_operator_names() {
    let child = |auth| Mailbox::default().with_access(Access::PerUser).with_auth(auth);
    let rig = Rig::with(|hub, _| {
        hub.add("mail", child(Auth::env("TOKEN", ""))).add("auto", child(Auth::Auto))
    })
    .await;
    let (connections, bob) = (rig.one.connections(), member("bob"));
    let connect = |slug, auth| connections.connect(&bob, slug, NewAccount::new(auth));
    let both =
        Auth::Env([("TOKEN", "a"), ("OTHER", "b")].map(|(k, v)| (k.into(), v.into())).into());
    for (slug, auth) in [
        ("mail", Auth::env("OTHER", "b")),
        ("mail", both),
        ("mail", key("bob")),
        ("auto", Auth::env("TOKEN", "a")),
        ("auto", Auth::header("X-Act-As", "ada")),
    ] {
        let error = connect(slug, auth).await.unwrap_err();
        assert!(error.message().contains("and nothing else"), "{error}");
    }
    connect("mail", Auth::env("TOKEN", "canary-bob")).await.unwrap();
    assert_eq!(rig.acts_as(&bob).await.unwrap(), "TOKEN=bob");
    assert_eq!(kind(rig.acts_as(&admin()).await), ErrorKind::Unauthorized);

    let renamed = rig.builder().add("mail", child(Auth::env("KEY", ""))).build().unwrap();
    assert_eq!(
        renamed.connections().get(&bob, "mail").await.unwrap().status,
        Status::SetupRequired
    );
}

#[tokio::test]
async fn accounts_go_when_a_connection_stops_taking_them() {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::SharedLocked, "team").await;
    rig.service.log().is_public = true;
    rig.patch(&admin(), json!({"auth": "none"})).await.unwrap();
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "anybody");
    assert_eq!(rig.count("credential/").await, 0);
}
