//! MySQL and MariaDB, as `scripts/mysql.sh` runs them.

mod catalog;
mod connecting;
mod hostile;
mod running;
mod values;

use std::fs;
use std::time::Duration;

use connectors::prelude::*;
use connectors::{Result, async_trait};
use mysql_async::prelude::{FromValue, Queryable};
use mysql_async::{Conn, OptsBuilder};
use serde_json::{Value, json};
use tokio::process::Command;

use super::suite::{self, Kind, Sandbox};
use crate::support::{Client, done, in_time, installed};

mod on_mysql {
    use super::*;
    behaviour_suite!(
        #[ignore = "needs scripts/test-live"]
        Server::MySql.fresh()
    );
}

mod on_mariadb {
    use super::*;
    behaviour_suite!(
        #[ignore = "needs scripts/test-live"]
        Server::MariaDb.fresh()
    );
}

/// Makes each of these functions a test on each server.
macro_rules! on_both {
    ($($test:ident),+ $(,)?) => {
        $crate::support::live_tests!([$($test),+] for mysql = Server::MySql, mariadb = Server::MariaDb);
    };
}
use on_both;

const PASSWORD: &str = "p@ss/w:rd#canary";

#[derive(Clone, Copy, PartialEq)]
enum Server {
    MySql,
    MariaDb,
}

/// A database, and a user of the same name who may use only that.
struct Space {
    server: Server,
    name: String,
}

fn file(name: &str) -> String {
    installed("MYSQL_FOLDER", name)
}

impl Server {
    fn file(self, name: &str) -> String {
        file(&format!("{}/{name}", if self == Self::MySql { "mysql" } else { "mariadb" }))
    }

    fn port(self) -> u16 {
        fs::read_to_string(self.file("port")).unwrap().trim().parse().unwrap()
    }

    async fn admin(self) -> Conn {
        let password = fs::read_to_string(file("password")).unwrap();
        let options = OptsBuilder::default().tcp_port(self.port()).prefer_socket(false);
        let options = options.ip_or_hostname("127.0.0.1").user(Some("admin"));
        Conn::new(options.pass(Some(password.trim()))).await.unwrap()
    }

    async fn control(self, arguments: &[&str]) {
        let status = Command::new(self.file("ctl")).args(arguments).status();
        assert!(in_time("the server", status).await.unwrap().success());
    }

    async fn fresh(self) -> Space {
        let name = format!("s{:016x}", fastrand::u64(..));
        let sql = format!(
            "CREATE DATABASE {name}; CREATE USER {name} IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON {name}.* TO {name}"
        );
        self.admin().await.query_drop(sql).await.unwrap();
        Space { server: self, name }
    }

    async fn with(self, sql: &str) -> Space {
        let space = self.fresh().await;
        space.run(sql).await;
        space
    }
}

impl Space {
    fn url_at(&self, host: &str, query: &str) -> String {
        let Self { server, name } = self;
        format!("mysql://{name}:{PASSWORD}@{host}:{}/{name}{query}", server.port())
    }

    fn granting(&self, table: &str, grant: Grant) -> Database {
        Database::new(self.url()).grant(table, grant)
    }

    async fn client(&self, connection: impl Into<Connection>) -> Client {
        Client::open_with(connection, self.network(), Caller::local()).await
    }

    async fn admin(&self) -> Conn {
        let mut admin = self.server.admin().await;
        let mode = "ANSI_QUOTES,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES";
        let sql = format!("USE {}; SET NAMES utf8mb4, sql_mode = '{mode}'", self.name);
        admin.query_drop(sql).await.unwrap();
        admin
    }

    async fn value<T: FromValue + Send + 'static>(&self, sql: &str) -> T {
        self.admin().await.query_first(sql).await.unwrap().unwrap()
    }

    /// Waits until `count` of this user's sessions fit the condition.
    async fn await_sessions(&self, condition: &str, count: u64) {
        let sql = format!(
            "SELECT count(*) FROM information_schema.processlist WHERE user = '{}' AND {condition}",
            self.name
        );
        let wait = async {
            while self.value::<u64>(&sql).await != count {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        in_time(condition, wait).await;
    }

    /// From the server's log: an aggregate over what this user ran.
    async fn logged(&self, aggregate: &str, condition: &str) -> u64 {
        // A statement is logged after it is answered, and before its session goes to sleep.
        self.await_sessions("command <> 'Sleep'", 0).await;
        let user = format!("user_host LIKE '{}%'", self.name);
        self.value(&format!("SELECT {aggregate} FROM mysql.slow_log WHERE {user} AND {condition}"))
            .await
    }
}

#[async_trait]
impl Sandbox for Space {
    fn url(&self) -> String {
        self.url_at("127.0.0.1", "")
    }

    fn network(&self) -> Network {
        Network::default().allow(format!("127.0.0.1:{}", self.server.port())).allow_for_tenants()
    }

    async fn run(&self, sql: &str) {
        self.admin().await.query_drop(sql.trim()).await.unwrap();
    }

    fn type_name(&self, kind: Kind) -> &'static str {
        match kind {
            Kind::Serial => "int AUTO_INCREMENT",
            Kind::LooseText => "varchar(100)",
            Kind::Float => "double",
            Kind::Timestamp => "datetime(6)",
            Kind::Instant => "timestamp(6) NULL",
            Kind::Uuid if self.server == Server::MariaDb => "uuid",
            Kind::Uuid => "char(36)",
            Kind::Json => "json",
            Kind::Bytes => "blob",
        }
    }
}

/// Approves a write.
async fn ask(client: &Client, query: &str) -> Result<Outcome> {
    match client.call("graphql_execute", json!({ "query": query })).await? {
        waiting @ Outcome::NeedsApproval(_) => client.approve(&waiting).await,
        outcome => Ok(outcome),
    }
}

async fn data(client: &Client, query: &str) -> Value {
    let result =
        ask(client, query).await.map_err(|it| it.map_message(|it| format!("{query}: {it}")));
    serde_json::from_str::<Value>(&done(result).into_whole().to_text()).unwrap()["data"].take()
}

/// The `id` of each row of the table `t` that these arguments give.
async fn ids(client: &Client, arguments: &str) -> Vec<u64> {
    let data = data(client, &format!("{{ t({arguments}) {{ id }} }}")).await;
    data["t"].as_array().unwrap().iter().map(|row| row["id"].as_u64().unwrap()).collect()
}

/// A table of the numbers from 0 to 999.
const NUMBERS: &str = "
    CREATE TABLE digit (n int); INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
    CREATE TABLE number AS SELECT a.n * 100 + b.n * 10 + c.n AS n FROM digit a, digit b, digit c;";
