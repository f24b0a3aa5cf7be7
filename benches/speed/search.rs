//! The `search_docs` tool on GitHub's spec: how fast it is, and how much it says.

use std::process::Command;
use std::time::Instant;

use connectors::prelude::*;
use serde_json::json;

use crate::Result;
use crate::measure::{input, verdict};

const QUERIES: [&str; 10] = [
    "create an issue",
    "list pull requests",
    "merge a pull request",
    "get repository content",
    "add a collaborator",
    "list workflow runs",
    "create a release",
    "search code",
    "delete a branch protection",
    "list organization members",
];

/// Against the faster of FastMCP's two search tools.
pub(crate) async fn speed() -> Result {
    let (Some(spec), Some(python)) = (input("BENCH_GITHUB_SPEC"), input("BENCH_PYTHON")) else {
        return Ok(());
    };
    // A hit's description is kept, so each round has a hub that has yet to show these.
    let (mut first, mut again) = (Vec::new(), Vec::new());
    for _ in 0..21 {
        let tools = open(OpenApi::file(&spec)).await?;
        search(&tools, "emojis", 1).await?;
        first.push(time_queries(&tools).await?);
        again.push(time_queries(&tools).await?);
    }

    let peer = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/fastmcp_search.py");
    let peer = Command::new(python).arg(peer).arg(spec).args(QUERIES).output()?;
    if !peer.status.success() {
        return Err(String::from_utf8_lossy(&peer.stderr).into());
    }
    let mut best = f64::INFINITY;
    for line in String::from_utf8(peer.stdout)?.lines() {
        let (name, rounds) = line.split_once(' ').ok_or("the peer gave no times")?;
        let time = median(rounds.split(' ').map(str::parse).collect::<Result<_, _>>()?);
        println!("  {:<30} {:.1} ms", format!("FastMCP's {name} tool"), time * 1e3);
        best = best.min(time);
    }
    for (label, time) in [("new hits", median(first)), ("hits shown before", median(again))] {
        let (micros, ratio) = (time * 1e6, best / time);
        let verdict = verdict(ratio >= 50.0);
        println!("  {label:<30} {micros:.0} µs  {ratio:.0} times faster  target 50 {verdict}");
    }
    Ok(())
}

/// The mean seconds of a search.
async fn time_queries(tools: &Toolset) -> Result<f64> {
    let start = Instant::now();
    for query in QUERIES {
        search(tools, query, 5).await?;
    }
    Ok(start.elapsed().as_secs_f64() / QUERIES.len() as f64)
}

/// The bytes that a model is given.
pub(crate) async fn size() -> Result {
    let Some(spec) = input("BENCH_GITHUB_SPEC") else { return Ok(()) };
    let tools = open(OpenApi::file(&spec)).await?;
    let mut largest = 0;
    for (_, summary) in crate::recall::summaries(&spec)? {
        let output = search(&tools, &summary, 5).await?;
        largest = largest.max(output.to_text().len() + json!(output.structured).to_string().len());
    }
    let definitions = serde_json::to_vec(&Vec::from_iter(tools.tools()))?.len();
    for (label, bytes, target) in
        [("five hits, at most", largest, 8000), ("both definitions", definitions, 1500)]
    {
        println!("  {label:<30} {bytes} bytes  target {target} {}", verdict(bytes <= target));
    }
    Ok(())
}

pub(crate) async fn open(api: OpenApi) -> Result<Toolset> {
    // Only searches are made, so no request goes here.
    let hub = Hub::builder().add("api", api.base_url("https://api.invalid")).build()?;
    Ok(hub.toolset(Caller::local()).await?)
}

pub(crate) async fn search(tools: &Toolset, query: &str, limit: usize) -> Result<Output> {
    let call = ToolCall::new("api__search_docs", json!({"query": query, "limit": limit}));
    let output = Output::from(tools.call(call).await?);
    if output.is_error { Err(output.to_text().into()) } else { Ok(output) }
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
