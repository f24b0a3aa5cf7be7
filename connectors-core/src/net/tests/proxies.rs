//! Proxies: only the one that the operator names.

use super::server::{Reply, ok, reply};
use super::tls::Authority;
use super::*;
use crate::net::Proxy;

/// By name, and with no exception of its own.
fn behind(proxy: &Server) -> Proxy {
    Proxy::new(format!("http://ada:hunter2@proxy.internal:{}", proxy.address.port()))
}

async fn proxy() -> Server {
    Server::start(|_| reply(200, &[], "from the proxy")).await
}

#[tokio::test]
async fn a_request_goes_straight_to_its_server() {
    let a = Server::start(ok).await;
    assert_eq!(text(get(&client(&allowing(&a)), &a.url("/")).await).await, "ok");
}

#[tokio::test]
async fn proxy_variables_are_ignored() {
    let b = proxy().await;
    let names =
        ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];
    for test in [
        "proxies::a_request_goes_straight_to_its_server",
        "tls::a_server_needs_a_trusted_root_and_its_own_name",
    ] {
        rerun(test, names.map(|name| (name, b.url(""))).into()).await;
    }
    assert_eq!(b.accepted(), 0);
}

#[tokio::test]
async fn the_operators_proxy_is_used_unless_bypassed() {
    let (a, direct, proxy) = (Server::start(ok).await, Server::start(ok).await, proxy().await);
    let network =
        allowing(&a).allow(direct.address).with_proxy(behind(&proxy).bypass(direct.address));
    let http = client(&network);
    assert_eq!(text(get(&http, &a.url("/")).await).await, "from the proxy");
    assert_eq!(text(get(&http, &direct.url("/")).await).await, "ok");

    assert_eq!(proxy.lines(), [format!("GET {}", a.url("/"))]);
    assert_eq!(proxy.seen()[0].header("proxy-authorization"), Some("Basic YWRhOmh1bnRlcjI="));
    assert_eq!((a.accepted(), direct.seen()[0].header("proxy-authorization")), (0, None));
    assert!(!format!("{network:?} {http:?} {}", serde_json::json!(network)).contains("hunter2"));
}

#[tokio::test]
async fn the_guard_holds_in_front_of_a_proxy() {
    let (b, proxy) = (Server::start(ok).await, proxy().await);
    let http = client(&Network::default().with_proxy(behind(&proxy)));
    for url in [b.url("/"), format!("https://{}", b.named()), proxy.url("/")] {
        refusal(get(&http, &url).await, "loopback address");
    }
    assert_eq!((b.accepted(), proxy.accepted()), (0, 0));
}

#[tokio::test]
async fn a_proxy_that_resolves_names_tunnels_tls_and_sees_no_credential() {
    let authority = Authority::new();
    let a = Server::listen("127.0.0.1:0", Some(authority.acceptor()), ok).await;
    let proxy = Server::start(move |_| Reply::Tunnel(a.address)).await;
    let network = authority
        .trusted_by(Network::default())
        .with_proxy(Proxy { resolves_names: true, ..behind(&proxy) });
    let url = format!("https://{}", a.named());
    let http = operator(&network, fixed(&Auth::bearer(CANARY), &[&url]));
    assert_eq!(text(get(&http, &url).await).await, "ok");
    refusal(get(&http, &a.url("/")).await, "loopback address");

    assert_eq!(proxy.lines(), [format!("CONNECT {}", a.named())]);
    assert!(!proxy.seen()[0].head.contains(CANARY) && a.seen()[0].head.contains(CANARY));
    assert_eq!(a.seen()[0].header("proxy-authorization"), None);
}
