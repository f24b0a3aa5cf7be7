//! The end of every call: scrubbing, the span and the record.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use serde_json::{Value, json};
use tracing::Span;
use tracing::field::Empty;

use super::Shared;
use super::admission::Seat;
use super::results::Origin;
use crate::auth::Scrubber;
use crate::policy::{Rules, is_deeper_than};
use crate::{
    CallRecord, Caller, Ending, Error, Outcome, Plan, Result, StepRecord, ToolCall, nearest,
};

/// Deeper input was refused anyway, and copying it could overflow the stack.
const MAX_RECORDED_DEPTH: usize = 128;

/// Gathers the record of one call. Dropped before `close`, it records a cancelled call.
pub(super) struct Journal<'a> {
    hub: &'a Shared,
    caller: &'a Caller,
    call: &'a ToolCall,
    span: Span,
    /// Only while somebody observes, and until the record is out.
    started: Option<(SystemTime, Instant)>,
    connection: Option<Arc<str>>,
    scrubber: Option<Scrubber>,
    gives_rows: bool,
    steps: Vec<StepRecord>,
    has_executed: bool,
    pub(super) origin: Origin,
}

impl<'a> Journal<'a> {
    pub(super) fn open(hub: &'a Shared, caller: &'a Caller, call: &'a ToolCall) -> Self {
        // OpenTelemetry's conventions for generative AI. The bridge from `tracing` reads `otel.*`.
        let span = tracing::info_span!(
            "execute_tool",
            "otel.name" = format!("execute_tool {}", nearest::short(&call.name)),
            "otel.kind" = "internal",
            "otel.status_code" = Empty,
            "gen_ai.operation.name" = "execute_tool",
            "gen_ai.tool.name" = nearest::short(&call.name),
            "gen_ai.tool.type" = "function",
            "gen_ai.tool.call.id" = call.id,
            "gen_ai.tool.call.arguments" = Empty,
            "gen_ai.tool.call.result" = Empty,
            "gen_ai.agent.name" = caller.agent,
            "error.type" = Empty,
            "connectors.tenant" = caller.tenant,
            "connectors.parent" = call.parent,
            "connectors.connection" = Empty,
            "connectors.outcome" = Empty,
        );
        let started = (!hub.observers.is_empty()).then(|| (SystemTime::now(), Instant::now()));
        Self {
            hub,
            caller,
            call,
            span,
            started,
            connection: None,
            scrubber: None,
            gives_rows: false,
            steps: Vec::new(),
            has_executed: false,
            origin: Origin::default(),
        }
    }

    pub(super) fn span(&self) -> &Span {
        &self.span
    }

    pub(super) fn seat(&mut self, Seat { connection, account, .. }: &Seat) {
        self.span.record("connectors.connection", &*connection.slug);
        self.connection = Some(Arc::clone(&connection.slug));
        self.origin.connections = vec![(Arc::clone(connection), Some(account.clone()))];
    }

    pub(super) fn scrub_with(&mut self, scrubber: Scrubber, gives_rows: bool) {
        (self.scrubber, self.gives_rows) = (Some(scrubber), gives_rows);
    }

    pub(super) fn plan(&mut self, plan: &Plan, rules: &Rules) {
        if self.started.is_some() {
            self.steps = StepRecord::of(plan, rules);
        }
    }

    pub(super) fn executing(&mut self) {
        self.has_executed = true;
    }

    pub(super) fn scrub(&self, mut result: Result<Outcome>) -> Result<Outcome> {
        if let Some(scrubber) = &self.scrubber {
            result = result.map_err(|error| scrubber.error(error));
            if let Ok(Outcome::Done(output)) = &mut result
                && (output.is_error || !self.gives_rows)
            {
                scrubber.output(output);
            }
        }
        result
    }

    /// Records the scrubbed result, and gives it back.
    pub(super) fn close(mut self, mut result: Result<Outcome>) -> Result<Outcome> {
        if !self.has_executed {
            result = result.map_err(Error::before_running);
        }
        if let Some(slug) = &self.connection {
            result = result.map_err(|error| error.with_connection(&**slug));
        }
        match &result {
            Ok(Outcome::Done(output)) => {
                if output.is_error {
                    self.fail("tool_error");
                } else if self.traces_content() {
                    self.span.record("gen_ai.tool.call.result", output.to_text());
                }
                self.end("done", || Ending::Done(output.clone()));
            }
            Ok(Outcome::NeedsApproval(pending)) => {
                self.end("needs_approval", || Ending::NeedsApproval(pending.id.clone()));
            }
            Ok(Outcome::NeedsSignIn(sign_in)) => {
                self.end("needs_sign_in", || Ending::NeedsSignIn(sign_in.id.clone()));
            }
            Ok(Outcome::NeedsInput(question)) => {
                self.end("needs_input", || Ending::NeedsInput(question.id.clone()));
            }
            Err(error) => {
                self.fail(json!(error.kind()).as_str().unwrap_or("_OTHER"));
                self.end("failed", || Ending::Failed(error.clone()));
            }
        }
        result
    }

    fn fail(&self, kind: &str) {
        self.span.record("error.type", kind).record("otel.status_code", "ERROR");
    }

    /// Only if the host asks, since a span goes wherever its logs go.
    fn traces_content(&self) -> bool {
        self.hub.traces_content && !self.span.is_disabled()
    }

    /// The model's arguments, scrubbed.
    fn input(&self) -> Value {
        let is_sane = !is_deeper_than(&self.call.arguments, MAX_RECORDED_DEPTH);
        let mut input = if is_sane { self.call.arguments.clone() } else { Value::Null };
        self.scrubber.iter().for_each(|scrubber| scrubber.data(&mut input));
        input
    }

    fn end(&mut self, outcome: &str, ending: impl FnOnce() -> Ending) {
        if self.traces_content() {
            self.span.record("gen_ai.tool.call.arguments", self.input().to_string());
        }
        std::mem::replace(&mut self.span, Span::none()).record("connectors.outcome", outcome);
        let Some((started_at, start)) = self.started.take() else { return };
        let ToolCall { id, name, parent, .. } = self.call;
        let mut record = CallRecord {
            id: id.clone(),
            parent: parent.clone(),
            caller: self.caller.clone(),
            tool: name.clone(),
            connection: self.connection.as_deref().map(str::to_owned),
            input: self.input(),
            steps: std::mem::take(&mut self.steps),
            started_at,
            duration: start.elapsed(),
            ending: ending(),
        };
        if let Some(scrubber) = &self.scrubber {
            record.steps.iter_mut().for_each(|step| scrubber.data(&mut step.arguments));
        }
        self.hub.observers.iter().for_each(|observer| observer.record(&record));
    }
}

impl Drop for Journal<'_> {
    fn drop(&mut self) {
        self.end("cancelled", || Ending::Cancelled);
    }
}
