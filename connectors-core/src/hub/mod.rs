//! The hub: connections, sessions and the one path that every call takes.

mod acceptance;
mod approvals;
mod builder;
mod check;
mod configured;
mod execute;
mod inventories;
mod journal;
mod lane;
mod manage;
mod pipeline;
mod prompt;
mod session;
mod sessions;
mod toolset;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

pub use approvals::Decision;
pub use builder::HubBuilder;
pub use check::Report;
pub use manage::Preview;
pub use toolset::Toolset;

use self::configured::Configured;
use self::inventories::Inventories;
use self::session::Session;
use self::sessions::Sessions;
use crate::policy::Policy;
use crate::store::{Shelf, Store};
use crate::{Caller, Error, ErrorKind, Observer, Result, nearest};

/// Holds the connections, the store, the network guard and the open sessions.
///
/// Make one for the process; clones share it. Sessions and child processes end when the last
/// clone is dropped, and a [`Toolset`] holds one.
#[derive(Clone)]
pub struct Hub(Arc<Shared>);

struct Shared {
    connections: IndexMap<Arc<str>, Arc<Configured>>,
    store: Arc<dyn Store>,
    inventories: Arc<Inventories>,
    sessions: Arc<Sessions>,
    policies: Vec<Box<dyn Policy>>,
    observers: Vec<Box<dyn Observer>>,
}

impl Hub {
    /// Starts describing a hub.
    pub fn builder() -> HubBuilder {
        HubBuilder::default()
    }

    /// Ends the child processes that were started for [`Caller::job`] `job` of this tenant.
    pub async fn end_job(&self, tenant: &str, job: &str) {
        self.0.sessions.close(|key| key.tenant == tenant && key.job.as_deref() == Some(job)).await;
    }

    /// Ends every session and child process politely, and waits for them. A later call opens new ones.
    pub async fn shutdown(&self) {
        self.0.sessions.close(|_| true).await;
    }

    /// The connections that this caller may use, in order.
    fn connections_for(&self, caller: &Caller) -> impl Iterator<Item = &Arc<Configured>> {
        self.0.connections.values().filter(|connection| connection.serves(caller))
    }

    /// One that was not assigned to the caller looks like one that does not exist.
    fn connection(&self, caller: &Caller, slug: &str) -> Result<&Arc<Configured>> {
        self.0.connections.get(slug).filter(|connection| connection.serves(caller)).ok_or_else(
            || {
                let hint = nearest::hint(slug, self.connections_for(caller).map(|it| &*it.slug));
                let message = format!("there is no connection `{}`{hint}", nearest::short(slug));
                Error::new(ErrorKind::NotFound, message)
            },
        )
    }

    /// The session that serves this caller. It does no I/O until it is used.
    async fn session(&self, connection: &Arc<Configured>, caller: &Caller) -> Result<Arc<Session>> {
        let account = connection.account(caller).await?;
        self.0.sessions.get(connection, caller, account)
    }

    fn shelf<'a>(&'a self, caller: &'a Caller) -> Shelf<'a> {
        Shelf { store: &*self.0.store, tenant: &caller.tenant }
    }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let connections = self.0.connections.keys();
        f.debug_struct("Hub").field("connections", &connections).finish_non_exhaustive()
    }
}
