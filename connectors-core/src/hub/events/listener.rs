//! Staying subscribed to a source, on the replica that holds the lease.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::sleep;

use super::backoff::Backoff;
use super::worker::{LISTENING, Place};
use super::{Events, is_passing};
use crate::digest::random_id;
use crate::events::Signals;
use crate::hub::Session;
use crate::hub::admission::{Choice, Seat, no_connection};
use crate::store::Shelf;
use crate::{
    Action, Caller, Changes, Context, Delivery, Error, ErrorKind, Limits, Result, Subscription,
};

/// Who wants a connection listened to.
#[derive(PartialEq, Serialize, Deserialize)]
struct Order {
    starter: Caller,
    slug: String,
}

impl Events {
    /// Has one replica that [`run`](Self::run)s stay subscribed to a connection's source, with the
    /// account of `person`, who has to be allowed to edit it.
    ///
    /// That lasts until [`stop_listening`](Self::stop_listening) or a disconnect. It is stored, and
    /// asking again changes nothing. [`EventHost::listening`](crate::EventHost::listening) hears how it goes.
    pub async fn listen(&self, person: &Caller, slug: &str) -> Result<()> {
        let place = self.editable(person, slug).await?;
        let (shelf, key) = (self.hub.shelf(person), &place.listener_key());
        let order = &Order { starter: person.clone(), slug: slug.to_owned() };
        Shelf::until_written(|| async move {
            let version = shelf.record(key).await?.map(|record| record.version);
            shelf.put_sealed(key, Value::Null, order, version, None).await
        })
        .await?;
        self.raise(LISTENING, &place).await?;
        self.new_listener.notify_one();
        Ok(())
    }

    /// Ends a connection's listener, within a few seconds on any replica.
    pub async fn stop_listening(&self, person: &Caller, slug: &str) -> Result<()> {
        let place = self.editable(person, slug).await?;
        self.hub.shelf(person).remove(&place.listener_key()).await
    }

    async fn editable(&self, person: &Caller, slug: &str) -> Result<Place> {
        let (connection, _) = self.hub.find(person, slug).await?;
        self.hub.permit(person, Action::Edit(connection.access))?;
        Ok(Place::new(person, &connection))
    }

    async fn order(&self, place: &Place) -> Result<Option<Order>> {
        let shelf = self.hub.0.storage.shelf(&place.tenant);
        Ok(shelf.get_sealed(&place.listener_key()).await?.map(|(order, _)| order))
    }

    /// Returns once the order is gone. A connection that is only disabled or broken is waited for.
    pub(super) async fn stay_subscribed(&self, place: &Place) -> Result<()> {
        let (mut backoff, mut told) = (Backoff::new(), Changes::default());
        while let Some(order) = self.order(place).await? {
            if let Err(error) = self.subscribe(place, &order, &mut told).await {
                let wait = error.retry_after();
                self.host.listening(&order.starter, &order.slug, &Err(error));
                backoff.wait(wait).await;
            }
        }
        Ok(())
    }

    async fn seat(&self, place: &Place, order: &Order) -> Result<(Caller, Seat)> {
        let caller = self.vouched(&order.starter, &Limits::default()).await?;
        if *self.fed_by(&caller, &order.slug).await?.id != place.connection {
            return Err(no_connection(&order.slug));
        }
        let seat = self.hub.admit(&caller, &order.slug, Choice::Any).await?;
        Ok((caller, seat))
    }

    /// One subscription. It ends well only if what it was made from has changed.
    async fn subscribe(&self, place: &Place, order: &Order, told: &mut Changes) -> Result<()> {
        let (caller, seat) = self.seat(place, order).await?;
        // The session of the calls, since a child process tells only of what happens in itself.
        let session = self.hub.0.sessions.get(&seat, &caller)?;
        let cx = session.context(&Arc::new(caller));
        self.tell_held_back(&session, &cx, told).await?;
        let (subscription, notices) = Subscription::new(&seat.connection.connection.events);
        let signals = Arc::clone(&subscription.signals);
        let listening = async {
            let ended = tokio::select! {
                ended = session.connector.listen(&cx, subscription) => ended.and(Err(ended_early())),
                ended = self.follow(&session, &cx, &signals, told) => ended,
                ended = self.until_outdated(place, order, &seat) => ended,
            };
            ended.map_err(|error| session.account().scrubber().error(error))
        };
        // What was heard just before the end is still stored.
        let (over, is_over) = tokio::sync::oneshot::channel::<()>();
        let listening = async {
            let _over = over;
            listening.await
        };
        tokio::join!(listening, self.store(&session, &cx, &signals, notices, is_over)).0
    }

    async fn store(
        &self,
        session: &Session,
        cx: &Context,
        signals: &Signals,
        mut notices: mpsc::Receiver<(String, Value)>,
        mut is_over: tokio::sync::oneshot::Receiver<()>,
    ) {
        let (caller, slug) = (cx.caller(), cx.connection());
        loop {
            let state = tokio::select! {
                biased;
                () = signals.ready.notified() => Ok(()),
                () = signals.dropped.notified() => Err(dropped()),
                Some((event, mut payload)) = notices.recv() => {
                    session.account().scrubber().data(&mut payload);
                    let delivery = random_id().map(|id| Delivery::new(slug, event, id, payload));
                    match async { self.deliver(caller, delivery?).await }.await {
                        Ok(_) => continue,
                        Err(error) => Err(error),
                    }
                }
                _ = &mut is_over => return,
            };
            self.host.listening(caller, slug, &state);
        }
    }

    /// Lists again at each sign of a change, more slowly while those keep coming.
    async fn follow(
        &self,
        session: &Session,
        cx: &Context,
        signals: &Signals,
        told: &mut Changes,
    ) -> Result<()> {
        let mut backoff = Backoff::new();
        loop {
            signals.changed.notified().await;
            self.tell_held_back(session, cx, told).await?;
            backoff.wait(None).await;
        }
    }

    async fn tell_held_back(
        &self,
        session: &Session,
        cx: &Context,
        told: &mut Changes,
    ) -> Result<()> {
        let inventories = &self.hub.0.inventories;
        let listed = async {
            inventories.refresh(session, cx).await?;
            inventories.load(session, cx).await
        };
        let held = match Box::pin(listed).await {
            Ok(loaded) => Arc::clone(&loaded.view.scope.held),
            // A server with resources and no tools is worth listening to.
            Err(_) if session.current(cx).await?.is_some_and(|it| it.is_empty()) => return Ok(()),
            Err(error) => return Err(error),
        };
        if *held != *told {
            self.host.held_back(cx.caller(), cx.connection(), &held);
            told.clone_from(&held);
        }
        Ok(())
    }

    /// Returns once the order, the connection or the account is no longer what was subscribed with.
    async fn until_outdated(&self, place: &Place, order: &Order, seat: &Seat) -> Result<()> {
        loop {
            sleep(LISTENING.period).await;
            let is_current = async {
                if self.order(place).await?.as_ref() != Some(order) {
                    return Ok(false);
                }
                let (_, now) = self.seat(place, order).await?;
                Ok(now.account == seat.account
                    && now.connection.revision() == seat.connection.revision())
            };
            match is_current.await {
                Ok(true) => {}
                Err(error) if is_passing(&error) => {}
                outdated => return outdated.map(drop),
            }
        }
    }
}

fn ended_early() -> Error {
    Error::new(ErrorKind::Unavailable, "the source ended the subscription")
}

fn dropped() -> Error {
    let message = "events were dropped: they came faster than they could be stored, or were past \
                   events.max_payload_bytes";
    Error::new(ErrorKind::LimitExceeded, message)
}
