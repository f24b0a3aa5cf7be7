//! The seam beneath [`Http`](super::Http).

use std::fmt::Debug;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::BoxStream;

use super::Route;
use crate::Result;

/// A reply's body as it arrives, decompressed.
pub type Body = BoxStream<'static, Result<Bytes>>;

/// Carries one HTTP request to its server. The default is built on `reqwest`.
///
/// The URL has passed the guard and the credential is attached. A transport does the rest:
///
/// - It dials only addresses from [`Route::resolve`], and passes on that function's errors as they are.
/// - It reuses a socket only within one [`Route::pool`].
/// - It follows no redirect, repeats no request and keeps no cookie.
/// - It decompresses as the body is read, and never ahead, so that limits hold.
/// - It reports a network failure as [`Unavailable`](crate::ErrorKind::Unavailable), without the
///   URL's query, and marks it [`before_running`](crate::Error::before_running) only if nothing was sent.
/// - It stops when its future, or the body, is dropped.
#[async_trait]
pub trait HttpTransport: Debug + Send + Sync + 'static {
    /// Sends `request`, and returns when the reply's headers are in, whatever its status.
    async fn send(
        &self,
        request: http::Request<Bytes>,
        route: &Route,
    ) -> Result<http::Response<Body>>;
}
