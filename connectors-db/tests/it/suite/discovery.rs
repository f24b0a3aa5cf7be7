//! What discovery finds, and when a change of the database or the grants takes effect.

use std::sync::Arc;

use connectors_core::testing::ConnectorContract;
use connectors_core::{
    Access, Connection, Connector, ConnectorFactory, ErrorKind, Hub, Inspection, Inventory,
    ProblemKind, Result, Source,
};
use connectors_db::{Catalog, Database, DatabaseFactory, Grant, KeyAction, TableKind, Type};
use serde_json::{Value, json};

use super::agent::ada;
use super::{Agent, Sandbox, catalog, database, shop};

/// Lets a tenant save any database of the test's, though a SQLite file is for the operator only.
#[derive(Debug, Default)]
struct ForTenants(DatabaseFactory);

impl ConnectorFactory for ForTenants {
    fn kind(&self) -> &str {
        self.0.kind()
    }

    fn settings_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        self.0.settings_schema(generator)
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let mut inspection = self.0.inspect(settings)?;
        inspection.operator_only = false;
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        self.0.build(settings)
    }

    fn restore(&self, settings: &Value, snapshot: bytes::Bytes) -> Result<Inventory> {
        self.0.restore(settings, snapshot)
    }
}

/// An agent whose connection was saved at run time.
pub(super) async fn saved(db: &dyn Sandbox, database: Database) -> Result<Agent> {
    let factory: Arc<dyn ConnectorFactory> = Arc::new(ForTenants::default());
    let hub = Hub::builder().network(db.network()).factories([factory]).build().unwrap();
    let mut settings = json!(database);
    settings["url"] = db.url().into();
    let connection: Connection = serde_json::from_value(json!({ "database": settings })).unwrap();
    let connection = connection.with_label("db").with_access(Access::SharedHidden);
    hub.connections().create(&ada(), connection).await?;
    Ok(Agent { hub, caller: ada() })
}

pub(super) async fn patch(agent: &Agent, tables: Value) -> Result<()> {
    let patch = json!({ "database": { "tables": tables } });
    agent.hub.connections().patch(&ada(), "db", &patch).await.map(drop)
}

pub(crate) async fn lists_tables_views_columns_and_keys(db: &dyn Sandbox) {
    shop::stock(db).await;
    db.run("CREATE VIEW large AS SELECT id, total FROM invoice WHERE total > 15").await;
    let catalog = catalog(db).await;
    let names: Vec<_> = catalog.tables.iter().map(|it| catalog.grant_name(it)).collect();
    assert_eq!(names, ["customer", "invoice", "item", "large", "payroll", "refund"]);
    let [_, invoice, item, large, _, refund] = &catalog.tables[..] else { unreachable!() };

    assert_eq!((invoice.kind, large.kind), (TableKind::Table, TableKind::View));
    let columns: Vec<_> = invoice.columns.iter().map(|it| (&*it.name, it.is_nullable)).collect();
    let nullable = [("customer_id", true), ("total", false), ("issued", true)];
    assert_eq!(columns, [&[("id", false), ("org", false)][..], &nullable].concat());
    assert!(invoice.columns[0].is_serial);
    assert_eq!(invoice.columns[3].ty, Type::Decimal { scale: Some(2) });
    assert_eq!(item.primary_key, ["invoice_id", "place"]);
    let key = &refund.foreign_keys[0];
    assert_eq!((&*key.table, key.on_delete), ("item", KeyAction::Cascade));
    assert_eq!((&key.columns, &key.references), (&item.primary_key, &item.primary_key));
    assert_eq!(invoice.foreign_keys[0].on_delete, KeyAction::Refuse);
}

pub(crate) async fn exposes_nothing(db: &dyn Sandbox) {
    shop::stock(db).await;
    let agent = Agent::new(db, database(db)).await;
    assert_eq!(agent.hub.operations(&ada(), "db").await.unwrap().len(), 0);
    assert_eq!(agent.refusal("{ customer { id } }").await.kind(), ErrorKind::InvalidArguments);
    let types = agent.text("{ __schema { types { name } } }").await;
    let told = types + &agent.search("invoices of customers").await.to_text();
    assert!(!told.contains("payroll") && !told.contains("invoice_"), "{told}");
}

pub(crate) async fn removing_the_connection_leaves_the_database_alone(db: &dyn Sandbox) {
    let agent = saved(db, shop::stock(db).await).await.unwrap();
    let before = (shop::contents(db).await, catalog(db).await);
    assert_eq!(agent.ids("customer").await, [1, 2, 3]);
    agent.hub.connections().disconnect(&ada(), "db").await.unwrap();
    agent.refusal("{ customer { id } }").await;
    assert_eq!((shop::contents(db).await, catalog(db).await), before);
}

pub(crate) async fn a_new_column_stays_hidden_until_rediscover(db: &dyn Sandbox) {
    let agent = saved(db, shop::stock(db).await).await.unwrap();
    db.run("ALTER TABLE customer ADD COLUMN pin integer").await;
    patch(&agent, json!({ "payroll": { "allow": ["read"] } })).await.unwrap();
    assert!(agent.hub.check_connection(&ada(), "db").await.unwrap().is_reachable());

    assert_eq!(agent.ids("payroll").await, [1]);
    assert_eq!(agent.ids("customer").await, [1, 2, 3]);
    let query = "{ customer_by_pk(id: 1) { pin } }";
    agent.refuses(query, ErrorKind::InvalidArguments, "does not have a field `pin`").await;
    let changes = agent.hub.rediscover(&ada(), "db").await.unwrap();
    assert!(changes.changed.contains("Query.customer"), "{changes}");
    assert_eq!(agent.data(query).await, json!({ "customer_by_pk": { "pin": null } }));
}

pub(crate) async fn a_new_table_can_be_granted(db: &dyn Sandbox) {
    let agent = saved(db, shop::stock(db).await).await.unwrap();
    db.run("CREATE TABLE coupon (id integer PRIMARY KEY); INSERT INTO coupon VALUES (7)").await;
    let offered = agent.hub.preview(&ada(), "db").await.unwrap().offered;
    assert!(Catalog::of(&offered).unwrap().tables.iter().any(|it| it.name == "coupon"));
    patch(&agent, json!({ "coupon": { "allow": ["read"] } })).await.unwrap();

    let problems = agent.hub.toolset(ada()).await.unwrap().problems();
    let told = &problems.iter().find(|it| it.kind == ProblemKind::Diagnostic).unwrap().message;
    assert!(told.contains("tables.coupon") && told.contains("rediscover"), "{told}");
    assert_eq!(agent.ids("customer").await, [1, 2, 3]);
    agent.hub.rediscover(&ada(), "db").await.unwrap();
    assert_eq!(agent.ids("coupon").await, [7]);
    assert_eq!(agent.hub.toolset(ada()).await.unwrap().problems(), []);
}

pub(crate) async fn a_grant_that_is_ahead_of_the_catalog_gives_nothing(db: &dyn Sandbox) {
    let agent = saved(db, shop::stock(db).await).await.unwrap();
    db.run("ALTER TABLE payroll ADD COLUMN org varchar(9); UPDATE payroll SET org = 'acme'").await;
    patch(&agent, json!({ "payroll": { "allow": ["read"], "filter": shop::own() } }))
        .await
        .unwrap();
    agent.refuses("{ payroll { id } }", ErrorKind::InvalidArguments, "payroll").await;
    let problems = agent.hub.toolset(ada()).await.unwrap().problems();
    assert!(problems.iter().any(|it| it.message.contains("tables.payroll.filter")), "{problems:?}");
    agent.hub.rediscover(&ada(), "db").await.unwrap();
    assert_eq!(agent.ids("payroll").await, [1]);
}

pub(crate) async fn an_old_preview_cannot_bring_back_a_grant(db: &dyn Sandbox) {
    let agent = saved(db, shop::stock(db).await).await.unwrap();
    db.run("ALTER TABLE customer ADD COLUMN pin integer").await;
    let preview = agent.hub.preview(&ada(), "db").await.unwrap();
    patch(&agent, json!({ "refund": null })).await.unwrap();
    assert_eq!(agent.hub.accept(&ada(), &preview).await.unwrap_err().kind(), ErrorKind::Conflict);
    agent.refuses("{ refund { id } }", ErrorKind::InvalidArguments, "refund").await;
}

pub(crate) async fn a_dropped_column_is_an_error(db: &dyn Sandbox) {
    let agent = shop::open(db).await;
    db.run("ALTER TABLE item DROP COLUMN title").await;
    agent.refuses("{ item { title } }", ErrorKind::Config, "rediscover").await;
}

pub(crate) async fn keeps_the_connector_contract(db: &dyn Sandbox) {
    shop::stock(db).await;
    let connection = database(db).grant("invoice", Grant::all()).with_limits(<_>::default());
    ConnectorContract::new(connection, "graphql_execute", json!({ "query": "{ invoice { id } }" }))
        .network(db.network())
        .invalid(json!({ "query": "{ payroll { id } }" }))
        .check()
        .await;
}
