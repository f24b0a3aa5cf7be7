//! Connections to the server, and what happens when they break.

use std::error::Error as StdError;
use std::io;
use std::time::Duration;

use connectors_core::net::Certificates;
use connectors_core::net::postgres::Target;
use connectors_core::{Error, ErrorKind, Result};
use deadpool_postgres::{Manager, Object, PoolError, Runtime};
use tokio_postgres::Row;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres_rustls::MakeRustlsConnect;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const POOL_SIZE: usize = 10;
const RETRIES: usize = 3;

pub(super) type Values<'a> = [(&'a (dyn ToSql + Sync), Type)];

#[derive(Clone)]
pub(super) struct Pool(deadpool_postgres::Pool);

/// A connection in use. If its caller gives up, it is closed, since it may be stuck.
struct Loan(Option<Object>);

impl Drop for Loan {
    fn drop(&mut self) {
        drop(self.0.take().map(Object::take));
    }
}

impl Pool {
    /// Reads certificates from disk, and connects to nothing.
    pub(super) fn new(target: &Target) -> Result<Self> {
        let config = super::target::config(target)?;
        let tls = MakeRustlsConnect::new(target.tls.client_config(&Certificates::default())?);
        let pool_size = target.pool_size.unwrap_or(POOL_SIZE);
        // The driver's own timeout ends when the socket is open, before TLS and the password.
        let timeout = config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        let pool = deadpool_postgres::Pool::builder(Manager::new(config, tls));
        let pool = pool.max_size(pool_size).create_timeout(Some(timeout)).runtime(Runtime::Tokio1);
        pool.build().map(Self).map_err(|error| failure(&error))
    }

    pub(super) async fn read<T>(
        &self,
        sql: &str,
        values: &Values<'_>,
        convert: fn(&Row) -> Result<T, tokio_postgres::Error>,
    ) -> Result<Vec<T>> {
        let mut retries = 0..RETRIES;
        loop {
            let mut loan = Loan(None);
            let rows = loan.0.insert(self.connection().await?).query_typed(sql, values).await;
            match self.settle(loan, rows).and_then(|rows| rows.iter().map(convert).collect()) {
                Err(error) if is_lost(&error) && retries.next().is_some() => {}
                done => return done.map_err(|error| failure(&error)),
            }
        }
    }

    /// Gives the number of rows changed. A write that may have happened is never repeated.
    pub(super) async fn write(&self, sql: &str, values: &Values<'_>) -> Result<u64> {
        let mut retries = 0..RETRIES;
        loop {
            let mut loan = Loan(None);
            let count = loan.0.insert(self.connection().await?).execute_typed(sql, values).await;
            match self.settle(loan, count) {
                Err(error) if was_turned_away(&error) && retries.next().is_some() => {}
                done => return done.map_err(|error| failure(&error)),
            }
        }
    }

    async fn connection(&self) -> Result<Object> {
        self.0.get().await.map_err(|error| match error {
            PoolError::Backend(error) => failure(&error).map_message(with_remedy),
            PoolError::Timeout(_) => Error::new(
                ErrorKind::Store,
                "cannot use the PostgreSQL store: no answer within `connect_timeout`",
            ),
            error => failure(&error),
        })
    }

    /// Hands the connection back, unless the server is gone or has become a standby.
    fn settle<T>(
        &self,
        mut loan: Loan,
        result: Result<T, tokio_postgres::Error>,
    ) -> Result<T, tokio_postgres::Error> {
        match &result {
            // The idle connections lead to the same place.
            Err(error) if is_lost(error) || is_standby(error) => drop(self.0.retain(|_, _| false)),
            _ => drop(loan.0.take()),
        }
        result
    }
}

fn is_lost(error: &tokio_postgres::Error) -> bool {
    let severity = error.as_db_error().and_then(|error| error.parsed_severity());
    error.is_closed()
        || error.source().is_some_and(|cause| cause.is::<io::Error>())
        || matches!(severity, Some(Severity::Fatal | Severity::Panic))
}

fn is_standby(error: &tokio_postgres::Error) -> bool {
    error.code() == Some(&SqlState::READ_ONLY_SQL_TRANSACTION)
}

/// Where transactions are serializable by default, the loser of a race is rolled back.
fn was_turned_away(error: &tokio_postgres::Error) -> bool {
    is_standby(error) || error.code() == Some(&SqlState::T_R_SERIALIZATION_FAILURE)
}

fn failure(cause: &dyn StdError) -> Error {
    Error::caused_by(ErrorKind::Store, "cannot use the PostgreSQL store", cause)
}

fn with_remedy(message: &str) -> String {
    let remedy = if message.contains("invalid peer certificate") {
        ". Add `sslrootcert=FILE` with the provider's CA certificate, \
        or `sslmode=no-verify` to encrypt without checking who answers"
    } else if message.contains("does not support TLS") {
        ". On a network that you trust, add `sslmode=disable`"
    } else {
        ""
    };
    format!("{message}{remedy}")
}
