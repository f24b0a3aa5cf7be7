//! What is particular to the two HTTP transports.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use connectors_core::auth::Auth;
use connectors_core::{Caller, ErrorKind, ProblemKind, Source};
use connectors_mcp::{Mcp, Revision, Transport};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ListToolsResult,
    PaginatedRequestParams, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::support::*;

const EVENTS: [(&str, &str); 1] = [("content-type", "text/event-stream")];

#[tokio::test]
async fn a_session_carries_its_headers_and_ends_with_a_delete() {
    let fake = Fake::new("2025-06-18");
    let client =
        Client::new(fake.serve(Wire::Json).await.with_auth(Auth::bearer("s3cr3t-token"))).await;
    client.assert_healthy().await;
    fake.sees("GET").await;
    client.hub.shutdown().await;
    for name in ["notifications/initialized", "GET", "echo", "DELETE"] {
        let headers = &fake.seen(name)[0]["headers"];
        let sent =
            ["authorization", "mcp-session-id", "mcp-protocol-version"].map(|name| &headers[name]);
        assert_eq!(sent, ["Bearer s3cr3t-token", "0", "2025-06-18"], "{name}");
    }
    eventually("every stream is closed", async || fake.open_streams() == 0).await;
}

#[tokio::test]
async fn a_forgotten_session_is_replaced_and_the_write_runs_once() {
    for wire in [Wire::Json, Wire::Stream, Wire::Sse] {
        let fake = Fake::new(OLD);
        let client = Client::new(fake.serve(wire).await).await;
        fake.forget();
        client.work().await.unwrap();
        fake.forget();
        assert!(client.hub.check(&Caller::local()).await[0].is_reachable());
        assert_eq!((fake.count("initialize"), fake.count("work")), (3, 1));
    }
}

#[tokio::test]
async fn a_400_means_a_lost_session_only_when_no_tool_can_have_sent_it() {
    let bad_request =
        |code, words| (StatusCode::BAD_REQUEST, Json(refusal(&json!({}), code, words)));
    let fake = Fake::new(OLD)
        .once("work", bad_request(-32000, "Bad Request: No valid session ID provided"));
    let client = Client::new(fake.serve(Wire::Json).await).await;
    assert!(!client.work().await.unwrap().is_error);
    assert_eq!(fake.count("initialize"), 2);

    fake.once("work", bad_request(-32602, "no therapy session on that day"));
    assert!(client.work().await.unwrap().is_error);
    assert_eq!((fake.count("initialize"), fake.count("work")), (2, 1));
}

#[tokio::test]
async fn statuses_keep_their_meaning() {
    let fake = Fake::new(OLD);
    let client = Client::new(fake.serve(Wire::Json).await).await;
    fake.once("work", (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3600")]));
    let error = client.work().await.unwrap_err();
    assert_eq!(
        (error.kind(), error.retry_after()),
        (ErrorKind::RateLimited, Some(Duration::from_secs(3600)))
    );

    fake.once("work", StatusCode::FORBIDDEN);
    assert_fails(client.work().await, ErrorKind::Unauthorized, "403");
    fake.once("work", StatusCode::BAD_GATEWAY);
    assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "502");
    fake.once("work", StatusCode::ACCEPTED);
    assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "not MCP");
    fake.once("echo", StatusCode::BAD_GATEWAY);
    client.assert_healthy().await;
    assert_eq!((fake.count("initialize"), fake.count("work")), (1, 0));
}

#[tokio::test]
async fn a_refusal_at_start_up_is_not_taken_for_another_transport() {
    for (status, kind) in [(401, ErrorKind::Unauthorized), (429, ErrorKind::RateLimited)] {
        let fake =
            Fake::new(OLD).intercept("server/discover", move |_| StatusCode::from_u16(status).ok());
        let client = Client::new(fake.serve(Wire::Json).await).await;
        assert_eq!(client.tools.problems()[0].kind, ProblemKind::Failed(kind));
        assert_eq!((fake.count("initialize"), fake.count("GET")), (0, 0));
    }
}

#[tokio::test]
async fn a_url_that_is_not_mcp_says_what_it_answered() {
    let answering =
        async |response: (StatusCode, [(&'static str, &'static str); 1], &'static str)| {
            let fake = Fake::new(OLD);
            for name in ["server/discover", "initialize", "GET"] {
                fake.intercept(name, move |_| Some(response));
            }
            Client::new(fake.serve(Wire::Json).await).await.problems()
        };
    let html = [("content-type", "text/html")];
    assert_has(
        answering((StatusCode::OK, html, "<html>")).await,
        "HTTP 200 with text/html, which is not MCP",
    );
    assert_has(
        answering((StatusCode::NOT_FOUND, html, "")).await,
        "404 Not Found; and over HTTP+SSE",
    );
}

#[tokio::test]
async fn a_named_transport_is_the_only_one_tried() {
    let fake = Fake::new(OLD);
    assert_has(
        Client::new(fake.serve(Wire::Sse).await.transport(Transport::Http)).await.problems(),
        "405",
    );
    assert_eq!(fake.count("GET"), 0);

    fake.intercept("server/discover", |_| Some(StatusCode::UNAUTHORIZED));
    Client::new(fake.serve(Wire::Sse).await.transport(Transport::Sse)).await.assert_healthy().await;
}

#[tokio::test]
async fn an_endpoint_on_another_origin_is_never_dialled() {
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    other.set_nonblocking(true).unwrap();
    let event =
        format!("event: endpoint\ndata: http://{}/messages\n\n", other.local_addr().unwrap());
    let fake = Fake::new(OLD).once("GET", (EVENTS, event));
    let source = fake.serve(Wire::Sse).await;

    let client = Client::new(source.clone()).await;
    assert_eq!(client.tools.problems()[0].kind, ProblemKind::Failed(ErrorKind::Blocked));
    assert!(other.accept().is_err());
    Client::new(source).await.assert_healthy().await;
}

#[tokio::test]
async fn a_numbered_stream_is_resumed_and_the_call_is_not_repeated() {
    let request = Arc::new(Mutex::new(Value::Null));
    let (fake, asked) = (Fake::new(OLD), Arc::clone(&request));
    fake.intercept("work", move |message| {
        *asked.lock() = message.clone();
        Some((EVENTS, "id: 41\nretry: 60\ndata:\n\n"))
    })
    .intercept("GET", move |get| {
        let rest = format!("id: 42\ndata: {}\n\n", reply(&request.lock(), text("late")));
        (get["headers"]["last-event-id"] == "41").then_some((EVENTS, rest))
    });
    let client = Client::new(fake.serve(Wire::Stream).await).await;
    assert_eq!(client.work().await.unwrap().to_text(), "late");
    assert_eq!(fake.count("intercepted"), 2);
}

#[tokio::test]
async fn resuming_is_bounded_and_its_refusal_does_not_repeat_a_write() {
    for (status, requests) in [(StatusCode::OK, 4), (StatusCode::TOO_MANY_REQUESTS, 2)] {
        let fake = Fake::new(OLD)
            .intercept("work", |_| Some((EVENTS, "id: 1\nretry: 0\n\n")))
            .intercept("GET", move |get| {
                get["headers"].get("last-event-id").map(|_| (status, EVENTS))
            });
        let client = Client::new(fake.serve(Wire::Stream).await).await;
        assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "the server");
        assert_eq!(fake.count("intercepted"), requests);
    }
}

fn routed(name: &str, properties: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn marked(kind: &str, header: &str) -> Value {
    json!({"type": kind, "x-mcp-header": header})
}

#[tokio::test]
async fn a_tool_with_a_bad_header_mark_is_left_out_where_headers_are_sent() {
    let fake = Fake::new(NEW);
    *fake.tools.lock() = vec![
        routed(
            "good",
            json!({"a": marked("string", "A"), "x-mcp-header": {"default": marked("", "")}}),
        ),
        routed("spaced", json!({"a": marked("string", "A B")})),
        routed("empty", json!({"a": marked("string", "")})),
        routed("number", json!({"a": marked("number", "A")})),
        routed("twice", json!({"a": marked("string", "A"), "b": marked("string", "a")})),
        routed("listed", json!({"a": {"type": "array", "items": marked("string", "A")}})),
    ];
    assert_eq!(Client::new(fake.serve(Wire::Json).await).await.names(), ["good"]);
    assert_eq!(Client::new(fake.serve(Wire::Pipe).await).await.names().len(), 6);
}

/// rmcp's own server, which refuses a request whose headers do not match its body.
struct Reference;

impl ServerHandler for Reference {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::default();
        info.capabilities.tools = serde_json::from_value(json!({"listChanged": true})).unwrap();
        info
    }

    fn get_tool(&self, _: &str) -> Option<Tool> {
        let place = json!({"type": "object", "properties": {"zone": marked("integer", "Zone")}});
        let properties = json!({"text": marked("string", "Text"), "on": marked("boolean", "On"), "place": place});
        serde_json::from_value(routed("echo", properties)).ok()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(Vec::from_iter(self.get_tool("echo"))))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::structured(json!(request.arguments)).into())
    }
}

#[tokio::test]
async fn rmcps_server_accepts_every_revision_and_our_routing_headers() {
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(
        || Ok(Reference),
        sessions,
        StreamableHttpServerConfig::default(),
    );
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let source = Mcp::http(format!("http://{}/mcp", listener.local_addr().unwrap()));
    tokio::spawn(
        axum::serve(listener, axum::Router::new().fallback_service(service)).into_future(),
    );

    use Revision::*;
    for revision in [V2024_11_05, V2025_03_26, V2025_06_18, V2025_11_25, V2026_07_28] {
        let client = Client::new(source.clone().revision(revision)).await;
        for text in ["plain", "", " padded ", "zürich\r\nx: y", "=?base64?AA==?="] {
            let arguments = json!({"text": text, "on": true, "place": {"zone": 7}});
            let output = client.call("echo", arguments.clone()).await.unwrap();
            assert_eq!(output.structured, Some(arguments), "{revision:?}: {}", output.to_text());
        }
    }
}

#[tokio::test]
async fn a_tools_own_words_about_a_session_do_not_repeat_a_write() {
    for revision in [OLD, NEW] {
        let fake = Fake::new(revision).intercept("work", |request| {
            let refusal = refusal(request, -32000, "Paid, but the browser session closed");
            Some((StatusCode::BAD_REQUEST, Json(refusal)))
        });
        let client = Client::new(fake.serve(Wire::Json).await).await;
        let result = client.work().await;
        assert_eq!(fake.count("intercepted"), 1);
        assert_has(result.unwrap().to_text(), "Paid");
        client.assert_healthy().await;
    }

    let fake = Fake::new(NEW).once("work", (StatusCode::BAD_REQUEST, "checkout session expired"));
    let client = Client::new(fake.serve(Wire::Json).await).await;
    assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "checkout");
}

#[tokio::test]
async fn a_lost_session_is_recognised_in_a_reply_with_the_requests_id() {
    let fake = Fake::new(OLD).intercept("work", |request| {
        let refusal = refusal(request, -32000, "Bad Request: No valid session ID provided");
        (request["headers"]["mcp-session-id"] == "0")
            .then_some((StatusCode::BAD_REQUEST, Json(refusal)))
    });
    let client = Client::new(fake.serve(Wire::Json).await).await;
    fake.forget();
    assert!(!client.work().await.unwrap().is_error);
}

#[tokio::test]
async fn header_marks_are_bounded() {
    let many = |count| {
        Value::from_iter((0..count).map(|n| (format!("p{n}"), marked("string", &format!("H{n}")))))
    };
    let fake = Fake::new(NEW);
    *fake.tools.lock() = vec![
        routed("good", many(64)),
        routed("many", many(65)),
        routed("long", json!({"p".repeat(2000): {"properties": many(2)}})),
    ];
    assert_eq!(Client::new(fake.serve(Wire::Json).await).await.names(), ["good"]);
}
