//! The benchmarks, each beside its baseline: `cargo bench [FILTER]`.

mod budget;
mod calls;
#[cfg(feature = "postgres")]
mod database;
mod definitions;
mod gate;
mod gateway;
mod import;
mod measure;
mod recall;
#[cfg(feature = "postgres-store")]
mod scale;
mod schema;
mod search;
mod server;
mod toolsets;

use std::env;

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

// One thread, so that the hub's work cannot hide on a spare core or behind a wake-up.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result {
    if let Some(server) = server::Server::from_env()? {
        return server.serve().await;
    }
    if import::run_from_env().await? {
        return Ok(());
    }
    let filter = env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let mut ran = false;
    // A future does nothing until it is awaited, so a benchmark that is not chosen costs nothing.
    let benchmarks: [(_, futures_util::future::LocalBoxFuture<'_, Result>); _] = [
        ("budget/search", Box::pin(budget::search())),
        ("budget/cut", Box::pin(budget::cut())),
        ("calls/small", Box::pin(calls::small())),
        ("calls/large", Box::pin(calls::large())),
        ("calls/concurrent", Box::pin(calls::concurrent())),
        #[cfg(feature = "postgres")]
        ("database/chinook", Box::pin(database::chinook())),
        ("definitions", Box::pin(definitions::speed())),
        ("gateway/http", Box::pin(gateway::http())),
        ("gateway/stdio", Box::pin(gateway::stdio())),
        ("graphql/gate", Box::pin(gate::speed())),
        ("import/first-search", Box::pin(import::first_search())),
        #[cfg(feature = "postgres-store")]
        ("scale/tenants", Box::pin(scale::tenants())),
        ("schema/first-search", Box::pin(schema::first_search())),
        ("schema/recall", Box::pin(schema::recall())),
        ("schema/size", Box::pin(schema::size())),
        ("search/speed", Box::pin(search::speed())),
        ("search/size", Box::pin(search::size())),
        ("search/recall/restbench", Box::pin(recall::restbench())),
        ("search/recall/socbench", Box::pin(recall::socbench())),
        ("search/recall/github", Box::pin(recall::github())),
        ("toolsets/warm", Box::pin(toolsets::warm())),
        ("toolsets/cold", Box::pin(toolsets::cold())),
    ];
    for (name, benchmark) in benchmarks.into_iter().filter(|(name, _)| name.contains(&filter)) {
        println!("{name}");
        benchmark.await?;
        ran = true;
    }
    if ran { Ok(()) } else { Err(format!("no benchmark's name contains `{filter}`").into()) }
}
