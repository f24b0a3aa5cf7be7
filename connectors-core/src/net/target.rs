//! The entries of `network.allow` and `network.proxy.bypass`.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use crate::{Error, Result};

/// A host, in the one spelling by which it is judged.
#[derive(Debug, Clone, Copy)]
pub(super) enum Peer<'a> {
    Name(&'a str),
    Address(IpAddr),
}

impl<'a> Peer<'a> {
    /// Reads a host as a parsed URL prints it.
    pub(super) fn new(host: &'a str) -> Self {
        match unbracketed(host).parse() {
            Ok(address) => Self::Address(address),
            Err(_) => Self::Name(host.trim_end_matches('.')),
        }
    }
}

/// Names and addresses, each on one port or on all.
#[derive(Debug)]
pub(super) struct Targets(Vec<Target>);

#[derive(Debug)]
struct Target {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Debug)]
enum Hosts {
    Name(String),
    Range(IpNet),
}

impl Targets {
    pub(super) fn parse(setting: &str, entries: &[String]) -> Result<Self> {
        let targets = entries.iter().enumerate().map(|(index, entry)| {
            Target::parse(entry.trim()).ok_or_else(|| {
                // A whole URL is the likely mistake, and it may hold a key.
                let shown = if entry.contains("://") || entry.contains('@') { "a URL".into() } else { format!("`{entry}`") };
                Error::config(format!(
                    "{setting}[{index}] is {shown}, but must be host:port, or an address or CIDR with an \
                     optional port, such as db.internal:5432, 10.0.0.0/8 or [::1]:8080"
                ))
            })
        });
        targets.collect::<Result<_>>().map(Self)
    }

    /// With no `port`, only entries that cover every port count.
    pub(super) fn contain(&self, peer: Peer<'_>, port: Option<u16>) -> bool {
        let mut on_port =
            self.0.iter().filter(|target| target.port.is_none() || target.port == port);
        on_port.any(|target| match (&target.hosts, peer) {
            (Hosts::Name(name), Peer::Name(peer)) => name.eq_ignore_ascii_case(peer),
            (Hosts::Range(range), Peer::Address(peer)) => range.contains(&peer.to_canonical()),
            _ => false,
        })
    }

    pub(super) fn contain_url(&self, url: &Url) -> bool {
        url.host_str()
            .is_some_and(|host| self.contain(Peer::new(host), url.port_or_known_default()))
    }

    pub(super) fn name_port(&self, port: u16) -> bool {
        self.0.iter().any(|target| target.port == Some(port))
    }
}

impl Target {
    fn parse(entry: &str) -> Option<Self> {
        if let Some(range) = range(entry) {
            return Some(Self { hosts: Hosts::Range(range), port: None });
        }
        let (host, port) = entry.rsplit_once(':')?;
        let port = port.parse().ok().filter(|port| *port != 0)?;
        let hosts = range(host).map(Hosts::Range).or_else(|| match Host::parse(host) {
            Ok(Host::Domain(name)) if !name.contains('*') => {
                Some(Hosts::Name(name.trim_end_matches('.').to_owned()))
            }
            _ => None,
        })?;
        Some(Self { hosts, port: Some(port) })
    }
}

fn range(text: &str) -> Option<IpNet> {
    let text = unbracketed(text);
    text.parse().ok().or_else(|| Some(text.parse::<IpAddr>().ok()?.to_canonical().into()))
}

fn unbracketed(host: &str) -> &str {
    host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host)
}
