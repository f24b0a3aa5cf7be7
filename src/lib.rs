#![doc = include_str!("../README.md")]

use std::sync::Arc;

pub use connectors_core::*;
#[cfg(feature = "mcp")]
pub use connectors_mcp as mcp;
#[cfg(feature = "openapi")]
pub use connectors_openapi as openapi;

/// The names that most hosts use.
pub mod prelude {
    pub use connectors_core::auth::Auth;
    pub use connectors_core::net::Network;
    pub use connectors_core::policy::{Approval, Pin, Rules};
    pub use connectors_core::{
        Caller, Connection, Decision, ErrorKind, Hub, Limits, Outcome, Output, Risk, Source,
        ToolCall, Toolset,
    };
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
    ]
}
