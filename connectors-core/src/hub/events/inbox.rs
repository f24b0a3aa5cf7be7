//! Taking an event in: repeats, budgets, and the records that outlast a crash.
//!
//! The event is written first, then its place in the queue, then the flag that a worker finds. Only
//! then is it acknowledged, and a repeat makes up whichever write a crash has left out.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Events;
use super::worker::{DUE, Place};
use crate::error::invalid;
use crate::hub::Configured;
use crate::policy::is_deeper_than;
use crate::store::{Shelf, Version};
use crate::{Caller, Delivery, Digest, Error, ErrorKind, EventSettings, Limits, Result};

/// How long an event may wait, and how long its id is then remembered.
const KEPT: Duration = Duration::from_secs(7 * 86_400);
const MAX_NAME_BYTES: usize = 256;
/// What a sender is asked to wait while the queue is full.
const FULL_WAIT: Duration = Duration::from_secs(30);

/// What became of an event that was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Acceptance {
    /// It is stored, and its handlers will run.
    Queued,
    /// Its id was seen before, so nothing more will run.
    Repeated,
    /// No handler takes events of this name.
    Unhandled,
}

/// An event whose handlers have not all run. Once they have, its record holds `None`.
#[derive(Serialize, Deserialize)]
pub(super) struct Waiting {
    pub(super) sender: Caller,
    pub(super) delivery: Delivery,
    /// Written before a handler runs, so that none runs twice.
    pub(super) running: Option<String>,
    pub(super) done: BTreeSet<String>,
}

/// One connection's queue, and what it has spent of its budgets.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Inbox {
    /// The hashes of delivery ids, oldest first.
    pub(super) queue: Vec<String>,
    minute: Window,
    day: Window,
}

/// Opens at its first event.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Window {
    /// In seconds since 1970.
    ends: u64,
    count: usize,
}

impl Window {
    fn spend(&mut self, seconds: u64, limit: &str, most: usize) -> Result<()> {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        if now >= self.ends {
            *self = Self { ends: now + seconds, count: 0 };
        }
        if self.count >= most {
            return Err(spent(limit, most, Duration::from_secs(self.ends - now)));
        }
        self.count += 1;
        Ok(())
    }
}

impl Inbox {
    fn spend(&mut self, settings: &EventSettings) -> Result<()> {
        self.day.spend(86_400, "max_per_day", settings.max_per_day)?;
        self.minute.spend(60, "max_per_minute", settings.max_per_minute)?;
        match self.queue.len() < settings.max_waiting {
            true => Ok(()),
            false => Err(spent("max_waiting", settings.max_waiting, FULL_WAIT)),
        }
    }
}

fn spent(limit: &str, most: usize, wait: Duration) -> Error {
    let message = format!("the number of events is past the limit of {most} (events.{limit})");
    Error::new(ErrorKind::RateLimited, message).with_retry_after(wait)
}

/// Writes an event's record if it is at `expected`, and gives the new version.
pub(super) async fn write(
    shelf: Shelf<'_>,
    key: &str,
    waiting: Option<&Waiting>,
    expected: Option<Version>,
) -> Result<Option<Version>> {
    shelf.put_sealed(key, Value::Null, &waiting, expected, Some(SystemTime::now() + KEPT)).await
}

impl Events {
    /// Stores an event that reached the host some other way, such as a webhook whose signature it
    /// has checked. `sender` has to be somebody who may edit the connection.
    pub async fn deliver(&self, sender: &Caller, delivery: Delivery) -> Result<Acceptance> {
        let connection = self.fed_by(sender, &delivery.connection).await?;
        self.accept(sender, &connection, delivery).await
    }

    pub(super) async fn accept(
        &self,
        sender: &Caller,
        connection: &Configured,
        delivery: Delivery,
    ) -> Result<Acceptance> {
        let (settings, limits) = (&connection.connection.events, &connection.connection.limits);
        check(&delivery, settings, limits)?;
        let (shelf, place) = (self.hub.shelf(sender), Place::new(sender, connection));
        let hash = format!("{:.32}", Digest::of_bytes(delivery.id.as_bytes()));
        let key = place.event_key(&hash);
        let acceptance = match shelf.get_sealed::<Option<Waiting>>(&key).await? {
            Some((None, _)) => return Ok(Acceptance::Repeated),
            Some(_) => Acceptance::Repeated,
            None => {
                shelf.try_edit(&place.inbox_key(), |it: &mut Inbox| it.spend(settings)).await?;
                limits.wait_for("the host's hook", self.host.charge(sender, &delivery)).await?;
                if settings.handlers_of(&delivery.event).next().is_none() {
                    return write(shelf, &key, None, None).await.map(|_| Acceptance::Unhandled);
                }
                let (sender, done) = (sender.clone(), BTreeSet::new());
                let waiting = Waiting { sender, delivery, running: None, done };
                let written = write(shelf, &key, Some(&waiting), None).await?;
                written.map_or(Acceptance::Repeated, |_| Acceptance::Queued)
            }
        };
        let enqueue = |inbox: &mut Inbox| {
            if !inbox.queue.contains(&hash) {
                inbox.queue.push(hash.clone());
            }
        };
        shelf.edit(&place.inbox_key(), enqueue).await?;
        self.raise(DUE, &place).await?;
        self.new_event.notify_one();
        Ok(acceptance)
    }
}

fn check(delivery: &Delivery, settings: &EventSettings, limits: &Limits) -> Result<()> {
    let Delivery { event, id, payload, .. } = delivery;
    if [event, id].iter().any(|text| !(1..=MAX_NAME_BYTES).contains(&text.len())) {
        return Err(invalid(&format!("an event's name and id have 1 to {MAX_NAME_BYTES} bytes")));
    }
    if is_deeper_than(payload, limits.max_depth) {
        return Err(Limits::exceeded("the payload's nesting", "max_depth", limits.max_depth));
    }
    match payload.to_string().len() > settings.max_payload_bytes {
        true => Err(settings.too_large()),
        false => Ok(()),
    }
}
