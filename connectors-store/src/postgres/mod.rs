//! A store that replicas share.

mod pool;
mod target;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use connectors_core::net::postgres::Target;
use connectors_core::store::{Record, Store, Version};
use connectors_core::{Result, async_trait, blocking};
use tokio_postgres::Row;
use tokio_postgres::types::Type;

use self::pool::Pool;
use crate::table::{self, SWEEP_BATCH, Sweeper};

/// The lock keeps replicas that start together from both creating the table. The check before it
/// lets in a role that may use the table but create nothing.
const SET_UP: &str = r#"
    DO $$ BEGIN
        IF to_regclass('connectors_records') IS NULL THEN
            PERFORM pg_advisory_xact_lock(hashtext('connectors_records'));
            CREATE TABLE IF NOT EXISTS connectors_records (
                tenant text COLLATE "C" NOT NULL,
                key text COLLATE "C" NOT NULL,
                version bigint NOT NULL,
                expires_at bigint,
                value bytea NOT NULL,
                PRIMARY KEY (tenant, key)
            );
            CREATE INDEX IF NOT EXISTS connectors_records_expiry
                ON connectors_records (expires_at) WHERE expires_at IS NOT NULL;
        END IF;
    END $$"#;

/// By the server's clock, so that a record expires for all replicas at once.
const NOW: &str = "(date_part('epoch', now()) * 1000)::bigint";

/// A [`Store`] in the table `connectors_records` of a PostgreSQL database.
///
/// Each request is one statement and one round trip, with no session state, so a pooler in
/// transaction mode can stand between. Clones share a pool of connections.
///
/// ```no_run
/// use connectors_core::{Hub, store::Keys};
/// use connectors_store::PostgresStore;
///
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
/// let store = PostgresStore::connect(&std::env::var("DATABASE_URL")?).await?;
/// let keys: Keys = std::env::var("CONNECTORS_KEY")?.parse()?;
/// let hub = Hub::builder().store(store).keyring(keys).build()?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct PostgresStore {
    pool: Pool,
    sweeper: Arc<Sweeper>,
}

impl PostgresStore {
    /// Connects to a `postgres://` URL, and creates the table if it is missing.
    ///
    /// A server on another machine has to prove its name by TLS, unless `sslmode` says otherwise.
    /// `connection_limit` sets the size of the pool. No `PG*` variable is read.
    pub async fn connect(url: &str) -> Result<Self> {
        let target = Target::parse(url)?;
        let pool = blocking(move || Pool::new(&target)).await?;
        pool.write(SET_UP, &[]).await?;
        Ok(Self { pool, sweeper: Arc::default() })
    }

    /// Every tenant that has a record, in order. Rotating a key takes them all.
    pub async fn tenants(&self) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT tenant FROM connectors_records ORDER BY tenant";
        self.pool.read(sql, &[], |row| row.try_get(0)).await
    }

    async fn sweep(&self) -> Result<u64> {
        let sql = format!(
            "DELETE FROM connectors_records WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM connectors_records WHERE expires_at <= {NOW}
                LIMIT {SWEEP_BATCH} FOR UPDATE SKIP LOCKED))"
        );
        self.pool.write(&sql, &[]).await
    }
}

#[async_trait]
impl Store for PostgresStore {
    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let sql = format!(
            "SELECT key, value, version, expires_at FROM connectors_records
            WHERE tenant = $1 AND key = ANY ($2) AND (expires_at IS NULL OR expires_at > {NOW})"
        );
        let found = self
            .pool
            .read(&sql, &[(&tenant, Type::TEXT), (&keys, Type::TEXT_ARRAY)], entry)
            .await?;
        let found: HashMap<_, _> = found.into_iter().collect();
        Ok(keys.iter().map(|&key| found.get(key).cloned()).collect())
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>> {
        let sql = format!(
            "SELECT key, value, version, expires_at FROM connectors_records
            WHERE tenant = $1 AND key >= $2 AND key < $3
                AND (expires_at IS NULL OR expires_at > {NOW})
            ORDER BY key LIMIT $4"
        );
        let (keys, limit) = (table::key_range(prefix, after), table::row_limit(limit));
        let values: &pool::Values<'_> = &[
            (&tenant, Type::TEXT),
            (&keys.start, Type::TEXT),
            (&keys.end, Type::TEXT),
            (&limit, Type::INT8),
        ];
        self.pool.read(&sql, values, entry).await
    }

    async fn put(
        &self,
        tenant: &str,
        key: &str,
        record: Record,
        expected: Option<Version>,
    ) -> Result<bool> {
        self.sweeper.run_if_due(self.sweep()).await;
        let sql = match expected {
            None => format!(
                "INSERT INTO connectors_records AS held (tenant, key, value, version, expires_at)
                VALUES ($1, $2, $3, $4, $5)
                ON CONFLICT (tenant, key) DO UPDATE SET value = $3, version = $4, expires_at = $5
                WHERE held.expires_at <= {NOW}"
            ),
            Some(_) => format!(
                "UPDATE connectors_records SET value = $3, version = $4, expires_at = $5
                WHERE tenant = $1 AND key = $2 AND version = $6
                    AND (expires_at IS NULL OR expires_at > {NOW})"
            ),
        };
        let (value, expiry) = (record.value.as_ref(), record.expires_at.map(table::millis));
        let values: &pool::Values<'_> = &[
            (&tenant, Type::TEXT),
            (&key, Type::TEXT),
            (&value, Type::BYTEA),
            (&record.version, Type::INT8),
            (&expiry, Type::INT8),
            (&expected, Type::INT8),
        ];
        Ok(self.pool.write(&sql, values).await? == 1)
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool> {
        let sql = format!(
            "DELETE FROM connectors_records WHERE tenant = $1 AND key = $2 AND version = $3
                AND (expires_at IS NULL OR expires_at > {NOW})"
        );
        let values: &pool::Values<'_> =
            &[(&tenant, Type::TEXT), (&key, Type::TEXT), (&expected, Type::INT8)];
        Ok(self.pool.write(&sql, values).await? == 1)
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PostgresStore").finish_non_exhaustive()
    }
}

fn entry(row: &Row) -> Result<(String, Record), tokio_postgres::Error> {
    Ok((row.try_get(0)?, table::record(row.try_get(1)?, row.try_get(2)?, row.try_get(3)?)))
}
