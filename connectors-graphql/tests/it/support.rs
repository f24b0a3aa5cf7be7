//! A loopback endpoint that records its requests, and a hub with one connection to it.

use std::collections::VecDeque;
use std::fmt::Debug;
use std::sync::Arc;

use axum::Router;
use connectors_core::net::Network;
use connectors_core::policy::{Approval, Rules};
use connectors_core::{
    Caller, Connection, ErrorKind, Hub, Outcome, Output, Result, Risk, Source as _, ToolCall,
};
use connectors_graphql::GraphQl;
use http::{HeaderMap, StatusCode, Uri};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

pub(crate) const SDL: &str = include_str!("shop.graphql");

/// A request, as the server got it.
#[derive(Debug)]
pub(crate) struct Seen {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: String,
}

#[derive(Default)]
struct State {
    seen: Vec<Seen>,
    replies: VecDeque<(StatusCode, String)>,
}

/// Gives the replies that it was told to, and then `{"data":{}}`.
pub(crate) struct Server {
    address: String,
    state: Arc<Mutex<State>>,
    task: JoinHandle<()>,
}

impl Server {
    pub(crate) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let app = Router::new().fallback(move |uri, headers, body| async move {
            let mut state = shared.lock();
            state.seen.push(Seen { uri, headers, body });
            state.replies.pop_front().unwrap_or((StatusCode::OK, r#"{"data":{}}"#.into()))
        });
        let task = tokio::spawn(async { axum::serve(listener, app).await.unwrap() });
        Self { address, state, task }
    }

    pub(crate) fn reply(&self, status: u16, body: impl Into<String>) {
        self.state.lock().replies.push_back((StatusCode::from_u16(status).unwrap(), body.into()));
    }

    /// The requests since the last look.
    pub(crate) fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.state.lock().seen)
    }

    pub(crate) fn url(&self) -> String {
        format!("http://{}/graphql", self.address)
    }

    pub(crate) fn network(&self) -> Network {
        Network::default().allow(&self.address)
    }

    pub(crate) fn source(&self) -> GraphQl {
        GraphQl::new(self.url()).schema_text(SDL)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Rules under which nothing waits for a person.
pub(crate) fn unattended() -> Rules {
    Rules::default()
        .approval(Risk::Write, Approval::Allow)
        .approval(Risk::Destructive, Approval::Allow)
}

/// A hub whose one connection has the slug `shop`, and the server behind it.
pub(crate) struct Shop {
    pub server: Server,
    pub hub: Hub,
    pub caller: Caller,
}

impl Shop {
    pub(crate) async fn under(rules: Rules) -> Self {
        Self::open(|server| server.source().with_policy(rules)).await
    }

    pub(crate) async fn open<C: Into<Connection>>(connection: impl FnOnce(&Server) -> C) -> Self {
        let server = Server::start().await;
        let hub = Hub::builder().network(server.network()).add("shop", connection(&server));
        Self { hub: hub.build().unwrap(), server, caller: Caller::new("42", "agent", "ada") }
    }

    pub(crate) async fn call(&self, arguments: Value) -> Result<Outcome> {
        self.hub.call(self.caller.clone(), ToolCall::new("shop__graphql_execute", arguments)).await
    }

    pub(crate) async fn run(&self, query: &str) -> Result<Outcome> {
        self.call(json!({"query": query})).await
    }

    /// The body that this call sends.
    pub(crate) async fn sent(&self, query: &str, variables: Value) -> Value {
        ran(self.call(json!({"query": query, "variables": variables})).await);
        serde_json::from_str(&self.server.take().pop().unwrap().body).unwrap()
    }

    /// Asserts that the query is refused with these words, and that nothing is sent.
    pub(crate) async fn refuses(&self, query: &str, kind: ErrorKind, words: &str) {
        assert_fails(self.run(query).await, kind, words);
        assert!(self.server.take().is_empty(), "{query:.200}");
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

/// Asserts an error of this kind, whose message has `words`.
#[track_caller]
pub(crate) fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.message().contains(words), "no {words:?} in: {error}");
}
