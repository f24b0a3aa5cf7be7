//! A crash at each write, of the replica that takes an event and of the one that runs it.

use std::time::Duration;

use connectors_core::store::Store;
use connectors_core::*;
use serde_json::json;

use super::rig::{Rig, admin, until};

async fn two_writes() -> Rig {
    let put = |id| Handler::call("e", "s__put", json!({ "id": id }));
    let rig = Rig::new(EventSettings::default().handler("a", put(1)).handler("b", put(2))).await;
    rig.hub.toolset(admin()).await.unwrap();
    rig
}

#[tokio::test(start_paused = true)]
async fn an_event_is_acknowledged_only_once_it_is_sure_to_run() {
    let mut statuses = Vec::new();
    for writes in 0..5 {
        let mut rig = two_writes().await;
        rig.store.crash_after(writes);
        let status = rig.post("s/e", "1", &json!({})).await.status;
        rig.store.crash_after(None);
        if status != 202 {
            assert_eq!(rig.post("s/e", "1", &json!({})).await.status, 202);
        }
        let worker = rig.work();
        assert_eq!((rig.rest().await.len(), rig.fake.calls()), (2, 2), "after {writes} writes");
        worker.abort();
        statuses.push(status);
    }
    assert_eq!(statuses, [503, 503, 503, 503, 202]);
}

#[tokio::test(start_paused = true)]
async fn another_replica_finishes_an_event_and_repeats_no_write() {
    for writes in 0..10 {
        let mut rig = two_writes().await;
        rig.post("s/e", "1", &json!({})).await;
        rig.store.crash_after(writes);
        let dying = tokio::spawn(rig.events.run());
        tokio::time::sleep(Duration::from_secs(2)).await;
        dying.abort();
        dying.await.unwrap_err();
        rig.store.crash_after(None);
        // The store's clock is not paused, so the test has the leases expire.
        for (key, record) in rig.store.list("", "lease/", None, 10).await.unwrap() {
            rig.store.delete("", &key, record.version).await.unwrap();
        }
        let worker = rig.work();
        rig.rest().await;
        worker.abort();
        let calls = [json!(["put", {"id": 1}]), json!(["put", {"id": 2}])];
        assert_eq!(rig.fake.upstream().calls, calls, "after {writes} writes");
    }
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_was_cut_short_is_reported_as_unknown() {
    let mut rig = two_writes().await;
    rig.fake.upstream().call_time = Duration::from_secs(5);
    rig.post("s/e", "1", &json!({})).await;
    let dying = tokio::spawn(rig.events.run());
    until(async || rig.fake.calls() == 1).await;
    dying.abort();
    rig.work();
    let handled = rig.rest().await;
    let kinds = handled.iter().map(|it| (&*it.handler, it.result.as_ref().err().map(Error::kind)));
    assert_eq!(Vec::from_iter(kinds), [("a", Some(ErrorKind::OutcomeUnknown)), ("b", None)]);
    assert_eq!(rig.fake.calls(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_slow_handler_keeps_its_lease() {
    let mut rig = two_writes().await;
    rig.fake.upstream().call_time = Duration::from_secs(50);
    rig.post("s/e", "1", &json!({})).await;
    let _workers = (rig.work(), tokio::spawn(rig.events.run()));
    assert!(rig.next().await.result.is_ok() && rig.next().await.result.is_ok());
    assert_eq!(rig.fake.calls(), 2);
}
