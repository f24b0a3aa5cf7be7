//! What the gateway does with a call that waits, for clients of both eras.

use connectors_core::store::MemoryStore;
use connectors_core::{Caller, Hub};
use connectors_mcp::Gateway;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, DuplexStream};

use crate::questions::{asking, form};
use crate::support::*;

/// A client of a gateway.
struct Peer {
    stream: BufReader<DuplexStream>,
    meta: Value,
}

impl Peer {
    /// To a server that asks one question.
    async fn connect(source: &'static str, revision: &str, capabilities: Value) -> Self {
        let hub = Client::new(asking(source, form("Who?"), 1).serve(Wire::Pipe).await).await.hub;
        Self::of(hub, revision, capabilities).await
    }

    async fn of(hub: Hub, revision: &str, capabilities: Value) -> Self {
        let (ours, theirs) = tokio::io::duplex(4096);
        let (input, output) = tokio::io::split(theirs);
        tokio::spawn(async move { Gateway::new(hub).serve(Caller::local(), input, output).await });
        let mut peer = Self { stream: BufReader::new(ours), meta: json!({}) };
        let info = json!({"name": "test", "version": "1"});
        if revision == NEW {
            peer.meta = json!({
                "io.modelcontextprotocol/protocolVersion": NEW,
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": info,
            });
        } else {
            let hello =
                json!({"protocolVersion": OLD, "capabilities": capabilities, "clientInfo": info});
            peer.request("initialize", hello).await;
            peer.send(notice("notifications/initialized", json!({}))).await;
        }
        peer
    }

    async fn send(&mut self, message: Value) {
        self.stream.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn next(&mut self) -> Value {
        let mut line = String::new();
        self.stream.read_line(&mut line).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    async fn request(&mut self, method: &str, mut params: Value) -> Value {
        params["_meta"] = self.meta.clone();
        self.send(json!({"jsonrpc": "2.0", "id": "call", "method": method, "params": params}))
            .await;
        self.next().await
    }

    async fn work(&mut self) -> Value {
        self.request("tools/call", json!({"name": "s__work"})).await
    }
}

fn accepted() -> Value {
    json!({"action": "accept", "content": {"name": "Ann", "age": 7}})
}

#[tokio::test]
async fn an_older_client_is_asked_in_mid_call() {
    for source in [OLD, NEW] {
        let mut peer = Peer::connect(source, OLD, json!({"elicitation": {}})).await;
        let ask = peer.work().await;
        assert_eq!(ask["method"], "elicitation/create", "{ask}");
        assert_eq!(ask["params"]["message"], "s: Who?");
        peer.send(reply(&ask, accepted())).await;
        assert_eq!(peer.next().await["result"]["structuredContent"], accepted());
    }
}

#[tokio::test]
async fn a_stateless_client_repeats_the_call_with_its_answer() {
    for source in [OLD, NEW] {
        let mut peer = Peer::connect(source, NEW, json!({"elicitation": {"form": {}}})).await;
        let asked = peer.work().await["result"].take();
        assert_eq!(asked["inputRequests"]["question"]["params"]["message"], "s: Who?", "{asked}");
        let again = json!({
            "name": "s__work",
            "requestState": asked["requestState"],
            "inputResponses": {"question": accepted()},
        });
        for _ in 0..2 {
            let done = peer.request("tools/call", again.clone()).await;
            assert_eq!(done["result"]["structuredContent"], accepted(), "{done}");
        }
        let forged = json!({"name": "s__work", "requestState": "made-up"});
        assert_eq!(peer.request("tools/call", forged).await["result"]["isError"], true);
    }
}

#[tokio::test]
async fn a_question_that_the_client_cannot_show_is_cancelled() {
    for revision in [OLD, NEW] {
        let result = Peer::connect(OLD, revision, json!({})).await.work().await["result"].take();
        assert_eq!(result["structuredContent"], json!({"action": "cancel"}));
        assert_has(&result["content"], "left unanswered");
    }
}

#[tokio::test]
async fn a_sign_in_is_a_link_and_leaves_no_call_waiting() {
    let [hub, _] = crate::sign_ins::hubs(&Fake::new(NEW), &MemoryStore::default()).await;
    let result = Peer::of(hub.clone(), NEW, json!({})).await.work().await["result"].take();
    assert_eq!(result["isError"], true);
    assert_has(&result["content"], "/authorize?");
    assert_eq!(hub.waiting(&Caller::local()).await.unwrap(), []);
}

#[tokio::test]
async fn a_line_that_is_no_request_is_refused_and_the_session_goes_on() {
    let mut peer = Peer::of(Hub::builder().build().unwrap(), OLD, json!({})).await;
    for (message, why) in [
        (json!("x".repeat(16 << 20)), "past the limit"),
        (json!([notice("ping", json!({}))]), "batches"),
        (json!({"jsonrpc": "2.0", "id": {}, "method": "ping"}), "`id`"),
        (json!({"id": 1, "method": "ping"}), "`jsonrpc`"),
    ] {
        peer.send(message).await;
        assert_has(&peer.next().await["error"], why);
    }
    assert_eq!(peer.request("ping", json!({})).await["result"], json!({}));
}
