//! Staying subscribed to a server's notifications.
//!
//! Before 2026-07-28, a server sends them unasked, but for resources. From then on it sends only
//! what a `subscriptions/listen` request names, and tags each with that request's id.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use connectors_core::{Error, ErrorKind, Result, Subscription, nearest};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{Notify, oneshot};
use tokio::time::timeout;

use super::{Channel, LISTEN, Request, Session};

pub(super) const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const UPDATED: &str = "notifications/resources/updated";
/// The notifications that a filter asks for by a flag. The session asks for that of tools itself.
const FLAGS: [(&str, &str); 2] = [
    ("notifications/resources/list_changed", "resourcesListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
];

/// One listener's share of a session's notifications.
pub(crate) struct Tap {
    pub(super) subscription: Subscription,
    /// Takes the part of the filter that the server has agreed to.
    agreed: Mutex<Option<oneshot::Sender<Value>>>,
    /// Signalled once the session is over, or can bring no more notifications.
    pub(super) ended: Notify,
}

impl Tap {
    pub(super) fn hear(&self, method: &str, params: &Value) {
        // Another listener may share the session. An update may be of a part of what was asked for.
        let is_ours =
            |uri: &str| self.subscription.resources().iter().any(|it| uri.starts_with(it));
        match method {
            ACKNOWLEDGED => {
                if let Some(agreed) = self.agreed.lock().take() {
                    agreed.send(params.get("notifications").cloned().unwrap_or_default()).ok();
                }
            }
            UPDATED if !params.get("uri").and_then(Value::as_str).is_some_and(is_ours) => {}
            _ => self.subscription.send(method, params),
        }
    }
}

impl Session {
    /// Passes on notifications until that breaks, and says why it did.
    ///
    /// The future does not hold the session, whose child can so be restarted with a new credential.
    pub(crate) fn subscribe(
        &self,
        subscription: Subscription,
        patience: Duration,
    ) -> impl Future<Output = Error> + use<> {
        let (channel, has_handshake) = (Arc::clone(&self.channel), self.has_handshake());
        let (agreed, agreement) = oneshot::channel();
        let tap =
            Arc::new(Tap { subscription, agreed: Mutex::new(Some(agreed)), ended: Notify::new() });
        channel.state.add_tap(&tap);
        async move {
            let subscribed = async {
                match has_handshake {
                    true => subscribe_each(&channel, &tap, patience).await?,
                    false => subscribe_all(&channel, &tap, agreement, patience).await?,
                }
                tap.subscription.ready();
                std::future::pending::<Result<()>>().await
            };
            tokio::select! {
                biased;
                () = tap.ended.notified() => {}
                Err(error) = subscribed => return error,
            }
            if channel.state.is_deaf.load(Ordering::Acquire) {
                // Only a new session opens that stream again.
                channel.state.retire();
                return broken("the server's stream of notifications is closed");
            }
            channel.state.why_over()
        }
    }
}

async fn subscribe_each(channel: &Channel, tap: &Tap, patience: Duration) -> Result<()> {
    for uri in tap.subscription.resources() {
        let request = channel.request(Request::new("resources/subscribe", json!({ "uri": uri })));
        let reply = timeout(patience, request).await.map_err(|_| unanswered())?;
        reply
            .map_err(|it| it.into_error(&format!("a subscription to `{}`", nearest::short(uri))))?;
    }
    Ok(())
}

/// Returns at once if there is nothing to ask for, and otherwise only with an error.
async fn subscribe_all(
    channel: &Channel,
    tap: &Arc<Tap>,
    agreement: oneshot::Receiver<Value>,
    patience: Duration,
) -> Result<()> {
    let (subscription, resources) = (&tap.subscription, tap.subscription.resources());
    let flags = FLAGS.iter().filter(|(event, _)| subscription.wants(event));
    let mut filter = serde_json::Map::from_iter(flags.map(|(_, it)| ((*it).into(), true.into())));
    filter.extend(
        (!resources.is_empty()).then(|| ("resourceSubscriptions".into(), json!(resources))),
    );
    if filter.is_empty() {
        return Ok(());
    }
    let request = Request::new(LISTEN, json!({ "notifications": filter }));
    let stream = async {
        match channel.request(Request { tap: Some(Arc::clone(tap)), ..request }).await {
            Ok(_) => Err::<(), _>(broken("the server ended the subscription")),
            Err(failure) => Err(failure.into_error("a subscription")),
        }
    };
    let agreed = async {
        let agreed = timeout(patience, agreement).await.ok().and_then(Result::ok);
        let agreed = agreed.ok_or_else(unanswered)?;
        let is_granted =
            |name: &str| agreed.get(name).is_some_and(|it| *it != false && *it != json!([]));
        if let Some(name) = filter.keys().find(|name| !is_granted(name)) {
            return Err(Error::new(
                ErrorKind::Upstream,
                format!("the server does not offer `{name}`"),
            ));
        }
        subscription.ready();
        Ok(())
    };
    tokio::try_join!(stream, agreed).map(drop)
}

fn broken(message: &str) -> Error {
    Error::new(ErrorKind::Unavailable, message)
}

fn unanswered() -> Error {
    Error::new(ErrorKind::Timeout, "the server did not answer a subscription in time")
}
