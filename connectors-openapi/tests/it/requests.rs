//! What reaches the server, from a spec and a model's arguments.

use connectors_core::policy::{Approval, Pin};
use connectors_core::{ErrorKind, Hub, Source};
use connectors_openapi::OpenApi;
use http::StatusCode;
use serde_json::{Value, json};

use crate::support::{Client, Server, assert_fails, done, ran, spec, unattended};

/// A server, and a client for its one operation, `op`, at `POST path`.
async fn posting(path: &str, mut operation: Value) -> (Server, Client) {
    operation["operationId"] = "op".into();
    let server = Server::start().await;
    let api = server.api(json!({path: {"post": operation}}));
    let client = server.client(api.with_policy(unattended())).await;
    (server, client)
}

fn with_body(media_type: &str, content: Value) -> Value {
    json!({"requestBody": {"content": {media_type: content}}})
}

#[tokio::test]
async fn styles_come_from_the_spec() {
    let list = json!({"type": "array"});
    let parameters = json!([
        {"name": "a", "in": "query", "explode": false, "schema": list},
        {"name": "b", "in": "query", "style": "pipeDelimited", "schema": list},
        {"name": "c", "in": "query", "style": "spaceDelimited", "schema": list},
        {"name": "d", "in": "query", "style": "deepObject", "schema": {"type": "object"}},
        {"name": "e", "in": "query", "schema": list},
    ]);
    let (server, client) = posting("/x", json!({"parameters": parameters})).await;
    let query = json!({"a": [1, 2], "b": [1, 2], "c": [1, 2], "d": {"k": 1}, "e": [1, 2]});
    done(client.execute("op", json!({"query": query})).await);
    let seen = server.last();
    assert_eq!(seen.target, "/v1/x?a=1,2&b=1%7C2&c=1%202&d%5Bk%5D=1&e=1&e=2");
    assert_eq!(seen.header("content-length"), Some("0"), "some servers answer 411 without it");
}

#[tokio::test]
async fn one_name_in_several_places_is_kept_apart() {
    let mut operation = with_body("application/json", json!({"schema": {"type": "object"}}));
    let at = |name, place| json!({"name": name, "in": place, "schema": {"type": "string"}});
    operation["parameters"] = json!([
        at("id", "path"),
        at("id", "query"),
        at("body", "query"),
        at("id", "header"),
        at("id", "cookie")
    ]);
    let (server, client) = posting("/x/{id}", operation).await;
    let arguments = json!({
        "path": {"id": "a/b c"}, "query": {"id": "q", "body": "b"}, "headers": {"id": "h"},
        "cookies": {"id": "c; admin=1"}, "body": {"id": 9_007_199_254_740_993_u64},
    });
    done(client.execute("op", arguments).await);
    let seen = server.last();
    assert_eq!(seen.target, "/v1/x/a%2Fb%20c?id=q&body=b");
    assert_eq!((seen.header("id"), seen.header("cookie")), (Some("h"), Some("id=c%3B%20admin=1")));
    assert_eq!(seen.text(), r#"{"id":9007199254740993}"#);
}

#[tokio::test]
async fn a_body_is_any_json_value() {
    let (server, client) =
        posting("/x", with_body("application/json", json!({"schema": {}}))).await;
    for body in [json!([1, 2]), json!("text"), json!("12"), json!(1.5), json!(false), json!({})] {
        done(client.execute("op", json!({"body": body})).await);
        let seen = server.last();
        assert_eq!(seen.text(), body.to_string());
        assert_eq!(seen.header("content-type"), Some("application/json"));
    }
    let overriding = client.execute("op", json!({"body": {"_method": "DELETE"}})).await;
    assert_fails(overriding, ErrorKind::InvalidArguments, "would change the method");
}

#[tokio::test]
async fn forms_nest_and_cannot_overrule_a_pin() {
    let server = Server::start().await;
    let schema = json!({"type": "object", "properties": {"owner": {"type": "object", "properties": {"id": {}}}}});
    let content =
        json!({"schema": schema, "encoding": {"expand": {"style": "deepObject", "explode": true}}});
    let api = server
        .api(json!({"/x": {"post": with_body("application/x-www-form-urlencoded", content)}}));
    let rules = unattended().pin(Pin::fixed("*", "/body/owner/id", 7));
    let client = server.client(api.with_policy(rules)).await;

    let body = json!({"expand": ["a"], "items": [{"price": "p 1"}], "tag": [1, 2], "none": null});
    done(client.execute("POST /x", json!({"body": body})).await);
    let sent = server.last().text().replace("%5B", "[").replace("%5D", "]");
    assert_eq!(sent, "expand[0]=a&items[0][price]=p%201&owner[id]=7&tag=1&tag=2");

    for key in ["owner[id]", "owner[id][]", "_method", ".method"] {
        let result = client.execute("POST /x", json!({"body": {key: 8}})).await;
        assert_fails(result, ErrorKind::InvalidArguments, key);
    }
    assert!(server.take().is_empty());
}

#[tokio::test]
async fn multipart_takes_fields_and_files() {
    let file = json!({"type": "string", "format": "binary"});
    let schema =
        json!({"type": "object", "properties": {"files": {"type": "array", "items": file}}});
    let (server, client) =
        posting("/x", with_body("multipart/form-data", json!({"schema": schema}))).await;
    let files = ["aGk", "data:text/csv;name=a\"b.csv;base64,YSxi"];
    done(client.execute("op", json!({"body": {"files": files, "meta": {"a": 1}, "n": 2}})).await);
    let seen = server.last();
    let boundary =
        seen.header("content-type").unwrap().strip_prefix("multipart/form-data; boundary=");
    let expected = r#"--B
Content-Disposition: form-data; name="meta"
Content-Type: application/json

{"a":1}
--B
Content-Disposition: form-data; name="n"

2
--B
Content-Disposition: form-data; name="files"; filename="files"
Content-Type: application/octet-stream

hi
--B
Content-Disposition: form-data; name="files"; filename="a%22b.csv"
Content-Type: text/csv

a,b
--B--
"#;
    assert_eq!(seen.text().replace(boundary.unwrap(), "B"), expected.replace('\n', "\r\n"));
}

#[tokio::test]
async fn bytes_and_text_are_sent_as_they_are() {
    let (server, client) = posting("/x", with_body("application/octet-stream", json!({}))).await;
    done(client.execute("op", json!({"body": "AP+A"})).await);
    assert_eq!(server.last().body, [0, 255, 128].as_slice());
    assert_fails(
        client.execute("op", json!({"body": "!"})).await,
        ErrorKind::InvalidArguments,
        "base64",
    );

    let (server, client) =
        posting("/x", with_body("text/csv", json!({"schema": {"type": "string"}}))).await;
    done(client.execute("op", json!({"body": "a,\"é\""})).await);
    assert_eq!(server.last().text(), "a,\"é\"");
}

#[tokio::test]
async fn recursive_and_nullable_schemas_take_their_values() {
    let server = Server::start().await;
    let node = json!({"$ref": "#/components/schemas/Node"});
    let mut spec =
        spec(json!({"/x": {"post": with_body("application/json", json!({"schema": node}))}}));
    spec["openapi"] = "3.0.3".into();
    let colour = json!({"type": "string", "enum": ["red"], "nullable": true});
    spec["components"]["schemas"]["Node"] =
        json!({"type": "object", "properties": {"next": node, "colour": colour}});
    let api = OpenApi::text(spec.to_string()).base_url(server.url(""));
    let client = server.client(api.with_policy(unattended())).await;
    done(client.execute("POST /x", json!({"body": {"next": {"next": {"colour": null}}}})).await);
    assert_eq!(server.last().text(), r#"{"next":{"next":{"colour":null}}}"#);
    let wrong = client.execute("POST /x", json!({"body": {"next": {"colour": "blue"}}})).await;
    assert_fails(wrong, ErrorKind::InvalidArguments, "colour");
}

#[tokio::test]
async fn slips_are_forgiven() {
    let parameters = json!([
        {"name": "id", "in": "path", "required": true, "schema": {"type": "string"}},
        {"name": "limit", "in": "query", "schema": {"anyOf": [{"type": "integer"}, {"type": "null"}]}},
        {"name": "all", "in": "query", "schema": {"type": "boolean"}},
        {"name": "ids", "in": "query", "schema": {"type": "array", "items": {"type": "string"}}},
        {"name": "after", "in": "query", "schema": {"type": "string"}},
        {"name": "X-Trace", "in": "header", "schema": {"type": "string"}},
        {"name": "theme", "in": "cookie", "schema": {"type": "string"}},
        {"name": "lang", "in": "cookie", "schema": {"type": "string"}},
    ]);
    let (server, client) = posting("/x/{id}", json!({"parameters": parameters})).await;
    let arguments = json!({
        "path": {"id": 42},
        "query": {"limit": "5", "all": "true", "ids": 7, "after": null},
        "headers": {"x-trace": true, "Cookie": "theme=dark", "lang": "en"},
        "body": {},
    });
    done(client.execute("op", arguments).await);
    let seen = server.last();
    assert_eq!(seen.target, "/v1/x/42?limit=5&all=true&ids=7");
    assert_eq!(seen.header("x-trace"), Some("true"));
    assert_eq!(seen.header("cookie"), Some("theme=dark; lang=en"));

    done(client.execute("op", json!({"path": r#"{"id":"a"}"#, "query": null, "body": null})).await);
    assert_eq!(server.last().target, "/v1/x/a");
    let listed = json!({"path": {"id": "a"}, "query": {"ids": r#"["x", "y"]"#}, "body": "{}"});
    done(client.execute("op", listed).await);
    assert_eq!(server.last().target, "/v1/x/a?ids=x&ids=y");
    let unclear =
        client.execute("op", json!({"path": {"id": "a"}, "query": {"limit": "05"}})).await;
    assert_fails(unclear, ErrorKind::InvalidArguments, "limit");
}

#[tokio::test]
async fn a_body_given_as_json_text_is_an_object_unless_text_fits() {
    for (schema, sent) in [
        (json!({"properties": {"n": {"type": "integer"}}}), r#"{"n":1}"#),
        (json!({"type": "string"}), r#""{\"n\":1}""#),
    ] {
        let operation = with_body("application/json", json!({"schema": schema}));
        let (server, client) = posting("/x", operation).await;
        done(client.execute("op", json!({"body": r#"{"n":1}"#})).await);
        assert_eq!(server.last().text(), sent);
    }
}

#[tokio::test]
async fn reserved_and_constant_headers_are_not_the_models() {
    let server = Server::start().await;
    let names = ["Authorization", "Host", "X-HTTP-Method-Override", "X-Version"];
    let parameters = names.map(|name| json!({"name": name, "in": "header", "required": true}));
    let api = server.api(json!({"/x": {"get": {"parameters": parameters}}}));
    let client = server.client(api.header("x-version", "2")).await;
    for name in names {
        let result = client.execute("GET /x", json!({"headers": {name: "a"}})).await;
        assert_fails(result, ErrorKind::InvalidArguments, "headers");
    }
    done(client.execute("GET /x", json!({})).await);
    assert_eq!(server.last().header("x-version"), Some("2"));

    let secret = server.api(json!({})).header("Authorization", "Bearer a");
    let built = Hub::builder().network(server.network()).add("api", secret).build();
    assert_fails(built, ErrorKind::Config, "give it under `auth`");
}

#[tokio::test]
async fn servers_go_by_operation_then_path_then_root() {
    let server = Server::start().await;
    let mut spec = spec(json!({
        "/a": {"get": {}},
        "/b": {"servers": [{"url": "/path/"}], "get": {}, "head": {"servers": [{"url": "own"}]}},
    }));
    let variables = json!({"stage": {"default": "live"}, "version": {"default": "v1"}});
    spec["servers"] = json!([{"url": "/{stage}/{version}", "variables": variables}]);
    server.answer("/docs/spec.json", spec.to_string());
    let api = OpenApi::url(server.url("/docs/spec.json")).variable("version", "v2");
    let client = server.client(api).await;
    for (operation, target) in
        [("GET /a", "/live/v2/a"), ("GET /b", "/path/b"), ("HEAD /b", "/docs/own/b")]
    {
        done(client.execute(operation, json!({})).await);
        assert_eq!(server.last().target, target);
    }

    let client = server.client(OpenApi::text(spec.to_string())).await;
    assert_fails(client.execute("GET /a", json!({})).await, ErrorKind::Config, "set `base_url`");
}

#[tokio::test]
async fn a_path_value_cannot_reach_another_operation() {
    let server = Server::start().await;
    let paths = ["/users/{id}", "/users/export", "/users/{id}/keys", "/users/{id}:purge"];
    let api = server.api(Value::Object(
        paths.map(|path| (path.into(), json!({"get": {}}))).into_iter().collect(),
    ));
    let client = server.client(api.with_policy(unattended().allow("/users/{id}"))).await;
    let get = |id| client.execute("GET /users/{id}", json!({"path": {"id": id}}));
    for id in ["export", "EXPORT", "export/", "1/keys", "1:purge"] {
        assert_fails(get(id).await, ErrorKind::InvalidArguments, "another operation");
    }
    assert!(server.take().is_empty());
    done(get("team/ada").await);
    assert_eq!(server.last().target, "/v1/users/team%2Fada");
}

#[tokio::test]
async fn a_querystring_parameter_is_the_whole_query() {
    let form = "application/x-www-form-urlencoded";
    for (media_type, value, query) in [
        (form, json!({"a": "b c", "n": [1, 2]}), "a=b%20c&n=1&n=2"),
        (form, json!("a=b+c&n=1"), "a=b%20c&n=1"),
        ("application/json", json!({"a": "&"}), "%7B%22a%22%3A%22%26%22%7D"),
        ("text/plain", json!("$.a#b"), "%24.a%23b"),
    ] {
        let whole = json!({"name": "q", "in": "querystring", "content": {media_type: {}}});
        let (server, client) = posting("/x", json!({"parameters": [whole]})).await;
        done(client.execute("op", json!({"query": {"q": value}})).await);
        assert_eq!(server.last().target, format!("/v1/x?{query}"));
        if media_type == form {
            let overriding = client.execute("op", json!({"query": {"q": "_method=PUT"}})).await;
            assert_fails(overriding, ErrorKind::InvalidArguments, "would change the method");
        }
    }
}

#[tokio::test]
async fn a_redirect_reaches_no_operation_that_policy_would_stop() {
    let (server, get) = (Server::start().await, json!({"get": {}}));
    let paths = json!({"/go": get, "/users/{id}": get, "/users/export": get, "/pay": get});
    let rules = unattended().deny("/users/export").approval_for("/pay", Approval::Ask);
    let client = server.client(server.api(paths).with_policy(rules)).await;
    for (location, is_followed) in [
        ("/v1/users/7", true),
        ("/files/7", true),
        ("/v1/users/export", false),
        ("/v1//users/%45xport/", false),
        ("/v1/pay", false),
    ] {
        server.answer("/v1/go", (StatusCode::FOUND, [("location", location)]));
        let output = ran(client.execute("GET /go", json!({})).await);
        let expected = (!is_followed, 1 + usize::from(is_followed));
        assert_eq!((output.is_error, server.take().len()), expected, "{location}");
    }
}

#[tokio::test]
async fn a_spec_may_be_given_as_openapiv3s_type() {
    let id = json!({"name": "id", "in": "path", "required": true, "style": "label", "schema": {}});
    let mut spec = spec(json!({"/x/{id}": {"get": {"parameters": [id], "responses": {}}}}));
    spec["openapi"] = "3.0.3".into();
    let typed: openapiv3::OpenAPI = serde_json::from_value(spec).unwrap();
    let server = Server::start().await;
    let client = server.client(OpenApi::from(&typed).base_url(server.url(""))).await;
    done(client.execute("GET /x/{id}", json!({"path": {"id": 7}})).await);
    assert_eq!(server.last().target, "/x/.7");
}
