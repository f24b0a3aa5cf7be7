//! What is refused before any tool is reached.

use std::convert::Infallible;

use futures_util::stream;
use http::{HeaderValue, Method};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn toolless() -> HttpService {
    service(&Gateway::new(Hub::builder().build().unwrap()))
}

/// The response to a request whose header `name` is replaced, or removed if `value` is empty.
async fn with_header(peer: &Peer, name: &'static str, value: &str) -> Response<ResponseBody> {
    let mut request = peer.post(request("tools/call", echo()));
    match value {
        "" => request.headers_mut().remove(name),
        _ => request.headers_mut().insert(name, value.parse().unwrap()),
    };
    peer.pass(request).await
}

#[tokio::test]
async fn host_and_origin_are_checked() {
    let strict = Peer::bare(&toolless(), "ann");
    let open = toolless().allow_host("mcp.test").allow_host("b.test:8443");
    let open = Peer::bare(&open.allow_origin("https://app.test/"), "ann");
    for (name, value, by_default, when_allowed) in [
        ("host", "127.0.0.1:1", 200, 200),
        ("host", "[::1]", 200, 200),
        ("host", "[::1]:80", 200, 200),
        ("host", "MCP.test:443", 403, 200),
        ("host", "b.test:8443", 403, 200),
        ("host", "b.test:1", 403, 403),
        ("host", "localhost.other.test", 403, 403),
        ("host", "localhost:1@other.test", 403, 403),
        ("host", "", 403, 403),
        ("origin", "http://localhost:8080", 200, 200),
        ("origin", "http://localhost:3000", 403, 403),
        ("origin", "https://app.test", 403, 200),
        ("origin", "http://app.test", 403, 403),
        ("origin", "null", 403, 403),
    ] {
        assert_eq!(with_header(&strict, name, value).await.status(), by_default, "{value}");
        assert_eq!(with_header(&open, name, value).await.status(), when_allowed, "{value}");
    }
}

#[tokio::test]
async fn the_credential_is_read_on_every_request_and_never_passed_on() {
    let fake = Fake::new(NEW);
    let challenge = HeaderValue::from_static("Bearer realm=\"tools\"");
    let service = service(&Gateway::new(hub_of(&fake).await)).challenge(challenge.clone());
    let ann = Peer::new(&service, OLD).await;
    for credential in ["", "Bearer ", "Basic key-of-ann", "Bearer other"] {
        let response = with_header(&ann, "authorization", credential).await;
        assert_eq!(response.status(), 401);
        assert_eq!(response.headers()["www-authenticate"], challenge);
    }
    let mut broken = with_header(&ann, "authorization", "Bearer key-of-broken").await;
    assert_eq!(broken.status(), 503);
    assert_eq!(next(&mut broken).await["error"]["message"], "try again later");
    assert_eq!(fake.count("echo"), 0);

    assert_has(ann.result(echo()).await, "hi");
    let upstream = fake.sees("echo").await;
    assert!(upstream["headers"].is_object() && !upstream.to_string().contains("key-of"));
}

#[tokio::test]
async fn headers_must_agree_with_the_body() {
    let (new, old) = (Peer::new(&toolless(), NEW).await, Peer::new(&toolless(), OLD).await);
    for (peer, name, value, status, code) in [
        (&new, "mcp-name", "=?base64?c19fZWNobw==?=", 200, None),
        (&new, "mcp-name", "s__work", 400, Some(-32020)),
        (&new, "mcp-method", "", 400, Some(-32020)),
        (&new, "mcp-protocol-version", OLD, 400, Some(-32020)),
        (&old, "mcp-protocol-version", "1999-01-01", 400, Some(-32022)),
        (&old, "mcp-protocol-version", NEW, 400, Some(-32602)),
        (&old, "content-type", "text/plain", 415, None),
    ] {
        let mut response = with_header(peer, name, value).await;
        assert_eq!(response.status(), status, "{name}: {value}");
        assert_eq!(next(&mut response).await["error"]["code"].as_i64(), code);
    }
    for method in [Method::GET, Method::DELETE] {
        let mut request = old.post(Value::Null);
        *request.method_mut() = method;
        assert_eq!(old.pass(request).await.status(), 405);
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_is_bounded_and_read_only_after_the_credential() {
    let service = toolless().max_body_bytes(1000);
    let endless = || Body::from_stream(stream::repeat(Ok::<_, Infallible>("  ")));
    let stalled = || Body::from_stream(stream::pending::<Result<String, Infallible>>());
    for (user, body, status) in [
        ("ann", " ".repeat(1001).into(), 413),
        ("ann", endless(), 413),
        ("ann", stalled(), 408),
        ("broken", stalled(), 503),
    ] {
        let peer = Peer::bare(&service, user);
        assert_eq!(peer.pass(peer.post(Value::Null).map(|_| body)).await.status(), status);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_message_is_answered_or_refused(at in 0..100usize, cut in 0..8usize, with in r#"[\[\]{}",:0-9a-z]{0,3}"#) {
        let mut body = request("tools/call", echo()).to_string();
        body.replace_range(at..at + cut, &with);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (status, reply) = runtime.block_on(async {
            let peer = Peer::bare(&toolless(), "ann");
            let mut response = peer.pass(peer.post(Value::Null).map(|_| body.into())).await;
            (response.status().as_u16(), next(&mut response).await)
        });
        let is_error = reply["error"].is_object();
        prop_assert!(matches!((status, is_error), (200, _) | (202, false) | (400, true)), "{reply}");
    }
}
