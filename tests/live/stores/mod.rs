//! `PostgresStore` against PostgreSQL.

use std::env;
use std::process::Command;
use std::time::{Duration, SystemTime};

use connectors::ErrorKind;
use connectors::store::{PostgresStore, Record, Store};
use connectors::testing::check_store;
use futures_util::future::join_all;

use crate::support::{eventually, in_time, installed};

/// Runs `sql` as a second client, and gives what it printed.
fn psql(url: &str, sql: &str) -> String {
    let mut psql = Command::new(installed("POSTGRES_BIN", "psql"));
    let output = psql.args(["-XAtq", "-c", sql, url]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// The URL of a new database. Its collation is a language's, as at most providers.
fn database(name: &str) -> String {
    let url = env::var("POSTGRES_URL").unwrap();
    psql(&url, &format!("CREATE DATABASE {name}"));
    format!("{}/{name}", url.rsplit_once('/').unwrap().0)
}

fn as_role(url: &str, credentials: &str) -> String {
    format!("postgres://{credentials}@{}", url.split_once('@').unwrap().1)
}

fn file(name: &str) -> String {
    installed("POSTGRES_FOLDER", name)
}

async fn create(store: &PostgresStore, key: &str) -> connectors::Result<bool> {
    store.put("t", key, Record::new("", 1, None), None).await
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn meets_the_contract() {
    check_store(&PostgresStore::connect(&database("contract")).await.unwrap()).await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn meets_the_contract_where_transactions_are_serializable() {
    let url = database("strict");
    psql(&url, "ALTER DATABASE strict SET default_transaction_isolation = serializable");
    check_store(&PostgresStore::connect(&url).await.unwrap()).await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn replicas_that_start_together_share_one_table() {
    let url = database("together");
    let stores = join_all((0..8).map(|_| PostgresStore::connect(&url))).await;
    let stores: Vec<_> = stores.into_iter().map(Result::unwrap).collect();
    let won = join_all(stores.iter().map(|store| create(store, "k"))).await;
    assert_eq!(won.into_iter().map(Result::unwrap).filter(|won| *won).count(), 1);
    assert_eq!(stores[0].tenants().await.unwrap(), ["t"]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_role_that_may_create_nothing_uses_a_table_that_is_there() {
    let url = database("granted");
    psql(&url, "CREATE ROLE app LOGIN PASSWORD 'p@ss/w?rd'");
    let app = as_role(&url, "app:p%40ss/w?rd");
    let error = PostgresStore::connect(&app).await.unwrap_err();
    assert!(error.message().contains("permission denied for schema public"), "{error}");

    PostgresStore::connect(&url).await.unwrap();
    psql(&url, "GRANT SELECT, INSERT, UPDATE, DELETE ON connectors_records TO app");
    check_store(&PostgresStore::connect(&app).await.unwrap()).await;
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn writes_sweep_expired_records_until_none_is_left() {
    let url = database("sweep");
    let store = PostgresStore::connect(&url).await.unwrap();
    psql(&url, "INSERT INTO connectors_records SELECT 'x', generate_series(1, 1500), 1, 1, ''");
    let rows = || psql(&url, "SELECT count(*) FROM connectors_records");

    let later = Some(SystemTime::now() + Duration::from_secs(3600));
    store.put("t", "a", Record::new("", 1, later), None).await.unwrap();
    assert_eq!(rows(), "501");
    create(&store, "b").await.unwrap();
    assert_eq!(rows(), "2");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn tls_checks_what_the_url_asks_for() {
    let by_address = database("tls");
    // The certificate names `localhost` alone.
    let by_name = by_address.replace("127.0.0.1", "localhost");
    let (ca, stranger) = (file("ca.pem"), file("client.pem"));
    let client = format!("sslcert={}&sslkey={}", file("client.pem"), file("client.key"));
    psql(&by_address, "CREATE ROLE certified LOGIN SUPERUSER");

    let accepted = [
        (&by_address, "sslmode=disable".to_owned(), "f"),
        (&by_address, "pgbouncer=true".to_owned(), "t"),
        (&by_address, "sslmode=no-verify&sslnegotiation=direct".to_owned(), "t"),
        (&by_address, format!("sslmode=verify-ca&sslrootcert={ca}"), "t"),
        (&by_name, format!("sslmode=require&channel_binding=require&sslrootcert={ca}"), "t"),
        (&as_role(&by_name, "certified"), format!("sslrootcert={ca}&{client}"), "t"),
    ];
    for (name, (url, query, is_encrypted)) in accepted.into_iter().enumerate() {
        let url = format!("{url}?{query}&hostaddr=127.0.0.1&application_name=tls{name}");
        let _open = PostgresStore::connect(&url).await.expect(&query);
        let ssl = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)";
        let seen = psql(&by_address, &format!("{ssl} WHERE application_name = 'tls{name}'"));
        assert_eq!(seen, is_encrypted, "{query}");
    }

    for (url, query, reason) in [
        (&by_name, "sslmode=require".to_owned(), "sslrootcert=FILE"),
        (&by_name, format!("sslmode=verify-ca&sslrootcert={stranger}"), "UnknownIssuer"),
        (&by_address, format!("sslmode=verify-full&sslrootcert={ca}"), "not valid for name"),
        (&by_name, format!("sslrootcert={}", file("ctl")), "ctl as PEM"),
        (&as_role(&by_name, "postgres:canary"), String::new(), "password authentication failed"),
    ] {
        let url = format!("{url}?{query}&hostaddr=127.0.0.1");
        let error = PostgresStore::connect(&url).await.unwrap_err();
        assert!(error.message().contains(reason) && !error.message().contains("canary"), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn it_works_again_after_the_server_restarts() {
    let store = PostgresStore::connect(&database("restart")).await.unwrap();
    // These block the runtime, so the store learns nothing until its next request.
    let control = |args: &[&str]| {
        assert!(Command::new(file("ctl")).args(args).status().unwrap().success());
    };
    for mode in ["fast", "immediate"] {
        let keys = Vec::from_iter((0..10).map(|number| format!("{mode}{number}")));
        for created in join_all(keys.iter().map(|key| create(&store, key))).await {
            assert!(created.unwrap());
        }
        control(&["restart", "--mode", mode]);
        assert_eq!(store.list("t", mode, None, 99).await.unwrap().len(), 10);
    }

    control(&["stop"]);
    let (read, write) = (store.get("t", &["k"]).await, create(&store, "k").await);
    control(&["start"]);
    assert_eq!([read.unwrap_err().kind(), write.unwrap_err().kind()], [ErrorKind::Store; 2]);
    assert!(create(&store, "k").await.unwrap());
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_request_that_was_given_up_blocks_no_later_one() {
    let url = database("stuck");
    let store = PostgresStore::connect(&format!("{url}?connection_limit=1")).await.unwrap();
    psql(
        &url,
        "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_sleep(600); END';
        CREATE TRIGGER stall BEFORE INSERT ON connectors_records EXECUTE FUNCTION stall()",
    );
    let sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    tokio::select! {
        done = create(&store, "k") => panic!("the write ended: {done:?}"),
        () = eventually("the stall", || (psql(&url, sleepers) == "1").then_some(())) => {}
    }
    assert_eq!(in_time("a read", store.get("t", &["k"])).await.unwrap(), [None]);
}
