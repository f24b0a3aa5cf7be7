mod fake;
mod web;

use std::time::Duration;

use connectors_core::net::Network;
use connectors_core::policy::{Approval, Rules};
use connectors_core::{
    Caller, Connection, Error, Hub, Limits, Outcome, Output, Result, Risk, ToolCall, Toolset,
};
use serde_json::{Value, json};

pub(crate) use self::fake::{Fake, HANG_UP, Wire, notice, refusal, reply, text, tool};

pub(crate) const OLD: &str = "2025-11-25";
pub(crate) const NEW: &str = "2026-07-28";

/// Every transport, in each era that it has.
pub(crate) const WAYS: [(Wire, &str); 7] = [
    (Wire::Pipe, OLD),
    (Wire::Pipe, NEW),
    (Wire::Json, OLD),
    (Wire::Json, NEW),
    (Wire::Stream, OLD),
    (Wire::Stream, NEW),
    (Wire::Sse, OLD),
];

pub(crate) fn loopback() -> Network {
    Network::default().allow("127.0.0.1")
}

pub(crate) fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

/// A hub with one connection, `s`, whose writes need no approval.
pub(crate) struct Client {
    pub hub: Hub,
    pub tools: Toolset,
}

impl Client {
    pub(crate) async fn new(connection: impl Into<Connection>) -> Self {
        let rules = Rules::default().approval(Risk::Write, Approval::Allow);
        let connection = connection.into().with_policy(rules);
        let hub = Hub::builder().network(loopback()).add("s", connection).build().unwrap();
        Self { tools: hub.toolset(Caller::local()).await.unwrap(), hub }
    }

    pub(crate) async fn limited(
        connection: impl Into<Connection>,
        change: impl FnOnce(&mut Limits),
    ) -> Self {
        Self::new(connection.into().with_limits(limits(change))).await
    }

    pub(crate) async fn run(&self, call: ToolCall) -> Result<Output> {
        match self.tools.call(call).await? {
            Outcome::Done(output) => Ok(output),
            other => panic!("{other:?}"),
        }
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<Output> {
        self.run(ToolCall::new(format!("s__{tool}"), arguments)).await
    }

    /// Calls the tool that tests script, a write.
    pub(crate) async fn work(&self) -> Result<Output> {
        self.call("work", json!({})).await
    }

    pub(crate) async fn assert_healthy(&self) {
        let output = self.call("echo", json!({"text": "hi"})).await;
        assert_eq!(output.map(|output| output.to_text()), Ok("hi".into()), "{}", self.problems());
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.tools.tools().map(|tool| tool.name.trim_start_matches("s__")).collect()
    }

    pub(crate) fn problems(&self) -> String {
        Vec::from_iter(self.tools.problems().into_iter().map(|problem| problem.message)).join("\n")
    }
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in: {text}");
}

#[track_caller]
pub(crate) fn assert_fails(
    result: Result<Output, Error>,
    kind: connectors_core::ErrorKind,
    part: &str,
) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert_has(error, part);
}

pub(crate) async fn eventually(what: &str, mut is_so: impl AsyncFnMut() -> bool) {
    for _ in 0..2000 {
        if is_so().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    panic!("it never became true that {what}");
}
