//! A kind whose source a test can script and inspect.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use connectors_core::policy::Rules;
use connectors_core::*;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Map, Value, json};

#[derive(Debug, Default)]
pub(crate) struct Upstream {
    pub(crate) inventory: Inventory,
    /// Each request that arrived, as `[operation, arguments]`.
    pub(crate) calls: Vec<Value>,
    /// What the next calls answer, in place of echoing their arguments.
    pub(crate) script: VecDeque<Result<Output>>,
    /// What the next discovery finds, while `current` still gives the old one.
    pub(crate) next_listing: Option<Inventory>,
    pub(crate) listing_error: Option<Error>,
    pub(crate) listing_time: Duration,
    pub(crate) call_time: Duration,
    pub(crate) listings: usize,
    pub(crate) built: usize,
    pub(crate) closed: usize,
    pub(crate) dropped: usize,
    pub(crate) per_user: bool,
    pub(crate) watcher: Option<Watcher>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Fake(Arc<Mutex<Upstream>>);

pub(crate) fn operation(id: &str, risk: Risk, schema: Value) -> Operation {
    Operation::new(id, Definition::new(schema)).with_risk(risk)
}

pub(crate) fn standard() -> Vec<Operation> {
    let schema = json!({"type": "object", "properties": {"id": {"type": "integer"}, "org": {"type": "string"}}});
    [("get", Risk::Read), ("put", Risk::Write), ("drop", Risk::Destructive)]
        .map(|(id, risk)| operation(id, risk, schema.clone()))
        .into()
}

impl Fake {
    /// Offers `get`, `put` and `drop`, one of each risk.
    pub(crate) fn new() -> Self {
        Self::offering(standard())
    }

    pub(crate) fn offering(operations: Vec<Operation>) -> Self {
        let fake = Self::default();
        fake.offer(operations);
        fake
    }

    /// Offers one read, `get`, with this schema.
    pub(crate) fn with_schema(schema: Value) -> Self {
        Self::offering(vec![operation("get", Risk::Read, schema)])
    }

    pub(crate) fn offer(&self, operations: Vec<Operation>) {
        self.upstream().inventory = Inventory::new(operations);
    }

    pub(crate) fn upstream(&self) -> MutexGuard<'_, Upstream> {
        self.0.lock()
    }

    pub(crate) fn calls(&self) -> usize {
        self.upstream().calls.len()
    }

    pub(crate) fn builder(&self, rules: Rules) -> HubBuilder {
        Hub::builder().add("s", self.clone().with_policy(rules))
    }

    pub(crate) async fn open(&self, rules: Rules) -> (Hub, Toolset) {
        open(self.builder(rules)).await
    }

    pub(crate) async fn open_with(&self, limits: Limits) -> (Hub, Toolset) {
        let rules = Rules::default().approval(Risk::Write, policy::Approval::Allow);
        open(Hub::builder().add("s", self.clone().with_policy(rules).with_limits(limits))).await
    }
}

pub(crate) async fn open(builder: HubBuilder) -> (Hub, Toolset) {
    let hub = builder.build().unwrap();
    let tools = hub.toolset(Caller::local()).await.unwrap();
    (hub, tools)
}

pub(crate) async fn call(tools: &Toolset, tool: &str, arguments: Value) -> Result<Outcome> {
    tools.call(ToolCall::new(format!("s__{tool}"), arguments)).await
}

/// The arguments that reached the source.
pub(crate) fn sent(result: Result<Outcome>) -> Value {
    match result {
        Ok(Outcome::Done(output)) => output.structured.unwrap(),
        other => panic!("expected a result, got {other:?}"),
    }
}

pub(crate) fn waiting(result: Result<Outcome>) -> Pending {
    match result {
        Ok(Outcome::NeedsApproval(pending)) => *pending,
        other => panic!("expected a waiting call, got {other:?}"),
    }
}

pub(crate) fn kind<T: std::fmt::Debug>(result: Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

pub(crate) fn names(tools: &Toolset) -> Vec<String> {
    tools.tools().map(|tool| tool.name.clone()).collect()
}

pub(crate) async fn names_now(hub: &Hub) -> Vec<String> {
    names(&hub.toolset(Caller::local()).await.unwrap())
}

impl serde::Serialize for Fake {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"place": "here", "key": "a-key-in-the-settings"}).serialize(serializer)
    }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    place: String,
    key: auth::Secret,
}

impl Source for Fake {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(self.clone())
    }
}

impl ConnectorFactory for Fake {
    fn kind(&self) -> &str {
        "fake"
    }

    fn settings_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<Settings>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let Settings { place, key } = parse_settings(settings)?;
        let mut inspection = Inspection::new(Digest::of(&json!(place)));
        inspection.per_user = self.upstream().per_user;
        inspection.secret_fields = vec!["/key".into()];
        inspection.credentials = vec![key];
        Ok(inspection)
    }

    fn build(&self, _: &Value) -> Result<Arc<dyn Connector>> {
        self.upstream().built += 1;
        Ok(Arc::new(Session(self.clone())))
    }
}

#[derive(Debug)]
struct Session(Fake);

#[async_trait]
impl Connector for Session {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        cx.trace(|| "listing with a-key-in-the-settings".into());
        self.0.upstream().listings += 1;
        let time = self.0.upstream().listing_time;
        tokio::time::sleep(time).await;
        let mut upstream = self.0.upstream();
        upstream.watcher = Some(cx.watcher());
        if let Some(next) = upstream.next_listing.take() {
            upstream.inventory = next;
        }
        upstream.listing_error.clone().map_or_else(|| Ok(upstream.inventory.clone()), Err)
    }

    async fn current(&self, _: &Context) -> Result<Option<Inventory>> {
        Ok(Some(self.0.upstream().inventory.clone()))
    }

    /// The front `batch` runs each operation that its keys name.
    fn plan(&self, view: &View, tool: &str, arguments: Map<String, Value>) -> Result<Plan> {
        let wanted = match tool {
            "batch" => arguments,
            _ => Map::from_iter([(tool.to_owned(), arguments.into())]),
        };
        let steps = wanted.iter().map(|(id, arguments)| {
            view.step(view.operation(id)?, arguments.as_object().unwrap().clone())
        });
        // Stands for a row filter: it decides the effect, and is in no step's arguments.
        let filter = view.caller().attributes.get("filter").cloned();
        Ok(Plan::new(steps.collect::<Result<Vec<_>>>()?).with_payload(filter))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        assert_eq!(plan.payload::<Option<Value>>()?.as_ref(), cx.caller().attributes.get("filter"));
        let requests = plan.steps().iter().map(|step| json!([step.operation.id(), step.arguments]));
        self.0.upstream().calls.extend(requests);
        let arguments = Value::from(plan.steps()[0].arguments.clone());
        if let Some(sink) = cx.progress() {
            sink.send(Progress::new(1.0).with_message(arguments.to_string()));
        }
        let time = self.0.upstream().call_time;
        if !time.is_zero() {
            tokio::time::sleep(time).await;
        }
        self.0.upstream().script.pop_front().unwrap_or(Ok(Output::json(arguments)))
    }

    async fn close(&self) {
        self.0.upstream().closed += 1;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.upstream().dropped += 1;
    }
}

#[tokio::test]
async fn meets_the_connector_contract() {
    let contract = testing::ConnectorContract::new(Fake::new(), "put", json!({"id": 1}));
    contract.invalid(json!({"id": "one"})).check().await;
}

#[tokio::test]
async fn the_memory_store_meets_the_store_contract() {
    testing::check_store(&store::MemoryStore::default()).await;
}
