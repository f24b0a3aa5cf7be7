//! An ordinary MCP server over HTTP, built on `rmcp`. It keeps a to-do list.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use parking_lot::Mutex;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::net::TcpListener;

use super::issuer;

pub(super) async fn start() -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    let tasks = Tasks(Arc::new(Mutex::new(vec!["engine: Oil the gears".to_owned()])));
    let sessions = Arc::new(LocalSessionManager::default());
    let config = StreamableHttpServerConfig::default();
    let server = StreamableHttpService::new(move || Ok(tasks.clone()), sessions, config);
    let routes = issuer::protect(Router::new().route_service("/mcp", server), address);
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(address)
}

#[derive(Clone)]
struct Tasks(Arc<Mutex<Vec<String>>>);

#[derive(Deserialize, JsonSchema)]
struct Task {
    project: String,
    title: String,
}

#[tool_router(server_handler)]
impl Tasks {
    /// Lists the open tasks.
    #[tool(annotations(read_only_hint = true))]
    async fn list(&self) -> String {
        self.0.lock().join("\n")
    }

    /// Adds a task to a project.
    #[tool]
    async fn add(&self, Parameters(Task { project, title }): Parameters<Task>) -> String {
        self.0.lock().push(format!("{project}: {title}"));
        format!("Added {title:?} to {project}")
    }

    /// Deletes every task.
    #[tool(annotations(destructive_hint = true))]
    async fn clear(&self) -> String {
        format!("Deleted {} tasks", self.0.lock().drain(..).count())
    }
}
