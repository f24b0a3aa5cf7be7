//! Two hubs on PostgreSQL, with 10,000 tenants against 10.

use std::cell::Cell;
use std::env;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use connectors::prelude::*;
use connectors::store::{Key, Keys, PostgresStore, Record, Store, Version};
use connectors::{
    Access, Capacity, Connector, ConnectorFactory, Context, Definition, Digest, Inspection,
    Inventory, Operation, Plan, Role, async_trait,
};
use futures_util::{StreamExt as _, TryStreamExt as _, stream};
use serde_json::{Value, json};

use crate::Result;
use crate::measure::{Comparison, Effort, input, memory, verdict};

const FEW: usize = 10;
const MANY: usize = 10_000;
const CONNECTIONS: usize = 5;
const OPERATIONS: usize = 20;

pub(crate) async fn tenants() -> Result {
    let Some(programs) = input("POSTGRES_BIN") else { return Ok(()) };
    let server = env::var("POSTGRES_URL")?;
    let database = |name: &str| -> Result<String> {
        let create = format!("CREATE DATABASE {name}");
        Command::new(programs.join("psql")).args(["-Xqc", &create, &server]).status()?;
        Ok(format!("{server}?dbname={name}&sslmode=disable"))
    };
    let (few, many) = (database("few")?, database("many")?);

    let mut small = Capacity::default();
    (small.connections, small.sessions) = (1_000, 1_000);
    Fleet::start(&few, FEW, small).await?.populate().await?;
    let fleet = Fleet::start(&many, MANY, small).await?;
    fleet.populate().await?;
    let mut resident = Vec::new();
    for _ in 0..5 {
        fleet.visit(MANY / 5).await?;
        resident.push(memory("VmRSS")?);
    }
    println!("  MiB resident after each {} tenants, capacity 1,000: {resident:.0?}", MANY / 5);
    drop(fleet);

    let baseline = Fleet::start(&few, FEW, Capacity::default()).await?;
    baseline.visit(FEW).await?;
    let fleet = Fleet::start(&many, MANY, Capacity::default()).await?;
    fleet.visit(MANY).await?;
    println!("  MiB resident with the default capacity: {:.0}", memory("VmRSS")?);

    let effort = Effort { rounds: 100, runs: 100 };
    let (mut toolsets, mut calls) = (Comparison::default(), Comparison::default());
    toolsets.measure(effort, async || fleet.list().await, async || baseline.list().await).await?;
    toolsets.report("toolset", 1.5);
    calls.measure(effort, async || fleet.call().await, async || baseline.call().await).await?;
    calls.report("read call", 1.5);

    let before = fleet.requests.load(Relaxed);
    for _ in 0..MANY {
        fleet.call().await?;
    }
    let trips = (fleet.requests.load(Relaxed) - before) as f64 / MANY as f64;
    println!("  store round trips a call: {trips:.2}  target 2 {}", verdict(trips <= 2.0));
    Ok(())
}

/// Two hubs, each with a pool of its own, that take turns.
struct Fleet {
    hubs: [Hub; 2],
    tenants: usize,
    requests: Arc<AtomicUsize>,
    turn: Cell<usize>,
}

impl Fleet {
    async fn start(url: &str, tenants: usize, capacity: Capacity) -> Result<Self> {
        let requests = Arc::default();
        let hub = async || -> Result<Hub> {
            let store = Counted(PostgresStore::connect(url).await?, Arc::clone(&requests));
            let hub = Hub::builder().store(store).keyring(Keys::new(Key::new([7; 32])));
            Ok(hub.factories([Instant(0).factory()]).capacity(capacity).build()?)
        };
        Ok(Self { hubs: [hub().await?, hub().await?], tenants, requests, turn: Cell::new(0) })
    }

    /// A hub, a tenant and a connection. The stride is a prime, so each tenant comes up once a lap.
    fn next(&self) -> (&Hub, Caller, usize) {
        let turn = self.turn.replace(self.turn.get() + 1);
        let (lap, [one, two]) = (turn / self.tenants, &self.hubs);
        let caller = Caller::new(format!("t{}", turn * 7919 % self.tenants), "agent", "user");
        (
            if (turn + lap).is_multiple_of(2) { one } else { two },
            caller,
            (turn + lap / 2) % CONNECTIONS,
        )
    }

    async fn populate(&self) -> Result {
        self.for_tenants(self.tenants, async |hub, caller| {
            let owner = caller.with_role(Role::Owner);
            for number in 0..CONNECTIONS {
                let auth = Auth::bearer(format!("token-{}-{number}", owner.tenant));
                let connection = Instant(number).with_access(Access::SharedLocked).with_auth(auth);
                hub.connections()
                    .create(&owner, connection.with_label(format!("s{number}")))
                    .await?;
            }
            Ok(())
        })
        .await
    }

    /// Uses every connection of the next `count` tenants, on both hubs.
    async fn visit(&self, count: usize) -> Result {
        self.for_tenants(count, async |_, caller| {
            for hub in &self.hubs {
                for number in 0..CONNECTIONS {
                    call(hub, caller.clone(), number).await?;
                }
            }
            Ok(())
        })
        .await
    }

    async fn for_tenants(
        &self,
        count: usize,
        work: impl AsyncFn(&Hub, Caller) -> Result,
    ) -> Result {
        let turns = stream::iter(0..count).map(|_| Ok(self.next()));
        turns.try_for_each_concurrent(8, |(hub, caller, _)| work(hub, caller)).await
    }

    async fn list(&self) -> Result {
        let (hub, caller, _) = self.next();
        let tools = hub.toolset(caller).await?;
        match tools.tools().count() == CONNECTIONS * OPERATIONS {
            true => Ok(()),
            false => Err(format!("tools are missing: {:?}", tools.problems()).into()),
        }
    }

    async fn call(&self) -> Result {
        let (hub, caller, number) = self.next();
        call(hub, caller, number).await
    }
}

async fn call(hub: &Hub, caller: Caller, number: usize) -> Result {
    match hub.call(caller, ToolCall::new(format!("s{number}__get0"), json!({"id": 1}))).await? {
        Outcome::Done(output) if !output.is_error => Ok(()),
        other => Err(format!("the call did not run: {other:?}").into()),
    }
}

/// Counts requests, each of which is one round trip to PostgreSQL.
#[derive(Debug)]
struct Counted(PostgresStore, Arc<AtomicUsize>);

impl Counted {
    fn store(&self) -> &PostgresStore {
        self.1.fetch_add(1, Relaxed);
        &self.0
    }
}

#[async_trait]
impl Store for Counted {
    async fn get(&self, tenant: &str, keys: &[&str]) -> connectors::Result<Vec<Option<Record>>> {
        self.store().get(tenant, keys).await
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> connectors::Result<Vec<(String, Record)>> {
        self.store().list(tenant, prefix, after, limit).await
    }

    async fn put(
        &self,
        tenant: &str,
        key: &str,
        record: Record,
        expected: Option<Version>,
    ) -> connectors::Result<bool> {
        self.store().put(tenant, key, record, expected).await
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> connectors::Result<bool> {
        self.store().delete(tenant, key, expected).await
    }
}

/// One of five sources that answer from memory, so that no upstream time hides the hub's.
#[derive(Debug, serde::Serialize)]
struct Instant(usize);

impl Source for Instant {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(Self(self.0))
    }
}

impl ConnectorFactory for Instant {
    fn kind(&self) -> &str {
        "instant"
    }

    fn settings_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<usize>()
    }

    fn inspect(&self, settings: &Value) -> connectors::Result<Inspection> {
        let mut inspection = Inspection::new(Digest::of(settings));
        inspection.origins.extend(format!("https://s{settings}.example").parse().ok());
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> connectors::Result<Arc<dyn Connector>> {
        Ok(Arc::new(Self(connectors::parse_settings(settings)?)))
    }
}

#[async_trait]
impl Connector for Instant {
    async fn discover(&self, _: &Context) -> connectors::Result<Inventory> {
        let id = json!({"type": "integer", "description": format!("An id of source {}.", self.0)});
        let schema = json!({"type": "object", "properties": {"id": id}});
        let get = |number| Operation::new(format!("get{number}"), Definition::new(schema.clone()));
        Ok(Inventory::new(Vec::from_iter((0..OPERATIONS).map(|it| get(it).with_risk(Risk::Read)))))
    }

    async fn execute(&self, _: &Context, _: &Plan) -> connectors::Result<Output> {
        Ok(Output::json(json!({"found": true})))
    }
}
