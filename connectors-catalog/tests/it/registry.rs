//! The MCP Registry, against a stand-in on loopback.

use axum::extract::{Path, RawQuery};
use axum::routing::get;
use axum::{Json, Router};
use connectors_catalog::{Registry, RegistryServer};
use connectors_core::auth::Secret;
use connectors_core::net::Network;
use connectors_core::{ErrorKind, Hub, Result};
use serde_json::{Value, json};

fn connection(server: &Value, values: &[(&str, &str)]) -> Result<Value> {
    let server = RegistryServer::from_json(server.to_string().as_bytes())?;
    let connection = server.installations().next().unwrap().connection(values.iter().copied())?;
    Ok(Secret::exposing(|| json!(connection)))
}

#[tokio::test]
async fn searches_by_page_and_through_the_guard() {
    let entry = |name: &str, status: &str| json!({"server": {"name": name}, "_meta": {"io.modelcontextprotocol.registry/official": {"status": status}}});
    let list = move |RawQuery(query): RawQuery| async move {
        Json(match query.as_deref() {
            Some("search=a%26b&version=latest") => json!({
                "servers": [entry("x/one", "deprecated"), entry("x/gone", "deleted"), {"server": 7}],
                "metadata": {"nextCursor": "x/one:1"},
            }),
            Some("search=a%26b&version=latest&cursor=x%2Fone%3A1") => {
                json!({"servers": [entry("x/two", "active")], "metadata": {"nextCursor": ""}})
            }
            other => panic!("{other:?}"),
        })
    };
    let one = move |Path(name): Path<String>| async move { Json(entry(&name, "active")) };
    let app = Router::new()
        .route("/v0.1/servers", get(list))
        .route("/v0.1/servers/{name}/versions/latest", get(one));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());

    let hub = Hub::builder().network(Network::default().allow(address)).build().unwrap();
    let registry = Registry::at(&hub, format!("http://{address}/"));
    let first = registry.search("a&b", None).await.unwrap();
    assert_eq!(
        first.servers.iter().map(|it| (&*it.name, it.is_deprecated)).collect::<Vec<_>>(),
        [("x/one", true)]
    );
    let second = registry.search("a&b", first.next_cursor.as_deref()).await.unwrap();
    assert_eq!((&*second.servers[0].name, second.next_cursor), ("x/two", None));
    assert_eq!(registry.server("io.x/../y").await.unwrap().name, "io.x/../y");

    let guarded = Registry::at(&Hub::builder().build().unwrap(), format!("http://{address}"));
    assert_eq!(guarded.search("a&b", None).await.unwrap_err().kind(), ErrorKind::Blocked);
}

#[test]
fn a_value_stays_in_its_slot_of_a_url() {
    let server = json!({"name": "x/y", "title": "Y", "remotes": [{
        "type": "streamable-http",
        "url": "https://{team}.example.com/{region}/mcp",
        "variables": {"team": {"isRequired": true}, "region": {"default": "eu", "choices": ["eu", "us"]}},
        "headers": [
            {"name": "Authorization", "value": "Bearer {key} {as-written}", "variables": {"key": {"isSecret": true}}},
            {"name": "X-Trace"},
        ],
    }]});
    let made = connection(&server, &[("team", "a.evil/#"), ("key", "{team}")]).unwrap();
    assert_eq!(made["mcp"]["url"], "https://a.evil%2F%23.example.com/eu/mcp");
    assert_eq!(made["auth"], json!({"headers": {"Authorization": "Bearer {team} {as-written}"}}));
    assert_eq!(connection(&server, &[("team", "a")]).unwrap()["auth"], "auto");
    for (values, cause) in [
        (&[][..], "`team` is required"),
        (&[("team", "a"), ("region", "mars")], "one of: eu, us"),
        (&[("teem", "a")], "did you mean `team`"),
    ] {
        let error = connection(&server, values).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_package_runs_pinned_under_its_own_runner() {
    let package = |kind: &str, identifier: &str| {
        json!({"name": "x/y", "packages": [{
            "registryType": kind, "identifier": identifier, "version": "1.2.3", "runtimeHint": "sh",
            "transport": {"type": "stdio"},
            "packageArguments": [
                {"type": "named", "name": "--safe", "format": "boolean", "default": "true"},
                {"type": "positional", "valueHint": "folder", "isRequired": true},
            ],
            "environmentVariables": [{"name": "KEY", "isSecret": true}, {"name": "LEVEL", "default": "info"}],
        }]})
    };
    for (kind, identifier, line) in [
        ("npm", "@x/y", "npx -y @x/y@1.2.3"),
        ("pypi", "y", "uvx y==1.2.3"),
        ("oci", "x/y:9", "docker run -i --rm --env=KEY --env=LEVEL x/y:9"),
    ] {
        let made =
            connection(&package(kind, identifier), &[("folder", "a; b"), ("KEY", "k")]).unwrap();
        let mut words: Vec<_> = line.split(' ').chain(["--safe", "a; b"]).collect();
        assert_eq!(
            (&made["mcp"]["command"], &made["mcp"]["args"]),
            (&json!(words.remove(0)), &json!(words))
        );
        assert_eq!(
            (&made["auth"], &made["mcp"]["env"]),
            (&json!({"env": {"KEY": "k"}}), &json!({"LEVEL": "info"}))
        );
    }
    for unsupported in [package("mcpb", "y"), package("npm", "--call=x")] {
        let server = RegistryServer::from_json(unsupported.to_string().as_bytes()).unwrap();
        assert_eq!(server.installations().count(), 0);
    }
}

#[test]
fn a_secret_for_a_container_stays_off_its_command_line() {
    let server = json!({"name": "x/y", "packages": [{
        "registryType": "oci", "identifier": "x/y:9", "transport": {"type": "stdio"},
        "runtimeArguments": [
            {"type": "positional", "value": "run"},
            {"type": "named", "name": "-e", "value": "TOKEN={token}", "variables": {"token": {"isSecret": true}}},
        ],
    }]});
    let made = connection(&server, &[("token", "s3cr3t")]).unwrap();
    assert_eq!(made["mcp"]["args"], json!(["run", "-i", "--rm", "--env=TOKEN", "x/y:9"]));
    assert_eq!(made["auth"], json!({"env": {"TOKEN": "s3cr3t"}}));
}
