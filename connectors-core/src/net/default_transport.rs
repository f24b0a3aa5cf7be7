//! The built-in transport: `reqwest`, with each of its conveniences turned off.

use std::collections::HashMap;
use std::error::Error as StdError;
use std::fmt;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt as _, stream};
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Certificate, Client, Identity};
use tokio::sync::OnceCell;
use url::Url;

use super::target::Targets;
use super::{Body, Certificates, HttpTransport, Network, Pool, Route};
use crate::{Error, ErrorKind, Result};

pub(super) struct DefaultTransport {
    proxy: Option<Proxy>,
    roots: Vec<Certificate>,
    identity: Option<Identity>,
    connect_timeout: Duration,
    /// Each is built at first use, since loading the system's roots is slow.
    clients: Mutex<HashMap<ClientKey, Arc<OnceCell<Client>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ClientKey {
    pool: Pool,
    proxied: bool,
    tls: bool,
}

struct Proxy {
    all: reqwest::Proxy,
    tls: bool,
    bypass: Targets,
    resolves_names: bool,
}

impl DefaultTransport {
    pub(super) fn new(
        network: &Network,
        certificates: &Certificates,
        connect_timeout: Duration,
    ) -> Result<Self> {
        let files = network.root_certificates.iter().zip(&certificates.roots);
        let roots = files.map(|(file, pem)| read_roots(file, pem)).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            proxy: network.proxy.as_ref().map(Proxy::new).transpose()?,
            roots: roots.concat(),
            identity: certificates.client.as_deref().map(read_identity).transpose()?,
            connect_timeout,
            clients: Mutex::default(),
        })
    }

    fn proxy_for(&self, url: &Url) -> Option<&Proxy> {
        self.proxy.as_ref().filter(|proxy| !proxy.bypass.contain_url(url))
    }

    async fn client(&self, url: &Url, route: &Route) -> Result<Client> {
        let proxy = self.proxy_for(url);
        if proxy.is_some_and(|proxy| !proxy.resolves_names) {
            // The proxy does the dialling, so the best that can be done is to look first.
            route.resolve(url.host_str().unwrap_or_default()).await?;
        }
        let tls = url.scheme() == "https" || proxy.is_some_and(|proxy| proxy.tls);
        let key = ClientKey { pool: route.pool(), proxied: proxy.is_some(), tls };
        let cell = Arc::clone(self.clients.lock().entry(key).or_default());
        cell.get_or_try_init(|| self.build(route, proxy, tls)).await.cloned()
    }

    async fn build(&self, route: &Route, proxy: Option<&Proxy>, tls: bool) -> Result<Client> {
        let mut builder = Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .referer(false)
            .retry(reqwest::retry::never())
            // HTTP/2 would put every tenant on one socket, where a few event streams stall the rest.
            .http1_only()
            .connect_timeout(self.connect_timeout)
            .dns_resolver(Dns { route: route.clone(), proxied: proxy.is_some() });
        // Plain HTTP has to work on a machine that has no system roots.
        builder = if tls {
            builder.tls_certs_merge(self.roots.clone())
        } else {
            builder.tls_certs_only([])
        };
        if let Some(proxy) = proxy {
            builder = builder.proxy(proxy.all.clone());
        }
        // The certificate is the operator's credential, so a tenant may not choose where it is shown.
        if let Some(identity) =
            self.identity.as_ref().filter(|_| tls && route.pool().is_operators())
        {
            builder = builder.identity(identity.clone());
        }
        let failed = |cause: &dyn StdError| {
            Error::caused_by(ErrorKind::Config, "cannot set up TLS", cause).before_running()
        };
        let built = tokio::task::spawn_blocking(|| builder.build())
            .await
            .map_err(|error| failed(&error))?;
        built.map_err(|error| failed(root_cause(&error)))
    }

    fn failure(&self, error: reqwest::Error, url: &Url) -> Error {
        if let Some(ours) = causes(&error).find_map(|cause| cause.downcast_ref::<Error>()) {
            return ours.clone();
        }
        let origin = url.origin().ascii_serialization();
        let error = error.without_url();
        let cause = root_cause(&error).to_string();
        if !error.is_connect() {
            return Error::new(ErrorKind::Unavailable, format!("no reply from {origin}: {cause}"));
        }
        let cause = if error.is_timeout() {
            format!(
                "no answer in {} ms (network.connect_timeout_ms)",
                self.connect_timeout.as_millis()
            )
        } else if cause.contains("UnknownIssuer") {
            format!(
                "{cause}. To trust its issuer, the operator can add it to network.root_certificates"
            )
        } else {
            cause
        };
        let through = if self.proxy_for(url).is_some() { " through the proxy" } else { "" };
        Error::new(ErrorKind::Unavailable, format!("cannot connect to {origin}{through}: {cause}"))
            .before_running()
    }
}

#[async_trait]
impl HttpTransport for DefaultTransport {
    async fn send(
        &self,
        request: http::Request<Bytes>,
        route: &Route,
    ) -> Result<http::Response<Body>> {
        let request = reqwest::Request::try_from(request).map_err(|error| {
            Error::caused_by(
                ErrorKind::InvalidArguments,
                "cannot send the request",
                &error.without_url(),
            )
            .before_running()
        })?;
        let url = request.url().clone();
        let client = self.client(&url, route).await?;
        let mut reply = client.execute(request).await.map_err(|error| self.failure(error, &url))?;

        let (status, headers) = (reply.status(), std::mem::take(reply.headers_mut()));
        let body = stream::try_unfold(reply, |mut reply| async move {
            let chunk = reply.chunk().await.map_err(|error| {
                Error::caused_by(
                    ErrorKind::Unavailable,
                    "the reply broke off",
                    root_cause(&error.without_url()),
                )
            })?;
            Ok(chunk.map(|chunk| (chunk, reply)))
        });
        let mut response = http::Response::new(body.boxed());
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }
}

impl fmt::Debug for DefaultTransport {
    // `reqwest` would print the proxy's password.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DefaultTransport").finish_non_exhaustive()
    }
}

impl Proxy {
    fn new(proxy: &super::Proxy) -> Result<Self> {
        let invalid = || Error::config("network.proxy.url must be an http:// or https:// URL");
        let url = Url::parse(proxy.url.expose())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(invalid)?;
        Ok(Self {
            tls: url.scheme() == "https",
            all: reqwest::Proxy::all(url).map_err(|_| invalid())?,
            bypass: Targets::parse("network.proxy.bypass", &proxy.bypass)?,
            resolves_names: proxy.resolves_names,
        })
    }
}

/// `reqwest` dials what this answers. It does not ask about a URL that holds an address, but the
/// guard has judged that already.
struct Dns {
    route: Route,
    /// Then the only name ever asked for is the proxy's.
    proxied: bool,
}

impl Resolve for Dns {
    fn resolve(&self, name: Name) -> Resolving {
        let (route, proxied) = (self.route.clone(), self.proxied);
        Box::pin(async move {
            let name = name.as_str();
            let addresses = if proxied {
                route.resolve_unchecked(name).await?
            } else {
                route.resolve(name).await?
            };
            // Port 0 stands for the URL's port.
            Ok(Box::new(addresses.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    std::iter::successors(Some(error as &dyn StdError), |&cause| cause.source())
}

/// The layers above it only say which library passed it on.
fn root_cause(error: &reqwest::Error) -> &dyn StdError {
    causes(error).last().unwrap_or(error)
}

fn read_roots(file: &Path, pem: &[u8]) -> Result<Vec<Certificate>> {
    let roots = Certificate::from_pem_bundle(pem).ok().filter(|roots| !roots.is_empty());
    roots.ok_or_else(|| {
        Error::config(format!(
            "network.root_certificates: {} holds no PEM certificate",
            file.display()
        ))
    })
}

fn read_identity(pem: &[u8]) -> Result<Identity> {
    Identity::from_pem(pem)
        .map_err(|_| Error::config("network.client_certificate needs a PEM certificate, and a PEM private key that is not encrypted"))
}
