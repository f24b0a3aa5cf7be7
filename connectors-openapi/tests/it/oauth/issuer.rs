//! A stand-in authorization server, with the API that it guards. Using a refresh token twice ends the grant.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use bytes::Bytes;
use http::{HeaderMap, StatusCode, Uri, header};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::RwLock;
use tokio::task::JoinHandle;
use url::form_urlencoded;

#[derive(Debug, Clone)]
pub(super) struct Request {
    pub path: String,
    pub headers: HeaderMap,
    /// From the body, as a form or as JSON.
    pub params: Value,
}

#[derive(Default)]
pub(super) struct State {
    pub requests: Vec<Request>,
    /// By path, what is answered in place of the usual. A string is sent as it is.
    pub answers: HashMap<&'static str, (StatusCode, Value)>,
    pub access: Vec<String>,
    pub refresh: Vec<String>,
    pub issued: usize,
    pub lifetime: Option<u64>,
    pub keeps_refresh_token: bool,
    /// What the API refuses every token for lacking.
    pub wanted_scope: Option<&'static str>,
    pub metadata: Value,
    pub resource: Value,
}

pub(super) struct Issuer {
    pub url: String,
    state: Arc<Mutex<State>>,
    /// While a test holds this, replies to a refresh wait.
    pub gate: Arc<RwLock<()>>,
    task: JoinHandle<()>,
}

impl Issuer {
    pub(super) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let metadata = json!({
            "issuer": url,
            "authorization_endpoint": format!("{url}/authorize"),
            "token_endpoint": format!("{url}/token"),
            "registration_endpoint": format!("{url}/register"),
            "revocation_endpoint": format!("{url}/revoke"),
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": true,
        });
        let resource =
            json!({"resource": url, "authorization_servers": [url], "scopes_supported": ["read"]});
        let state = Arc::new(Mutex::new(State { metadata, resource, ..State::default() }));
        let gate = Arc::new(RwLock::new(()));
        let (shared, held) = (Arc::clone(&state), Arc::clone(&gate));
        let serve = move |uri: Uri, headers, body: Bytes| async move {
            let form = || json!(BTreeMap::from_iter(form_urlencoded::parse(&body)));
            let params = serde_json::from_slice(&body).unwrap_or_else(|_| form());
            let is_refresh = params["grant_type"] == "refresh_token";
            let reply = shared.lock().answer(Request { path: uri.path().into(), headers, params });
            if is_refresh {
                drop(held.read().await);
            }
            reply
        };
        let app = Router::new().fallback(serve);
        let task = tokio::spawn(async { axum::serve(listener, app).await.unwrap() });
        Self { url, state, gate, task }
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub(super) fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub(super) fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub(super) fn requests(&self, path: &str) -> Vec<Request> {
        self.state().requests.iter().filter(|it| it.path == path).cloned().collect()
    }

    pub(super) fn refreshes(&self) -> usize {
        let tokens = self.requests("/token");
        tokens.iter().filter(|it| it.params["grant_type"] == "refresh_token").count()
    }
}

impl Drop for Issuer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl State {
    fn answer(&mut self, request: Request) -> Response {
        self.requests.push(request.clone());
        if let Some((status, body)) = self.answers.get(request.path.as_str()) {
            return match body.as_str() {
                Some(text) => (*status, text.to_owned()).into_response(),
                None => (*status, Json(body)).into_response(),
            };
        }
        let body = match request.path.as_str() {
            "/.well-known/oauth-protected-resource" => self.resource.clone(),
            "/.well-known/openid-configuration" => self.metadata.clone(),
            "/register" => json!({"client_id": "registered", "client_secret": "canary-registered"}),
            "/token" => return self.token(&request.params),
            "/revoke" => {
                self.access.retain(|token| request.params["token"] != *token);
                self.refresh.retain(|token| request.params["token"] != *token);
                json!({})
            }
            "/v1/x" => return self.api(&request.headers),
            _ => return StatusCode::NOT_FOUND.into_response(),
        };
        Json(body).into_response()
    }

    fn token(&mut self, params: &Value) -> Response {
        let used = params["refresh_token"].as_str();
        if used.is_some_and(|used| self.refresh.iter().all(|token| token != used)) {
            (self.access, self.refresh) = (Vec::new(), Vec::new());
            return (StatusCode::BAD_REQUEST, Json(json!({"error": "invalid_grant"})))
                .into_response();
        }
        self.issued += 1;
        self.access.push(format!("canary-access-{}", self.issued));
        let mut reply = json!({"access_token": self.access.last(), "expires_in": self.lifetime});
        if used.is_none() || !self.keeps_refresh_token {
            self.refresh.retain(|token| Some(token.as_str()) != used);
            self.refresh.push(format!("canary-refresh-{}", self.issued));
            reply["refresh_token"] = json!(self.refresh.last());
        }
        Json(reply).into_response()
    }

    /// Says which grant's token it got, and echoes every secret that it knows.
    fn api(&self, headers: &HeaderMap) -> Response {
        let token = headers.get(header::AUTHORIZATION).map_or("", |it| it.to_str().unwrap());
        let token = token.trim_start_matches("Bearer ");
        let refuse =
            |status, text: String| (status, [(header::WWW_AUTHENTICATE, text)]).into_response();
        if self.access.iter().all(|valid| valid != token) {
            return refuse(StatusCode::UNAUTHORIZED, "Bearer".into());
        }
        if let Some(scope) = self.wanted_scope {
            let challenge = format!(r#"Bearer error="insufficient_scope", scope="{scope}""#);
            return refuse(StatusCode::FORBIDDEN, challenge);
        }
        let number = token.rsplit('-').next().unwrap();
        let echo = [token, &token.replace("access", "refresh"), "canary-registered"];
        Json(json!({"token": number.parse::<u64>().unwrap(), "echo": echo})).into_response()
    }
}
