//! A loopback server that records its requests, and a hub with one connection to it.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Arc;

use axum::Router;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use connectors_core::net::Network;
use connectors_core::policy::{Approval, Rules};
use connectors_core::{
    Caller, Connection, ErrorKind, Hub, HubBuilder, Outcome, Output, Result, Risk, ToolCall,
    Toolset,
};
use connectors_openapi::OpenApi;
use http::{HeaderMap, Method, Uri};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// A request, as the server got it.
#[derive(Debug, Clone)]
pub(crate) struct Seen {
    pub method: Method,
    /// The path and the query.
    pub target: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Seen {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub(crate) fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }
}

type Answer = Box<dyn Fn() -> Response + Send>;

#[derive(Default)]
struct State {
    seen: Vec<Seen>,
    answers: HashMap<String, Answer>,
}

/// Answers `{"ok":true}`, except where it was told otherwise.
pub(crate) struct Server {
    port: u16,
    state: Arc<Mutex<State>>,
    task: JoinHandle<()>,
}

impl Server {
    pub(crate) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let record = move |method, uri: Uri, headers, body| async move {
            let mut state = shared.lock();
            state.seen.push(Seen { method, target: uri.to_string(), headers, body });
            let answer = state.answers.get(uri.path()).map(|answer| answer());
            answer.unwrap_or_else(|| axum::Json(json!({"ok": true})).into_response())
        };
        let app = Router::new().fallback(record);
        let task = tokio::spawn(async { axum::serve(listener, app).await.unwrap() });
        Self { port, state, task }
    }

    /// From now on, answers requests for `path` with `reply`.
    pub(crate) fn answer(&self, path: &str, reply: impl IntoResponse + Clone + Send + 'static) {
        let answer = Box::new(move || reply.clone().into_response());
        self.state.lock().answers.insert(path.to_owned(), answer);
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address())
    }

    pub(crate) fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// The exception that lets a hub reach this server, and nothing else.
    pub(crate) fn network(&self) -> Network {
        Network::default().allow(self.address())
    }

    /// The requests since the last look.
    pub(crate) fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.state.lock().seen)
    }

    /// The latest request since the last look.
    #[track_caller]
    pub(crate) fn last(&self) -> Seen {
        self.take().pop().expect("the server got a request")
    }

    /// A 3.1 spec with these paths, served here under `/v1`.
    pub(crate) fn api(&self, paths: Value) -> OpenApi {
        OpenApi::text(spec(paths).to_string()).base_url(self.url("/v1"))
    }

    pub(crate) async fn client(&self, connection: impl Into<Connection>) -> Client {
        Client::open(Hub::builder().network(self.network()), connection).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub(crate) fn spec(paths: Value) -> Value {
    json!({"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "paths": paths})
}

/// Rules under which nothing waits for a person.
pub(crate) fn unattended() -> Rules {
    Rules::default()
        .approval(Risk::Write, Approval::Allow)
        .approval(Risk::Destructive, Approval::Allow)
}

/// A hub whose one connection has the slug `api`.
pub(crate) struct Client {
    pub hub: Hub,
    pub tools: Toolset,
}

impl Client {
    pub(crate) async fn open(builder: HubBuilder, connection: impl Into<Connection>) -> Self {
        let hub = builder.add("api", connection).build().unwrap();
        let tools = hub.toolset(Caller::local()).await.unwrap();
        Self { hub, tools }
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<Outcome> {
        self.tools.call(ToolCall::new(format!("api__{tool}"), arguments)).await
    }

    pub(crate) async fn execute(&self, operation: &str, mut arguments: Value) -> Result<Outcome> {
        arguments["operation"] = operation.into();
        self.call("execute", arguments).await
    }
}

/// The output of a call that ran, flagged or not.
#[track_caller]
pub(crate) fn ran(result: Result<Outcome>) -> Output {
    match result {
        Ok(Outcome::Done(output)) => output,
        other => panic!("expected a result, got {other:?}"),
    }
}

/// The output of a call that succeeded.
#[track_caller]
pub(crate) fn done(result: Result<Outcome>) -> Output {
    let output = ran(result);
    assert!(!output.is_error, "{output:?}");
    output
}

/// Asserts an error of this kind, whose message has `words`.
#[track_caller]
pub(crate) fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    let error = result.expect_err("expected an error");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.message().contains(words), "no {words:?} in: {error}");
}
