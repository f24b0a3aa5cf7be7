//! Classes of action, and standing permission for them.

use connectors_core::policy::*;
use connectors_core::store::MemoryStore;
use connectors_core::*;
use serde_json::json;

use crate::fake::*;

/// `send` has its class from the connector, and `put` has none.
fn source() -> Fake {
    let write = |id| operation(id, Risk::Write, json!({}));
    Fake::offering(vec![write("send").with_class(ActionClass::Send), write("put")])
}

async fn asks(hub: &Hub, caller: &Caller, tool: &str) -> bool {
    let outcome = hub.call(caller.clone(), ToolCall::new(format!("s__{tool}"), json!({}))).await;
    matches!(outcome.unwrap(), Outcome::NeedsApproval(_))
}

async fn permit(hub: &Hub, class: ActionClass, is_given: bool) {
    hub.set_standing_permission(&Caller::local(), class, is_given).await.unwrap();
}

#[tokio::test]
async fn standing_permission_is_for_one_class_and_one_agent_on_every_replica() {
    let (fake, store, owner) = (source(), MemoryStore::default(), Caller::local());
    let [first, second] =
        [(); 2].map(|()| fake.builder(Rules::default()).store(store.clone()).build().unwrap());
    permit(&first, ActionClass::Minor, true).await;
    assert!(asks(&first, &owner, "send").await);

    permit(&first, ActionClass::Send, true).await;
    assert!(!asks(&second, &owner, "send").await);
    assert!(asks(&second, &owner, "put").await);
    assert!(asks(&second, &Caller::new("local", "other", "local"), "send").await);
    assert!(asks(&second, &Caller::new("other", "local", "local"), "send").await);

    permit(&first, ActionClass::Send, false).await;
    assert!(asks(&second, &owner, "send").await);
    assert_eq!(second.standing_permissions(&owner).await.unwrap(), [ActionClass::Minor].into());
    assert_eq!(fake.calls(), 1);
}

#[tokio::test]
async fn a_member_cannot_give_standing_permission() {
    let (hub, _) = source().open(Rules::default()).await;
    let member = Caller::local().with_role(Role::Member).editing_agent();
    let refused = hub.set_standing_permission(&member, ActionClass::Send, true).await;
    assert_eq!(kind(refused), ErrorKind::Denied);
}

#[tokio::test]
async fn a_host_decides_who_may_give_standing_permission() {
    struct OnlyMinor;
    impl Lifecycle for OnlyMinor {
        fn permits(&self, _: &Caller, action: Action) -> bool {
            action == Action::StandingPermission(ActionClass::Minor)
        }
    }
    let (hub, _) = open(source().builder(Rules::default()).lifecycle(OnlyMinor)).await;
    let member = Caller::local().with_role(Role::Member);
    hub.set_standing_permission(&member, ActionClass::Minor, true).await.unwrap();
    let refused = hub.set_standing_permission(&Caller::local(), ActionClass::Send, true).await;
    assert_eq!(kind(refused), ErrorKind::Denied);
}

#[tokio::test]
async fn policy_gives_classes_and_any_doubt_asks() {
    use ActionClass::{Bulk, Send};
    let rules = Rules::default;
    for (rules, tool, expected) in [
        (rules().class("put", Send), "put", false),
        (rules().class("p*", Send), "put", false),
        (rules().class("*", Bulk).class("put", Send), "put", false),
        (rules().class("p*", Send).class("*t", Bulk), "put", true),
        (rules().class("send", Bulk), "send", true),
        (rules().distrust_hints(), "send", true),
        (rules().risk("send", Risk::Destructive), "send", true),
        (rules().approval_for("send", Approval::Ask), "send", true),
        (rules().narrow(Narrowing::for_roles([Role::Owner]).ask("*")), "send", true),
    ] {
        let (hub, _) = source().open(rules.clone()).await;
        permit(&hub, Send, true).await;
        assert_eq!(asks(&hub, &Caller::local(), tool).await, expected, "{rules:?}");
    }
}

#[tokio::test]
async fn standing_permission_lifts_no_denial_and_no_host_policy() {
    let (hub, tools) = source().open(Rules::default().approval(Risk::Write, Approval::Deny)).await;
    permit(&hub, ActionClass::Send, true).await;
    assert_eq!(kind(call(&tools, "send", json!({})).await), ErrorKind::Denied);

    let policy = |it: &Proposal<'_>| Verdict::Ask(format!("{:?}", it.class));
    let (hub, tools) = open(source().builder(Rules::default()).policy(policy)).await;
    permit(&hub, ActionClass::Send, true).await;
    assert_eq!(waiting(call(&tools, "send", json!({})).await).reason, "Some(Send)");
}

#[tokio::test]
async fn every_step_of_a_call_needs_its_own_permission() {
    let fake = source();
    let batch = operation("batch", Risk::Write, json!({}));
    let inventory = fake.upstream().inventory.clone().with_fronts([batch]);
    fake.upstream().inventory = inventory;
    let (hub, tools) = fake.open(Rules::default()).await;
    permit(&hub, ActionClass::Send, true).await;
    sent(call(&tools, "batch", json!({"send": {}})).await);
    let pending = waiting(call(&tools, "batch", json!({"send": {}, "put": {}})).await);
    assert!(pending.reason.starts_with("`put`") && pending.summary.contains("send (write, send)"));
}
