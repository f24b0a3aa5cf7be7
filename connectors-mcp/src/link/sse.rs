//! The HTTP+SSE transport of revision 2024-11-05: one event stream down, and POSTs up.

use std::collections::VecDeque;

use connectors_core::{Context, Error, ErrorKind, Result};
use futures_util::future::BoxFuture;
use http::HeaderMap;
use url::Url;

use super::endpoint::{Endpoint, EventStream, Posted};
use super::events::Bookmark;
use super::posts::Posts;
use super::{Event, Link, Outgoing, queued};

pub(crate) struct SseLink {
    /// Where the stream told us to post.
    endpoint: Endpoint,
    stream: EventStream,
    posts: Posts,
    events: VecDeque<Event>,
}

impl SseLink {
    pub(crate) async fn open(cx: &Context, url: &Url) -> Result<Self> {
        let mut endpoint = Endpoint::new(cx, url);
        let mut stream = endpoint.get(HeaderMap::new(), &Bookmark::default()).await?;
        let named = loop {
            let event = stream.next().await?;
            if event.name == b"endpoint" {
                break event.data;
            }
        };
        endpoint.url = url.join(&String::from_utf8_lossy(&named)).map_err(|cause| {
            Error::caused_by(ErrorKind::Upstream, "the server names an invalid endpoint", &cause)
        })?;
        // The guard would let arguments go to any public host, and they are meant for this one.
        if endpoint.url.origin() != url.origin() {
            let origin = endpoint.url.origin().ascii_serialization();
            let message =
                format!("the server names an endpoint on {origin}, outside its own origin");
            return Err(Error::new(ErrorKind::Blocked, message));
        }
        Ok(Self { endpoint, stream, posts: Posts::new(), events: VecDeque::new() })
    }
}

impl Link for SseLink {
    fn send(&mut self, message: Outgoing<'_>) -> BoxFuture<'static, Result<()>> {
        let Some(id) = message.id else {
            return self.endpoint.notify(HeaderMap::new(), message.body);
        };
        let (endpoint, request) = (self.endpoint.clone(), Posted::new(id, &message, true));
        let body = message.body;
        self.posts.spawn(Some(id), |reporter| async move {
            match endpoint.post(HeaderMap::new(), body).await {
                // The reply comes on the stream. Reading this body frees the socket.
                Ok(response) if response.status().is_success() => drop(response.bytes().await),
                Ok(response) => reporter.report(endpoint.refusal(request, response).await).await,
                Err(error) => reporter.report([Event::failed(id, error)]).await,
            }
        });
        queued()
    }

    fn abandon(&mut self, id: i64) -> bool {
        self.posts.abort(id);
        true
    }

    async fn next(&mut self) -> Event {
        loop {
            if let Some(event) = self.events.pop_front() {
                return event;
            }
            tokio::select! {
                event = self.posts.next() => return event,
                event = self.stream.next() => match event {
                    Ok(event) => self.events.extend(event.messages()),
                    Err(reason) => return Event::Ended(reason),
                },
            }
        }
    }

    /// Dropping the stream is the goodbye.
    async fn close(&mut self) {}
}
