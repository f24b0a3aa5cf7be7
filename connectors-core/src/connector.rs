//! The trait that a kind implements.

use std::fmt::Debug;

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::auth::OAuth;
use crate::{Context, Error, Inventory, Output, Plan, Result, Subscription, View};

/// Speaks to one connection's source, for one session.
///
/// The hub builds a connector for each tenant, connection and account, and owns the deadlines,
/// retries, policy and scrubbing around it. It enforces a deadline by dropping the future, so
/// every method must leave the connector usable when dropped, and should cancel upstream.
#[async_trait]
pub trait Connector: Debug + Send + Sync + 'static {
    /// Asks the source what it offers.
    async fn discover(&self, cx: &Context) -> Result<Inventory>;

    /// Gets ready to execute, and says what the source offers now, if it can change by itself.
    ///
    /// This runs before every attempt at [`execute`](Self::execute), under the start-up deadline,
    /// so return a cached inventory unless it is stale. The hub refuses the call if its operation
    /// no longer has the accepted definition.
    async fn current(&self, _cx: &Context) -> Result<Option<Inventory>> {
        Ok(None)
    }

    /// The steps that a call would run, with pins written in and arguments validated. No I/O.
    ///
    /// `tool` is an operation's id or, where the inventory has fronts, a front's.
    fn plan(&self, view: &View, tool: &str, arguments: Map<String, Value>) -> Result<Plan> {
        Ok(Plan::new([view.step(view.operation(tool)?, arguments)?]))
    }

    /// Runs a plan that policy has passed, once.
    ///
    /// A tool that ran and said no is an [`Output::failed`]. Mark an error with
    /// [`before_running`](crate::Error::before_running) only if the operation cannot have run.
    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output>;

    /// What the source declares of its authorization server, such as a spec's security schemes.
    ///
    /// Its `issuer`, URLs and `scopes` fill the blanks in the connection's own settings.
    async fn oauth(&self, _cx: &Context) -> Result<Option<OAuth>> {
        Ok(None)
    }

    /// Subscribes to the source's events, and passes them on until the subscription breaks.
    ///
    /// [`current`](Self::current) runs first. The hub subscribes again after a pause, and ends a
    /// subscription by dropping the future.
    async fn listen(&self, _cx: &Context, _subscription: Subscription) -> Result<()> {
        Err(Error::config("this kind of connection cannot be listened to; use the webhook"))
    }

    /// Ends the session politely. A connector that is dropped instead must still leave nothing behind.
    async fn close(&self) {}
}
