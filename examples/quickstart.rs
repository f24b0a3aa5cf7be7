//! Lists an MCP server's tools and calls them under a policy: `cargo run --example quickstart`.
//!
//! The server is this same program, started again with `--serve`.

#[path = "servers/notes.rs"]
mod notes;

use std::env;

use connectors::prelude::*;
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    if env::args().any(|arg| arg == "--serve") {
        return notes::serve().await;
    }

    // Reads run and writes ask, unless the rules say otherwise.
    let rules =
        Rules::default().deny("delete_*").pin(Pin::fixed("*", "owner", Pin::caller("user")));
    let server = Mcp::stdio(env::current_exe()?.to_string_lossy()).args(["--serve"]);
    let hub = Hub::builder().add("notes", server.with_policy(rules)).build()?;

    let ada = Caller::new("acme", "assistant", "ada");
    let tools = hub.toolset(ada.clone()).await?;
    for tool in tools.tools() {
        println!("tool      {} ({}) {}", tool.name, tool.risk, tool.input_schema);
    }

    // `Output::from` turns whatever came of a call into a result for the model.
    let found = tools.call(ToolCall::new("notes__search", json!({"query": "engine"}))).await?;
    println!("called    {}", Output::from(found).to_text());

    // The model asks for Bob's notes, and gets Ada's.
    let pinned = tools.call(ToolCall::new("notes__search", json!({"owner": "bob"}))).await?;
    println!("pinned    {}", Output::from(pinned).to_text());

    let refused = tools.call(ToolCall::new("notes__delete_all", json!({}))).await;
    println!("refused   {}", refused.err().ok_or("the delete was not refused")?);

    let write = tools.call(ToolCall::new("notes__add", json!({"text": "Order cards"}))).await?;
    let Outcome::NeedsApproval(pending) = write else {
        return Err("the write did not wait".into());
    };
    println!("waiting   {}", pending.reason);

    // A person can answer later, on any replica that shares the store.
    hub.decide(&ada, &pending.id, Decision::Approve).await?;
    let resumed = hub.resume(ada, &pending.id).await?;
    println!("approved  {}", Output::from(resumed).to_text());

    hub.shutdown().await;
    Ok(())
}
