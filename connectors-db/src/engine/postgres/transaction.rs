//! One transaction on a pooled connection.

use std::pin::pin;

use connectors_core::{Context, Error, ErrorKind, Limits, Result, async_trait};
use futures_util::future::join3;
use futures_util::{FutureExt as _, TryStreamExt as _};
use tokio::runtime::Handle;
use tokio_postgres::Client;

use super::connect::{Connection, Dialler};
use super::dialect::Variant;
use super::{errors, values};
use crate::datum::Row;
use crate::engine::pool::Lease;
use crate::engine::{Done, Fetched, Mode, Refusal, Transaction};
use crate::sql::{Dialect, Statement};

const MAX_PARAMETERS: usize = i16::MAX as usize;

pub(super) struct Work {
    /// Absent only while this is dropped.
    lease: Option<Lease<Dialler>>,
    pub(super) variant: Variant,
    cx: Context,
    mode: Mode,
    state: State,
    is_discovery: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// No transaction is open.
    Outside,
    Inside,
    /// A statement was sent, and its end has not been seen.
    Running,
    Broken,
}

enum Failure {
    Driver(tokio_postgres::Error),
    TooLarge,
    UnknownType,
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Driver(error)
    }
}

impl Work {
    /// Sends nothing: the transaction begins with its first statement.
    pub(super) fn new(lease: Lease<Dialler>, cx: &Context, mode: Mode) -> Self {
        let (variant, lease, cx) = (lease.variant, Some(lease), cx.clone());
        Self { lease, variant, cx, mode, state: State::Outside, is_discovery: false }
    }

    /// Puts it under the limits of a source, in place of a call's.
    pub(super) fn for_discovery(mut self) -> Self {
        self.is_discovery = true;
        self
    }

    /// The most bytes of a result, and the name of that limit.
    fn cap(&self) -> (usize, &'static str) {
        match self.is_discovery {
            true => (self.cx.limits().max_source_bytes, "max_source_bytes"),
            false => (self.cx.limits().max_message_bytes, "max_message_bytes"),
        }
    }

    fn opening(&self, styles: &str) -> String {
        let limits = self.cx.limits();
        let timeout = if self.is_discovery { limits.startup_timeout() } else { limits.timeout() };
        let ms = i32::try_from(timeout.as_millis()).unwrap_or(i32::MAX);
        let (kind, more) = match self.mode {
            Mode::OneRead => ("READ ONLY", String::new()),
            Mode::Snapshot => ("ISOLATION LEVEL REPEATABLE READ, READ ONLY", String::new()),
            // If this process vanishes, its locks must not stay.
            Mode::Write => (
                "ISOLATION LEVEL READ COMMITTED",
                format!("; SET LOCAL idle_in_transaction_session_timeout = {ms}"),
            ),
        };
        format!("BEGIN {kind}; SET LOCAL statement_timeout = {ms}{more}{styles}")
    }

    async fn run(&mut self, statement: &Statement) -> Result<(Vec<Row>, u64)> {
        if statement.parameters.len() > MAX_PARAMETERS {
            let message =
                format!("PostgreSQL takes at most {MAX_PARAMETERS} values in a statement");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let is_first = self.state == State::Outside;
        loop {
            self.state = State::Running;
            let connection = self.lease.as_deref().ok_or_else(errors::lost)?;
            let error = match self.exchange(connection, statement, is_first).await {
                Ok(done) => {
                    self.state = self.at_rest();
                    return Ok(done);
                }
                Err(failure) => self.settle(failure),
            };
            // Nothing was committed, so the first statement is always safe to send again.
            let lease = self.lease.as_mut().filter(|_| is_first && self.state == State::Broken);
            let Some(lease) = lease else { return Err(error) };
            if !lease.renew(&self.cx).await? {
                return Err(error);
            }
        }
    }

    async fn exchange(
        &self,
        connection: &Connection,
        statement: &Statement,
        is_first: bool,
    ) -> Result<(Vec<Row>, u64), Failure> {
        let (client, (max_bytes, _)) = (&connection.client, self.cap());
        connection.allowance.renew(max_bytes);
        let begin = async {
            if is_first {
                client.batch_execute(&self.opening(&connection.styles)).await?;
            }
            Ok::<_, Failure>(())
        };
        let rows = fetch(client, statement, max_bytes);
        if self.mode == Mode::Write {
            // Sent behind a `BEGIN` that failed, a write would commit by itself, unchecked.
            begin.await?;
            return rows.await;
        }
        let end = async {
            if self.mode == Mode::OneRead {
                send(client, "COMMIT");
            }
        };
        // The driver sends each when it is first polled, so all three share a round trip.
        // None is cut short, or an early error would leave the transaction open.
        let (begun, rows, ()) = join3(begin, rows, end).await;
        begun.and(rows)
    }

    /// The state once a statement has ended.
    fn at_rest(&self) -> State {
        if self.mode == Mode::OneRead { State::Outside } else { State::Inside }
    }

    /// Notes what the failure has left of the connection.
    fn settle(&mut self, failure: Failure) -> Error {
        let is_spent = self.lease.as_ref().is_some_and(|it| it.allowance.is_spent());
        match failure {
            Failure::UnknownType => Refusal::Stale.into(),
            Failure::Driver(error) if !is_spent && errors::is_refusal(&error) => {
                self.state = self.at_rest();
                errors::refusal(&error).into()
            }
            Failure::Driver(_) if !is_spent => {
                self.state = State::Broken;
                self.lease.iter().for_each(Lease::report_lost);
                errors::lost()
            }
            Failure::Driver(_) | Failure::TooLarge => {
                let (max_bytes, limit) = self.cap();
                Limits::exceeded("the result", limit, max_bytes)
            }
        }
    }
}

#[async_trait]
impl Transaction for Work {
    fn dialect(&self) -> &'static dyn Dialect {
        match self.variant {
            Variant::Postgres => &Variant::Postgres,
            Variant::Cockroach => &Variant::Cockroach,
        }
    }

    async fn query(&mut self, statement: Statement) -> Result<Vec<Row>> {
        Ok(self.run(&statement).await?.0)
    }

    async fn execute(&mut self, statement: Statement) -> Result<Done> {
        Ok(Done { affected: self.run(&statement).await?.1, serial: None })
    }

    async fn commit(mut self: Box<Self>) -> Result<()> {
        let Some(lease) = self.lease.as_ref().filter(|_| self.state == State::Inside) else {
            return Ok(());
        };
        if self.mode == Mode::Write {
            self.state = State::Running;
            if let Err(error) = lease.client.batch_execute("COMMIT").await {
                let is_undone = errors::is_refusal(&error) && !errors::is_ambiguous(&error);
                let error = self.settle(error.into());
                return Err(if is_undone { error.before_running() } else { error });
            }
        } else {
            send(&lease.client, "COMMIT");
        }
        self.state = State::Outside;
        Ok(())
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        let Some(lease) = self.lease.take() else { return };
        match self.state {
            State::Outside => lease.release(),
            State::Inside => {
                send(&lease.client, "ROLLBACK");
                lease.release();
            }
            // It is closed afterwards, as a request to cancel could hit a later statement.
            State::Running => {
                if let Ok(runtime) = Handle::try_current() {
                    runtime.spawn(async move { lease.cancel().await });
                }
            }
            State::Broken => {}
        }
    }
}

/// Does not wait for the answer. Whatever is sent on this connection next runs after it.
fn send(client: &Client, sql: &str) {
    let _ = client.batch_execute(sql).now_or_never();
}

async fn fetch(
    client: &Client,
    Statement { text, parameters }: &Statement,
    max_bytes: usize,
) -> Result<(Vec<Row>, u64), Failure> {
    let mut rows = pin!(client.query_typed_raw(text, values::bound(parameters)).await?);
    let mut fetched = Fetched::new(max_bytes);
    while let Some(row) = rows.try_next().await? {
        let row = values::cells(&row).ok_or(Failure::UnknownType)?;
        fetched.push(row).map_err(|_| Failure::TooLarge)?;
    }
    Ok((fetched.rows, rows.rows_affected().unwrap_or_default()))
}
