//! Connection strings, TLS and the guard. Every name here leads to the server that the script started.

use std::io;
use std::net::{IpAddr, Ipv4Addr, TcpListener};

use connectors::net::Resolver;
use connectors::prelude::*;
use connectors::store::{Key, Keys};
use connectors::{HubBuilder, Result, async_trait};
use serde_json::{Value, json};

use super::{Postgres, file, network, password, port};
use crate::support::{assert_fails, done};

const TLS: &str = "CREATE VIEW tls AS SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid(); GRANT SELECT ON tls TO public";

#[derive(Debug)]
struct Loopback;

#[async_trait]
impl Resolver for Loopback {
    async fn resolve(&self, _name: &str) -> io::Result<Vec<IpAddr>> {
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    }
}

fn hub(network: Network) -> HubBuilder {
    let hub = Hub::builder().network(network).resolver(Loopback).factories(connectors::factories());
    hub.keyring(Keys::new(Key::generate().unwrap()))
}

/// As data, so that all connections of a hub share one factory, and so one pool for each string.
fn connection(url: &str) -> Connection {
    let database = json!({ "url": url, "tables": { "tls": { "allow": ["read"] } } });
    serde_json::from_value(json!({ "label": "Own", "database": database })).unwrap()
}

fn admin() -> Caller {
    Caller::new("acme", "agent", "ada").with_role(Role::Admin)
}

fn named() -> Network {
    network().allow(format!("localhost:{}", port()))
}

async fn is_encrypted(hub: &Hub, slug: &str) -> Result<bool> {
    hub.view(&admin(), slug).await?;
    let call =
        ToolCall::new(format!("{slug}__graphql_execute"), json!({ "query": "{ tls { ssl } }" }));
    let text = done(hub.toolset(admin()).await?.call(call).await).to_text();
    Ok(serde_json::from_str::<Value>(&text).unwrap()["data"]["tls"][0]["ssl"].as_bool().unwrap())
}

async fn as_operator(network: Network, url: &str) -> Result<bool> {
    is_encrypted(&hub(network).add("db", connection(url)).build()?, "db").await
}

async fn as_tenant(hub: &Hub, url: &str) -> Result<bool> {
    let own = connection(url).with_access(Access::SharedLocked);
    is_encrypted(hub, &hub.connections().create(&admin(), own).await?.slug).await
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn tls_is_verified_against_the_name() {
    let db = Postgres::with(TLS);
    let url = |host, parameters| db.url_as(&format!("postgres:{}@{host}", password()), parameters);
    let trusting = || named().with_root_certificate(file("ca.pem"));
    let roots = format!("sslmode=verify-ca&sslrootcert={}", file("ca.pem"));
    for (host, parameters, is_tls) in [
        ("localhost", "sslmode=require&channel_binding=require", true),
        ("localhost", "sslmode=verify-full&sslnegotiation=direct&hostaddr=127.0.0.1", true),
        ("db.example.com", roots.as_str(), true),
        ("db.example.com", "sslmode=no-verify", true),
        ("db.example.com", "sslmode=disable", false),
        ("127.0.0.1", "", true),
    ] {
        assert_eq!(
            as_operator(trusting(), &url(host, parameters)).await,
            Ok(is_tls),
            "{parameters}"
        );
    }
    let misnamed = as_operator(trusting(), &url("db.example.com", "")).await;
    assert_fails(misnamed, ErrorKind::Config, &["not valid for name"]);
    let unknown = as_operator(named(), &url("localhost", "sslmode=require")).await;
    assert_fails(unknown, ErrorKind::Config, &["network.root_certificates"]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn only_the_operators_connections_show_the_client_certificate() {
    let db = Postgres::with(&format!("{TLS}; CREATE ROLE certified LOGIN"));
    let network = named().allow_for_tenants().with_root_certificate(file("ca.pem"));
    let network = network.with_client_certificate(file("client.pem"), file("client.key"));
    let url = db.url_as("certified@localhost", "sslmode=require");
    let hub = hub(network).add("db", connection(&url)).build().unwrap();
    assert_eq!(is_encrypted(&hub, "db").await, Ok(true));
    assert_fails(as_tenant(&hub, &url).await, ErrorKind::Unauthorized, &["client certificate"]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_tenant_never_gets_a_socket_that_the_operators_exception_opened() {
    let db = Postgres::with(TLS);
    let url = db.url_as(&format!("postgres:{}@db.example.com", password()), "sslmode=disable");
    let strict = hub(network()).add("db", connection(&url)).build().unwrap();
    assert_eq!(is_encrypted(&strict, "db").await, Ok(false));
    assert_fails(as_tenant(&strict, &url).await, ErrorKind::Blocked, &["allow_for_tenants"]);
    let generous = hub(network().allow_for_tenants()).build().unwrap();
    assert_eq!(as_tenant(&generous, &url).await, Ok(false));
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn the_guard_judges_every_way_to_name_a_server() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    silent.set_nonblocking(true).unwrap();
    let (other, db) = (silent.local_addr().unwrap().port(), Postgres::with(TLS));
    for url in [
        format!("postgres://me@127.0.0.1:{other}/db"),
        format!("postgres://me@2130706433:{other}/db"),
        format!("postgres://me@[::ffff:127.0.0.1]:{other}/db"),
        format!("postgres://me@db.example.com:{other}/db"),
        format!("postgres://me@db.example.com:{other}/db?hostaddr=127.0.0.1"),
        format!("postgres://me@127.0.0.1:{},127.0.0.1:{other}/db", port()),
        format!("user=me host=localhost port={other}"),
        db.url_with(&format!("port={other}")),
    ] {
        assert_fails(as_operator(network(), &url).await, ErrorKind::Blocked, &["network.allow"]);
    }
    assert_eq!(silent.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);

    let hub = hub(network().allow_for_tenants()).build().unwrap();
    let folder = tempfile::tempdir().unwrap();
    for parameters in [
        format!("host={}", folder.path().display()),
        format!("sslrootcert={}", file("ca.pem")),
        "connection_limit=17".to_owned(),
    ] {
        assert_fails(as_tenant(&hub, &db.url_with(&parameters)).await, ErrorKind::Denied, &[]);
    }
    assert_eq!(as_tenant(&hub, &db.url_with("sslrootcert=system")).await, Ok(true));
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn takes_strings_as_providers_write_them() {
    let db =
        Postgres::with(&format!("{TLS}; CREATE ROLE \"me@there\" LOGIN PASSWORD 'p@ss/w:r#d'' %'"));
    let (name, port) = (&db.name, port());
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let network = || network().allow(format!("127.0.0.1:{closed}"));
    let encoded = "p%40ss%2Fw%3Ar%23d'%20%25";
    for url in [
        db.url_as("me@there:p@ss/w:r#d' %@127.0.0.1", "pgbouncer=true&connect_timeout=9"),
        format!(
            "postgresql+psycopg://me%40there:{encoded}@127.0.0.1:{closed},127.0.0.1:{port}/{name}"
        ),
        format!("jdbc:postgresql://127.0.0.1:{port}/{name}?user=me@there&password={encoded}"),
        format!(
            r"host=127.0.0.1 port = {port} dbname={name} user=me@there password='p@ss/w:r#d\' %'"
        ),
        db.url_with("target_session_attrs=read-write"),
    ] {
        assert_eq!(as_operator(network(), &url).await, Ok(true), "{url}");
    }
    for (url, kind, words) in [
        (db.url_as("postgres:canary@127.0.0.1", ""), ErrorKind::Unauthorized, "password"),
        (
            db.url_as("postgres:canary@127.0.0.1", "user=canary"),
            ErrorKind::Unauthorized,
            "password",
        ),
        (db.url_as("postgres@127.0.0.1", ""), ErrorKind::Unauthorized, "password missing"),
        (db.url_as("127.0.0.1", ""), ErrorKind::Config, "no user"),
        (db.url_with("dbname=nowhere"), ErrorKind::Config, "nowhere"),
        (db.url_with("sslmod=require"), ErrorKind::Config, "sslmod"),
        (db.url_with("target_session_attrs=read-only"), ErrorKind::Unavailable, "target_session"),
    ] {
        let error = as_operator(network(), &url).await.unwrap_err();
        assert!(!format!("{error:?}").contains("canary"), "{error}");
        assert_fails(Err::<(), _>(error), kind, &[words]);
    }
}
