//! PostgreSQL connection strings, for the store and the database connector.
//!
//! They say more than a driver reads. Nothing comes from `PG*` variables or from `.pgpass`.

mod pairs;
mod tls;

use std::net::IpAddr;
use std::num::NonZeroU16;

use self::pairs::Pairs;
pub use self::tls::{Tls, TlsMode};
use super::DatabaseUrl;
use super::database_url::{invalid, port};
use crate::Result;
use crate::auth::Secret;

const DEFAULT_PORT: u16 = 5432;
/// Hints for other clients and their poolers, which ask for nothing that changes a result.
const IGNORED: [&str; 10] = [
    "pgbouncer",
    "supa",
    "workaround",
    "pool_timeout",
    "pool_mode",
    "statement_cache_size",
    "prepareThreshold",
    "uselibpqcompat",
    "sslsni",
    "sslcompression",
];

/// What a connection string says.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Target {
    /// The servers to try, in order. There is at least one.
    pub servers: Vec<Server>,
    /// How the connection is protected.
    pub tls: Tls,
    /// `connection_limit`: the size of the pool.
    pub pool_size: Option<usize>,
    /// `schema`: the one whose tables need no prefix.
    pub schema: Option<String>,
    /// All that a driver reads, as `name='value' …`. Its `sslmode` says only whether to encrypt.
    pub keywords: Secret,
}

/// One server of a [`Target`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Server {
    /// A name, an address, or the folder of a Unix socket.
    pub host: String,
    /// `hostaddr`: what to dial in place of looking `host` up.
    pub address: Option<IpAddr>,
    /// The port.
    pub port: u16,
}

impl Target {
    /// Whether `text` has one of PostgreSQL's schemes, or the form `name=value …`.
    pub fn fits(text: &str) -> bool {
        match DatabaseUrl::scheme(text).as_deref() {
            Some(scheme) => matches!(scheme, "postgres" | "postgresql" | "cockroachdb"),
            None => text.contains('='),
        }
    }

    /// Reads either form. No error repeats a value.
    pub fn parse(text: &str) -> Result<Self> {
        let mut pairs = match (Self::fits(text), DatabaseUrl::scheme(text)) {
            (false, _) => return Err(invalid(pairs::FORMS)),
            (true, Some(_)) => pairs::from_url(text)?,
            (true, None) => pairs::from_keywords(text.trim())?,
        };
        pairs.retain(|name, value| !value.is_empty() && !asks_for_nothing(name, value));
        if !pairs.keys().flat_map(|name| name.chars()).all(|it| it.is_alphabetic() || it == '_') {
            return Err(invalid("the name of a parameter has only letters and `_`"));
        }
        let servers = servers(&pairs)?;
        let tls = Tls::take(&mut pairs, servers.iter().all(Server::is_local))?;
        let pool_size = pairs.remove("connection_limit").map(|it| it.parse::<NonZeroU16>());
        let pool_size =
            pool_size.transpose().map_err(|_| invalid("`connection_limit` is 1 to 65535"))?;
        let schema = pairs.remove("schema").or(pairs.remove("currentSchema"));
        pairs.entry("application_name".to_owned()).or_insert_with(|| "connectors".to_owned());
        let (pool_size, keywords) =
            (pool_size.map(|it| it.get().into()), pairs::to_keywords(&pairs));
        Ok(Self { servers, tls, pool_size, schema, keywords: keywords.into() })
    }
}

impl Server {
    /// Whether it is reached through a Unix socket.
    pub fn is_socket(&self) -> bool {
        self.host.starts_with('/') && self.address.is_none()
    }

    fn is_local(&self) -> bool {
        match self.address.or(self.host.parse().ok()) {
            Some(address) => address.is_loopback(),
            None => self.host == "localhost" || self.is_socket(),
        }
    }
}

fn asks_for_nothing(name: &str, value: &str) -> bool {
    IGNORED.contains(&name)
        || matches!((name, value), ("gssencmode", "disable" | "prefer") | ("sslrootcert", "system"))
        || (name == "client_encoding" && value.replace('-', "").eq_ignore_ascii_case("utf8"))
}

fn servers(pairs: &Pairs) -> Result<Vec<Server>> {
    let list = |name| pairs.get(name).map_or_else(Vec::new, |it| it.split(',').collect());
    let (hosts, addresses, ports): (Vec<&str>, _, _) =
        (list("host"), list("hostaddr"), list("port"));
    if hosts.is_empty() || hosts.contains(&"") {
        return Err(invalid("it names no host"));
    }
    if ![0, hosts.len()].contains(&addresses.len()) || ![0, 1, hosts.len()].contains(&ports.len()) {
        return Err(invalid("`port` and `hostaddr` have one entry for each host"));
    }
    let server = |(at, host): (usize, &&str)| {
        let address = addresses.get(at).map(|it| it.parse()).transpose();
        Ok(Server {
            host: (*host).to_owned(),
            address: address.map_err(|_| invalid("`hostaddr` is an IP address"))?,
            port: port(ports.get(at).or(ports.first()).unwrap_or(&""))?.unwrap_or(DEFAULT_PORT),
        })
    };
    hosts.iter().enumerate().map(server).collect()
}
