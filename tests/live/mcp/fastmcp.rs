//! FastMCP over HTTP, which speaks the stateless revision as well as the handshake.

use connectors::mcp::Revision;
use connectors::prelude::*;
use connectors::testing::ConnectorContract;
use serde_json::json;
use tokio::process::Command;

use super::python_program;
use crate::support::{Listener, done, live_tests, peer};

live_tests!(
    [results_and_refusals_come_through, a_dropped_call_is_cancelled, calls_work_after_a_restart, a_question_is_answered, meets_the_contract]
    for newest = None, handshake = Some(Revision::V2025_11_25)
);

async fn start(revision: Option<Revision>) -> (Listener, Mcp) {
    let mut command = Command::new(python_program("python"));
    command.arg(peer("fastmcp_server.py"));
    command.env("FASTMCP_CHECK_FOR_UPDATES", "off").env("FASTMCP_TELEMETRY_MODE", "off");
    let server = Listener::start(command).await;
    let mcp = revision.into_iter().fold(Mcp::http(server.url("/mcp")), Mcp::revision);
    (server, mcp)
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn requests_are_stateless_and_carry_routing_headers() {
    let (server, mcp) = start(None).await;
    let client = server.client(mcp).await;
    let headers = client.output("headers", json!({"region": "eu-west"})).await.structured.unwrap();
    assert_eq!(headers["mcp-protocol-version"], "2026-07-28");
    assert_eq!(headers["mcp-method"], "tools/call");
    assert_eq!(headers["mcp-name"], "headers");
    assert_eq!(headers["mcp-param-region"], "eu-west");
    assert_eq!(headers.get("mcp-session-id"), None);
}

async fn a_question_is_answered(revision: Option<Revision>) {
    let (server, mcp) = start(revision).await;
    let client = server.client(mcp).await;
    let tool = if revision.is_some() { "greet_in_mid_call" } else { "greet_in_rounds" };
    let asked = client.call(tool, json!({})).await.unwrap();
    assert_eq!(done(client.answer(&asked, json!({"value": "Ann"})).await).to_text(), "Hello, Ann");
}

async fn results_and_refusals_come_through(revision: Option<Revision>) {
    let (server, mcp) = start(revision).await;
    let client = server.client(mcp).await;
    let output = client.output("divide", json!({"a": 7, "b": 2})).await;
    assert_eq!(output.structured, Some(json!({"quotient": 3, "remainder": 1})));

    let refusal = client.call("divide", json!({"a": 7, "b": 0})).await.unwrap();
    assert_eq!(refusal, Outcome::Done(Output::failed("cannot divide by zero")));
}

async fn a_dropped_call_is_cancelled(revision: Option<Revision>) {
    let (server, mcp) = start(revision).await;
    let client = server.client(mcp).await;
    let progress = client.abandon("wait", json!({})).await;
    assert_eq!(progress.message.as_deref(), Some("waiting"));
    assert_eq!(client.output("await_cancellation", json!({})).await.to_text(), "cancelled");
}

async fn calls_work_after_a_restart(revision: Option<Revision>) {
    let (mut server, mcp) = start(revision).await;
    let client = server.client(mcp).await;
    let before = client.output("divide", json!({"a": 7, "b": 2})).await;
    server.restart().await;
    assert_eq!(client.output("divide", json!({"a": 7, "b": 2})).await, before);
}

async fn meets_the_contract(revision: Option<Revision>) {
    let (server, mcp) = start(revision).await;
    ConnectorContract::new(mcp, "divide", json!({"a": 7, "b": 2}))
        .invalid(json!({"a": 7}))
        .network(server.network())
        .check()
        .await;
}
