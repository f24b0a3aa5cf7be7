//! Links carry messages between a session and its server: one for each transport.

mod endpoint;
mod events;
mod lines;
mod message;
mod pipe;
mod posts;
mod process;
mod routing;
mod sse;
mod streamable;

use connectors_core::{Error, Result};
use futures_util::future::BoxFuture;
use rmcp::model::{ProtocolVersion, RequestId};
use serde_json::Value;

pub(crate) use self::message::{Failure, Reply, describe, number};
pub(crate) use self::pipe::PipeLink;
pub use self::pipe::{CustomTransport, Pipe};
pub(crate) use self::process::{Process, Program, is_path};
pub(crate) use self::routing::Mirror;
pub(crate) use self::sse::SseLink;
pub(crate) use self::streamable::StreamableLink;

/// One open transport.
pub(crate) trait Link: Send + 'static {
    /// Sends a message. What becomes of a request is told by an [`Event::Reply`], not by the future.
    fn send(&mut self, message: Outgoing<'_>) -> BoxFuture<'static, Result<()>>;

    /// Stops waiting for a request, and says whether the server still has to be told.
    fn abandon(&mut self, id: i64) -> bool;

    /// The next event. Cancel-safe, and not called again after [`Event::Ended`].
    fn next(&mut self) -> impl Future<Output = Event> + Send;

    /// Says goodbye, within a bounded time.
    fn close(&mut self) -> impl Future<Output = ()> + Send;
}

/// A message for the server, with the parts that HTTP repeats in headers.
pub(crate) struct Outgoing<'a> {
    pub body: Vec<u8>,
    /// Set for a request.
    pub id: Option<i64>,
    /// Set for a request or a notice.
    pub method: Option<&'a str>,
    pub params: &'a Value,
    pub mirrors: &'a [Mirror],
    /// Unset until the server has agreed to one.
    pub revision: Option<&'a ProtocolVersion>,
}

/// What happens on a link.
#[derive(Debug, PartialEq)]
pub(crate) enum Event {
    /// The end of one of our requests. A server that could not read the request gives no id.
    Reply { id: Option<i64>, reply: Reply },
    /// The server asks something of us. Only Streamable HTTP can tell `during` which of our requests.
    Request { id: RequestId, method: String, params: Value, during: Option<i64> },
    /// The server tells us something.
    Notice { method: String, params: Value },
    /// Notices may have been missed.
    Gap,
    /// No more notices will come, except during requests.
    Deaf,
    /// The server no longer knows the session. Requests under way still get their replies.
    Forgotten,
    /// Nothing more will come.
    Ended(Error),
}

impl Event {
    fn failed(id: i64, error: Error) -> Self {
        Self::Reply { id: Some(id), reply: Err(error.into()) }
    }
}

/// What [`Link::send`] returns once a message is queued.
pub(crate) fn queued() -> BoxFuture<'static, Result<()>> {
    Box::pin(std::future::ready(Ok(())))
}

/// The failure of a follow-up request, whose "never ran" says nothing about the call that it follows.
pub(crate) fn may_have_run(error: Error) -> Error {
    let plain = Error::new(error.kind(), error.message());
    error.retry_after().into_iter().fold(plain, Error::with_retry_after)
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
