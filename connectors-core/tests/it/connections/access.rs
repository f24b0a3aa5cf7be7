use connectors_core::policy::{Narrowing, Rules};
use connectors_core::*;
use serde_json::json;

use super::rig::*;

#[tokio::test]
async fn a_private_connection_exists_only_for_its_maker() {
    let rig = Rig::new().await;
    let id = rig.save(&editor("bob"), Access::Private, "bob").await.accounts.remove(0).id;
    assert_eq!(rig.acts_as(&member("bob")).await.unwrap(), "bob");
    let hints = async |person| {
        rig.two.operations(&person, "mial").await.unwrap_err().message().contains("`mail`")
    };
    assert!(hints(editor("bob")).await);
    for other in [admin().with_role(Role::Owner), editor("cy"), guest()] {
        assert!(!hints(other.clone()).await);
        assert!(rig.listed(&other).await.is_empty() && names(&rig.tools(&other).await).is_empty());
        let picked = rig.call(&other, "mail__get", json!({"_account": id})).await;
        assert_eq!(kind(picked), ErrorKind::UnknownTool);
        let share = rig.patch(&other, json!({"access": "shared_locked"})).await;
        assert_eq!(kind(share), ErrorKind::NotFound);
        assert_eq!(kind(rig.connect(&other, "other").await), ErrorKind::NotFound);
        assert_eq!(kind(rig.two.operations(&other, "mail").await), ErrorKind::NotFound);
    }
    let connections = rig.one.connections();
    assert_eq!(kind(connections.disconnect(&editor("cy"), "mail").await), ErrorKind::NotFound);
    // Somebody has to be able to clear up after a person who has left.
    connections.disconnect(&admin(), "mail").await.unwrap();
}

#[tokio::test]
async fn a_shared_connection_serves_all_and_is_hidden_or_locked() {
    for (access, listed) in [(Access::SharedHidden, 0), (Access::SharedLocked, 1)] {
        let rig = Rig::new().await;
        assert!(rig.save(&admin(), access, "team").await.connection.is_some());
        for other in [editor("bob"), guest()] {
            assert_eq!(rig.acts_as(&other).await.unwrap(), "team");
            let rows = rig.listed(&other).await;
            assert!(rows.len() == listed && rows.iter().all(|row| row.connection.is_none()));
            let connections = rig.one.connections();
            for refused in [
                kind(rig.patch(&other, json!({"access": "private"})).await),
                kind(rig.connect(&other, "other").await),
                kind(connections.disconnect(&other, "mail").await),
                kind(rig.one.switch_all(&other, "mail", false).await),
                kind(rig.one.rediscover(&other, "mail").await),
            ] {
                assert_eq!(refused, ErrorKind::Denied);
            }
        }
    }
}

#[tokio::test]
async fn each_user_acts_with_their_own_account_or_not_at_all() {
    let (rig, bob) = (Rig::new().await, member("bob"));
    let adas = rig.save(&admin(), Access::PerUser, "ada").await.accounts.remove(0).id;
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "ada");
    let row = rig.listed(&bob).await.remove(0);
    assert!(row.is_suggested && row.accounts.is_empty() && row.status == Status::SetupRequired);
    let pick_adas = || rig.call(&bob, "mail__get", json!({"_account": adas}));
    assert_eq!(kind(rig.acts_as(&bob).await), ErrorKind::Unauthorized);
    assert_eq!(kind(pick_adas().await), ErrorKind::Unauthorized);
    assert!(rig.tools(&bob).await.required_setup().is_empty());

    rig.connect(&bob, "bob").await.unwrap();
    rig.connect(&guest(), "gus").await.unwrap();
    assert!(!rig.listed(&bob).await[0].is_suggested);
    assert_eq!(kind(pick_adas().await), ErrorKind::InvalidArguments);
    let connections = rig.one.connections();
    assert_eq!(kind(connections.attach(&bob, "mail", &adas).await), ErrorKind::NotFound);
    assert_eq!(kind(connections.detach(&bob, "mail", &adas).await), ErrorKind::NotFound);

    let people = [admin(), bob.clone(), guest()];
    let calls = people.iter().cycle().take(30).map(|person| async {
        assert_eq!(rig.acts_as(person).await.unwrap(), person.user);
    });
    futures_util::future::join_all(calls).await;
}

#[tokio::test]
async fn an_approved_call_runs_with_the_account_of_who_asked() {
    let (rig, bob) = (Rig::new().await, member("bob"));
    rig.save(&admin(), Access::PerUser, "ada").await;
    rig.connect(&bob, "bob").await.unwrap();
    let id = waiting(rig.one.call(bob.clone(), ToolCall::new("mail__put", json!({}))).await).id;
    rig.two.decide(&admin(), &id, Decision::Approve).await.unwrap();
    assert_eq!(kind(rig.two.resume(admin(), &id).await), ErrorKind::NotFound);
    assert_eq!(Output::from(rig.two.resume(bob, &id).await).to_text(), "bob");
}

#[tokio::test]
async fn a_required_account_holds_the_agent_back_until_it_works() {
    let (rig, bob) = (Rig::new().await, member("bob"));
    rig.save(&admin(), Access::PerUserRequired, "ada").await;
    assert!(rig.tools(&admin()).await.required_setup().is_empty());
    assert_eq!(rig.tools(&bob).await.required_setup(), ["mail"]);
    rig.connect(&bob, "bob").await.unwrap();
    assert!(rig.tools(&bob).await.required_setup().is_empty());
    rig.one.connections().enable(&admin(), "mail", false).await.unwrap();
    assert!(rig.tools(&guest()).await.required_setup().is_empty());
}

#[tokio::test]
async fn neither_a_connection_nor_an_account_reaches_another_agent_or_tenant() {
    let rig = Rig::new().await;
    let id = rig.save(&admin(), Access::PerUser, "ada").await.accounts.remove(0).id;
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "ada");
    for (tenant, agent) in [("acme", "other"), ("other", "helper")] {
        let there = Caller::new(tenant, agent, "ada").with_role(Role::Owner);
        assert_eq!(kind(rig.acts_as(&there).await), ErrorKind::UnknownTool);
        let connections = rig.one.connections();
        connections.create_for_setup(&there, rig.mail(Access::PerUser)).await.unwrap();
        assert_eq!(kind(connections.attach(&there, "mail", &id).await), ErrorKind::NotFound);
        assert_eq!(kind(rig.acts_as(&there).await), ErrorKind::Unauthorized);
    }
}

#[tokio::test]
async fn a_change_of_access_never_lends_out_a_personal_account() {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::PerUser, "ada").await;
    rig.connect(&member("bob"), "bob").await.unwrap();
    rig.patch(&admin(), json!({"access": "private"})).await.unwrap();
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "ada");
    assert_eq!(rig.count("credential/").await, 1, "Bob could no longer remove his");
    let shared = rig.patch(&admin(), json!({"access": "shared_locked"})).await.unwrap();
    assert_eq!((shared.status, rig.count("credential/").await), (Status::SetupRequired, 0));
    assert_eq!(kind(rig.acts_as(&member("bob")).await), ErrorKind::Unauthorized);
}

#[tokio::test]
async fn tiers_limit_a_connection_and_narrowing_limits_its_operations() {
    let rig = Rig::new().await;
    let rules = (Rules::default().narrow(Narrowing::for_roles([Role::Guest]).read_only()))
        .narrow(Narrowing::for_tiers(["basic"]).deny("drop").ask("get"));
    let mail = rig.mail(Access::SharedLocked).with_auth(key("team")).with_policy(rules);
    rig.create(&admin(), mail.with_tiers(["basic", "pro"])).await.unwrap();
    for (caller, expected) in [
        (admin().with_tier("pro"), &["mail__get", "mail__put", "mail__drop"][..]),
        (admin().with_tier("basic"), &["mail__get", "mail__put"]),
        (guest().with_tier("pro"), &["mail__get"]),
        (guest().with_tier("free"), &[]),
        (guest(), &[]),
    ] {
        assert_eq!(names(&rig.tools(&caller).await), expected);
    }
    let write = rig.call(&guest().with_tier("pro"), "mail__put", json!({})).await;
    assert_eq!(kind(write), ErrorKind::Denied);
    assert_eq!(kind(rig.acts_as(&guest().with_tier("free")).await), ErrorKind::UnknownTool);
    assert!(rig.listed(&guest().with_tier("free")).await.is_empty());
    waiting(rig.two.call(admin().with_tier("basic"), ToolCall::new("mail__get", json!({}))).await);
    assert_eq!(rig.service.log().requests.len(), 1, "only the save reached the source");
}

#[tokio::test]
async fn what_serves_others_takes_an_admin() {
    let rig = Rig::new().await;
    for (person, may_be_private, may_serve_others) in [
        (admin().with_role(Role::Owner), true, true),
        (admin(), true, true),
        (editor("bob"), true, false),
        (member("bob"), false, false),
        (guest().editing_agent(), false, false),
    ] {
        for access in [Access::Private, Access::SharedHidden, Access::SharedLocked, Access::PerUser]
        {
            let may = if access == Access::Private { may_be_private } else { may_serve_others };
            let result = rig.create(&person, rig.mail(access).with_auth(key("any"))).await;
            assert_eq!(result.err().map(|it| it.kind()), (!may).then_some(ErrorKind::Denied));
        }
    }
    let own = rig.save(&editor("cy"), Access::Private, "cy").await.slug;
    let share = json!({"access": "shared_locked"});
    assert_eq!(
        kind(rig.one.connections().patch(&editor("cy"), &own, &share).await),
        ErrorKind::Denied
    );
    rig.one.connections().disconnect(&member("cy"), &own).await.unwrap();
}

#[tokio::test]
async fn the_host_can_replace_the_rule() {
    struct OnlyBob;
    impl Lifecycle for OnlyBob {
        fn permits(&self, person: &Caller, _: Action) -> bool {
            person.user == "bob"
        }
    }
    let rig = Rig::with(|builder, _| builder.lifecycle(OnlyBob)).await;
    rig.save(&member("bob"), Access::SharedLocked, "team").await;
    assert_eq!(kind(rig.one.connections().disconnect(&admin(), "mail").await), ErrorKind::Denied);
}
