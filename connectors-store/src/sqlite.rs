//! A store in one file.

use std::fs::{DirBuilder, OpenOptions};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, io};

use connectors_core::store::{Record, Store, Version};
use connectors_core::{Error, ErrorKind, Result, async_trait, blocking};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension as _, Row, params};
use tokio::sync::Mutex;

use crate::table::{self, SWEEP_BATCH, Sweeper};

/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

/// `synchronous = FULL`, because a claim or a rotated token must survive a power cut.
const SET_UP: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS connectors_records (
        tenant TEXT NOT NULL,
        key TEXT NOT NULL,
        version INTEGER NOT NULL,
        expires_at INTEGER,
        value BLOB NOT NULL,
        PRIMARY KEY (tenant, key)
    ) STRICT;
    CREATE INDEX IF NOT EXISTS connectors_records_expiry
        ON connectors_records (expires_at) WHERE expires_at IS NOT NULL;";

/// A [`Store`] in a SQLite file, which the processes of one machine can share.
///
/// ```
/// use connectors_core::{Hub, store::{Key, Keys}};
/// use connectors_store::SqliteStore;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let (folder, key) = (tempfile::tempdir()?, Key::generate()?);
/// let store = SqliteStore::open(folder.path().join("store.db")).await?;
/// let hub = Hub::builder().store(store).keyring(Keys::new(key)).build()?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct SqliteStore(Arc<Inner>);

struct Inner {
    path: PathBuf,
    /// Two connections, so that no read queues behind a write that waits for the disk.
    reader: Arc<Mutex<Connection>>,
    writer: Arc<Mutex<Connection>>,
    sweeper: Sweeper,
}

impl SqliteStore {
    /// Opens the file. If it or its folder is missing, it is made, for this user alone.
    pub async fn open(path: impl Into<PathBuf>) -> Result<Self> {
        let path = path.into();
        blocking(move || {
            // Absolute, so that SQLite takes no name for `:memory:` or a URI.
            let file = std::path::absolute(&path).map_err(|error| failure(&path, &error))?;
            create_private(&file).map_err(|error| failure(&path, &error))?;
            let open = || connect(&file).map_err(|error| failure(&path, &error));
            let (reader, writer) = (Arc::new(open()?.into()), Arc::new(open()?.into()));
            Ok(Self(Arc::new(Inner { path, reader, writer, sweeper: Sweeper::default() })))
        })
        .await
    }

    /// Every tenant that has a record, in order. Rotating a key takes them all.
    pub async fn tenants(&self) -> Result<Vec<String>> {
        self.run(&self.0.reader, |db, _| {
            let sql = "SELECT DISTINCT tenant FROM connectors_records ORDER BY tenant";
            db.prepare(sql)?.query_map([], |row| row.get(0))?.collect()
        })
        .await
    }

    async fn sweep(&self) -> Result<u64> {
        self.run(&self.0.writer, |db, now| {
            let sql = "DELETE FROM connectors_records WHERE rowid IN
                (SELECT rowid FROM connectors_records WHERE expires_at <= ?1 LIMIT ?2)";
            db.execute(sql, params![now, SWEEP_BATCH]).map(|_| db.changes())
        })
        .await
    }

    /// Runs `work`, which is told the time, on a blocking thread. Callers queue without one.
    async fn run<T: Send + 'static>(
        &self,
        db: &Arc<Mutex<Connection>>,
        work: impl FnOnce(&mut Connection, i64) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut db = Arc::clone(db).lock_owned().await;
        let done = blocking(move || Ok(work(&mut db, table::millis(SystemTime::now())))).await?;
        done.map_err(|error| failure(&self.0.path, &error))
    }
}

#[async_trait]
impl Store for SqliteStore {
    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let tenant = tenant.to_owned();
        let keys: Vec<String> = keys.iter().map(|&key| key.to_owned()).collect();
        self.run(&self.0.reader, move |db, now| {
            let snapshot = db.transaction()?;
            let mut select = snapshot.prepare_cached(
                "SELECT value, version, expires_at FROM connectors_records
                WHERE tenant = ?1 AND key = ?2 AND (expires_at IS NULL OR expires_at > ?3)",
            )?;
            let read = |key| select.query_row(params![tenant, key, now], record).optional();
            keys.iter().map(read).collect()
        })
        .await
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>> {
        let (tenant, keys) = (tenant.to_owned(), table::key_range(prefix, after));
        self.run(&self.0.reader, move |db, now| {
            let mut select = db.prepare_cached(
                "SELECT value, version, expires_at, key FROM connectors_records
                WHERE tenant = ?1 AND key >= ?2 AND key < ?3
                    AND (expires_at IS NULL OR expires_at > ?4)
                ORDER BY key LIMIT ?5",
            )?;
            let values = params![tenant, keys.start, keys.end, now, table::row_limit(limit)];
            select.query_map(values, |row| Ok((row.get(3)?, record(row)?)))?.collect()
        })
        .await
    }

    async fn put(
        &self,
        tenant: &str,
        key: &str,
        record: Record,
        expected: Option<Version>,
    ) -> Result<bool> {
        const CREATE: &str = "
            INSERT INTO connectors_records (tenant, key, value, version, expires_at)
            VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT DO UPDATE SET value = ?3, version = ?4, expires_at = ?5
            WHERE expires_at <= ?6";
        const REPLACE: &str = "
            UPDATE connectors_records SET value = ?3, version = ?4, expires_at = ?5
            WHERE tenant = ?1 AND key = ?2 AND version = ?7
                AND (expires_at IS NULL OR expires_at > ?6)";

        self.0.sweeper.run_if_due(self.sweep()).await;
        let (tenant, key) = (tenant.to_owned(), key.to_owned());
        self.run(&self.0.writer, move |db, now| {
            let (value, version) = (record.value.as_ref(), record.version);
            let expiry = record.expires_at.map(table::millis);
            let mut write = db.prepare_cached(expected.map_or(CREATE, |_| REPLACE))?;
            let count = match expected {
                None => write.execute(params![tenant, key, value, version, expiry, now]),
                Some(old) => write.execute(params![tenant, key, value, version, expiry, now, old]),
            };
            Ok(count? == 1)
        })
        .await
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool> {
        let (tenant, key) = (tenant.to_owned(), key.to_owned());
        self.run(&self.0.writer, move |db, now| {
            let mut delete = db.prepare_cached(
                "DELETE FROM connectors_records WHERE tenant = ?1 AND key = ?2 AND version = ?3
                    AND (expires_at IS NULL OR expires_at > ?4)",
            )?;
            Ok(delete.execute(params![tenant, key, expected, now])? == 1)
        })
        .await
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SqliteStore").field(&self.0.path).finish()
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<Record> {
    Ok(table::record(row.get(0)?, row.get(1)?, row.get(2)?))
}

/// SQLite would let everyone read a file that it made. Its journals copy this one's permissions.
fn create_private(file: &Path) -> io::Result<()> {
    // Closing a file drops every lock that the process has on it, so nobody may connect before that.
    static CREATING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = CREATING.lock();

    let (mut folder, mut options) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    folder.recursive(true).create(file.parent().unwrap_or(file))?;
    match options.write(true).create_new(true).open(file) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(file, flags)?;
    db.busy_timeout(BUSY_TIMEOUT)?;
    let start = Instant::now();
    loop {
        // Of two processes that turn WAL on at once, one is refused without the busy timeout.
        match db.execute_batch(SET_UP) {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && start.elapsed() < BUSY_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            done => return done.map(|()| db),
        }
    }
}

fn failure(path: &Path, cause: &dyn fmt::Display) -> Error {
    Error::new(ErrorKind::Store, format!("cannot use the store {}: {cause}", path.display()))
}
