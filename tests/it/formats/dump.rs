//! A store that can be saved as text, and that notes what is read. Nothing in it expires.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use connectors::store::{MemoryStore, Record, Store, Version};
use connectors::{Result, async_trait};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Row {
    tenant: String,
    pub(super) key: String,
    version: Version,
    pub(super) value: String,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Dump {
    store: MemoryStore,
    /// By tenant and key.
    unread: Arc<Mutex<BTreeSet<(String, String)>>>,
    tenants: Arc<Mutex<BTreeSet<String>>>,
}

impl Dump {
    pub(super) async fn load(rows: Vec<Row>) -> Self {
        let dump = Self::default();
        for Row { tenant, key, version, value } in rows {
            dump.put(&tenant, &key, Record::new(value, version, None), None).await.unwrap();
            dump.unread.lock().unwrap().insert((tenant, key));
        }
        dump
    }

    pub(super) async fn rows(&self) -> Vec<Row> {
        let (mut rows, tenants) = (Vec::new(), self.tenants.lock().unwrap().clone());
        for tenant in tenants {
            for (key, record) in self.store.list(&tenant, "", None, usize::MAX).await.unwrap() {
                let value = String::from_utf8(record.value.into()).unwrap();
                rows.push(Row { tenant: tenant.clone(), key, version: record.version, value });
            }
        }
        rows
    }

    /// The keys of the loaded records that nothing has asked for.
    pub(super) fn unread(&self) -> Vec<String> {
        self.unread.lock().unwrap().iter().map(|(_, key)| key.clone()).collect()
    }
}

#[async_trait]
impl Store for Dump {
    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        self.unread.lock().unwrap().retain(|it| it.0 != tenant || !keys.contains(&&*it.1));
        self.store.get(tenant, keys).await
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>> {
        // The worker finds its flags by listing them, and reads them from the listing.
        if prefix == "due/" {
            self.unread.lock().unwrap().retain(|it| it.0 != tenant || !it.1.starts_with(prefix));
        }
        self.store.list(tenant, prefix, after, limit).await
    }

    async fn put(&self, tenant: &str, key: &str, new: Record, at: Option<Version>) -> Result<bool> {
        self.tenants.lock().unwrap().insert(tenant.to_owned());
        self.store.put(tenant, key, Record::new(new.value, new.version, None), at).await
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool> {
        self.store.delete(tenant, key, expected).await
    }
}
