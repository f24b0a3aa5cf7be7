//! The open sessions of a hub, and when they end.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use super::lane::Lane;
use super::{Configured, Inventories, Session};
use crate::net::Net;
use crate::{Caller, ErrorKind, Limits, Result};

/// What tells one session of a connection from another.
pub(super) struct Key {
    pub(super) tenant: String,
    account: String,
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
    net: Net,
    inventories: Arc<Inventories>,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    /// By connection, then by tenant. Each list is at most `max_sessions` long.
    open: HashMap<Arc<str>, HashMap<String, Vec<Open>>>,
    reaper: Option<(JoinHandle<()>, Duration)>,
}

impl Sessions {
    pub(super) fn new(net: Net, inventories: Arc<Inventories>) -> Self {
        Self { net, inventories, table: Mutex::default() }
    }

    /// The session for this caller and account, made if there is none.
    pub(super) fn get(
        self: &Arc<Self>,
        connection: &Arc<Configured>,
        caller: &Caller,
        account: String,
    ) -> Result<Arc<Session>> {
        let per_user = connection.inspection.per_user;
        let user = per_user.then_some(&caller.user);
        let job = caller.job.as_ref().filter(|_| per_user);
        let is_wanted = |key: &Key| {
            (&key.account, key.user.as_ref(), key.job.as_ref()) == (&account, user, job)
        };

        let mut table = self.table.lock();
        let tenants = table.open.entry(Arc::clone(&connection.slug)).or_default();
        let mut siblings = tenants.get_mut(&caller.tenant).into_iter().flatten();
        if let Some(open) = siblings.find(|open| is_wanted(&open.key)) {
            open.last_used = Instant::now();
            return Ok(Arc::clone(&open.session));
        }

        let limits = &connection.connection.limits;
        let siblings = tenants.entry(caller.tenant.clone()).or_default();
        let lane = siblings.first().map(|open| Arc::clone(&open.session.lane));
        let lane = lane.unwrap_or_else(|| Arc::new(Lane::new(limits)));
        make_room(siblings, limits)?;
        let session =
            Session::new(connection, caller, account.clone(), lane, &self.net, &self.inventories)?;
        let key =
            Key { tenant: caller.tenant.clone(), account, user: user.cloned(), job: job.cloned() };
        siblings.push(Open { key, session: Arc::clone(&session), last_used: Instant::now() });

        let period = Duration::from_millis((limits.idle_timeout_ms / 4).max(10));
        if table.reaper.as_ref().is_none_or(|(task, every)| task.is_finished() || period < *every) {
            let task = tokio::spawn(reap(Arc::downgrade(self), period));
            table.reaper.replace((task, period)).inspect(|(slower, _)| slower.abort());
        }
        Ok(session)
    }

    /// Closes the chosen sessions, even in mid-call, and waits for them.
    pub(super) async fn close(&self, chosen: impl Fn(&Key) -> bool) {
        let sessions = self.take(|open| chosen(&open.key));
        join_all(sessions.iter().map(|session| session.close())).await;
    }

    fn take(&self, mut chosen: impl FnMut(&mut Open) -> bool) -> Vec<Arc<Session>> {
        let mut taken = Vec::new();
        for tenants in self.table.lock().open.values_mut() {
            tenants.retain(|_, siblings| {
                taken.extend(siblings.extract_if(.., &mut chosen).map(|open| open.session));
                !siblings.is_empty()
            });
        }
        taken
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
