//! OpenAPI specs and plain REST APIs as governed tools.
//!
//! A spec of any size becomes two tools: `search_docs` finds an operation, and `execute` calls it.
//!
//! ```
//! use connectors_core::{Caller, Hub, Output, Source, ToolCall};
//! use connectors_openapi::OpenApi;
//! use serde_json::json;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> connectors_core::Result<()> {
//! let spec = "
//! openapi: 3.1.0
//! servers: [{ url: 'https://api.example.com' }]
//! paths:
//!   /orders: { get: { operationId: listOrders, summary: List orders } }
//! ";
//! let hub = Hub::builder().add("shop", OpenApi::text(spec).read_only()).build()?;
//! let tools = hub.toolset(Caller::local()).await?;
//! let found = tools.call(ToolCall::new("shop__search_docs", json!({"query": "orders"}))).await;
//! assert!(Output::from(found).to_text().contains("listOrders"));
//! # Ok(()) }
//! ```

mod api;
mod config;
mod connector;
mod endpoint;
mod factory;
mod hook;
mod oauth;
mod render;
mod rest;
mod spec;
mod wire;
mod words;

pub use config::{OpenApi, Tools};
pub use endpoint::Server;
pub use factory::OpenApiFactory;
pub use hook::Hook;
pub use render::typescript_sdk;
pub use rest::{Rest, RestFactory};
pub use spec::{Flow, Scheme, Stated, Summary};

/// What a connection's spec holds, for the host's UI. Get the view from [`Hub::view`](connectors_core::Hub::view).
pub fn summary(view: &connectors_core::View) -> connectors_core::Result<Summary> {
    Ok(view.guide::<api::Api>()?.spec.summary())
}
