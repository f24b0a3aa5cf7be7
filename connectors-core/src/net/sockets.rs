//! The guard, for a driver that dials by itself.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use url::Host;

use super::{Certificates, Net, Owner};
use crate::{Error, ErrorKind, Result};

/// A host and a port, in the one spelling by which the guard judges them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub(super) host: String,
    pub(super) port: u16,
}

impl Endpoint {
    /// `host` is a name or an address. An IPv6 address may have brackets.
    pub fn new(host: &str, port: u16) -> Result<Self> {
        // A mistyped connection string can put part of a password here, so it is not repeated.
        let host = host.parse().map(Host::Ipv6).or_else(|_| Host::parse(host));
        let host = host.map_err(|_| Error::config("the host is not a valid name or address"))?;
        Ok(Self { host: host.to_string(), port })
    }

    /// The name or address that a certificate has to hold.
    pub fn host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    /// The port.
    pub fn port(&self) -> u16 {
        self.port
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// What the guard lets a connection dial.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Destination {
    /// Dial only these, since a second lookup could give others.
    pub addresses: Vec<IpAddr>,
    /// Whether an exception covers it, so that it may be reached without verified TLS.
    pub is_excepted: bool,
}

/// The network as one connection may use it, for protocols other than HTTP. No proxy applies.
///
/// Two are equal if the guard judges them alike. Only then may they share an open socket.
#[derive(Debug, Clone)]
pub struct Sockets {
    pub(super) net: Net,
    pub(super) owner: Owner,
}

impl Sockets {
    /// The checked addresses of `endpoint`. The guard refuses with [`ErrorKind::Blocked`].
    pub async fn resolve(&self, endpoint: &Endpoint) -> Result<Destination> {
        self.net.guard.destination(endpoint, self.owner).await
    }

    /// The refusal of settings that would reach `endpoint` without verified TLS, where no exception covers it.
    pub fn needs_tls(&self, endpoint: &Endpoint) -> Error {
        let rule = super::guard::blocked("only verified TLS is allowed".to_owned());
        self.net.guard.explain_endpoint(rule, endpoint, self.owner)
    }

    /// The operator's certificates. A tenant's connection gets only the roots.
    pub fn certificates(&self) -> Certificates {
        let mut certificates = Certificates::clone(&self.net.certificates);
        certificates.client.take_if(|_| self.owner == Owner::Tenant);
        certificates
    }

    /// Puts the deadline for connecting on `work`, and marks its error as never having run.
    pub async fn connecting<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let timeout: Duration = self.net.connect_timeout;
        let result = tokio::time::timeout(timeout, work).await.unwrap_or_else(|_| {
            let message = format!(
                "cannot connect: no answer in {} ms (network.connect_timeout_ms)",
                timeout.as_millis()
            );
            Err(Error::new(ErrorKind::Unavailable, message))
        });
        result.map_err(Error::before_running)
    }
}

impl PartialEq for Sockets {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.net.guard, &other.net.guard) && self.owner == other.owner
    }
}
