use std::time::Duration;

use connectors_core::auth::{Auth, AuthStrategy, Credential};
use connectors_core::policy::*;
use connectors_core::store::{MemoryStore, Store};
use connectors_core::*;
use futures_util::future::join_all;
use serde_json::json;

use crate::fake::*;

fn member(user: &str) -> Caller {
    Caller::new("t", "a", user)
}

async fn ask(hub: &Hub, caller: Caller) -> String {
    waiting(call(&hub.toolset(caller).await.unwrap(), "put", json!({})).await).id
}

async fn approved(hub: &Hub, caller: &Caller) -> String {
    let id = ask(hub, caller.clone()).await;
    hub.decide(caller, &id, Decision::Approve).await.unwrap();
    id
}

#[tokio::test]
async fn a_person_sees_the_final_arguments_and_the_model_does_not() {
    let fake = Fake::new();
    let (hub, tools) = fake.open(Rules::default().pin(Pin::fixed("*", "org", "acme"))).await;
    let result = call(&tools, "put", json!({"id": 1})).await;
    let (told, pending) = (Output::from(result.clone()).to_text(), waiting(result));
    assert!(told.contains(&pending.id) && !told.contains("acme"));
    assert_eq!(pending.steps[0].arguments, json!({"id": 1, "org": "acme"}));
    assert_eq!(hub.pending(&Caller::local()).await.unwrap(), std::slice::from_ref(&pending));
    assert_eq!(waiting(hub.resume(Caller::local(), &pending.id).await), pending);
    assert_eq!(fake.calls(), 0);

    hub.decide(&Caller::local(), &pending.id, Decision::Approve).await.unwrap();
    assert_eq!(sent(hub.resume(Caller::local(), &pending.id).await), pending.steps[0].arguments);
    assert_eq!(hub.pending(&Caller::local()).await.unwrap(), []);
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_resumes_on_two_hubs_make_one_request() {
    let (fake, store) = (Fake::new(), MemoryStore::default());
    fake.upstream().call_time = Duration::from_millis(20);
    fake.upstream().script.push_back(Ok(Output::json(json!("first"))));
    let hubs =
        [(); 2].map(|()| fake.builder(Rules::default()).store(store.clone()).build().unwrap());
    let id = approved(&hubs[0], &member("ann")).await;
    let resumes = (0..50).map(|n| {
        let (hub, id) = (hubs[n % 2].clone(), id.clone());
        tokio::spawn(async move { hub.resume(member("ann"), &id).await })
    });
    for result in join_all(resumes).await {
        assert_eq!(sent(result.unwrap()), "first");
    }
    assert_eq!(fake.calls(), 1);
    assert_eq!(
        kind(hubs[1].decide(&member("ann"), &id, Decision::Approve).await),
        ErrorKind::Conflict
    );
}

#[tokio::test]
async fn a_denial_is_final_and_tells_the_model_why() {
    let fake = Fake::new();
    let (hub, _) = fake.open(Rules::default()).await;
    let id = approved(&hub, &member("ann")).await;
    hub.decide(&member("ann"), &id, Decision::Deny(Some("not today".into()))).await.unwrap();
    assert_eq!(kind(hub.decide(&member("ann"), &id, Decision::Approve).await), ErrorKind::Conflict);
    let error = hub.resume(member("ann"), &id).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Denied && error.message().ends_with("not today"));
    assert_eq!(fake.calls(), 0);
}

#[tokio::test]
async fn only_the_right_people_decide_and_resume() {
    let (hub, _) = Fake::new().open(Rules::default()).await;
    let guest = member("gus").with_role(Role::Guest);
    let id = ask(&hub, guest.clone()).await;
    let stranger = Caller::new("other", "a", "gus").with_role(Role::Owner);
    assert_eq!(kind(hub.decide(&guest, &id, Decision::Approve).await), ErrorKind::Denied);
    for person in [member("bob"), stranger.clone()] {
        assert_eq!(kind(hub.decide(&person, &id, Decision::Approve).await), ErrorKind::NotFound);
        assert_eq!(hub.pending(&person).await.unwrap(), []);
    }
    let admin = member("ann").with_role(Role::Admin);
    hub.decide(&admin, &id, Decision::Approve).await.unwrap();
    for caller in [admin, stranger, Caller::new("t", "another", "gus")] {
        assert_eq!(kind(hub.resume(caller, &id).await), ErrorKind::NotFound);
    }
    sent(hub.resume(guest.with_job("a later job"), &id).await);
}

#[derive(Debug)]
struct AccountFromAttribute;

#[async_trait]
impl AuthStrategy for AccountFromAttribute {
    async fn account(&self, caller: &Caller) -> Result<String> {
        Ok(caller.attributes["account"].to_string())
    }

    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        Ok(Credential::default())
    }
}

#[tokio::test]
async fn any_difference_in_the_call_voids_its_approval() {
    let fake = Fake::new();
    let rules = Rules::default().pin(Pin::fixed("*", "id", Pin::caller("id")));
    let connection = fake.clone().with_policy(rules).with_auth(Auth::strategy("own"));
    let (ann, big) = (member("ann").with_role(Role::Admin), 9_007_199_254_740_992_u64);
    let ann =
        ann.with_attribute("id", big).with_attribute("account", 1).with_attribute("filter", "mine");
    let hub = Hub::builder()
        .add("s", connection)
        .auth_strategy("own", AccountFromAttribute)
        .build()
        .unwrap();
    for changed in [
        ann.clone().with_attribute("id", big + 1),
        ann.clone().with_attribute("filter", "all"),
        ann.clone().with_attribute("account", 2),
        ann.clone().with_role(Role::Owner),
        ann.clone().with_tier("pro"),
    ] {
        let id = approved(&hub, &ann).await;
        assert!(hub.resume(changed, &id).await.unwrap_err().message().contains("void"));
        assert_eq!(kind(hub.resume(ann.clone(), &id).await), ErrorKind::Denied);
    }

    let id = approved(&hub, &ann).await;
    fake.offer(vec![operation("put", Risk::Write, json!({"properties": {"id": {}}}))]);
    hub.rediscover(&ann, "s").await.unwrap();
    assert!(hub.resume(ann.clone(), &id).await.unwrap_err().message().contains("void"));
    assert_eq!(fake.calls(), 0);
    sent(hub.resume(ann.clone(), &approved(&hub, &ann).await).await);
}

#[tokio::test]
async fn an_edited_connection_voids_an_approval() {
    let (fake, store) = (Fake::new(), MemoryStore::default());
    let hub = |token| {
        Hub::builder().add("s", fake.clone().with_auth(Auth::bearer(token))).store(store.clone())
    };
    let id = approved(&hub("first").build().unwrap(), &member("ann")).await;
    assert_eq!(
        kind(hub("second").build().unwrap().resume(member("ann"), &id).await),
        ErrorKind::Denied
    );
}

#[tokio::test]
async fn policy_is_checked_again_on_resuming() {
    let fake = Fake::new();
    let (hub, _) = fake.open(Rules::default()).await;
    let id = approved(&hub, &Caller::local()).await;
    hub.switch(&Caller::local(), "s", "put", false).await.unwrap();
    assert_eq!(kind(hub.resume(Caller::local(), &id).await), ErrorKind::Denied);
    assert_eq!(fake.calls(), 0);
}

#[tokio::test]
async fn an_approval_expires() {
    let mut limits = Limits::default();
    limits.approval_timeout_ms = 500;
    let (hub, _) =
        open(Hub::builder().add("s", Connection::new(Fake::new()).with_limits(limits))).await;
    let id = approved(&hub, &member("ann")).await;
    tokio::time::sleep(Duration::from_millis(510)).await;
    assert_eq!(kind(hub.resume(member("ann"), &id).await), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_call_that_never_ran_keeps_its_approval() {
    let fake = Fake::new();
    let (hub, _) = fake.open(Rules::default()).await;
    let id = approved(&hub, &member("ann")).await;
    fake.upstream()
        .script
        .push_back(Err(Error::new(ErrorKind::Unauthorized, "401").before_running()));
    assert_eq!(kind(hub.resume(member("ann"), &id).await), ErrorKind::Unauthorized);
    sent(hub.resume(member("ann"), &id).await);
}

#[tokio::test]
async fn a_crash_after_the_claim_is_an_unknown_outcome_and_no_second_run() {
    let fake = Fake::new();
    fake.upstream().call_time = Duration::from_secs(50);
    let limits = Limits::with_timeout(Duration::from_millis(500));
    let hub = Hub::builder().add("s", fake.clone().with_limits(limits)).build().unwrap();
    let id = approved(&hub, &member("ann")).await;
    let is_sent = async {
        while fake.calls() == 0 {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        result = hub.resume(member("ann"), &id) => panic!("{result:?}"),
        () = is_sent => {}
    }

    assert_eq!(kind(hub.resume(member("ann"), &id).await), ErrorKind::OutcomeUnknown);
    assert_eq!(fake.calls(), 1);
}

#[tokio::test]
async fn a_deep_result_is_kept_and_breaks_no_listing() {
    let (fake, ann) = (Fake::new(), member("ann"));
    let deep = (0..124).fold(json!(1), |inner, _| json!([inner]));
    fake.upstream().script.push_back(Ok(Output::json(deep.clone())));
    let (hub, _) = fake.open(Rules::default()).await;
    let id = approved(&hub, &ann).await;
    for _ in 0..2 {
        assert_eq!(sent(hub.resume(ann.clone(), &id).await), deep);
    }
    assert_eq!(hub.pending(&ann).await.unwrap(), []);
}

#[tokio::test]
async fn the_summary_shows_each_argument_and_cannot_be_forged() {
    let fake = Fake::offering(vec![operation("put", Risk::Write, json!({}))]);
    let (_, tools) = fake.open(Rules::default().class("put", ActionClass::Send)).await;
    let body = json!({"text": "x".repeat(400), "to": "bob\n  cc: \u{1b}[2K\u{202e}é"});
    let summary = waiting(call(&tools, "put", json!({"body": body, "a\nb": 1})).await).summary;
    let expected = [
        "Agent local wants to use s, for local:",
        "put (write, send)",
        r"  a\nb: 1",
        &format!("  body.text: \"{}… and 52 more characters", "x".repeat(349)),
        r#"  body.to: "bob\n  cc: \u001b[2K\u{202e}é""#,
    ];
    assert_eq!(summary, expected.join("\n"));

    let many = (0..25).map(|n| (n.to_string(), n)).collect();
    assert!(waiting(call(&tools, "put", many).await).summary.ends_with("… and 5 more arguments"));

    let to = Vec::from_iter((0..102).map(|n| format!("{n}@example.com")));
    let summary = waiting(call(&tools, "put", json!({"to": to})).await).summary;
    assert!(summary.ends_with("    - \"99@example.com\"\n    … and 2 more items"), "{summary}");
}

#[tokio::test]
async fn neither_arguments_nor_results_can_be_read_or_altered_in_the_store() {
    let (fake, store, ann) = (Fake::new(), MemoryStore::default(), member("ann"));
    let hub = fake.builder(Rules::default()).store(store.clone()).build().unwrap();
    let assert_sealed = async || {
        for (key, record) in store.list("t", "", None, 100).await.unwrap() {
            assert!(!String::from_utf8_lossy(&record.value).contains("a canary"), "{key}");
        }
    };
    let call = ToolCall::new("s__put", json!({"org": "a canary"}));
    let id = waiting(hub.call(ann.clone(), call).await).id;
    assert_sealed().await;
    hub.decide(&ann, &id, Decision::Approve).await.unwrap();

    // An approved record, copied under a second id, would be a second run.
    let (_, record) = store.list("t", "approval/", None, 1).await.unwrap().remove(0);
    assert!(store.put("t", "approval/copy", record, None).await.unwrap());
    assert_eq!(kind(hub.resume(ann.clone(), "copy").await), ErrorKind::Store);

    assert_eq!(sent(hub.resume(ann, &id).await)["org"], "a canary");
    assert_sealed().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_user_has_a_bounded_number_of_waiting_calls() {
    let (mut limits, ann) = (Limits::default(), member("ann"));
    limits.max_waiting_calls = 3;
    let (hub, _) =
        open(Hub::builder().add("s", Connection::new(Fake::new()).with_limits(limits))).await;
    let put = || {
        let (hub, call) = (hub.clone(), ToolCall::new("s__put", json!({})));
        async move { hub.call(member("ann"), call).await }
    };
    let results = join_all((0..20).map(|_| tokio::spawn(put()))).await;
    let (parked, refused): (Vec<_>, Vec<_>) =
        results.into_iter().map(Result::unwrap).partition(Result::is_ok);
    assert!(refused[0].clone().unwrap_err().message().contains("limits.max_waiting_calls"));
    assert_eq!((parked.len(), hub.waiting(&ann).await.unwrap().len()), (3, 3));
    ask(&hub, member("bob")).await;

    // Each way of ending frees a place.
    let ids: Vec<_> = parked.into_iter().map(|it| waiting(it).id).collect();
    hub.decide(&ann, &ids[0], Decision::Deny(None)).await.unwrap();
    hub.decide(&ann, &ids[1], Decision::Approve).await.unwrap();
    sent(hub.resume(ann.clone(), &ids[1]).await);
    assert_eq!(kind(hub.withdraw(&member("bob"), &ids[2]).await), ErrorKind::NotFound);
    hub.withdraw(&ann, &ids[2]).await.unwrap();
    assert_eq!(kind(hub.resume(ann.clone(), &ids[2]).await), ErrorKind::Denied);
    for _ in 0..3 {
        waiting(put().await);
    }
    assert_eq!(kind(put().await), ErrorKind::LimitExceeded);
}
