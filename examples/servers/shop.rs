//! An ordinary HTTP service on loopback, built on `axum`. It serves its own spec, and wants a key.

use std::io;
use std::net::SocketAddr;

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub(crate) const KEY: &str = "the-shop's-key";

pub(crate) async fn start() -> io::Result<SocketAddr> {
    let app = Router::new()
        .route("/openapi.yaml", get(include_str!("shop.yaml")))
        .route("/orders/{id}", get(order).delete(StatusCode::NO_CONTENT));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(address)
}

async fn order(Path(id): Path<u64>, headers: HeaderMap) -> Result<Json<Value>, StatusCode> {
    headers.get("x-shop-key").filter(|key| *key == KEY).ok_or(StatusCode::UNAUTHORIZED)?;
    Ok(Json(json!({"id": id, "item": "Punched cards", "status": "shipped"})))
}
