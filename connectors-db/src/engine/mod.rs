//! The one stage that does I/O.

#[cfg(feature = "mysql")]
mod mysql;
#[cfg(any(feature = "mysql", feature = "postgres"))]
mod pool;
#[cfg(feature = "postgres")]
mod postgres;
mod refusal;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use connectors_core::net::DatabaseUrl;
use connectors_core::{Context, Error, Inspection, Limits, Result, async_trait};

pub(crate) use refusal::Refusal;

use crate::Catalog;
use crate::datum::{Datum, Row};
use crate::sql::{Dialect, Statement};

/// One database. Every session with its connection string shares it, and with it its pool.
#[async_trait]
pub(crate) trait Engine: Debug + Send + Sync {
    /// Where the database is, and which part of the connection string is secret.
    fn inspect(&self) -> Inspection;

    /// Takes the same number of round trips for any number of tables.
    async fn catalog(&self, cx: &Context) -> Result<Catalog>;

    async fn begin(&self, cx: &Context, mode: Mode) -> Result<Box<dyn Transaction>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Read-only, and exactly one statement.
    OneRead,
    /// Read-only, and every statement sees the same data.
    Snapshot,
    /// Each statement sees what others have committed, so that a check after a lock is current.
    Write,
}

/// Dropping it, or one of its futures, stops the running statement and rolls back.
///
/// An error never repeats the engine's own words, which can quote hidden rows: see [`Refusal`].
#[async_trait]
pub(crate) trait Transaction: Send + Sync {
    fn dialect(&self) -> &'static dyn Dialect;

    /// Gathers the rows in a [`Fetched`].
    async fn query(&mut self, statement: Statement) -> Result<Vec<Row>>;

    async fn execute(&mut self, statement: Statement) -> Result<Done>;

    /// Marks an error as [never having run](Error::before_running) if the engine refused the commit.
    async fn commit(self: Box<Self>) -> Result<()>;
}

pub(crate) struct Done {
    /// The rows that it matched, whether or not their values changed.
    pub(crate) affected: u64,
    /// The number that an inserted row got, where `RETURNING` cannot tell.
    pub(crate) serial: Option<Datum>,
}

/// The rows of one statement, which are refused as soon as they are too large.
pub(crate) struct Fetched {
    pub(crate) rows: Vec<Row>,
    bytes: usize,
    max_bytes: usize,
}

impl Fetched {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self { rows: Vec::new(), bytes: 0, max_bytes }
    }

    pub(crate) fn push(&mut self, row: Row) -> Result<()> {
        self.bytes += row.iter().map(Datum::size).sum::<usize>();
        if self.bytes > self.max_bytes {
            return Err(Limits::exceeded("the result", "max_message_bytes", self.max_bytes));
        }
        self.rows.push(row);
        Ok(())
    }
}

/// The engine that a connection string names. No I/O.
pub(crate) fn open(url: &str) -> Result<Arc<dyn Engine>> {
    let url = url.trim();
    // Only PostgreSQL has the form `name=value …`.
    let scheme = DatabaseUrl::scheme(url).or_else(|| url.contains('=').then(|| "postgres".into()));
    match scheme.as_deref().unwrap_or_default() {
        #[cfg(feature = "sqlite")]
        "sqlite" => Ok(Arc::new(sqlite::Sqlite::new(url)?)),
        #[cfg(feature = "postgres")]
        "postgres" | "postgresql" | "cockroachdb" => Ok(Arc::new(postgres::Postgres::new(url)?)),
        #[cfg(feature = "mysql")]
        "mysql" | "mysql2" | "mariadb" => Ok(Arc::new(mysql::MySql::new(url)?)),
        other => Err(unavailable(other)),
    }
}

fn unavailable(scheme: &str) -> Error {
    let feature = match scheme {
        "sqlite" => "sqlite",
        "postgres" | "postgresql" | "cockroachdb" => "postgres",
        "mysql" | "mysql2" | "mariadb" => "mysql",
        _ => return Error::config("url: it must start with sqlite:, postgres:// or mysql://"),
    };
    Error::config(format!("url: this build lacks the cargo feature `{feature}`"))
}

/// The file of a `sqlite:` connection string.
pub(crate) fn file_of(url: &str) -> Option<&Path> {
    let (scheme, rest) = url.trim().split_once(':')?;
    scheme
        .eq_ignore_ascii_case("sqlite")
        .then(|| Path::new(rest.strip_prefix("//").unwrap_or(rest)))
}
