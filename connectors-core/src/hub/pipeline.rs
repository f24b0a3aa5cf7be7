//! The one path that every call takes.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use tracing::Instrument as _;

use super::admission::{ACCOUNT_ARGUMENT, Choice};
use super::approvals::{Parking, Ticket};
use super::execute::Execution;
use super::inventories::Loaded;
use super::journal::Journal;
use super::offer::{READ_RESULT, SEARCH_TOOLS, own_tool};
use super::{Hub, Session, tool_search};
use crate::policy::{Approval, Proposal, Rules, Verdict, as_meant, is_deeper_than, not_an_object};
use crate::view::SEPARATOR;
use crate::{
    Caller, Context, Digest, Error, ErrorKind, Limits, Outcome, Output, Plan, ProgressSink, Result,
    Standing, Step, Tool, ToolCall, View, nearest,
};

impl Hub {
    /// Runs a call and records it. With a `ticket`, it is a waiting call that is resumed.
    pub(super) async fn dispatch(
        &self,
        caller: &Arc<Caller>,
        call: &ToolCall,
        mut ticket: Option<&mut Ticket>,
    ) -> Result<Outcome> {
        let mut journal = Journal::open(&self.0, caller, call);
        let span = journal.span().clone();
        let attempts = async {
            let mut is_first = true;
            let result = loop {
                let result = self.run(caller, call, ticket.as_deref_mut(), &mut journal).await;
                // The connection, or a source that it follows, changed under the plan: plan again.
                if !(std::mem::take(&mut is_first) && result.as_ref().is_err_and(is_stale)) {
                    break result;
                }
            };
            match result {
                Err(error) if lacks_credential(&error) => {
                    let parking = Parking { hub: self, caller, call, ticket };
                    Box::pin(parking.for_sign_in(slug(call), account(call), error)).await
                }
                result => result,
            }
        };
        let result = attempts.instrument(span).await;

        // Scrub, fit the output budget, record.
        let mut result = journal.scrub(result);
        if let Ok(Outcome::Done(output)) = &mut result
            && self.is_past_budget(output, &journal.origin)
        {
            let cut = Box::pin(self.cut(caller, &journal.origin, output));
            cut.instrument(journal.span().clone()).await;
        }
        journal.close(result)
    }

    async fn run(
        &self,
        caller: &Arc<Caller>,
        call: &ToolCall,
        mut ticket: Option<&mut Ticket>,
        journal: &mut Journal<'_>,
    ) -> Result<Outcome> {
        if let Some(tool) = own_tool(&call.name) {
            return Box::pin(self.run_own(caller, call, tool, journal)).await.map(Outcome::Done);
        }

        // May this caller use the connection now?
        let (slug, choice) = (slug(call), Choice::Picked(account(call)));
        let seat = self.admit(caller, slug, choice).await.map_err(|error| match error.kind() {
            ErrorKind::NotFound if error.connection().is_none() => unknown_tool(call),
            _ => error,
        })?;
        journal.seat(&seat);
        let session = self.0.sessions.get(&seat, caller)?;
        journal.scrub_with(session.account().scrubber(), seat.connection.inspection.gives_rows);
        let cx = context(&session, caller, call);
        let mut loaded = self.view_for(call, &session, &cx).await?;
        loaded.view.is_judged = !self.0.policies.is_empty();
        let view = &loaded.view;

        // Plan: pins go in first, so that policy and people judge what is really sent.
        let tool = view.named(&call.name).ok_or_else(|| unknown_tool(call))?;
        let mut arguments = arguments(call, cx.limits())?;
        arguments.retain(|name, _| seat.holder.is_none() || name != ACCOUNT_ARGUMENT);
        if view.governed().has_fronts() {
            arguments = as_meant(&tool.definition()?.input_schema, &arguments).unwrap_or(arguments);
            check_depth(&arguments, cx.limits())?;
        } else {
            journal.origin.has_output_schema =
                tool.definition().is_ok_and(|it| it.output_schema.is_some());
        }
        if let Some(finder) =
            view.inventory().finder().filter(|it| it.front.as_deref() == Some(tool.id()))
        {
            // A search reads only the view, so there is nothing to judge and no credential to fetch.
            return Box::pin(finder.call(view, arguments)).await.map(Outcome::Done);
        }
        let mut plan = session.connector.plan(view, tool.id(), arguments)?;
        // Quotes may have hidden some of the nesting until now.
        plan.steps().iter().try_for_each(|step| check_depth(&step.arguments, cx.limits()))?;
        journal.plan(&plan, &session.connection.rules);

        // Is every step enabled, and what do the host's policies say?
        let mut reason = self.judge(view, &session.connection.rules, &cx, &plan).await?;

        // Approval.
        if let Some(ticket) = &mut ticket {
            let digest = digest(caller, &session, &plan)?;
            if Box::pin(ticket.covers(self.shelf(caller), digest, reason.is_some())).await? {
                reason = None;
            }
            plan.resumption = ticket.resumption();
        }
        if let Some(reason) = reason {
            // Nobody should be asked about a call that has no credential, or be shown one.
            session.credential().await?;
            let digest = digest(caller, &session, &plan)?;
            let parking = Parking { hub: self, caller, call, ticket };
            return Box::pin(parking.for_approval(&session, &plan, digest, reason)).await;
        }

        // The credential, then the source.
        session.trust_origins(view);
        session.credential().await?;
        journal.executing();
        let execution =
            Execution { hub: self, session: &session, cx: &cx, loaded: &loaded, plan: &plan };
        let mut output = execution.run(ticket.as_deref_mut()).await?;

        // The source may have questions.
        if let Some(suspension) = output.suspension.take() {
            let digest = digest(caller, &session, &plan)?;
            let parking = Parking { hub: self, caller, call, ticket };
            return Box::pin(parking.for_input(&session, digest, *suspension)).await;
        }

        // Only the hub cuts a result, and only once it is scrubbed.
        Ok(Outcome::Done(output.into_whole()))
    }

    /// The hub's own tools read only what the caller may see, so there is nothing to judge.
    async fn run_own(
        &self,
        caller: &Arc<Caller>,
        call: &ToolCall,
        tool: &Tool,
        journal: &mut Journal<'_>,
    ) -> Result<Output> {
        let arguments = arguments(call, &Limits::default())?;
        let arguments = as_meant(&tool.input_schema, &arguments).unwrap_or(arguments);
        match tool.name.as_str() {
            SEARCH_TOOLS => {
                let (output, origin) = self.search_tools(caller, arguments).await?;
                journal.origin = origin;
                Ok(output)
            }
            READ_RESULT => self.read_result(caller, arguments).await,
            // A well-formed `call_tool` has become the call that it stands for.
            _ => Err(tool_search::malformed()),
        }
    }

    /// The view as it is now. An operation that is held back gets a fresh look, in case the change was undone.
    async fn view_for(&self, call: &ToolCall, session: &Session, cx: &Context) -> Result<Loaded> {
        let inventories = &self.0.inventories;
        let loaded = inventories.load(session, cx).await?;
        let view = &loaded.view;
        let is_held = |operation| view.standing(operation) == Standing::HeldBack;
        if view.scope.held.is_empty() || !view.named(&call.name).is_some_and(is_held) {
            return Ok(loaded);
        }
        match Box::pin(inventories.refresh(session, cx)).await {
            Ok(()) => inventories.load(session, cx).await,
            Err(_) => Ok(loaded),
        }
    }

    /// Refuses the plan, or gives the reason why a person has to be asked, if there is one.
    async fn judge(
        &self,
        view: &View,
        rules: &Rules,
        cx: &Context,
        plan: &Plan,
    ) -> Result<Option<String>> {
        let mut asking = Vec::new();
        for step in plan.steps() {
            asking.extend((view.admit(&step.operation)? == Approval::Ask).then_some(step));
        }
        let class = |step: &Step| {
            rules
                .class_of(&step.operation)
                .filter(|_| !rules.always_asks(cx.caller(), &step.operation))
        };
        if asking.iter().any(|step| class(step).is_some()) {
            let permitted = Box::pin(self.standing_permissions(cx.caller())).await?;
            asking.retain(|step| !class(step).is_some_and(|class| permitted.contains(&class)));
        }
        let mut reason = asking
            .first()
            .map(|step| format!("`{}` needs approval (risk: {})", step.operation.id(), step.risk));
        for step in plan.steps() {
            for policy in &self.0.policies {
                let class = rules.class_of(&step.operation);
                let proposal =
                    Proposal { caller: cx.caller(), connection: cx.connection(), step, class };
                match cx.limits().wait_for("a policy", policy.judge(&proposal)).await? {
                    Verdict::Allow => {}
                    Verdict::Ask(why) => reason = Some(why),
                    Verdict::Deny(reason) => {
                        let message = format!("`{}` was refused: {reason}", step.operation.id());
                        return Err(Error::new(ErrorKind::Denied, message));
                    }
                }
            }
        }
        Ok(reason)
    }
}

fn slug(call: &ToolCall) -> &str {
    call.name.split_once(SEPARATOR).map_or("", |(slug, _)| slug)
}

/// The account that the model picked.
fn account(call: &ToolCall) -> Option<&str> {
    call.arguments.get(ACCOUNT_ARGUMENT).and_then(Value::as_str)
}

/// A write that may have run is an unknown outcome by now, so such a call is safe to resume.
fn lacks_credential(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::SignInRequired | ErrorKind::Unauthorized)
}

fn is_stale(error: &Error) -> bool {
    error.kind() == ErrorKind::Conflict && error.never_ran()
}

fn unknown_tool(call: &ToolCall) -> Error {
    Error::new(ErrorKind::UnknownTool, format!("there is no tool `{}`", nearest::short(&call.name)))
}

fn context(session: &Session, caller: &Arc<Caller>, call: &ToolCall) -> Context {
    let progress = call.progress.clone().map(|sink| {
        let scrubber = session.account().scrubber();
        ProgressSink::new(move |mut progress| {
            progress.message = progress.message.map(|text| scrubber.text(&text).into_owned());
            sink.send(progress);
        })
    });
    Context { progress, ..session.context(caller) }
}

pub(super) fn arguments(call: &ToolCall, limits: &Limits) -> Result<Map<String, Value>> {
    if is_deeper_than(&call.arguments, limits.max_depth) {
        return Err(too_deep(limits));
    }
    if size(&call.arguments) > limits.max_message_bytes {
        return Err(Limits::exceeded(
            "the arguments' size",
            "max_message_bytes",
            limits.max_message_bytes,
        ));
    }
    match &call.arguments {
        Value::Object(arguments) => Ok(arguments.clone()),
        Value::Null => Ok(Map::new()),
        other => Err(not_an_object(other)),
    }
}

fn check_depth(arguments: &Map<String, Value>, limits: &Limits) -> Result<()> {
    let is_too_deep = |value| is_deeper_than(value, limits.max_depth.saturating_sub(1));
    if arguments.values().any(is_too_deep) { Err(too_deep(limits)) } else { Ok(()) }
}

fn too_deep(limits: &Limits) -> Error {
    Limits::exceeded("the arguments' nesting", "max_depth", limits.max_depth)
}

/// At least how many bytes `value` takes as JSON, found without writing it.
pub(super) fn size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 2,
        Value::Array(items) => items.iter().map(|item| size(item) + 1).sum(),
        Value::Object(map) => map.iter().map(|(key, item)| key.len() + size(item) + 4).sum(),
        _ => 1,
    }
}

/// What an approval covers. The caller's attributes count where they reach the plan.
fn digest(caller: &Caller, session: &Session, plan: &Plan) -> Result<Digest> {
    let Caller { tenant, agent, user, role, tier, .. } = caller;
    let (connection, account) = (session.connection.digest, session.account().id());
    Ok(Digest::of(&json!([tenant, agent, user, role, tier, connection, account, plan.digest()?])))
}
