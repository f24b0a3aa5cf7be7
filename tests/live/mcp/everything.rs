//! server-everything, on each transport.

use connectors::mcp::Transport;
use connectors::prelude::*;
use connectors::testing::ConnectorContract;
use connectors::{Content, ProblemKind};
use serde_json::json;
use tokio::process::Command;

use super::node_server;
use crate::support::{Client, Listener, done, live_tests, peer};

live_tests!(
    [
        the_check_names_the_transport,
        every_sort_of_content_comes_through,
        progress_arrives_in_order,
        a_dropped_call_leaves_the_session_usable,
        a_task_is_polled_to_its_end,
        a_question_in_mid_call_is_answered,
        a_question_of_a_task_is_answered,
        meets_the_contract,
    ] for stdio = Wire::Stdio, http = Wire::Http, sse = Wire::Sse
);
live_tests!(
    [a_named_transport_is_the_only_one_tried, calls_work_after_a_restart, the_guard_applies]
    for over_http = Wire::Http, over_sse = Wire::Sse
);

/// This tool fetches any URL, so no test may reach it.
const FETCHES: &str = "gzip-file-as-resource";
const SLOW: &str = "trigger-long-running-operation";

#[derive(Clone, Copy, PartialEq)]
enum Wire {
    Stdio,
    Http,
    Sse,
}

struct Everything {
    mcp: Mcp,
    listener: Option<Listener>,
}

impl Everything {
    async fn start(wire: Wire) -> Self {
        let args = |mode: &str| {
            ["--require".into(), peer("loopback.cjs"), node_server("everything"), mode.into()]
        };
        let (mode, path) = match wire {
            Wire::Stdio => {
                return Self { mcp: Mcp::stdio("node").args(args("stdio")), listener: None };
            }
            Wire::Http => ("streamableHttp", "/mcp"),
            Wire::Sse => ("sse", "/sse"),
        };
        let mut command = Command::new("node");
        command.args(args(mode));
        let listener = Listener::start(command).await;
        Self { mcp: Mcp::http(listener.url(path)), listener: Some(listener) }
    }

    fn network(&self) -> Network {
        self.listener.as_ref().map(Listener::network).unwrap_or_default()
    }

    async fn client(&self) -> Client {
        self.client_of(self.mcp.clone()).await
    }

    async fn client_of(&self, mcp: Mcp) -> Client {
        let rules = Rules::default().deny(FETCHES).approval(Risk::Write, Approval::Allow);
        Client::open_with(mcp.with_policy(rules), self.network(), Caller::local()).await
    }
}

async fn assert_echoes(client: &Client) {
    let output = client.output("echo", json!({"message": "h\u{e9}llo\n\u{1f980}"})).await;
    assert_eq!(output.to_text(), "Echo: h\u{e9}llo\n\u{1f980}");
}

async fn the_check_names_the_transport(wire: Wire) {
    let server = Everything::start(wire).await;
    let client = server.client().await;
    assert_eq!(client.tools.problems(), []);
    assert!(client.names().contains(&"echo") && !client.names().contains(&FETCHES));

    client.hub.shutdown().await;
    let trace = client.trace().await;
    let transport = match wire {
        Wire::Stdio => "on stdio",
        Wire::Http => "over Streamable HTTP",
        Wire::Sse => "over HTTP+SSE",
    };
    assert!(trace.contains(transport) && trace.contains("revision 2025-11-25"), "{trace}");
    assert_eq!(trace.contains("HTTP+SSE"), wire == Wire::Sse, "{trace}");
}

async fn a_question_in_mid_call_is_answered(wire: Wire) {
    let server = Everything::start(wire).await;
    let client = server.client().await;
    let asked = client.call("trigger-elicitation-request", json!({})).await.unwrap();
    assert_echoes(&client).await;
    let output = done(client.answer(&asked, json!({"name": "Ann Other"})).await);
    assert!(output.to_text().contains("Name: Ann Other"), "{output:?}");
}

async fn a_question_of_a_task_is_answered(wire: Wire) {
    let server = Everything::start(wire).await;
    let client = server.client().await;
    let query = json!({"topic": "python", "ambiguous": true});
    let asked = client.call("simulate-research-query", query).await.unwrap();
    let output = done(client.answer(&asked, json!({"interpretation": "snake"})).await);
    assert!(output.to_text().contains("snake"), "{output:?}");
}

async fn every_sort_of_content_comes_through(wire: Wire) {
    let server = Everything::start(wire).await;
    let client = server.client().await;
    assert_echoes(&client).await;

    let image = client.output("get-tiny-image", json!({})).await;
    let [_, Content::Image { data, mime_type, .. }, _] = &image.content[..] else {
        panic!("{image:?}")
    };
    assert_eq!(mime_type, "image/png");
    assert!(data.starts_with("iVBORw0KGgo"), "no PNG signature in {data}");

    for (sort, is_text) in [("Text", true), ("Blob", false)] {
        let output = client.output("get-resource-reference", json!({"resourceType": sort})).await;
        let [_, Content::Resource { resource, .. }, _] = &output.content[..] else {
            panic!("{output:?}")
        };
        assert_eq!((resource.text.is_some(), resource.blob.is_some()), (is_text, !is_text));
    }

    let links = client.output("get-resource-links", json!({"count": 1})).await;
    let [_, Content::ResourceLink { name, extra, .. }] = &links.content[..] else {
        panic!("{links:?}")
    };
    assert_eq!(name, "Blob Resource 1");
    assert!(extra.contains_key("description"), "{extra:?}");

    let weather = client.output("get-structured-content", json!({"location": "New York"})).await;
    let expected = json!({"temperature": 33, "conditions": "Cloudy", "humidity": 82});
    assert_eq!(weather.structured, Some(expected));
    assert!(client.tool("get-structured-content").output_schema.is_some());
}

async fn progress_arrives_in_order(wire: Wire) {
    let server = Everything::start(wire).await;
    let client = server.client().await;
    let (result, progress) = client.watch(SLOW, json!({"duration": 0.3, "steps": 3})).await;
    assert!(done(result).to_text().contains("completed"));
    let progress: Vec<_> = progress.iter().map(|it| (it.done, it.total)).collect();
    assert_eq!(progress, [1.0, 2.0, 3.0].map(|done| (done, Some(3.0))));
}

// This server shows no sign of a cancellation. `fastmcp` and `faults` see one arrive.
async fn a_dropped_call_leaves_the_session_usable(wire: Wire) {
    let server = Everything::start(wire).await;
    let mut connection = server.mcp.clone().read_only();
    connection.limits.max_concurrent_calls = 1;
    connection.policy = connection.policy.deny(FETCHES);
    let client = Client::open_with(connection, server.network(), Caller::local()).await;

    client.abandon(SLOW, json!({"duration": 600, "steps": 6000})).await;
    assert_echoes(&client).await;
    let (result, progress) = client.watch(SLOW, json!({"duration": 0.4, "steps": 2})).await;
    done(result);
    assert_eq!(progress.len(), 2, "the dropped call's progress reaches no other: {progress:?}");
}

async fn a_task_is_polled_to_its_end(wire: Wire) {
    let server = Everything::start(wire).await;
    let client = server.client().await;
    let report = client.output("simulate-research-query", json!({"topic": "crabs"})).await;
    assert!(report.to_text().starts_with("# Research Report: crabs"), "{report:?}");
}

async fn meets_the_contract(wire: Wire) {
    let server = Everything::start(wire).await;
    ConnectorContract::new(server.mcp.clone(), "get-sum", json!({"a": 1, "b": 2}))
        .invalid(json!({"a": "one", "b": 2}))
        .network(server.network())
        .check()
        .await;
}

async fn a_named_transport_is_the_only_one_tried(wire: Wire) {
    let server = Everything::start(wire).await;
    let (right, wrong) = match wire {
        Wire::Sse => (Transport::Sse, Transport::Http),
        _ => (Transport::Http, Transport::Sse),
    };
    assert_echoes(&server.client_of(server.mcp.clone().transport(right)).await).await;

    let client = server.client_of(server.mcp.clone().transport(wrong)).await;
    assert_eq!(client.tools.problems()[0].kind, ProblemKind::Failed(ErrorKind::Upstream));
}

async fn calls_work_after_a_restart(wire: Wire) {
    let mut server = Everything::start(wire).await;
    let client = server.client().await;
    assert_echoes(&client).await;

    server.listener.as_mut().unwrap().restart().await;
    assert_echoes(&client).await;

    // A write recovers too, since the server turns it away before it runs.
    server.listener.as_mut().unwrap().restart().await;
    assert_eq!(client.tool("toggle-simulated-logging").risk, Risk::Write);
    let toggled = client.output("toggle-simulated-logging", json!({})).await;
    assert!(toggled.to_text().starts_with("Started"), "{toggled:?}");
}

async fn the_guard_applies(wire: Wire) {
    let server = Everything::start(wire).await;
    let unexcepted = Hub::builder().add("peer", server.mcp.clone()).build();
    assert_eq!(unexcepted.unwrap_err().kind(), ErrorKind::Blocked);
    assert_echoes(&server.client().await).await;
}
