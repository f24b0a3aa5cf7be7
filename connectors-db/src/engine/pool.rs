//! The open connections to one server, which every session with its connection string shares.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};
use std::time::Duration;

use connectors_core::net::Sockets;
use connectors_core::{Context, Error, ErrorKind, Result, async_trait};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

/// Also the most that a tenant may ask for.
pub(crate) const DEFAULT_SIZE: usize = 16;
/// Shorter than the time after which load balancers forget a silent socket.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

/// Opens the connections of a [`Pool`].
#[async_trait]
pub(crate) trait Driver: Send + Sync + 'static {
    /// Dropping it closes it.
    type Connection: Send + 'static;

    /// Dials what `cx.sockets()` allows, and signs in. The pool sets the deadline.
    async fn connect(&self, cx: &Context) -> Result<Self::Connection>;

    /// Whether it is known, without I/O, to have been closed.
    fn is_closed(connection: &Self::Connection) -> bool;
}

pub(crate) struct Pool<D: Driver> {
    pub(crate) driver: D,
    /// One for each connection in use.
    permits: Arc<Semaphore>,
    /// How many of them one tenant may hold.
    share: usize,
    state: Mutex<State<D::Connection>>,
}

struct State<C> {
    /// The longest unused comes first.
    idle: VecDeque<Idle<C>>,
    shares: HashMap<String, Arc<Semaphore>>,
    sweeper: Option<JoinHandle<()>>,
}

struct Idle<C> {
    connection: C,
    /// What the guard allowed when it was opened. It may have taken an exception or a certificate.
    sockets: Sockets,
    since: Instant,
}

/// A connection in use. Dropping it closes the connection, whose state is then unknown.
pub(crate) struct Lease<D: Driver> {
    connection: D::Connection,
    is_reused: bool,
    sockets: Sockets,
    pool: Arc<Pool<D>>,
    _permits: [OwnedSemaphorePermit; 2],
}

impl<D: Driver> Pool<D> {
    /// Opens nothing yet.
    pub(crate) fn new(driver: D, size: usize) -> Arc<Self> {
        let state = State { idle: VecDeque::new(), shares: HashMap::new(), sweeper: None };
        let (permits, share) = (Arc::new(Semaphore::new(size)), (size * 3 / 4).max(1));
        Arc::new(Self { driver, permits, share, state: Mutex::new(state) })
    }

    /// Waits its turn for as long as the call's deadline lets it.
    pub(crate) async fn get(self: &Arc<Self>, cx: &Context) -> Result<Lease<D>> {
        let closed = |_| Error::new(ErrorKind::Unavailable, "the pool is closed");
        // The tenant's own queue comes first, so that its backlog never stands before another's call.
        let share = self.share_of(&cx.caller().tenant).acquire_owned().await.map_err(closed)?;
        let permit = Arc::clone(&self.permits).acquire_owned().await.map_err(closed)?;
        let sockets = cx.sockets();
        let (connection, is_reused) = match self.reuse(&sockets) {
            Some(connection) => (connection, true),
            None => (sockets.connecting(self.driver.connect(cx)).await?, false),
        };
        let pool = Arc::clone(self);
        Ok(Lease { connection, is_reused, sockets, pool, _permits: [permit, share] })
    }

    fn share_of(&self, tenant: &str) -> Arc<Semaphore> {
        let shares = &mut self.state.lock().shares;
        if let Some(share) = shares.get(tenant) {
            return Arc::clone(share);
        }
        shares.retain(|_, share| Arc::strong_count(share) > 1);
        let share = Arc::new(Semaphore::new(self.share));
        shares.insert(tenant.to_owned(), Arc::clone(&share));
        share
    }

    /// An idle connection that fits or, failing that, room for a new one.
    fn reuse(&self, sockets: &Sockets) -> Option<D::Connection> {
        let idle = &mut self.state.lock().idle;
        idle.retain(|it| !D::is_closed(&it.connection));
        let found = idle.iter().rposition(|it| it.sockets == *sockets);
        if found.is_none() {
            idle.drain(..idle.len().saturating_sub(self.permits.available_permits()));
        }
        idle.remove(found?).map(|it| it.connection)
    }

    async fn sweep(pool: Weak<Self>) {
        loop {
            sleep(IDLE_TIMEOUT / 4).await;
            let Some(pool) = pool.upgrade() else { return };
            pool.state.lock().idle.retain(|it| it.since.elapsed() < IDLE_TIMEOUT);
        }
    }
}

impl<D: Driver> Lease<D> {
    /// Gives back a connection that has no statement running and no transaction open.
    pub(crate) fn release(self) {
        let Self { connection, sockets, pool, _permits, .. } = self;
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let mut state = pool.state.lock();
        state.idle.push_back(Idle { connection, sockets, since: Instant::now() });
        if state.sweeper.as_ref().is_none_or(JoinHandle::is_finished) {
            state.sweeper = Some(runtime.spawn(Pool::sweep(Arc::downgrade(&pool))));
        }
    }

    /// Closes the idle connections, since they lead to the same server as this one, which broke.
    pub(crate) fn report_lost(&self) {
        self.pool.state.lock().idle.clear();
    }

    /// For a connection that broke on the first statement of a transaction. If it had been idle, and
    /// so may have been dead for long, this opens another and says that the statement can be sent again.
    pub(crate) async fn renew(&mut self, cx: &Context) -> Result<bool> {
        self.report_lost();
        if !std::mem::take(&mut self.is_reused) {
            return Ok(false);
        }
        self.connection = self.sockets.connecting(self.pool.driver.connect(cx)).await?;
        Ok(true)
    }
}

impl<D: Driver> Deref for Lease<D> {
    type Target = D::Connection;

    fn deref(&self) -> &Self::Target {
        &self.connection
    }
}

impl<D: Driver> DerefMut for Lease<D> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.connection
    }
}

impl<D: Driver> fmt::Debug for Pool<D> {
    // A driver holds the password.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("permits", &self.permits).finish_non_exhaustive()
    }
}
