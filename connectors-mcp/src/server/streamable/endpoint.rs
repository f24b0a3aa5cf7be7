//! Serves one HTTP request, from the host's word on its credential to the response.

use std::borrow::Borrow as _;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use connectors_core::Result;
use futures_util::future::BoxFuture;
use http::header::ALLOW;
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::Value;
use tokio::sync::mpsc;

use super::running::Running;
use super::{Inbound, headers, session};
use crate::server::client::MAX_QUEUED;
use crate::server::profile::{INITIALIZE, Profile};
use crate::server::rpc::{self, Message, Request};
use crate::server::traffic::{self, Line, Traffic};
use crate::server::web::{self, Refusal, Response};
use crate::server::{Client, Tools, methods};

/// Reads the body when it is awaited.
pub(super) type Unread = BoxFuture<'static, Result<Bytes, Refusal>>;

/// An [`Endpoint`] without its types, which would otherwise show in the public API.
#[async_trait]
pub(super) trait Serve: Send + Sync {
    async fn serve(
        &self,
        inbound: Inbound,
        body: Unread,
        max_open: usize,
    ) -> Result<Response, Refusal>;
}

pub(super) struct Endpoint<T, A> {
    pub tools: Arc<T>,
    pub authorize: A,
    pub traffic: Arc<Traffic>,
}

#[async_trait]
impl<T, A, F> Serve for Endpoint<T, A>
where
    T: Tools,
    A: Fn(Inbound) -> F + Send + Sync,
    F: Future<Output = Result<T::Who>> + Send,
{
    async fn serve(
        &self,
        inbound: Inbound,
        body: Unread,
        max_open: usize,
    ) -> Result<Response, Refusal> {
        let who = Arc::new((self.authorize)(inbound.clone()).await?);
        let (method, headers) = (&inbound.0.method, inbound.headers());
        if method == Method::GET
            && !headers::accepts_events(headers)
            && let Some(document) = self.tools.document(&who).await
        {
            return Ok(web::json(StatusCode::OK, &document?));
        }
        // Nothing is said outside a request, and a session has nothing to delete.
        if method != Method::POST {
            let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "MCP is spoken by POST");
            let mut response = refusal.into_response();
            response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
            return Ok(response);
        }
        if !headers::is_json(headers) {
            let why = "`Content-Type` must be application/json";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, why));
        }
        let message = match Message::parse(&body.await?) {
            Ok(message) => message,
            Err(error) => return Ok(bad_request(&Value::Null, &error)),
        };

        let owner = traffic::owner((*who).borrow());
        let id = headers::text(headers, headers::SESSION);
        let (session, known) = id.and_then(|id| session::read(owner, id)).unzip();
        let is_handshake = matches!(&message, Message::Request(it) if it.method == INITIALIZE);
        if id.is_some() && session.is_none() && !is_handshake {
            let why = "this caller has no such session: initialize again";
            return Err(Refusal::new(StatusCode::NOT_FOUND, why));
        }
        let line = Line { traffic: Arc::clone(&self.traffic), owner, session };
        match message {
            Message::Request(request) => {
                return self.answer(who, headers, request, line, known, max_open).await;
            }
            Message::Cancel(id) => line.cancel(id),
            Message::Response { id, result } => {
                if !line.respond(id, result) {
                    let why = "no request here waits for this response: it came too late, or \
                               went to another replica than the call";
                    return Err(Refusal::new(StatusCode::BAD_REQUEST, why));
                }
            }
            Message::Notice => {}
        }
        Ok(web::empty(StatusCode::ACCEPTED))
    }
}

impl<T: Tools, A> Endpoint<T, A> {
    async fn answer(
        &self,
        who: Arc<T::Who>,
        headers: &HeaderMap,
        request: Request,
        mut line: Line,
        known: Option<Profile>,
        max_open: usize,
    ) -> Result<Response, Refusal> {
        let profile = match headers::profile(headers, &request, known) {
            Ok(profile) => profile,
            Err(error) => return Ok(bad_request(&request.id, &error)),
        };
        let is_stateless = profile.revision.is_stateless();
        line.session.take_if(|_| is_stateless);
        let slot = match line.admit(&request.id, max_open) {
            Ok(slot) => slot,
            Err(error) if error.code == ErrorCode::INVALID_REQUEST => {
                return Ok(bad_request(&request.id, &error));
            }
            Err(error) => return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, error.message)),
        };
        let begins = request.method == INITIALIZE && !is_stateless;
        let new_session = begins.then(|| session::begin(line.owner, profile)).transpose()?;

        let (takes_events, is_in_session) =
            (headers::accepts_events(headers), line.session.is_some());
        let (outbox, queued) = mpsc::channel(MAX_QUEUED);
        let client = Client::new(&request, profile, line, takes_events.then_some(outbox));
        let work = Box::pin(methods::answer(Arc::clone(&self.tools), who, request, client, slot));
        let running = Running { work: Some(work), reply: None, queued, is_in_session };
        let mut response = running.respond(takes_events, is_stateless).await;
        if let Some(id) = new_session.and_then(|id| HeaderValue::try_from(id).ok()) {
            response.headers_mut().insert(headers::SESSION, id);
        }
        Ok(response)
    }
}

fn bad_request(id: &Value, error: &ErrorData) -> Response {
    web::encoded_json(StatusCode::BAD_REQUEST, rpc::failure(id, error).bytes)
}
