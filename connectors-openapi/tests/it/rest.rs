//! An API without a spec.

use connectors_core::auth::Auth;
use connectors_core::policy::{Approval, Pin, Rules};
use connectors_core::testing::ConnectorContract;
use connectors_core::{Access, Caller, Connection, ErrorKind, Hub, Outcome, Result, Source};
use connectors_openapi::Rest;
use http::StatusCode;
use serde_json::{Value, json};

use crate::support::{Client, Server, assert_fails, done, ran, unattended};

async fn start(rules: Rules) -> (Server, Client) {
    let server = Server::start().await;
    let rest = Rest::new(server.url("/v1")).capability("GET /orders\nlists orders");
    let client = server.client(rest.with_policy(rules).with_auth(Auth::bearer("t0ken"))).await;
    (server, client)
}

/// Sends a request such as `GET /orders`.
async fn request(client: &Client, line: &str, mut arguments: Value) -> Result<Outcome> {
    let (method, path) = line.split_once(' ').unwrap();
    (arguments["method"], arguments["path"]) = (method.into(), path.into());
    client.call("request", arguments).await
}

#[tokio::test]
async fn a_request_goes_below_the_base_url_in_its_judged_form() {
    let (server, client) = start(unattended()).await;
    assert!(client.tools.instructions().ends_with("\n- GET /orders lists orders"));
    let link = server.url("/v1/orders?page=2&tag=a&tag=b");
    for (path, target) in [
        ("orders", "/v1/orders"),
        ("//%6frders/./a b/{é}/", "/v1/orders/a%20b/%7B%C3%A9%7D/"),
        (&link, "/v1/orders?page=2&tag=a&tag=b"),
    ] {
        done(request(&client, &format!("get {path}"), json!({})).await);
        let seen = server.last();
        assert_eq!((&*seen.target, seen.header("authorization")), (target, Some("Bearer t0ken")));
    }
    let outside = server.url("/v10/orders");
    for path in
        ["/../x", "/%2e%2e/x", "/a%2Fb", "/a\\b", "/%2561", "/a;x", "/a%00", "/a#b", &outside]
    {
        let result = request(&client, &format!("GET {path}"), json!({})).await;
        assert_fails(result, ErrorKind::InvalidArguments, "`path`");
    }
    assert_fails(
        request(&client, "TRACE /", json!({})).await,
        ErrorKind::InvalidArguments,
        "GET, HEAD",
    );
    assert!(server.take().is_empty());
}

#[tokio::test]
async fn the_content_type_decides_how_a_body_is_written() {
    let (server, client) = start(unattended()).await;
    let form = json!({"Content-Type": "application/x-www-form-urlencoded"});
    for (arguments, media_type, body) in [
        (json!({"body": {"a": 1}}), "application/json", r#"{"a":1}"#),
        (json!({"body": r#"{"a": 1}"#}), "application/json", r#"{"a":1}"#),
        (json!({"body": "hello"}), "text/plain; charset=utf-8", "hello"),
        (
            json!({"body": {"a": "b c"}, "headers": form}),
            "application/x-www-form-urlencoded",
            "a=b%20c",
        ),
    ] {
        done(request(&client, "PUT /x", arguments).await);
        let seen = server.last();
        assert_eq!((seen.header("content-type"), seen.text()), (Some(media_type), body));
    }
}

#[tokio::test]
async fn no_spelling_passes_a_rule() {
    let rules = unattended().deny(["/admin", "GET /Keys/*"]).approval_for("/pay", Approval::Ask);
    let (server, client) = start(rules).await;
    for path in [
        "/admin",
        "/%61dmin",
        "//admin",
        "/./admin",
        "/admin/",
        "/ADMIN",
        "/admin.json",
        "/admin%20",
        "/admin?a",
        "/keys/1",
    ] {
        for method in ["GET", "HEAD"] {
            let result = request(&client, &format!("{method} {path}"), json!({})).await;
            assert_fails(result, ErrorKind::Denied, "not allowed");
        }
    }
    let paying = request(&client, "POST /PAY/", json!({})).await;
    assert!(matches!(paying, Ok(Outcome::NeedsApproval(_))), "{paying:?}");
    assert!(server.take().is_empty());
    done(request(&client, "GET /administrators", json!({})).await);
    done(request(&client, "GET /keys", json!({})).await);
}

#[tokio::test]
async fn a_lookalike_allows_nothing() {
    let (_server, client) =
        start(Rules::default().allow(["GET /users/ada", "POST"]).read_only()).await;
    done(request(&client, "GET /users/ada", json!({})).await);
    for line in ["GET /users/ADA", "GET /users/ada.b", "POST /users/ada"] {
        assert_fails(request(&client, line, json!({})).await, ErrorKind::Denied, "not allowed");
    }
}

#[tokio::test]
async fn pins_hold_however_the_query_is_given() {
    let rules = unattended().pin(Pin::fixed("/orders", "tenant", "acme"));
    let (server, client) = start(rules.pin(Pin::fixed("*", "/headers/X-Org", "1"))).await;
    for path in
        ["/orders", "/orders?tenant=evil", "/orders?%74enant=a&TENANT=b", "/Orders/?tenant=evil"]
    {
        done(request(&client, &format!("GET {path}"), json!({"headers": {"x_org": "2"}})).await);
        let seen = server.last();
        assert_eq!(seen.target.split_once('?').unwrap().1, "tenant=acme");
        assert_eq!((seen.header("x-org"), seen.header("x_org")), (Some("1"), None));
    }
    let nested = request(&client, "GET /orders?tenant[]=evil", json!({})).await;
    assert_fails(nested, ErrorKind::InvalidArguments, "another parameter");
}

#[tokio::test]
async fn the_model_sets_no_credential_framing_or_method() {
    let (server, client) = start(unattended()).await;
    for name in [
        "Authorization",
        "Cookie",
        "Host",
        "Content-Length",
        "X_HTTP_Method_Override",
        "X-Original-URL",
    ] {
        let result = request(&client, "GET /x", json!({"headers": {name: "1"}})).await;
        assert_fails(result, ErrorKind::InvalidArguments, "cannot be set");
    }
    let result = request(&client, "POST /x?_method=DELETE", json!({})).await;
    assert_fails(result, ErrorKind::InvalidArguments, "cannot be set");
    assert!(server.take().is_empty());
    done(request(&client, "GET /x", json!({"headers": {"Accept": "text/csv"}})).await);
    assert_eq!(server.last().header("accept"), Some("text/csv"));
}

#[tokio::test]
async fn a_redirect_is_judged_like_a_request() {
    let rules = unattended().deny("/admin").approval_for("/pay", Approval::Ask);
    let (server, client) = start(rules.pin(Pin::fixed("/orders", "tenant", "acme"))).await;
    let redirected = async |line, status, location: &str| {
        let (_, path) = str::split_once(line, ' ').unwrap();
        let status = StatusCode::from_u16(status).unwrap();
        server.answer(&format!("/v1{path}"), (status, [("location", location.to_owned())]));
        (ran(request(&client, line, json!({})).await), server.take())
    };
    for (line, location) in [("GET /x", "/v1/y"), ("POST /orders", "/v1/orders/?tenant=acme")] {
        let (output, seen) = redirected(line, 307, location).await;
        assert!(output.to_text().starts_with("HTTP 200"), "{output:?}");
        let followed = (&*seen[1].target, seen[1].header("authorization"));
        assert_eq!(followed, (location, Some("Bearer t0ken")));
    }
    for location in [
        "/v10/y",
        "/",
        "/v1/admin",
        "/v1//%41dmin/",
        "/v1/..%2fy",
        "/v1/pay",
        "/v1/orders?tenant=b",
    ] {
        for (line, status, is_error) in
            [("GET /x", 302, true), ("POST /x", 308, true), ("POST /x", 303, false)]
        {
            let (output, seen) = redirected(line, status, location).await;
            let text = output.to_text();
            assert!(text.contains(location) && text.contains("not followed"), "{text}");
            assert_eq!((output.is_error, seen.len()), (is_error, 1), "{line} {status} {location}");
        }
    }
}

#[tokio::test]
async fn an_overlap_is_refused_on_create_edit_and_enable() {
    let at = |path| format!("https://api.example.com{path}");
    let factory = Rest::new(at("")).factory();
    let hub =
        Hub::builder().factories([factory]).add("own", Rest::new(at("/own"))).build().unwrap();
    let (saved, person) = (hub.connections(), Caller::local());
    let create = async |person, label, path| {
        let connection = Connection::new(Rest::new(at(path))).with_label(label);
        saved.create(person, connection.with_access(Access::SharedLocked)).await
    };
    let overlap = |result, names| assert_fails(result, ErrorKind::Config, names);

    create(&person, "first", "/v1").await.unwrap();
    overlap(create(&person, "second", "/v1/admin").await, "`first` and `second`");
    overlap(create(&person, "second", "/own/x").await, "`own` and `second`");
    create(&person, "second", "/v10").await.unwrap();

    let moved = json!({"rest": {"base_url": at("/v1/")}});
    overlap(saved.patch(&person, "second", &moved).await, "`first` and `second`");
    saved.enable(&person, "first", false).await.unwrap();
    saved.patch(&person, "second", &moved).await.unwrap();
    overlap(saved.enable(&person, "first", true).await, "`second` and `first`");

    let mut elsewhere = person.clone();
    elsewhere.agent = "another".into();
    create(&elsewhere, "first", "/v1").await.unwrap();
}

#[test]
fn two_connections_of_an_agent_may_not_overlap() {
    let at = |path| Connection::new(Rest::new(format!("https://api.example.com{path}")));
    let build = |a, b| Hub::builder().add("first", a).add("second", b).build();
    assert_fails(build(at("/v1"), at("/v1/admin/")), ErrorKind::Config, "`first` and `second`");
    assert_fails(build(at("/v1"), at("")), ErrorKind::Config, "`first` and `second`");
    build(at("/v1"), at("/v10")).unwrap();
    build(at("/v1").with_agents(["a"]), at("/v1").with_agents(["b"])).unwrap();
}

#[tokio::test]
async fn meets_the_contract() {
    let server = Server::start().await;
    ConnectorContract::new(
        Rest::new(server.url("/v1")),
        "request",
        json!({"method": "GET", "path": "/x"}),
    )
    .invalid(json!({"method": "GET", "path": "/x", "params": {"a": 1}}))
    .network(server.network())
    .check()
    .await;
}
