//! The end of every call: scrubbing, the span and the record.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use serde_json::Value;
use tracing::Span;
use tracing::field::Empty;

use crate::auth::Scrubber;
use crate::policy::{Rules, is_deeper_than};
use crate::{
    CallRecord, Caller, Ending, Error, Observer, Outcome, Plan, Result, StepRecord, ToolCall,
    nearest,
};

/// Deeper input was refused anyway, and copying it could overflow the stack.
const MAX_RECORDED_DEPTH: usize = 128;

/// Gathers the record of one call. Dropped before `close`, it records a cancelled call.
pub(super) struct Journal<'a> {
    observers: &'a [Box<dyn Observer>],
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
}

impl<'a> Journal<'a> {
    pub(super) fn open(
        observers: &'a [Box<dyn Observer>],
        caller: &'a Caller,
        call: &'a ToolCall,
    ) -> Self {
        // No arguments and no results: a span goes wherever the host's logs go.
        let span = tracing::info_span!(
            "execute_tool",
            tool = nearest::short(&call.name),
            call = call.id,
            parent = call.parent,
            tenant = caller.tenant,
            agent = caller.agent,
            connection = Empty,
            outcome = Empty,
            error = Empty,
        );
        let started = (!observers.is_empty()).then(|| (SystemTime::now(), Instant::now()));
        Self {
            observers,
            caller,
            call,
            span,
            started,
            connection: None,
            scrubber: None,
            gives_rows: false,
            steps: Vec::new(),
            has_executed: false,
        }
    }

    pub(super) fn span(&self) -> &Span {
        &self.span
    }

    pub(super) fn connection(&mut self, slug: &Arc<str>) {
        self.span.record("connection", &**slug);
        self.connection = Some(Arc::clone(slug));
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

    /// Scrubs the result, records it, and gives it back.
    pub(super) fn close(mut self, mut result: Result<Outcome>) -> Result<Outcome> {
        if let Some(scrubber) = &self.scrubber {
            result = result.map_err(|error| scrubber.error(error));
            if let Ok(Outcome::Done(output)) = &mut result
                && (output.is_error || !self.gives_rows)
            {
                scrubber.output(output);
            }
        }
        if !self.has_executed {
            result = result.map_err(Error::before_running);
        }
        if let Some(slug) = &self.connection {
            result = result.map_err(|error| error.with_connection(&**slug));
        }
        match &result {
            Ok(Outcome::Done(output)) => self.end("done", || Ending::Done(output.clone())),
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
                self.span.record("error", tracing::field::debug(error.kind()));
                self.end("failed", || Ending::Failed(error.clone()));
            }
        }
        result
    }

    fn end(&mut self, outcome: &str, ending: impl FnOnce() -> Ending) {
        std::mem::replace(&mut self.span, Span::none()).record("outcome", outcome);
        let Some((started_at, start)) = self.started.take() else { return };
        let ToolCall { id, name, arguments, parent, .. } = self.call;
        let is_sane = !is_deeper_than(arguments, MAX_RECORDED_DEPTH);
        let mut record = CallRecord {
            id: id.clone(),
            parent: parent.clone(),
            caller: self.caller.clone(),
            tool: name.clone(),
            connection: self.connection.as_deref().map(str::to_owned),
            input: if is_sane { arguments.clone() } else { Value::Null },
            steps: std::mem::take(&mut self.steps),
            started_at,
            duration: start.elapsed(),
            ending: ending(),
        };
        if let Some(scrubber) = &self.scrubber {
            scrubber.data(&mut record.input);
            record.steps.iter_mut().for_each(|step| scrubber.data(&mut step.arguments));
        }
        self.observers.iter().for_each(|observer| observer.record(&record));
    }
}

impl Drop for Journal<'_> {
    fn drop(&mut self) {
        self.end("cancelled", || Ending::Cancelled);
    }
}
