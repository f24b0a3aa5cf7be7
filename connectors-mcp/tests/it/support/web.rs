//! The fake server on loopback, on either HTTP transport.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::fake::is_for;
use super::{Fake, HANG_UP, NEW, Wire};

type Intercept = dyn Fn(&Value) -> Option<Response> + Send + Sync;

#[derive(Default)]
pub(super) struct State {
    session: AtomicUsize,
    streams: AtomicUsize,
    intercepts: Mutex<Vec<(&'static str, Arc<Intercept>)>>,
}

impl Fake {
    /// Gives the URL.
    pub(crate) async fn listen(&self, wire: Wire) -> String {
        let fake = self.clone();
        let app = Router::new().fallback(
            move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
                std::future::ready(fake.respond(wire, &method, &uri, &headers, &body))
            },
        );
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, app).into_future());
        url
    }

    /// Takes over the HTTP response for a method, a tool or `GET`, whenever `respond` gives one.
    pub(crate) fn intercept<R: IntoResponse>(
        &self,
        name: &'static str,
        respond: impl Fn(&Value) -> Option<R> + Send + Sync + 'static,
    ) -> Self {
        let respond = move |message: &Value| respond(message).map(R::into_response);
        self.web.intercepts.lock().push((name, Arc::new(respond)));
        self.clone()
    }

    /// Like [`intercept`](Self::intercept), for the next such request only.
    pub(crate) fn once(&self, name: &'static str, response: impl IntoResponse) -> Self {
        let response = Mutex::new(Some(response.into_response()));
        self.intercept(name, move |_| response.lock().take())
    }

    /// Forgets the session, as a restart does.
    pub(crate) fn forget(&self) {
        self.web.session.fetch_add(1, Ordering::SeqCst);
    }

    fn respond(
        &self,
        wire: Wire,
        method: &Method,
        uri: &Uri,
        headers: &HeaderMap,
        body: &[u8],
    ) -> Response {
        let headers = Value::from_iter(
            headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap())),
        );
        let mut message =
            serde_json::from_slice(body).unwrap_or_else(|_| json!({"method": method.as_str()}));
        message["headers"] = headers.clone();
        if method != Method::POST {
            self.note(method.as_str(), headers.clone());
        }
        let intercepts = self.web.intercepts.lock().clone();
        let mut intercepts = intercepts.iter().filter(|(name, _)| is_for(&message, name));
        if let Some(response) = intercepts.find_map(|(_, respond)| respond(&message)) {
            self.note("intercepted", headers);
            return response;
        }

        let session = self.web.session.load(Ordering::SeqCst).to_string();
        if wire == Wire::Sse {
            return self.respond_as_in_2024(method, uri, &message, &session);
        }
        if self.revision != NEW && message["method"] != "initialize" {
            match headers["mcp-session-id"].as_str() {
                None => return (StatusCode::BAD_REQUEST, "Missing session ID").into_response(),
                Some(id) if id != session => return StatusCode::NOT_FOUND.into_response(),
                Some(_) => {}
            }
        }
        if method == Method::GET {
            return self.events("", self.pushes());
        }
        let messages = self.handle(&message);
        let mut response = match messages.as_slice() {
            _ if message.get("id").is_none() || message.get("method").is_none() => {
                StatusCode::ACCEPTED.into_response()
            }
            _ if message["method"] == "subscriptions/listen" => {
                self.events("", stream::iter(messages).chain(self.pushes()))
            }
            [only] if wire == Wire::Json && only.is_object() => Json(only).into_response(),
            _ => self.events("", stream::iter(messages).chain(stream::pending())),
        };
        if message["method"] == "initialize" {
            response.headers_mut().insert("mcp-session-id", session.parse().unwrap());
        }
        response
    }

    fn respond_as_in_2024(
        &self,
        method: &Method,
        uri: &Uri,
        message: &Value,
        session: &str,
    ) -> Response {
        if method == Method::GET {
            self.events(
                &format!("event: endpoint\r\ndata: /messages?session={session}\r\n\r\n"),
                self.pushes(),
            )
        } else if uri.path() != "/messages" {
            StatusCode::METHOD_NOT_ALLOWED.into_response()
        } else if uri.query() != Some(&format!("session={session}")) {
            StatusCode::NOT_FOUND.into_response()
        } else {
            self.handle(message).into_iter().for_each(|message| drop(self.pushed.send(message)));
            (StatusCode::ACCEPTED, "Accepted").into_response()
        }
    }

    fn pushes(&self) -> impl Stream<Item = Value> + use<> {
        stream::unfold(self.pushed.subscribe(), async |mut pushed| {
            Some((pushed.recv().await.ok()?, pushed))
        })
    }

    fn events(
        &self,
        start: &str,
        messages: impl Stream<Item = Value> + Send + 'static,
    ) -> Response {
        let open = OpenStream::new(&self.web);
        let events = messages.take_while(|message| std::future::ready(*message != HANG_UP)).map(
            move |message| {
                let _ = &open;
                format!(
                    "data: {}\n\n",
                    message.as_str().map_or_else(|| message.to_string(), str::to_owned)
                )
            },
        );
        let body =
            stream::iter([format!(": hello\n\n{start}")]).chain(events).map(Ok::<_, Infallible>);
        ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response()
    }

    /// How many of the event streams that the server began are still open.
    pub(crate) fn open_streams(&self) -> usize {
        self.web.streams.load(Ordering::SeqCst)
    }
}

struct OpenStream(Arc<State>);

impl OpenStream {
    fn new(state: &Arc<State>) -> Self {
        state.streams.fetch_add(1, Ordering::SeqCst);
        Self(Arc::clone(state))
    }
}

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.0.streams.fetch_sub(1, Ordering::SeqCst);
    }
}
