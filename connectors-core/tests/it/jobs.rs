//! Jobs that outside clients start.

use std::time::Duration;

use connectors_core::policy::Rules;
use connectors_core::store::{MemoryStore, Store as _};
use connectors_core::*;
use serde_json::json;
use tokio::sync::oneshot;

use crate::fake::{Fake, call, kind, names};

fn member(user: &str) -> Caller {
    Caller::new("local", "helper", user)
}

async fn enabled(builder: HubBuilder) -> Hub {
    let hub = builder.build().unwrap();
    hub.jobs().enable(&Caller::local(), true).await.unwrap();
    hub
}

/// A job that ends when it is told to, and panics if the sender is dropped.
async fn start(hub: &Hub, user: &str, task: &str) -> Result<oneshot::Sender<()>> {
    let (end, ended) = oneshot::channel();
    let run = async |_| {
        ended.await.unwrap();
        Ok(())
    };
    hub.jobs().start(&member(user), task, run).await.map(|_| end)
}

async fn running_after(hub: &Hub, seconds: u64) -> usize {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
    hub.jobs().running(&Caller::local()).await.unwrap().len()
}

#[tokio::test]
async fn the_switch_is_off_at_first_and_an_admins_to_set() {
    let hub = Hub::builder().build().unwrap();
    assert_eq!(kind(start(&hub, "ann", "Work").await), ErrorKind::Denied);
    assert_eq!(kind(hub.jobs().enable(&member("ann"), true).await), ErrorKind::Denied);
    hub.jobs().enable(&Caller::local(), true).await.unwrap();
    assert!(!hub.jobs().is_enabled(&Caller::new("rival", "helper", "ann")).await.unwrap());
    assert_eq!(kind(start(&hub, "ann", " ").await), ErrorKind::InvalidArguments);
}

#[tokio::test(start_paused = true)]
async fn a_full_tenant_is_told_what_runs_until_a_job_ends_or_panics() {
    let store = MemoryStore::default();
    let hub = enabled(Hub::builder().store(store.clone())).await;
    let mut jobs = vec![start(&hub, "bob", "Bob's plan").await.unwrap()];
    for _ in 0..4 {
        jobs.push(start(&hub, "ann", "Two\nlines").await.unwrap());
    }
    let refusal = start(&hub, "ann", "More").await.unwrap_err();
    let message = refusal.message();
    assert_eq!((refusal.kind(), message.lines().count()), (ErrorKind::LimitExceeded, 6));
    assert!(
        message.contains(r"Two\nlines") && message.contains("bob") && !message.contains("plan")
    );
    let records = store.list("local", "", None, 100).await.unwrap();
    assert!(records.iter().all(|(_, it)| !String::from_utf8_lossy(&it.value).contains("Bob's")));

    jobs.pop().unwrap().send(()).unwrap();
    assert_eq!(running_after(&hub, 1).await, 4);
    jobs.clear();
    assert_eq!(running_after(&hub, 1).await, 0);
    assert!(store.list("local", "job", None, 100).await.unwrap().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_job_whose_slot_lapses_goes_on_only_if_there_is_room() {
    let store = MemoryStore::default();
    let hub = enabled(Hub::builder().store(store.clone())).await;
    let lapse = async || {
        for (key, record) in store.list("local", "job-slot/", None, 9).await.unwrap() {
            store.delete("local", &key, record.version).await.unwrap();
        }
    };
    let first = start(&hub, "ann", "Work").await.unwrap();
    lapse().await;
    assert_eq!((running_after(&hub, 60).await, first.is_closed()), (1, false));
    lapse().await;
    let mut others = Vec::new();
    for _ in 0..5 {
        others.push(start(&hub, "bob", "Work").await.unwrap());
    }
    assert_eq!((running_after(&hub, 60).await, first.is_closed()), (5, true));
}

#[tokio::test]
async fn a_job_and_its_delegates_get_no_tool_that_changes_configuration() {
    let builder = Fake::new().builder(Rules::default().changing_configuration("put"));
    let hub = enabled(builder.add("setup", SetupLinks::new("https://app.example.com/"))).await;
    let (tell, told) = oneshot::channel();
    let run = async |job| {
        tell.send(job).unwrap();
        Ok(())
    };
    let id = hub.jobs().start(&Caller::local(), "Work", run).await.unwrap();
    let Job { caller, .. } = told.await.unwrap();
    assert_eq!(caller.job, Some(id));

    assert_eq!(names(&hub.toolset(Caller::local()).await.unwrap()).len(), 4);
    for caller in [caller.delegating_to("other"), caller] {
        let tools = hub.toolset(caller).await.unwrap();
        assert_eq!(names(&tools), ["s__get", "s__drop"]);
        assert_eq!(kind(call(&tools, "put", json!({})).await), ErrorKind::Denied);
    }
}
