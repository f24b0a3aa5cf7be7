//! Attaching, refreshing and not leaking credentials.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use futures_util::future::join_all;
use tracing_subscriber::util::SubscriberInitExt as _;

use super::server::{Reply, Seen, ok, reply};
use super::*;
use crate::auth::Credential;

/// Its token is the number of times that it was refreshed.
#[derive(Debug, Default)]
struct Counting(AtomicUsize);

#[async_trait]
impl AuthStrategy for Counting {
    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        Credential::bearer(self.0.load(SeqCst).to_string())
    }

    async fn refresh(&self, _: &Caller, _: &str, _: &Credential) -> Result<bool> {
        self.0.fetch_add(1, SeqCst);
        Ok(true)
    }
}

fn counting(server: &Server) -> (Arc<Counting>, Http) {
    let strategy = Arc::new(Counting::default());
    (Arc::clone(&strategy), operator(&allowing(server), account(strategy, &[&server.url("/v1")])))
}

fn unauthorized(_: &Seen) -> Reply {
    reply(401, &[], "")
}

#[tokio::test]
async fn a_request_cannot_override_the_credential_or_the_framing() {
    let a = Server::start(ok).await;
    let credential = Credential::bearer("ours").unwrap().with_query("key", "ours").unwrap();
    let http = operator(&allowing(&a), account(Arc::new(Fixed(credential)), &[&a.url("/")]));
    let request = http::Request::post(a.url("/?key=theirs&q=1"))
        .header("authorization", "theirs")
        .header("authorization", "theirs too")
        .header("host", "theirs.test")
        .header("content-length", "1");
    let response = http.send(request.body("body".into()).unwrap()).await.unwrap();

    assert_eq!(response.url().as_str(), a.url("/?q=1"));
    let seen = a.seen().pop().unwrap();
    assert_eq!(
        (seen.line(), seen.header("authorization")),
        ("POST /?q=1&key=ours", Some("Bearer ours"))
    );
    assert!(!seen.head.contains("theirs") && seen.body == "body", "{seen:?}");
}

#[tokio::test]
async fn another_origin_gets_no_credential_and_no_cookie_is_kept() {
    let setting_a_cookie = |_: &_| reply(200, &[("set-cookie", "id=1")], "");
    let (a, other) = (Server::start(setting_a_cookie).await, Server::start(ok).await);
    let http =
        operator(&allowing(&a).allow(other.address), fixed(&Auth::bearer("abc"), &[&a.url("/")]));
    for server in [&a, &a, &other] {
        get(&http, &server.url("/")).await.unwrap();
    }
    assert_eq!(
        (a.seen()[1].header("authorization"), a.seen()[1].header("cookie")),
        (Some("Bearer abc"), None)
    );
    assert_eq!(other.seen()[0].header("authorization"), None);
}

#[tokio::test]
async fn the_user_agent_is_only_a_default() {
    let a = Server::start(|seen| reply(200, &[], seen.header("user-agent").unwrap())).await;
    let http = client(&allowing(&a));
    assert!(text(get(&http, &a.url("/")).await).await.starts_with("connectors/"));
    let request = http::Request::get(a.url("/")).header("user-agent", "mine").body(Bytes::new());
    assert_eq!(text(http.send(request.unwrap()).await).await, "mine");
}

#[tokio::test]
async fn the_credential_is_read_for_each_request() {
    let a = Server::start(|seen| reply(200, &[], seen.header("authorization").unwrap())).await;
    let (strategy, http) = counting(&a);
    assert_eq!(text(get(&http, &a.url("/v1")).await).await, "Bearer 0");
    strategy.0.store(7, SeqCst);
    assert_eq!(text(get(&http, &a.url("/v1")).await).await, "Bearer 7");
}

#[tokio::test]
async fn many_401s_recover_with_one_refresh() {
    let a = Server::start(|seen| match seen.header("authorization") {
        Some("Bearer 1") => reply(200, &[], &seen.body),
        _ => unauthorized(seen),
    })
    .await;
    let (strategy, http) = counting(&a);
    for response in join_all((0..20).map(|_| http.send(order(&a.url("/v1"))))).await {
        assert_eq!(text(response).await, "one order");
    }
    assert_eq!(strategy.0.load(SeqCst), 1);
}

#[tokio::test]
async fn a_401_is_tried_again_once_and_only_with_a_new_credential() {
    let a = Server::start(unauthorized).await;
    let (strategy, refreshing) = counting(&a);
    let unchanging = operator(&allowing(&a), fixed(&Auth::bearer("abc"), &[&a.url("/")]));
    for (http, path) in [(&refreshing, "/v1"), (&refreshing, "/elsewhere"), (&unchanging, "/fixed")]
    {
        assert_eq!(get(http, &a.url(path)).await.unwrap().status(), 401);
    }
    assert_eq!(a.lines(), ["GET /v1", "GET /v1", "GET /elsewhere", "GET /fixed"]);
    assert_eq!(strategy.0.load(SeqCst), 1);
}

#[tokio::test]
async fn no_credential_shows_in_an_error_in_debug_or_at_trace() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_writer(log.reopen().unwrap());
    let _logging = subscriber.set_default();
    let a = Server::start(|seen| match seen.line() {
        line if line.contains("/echo") => reply(400, &[], &seen.head),
        _ => Reply::HangUp(Vec::new()),
    })
    .await;

    let mut shown = String::new();
    for auth in [
        Auth::bearer(CANARY),
        Auth::basic("ada", CANARY),
        Auth::header("X-Key", format!("Token {CANARY}")),
        Auth::query("key", CANARY),
    ] {
        let http = operator(&allowing(&a), fixed(&auth, &[&a.url("/")]));
        let response = get(&http, &a.url("/echo")).await.unwrap();
        shown += &format!("{http:?} {response:?} {}", response.url());
        let echo = response.into_error().await;
        assert!(echo.message().contains("[redacted]"), "{echo}");
        shown +=
            &format!("{echo:?} {:?}", get(&http, &a.url("/hang-up?canary")).await.unwrap_err());
    }
    shown += &std::fs::read_to_string(log.path()).unwrap();
    // The second is how the basic credential's base64 begins.
    assert!(!shown.contains("canary") && !shown.contains("YWRhOm"), "{shown}");
}

#[tokio::test]
async fn an_excerpt_is_scrubbed_before_it_is_cut() {
    let a = Server::start(|seen| match seen.line() {
        "GET /long" => reply(500, &[], format!("{}{CANARY}{}", "-".repeat(500), "-".repeat(5000))),
        _ => Reply::HangUp(
            b"HTTP/1.1 500 Broken\r\ncontent-length: 99\r\n\r\nbad key canary/012".into(),
        ),
    })
    .await;
    let http = operator(&allowing(&a), fixed(&Auth::bearer(CANARY), &[&a.url("/")]));
    let long = get(&http, &a.url("/long")).await.unwrap().into_error().await;
    assert!(long.message().ends_with("-[redacted]…"), "{long}");
    let broken = get(&http, &a.url("/broken")).await.unwrap().into_error().await;
    assert!(broken.message().contains("500") && !broken.message().contains("canary"), "{broken}");
}
