//! MCP servers as governed tools.
//!
//! ```no_run
//! use connectors_core::{Caller, Hub, Source, ToolCall};
//! use connectors_mcp::Mcp;
//! use serde_json::json;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> connectors_core::Result<()> {
//! let hub = Hub::builder()
//!     .add("docs", Mcp::http("https://mcp.example.com/mcp").read_only())
//!     .add("time", Mcp::stdio("mcp-server-time").args(["--local-timezone", "UTC"]))
//!     .build()?;
//! let tools = hub.toolset(Caller::local()).await?;
//! let outcome = tools.call(ToolCall::new("time__get_current_time", json!({"timezone": "UTC"}))).await?;
//! # Ok(()) }
//! ```
//!
//! [`Mcp`] names a server. The client speaks Streamable HTTP, the older HTTP+SSE and stdio, in every
//! [`Revision`] from 2024-11-05 to 2026-07-28, and finds out which of them a server wants. A host
//! can add a [`CustomTransport`].
//!
//! Sessions open at first use and again after a restart of the server. A child process gets a
//! cleared environment, and its whole process group ends with its session. Dropping a call cancels
//! it at the server.

mod call;
mod config;
mod connector;
mod credentials;
mod factory;
mod input;
mod link;
mod listing;
mod open_call;
#[cfg(feature = "server")]
mod server;
mod session;
mod task;

pub use config::{Mcp, Revision, Transport};
pub use factory::McpFactory;
pub use link::{CustomTransport, Pipe};
#[cfg(feature = "server")]
pub use server::{DesktopUpdate, JobRunner, Launch, Management, Manager, RunTask};
#[cfg(feature = "server")]
pub use server::{Gateway, HttpService, Inbound, ResponseBody};
