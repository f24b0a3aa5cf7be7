//! Definitions, calls and results in each provider's format.

mod lists;
mod meant;
mod odd;
mod renaming;
mod replies;
mod schemas;
mod strict;

use connectors_core::policy::Rules;
use connectors_core::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::fake::*;

/// A toolset whose one tool, `s__get`, has this schema.
async fn toolset(schema: Value) -> Toolset {
    Fake::with_schema(schema).open(Rules::default()).await.1
}

/// [`toolset`] for a property test, which is not async.
fn toolset_now(schema: Value) -> Toolset {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(toolset(schema))
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn get(definitions: &Definitions) -> FunctionDefinition<'_> {
    definitions.functions().find(|function| function.name == "s__get").unwrap()
}

async fn repaired(schema: Value, format: impl Into<Format>) -> Value {
    get(&toolset(schema).await.definitions(format)).parameters.clone()
}

/// A toolset of `count` tools with this schema.
async fn many(count: usize, schema: &Value, budget: Budget) -> Toolset {
    let tool = |number| operation(&format!("t{number}"), Risk::Read, schema.clone());
    let fake = Fake::offering((0..count).map(tool).collect());
    open(fake.builder(Rules::default()).budget(budget)).await.1
}
