//! GraphQL endpoints as governed tools.
//!
//! A schema of any size becomes two tools: `graphql_search_schema` finds the fields that a task
//! needs, and `graphql_execute` runs a query or a mutation once policy has passed each of its fields.
//!
//! ```
//! use connectors_core::{Caller, Hub, Output, Source, ToolCall};
//! use connectors_graphql::GraphQl;
//! use serde_json::json;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> connectors_core::Result<()> {
//! let shop = GraphQl::new("https://shop.example.com/graphql").schema_text("type Query { orders: Int }");
//! let hub = Hub::builder().add("shop", shop.read_only()).build()?;
//! let tools = hub.toolset(Caller::local()).await?;
//! let typo = tools.call(ToolCall::new("shop__graphql_execute", json!({"query": "{ order }"}))).await;
//! assert!(Output::from(typo).to_text().contains("did you mean `orders`?"));
//! # Ok(()) }
//! ```

mod config;
mod connector;
mod factory;
mod gate;
mod graph;
mod remote;
mod response;
mod schema;
mod search;
mod visible;

pub use config::GraphQl;
pub use factory::GraphQlFactory;
pub use gate::QueryLimits;

/// The schema, search and gate, for an executor in this process. It is not covered by semver.
#[doc(hidden)]
pub mod executor {
    pub use crate::gate::{ANY_SCALAR, Arguments, Field, Gated, Input, ORDERED, Request, gate};
    pub use crate::graph::{EXECUTE, Graph, Traits};
    pub use crate::response::output;
}
