//! Opening a connection: the guard, the socket, TLS and the password.

use std::io;
use std::path::Path;
use std::time::Duration;

use connectors_core::auth::Secret;
use connectors_core::net::postgres::{Server, Target, TlsMode};
use connectors_core::net::{Destination, Endpoint};
use connectors_core::{
    Context, Digest, Error, ErrorKind, Inspection, Result, async_trait, blocking,
};
use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::dialect::Variant;
use super::errors::not_connected;
use super::socket::{Address, Allowance, Patient, Socket};
use crate::engine::pool::{DEFAULT_SIZE, Driver};

/// How long a silent address is given while there is another to try.
const TURN: Duration = Duration::from_secs(3);
/// How long a connection that was dropped has to say goodbye.
const LINGER: Duration = Duration::from_secs(1);

pub(super) struct Dialler {
    pub(super) target: Target,
    config: Config,
    /// What the guard judges of each server. A Unix socket has none.
    endpoints: Vec<Option<Endpoint>>,
}

pub(super) struct Connection {
    pub(super) client: Client,
    pub(super) variant: Variant,
    pub(super) allowance: Allowance,
    /// What each transaction sets, so that ranges and intervals read alike on every server.
    pub(super) styles: String,
    way: Way,
    /// Dropping it ends the task that has the socket.
    _is_wanted: oneshot::Sender<()>,
}

/// One way to reach a server.
#[derive(Clone)]
struct Way {
    address: Address,
    name: String,
    mode: SslMode,
    tls: MakeRustlsConnect,
}

impl Dialler {
    pub(super) fn new(url: &str) -> Result<Self> {
        let target = Target::parse(url)?;
        let config: Config = target.keywords.expose().parse().map_err(|cause| {
            Error::caused_by(ErrorKind::Config, "the connection string is not valid", &cause)
        })?;
        // The driver would take the name of this process's user.
        if config.get_user().is_none() {
            return Err(Error::config("the connection string is not valid: it names no user"));
        }
        let endpoint = |server: &Server| {
            let host = server.address.map_or_else(|| server.host.clone(), |it| it.to_string());
            (!server.is_socket()).then(|| Endpoint::new(&host, server.port)).transpose()
        };
        let endpoints = target.servers.iter().map(endpoint).collect::<Result<_>>()?;
        Ok(Self { target, config, endpoints })
    }

    pub(super) fn inspect(&self) -> Inspection {
        let Self { target, config, endpoints } = self;
        let servers = Vec::from_iter(target.servers.iter().map(|it| (&it.host, it.port)));
        // Poolers and providers pick the database by the user's name or by `options`.
        let (database, user) = (config.get_dbname(), config.get_user());
        let source = json!([servers, database, user, config.get_options(), target.schema]);
        let mut inspection = Inspection::new(Digest::of(&source));
        inspection.endpoints.extend(endpoints.iter().flatten().cloned());
        let password = config.get_password().map(|it| Secret::new(String::from_utf8_lossy(it)));
        inspection.credentials.extend(password);
        inspection.operator_only = endpoints.contains(&None)
            || target.tls.names_files()
            || target.pool_size > Some(DEFAULT_SIZE);
        inspection
    }

    async fn ways(&self, cx: &Context, server: &Server, to: Option<&Endpoint>) -> Result<Vec<Way>> {
        let (sockets, mut tls) = (cx.sockets(), self.target.tls.clone());
        let mut mode = self.config.get_ssl_mode();
        let addresses = if let Some(endpoint) = to {
            let Destination { addresses, is_excepted, .. } = sockets.resolve(endpoint).await?;
            if !is_excepted {
                tls.mode =
                    without_exception(tls.mode).ok_or_else(|| sockets.needs_tls(endpoint))?;
                mode = SslMode::Require;
            }
            addresses.into_iter().map(|it| Address::Tcp((it, server.port).into())).collect()
        } else {
            (tls.mode, mode) = (TlsMode::Disable, SslMode::Disable);
            vec![Address::Unix(Path::new(&server.host).join(format!(".s.PGSQL.{}", server.port)))]
        };
        let tls = blocking(move || tls.client_config(&sockets.certificates())).await?;
        let (name, tls) = (server.host.clone(), MakeRustlsConnect::new(tls));
        let way = |address| Way { address, name: name.clone(), mode, tls: tls.clone() };
        Ok(addresses.into_iter().map(way).collect())
    }

    async fn open(&self, mut way: Way, is_last: bool) -> Result<Connection> {
        let patience = self.config.get_connect_timeout().copied();
        let patience = patience.unwrap_or(if is_last { Duration::MAX } else { TURN });
        let socket = timeout(patience, way.address.dial()).await.map_err(io::Error::from).flatten();
        let socket = socket.map_err(|it| Error::new(ErrorKind::Unavailable, it.to_string()))?;
        let (allowance, mut config) = (socket.allowance.clone(), self.config.clone());
        let opened = config.ssl_mode(way.mode).connect_raw(socket, way.handshake()).await;
        let (client, connection) = opened.map_err(not_connected)?;

        let variant = match connection.parameter("crdb_version") {
            Some(_) => Variant::Cockroach,
            None => Variant::Postgres,
        };
        let restyle = |(name, style): (&str, &str)| {
            let differs = !connection.parameter(name)?.starts_with(style);
            differs.then(|| format!("; SET LOCAL {name} = '{style}'"))
        };
        let styles = [("DateStyle", "ISO"), ("IntervalStyle", "postgres")];
        let styles = styles.into_iter().filter_map(restyle).collect();
        let (_is_wanted, unwanted) = oneshot::channel();
        tokio::spawn(async move {
            let given_up = async {
                let _ = unwanted.await;
                sleep(LINGER).await;
            };
            tokio::select! { _ = connection => {}, () = given_up => {} }
        });
        self.check_role(&client).await?;
        Ok(Connection { client, variant, allowance, styles, way, _is_wanted })
    }

    /// `target_session_attrs`, by which a list of hosts leads to the primary or to a standby.
    async fn check_role(&self, client: &Client) -> Result<()> {
        let wanted = match self.config.get_target_session_attrs() {
            TargetSessionAttrs::ReadWrite => "off",
            TargetSessionAttrs::ReadOnly => "on",
            _ => return Ok(()),
        };
        let shown = client.query_typed_one("SHOW transaction_read_only", &[]).await;
        match shown.and_then(|row| row.try_get::<_, String>(0)).map_err(not_connected)? == wanted {
            true => Ok(()),
            false => {
                Err(Error::new(ErrorKind::Unavailable, "it does not fit target_session_attrs"))
            }
        }
    }
}

#[async_trait]
impl Driver for Dialler {
    type Connection = Connection;

    async fn connect(&self, cx: &Context) -> Result<Connection> {
        let mut failure = Error::config("the connection string names no host");
        let mut servers = self.target.servers.iter().zip(&self.endpoints);
        while let Some((server, endpoint)) = servers.next() {
            let place = format!("{}:{}", server.host, server.port);
            cx.trace(|| format!("connecting to {place}"));
            let mut ways = match self.ways(cx, server, endpoint.as_ref()).await {
                Err(error) if error.kind() == ErrorKind::Unavailable => {
                    failure = error;
                    continue;
                }
                ways => ways?.into_iter(),
            };
            while let Some(way) = ways.next() {
                failure = match self.open(way, ways.len() + servers.len() == 0).await {
                    Ok(connection) => return Ok(connection),
                    Err(it) => it.map_message(|why| format!("cannot connect to {place}: {why}")),
                };
                if failure.kind() != ErrorKind::Unavailable {
                    return Err(failure);
                }
            }
        }
        Err(failure)
    }

    fn is_closed(connection: &Connection) -> bool {
        connection.client.is_closed()
    }
}

impl Connection {
    /// Asks the server, over another socket, to stop the running statement.
    pub(super) async fn cancel(&self) {
        let mut way = self.way.clone();
        let request = async {
            let socket = way.address.dial().await.ok()?;
            let token = self.client.cancel_token();
            token.cancel_query_raw(socket, Patient(way.handshake())).await.ok()
        };
        // If it fails, `statement_timeout` still ends the statement.
        let _ = timeout(TURN, request).await;
    }
}

impl Way {
    fn handshake(&mut self) -> <MakeRustlsConnect as MakeTlsConnect<Socket>>::TlsConnect {
        let Ok(handshake) = MakeTlsConnect::<Socket>::make_tls_connect(&mut self.tls, &self.name);
        handshake
    }
}

/// The mode for a server that no exception covers, if the connection string allows a verified one.
fn without_exception(mode: TlsMode) -> Option<TlsMode> {
    match mode {
        TlsMode::Prefer | TlsMode::VerifyName => Some(TlsMode::VerifyName),
        TlsMode::VerifyIssuer => Some(mode),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only a public server is allowed without an exception, and no test may dial one.
    #[test]
    fn a_public_server_is_always_verified() {
        let modes = [TlsMode::Disable, TlsMode::NoVerify, TlsMode::Prefer];
        assert_eq!(modes.map(without_exception), [None, None, Some(TlsMode::VerifyName)]);
    }
}
