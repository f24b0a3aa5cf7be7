//! Running a stored event's handlers, each at most once.

use std::sync::Arc;

use super::backoff::Backoff;
use super::inbox::{Inbox, Waiting, write};
use super::worker::Place;
use super::{Events, is_passing};
use crate::hub::Configured;
use crate::hub::admission::no_connection;
use crate::store::{Shelf, Version};
use crate::{
    Caller, Delivery, Error, ErrorKind, Handler, HandlerAction, Outcome, Result, ToolCall, blocking,
};

/// How many events of a connection run before other connections get their turn.
const BATCH: usize = 32;
/// How often a handler is tried while it is known not to have run.
const ATTEMPTS: usize = 6;

/// A waiting event, and the version of its record.
struct Claim<'a> {
    shelf: Shelf<'a>,
    key: &'a str,
    waiting: Waiting,
    version: Version,
}

impl Claim<'_> {
    /// Fails if another replica has written since, so only one of the two goes on.
    async fn mark(&mut self, running: Option<&String>) -> Result<()> {
        self.waiting.running = running.cloned();
        let written = write(self.shelf, self.key, Some(&self.waiting), Some(self.version)).await?;
        let overtaken = || Error::new(ErrorKind::Conflict, "another replica has the event");
        self.version = written.ok_or_else(overtaken)?;
        Ok(())
    }
}

impl Events {
    /// Runs a connection's events in order, and says whether that was all of them.
    pub(super) async fn drain(&self, place: &Place) -> Result<bool> {
        let (shelf, inbox) = (self.hub.0.storage.shelf(&place.tenant), place.inbox_key());
        let queue = shelf.get::<Inbox>(&inbox).await?.map(|it| it.0.queue).unwrap_or_default();
        for hash in queue.iter().take(BATCH) {
            let key = &place.event_key(hash);
            if let Some((Some(waiting), version)) = shelf.get_sealed(key).await? {
                let mut claim = Claim { shelf, key, waiting, version };
                self.handle(place, &mut claim).await?;
                write(shelf, key, None, Some(claim.version)).await?;
            }
            shelf.edit(&inbox, |it: &mut Inbox| it.queue.retain(|other| other != hash)).await?;
        }
        Ok(queue.len() <= BATCH)
    }

    /// The handlers are read now, so one that was removed meanwhile does not run.
    async fn handle(&self, place: &Place, claim: &mut Claim<'_>) -> Result<()> {
        let (sender, delivery) = (claim.waiting.sender.clone(), claim.waiting.delivery.clone());
        let connection = match self.fed_by(&sender, &delivery.connection).await {
            Ok(connection) if *connection.id == place.connection => connection,
            // Such as a replica that lacks the kind. Another may yet run the event.
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => return Ok(()),
        };
        let authors = self.hub.authors(&sender, &connection).await?;
        let author_of = |name: &String| match connection.entry {
            Some(_) => authors.get(name),
            None => Some(&sender),
        };
        if let Some(name) = claim.waiting.running.clone() {
            let message = "a replica stopped while this handler ran; it is not run again";
            let unknown = Err(Error::new(ErrorKind::OutcomeUnknown, message));
            self.settle(claim, &name, author_of(&name).unwrap_or(&sender), unknown).await?;
        }
        for (name, handler) in connection.connection.events.handlers_of(&delivery.event) {
            let is_due = !claim.waiting.done.contains(name);
            let Some(author) = author_of(name).filter(|_| is_due) else { continue };
            let result = match takes(handler, &delivery).await {
                Ok(false) => continue,
                Ok(true) => self.persevere(claim, &connection, name, handler, author).await?,
                Err(error) => Err(error),
            };
            self.settle(claim, name, author, result).await?;
        }
        Ok(())
    }

    async fn settle(
        &self,
        claim: &mut Claim<'_>,
        handler: &str,
        author: &Caller,
        result: Result<Option<Outcome>>,
    ) -> Result<()> {
        let delivery = &claim.waiting.delivery;
        if let Err(error) = &result {
            // The message may quote the payload.
            let (kind, connection) = (error.kind(), &delivery.connection);
            tracing::warn!(?kind, connection, handler, "a handler failed");
        }
        self.host.handled(&outside(author.clone()), handler, delivery, &result);
        claim.waiting.done.insert(handler.to_owned());
        claim.mark(None).await
    }

    /// The outer error is the store's, and leaves the event for later.
    async fn persevere(
        &self,
        claim: &mut Claim<'_>,
        connection: &Configured,
        name: &String,
        handler: &Handler,
        author: &Caller,
    ) -> Result<Result<Option<Outcome>>> {
        let (mut backoff, mut attempts) = (Backoff::new(), 0);
        loop {
            claim.mark(Some(name)).await?;
            attempts += 1;
            match self.act(connection, handler, author, &claim.waiting.delivery).await {
                Err(error) if error.never_ran() && is_passing(&error) && attempts < ATTEMPTS => {
                    claim.mark(None).await?;
                    backoff.wait(error.retry_after()).await;
                }
                result => return Ok(result),
            }
        }
    }

    async fn act(
        &self,
        connection: &Configured,
        handler: &Handler,
        author: &Caller,
        delivery: &Delivery,
    ) -> Result<Option<Outcome>> {
        let limits = &connection.connection.limits;
        let author = self.vouched(author, limits).await.map_err(Error::before_running)?;
        // An author who has lost the connection must not go on getting its events.
        if !connection.serves(&author) {
            return Err(no_connection(&connection.slug));
        }
        let caller = outside(author);
        // The host's error may be that of an inner call, after others that did run.
        let ended = |result: Result<()>| result.map(|()| None).map_err(Error::after_running);
        match &handler.action {
            HandlerAction::Call { tool, arguments } => {
                let (arguments, payload) = (arguments.clone(), delivery.payload.to_string());
                let arguments = blocking(move || HandlerAction::fill(&arguments, &payload)).await?;
                let call = ToolCall::new(tool, arguments).with_parent(&delivery.id);
                Box::pin(self.hub.call(Arc::new(caller), call)).await.map(Some)
            }
            HandlerAction::Code(name) => {
                let code = self.host.run_code(name, &caller, delivery);
                ended(limits.wait_for("the host's code", code).await)
            }
            HandlerAction::Wake(instructions) => {
                let prompt = delivery.prompt(instructions);
                let waking = self.host.wake(&caller, &prompt, delivery);
                ended(limits.wait_for("waking the agent", waking).await)
            }
        }
    }
}

/// An event comes from outside, so what it starts can change no configuration.
fn outside(author: Caller) -> Caller {
    Caller { may_edit_agent: false, job: None, ..author }.started_outside()
}

/// A filter may read a payload many times over, which is no work for an async thread.
async fn takes(handler: &Handler, delivery: &Delivery) -> Result<bool> {
    let (handler, payload) = (handler.clone(), delivery.payload.to_string());
    blocking(move || handler.takes(&payload)).await
}
