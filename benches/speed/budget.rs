//! Search across connections, and the cost of cutting a result.

use std::time::Instant;

use connectors::prelude::*;
use connectors::{Budget, HubBuilder, ToolSearch};
use serde_json::{Value, json};

use crate::Result;
use crate::calls::call;
use crate::measure::{Comparison, Effort, verdict};
use crate::server::Server;

const VERBS: [&str; 5] = ["list", "get", "create", "update", "delete"];
const NOUNS: [&str; 10] =
    ["order", "invoice", "user", "team", "ticket", "report", "file", "event", "plan", "device"];
const OPERATIONS: usize = 10_000;

/// 10,000 made-up operations in 10 connections, against the same ones in a single `search_docs`.
pub(crate) async fn search() -> Result {
    let add = |hub: HubBuilder, at| hub.add(format!("s{at}"), api(at, OPERATIONS / 10));
    let hub = (0..10).fold(Hub::builder(), add).build()?;
    let tools = hub.toolset(Caller::local()).await?.with_search(ToolSearch::Always);
    let single = crate::search::open(api(0, OPERATIONS)).await?;
    let ask = async |tools: &Toolset, tool: &str| -> Result {
        let call = ToolCall::new(tool, json!({"query": "delete an invoice"}));
        let text = Output::from(tools.call(call).await?).to_text();
        if text.contains("delete_invoice") { Ok(()) } else { Err(text.into()) }
    };

    let start = Instant::now();
    ask(&tools, "search_tools").await?;
    println!("  {:<30} {:.1?}", "first search, with indexing", start.elapsed());
    ask(&single, "api__search_docs").await?;
    let across = async || ask(&tools, "search_tools").await;
    let within = async || ask(&single, "api__search_docs").await;
    let mut comparison = Comparison::default();
    comparison.measure(Effort { rounds: 30, runs: 20 }, across, within).await?;
    comparison.report(&format!("{OPERATIONS} operations in 10 connections"), 5.0);
    let bytes = json!(tools.offered()).to_string().len();
    println!("  {:<30} {bytes} bytes  target 2000 {}", "definitions", verdict(bytes < 2000));
    Ok(())
}

/// A call whose result of 1 MB is sealed, kept and cut, against the same call with no budget.
pub(crate) async fn cut() -> Result {
    let text = "Each line of this text takes up fifty bytes here.\n".repeat(20_000);
    let open = async |budget| -> Result<Toolset> {
        let hub = Hub::builder().budget(budget).add("bench", Server::default().mcp()?).build()?;
        Ok(hub.toolset(Caller::local()).await?)
    };
    let (with, without) = (open(Budget::default()).await?, open(Budget::unlimited()).await?);
    let cut = async || call(&with, "bench__echo", &text).await.map(drop);
    let whole = async || call(&without, "bench__echo", &text).await.map(drop);
    let mut comparison = Comparison::default();
    comparison.measure(Effort { rounds: 20, runs: 3 }, cut, whole).await?;
    comparison.report("1 MB, cut and kept in memory", 2.0);
    Ok(())
}

fn api(number: usize, operations: usize) -> OpenApi {
    let actions = NOUNS.iter().flat_map(|noun| VERBS.map(|verb| (verb, noun))).cycle();
    let paths = (number * operations..).zip(actions).take(operations).map(|(at, (verb, noun))| {
        let operation = json!({
            "operationId": format!("{verb}_{noun}_{at}"),
            "summary": format!("{verb} the {noun} of area {}", at / 50),
            "parameters": [{"name": "id", "in": "query", "schema": {"type": "string"}}],
        });
        (format!("/{noun}/{verb}/{at}"), json!({"post": operation}))
    });
    let (info, paths) = (json!({"title": "API", "version": "1"}), Value::from_iter(paths));
    // Only searches are made, so no request goes here.
    OpenApi::text(json!({"openapi": "3.1.0", "info": info, "paths": paths}).to_string())
        .base_url("https://api.invalid")
}
