//! Keys, bodies, repeats and budgets.

use connectors_core::*;
use http::Request;
use serde_json::json;

use super::rig::{Rig, admin, editor, member, on};

fn ping() -> EventSettings {
    on(Handler::code("ping", "note"))
}

#[tokio::test(start_paused = true)]
async fn a_repeated_delivery_runs_and_is_charged_once() {
    let mut rig = Rig::new(ping()).await;
    let first = rig.post("s/ping", "1", &json!({})).await;
    assert_eq!((first.status, first.body), (202, json!({"status": "queued"})));
    assert_eq!(rig.post("s/ping", "1", &json!({})).await.body["status"], "repeated");
    assert_eq!(rig.post("s/Ping", "2", &json!({})).await.body["status"], "unhandled");
    rig.work();
    assert_eq!(rig.rest().await.len(), 1);
    assert_eq!(rig.post("s/ping", "1", &json!({})).await.body["status"], "repeated");
    assert_eq!(rig.rest().await.len(), 0);
    assert_eq!(rig.notes.lock().charged, ["1", "2"]);
}

#[tokio::test(start_paused = true)]
async fn racing_repeats_and_racing_workers_run_each_event_once() {
    let mut rig = Rig::new(ping()).await;
    let _workers = (rig.work(), tokio::spawn(rig.events.run()));
    let (ids, payload) = (Vec::from_iter((0..80).map(|n| (n / 2).to_string())), json!({}));
    let posts =
        futures_util::future::join_all(ids.iter().map(|id| rig.post("s/ping", id, &payload)));
    assert!(posts.await.iter().all(|reply| reply.status == 202));
    let mut handled =
        Vec::from_iter(rig.rest().await.iter().map(|it| it.id.parse::<u32>().unwrap()));
    handled.sort_unstable();
    assert_eq!(handled, Vec::from_iter(0..40));
}

#[tokio::test]
async fn the_store_holds_neither_the_key_nor_the_payload() {
    let rig = Rig::new(ping()).await;
    assert_eq!(rig.post("s/ping", "delivery-7", &json!("a private letter")).await.status, 202);
    let dump = rig.dump().await;
    assert!(dump.contains("event/s/helper/") && dump.contains("webhook-key/helper/"), "{dump}");
    for secret in [rig.key.rsplit('.').next().unwrap(), "private letter", "delivery-7"] {
        assert!(!dump.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn keys_are_listed_and_revoked() {
    let rig = Rig::new(ping()).await;
    let (own, _) = rig.events.issue_key(&editor("eve"), "mine").await.unwrap();
    let refusal = rig.events.issue_key(&member("max"), "no").await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Denied);
    assert_eq!(rig.events.keys(&editor("eve")).await.unwrap(), [own]);
    let all = rig.events.keys(&admin()).await.unwrap();
    assert_eq!(all.len(), 2);

    let id = &all.iter().find(|key| key.label == "ci").unwrap().id;
    let refusal = rig.events.revoke_key(&editor("eve"), id).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::NotFound);
    assert_eq!(rig.post("s/ping", "1", &json!({})).await.status, 202);
    rig.events.revoke_key(&admin(), id).await.unwrap();
    let reply = rig.post("s/ping", "2", &json!({})).await;
    assert_eq!(reply.status, 401);
    assert_eq!(reply.headers["www-authenticate"], "Bearer");
}

#[tokio::test]
async fn a_key_reaches_only_what_its_issuer_may_edit() {
    let rig = Rig::new(ping()).await;
    rig.save(&editor("eve"), Access::Private, ping()).await.unwrap();
    let key_of = async |person: Caller| rig.events.issue_key(&person, "").await.unwrap().1;
    let status = async |key: &str, path| rig.post_with(key, path, "1", String::new()).await.status;
    let eves = key_of(editor("eve")).await;
    assert_eq!(status(eves.expose(), "mail/ping").await, 202);
    assert_eq!(status(eves.expose(), "s/ping").await, 404);
    assert_eq!(status(&rig.key, "mail/ping").await, 404);
    let other_agents = key_of(Caller::new("acme", "other", "eve").with_role(Role::Admin)).await;
    assert_eq!(status(other_agents.expose(), "mail/ping").await, 404);
    rig.notes.lock().has_left = Some("eve");
    assert_eq!(status(eves.expose(), "mail/ping").await, 401);
}

#[tokio::test]
async fn bad_requests_are_refused_and_cost_nothing() {
    let mut settings = ping();
    settings.max_payload_bytes = 200;
    let rig = Rig::new(settings).await;
    let deep = "[".repeat(70) + &"]".repeat(70);
    for (key, path, id, body, status, words) in [
        ("", "s/ping", "1", "{}", 401, "key"),
        ("whk.!.!.!", "s/ping", "1", "{}", 401, "unknown"),
        (&format!("{}x", rig.key), "s/ping", "1", "{}", 401, "unknown"),
        (&rig.key, "s", "1", "{}", 404, "/CONNECTION/EVENT"),
        (&rig.key, "setop/ping", "1", "{}", 404, "no connection `setop`"),
        (&rig.key, "s/", "1", "{}", 400, "1 to 256 bytes"),
        (&rig.key, "s/ping", &"1".repeat(257), "{}", 400, "1 to 256 bytes"),
        (&rig.key, "s/ping", "1", "a=b", 400, "not JSON"),
        (&rig.key, "s/ping", "1", &" ".repeat(201), 413, "events.max_payload_bytes"),
        (&rig.key, "s/ping", "1", &deep, 413, "limits.max_depth"),
    ] {
        let reply = rig.post_with(key, path, id, body.to_owned()).await;
        let error = reply.body["error"].as_str().unwrap();
        assert!(
            reply.status == status && error.contains(words),
            "{path}: {} {error}",
            reply.status
        );
        assert!(!error.contains("setup"));
    }
    assert_eq!(rig.send(Request::get("/events/s/ping").body("".into()).unwrap()).await.status, 405);
    assert!(rig.notes.lock().charged.is_empty());
}

#[tokio::test]
async fn the_other_headers_serve_too() {
    let rig = Rig::new(on(Handler::code("issues/opened now", "note"))).await;
    for status in ["queued", "repeated"] {
        let request = Request::post("/events/s/issues/opened%20now").header("webhook-id", "7");
        let request = request.header("x-api-key", &rig.key).body("".into()).unwrap();
        assert_eq!(rig.send(request).await.body["status"], status);
    }
}

#[tokio::test]
async fn each_budget_answers_429_with_the_wait() {
    for (limit, longest) in [("max_per_minute", 60), ("max_per_day", 86_400), ("max_waiting", 30)] {
        let mut settings = json!(ping());
        settings[limit] = json!(2);
        let rig = Rig::new(serde_json::from_value(settings).unwrap()).await;
        rig.save(&admin(), Access::SharedLocked, ping()).await.unwrap();
        for id in ["1", "2", "2"] {
            assert_eq!(rig.post("s/ping", id, &json!({})).await.status, 202);
        }
        let reply = rig.post("s/ping", "3", &json!({})).await;
        assert_eq!(reply.status, 429);
        assert!(reply.body["error"].as_str().unwrap().contains(limit));
        let wait: u64 = reply.headers["retry-after"].to_str().unwrap().parse().unwrap();
        assert!((longest / 2..=longest).contains(&wait), "{limit}: {wait}");
        assert_eq!(rig.post("mail/ping", "3", &json!({})).await.status, 202);
    }
}

#[tokio::test(start_paused = true)]
async fn an_event_that_the_host_refuses_is_not_stored() {
    let mut rig = Rig::new(ping()).await;
    rig.notes.lock().refusal = Some(Error::new(ErrorKind::Denied, "out of credit"));
    let reply = rig.post("s/ping", "1", &json!({})).await;
    assert_eq!((reply.status, reply.body), (403, json!({"error": "out of credit"})));
    rig.work();
    assert!(rig.rest().await.is_empty());
    rig.notes.lock().refusal = None;
    assert_eq!(rig.post("s/ping", "1", &json!({})).await.body["status"], "queued");
}
