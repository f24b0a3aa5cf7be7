//! The guard, TLS and signing in.

use std::io;
use std::net::{IpAddr, Ipv4Addr};

use connectors::net::Resolver;
use connectors::store::{Key, Keys};
use tokio::net::TcpListener;

use super::*;
use crate::support::assert_fails;

on_both!(
    verifies_the_issuer_and_the_name,
    shows_a_client_certificate,
    a_server_without_tls_is_used_only_if_that_is_allowed,
    dials_only_what_the_guard_allows,
    only_the_operator_reaches_the_socket,
    a_refused_sign_in_says_why,
);

/// Gives loopback for every name.
#[derive(Debug)]
struct Loopback;

#[async_trait]
impl Resolver for Loopback {
    async fn resolve(&self, _name: &str) -> io::Result<Vec<IpAddr>> {
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    }
}

/// Connects as the operator's connection, and gives the reason if that fails.
pub(super) async fn connect(url: String, network: Network) -> Result<Hub> {
    let hub =
        Hub::builder().network(network).resolver(Loopback).add("db", Database::new(url)).build()?;
    in_time("the connection", hub.view(&Caller::local(), "db")).await?;
    Ok(hub)
}

fn allowing(space: &Space, host: &str) -> Network {
    Network::default().allow(format!("{host}:{}", space.server.port()))
}

async fn verifies_the_issuer_and_the_name(server: Server) {
    let space = server.fresh().await;
    space.run(&format!("ALTER USER {} REQUIRE SSL", space.name)).await;
    let issuer = format!("?ssl-ca={}", file("ca.pem"));
    for (host, query, trusts, fault) in [
        ("localhost", "?ssl-mode=REQUIRED", true, None),
        ("localhost", issuer.as_str(), false, None),
        ("localhost", "", false, None),
        ("db.example.com", "?tls=skip-verify", false, None),
        ("localhost", "?ssl-mode=REQUIRED", false, Some("UnknownIssuer")),
        ("db.example.com", "", true, Some("not valid for name")),
        ("db.example.com", "?sslaccept=strict", true, Some("not valid for name")),
        ("localhost", "?ssl-mode=DISABLED", true, Some("refused the user")),
    ] {
        let mut network = allowing(&space, host);
        if trusts {
            network = network.with_root_certificate(file("ca.pem"));
        }
        match (connect(space.url_at(host, query), network).await, fault) {
            (Ok(_), None) => {}
            (Err(error), Some(fault)) if error.message().contains(fault) => {}
            (result, _) => panic!("{host}{query}: {:?}", result.err()),
        }
    }
}

async fn shows_a_client_certificate(server: Server) {
    let space = server.fresh().await;
    space.run(&format!("ALTER USER {} REQUIRE X509", space.name)).await;
    let network = || allowing(&space, "localhost").with_root_certificate(file("ca.pem"));
    let (chain, key) = (file("client.pem"), file("client.key"));
    let url = || space.url_at("localhost", "?ssl=true");
    assert_fails(connect(url(), network()).await, ErrorKind::Unauthorized, &[]);
    connect(format!("{}&ssl-cert={chain}&ssl-key={key}", url()), network()).await.unwrap();
    connect(url(), network().with_client_certificate(chain, key)).await.unwrap();
}

async fn a_server_without_tls_is_used_only_if_that_is_allowed(server: Server) {
    let space = server.fresh().await;
    server.control(&["stop"]).await;
    server
        .control(&["start", if server == Server::MySql { "--tls-version=" } else { "--skip-ssl" }])
        .await;
    let host = "db.example.com";
    let by_default = connect(space.url_at(host, ""), allowing(&space, host)).await;
    let preferred =
        connect(space.url_at(host, "?ssl-mode=PREFERRED"), allowing(&space, host)).await;
    server.control(&["stop"]).await;
    server.control(&["start"]).await;
    assert_fails(by_default, ErrorKind::Config, &["does not offer TLS"]);
    preferred.unwrap();
}

async fn dials_only_what_the_guard_allows(server: Server) {
    let (space, other) = (server.fresh().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let port = other.local_addr().unwrap().port();
    for host in ["127.0.0.1", "2130706433", "localhost", "db.example.com"] {
        let refused = connect(format!("mysql://ann@{host}:{port}/shop"), space.network()).await;
        assert_fails(refused, ErrorKind::Blocked, &[]);
    }
    assert!(futures_util::FutureExt::now_or_never(other.accept()).is_none());
    // Only the guard's resolver knows this name, so the driver dialled the checked address.
    let host = "db.example.com";
    connect(space.url_at(host, "?ssl-mode=DISABLED"), allowing(&space, host)).await.unwrap();
}

async fn only_the_operator_reaches_the_socket(server: Server) {
    let space = server.fresh().await;
    let by_socket = space.url_at("127.0.0.1", &format!("?socket={}", server.file("socket")));
    let tenants = Hub::builder()
        .factories(connectors::factories())
        .keyring(Keys::new(Key::generate().unwrap()));
    let tenants = tenants.network(space.network()).build().unwrap();
    let admin = Caller::new("acme", "agent", "ann").with_role(Role::Admin);
    let save = async |url: String| {
        tenants
            .connections()
            .create(
                &admin,
                Connection::from(Database::new(url))
                    .with_label("Shop")
                    .with_access(Access::SharedLocked),
            )
            .await
    };
    for url in
        [by_socket.clone(), space.url_at("127.0.0.1", &format!("?ssl-ca={}", file("ca.pem")))]
    {
        assert_fails(save(url).await, ErrorKind::Denied, &["operator"]);
    }
    save(space.url()).await.unwrap();

    // The server names its socket, and the driver would move to it.
    let _by_port = connect(space.url(), space.network()).await.unwrap();
    space.await_sessions("host = 'localhost'", 0).await;
    let _by_socket = connect(by_socket, Network::default()).await.unwrap();
    space.await_sessions("host = 'localhost'", 1).await;
}

async fn a_refused_sign_in_says_why(server: Server) {
    let space = server.fresh().await;
    let wrong = connect(space.url().replace("p@ss", "wrong"), space.network()).await;
    assert!(!format!("{wrong:?}").contains("canary"));
    assert_fails(wrong, ErrorKind::Unauthorized, &["password"]);
    assert_fails(
        connect(space.url() + "x", space.network()).await,
        ErrorKind::Config,
        &["no such database"],
    );
}
