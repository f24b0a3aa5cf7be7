//! Connection strings, in the spellings of the clients that providers write them for.

use std::path::PathBuf;

use connectors_core::auth::Secret;
use connectors_core::net::{DatabaseUrl, Endpoint};
use connectors_core::{Digest, Error, Inspection, Result};
use serde_json::{Value, json};

use crate::engine::pool::DEFAULT_SIZE;

const DEFAULT_PORT: u16 = 3306;
const MAX_POOL_SIZE: usize = 1000;

/// What other clients take, and this one decides by itself.
const IGNORED: &[&str] = &[
    "allowmultiqueries",
    "allowpublickeyretrieval",
    "autoreconnect",
    "characterencoding",
    "charset",
    "collation",
    "connectiontimezone",
    "connecttimeout",
    "enabledtlsprotocols",
    "encoding",
    "interpolateparams",
    "loc",
    "parsetime",
    "pooltimeout",
    "readtimeout",
    "reconnect",
    "rewritebatchedstatements",
    "servertimezone",
    "sockettimeout",
    "timeout",
    "timezone",
    "useunicode",
    "writetimeout",
    "zerodatetimebehavior",
];

#[derive(Debug)]
pub(super) struct Address {
    pub(super) place: Place,
    pub(super) user: String,
    pub(super) password: Option<Secret>,
    pub(super) database: Option<String>,
    pub(super) tls: Tls,
    pub(super) files: Files,
    pub(super) pool_size: usize,
}

#[derive(Debug, PartialEq)]
pub(super) enum Place {
    Host(Endpoint),
    Socket(String),
}

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tls {
    Off,
    /// Whatever the server offers, where the guard has an exception. Verified elsewhere.
    Preferred,
    Unverified,
    Verified,
}

/// PEM files, which only the operator may name.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Files {
    pub(super) root: Option<PathBuf>,
    /// A certificate and its key.
    pub(super) client: Option<(PathBuf, PathBuf)>,
}

/// The parameters, as they were given.
#[derive(Default)]
struct Given {
    user: Option<String>,
    password: Option<Secret>,
    database: Option<String>,
    socket: Option<String>,
    mode: Option<Tls>,
    verifies: Option<bool>,
    root: Option<PathBuf>,
    certificate: Option<PathBuf>,
    key: Option<PathBuf>,
    pool_size: Option<usize>,
}

impl Address {
    pub(super) fn parse(url: &str) -> Result<Self> {
        let DatabaseUrl { user, password, hosts, database, parameters, .. } =
            DatabaseUrl::parse(url)?;
        let mut given = Given { user, password, database, ..Given::default() };
        // An `@` after the `?` can mean that what looks like a name is a piece of the password.
        let may_name = !parameters.iter().any(|(_, value)| value.expose().contains('@'));
        for (name, value) in &parameters {
            given.take(name, value.expose()).map_err(|fault| match may_name {
                true => invalid(&format!("the parameter `{name}` {fault}")),
                false => invalid(&format!("a parameter {fault}")),
            })?;
        }
        let place = match (given.socket.take(), hosts.as_slice()) {
            (Some(path), _) => Place::Socket(path),
            (None, [(path, _)]) if path.starts_with('/') => Place::Socket(path.clone()),
            (None, [(host, port)]) if !host.is_empty() => {
                Place::Host(Endpoint::new(host, port.unwrap_or(DEFAULT_PORT))?)
            }
            _ => return Err(invalid("name one host, as in mysql://USER:PASSWORD@HOST/DATABASE")),
        };
        let tls = given.tls(&place);
        let files = match (given.root, given.certificate, given.key) {
            (root, Some(certificate), Some(key)) => {
                Files { root, client: Some((certificate, key)) }
            }
            // To Prisma, `sslcert` alone is the issuer.
            (root, None, None) | (None, root, None) => Files { root, client: None },
            _ => return Err(invalid("`ssl-cert` and `ssl-key` go together")),
        };
        Ok(Self {
            place,
            user: given.user.ok_or_else(|| invalid("it names no user"))?,
            password: given.password,
            database: given.database,
            tls,
            files,
            pool_size: given.pool_size.unwrap_or(DEFAULT_SIZE),
        })
    }

    pub(super) fn inspect(&self) -> Inspection {
        let (place, endpoint) = match &self.place {
            Place::Host(endpoint) => (endpoint.to_string(), Some(endpoint.clone())),
            Place::Socket(path) => (path.clone(), None),
        };
        let source = Digest::of(&json!(["mysql", place, self.database, self.user]));
        let mut inspection = Inspection::new(source);
        inspection.operator_only =
            endpoint.is_none() || self.files != Files::default() || self.pool_size > DEFAULT_SIZE;
        inspection.endpoints.extend(endpoint);
        inspection.credentials.extend(self.password.clone());
        inspection
    }
}

impl Given {
    /// The fault never repeats the value.
    fn take(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        let text = || Some(value.to_owned()).filter(|it| !it.is_empty());
        let flag = || flag(value).ok_or("takes true or false");
        match plain(name).as_str() {
            "user" | "username" => self.user = text(),
            "password" => self.password = text().map(Secret::new),
            "database" | "dbname" => self.database = text(),
            "socket" | "socketpath" | "unixsocket" => self.socket = text(),
            "sslmode" | "ssl" | "tls" | "usessl" | "sslaccept" => {
                let mode = mode(value)
                    .ok_or("takes DISABLED, PREFERRED, REQUIRED, VERIFY_IDENTITY or skip-verify")?;
                self.mode = self.mode.max(Some(mode));
            }
            "requiressl" => self.mode = self.mode.max(flag()?.then_some(Tls::Verified)),
            "verifyservercertificate" | "sslverifyservercert" | "sslverifycert" => {
                self.verifies = self.verifies.max(Some(flag()?));
            }
            // To waive the name is not to waive the issuer.
            "sslverifyidentity" => self.verifies = self.verifies.max(flag()?.then_some(true)),
            "trustservercertificate" => self.verifies = self.verifies.max(Some(!flag()?)),
            "sslca" | "sslrootcert" | "serversslcert" => self.root = text().map(Into::into),
            "sslcert" => self.certificate = text().map(Into::into),
            "sslkey" => self.key = text().map(Into::into),
            "connectionlimit" | "poolmax" | "pool" => {
                let size = value.parse().ok().filter(|it| (1..=MAX_POOL_SIZE).contains(it));
                self.pool_size = Some(size.ok_or("takes a number from 1 to 1000")?);
            }
            "prefersocket"
            | "localinfile"
            | "allowloadlocalinfile"
            | "allowlocalinfile"
            | "allowallfiles" => {
                if flag()? {
                    return Err("would let the server name a local file; take it out");
                }
            }
            other if IGNORED.contains(&other) => {}
            _ => return Err("is not known; take it out"),
        }
        Ok(())
    }

    fn tls(&self, place: &Place) -> Tls {
        let is_local = match place {
            Place::Host(endpoint) => {
                let host = endpoint.host();
                host == "localhost"
                    || host.parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
            }
            Place::Socket(_) => true,
        };
        let has_files = self.root.is_some() || self.certificate.is_some();
        match (self.mode, self.verifies) {
            (Some(Tls::Off), _) => Tls::Off,
            (_, Some(true)) => Tls::Verified,
            (None | Some(Tls::Verified), Some(false)) => Tls::Unverified,
            (Some(mode), _) => mode,
            (None, None) if is_local && !has_files => Tls::Preferred,
            (None, None) => Tls::Verified,
        }
    }
}

/// `ssl-mode`, `ssl_mode` and `sslMode` are one name.
fn plain(word: &str) -> String {
    word.replace(['-', '_'], "").to_ascii_lowercase()
}

fn flag(value: &str) -> Option<bool> {
    match plain(value).as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// To MySQL's own client `REQUIRED` verifies nothing, and `VERIFY_CA` not the name. Here both do.
fn mode(value: &str) -> Option<Tls> {
    if let Ok(Value::Object(options)) = serde_json::from_str(value) {
        let trusts_all = options.get("rejectUnauthorized") == Some(&Value::Bool(false));
        return Some(if trusts_all { Tls::Unverified } else { Tls::Verified });
    }
    match plain(value).as_str() {
        "disabled" | "disable" | "none" => Some(Tls::Off),
        "preferred" | "prefer" => Some(Tls::Preferred),
        "skipverify" | "noverify" | "trust" | "acceptinvalidcerts" => Some(Tls::Unverified),
        "required" | "require" | "verifyca" | "verifyidentity" | "verifyfull" | "strict" => {
            Some(Tls::Verified)
        }
        _ => flag(value).map(|is_on| if is_on { Tls::Verified } else { Tls::Off }),
    }
}

fn invalid(reason: &str) -> Error {
    Error::config(format!("the connection string is not valid: {reason}"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn with(query: &str) -> Result<Address> {
        Address::parse(&format!("mysql://ann:canary@db.example.com/shop?{query}"))
    }

    #[test]
    fn reads_each_clients_spelling_of_tls() {
        for (query, tls) in [
            ("", Tls::Verified),
            ("ssl-mode=REQUIRED", Tls::Verified),
            ("sslMode=VERIFY_IDENTITY&serverTimezone=UTC", Tls::Verified),
            ("sslaccept=strict", Tls::Verified),
            (r#"ssl={"rejectUnauthorized":true}"#, Tls::Verified),
            ("tls=true&interpolateParams=true", Tls::Verified),
            ("useSSL=true&requireSSL=false", Tls::Verified),
            ("ssl=false&ssl_mode=verify_ca", Tls::Verified),
            ("ssl_verify_cert=true&ssl_verify_identity=false", Tls::Verified),
            ("ssl-mode=VERIFY_CA&ssl_verify_identity=false", Tls::Verified),
            (r#"ssl={"rejectUnauthorized":false}"#, Tls::Unverified),
            ("useSSL=true&verifyServerCertificate=false", Tls::Unverified),
            ("tls=skip-verify", Tls::Unverified),
            ("sslmode=prefer", Tls::Preferred),
            ("ssl-mode=DISABLED", Tls::Off),
            ("useSSL=false&allowPublicKeyRetrieval=true", Tls::Off),
        ] {
            assert_eq!(with(query).map(|it| it.tls), Ok(tls), "{query}");
        }
        for (host, tls) in [
            ("localhost", Tls::Preferred),
            ("[::1]:3307", Tls::Preferred),
            ("localhost.example.com", Tls::Verified),
        ] {
            assert_eq!(Address::parse(&format!("mariadb://ann@{host}")).map(|it| it.tls), Ok(tls));
        }
    }

    #[test]
    fn only_the_operator_names_a_socket_a_file_or_a_large_pool() {
        let is_kept = |query| with(query).map(|it| it.inspect().operator_only);
        for query in [
            "socket=/run/a",
            "unix_socket=/run/a",
            "ssl-ca=a.pem",
            "sslcert=a.pem",
            "ssl-cert=a.pem&ssl-key=b.pem",
            "connection_limit=17",
        ] {
            assert_eq!(is_kept(query), Ok(true), "{query}");
        }
        assert_eq!(is_kept("connection_limit=5&prefer_socket=false"), Ok(false));
        let socket = Address::parse("mysql://ann@%2Frun%2Fa/shop");
        assert_eq!(socket.map(|it| it.place), Ok(Place::Socket("/run/a".into())));
    }

    #[test]
    fn says_what_is_wrong_without_a_value() {
        for (result, words) in [
            (with("prefer_socket=true"), "local file"),
            (with("allowLoadLocalInfile=true"), "local file"),
            (with("ssl-mode=canary"), "`ssl-mode` takes"),
            (with("sessionVariables=canary"), "`sessionVariables` is not known"),
            (with("ssl-key=canary"), "go together"),
            (with("connection_limit=0"), "from 1"),
            (Address::parse("mysql://ann:1/x?canary=y@db.example.com"), "a parameter is not"),
            (Address::parse("mysql://ann:canary@a.example.com,b.example.com"), "one host"),
            (Address::parse("mysql://db.example.com/shop"), "no user"),
        ] {
            let message = result.err().map(|it| it.to_string()).unwrap_or_default();
            assert!(message.contains(words) && !message.contains("canary"), "{words}: {message}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_odd_password_never_moves_the_host(password in "[a-c1@:/#&é ]{1,12}") {
            let url = format!("jdbc:mysql://ann:{password}@db.example.com:3307/shop?ssl=true");
            let address = Address::parse(&url)?;
            prop_assert_eq!(address.place, Place::Host(Endpoint::new("db.example.com", 3307)?));
            prop_assert_eq!(address.password, Some(Secret::new(password)));
        }
    }
}
