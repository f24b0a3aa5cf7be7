//! A store that lasts as long as the process.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::Bound;
use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use parking_lot::RwLock;

use super::{Record, Store, Version};
use crate::Result;

/// The default [`Store`]. Its clones share one table, so two hubs can stand for two replicas.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<RwLock<Table>>);

#[derive(Default)]
struct Table {
    tenants: HashMap<String, BTreeMap<String, Record>>,
    writes_until_sweep: usize,
}

impl Table {
    fn live(&self, tenant: &str, key: &str) -> Option<&Record> {
        self.tenants.get(tenant)?.get(key).filter(|record| is_live(record))
    }

    /// Frees expired records, rarely enough that each write pays a constant share.
    fn sweep(&mut self) {
        self.writes_until_sweep = self.writes_until_sweep.checked_sub(1).unwrap_or_else(|| {
            self.tenants.retain(|_, records| {
                records.retain(|_, record| is_live(record));
                !records.is_empty()
            });
            self.tenants.values().map(BTreeMap::len).sum()
        });
    }
}

fn is_live(record: &Record) -> bool {
    record.expires_at.is_none_or(|expiry| expiry > SystemTime::now())
}

#[async_trait]
impl Store for MemoryStore {
    fn is_durable(&self) -> bool {
        false
    }

    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        let table = self.0.read();
        Ok(keys.iter().map(|key| table.live(tenant, key).cloned()).collect())
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>> {
        let table = self.0.read();
        let Some(records) = table.tenants.get(tenant) else { return Ok(Vec::new()) };
        let start = after.filter(|after| *after >= prefix).map(Bound::Excluded);
        let page = records
            .range::<str, _>((start.unwrap_or(Bound::Included(prefix)), Bound::Unbounded))
            .take_while(|(key, _)| key.starts_with(prefix))
            .filter(|(_, record)| is_live(record))
            .take(limit);
        Ok(page.map(|(key, record)| (key.clone(), record.clone())).collect())
    }

    async fn put(
        &self,
        tenant: &str,
        key: &str,
        record: Record,
        expected: Option<Version>,
    ) -> Result<bool> {
        let mut table = self.0.write();
        table.sweep();
        let matches = table.live(tenant, key).map(|record| record.version) == expected;
        if matches {
            table.tenants.entry(tenant.to_owned()).or_default().insert(key.to_owned(), record);
        }
        Ok(matches)
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool> {
        let mut table = self.0.write();
        let matches = table.live(tenant, key).is_some_and(|record| record.version == expected);
        if matches && let Some(records) = table.tenants.get_mut(tenant) {
            records.remove(key);
        }
        Ok(matches)
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("MemoryStore")
    }
}
