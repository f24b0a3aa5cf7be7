//! SQLite as a sandbox, and what only it does.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use connectors_core::ErrorKind::{Config, InvalidArguments, Timeout, Upstream};
use connectors_core::{Access, ConnectorFactory, Hub, Limits, Source, async_trait};
use connectors_db::{Database, DatabaseFactory, Grant};
use serde_json::json;
use tempfile::TempDir;

use crate::suite::{Agent, Kind, Sandbox, catalog, database};

pub(crate) struct File(TempDir);

impl File {
    pub(crate) async fn fresh() -> Self {
        Self::with("PRAGMA user_version = 1").await
    }

    async fn with(sql: &str) -> Self {
        let file = Self(tempfile::tempdir().unwrap());
        file.run(sql).await;
        file
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("test.db")
    }

    async fn agent(&self, table: &str, grant: Grant) -> Agent {
        Agent::new(self, database(self).grant(table, grant)).await
    }
}

#[async_trait]
impl Sandbox for File {
    fn url(&self) -> String {
        format!("sqlite:{}", self.path().display())
    }

    async fn run(&self, sql: &str) {
        let connection = rusqlite::Connection::open(self.path()).unwrap();
        connection.busy_timeout(Duration::from_secs(60)).unwrap();
        connection.execute_batch(&format!("BEGIN; {sql}; COMMIT")).unwrap();
    }

    fn type_name(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::Serial => "integer",
            Kind::LooseText => "text COLLATE NOCASE",
            Kind::Float => "real",
            Kind::Timestamp => "datetime",
            Kind::Instant => "timestamptz",
            Kind::Uuid => "uuid",
            Kind::Json => "json",
            Kind::Bytes => "blob",
        }
    }
}

fn of_acme() -> Grant {
    Grant::all().filter(json!({ "org": { "_eq": "acme" } }))
}

#[tokio::test]
async fn a_deadline_stops_the_statement() {
    let db = File::with(
        "CREATE TABLE seed (n integer); INSERT INTO seed VALUES (1);
        CREATE VIEW endless AS WITH RECURSIVE up(n) AS (SELECT n FROM seed UNION ALL SELECT n + 1 FROM up) SELECT n FROM up",
    )
    .await;
    let mut limits = Limits::default();
    (limits.timeout_ms, limits.startup_timeout_ms) = (300, Some(60_000));
    let agent =
        Agent::new(&db, database(&db).grant("endless", Grant::read()).with_limits(limits)).await;
    agent.refuses("{ endless_aggregate { aggregate { count } } }", Timeout, "timeout_ms").await;
    // A statement that still ran would hold its lock, and this could never commit.
    db.run("DELETE FROM seed").await;
}

#[tokio::test]
async fn a_tables_own_conflict_rule_replaces_nothing() {
    let db = File::with(
        "CREATE TABLE tag (id integer PRIMARY KEY ON CONFLICT REPLACE, org text, name text UNIQUE ON CONFLICT REPLACE);
        INSERT INTO tag VALUES (1, 'acme', 'ours'), (2, 'rival', 'theirs')",
    )
    .await;
    let agent = db.agent("tag", of_acme()).await;
    for write in [
        "insert_tag_one(object: {id: 2})",
        r#"insert_tag_one(object: {name: "theirs"})"#,
        r#"update_tag_by_pk(pk_columns: {id: 1}, _set: {name: "theirs"})"#,
    ] {
        agent
            .refuses(
                &format!("mutation {{ {write} {{ id }} }}"),
                InvalidArguments,
                "exists already",
            )
            .await;
    }
    assert_eq!(db.agent("tag", Grant::read()).await.ids("tag").await, [1, 2]);
}

#[tokio::test]
async fn a_write_that_a_trigger_skips_is_not_reported_as_done() {
    let db = File::with(
        "CREATE TABLE task (id integer PRIMARY KEY); INSERT INTO task VALUES (1), (2);
        CREATE TRIGGER keep BEFORE DELETE ON task WHEN old.id = 2 BEGIN SELECT raise(IGNORE); END",
    )
    .await;
    let agent = db.agent("task", Grant::all()).await;
    let delete = "mutation { delete_task(where: {id: {_gt: 0}}) { affected_rows } }";
    agent.refuses(delete, Upstream, "a trigger").await;
    assert_eq!(agent.ids("task").await, [1, 2]);
}

#[tokio::test]
async fn a_missing_file_is_an_error_and_is_not_made() {
    let db = File(tempfile::tempdir().unwrap());
    for options in ["", "?mode=rwc"] {
        let agent = Agent::asking(&db, Database::new(db.url() + options));
        agent.refuses("{ __typename }", Config, "cannot open the database").await;
    }
    assert!(!db.path().exists());
}

#[tokio::test]
async fn a_url_may_have_the_usual_options() {
    let db =
        File::with("CREATE TABLE task (id integer PRIMARY KEY); INSERT INTO task VALUES (1)").await;
    let with = |options, grant| {
        Database::new(db.url().replacen(':', "://", 1) + options).grant("task", grant)
    };
    assert_eq!(
        Agent::new(&db, with("?mode=rwc&cache=shared", Grant::all())).await.ids("task").await,
        [1]
    );
    assert_eq!(Agent::new(&db, with("?mode=ro", Grant::read())).await.ids("task").await, [1]);
    Agent::asking(&db, with("?mode=ro", Grant::all()))
        .refuses("{ task { id } }", Config, "mode=ro")
        .await;
    for refused in [with("?mode=memory", Grant::read()), Database::new("sqlite::memory:")] {
        assert_eq!(Hub::builder().add("db", refused).build().unwrap_err().kind(), Config);
    }
}

#[tokio::test]
async fn a_tenant_cannot_name_a_file() {
    let db = File::fresh().await;
    let factory: Arc<dyn ConnectorFactory> = Arc::new(DatabaseFactory::default());
    let hub = Hub::builder().factories([factory]).build().unwrap();
    let (caller, connection) =
        (connectors_core::Caller::local(), database(&db).with_access(Access::Private));
    let error = hub.connections().create(&caller, connection).await.unwrap_err();
    assert!(error.message().contains("operator"), "{error}");
}

/// The filter's column cannot be worked out for row 1, so only a query that never visits it succeeds.
#[tokio::test]
async fn an_index_is_used_under_a_row_filter() {
    let db = File::with(
        "CREATE TABLE event (id integer PRIMARY KEY, mine integer, code text COLLATE NOCASE, plain text, at datetime);
        CREATE INDEX by_code ON event (code); CREATE INDEX by_time ON event (at);
        INSERT INTO event VALUES (1, -9223372036854775807 - 1, 'a', 'a', '2020-01-01 00:00:00'), (2, 1, 'b', 'b', '2024-01-31 10:00:00');
        ALTER TABLE event ADD COLUMN owner integer AS (abs(mine))",
    )
    .await;
    let agent = db.agent("event", Grant::read().filter(json!({ "owner": { "_eq": 1 } }))).await;
    agent
        .refuses(
            r#"{ event(where: {plain: {_eq: "b"}}) { id } }"#,
            InvalidArguments,
            "out of range",
        )
        .await;
    for condition in [
        r#"{code: {_eq: "b"}}"#,
        r#"{code: {_in: ["b"]}, plain: {_like: "b%"}}"#,
        r#"{at: {_eq: "2024-01-31T10:00:00"}}"#,
        r#"{at: {_gte: "2024-01-01", _lt: "2024-02-01"}}"#,
    ] {
        assert_eq!(agent.ids(&format!("event(where: {condition})")).await, [2], "{condition}");
    }
}

#[tokio::test]
async fn dates_compare_however_they_are_stored() {
    let db = File::with(
        "CREATE TABLE event (id integer PRIMARY KEY, at datetime); CREATE INDEX by_time ON event (at);
        INSERT INTO event (at) VALUES ('2024-01-31 12:00:00'), ('2024-01-31T12:00:00Z'), (1706702400), (2460341.0),
            ('2024-02-01T01:00:00+13:00'), ('2024-01-30T23:00:00-13:00')",
    )
    .await;
    let agent = db.agent("event", Grant::read()).await;
    let noon = r#""2024-01-31T12:00:00""#;
    for (test, count) in [
        ("_eq: @", 6),
        ("_gte: @", 6),
        ("_lte: @", 6),
        ("_gt: @", 0),
        ("_lt: @", 0),
        (r#"_lt: "9999-12-31""#, 6),
    ] {
        let list = format!("event(where: {{at: {{{}}}}})", test.replace('@', noon));
        assert_eq!(agent.ids(&list).await.len(), count, "{test}");
    }
}

#[tokio::test]
async fn odd_values_come_back_as_they_are_and_none_is_rounded() {
    let db = File::with(
        r#"CREATE TABLE loose (n integer, price numeric, anything, doc json);
        INSERT INTO loose VALUES ('many', 0.1234567890123456, 5, '{"z": 1, "a": [{"y": 2, "b": 3}]}'), (1, NULL, 'five', 'not json')"#,
    )
    .await;
    let agent = db.agent("loose", Grant::all()).await;
    let rows = r#"[{"n":"many","anything":5,"doc":{"z":1,"a":[{"y":2,"b":3}]}},{"n":1,"anything":"five","doc":"not json"}]"#;
    assert_eq!(
        agent.text("{ loose { n anything doc } }").await,
        format!(r#"{{"data":{{"loose":{rows}}}}}"#)
    );
    let most = agent.data("{ all: loose_aggregate { aggregate { max { price } } } }").await;
    assert_eq!(most["all"]["aggregate"]["max"]["price"], "0.1234567890123456");
    let insert =
        "mutation { insert_loose_one(object: {price: 12345678901234567890.123456789}) { n } }";
    agent.refuses(insert, InvalidArguments, "would round").await;
}

#[tokio::test]
async fn a_large_schema_is_listed() {
    let table = |at| format!("CREATE TABLE t{at} (id integer PRIMARY KEY, up REFERENCES T0)");
    let db = File::with(&Vec::from_iter((0..2000).map(table)).join(";")).await;
    let tables = catalog(&db).await.tables;
    assert_eq!(tables.len(), 2000);
    let mut keys = tables.iter().map(|table| &table.foreign_keys[0]);
    assert!(keys.all(|key| key.table == "t0" && key.references == ["id"]));
}

#[tokio::test]
async fn a_broken_view_costs_only_itself() {
    let db = File::with(
        "CREATE TABLE a (x, y); CREATE VIEW broken AS SELECT * FROM gone; CREATE VIEW c AS SELECT y FROM a",
    )
    .await;
    let tables = catalog(&db).await.tables;
    let widths: Vec<_> = tables.iter().map(|table| (&*table.name, table.columns.len())).collect();
    assert_eq!(widths, [("a", 2), ("c", 1)]);
}

#[test]
fn of_two_grants_of_one_table_neither_counts() {
    let settings =
        json!({ "url": "sqlite:a.db", "tables": { "a": Grant::read(), "main.a": Grant::all() } });
    let table = json!({ "schema": "main", "name": "a", "columns": [{ "name": "x" }] });
    let saved = json!({ "default_schema": "main", "tables": [table] }).to_string();
    let inventory = DatabaseFactory::default().restore(&settings, saved.into()).unwrap();
    assert!(inventory.operations().is_empty());
    assert!(inventory.diagnostics()[0].contains("another grant"));
}

#[tokio::test]
async fn a_null_in_a_filter_and_an_endless_list_are_refused() {
    let db = File::with("CREATE TABLE task (id integer PRIMARY KEY)").await;
    let null = Grant::read().filter(json!({ "id": { "_eq": null } }));
    let agent = Agent::asking(&db, database(&db).grant("task", null));
    agent.refuses("{ task { id } }", Config, "use `_is_null`").await;

    let agent = db.agent("task", Grant::read()).await;
    let query = "query($ids: [Int!]) { task(where: {id: {_in: $ids}}) { id } }";
    agent.data_with(query, json!({ "ids": vec![1; 10_000] })).await;
    let error = agent.call(query, json!({ "ids": vec![1; 10_001] })).await.unwrap_err();
    assert!(error.message().contains("at most 10000 values"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_relative_file_starts_at_the_configs_folder() {
    for (url, rebased) in [
        ("sqlite:a.db?mode=ro", "sqlite:/etc/app/a.db?mode=ro"),
        ("sqlite:///a.db", "sqlite:/a.db"),
    ] {
        let mut settings = json!({ "url": url });
        DatabaseFactory::default().rebase(&mut settings, "/etc/app".as_ref());
        assert_eq!(settings["url"], rebased);
    }
}
