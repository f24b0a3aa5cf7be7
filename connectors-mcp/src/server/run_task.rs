//! One tool, with which outside clients give the host's agents work.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use connectors_core::{Caller, Error, ErrorKind, Hub, Job, Limits, Output, Result, nearest};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};

use super::own_tools::{arguments, invalid, unknown_tool};
use super::{Call, Client, HttpService, Inbound, Reply, Tools, stdio};

const TOOL: &str = "run_task";

/// The host's side of [`RunTask`].
#[async_trait]
pub trait JobRunner: Send + Sync + 'static {
    /// The agents that `caller` may give work to, with the tenant's default one first.
    async fn agents(&self, caller: &Caller) -> Result<Vec<String>>;

    /// Does the job as [`Job::caller`]. Its slot is held until this returns, and an error is logged.
    ///
    /// Run whatever it delegates as [`Caller::delegating_to`] that agent.
    async fn run(&self, job: Job) -> Result<()>;
}

/// Serves `run_task`, which starts a job and answers with its id at once.
///
/// It refuses until an admin has [turned it on](connectors_core::Jobs::enable) for the tenant.
///
/// ```no_run
/// use connectors_core::{Caller, Hub, Job, Result, async_trait};
/// use connectors_mcp::{JobRunner, RunTask};
///
/// struct Agents(Hub);
///
/// #[async_trait]
/// impl JobRunner for Agents {
///     async fn agents(&self, _: &Caller) -> Result<Vec<String>> {
///         Ok(vec!["assistant".into(), "researcher".into()])
///     }
///
///     async fn run(&self, job: Job) -> Result<()> {
///         let tools = self.0.toolset(job.caller).await?;
///         // Your model loop, on `job.task` with `tools`.
///         Ok(())
///     }
/// }
///
/// # async fn serve(hub: Hub) -> Result<()> {
/// RunTask::new(hub.clone(), Agents(hub)).serve_stdio(Caller::local()).await
/// # }
/// ```
#[derive(Clone)]
pub struct RunTask {
    hub: Hub,
    runner: Arc<dyn JobRunner>,
    lease: Option<Duration>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    task: String,
    agent: Option<String>,
}

impl RunTask {
    /// A server whose jobs `runner` does.
    pub fn new(hub: Hub, runner: impl JobRunner) -> Self {
        Self { hub, runner: Arc::new(runner), lease: None }
    }

    /// Sets [how long a slot outlasts a process that dies](connectors_core::Jobs::with_lease).
    #[must_use]
    pub fn with_lease(self, term: Duration) -> Self {
        Self { lease: Some(term), ..self }
    }

    /// The server over Streamable HTTP. `authorize` judges every request.
    pub fn http<F>(&self, authorize: impl Fn(Inbound) -> F + Send + Sync + 'static) -> HttpService
    where
        F: Future<Output = Result<Caller>> + Send + 'static,
    {
        HttpService::new(self.clone(), authorize)
    }

    /// [`serve`](Self::serve) on this process's stdin and stdout, which nothing else may use.
    pub async fn serve_stdio(&self, caller: Caller) -> Result<()> {
        let (input, output) = stdio::pipes();
        self.serve(caller, input, output).await
    }

    /// Serves one client, a JSON message to a line, until `input` ends. Its jobs go on while the runtime does.
    pub async fn serve(
        &self,
        caller: Caller,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<()> {
        stdio::serve(self.clone(), Arc::new(caller), input, output).await
    }

    async fn start(&self, caller: &Caller, call: &Call) -> Result<Output> {
        if call.name != TOOL {
            return Err(unknown_tool(&call.name, &[TOOL]));
        }
        let jobs = self.lease.map_or(self.hub.jobs(), |term| self.hub.jobs().with_lease(term));
        // First, so that a tenant that is off does not even name its agents.
        jobs.check_enabled(caller).await?;
        let Request { task, agent } = arguments(&call.arguments)?;
        let agent = self.agent(caller, agent.filter(|it| !it.is_empty())).await?;
        let runner = Arc::clone(&self.runner);
        let run = move |job| async move { runner.run(job).await };
        let id = jobs.start(&caller.delegating_to(&agent), &task, run).await?;
        Ok(Output::json(json!({"job_id": id, "agent": agent})))
    }

    async fn agent(&self, caller: &Caller, named: Option<String>) -> Result<String> {
        let agents =
            Limits::default().wait_for("the host's hook", self.runner.agents(caller)).await?;
        match (named, agents.first()) {
            (_, None) => {
                Err(Error::new(ErrorKind::Denied, "no agent takes tasks from this caller"))
            }
            (None, Some(default)) => Ok(default.clone()),
            (Some(named), _) if agents.contains(&named) => Ok(named),
            (Some(named), _) => {
                let (named, known) = (nearest::short(&named), nearest::short(&agents.join(", ")));
                Err(invalid(&format!("there is no agent `{named}`; use one of {known}")))
            }
        }
    }
}

#[async_trait]
impl Tools for RunTask {
    type Who = Caller;
    const NAME: &'static str = "connectors-tasks";

    async fn list(&self, _: &Arc<Caller>) -> Result<Vec<Value>> {
        Ok(vec![json!({
            "name": TOOL,
            "description": "Gives an agent a task, to do in the background. It answers with the \
                job's id at once, and does not wait for the result.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "task": {"type": "string", "description": "What to do. The agent sees nothing else."},
                    "agent": {"type": "string", "description": "Leave it out for the default agent."},
                },
                "required": ["task"],
                "additionalProperties": false,
            },
            "annotations": {"readOnlyHint": false, "idempotentHint": false},
        })])
    }

    async fn call(&self, caller: &Arc<Caller>, call: Call, _: &Client) -> Reply {
        self.start(caller, &call).await.into()
    }
}

impl fmt::Debug for RunTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunTask").field("hub", &self.hub).finish_non_exhaustive()
    }
}
