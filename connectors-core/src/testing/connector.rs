//! The contract of a kind.

use std::fmt::Debug;
use std::sync::Arc;

use futures_util::future::{join_all, poll_immediate};
use serde_json::Value;

use crate::net::Network;
use crate::policy::{Approval, Proposal, Rules, Verdict};
use crate::{
    Caller, Connection, Decision, ErrorKind, Hub, HubBuilder, Outcome, Result, Risk, ToolCall,
    Toolset,
};

const SLUG: &str = "kit";

/// Runs a connection of any kind through a real hub, against a source that the test provides.
#[derive(Debug)]
#[must_use]
pub struct ConnectorContract {
    connection: Connection,
    network: Network,
    tool: String,
    arguments: Value,
    invalid: Option<Value>,
}

impl ConnectorContract {
    /// `tool`, without a slug, must succeed with `arguments` however often it is called.
    pub fn new(connection: impl Into<Connection>, tool: &str, arguments: Value) -> Self {
        let (connection, tool) = (connection.into(), format!("{SLUG}__{tool}"));
        Self { connection, network: Network::default(), tool, arguments, invalid: None }
    }

    /// Sets the guard's exceptions, which a source on loopback needs.
    pub fn network(mut self, network: Network) -> Self {
        self.network = network;
        self
    }

    /// Adds arguments that the tool must refuse as invalid.
    pub fn invalid(mut self, arguments: Value) -> Self {
        self.invalid = Some(arguments);
        self
    }

    /// Checks every rule, and panics at the first that is broken.
    pub async fn check(self) {
        self.settings_are_plain_data();
        self.discovery_is_stable().await;
        self.calls_survive_what_hosts_do().await;
        self.policy_sees_every_call().await;
        self.an_approval_holds_for_its_call().await;
    }

    fn builder(&self, rules: Rules) -> HubBuilder {
        let rules = Rules { pins: self.connection.policy.pins.clone(), ..rules };
        Hub::builder()
            .network(self.network.clone())
            .add(SLUG, self.connection.clone().with_policy(rules))
    }

    async fn call(&self, tools: &Toolset) -> Result<Outcome> {
        tools.call(ToolCall::new(&self.tool, self.arguments.clone())).await
    }

    fn settings_are_plain_data(&self) {
        let (factory, settings) =
            self.connection.clone().bind(&[]).expect("the connection has a kind");
        let source = || factory.inspect(&settings).expect("the settings are valid").source;
        assert_eq!(source(), source(), "the source's hash is stable");
        let mut generator = schemars::SchemaGenerator::default();
        let mut schema = Connection::schema(&[Arc::clone(&factory)], &mut generator);
        schema.insert("$defs".into(), generator.take_definitions(true).into());
        let validator = jsonschema::options().offline().build(schema.as_value());
        let json = serde_json::json!({ factory.kind(): settings });
        assert!(
            validator.expect("the schema compiles").is_valid(&json),
            "the schema takes the settings"
        );
        let mut misspelt = settings.clone();
        if let Value::Object(keys) = &mut misspelt {
            keys.insert("no_such_key".into(), true.into());
            assert!(factory.inspect(&misspelt).is_err(), "an unknown key is refused");
        }
    }

    async fn discovery_is_stable(&self) {
        let (hub, tools) = open(self.builder(Rules::default())).await;
        assert!(tools.tools().any(|tool| tool.name == self.tool), "{} is in {tools:?}", self.tool);
        for tool in tools.tools() {
            assert!(tool.input_schema.is_object(), "{} has a schema", tool.name);
        }
        let report =
            hub.check_connection(&Caller::local(), SLUG).await.expect("the connection exists");
        assert!(report.is_reachable(), "the check passes: {report:?}");
        let changes =
            hub.rediscover(&Caller::local(), SLUG).await.expect("a second discovery works");
        assert!(changes.is_empty(), "a second discovery finds the same: {changes}");
        hub.shutdown().await;
    }

    async fn calls_survive_what_hosts_do(&self) {
        let (hub, tools) = open(self.builder(every_risk(Approval::Allow))).await;
        succeeded(self.call(&tools).await, "a call works");
        for result in join_all((0..8).map(|_| self.call(&tools))).await {
            succeeded(result, "concurrent calls work");
        }
        if let Some(invalid) = self.invalid.clone() {
            let result = tools.call(ToolCall::new(&self.tool, invalid)).await;
            failed(result, ErrorKind::InvalidArguments, "invalid arguments are refused");
        }
        for _ in 0..2 {
            poll_immediate(self.call(&tools)).await;
            succeeded(self.call(&tools).await, "a call works after one that was dropped");
            hub.shutdown().await;
        }
    }

    async fn policy_sees_every_call(&self) {
        let open_rules = || every_risk(Approval::Allow);
        let refuse = |_: &Proposal<'_>| Verdict::Deny("no".into());
        for builder in
            [self.builder(open_rules().deny("*")), self.builder(open_rules()).policy(refuse)]
        {
            let (hub, tools) = open(builder).await;
            failed(
                self.call(&tools).await,
                ErrorKind::Denied,
                "every call has a step that policy judges",
            );
            hub.shutdown().await;
        }
    }

    async fn an_approval_holds_for_its_call(&self) {
        let (hub, tools) = open(self.builder(every_risk(Approval::Ask))).await;
        let pending = match self.call(&tools).await {
            Ok(Outcome::NeedsApproval(pending)) => pending,
            other => panic!("the call waits for approval, but gave {other:?}"),
        };
        hub.decide(&Caller::local(), &pending.id, Decision::Approve)
            .await
            .expect("it can be approved");
        hub.shutdown().await;
        succeeded(
            hub.resume(Caller::local(), &pending.id).await,
            "the same call makes the same plan",
        );
        hub.shutdown().await;
    }
}

fn every_risk(approval: Approval) -> Rules {
    let risks = [Risk::Read, Risk::Write, Risk::Destructive];
    risks.into_iter().fold(Rules::default(), |rules, risk| rules.approval(risk, approval))
}

async fn open(builder: HubBuilder) -> (Hub, Toolset) {
    let hub = builder.build().expect("the connection is valid");
    let tools = hub.toolset(Caller::local()).await.expect("the toolset is built");
    let failure =
        tools.problems().into_iter().find(|it| matches!(it.kind, crate::ProblemKind::Failed(_)));
    assert_eq!(failure, None, "discovery works");
    (hub, tools)
}

fn succeeded(result: Result<Outcome>, rule: &str) {
    assert!(
        matches!(&result, Ok(Outcome::Done(output)) if !output.is_error),
        "{rule}, but got {result:?}"
    );
}

fn failed(result: Result<impl Debug>, kind: ErrorKind, rule: &str) {
    assert!(result.as_ref().is_err_and(|error| error.kind() == kind), "{rule}, but got {result:?}");
}
