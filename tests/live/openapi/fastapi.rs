//! A FastAPI service, through the spec that it generates.

use connectors::Content;
use connectors::prelude::*;
use serde_json::{Value, json};
use tokio::process::Command;

use crate::support::{Client, Listener, done, installed, peer};

const KEY: &str = "the-shop-key";

async fn start(key: &str) -> (Listener, Client) {
    let mut command = Command::new(installed("LIVE_OPENAPI_FASTAPI", "bin/python"));
    command.arg(peer("fastapi_server.py")).env("SHOP_KEY", KEY);
    let server = Listener::start(command).await;
    let api = OpenApi::url(server.url("/openapi.json")).with_auth(Auth::api_key(key));
    let rules = Rules::default().approval(Risk::Write, Approval::Allow);
    let client = server.client(api.with_policy(rules)).await;
    (server, client)
}

async fn body(client: &Client, arguments: Value) -> Value {
    client.output("execute", arguments).await.structured.unwrap()["body"].take()
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn an_order_is_found_placed_read_and_cancelled() {
    let (_server, client) = start(KEY).await;
    let found = client.output("search_docs", json!({"query": "place an order"})).await;
    let place = &found.structured.unwrap()["hits"][0]["operation"];
    let path = json!({"number": 9_007_199_254_740_993_u64});
    let part = json!({"item": "cog", "price": 0.1, "note": null, "parts": []});
    let order = json!({"item": "engine", "price": 19.99, "note": "é", "parts": [part]});
    body(&client, json!({"operation": place, "path": path, "body": order})).await;
    let read = json!({"operation": "GET /orders/{number}", "path": path});
    assert_eq!(body(&client, read.clone()).await, order);

    let cancel = json!({"operation": "DELETE /orders/{number}", "path": path});
    let waiting = client.call("execute", cancel).await.unwrap();
    assert_eq!(done(client.approve(&waiting).await).to_text(), "HTTP 204 No Content");
    let missing = Output::from(client.call("execute", read).await);
    assert!(missing.is_error && missing.to_text().contains("no order 9007199254740993"));
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn parameters_forms_and_files_arrive_intact() {
    let (_server, client) = start(KEY).await;
    let browse = json!({
        "operation": "GET /shelves/{name}",
        "path": {"name": "a b?é#%"},
        "query": {"tag": ["x&y", "1+1"], "status": "open", "limit": null},
        "headers": {"X-Trace": 7},
        "cookies": {"theme": "dark=="},
    });
    let seen = json!(["a b?é#%", ["x&y", "1+1"], "7", "dark==", "open", null]);
    assert_eq!(body(&client, browse).await, seen);

    let review = json!({"operation": "POST /reviews", "body": {"text": "a&b=é", "stars": [4, 5]}});
    assert_eq!(body(&client, review).await, json!(["a&b=é", [4, 5]]));

    let photo = json!({"caption": "cog", "photo": "data:image/png;name=a.png;base64,AP+ADQo="});
    let output =
        client.output("execute", json!({"operation": "POST /photos", "body": photo})).await;
    assert_eq!(output.content[1], Content::bytes("", "image/png", b"\x00\xff\x80\r\n"));
    assert_eq!(output.structured.unwrap()["headers"]["location"], "/photos/cog/a.png");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_wrong_key_is_a_result_to_read() {
    let (_server, client) = start("another-key").await;
    let read = json!({"operation": "GET /orders/{number}", "path": {"number": 1}});
    let refusal = Output::from(client.call("execute", read).await);
    assert_eq!(refusal.to_text(), "HTTP 403 Forbidden\n\n{\"detail\":\"wrong key\"}");
}
