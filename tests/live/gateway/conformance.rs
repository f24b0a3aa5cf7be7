//! The conformance suite's server scenarios for the lifecycle, the transport and tools.

use std::collections::BTreeSet;

use axum::body::to_bytes;
use axum::extract::Request;
use axum::{Router, middleware};
use connectors::Config;
use connectors::mcp::Gateway;
use connectors::prelude::*;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::process::Command;

use crate::support::{in_time, installed};

/// In both revisions.
const SHARED: [&str; 10] = [
    "tools-list",
    "tools-call-simple-text",
    "tools-call-image",
    "tools-call-audio",
    "tools-call-embedded-resource",
    "tools-call-mixed-content",
    "tools-call-error",
    "tools-call-with-progress",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
];

/// These need a tool that asks the client for sampling, which the gateway never does.
const NEED_SAMPLING: [&str; 2] =
    ["sep-2575-missing-capability-http-400", "sep-2575-server-rejects-undeclared-capability"];

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn v2025_11_25() {
    let own = ["server-initialize", "server-session-lifecycle", "ping", "tools-call-elicitation"];
    assert_eq!(failures("2025-11-25", &own).await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn v2026_07_28() {
    let own = ["server-stateless", "http-header-validation"];
    assert_eq!(failures("2026-07-28", &own).await, NEED_SAMPLING);
}

/// The checks that fail or warn. Every scenario has to pass some.
async fn failures(revision: &str, own: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("connectors.json");
    std::fs::write(&file, super::config().to_string()).unwrap();
    let config = Config::load(&file, &connectors::factories()).unwrap();
    let hub = Hub::builder().config(config).build().unwrap();
    hub.toolset(Caller::local()).await.unwrap();
    // The suite sends no credential.
    let service = Gateway::new(hub.clone()).http(async |_| Ok(Caller::local()));
    let app = Router::new().route_service("/mcp", service).layer(middleware::map_request(prefixed));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, app).into_future());

    let mut failed = BTreeSet::new();
    for scenario in own.iter().chain(&SHARED) {
        let checks = run(&url, revision, scenario).await;
        let is_own = |check: &&Value| check["id"] != "wire-schema-valid";
        let passed = checks.iter().filter(is_own).filter(|it| it["status"] == "SUCCESS").count();
        println!("{scenario}: {passed} checks passed");
        assert!(passed > 0, "{scenario}: {checks:#?}");
        for check in
            checks.iter().filter(|it| it["status"] == "FAILURE" || it["status"] == "WARNING")
        {
            println!("{}: {}", check["id"], check["errorMessage"]);
            failed.insert(check["id"].as_str().unwrap().to_owned());
        }
    }
    hub.shutdown().await;
    Vec::from_iter(failed)
}

async fn run(url: &str, revision: &str, scenario: &str) -> Vec<Value> {
    let results = tempfile::tempdir().unwrap();
    let suite = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
    let ran = Command::new(installed("LIVE_CONFORMANCE_NODE", "bin/node"))
        .args([&installed("LIVE_CONFORMANCE", suite), "server", "--url", url])
        .args(["--scenario", scenario, "--spec-version", revision, "--output-dir"])
        .arg(results.path())
        .kill_on_drop(true)
        .output();
    let ran = in_time(scenario, ran).await.unwrap();
    let folder = results.path().read_dir().unwrap().next().unwrap_or_else(|| panic!("{ran:?}"));
    let checks = std::fs::read(folder.unwrap().path().join("checks.json")).unwrap();
    serde_json::from_slice(&checks).unwrap()
}

/// The suite calls its tools by fixed names, which lack the connection's slug.
async fn prefixed(request: Request) -> Request {
    let (mut parts, body) = request.into_parts();
    if let Some(name) = parts.headers.get_mut("mcp-name")
        && name.as_bytes().starts_with(b"test_")
    {
        *name = format!("s__{}", name.to_str().unwrap()).parse().unwrap();
    }
    let body = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
    Request::from_parts(parts, body.replace(r#""name":"test_"#, r#""name":"s__test_"#).into())
}
