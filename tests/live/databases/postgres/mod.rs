//! The database connector on PostgreSQL.

mod calls;
mod connecting;
mod hidden_rows;
mod tables;
mod types;

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use connectors::Result;
use connectors::db::Catalog;
use connectors::prelude::*;
use serde_json::{Value, json};

use super::suite::{self, Kind, Sandbox};
use crate::support::{Client, done, in_time, installed};

behaviour_suite!(
    #[ignore = "needs scripts/test-live"]
    async {
        Postgres::with(LOOSE)
    }
);

const LOOSE: &str =
    "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);";

/// A new database.
struct Postgres {
    name: String,
}

impl Postgres {
    fn with(sql: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        Self { name: "postgres".to_owned() }.psql(&format!("CREATE DATABASE {name}"));
        let database = Self { name };
        database.psql(sql);
        database
    }

    /// Runs `sql` as a second client, and gives what it printed.
    fn psql(&self, sql: &str) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, sql).unwrap();
        let mut psql = Command::new(installed("POSTGRES_BIN", "psql"));
        psql.env("PGCLIENTENCODING", "UTF8").args(["-XAtq", "-vON_ERROR_STOP=1", "-f"]);
        let output = psql.arg(file.path()).arg(self.url_with("sslmode=disable")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn url_with(&self, parameters: &str) -> String {
        self.url_as(&format!("postgres:{}@127.0.0.1", password()), parameters)
    }

    /// `start` is `USER:PASSWORD@HOST`.
    fn url_as(&self, start: &str, parameters: &str) -> String {
        format!("postgres://{start}:{}/{}?{parameters}", port(), self.name)
    }

    /// With every right on these tables.
    fn granting(&self, tables: &[&str]) -> Database {
        let database = Database::new(self.url_with(""));
        tables.iter().fold(database, |it, table| it.grant(*table, Grant::all()))
    }

    /// Waits until so many of the connector's connections fit `condition`.
    async fn await_connections(&self, condition: &str, count: usize) {
        let sql = format!(
            "SELECT count(*) FROM pg_stat_activity
            WHERE application_name = 'connectors' AND datname = current_database() AND {condition}"
        );
        let probe = async || {
            while self.psql(&sql) != count.to_string() {
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            }
        };
        in_time(&format!("{count} connections where {condition}"), probe()).await;
    }
}

#[connectors::async_trait]
impl Sandbox for Postgres {
    fn url(&self) -> String {
        self.url_with("")
    }

    fn network(&self) -> Network {
        network().allow_for_tenants()
    }

    async fn run(&self, sql: &str) {
        self.psql(sql);
    }

    fn type_name(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::Serial => "serial",
            Kind::LooseText => "varchar(100) COLLATE loose",
            Kind::Float => "double precision",
            Kind::Timestamp => "timestamp",
            Kind::Instant => "timestamptz",
            Kind::Uuid => "uuid",
            Kind::Json => "jsonb",
            Kind::Bytes => "bytea",
        }
    }
}

fn port() -> u16 {
    let url = env::var("POSTGRES_URL").unwrap();
    url.rsplit([':', '/']).nth(1).unwrap().parse().unwrap()
}

fn password() -> String {
    fs::read_to_string(file("password")).unwrap().trim().to_owned()
}

fn file(name: &str) -> String {
    installed("POSTGRES_FOLDER", name)
}

fn network() -> Network {
    Network::default().allow(format!("127.0.0.1:{}", port()))
}

/// What the server logs while `work` runs.
async fn logged(work: impl Future) -> String {
    let before = fs::read(file("log")).unwrap().len();
    work.await;
    String::from_utf8_lossy(&fs::read(file("log")).unwrap()[before..]).into_owned()
}

async fn open(connection: impl Into<Connection>) -> Client {
    let client = Client::open_with(connection, network(), Caller::local()).await;
    assert!(client.tools.problems().is_empty(), "{:?}", client.tools.problems());
    client
}

async fn catalog(url: String) -> Catalog {
    let hub = Hub::builder().network(network()).add("db", Database::new(url)).build().unwrap();
    Catalog::of(&hub.preview(&Caller::local(), "db").await.unwrap().offered).unwrap()
}

/// The response's `data`. A write is approved.
async fn run(client: &Client, query: &str) -> Result<Value> {
    let mut outcome = client.call("graphql_execute", json!({ "query": query })).await?;
    if matches!(outcome, Outcome::NeedsApproval(_)) {
        outcome = client.approve(&outcome).await?;
    }
    let mut response: Value =
        serde_json::from_str(&done(Ok(outcome)).into_whole().to_text()).unwrap();
    Ok(response["data"].take())
}
