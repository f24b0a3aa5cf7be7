//! A call through the hub, against a bare `rmcp` call to the same server.

use connectors::Content;
use connectors::mcp::Revision;
use connectors::prelude::*;
use futures_util::future::try_join_all;
use rmcp::model::{CallToolRequestParams, ClientConfig, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, object};
use serde_json::json;

use crate::Result;
use crate::measure::{Comparison, Effort};
use crate::server::Server;

const TARGET: f64 = 1.15;
/// A process can be lucky in its core or its memory layout, so each side gets several.
const PROCESSES: usize = 10;
pub(crate) const SMALL: &str = "What is the refund policy?";

pub(crate) async fn small() -> Result {
    compare(SMALL, 1, Effort { rounds: 20, runs: 100 }).await
}

pub(crate) async fn large() -> Result {
    let line = "Each line of this text takes up fifty bytes here.\n";
    compare(&line.repeat(1_000_000 / line.len()), 1, Effort { rounds: 10, runs: 3 }).await
}

pub(crate) async fn concurrent() -> Result {
    compare(SMALL, 32, Effort { rounds: 20, runs: 10 }).await
}

async fn compare(text: &str, at_once: usize, effort: Effort) -> Result {
    for (label, revision) in
        [("2025-11-25", Revision::V2025_11_25), ("2026-07-28", Revision::V2026_07_28)]
    {
        let mut comparison = Comparison::default();
        for _ in 0..PROCESSES {
            // The baseline keeps no result. `budget/cut` measures what that costs.
            let hub = Hub::builder().budget(connectors::Budget::unlimited());
            let hub = hub.add("bench", Server::default().mcp()?.revision(revision)).build()?;
            let tools = hub.toolset(Caller::local()).await?;
            let bare = Bare::start(revision).await?;
            let through_hub = async || {
                let echo = async || same_length(&call(&tools, "bench__echo", text).await?, text);
                try_join_all((0..at_once).map(|_| echo())).await.map(drop)
            };
            let direct =
                async || try_join_all((0..at_once).map(|_| bare.echo(text))).await.map(drop);
            comparison.measure(effort, through_hub, direct).await?;
            hub.shutdown().await;
            bare.stop().await?;
        }
        comparison.report(&format!("{at_once} x {} bytes, {label}", text.len()), TARGET);
    }
    Ok(())
}

/// The text that a tool answers with.
pub(crate) async fn call(tools: &Toolset, tool: &str, text: &str) -> Result<String> {
    let mut output = Output::from(tools.call(ToolCall::new(tool, json!({"text": text}))).await?);
    match output.content.pop() {
        Some(Content::Text { text, .. }) if !output.is_error => Ok(text),
        other => Err(format!("{tool} failed: {other:?}").into()),
    }
}

/// `rmcp`'s own client on its own child-process transport.
pub(crate) struct Bare(RunningService<RoleClient, ClientConfig>);

impl Bare {
    pub(crate) async fn start(revision: Revision) -> Result<Self> {
        let lifecycle = match revision {
            Revision::V2026_07_28 => ClientLifecycleMode::Discover {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            },
            _ => ClientLifecycleMode::Initialize,
        };
        let client = ClientConfig::default().with_protocol_version(ProtocolVersion::V_2025_11_25);
        let child = TokioChildProcess::new(Server::default().command()?)?;
        Ok(Self(client.serve_with_lifecycle(child, lifecycle).await?))
    }

    pub(crate) async fn echo(&self, text: &str) -> Result {
        let call = CallToolRequestParams::new("echo").with_arguments(object!({"text": text}));
        let result = self.0.peer().call_tool(call).await?;
        let echo = result.content.first().and_then(|content| content.as_text());
        same_length(&echo.ok_or("the result has no text")?.text, text)
    }

    pub(crate) async fn stop(self) -> Result {
        self.0.cancel().await?;
        Ok(())
    }
}

/// Catches a call that went wrong, and costs neither side any time.
fn same_length(echo: &str, text: &str) -> Result {
    if echo.len() == text.len() { Ok(()) } else { Err("the echo differs".into()) }
}
