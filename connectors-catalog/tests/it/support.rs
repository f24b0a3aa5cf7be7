//! A stand-in for every vendor, and a hub with one preset.
//!
//! The stand-in is the hub's transport, so it sees the vendor's real URLs and no socket is opened.
//! Only the operator can set a transport, and no preset has a setting that moves it.

use std::fmt::Debug;
use std::sync::Arc;

use bytes::Bytes;
use connectors_catalog::Catalog;
use connectors_core::auth::OAuthClient;
use connectors_core::net::{Body, HttpTransport, Route};
use connectors_core::policy::{Approval, Rules};
use connectors_core::{
    Caller, Connection, ErrorKind, Hub, HubBuilder, Outcome, Output, Result, Risk, ToolCall,
    Toolset, async_trait,
};
use futures_util::{StreamExt as _, stream};
use http::{HeaderMap, Method};
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

pub(crate) const CALLBACK: &str = "https://app.example.com/callback";

/// A request, as the vendor would get it.
#[derive(Debug, Clone)]
pub(crate) struct Seen {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Seen {
    /// `METHOD URL`, with the query.
    pub(crate) fn line(&self) -> String {
        format!("{} {}", self.method, self.url)
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// The body, or null if it is not JSON.
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

pub(crate) type Reply = http::Response<Bytes>;
type Answer = Box<dyn Fn(&Seen) -> Option<Reply> + Send>;

pub(crate) fn reply(status: u16, body: &Value) -> Reply {
    let reply = http::Response::builder().status(status).header("content-type", "application/json");
    reply.body(body.to_string().into()).unwrap()
}

#[derive(Default)]
struct State {
    seen: Vec<Seen>,
    answers: Vec<Answer>,
}

/// Answers `{}`, except where it was told otherwise. The latest answer that fits is given.
#[derive(Clone, Default)]
pub(crate) struct Vendor(Arc<Mutex<State>>);

impl Vendor {
    /// From now on, answers requests for this URL path so.
    pub(crate) fn answer(&self, path: &str, status: u16, body: Value) {
        let path = path.to_owned();
        self.answer_with(move |seen| (seen.url.path() == path).then(|| reply(status, &body)));
    }

    pub(crate) fn answer_with(&self, answer: impl Fn(&Seen) -> Option<Reply> + Send + 'static) {
        self.0.lock().answers.push(Box::new(answer));
    }

    /// The requests since the last look.
    pub(crate) fn take(&self) -> Vec<Seen> {
        std::mem::take(&mut self.0.lock().seen)
    }

    /// The latest request since the last look.
    #[track_caller]
    pub(crate) fn last(&self) -> Seen {
        self.take().pop().expect("the vendor got a request")
    }

    /// A hub whose every request comes here, and on which tenants can save this catalog's presets.
    pub(crate) fn hub(&self, catalog: Catalog) -> HubBuilder {
        let builder = Hub::builder().transport(self.clone()).oauth(OAuthClient::new(CALLBACK));
        builder.factories([Arc::new(catalog) as _])
    }

    /// A hub with this connection, under which nothing waits for approval.
    pub(crate) async fn client(&self, connection: impl Into<Connection>) -> Client {
        let unattended = Rules::default()
            .approval(Risk::Write, Approval::Allow)
            .approval(Risk::Destructive, Approval::Allow);
        let connection = connection.into().with_policy(unattended);
        let hub = self.hub(Catalog::default()).add("it", connection).build().unwrap();
        let tools = hub.toolset(Caller::local()).await.unwrap();
        Client { hub, tools }
    }
}

#[async_trait]
impl HttpTransport for Vendor {
    async fn send(&self, request: http::Request<Bytes>, _: &Route) -> Result<http::Response<Body>> {
        let (head, body) = request.into_parts();
        let url = head.uri.to_string().parse().unwrap();
        let seen = Seen { method: head.method, url, headers: head.headers, body };
        let mut state = self.0.lock();
        let answer = state.answers.iter().rev().find_map(|answer| answer(&seen));
        state.seen.push(seen);
        let answer = answer.unwrap_or_else(|| reply(200, &json!({})));
        Ok(answer.map(|body| stream::iter([Ok(body)]).boxed()))
    }
}

impl Debug for Vendor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Vendor")
    }
}

/// A hub whose one connection has the slug `it`.
pub(crate) struct Client {
    pub hub: Hub,
    pub tools: Toolset,
}

impl Client {
    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<Outcome> {
        self.tools.call(ToolCall::new(format!("it__{tool}"), arguments)).await
    }

    /// The output of a call that ran, flagged or not.
    pub(crate) async fn ran(&self, tool: &str, arguments: Value) -> Output {
        match self.call(tool, arguments).await {
            Ok(Outcome::Done(output)) => output,
            other => panic!("expected a result of {tool}, got {other:?}"),
        }
    }

    /// The output of a call that has to succeed.
    pub(crate) async fn done(&self, tool: &str, arguments: Value) -> Output {
        let output = self.ran(tool, arguments).await;
        assert!(!output.is_error, "{tool}: {output:?}");
        output
    }
}

/// Asserts an error of this kind, whose message has `words`.
#[track_caller]
pub(crate) fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, words: &str) {
    let error = result.expect_err("expected an error");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.message().contains(words), "no {words:?} in: {error}");
}
