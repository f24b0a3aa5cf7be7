//! The management server over HTTP, with our own client.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use connectors_core::auth::Auth;
use connectors_core::net::Network;
use connectors_core::policy::{Approval, Rules};
use connectors_core::*;
use connectors_mcp::{Gateway, Inbound, Management, Manager, Mcp, McpFactory};
use serde_json::{Value, json};

const PAGE: &str = "https://app.example.com/changes/";
const UPSTREAM_KEY: &str = "canary-upstream-key";

fn admin() -> Caller {
    Caller::new("acme", "helper", "ada").with_role(Role::Admin)
}

fn unknown_key() -> Error {
    Error::new(ErrorKind::Unauthorized, "unknown key")
}

/// A host with management at `/manage`, and a server with a key at `/upstream` to connect to.
struct Host {
    hub: Hub,
    address: SocketAddr,
}

impl Host {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let hub = Hub::builder()
            .factories([Arc::new(McpFactory::default()) as _])
            .network(Network::default().allow(address).allow_for_tenants());
        let hub = hub.build().unwrap();
        let manage =
            Management::new(hub.clone(), PAGE).unwrap().http(
                async |request: Inbound| match request.bearer() {
                    Some("editor-key") => Ok(Manager::new(admin())),
                    Some("pipeline-key") => Ok(Manager::new(admin()).trusted()),
                    _ => Err(unknown_key()),
                },
            );
        let ping = async |_: Context, (): ()| Ok::<_, Error>("pong".to_owned());
        let functions = Functions::new().add("ping", "Answers.", Risk::Read, ping);
        let upstream = Gateway::new(Hub::builder().add("it", functions).build().unwrap());
        let upstream = upstream.http(async |request: Inbound| {
            request.has_bearer(UPSTREAM_KEY).then(Caller::local).ok_or_else(unknown_key)
        });
        let app = axum::Router::new().route_service("/manage", manage);
        tokio::spawn(axum::serve(listener, app.route_service("/upstream", upstream)).into_future());
        Self { hub, address }
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    async fn call(&self, key: &str, tool: &str, arguments: Value) -> Output {
        let source = Mcp::http(self.url("manage")).with_auth(Auth::bearer(key));
        let source = source.with_policy(Rules::default().approval_for("*", Approval::Allow));
        let client =
            Hub::builder().network(Network::default().allow(self.address)).add("m", source);
        let tools = client.build().unwrap().toolset(Caller::local()).await.unwrap();
        let name = tools.tools().find(|it| it.name.replace('_', ".").contains(tool)).unwrap();
        let output = Output::from(tools.call(ToolCall::new(&name.name, arguments)).await.unwrap());
        assert!(!output.to_text().contains(UPSTREAM_KEY));
        output.into_whole()
    }

    async fn set(&self, key: &str, docs: Value) -> Value {
        let patch = json!({"patch": {"connections": {"docs": docs}}});
        self.call(key, "config.set", patch).await.structured.unwrap()["connections"]["docs"].take()
    }

    fn docs(&self, key: &str) -> Value {
        json!({"mcp": {"url": self.url("upstream")}, "access": "shared_locked", "auth": {"bearer": key}})
    }

    async fn ping(&self) -> Result<String> {
        let outcome = self.hub.call(admin(), ToolCall::new("docs__it__ping", json!({}))).await?;
        Ok(Output::from(outcome).to_text())
    }
}

#[tokio::test]
async fn a_client_adds_a_connection_through_a_person_and_tightens_it_alone() {
    let host = Host::start().await;
    let asked = host.set("editor-key", host.docs("[ask]")).await;
    assert_eq!(
        json!([asked["result"], asked["secrets"]]),
        json!(["needs_person", ["/auth/bearer"]])
    );
    assert!(host.ping().await.is_err());
    let token = asked["url"].as_str().unwrap().strip_prefix(PAGE).unwrap();
    let secrets = BTreeMap::from([("/auth/bearer".to_owned(), UPSTREAM_KEY.into())]);
    host.hub.connections().confirm_change(&admin(), token, &secrets).await.unwrap();
    assert_eq!(host.ping().await.unwrap(), "pong");

    let got = host.call("editor-key", "config.get", json!({})).await.structured.unwrap();
    let docs = &got["config"]["connections"]["docs"];
    assert_eq!(docs["auth"], json!({"bearer": "[redacted]"}));
    assert_eq!(got["states"]["docs"]["status"], "ready");
    assert_eq!(host.set("editor-key", docs.clone()).await["result"], "unchanged");
    assert_eq!(host.set("editor-key", json!({"policy": {"deny": "*"}})).await["result"], "saved");
    let asked = host.set("editor-key", json!({"policy": null})).await;
    assert_eq!(asked["loosens"], json!(["/policy/deny"]));
    assert!(host.ping().await.is_err());
}

#[tokio::test]
async fn a_trusted_key_saves_at_once_and_still_names_no_command() {
    let host = Host::start().await;
    assert_eq!(host.set("pipeline-key", host.docs("wrong-key")).await["result"], "failed");
    assert_eq!(host.set("pipeline-key", host.docs(UPSTREAM_KEY)).await["result"], "saved");
    assert_eq!(host.ping().await.unwrap(), "pong");

    let program = json!({"mcp": {"command": "true"}, "access": "private"});
    let patch = json!({"patch": {"connections": {"program": program}}});
    let refusal = host.call("pipeline-key", "config.set", patch).await;
    assert!(refusal.is_error && refusal.to_text().contains("only the operator"), "{refusal:?}");
    assert!(Management::new(host.hub, "/changes").is_err());
}

#[tokio::test]
async fn the_schema_comes_from_the_tool_and_from_an_authorized_get() {
    let host = Host::start().await;
    let get = async |key: &str| {
        let request = http::Request::get(host.url("manage"));
        let request = request.header("authorization", format!("Bearer {key}"));
        host.hub.http().send(request.body(Default::default()).unwrap()).await.unwrap()
    };
    assert_eq!(get(UPSTREAM_KEY).await.status(), 401);
    let body = get("editor-key").await.bytes().await.unwrap();
    let schema: Value = serde_json::from_slice(&body).unwrap();
    let connection = &schema["properties"]["connections"]["additionalProperties"];
    assert_eq!(connection["oneOf"], json!([{"required": ["mcp"]}]));
    assert!(schema["$defs"]["Rules"]["properties"]["deny"].is_object());
    assert_eq!(host.call("editor-key", "schema.get", json!({})).await.structured, Some(schema));
}
