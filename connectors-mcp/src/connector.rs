//! Keeps one session and its listing, and replaces either when it has gone stale.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use connectors_core::{
    Connector, Context, Error, ErrorKind, Inventory, Output, Plan, Result, Subscription,
};
use parking_lot::RwLock;
use tokio::sync::{Mutex, Notify};
use tokio::time::Instant;

use crate::call;
use crate::listing::Listing;
use crate::open_call::HeldCall;
use crate::session::{Approach, Server, Session, Target};

pub(crate) struct McpConnector {
    server: Server,
    relist_after: Duration,
    /// Calls under way hold their own `Arc`, so replacing this does not cut them off.
    open: RwLock<Option<Arc<Open>>>,
    /// Held while opening or listing, so that concurrent callers share the work.
    turn: Mutex<Memory>,
    closing: Notify,
}

struct Open {
    session: Arc<Session>,
    listing: Listing,
}

#[derive(Default)]
struct Memory {
    approach: Option<Approach>,
    /// When the last refresh ended, and how.
    last: Option<(std::time::Instant, Result<Inventory>)>,
}

impl McpConnector {
    pub(crate) fn new(server: Server, relist_after: Duration) -> Self {
        let (open, turn, closing) = Default::default();
        Self { server, relist_after, open, turn, closing }
    }

    fn fresh(&self) -> Option<Inventory> {
        let open = self.open.read();
        let Open { session, listing } = open.as_deref()?;
        let is_fresh = !session.is_over()
            && listing.changes == session.changes()
            && !listing.inventory.is_empty()
            && Instant::now() - listing.made_at < self.relist_after;
        is_fresh.then(|| listing.inventory.clone())
    }

    /// Whether a child with no call under way has an earlier credential. It cannot be given another.
    async fn needs_restart(&self, cx: &Context) -> Result<bool> {
        if !matches!(self.server.target, Target::Program(_)) {
            return Ok(false);
        }
        let credential = cx.account().credential().await?;
        let open = self.open.read();
        Ok(open.as_ref().is_some_and(|open| open.session.predates(&credential) && is_idle(open)))
    }

    /// Lists, on a new session if there is none or the server turns out to have lost it.
    async fn refresh(&self, cx: &Context, memory: &mut Memory) -> Result<Inventory> {
        if self.needs_restart(cx).await? {
            let old = self.open.write().take_if(|open| is_idle(open));
            // It ends before the next one starts, which may want the same files or port.
            if let Some(old) = old {
                cx.trace(|| "restarting the server, whose credential has changed".to_owned());
                old.session.close().await;
            }
        }
        let mut may_recover = true;
        let open = loop {
            let kept = self.open.read().as_ref().map(|open| Arc::clone(&open.session));
            // A new session is kept only once it has listed, so a dropped start-up leaves nothing.
            let session = match kept.filter(|session| !session.is_over()) {
                Some(session) => session,
                None => Arc::new(self.server.open(cx, &mut memory.approach).await?),
            };
            cx.trace(|| session.introduction());
            let watchdog = Watchdog::new(&session, cx.limits().startup_timeout());
            let listing = Listing::read(cx, &session).await;
            watchdog.disarm();
            match listing {
                Ok(listing) => break Open { session, listing },
                Err(error)
                    if may_recover
                        && session.is_over()
                        && error.kind() == ErrorKind::Unavailable =>
                {
                    cx.trace(|| format!("the session is lost: {}", error.message()));
                    may_recover = false;
                }
                Err(error) => return Err(error),
            }
        };
        let inventory = open.listing.inventory.clone();
        *self.open.write() = Some(Arc::new(open));
        Ok(inventory)
    }

    /// Refreshes in turn. With `share`, a refresh that ended during the wait will do, even a failed one.
    async fn refresh_in_turn(&self, cx: &Context, share: bool) -> Result<Inventory> {
        let asked = std::time::Instant::now();
        let refresh = async {
            let mut memory = self.turn.lock().await;
            if let Some((_, outcome)) =
                memory.last.as_ref().filter(|(ended, _)| share && *ended > asked)
            {
                return outcome.clone();
            }
            let outcome = self.refresh(cx, &mut memory).await.map_err(Error::before_running);
            memory.last = Some((std::time::Instant::now(), outcome.clone()));
            outcome
        };
        tokio::select! {
            outcome = refresh => outcome,
            () = self.closing.notified() => Err(gone()),
        }
    }
}

/// Retires a session whose listing is dropped at its deadline, or a stuck server would stay so.
struct Watchdog<'a> {
    session: &'a Session,
    due: Option<Instant>,
}

impl<'a> Watchdog<'a> {
    fn new(session: &'a Session, deadline: Duration) -> Self {
        // The hub's clock started a little earlier than ours.
        Self { session, due: Some(Instant::now() + deadline.mul_f64(0.9)) }
    }

    fn disarm(mut self) {
        self.due = None;
    }
}

impl Drop for Watchdog<'_> {
    fn drop(&mut self) {
        if self.due.is_some_and(|due| due <= Instant::now()) {
            self.session.retire();
        }
    }
}

/// A call under way holds this listing, or an earlier one of the same session.
fn is_idle(open: &Arc<Open>) -> bool {
    Arc::strong_count(open) == 1 && Arc::strong_count(&open.session) == 1
}

fn gone() -> Error {
    Error::new(ErrorKind::Unavailable, "the session has ended").before_running()
}

#[async_trait]
impl Connector for McpConnector {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        self.refresh_in_turn(cx, false).await
    }

    async fn current(&self, cx: &Context) -> Result<Option<Inventory>> {
        match self.fresh() {
            Some(inventory) if !self.needs_restart(cx).await? => Ok(Some(inventory)),
            // Boxed so that the future of a warm call stays small.
            _ => Box::pin(self.refresh_in_turn(cx, true)).await.map(Some),
        }
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        if let Some(resumption) = plan.resumption()
            && let Some(held) = resumption.take_held::<HeldCall>()
        {
            return Box::pin(held.resume(&resumption.answers)).await;
        }
        // Only `current` opens a session, because the hub has to see a new session's tools first.
        let open =
            self.open.read().clone().filter(|open| !open.session.is_over()).ok_or_else(gone)?;
        call::run(cx, &open.session, open.listing.manner(plan.step()?.operation.id()), plan).await
    }

    async fn listen(&self, cx: &Context, subscription: Subscription) -> Result<()> {
        let patience = cx.limits().startup_timeout();
        let listening =
            self.open.read().as_ref().map(|it| it.session.subscribe(subscription, patience));
        Err(listening.ok_or_else(gone)?.await)
    }

    async fn close(&self) {
        self.closing.notify_waiters();
        let _turn = self.turn.lock().await;
        let open = self.open.write().take();
        if let Some(open) = open {
            open.session.close().await;
        }
    }
}

impl fmt::Debug for McpConnector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("McpConnector")
            .field("open", &self.open.read().is_some())
            .finish_non_exhaustive()
    }
}
