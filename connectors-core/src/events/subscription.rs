//! What a listener lends to a connector.

use std::sync::Arc;

use serde_json::Value;
use tokio::sync::{Notify, mpsc};

use super::EventSettings;

/// How many notices may wait to be stored.
const BUFFER: usize = 256;

/// What a listener wants to hear, and where [`Connector::listen`](crate::Connector::listen) tells it.
///
/// No method waits.
#[derive(Debug, Clone)]
pub struct Subscription {
    settings: Arc<EventSettings>,
    notices: mpsc::Sender<(String, Value)>,
    pub(crate) signals: Arc<Signals>,
}

#[derive(Debug, Default)]
pub(crate) struct Signals {
    pub(crate) ready: Notify,
    pub(crate) changed: Notify,
    pub(crate) dropped: Notify,
}

impl Subscription {
    pub(crate) fn new(settings: &EventSettings) -> (Self, mpsc::Receiver<(String, Value)>) {
        let (notices, receiver) = mpsc::channel(BUFFER);
        (Self { settings: Arc::new(settings.clone()), notices, signals: Arc::default() }, receiver)
    }

    /// Whether a handler takes events of this name.
    pub fn wants(&self, event: &str) -> bool {
        self.settings.handlers_of(event).next().is_some()
    }

    /// The URIs of the resources to subscribe to.
    pub fn resources(&self) -> &[String] {
        &self.settings.resources
    }

    /// Says that the source has taken the subscription.
    pub fn ready(&self) {
        self.signals.ready.notify_one();
    }

    /// Says that the source's operations may have changed.
    pub fn source_changed(&self) {
        self.signals.changed.notify_one();
    }

    /// Passes on an event. One that no handler wants is ignored.
    pub fn send(&self, event: &str, payload: &Value) {
        if !self.wants(event) {
            return;
        }
        let fits = payload.to_string().len() <= self.settings.max_payload_bytes;
        if !fits || self.notices.try_send((event.to_owned(), payload.clone())).is_err() {
            self.signals.dropped.notify_one();
        }
    }
}
