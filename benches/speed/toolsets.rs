//! Building a toolset: from accepted inventories, and from servers that have yet to start.

use std::hint::black_box;
use std::time::Duration;

use connectors::mcp::Revision;
use connectors::prelude::*;

use crate::Result;
use crate::calls::{Bare, SMALL, call};
use crate::measure::{Comparison, Effort};
use crate::server::{Server, TOOLS};

/// Against one bare call.
pub(crate) async fn warm() -> Result {
    const CONNECTIONS: usize = 50;
    let hub = hub(Server::default(), CONNECTIONS)?;
    let tools = hub.toolset(Caller::local()).await?;
    let bare = Bare::start(Revision::V2025_11_25).await?;

    let before = requests(&tools, CONNECTIONS).await?;
    let mut comparison = Comparison::default();
    let (build, call) = (async || list(&hub, CONNECTIONS).await, async || bare.echo(SMALL).await);
    comparison.measure(Effort { rounds: 200, runs: 50 }, build, call).await?;
    // Asking for the count is itself a request to each server.
    let upstream = requests(&tools, CONNECTIONS).await? - before - CONNECTIONS;

    comparison.report(&format!("{CONNECTIONS} connections, {} tools", CONNECTIONS * TOOLS), 20.0);
    println!("  upstream requests: {upstream}");
    hub.shutdown().await;
    bare.stop().await?;
    if upstream == 0 { Ok(()) } else { Err("a warm toolset asked its servers".into()) }
}

/// Against one such server. Opened one after another, they would take twenty times as long.
pub(crate) async fn cold() -> Result {
    const CONNECTIONS: usize = 20;
    let server = Server { delay: Duration::from_millis(500) };
    let open = async |connections| list(&hub(server, connections)?, connections).await;
    let mut comparison = Comparison::default();
    let (many, one) = (async || open(CONNECTIONS).await, async || open(1).await);
    comparison.measure(Effort { rounds: 7, runs: 1 }, many, one).await?;
    comparison.report(&format!("{CONNECTIONS} servers of {:?}", server.delay), 2.0);
    Ok(())
}

fn hub(server: Server, connections: usize) -> Result<Hub> {
    let mcp = server.mcp()?;
    let add = |hub: connectors::HubBuilder, number| hub.add(format!("s{number}"), mcp.clone());
    Ok((0..connections).fold(Hub::builder(), add).build()?)
}

/// What a host does each turn.
async fn list(hub: &Hub, connections: usize) -> Result {
    let tools = hub.toolset(Caller::local()).await?;
    if tools.tools().map(black_box).fold(0, |count, _| count + 1) == connections * TOOLS {
        Ok(())
    } else {
        Err(format!("tools are missing: {:?}", tools.problems()).into())
    }
}

/// How many requests the servers have had, by their own count.
async fn requests(tools: &Toolset, connections: usize) -> Result<usize> {
    let mut total = 0;
    for number in 0..connections {
        total += call(tools, &format!("s{number}__requests"), "").await?.parse::<usize>()?;
    }
    Ok(total)
}
