//! One transaction on a pooled connection.

use std::time::Duration;

use connectors_core::{Context, ErrorKind, Result, async_trait};
use mysql_async::prelude::Queryable;
use tokio::runtime::Handle;

use super::address::Address;
use super::connect::{Connection, Settings, contained};
use super::dialect::Flavor;
use super::errors::{failed, is_lost, lost, unreachable};
use super::values::{bound, cells, unsigned};
use crate::datum::{Datum, Row};
use crate::engine::pool::Lease;
use crate::engine::{Done, Fetched, Mode, Transaction};
use crate::sql::{Dialect, Statement};

/// The session's own transactions are read-only snapshots.
const BEGIN_WRITE: &str =
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; START TRANSACTION READ WRITE";

pub(super) struct Work {
    /// Absent once it is lost.
    lease: Option<Lease<Address>>,
    flavor: Flavor,
    cx: Context,
    mode: Mode,
    timeout: Duration,
    max_bytes: usize,
    /// Whether the server has been sent a statement, and no commit.
    has_begun: bool,
}

impl Work {
    pub(super) fn new(
        lease: Lease<Address>,
        cx: &Context,
        mode: Mode,
        timeout: Duration,
        max_bytes: usize,
    ) -> Self {
        let (flavor, cx) = (lease.flavor, cx.clone());
        Self { lease: Some(lease), flavor, cx, mode, timeout, max_bytes, has_begun: false }
    }

    pub(super) fn flavor(&self) -> Flavor {
        self.flavor
    }

    async fn run(&mut self, statement: &Statement) -> Result<(Vec<Row>, Done)> {
        let Self { lease: slot, cx, mode, timeout, max_bytes, has_begun, .. } = self;
        let is_first = !std::mem::replace(has_begun, true);
        loop {
            let lease = slot.as_mut().ok_or_else(lost)?;
            lease.is_busy = true;
            let exchange = async {
                if is_first {
                    lease.begin(*mode, *timeout).await?;
                }
                lease.send(statement, Fetched::new(*max_bytes)).await
            };
            let failure = match contained(exchange).await {
                Ok(answer) => {
                    // After too many rows, the rest are still to come.
                    lease.is_busy = answer.is_err();
                    return answer;
                }
                Err(failure) => failure,
            };
            if !is_lost(&failure) {
                lease.is_busy = failure.is_fatal();
                return Err(failed(&failure, cx.limits()));
            }
            // It must not be stopped by its number, which after a restart is another's.
            let mut broken = slot.take().ok_or_else(lost)?;
            broken.report_lost();
            if !is_first || !broken.renew(cx).await? {
                return Err(lost());
            }
            *slot = Some(broken);
        }
    }
}

impl Connection {
    /// A read takes no round trip for this, unless the one before it had other settings.
    async fn begin(&mut self, mode: Mode, timeout: Duration) -> mysql_async::Result<()> {
        // Without autocommit, the first statement starts the snapshot.
        let settings = Settings { timeout, autocommit: mode == Mode::OneRead };
        let mut commands = Vec::new();
        if self.settings.take() != Some(settings) {
            let millis = timeout.as_millis().clamp(1, 1 << 31);
            let limit = match self.flavor {
                Flavor::MySql => format!("max_execution_time = {millis}"),
                Flavor::MariaDb => {
                    format!("max_statement_time = {}.{:03}", millis / 1000, millis % 1000)
                }
            };
            commands.push(format!("SET autocommit = {}, {limit}", u8::from(settings.autocommit)));
        }
        commands.extend((mode == Mode::Write).then(|| BEGIN_WRITE.to_owned()));
        if !commands.is_empty() {
            self.conn.query_drop(commands.join("; ")).await?;
        }
        self.settings = Some(settings);
        Ok(())
    }

    /// The inner error is ours, and leaves rows unread.
    async fn send(
        &mut self,
        Statement { text, parameters }: &Statement,
        mut fetched: Fetched,
    ) -> mysql_async::Result<Result<(Vec<Row>, Done)>> {
        let mut answer = self.conn.exec_iter(text.as_str(), bound(parameters)).await?;
        while let Some(row) = answer.next().await? {
            if let Err(error) = fetched.push(cells(row)) {
                return Ok(Err(error));
            }
        }
        // A negative key that was given comes back without its sign.
        let serial = answer.last_insert_id().map(|id| match Datum::Int(id.cast_signed()) {
            given if id.cast_signed() < 0 && parameters.contains(&given) => given,
            _ => unsigned(id),
        });
        Ok(Ok((fetched.rows, Done { affected: answer.affected_rows(), serial })))
    }

    async fn end(&mut self, command: &str) -> mysql_async::Result<()> {
        self.is_busy = true;
        contained(self.conn.query_drop(command)).await?;
        self.is_busy = false;
        Ok(())
    }
}

#[async_trait]
impl Transaction for Work {
    fn dialect(&self) -> &'static dyn Dialect {
        match self.flavor {
            Flavor::MySql => &Flavor::MySql,
            Flavor::MariaDb => &Flavor::MariaDb,
        }
    }

    async fn query(&mut self, statement: Statement) -> Result<Vec<Row>> {
        Ok(self.run(&statement).await?.0)
    }

    async fn execute(&mut self, statement: Statement) -> Result<Done> {
        Ok(self.run(&statement).await?.1)
    }

    async fn commit(mut self: Box<Self>) -> Result<()> {
        // Nobody has to wait for the end of a read.
        if self.mode != Mode::Write || !self.has_begun {
            return Ok(());
        }
        let mut lease = self.lease.take().ok_or_else(lost)?;
        let Err(failure) = lease.end("COMMIT").await else {
            lease.release();
            return Ok(());
        };
        let error = failed(&failure, self.cx.limits());
        if is_lost(&failure) {
            lease.report_lost();
            return Err(error);
        }
        // A cluster finds a conflict only now, and rolls back. Any other error leaves it in doubt.
        Err(match error.kind() {
            ErrorKind::Unavailable | ErrorKind::Denied => error.before_running(),
            _ => error.with_kind(ErrorKind::OutcomeUnknown),
        })
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        let Some(mut lease) = self.lease.take() else { return };
        if !lease.is_busy && (!self.has_begun || self.mode == Mode::OneRead) {
            return lease.release();
        }
        // Closing the connection rolls back too.
        let Ok(runtime) = Handle::try_current() else { return };
        let sockets = self.cx.sockets();
        runtime.spawn(async move {
            let ending = async move {
                if lease.is_busy {
                    return lease.stop_statement().await;
                }
                lease.end("ROLLBACK").await.map_err(unreachable)?;
                lease.release();
                Ok(())
            };
            sockets.connecting(ending).await
        });
    }
}
