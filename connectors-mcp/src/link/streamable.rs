//! Streamable HTTP: a POST for each message, answered with JSON or with an event stream.
//!
//! rmcp's own client parses what it streams into its types, and reports neither a size limit nor
//! a broken stream to the request that it ends.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use connectors_core::net::Response;
use connectors_core::{Context, Error, ErrorKind, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderValue, Method};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::endpoint::{
    EVENT_STREAM, Endpoint, EventStream, Posted, SESSION_ID, media_type, not_mcp,
};
use super::events::Bookmark;
use super::posts::{Posts, Reporter};
use super::{Event, Link, Outgoing, may_have_run, message, queued, routing};

/// How often in a row a stream is opened again without getting any further.
const MAX_RECONNECTS: u32 = 3;
/// The wait before a stream is opened again, unless the server names one, and the least it may name.
const RECONNECT_WAIT: Duration = Duration::from_secs(1);
const SHORTEST_RECONNECT_WAIT: Duration = Duration::from_millis(50);
/// A quiet stream that lasted this long was healthy: proxies cut such streams.
const HEALTHY_AGE: Duration = Duration::from_secs(20);
/// A stream that is read to its end leaves its socket to the next request.
const DRAIN_WAIT: Duration = Duration::from_millis(200);
const GOODBYE_WAIT: Duration = Duration::from_secs(2);

pub(crate) struct StreamableLink {
    server: Arc<Server>,
    posts: Posts,
    /// What every request says about the revision.
    revision: Option<HeaderValue>,
    is_stateless: bool,
}

struct Server {
    endpoint: Endpoint,
    session_id: OnceLock<HeaderValue>,
}

impl StreamableLink {
    pub(crate) fn new(cx: &Context, url: &Url) -> Self {
        let server =
            Arc::new(Server { endpoint: Endpoint::new(cx, url), session_id: OnceLock::new() });
        Self { server, posts: Posts::new(), revision: None, is_stateless: false }
    }

    fn headers(&self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        if let Some(revision) = &self.revision {
            headers.insert("mcp-protocol-version", revision.clone());
        }
        if let Some(id) = self.server.session_id.get() {
            headers.insert(SESSION_ID, id.clone());
        }
        headers
    }
}

impl Link for StreamableLink {
    fn send(&mut self, message: Outgoing<'_>) -> BoxFuture<'static, Result<()>> {
        self.revision = message.revision.and_then(|revision| revision.as_str().try_into().ok());
        self.is_stateless = message.revision.is_some_and(|revision| !revision.has_initialize());
        let (server, mut headers) = (Arc::clone(&self.server), self.headers());
        if self.is_stateless {
            headers.extend(routing::headers(&message));
        }

        if let Some(id) = message.id {
            let request = Posted::new(id, &message, headers.contains_key(SESSION_ID));
            let (body, opens_session) = (message.body, message.method == Some("initialize"));
            self.posts.spawn(Some(id), |reporter| async move {
                if let Err(error) =
                    server.ask(request, opens_session, headers, body, &reporter).await
                {
                    reporter.report([Event::failed(id, error)]).await;
                }
            });
            return queued();
        }

        let sending = server.endpoint.notify(headers.clone(), message.body);
        if message.method != Some("notifications/initialized") {
            return sending;
        }
        // A server may turn away all other requests until it has this notice.
        let (ready, readiness) = oneshot::channel();
        self.posts.spawn(None, |reporter| async move {
            if readiness.await.is_ok() {
                server.listen(headers, &reporter).await;
                reporter.report([Event::Deaf]).await;
            }
        });
        sending.map(|sent| sent.map(|()| ready.send(()).unwrap_or_default())).boxed()
    }

    fn abandon(&mut self, id: i64) -> bool {
        self.posts.abort(id);
        // From 2026-07-28 on, closing the stream is the cancellation.
        !self.is_stateless
    }

    async fn next(&mut self) -> Event {
        self.posts.next().await
    }

    async fn close(&mut self) {
        if self.server.session_id.get().is_some() {
            let goodbye = self.server.endpoint.send(Method::DELETE, self.headers(), Vec::new());
            // A server need not allow this, and then forgets the session in its own time.
            let _ = timeout(GOODBYE_WAIT, goodbye).await;
        }
    }
}

impl Server {
    /// Posts a request, and reports all that comes back up to its reply.
    async fn ask(
        &self,
        request: Posted,
        opens_session: bool,
        mut headers: HeaderMap,
        body: Vec<u8>,
        reporter: &Reporter,
    ) -> Result<()> {
        let response = self.endpoint.post(headers.clone(), body).await?;
        if !response.status().is_success() {
            reporter.report(self.endpoint.refusal(request, response).await).await;
            return Ok(());
        }
        if let Some(id) = response.headers().get(SESSION_ID).filter(|_| opens_session) {
            headers.insert(SESSION_ID, self.session_id.get_or_init(|| id.clone()).clone());
        }
        // The server has taken the request, whatever becomes of the requests that fetch its reply.
        self.read_reply(request.id, response, headers, reporter).await.map_err(may_have_run)
    }

    async fn read_reply(
        &self,
        id: i64,
        response: Response,
        headers: HeaderMap,
        reporter: &Reporter,
    ) -> Result<()> {
        if media_type(&response) != EVENT_STREAM {
            let not_mcp = not_mcp(&response);
            let is_json = media_type(&response) == "application/json";
            let answered = match message::parse(&response.bytes().await?) {
                Ok(events) => relay(id, events, reporter).await,
                Err(cause) if is_json => return Err(message::unreadable(&cause)),
                Err(_) => false,
            };
            return if answered { Ok(()) } else { Err(not_mcp) };
        }

        let mut stream = EventStream::new(response, self.endpoint.limit, Bookmark::default());
        let mut reconnects = Reconnects::new();
        loop {
            match stream.next().await {
                Ok(event) => {
                    if relay(id, event.messages(), reporter).await {
                        break;
                    }
                }
                // A server that numbers its events may hang up, and have us come back for the rest.
                Err(error)
                    if error.kind() == ErrorKind::Unavailable
                        && !stream.bookmark().last_id.is_empty() =>
                {
                    stream = self
                        .reconnect(&headers, stream.bookmark().clone(), &mut reconnects, error)
                        .await?;
                }
                Err(error) => return Err(error),
            }
        }
        let _ = timeout(DRAIN_WAIT, stream.next()).await;
        Ok(())
    }

    /// Follows the stream on which a server with sessions sends what belongs to no request.
    async fn listen(&self, headers: HeaderMap, reporter: &Reporter) {
        let Ok(mut stream) = self.endpoint.get(headers.clone(), &Bookmark::default()).await else {
            return;
        };
        let mut reconnects = Reconnects::new();
        loop {
            match stream.next().await {
                Ok(event) => reporter.report(event.messages()).await,
                Err(error) => {
                    reporter.report([Event::Gap]).await;
                    match self
                        .reconnect(&headers, stream.bookmark().clone(), &mut reconnects, error)
                        .await
                    {
                        Ok(again) => stream = again,
                        // Listings still expire, and the next request finds out if the session is lost.
                        Err(_) => return,
                    }
                }
            }
        }
    }

    async fn reconnect(
        &self,
        headers: &HeaderMap,
        bookmark: Bookmark,
        reconnects: &mut Reconnects,
        mut error: Error,
    ) -> Result<EventStream> {
        while error.kind() == ErrorKind::Unavailable && reconnects.allow(&bookmark) {
            sleep(bookmark.retry.unwrap_or(RECONNECT_WAIT).max(SHORTEST_RECONNECT_WAIT)).await;
            reconnects.opened = Instant::now();
            match self.endpoint.get(headers.clone(), &bookmark).await {
                Ok(stream) => return Ok(stream),
                Err(next) => error = next,
            }
        }
        Err(error)
    }
}

/// Reports the events, and says whether the reply to request `id` was among them.
async fn relay(id: i64, mut events: Vec<Event>, reporter: &Reporter) -> bool {
    let mut answered = false;
    for event in &mut events {
        match event {
            Event::Reply { id: replied, .. } => answered |= *replied.get_or_insert(id) == id,
            Event::Request { during, .. } => *during = Some(id),
            _ => {}
        }
    }
    reporter.report(events).await;
    answered
}

/// Counts the attempts at a stream since it last got anywhere.
struct Reconnects {
    in_vain: u32,
    last_id: Vec<u8>,
    opened: Instant,
}

impl Reconnects {
    fn new() -> Self {
        Self { in_vain: 0, last_id: Vec::new(), opened: Instant::now() }
    }

    fn allow(&mut self, bookmark: &Bookmark) -> bool {
        if bookmark.last_id != self.last_id || self.opened.elapsed() >= HEALTHY_AGE {
            self.last_id.clone_from(&bookmark.last_id);
            self.in_vain = 0;
        }
        self.in_vain += 1;
        self.in_vain <= MAX_RECONNECTS
    }
}
