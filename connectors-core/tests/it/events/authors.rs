//! As whom a handler runs.

use connectors_core::*;
use serde_json::json;

use super::rig::{Rig, admin, member, on};

fn owner() -> Caller {
    member("olga").with_role(Role::Owner)
}

/// The admin `ada` has saved `mail`, with the handler `h`.
async fn saved() -> Rig {
    let rig = Rig::new(EventSettings::default()).await;
    rig.save(&admin(), Access::SharedLocked, on(Handler::code("e", "note"))).await.unwrap();
    rig
}

#[tokio::test(start_paused = true)]
async fn each_handler_runs_as_whoever_last_wrote_it() {
    let mut rig = saved().await;
    rig.work();
    let key = rig.events.issue_key(&owner(), "").await.unwrap().1;
    let second = json!({"event": "e", "action": {"code": "note"}});
    for (id, handlers, users) in [
        ("1", json!({"i": second}), ["ada", "olga"]),
        ("2", json!({"h": {"filter": "$"}}), ["olga", "olga"]),
    ] {
        let patch = json!({"label": id, "events": {"handlers": handlers}});
        rig.hub.connections().patch(&owner(), "mail", &patch).await.unwrap();
        rig.post_with(key.expose(), "mail/e", id, "{}".into()).await;
        assert_eq!(Vec::from_iter(rig.rest().await.into_iter().map(|it| it.caller.user)), users);
        let runs = std::mem::take(&mut rig.notes.lock().runs);
        assert_eq!(Vec::from_iter(runs.into_iter().map(|it| it.0.user)), users);
    }
}

#[tokio::test(start_paused = true)]
async fn an_author_can_lose_standing_and_never_gain_it() {
    let mut rig = saved().await;
    rig.work();
    for (id, now, expected) in [("1", Role::Owner, Role::Admin), ("2", Role::Guest, Role::Guest)] {
        rig.notes.lock().role_now = Some(now);
        rig.events.deliver(&owner(), Delivery::new("mail", "e", id, json!({}))).await.unwrap();
        rig.next().await.result.unwrap();
        assert_eq!(rig.notes.lock().runs.remove(0).0.role, expected);
    }
    rig.notes.lock().has_left = Some("ada");
    rig.events.deliver(&owner(), Delivery::new("mail", "e", "3", json!({}))).await.unwrap();
    assert_eq!(rig.next().await.result.unwrap_err().kind(), ErrorKind::Denied);
    assert!(rig.notes.lock().runs.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_successor_inherits_no_events() {
    let mut rig = saved().await;
    assert_eq!(rig.post("mail/e", "1", &json!({})).await.status, 202);
    rig.hub.connections().disconnect(&admin(), "mail").await.unwrap();
    assert_eq!(rig.post("mail/e", "2", &json!({})).await.status, 404);
    rig.save(&admin(), Access::SharedLocked, on(Handler::code("e", "note"))).await.unwrap();
    rig.work();
    assert!(rig.rest().await.is_empty());
    let dump = rig.dump().await;
    assert!(!dump.contains("event/") && !dump.contains("inbox/"), "{dump}");
}
