//! Sessions, progress and cancellation.

use super::*;

/// Its `echo` reports progress, and never ends.
fn hanging() -> Fake {
    Fake::new(OLD).on("echo", |request| {
        let token = &request["params"]["_meta"]["progressToken"];
        vec![notice("notifications/progress", json!({"progressToken": token, "progress": 1}))]
    })
}

async fn on_a_pipe(fake: &Fake) -> HttpService {
    let hub = Hub::builder().add("s", fake.serve(Wire::Pipe).await).build().unwrap();
    service(&Gateway::new(hub))
}

async fn begin(peer: &Peer) -> Response<ResponseBody> {
    let mut events = peer.call(echo()).await;
    assert_eq!(events.headers()["content-type"], "text/event-stream");
    assert_eq!(next(&mut events).await["params"], json!({"progressToken": "p", "progress": 1.0}));
    events
}

fn cancel() -> Value {
    notice("notifications/cancelled", json!({"requestId": 1}))
}

#[tokio::test]
async fn a_session_works_on_any_replica_and_for_no_other_caller() {
    let fake = Fake::new(NEW);
    let ann = Peer::new(&on_a_pipe(&fake).await, OLD).await;
    let elsewhere = Peer { service: on_a_pipe(&fake).await, ..ann.clone() };
    assert_has(elsewhere.result(echo()).await, "hi");

    assert_eq!(Peer { user: "bob", ..ann.clone() }.call(echo()).await.status(), 404);
    let edited = ann.session.as_ref().map(|id| id.replace(OLD, "2025-06-18"));
    assert_eq!(Peer { session: edited, ..ann }.call(echo()).await.status(), 404);
    assert_eq!(fake.count("echo"), 1);
}

#[tokio::test]
async fn a_stateless_client_cancels_by_hanging_up() {
    let fake = hanging();
    let ann = Peer::new(&on_a_pipe(&fake).await, NEW).await;
    drop(begin(&ann).await);
    fake.sees("notifications/cancelled").await;
}

#[tokio::test]
async fn an_older_client_cancels_by_a_message_in_its_own_session() {
    let fake = hanging();
    let service = on_a_pipe(&fake).await;
    let ann = Peer::new(&service, OLD).await;
    drop(begin(&ann).await);
    Peer::new(&service, OLD).await.send(cancel()).await;
    Peer::with(&service, OLD, "bob", json!({})).await.send(cancel()).await;
    assert_has(next(&mut ann.call(echo()).await).await, "still open");

    ann.send(cancel()).await;
    fake.sees("notifications/cancelled").await;
}

#[tokio::test]
async fn open_requests_are_bounded_for_each_caller() {
    let service = on_a_pipe(&hanging()).await.max_open_requests(2);
    let ann = Peer::new(&service, NEW).await;
    let open = [begin(&ann).await, begin(&ann).await];
    let mut refused = ann.call(echo()).await;
    assert_eq!(refused.status(), 429);
    assert_eq!(refused.headers()["retry-after"], "1");
    assert_has(next(&mut refused).await, "max_open_requests");

    begin(&Peer { user: "bob", ..ann.clone() }).await;
    drop(open);
    begin(&ann).await;
}

#[tokio::test(start_paused = true)]
async fn a_silent_call_keeps_its_response_alive() {
    let fake = Fake::new(NEW).on("echo", |_| Vec::new());
    let mut events = Peer::new(&on_a_pipe(&fake).await, NEW).await.call(echo()).await;
    assert_eq!(events.frame().await.unwrap().unwrap().into_data().unwrap(), ":\n\n");
}

#[tokio::test]
async fn tools_are_listed_as_the_revision_allows() {
    let fake = Fake::new(NEW);
    let mut odd = tool("odd");
    odd["inputSchema"]["properties"]["text"]["x-mcp-header"] = "Text".into();
    odd["outputSchema"] = json!({"type": "array"});
    *fake.tools.lock() = vec![odd];
    let service = on_a_pipe(&fake).await;
    for revision in [OLD, NEW] {
        let mut response =
            Peer::new(&service, revision).await.request("tools/list", json!({})).await;
        let listed = next(&mut response).await["result"].take();
        assert_eq!(
            listed["tools"][0]["inputSchema"]["properties"]["text"],
            json!({"type": "string"})
        );
        assert_eq!(listed["tools"][0]["outputSchema"].is_object(), revision == NEW);
        assert_eq!(listed["cacheScope"] == "private", revision == NEW);
    }
}
