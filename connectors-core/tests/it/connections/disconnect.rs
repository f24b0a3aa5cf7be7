use std::sync::Arc;

use connectors_core::*;
use parking_lot::Mutex;
use serde_json::json;

use super::rig::*;

/// Nothing is left but the roster's last word and empty wallets.
async fn assert_cleared(rig: &Rig) {
    for (key, record) in rig.records().await {
        let text = String::from_utf8_lossy(&record.value);
        assert!(key.starts_with("roster/") || text.contains(r#""accounts":[]"#), "{key} {text}");
    }
}

#[tokio::test]
async fn a_disconnect_is_final_and_stops_the_next_call_on_another_replica() {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::SharedLocked, "team").await;
    let put = rig.two.call(admin(), ToolCall::new("mail__put", json!({}))).await;
    let id = waiting(put).id;
    rig.two.decide(&admin(), &id, Decision::Approve).await.unwrap();
    rig.one.call(admin(), ToolCall::new("mail__get", json!({}))).await.unwrap();
    let closed = *rig.kind.closed.lock();

    rig.one.connections().disconnect(&admin(), "mail").await.unwrap();
    assert_eq!(*rig.kind.closed.lock(), closed + 1);
    assert_eq!(kind(rig.acts_as(&admin()).await), ErrorKind::UnknownTool);
    let row = rig.listed(&admin()).await.remove(0);
    assert_eq!((row.status, row.remedy), (Status::Disconnected, Some("create a new connection")));
    assert_eq!(kind(rig.patch(&admin(), json!({"enabled": true})).await), ErrorKind::NotFound);
    assert_eq!(kind(rig.connect(&admin(), "team").await), ErrorKind::NotFound);

    // A successor takes the slug, and inherits no approval.
    assert_eq!(rig.save(&admin(), Access::SharedLocked, "next").await.slug, "mail");
    assert_eq!(rig.acts_as(&admin()).await.unwrap(), "next");
    assert_eq!(kind(rig.two.resume(admin(), &id).await), ErrorKind::Denied);
}

#[tokio::test]
async fn the_hosts_hook_runs_first_and_can_stop_it() {
    #[derive(Clone, Default)]
    struct Scheduler(Arc<Mutex<Vec<String>>>);
    #[async_trait]
    impl Lifecycle for Scheduler {
        async fn before_disconnect(&self, _: &Caller, slug: &str) -> Result<()> {
            let mut paused = self.0.lock();
            paused.push(slug.to_owned());
            (paused.len() > 1).then_some(()).ok_or(Error::new(ErrorKind::Unavailable, "busy"))
        }
    }
    let scheduler = Scheduler::default();
    let rig = Rig::with(|builder, _| builder.lifecycle(scheduler.clone())).await;
    rig.save(&admin(), Access::SharedLocked, "team").await;
    let (before, connections) = (rig.records().await, rig.one.connections());
    assert_eq!(kind(connections.disconnect(&admin(), "mail").await), ErrorKind::Unavailable);
    assert_eq!(rig.records().await, before);
    for _ in 0..2 {
        connections.disconnect(&admin(), "mail").await.unwrap();
    }
    assert_eq!(*scheduler.0.lock(), ["mail", "mail"]);
}

#[tokio::test]
async fn it_can_be_repeated_after_a_crash_at_any_write() {
    for writes in 0.. {
        let (rig, bob) = (Rig::new().await, member("bob"));
        rig.save(&admin(), Access::PerUser, "ada").await;
        rig.connect(&bob, "bob").await.unwrap();
        rig.one.switch(&admin(), "mail", "drop", false).await.unwrap();
        rig.store.crash_after(writes);
        let first = rig.one.connections().disconnect(&admin(), "mail").await;
        rig.store.crash_after(None);
        assert_eq!(rig.acts_as(&bob).await.is_ok(), writes == 0);
        rig.two.connections().disconnect(&admin(), "mail").await.unwrap();
        assert_cleared(&rig).await;
        if first.is_ok() {
            assert!(writes > 10, "only {writes} places to crash");
            break;
        }
    }
}

#[tokio::test]
async fn a_disconnect_that_was_cut_short_keeps_its_slug() {
    let rig = Rig::new().await;
    rig.save(&admin(), Access::SharedLocked, "old").await;
    rig.store.crash_after(1);
    assert_eq!(kind(rig.one.connections().disconnect(&admin(), "mail").await), ErrorKind::Store);
    rig.store.crash_after(None);
    assert_eq!(rig.save(&admin(), Access::SharedLocked, "new").await.slug, "mail_2");
    rig.two.connections().disconnect(&admin(), "mail").await.unwrap();
    assert_eq!(rig.call(&admin(), "mail_2__get", json!({})).await.unwrap(), "new");
    assert_eq!(rig.count("credential/").await, 1);
}

#[tokio::test]
async fn it_finds_an_account_whose_connecting_crashed() {
    for writes in 0.. {
        let rig = Rig::new().await;
        rig.save(&admin(), Access::PerUser, "ada").await;
        rig.store.crash_after(writes);
        let connected = rig.connect(&member("bob"), "bob").await;
        rig.store.crash_after(None);
        rig.two.connections().disconnect(&admin(), "mail").await.unwrap();
        assert_cleared(&rig).await;
        if connected.is_ok() {
            break;
        }
    }
}

#[tokio::test]
async fn an_account_that_is_connected_meanwhile_is_not_left_behind() {
    let (rig, bob, ada) = (Rig::new().await, member("bob"), admin());
    for head_start in 0..30 {
        rig.save(&ada, Access::PerUser, "ada").await;
        let disconnect = async {
            for _ in 0..head_start {
                tokio::task::yield_now().await;
            }
            rig.two.connections().disconnect(&ada, "mail").await
        };
        tokio::join!(rig.connect(&bob, "bob"), disconnect).1.unwrap();
        assert_cleared(&rig).await;
    }
}
