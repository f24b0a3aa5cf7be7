//! Statements that are slow, large, dropped, or cut off.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::*;
use crate::support::assert_fails;

on_both!(
    a_read_cannot_write_even_after_a_write,
    a_read_is_one_statement_and_a_snapshot_ends,
    the_statements_of_a_read_see_the_same_data,
    a_commit_without_an_answer_is_never_repeated,
    the_server_knows_each_calls_deadline,
    a_dropped_read_is_stopped,
    a_write_that_waits_too_long_is_stopped_and_undone,
    a_result_is_capped_while_it_is_read,
    calls_work_after_a_restart,
    a_row_filter_keeps_the_index_on_a_million_rows,
);

const TABLE: &str =
    "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 0), (2, 0);";

fn set(id: u8, n: u8) -> String {
    format!("r{id}: update_t_by_pk(pk_columns: {{id: {id}}}, _set: {{n: {n}}}) {{ n }}")
}

async fn a_read_cannot_write_even_after_a_write(server: Server) {
    let space = server
        .with(&format!(
            "{TABLE}
        CREATE FUNCTION sly() RETURNS int RETURN 1;
        CREATE VIEW v AS SELECT sly() AS id"
        ))
        .await;
    let database = Database::new(space.url_at("127.0.0.1", "?connection_limit=1"));
    let client = space.client(database.grant("t", Grant::all()).grant("v", Grant::read())).await;
    let writing = "CREATE FUNCTION sly() RETURNS int BEGIN UPDATE t SET n = 9; RETURN 1; END";
    space.run(&format!("DROP FUNCTION sly; {writing}")).await;
    for read in ["{ v { id } }", "{ t { id } v { id } }"] {
        data(&client, &format!("mutation {{ {} }}", set(1, 1))).await;
        assert_fails(ask(&client, read).await, ErrorKind::Denied, &[]);
    }
    assert_eq!(space.value::<u8>("SELECT max(n) FROM t").await, 1);
}

async fn a_read_is_one_statement_and_a_snapshot_ends(server: Server) {
    let space = server.with(TABLE).await;
    let database = Database::new(space.url_at("127.0.0.1", "?connection_limit=1"));
    let client = space.client(database.grant("t", Grant::read())).await;
    for n in 1..3 {
        space.run(&format!("UPDATE t SET n = {n}")).await;
        let found = data(&client, "{ a: t_by_pk(id: 1) { n } b: t_by_pk(id: 2) { n } }").await;
        assert_eq!(found, json!({ "a": { "n": n }, "b": { "n": n } }));
    }
    ids(&client, "where: {id: {_eq: 1}}").await;
    let before = space.logged("count(*)", "true").await;
    ids(&client, "where: {id: {_eq: 2}}").await;
    assert_eq!(space.logged("count(*)", "true").await, before + 1);

    // An open transaction would hold this up.
    in_time("the change", space.run("ALTER TABLE t DROP n")).await;
    assert_fails(ask(&client, "{ t { n } }").await, ErrorKind::Config, &["rediscover"]);
}

async fn the_statements_of_a_read_see_the_same_data(server: Server) {
    let sql = format!("{TABLE} CREATE VIEW gate AS SELECT get_lock(database(), 40) AS id");
    let space = server.with(&sql).await;
    let client =
        space.client(space.granting("t", Grant::read()).grant("gate", Grant::read())).await;
    let mut other = space.admin().await;
    other.query_drop("DO get_lock(database(), 40)").await.unwrap();
    let change = async {
        space.await_sessions("state = 'User lock'", 1).await;
        other.query_drop("UPDATE t SET n = 1; DO release_lock(database())").await.unwrap();
    };
    let read = data(&client, "{ a: t_by_pk(id: 1) { n } gate { id } b: t_by_pk(id: 2) { n } }");
    let (found, ()) = tokio::join!(read, change);
    assert_eq!(found, json!({ "a": { "n": 0 }, "gate": [{ "id": 1 }], "b": { "n": 0 } }));
}

/// Passes a connection on, and hangs up on the client once it has sent a commit.
async fn relay_until_commit(mut client: TcpStream, port: u16) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
    let (mut up, mut down) = (Vec::new(), Vec::new());
    loop {
        tokio::select! {
            read = client.read_buf(&mut up) => {
                server.write_all(&up).await?;
                if read? == 0 || up.ends_with(b"COMMIT") {
                    return server.read_buf(&mut down).await.map(drop);
                }
                up.clear();
            }
            Ok(1..) = server.read_buf(&mut down) => client.write_all(&std::mem::take(&mut down)).await?,
        }
    }
}

async fn a_commit_without_an_answer_is_never_repeated(server: Server) {
    let (space, relay) =
        (server.with(TABLE).await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (address, port) = (relay.local_addr().unwrap(), server.port());
    tokio::spawn(async move {
        while let Ok((client, _)) = relay.accept().await {
            tokio::spawn(relay_until_commit(client, port));
        }
    });
    let url =
        space.url().replace(&format!("127.0.0.1:{port}"), &address.to_string()) + "?ssl=false";
    let database = Database::new(url).grant("t", Grant::all());
    let client =
        Client::open_with(database, Network::default().allow(address), Caller::local()).await;
    let add = "mutation { update_t_by_pk(pk_columns: {id: 1}, _inc: {n: 1}) { n } }";
    assert_fails(ask(&client, add).await, ErrorKind::OutcomeUnknown, &[]);
    assert_eq!(ids(&client, "where: {n: {_eq: 1}}").await, [1]);
}

async fn the_server_knows_each_calls_deadline(server: Server) {
    let millis = if server == Server::MySql {
        "@@max_execution_time"
    } else {
        "@@max_statement_time * 1000"
    };
    let space = server.with(&format!(
        "CREATE FUNCTION deadline() RETURNS int RETURN {millis}; CREATE VIEW t AS SELECT deadline() AS id"
    )).await;
    let mut limits = Limits::with_timeout(Duration::from_millis(40_050));
    limits.startup_timeout_ms = Some(41_000);
    let client = space.client(space.granting("t", Grant::read()).with_limits(limits)).await;
    assert_eq!(ids(&client, "limit: 1").await, [40_050]);
}

async fn a_dropped_read_is_stopped(server: Server) {
    let space = server.with(&format!("{NUMBERS} {TABLE}
        CREATE VIEW endless AS SELECT sum(a.n + b.n + c.n + d.n) AS n FROM number a, number b, number c, number d")).await;
    let database = space.granting("endless", Grant::read()).grant("t", Grant::read());
    let client =
        space.client(database.with_limits(Limits::with_timeout(Duration::from_secs(600)))).await;
    tokio::select! {
        result = ask(&client, "{ endless { n } }") => panic!("it ended: {result:?}"),
        () = space.await_sessions("command <> 'Prepare' AND info LIKE '%endless%'", 1) => {}
    }
    space.await_sessions("info LIKE '%endless%'", 0).await;
    assert_eq!(ids(&client, "limit: 9").await, [1, 2]);
}

async fn a_write_that_waits_too_long_is_stopped_and_undone(server: Server) {
    let space = server.with(TABLE).await;
    let mut limits = Limits::with_timeout(Duration::from_secs(2));
    limits.startup_timeout_ms = Some(45_000);
    let client = space.client(space.granting("t", Grant::all()).with_limits(limits)).await;
    let mut other = space.admin().await;
    other.query_drop("BEGIN; UPDATE t SET n = 0 WHERE id = 2").await.unwrap();
    let error =
        ask(&client, &format!("mutation {{ {} {} }}", set(1, 5), set(2, 5))).await.unwrap_err();
    assert!(error.message().contains("timeout_ms"), "{error}");
    // This waits for the lock that the stopped write held.
    assert_eq!(
        in_time("the lock", space.value::<u8>("SELECT n FROM t WHERE id = 1 FOR UPDATE")).await,
        0
    );
}

async fn a_result_is_capped_while_it_is_read(server: Server) {
    let space = server
        .with(&format!(
            "{NUMBERS} {TABLE}
        CREATE VIEW many AS SELECT repeat(n, 300000) AS body FROM number;
        CREATE VIEW huge AS SELECT repeat('x', 8000000) AS body"
        ))
        .await;
    let database = space.granting("many", Grant::read()).grant("huge", Grant::read());
    let mut limits = Limits::default();
    limits.max_message_bytes = 1_000_000;
    let client = space.client(database.grant("t", Grant::read()).with_limits(limits)).await;
    for (query, what) in
        [("{ many(limit: 1000) { body } }", "the result"), ("{ huge { body } }", "a row")]
    {
        assert_fails(
            ask(&client, query).await,
            ErrorKind::LimitExceeded,
            &[what, "max_message_bytes"],
        );
        space.await_sessions("command <> 'Sleep'", 0).await;
        assert_eq!(ids(&client, "limit: 9").await, [1, 2]);
    }
}

async fn calls_work_after_a_restart(server: Server) {
    let space = server.with(TABLE).await;
    let client = space.client(space.granting("t", Grant::all())).await;
    ids(&client, "limit: 1").await;
    server.control(&["stop"]).await;
    server.control(&["start"]).await;
    // The hub would not try a write again if it might have run.
    assert_eq!(data(&client, &format!("mutation {{ {} }}", set(1, 3))).await["r1"]["n"], 3);
    server.control(&["stop"]).await;
    let while_down = ask(&client, "{ t { id } }").await;
    server.control(&["start"]).await;
    assert_fails(while_down, ErrorKind::Unavailable, &["cannot connect"]);
    assert_eq!(ids(&client, "where: {n: {_eq: 3}}").await, [1]);
}

async fn a_row_filter_keeps_the_index_on_a_million_rows(server: Server) {
    let space = server
        .with(&format!(
            "{NUMBERS}
        CREATE TABLE t (id int PRIMARY KEY, org varchar(9), code varchar(9));
        SET unique_checks = 0, foreign_key_checks = 0;
        INSERT INTO t SELECT id, if(id % 100000 = 1, 'small', 'large'), id
            FROM (SELECT a.n * 1000 + b.n AS id FROM number a, number b) m ORDER BY id;
        ALTER TABLE t ADD KEY (org), ADD KEY (code); ANALYZE TABLE t"
        ))
        .await;
    for (org, arguments, count) in [
        ("small", r#"where: {code: {_like: "%1"}}"#, 10),
        ("large", r#"where: {code: {_eq: "765432"}}"#, 1),
        ("large", "where: {id: {_gte: 999990}}", 10),
    ] {
        let grant = Grant::read().filter(json!({ "org": { "_eq": org } }));
        assert_eq!(
            ids(&space.client(space.granting("t", grant)).await, arguments).await.len(),
            count
        );
        let examined = space.logged("max(rows_examined)", "sql_text LIKE '%`t` t1%'").await;
        assert!(examined < 100, "{arguments}: {examined} rows");
    }
    space.run("DROP TABLE t").await;
}
