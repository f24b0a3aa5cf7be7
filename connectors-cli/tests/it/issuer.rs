//! A stand-in for an OAuth issuer, which takes the code `good`, and a source that needs its token.

use std::net::SocketAddr;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::IntoResponse as _;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

pub(crate) const TOKEN: &str = "token-4be1c07d";

/// Serves `source` under `/private`.
pub(crate) fn guarding(source: Router, address: SocketAddr) -> Router {
    let base = format!("http://{address}");
    let challenge = format!(r#"Bearer resource_metadata="{base}/resource""#);
    let guard = move |request: Request, next: Next| {
        let refusal = (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge.clone())]);
        async move {
            match request.headers().get("authorization") {
                Some(header) if *header == format!("Bearer {TOKEN}") => next.run(request).await,
                _ => refusal.into_response(),
            }
        }
    };
    let resource =
        json!({"resource": format!("{base}/private/mcp"), "authorization_servers": [base]});
    let metadata = json!({
        "issuer": base,
        "authorization_endpoint": format!("{base}/authorize"),
        "token_endpoint": format!("{base}/token"),
        "registration_endpoint": format!("{base}/register"),
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
    });
    let register = async |Json(mut client): Json<Value>| {
        client["client_id"] = "client".into();
        (StatusCode::CREATED, Json(client))
    };
    let token = async |form: String| match form.split('&').any(|pair| pair == "code=good") {
        true => (StatusCode::OK, Json(json!({"access_token": TOKEN, "token_type": "Bearer"}))),
        false => (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"}))),
    };
    Router::new()
        .nest("/private", source.layer(from_fn(guard)))
        .route("/resource", get(Json(resource)))
        .route("/.well-known/oauth-authorization-server", get(Json(metadata)))
        .route("/register", post(register))
        .route("/token", post(token))
}
