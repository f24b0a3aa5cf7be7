//! The MCP client against the reference servers, FastMCP, and a server that misbehaves.

mod everything;
mod fastmcp;
mod faults;
mod filesystem;
mod flaky;
mod git;
mod processes;
mod time;

use crate::support::installed;

/// The script that starts a reference server from npm.
fn node_server(name: &str) -> String {
    let script = format!("node_modules/@modelcontextprotocol/server-{name}/dist/index.js");
    installed("LIVE_MCP_NODE", &script)
}

/// A program in the suite's Python environment.
fn python_program(name: &str) -> String {
    installed("LIVE_MCP_PYTHON", &format!("bin/{name}"))
}
