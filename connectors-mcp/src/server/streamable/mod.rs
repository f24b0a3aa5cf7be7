//! Streamable HTTP, as a tower service.

mod endpoint;
mod headers;
mod inbound;
mod running;
mod session;
mod sites;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};

use connectors_core::Result;
use futures_util::future::BoxFuture;
use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, Request, Response, StatusCode};
use http_body::Body;

use self::endpoint::{Endpoint, Serve};
pub use self::inbound::Inbound;
use self::sites::Sites;
use super::Tools;
use super::traffic::DEFAULT_MAX_OPEN;
use super::web::{self, BoxError, Refusal, ResponseBody};

/// An MCP server on Streamable HTTP, in every revision: a tower service to mount at one path.
///
/// It checks `Host` and `Origin`, asks the host who sent the request, and only then reads the body.
/// At first it answers only to `localhost`, `127.0.0.1` and `[::1]`, and to no other site's pages.
///
/// The host's function runs on every request. The kind of its error picks the status:
/// `Unauthorized` 401, `Denied` 403, `NotFound` 404 and `RateLimited` 429. Any other is logged and
/// gives 503, without its message.
#[derive(Clone)]
pub struct HttpService {
    endpoint: Arc<dyn Serve>,
    settings: Arc<Settings>,
}

#[derive(Debug, Clone)]
struct Settings {
    sites: Sites,
    max_body_bytes: usize,
    max_open_requests: usize,
    challenge: Option<HeaderValue>,
}

impl HttpService {
    pub(crate) fn new<T: Tools, F>(
        tools: T,
        authorize: impl Fn(Inbound) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<T::Who>> + Send + 'static,
    {
        let endpoint = Endpoint { tools: Arc::new(tools), authorize, traffic: Arc::default() };
        let settings = Settings {
            sites: Sites::default(),
            max_body_bytes: 4 << 20,
            max_open_requests: DEFAULT_MAX_OPEN,
            challenge: None,
        };
        Self { endpoint: Arc::new(endpoint), settings: Arc::new(settings) }
    }

    /// Also answers to this `Host`: `mcp.example.com` on any port, or `mcp.example.com:8443`.
    #[must_use]
    pub fn allow_host(self, host: impl Into<String>) -> Self {
        self.with(|settings| settings.sites.hosts.push(host.into()))
    }

    /// Also answers the pages of this origin, such as `https://app.example.com`.
    ///
    /// A browser needs CORS headers too, which are left to the host's own layer.
    #[must_use]
    pub fn allow_origin(self, origin: impl Into<String>) -> Self {
        self.with(|settings| settings.sites.origins.push(origin.into()))
    }

    /// The largest body of a request. The default is 4 MiB.
    #[must_use]
    pub fn max_body_bytes(self, limit: usize) -> Self {
        self.with(|settings| settings.max_body_bytes = limit)
    }

    /// How many requests one caller may have open in this process. The default is 256.
    #[must_use]
    pub fn max_open_requests(self, limit: usize) -> Self {
        self.with(|settings| settings.max_open_requests = limit)
    }

    /// The `WWW-Authenticate` of a 401, in place of `Bearer`. With OAuth, name your
    /// `resource_metadata` in it.
    #[must_use]
    pub fn challenge(self, challenge: HeaderValue) -> Self {
        self.with(|settings| settings.challenge = Some(challenge))
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(Arc::make_mut(&mut self.settings));
        self
    }
}

impl<B> tower_service::Service<Request<B>> for HttpService
where
    B: Body + Send + 'static,
    B::Data: Send,
    B::Error: Into<BoxError>,
{
    type Response = Response<ResponseBody>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let Self { endpoint, settings } = self.clone();
        let (parts, body) = request.into_parts();
        let inbound = Inbound(Arc::new(parts));
        let body: endpoint::Unread = Box::pin(web::read_body(body, settings.max_body_bytes));
        Box::pin(async move {
            let served = match settings.sites.check(&inbound.0) {
                Ok(()) => endpoint.serve(inbound, body, settings.max_open_requests).await,
                Err(refusal) => Err(refusal),
            };
            let mut response = served.unwrap_or_else(Refusal::into_response);
            if let Some(challenge) = &settings.challenge
                && response.status() == StatusCode::UNAUTHORIZED
            {
                response.headers_mut().insert(WWW_AUTHENTICATE, challenge.clone());
            }
            Ok(response)
        })
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("HttpService").field(&self.settings).finish()
    }
}
