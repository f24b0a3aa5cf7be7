//! Roots and client certificates, over real TLS.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs::default_provider;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::server::danger::ClientCertVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::server::ok;
use super::*;

/// A certificate authority whose folder holds `root.pem`, `client.pem` and `client.key`.
pub(super) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Authority {
    pub(super) fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Test root");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let authority = Self { issuer, folder: TempDir::new().unwrap() };
        let (client, key) = authority.issue("client.test");
        for (name, pem) in [
            ("root.pem", authority.issuer.pem()),
            ("client.pem", client.pem()),
            ("client.key", key.serialize_pem()),
        ] {
            std::fs::write(authority.folder.path().join(name), pem).unwrap();
        }
        authority
    }

    /// Adds the root, and makes the network's relative paths start at the folder.
    pub(super) fn trusted_by(&self, network: Network) -> Network {
        let mut network = network.with_root_certificate("root.pem");
        network.rebase(self.folder.path());
        network
    }

    /// A server for `api.test`.
    pub(super) fn acceptor(&self) -> TlsAcceptor {
        self.acceptor_with(WebPkiClientVerifier::no_client_auth())
    }

    fn mutual_acceptor(&self) -> TlsAcceptor {
        let mut roots = RootCertStore::empty();
        roots.add(self.issuer.der().clone()).unwrap();
        let clients =
            WebPkiClientVerifier::builder_with_provider(roots.into(), default_provider().into());
        self.acceptor_with(clients.build().unwrap())
    }

    fn acceptor_with(&self, clients: Arc<dyn ClientCertVerifier>) -> TlsAcceptor {
        let (certificate, key) = self.issue("api.test");
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(default_provider().into());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients);
        Arc::new(config.with_single_cert(vec![certificate.into()], key).unwrap()).into()
    }

    fn issue(&self, name: &str) -> (rcgen::Certificate, KeyPair) {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new([name.to_owned()]).unwrap();
        (params.signed_by(&key, &self.issuer).unwrap(), key)
    }
}

#[tokio::test]
async fn a_server_needs_a_trusted_root_and_its_own_name() {
    let (authority, stranger) = (Authority::new(), Authority::new());
    let a = Server::listen("127.0.0.1:0", Some(authority.acceptor()), ok).await;
    let (trusting, url) =
        (client(&authority.trusted_by(allowing(&a))), format!("https://{}", a.named()));
    assert_eq!(text(get(&trusting, &url).await).await, "ok");

    let wrong_name = get(&trusting, &url.replace("api.", "other.")).await;
    let wrong_root = get(&client(&stranger.trusted_by(allowing(&a))), &url).await;
    for result in [wrong_name, wrong_root] {
        assert!(failure(result, ErrorKind::Unavailable, "certificate").never_ran());
    }
    assert_eq!(a.seen().len(), 1);
}

#[tokio::test]
async fn only_the_operators_connections_show_the_client_certificate() {
    let authority = Authority::new();
    let a = Server::listen("127.0.0.1:0", Some(authority.mutual_acceptor()), ok).await;
    let network =
        allowing(&a).allow_for_tenants().with_client_certificate("client.pem", "client.key");
    let (net, url) = (net(&authority.trusted_by(network)), format!("https://{}", a.named()));
    assert_eq!(text(get(&anonymous(&net, Owner::Operator), &url).await).await, "ok");
    failure(get(&anonymous(&net, Owner::Tenant), &url).await, ErrorKind::Unavailable, "api.test");
    assert_eq!((a.accepted(), a.seen().len()), (2, 1));
}

#[test]
fn a_bad_file_is_refused_when_the_hub_is_built() {
    let authority = Authority::new();
    for (network, words) in [
        (Network::default().with_root_certificate("missing.pem"), "cannot read"),
        (Network::default().with_root_certificate("client.key"), "holds no PEM certificate"),
        (Network::default().with_client_certificate("client.pem", "client.pem"), "private key"),
    ] {
        failure(Net::new(&authority.trusted_by(network), None, None), ErrorKind::Config, words);
    }
}

#[tokio::test]
async fn plain_http_and_extra_roots_need_no_system_roots() {
    let empty = TempDir::new().unwrap();
    let path = |name| empty.path().join(name).display().to_string();
    for test in [
        "proxies::a_request_goes_straight_to_its_server",
        "tls::a_server_needs_a_trusted_root_and_its_own_name",
    ] {
        rerun(test, vec![("SSL_CERT_FILE", path("none.pem")), ("SSL_CERT_DIR", path(""))]).await;
    }
}
