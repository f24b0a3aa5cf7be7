//! Two hubs on one store that can be searched and made to fail, and the people who use them.

use std::sync::Arc;

use connectors_core::auth::Auth;
use connectors_core::net::Network;
use connectors_core::store::{Key, Keys, MemoryStore, Record, Store, Version};
use connectors_core::*;
use parking_lot::Mutex;
use serde_json::{Value, json};

pub(super) use super::mailbox::{CANARY, Kind, Mailbox, Service};
pub(super) use crate::fake::{kind, names, waiting};

pub(super) struct Rig {
    pub(super) one: Hub,
    pub(super) two: Hub,
    pub(super) service: Service,
    /// Another origin that the guard allows.
    pub(super) elsewhere: Service,
    pub(super) store: Fragile,
    pub(super) kind: Kind,
    key: Key,
}

impl Rig {
    pub(super) async fn new() -> Self {
        Self::with(|builder, _| builder).await
    }

    pub(super) async fn with(more: impl Fn(HubBuilder, &Service) -> HubBuilder) -> Self {
        let unset = Hub::builder().build().unwrap();
        let mut rig = Self {
            one: unset.clone(),
            two: unset,
            service: Service::start().await,
            elsewhere: Service::start().await,
            store: Fragile::default(),
            kind: Kind::default(),
            key: Key::generate().unwrap(),
        };
        rig.one = more(rig.builder(), &rig.service).build().unwrap();
        rig.two = more(rig.builder(), &rig.service).build().unwrap();
        rig
    }

    /// Another replica.
    pub(super) fn builder(&self) -> HubBuilder {
        let network = Network::default().allow(self.service.address).allow(self.elsewhere.address);
        Hub::builder()
            .store(self.store.clone())
            .keyring(Keys::new(self.key.clone()))
            .factories([Arc::new(self.kind.clone()) as _])
            .network(network.allow_for_tenants())
    }

    /// A connection with the slug `mail`, which takes a bearer token and has none.
    pub(super) fn mail(&self, access: Access) -> Connection {
        self.service.source().with_access(access).with_label("Mail").with_auth(Auth::bearer(""))
    }

    /// Saves `mail` on the first hub, with the key of `owner`.
    pub(super) async fn save(&self, person: &Caller, access: Access, owner: &str) -> Listed {
        self.create(person, self.mail(access).with_auth(key(owner))).await.unwrap()
    }

    pub(super) async fn create(&self, person: &Caller, connection: Connection) -> Result<Listed> {
        self.one.connections().create(person, connection).await
    }

    pub(super) async fn patch(&self, person: &Caller, patch: Value) -> Result<Listed> {
        self.one.connections().patch(person, "mail", &patch).await
    }

    pub(super) async fn connect(&self, person: &Caller, owner: &str) -> Result<AccountInfo> {
        self.one.connections().connect(person, "mail", account(owner)).await
    }

    /// Whose key the service sees when `caller` reads from `mail` on the second hub.
    pub(super) async fn acts_as(&self, caller: &Caller) -> Result<String> {
        self.call(caller, "mail__get", json!({})).await
    }

    pub(super) async fn call(&self, caller: &Caller, tool: &str, input: Value) -> Result<String> {
        let outcome = self.two.call(caller.clone(), ToolCall::new(tool, input)).await?;
        Ok(Output::from(outcome).to_text())
    }

    pub(super) async fn tools(&self, caller: &Caller) -> Toolset {
        self.two.toolset(caller.clone()).await.unwrap()
    }

    pub(super) async fn listed(&self, person: &Caller) -> Vec<Listed> {
        self.two.connections().list(person).await.unwrap()
    }

    pub(super) async fn slugs(&self, person: &Caller) -> Vec<String> {
        self.listed(person).await.into_iter().map(|it| it.slug).collect()
    }

    pub(super) async fn records(&self) -> Vec<(String, Record)> {
        self.store.list("acme", "", None, 10_000).await.unwrap()
    }

    pub(super) async fn count(&self, prefix: &str) -> usize {
        self.records().await.iter().filter(|(key, _)| key.starts_with(prefix)).count()
    }
}

pub(crate) fn member(user: &str) -> Caller {
    Caller::new("acme", "helper", user)
}

pub(crate) fn editor(user: &str) -> Caller {
    member(user).editing_agent()
}

pub(super) fn guest() -> Caller {
    member("gus").with_role(Role::Guest)
}

pub(crate) fn admin() -> Caller {
    member("ada").with_role(Role::Admin)
}

pub(super) fn key(owner: &str) -> Auth {
    Auth::bearer(format!("{CANARY}{owner}"))
}

pub(super) fn account(owner: &str) -> NewAccount {
    NewAccount::new(key(owner))
}

/// A store that can stop taking writes, which is what a crash looks like to the next replica.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fragile {
    inner: MemoryStore,
    writes_left: Arc<Mutex<Option<usize>>>,
    is_slow: bool,
}

impl Fragile {
    /// The same records, with a connection so slow to read that a whole edit fits in the wait.
    pub(super) fn slowed(&self) -> Self {
        Self { is_slow: true, ..self.clone() }
    }

    pub(crate) fn crash_after(&self, writes: impl Into<Option<usize>>) {
        *self.writes_left.lock() = writes.into();
    }

    async fn spend(&self) -> Result<()> {
        // Lets a rival in between a read and its write.
        tokio::task::yield_now().await;
        if let Some(left) = &mut *self.writes_left.lock() {
            *left = left.checked_sub(1).ok_or_else(|| Error::new(ErrorKind::Store, "crashed"))?;
        }
        Ok(())
    }
}

#[async_trait]
impl Store for Fragile {
    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        if self.is_slow && keys.iter().any(|key| key.starts_with("connection/")) {
            for _ in 0..200 {
                tokio::task::yield_now().await;
            }
        }
        self.inner.get(tenant, keys).await
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>> {
        self.inner.list(tenant, prefix, after, limit).await
    }

    async fn put(
        &self,
        tenant: &str,
        key: &str,
        record: Record,
        expected: Option<Version>,
    ) -> Result<bool> {
        self.spend().await?;
        self.inner.put(tenant, key, record, expected).await
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool> {
        self.spend().await?;
        self.inner.delete(tenant, key, expected).await
    }
}
