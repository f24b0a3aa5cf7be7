//! Presents a [`Link`] to rmcp as its transport.
//!
//! rmcp runs the lifecycle, numbers the requests and answers the server's own. It also logs every
//! message that it handles, and a server may echo a credential anywhere. So contents go around it:
//! a request's travel in its [`Exchange`], and rmcp learns only that a reply has come.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use connectors_core::{Error, ErrorKind, Progress, Result};
use futures_util::future::BoxFuture;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, CustomRequest, DiscoverResult,
    ErrorData, GetExtensions, GetMeta, InitializeResult, JsonRpcMessage, PingRequest,
    ProgressToken, ProtocolVersion, RequestId, RequestMetaObject, ServerCapabilities,
    ServerJsonRpcMessage, ServerRequest, ServerResult,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::channel::Exchange;
use super::notices::ACKNOWLEDGED;
use super::questions::{Response, Strays};
use super::{Ask, Asker, LISTEN, State};
use crate::Revision;
use crate::input::ELICIT;
use crate::link::{self, Event, Failure, Link, Outgoing, Reply};

/// How long after a refused handshake the probe may still be answered.
const LATE_HELLO_WAIT: Duration = Duration::from_secs(2);

pub(super) struct Bridge<L> {
    link: L,
    state: Arc<State>,
    pending: HashMap<i64, Pending>,
    strays: Strays,
    greeting: Option<Greeting>,
    revision: Option<ProtocolVersion>,
    /// How long a server may ignore `server/discover` before it counts as an older one.
    patience: Option<Duration>,
    /// The probe that we stopped waiting for. A server that is slow to start still answers it.
    overdue: Option<i64>,
    /// That answer, if it offers revision 2026-07-28.
    late_hello: Option<Value>,
}

struct Pending {
    exchange: Arc<Exchange>,
    progress_token: Option<i64>,
}

/// rmcp's own request, `server/discover` or `initialize`, while it is unanswered.
#[derive(Clone, Copy)]
struct Greeting {
    id: i64,
    is_probe: bool,
    deadline: Option<Instant>,
}

#[derive(Serialize)]
struct Envelope<'a> {
    jsonrpc: &'static str,
    id: i64,
    method: &'a str,
    params: Params<'a>,
}

#[derive(Serialize)]
struct Params<'a> {
    #[serde(flatten)]
    params: &'a Value,
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<&'a RequestMetaObject>,
}

type Sending = BoxFuture<'static, Result<()>>;

impl<L: Link> Bridge<L> {
    pub(super) fn new(link: L, state: Arc<State>, patience: Option<Duration>) -> Self {
        Self {
            link,
            state,
            pending: HashMap::new(),
            strays: Strays::default(),
            greeting: None,
            revision: None,
            patience,
            overdue: None,
            late_hello: None,
        }
    }

    fn send_exchange(
        &mut self,
        id: i64,
        exchange: Arc<Exchange>,
        meta: &mut RequestMetaObject,
    ) -> serde_json::Result<Sending> {
        let request = &exchange.request;
        if request.progress.is_none() {
            meta.remove("progressToken");
        }
        let progress_token = meta.get_progress_token().and_then(|token| link::number(&token.0));
        let params = Params { params: &request.params, meta: (!meta.is_empty()).then_some(meta) };
        let body =
            serde_json::to_vec(&Envelope { jsonrpc: "2.0", id, method: request.method, params })?;
        exchange.sent.store(true, Ordering::Release);
        let sending = self.link.send(Outgoing {
            body,
            id: Some(id),
            method: Some(request.method),
            params: &request.params,
            mirrors: request.mirrors.as_deref().unwrap_or_default(),
            revision: self.revision.as_ref(),
        });
        self.pending.insert(id, Pending { exchange, progress_token });
        Ok(sending)
    }

    fn try_send(&mut self, mut message: ClientJsonRpcMessage) -> serde_json::Result<Sending> {
        let (id, method) = match &mut message {
            JsonRpcMessage::Request(request) => {
                let id = link::number(&request.id).unwrap_or_default();
                if let Some(exchange) = request.request.extensions_mut().remove() {
                    return self.send_exchange(id, exchange, request.request.get_meta_mut());
                }
                let is_probe = matches!(request.request, ClientRequest::DiscoverRequest(_));
                let deadline = self.patience.filter(|_| is_probe).map(|wait| Instant::now() + wait);
                self.greeting = Some(Greeting { id, is_probe, deadline });
                self.revision = request.request.get_meta().protocol_version();
                (Some(id), Some(request.request.method().to_owned()))
            }
            JsonRpcMessage::Notification(notice) => {
                if let Some(Response { id, result }) = notice.notification.extensions_mut().remove()
                {
                    self.askers(None).iter().for_each(|asker| asker.answered(&id));
                    let answer = json!({"jsonrpc": "2.0", "id": id, "result": result});
                    return Ok(self.send_plain(serde_json::to_vec(&answer)?, None, None));
                }
                // rmcp takes a late hello for a handshake, which that revision does not have.
                if matches!(notice.notification, ClientNotification::InitializedNotification(_))
                    && self.revision.as_ref().is_some_and(|revision| !revision.has_initialize())
                {
                    return Ok(link::queued());
                }
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = cancelled.params.request_id.as_ref().and_then(link::number)
                    && !(self.end(id, false).is_some() && self.link.abandon(id))
                {
                    return Ok(link::queued());
                }
                (None, Some(notice.notification.method().to_owned()))
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => (None, None),
        };
        Ok(self.send_plain(serde_json::to_vec(&message)?, id, method.as_deref()))
    }

    fn send_plain(&mut self, body: Vec<u8>, id: Option<i64>, method: Option<&str>) -> Sending {
        let (params, revision) = (&Value::Null, self.revision.as_ref());
        self.link.send(Outgoing { body, id, method, params, mirrors: &[], revision })
    }

    /// The calls under way, or only the one with this id.
    fn askers(&self, only: Option<i64>) -> Vec<&Asker> {
        let calls = self.pending.iter().filter(|(id, _)| only.is_none_or(|only| only == **id));
        calls.filter_map(|(_, call)| call.exchange.request.asker.as_ref()).collect()
    }

    /// Passes a question to its call. Any other request goes to rmcp, which refuses all but a ping.
    fn requested(
        &self,
        method: String,
        ask: Ask,
        during: Option<i64>,
    ) -> Option<ServerJsonRpcMessage> {
        let id = ask.id.clone();
        if method == ELICIT
            && let Some(call) = Asker::among(self.askers(during), &ask)
        {
            if during.is_none() && self.strays.could_have_asked(&ask, call) {
                // The doubt would last as long as the session, so later calls get a new one.
                self.state.retire();
            } else if call.put(ask) {
                return None;
            }
        }
        let request = match method.as_str() {
            "ping" => ServerRequest::PingRequest(PingRequest::default()),
            _ => ServerRequest::CustomRequest(CustomRequest::new(method, None)),
        };
        Some(JsonRpcMessage::request(request, id))
    }

    async fn next_event(&mut self) -> Event {
        match (self.greeting, self.overdue) {
            (Some(Greeting { id, deadline: Some(deadline), .. }), _) => {
                timeout_at(deadline, self.link.next()).await.unwrap_or_else(|_| {
                    self.overdue = Some(id);
                    let silence = ErrorData::internal_error("no answer", None);
                    Event::Reply { id: Some(id), reply: Err(Failure::Refused(silence)) }
                })
            }
            (Some(handshake), Some(probe)) => {
                self.next_with_two_greetings(probe, handshake.id).await
            }
            _ => self.link.next().await,
        }
    }

    /// The handshake counts if the server takes it, and otherwise a late answer to the probe does.
    ///
    /// Not cancel-safe, but rmcp never cancels its wait for a handshake.
    async fn next_with_two_greetings(&mut self, probe: i64, handshake: i64) -> Event {
        let reply = loop {
            match self.link.next().await {
                Event::Reply { id, reply } if id == Some(probe) => {
                    self.late_hello = as_handshake(reply)
                }
                Event::Reply { id, reply } if id.is_none_or(|id| id == handshake) => break reply,
                event => return event,
            }
        };
        // The two answers may come in either order.
        let deadline = Instant::now() + LATE_HELLO_WAIT;
        while reply.is_err() && self.late_hello.is_none() {
            match timeout_at(deadline, self.link.next()).await {
                Ok(Event::Reply { id, reply }) if id == Some(probe) => {
                    self.late_hello = as_handshake(reply);
                }
                Ok(Event::Ended(_)) | Err(_) => break,
                Ok(_) => {}
            }
        }
        self.link.abandon(probe);
        let late_hello = self.late_hello.take();
        Event::Reply {
            id: Some(handshake),
            reply: reply.or_else(|refusal| late_hello.ok_or(refusal)),
        }
    }

    /// Keeps the server's description of itself, and gives rmcp the revisions in it.
    fn greeted(&mut self, greeting: Greeting, hello: Value) -> ServerResult {
        let field = |name| hello.get(name).unwrap_or(&Value::Null);
        let capabilities = ServerCapabilities::default();
        let result = if greeting.is_probe {
            Vec::deserialize(field("supportedVersions")).map(|revisions| {
                ServerResult::DiscoverResult(DiscoverResult::new(revisions, capabilities))
            })
        } else {
            ProtocolVersion::deserialize(field("protocolVersion")).map(|revision| {
                self.revision = Some(revision.clone());
                let result = InitializeResult::new(capabilities).with_protocol_version(revision);
                ServerResult::InitializeResult(result)
            })
        };
        *self.state.hello.lock() = hello;
        result.unwrap_or(ServerResult::empty(()))
    }

    /// Stops waiting for a request.
    fn end(&mut self, id: i64, is_answered: bool) -> Option<Arc<Exchange>> {
        let Pending { exchange, .. } = self.pending.remove(&id)?;
        if let (Some(call), false) = (&exchange.request.asker, is_answered) {
            self.strays.add(call);
        }
        Some(exchange)
    }

    /// Hands a reply to whoever waits for it, and gives the message that makes rmcp wake them.
    fn settle(&mut self, id: i64, reply: Reply) -> Option<ServerJsonRpcMessage> {
        let is_answered = !matches!(reply, Err(Failure::Broken(_)));
        *self.end(id, is_answered)?.reply.lock() = Some(reply);
        Some(JsonRpcMessage::response(ServerResult::empty(()), RequestId::Number(id)))
    }

    /// Runs in the order of arrival, so that no progress is reported after its call's result.
    fn notice(&mut self, method: &str, params: &Value) -> Option<ServerJsonRpcMessage> {
        let stream = params.pointer("/_meta/io.modelcontextprotocol~1subscriptionId");
        let stream = stream.and_then(|id| link::number(&RequestId::deserialize(id).ok()?));
        match stream.and_then(|id| self.pending.get(&id)?.exchange.request.tap.as_ref()) {
            Some(tap) if method != "notifications/cancelled" => {
                tap.hear(method, params);
                return None;
            }
            _ if method == ACKNOWLEDGED => {}
            _ => self.state.each_tap(|tap| tap.hear(method, params)),
        }
        match method {
            "notifications/progress" => self.progress(params),
            "notifications/tools/list_changed" => self.state.tools_changed(),
            ACKNOWLEDGED => self.state.listening.notify_one(),
            // Of our requests, a server may cancel only a subscription.
            "notifications/cancelled" => {
                let id = params.get("requestId")?.as_i64()?;
                if self.pending.get(&id)?.exchange.request.method == LISTEN {
                    return self.settle(id, Ok(Value::Null));
                }
            }
            _ => {}
        }
        None
    }

    fn progress(&self, params: &Value) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Report {
            progress_token: ProgressToken,
            progress: f64,
            total: Option<f64>,
            message: Option<String>,
        }

        let Ok(report) = Report::deserialize(params) else { return };
        let token = link::number(&report.progress_token.0);
        let call = self.pending.values().find(|pending| pending.progress_token == token);
        if let Some(sink) = call.and_then(|call| call.exchange.request.progress.as_ref()) {
            sink.send(
                Progress::new(report.progress)
                    .with_total(report.total)
                    .with_message(report.message),
            );
        }
    }
}

/// An answer to the probe as one to `initialize`, from which rmcp also goes on without a session.
fn as_handshake(reply: Reply) -> Option<Value> {
    let (mut hello, revision) =
        (reply.ok()?, Value::from(Revision::V2026_07_28.version().as_str()));
    let is_offered = hello.get("supportedVersions")?.as_array()?.contains(&revision);
    hello.as_object_mut()?.insert("protocolVersion".into(), revision);
    is_offered.then_some(hello)
}

impl<L: Link> rmcp::transport::Transport<RoleClient> for Bridge<L> {
    type Error = Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<()>> + Send + 'static {
        self.try_send(message).unwrap_or_else(|cause| {
            let error =
                Error::caused_by(ErrorKind::InvalidArguments, "cannot write the request", &cause);
            Box::pin(std::future::ready(Err(error.before_running())))
        })
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let message = match self.next_event().await {
                Event::Reply { id, reply } => {
                    // Later on, an error without an id could as well be about one of our notices.
                    match self.greeting.take_if(|greeting| id.is_none_or(|id| id == greeting.id)) {
                        None => id.and_then(|id| self.settle(id, reply)),
                        Some(greeting) => {
                            let id = RequestId::Number(greeting.id);
                            Some(match reply {
                                Ok(hello) => {
                                    JsonRpcMessage::response(self.greeted(greeting, hello), id)
                                }
                                Err(Failure::Refused(refusal)) => {
                                    JsonRpcMessage::error(refusal, Some(id))
                                }
                                Err(Failure::Broken(error)) => {
                                    self.state.end(error);
                                    return None;
                                }
                            })
                        }
                    }
                }
                Event::Request { id, method, params, during } => {
                    self.requested(method, Ask { id, params }, during)
                }
                Event::Notice { method, params } => self.notice(&method, &params),
                Event::Gap => {
                    self.state.doubt_listing();
                    None
                }
                Event::Deaf => {
                    self.state.go_deaf();
                    None
                }
                Event::Forgotten => {
                    self.state.retire();
                    None
                }
                Event::Ended(reason) => {
                    self.state.end(reason);
                    return None;
                }
            };
            if message.is_some() {
                return message;
            }
        }
    }

    async fn close(&mut self) -> Result<()> {
        self.link.close().await;
        Ok(())
    }
}

impl<L> Drop for Bridge<L> {
    fn drop(&mut self) {
        self.state.retire();
    }
}
