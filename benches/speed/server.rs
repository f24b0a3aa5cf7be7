//! A fast MCP server on stdio, which is this same program started again.

use std::env;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use connectors::prelude::Mcp;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientNotification, ClientRequest,
    ContentBlock, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    ServerResult, Tool, ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, Service, ServiceExt, object};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::process::Command;

use crate::Result;

const VARIABLE: &str = "BENCH_SERVER";

/// How many tools the server has. `requests` counts the requests so far, and the others echo `text`.
pub(crate) const TOOLS: usize = 40;

static REQUESTS: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Server {
    /// How long it takes to start.
    pub delay: Duration,
}

impl Server {
    /// The server that this process was started to be, if any.
    pub(crate) fn from_env() -> Result<Option<Self>> {
        Ok(env::var(VARIABLE).ok().map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub(crate) fn mcp(self) -> Result<Mcp> {
        let program = env::current_exe()?;
        Ok(Mcp::stdio(program.to_string_lossy()).env(VARIABLE, serde_json::to_string(&self)?))
    }

    pub(crate) fn command(self) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        command.env(VARIABLE, serde_json::to_string(&self)?);
        Ok(command)
    }

    pub(crate) async fn serve(self) -> Result {
        tokio::time::sleep(self.delay).await;
        Counted(Echo).serve(rmcp::transport::io::stdio_pipes()).await?.waiting().await?;
        Ok(())
    }
}

struct Echo;

impl ServerHandler for Echo {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let others = (2..TOOLS).map(|number| format!("echo_{number}"));
        let tools = ["echo".into(), "requests".into()].into_iter().chain(others).map(|name| {
            let schema = object!({
                "type": "object",
                "properties": {"text": {"type": "string", "description": "What to say."}},
                "required": ["text"],
            });
            Tool::new(name, "Answers at once.", schema)
                .annotate(ToolAnnotations::new().read_only(true))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let text = match (&*call.name, call.arguments.unwrap_or_default().remove("text")) {
            ("requests", _) => REQUESTS.load(Relaxed).to_string(),
            (_, Some(Value::String(text))) => text,
            _ => return Err(ErrorData::invalid_params("`text` is missing", None)),
        };
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]).into())
    }
}

/// Counts requests of every method.
struct Counted(Echo);

impl Service<RoleServer> for Counted {
    async fn handle_request(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> Result<ServerResult, ErrorData> {
        REQUESTS.fetch_add(1, Relaxed);
        self.0.handle_request(request, context).await
    }

    async fn handle_notification(
        &self,
        notification: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ServerConfig {
        ServerHandler::get_info(&self.0)
    }
}
