//! Listeners, on every transport and in each era.

use std::sync::Arc;

use connectors_core::store::{Key, Keys, MemoryStore};
use connectors_core::*;
use connectors_mcp::McpFactory;
use http::StatusCode;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::{
    Fake, HANG_UP, NEW, OLD, WAYS, Wire, assert_has, eventually, loopback, notice, reply, tool,
};

const UPDATED: &str = "notifications/resources/updated";
const URI: &str = "file:///log";

#[derive(Default)]
struct Notes {
    subscribed: usize,
    errors: Vec<Error>,
    payloads: Vec<Value>,
    held: Vec<Changes>,
}

#[derive(Clone, Default)]
struct Host(Arc<Mutex<Notes>>);

#[async_trait]
impl EventHost for Host {
    async fn run_code(&self, _: &str, _: &Caller, delivery: &Delivery) -> Result<()> {
        self.0.lock().payloads.push(delivery.payload.clone());
        Ok(())
    }

    fn listening(&self, _: &Caller, _: &str, state: &Result<()>) {
        match state {
            Ok(()) => self.0.lock().subscribed += 1,
            Err(error) => self.0.lock().errors.push(error.clone()),
        }
    }

    fn held_back(&self, _: &Caller, _: &str, changes: &Changes) {
        self.0.lock().held.push(changes.clone());
    }
}

impl Host {
    async fn until(&self, what: &str, is_so: impl Fn(&Notes) -> bool) {
        eventually(what, async || is_so(&self.0.lock())).await;
    }

    async fn first_error(&self) -> Error {
        self.until("the listener failed", |it| !it.errors.is_empty()).await;
        self.0.lock().errors[0].clone()
    }
}

fn tagged(request: &Value, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({"io.modelcontextprotocol/subscriptionId": request["id"]});
    notice(method, params)
}

fn server(revision: &'static str) -> Fake {
    Fake::new(revision).answers("resources/subscribe", json!({})).on("subscriptions/listen", |it| {
        vec![tagged(it, "notifications/subscriptions/acknowledged", it["params"].clone())]
    })
}

fn watching(source: impl Into<Connection>) -> Connection {
    let settings = EventSettings::default().resource(URI).handler("h", Handler::code(UPDATED, "h"));
    source.into().with_events(settings)
}

async fn listen(connection: Connection) -> (Host, Events) {
    let hub = Hub::builder().network(loopback()).add("s", connection).build().unwrap();
    let host = Host::default();
    let events = hub.events(host.clone());
    tokio::spawn(events.run());
    events.listen(&Caller::local(), "s").await.unwrap();
    (host, events)
}

#[tokio::test]
async fn an_update_fires_a_handler_and_does_again_after_a_break() {
    let ways = WAYS.map(async |(wire, revision)| {
        let fake = server(revision);
        let (host, _events) = listen(watching(fake.serve(wire).await)).await;
        for round in 1..=2 {
            host.until("it is subscribed", |it| it.subscribed >= round).await;
            fake.push(notice(UPDATED, json!({"uri": "file:///other"}))).await;
            fake.push(notice(UPDATED, json!({"uri": URI, "round": round}))).await;
            let payload = json!({"uri": URI, "round": round});
            host.until("the handler ran", |it| it.payloads.contains(&payload)).await;
            fake.forget();
            fake.push(HANG_UP).await;
        }
        assert!(host.0.lock().payloads.iter().all(|it| it["uri"] == URI));
        let asked = match revision {
            OLD => fake.seen("resources/subscribe")[0]["params"]["uri"].clone(),
            _ => fake.seen("subscriptions/listen")[1]["params"]["notifications"]
                ["resourceSubscriptions"][0]
                .clone(),
        };
        assert_eq!(asked, URI);
    });
    futures_util::future::join_all(ways).await;
}

#[tokio::test]
async fn a_changed_tool_list_tells_the_host_what_is_held_back() {
    for revision in [OLD, NEW] {
        let fake = server(revision);
        let (host, _events) = listen(fake.serve(Wire::Pipe).await.into()).await;
        host.until("it is subscribed", |it| it.subscribed == 1).await;
        fake.tools.lock().push(tool("wipe"));
        fake.push(notice("notifications/tools/list_changed", json!({}))).await;
        host.until("the host is told", |it| !it.held.is_empty()).await;
        assert_eq!(host.0.lock().held[0].to_string(), "new: wipe");
    }
}

#[tokio::test]
async fn a_server_without_tools_is_listened_to() {
    let fake = server(OLD);
    fake.tools.lock().clear();
    let (host, _events) = listen(watching(fake.serve(Wire::Pipe).await)).await;
    host.until("it is subscribed", |it| it.subscribed == 1).await;
}

#[tokio::test]
async fn the_host_hears_why_a_subscription_fails() {
    let nothing = |it: &Value| {
        vec![tagged(it, "notifications/subscriptions/acknowledged", json!({"notifications": {}}))]
    };
    for (fake, wire, words) in [
        (Fake::new(OLD), Wire::Pipe, "refused a subscription to `file:///log`"),
        (Fake::new(NEW).on("subscriptions/listen", nothing), Wire::Pipe, "does not offer"),
        (
            server(OLD).intercept("GET", |_| Some(StatusCode::METHOD_NOT_ALLOWED)),
            Wire::Json,
            "stream of notifications is closed",
        ),
    ] {
        let (host, _events) = listen(watching(fake.serve(wire).await)).await;
        assert_has(host.first_error().await, words);
    }
}

#[tokio::test]
async fn a_credential_is_scrubbed_and_an_oversized_notice_is_dropped() {
    let fake = server(OLD);
    let mut connection = watching(fake.serve(Wire::Json).await);
    connection.events.max_payload_bytes = 100;
    let (host, _events) =
        listen(connection.with_auth(auth::Auth::bearer("the-secret-token"))).await;
    host.until("it is subscribed", |it| it.subscribed == 1).await;
    fake.push(notice(UPDATED, json!({"uri": URI, "title": "x".repeat(100)}))).await;
    fake.push(notice(UPDATED, json!({"uri": URI, "title": "the-secret-token"}))).await;
    host.until("the handler ran", |it| !it.payloads.is_empty()).await;
    assert_eq!(host.0.lock().payloads, [json!({"uri": URI, "title": "[redacted]"})]);
    assert_has(host.first_error().await, "events.max_payload_bytes");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_keeps_hanging_up_is_tried_less_often_and_never_given_up() {
    let fake = server(OLD).on("resources/subscribe", |it| vec![reply(it, json!({})), HANG_UP]);
    let _listener = listen(watching(fake.serve(Wire::Pipe).await)).await;
    tokio::time::sleep(std::time::Duration::from_secs(600)).await;
    // Seven waits that double, and then each is between half a minute and a whole one.
    let count = fake.count("resources/subscribe");
    assert!((15..=28).contains(&count), "{count}");
}

#[tokio::test]
async fn one_replica_listens_at_a_time_until_the_disconnect() {
    let (fake, store, key) = (server(NEW), MemoryStore::default(), Key::generate().unwrap());
    let [(hub, one, first), (_, two, second)] = [(); 2].map(|()| {
        let builder = Hub::builder().store(store.clone()).keyring(Keys::new(key.clone()));
        let builder = builder.network(loopback().allow_for_tenants());
        let hub = builder.factories([Arc::new(McpFactory::default()) as _]).build().unwrap();
        let host = Host::default();
        (hub.clone(), hub.events(host.clone()), host)
    });
    let (admin, mcp) = (Caller::local(), fake.serve(Wire::Json).await);
    let connection = watching(mcp).with_access(Access::SharedLocked).with_label("s");
    hub.connections().create(&admin, connection).await.unwrap();
    let member = admin.clone().with_role(Role::Member);
    assert_eq!(one.listen(&member, "s").await.unwrap_err().kind(), ErrorKind::Denied);

    one.listen(&admin, "s").await.unwrap();
    let running = tokio::spawn(one.run());
    first.until("the first listens", |it| it.subscribed == 1).await;
    tokio::spawn(two.run());
    two.deliver(&admin, Delivery::new("s", UPDATED, "1", json!({}))).await.unwrap();
    eventually("both have looked", async || {
        [&first, &second].iter().any(|it| !it.0.lock().payloads.is_empty())
    })
    .await;
    assert_eq!(second.0.lock().subscribed, 0);

    running.abort();
    hub.shutdown().await;
    second.until("the second takes over", |it| it.subscribed == 1).await;
    let streams = fake.open_streams();
    hub.connections().disconnect(&admin, "s").await.unwrap();
    let is_flagged =
        async || !store::Store::list(&store, "", "listening/", None, 1).await.unwrap().is_empty();
    eventually("the listener ends", async || !is_flagged().await).await;
    eventually("its stream closes", async || fake.open_streams() < streams).await;
}

#[tokio::test(start_paused = true)]
async fn a_listener_can_be_stopped() {
    let fake = server(NEW);
    let (host, events) = listen(watching(fake.serve(Wire::Pipe).await)).await;
    host.until("it is subscribed", |it| it.subscribed == 1).await;
    events.stop_listening(&Caller::local(), "s").await.unwrap();
    let cancelled = fake.sees("notifications/cancelled").await;
    assert_eq!(cancelled["params"]["requestId"], fake.seen("subscriptions/listen")[1]["id"]);
}
