//! Describing a hub.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Caches, Configured, Hub, Inventories, Lifecycle, Parts, Sessions, Shared, lifecycle};
use crate::auth::{AuthStrategy, OAuthClient};
use crate::connection::slug;
use crate::net::{HttpTransport, Net, Network, Resolver};
use crate::policy::Policy;
use crate::store::{Keyring, Keys, MemoryStore, Storage, Store};
use crate::{Budget, Connection, ConnectorFactory, Error, Observer, Result};

/// How much a hub keeps in memory. What does not fit is read or opened again when it is next used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capacity {
    /// The operations of all cached inventories together. The default is 250,000.
    pub operations: u64,
    /// Saved connections, and as many of each small record that goes with them. The default is 100,000.
    pub connections: u64,
    /// Sessions that are open but not in use. The default is 20,000.
    pub sessions: usize,
}

impl Default for Capacity {
    fn default() -> Self {
        Self { operations: 250_000, connections: 100_000, sessions: 20_000 }
    }
}

/// Describes a [`Hub`]. Everything has a default, and nothing is checked until [`build`](Self::build).
#[derive(Default)]
#[must_use]
pub struct HubBuilder {
    connections: Vec<(String, Connection)>,
    factories: Vec<Arc<dyn ConnectorFactory>>,
    strategies: HashMap<String, Arc<dyn AuthStrategy>>,
    store: Option<Arc<dyn Store>>,
    network: Network,
    resolver: Option<Arc<dyn Resolver>>,
    transport: Option<Arc<dyn HttpTransport>>,
    policies: Vec<Box<dyn Policy>>,
    observers: Vec<Box<dyn Observer>>,
    keyring: Option<Arc<dyn Keyring>>,
    lifecycle: Option<Box<dyn Lifecycle>>,
    capacity: Capacity,
    oauth: Option<OAuthClient>,
    budget: Budget,
    traces_content: bool,
}

impl HubBuilder {
    /// Adds one of the operator's connections. Its tools are named `slug__tool`.
    pub fn add(mut self, slug: impl Into<String>, connection: impl Into<Connection>) -> Self {
        self.connections.push((slug.into(), connection.into()));
        self
    }

    /// Adds a connection by display name. Two named "My Docs" get the slugs `my_docs` and `my_docs_2`.
    pub fn add_labelled(self, label: &str, connection: impl Into<Connection>) -> Self {
        let slug = slug::from_label(label, |slug| self.connections.iter().any(|it| it.0 == slug));
        self.add(slug, connection.into().with_label(label))
    }

    /// Adds the connections of a config file, and takes its network settings and budget in place of any others.
    #[cfg(feature = "config")]
    pub fn config(mut self, config: crate::Config) -> Self {
        self.connections.extend(config.connections);
        self.network(config.network).budget(config.budget)
    }

    /// Adds kinds, for connections that were read from data rather than made from a [`Source`](crate::Source).
    pub fn factories(mut self, kinds: impl IntoIterator<Item = Arc<dyn ConnectorFactory>>) -> Self {
        self.factories.extend(kinds);
        self
    }

    /// Names a source of credentials, for connections whose auth is [`Auth::strategy`](crate::auth::Auth::strategy).
    pub fn auth_strategy(mut self, name: impl Into<String>, strategy: impl AuthStrategy) -> Self {
        self.strategies.insert(name.into(), Arc::new(strategy));
        self
    }

    /// Lets people sign in to sources, with the host as this client.
    pub fn oauth(mut self, client: OAuthClient) -> Self {
        self.oauth = Some(client);
        self
    }

    /// Sets the store. The default is a [`MemoryStore`].
    pub fn store(mut self, store: impl Store) -> Self {
        self.store = Some(Arc::new(store));
        self
    }

    /// Sets the URL guard's exceptions, the proxy and the certificates.
    pub fn network(mut self, network: Network) -> Self {
        self.network = network;
        self
    }

    /// Replaces DNS. Its answers still pass the guard.
    pub fn resolver(mut self, resolver: impl Resolver) -> Self {
        self.resolver = Some(Arc::new(resolver));
        self
    }

    /// Replaces the HTTP client beneath the guard.
    pub fn transport(mut self, transport: impl HttpTransport) -> Self {
        self.transport = Some(Arc::new(transport));
        self
    }

    /// Adds a policy that judges every step of every call.
    pub fn policy(mut self, policy: impl Policy) -> Self {
        self.policies.push(Box::new(policy));
        self
    }

    /// Adds an observer of every call.
    pub fn observer(mut self, observer: impl Observer) -> Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// Sets the keys that secrets are sealed with. A store that outlasts the process needs them.
    pub fn keyring(mut self, keyring: impl Keyring) -> Self {
        self.keyring = Some(Arc::new(keyring));
        self
    }

    /// Sets who may save and end connections, and the hooks around that.
    pub fn lifecycle(mut self, lifecycle: impl Lifecycle) -> Self {
        self.lifecycle = Some(Box::new(lifecycle));
        self
    }

    /// Sets how much is kept in memory.
    pub fn capacity(mut self, capacity: Capacity) -> Self {
        self.capacity = capacity;
        self
    }

    /// Sets how much of a model's context the tools and their results may take.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.budget = budget;
        self
    }

    /// Puts each call's arguments and result in its span, scrubbed of credentials.
    ///
    /// They may hold personal data, and a span goes wherever the host's logs go.
    pub fn trace_content(mut self) -> Self {
        self.traces_content = true;
        self
    }

    /// Checks every connection, and makes the hub. It connects to nothing.
    pub fn build(self) -> Result<Hub> {
        self.oauth.iter().try_for_each(OAuthClient::validate)?;
        self.budget.validate()?;
        let net = Net::new(&self.network, self.resolver, self.transport)?;
        let parts = Parts { factories: self.factories, strategies: self.strategies, net };
        let mut connections = IndexMap::<_, Arc<Configured>>::new();
        for (slug, connection) in self.connections {
            let ready =
                parts.operators(&slug, connection).map_err(|error| error.with_connection(&slug))?;
            let shares_an_agent = |other: &&Arc<Configured>| {
                let agents = ready.connection.agents.as_ref();
                agents.is_none_or(|agents| agents.iter().any(|agent| other.is_assigned_to(agent)))
            };
            let mut neighbours = connections.values().filter(shares_an_agent);
            neighbours.try_for_each(|other| ready.check_apart_from(&other.slug, other.claims()))?;
            if connections.insert(Arc::clone(&ready.slug), Arc::new(ready)).is_some() {
                return Err(Error::config(format!("two connections have the slug `{slug}`")));
            }
        }
        let store = self.store.unwrap_or_else(|| Arc::new(MemoryStore::default()));
        let keyring = match self.keyring {
            Some(keyring) => keyring,
            None if store.is_durable() => {
                return Err(Error::config(
                    "this store outlasts the process, so its sealing key has to; set one with `keyring`",
                ));
            }
            None => Arc::new(Keys::of_this_process()?),
        };
        let storage = Storage { store, keyring };
        let inventories = Arc::new(Inventories::new(storage.clone(), self.capacity));
        Ok(Hub(Arc::new(Shared {
            connections,
            sessions: Arc::new(Sessions::new(
                parts.net.clone(),
                Arc::clone(&inventories),
                self.oauth,
                self.capacity.sessions,
            )),
            parts,
            storage,
            caches: Caches::new(self.capacity.connections),
            lifecycle: self.lifecycle.unwrap_or_else(|| Box::new(lifecycle::Defaults)),
            inventories,
            policies: self.policies,
            observers: self.observers,
            budget: self.budget,
            traces_content: self.traces_content,
        })))
    }
}

impl fmt::Debug for HubBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HubBuilder").field("connections", &self.connections).finish_non_exhaustive()
    }
}
