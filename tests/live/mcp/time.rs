//! mcp-server-time, on the official Python SDK, which speaks every revision.

use connectors::mcp::Revision;
use connectors::prelude::*;
use connectors::testing::ConnectorContract;
use serde_json::json;

use super::python_program;
use crate::support::{Client, assert_fails, live_tests};

live_tests!(
    [converts_a_time] for
    v2024_11_05 = Revision::V2024_11_05,
    v2025_03_26 = Revision::V2025_03_26,
    v2025_06_18 = Revision::V2025_06_18,
    v2025_11_25 = Revision::V2025_11_25,
    v2026_07_28 = Revision::V2026_07_28,
);

fn server() -> Mcp {
    Mcp::stdio(python_program("mcp-server-time")).args(["--local-timezone", "UTC"])
}

async fn converts_a_time(revision: Revision) {
    let client = Client::open(server().revision(revision)).await;
    let noon = json!({"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"});
    let output = client.output("convert_time", noon).await;
    assert!(output.to_text().contains("T21:00:00+09:00"), "{output:?}");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_default_pin_fills_in_what_the_model_leaves_out() {
    let rules = Rules::default().pin(Pin::default("get_current_time", "timezone", "Asia/Tokyo"));
    let client = Client::open(server().with_policy(rules)).await;
    for (arguments, offset) in [(json!({}), "+09:00"), (json!({"timezone": "UTC"}), "+00:00")] {
        let output = client.output("get_current_time", arguments).await;
        assert!(output.to_text().contains(offset), "{output:?}");
    }
    let result = client.call("get_current_time", json!({"timezone": 9})).await;
    assert_fails(result, ErrorKind::InvalidArguments, &["timezone", "string"]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn meets_the_contract() {
    ConnectorContract::new(server(), "get_current_time", json!({"timezone": "UTC"}))
        .invalid(json!({}))
        .check()
        .await;
}
