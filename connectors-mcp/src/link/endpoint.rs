//! What the two HTTP transports share: posting a message, and reading a refusal or a stream.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use connectors_core::auth::Scrubber;
use connectors_core::net::{Body, Http, Response};
use connectors_core::{Context, Error, ErrorKind, Result};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryStreamExt};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use rmcp::model::{ErrorCode, ErrorData};
use serde::Deserialize;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use url::Url;

use super::events::{Bookmark, EventParser, SseEvent};
use super::{Event, Failure, Outgoing};

pub(super) const SESSION_ID: &str = "mcp-session-id";
pub(super) const EVENT_STREAM: &str = "text/event-stream";
/// No caller's deadline covers a notice or an answer, so it has its own.
const NOTICE_WAIT: Duration = Duration::from_secs(10);
/// A server that floods us with pings must not make us open a socket for each.
const MAX_NOTICES_AT_ONCE: usize = 64;
const EXCERPT_CHARS: usize = 512;

#[derive(Clone)]
pub(super) struct Endpoint {
    pub url: Url,
    pub limit: usize,
    http: Http,
    scrubber: Scrubber,
    notices: Arc<Semaphore>,
}

/// A request on its way.
#[derive(Clone, Copy)]
pub(super) struct Posted {
    pub id: i64,
    pub is_greeting: bool,
    pub in_session: bool,
}

impl Posted {
    pub(super) fn new(id: i64, message: &Outgoing<'_>, in_session: bool) -> Self {
        let is_greeting = matches!(message.method, Some("initialize" | "server/discover"));
        Self { id, is_greeting, in_session }
    }
}

impl Endpoint {
    pub(super) fn new(cx: &Context, url: &Url) -> Self {
        Self {
            url: url.clone(),
            limit: cx.limits().max_message_bytes,
            http: cx.http().clone(),
            scrubber: cx.account().scrubber(),
            notices: Arc::new(Semaphore::new(MAX_NOTICES_AT_ONCE)),
        }
    }

    pub(super) async fn send(
        &self,
        method: Method,
        headers: HeaderMap,
        body: Vec<u8>,
    ) -> Result<Response> {
        let request = http::Request::builder().method(method).uri(self.url.as_str());
        let mut request = request.body(Bytes::from(body)).map_err(|cause| {
            Error::caused_by(ErrorKind::Config, "the server's URL is invalid", &cause)
                .before_running()
        })?;
        *request.headers_mut() = headers;
        self.http.send(request).await
    }

    pub(super) async fn post(&self, mut headers: HeaderMap, body: Vec<u8>) -> Result<Response> {
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.send(Method::POST, headers, body).await
    }

    /// Posts a message that has no reply.
    pub(super) fn notify(
        &self,
        headers: HeaderMap,
        body: Vec<u8>,
    ) -> BoxFuture<'static, Result<()>> {
        let this = self.clone();
        let late = || Error::new(ErrorKind::Timeout, "the server does not take our notifications");
        async move {
            let _turn = this.notices.try_acquire().map_err(|_| late())?;
            let response =
                timeout(NOTICE_WAIT, this.post(headers, body)).await.map_err(|_| late())??;
            if response.status().is_success() { Ok(()) } else { Err(response.into_error().await) }
        }
        .boxed()
    }

    /// Opens an event stream, after the bookmark if that names an event.
    pub(super) async fn get(
        &self,
        mut headers: HeaderMap,
        bookmark: &Bookmark,
    ) -> Result<EventStream> {
        headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
        if let Some(id) =
            HeaderValue::from_bytes(&bookmark.last_id).ok().filter(|id| !id.is_empty())
        {
            headers.insert("last-event-id", id);
        }
        let response = self.send(Method::GET, headers, Vec::new()).await?;
        if !response.status().is_success() {
            Err(response.into_error().await)
        } else if media_type(&response) == EVENT_STREAM {
            Ok(EventStream::new(response, self.limit, bookmark.clone()))
        } else {
            Err(not_mcp(&response))
        }
    }

    /// What a failing status means for a request, and for its session.
    pub(super) async fn refusal(&self, request: Posted, response: Response) -> Vec<Event> {
        let Posted { id, is_greeting, in_session } = request;
        let forgotten = || {
            let error = Error::new(ErrorKind::Unavailable, "the server has forgotten the session");
            vec![Event::Forgotten, Event::failed(id, error.before_running())]
        };
        let status = response.status();
        if status != StatusCode::BAD_REQUEST {
            let error = response.into_error().await;
            let is_lost =
                status == StatusCode::NOT_FOUND && in_session && !is_greeting && error.never_ran();
            return if is_lost { forgotten() } else { vec![Event::failed(id, error)] };
        }

        #[derive(Deserialize)]
        struct Refusal {
            #[serde(default)]
            id: serde_json::Value,
            error: ErrorData,
        }
        let body = response.bytes().await.unwrap_or_default();
        let refusal = serde_json::from_slice(&body).ok();
        let is_addressed = refusal.as_ref().is_some_and(|it: &Refusal| it.id == id);
        let refusal = refusal.map(|it| it.error);
        let text = String::from_utf8_lossy(&body);
        let bad_request = || {
            let excerpt: String =
                self.scrubber.text(text.trim()).chars().take(EXCERPT_CHARS).collect();
            Error::new(
                ErrorKind::Upstream,
                format!("the server answered HTTP 400 Bad Request: {excerpt}"),
            )
        };
        let loss = Loss::in_refusal(refusal.as_ref(), &text, in_session, is_addressed);
        let failure = match refusal {
            Some(refusal) if is_greeting && is_of_2026(refusal.code) => Failure::Refused(refusal),
            _ if is_greeting => bad_request().before_running().into(),
            _ if loss == Loss::Certain => return forgotten(),
            Some(refusal) => Failure::Refused(refusal),
            None => bad_request().into(),
        };
        let doubt = (loss == Loss::Possible && !is_greeting).then_some(Event::Forgotten);
        doubt.into_iter().chain([Event::Reply { id: Some(id), reply: Err(failure) }]).collect()
    }
}

fn is_of_2026(code: ErrorCode) -> bool {
    [
        ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
        ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY,
        ErrorCode::HEADER_MISMATCH,
    ]
    .contains(&code)
}

/// Whether a 400 says that the session is lost. Many servers answer so where the protocol asks for 404.
#[derive(Clone, Copy, PartialEq)]
enum Loss {
    No,
    /// It could be a tool's own error, so the session is replaced but the request is not repeated.
    Possible,
    Certain,
}

impl Loss {
    /// `is_addressed` says that the refusal bears the request's id, as a tool's own error would.
    fn in_refusal(
        refusal: Option<&ErrorData>,
        text: &str,
        in_session: bool,
        is_addressed: bool,
    ) -> Self {
        match refusal.map(|refusal| refusal.code) {
            Some(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION) => return Self::Certain,
            // The codes that server libraries use before they run a tool.
            None | Some(ErrorCode(-32000 | -32001) | ErrorCode::INVALID_REQUEST) => {}
            Some(_) => return Self::No,
        }
        let text = text.to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        if !says(&["session", "not initialized", "protocol version"]) {
            Self::No
        } else if says(&["mcp-session-id", "no valid session id", "unsupported protocol version"])
            || (in_session && !is_addressed)
        {
            Self::Certain
        } else {
            Self::Possible
        }
    }
}

pub(super) fn media_type(response: &Response) -> String {
    let header = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    header.and_then(|text| text.split(';').next()).unwrap_or_default().trim().to_ascii_lowercase()
}

pub(super) fn not_mcp(response: &Response) -> Error {
    let (status, media_type) = (response.status().as_u16(), media_type(response));
    let content = if media_type.is_empty() { "no content type" } else { &media_type };
    let message = format!("the server answered HTTP {status} with {content}, which is not MCP");
    Error::new(ErrorKind::Upstream, message)
}

pub(super) struct EventStream {
    body: Body,
    parser: EventParser,
}

impl EventStream {
    pub(super) fn new(response: Response, limit: usize, bookmark: Bookmark) -> Self {
        Self { body: response.into_stream(), parser: EventParser::new(limit, bookmark) }
    }

    /// Cancel-safe. The end of the stream is an error, since the reader always waits for more.
    pub(super) async fn next(&mut self) -> Result<SseEvent> {
        loop {
            if let Some(event) = self.parser.ready.pop_front() {
                return Ok(event);
            }
            let closed =
                || Error::new(ErrorKind::Unavailable, "the server closed the event stream");
            self.parser.push(&self.body.try_next().await?.ok_or_else(closed)?)?;
        }
    }

    pub(super) fn bookmark(&self) -> &Bookmark {
        &self.parser.bookmark
    }
}
