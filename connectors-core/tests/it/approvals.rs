use std::time::Duration;

use connectors_core::auth::{Auth, AuthStrategy, Credential};
use connectors_core::policy::*;
use connectors_core::store::{MemoryStore, Store};
use connectors_core::*;
use futures_util::future::join_all;
use serde_json::{Value, json};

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
    let (fake, store) = (Fake::new(), MemoryStore::default());
    fake.upstream().call_time = Duration::from_secs(50);
    let hub = fake.builder(Rules::default()).store(store.clone()).build().unwrap();
    let id = approved(&hub, &member("ann")).await;
    tokio::time::timeout(Duration::from_millis(50), hub.resume(member("ann"), &id))
        .await
        .unwrap_err();

    // Let the claim's time run out.
    let (key, mut record) = store.list("t", "approval/", None, 1).await.unwrap().remove(0);
    let mut stored: Value = serde_json::from_slice(&record.value).unwrap();
    stored["data"]["state"]["running"]["until"] = json!(1);
    record.value = stored.to_string().into();
    assert!(store.put("t", &key, record.clone(), Some(record.version)).await.unwrap());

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
