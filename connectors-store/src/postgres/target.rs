//! Connection URLs, which say more than the driver reads. No error repeats a value: one is a password.

use std::net::IpAddr;
use std::num::NonZeroU16;
use std::time::Duration;

use connectors_core::{Error, ErrorKind, Result};
use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::tls::{Check, Tls};

const POOL_SIZE: usize = 10;
/// How soon a peer that vanished without a word is noticed. The driver's default is two hours.
const SILENCE: Duration = Duration::from_secs(20);
const REFUSAL: &str = "the PostgreSQL URL is not valid";

pub(super) struct Target {
    pub(super) config: Config,
    pub(super) tls: Tls,
    pub(super) pool_size: usize,
}

impl Target {
    pub(super) fn parse(url: &str) -> Result<Self> {
        let (base, query) = split(url.trim())?;
        let (mut tls, mut mode, mut pool_size) = (Tls::default(), None, POOL_SIZE);
        let mut drivers = vec![format!("keepalives_idle={}", SILENCE.as_secs())];
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) =
                pair.split_once('=').ok_or_else(|| invalid("a parameter has no `=`"))?;
            let value = percent_decode_str(value).decode_utf8_lossy().into_owned();
            match (name, value.as_str()) {
                ("sslmode", _) => mode = Some(value),
                ("ssl", "true") => mode = Some("require".to_owned()),
                ("sslrootcert", "system") => tls.roots = None,
                ("sslrootcert", _) => tls.roots = Some(value.into()),
                ("sslcert", _) => tls.certificate = Some(value.into()),
                ("sslkey", _) => tls.key = Some(value.into()),
                ("connection_limit", _) => {
                    let size = value.parse::<NonZeroU16>();
                    let size = size.map_err(|_| invalid("`connection_limit` is 1 to 65535"))?;
                    pool_size = size.get().into();
                }
                // Hints for other clients, which ask for what this one does anyway.
                ("pgbouncer" | "supa", _) | ("schema", "public") | ("gssencmode", "disable") => {}
                _ => drivers.push(pair.to_owned()),
            }
        }

        let mut config: Config = format!("{base}?{}", drivers.join("&"))
            .parse()
            .map_err(|error| Error::caused_by(ErrorKind::Config, REFUSAL, &error))?;
        if config.get_hosts().is_empty() {
            return Err(invalid("it names no host"));
        }
        let mode = mode.as_deref().unwrap_or(match is_local(&config) && tls.roots.is_none() {
            true => "prefer",
            false => "verify-full",
        });
        let (mode, check) = match mode {
            "disable" => (SslMode::Disable, Check::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, Check::Nothing),
            "no-verify" => (SslMode::Require, Check::Nothing),
            "verify-ca" if tls.roots.is_some() => (SslMode::Require, Check::Issuer),
            // Anyone can get a certificate for some name from a public issuer.
            "verify-ca" | "require" | "verify-full" => (SslMode::Require, Check::IssuerAndName),
            _ => {
                return Err(invalid(
                    "`sslmode` is disable, prefer, no-verify, verify-ca, require or verify-full",
                ));
            }
        };
        config.ssl_mode(mode);
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(SILENCE);
        }
        if config.get_application_name().is_none() {
            config.application_name("connectors");
        }
        Ok(Self { config, tls: Tls { check, ..tls }, pool_size })
    }
}

/// The URL up to its query, and the query. As for the driver, a password may hold a bare `?`.
fn split(url: &str) -> Result<(&str, &str)> {
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(invalid("it has the form postgres://USER:PASSWORD@HOST:PORT/DATABASE"));
    }
    let rest = url.split_once('@').map_or(url, |(_, rest)| rest);
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    if place.contains('@') {
        return Err(invalid("write an `@` in the user or password as %40"));
    }
    let base = url.strip_suffix(query).unwrap_or(url);
    Ok((base.strip_suffix('?').unwrap_or(base), query))
}

fn is_local(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local)
        && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

fn invalid(reason: &str) -> Error {
    Error::config(format!("{REFUSAL}: {reason}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_server_is_verified_unless_the_url_says_otherwise() {
        let verified = (SslMode::Require, Check::IssuerAndName);
        for (end, expected) in [
            ("db.example/app", verified),
            ("db.example/app?sslmode=require&channel_binding=require", verified),
            ("db.example:6543/app?pgbouncer=true&supa=base-pooler.x&schema=public", verified),
            ("db.example/app?sslmode=verify-full&sslrootcert=system", verified),
            ("db.example/app?ssl=true&options=--cluster%3Done", verified),
            ("db.example/app?sslmode=verify-ca", verified),
            ("localhost,db.example/app", verified),
            ("localhost/app?hostaddr=192.0.2.1", verified),
            ("localhost/app?sslrootcert=ca.pem", verified),
            ("db.example/app?sslmode=verify-ca&sslrootcert=a", (SslMode::Require, Check::Issuer)),
            ("db.example/app?sslmode=no-verify", (SslMode::Require, Check::Nothing)),
            ("db.example/app?sslmode=disable", (SslMode::Disable, Check::Nothing)),
            ("[::1]:5433/app", (SslMode::Prefer, Check::Nothing)),
            ("localhost", (SslMode::Prefer, Check::Nothing)),
        ] {
            let Target { config, tls, .. } =
                Target::parse(&format!("postgresql://me:p?%40/w@{end}\n")).unwrap();
            assert_eq!((config.get_ssl_mode(), tls.check), expected, "{end}");
            assert_eq!(config.get_password(), Some(b"p?@/w".as_slice()));
        }
    }

    #[test]
    fn a_refusal_says_why_and_never_shows_the_password() {
        for (url, reason) in [
            ("host=db password=canary", "postgres://USER"),
            ("postgres://me:a@canary@db/app", "%40"),
            ("postgres://me:canary@/app", "no host"),
            ("postgres://me:canary@db:port/app", "port"),
            ("postgres://me:canary@db/app?sslmode=yes", "verify-full"),
            ("postgres://me:canary@db/app?connection_limit=0", "connection_limit"),
            ("postgres://me:canary@db/app?sslmod=require", "sslmod"),
            ("postgres://me@db/app?canary", "`=`"),
        ] {
            let error = Target::parse(url).err().unwrap();
            assert_eq!(error.kind(), ErrorKind::Config);
            assert!(error.message().contains(reason), "{error}");
            assert!(!error.message().contains("canary"), "{error}");
        }
    }
}
