//! A JSON-RPC service on loopback, built on `axum`. It lists its methods in the manner of OpenRPC.

use std::io;
use std::net::SocketAddr;

use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub(crate) async fn start() -> io::Result<SocketAddr> {
    let app = Router::new().route("/", post(async |Json(request)| Json(answer(&request))));
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(address)
}

fn answer(request: &Value) -> Value {
    let number = |name: &str| request["params"].get(name)?.as_f64();
    let parameter = |name| json!({"name": name, "schema": {"type": "number"}});
    let (key, value) = match (request["method"].as_str(), number("a"), number("b")) {
        (Some("rpc.discover"), ..) => {
            let params = [parameter("a"), parameter("b")];
            let add = json!({"name": "add", "summary": "Adds two numbers.", "params": params});
            ("result", json!({"methods": [add]}))
        }
        (Some("add"), Some(a), Some(b)) => ("result", json!(a + b)),
        (Some("add"), ..) => ("error", json!({"code": -32602, "message": "Give both a and b"})),
        _ => ("error", json!({"code": -32601, "message": "Method not found"})),
    };
    json!({"jsonrpc": "2.0", "id": request["id"], key: value})
}
