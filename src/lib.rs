#![doc = include_str!("../README.md")]

use std::sync::Arc;

#[cfg(feature = "catalog")]
pub use connectors_catalog as catalog;
pub use connectors_core::*;
#[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
pub use connectors_db as db;
#[cfg(feature = "graphql")]
pub use connectors_graphql as graphql;
#[cfg(feature = "mcp")]
pub use connectors_mcp as mcp;
#[cfg(feature = "openapi")]
pub use connectors_openapi as openapi;

/// Where the hub keeps what must outlast a call, and the keys that seal it.
pub mod store {
    pub use connectors_core::store::*;
    #[cfg(feature = "postgres-store")]
    pub use connectors_store::PostgresStore;
    #[cfg(feature = "sqlite-store")]
    pub use connectors_store::SqliteStore;
}

/// The names that most hosts use.
pub mod prelude {
    #[cfg(feature = "catalog")]
    pub use connectors_catalog::Preset;
    pub use connectors_core::auth::Auth;
    pub use connectors_core::net::Network;
    pub use connectors_core::policy::{Approval, Pin, Rules};
    pub use connectors_core::{
        Access, Answer, Caller, Connection, Decision, ErrorKind, Functions, Hub, Limits,
        NewAccount, Outcome, Output, Provider, Risk, Role, Source, ToolCall, Toolset,
    };
    #[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
    pub use connectors_db::{Database, Grant};
    #[cfg(feature = "graphql")]
    pub use connectors_graphql::GraphQl;
    #[cfg(feature = "mcp")]
    pub use connectors_mcp::Mcp;
    #[cfg(feature = "openapi")]
    pub use connectors_openapi::{OpenApi, Rest};
}

/// The factory of every kind whose feature is on, for connections that are read from data.
pub fn factories() -> Vec<Arc<dyn ConnectorFactory>> {
    vec![
        #[cfg(feature = "mcp")]
        Arc::new(mcp::McpFactory::default()),
        #[cfg(feature = "openapi")]
        Arc::new(openapi::OpenApiFactory::default()),
        #[cfg(feature = "openapi")]
        Arc::new(openapi::RestFactory::default()),
        #[cfg(feature = "graphql")]
        Arc::new(graphql::GraphQlFactory::default()),
        #[cfg(any(feature = "mysql", feature = "postgres", feature = "sqlite"))]
        Arc::new(db::DatabaseFactory::default()),
        #[cfg(feature = "catalog")]
        Arc::new(catalog::Catalog::default()),
        // It has no project key, and says so to whoever names a toolkit.
        #[cfg(feature = "catalog")]
        Arc::new(catalog::Composio::default()),
    ]
}
