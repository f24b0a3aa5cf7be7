//! A hub with one database, as a model uses it.

use connectors_core::policy::{Approval, Rules};
use connectors_core::{
    Caller, Connection, Error, ErrorKind, Hub, Outcome, Output, Result, Risk, Role, ToolCall,
};
use connectors_db::{Catalog, Database};
use serde_json::{Value, json};

use super::Sandbox;

/// With nothing granted.
pub(crate) fn database(db: &dyn Sandbox) -> Database {
    Database::new(db.url())
}

pub(crate) async fn catalog(db: &dyn Sandbox) -> Catalog {
    let Agent { hub, caller } = Agent::new(db, database(db)).await;
    Catalog::of(&hub.preview(&caller, "db").await.unwrap().offered).unwrap()
}

pub(crate) fn ada() -> Caller {
    Caller::new("acme", "assistant", "ada").with_role(Role::Admin)
}

pub(crate) fn execute(query: &str, variables: Value) -> ToolCall {
    ToolCall::new("db__graphql_execute", json!({ "query": query, "variables": variables }))
}

pub(crate) struct Agent {
    pub(crate) hub: Hub,
    pub(crate) caller: Caller,
}

impl Agent {
    /// Of the tenant `acme`, and with no need of approval.
    pub(crate) async fn new(db: &dyn Sandbox, connection: impl Into<Connection>) -> Self {
        let rules = [Risk::Write, Risk::Destructive]
            .into_iter()
            .fold(Rules::default(), |rules, risk| rules.approval(risk, Approval::Allow));
        let agent = Self::asking(db, connection.into().with_policy(rules));
        assert_eq!(agent.hub.toolset(ada()).await.unwrap().problems(), []);
        agent
    }

    /// Under the connection's own policy.
    pub(crate) fn asking(db: &dyn Sandbox, connection: impl Into<Connection>) -> Self {
        let hub = Hub::builder().network(db.network()).add("db", connection).build().unwrap();
        Self { hub, caller: ada() }
    }

    pub(crate) fn acting_as(&self, caller: Caller) -> Self {
        Self { hub: self.hub.clone(), caller }
    }

    pub(crate) async fn outcome(&self, call: ToolCall) -> Result<Outcome> {
        self.hub.call(self.caller.clone(), call).await
    }

    /// Holds every result to saying the same as text and as data.
    pub(crate) async fn call(&self, query: &str, variables: Value) -> Result<Output> {
        let Outcome::Done(output) = self.outcome(execute(query, variables)).await? else {
            panic!("{query} waits");
        };
        let output = output.into_whole();
        let parsed: Value = serde_json::from_str(&output.to_text()).unwrap();
        assert_eq!(Some(&parsed), output.structured.as_ref());
        Ok(output)
    }

    pub(crate) async fn text(&self, query: &str) -> String {
        self.call(query, json!({})).await.unwrap_or_else(|it| panic!("{query}: {it}")).to_text()
    }

    pub(crate) async fn data(&self, query: &str) -> Value {
        self.data_with(query, json!({})).await
    }

    pub(crate) async fn data_with(&self, query: &str, variables: Value) -> Value {
        let output = self.call(query, variables).await.unwrap_or_else(|it| panic!("{query}: {it}"));
        output.structured.unwrap()["data"].take()
    }

    /// The `id` of each row of a list such as `customer(limit: 1)`.
    pub(crate) async fn ids(&self, list: &str) -> Vec<i64> {
        let data = self.data(&format!("{{ rows: {list} {{ id }} }}")).await;
        data["rows"].as_array().unwrap().iter().map(|row| row["id"].as_i64().unwrap()).collect()
    }

    pub(crate) async fn refusal(&self, query: &str) -> Error {
        self.call(query, json!({})).await.expect_err(query)
    }

    pub(crate) async fn refuses(&self, query: &str, kind: ErrorKind, words: &str) {
        let error = self.refusal(query).await;
        assert!(error.kind() == kind && error.message().contains(words), "{query}: {error:?}");
    }

    pub(crate) async fn search(&self, query: &str) -> Output {
        let call = ToolCall::new("db__graphql_search_schema", json!({ "query": query }));
        self.outcome(call).await.unwrap().into()
    }
}
