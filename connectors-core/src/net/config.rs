//! The operator's network settings, as plain data.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::auth::Secret;

/// The operator's network settings. They are checked when the hub is built.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Network {
    /// Exceptions to the URL guard: `host:port`, or an address or CIDR with an optional port.
    /// These targets may also be reached without TLS.
    pub allow: Vec<String>,
    /// Whether the exceptions also cover connections that tenants saved.
    pub allow_for_tenants: bool,
    /// The proxy for HTTP requests. Variables such as `HTTPS_PROXY` are never read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<Proxy>,
    /// PEM files of certificates to trust, besides the system's.
    pub root_certificates: Vec<PathBuf>,
    /// What the operator's connections show to a server that asks. Tenants' never do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client_certificate: Option<ClientCertificate>,
    /// The deadline for looking up a name.
    pub dns_timeout_ms: u64,
    /// The deadline for connecting, with the lookup and the TLS handshake.
    pub connect_timeout_ms: u64,
}

/// An HTTP proxy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Proxy {
    /// `http://` or `https://`, then `user:password@` if it needs them, then `host:port`.
    pub url: Secret,
    /// Targets to reach directly, written as in `allow`.
    #[serde(default)]
    pub bypass: Vec<String>,
    /// Leaves names to the proxy, where this machine cannot look them up. The proxy alone then
    /// keeps a name from leading to a private address.
    #[serde(default)]
    pub resolves_names: bool,
}

/// A certificate and its key, for mutual TLS.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClientCertificate {
    /// A PEM file with the certificate, then any intermediate ones.
    pub certificate: PathBuf,
    /// A PEM file with the private key, not encrypted. It may be the same file.
    pub key: PathBuf,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            allow: Vec::new(),
            allow_for_tenants: false,
            proxy: None,
            root_certificates: Vec::new(),
            client_certificate: None,
            dns_timeout_ms: 5_000,
            connect_timeout_ms: 10_000,
        }
    }
}

impl Network {
    /// Adds an exception: `host:port`, or an address or CIDR with an optional port.
    #[must_use]
    pub fn allow(mut self, target: impl ToString) -> Self {
        self.allow.push(target.to_string());
        self
    }

    /// Extends the exceptions to connections that tenants saved.
    #[must_use]
    pub fn allow_for_tenants(mut self) -> Self {
        self.allow_for_tenants = true;
        self
    }

    /// Sends HTTP requests through a proxy.
    #[must_use]
    pub fn with_proxy(mut self, proxy: Proxy) -> Self {
        self.proxy = Some(proxy);
        self
    }

    /// Trusts the certificates in a PEM file, besides the system's.
    #[must_use]
    pub fn with_root_certificate(mut self, file: impl Into<PathBuf>) -> Self {
        self.root_certificates.push(file.into());
        self
    }

    /// Sets the PEM files for mutual TLS.
    #[must_use]
    pub fn with_client_certificate(
        mut self,
        certificate: impl Into<PathBuf>,
        key: impl Into<PathBuf>,
    ) -> Self {
        self.client_certificate =
            Some(ClientCertificate { certificate: certificate.into(), key: key.into() });
        self
    }

    /// Makes relative paths start at `folder`.
    #[cfg(any(test, feature = "config"))]
    pub(crate) fn rebase(&mut self, folder: &std::path::Path) {
        let client = self
            .client_certificate
            .iter_mut()
            .flat_map(|client| [&mut client.certificate, &mut client.key]);
        for path in self.root_certificates.iter_mut().chain(client) {
            *path = folder.join(&path);
        }
    }
}

impl Proxy {
    /// The proxy at `url`, for every request.
    pub fn new(url: impl Into<Secret>) -> Self {
        Self { url: url.into(), bypass: Vec::new(), resolves_names: false }
    }

    /// Adds a target to reach directly.
    #[must_use]
    pub fn bypass(mut self, target: impl ToString) -> Self {
        self.bypass.push(target.to_string());
        self
    }
}
