//! The ways in which PostgreSQL tells of rows, or changes rows, that a filter hides.

use connectors::prelude::*;
use serde_json::json;

use super::{Postgres, logged, open, password, run};
use crate::support::assert_fails;

fn own() -> Grant {
    Grant::all().filter(json!({ "org": { "_eq": "a" } }))
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_test_that_fails_on_a_hidden_row_is_never_made_of_it() {
    let db = Postgres::with(
        "CREATE TABLE stock (org text, name text, n int); INSERT INTO stock VALUES ('a', 'pen', 1), ('b', 'secret', 0);
        CREATE FUNCTION costly(text) RETURNS text LANGUAGE plpgsql IMMUTABLE COST 9999 AS 'BEGIN RETURN $1; END';
        CREATE VIEW ratio AS SELECT costly(org) AS org, name, 1 / n AS share FROM stock;",
    );
    // Written plainly, the cheaper test runs first.
    db.psql(
        "DO $$ BEGIN PERFORM FROM ratio WHERE org = 'a' AND share = 1; RAISE 'it no longer leaks';
        EXCEPTION WHEN division_by_zero THEN END $$",
    );
    let filter = json!({ "org": { "_eq": "a" } });
    let client = open(db.granting(&[]).grant("ratio", Grant::read().filter(filter))).await;
    let data = run(&client, "{ ratio(where: {share: {_eq: 1}}) { name } }").await.unwrap();
    assert_eq!(data, json!({ "ratio": [{ "name": "pen" }] }));
    let probe = async |start: &str| {
        let query = format!(r#"{{ ratio(where: {{name: {{_like: "{start}\\"}}}}) {{ name }} }}"#);
        run(&client, &query).await.unwrap_err()
    };
    assert_eq!(probe("sec").await, probe("xyz").await);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn an_error_never_repeats_the_servers_words() {
    let db = Postgres::with(
        "CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL CHECK (n < 9), hidden text, u int UNIQUE DEFERRABLE INITIALLY DEFERRED);
        INSERT INTO t VALUES (1, 1, 'canary', 1), (2, 2, 'canary', 2);
        CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''%'', OLD.hidden; END';
        CREATE TRIGGER tell BEFORE UPDATE ON t FOR EACH ROW WHEN (NEW.n = 5) EXECUTE FUNCTION tell();",
    );
    let client = open(db.granting(&[]).grant("t", Grant::all().hide("hidden"))).await;
    for (set, words) in [
        ("n: 9", "constraint"),
        ("n: 5", "trigger"),
        ("n: null", "null"),
        ("id: 2", "unique"),
        ("u: 2", "unique"),
    ] {
        let update = format!(
            "mutation {{ update_t(where: {{id: {{_eq: 1}}}}, _set: {{{set}}}) {{ affected_rows }} }}"
        );
        let error = run(&client, &update).await.unwrap_err();
        assert!(!error.message().contains("canary"), "{error}");
        assert_fails(Err::<(), _>(error), ErrorKind::InvalidArguments, &[words]);
    }
    assert_eq!(db.psql("SELECT sum(n + u) FROM t"), "6");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_filter_on_a_loose_column_is_exact() {
    let db = Postgres::with(
        "CREATE EXTENSION citext;
        CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
        CREATE TABLE one (org citext); CREATE TABLE two (org varchar(9) COLLATE loose);
        INSERT INTO one VALUES ('a'), ('A'); INSERT INTO two VALUES ('a'), ('A'), ('á');",
    );
    let client = open(db.granting(&[]).grant("one", own()).grant("two", own())).await;
    for test in [r#"_eq: "A""#, r#"_ilike: "A""#, r#"_nlike: "A""#] {
        let list = format!("(where: {{org: {{{test}}}}}) {{ org }}");
        let data = run(&client, &format!("{{ one{list} two{list} }}")).await.unwrap();
        assert_eq!(data, json!({ "one": [{ "org": "a" }], "two": [{ "org": "a" }] }), "{test}");
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_read_cannot_write_through_a_view() {
    let db = Postgres::with("CREATE SEQUENCE s; CREATE VIEW v AS SELECT nextval('s') AS n;");
    let client = open(db.granting(&[]).grant("v", Grant::read())).await;
    for query in ["{ v { n } }", "{ a: v { n } b: v { n } }"] {
        assert_fails(run(&client, query).await, ErrorKind::Denied, &[]);
    }
    assert_eq!(db.psql("SELECT is_called FROM s"), "f");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_row_that_holds_the_password_is_not_scrubbed() {
    let db = Postgres::with(&format!("CREATE TABLE t AS SELECT '{}' AS word", password()));
    let data = run(&open(db.granting(&["t"])).await, "{ t { word } }").await.unwrap();
    assert_eq!(data, json!({ "t": [{ "word": password() }] }));
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_guarded_filter_still_uses_the_index_on_a_million_rows() {
    let db = Postgres::with(
        "CREATE UNLOGGED TABLE big AS SELECT n AS id, chr(97 + n % 2) AS org, 'row ' || n AS name, n / 4 AS code
            FROM generate_series(1, 1000000) n;
        CREATE INDEX big_code ON big (code); ANALYZE big;",
    );
    let explain =
        "options=-csession_preload_libraries%3Dauto_explain -cauto_explain.log_min_duration%3D0";
    let client = open(Database::new(db.url_with(explain)).grant("big", own())).await;
    let plan = logged(async {
        let query = r#"{ big(where: {code: {_eq: 1000}, name: {_like: "%2"}}) { id } }"#;
        assert_eq!(run(&client, query).await.unwrap(), json!({ "big": [{ "id": 4002 }] }));
        db.await_connections("state = 'idle'", 1).await;
    });
    let plan = plan.await;
    assert!(plan.contains("big_code") && plan.contains("CASE WHEN"), "{plan}");
    assert!(!plan.contains("Seq Scan on big"), "{plan}");
}
