//! The gateway: one caller's tools, served as an MCP server.

mod handler;
mod waiting;
mod wire;

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use connectors_core::{Caller, Error, ErrorKind, Hub, Result};
use rmcp::ServiceExt as _;
use rmcp::service::ServerInitializeError;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::watch;

use self::handler::Handler;

/// Serves a hub's tools to MCP clients, in every [`Revision`](crate::Revision).
///
/// Each call takes the hub's whole pipeline. One that is refused, fails or waits for approval or a
/// sign-in comes back as a flagged result, which the model can act on. A source's question is put to
/// the client as an elicitation.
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
}

impl Gateway {
    /// A gateway to the tools of `hub`.
    pub fn new(hub: Hub) -> Self {
        Self { hub }
    }

    /// [`serve`](Self::serve) on this process's stdin and stdout, which nothing else may use.
    ///
    /// Tokio cannot cancel a read of stdin. If you drop this future, end the runtime with
    /// `shutdown_background`, or it may wait for the next line.
    pub async fn serve_stdio(&self, caller: Caller) -> Result<()> {
        let (input, output) = rmcp::transport::io::stdio_pipes();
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
        let (discovered, discovery) = watch::channel(false);
        let handler = Handler::new(self.hub.clone(), Arc::clone(&caller), discovery);
        // Beside the handshake, so that it goes on when the handshake stops waiting for it.
        let discover = async {
            _ = self.hub.toolset(Caller::clone(&caller)).await;
            discovered.send_replace(true);
            std::future::pending::<Infallible>().await
        };
        let served = tokio::select! {
            served = run(handler, input, output) => served,
            never = discover => match never {},
        };
        if let Some(job) = own_job {
            self.hub.end_job(&caller.tenant, &job).await;
        }
        served
    }
}

async fn run(
    handler: Handler,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<()> {
    let failed = |cause: &dyn std::error::Error| {
        Error::caused_by(ErrorKind::Unavailable, "the session with the client failed", cause)
    };
    match handler.serve((input, output)).await {
        Ok(session) => session.waiting().await.map(drop).map_err(|cause| failed(&cause)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(failed(&cause)),
    }
}

/// A job only groups the children of this process, so a counter is unique enough.
fn new_job() -> String {
    static CLIENTS: AtomicU64 = AtomicU64::new(1);
    format!("mcp-gateway-{}", CLIENTS.fetch_add(1, Ordering::Relaxed))
}
