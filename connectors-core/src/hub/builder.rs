//! Describing a hub.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Configured, Hub, Inventories, Sessions, Shared};
use crate::auth::AuthStrategy;
use crate::connection::slug;
use crate::net::{HttpTransport, Net, Network, Resolver};
use crate::policy::Policy;
use crate::store::{MemoryStore, Store};
use crate::{Connection, ConnectorFactory, Error, Observer, Result};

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
    cache_size: Option<u64>,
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

    /// Adds the connections of a config file, and takes its network settings in place of any others.
    #[cfg(feature = "config")]
    pub fn config(mut self, config: crate::Config) -> Self {
        self.connections.extend(config.connections);
        self.network(config.network)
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

    /// Sets how many operations the cached inventories may hold together. The default is 250,000.
    pub fn cache_size(mut self, operations: u64) -> Self {
        self.cache_size = Some(operations);
        self
    }

    /// Checks every connection, and makes the hub. It connects to nothing.
    pub fn build(self) -> Result<Hub> {
        let net = Net::new(&self.network, self.resolver, self.transport)?;
        let mut connections = IndexMap::<_, Arc<Configured>>::new();
        for (slug, connection) in self.connections {
            let ready = Configured::new(&slug, connection, &self.factories, &self.strategies, &net)
                .map_err(|error| error.with_connection(&slug))?;
            connections.values().try_for_each(|other| ready.check_apart_from(other))?;
            if connections.insert(Arc::clone(&ready.slug), Arc::new(ready)).is_some() {
                return Err(Error::config(format!("two connections have the slug `{slug}`")));
            }
        }
        let store = self.store.unwrap_or_else(|| Arc::new(MemoryStore::default()));
        let cache_size = self.cache_size.unwrap_or(250_000);
        let inventories = Arc::new(Inventories::new(Arc::clone(&store), cache_size));
        Ok(Hub(Arc::new(Shared {
            connections,
            store,
            sessions: Arc::new(Sessions::new(net, Arc::clone(&inventories))),
            inventories,
            policies: self.policies,
            observers: self.observers,
        })))
    }
}

impl fmt::Debug for HubBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HubBuilder").field("connections", &self.connections).finish_non_exhaustive()
    }
}
