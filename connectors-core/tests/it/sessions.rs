use std::time::Duration;

use connectors_core::policy::Rules;
use connectors_core::*;
use serde_json::json;
use tokio::time::sleep;

use crate::fake::*;

async fn use_as(hub: &Hub, caller: Caller) {
    sent(call(&hub.toolset(caller).await.unwrap(), "get", json!({})).await);
}

fn child() -> Fake {
    let fake = Fake::new();
    fake.upstream().per_user = true;
    fake
}

#[tokio::test]
async fn sessions_are_kept_by_tenant_and_children_by_user_and_job() {
    for (fake, expected) in [(Fake::new(), 2), (child(), 4)] {
        let hub = fake.builder(Rules::default()).build().unwrap();
        let ann = Caller::new("t", "a", "ann");
        let others =
            [ann.clone().with_job("j"), Caller::new("t", "a", "bob"), Caller::new("u", "a", "ann")];
        for caller in [ann.clone(), ann].into_iter().chain(others) {
            use_as(&hub, caller).await;
        }
        assert_eq!(fake.upstream().built, expected);
        assert_eq!(fake.upstream().dropped, 0, "dropping a toolset ends nothing");
        drop(hub);
        assert_eq!(fake.upstream().dropped, expected);
    }
}

#[tokio::test]
async fn ending_a_job_closes_only_its_children() {
    let fake = child();
    let hub = fake.builder(Rules::default()).build().unwrap();
    for (tenant, job) in [("t", "one"), ("t", "two"), ("u", "one")] {
        use_as(&hub, Caller::new(tenant, "a", "ann").with_job(job)).await;
    }
    hub.end_job("t", "one").await;
    assert_eq!(fake.upstream().closed, 1);
    hub.shutdown().await;
    assert_eq!(fake.upstream().closed, 3);
}

#[tokio::test(start_paused = true)]
async fn an_idle_session_is_closed_and_a_busy_one_is_not() {
    let fake = Fake::new();
    let mut limits = Limits::default();
    limits.idle_timeout_ms = 4000;
    let (_hub, tools) = fake.open_with(limits).await;
    fake.upstream().call_time = Duration::from_secs(30);
    sent(call(&tools, "get", json!({})).await);
    assert_eq!(fake.upstream().closed, 0);
    sleep(Duration::from_secs(6)).await;
    assert_eq!(fake.upstream().closed, 1);
    sent(call(&tools, "get", json!({})).await);
}

#[tokio::test(start_paused = true)]
async fn the_longest_unused_session_makes_room() {
    let fake = child();
    let mut limits = Limits::default();
    limits.max_sessions = 2;
    let (hub, _) = fake.open_with(limits).await;
    for user in ["ann", "bob", "ann", "cy", "ann"] {
        sleep(Duration::from_secs(1)).await;
        use_as(&hub, Caller::new("t", "a", user)).await;
    }
    sleep(Duration::from_secs(1)).await;
    let upstream = fake.upstream();
    assert_eq!((upstream.built, upstream.closed), (4, 1));
}
