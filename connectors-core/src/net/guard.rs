//! The URL guard: which URLs may be asked for, and which addresses may be dialled.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::target::{Peer, Targets};
use super::{AddressClass, Destination, Endpoint, Network, Resolver, classify};
use crate::{Error, ErrorKind, Result};

const INTERNAL_SUFFIXES: [&str; 3] = [".localhost", ".local", ".internal"];

/// Whose connection a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Operator,
    Tenant,
}

#[derive(Debug)]
pub(super) struct Guard {
    exceptions: Targets,
    exceptions_cover_tenants: bool,
    resolver: Arc<dyn Resolver>,
    dns_timeout: Duration,
}

impl Guard {
    pub(super) fn new(network: &Network, resolver: Arc<dyn Resolver>) -> Result<Self> {
        Ok(Self {
            exceptions: Targets::parse("network.allow", &network.allow)?,
            exceptions_cover_tenants: network.allow_for_tenants,
            resolver,
            dns_timeout: deadline("dns_timeout_ms", network.dns_timeout_ms)?,
        })
    }

    /// Judges a URL as it is written. Its name is judged again, by its addresses, when it is dialled.
    pub(super) fn check(&self, url: &Url, owner: Owner) -> Result<()> {
        let (Some(host), "https" | "http") = (url.host_str(), url.scheme()) else {
            return Err(blocked(format!(
                "a `{}:` URL is refused: only https is allowed",
                url.scheme()
            )));
        };
        if !url.username().is_empty() || url.password().is_some() {
            let origin = url.origin().ascii_serialization();
            return Err(blocked(format!(
                "{origin} is refused: a URL may not hold a user or password. Put them in `auth`"
            )));
        }
        if self.exceptions(owner).is_some_and(|exceptions| exceptions.contain_url(url)) {
            return Ok(());
        }
        let plain = || (url.scheme() != "https").then(|| "only https is allowed".to_owned());
        match broken_rule(host).or_else(plain) {
            Some(rule) => Err(self.explain(blocked(rule), url, owner)),
            None => Ok(()),
        }
    }

    /// Judges an endpoint as it is written.
    pub(super) fn check_endpoint(&self, endpoint: &Endpoint, owner: Owner) -> Result<()> {
        match broken_rule(&endpoint.host) {
            Some(rule) if !self.excepts(Peer::new(&endpoint.host), endpoint.port, owner) => {
                Err(self.explain_endpoint(blocked(rule), endpoint, owner))
            }
            _ => Ok(()),
        }
    }

    pub(super) async fn destination(
        self: &Arc<Self>,
        endpoint: &Endpoint,
        owner: Owner,
    ) -> Result<Destination> {
        self.check_endpoint(endpoint, owner)?;
        let route = self.route(Some(endpoint.port), owner);
        let addresses =
            route.resolve(&endpoint.host).await.map_err(|error| match error.kind() {
                ErrorKind::Blocked => self.explain_endpoint(error, endpoint, owner),
                _ => error,
            })?;
        let excepts = |peer| self.excepts(peer, endpoint.port, owner);
        let is_excepted = excepts(Peer::new(&endpoint.host))
            || addresses.iter().all(|address| excepts(Peer::Address(*address)));
        Ok(Destination { addresses, is_excepted })
    }

    /// Words a broken rule as a refusal of `url`, with the exception that would lift it.
    pub(super) fn explain(&self, refusal: Error, url: &Url, owner: Owner) -> Error {
        let host = url.host_str().unwrap_or_default().to_owned();
        let endpoint = Endpoint { host, port: url.port_or_known_default().unwrap_or_default() };
        self.word(refusal, &url.origin().ascii_serialization(), &endpoint, owner)
    }

    pub(super) fn explain_endpoint(&self, refusal: Error, it: &Endpoint, owner: Owner) -> Error {
        self.word(refusal, &it.to_string(), it, owner)
    }

    fn word(&self, refusal: Error, shown: &str, endpoint: &Endpoint, owner: Owner) -> Error {
        let switch = if self.exceptions(owner).is_none() {
            " and set network.allow_for_tenants"
        } else {
            ""
        };
        refusal.map_message(|rule| {
            format!("{shown} is refused: {rule}. To allow it, the operator can add \"{endpoint}\" to network.allow{switch}")
        })
    }

    pub(super) fn route(self: &Arc<Self>, port: Option<u16>, owner: Owner) -> Route {
        let is_named = |port: &u16| {
            self.exceptions(owner).is_some_and(|exceptions| exceptions.name_port(*port))
        };
        Route { guard: Arc::clone(self), pool: Pool { owner, port: port.filter(is_named) } }
    }

    fn excepts(&self, peer: Peer<'_>, port: u16, owner: Owner) -> bool {
        self.exceptions(owner).is_some_and(|exceptions| exceptions.contain(peer, Some(port)))
    }

    fn exceptions(&self, owner: Owner) -> Option<&Targets> {
        (owner != Owner::Tenant || self.exceptions_cover_tenants).then_some(&self.exceptions)
    }
}

/// Which requests may share an open socket: those whose addresses the guard judges alike.
///
/// There are few of these, however many tenants and hosts there are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pool {
    owner: Owner,
    /// Ports that no exception names are all alike.
    port: Option<u16>,
}

impl Pool {
    /// Whether its requests are for the operator's own connections, and not for tenants'.
    pub fn is_operators(self) -> bool {
        self.owner == Owner::Operator
    }
}

/// The guarded resolver for one request, which serves every other request of its [`Pool`] as well.
#[derive(Debug, Clone)]
pub struct Route {
    guard: Arc<Guard>,
    pool: Pool,
}

impl Route {
    /// The requests with which this one may share a socket.
    pub fn pool(&self) -> Pool {
        self.pool
    }

    /// The addresses that may be dialled for `host`, a name or an address.
    ///
    /// One denied address refuses the whole answer, since no honest name is both public and private.
    pub async fn resolve(&self, host: &str) -> Result<Vec<IpAddr>> {
        let exceptions = self.guard.exceptions(self.pool.owner);
        let is_excepted =
            |peer| exceptions.is_some_and(|exceptions| exceptions.contain(peer, self.pool.port));
        let is_denied = |address| {
            classify(address) != AddressClass::Public && !is_excepted(Peer::Address(address))
        };

        let addresses = self.resolve_unchecked(host).await?;
        match addresses.iter().find(|address| is_denied(**address)) {
            // The address is left out, or tenants could map the operator's network by name.
            Some(denied) if !is_excepted(Peer::new(host)) => {
                Err(blocked(format!("it leads to a {} address", classify(*denied))))
            }
            _ => Ok(addresses),
        }
    }

    /// For the operator's proxy, which needs no exception.
    pub(super) async fn resolve_unchecked(&self, host: &str) -> Result<Vec<IpAddr>> {
        if let Peer::Address(address) = Peer::new(host) {
            return Ok(vec![address]);
        }
        let timeout = self.guard.dns_timeout;
        let problem = match tokio::time::timeout(timeout, self.guard.resolver.resolve(host)).await {
            Ok(Ok(addresses)) if !addresses.is_empty() => return Ok(addresses),
            Ok(Ok(_)) => "it has no address".to_owned(),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no answer in {} ms (network.dns_timeout_ms)", timeout.as_millis()),
        };
        Err(Error::new(ErrorKind::Unavailable, format!("cannot look up {host}: {problem}"))
            .before_running())
    }
}

pub(super) fn blocked(message: String) -> Error {
    Error::new(ErrorKind::Blocked, message).before_running()
}

pub(super) fn deadline(setting: &str, milliseconds: u64) -> Result<Duration> {
    const HOUR_MS: u64 = 3_600_000;
    match milliseconds {
        1..=HOUR_MS => Ok(Duration::from_millis(milliseconds)),
        _ => Err(Error::config(format!("network.{setting} must be from 1 to {HOUR_MS}"))),
    }
}

fn broken_rule(host: &str) -> Option<String> {
    match Peer::new(host) {
        Peer::Address(address) if classify(address) != AddressClass::Public => {
            Some(format!("it is a {} address", classify(address)))
        }
        Peer::Name(name) if is_internal(name) => Some("it is an internal name".to_owned()),
        _ => None,
    }
}

fn is_internal(name: &str) -> bool {
    !name.contains('.') || INTERNAL_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
}
