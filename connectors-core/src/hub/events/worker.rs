//! Finding the work that no replica is doing.

use std::collections::HashSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Events;
use crate::hub::Configured;
use crate::store::{Lease, Shelf, Version, decode, key};
use crate::{Caller, Result};

const LEASE: Duration = Duration::from_secs(30);

/// A sort of work. Each piece has a flag on the board, and a lease while a replica does it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Duty {
    name: &'static str,
    /// Between two looks at the board.
    pub(super) period: Duration,
    /// How many pieces one replica does at once.
    at_once: usize,
}

/// A connection has events that wait.
pub(super) const DUE: Duty = Duty { name: "due", period: Duration::from_secs(1), at_once: 64 };
/// A connection is to be listened to.
pub(super) const LISTENING: Duty =
    Duty { name: "listening", period: Duration::from_secs(5), at_once: usize::MAX };

/// One connection of one agent.
#[derive(Serialize, Deserialize)]
pub(super) struct Place {
    pub(super) tenant: String,
    agent: String,
    /// Its id.
    pub(super) connection: String,
}

impl Place {
    pub(super) fn new(caller: &Caller, connection: &Configured) -> Self {
        let (tenant, agent) = (caller.tenant.clone(), caller.agent.clone());
        Self { tenant, agent, connection: connection.id.to_string() }
    }

    pub(super) fn inbox_key(&self) -> String {
        key(&["inbox", &self.connection, &self.agent])
    }

    pub(super) fn event_key(&self, hash: &str) -> String {
        key(&["event", &self.connection, &self.agent, hash])
    }

    pub(super) fn listener_key(&self) -> String {
        key(&["listener", &self.connection, &self.agent])
    }

    fn flag_key(&self, duty: Duty) -> String {
        key(&[duty.name, &self.tenant, &self.agent, &self.connection])
    }
}

impl Events {
    /// Runs stored events and keeps listeners subscribed, until it is dropped.
    ///
    /// Spawn it on any number of replicas. It keeps the hub alive, and would open sessions again
    /// after [`Hub::shutdown`](crate::Hub::shutdown), so end it first.
    pub fn run(&self) -> impl Future<Output = ()> + Send + use<> {
        let this = self.clone();
        async move {
            tokio::join!(
                this.serve(DUE, &this.new_event),
                this.serve(LISTENING, &this.new_listener)
            );
        }
    }

    /// Puts up a flag. It always gets a new version, so a worker that has just found nothing to do
    /// cannot take it down.
    pub(super) async fn raise(&self, duty: Duty, place: &Place) -> Result<()> {
        let (board, key) = (self.board(), &place.flag_key(duty));
        Shelf::until_written(|| async move {
            let version = board.record(key).await?.map(|record| record.version);
            Ok(board.put(key, place, version, None).await?.map(drop))
        })
        .await
    }

    async fn serve(&self, duty: Duty, news: &Notify) {
        let mut tasks = JoinSet::new();
        loop {
            if let Err(error) = self.look(duty, &mut tasks).await {
                tracing::warn!(%error, "the store cannot be searched for events");
            }
            timeout(duty.period, news.notified()).await.ok();
        }
    }

    async fn look(&self, duty: Duty, tasks: &mut JoinSet<()>) -> Result<()> {
        while tasks.try_join_next().is_some() {}
        let (flags, leases) = (key(&[duty.name, ""]), key(&["lease", duty.name, ""]));
        let (mut pages, mut taken) = (self.board().pages(&leases), HashSet::new());
        while let Some(page) = pages.next().await? {
            taken.extend(page.into_iter().map(|(key, _)| key));
        }
        let mut pages = self.board().pages(&flags);
        while let Some(page) = pages.next().await? {
            for (flag, record) in page {
                let lease = format!("lease/{flag}");
                // A newer build's flag is left to that build.
                let place = decode::<Place>(&record.value).ok();
                let Some(place) = place.filter(|_| !taken.contains(&lease)) else { continue };
                // A tenant whose sources hang must leave room for the others.
                let own = key(&["lease", duty.name, &place.tenant, ""]);
                let held = || taken.iter().filter(|it| it.starts_with(&own)).count();
                if duty == DUE && held() >= DUE.at_once / 4 {
                    continue;
                }
                if tasks.len() >= duty.at_once {
                    tasks.join_next().await;
                }
                if let Some(won) = Lease::take(self.board(), &lease, &(), LEASE).await? {
                    taken.insert(lease);
                    tasks.spawn(self.clone().work(duty, place, record.version, won));
                }
            }
        }
        Ok(())
    }

    async fn work(self, duty: Duty, place: Place, flag: Version, lease: Lease) {
        let work = async {
            let is_finished = match duty {
                DUE => self.drain(&place).await?,
                _ => self.stay_subscribed(&place).await.map(|()| true)?,
            };
            Ok::<_, crate::Error>(
                is_finished && self.board().delete(&place.flag_key(duty), flag).await?,
            )
        };
        match lease.hold(work).await {
            Some(Ok(false)) if duty == DUE => self.new_event.notify_one(),
            Some(Err(error)) => {
                tracing::warn!(%error, connection = place.connection, "events are held up");
            }
            _ => {}
        }
    }
}
