//! Deadlines, sizes, failing statuses, and what may be repeated.

use std::io::Write as _;
use std::time::{Duration, SystemTime};

use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::StreamExt as _;
use tokio::net::{TcpListener, TcpSocket};

use super::server::{Reply, ok, reply};
use super::*;

const MIB: usize = 1 << 20;

fn limited(server: &Server, max_message_bytes: usize, max_source_bytes: usize) -> Http {
    let limits = Limits { max_message_bytes, max_source_bytes, ..Limits::default() };
    net(&allowing(server)).http(Owner::Operator, fixed(&Auth::None, &[]), &limits)
}

#[derive(Debug)]
struct Silent;

#[async_trait]
impl Resolver for Silent {
    async fn resolve(&self, _: &str) -> io::Result<Vec<IpAddr>> {
        std::future::pending().await
    }
}

#[tokio::test]
async fn a_lookup_that_fails_or_stalls_sent_nothing() {
    let network = Network { dns_timeout_ms: 20, ..Network::default() };
    let resolvers: [(Arc<dyn Resolver>, _); 2] =
        [(Arc::new(Silent), "network.dns_timeout_ms"), (Answers::of(&[&[]]), "no address")];
    for (resolver, words) in resolvers {
        let net = Net::new(&network.clone().allow("api.test:80"), Some(resolver), None).unwrap();
        let result = get(&anonymous(&net, Owner::Operator), "http://api.test").await;
        assert!(failure(result, ErrorKind::Unavailable, words).never_ran());
    }
}

#[tokio::test]
async fn a_handshake_has_a_deadline() {
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, authority) = (mute.local_addr().unwrap(), tls::Authority::new());
    let network = Network {
        connect_timeout_ms: 50,
        ..authority.trusted_by(Network::default().allow(address))
    };
    let result = get(&client(&network), &format!("https://{address}")).await;
    assert!(failure(result, ErrorKind::Unavailable, "network.connect_timeout_ms").never_ran());
}

#[tokio::test]
async fn a_closed_port_sent_nothing() {
    // Bound, so that the port is this test's, but not listening.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = closed.local_addr().unwrap();
    let result = get(
        &client(&Network::default().allow(address)),
        &format!("http://{address}/hidden?hidden"),
    )
    .await;
    let error = failure(result, ErrorKind::Unavailable, "cannot connect");
    assert!(error.never_ran() && !error.message().contains("hidden"), "{error}");
}

#[tokio::test]
async fn a_request_that_got_no_whole_reply_may_have_run_and_is_not_repeated() {
    let a = Server::start(|seen| match seen.line() {
        "POST /silent" => Reply::HangUp(Vec::new()),
        "POST /garbage" => Reply::HangUp(b"not http\r\n\r\n".into()),
        "POST /half" => Reply::HangUp(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf".into()),
        _ => ok(seen),
    })
    .await;
    let http = client(&allowing(&a));
    for (path, words) in [("/silent", "no reply"), ("/garbage", "no reply"), ("/half", "broke off")]
    {
        let result = async { http.send(order(&a.url(path))).await?.bytes().await }.await;
        assert!(!failure(result, ErrorKind::Unavailable, words).never_ran());
    }
    assert_eq!(text(get(&http, &a.url("/")).await).await, "ok");
    assert_eq!(a.seen().len(), 4);
}

#[tokio::test]
async fn a_relative_url_is_refused() {
    let result = get(&client(&Network::default()), "/path").await;
    assert!(failure(result, ErrorKind::InvalidArguments, "URL is invalid").never_ran());
}

#[tokio::test]
async fn a_body_may_reach_its_limit_but_not_pass_it() {
    let a = Server::start(|_| reply(200, &[], [0; 100])).await;
    let fetch =
        async |message, source| get(&limited(&a, message, source), &a.url("/")).await.unwrap();
    assert_eq!(fetch(100, 0).await.bytes().await.unwrap().len(), 100);
    assert_eq!(fetch(0, 100).await.source_bytes().await.unwrap().len(), 100);
    failure(
        fetch(99, 100).await.bytes().await,
        ErrorKind::LimitExceeded,
        "limits.max_message_bytes",
    );
    failure(
        fetch(100, 99).await.source_bytes().await,
        ErrorKind::LimitExceeded,
        "limits.max_source_bytes",
    );
}

#[tokio::test]
async fn a_gzip_bomb_is_stopped_while_it_unpacks() {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&vec![0; 4 * MIB]).unwrap();
    let bomb = encoder.finish().unwrap();
    assert!(bomb.len() < MIB / 8);
    let a = Server::start(move |_| reply(200, &[("content-encoding", "gzip")], &bomb)).await;
    let http = limited(&a, MIB, MIB);
    failure(
        get(&http, &a.url("/")).await.unwrap().bytes().await,
        ErrorKind::LimitExceeded,
        "max_message_bytes",
    );

    let chunks = get(&http, &a.url("/")).await.unwrap().into_stream();
    let sizes: Vec<usize> = chunks.map(|chunk| chunk.unwrap().len()).collect().await;
    assert_eq!(sizes.iter().sum::<usize>(), 4 * MIB);
    assert!(sizes.iter().all(|size| *size < MIB / 2));
}

#[tokio::test]
async fn a_stream_yields_before_it_ends_and_an_error_does_not_wait_for_it() {
    let a = Server::start(|_| Reply::Send(b"HTTP/1.1 500 Endless\r\n\r\ndata: 1\n\n".into())).await;
    let http = client(&allowing(&a));
    let mut events = get(&http, &a.url("/")).await.unwrap().into_stream();
    assert_eq!(events.next().await.unwrap().unwrap(), "data: 1\n\n");

    let response = get(&http, &a.url("/")).await.unwrap();
    tokio::time::pause();
    assert!(response.into_error().await.message().contains("HTTP 500"));
}

#[tokio::test]
async fn a_failing_status_has_a_kind() {
    for (status, wait, kind, never_ran) in [
        (400, None, ErrorKind::Upstream, false),
        (401, None, ErrorKind::Unauthorized, true),
        (403, None, ErrorKind::Unauthorized, true),
        (404, None, ErrorKind::Upstream, true),
        (429, Some(3), ErrorKind::RateLimited, true),
        (500, None, ErrorKind::Upstream, false),
        (502, None, ErrorKind::Unavailable, false),
        (503, None, ErrorKind::Unavailable, false),
        (503, Some(3), ErrorKind::Unavailable, true),
        (504, None, ErrorKind::Unavailable, false),
    ] {
        let header = wait.map(|_| ("retry-after", "3"));
        let a = Server::start(move |_| reply(status, header.as_slice(), "not\r\n \x1b now")).await;
        let error = get(&client(&allowing(&a)), &a.url("/")).await.unwrap().into_error().await;
        assert_eq!(
            (error.kind(), error.never_ran(), error.retry_after()),
            (kind, never_ran, wait.map(Duration::from_secs))
        );
        assert!(
            error.message().contains(&status.to_string()) && error.message().ends_with(": not now"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn retry_after_is_seconds_or_a_date() {
    let a = Server::start(|seen| reply(429, &[("retry-after", &seen.body)], "")).await;
    let http = client(&allowing(&a));
    let seconds = async |header: &str| {
        let request = http::Request::post(a.url("/")).body(header.to_owned().into()).unwrap();
        http.send(request).await.unwrap().retry_after().map(|wait| wait.as_secs_f64())
    };
    for (header, expected) in [
        ("120", Some(120.0)),
        ("0.5", Some(0.5)),
        ("-1", Some(0.0)),
        ("99999999999999999999999", Some(u32::MAX.into())),
        ("Sun, 06 Nov 1994 08:49:37 GMT", Some(0.0)),
        ("NaN", None),
        ("soon", None),
    ] {
        assert_eq!(seconds(header).await, expected, "{header}");
    }
    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    assert!((3500.0..=3600.0).contains(&seconds(&in_an_hour).await.unwrap()));
}
