//! Answers the requests of one client.

use std::sync::Arc;
use std::time::Duration;

use connectors_core::{Caller, Hub, Outcome, Progress, Result, ToolCall};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, ErrorData, Implementation,
    InitializeRequestParams, InitializeResult, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};

use super::waiting::Relay;
use super::wire;

/// How long the handshake waits for connections, whose instructions it carries.
const LONGEST_HANDSHAKE: Duration = Duration::from_secs(3);
/// Progress beyond this is dropped while the client is not reading.
const MAX_QUEUED_PROGRESS: usize = 256;

type Request = RequestContext<RoleServer>;

pub(super) struct Handler {
    hub: Hub,
    caller: Arc<Caller>,
    /// Whether every connection has been discovered, or has failed.
    discovery: watch::Receiver<bool>,
    handshake_deadline: Instant,
}

impl Handler {
    pub(super) fn new(hub: Hub, caller: Arc<Caller>, discovery: watch::Receiver<bool>) -> Self {
        Self { hub, caller, discovery, handshake_deadline: Instant::now() + LONGEST_HANDSHAKE }
    }

    /// The prompt section of the connections that have answered in time.
    async fn instructions(&self) -> Option<String> {
        _ = timeout_at(self.handshake_deadline, self.discovery.clone().wait_for(|done| *done))
            .await;
        let toolset = self.hub.discovered_toolset(Arc::clone(&self.caller)).await;
        Some(toolset.instructions()).filter(|text| !text.is_empty())
    }

    async fn call(&self, call: ToolCall, request: &Request) -> Result<Outcome> {
        let caller = Arc::clone(&self.caller);
        let Some(token) = request.meta.get_progress_token() else {
            return self.hub.call(caller, call).await;
        };
        // `None` marks the end, so that all progress is written before the result.
        let (queue, mut queued) = mpsc::channel::<Option<Progress>>(MAX_QUEUED_PROGRESS);
        let sink = queue.clone();
        let call = call.on_progress(move |progress| _ = sink.try_send(Some(progress)));
        let run = async {
            let result = Box::pin(self.hub.call(caller, call)).await;
            _ = queue.send(None).await;
            result
        };
        let forward = async {
            while let Some(Some(progress)) = queued.recv().await {
                _ = request.peer.notify_progress(wire::progress(token.clone(), progress)).await;
            }
        };
        tokio::join!(run, forward).0
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("connectors", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        params: InitializeRequestParams,
        _: Request,
    ) -> Result<InitializeResult, ErrorData> {
        let mut result = self.negotiate_initialize(&params)?;
        result.instructions = self.instructions().await;
        Ok(result)
    }

    async fn discover(&self, _: Request) -> Result<DiscoverResult, ErrorData> {
        let revisions = self.supported_protocol_versions().into_owned();
        let mut result = DiscoverResult::from_server_info(revisions, self.get_info());
        result.instructions = self.instructions().await;
        Ok(result)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: Request,
    ) -> Result<ListToolsResult, ErrorData> {
        let toolset = until_cancelled(&request, self.hub.toolset(Caller::clone(&self.caller)))
            .await?
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        // The protocol has no place for these, and clients keep a server's log.
        toolset.problems().iter().for_each(|problem| tracing::warn!("{problem}"));
        Ok(ListToolsResult::with_all_items(toolset.offered().into_iter().map(wire::tool).collect()))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_direct = params.name != "call_tool";
        let relay = Relay { hub: &self.hub, caller: &self.caller, request: &request, is_direct };
        let work = async {
            let result = match &params.request_state {
                Some(id) => relay.repeated(id, params.input_responses.as_ref()).await,
                None => {
                    let arguments = params.arguments.unwrap_or_default().into();
                    self.call(ToolCall::new(params.name, arguments), &request).await
                }
            };
            relay.finish(result).await
        };
        until_cancelled(&request, work).await
    }
}

/// Dropping `work` is what cancels it upstream. The error is never sent.
async fn until_cancelled<T>(
    request: &Request,
    work: impl Future<Output = T>,
) -> Result<T, ErrorData> {
    let done = request.ct.run_until_cancelled(work).await;
    done.ok_or_else(|| ErrorData::internal_error("the request was cancelled", None))
}
