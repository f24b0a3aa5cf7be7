//! The hub: connections, sessions and the one path that every call takes.

mod acceptance;
mod admission;
mod approvals;
mod builder;
mod check;
mod configured;
mod connections;
mod definitions;
mod events;
mod execute;
mod inventories;
mod jobs;
mod journal;
mod lane;
mod lifecycle;
mod manage;
mod offer;
mod pipeline;
mod prompt;
mod results;
mod session;
mod sessions;
mod sign_in;
mod tool_search;
mod toolset;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

pub use admission::Status;
pub use approvals::Decision;
pub use builder::{Capacity, HubBuilder};
pub use check::Report;
pub use connections::{ChangeAction, ChangeOutcome, Difference, ProposedChange, Trust};
pub use connections::{
    Connections, LinkAction, Listed, NewAccount, Receipt, SetupLink, SetupLinks, Sharing,
};
pub use definitions::Turn;
pub use events::{Acceptance, Events, Webhook, WebhookKey};
pub use jobs::{Job, Jobs, RunningJob};
pub use lifecycle::{Action, Lifecycle};
pub use manage::Preview;
pub use sign_in::{Authorization, KeptGrant, SignInOptions, SignedIn};
pub use toolset::Toolset;

use self::admission::Caches;
use self::configured::{Configured, Parts};
use self::inventories::Inventories;
use self::session::Session;
use self::sessions::Sessions;
use crate::net::{Http, Owner};
use crate::policy::Policy;
use crate::store::{Shelf, Storage};
use crate::{Budget, Caller, Observer};

/// Holds the connections, the store, the network guard and the open sessions.
///
/// Make one for the process; clones share it. Sessions and child processes end when the last
/// clone is dropped, and a [`Toolset`] holds one.
#[derive(Clone)]
pub struct Hub(Arc<Shared>);

struct Shared {
    /// The operator's.
    connections: IndexMap<Arc<str>, Arc<Configured>>,
    parts: Parts,
    storage: Storage,
    caches: Caches,
    lifecycle: Box<dyn Lifecycle>,
    inventories: Arc<Inventories>,
    sessions: Arc<Sessions>,
    policies: Vec<Box<dyn Policy>>,
    observers: Vec<Box<dyn Observer>>,
    budget: Budget,
    traces_content: bool,
}

impl Hub {
    /// Starts describing a hub.
    pub fn builder() -> HubBuilder {
        HubBuilder::default()
    }

    /// The guarded HTTP client, with no credential, for URLs that the operator chose.
    ///
    /// It sets no deadline on a whole request: see [`Limits::wait_for`](crate::Limits::wait_for).
    pub fn http(&self) -> Http {
        self.0.parts.net.without_account(Owner::Operator, Vec::new())
    }

    /// Ends the child processes that were started for [`Caller::job`] `job` of this tenant.
    pub async fn end_job(&self, tenant: &str, job: &str) {
        self.0.sessions.close(|key| key.tenant == tenant && key.job.as_deref() == Some(job)).await;
    }

    /// Ends every session and child process politely, and waits for them. A later call opens new ones.
    pub async fn shutdown(&self) {
        self.0.sessions.close(|_| true).await;
    }

    fn shelf<'a>(&'a self, caller: &'a Caller) -> Shelf<'a> {
        self.0.storage.shelf(&caller.tenant)
    }
}

impl fmt::Debug for Hub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let connections = self.0.connections.keys();
        f.debug_struct("Hub").field("connections", &connections).finish_non_exhaustive()
    }
}
