use connectors_core::policy::*;
use connectors_core::store::MemoryStore;
use connectors_core::*;
use serde_json::json;

use crate::fake::*;

#[tokio::test]
async fn by_default_reads_run_and_writes_wait() {
    let fake = Fake::new();
    let (_, tools) = fake.open(Rules::default()).await;
    assert_eq!(sent(call(&tools, "get", json!({"id": 1})).await), json!({"id": 1}));
    assert_eq!(waiting(call(&tools, "put", json!({})).await).steps[0].risk, Risk::Write);
    assert_eq!(waiting(call(&tools, "drop", json!({})).await).steps[0].risk, Risk::Destructive);
    assert_eq!(fake.calls(), 1);
}

#[tokio::test]
async fn what_is_ruled_out_is_neither_listed_nor_called() {
    let all = Rules::default;
    for rules in [
        all().allow("g*"),
        all().deny(["put", "d???"]),
        all().allow(["get", "put"]).deny("put"),
        all().read_only().approval_for("put", Approval::Allow),
        all().approval(Risk::Write, Approval::Deny).approval_for("dr*", Approval::Deny),
    ] {
        let fake = Fake::new();
        let (_, tools) = fake.open(rules).await;
        assert_eq!(names(&tools), ["s__get"]);
        assert_eq!((tools.count().enabled, tools.count().total), (1, 3));
        assert_eq!(kind(call(&tools, "put", json!({"id": "invalid"})).await), ErrorKind::Denied);
        assert!(!call(&tools, "puts", json!({})).await.unwrap_err().message().contains("s__put`"));
        assert_eq!(fake.calls(), 0);
    }
}

#[tokio::test]
async fn an_empty_allow_list_offers_nothing() {
    let (_, tools) = Fake::new().open(Rules::default().allow(Patterns::default())).await;
    assert_eq!(tools.tools().count(), 0);
}

#[tokio::test]
async fn a_switch_on_one_replica_stops_the_next_call_on_another() {
    let (fake, store, admin) = (Fake::new(), MemoryStore::default(), Caller::local());
    let replica = || open(fake.builder(Rules::default().deny("drop")).store(store.clone()));
    let ((hub, _), (other, tools)) = (replica().await, replica().await);

    hub.switch(&admin, "s", "get", false).await.unwrap();
    assert_eq!(kind(call(&tools, "get", json!({})).await), ErrorKind::Denied);
    let standings = other.operations(&admin, "s").await.unwrap().into_iter().map(|it| it.standing);
    assert!(standings.eq([Standing::SwitchedOff, Standing::Enabled, Standing::Denied]));
    let another_agent = Caller::new("local", "another", "local");
    assert_eq!(names(&hub.toolset(another_agent).await.unwrap()), ["s__get", "s__put"]);

    hub.switch_all(&admin, "s", false).await.unwrap();
    hub.switch(&admin, "s", "get", true).await.unwrap();
    assert_eq!(names_now(&other).await, ["s__get"]);
    sent(call(&tools, "get", json!({})).await);

    hub.switch_all(&admin, "s", true).await.unwrap();
    assert_eq!(kind(hub.switch(&admin, "s", "drop", true).await), ErrorKind::Denied);
    assert_eq!(names_now(&other).await, ["s__get", "s__put"]);
}

#[tokio::test]
async fn only_an_admin_changes_a_connection() {
    let (hub, _) = Fake::new().open(Rules::default()).await;
    let member = Caller::local().with_role(Role::Member);
    assert_eq!(kind(hub.switch(&member, "s", "get", false).await), ErrorKind::Denied);
    assert_eq!(kind(hub.switch_all(&member, "s", false).await), ErrorKind::Denied);
    assert_eq!(kind(hub.rediscover(&member, "s").await), ErrorKind::Denied);
}

#[tokio::test]
async fn a_connection_serves_only_its_agents() {
    let fake = Fake::new();
    let (hub, tools) =
        open(Hub::builder().add("s", Connection::new(fake.clone()).with_agents(["a"]))).await;
    assert_eq!(tools.tools().count(), 0);
    assert_eq!(kind(call(&tools, "get", json!({})).await), ErrorKind::UnknownTool);
    assert_eq!(fake.upstream().built, 0);
    sent(call(&hub.toolset(Caller::new("t", "a", "u")).await.unwrap(), "get", json!({})).await);
}

#[test]
fn hints_map_to_risk() {
    let risk = |hints| Risk::from_hints(Some(&hints));
    assert_eq!(risk(json!({"readOnlyHint": true, "destructiveHint": true})), Risk::Destructive);
    assert_eq!(risk(json!({"readOnlyHint": true})), Risk::Read);
    assert_eq!(risk(json!({"readOnlyHint": "true"})), Risk::Write);
    assert_eq!(Risk::from_hints(None), Risk::Write);
}

#[tokio::test]
async fn risk_can_be_overridden_or_distrusted() {
    let risks = async |rules| -> Vec<Risk> {
        let (_, tools) = Fake::new().open(rules).await;
        assert!(tools.tools().all(|it| Risk::from_hints(it.annotations.as_ref()) == it.risk));
        tools.tools().map(|tool| tool.risk).collect()
    };
    let distrusted = Rules::default().distrust_hints();
    assert_eq!(risks(distrusted).await, [Risk::Write, Risk::Write, Risk::Destructive]);
    let overridden = Rules::default()
        .risk("*", Risk::Write)
        .risk("*t", Risk::Destructive)
        .risk("put", Risk::Read);
    assert_eq!(risks(overridden).await, [Risk::Destructive, Risk::Read, Risk::Write]);
}

#[tokio::test]
async fn a_host_policy_sees_final_arguments_and_only_tightens() {
    let policy = |it: &Proposal<'_>| {
        assert_eq!(it.step.arguments["org"], "pinned");
        match it.step.arguments["id"].as_u64() {
            Some(1) => Verdict::Deny("one is off limits".into()),
            Some(2) => Verdict::Ask("two is costly".into()),
            _ => Verdict::Allow,
        }
    };
    let rules = Rules::default().pin(Pin::fixed("*", "org", "pinned"));
    let (_, tools) = open(Fake::new().builder(rules).policy(policy)).await;
    let refusal = call(&tools, "get", json!({"id": 1})).await.unwrap_err();
    assert_eq!(refusal.to_string(), "s: `get` was refused: one is off limits");
    assert_eq!(waiting(call(&tools, "get", json!({"id": 2})).await).reason, "two is costly");
    sent(call(&tools, "get", json!({"id": 3})).await);
    waiting(call(&tools, "put", json!({"id": 3})).await);
}

#[tokio::test]
async fn a_front_cannot_hide_what_it_runs() {
    let fake = Fake::default();
    let front = operation("batch", Risk::Destructive, json!({"type": "object"}));
    let mut operations = standard();
    operations[2] = operations[2].clone().with_aliases(["DELETE /things".to_owned()]);
    fake.upstream().inventory = Inventory::new(operations).with_fronts([front]);
    let (_, tools) = fake.open(Rules::default().deny("DELETE *")).await;
    assert_eq!(names(&tools), ["s__batch"]);
    assert_eq!(kind(call(&tools, "get", json!({})).await), ErrorKind::UnknownTool);
    assert_eq!(
        kind(call(&tools, "batch", json!({"get": {}, "drop": {}})).await),
        ErrorKind::Denied
    );
    assert_eq!(waiting(call(&tools, "batch", json!({"get": {}, "put": {}})).await).steps.len(), 2);
    assert_eq!(fake.calls(), 0);
    sent(call(&tools, "batch", json!({"get": {}})).await);
}

#[tokio::test]
async fn an_exact_entry_that_matches_nothing_is_reported() {
    let (_, tools) = Fake::new().open(Rules::default().deny(["dorp", "none_*"])).await;
    let [problem] = &tools.problems()[..] else { panic!("{:?}", tools.problems()) };
    assert_eq!(problem.kind, ProblemKind::Unmatched);
    assert_eq!(problem.message, "`dorp` in policy.deny matches no operation; did you mean `drop`?");
}
