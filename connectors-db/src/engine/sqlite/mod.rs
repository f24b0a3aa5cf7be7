//! SQLite, on tokio's blocking threads.

mod catalog;
mod dialect;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use connectors_core::{
    Context, Digest, Error, ErrorKind, Inspection, Result, async_trait, blocking,
};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, ffi, params_from_iter};

use super::{Done, Engine, Fetched, Mode, Refusal, Transaction};
use crate::Catalog;
use crate::datum::{Datum, Row};
use crate::sql::{Dialect, Statement};

const MAX_IDLE: usize = 8;
/// A wait for a lock cannot be interrupted, so it is short and the hub retries.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(super) struct Sqlite {
    is_read_only: bool,
    readers: Arc<Pool>,
    writers: Arc<Pool>,
}

#[derive(Debug)]
struct Pool {
    file: PathBuf,
    flags: OpenFlags,
    idle: Mutex<Vec<Handle>>,
}

#[derive(Debug)]
struct Handle {
    connection: Connection,
    /// Polled while a statement runs. `sqlite3_interrupt` would miss one that has yet to start.
    is_cancelled: Arc<AtomicBool>,
}

impl Sqlite {
    pub(super) fn new(url: &str) -> Result<Self> {
        let named = super::file_of(url).and_then(Path::to_str).unwrap_or_default();
        let (file, options) =
            named.rsplit_once('?').filter(|(_, it)| it.contains('=')).unwrap_or((named, ""));
        let (file, is_read_only) = (Path::new(file), is_read_only(options)?);
        if file.as_os_str().is_empty() || file.ends_with(":memory:") {
            return Err(Error::config("url: name the database's file, as in sqlite:music.db"));
        }
        // Without the flag to create, a misspelt name is an error and not an empty database.
        let pool = |flags| {
            let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            Arc::new(Pool { file: file.to_owned(), flags, idle: Mutex::default() })
        };
        Ok(Self {
            is_read_only,
            readers: pool(OpenFlags::SQLITE_OPEN_READ_ONLY),
            writers: pool(OpenFlags::SQLITE_OPEN_READ_WRITE),
        })
    }

    fn work(&self, cx: &Context, mode: Mode) -> Work {
        let (pool, opening) = match mode {
            Mode::OneRead => (&self.readers, None),
            Mode::Snapshot => (&self.readers, Some("BEGIN")),
            Mode::Write => (&self.writers, Some("BEGIN IMMEDIATE")),
        };
        let handle = pool.idle.lock().pop();
        let is_cancelled =
            handle.as_ref().map(|it| Arc::clone(&it.is_cancelled)).unwrap_or_default();
        let max_bytes = cx.limits().max_message_bytes;
        Work {
            pool: Arc::clone(pool),
            handle: Mutex::new(handle),
            is_cancelled,
            opening,
            mode,
            max_bytes,
        }
    }
}

/// Reads the options that other SQLite clients put in a URL. One that we would not honour is an error.
fn is_read_only(options: &str) -> Result<bool> {
    options.split('&').try_fold(false, |is_read_only, option| match option {
        "mode=ro" => Ok(true),
        "" | "mode=rw" | "mode=rwc" | "cache=shared" | "cache=private" => Ok(is_read_only),
        _ => Err(Error::config("url: SQLite takes only mode=ro|rw|rwc and cache=shared|private")),
    })
}

#[async_trait]
impl Engine for Sqlite {
    fn inspect(&self) -> Inspection {
        let mut inspection =
            Inspection::new(Digest::of_bytes(self.readers.file.as_os_str().as_encoded_bytes()));
        inspection.operator_only = true;
        inspection
    }

    async fn catalog(&self, cx: &Context) -> Result<Catalog> {
        cx.trace(|| format!("opening {}", self.readers.file.display()));
        let unreadable =
            |cause| Error::caused_by(ErrorKind::Config, "cannot read the database", &cause);
        let mut work = self.work(cx, Mode::Snapshot);
        let mut catalog = work.run(move |it| catalog::read(it).map_err(unreadable)).await?;
        for table in catalog.tables.iter_mut().filter(|_| self.is_read_only) {
            table.read_only_because = Some("the url says mode=ro".to_owned());
        }
        Ok(catalog)
    }

    async fn begin(&self, cx: &Context, mode: Mode) -> Result<Box<dyn Transaction>> {
        if self.is_read_only && mode == Mode::Write {
            return Err(Refusal::Forbidden.into());
        }
        Ok(Box::new(self.work(cx, mode)))
    }
}

impl Pool {
    fn open(&self, is_cancelled: Arc<AtomicBool>) -> rusqlite::Result<Handle> {
        let mut connection = Connection::open_with_flags(&self.file, self.flags)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        // Otherwise a column that was dropped reads as its own name.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        let flag = Arc::clone(&is_cancelled);
        // It fails only for a borrowed connection, and older releases of rusqlite return nothing.
        let _ = connection.progress_handler(10_000, Some(move || flag.load(Ordering::Relaxed)));
        Ok(Handle { connection, is_cancelled })
    }
}

struct Work {
    pool: Arc<Pool>,
    /// Absent until it is opened, and while a statement runs.
    handle: Mutex<Option<Handle>>,
    is_cancelled: Arc<AtomicBool>,
    /// Goes with the first statement, which saves a change of threads.
    opening: Option<&'static str>,
    mode: Mode,
    max_bytes: usize,
}

impl Work {
    async fn run<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (pool, handle) = (Arc::clone(&self.pool), self.handle.get_mut().take());
        let (is_cancelled, opening) = (Arc::clone(&self.is_cancelled), self.opening.take());
        let (handle, result) = blocking(move || {
            let closed =
                |cause| Error::caused_by(ErrorKind::Config, "cannot open the database", &cause);
            let handle = handle.map_or_else(|| pool.open(is_cancelled).map_err(closed), Ok)?;
            let opened = opening.map_or(Ok(()), |sql| handle.connection.execute_batch(sql));
            let result = opened.map_err(refused).and_then(|()| work(&handle.connection));
            Ok((handle, result))
        })
        .await?;
        *self.handle.get_mut() = Some(handle);
        result
    }
}

#[async_trait]
impl Transaction for Work {
    fn dialect(&self) -> &'static dyn Dialect {
        &dialect::SqliteDialect
    }

    async fn query(&mut self, Statement { text, parameters }: Statement) -> Result<Vec<Row>> {
        let mut fetched = Fetched::new(self.max_bytes);
        let query = move |connection: &Connection| {
            let mut statement = connection.prepare_cached(&text).map_err(refused)?;
            let width = statement.column_count();
            let mut rows = statement.query(bound(parameters)).map_err(refused)?;
            while let Some(row) = rows.next().map_err(refused)? {
                let cells: rusqlite::Result<_> =
                    (0..width).map(|at| row.get_ref(at).map(cell)).collect();
                fetched.push(cells.map_err(refused)?)?;
            }
            Ok(fetched.rows)
        };
        self.run(query).await
    }

    async fn execute(&mut self, Statement { text, parameters }: Statement) -> Result<Done> {
        let changed = self.run(move |it| it.execute(&text, bound(parameters)).map_err(refused));
        Ok(Done { affected: changed.await? as u64, serial: None })
    }

    async fn commit(mut self: Box<Self>) -> Result<()> {
        match self.mode {
            Mode::Write => {
                self.run(|it| it.execute_batch("COMMIT").map_err(|it| refused(it).before_running()))
                    .await
            }
            Mode::OneRead | Mode::Snapshot => Ok(()),
        }
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        let Some(handle) = self.handle.get_mut().take() else {
            // The blocking thread has it, and closes it when the statement stops.
            return self.is_cancelled.store(true, Ordering::Relaxed);
        };
        let is_clean = handle.connection.is_autocommit()
            || handle.connection.execute_batch("ROLLBACK").is_ok();
        let mut idle = self.pool.idle.lock();
        if is_clean && idle.len() < MAX_IDLE {
            idle.push(handle);
        }
    }
}

fn bound(parameters: Vec<Datum>) -> impl Params {
    params_from_iter(parameters.into_iter().map(|parameter| match parameter {
        // No SQLite column is an array.
        Datum::Null | Datum::List(_) => Value::Null,
        Datum::Boolean(value) => Value::Integer(value.into()),
        Datum::Int(value) => Value::Integer(value),
        Datum::Float(value) => Value::Real(value),
        Datum::Text(text) => Value::Text(text),
        Datum::Bytes(bytes) => Value::Blob(bytes),
    }))
}

fn cell(value: ValueRef<'_>) -> Datum {
    match value {
        ValueRef::Null => Datum::Null,
        ValueRef::Integer(value) => Datum::Int(value),
        ValueRef::Real(value) => Datum::Float(value),
        ValueRef::Text(text) => Datum::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Datum::Bytes(bytes.to_vec()),
    }
}

fn refused(error: rusqlite::Error) -> Error {
    let (code, message) = match &error {
        rusqlite::Error::SqliteFailure(code, message) => {
            (*code, message.as_deref().unwrap_or_default())
        }
        rusqlite::Error::SqlInputError { error, msg, .. } => (*error, msg.as_str()),
        _ => return Refusal::Value.into(),
    };
    let extended = i32::from(code.extended_code);
    Error::from(match (code.code, extended) {
        (_, ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_PRIMARYKEY) => {
            Refusal::Duplicate
        }
        (_, ffi::SQLITE_CONSTRAINT_FOREIGNKEY) => Refusal::Reference,
        (_, ffi::SQLITE_CONSTRAINT_NOTNULL) => Refusal::Null,
        // `ON DELETE RESTRICT` is a trigger inside.
        _ if message.starts_with("FOREIGN KEY") => Refusal::Reference,
        (ErrorCode::ConstraintViolation, _) => Refusal::Rule,
        (ErrorCode::TooBig | ErrorCode::TypeMismatch, _) => Refusal::Value,
        (ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked, _) => Refusal::Busy,
        (ErrorCode::ReadOnly | ErrorCode::PermissionDenied, _) => Refusal::Forbidden,
        (ErrorCode::OperationInterrupted, _) => Refusal::Timeout,
        _ if message.starts_with("no such ") || message.contains(" has no column ") => {
            Refusal::Stale
        }
        _ if message == "integer overflow" => Refusal::Value,
        _ => Refusal::Other(format!("{extended} ({})", ffi::code_to_str(extended))),
    })
}
