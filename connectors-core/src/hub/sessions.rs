//! The open sessions of a hub, and when they end.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use super::admission::Seat;
use super::lane::Lane;
use super::session::Presenting;
use super::{Configured, Inventories, Session};
use crate::auth::oauth::{Engine, Wire};
use crate::auth::{Auth, Credential, OAuth, OAuthClient};
use crate::net::{Net, Owner};
use crate::{Caller, ErrorKind, Limits, Result};

/// What tells one session of a connection from another.
pub(super) struct Key {
    pub(super) connection: Arc<str>,
    pub(super) tenant: String,
    pub(super) account: String,
    user: Option<String>,
    pub(super) job: Option<String>,
}

struct Open {
    key: Key,
    session: Arc<Session>,
    last_used: Instant,
}

impl Open {
    fn is_busy(&self) -> bool {
        Arc::strong_count(&self.session) > 1
    }
}

pub(super) struct Sessions {
    pub(super) net: Net,
    pub(super) inventories: Arc<Inventories>,
    pub(super) oauth: Option<Arc<OAuthClient>>,
    capacity: usize,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    /// By connection, then by tenant. Each list is at most `max_sessions` long.
    open: HashMap<Arc<str>, HashMap<String, Vec<Open>>>,
    count: usize,
    reaper: Option<(JoinHandle<()>, Duration)>,
}

impl Sessions {
    pub(super) fn new(
        net: Net,
        inventories: Arc<Inventories>,
        oauth: Option<OAuthClient>,
        capacity: usize,
    ) -> Self {
        Self { net, inventories, oauth: oauth.map(Arc::new), capacity, table: Mutex::default() }
    }

    /// The OAuth engine of a connection. With none, it can still revoke.
    pub(super) fn engine(&self, tenant: &str, connection: Option<&Configured>) -> Engine {
        let owner = connection.map_or(Owner::Tenant, |it| it.owner);
        let limits = connection.map(|it| it.connection.limits.clone()).unwrap_or_default();
        let origins = connection.map(|it| it.inspection.origins.clone()).unwrap_or_default();
        let mut url = connection.and_then(|it| it.inspection.urls.first().cloned());
        if let Some(url) = &mut url {
            // The query may hold a key.
            url.set_query(None);
            url.set_fragment(None);
        }
        Engine {
            wire: Wire::new(&self.net, owner, &limits),
            storage: self.inventories.storage.clone(),
            host: self.oauth.clone(),
            tenant: tenant.to_owned(),
            connection: connection.map(|it| Arc::clone(&it.id)).unwrap_or_default(),
            settings: match connection.map(|it| &it.auth) {
                Some(Auth::OAuth(settings)) => OAuth::clone(settings),
                _ => OAuth::default(),
            },
            url,
            borrowers: Vec::from_iter(connection.and_then(Configured::borrower)),
            origins,
        }
    }

    /// A session that nothing else uses, and that the caller has to close.
    pub(super) fn apart(
        &self,
        seat: &Seat,
        caller: &Caller,
        credential: Option<Credential>,
    ) -> Result<Arc<Session>> {
        let lane = Arc::new(Lane::new(&seat.connection.connection.limits));
        Session::new(
            self,
            seat,
            caller,
            credential.map_or(Presenting::Seat, Presenting::Trial),
            lane,
        )
    }

    /// [`apart`](Self::apart), where a challenge counts even if the hub has no callback of its own.
    pub(super) fn inviting(&self, seat: &Seat, caller: &Caller) -> Result<Arc<Session>> {
        let lane = Arc::new(Lane::new(&seat.connection.connection.limits));
        Session::new(self, seat, caller, Presenting::Invitation, lane)
    }

    /// The session for this caller and seat, made if there is none. It does no I/O until it is used.
    pub(super) fn get(self: &Arc<Self>, seat: &Seat, caller: &Caller) -> Result<Arc<Session>> {
        let Seat { connection, account, .. } = seat;
        let per_user = connection.inspection.per_user;
        // Whoever opens a personal account's session has passed the seal's check of its holder.
        let is_personal = seat.holder.as_ref().is_some_and(|holder| holder.user.is_some());
        let user = (per_user || is_personal).then_some(&caller.user);
        let job = caller.job.as_ref().filter(|_| per_user);
        let is_wanted =
            |key: &Key| (&key.account, key.user.as_ref(), key.job.as_ref()) == (account, user, job);

        let is_current = |open: &Open| open.session.connection.revision() == connection.revision();

        let mut table = self.table.lock();
        let tenants = table.open.entry(Arc::clone(&connection.id)).or_default();
        let mut siblings = tenants.get_mut(&caller.tenant).into_iter().flatten();
        if let Some(open) = siblings.find(|open| is_wanted(&open.key) && is_current(open)) {
            open.last_used = Instant::now();
            return Ok(Arc::clone(&open.session));
        }

        let limits = &connection.connection.limits;
        let siblings = tenants.entry(caller.tenant.clone()).or_default();
        let before = siblings.len();
        let outdated = siblings.extract_if(.., |open| !is_current(open) && !open.is_busy());
        outdated.for_each(|open| close_in_background(open.session));
        let lane = siblings
            .iter()
            .find(|open| is_current(open))
            .map(|open| Arc::clone(&open.session.lane));
        let lane = lane.unwrap_or_else(|| Arc::new(Lane::new(limits)));
        let session = make_room(siblings, limits)
            .and_then(|()| Session::new(self, seat, caller, Presenting::Seat, lane));
        if let Ok(session) = &session {
            let (connection, tenant) = (Arc::clone(&connection.id), caller.tenant.clone());
            let key = Key {
                connection,
                tenant,
                account: account.clone(),
                user: user.cloned(),
                job: job.cloned(),
            };
            siblings.push(Open { key, session: Arc::clone(session), last_used: Instant::now() });
        }
        let after = siblings.len();
        table.count = table.count + after - before;
        if table.count > self.capacity {
            table.shed().into_iter().for_each(close_in_background);
        }

        let period = Duration::from_millis((limits.idle_timeout_ms / 4).max(10));
        if table.reaper.as_ref().is_none_or(|(task, every)| task.is_finished() || period < *every) {
            let task = tokio::spawn(reap(Arc::downgrade(self), period));
            table.reaper.replace((task, period)).inspect(|(slower, _)| slower.abort());
        }
        session
    }

    /// Closes the chosen sessions, even in mid-call, and waits for them.
    pub(super) async fn close(&self, chosen: impl Fn(&Key) -> bool) {
        let sessions = self.take(|open| chosen(&open.key));
        join_all(sessions.iter().map(|session| session.close())).await;
    }

    fn take(&self, chosen: impl FnMut(&mut Open) -> bool) -> Vec<Arc<Session>> {
        self.table.lock().take(chosen)
    }
}

impl Table {
    fn take(&mut self, mut chosen: impl FnMut(&mut Open) -> bool) -> Vec<Arc<Session>> {
        let mut taken = Vec::new();
        self.open.retain(|_, tenants| {
            tenants.retain(|_, siblings| {
                taken.extend(siblings.extract_if(.., &mut chosen).map(|open| open.session));
                !siblings.is_empty()
            });
            !tenants.is_empty()
        });
        self.count -= taken.len();
        taken
    }

    /// Takes the longest unused eighth, so that a full table is not searched for every new session.
    fn shed(&mut self) -> Vec<Arc<Session>> {
        let all = self.open.values().flat_map(HashMap::values).flatten();
        let mut times: Vec<_> =
            all.filter(|open| !open.is_busy()).map(|open| open.last_used).collect();
        times.sort_unstable();
        let cutoff = times.get(times.len() / 8).copied();
        self.take(|open| !open.is_busy() && Some(open.last_used) <= cutoff)
    }
}

impl Drop for Sessions {
    fn drop(&mut self) {
        self.take(|_| true).iter().for_each(|session| session.retire());
        self.table.get_mut().reaper.take().inspect(|(task, _)| task.abort());
    }
}

fn make_room(siblings: &mut Vec<Open>, limits: &Limits) -> Result<()> {
    if siblings.len() < limits.max_sessions {
        return Ok(());
    }
    let unused = siblings.iter().enumerate().filter(|(_, open)| !open.is_busy());
    let Some((oldest, _)) = unused.min_by_key(|(_, open)| open.last_used) else {
        let error =
            Limits::exceeded("the number of busy sessions", "max_sessions", limits.max_sessions);
        return Err(error.with_kind(ErrorKind::RateLimited).before_running());
    };
    close_in_background(siblings.swap_remove(oldest).session);
    Ok(())
}

fn close_in_background(session: Arc<Session>) {
    tokio::spawn(async move { session.close().await });
}

async fn reap(sessions: Weak<Sessions>, period: Duration) {
    loop {
        sleep(period).await;
        let Some(sessions) = sessions.upgrade() else { return };
        let idle = sessions.take(|open| {
            if open.is_busy() {
                open.last_used = Instant::now();
            }
            open.last_used.elapsed()
                >= Duration::from_millis(open.session.means.limits.idle_timeout_ms)
        });
        idle.into_iter().for_each(close_in_background);
    }
}
