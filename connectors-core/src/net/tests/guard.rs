//! URLs, DNS answers and exceptions.

use serde_json::json;

use super::server::ok;
use super::tls::Authority;
use super::*;
use crate::net::{Body, HttpTransport, Proxy, Route};

fn check(network: &Network, url: &str) -> Result<()> {
    client(network).check(&url.parse().unwrap())
}

#[test]
fn a_refusal_names_its_rule() {
    let network = Network::default();
    check(&network, "https://api.test/path?key=1").unwrap();
    check(&network, "https://internal.test.:8443").unwrap();
    for (url, rule) in [
        ("http://api.test", "only https"),
        ("ftp://api.test", "only https"),
        ("file:///file", "only https"),
        ("https://ada@api.test", "user or password"),
        ("https://:hidden@api.test", "user or password"),
        ("https://localhost", "internal name"),
        ("https://LOCALHOST.", "internal name"),
        ("https://app.localhost", "internal name"),
        ("https://printer.local.", "internal name"),
        ("https://db.internal..", "internal name"),
        ("https://intranet", "internal name"),
        ("https://127.0.0.1/hidden?hidden", "loopback address"),
        ("https://[::1]", "loopback address"),
    ] {
        let error = refusal(check(&network, url), rule);
        assert!(error.never_ran() && !error.message().contains("hidden"), "{error}");
    }
}

#[test]
fn the_exception_that_a_refusal_suggests_works() {
    for url in [
        "http://api.test",
        "https://db.internal.:8443",
        "http://[::1]:81",
        "https://[::ffff:127.0.0.2]",
    ] {
        let error = refusal(check(&Network::default(), url), "network.allow");
        let suggestion = error.message().split('"').nth(1).unwrap();
        check(&Network::default().allow(suggestion), url).unwrap();
    }
}

#[test]
fn an_exception_covers_what_it_names_and_no_more() {
    for (exception, covered, other) in [
        ("127.0.0.1:80", "http://127.0.0.1", "http://127.0.0.1:81"),
        ("127.0.0.1", "http://127.0.0.1:81", "http://127.0.0.2:81"),
        ("127.0.0.1", "http://127.0.0.1", "http://localhost"),
        ("127.0.0.1", "http://127.0.0.1", "http://ada@127.0.0.1"),
        ("127.0.0.0/30", "http://127.0.0.3:9", "http://127.0.0.4:9"),
        ("127.0.0.0/30:443", "https://127.0.0.3", "http://127.0.0.3"),
        ("::1", "http://[::1]:9", "http://127.0.0.1:9"),
        ("[::1]:9", "http://[::1]:9", "http://[::1]:10"),
        ("[::1/128]:9", "http://[::1]:9", "http://[::1]:10"),
        ("DB.internal:9", "http://db.internal.:9", "http://x.db.internal:9"),
    ] {
        let network = Network::default().allow(exception);
        check(&network, covered).unwrap();
        refusal(check(&network, other), "refused");
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let entries = [
        "",
        "db.internal",
        "*.test:80",
        "127.0.0.1:0",
        "127.0.0.1:65536",
        "127.0.0.0/33",
        "http://ada:hidden@api.test:80",
    ];
    let exceptions = entries.map(|entry| (json!({"allow": ["::1", entry]}), "network.allow[1]"));
    let others = [
        (json!({"dns_timeout_ms": 0}), "network.dns_timeout_ms"),
        (json!({"connect_timeout_ms": u64::MAX}), "network.connect_timeout_ms"),
        (json!({"proxy": {"url": "socks5://ada:hidden@proxy.test"}}), "network.proxy.url"),
        (
            json!({"proxy": {"url": "http://proxy.test", "bypass": ["?"]}}),
            "network.proxy.bypass[0]",
        ),
    ];
    for (settings, name) in exceptions.into_iter().chain(others) {
        let network = serde_json::from_value(settings).unwrap();
        let error = failure(Net::new(&network, None, None), ErrorKind::Config, name);
        assert!(!error.message().contains("hidden"), "{error}");
    }
    assert!(serde_json::from_value::<Network>(json!({"alow": []})).is_err());
}

#[tokio::test]
async fn no_spelling_of_b_is_dialled() {
    let (a, b) = (Server::start(ok).await, Server::start(ok).await);
    let http = client(&allowing(&a));
    for host in [
        "127.0.0.1",
        "2130706433",
        "0x7f000001",
        "0x7f.0.0.1",
        "0177.0.0.1",
        "127.1",
        "127.0.0.1.",
        "[::ffff:127.0.0.1]",
        "[::ffff:7f00:1]",
    ] {
        http.check(&format!("http://{host}:{}", a.address.port()).parse().unwrap()).unwrap();
        for scheme in ["http", "https"] {
            refusal(
                get(&http, &format!("{scheme}://{host}:{}", b.address.port())).await,
                "loopback address",
            );
        }
    }
    assert_eq!(
        text(get(&http, &format!("http://2130706433:{}", a.address.port())).await).await,
        "ok"
    );
    assert_eq!(b.accepted(), 0);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a second loopback address")]
async fn each_dns_answer_is_judged_when_it_is_dialled() {
    let authority = Authority::new();
    let closing = |_: &_| server::reply(200, &[("connection", "close")], "ok");
    let a = Server::listen("127.0.0.1:0", Some(authority.acceptor()), closing).await;
    let b = Server::listen(&format!("127.0.0.2:{}", a.address.port()), None, ok).await;
    let answers = Answers::of(&[&["127.0.0.1"], &["127.0.0.2"], &["127.0.0.1", "127.0.0.2"]]);
    let net = Net::new(&authority.trusted_by(allowing(&a)), Some(answers), None).unwrap();
    let (http, url) = (anonymous(&net, Owner::Operator), format!("https://{}", a.named()));

    assert_eq!(text(get(&http, &url).await).await, "ok");
    for _ in ["B", "both"] {
        let error = refusal(get(&http, &url).await, "leads to a loopback address");
        assert!(
            error.never_ran() && error.message().contains(&format!("\"{}\"", a.named())),
            "{error}"
        );
    }
    assert_eq!((a.accepted(), b.accepted()), (1, 0));
}

#[tokio::test]
async fn an_exception_for_one_port_does_not_cover_a_name_on_another() {
    let (a, b) = (Server::start(ok).await, Server::start(ok).await);
    let http = client(&allowing(&a).allow(a.named()));
    assert_eq!(text(get(&http, &format!("http://{}", a.named())).await).await, "ok");
    refusal(get(&http, &format!("https://{}", b.named())).await, "loopback address");
    assert_eq!(b.accepted(), 0);
}

#[tokio::test]
async fn a_tenant_gets_neither_the_operators_exceptions_nor_its_sockets() {
    let authority = Authority::new();
    let a = Server::listen("127.0.0.1:0", Some(authority.acceptor()), ok).await;
    let (network, url) = (authority.trusted_by(allowing(&a)), format!("https://{}", a.named()));
    let shared = net(&network);
    for _ in 0..2 {
        assert_eq!(text(get(&anonymous(&shared, Owner::Operator), &url).await).await, "ok");
    }
    for url in [&url, &a.url("/")] {
        refusal(get(&anonymous(&shared, Owner::Tenant), url).await, "network.allow_for_tenants");
    }
    assert_eq!((a.accepted(), a.seen().len()), (1, 2));

    let extended = anonymous(&net(&network.allow_for_tenants()), Owner::Tenant);
    assert_eq!(text(get(&extended, &url).await).await, "ok");
}

#[tokio::test]
async fn the_system_resolver_is_the_default() {
    let a = Server::start(ok).await;
    let target = format!("localhost:{}", a.address.port());
    let net = Net::new(&Network::default().allow(&target), None, None).unwrap();
    assert_eq!(
        text(get(&anonymous(&net, Owner::Operator), &format!("http://{target}")).await).await,
        "ok"
    );
}

/// Answers with the addresses that it would dial.
#[derive(Debug)]
struct DryRun;

#[async_trait]
impl HttpTransport for DryRun {
    async fn send(
        &self,
        request: http::Request<Bytes>,
        route: &Route,
    ) -> Result<http::Response<Body>> {
        let addresses = route.resolve(request.uri().host().unwrap()).await?;
        Ok(http::Response::new(Box::pin(futures_util::stream::iter([Ok(format!(
            "{addresses:?}"
        )
        .into())]))))
    }
}

#[tokio::test]
async fn a_hosts_transport_is_given_the_guarded_resolver() {
    let build = |network: &Network| {
        Net::new(network, Some(Answers::of(&[&["127.0.0.1"]])), Some(Arc::new(DryRun)))
    };
    let network = Network::default().allow("127.0.0.1:443").allow("[::1]:80");
    let http = anonymous(&build(&network).unwrap(), Owner::Operator);
    assert_eq!(text(get(&http, "https://api.test").await).await, "[127.0.0.1]");
    assert_eq!(text(get(&http, "http://[::1]").await).await, "[::1]");
    refusal(get(&http, "https://api.test:8443").await, "\"api.test:8443\"");

    failure(
        build(&network.with_proxy(Proxy::new("http://proxy.test"))),
        ErrorKind::Config,
        "built-in transport",
    );
}
