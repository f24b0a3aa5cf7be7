//! The sources and the issuer that the fixtures name. They answer from memory, so nothing is dialled.

use bytes::Bytes;
use connectors::net::{Body, HttpTransport, Route};
use connectors::{Result, async_trait};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};

pub(super) const TOKEN: &str = "fixture-token";

#[derive(Debug)]
pub(super) struct Web;

#[async_trait]
impl HttpTransport for Web {
    async fn send(&self, request: http::Request<Bytes>, _: &Route) -> Result<http::Response<Body>> {
        let (status, body) = answer(&request);
        let mut response = http::Response::builder().status(status);
        if status == 401 {
            response = response.header("www-authenticate", "Bearer");
        }
        let body = stream::iter([Ok(body.to_string().into())]).boxed();
        Ok(response.header("content-type", "application/json").body(body).unwrap())
    }
}

fn answer(request: &http::Request<Bytes>) -> (u16, Value) {
    let (host, path) = (request.uri().host().unwrap(), request.uri().path());
    let is_known = request.headers().values().any(|it| it.to_str().unwrap().ends_with(TOKEN));
    let body = match (host, path) {
        ("id.example", "/.well-known/oauth-authorization-server") => json!({
            "issuer": "https://id.example",
            "authorization_endpoint": "https://id.example/authorize",
            "token_endpoint": "https://id.example/token",
            "registration_endpoint": "https://id.example/register",
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
        }),
        (_, "/register") => json!({"client_id": "registered", "client_secret": "fixture-secret"}),
        (_, "/token") => json!({
            "access_token": TOKEN, "token_type": "Bearer", "refresh_token": "again", "expires_in": 3600,
        }),
        (_, "/.well-known/oauth-protected-resource/mcp") => json!({
            "resource": format!("https://{host}/mcp"), "authorization_servers": ["https://id.example"],
        }),
        (_, "/spec.json") => json!({
            "openapi": "3.1.0",
            "servers": [{"url": "https://api.example/v1"}],
            "paths": {"/pets": {"get": {"operationId": "pets"}}},
        }),
        (_, "/mcp" | "/v1/pets") if !is_known => return (401, json!({})),
        (_, "/v1/pets") => json!(["cat"]),
        (_, "/mcp") => {
            let message: Value = serde_json::from_slice(request.body()).unwrap_or_default();
            json!({"jsonrpc": "2.0", "id": message["id"], "result": mcp(&message)})
        }
        _ => return (404, json!({})),
    };
    (200, body)
}

fn mcp(message: &Value) -> Value {
    let tool = |name| {
        let schema = json!({"type": "object", "properties": {"org": {"type": "string"}}});
        json!({"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": name != "put"}})
    };
    let form = json!({"type": "object", "properties": {"count": {"type": "integer"}}});
    match (message["method"].as_str(), message["params"]["name"].as_str()) {
        (Some("server/discover"), _) => {
            json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
        }
        (Some("tools/list"), _) => json!({"tools": (["get", "put", "ask", "off"].map(tool))}),
        (_, Some("ask")) => json!({
            "resultType": "input_required",
            "inputRequests": {"q": {
                "method": "elicitation/create",
                "params": {"message": "How many?", "requestedSchema": form},
            }},
        }),
        _ => {
            json!({"content": [{"type": "text", "text": message["params"]["arguments"].to_string()}]})
        }
    }
}
