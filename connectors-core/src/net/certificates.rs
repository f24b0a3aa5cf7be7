//! The operator's PEM files, read once.

use std::fmt;
use std::path::Path;

use super::{ClientCertificate, Network};
use crate::{Error, Result};

/// The operator's certificates, as PEM.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Certificates {
    /// Bundles of issuers to trust, besides the system's.
    pub roots: Vec<Vec<u8>>,
    /// The chain to show to a server that asks, and its private key.
    pub client: Option<Vec<u8>>,
}

impl Certificates {
    pub(super) fn read(network: &Network) -> Result<Self> {
        let roots = network.root_certificates.iter().map(|file| read("root_certificates", file));
        let client = |ClientCertificate { certificate, key }: &ClientCertificate| {
            let mut pem = read("client_certificate.certificate", certificate)?;
            if key != certificate {
                pem.push(b'\n');
                pem.extend(read("client_certificate.key", key)?);
            }
            Ok::<_, Error>(pem)
        };
        Ok(Self {
            roots: roots.collect::<Result<_>>()?,
            client: network.client_certificate.as_ref().map(client).transpose()?,
        })
    }
}

impl fmt::Debug for Certificates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Certificates").finish_non_exhaustive()
    }
}

fn read(setting: &str, file: &Path) -> Result<Vec<u8>> {
    std::fs::read(file).map_err(|error| {
        Error::config(format!("network.{setting}: cannot read {}: {error}", file.display()))
    })
}
