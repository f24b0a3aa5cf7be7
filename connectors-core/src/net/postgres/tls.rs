//! TLS to the server.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{
    WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::{self, PemObject as _};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::Verifier;

use super::pairs::Pairs;
use crate::net::Certificates;
use crate::net::database_url::invalid;
use crate::{Error, ErrorKind, Result};

/// What the server has to prove.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TlsMode {
    /// Nothing, and nothing is encrypted.
    Disable,
    /// Nothing. The connection is encrypted if the server can.
    Prefer,
    /// Nothing, but the connection is encrypted.
    NoVerify,
    /// That an issuer in `sslrootcert` signed its certificate.
    VerifyIssuer,
    /// That a trusted issuer signed a certificate for its name.
    VerifyName,
}

/// How a connection is protected.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tls {
    /// What the server has to prove.
    pub mode: TlsMode,
    /// The issuers to trust, in place of all others.
    roots: Option<PathBuf>,
    /// A certificate and its key.
    client: Option<(PathBuf, PathBuf)>,
}

impl Tls {
    /// Takes its settings out, and leaves an `sslmode` that a driver knows.
    pub(super) fn take(pairs: &mut Pairs, is_local: bool) -> Result<Self> {
        let mut file = |name| pairs.remove(name).map(PathBuf::from);
        let (roots, chain, key) = (file("sslrootcert"), file("sslcert"), file("sslkey"));
        if chain.is_some() != key.is_some() {
            return Err(invalid("`sslcert` and `sslkey` go together"));
        }
        let mode = match pairs.remove("sslmode").or(pairs.remove("ssl")).as_deref() {
            None if is_local && roots.is_none() => TlsMode::Prefer,
            Some("disable" | "false") => TlsMode::Disable,
            Some("allow" | "prefer") => TlsMode::Prefer,
            Some("no-verify") => TlsMode::NoVerify,
            Some("verify-ca") if roots.is_some() => TlsMode::VerifyIssuer,
            // Anyone can get a certificate for some name from a public issuer.
            None | Some("verify-ca" | "true" | "require" | "verify-full") => TlsMode::VerifyName,
            Some(_) => {
                return Err(invalid(
                    "`sslmode` is disable, prefer, no-verify, verify-ca, require or verify-full",
                ));
            }
        };
        let drivers = match mode {
            TlsMode::Disable => "disable",
            TlsMode::Prefer => "prefer",
            _ => "require",
        };
        pairs.insert("sslmode".to_owned(), drivers.to_owned());
        Ok(Self { mode, roots, client: chain.zip(key) })
    }

    /// Whether it reads files of this machine.
    pub fn names_files(&self) -> bool {
        self.roots.is_some() || self.client.is_some()
    }

    /// Reads certificates from disk. The files that the connection string names win over the `operators`.
    pub fn client_config(&self, operators: &Certificates) -> Result<ClientConfig> {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider));
        let builder = builder.with_safe_default_protocol_versions().map_err(unusable)?;
        let builder = match (self.mode, self.roots.as_deref().map(roots).transpose()?) {
            (TlsMode::VerifyName, Some(roots)) => builder.with_root_certificates(roots),
            (TlsMode::VerifyIssuer | TlsMode::VerifyName, None) => {
                let extra = in_pem(&operators.roots.join(&b'\n'))?;
                let verifier = Verifier::new_with_extra_roots(extra, provider).map_err(unusable)?;
                builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
            }
            (mode, roots) => {
                let verifier =
                    AnyName { roots: roots.filter(|_| mode == TlsMode::VerifyIssuer), algorithms };
                builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
            }
        };
        let mut config = match (&self.client, &operators.client) {
            (None, None) => builder.with_no_client_auth(),
            (Some((chain, key)), _) => {
                let key = PrivateKeyDer::from_pem_file(key).map_err(|it| unreadable(key, &it))?;
                builder.with_client_auth_cert(certificates(chain)?, key).map_err(unusable)?
            }
            (None, Some(pem)) => {
                let key = PrivateKeyDer::from_pem_slice(pem).map_err(unusable)?;
                builder.with_client_auth_cert(in_pem(pem)?, key).map_err(unusable)?
            }
        };
        // `sslnegotiation=direct` needs it.
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(config)
    }
}

fn roots(file: &Path) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    certificates(file)?.into_iter().try_for_each(|root| roots.add(root)).map_err(unusable)?;
    Ok(roots)
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(unreadable(file, &pem::Error::NoItemsFound)),
        found => found.map_err(|error| unreadable(file, &error)),
    }
}

fn in_pem(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().map_err(unusable)
}

fn unreadable(file: &Path, cause: &pem::Error) -> Error {
    Error::config(format!("cannot read {} as PEM: {cause}", file.display()))
}

fn unusable(cause: impl std::error::Error) -> Error {
    Error::caused_by(ErrorKind::Config, "cannot set up TLS to PostgreSQL", &cause)
}

/// Takes a certificate for any name: from one of `roots` or, without them, from anyone.
#[derive(Debug)]
struct AnyName {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let (parsed, all) = (ParsedCertificate::try_from(certificate)?, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain, now, all)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
