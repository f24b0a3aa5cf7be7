//! A hub with one connection, and its calls.

use std::fmt::Debug;

use connectors::prelude::*;
use connectors::{Progress, Result, Tool};
use serde_json::Value;
use tokio::sync::mpsc;

use super::in_time;

pub(crate) struct Client {
    pub hub: Hub,
    pub tools: Toolset,
}

impl Client {
    pub(crate) const SLUG: &str = "peer";

    /// Connects as the local user, with no exception to the URL guard.
    pub(crate) async fn open(connection: impl Into<Connection>) -> Self {
        Self::open_with(connection, Network::default(), Caller::local()).await
    }

    pub(crate) async fn open_with(
        connection: impl Into<Connection>,
        network: Network,
        caller: Caller,
    ) -> Self {
        let hub = Hub::builder().network(network).add(Self::SLUG, connection).build().unwrap();
        let tools = in_time("the toolset", hub.toolset(caller)).await.unwrap();
        Self { hub, tools }
    }

    /// The tools' names, without the slug.
    pub(crate) fn names(&self) -> Vec<&str> {
        self.tools.tools().map(|tool| tool.name.split_once("__").unwrap().1).collect()
    }

    pub(crate) fn tool(&self, name: &str) -> &Tool {
        let found = self.tools.tools().find(|tool| tool.name == full_name(name));
        found
            .unwrap_or_else(|| panic!("no {name} in {:?}: {:?}", self.tools, self.tools.problems()))
    }

    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Result<Outcome> {
        in_time(tool, self.tools.call(ToolCall::new(full_name(tool), arguments))).await
    }

    /// The output of a call that has to succeed.
    pub(crate) async fn output(&self, tool: &str, arguments: Value) -> Output {
        done(self.call(tool, arguments).await)
    }

    /// A call's result, and all the progress that it reported.
    pub(crate) async fn watch(
        &self,
        tool: &str,
        arguments: Value,
    ) -> (Result<Outcome>, Vec<Progress>) {
        let (call, mut reports) = reporting(tool, arguments);
        let result = in_time(tool, self.tools.call(call)).await;
        (result, std::iter::from_fn(|| reports.try_recv().ok()).collect())
    }

    /// Drops a call at its first progress, which shows that the source is running it.
    pub(crate) async fn abandon(&self, tool: &str, arguments: Value) -> Progress {
        let (call, mut reports) = reporting(tool, arguments);
        tokio::select! {
            result = self.tools.call(call) => panic!("{tool} ended too soon: {result:?}"),
            Some(first) = in_time("progress", reports.recv()) => first,
        }
    }

    /// Approves and resumes a call that has to be waiting.
    pub(crate) async fn approve(&self, waiting: &Outcome) -> Result<Outcome> {
        let Outcome::NeedsApproval(pending) = waiting else { panic!("{waiting:?} is not waiting") };
        self.hub.decide(&Caller::local(), &pending.id, Decision::Approve).await.unwrap();
        in_time("the resumed call", self.hub.resume(Caller::local(), &pending.id)).await
    }

    /// Fills in the form of a call that has to be asking, and resumes it.
    pub(crate) async fn answer(&self, asking: &Outcome, form: Value) -> Result<Outcome> {
        let Outcome::NeedsInput(question) = asking else { panic!("{asking:?} asks nothing") };
        self.hub.answer(&Caller::local(), &question.id, Answer::Accept(form)).await.unwrap();
        in_time("the resumed call", self.hub.resume(Caller::local(), &question.id)).await
    }

    /// What a fresh check of the connection did, a step on each line.
    pub(crate) async fn trace(&self) -> String {
        let check = self.hub.check_connection(self.tools.caller(), Self::SLUG);
        let report = in_time("the check", check).await.unwrap();
        assert!(report.is_reachable(), "{report:?}");
        report.trace.iter().map(|step| format!("{}\n", step.message)).collect()
    }
}

fn full_name(tool: &str) -> String {
    format!("{}__{tool}", Client::SLUG)
}

fn reporting(tool: &str, arguments: Value) -> (ToolCall, mpsc::UnboundedReceiver<Progress>) {
    let (sender, reports) = mpsc::unbounded_channel();
    let report = move |progress| drop(sender.send(progress));
    (ToolCall::new(full_name(tool), arguments).on_progress(report), reports)
}

#[track_caller]
pub(crate) fn done(result: Result<Outcome>) -> Output {
    match result {
        Ok(Outcome::Done(output)) if !output.is_error => output,
        other => panic!("expected success, got {other:?}"),
    }
}

/// Asserts an error of this kind, whose message has each of `words`.
#[track_caller]
pub(crate) fn assert_fails(result: Result<impl Debug>, kind: ErrorKind, words: &[&str]) {
    let error = result.expect_err("expected an error");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(words.iter().all(|word| error.message().contains(word)), "no {words:?} in: {error}");
}
