//! A small MCP server on loopback, which remembers what it was sent.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse as _, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::issuer;
use crate::project::soon;

type Received = Arc<watch::Sender<Vec<Value>>>;

pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    received: Received,
}

impl Server {
    pub(crate) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, received) = (listener.local_addr().unwrap(), Received::default());
        let app = Router::new().route("/mcp", post(answer)).with_state(Arc::clone(&received));
        let app = app.clone().merge(issuer::guarding(app, address));
        tokio::spawn(axum::serve(listener, app).into_future());
        Self { address, received }
    }

    /// The parameters of each message with this method.
    pub(crate) fn received(&self, method: &str) -> Vec<Value> {
        let all = self.received.borrow();
        all.iter().filter(|it| it["method"] == method).map(|it| it["params"].clone()).collect()
    }

    pub(crate) async fn wait_for(&self, method: &str) {
        let mut received = self.received.subscribe();
        soon(received.wait_for(|all| all.iter().any(|it| it["method"] == method))).await.unwrap();
    }
}

/// One of each kind of content.
pub(crate) fn media() -> Value {
    json!([
        {"type": "text", "text": "t", "annotations": {"audience": ["user"]}},
        {"type": "image", "data": "aQ==", "mimeType": "image/png"},
        {"type": "resource", "resource": {"uri": "file:///a", "blob": "Yg=="}},
        {"type": "audio", "data": "YQ==", "mimeType": "audio/wav"},
        {"type": "resource_link", "uri": "file:///b", "name": "b", "size": 1},
    ])
}

/// After an echo of `change`, the tool `fail` is described differently.
fn tools(received: &[Value]) -> Value {
    let has_changed = received.iter().any(|it| it["params"]["arguments"]["text"] == "change");
    let tool = |name: &str| {
        let more = if has_changed && name == "fail" { "News." } else { "More about it." };
        json!({
            "name": name,
            "description": format!("The {name} tool.\n{more}"),
            "inputSchema": {
                "type": "object",
                "properties": {"text": {"type": "string"}, "owner": {"type": "string"}},
            },
            "annotations": {"readOnlyHint": name != "save"},
        })
    };
    json!({"tools": (["echo", "save", "fail", "media", "steps", "hang", "leak"].map(tool))})
}

async fn answer(
    State(received): State<Received>,
    uri: Uri,
    headers: HeaderMap,
    Json(message): Json<Value>,
) -> Response {
    received.send_modify(|all| all.push(message.clone()));
    let Some(id) = message.get("method").and(message.get("id")) else {
        return StatusCode::ACCEPTED.into_response();
    };
    let reply = |key: &str, value: Value| json!({"jsonrpc": "2.0", "id": id, key: value});
    let text = |text: &str| json!({"content": [{"type": "text", "text": text}]});
    let params = &message["params"];
    let progress = |done: u32, message: &str| {
        let token = &params["_meta"]["progressToken"];
        let params =
            json!({"progressToken": token, "progress": done, "total": 2, "message": message});
        json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})
    };
    let result = match (message["method"].as_str().unwrap(), params["name"].as_str()) {
        ("initialize", _) => json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "test", "version": "1"},
        }),
        ("tools/list", _) => tools(&received.borrow()),
        (_, Some("echo")) if params["arguments"]["text"] == "ask" => {
            return ask(&received, id.clone());
        }
        (_, Some("echo" | "save")) => text(params["arguments"]["text"].as_str().unwrap_or("none")),
        (_, Some("fail")) => json!({"isError": true, "content": text("no such order")["content"]}),
        (_, Some("media")) => json!({"content": media(), "structuredContent": {"n": 1}}),
        (_, Some("steps")) => {
            return events(&[
                progress(1, "one"),
                progress(2, "two"),
                reply("result", text("done")),
            ]);
        }
        (_, Some("hang")) => return events(&[progress(1, "started")]),
        (_, Some("leak")) => {
            let request = format!("{uri} {headers:?}");
            return events(&[progress(1, &request), reply("result", text(&request))]);
        }
        _ => {
            let error = json!({"code": -32601, "message": "no such method"});
            return Json(reply("error", error)).into_response();
        }
    };
    Json(reply("result", result)).into_response()
}

/// Puts a question in mid-call, and gives the reply to it as the result.
fn ask(received: &Received, call: Value) -> Response {
    let (id, mut received) = (received.borrow().len() + 1000, received.subscribe());
    let schema = json!({"type": "object", "properties": {"count": {"type": "integer"}}});
    let params = json!({"message": "How many?", "requestedSchema": schema});
    let question =
        json!({"jsonrpc": "2.0", "id": id, "method": "elicitation/create", "params": params});
    let result = async move {
        let reply = |all: &[Value]| all.iter().find(|it| it["id"] == id).cloned();
        let reply = reply(&received.wait_for(|all| reply(all).is_some()).await.unwrap()).unwrap();
        let content = json!([{"type": "text", "text": reply["result"]["content"].to_string()}]);
        json!({"jsonrpc": "2.0", "id": call, "result": {"content": content}})
    };
    let messages = stream::iter([question]).chain(stream::once(result));
    let body = messages.map(|message| Ok::<_, Infallible>(format!("data: {message}\n\n")));
    ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response()
}

/// A stream of these messages, which then stays open.
fn events(messages: &[Value]) -> Response {
    let text: String = messages.iter().map(|message| format!("data: {message}\n\n")).collect();
    let body = stream::iter([Ok::<_, Infallible>(text)]).chain(stream::pending());
    ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response()
}
