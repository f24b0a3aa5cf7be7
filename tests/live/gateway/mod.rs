//! The gateway, in front of a FastMCP server, as the official clients and conformance suite see it.

mod clients;
mod conformance;

use serde_json::{Value, json};

use crate::support::{installed, peer};

/// A config file whose one connection is `s`.
fn config() -> Value {
    let server = json!({
        "command": installed("LIVE_GATEWAY_PYTHON", "bin/python"),
        "args": [peer("fastmcp_fixtures.py")],
        "env": {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off"},
        // Its question comes in mid-call.
        "revision": "2025-11-25",
    });
    json!({"connections": {"s": {"mcp": server}}})
}
