//! The gateway as a tower service, called as a host's app would call it.

mod approvals;
mod checks;
mod sessions;

use axum::body::Body;
use connectors_core::{Caller, Error, ErrorKind, Hub, Role};
use connectors_mcp::{Gateway, HttpService, Inbound, ResponseBody};
use http::{Request, Response};
use http_body_util::BodyExt as _;
use serde_json::{Value, json};
use tower_service::Service as _;

use crate::support::*;

/// A hub with `fake` as its connection `s`, whose tool `work` needs approval.
async fn hub_of(fake: &Fake) -> Hub {
    Hub::builder().network(loopback()).add("s", fake.serve(Wire::Json).await).build().unwrap()
}

fn caller(user: &str) -> Caller {
    let role = match user {
        "admin" => Role::Admin,
        "guest" => Role::Guest,
        _ => Role::Member,
    };
    Caller::new("acme", "support", user).with_role(role)
}

/// Takes `key-of-USER` as a bearer token.
fn service(gateway: &Gateway) -> HttpService {
    gateway.http(|request: Inbound| async move {
        match request.bearer().and_then(|token| token.strip_prefix("key-of-")) {
            Some("broken") => Err(Error::new(ErrorKind::Store, "db.internal is down")),
            Some(user) => Ok(caller(user)),
            None => Err(Error::new(ErrorKind::Unauthorized, "unknown key")),
        }
    })
}

#[derive(Clone)]
struct Peer {
    service: HttpService,
    user: &'static str,
    session: Option<String>,
    /// Of a stateless client.
    capabilities: Option<Value>,
}

impl Peer {
    fn bare(service: &HttpService, user: &'static str) -> Self {
        Self { service: service.clone(), user, session: None, capabilities: None }
    }

    /// A client of `ann` that has elicitation.
    async fn new(service: &HttpService, revision: &str) -> Self {
        Self::with(service, revision, "ann", json!({"elicitation": {}})).await
    }

    async fn with(
        service: &HttpService,
        revision: &str,
        user: &'static str,
        capabilities: Value,
    ) -> Self {
        let peer = Self::bare(service, user);
        if revision == NEW {
            return Self { capabilities: Some(capabilities), ..peer };
        }
        let hello = json!({"protocolVersion": revision, "capabilities": capabilities});
        let response = peer.request("initialize", hello).await;
        let session = response.headers()["mcp-session-id"].to_str().unwrap().to_owned();
        Self { session: Some(session), ..peer }
    }

    fn post(&self, mut message: Value) -> Request<Body> {
        let mut request = Request::post("/mcp")
            .header("host", "localhost:8080")
            .header("authorization", format!("Bearer key-of-{}", self.user))
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream");
        if let Some(session) = &self.session {
            request = request.header("mcp-session-id", session);
        }
        if let Some(capabilities) = &self.capabilities {
            let meta = &mut message["params"]["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = NEW.into();
            meta["io.modelcontextprotocol/clientCapabilities"] = capabilities.clone();
            request = request
                .header("mcp-protocol-version", NEW)
                .header("mcp-method", message["method"].as_str().unwrap())
                .header("mcp-name", message["params"]["name"].as_str().unwrap_or_default());
        }
        request.body(message.to_string().into()).unwrap()
    }

    async fn pass(&self, request: Request<Body>) -> Response<ResponseBody> {
        self.service.clone().call(request).await.unwrap()
    }

    async fn send(&self, message: Value) -> Response<ResponseBody> {
        self.pass(self.post(message)).await
    }

    async fn request(&self, method: &str, params: Value) -> Response<ResponseBody> {
        self.send(request(method, params)).await
    }

    async fn call(&self, params: Value) -> Response<ResponseBody> {
        self.request("tools/call", params).await
    }

    async fn result(&self, params: Value) -> Value {
        next(&mut self.call(params).await).await["result"].take()
    }
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn work() -> Value {
    json!({"name": "s__work", "arguments": {"text": "sent"}})
}

fn echo() -> Value {
    json!({"name": "s__echo", "arguments": {"text": "hi"}, "_meta": {"progressToken": "p"}})
}

/// The next message of a response, or null at its end.
async fn next(response: &mut Response<ResponseBody>) -> Value {
    let Some(frame) = response.frame().await else { return Value::Null };
    let text = String::from_utf8(frame.unwrap().into_data().unwrap().into()).unwrap();
    serde_json::from_str(text.trim_start_matches("event: message\ndata: ")).unwrap()
}
