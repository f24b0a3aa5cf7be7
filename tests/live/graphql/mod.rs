//! GraphQL connections against graphql-js, and against real schemas.

mod sdl;
mod server;
mod verdicts;

use connectors::prelude::*;
use tokio::process::Command;

use crate::support::{Client, Listener, installed, peer};

const TOKEN: &str = "the-shop-token";

/// The shop, on the version of graphql-js that is installed as `package`.
fn shop(package: &str) -> Command {
    let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/connectors-graphql/tests/it/shop.graphql");
    let mut command = Command::new("node");
    command.args([&peer("graphql_server.cjs"), &installed("LIVE_GRAPHQL", package), schema]);
    command.env("TOKEN", TOKEN);
    command
}

/// A client that gets the schema by introspection.
async fn connect(server: &Listener, rules: Rules) -> Client {
    let source = GraphQl::new(server.url("/graphql"));
    server.client(source.with_auth(Auth::bearer(TOKEN)).with_policy(rules)).await
}
