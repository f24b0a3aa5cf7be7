//! Replicas on one store, and a host that notes all that it is told.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use connectors_core::policy::{Approval, Rules};
use connectors_core::store::{Key, Keys, Store};
use connectors_core::*;
use http::{HeaderMap, Request};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tower_service::Service;

use crate::connections::rig::Fragile;
pub(super) use crate::connections::rig::{admin, editor, member};
use crate::fake::Fake;

#[derive(Debug)]
pub(super) struct Handled {
    pub(super) caller: Caller,
    pub(super) handler: String,
    pub(super) id: String,
    pub(super) result: Result<Option<Outcome>>,
}

#[derive(Default)]
pub(super) struct Notes {
    pub(super) charged: Vec<String>,
    pub(super) refusal: Option<Error>,
    /// Who was woken, or had code run, and with what.
    pub(super) runs: Vec<(Caller, String)>,
    pub(super) failures: Vec<Error>,
    pub(super) has_left: Option<&'static str>,
    pub(super) role_now: Option<Role>,
}

#[derive(Clone)]
struct Host(Arc<Mutex<Notes>>, mpsc::UnboundedSender<Handled>);

#[async_trait]
impl EventHost for Host {
    async fn vouch(&self, stored: &Caller) -> Result<Caller> {
        let notes = self.0.lock();
        match notes.has_left == Some(&stored.user) {
            true => Err(Error::new(ErrorKind::Denied, "they have left")),
            false => Ok(stored.clone().with_role(notes.role_now.unwrap_or(stored.role))),
        }
    }

    async fn charge(&self, _: &Caller, delivery: &Delivery) -> Result<()> {
        let mut notes = self.0.lock();
        notes.refusal.clone().map_or(Ok(()), Err)?;
        notes.charged.push(delivery.id.clone());
        Ok(())
    }

    async fn wake(&self, caller: &Caller, prompt: &str, _: &Delivery) -> Result<()> {
        self.0.lock().runs.push((caller.clone(), prompt.to_owned()));
        Ok(())
    }

    async fn run_code(&self, name: &str, caller: &Caller, _: &Delivery) -> Result<()> {
        let mut notes = self.0.lock();
        notes.runs.push((caller.clone(), name.to_owned()));
        notes.failures.pop().map_or(Ok(()), Err)
    }

    fn handled(
        &self,
        caller: &Caller,
        name: &str,
        it: &Delivery,
        result: &Result<Option<Outcome>>,
    ) {
        let (caller, handler, id) = (caller.clone(), name.to_owned(), it.id.clone());
        self.1.send(Handled { caller, handler, id, result: result.clone() }).ok();
    }
}

pub(super) struct Rig {
    pub(super) fake: Fake,
    pub(super) store: Fragile,
    pub(super) notes: Arc<Mutex<Notes>>,
    pub(super) hub: Hub,
    pub(super) events: Events,
    /// An admin's.
    pub(super) key: String,
    other: Events,
    handled: mpsc::UnboundedReceiver<Handled>,
}

pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: Value,
}

impl Rig {
    /// The operator's connection `s` has these settings. Its `put` runs, and its `drop` asks.
    pub(super) async fn new(settings: EventSettings) -> Self {
        let (fake, store, key) = (Fake::new(), Fragile::default(), Key::generate().unwrap());
        let (sender, handled) = mpsc::unbounded_channel();
        let host = Host(Arc::default(), sender);
        let rules = Rules::default().approval(Risk::Write, Approval::Allow);
        let replica = || {
            let builder = Hub::builder().store(store.clone()).keyring(Keys::new(key.clone()));
            let connection = fake.clone().with_policy(rules.clone()).with_events(settings.clone());
            let setup = Connection::new(fake.clone()).changing_configuration();
            let builder = builder.add("s", connection).add("setup", setup);
            builder.factories([fake.factory()]).build().unwrap()
        };
        let (hub, other) = (replica(), replica().events(host.clone()));
        let events = hub.events(host.clone());
        let key = events.issue_key(&admin(), "ci").await.unwrap().1.expose().to_owned();
        Self { fake, store, notes: host.0, hub, events, key, other, handled }
    }

    /// Starts the worker of the replica that has no webhook.
    pub(super) fn work(&self) -> JoinHandle<()> {
        tokio::spawn(self.other.run())
    }

    pub(super) async fn post(&self, path: &str, id: &str, payload: &Value) -> Reply {
        self.post_with(&self.key, path, id, payload.to_string()).await
    }

    pub(super) async fn post_with(&self, key: &str, path: &str, id: &str, body: String) -> Reply {
        let request = Request::post(format!("/events/{path}")).header("idempotency-key", id);
        let request = request.header("authorization", format!("Bearer {key}"));
        self.send(request.body(body.into()).unwrap()).await
    }

    pub(super) async fn send(&self, request: Request<Body>) -> Reply {
        let mut app: Router = Router::new().nest_service("/events", self.events.webhook());
        let (head, body) = app.call(request).await.unwrap().into_parts();
        let body = serde_json::from_slice(&to_bytes(body, 4096).await.unwrap()).unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub(super) async fn next(&mut self) -> Handled {
        tokio::time::timeout(Duration::from_secs(60), self.handled.recv()).await.unwrap().unwrap()
    }

    /// All that is handled until no connection has events that wait.
    pub(super) async fn rest(&mut self) -> Vec<Handled> {
        let store = &self.store;
        until(async || store.list("", "due/", None, 1).await.unwrap().is_empty()).await;
        std::iter::from_fn(|| self.handled.try_recv().ok()).collect()
    }

    /// The keys and values of the tenant's records and the operator's.
    pub(super) async fn dump(&self) -> String {
        let mut text = String::new();
        for tenant in ["acme", ""] {
            for (key, record) in self.store.list(tenant, "", None, 10_000).await.unwrap() {
                text += &format!("{key} {}\n", String::from_utf8_lossy(&record.value));
            }
        }
        text
    }

    /// Saves a connection with the slug `mail`.
    pub(super) async fn save(
        &self,
        by: &Caller,
        access: Access,
        it: EventSettings,
    ) -> Result<Listed> {
        let connection = self.fake.clone().with_access(access).with_label("Mail").with_events(it);
        self.hub.connections().create(by, connection).await
    }
}

pub(super) fn on(handler: Handler) -> EventSettings {
    EventSettings::default().handler("h", handler)
}

pub(super) async fn until(mut is_so: impl AsyncFnMut() -> bool) {
    for _ in 0..6000 {
        if is_so().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("it never became true");
}
