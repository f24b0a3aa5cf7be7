//! Where a spec comes from, and how far its references reach.

use std::fs;
use std::path::Path;

use connectors_core::auth::Auth;
use connectors_core::{Caller, Connection, ErrorKind, Hub, Limits, Source};
use connectors_openapi::OpenApi;
use http::{StatusCode, header};
use serde_json::{Value, json};

use crate::support::{Client, Server, assert_fails, done, spec};

/// A spec with an operation for each reference, which is the schema of its parameter `q`.
fn referring(references: &[(&str, &str)]) -> String {
    let path = |(id, to): &(&str, &str)| {
        let parameters = json!([{"name": "q", "in": "query", "schema": {"$ref": to}}]);
        (format!("/{id}"), json!({"get": {"operationId": id, "parameters": parameters}}))
    };
    spec(references.iter().map(path).collect()).to_string()
}

fn write(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn query(value: impl Into<Value>) -> Value {
    json!({"query": {"q": value.into()}})
}

async fn assert_takes_integers(client: &Client, id: &str) {
    done(client.execute(id, query(1)).await);
    assert_fails(
        client.execute(id, query(json!({}))).await,
        ErrorKind::InvalidArguments,
        "query.q",
    );
}

async fn assert_disabled(client: &Client, id: &str, rule: &str) {
    let error = client.execute(id, query(1)).await.unwrap_err();
    assert!(error.message().contains(rule), "{id}: {error}");
    let view = client.hub.view(&Caller::local(), "api").await.unwrap();
    let diagnostics = connectors_openapi::summary(&view).unwrap().diagnostics;
    assert!(diagnostics.iter().any(|it| it.contains(rule)), "{diagnostics:?}");
}

#[tokio::test]
async fn each_file_is_the_base_of_its_own_references() {
    let (server, folder) = (Server::start().await, tempfile::tempdir().unwrap());
    for (name, text) in [
        ("api.yaml", "{openapi: 3.0.0, paths: {/a: {$ref: paths/a.yaml}}, x-id: {type: integer}}"),
        ("paths/a.yaml", "get: {operationId: a, parameters: [$ref: '../my%20parts.yaml#/q']}"),
        (
            "my parts.yaml",
            "{q: {name: q, in: query, schema: {$ref: '#/id'}}, id: {$ref: 'api.yaml#/x-id'}}",
        ),
    ] {
        write(folder.path(), name, text);
    }
    let api = OpenApi::file(folder.path().join("api.yaml")).base_url(server.url(""));
    assert_takes_integers(&server.client(api).await, "a").await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_refers_only_under_its_own_folder() {
    let (server, temporary) = (Server::start().await, tempfile::tempdir().unwrap());
    let root = temporary.path();
    write(root, "api/id.yaml", "type: integer");
    write(root, "api-private/id.yaml", "type: integer");
    write(root, "api/nested.yaml", "items: {$ref: ../api-private/id.yaml}");
    std::os::unix::fs::symlink(root.join("api-private"), root.join("api/link")).unwrap();
    let (absolute, url) = (root.join("api-private/id.yaml"), server.url("/id.yaml"));
    let outside = [
        ("parent", "../api-private/id.yaml"),
        ("encoded", "%2e%2e%2fapi-private/id.yaml"),
        ("absolute", absolute.to_str().unwrap()),
        ("symlink", "link/id.yaml"),
        ("nested", "nested.yaml"),
        ("url", &url),
    ];
    write(root, "api/api.json", &referring(&[&outside[..], &[("inside", "id.yaml")]].concat()));

    let client =
        server.client(OpenApi::file(root.join("api/api.json")).base_url(server.url(""))).await;
    for (id, _) in outside {
        assert_disabled(&client, id, "only to files under its own folder").await;
    }
    assert!(server.take().is_empty());
    assert_takes_integers(&client, "inside").await;
}

#[tokio::test]
async fn a_download_refers_only_to_its_own_origin() {
    let (a, b) = (Server::start().await, Server::start().await);
    let other = b.url("/id.yaml");
    a.answer("/id.yaml", "type: integer");
    a.answer("/moved.yaml", (StatusCode::FOUND, [(header::LOCATION, other.clone())]));
    a.answer(
        "/api.json",
        referring(&[("own", "id.yaml"), ("other", &other), ("moved", "moved.yaml")]),
    );

    // The guard would let B be reached.
    let builder = Hub::builder().network(a.network().allow(b.address()));
    let client = Client::open(builder, OpenApi::url(a.url("/api.json"))).await;
    assert_takes_integers(&client, "own").await;
    assert_disabled(&client, "other", "only to its own origin").await;
    assert_disabled(&client, "moved", "may not be redirected").await;
    assert!(b.take().is_empty());
}

#[tokio::test]
async fn a_text_refers_only_to_itself() {
    let server = Server::start().await;
    let text = referring(&[("url", &server.url("/id.yaml")), ("file", "Cargo.toml")]);
    let client = server.client(OpenApi::text(text).base_url(server.url(""))).await;
    assert_disabled(&client, "url", "only to itself").await;
    assert_disabled(&client, "file", "only to itself").await;
    assert!(server.take().is_empty());
}

#[tokio::test]
async fn the_credential_goes_only_with_a_spec_that_needs_it() {
    let server = Server::start().await;
    server.answer("/public", spec(json!({"/a": {"get": {}}})).to_string());
    server.answer("/private", StatusCode::UNAUTHORIZED);
    for (path, expected) in [("/public", None), ("/private", Some("Bearer token"))] {
        server.client(OpenApi::url(server.url(path)).with_auth(Auth::bearer("token"))).await;
        let seen = server.take();
        assert_eq!(seen[0].header("authorization"), None);
        assert_eq!(seen.last().unwrap().header("authorization"), expected);
    }
}

#[tokio::test]
async fn fetching_again_reports_a_change_in_any_file() {
    let server = Server::start().await;
    server.answer("/api.json", referring(&[("a", "a.yaml"), ("b", "b.yaml")]));
    server.answer("/a.yaml", "type: integer");
    server.answer("/b.yaml", "type: integer");
    let client = server.client(OpenApi::url(server.url("/api.json"))).await;

    server.answer("/b.yaml", "type: string");
    let changes = client.hub.rediscover(&Caller::local(), "api").await.unwrap();
    assert_eq!(Vec::from_iter(changes.changed), ["b"]);
}

#[tokio::test]
async fn the_size_limit_covers_all_files_together() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "api.json", &referring(&[("a", "a.json"), ("b", "b.json")]));
    for name in ["a.json", "b.json"] {
        write(folder.path(), name, &json!({"title": "x".repeat(1000)}).to_string());
    }
    let view = async |max_bytes| {
        let mut limits = Limits::default();
        limits.max_source_bytes = max_bytes;
        let api =
            Connection::new(OpenApi::file(folder.path().join("api.json"))).with_limits(limits);
        Hub::builder().add("api", api).build()?.view(&Caller::local(), "api").await
    };
    assert_eq!(view(3000).await.unwrap().operations().count(), 2);
    assert_fails(view(2000).await, ErrorKind::LimitExceeded, "max_source_bytes");
}
