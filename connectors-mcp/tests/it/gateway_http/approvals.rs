//! Who can approve a call through the gateway, and who cannot.

use super::*;

fn yes() -> Value {
    json!({"action": "accept", "content": {"approve": true}})
}

fn repeated(state: &Value, key: &str, response: Value) -> Value {
    json!({"name": "s__work", "requestState": state, "inputResponses": {key: response}})
}

/// Calls `work`, and gives the result once the approval has had `response`.
async fn respond(peer: &Peer, response: Value) -> Value {
    let mut events = peer.call(work()).await;
    let first = next(&mut events).await;
    assert_has(&first, r#"text: \"sent\""#);
    if peer.session.is_none() {
        return peer.result(repeated(&first["result"]["requestState"], "approval", response)).await;
    }
    assert_eq!(peer.send(reply(&first, response)).await.status(), 202);
    next(&mut events).await["result"].take()
}

#[tokio::test]
async fn only_a_clear_yes_runs_the_call() {
    for revision in [OLD, NEW] {
        for (response, says, runs, waits) in [
            (yes(), "sent", 1, 0),
            (json!({"action": "accept", "content": {"approve": false}}), "denied", 0, 0),
            (json!({"action": "decline", "content": {"approve": true}}), "denied", 0, 0),
            (json!({"action": "accept", "content": {}}), "pending id", 0, 1),
            (json!({"action": "accept", "content": {"approve": "true"}}), "pending id", 0, 1),
            (json!({"action": "cancel"}), "pending id", 0, 1),
        ] {
            let fake = Fake::new(NEW);
            let hub = hub_of(&fake).await;
            let peer = Peer::new(&service(&Gateway::new(hub.clone())), revision).await;
            assert_has(&respond(&peer, response).await["content"], says);
            assert_eq!(fake.count("work"), runs);
            assert_eq!(hub.pending(&caller("ann")).await.unwrap().len(), waits);
        }
    }
}

#[tokio::test]
async fn a_client_that_may_not_approve_gets_the_pending_id_and_cannot_use_it() {
    let forms = json!({"elicitation": {}});
    for revision in [OLD, NEW] {
        for (user, capabilities, in_client) in [
            ("ann", json!({}), true),
            ("ann", json!({"elicitation": {"url": {}}}), true),
            ("ann", forms.clone(), false),
            ("guest", forms.clone(), true),
        ] {
            let fake = Fake::new(NEW);
            let hub = hub_of(&fake).await;
            let service = service(&Gateway::new(hub.clone()).approve_in_client(in_client));
            let peer = Peer::with(&service, revision, user, capabilities).await;
            let result = peer.result(work()).await;
            let id = hub.pending(&caller("admin")).await.unwrap().remove(0).id;
            assert_has(&result["content"], &id);
            for key in ["approval", "question"] {
                assert_eq!(peer.result(repeated(&json!(id), key, yes())).await["isError"], true);
            }
            assert_eq!(fake.count("work"), 0);
        }
    }
}

#[tokio::test]
async fn a_pending_id_is_its_callers_alone_and_runs_once_on_any_replica() {
    let fake = Fake::new(NEW);
    let gateway = Gateway::new(hub_of(&fake).await);
    let ann = Peer::new(&service(&gateway), NEW).await;
    let state = ann.result(work()).await["requestState"].take();
    for user in ["bob", "admin"] {
        let other = Peer { user, ..ann.clone() };
        assert_eq!(other.result(repeated(&state, "approval", yes())).await["isError"], true);
    }
    // What a model writes ends up among the arguments.
    let by_model = json!({"name": "s__work", "arguments": repeated(&state, "approval", yes())});
    assert_eq!(ann.result(by_model).await["resultType"], "input_required");
    assert_eq!(fake.count("work"), 0);

    for _ in 0..2 {
        let elsewhere = Peer { service: service(&gateway), ..ann.clone() };
        assert_has(elsewhere.result(repeated(&state, "approval", yes())).await, "sent");
    }
    assert_eq!(fake.count("work"), 1);
}

#[tokio::test]
async fn an_answer_in_mid_call_counts_only_from_its_session_on_its_replica() {
    let fake = Fake::new(NEW);
    let gateway = Gateway::new(hub_of(&fake).await);
    let here = service(&gateway);
    let ann = Peer::new(&here, OLD).await;
    let mut events = ann.call(work()).await;
    let approval = reply(&next(&mut events).await, yes());
    for (other, status) in [
        (Peer { user: "admin", ..ann.clone() }, 404),
        (Peer::with(&here, OLD, "admin", json!({})).await, 400),
        (Peer::new(&here, OLD).await, 400),
        (Peer { service: service(&gateway), ..ann.clone() }, 400),
    ] {
        assert_eq!(other.send(approval.clone()).await.status(), status);
    }
    ann.send(approval).await;
    assert_has(next(&mut events).await, "sent");
}

#[tokio::test]
async fn cancelling_a_call_takes_back_its_approval() {
    let hub = hub_of(&Fake::new(NEW)).await;
    let ann = Peer::new(&service(&Gateway::new(hub.clone())), OLD).await;
    let mut events = ann.call(work()).await;
    let ask = next(&mut events).await;
    ann.send(notice("notifications/cancelled", json!({"requestId": 1}))).await;
    assert_eq!(next(&mut events).await["params"]["requestId"], ask["id"]);
    assert_eq!(next(&mut events).await, Value::Null);
    eventually("nothing waits", async || hub.pending(&caller("ann")).await.unwrap().is_empty())
        .await;
}
