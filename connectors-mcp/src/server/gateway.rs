//! The gateway: a caller's tools, served as an MCP server.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use connectors_core::{Caller, Hub, Result, ToolCall};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};

use super::waiting::Relay;
use super::{Call, Client, HttpService, Inbound, Reply, Tools, stdio};

/// How long the handshake waits for connections, whose instructions it carries.
const LONGEST_HANDSHAKE: Duration = Duration::from_secs(3);

/// Serves a hub's tools to MCP clients, in every [`Revision`](crate::Revision).
///
/// Each call takes the hub's whole pipeline. An approval, or a source's question, is put to the
/// client's user as an elicitation. A call that is refused, fails or is left waiting comes back as
/// a flagged result, which the model can act on.
///
/// ```no_run
/// use connectors_core::{Caller, Hub, Source};
/// use connectors_mcp::{Gateway, Mcp};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> connectors_core::Result<()> {
/// let hub = Hub::builder().add("git", Mcp::stdio("mcp-server-git").read_only()).build()?;
/// Gateway::new(hub).serve_stdio(Caller::local()).await
/// # }
/// ```
#[derive(Debug, Clone)]
pub struct Gateway {
    hub: Hub,
    elicits_approval: bool,
}

impl Gateway {
    /// A gateway to the tools of `hub`. It serves nothing until it is told to.
    pub fn new(hub: Hub) -> Self {
        Self { hub, elicits_approval: true }
    }

    /// Whether a client that has elicitation may ask its user for an approval. It may by default.
    ///
    /// Turn it off if you do not trust clients to ask a person. A call then waits for
    /// [`Hub::decide`], and its result names the pending id.
    #[must_use]
    pub fn approve_in_client(mut self, allowed: bool) -> Self {
        self.elicits_approval = allowed;
        self
    }

    /// The gateway on Streamable HTTP. `authorize` says who sent each request.
    ///
    /// ```
    /// use connectors_core::{Caller, Error, ErrorKind, Hub};
    /// use connectors_mcp::{Gateway, Inbound};
    ///
    /// # async fn caller_of(_: &str) -> Option<Caller> { None }
    /// # fn app(hub: Hub) -> axum::Router {
    /// let service = Gateway::new(hub).http(|request: Inbound| async move {
    ///     let caller = caller_of(request.bearer().unwrap_or_default()).await;
    ///     caller.ok_or_else(|| Error::new(ErrorKind::Unauthorized, "unknown token"))
    /// });
    /// axum::Router::new().route_service("/mcp", service.allow_host("mcp.example.com"))
    /// # }
    /// ```
    pub fn http<F>(&self, authorize: impl Fn(Inbound) -> F + Send + Sync + 'static) -> HttpService
    where
        F: Future<Output = Result<Caller>> + Send + 'static,
    {
        HttpService::new(Served { gateway: self.clone(), discovery: None }, authorize)
    }

    /// [`serve`](Self::serve) on this process's stdin and stdout, which nothing else may use.
    ///
    /// Tokio cannot cancel a read of stdin. If you drop this future, end the runtime with
    /// `shutdown_background`, or it may wait for the next line.
    pub async fn serve_stdio(&self, caller: Caller) -> Result<()> {
        let (input, output) = stdio::pipes();
        self.serve(caller, input, output).await
    }

    /// Serves one client as `caller`, a JSON message to a line, until `input` ends.
    ///
    /// The child processes that were started for this client have ended when it returns. If
    /// `caller` has a [`job`](Caller::job), they belong to that instead and end with it.
    pub async fn serve(
        &self,
        mut caller: Caller,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<()> {
        let own_job = caller.job.is_none().then(|| caller.job.insert(new_job()).clone());
        let caller = Arc::new(caller);
        let (discovered, is_done) = watch::channel(false);
        let discovery = Some((is_done, Instant::now() + LONGEST_HANDSHAKE));
        let tools = Served { gateway: self.clone(), discovery };
        // Beside the handshake, so that it goes on when the handshake stops waiting for it.
        let discover = async {
            _ = self.hub.toolset(Caller::clone(&caller)).await;
            discovered.send_replace(true);
            std::future::pending::<Infallible>().await
        };
        let served = tokio::select! {
            served = stdio::serve(tools, Arc::clone(&caller), input, output) => served,
            never = discover => match never {},
        };
        if let Some(job) = own_job {
            self.hub.end_job(&caller.tenant, &job).await;
        }
        served
    }
}

/// A job only groups the children of this process, so a counter is unique enough.
fn new_job() -> String {
    static CLIENTS: AtomicU64 = AtomicU64::new(1);
    format!("mcp-gateway-{}", CLIENTS.fetch_add(1, Ordering::Relaxed))
}

struct Served {
    gateway: Gateway,
    /// Where discovery began with the client: whether it is over, and how long to wait for that.
    discovery: Option<(watch::Receiver<bool>, Instant)>,
}

#[async_trait]
impl Tools for Served {
    type Who = Caller;
    const NAME: &'static str = "connectors";

    /// The prompt section of the connections that have answered in time.
    async fn instructions(&self, caller: &Arc<Caller>) -> Option<String> {
        let hub = &self.gateway.hub;
        if let Some((mut is_done, deadline)) = self.discovery.clone() {
            _ = timeout_at(deadline, is_done.wait_for(|done| *done)).await;
        } else {
            let (hub, caller) = (hub.clone(), Caller::clone(caller));
            let discovery = tokio::spawn(async move { _ = hub.toolset(caller).await });
            _ = timeout(LONGEST_HANDSHAKE, discovery).await;
        }
        let toolset = hub.discovered_toolset(Arc::clone(caller)).await;
        Some(toolset.instructions()).filter(|text| !text.is_empty())
    }

    async fn list(&self, caller: &Arc<Caller>) -> Result<Vec<Value>> {
        let toolset = self.gateway.hub.toolset(Caller::clone(caller)).await?;
        // The protocol has no place for these, and clients keep a server's log.
        toolset.problems().iter().for_each(|problem| tracing::warn!("{problem}"));
        Ok(toolset.offered().into_iter().map(|tool| json!(tool)).collect())
    }

    async fn call(&self, caller: &Arc<Caller>, call: Call, client: &Client) -> Reply {
        let Gateway { ref hub, elicits_approval } = self.gateway;
        let is_direct = call.name != "call_tool";
        let relay = Relay { hub, caller, client, is_direct, elicits_approval };
        let result = match &call.state {
            Some(id) => Box::pin(relay.repeated(id, &call.responses)).await,
            None => {
                let mut call = ToolCall::new(call.name, call.arguments);
                if let Some(report) = client.progress() {
                    call = call.on_progress(report);
                }
                hub.call(Arc::clone(caller), call).await
            }
        };
        relay.finish(result).await
    }
}
