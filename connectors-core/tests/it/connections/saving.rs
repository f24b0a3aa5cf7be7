use connectors_core::auth::Auth;
use connectors_core::net::Network;
use connectors_core::*;
use futures_util::future::join_all;
use serde_json::json;

use super::rig::*;

#[tokio::test]
async fn saving_records_the_tools_for_every_replica() {
    let rig = Rig::new().await;
    let saved = rig.save(&admin(), Access::SharedLocked, "team").await;
    assert_eq!((saved.slug.as_str(), saved.status, saved.remedy), ("mail", Status::Ready, None));
    assert_eq!(names(&rig.tools(&member("bob")).await), ["mail__get", "mail__put", "mail__drop"]);
    assert_eq!(rig.service.log().requests.len(), 1, "the toolset asked the source nothing");
    assert_eq!(rig.acts_as(&member("bob")).await.unwrap(), "team");
}

#[tokio::test]
async fn nothing_is_saved_if_the_source_fails_or_refuses_the_key() {
    let rig = Rig::new().await;
    let mail = rig.mail(Access::SharedLocked).with_auth(key("team"));
    rig.service.log().is_down = true;
    assert_eq!(kind(rig.create(&admin(), mail.clone()).await), ErrorKind::Unavailable);
    rig.service.log().is_down = false;
    rig.service.log().revoked.insert("team".into());
    assert_eq!(kind(rig.create(&admin(), mail).await), ErrorKind::Unauthorized);
    assert_eq!(rig.records().await, []);
}

#[tokio::test]
async fn a_connection_can_be_saved_before_its_credential() {
    let rig = Rig::new().await;
    let mail = rig.mail(Access::SharedLocked);
    let saved = rig.one.connections().create_for_setup(&admin(), mail).await.unwrap();
    assert_eq!((saved.status, saved.remedy), (Status::SetupRequired, Some("connect an account")));
    let tools = rig.tools(&admin()).await;
    assert_eq!(tools.problems()[0].kind, ProblemKind::NotReady(Status::SetupRequired));
    assert_eq!(kind(rig.acts_as(&admin()).await), ErrorKind::Unauthorized);
    assert!(names(&tools).is_empty() && rig.service.log().requests.is_empty());
    rig.connect(&admin(), "team").await.unwrap();
    assert_eq!(rig.acts_as(&guest()).await.unwrap(), "team");
}

#[tokio::test]
async fn automatic_auth_needs_an_account_only_if_the_source_asks() {
    let rig = Rig::new().await;
    let mail = rig.mail(Access::SharedLocked).with_auth(Auth::Auto);
    assert_eq!(rig.create(&admin(), mail.clone()).await.unwrap().status, Status::SetupRequired);
    rig.service.log().is_public = true;
    let second = rig.create(&admin(), mail).await.unwrap();
    assert_eq!((second.slug.as_str(), second.status), ("mail_2", Status::Ready));
    assert_eq!(rig.call(&guest(), "mail_2__get", json!({})).await.unwrap(), "anybody");
}

#[tokio::test]
async fn the_host_can_refuse_a_connection_before_anything_is_sent() {
    struct NoMail;
    #[async_trait]
    impl Lifecycle for NoMail {
        async fn before_save(&self, _: &Caller, slug: &str, shown: &Connection) -> Result<()> {
            assert!(!auth::Secret::exposing(|| json!(shown)).to_string().contains(CANARY));
            Err(Error::new(ErrorKind::Denied, format!("{slug} is not in your plan")))
        }
    }
    let rig = Rig::with(|builder, _| builder.lifecycle(NoMail)).await;
    let refused = rig.create(&admin(), rig.mail(Access::Private).with_auth(key("ada"))).await;
    assert_eq!(refused.unwrap_err().message(), "mail is not in your plan");
    assert!(rig.records().await.is_empty() && rig.service.log().requests.is_empty());
}

#[tokio::test]
async fn a_tenant_gets_none_of_the_operators_powers() {
    let rig = Rig::new().await;
    let mail = || rig.mail(Access::SharedLocked).with_auth(key("team"));
    let mut limits = Limits::default();
    limits.max_sessions += 1;
    for (connection, reason) in [
        (Mailbox::default().with_access(Access::Private), "only the operator may name a command"),
        (mail().with_auth(Auth::strategy("vault")), "auth strategies"),
        (mail().with_limits(limits), "limits.max_sessions"),
        (mail().with_agents(["other"]), "the one agent"),
        (mail().with_label("x".repeat(201)), "at most 200"),
        (rig.service.source().into(), "access: choose"),
        (rig.mail(Access::PerUser).with_auth(Auth::None), "without auth"),
    ] {
        let error = rig.create(&admin(), connection).await.unwrap_err();
        assert!(error.message().contains(reason), "{error}");
    }
    assert!(rig.records().await.is_empty() && rig.service.log().requests.is_empty());
}

#[tokio::test]
async fn network_exceptions_cover_tenants_only_on_purpose() {
    let rig = Rig::new().await;
    let strict = rig.builder().network(Network::default().allow(rig.service.address));
    let strict = strict.add("own", rig.service.source().with_auth(key("op"))).build().unwrap();
    let mail = rig.mail(Access::SharedLocked).with_auth(key("team"));
    assert_eq!(kind(strict.connections().create(&admin(), mail).await), ErrorKind::Blocked);
    assert!(rig.service.log().requests.is_empty());

    // Nor does one that was saved while they did keep them.
    rig.save(&admin(), Access::SharedLocked, "team").await;
    let call = |tool| strict.call(admin(), ToolCall::new(tool, json!({})));
    assert_eq!(kind(call("mail__get").await), ErrorKind::Blocked);
    assert_eq!(Output::from(call("own__get").await).to_text(), "op");
    assert_eq!(
        strict.connections().get(&admin(), "mail").await.unwrap().status,
        Status::NeedsAttention
    );
}

#[tokio::test]
async fn nothing_that_a_tenant_saves_is_expanded() {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::SharedLocked, "${PATH}").await;
    rig.patch(&admin(), json!({"instructions": "${PATH}"})).await.unwrap();
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "${PATH}");
    assert!(rig.tools(&admin()).await.instructions().contains("${PATH}"));
}

#[tokio::test]
async fn a_patch_or_a_switch_reaches_the_next_call_on_another_replica() {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::SharedLocked, "team").await;
    let tools = rig.tools(&admin()).await;
    let get = || tools.call(ToolCall::new("mail__get", json!({})));
    get().await.unwrap();
    rig.one.connections().enable(&admin(), "mail", false).await.unwrap();
    assert_eq!(kind(get().await), ErrorKind::UnknownTool);
    assert!(names(&rig.tools(&admin()).await).is_empty());
    rig.one.connections().enable(&admin(), "mail", true).await.unwrap();
    get().await.unwrap();
    let patched = rig.patch(&admin(), json!({"label": "Post", "policy": {"deny": ["get"]}})).await;
    assert_eq!(patched.map(|it| (it.slug, it.label)).unwrap(), ("mail".into(), "Post".into()));
    assert_eq!(kind(get().await), ErrorKind::Denied);
    assert_eq!(rig.count("connection/").await, 1);
}

#[tokio::test]
async fn an_edit_in_mid_read_costs_a_toolset_and_a_call_nothing() {
    let (mut rig, ada) = (Rig::new().await, admin());
    rig.two = rig.builder().store(rig.store.slowed()).build().unwrap();
    rig.save(&ada, Access::SharedLocked, "team").await;
    let edit = rig.patch(&ada, json!({"purpose": "Letters"}));
    let (tools, reply, edited) = tokio::join!(rig.tools(&ada), rig.acts_as(&ada), edit);
    edited.unwrap();
    assert_eq!(tools.problems(), []);
    assert_eq!(rig.service.log().requests.len(), 2, "the save and the call");
    assert!(tools.instructions().contains("Letters"));
    assert_eq!(reply.unwrap(), "team");
}

#[tokio::test]
async fn a_patch_that_fails_changes_nothing() {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::SharedLocked, "team").await;
    let before = rig.records().await;
    rig.elsewhere.log().is_down = true;
    for patch in [
        json!({"mailbox": {"url": rig.elsewhere.url()}}),
        json!({"polcy": {}}),
        json!({"mailbox": null}),
        json!({"access": null}),
        json!({"purpose": "[redacted]"}),
        json!([]),
    ] {
        assert!(rig.patch(&admin(), patch.clone()).await.is_err(), "{patch}");
        assert_eq!(rig.records().await, before, "{patch}");
    }
}

#[tokio::test]
async fn the_order_is_that_of_the_listing_and_the_tools() {
    let rig = Rig::with(|hub, service| hub.add("own", service.source().with_auth(key("op")))).await;
    for _ in 0..3 {
        rig.save(&admin(), Access::SharedLocked, "team").await;
    }
    let connections = rig.one.connections();
    connections.reorder(&admin(), &["mail_3"]).await.unwrap();
    assert_eq!(rig.slugs(&admin()).await, ["own", "mail_3", "mail", "mail_2"]);
    assert_eq!(names(&rig.tools(&admin()).await)[3], "mail_3__get");
    assert_eq!(kind(connections.reorder(&admin(), &["post"]).await), ErrorKind::NotFound);
    assert_eq!(kind(connections.reorder(&editor("bob"), &["mail"]).await), ErrorKind::Denied);
    assert_eq!(kind(connections.enable(&admin(), "own", false).await), ErrorKind::Denied);
}

#[tokio::test]
async fn replicas_that_save_at_once_lose_nothing_and_share_no_slug() {
    let (rig, ada) = (Rig::new().await, admin());
    let hubs = [rig.one.connections(), rig.two.connections()];
    let mail = |label| rig.mail(Access::SharedLocked).with_auth(key("team")).with_label(label);
    let saving = hubs.iter().cycle().zip(["a", "b", "c", "d", "same", "same"]);
    let saved = join_all(saving.map(|(hub, label)| hub.create(&ada, mail(label)))).await;
    let refused: Vec<_> = saved.into_iter().filter_map(|it| Some(it.err()?.kind())).collect();
    assert_eq!(refused, [ErrorKind::Conflict]);
    assert_eq!(names(&rig.tools(&ada).await).len(), 15);
    assert_eq!((rig.count("connection/").await, rig.count("credential/").await), (5, 5));
}

#[tokio::test]
async fn the_same_urls_are_refused_only_where_one_user_would_have_both() {
    let rig = Rig::new().await;
    let source = Mailbox { claims: true, ..rig.service.source() };
    let mail = |access| source.clone().with_access(access).with_auth(key("any"));
    rig.create(&editor("bob"), mail(Access::Private)).await.unwrap();
    rig.create(&editor("cy"), mail(Access::Private)).await.unwrap();
    for (person, access) in [(editor("bob"), Access::Private), (admin(), Access::SharedLocked)] {
        let error = rig.create(&person, mail(access)).await.unwrap_err();
        assert!(error.message().contains("reach the same URLs"), "{error}");
    }
}
