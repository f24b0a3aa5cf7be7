//! A toy OAuth server, so that there is a sign-in to try. It protects nothing: anyone gets its token.

use std::net::SocketAddr;

use axum::extract::{Query, Request};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use maud::{DOCTYPE, Markup, html};
use serde::Deserialize;
use serde_json::json;
use url::{Host, Url};

const TOKEN: &str = "sample-token-7c1e";

/// Puts the routes of `server` behind the sign-in.
pub(super) fn protect(server: Router, address: SocketAddr) -> Router {
    let issuer = format!("http://{address}");
    let resource =
        json!({ "resource": format!("{issuer}/mcp"), "authorization_servers": [issuer] });
    let metadata = json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "registration_endpoint": format!("{issuer}/register"),
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": ["S256"],
    });
    let token = json!({ "access_token": TOKEN, "token_type": "Bearer" });
    server
        .route_layer(from_fn(require_token))
        .route("/.well-known/oauth-protected-resource/mcp", get(Json(resource)))
        .route("/.well-known/oauth-authorization-server", get(Json(metadata)))
        .route("/register", post((StatusCode::CREATED, Json(json!({ "client_id": "sample" })))))
        .route("/authorize", get(consent))
        .route("/token", post(Json(token)))
}

async fn require_token(request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION);
    if given.is_some_and(|given| *given == format!("Bearer {TOKEN}")) {
        return next.run(request).await;
    }
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")]).into_response()
}

#[derive(Deserialize)]
struct Visit {
    redirect_uri: Url,
    state: String,
}

async fn consent(Query(visit): Query<Visit>) -> Result<Markup, StatusCode> {
    let mut back = visit.redirect_uri;
    if back.scheme() != "http" || !matches!(back.host(), Some(Host::Ipv4(ip)) if ip.is_loopback()) {
        return Err(StatusCode::BAD_REQUEST);
    }
    back.query_pairs_mut().append_pair("code", "sample").append_pair("state", &visit.state);
    Ok(html! {
        (DOCTYPE)
        title { "Sign in to Tasks" }
        h1 { "Sign in to Tasks" }
        p { "This page stands for the service's own. Example host asks to read and change your tasks." }
        a href=(back) { "Allow" }
    })
}
