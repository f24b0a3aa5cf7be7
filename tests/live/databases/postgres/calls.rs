//! Deadlines, sizes, the pool, and a server that goes away.

use std::process::Command;
use std::time::Duration;

use connectors::prelude::*;
use futures_util::future::join_all;
use serde_json::json;

use super::{Postgres, file, logged, network, open, run};
use crate::support::{assert_fails, done, in_time};

const TABLES: &str = "
    CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1);
    CREATE VIEW slow AS SELECT pg_sleep(600)::text AS n;
    CREATE VIEW huge AS SELECT repeat('x', 50000000) AS n;
    CREATE VIEW many AS SELECT repeat('x', 1000) AS n FROM generate_series(1, 100);
    CREATE VIEW settings AS SELECT current_setting('statement_timeout') AS timeout;";
const READ: &str = "{ t { id } }";
const SLEEPING: &str = "wait_event = 'PgSleep'";

fn database(url: String) -> Database {
    let views = ["slow", "huge", "many", "settings"].into_iter();
    views
        .fold(Database::new(url).grant("t", Grant::all()), |it, view| it.grant(view, Grant::read()))
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_dropped_call_stops_its_statement_and_rolls_back() {
    let db = Postgres::with(TABLES);
    db.psql(
        "CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NEW; END';
        CREATE TRIGGER nap BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION nap();",
    );
    let limits = Limits::with_timeout(Duration::from_secs(600));
    let client = open(database(db.url_with("")).with_limits(limits)).await;
    let write = "mutation { delete_t_by_pk(id: 1) { id } insert_t_one(object: {id: 2}) { id } }";
    for query in ["{ slow { n } }", write] {
        tokio::select! {
            result = run(&client, query) => panic!("it ended too soon: {result:?}"),
            () = db.await_connections(SLEEPING, 1) => {}
        }
        db.await_connections("state <> 'idle'", 0).await;
        assert_eq!(run(&client, READ).await.unwrap(), json!({ "t": [{ "id": 1 }] }));
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn the_deadline_holds_here_and_on_the_server() {
    let db = Postgres::with(TABLES);
    let mut limits = Limits::with_timeout(Duration::from_secs(2));
    limits.startup_timeout_ms = Some(60_000);
    let client = open(database(db.url_with("")).with_limits(limits)).await;
    let data = run(&client, "{ settings { timeout } }").await.unwrap();
    assert_eq!(data["settings"][0]["timeout"], "2s");
    assert_fails(run(&client, "{ slow { n } }").await, ErrorKind::Timeout, &["timeout_ms"]);
    db.await_connections(SLEEPING, 0).await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_large_result_is_refused_while_it_is_read() {
    let db = Postgres::with(TABLES);
    let mut limits = Limits::default();
    limits.max_message_bytes = 10_000;
    let client = open(database(db.url_with("")).with_limits(limits)).await;
    for query in ["{ huge { n } }", "{ many { n } }"] {
        assert_fails(run(&client, query).await, ErrorKind::LimitExceeded, &["max_message_bytes"]);
        run(&client, READ).await.unwrap();
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn no_call_fails_after_a_restart() {
    let db = Postgres::with(TABLES);
    let mut limits = Limits::default();
    limits.max_retries = 0;
    let client = open(database(db.url_with("")).with_limits(limits)).await;
    let insert = "mutation { insert_t_one(object: {id: 2}) { id } }";
    for (mode, query) in [("--mode=fast", READ), ("--mode=immediate", insert)] {
        join_all((0..4).map(|_| run(&client, READ))).await;
        // This blocks the runtime, so the pool has yet to notice.
        assert!(Command::new(file("ctl")).args(["restart", mode]).status().unwrap().success());
        run(&client, query).await.unwrap();
    }
    assert_eq!(db.psql("SELECT count(*) FROM t"), "2");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_commit_that_breaks_off_has_an_unknown_outcome() {
    let db = Postgres::with(TABLES);
    db.psql(
        "CREATE SEQUENCE tries; CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM nextval(''tries''), pg_terminate_backend(pg_backend_pid()), pg_sleep(9); END';
        CREATE CONSTRAINT TRIGGER die AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION die();",
    );
    let client = open(database(db.url_with(""))).await;
    let inserted = run(&client, "mutation { insert_t_one(object: {id: 2}) { id } }").await;
    assert_fails(inserted, ErrorKind::OutcomeUnknown, &["broke off"]);
    assert_eq!(db.psql("SELECT last_value FROM tries"), "1");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn one_tenant_cannot_take_the_whole_pool() {
    let db = Postgres::with(TABLES);
    let pooled = database(db.url_with("connection_limit=4"));
    let hub = Hub::builder().network(network()).add("db", pooled).build().unwrap();
    let call = async |tenant: &str, query: &str| {
        let tools = hub.toolset(Caller::new(tenant, "agent", "user")).await.unwrap();
        tools.call(ToolCall::new("db__graphql_execute", json!({ "query": query }))).await
    };
    let others = async {
        db.await_connections(SLEEPING, 3).await;
        for result in in_time("the calls", join_all((0..8).map(|_| call("calm", READ)))).await {
            done(result);
        }
        db.await_connections("true", 4).await;
    };
    tokio::select! {
        results = join_all((0..8).map(|_| call("greedy", "{ slow { n } }"))) => panic!("{results:?}"),
        () = others => {}
    }
    db.await_connections(SLEEPING, 0).await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn an_idle_connection_is_closed() {
    let db = Postgres::with(TABLES);
    let client = open(database(db.url_with(""))).await;
    db.await_connections("state = 'idle'", 1).await;
    tokio::time::pause();
    tokio::time::sleep(Duration::from_secs(80)).await;
    tokio::time::resume();
    db.await_connections("true", 0).await;
    run(&client, READ).await.unwrap();
}

/// What a pooler in transaction mode needs of its clients.
#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn nothing_is_named_or_set_beyond_a_transaction() {
    let db = Postgres::with("CREATE TYPE e AS ENUM ('x'); CREATE TABLE t (e e, es e[], p point)");
    let log = logged(async {
        let url = db.url_with("options=-clog_statement%3Dall&pgbouncer=true");
        let client = open(Database::new(url).grant("t", Grant::all())).await;
        let insert = r#"mutation { insert_t_one(object: {e: "x", es: ["x"]}) { e es p } }"#;
        run(&client, insert).await.unwrap();
        run(&client, "{ t { e es p } }").await.unwrap();
        db.await_connections("state = 'idle'", 1).await;
    });
    let log = log.await;
    let count = |words| log.matches(words).count();
    assert_eq!((count("BEGIN"), count("COMMIT\n")), (3, 3), "{log}");
    assert_eq!(count("execute "), count("execute <unnamed>"), "{log}");
    assert_eq!(count(" SET "), count(" SET LOCAL "), "{log}");
}
