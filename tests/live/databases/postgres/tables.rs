//! What discovery finds.

use connectors::db::{Catalog, Column, KeyAction, Table, TableKind, Type};
use connectors::prelude::*;
use serde_json::json;

use super::{Postgres, catalog, logged, open, run};
use crate::support::assert_fails;

fn table<'a>(catalog: &'a Catalog, name: &str) -> &'a Table {
    catalog.tables.iter().find(|it| catalog.grant_name(it) == name).unwrap()
}

fn names(catalog: &Catalog) -> Vec<String> {
    catalog.tables.iter().map(|it| catalog.grant_name(it)).collect()
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn lists_schemas_views_keys_and_comments() {
    let db = Postgres::with(
        r#"CREATE EXTENSION citext; CREATE SCHEMA sales;
        CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        CREATE TYPE mood AS ENUM ('sad', 'glad'); ALTER TYPE mood ADD VALUE 'so so' BEFORE 'glad';
        CREATE DOMAIN price AS numeric(8, 2) NOT NULL DEFAULT 0; CREATE DOMAIN email AS citext;
        CREATE TABLE item (
            gone int, id int GENERATED ALWAYS AS IDENTITY, org text COLLATE loose, number serial, price price,
            twice numeric GENERATED ALWAYS AS (price * 2) STORED, mail email, moods mood[], PRIMARY KEY (org, id));
        ALTER TABLE item DROP COLUMN gone;
        CREATE TABLE sales.line (item int, org text COLLATE loose,
            FOREIGN KEY (org, item) REFERENCES item ON DELETE CASCADE ON UPDATE SET NULL);
        CREATE VIEW cheap AS SELECT id FROM item; CREATE MATERIALIZED VIEW total AS SELECT 7 AS n;
        COMMENT ON MATERIALIZED VIEW total IS 'Nightly'; COMMENT ON COLUMN item.price IS 'In €';"#,
    );
    let found = catalog(db.url_with("")).await;
    assert_eq!(names(&found), ["cheap", "item", "total", "sales.line"]);
    let (item, total) = (table(&found, "item"), table(&found, "total"));
    assert_eq!(table(&found, "cheap").kind, TableKind::View);
    assert_eq!(
        (total.kind, total.comment.as_deref()),
        (TableKind::MaterializedView, Some("Nightly"))
    );
    assert_eq!(item.primary_key, ["org", "id"]);
    let those = |has: fn(&Column) -> bool| {
        Vec::from_iter(item.columns.iter().filter(|it| has(it)).map(|it| it.name.as_str()))
    };
    assert_eq!(those(|it| it.is_generated), ["id", "twice"]);
    assert_eq!(those(|it| it.is_serial), ["id", "number"]);
    assert_eq!(those(|it| it.is_loose), ["org", "mail"]);
    assert_eq!(those(|it| it.is_nullable), ["twice", "mail", "moods"]);
    let (price, moods) = (&item.columns[3], &item.columns[6]);
    assert_eq!((&price.ty, price.has_default), (&Type::Decimal { scale: Some(2) }, true));
    assert_eq!(price.comment.as_deref(), Some("In €"));
    assert_eq!(json!(moods.ty), json!({ "array": { "enum": ["sad", "so so", "glad"] } }));
    let key = &table(&found, "sales.line").foreign_keys[0];
    assert_eq!(json!([key.columns, key.references]), json!([["org", "item"], ["org", "id"]]));
    assert_eq!((key.on_delete, key.on_update), (KeyAction::Cascade, KeyAction::Reset));

    let client = open(db.granting(&["sales.line"]).grant("total", Grant::read())).await;
    let data = run(&client, "{ total { n } sales_line { item } }").await.unwrap();
    assert_eq!(data, json!({ "total": [{ "n": 7 }], "sales_line": [] }));
    assert_eq!(catalog(db.url_with("schema=sales")).await.default_schema, "sales");
    assert_eq!(catalog(db.url_with("options=-csearch_path%3Dsales")).await.default_schema, "sales");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_write_hits_one_row_among_partitions_and_child_tables() {
    let db = Postgres::with(
        "CREATE TABLE log (org text, n int) PARTITION BY LIST (org);
        CREATE TABLE log_a PARTITION OF log FOR VALUES IN ('a'); CREATE TABLE log_b PARTITION OF log FOR VALUES IN ('b');
        INSERT INTO log VALUES ('a', 1), ('b', 1);
        CREATE TABLE base (n int PRIMARY KEY, org text); CREATE TABLE heir () INHERITS (base);
        INSERT INTO base VALUES (1, 'a'); INSERT INTO heir VALUES (1, 'b');",
    );
    assert_eq!(names(&catalog(db.url_with("")).await), ["base", "heir", "log"]);
    let own = || Grant::all().filter(json!({ "org": { "_eq": "a" } }));
    let client = open(db.granting(&[]).grant("log", own()).grant("base", own())).await;
    for name in ["log", "base"] {
        let update = "(where: {n: {_eq: 1}}, _set: {n: 2}) { returning { n } }";
        let data = run(&client, &format!("mutation {{ it: update_{name}{update} }}")).await;
        assert_eq!(data.unwrap()["it"]["returning"], json!([{ "n": 2 }]));
        let delete =
            format!("mutation {{ delete_{name}(where: {{n: {{_gt: 0}}}}) {{ affected_rows }} }}");
        run(&client, &delete).await.unwrap();
        assert_eq!(db.psql(&format!("SELECT org, n FROM {name}")), "b|1");
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_table_whose_writes_cannot_be_checked_is_read_only() {
    let db = Postgres::with(
        "CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER far FOREIGN DATA WRAPPER nothing;
        CREATE FOREIGN TABLE remote (n int) SERVER far;
        CREATE TABLE plain (n int PRIMARY KEY) PARTITION BY LIST (n); CREATE TABLE plain_1 PARTITION OF plain DEFAULT;
        CREATE TABLE split (n int PRIMARY KEY) PARTITION BY LIST (n); CREATE TABLE split_1 PARTITION OF split DEFAULT;
        CREATE TABLE note (a int REFERENCES split_1 ON DELETE CASCADE, b int REFERENCES plain);",
    );
    let found = catalog(db.url_with("")).await;
    let read_only = found.tables.iter().filter(|it| it.read_only_because.is_some());
    assert_eq!(Vec::from_iter(read_only.map(|it| &it.name)), ["remote", "split"]);
    assert_eq!(table(&found, "note").foreign_keys.len(), 2);
}

/// Citus cannot be installed here, so a table of the same name stands in for its catalog.
#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_distributed_table_without_a_key_is_read_only() {
    let db = Postgres::with(
        "CREATE TABLE keyed (n int PRIMARY KEY); CREATE TABLE bare (n int); CREATE TABLE local (n int);
        SET allow_system_table_mods = on; CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass);
        INSERT INTO pg_dist_partition VALUES ('keyed'), ('bare');",
    );
    let found = catalog(db.url_with("")).await;
    let read_only = found.tables.iter().filter(|it| it.read_only_because.is_some());
    assert_eq!(Vec::from_iter(read_only.map(|it| &it.name)), ["bare"]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_cascade_is_refused_even_where_the_databases_user_sees_nothing() {
    let db = Postgres::with(
        "CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE unrelated (n int);
        CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE);
        INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1);
        CREATE ROLE narrow LOGIN PASSWORD 'narrow-key'; GRANT ALL ON parent TO narrow;",
    );
    let url = db.url_as("narrow:narrow-key@127.0.0.1", "");
    assert_eq!(names(&catalog(url.clone()).await), ["child", "parent"]);
    let client = open(Database::new(url).grant("parent", Grant::all())).await;
    let deleted = run(&client, "mutation { delete_parent_by_pk(id: 1) { id } }").await;
    assert_fails(deleted, ErrorKind::Denied, &["Nothing was changed"]);
    assert_eq!(db.psql("SELECT count(*) FROM child"), "1");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_cascade_is_refused_where_row_security_hides_its_rows() {
    let db = Postgres::with(
        "CREATE TABLE parent (id int PRIMARY KEY);
        CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE);
        INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1);
        CREATE ROLE secured LOGIN PASSWORD 'secured-key'; GRANT ALL ON parent, child TO secured;
        ALTER TABLE child ENABLE ROW LEVEL SECURITY;",
    );
    let url = db.url_as("secured:secured-key@127.0.0.1", "");
    let client = open(Database::new(url).grant("parent", Grant::all())).await;
    let deleted = run(&client, "mutation { delete_parent_by_pk(id: 1) { id } }").await;
    assert_fails(deleted, ErrorKind::Denied, &["row security"]);
    assert_eq!(db.psql("SELECT count(*) FROM child"), "1");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_row_filter_on_padded_text_is_exact() {
    let db = Postgres::with("CREATE TABLE t (id int, org char(8)); INSERT INTO t VALUES (1, 'a');");
    for (org, rows) in [("a", json!([{"id": 1}])), ("a ", json!([]))] {
        let grant = Grant::read().filter(json!({"org": {"_eq": org}}));
        let client = open(Database::new(db.url_with("")).grant("t", grant)).await;
        assert_eq!(run(&client, "{ t { id } }").await.unwrap()["t"], rows);
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn two_thousand_tables_take_as_many_queries_as_one() {
    let db = Postgres::with("CREATE TABLE t0 (id int PRIMARY KEY)");
    let queries = async |tables: usize| {
        let discover = async {
            let found = catalog(db.url_with("options=-clog_statement%3Dall")).await;
            assert_eq!(found.tables.len(), tables);
        };
        logged(discover).await.matches("execute <unnamed>").count()
    };
    let few = queries(1).await;
    let create =
        |n| format!("CREATE TABLE t{n} (id int PRIMARY KEY, up int REFERENCES t{});", n / 2);
    db.psql(&(1..2000).map(create).collect::<String>());
    assert_eq!((few, queries(2000).await), (9, 9));
}
