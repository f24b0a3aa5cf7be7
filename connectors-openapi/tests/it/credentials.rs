//! Where a credential goes, and where it does not.

use connectors_core::auth::Auth;
use connectors_core::{Hub, Source};
use connectors_openapi::OpenApi;
use http::StatusCode;
use serde_json::{Value, json};

use crate::support::{Client, Server, done, ran, spec};

const KEY: &str = "canary-key-123";

/// A spec whose `GET /x` takes any of these schemes.
fn secured(schemes: &[&str]) -> Value {
    let security: Vec<_> = schemes.iter().map(|name| json!({*name: []})).collect();
    let parameters = json!([{"name": "theme", "in": "cookie"}]);
    let mut spec = spec(json!({"/x": {"get": {"security": security, "parameters": parameters}}}));
    spec["security"] = json!([{"header": []}]);
    spec["components"]["securitySchemes"] = json!({
        "header": {"type": "apiKey", "in": "header", "name": "X-Key"},
        "authorization": {"type": "apiKey", "in": "header", "name": "Authorization"},
        "query": {"type": "apiKey", "in": "query", "name": "key"},
        "cookie": {"type": "apiKey", "in": "cookie", "name": "session"},
        "bearer": {"type": "http", "scheme": "bearer"},
        "basic": {"type": "http", "scheme": "basic"},
    });
    spec
}

#[tokio::test]
async fn a_credential_goes_where_the_scheme_says_and_nowhere_else() {
    let (key, token) = (|| Auth::api_key(KEY), || Auth::bearer(KEY));
    let cases: [(_, &[_], _); 12] = [
        (key(), &["header"], "x-key: KEY"),
        (key(), &["bearer", "query"], "/x?key=KEY"),
        (key(), &["cookie"], "cookie: session=KEY; theme=dark"),
        (key(), &["authorization"], "authorization: KEY"),
        (key(), &["bearer"], "authorization: Bearer KEY"),
        (key(), &["basic"], "authorization: Basic Y2FuYXJ5LWtleS0xMjM6"),
        (key(), &[], "x-key: KEY"),
        (token(), &["header"], "x-key: KEY"),
        (token(), &["header", "bearer"], "authorization: Bearer KEY"),
        (token(), &["authorization"], "authorization: Bearer KEY"),
        (token(), &["basic"], "authorization: Bearer KEY"),
        (Auth::header("Cookie", format!("theme={KEY}")), &["header"], "cookie: theme=KEY"),
    ];
    let server = Server::start().await;
    for (auth, schemes, expected) in cases {
        let api = OpenApi::text(secured(schemes).to_string()).base_url(server.url(""));
        let client = server.client(api.with_auth(auth)).await;
        done(client.execute("GET /x", json!({"cookies": {"theme": "dark"}})).await);
        let seen = server.last();
        let headers =
            seen.headers.iter().map(|(name, it)| format!("{name}: {}", it.to_str().unwrap()));
        let lines = headers.chain([seen.target.clone()]).map(|line| line.replace(KEY, "KEY"));
        let found: Vec<_> =
            lines.filter(|it| it.contains("KEY") || it.starts_with("auth")).collect();
        assert_eq!(found, [expected], "{schemes:?}");
    }
}

#[tokio::test]
async fn a_key_that_is_echoed_or_redirected_does_not_show() {
    let server = Server::start().await;
    server.answer("/x", (StatusCode::FOUND, [("location", format!("/y?key={KEY}"))]));
    server.answer("/y", ([("link", format!("</y?key={KEY}>"))], format!("[\"{KEY}\"]")));
    let api = OpenApi::text(secured(&["query"]).to_string()).base_url(server.url(""));
    let auth = serde_json::from_value(json!({"api_key": KEY})).unwrap();
    let client = server.client(api.with_auth(auth)).await;
    let output = format!("{:?}", done(client.execute("GET /x", json!({})).await));
    assert!(output.contains("[redacted]") && !output.contains(KEY), "{output}");
    assert_eq!(server.last().target, format!("/y?key={KEY}"));
}

#[tokio::test]
async fn only_the_operator_decides_which_origin_gets_it() {
    let (docs, other) = (Server::start().await, Server::start().await);
    let mut spec = secured(&["header"]);
    spec["servers"] = json!([{"url": other.url("")}]);
    spec["paths"]["/own"] = json!({"get": {"servers": [{"url": docs.url("")}]}});
    docs.answer("/spec", spec.to_string());
    other.answer("/x", StatusCode::UNAUTHORIZED);
    let open = |api: OpenApi| {
        let builder = Hub::builder().network(docs.network().allow(other.address()));
        Client::open(builder, api.with_auth(Auth::api_key(KEY)))
    };

    let downloaded = open(OpenApi::url(docs.url("/spec"))).await;
    let text = ran(downloaded.execute("GET /x", json!({})).await).to_text();
    assert!(text.contains("credential was not sent") && text.contains("base_url"), "{text}");
    assert!(!format!("{:?}", other.last()).contains(KEY));

    for api in
        [OpenApi::url(docs.url("/spec")).base_url(other.url("")), OpenApi::text(spec.to_string())]
    {
        let client = open(api).await;
        assert_eq!(
            ran(client.execute("GET /x", json!({})).await).to_text(),
            "HTTP 401 Unauthorized"
        );
        assert_eq!(other.last().header("x-key"), Some(KEY));
        done(client.execute("GET /own", json!({})).await);
        assert!(!format!("{:?}", docs.last()).contains(KEY));
    }
}
