//! Polls a call that the server runs as a task, as 2025-11-25 does it and as the later extension does.

use std::sync::Arc;
use std::time::Duration;

use connectors_core::{Context, Error, ErrorKind, Output, Progress, Result};
use serde_json::{Map, Value, json};
use tokio::time::sleep;

use crate::call::output;
use crate::input::Round;
use crate::link::{Failure, Reply, may_have_run};
use crate::open_call::OpenCall;
use crate::session::{Channel, Request};

/// The wait between polls unless the server names one, and the least it may name.
const POLL_WAIT: Duration = Duration::from_millis(500);
const SHORTEST_POLL_WAIT: Duration = Duration::from_millis(10);
/// Polls only read, so a few in a row may fail before the task is given up.
const MAX_FAILED_POLLS: u32 = 3;

pub(crate) struct Task {
    id: String,
    /// What the server last said about it.
    state: Value,
    /// In 2025-11-25 the result is not part of the state, and has a request of its own.
    has_result_apart: bool,
    /// By the server's names. It may list these questions a while longer.
    answered: Map<String, Value>,
}

impl Task {
    /// The task that a result stands for, if it does.
    pub(crate) fn started_by(result: &Value) -> Option<Self> {
        let has_result_apart = result.get("resultType").is_none_or(|kind| kind != "task");
        let state = if has_result_apart { result.get("task")? } else { result };
        let id = state.get("taskId")?.as_str()?.to_owned();
        Some(Self { id, state: state.clone(), has_result_apart, answered: Map::new() })
    }

    /// Gives a task the answers that it waits for, on any session, and follows it from there.
    pub(crate) async fn update(
        cx: &Context,
        channel: &Arc<Channel>,
        id: String,
        answered: Map<String, Value>,
    ) -> Result<Output> {
        let update =
            Request::new("tasks/update", json!({"taskId": id, "inputResponses": answered}));
        channel
            .request(update)
            .await
            .map_err(|failure| failure.into_error("the task's answers"))?;
        Self { id, state: Value::Null, has_result_apart: false, answered }.follow(cx, channel).await
    }

    /// Waits for the task's end or its questions. If this gives up or is dropped first, the task is cancelled.
    pub(crate) async fn follow(self, cx: &Context, channel: &Arc<Channel>) -> Result<Output> {
        self.wait(cx, channel).await.map_err(may_have_run)
    }

    async fn wait(mut self, cx: &Context, channel: &Arc<Channel>) -> Result<Output> {
        let unfinished = Unfinished { channel: Arc::clone(channel), id: Some(self.id.clone()) };
        let mut reports = 0_u32;
        let mut said = None;
        // The first state never holds the result, even of a task that is already done.
        if self.status() != "working" {
            self.poll(channel).await?;
        }
        while self.is_working() {
            let message = self.text("statusMessage").map(str::to_owned);
            if let Some(sink) = cx.progress().filter(|_| message.is_some() && message != said) {
                reports += 1;
                sink.send(Progress::new(reports.into()).with_message(message.clone()));
            }
            said = message;
            sleep(self.poll_wait()).await;
            self.poll(channel).await?;
        }

        let mut field = |name| self.state.get_mut(name).map(Value::take).unwrap_or_default();
        let (result, error) = (field("result"), field("error"));
        let reply = match self.status() {
            "cancelled" => {
                let why =
                    self.text("statusMessage").map(|why| format!(": {why}")).unwrap_or_default();
                Err(Error::new(ErrorKind::Upstream, format!("the server cancelled the task{why}"))
                    .into())
            }
            "completed" | "failed" if self.has_result_apart => {
                self.ask(channel, "tasks/result").await
            }
            "completed" => Ok(result),
            "failed" => Err(Failure::refused(error)),
            // The questions come while the request for the result is open.
            "input_required" if self.has_result_apart => {
                let request = self.request("tasks/result");
                return OpenCall::start(cx, channel, request, Some(unfinished)).finish().await;
            }
            "input_required" => {
                let (round, prompts) = Round::read(&self.state)?;
                unfinished.leave();
                return Ok(round.of_task(&self.id).suspend(prompts).into());
            }
            status => {
                return Err(Error::new(
                    ErrorKind::Upstream,
                    format!("the task has the unknown status `{status}`"),
                ));
            }
        };
        unfinished.leave();
        output(reply)
    }

    async fn poll(&mut self, channel: &Channel) -> Result<()> {
        let reply = self.ask(channel, "tasks/get").await;
        self.state = reply.map_err(|failure| failure.into_error("to report on the task"))?;
        if let Some(Value::Object(asks)) = self.state.get_mut("inputRequests") {
            asks.retain(|key, _| !self.answered.contains_key(key));
        }
        Ok(())
    }

    async fn ask(&self, channel: &Channel, method: &'static str) -> Reply {
        for _ in 1..MAX_FAILED_POLLS {
            match channel.request(self.request(method)).await {
                Err(Failure::Broken(error))
                    if matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::RateLimited)
                        && !channel.is_over() =>
                {
                    sleep(error.retry_after().unwrap_or(self.poll_wait())).await;
                }
                reply => return reply,
            }
        }
        channel.request(self.request(method)).await
    }

    fn request(&self, method: &'static str) -> Request {
        Request::new(method, json!({"taskId": self.id}))
    }

    fn is_working(&self) -> bool {
        let is_answered = || self.state.get("inputRequests") == Some(&json!({}));
        self.status() == "working" || (self.status() == "input_required" && is_answered())
    }

    fn status(&self) -> &str {
        self.text("status").unwrap_or_default()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.state.get(name)?.as_str()
    }

    fn poll_wait(&self) -> Duration {
        let named = ["pollIntervalMs", "pollInterval"]
            .iter()
            .find_map(|name| self.state.get(name)?.as_u64());
        named.map_or(POLL_WAIT, Duration::from_millis).max(SHORTEST_POLL_WAIT)
    }
}

/// Cancels a task when it is dropped.
pub(crate) struct Unfinished {
    channel: Arc<Channel>,
    id: Option<String>,
}

impl Unfinished {
    pub(crate) fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Cancels nothing.
    pub(crate) fn leave(mut self) {
        self.id = None;
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let channel = Arc::clone(&self.channel);
            let cancel = Request::new("tasks/cancel", json!({"taskId": id}));
            self.channel.clean_up(async move { channel.request(cancel).await });
        }
    }
}
