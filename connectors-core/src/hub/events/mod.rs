//! Events: how they come in, wait in the store, and reach their handlers.

mod authors;
mod backoff;
mod handling;
mod inbox;
mod keys;
mod listener;
mod webhook;
mod worker;

use std::fmt;
use std::sync::Arc;

use tokio::sync::Notify;

pub use inbox::Acceptance;
pub use keys::WebhookKey;
pub use webhook::Webhook;

use super::admission::no_connection;
use super::{Configured, Hub};
use crate::store::Shelf;
use crate::{Action, Caller, Error, ErrorKind, EventHost, Limits, Result};

/// Takes events in and runs their handlers. Get it from [`Hub::events`]; clones share it.
///
/// Nothing happens by itself: mount the [`webhook`](Self::webhook), have a connection
/// [`listen`](Self::listen), and spawn [`run`](Self::run) on at least one replica.
///
/// ```no_run
/// # use connectors_core::{EventHost, Hub};
/// struct Host;
/// impl EventHost for Host {}
///
/// # async fn mount(hub: Hub) {
/// let events = hub.events(Host);
/// tokio::spawn(events.run());
/// let app: axum::Router = axum::Router::new().nest_service("/events", events.webhook());
/// # }
/// ```
#[derive(Clone)]
pub struct Events {
    hub: Hub,
    host: Arc<dyn EventHost>,
    /// Spare this replica's worker the wait for its next look at the store.
    new_event: Arc<Notify>,
    new_listener: Arc<Notify>,
}

impl Hub {
    /// The hub's events, with `host` for what only the host can do.
    pub fn events(&self, host: impl EventHost) -> Events {
        let (new_event, new_listener) = Default::default();
        Events { hub: self.clone(), host: Arc::new(host), new_event, new_listener }
    }
}

impl Events {
    /// A store cannot list its tenants, so what any replica has to find is under the empty one.
    fn board(&self) -> Shelf<'_> {
        self.hub.0.storage.shelf("")
    }

    /// The connection, if `sender` may feed it events: it serves them, and they may edit it.
    async fn fed_by(&self, sender: &Caller, slug: &str) -> Result<Arc<Configured>> {
        match self.hub.find(sender, slug).await {
            Ok((found, _))
                if found.serves(sender)
                    && self.hub.permit(sender, Action::Edit(found.access)).is_ok() =>
            {
                Ok(found)
            }
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            // Without a hint, which would show other slugs to whoever holds a key.
            _ => Err(no_connection(slug)),
        }
    }

    /// A stored caller as the host knows them now, with no higher standing than they had.
    async fn vouched(&self, stored: &Caller, limits: &Limits) -> Result<Caller> {
        let mut now = limits.wait_for("the host's hook", self.host.vouch(stored)).await?;
        if !now.is_same_user(stored) {
            return Err(Error::new(ErrorKind::Denied, "the host vouched for somebody else"));
        }
        now.role = now.role.min(stored.role);
        now.may_edit_agent &= stored.may_edit_agent;
        now.is_from_outside |= stored.is_from_outside;
        now.job = None;
        Ok(now)
    }
}

/// Whether the same thing may well work later.
fn is_passing(error: &Error) -> bool {
    use ErrorKind::{Conflict, RateLimited, Store, Timeout, Unavailable};
    matches!(error.kind(), Conflict | RateLimited | Store | Timeout | Unavailable)
}

impl fmt::Debug for Events {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events").field("hub", &self.hub).finish_non_exhaustive()
    }
}
