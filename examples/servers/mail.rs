//! An ordinary HTTP service on loopback, built on `axum`. Each key opens one person's mailbox.

use std::io;
use std::net::SocketAddr;

use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub(crate) const ADAS_KEY: &str = "key-of-ada-4f1c";
pub(crate) const BOBS_KEY: &str = "key-of-bob-9e27";

pub(crate) async fn start() -> io::Result<SocketAddr> {
    let app = Router::new().route("/me", get(me)).route("/messages", post(send));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(address)
}

fn mailbox(headers: &HeaderMap) -> Result<&'static str, StatusCode> {
    let key = headers.get("authorization").and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
    match key {
        Some(ADAS_KEY) => Ok("ada@example.com"),
        Some(BOBS_KEY) => Ok("bob@example.com"),
        _ => Err(StatusCode::UNAUTHORIZED),
    }
}

async fn me(headers: HeaderMap) -> Result<Json<Value>, StatusCode> {
    Ok(Json(json!({"mailbox": mailbox(&headers)?})))
}

async fn send(headers: HeaderMap, Json(message): Json<Value>) -> Result<Json<Value>, StatusCode> {
    Ok(Json(json!({"from": mailbox(&headers)?, "sent": message})))
}
