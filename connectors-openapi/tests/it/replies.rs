//! What a model gets back.

use axum::response::IntoResponse;
use connectors_core::{Content, ErrorKind, Limits, Outcome, Result, Source};
use http::StatusCode;
use serde_json::json;

use crate::support::{Server, assert_fails, done, ran, unattended};

/// The result of a call whose reply is `reply`, and how many requests it took.
async fn call(
    method: &str,
    reply: impl IntoResponse + Clone + Send + 'static,
) -> (Result<Outcome>, usize) {
    let server = Server::start().await;
    server.answer("/v1/x", reply);
    let content = json!({"application/json": {"schema": {"type": "object", "required": ["id"]}}});
    let operation = json!({"responses": {"200": {"description": "", "content": content}}});
    let api = server.api(json!({"/x": {"get": operation, "post": operation}}));
    let mut limits = Limits::default();
    limits.max_message_bytes = 4096;
    let client = server.client(api.with_policy(unattended()).with_limits(limits)).await;
    (client.execute(&format!("{method} /x"), json!({})).await, server.take().len())
}

#[tokio::test]
async fn a_reply_keeps_its_status_useful_headers_and_exact_numbers() {
    let headers = [
        ("content-type", "application/json"),
        ("link", "</x?page=2>; rel=next"),
        ("x-ratelimit-remaining", "9"),
        ("set-cookie", "session=1"),
        ("server", "shop"),
    ];
    let body = r#"{ "n": 123456789012345678901234567890, "a": [1.10, "x \" y\\" ] }"#;
    let output = done(call("GET", (headers, body)).await.0);
    let expected = r#"HTTP 200 OK
link: </x?page=2>; rel=next
x-ratelimit-remaining: 9

{"n":123456789012345678901234567890,"a":[1.10,"x \" y\\"]}"#;
    assert_eq!(output.to_text(), expected);
    let structured = output.structured.unwrap();
    assert_eq!((&structured["status"], &structured["body"]["a"][0]), (&json!(200), &json!(1.1)));
    assert_eq!(structured["headers"], json!({"link": headers[1].1, "x-ratelimit-remaining": "9"}));
}

#[tokio::test]
async fn a_completed_write_never_fails_over_its_reply() {
    let json = [("content-type", "application/json")];
    assert_eq!(done(call("POST", (json, "[1]")).await.0).structured.unwrap()["body"], json!([1]));
    assert_eq!(done(call("POST", (json, "{oops")).await.0).structured.unwrap()["body"], "{oops");
    let long = "x".repeat(5000);
    assert!(done(call("POST", long.clone()).await.0).to_text().contains("max_message_bytes"));
    assert_fails(call("GET", long).await.0, ErrorKind::LimitExceeded, "max_message_bytes");
}

#[tokio::test]
async fn no_content_is_a_success() {
    let output = done(call("POST", StatusCode::NO_CONTENT).await.0);
    assert_eq!(output.to_text(), "HTTP 204 No Content");
    assert_eq!(output.structured, Some(json!({"status": 204, "headers": {}, "body": null})));
}

#[tokio::test]
async fn text_is_decoded_and_bytes_are_kept() {
    let latin = ([("content-type", "text/plain; charset=\"ISO-8859-1\"")], b"caf\xe9".as_slice());
    assert_eq!(done(call("GET", latin).await.0).structured.unwrap()["body"], "café");

    let bytes = b"\x89PNG\x00\xff".as_slice();
    let image = done(call("GET", ([("content-type", "image/png")], bytes)).await.0);
    assert_eq!(image.content[1], Content::bytes("", "image/png", bytes));
    let other = done(call("GET", ([("content-type", "application/x-thing")], bytes)).await.0);
    let Content::Resource { resource, .. } = &other.content[1] else { panic!("{other:?}") };
    assert_eq!(resource.blob.as_deref(), Some("iVBORwD/"));
}

#[tokio::test]
async fn an_error_status_is_a_result_to_read() {
    for status in [StatusCode::NOT_FOUND, StatusCode::FORBIDDEN, StatusCode::INTERNAL_SERVER_ERROR]
    {
        let (result, requests) = call("POST", (status, r#"{"error":"no"}"#)).await;
        let output = ran(result);
        assert_eq!((output.is_error, requests), (true, 1));
        assert_eq!(output.to_text(), format!("HTTP {status}\n\n{{\"error\":\"no\"}}"));
    }
}

#[tokio::test]
async fn what_may_pass_is_a_typed_error_and_only_safe_calls_are_retried() {
    let busy = (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3600")], "slow down");
    assert_fails(
        call("GET", busy).await.0,
        ErrorKind::RateLimited,
        "429 Too Many Requests: slow down",
    );
    let (read, requests) = call("GET", StatusCode::BAD_GATEWAY).await;
    assert_fails(read, ErrorKind::Unavailable, "502");
    assert_eq!(requests, 3);
    let (write, requests) = call("POST", StatusCode::BAD_GATEWAY).await;
    assert_fails(write, ErrorKind::OutcomeUnknown, "502");
    assert_eq!(requests, 1);
}

#[tokio::test]
async fn no_integer_is_rounded() {
    let (long, text) = ("-123456789012345678901", r#"",123456789012345678901,"#);
    let body =
        format!(r#"[{long}, {{"a": {long}}}, {}, 100000000000000000000, {text:?}]"#, u64::MAX);
    let output = done(call("GET", body).await.0);
    assert_eq!(
        output.structured.unwrap()["body"],
        json!([long, {"a": long}, u64::MAX, 1e20, text])
    );
}
