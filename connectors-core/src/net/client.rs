//! The guarded HTTP client.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use url::Url;

use super::default_transport::DefaultTransport;
use super::guard::{Guard, blocked, deadline};
use super::hop::Hop;
use super::response::{Caps, challenge};
use super::{
    Body, Certificates, Endpoint, HttpTransport, Network, Owner, Resolver, Response, Sockets,
    SystemResolver,
};
use crate::auth::oauth::Challenge;
use crate::auth::{Account, Credential, Fixed, Secret};
use crate::{Caller, Error, ErrorKind, Limits, Result};

const MAX_REDIRECTS: usize = 5;

/// A hub's guard and transport.
#[derive(Clone)]
pub(crate) struct Net {
    pub(super) guard: Arc<Guard>,
    pub(super) certificates: Arc<Certificates>,
    pub(super) connect_timeout: Duration,
    transport: Arc<dyn HttpTransport>,
}

impl Net {
    pub(crate) fn new(
        network: &Network,
        resolver: Option<Arc<dyn Resolver>>,
        transport: Option<Arc<dyn HttpTransport>>,
    ) -> Result<Self> {
        let guard = Guard::new(network, resolver.unwrap_or_else(|| Arc::new(SystemResolver)))?;
        let sets_up_default = network.proxy.is_some()
            || network.client_certificate.is_some()
            || !network.root_certificates.is_empty();
        let connect_timeout = deadline("connect_timeout_ms", network.connect_timeout_ms)?;
        let mut certificates = Arc::default();
        let transport = match transport {
            None => {
                certificates = Arc::new(Certificates::read(network)?);
                Arc::new(DefaultTransport::new(network, &certificates, connect_timeout)?)
            }
            Some(_) if sets_up_default => {
                return Err(Error::config(
                    "network.proxy and the certificate settings are for the built-in transport, which this program replaces",
                ));
            }
            Some(transport) => transport,
        };
        Ok(Self { guard: Arc::new(guard), certificates, connect_timeout, transport })
    }

    /// Judges a URL as it is written, with no lookup.
    pub(crate) fn check_url(&self, url: &Url, owner: Owner) -> Result<()> {
        self.guard.check(url, owner)
    }

    /// Judges an endpoint as it is written, with no lookup.
    pub(crate) fn check_endpoint(&self, endpoint: &Endpoint, owner: Owner) -> Result<()> {
        self.guard.check_endpoint(endpoint, owner)
    }

    pub(crate) fn http(&self, owner: Owner, account: Arc<Account>, limits: &Limits) -> Http {
        Http { net: self.clone(), owner, account, caps: Caps::from(limits) }
    }

    /// A client that attaches no credential, and scrubs `secrets` from its errors.
    pub(crate) fn without_account(&self, owner: Owner, secrets: Vec<Secret>) -> Http {
        let nothing = Arc::new(Fixed(Credential::default()));
        let account = Account::new(String::new(), Caller::local(), nothing, Vec::new(), secrets);
        self.http(owner, Arc::new(account), &Limits::default())
    }
}

impl fmt::Debug for Net {
    // A host's transport may derive `Debug` over its own secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Net").field("guard", &self.guard).finish_non_exhaustive()
    }
}

/// The HTTP client of one account. Cheap to clone.
///
/// Every request and every redirect passes the URL guard, which refuses with
/// [`ErrorKind::Blocked`]. A network failure is [`ErrorKind::Unavailable`]. A reply is `Ok`,
/// whatever its status, unless a sign-in would get past it: that is [`ErrorKind::SignInRequired`].
///
/// Lookups and connecting have deadlines here. The deadline of the whole call, and retries, are the
/// hub's; [`Error::never_ran`] tells it whether a write may be repeated. Dropping a future or a
/// [`Response`] closes its socket.
#[derive(Debug, Clone)]
pub struct Http {
    net: Net,
    owner: Owner,
    account: Arc<Account>,
    caps: Caps,
}

/// What a request carries, and so how far it may be redirected.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// The account's credential: within the origin.
    Call,
    /// Nothing: anywhere that the guard allows.
    Download,
    /// Secrets of its own: nowhere.
    Exchange,
}

impl Http {
    /// Sends a request as the account.
    ///
    /// The credential is read now, and attached if the URL is within the account's origins. It
    /// replaces headers, cookies and query parameters of the same names. A key goes where the
    /// request's [`Places`](crate::auth::Places) extension says. After a 401 the account is
    /// refreshed and the request sent again, once. Up to 5 redirects are followed, within the origin
    /// and as far as its [`Redirects`](super::Redirects) extension allows.
    pub async fn send(&self, request: http::Request<Bytes>) -> Result<Response> {
        self.run(Hop::new(request)?, Mode::Call).await
    }

    /// Gets a public document. No credential is attached, so redirects may cross origins.
    pub async fn download(&self, url: &Url) -> Result<Response> {
        self.run(Hop::get(url.clone()), Mode::Download).await
    }

    /// Sends a request that holds secrets of its own, such as one to a token endpoint. The account's
    /// credential is not attached, and any redirect is refused.
    pub async fn exchange(&self, request: http::Request<Bytes>) -> Result<Response> {
        self.run(Hop::new(request)?, Mode::Exchange).await
    }

    /// Judges a URL that a source named, as it is written. Sending to it checks its addresses too.
    pub fn check(&self, url: &Url) -> Result<()> {
        self.net.check_url(url, self.owner).map_err(|error| self.account.scrubber().error(error))
    }

    pub(crate) fn sockets(&self) -> Sockets {
        Sockets { net: self.net.clone(), owner: self.owner }
    }

    async fn run(&self, mut hop: Hop, mode: Mode) -> Result<Response> {
        let scrubber = self.account.scrubber();
        match self.follow(&mut hop, mode).await {
            Ok(reply) => Ok(Response::new(reply, hop, self.caps, scrubber)),
            // Whatever stopped the last hop, an earlier one was sent.
            Err(error) if hop.may_have_run => {
                Err(scrubber.error(Error::new(error.kind(), error.message())))
            }
            Err(error) => Err(scrubber.error(error)),
        }
    }

    async fn follow(&self, hop: &mut Hop, mode: Mode) -> Result<http::Response<Body>> {
        let (mut redirects, mut refreshed) = (0, false);
        loop {
            self.net.check_url(&hop.url, self.owner)?;
            let issued = match mode {
                Mode::Call => {
                    self.account.issue_for(&hop.url).await.map_err(Error::before_running)?
                }
                Mode::Download | Mode::Exchange => None,
            };
            let placed = issued.as_ref().map(|issued| issued.credential.placed(&hop.places));
            let placed = placed.transpose().map_err(Error::before_running)?;
            let credential = placed.as_ref();
            if let Some(credential) = credential {
                credential.remove_from(&mut hop.url);
            }
            let reply = self.transmit(hop, credential).await?;

            if let Some(mut location) = hop.location(reply.status(), reply.headers())? {
                // Servers often copy the query, key and all, into the new URL.
                if let Some(credential) = credential {
                    credential.remove_from(&mut location);
                }
                if hop.declines(reply.status(), &location) {
                    return Ok(reply);
                }
                let from = hop.url.origin();
                hop.follow(reply.status(), location);
                redirects += 1;
                mode.check_redirect(&from, &hop.url.origin(), redirects)?;
            } else if let Some(rejected) =
                issued.as_ref().filter(|_| reply.status() == StatusCode::UNAUTHORIZED && !refreshed)
                && self.account.refresh(rejected).await.map_err(Error::before_running)?
            {
                refreshed = true;
            } else {
                let status = reply.status();
                let Some(sent) = issued.filter(|_| matches!(status.as_u16(), 401 | 403)) else {
                    return Ok(reply);
                };
                let said = challenge(&reply, &self.account.scrubber());
                if status == StatusCode::FORBIDDEN && !said.as_ref().is_some_and(|it| it.is_step_up)
                {
                    return Ok(reply);
                }
                // Many APIs leave the header out, and their spec says what it would have.
                let said = said.or_else(|| hop.places.takes_bearer().then(Challenge::default));
                return self.account.refusal(said, &sent).await.map_or(Ok(reply), Err);
            }
        }
    }

    async fn transmit(
        &self,
        hop: &Hop,
        credential: Option<&Credential>,
    ) -> Result<http::Response<Body>> {
        let Net { guard, transport, .. } = &self.net;
        let route = guard.route(hop.url.port_or_known_default(), self.owner);
        transport.send(hop.request(credential)?, &route).await.map_err(|error| match error.kind() {
            ErrorKind::Blocked => guard.explain(error, &hop.url, self.owner),
            _ => error,
        })
    }
}

impl Mode {
    fn check_redirect(self, from: &url::Origin, to: &url::Origin, count: usize) -> Result<()> {
        let rule = match self {
            Self::Exchange => "this request may not be redirected".to_owned(),
            Self::Call if from != to => "a redirect may not leave the origin. If the source has moved, change the connection's URL".to_owned(),
            _ if count > MAX_REDIRECTS => format!("at most {MAX_REDIRECTS} redirects are followed"),
            _ => return Ok(()),
        };
        let (from, to) = (from.ascii_serialization(), to.ascii_serialization());
        Err(blocked(format!("the redirect from {from} to {to} is refused: {rule}")))
    }
}
