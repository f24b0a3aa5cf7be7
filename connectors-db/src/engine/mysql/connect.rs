//! Opening a connection: the guard, TLS, and a session in which nothing depends on the server's defaults.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use connectors_core::net::Certificates;
use connectors_core::{Context, Error, ErrorKind, Limits, Result, async_trait};
use futures_util::FutureExt;
use mysql_async::prelude::Queryable;
use mysql_async::{ClientIdentity, Conn, DriverError, Opts, OptsBuilder, SslOpts};
use rustls::crypto::{CryptoProvider, aws_lc_rs};

use super::address::{Address, Place, Tls};
use super::dialect::Flavor;
use super::errors::{garbled, unreachable};
use crate::engine::pool::Driver;

/// Without a strict mode, a value that does not fit is cut and stored.
const SESSION: &str = "SELECT VERSION();
    SET NAMES utf8mb4, time_zone = '+00:00', completion_type = 'NO_CHAIN',
        sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ERROR_FOR_DIVISION_BY_ZERO';
    SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY";

pub(super) struct Connection {
    pub(super) conn: Conn,
    pub(super) flavor: Flavor,
    /// What the session was last set to. Nothing, while it is new.
    pub(super) settings: Option<Settings>,
    /// Whether the server has yet to finish its answer.
    pub(super) is_busy: bool,
}

/// The part of a session that differs from call to call.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Settings {
    pub(super) timeout: Duration,
    pub(super) autocommit: bool,
}

#[async_trait]
impl Driver for Address {
    type Connection = Connection;

    async fn connect(&self, cx: &Context) -> Result<Connection> {
        let conn = self.dial(cx).await?;
        let mut connection =
            Connection { conn, flavor: Flavor::MySql, settings: None, is_busy: true };
        let version = contained(connection.prepare_session()).await.map_err(unreachable)?;
        (connection.flavor, connection.is_busy) = (Flavor::of(&version)?, false);
        cx.trace(|| format!("signed in to {:?}", connection.flavor));
        Ok(connection)
    }

    fn is_closed(connection: &Connection) -> bool {
        connection.conn.is_disconnected()
    }
}

impl Address {
    async fn dial(&self, cx: &Context) -> Result<Conn> {
        let options = OptsBuilder::default()
            .user(Some(&self.user))
            .pass(self.password.as_ref().map(|it| it.expose()))
            .db_name(self.database.as_ref())
            // Otherwise the driver moves to a socket that the server names.
            .prefer_socket(false)
            .client_found_rows(true)
            .stmt_cache_size(64)
            .tcp_keepalive(Some(Duration::from_secs(30)))
            .max_allowed_packet(Some(max_packet(cx.limits())))
            // Only the driver's own pool uses it. Giving it saves a query.
            .wait_timeout(Some(0));
        let endpoint = match &self.place {
            Place::Socket(path) => {
                return open(options.socket(Some(path))).await.map_err(unreachable);
            }
            Place::Host(endpoint) => endpoint,
        };
        let sockets = cx.sockets();
        let destination = sockets.resolve(endpoint).await?;
        let tls = match self.tls {
            tls if destination.is_excepted => tls,
            Tls::Preferred | Tls::Verified => Tls::Verified,
            Tls::Off | Tls::Unverified => return Err(sockets.needs_tls(endpoint)),
        };
        cx.trace(|| format!("connecting to {endpoint}"));
        let plain = options
            .ip_or_hostname(endpoint.host())
            .tcp_port(endpoint.port())
            .resolved_ips(Some(destination.addresses));
        if tls == Tls::Off {
            return open(plain).await.map_err(unreachable);
        }
        let is_verified = tls == Tls::Verified;
        let ssl = self.ssl(sockets.certificates()).with_danger_accept_invalid_certs(!is_verified);
        // Sign-in by a cloud's token, or by LDAP, sends the password as it is.
        match open(plain.clone().ssl_opts(ssl).enable_cleartext_plugin(is_verified)).await {
            Err(mysql_async::Error::Driver(DriverError::NoClientSslFlagFromServer))
                if tls == Tls::Preferred =>
            {
                open(plain).await
            }
            result => result,
        }
        .map_err(unreachable)
    }

    fn ssl(&self, Certificates { roots, client, .. }: Certificates) -> SslOpts {
        // The driver takes the process's provider, and panics if a build has two and none was chosen.
        if CryptoProvider::get_default().is_none() {
            let _ = aws_lc_rs::default_provider().install_default();
        }
        let named = self.files.client.clone();
        let identity = named.map(|(chain, key)| ClientIdentity::new(chain.into(), key.into()));
        let shared = || client.map(|pem| ClientIdentity::new(pem.clone().into(), pem.into()));
        let ssl = SslOpts::default().with_client_identity(identity.or_else(shared));
        match self.files.root.clone() {
            Some(file) => ssl.with_root_certs(vec![file.into()]).with_disable_built_in_roots(true),
            None => ssl.with_root_certs(roots.into_iter().map(Into::into).collect()),
        }
    }
}

impl Connection {
    /// Gives the server's version. The one in the greeting may be a proxy's.
    async fn prepare_session(&mut self) -> mysql_async::Result<String> {
        let mut answer = self.conn.query_iter(SESSION).await?;
        let version = answer.next().await?.and_then(|mut row| row.take_opt(0)?.ok());
        answer.drop_result().await.map(|()| version.unwrap_or_default())
    }

    /// Whether the largest row that it takes suits these limits. That is fixed when it is opened.
    pub(super) fn suits(&self, limits: &Limits) -> bool {
        self.conn.opts().max_allowed_packet() >= Some(max_packet(limits))
    }

    /// The server would not notice a closed socket before the statement ends.
    pub(super) async fn stop_statement(&mut self) -> Result<()> {
        let (options, id) = (self.conn.opts().clone(), self.conn.id());
        let mut other = open(options).await.map_err(unreachable)?;
        contained(other.query_drop(format!("KILL QUERY {id}"))).await.map_err(unreachable)
    }
}

impl Drop for Connection {
    /// The driver would read the rest of the answer, however long, unless a command was cut short.
    fn drop(&mut self) {
        if self.is_busy && !self.conn.is_disconnected() {
            let _ = contained(self.conn.ping()).now_or_never();
        }
    }
}

/// Bytes are sent as hex, and a small limit must still let a statement through.
fn max_packet(limits: &Limits) -> usize {
    limits.max_message_bytes.saturating_mul(2).saturating_add(1 << 20).min(1 << 30)
}

async fn open(options: impl Into<Opts>) -> mysql_async::Result<Conn> {
    contained(Conn::new(options)).await
}

/// The driver panics on some packets that break the protocol, and a tenant chooses the server.
pub(super) async fn contained<T>(
    work: impl Future<Output = mysql_async::Result<T>>,
) -> mysql_async::Result<T> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err(garbled()))
}

impl Flavor {
    /// Older servers lack window functions, or `RETURNING`.
    fn of(version: &str) -> Result<Self> {
        let mut numbers = version.split(['.', '-']).map(|it| it.parse::<u16>().unwrap_or_default());
        let release = [(); 3].map(|()| numbers.next().unwrap_or_default());
        match version.contains("MariaDB") {
            true if release >= [10, 5, 0] => Ok(Self::MariaDb),
            false if release >= [8, 0, 17] => Ok(Self::MySql),
            _ => {
                let message = "the server is too old: it takes MySQL 8.0.17 or MariaDB 10.5";
                Err(Error::new(ErrorKind::Config, message))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_a_server_by_its_version() {
        for (version, flavor) in [
            ("8.0.40-Vitess", Some(Flavor::MySql)),
            ("9.6.0", Some(Flavor::MySql)),
            ("10.11.19-MariaDB-0+deb12u1", Some(Flavor::MariaDb)),
            ("10.4.34-MariaDB", None),
            ("5.7.44-log", None),
            ("", None),
        ] {
            assert_eq!(Flavor::of(version).ok(), flavor, "{version}");
        }
    }
}
