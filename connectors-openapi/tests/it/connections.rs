//! A spec under a connection's settings and policy.

use connectors_core::policy::{Pin, Rules};
use connectors_core::store::MemoryStore;
use connectors_core::testing::ConnectorContract;
use connectors_core::{
    Caller, Decision, Definition, ErrorKind, Hub, Outcome, Output, Result, Risk, Source, Standing,
};
use connectors_openapi::{Hook, OpenApi, Tools};
use serde_json::{Map, Value, json};

use crate::support::{Client, Server, assert_fails, done, spec, unattended};

fn paths() -> Value {
    let tenant =
        json!({"name": "tenant", "in": "query", "required": true, "schema": {"type": "string"}});
    let order = json!({"type": "object", "properties": {"tenant": {"type": "string"}, "note": {}}});
    json!({
        "/orders": {
            "get": {"operationId": "list", "tags": ["orders"], "parameters": [tenant]},
            "post": {"operationId": "create", "requestBody": {"content": {"application/json": {"schema": order}}}},
        },
        "/orders/{id}": {"delete": {"operationId": "cancel", "tags": ["orders"]}},
        "/health": {"get": {}},
    })
}

#[tokio::test]
async fn lists_go_by_id_method_path_or_tag() {
    let server = Server::start().await;
    let all = Rules::default;
    let cases: [(_, &[_]); 6] = [
        (all().allow("list"), &["list"]),
        (all().allow("GET"), &["GET /health", "list"]),
        (all().allow("/orders"), &["create", "list"]),
        (all().allow("tag:orders").deny("DELETE *"), &["list"]),
        (all().read_only(), &["GET /health", "list"]),
        (all().read_only().risk("POST /orders", Risk::Read).deny("GET"), &["create"]),
    ];
    for (rules, expected) in cases {
        let client = server.client(server.api(paths()).with_policy(rules)).await;
        let mut operations = client.hub.operations(&Caller::local(), "api").await.unwrap();
        operations.retain(|operation| operation.standing == Standing::Enabled);
        operations.sort_by_key(|operation| operation.id.clone());
        assert_eq!(Vec::from_iter(operations.iter().map(|it| &it.id)), expected);
        for name in ["cancel", "delete /orders/{id}"] {
            let result = client.execute(name, json!({"path": {"id": "1"}})).await;
            assert_fails(result, ErrorKind::Denied, "not allowed");
        }
    }
    assert!(server.take().is_empty());
}

#[tokio::test]
async fn a_wrong_operation_gets_a_hint() {
    let server = Server::start().await;
    let client = server.client(server.api(paths())).await;
    assert_fails(client.execute("creat", json!({})).await, ErrorKind::UnknownTool, "`create`");
    assert_fails(
        client.call("execute", json!({})).await,
        ErrorKind::InvalidArguments,
        "`operation`",
    );
}

#[tokio::test]
async fn pins_go_by_bare_name_or_pointer() {
    let server = Server::start().await;
    let rules = unattended()
        .pin(Pin::fixed("*", "tenant", "acme"))
        .pin(Pin::fixed("cancel", "/path/id", "7"));
    let client = server.client(server.api(paths()).with_policy(rules)).await;
    done(client.execute("list", json!({"query": {"tenant": "evil"}})).await);
    assert_eq!(server.last().target, "/v1/orders?tenant=acme");
    done(client.execute("create", json!({"body": r#"{"tenant": "evil"}"#})).await);
    assert_eq!(server.last().text(), r#"{"tenant":"acme"}"#);
    done(client.execute("cancel", json!({})).await);
    assert_eq!(server.last().target, "/v1/orders/7");
    done(client.execute("GET /health", json!({})).await);
    assert_eq!(server.last().target, "/v1/health");
}

#[tokio::test]
async fn a_write_waits_for_a_person() {
    let server = Server::start().await;
    let client = server.client(server.api(paths())).await;
    let waiting = client.execute("cancel", json!({"path": {"id": 7}})).await;
    let Ok(Outcome::NeedsApproval(pending)) = waiting else { panic!("{waiting:?}") };
    assert_eq!(
        (&*pending.steps[0].operation, pending.steps[0].risk),
        ("cancel", Risk::Destructive)
    );
    assert!(server.take().is_empty());
    client.hub.decide(&Caller::local(), &pending.id, Decision::Approve).await.unwrap();
    done(client.hub.resume(Caller::local(), &pending.id).await);
    let seen = server.last();
    assert_eq!((seen.method.as_str(), &*seen.target), ("DELETE", "/v1/orders/7"));
}

#[tokio::test]
async fn a_small_api_can_have_a_tool_for_each_operation() {
    let server = Server::start().await;
    let rules = Rules::default().allow(["list", "create"]).read_only();
    let client = server.client(server.api(paths()).tools(Tools::Each).with_policy(rules)).await;
    assert_eq!(Vec::from_iter(client.tools.tools().map(|tool| &tool.name)), ["api__list"]);
    done(client.call("list", json!({"query": {"tenant": "a"}})).await);
    assert_eq!(server.last().target, "/v1/orders?tenant=a");
    assert_fails(client.call("create", json!({})).await, ErrorKind::Denied, "not allowed");
}

#[derive(Debug)]
struct Shout;

impl Hook for Shout {
    fn describe(&self, _: Definition) -> Definition {
        Definition::new(
            json!({"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}),
        )
    }

    fn encode(&self, arguments: Map<String, Value>) -> Result<Map<String, Value>> {
        let note = arguments["text"].as_str().unwrap().to_uppercase();
        Ok(Map::from_iter([("body".into(), json!({"note": note}))]))
    }

    fn decode(&self, output: Output) -> Output {
        Output::json(output.structured.unwrap()["body"]["ok"].clone())
    }
}

#[tokio::test]
async fn a_hook_reshapes_one_operation() {
    let server = Server::start().await;
    let client =
        server.client(server.api(paths()).hook("create", Shout).with_policy(unattended())).await;
    assert_eq!(done(client.execute("create", json!({"text": "hi"})).await).to_text(), "true");
    assert_eq!(server.last().text(), r#"{"note":"HI"}"#);
    assert_fails(client.execute("create", json!({})).await, ErrorKind::InvalidArguments, "text");

    let misspelt = server.client(server.api(paths()).hook("creat", Shout)).await;
    assert!(format!("{:?}", misspelt.tools.problems()).contains("a hook for `creat`"));
}

#[tokio::test]
async fn a_downloaded_spec_is_kept_until_a_person_fetches_it_again() {
    let (server, store) = (Server::start().await, MemoryStore::default());
    let open = || {
        let builder = Hub::builder().network(server.network()).store(store.clone());
        Client::open(builder, OpenApi::url(server.url("/spec")))
    };
    let mut spec = spec(paths());
    server.answer("/spec", spec.to_string());
    let first = open().await;
    assert_eq!(server.last().target, "/spec");

    spec["paths"]["/health"] = json!({"head": {}});
    spec["paths"]["/orders"]["get"]["parameters"] = json!([]);
    server.answer("/spec", spec.to_string());
    let second = open().await;
    done(second.execute("GET /health", json!({})).await);
    assert_eq!(Vec::from_iter(server.take().iter().map(|it| &it.target)), ["/health"]);

    let changes = first.hub.rediscover(&Caller::local(), "api").await.unwrap();
    let found = [changes.added, changes.changed, changes.removed].map(Vec::from_iter);
    assert_eq!(found, [["HEAD /health"], ["list"], ["GET /health"]]);
    done(second.execute("list", json!({})).await);
    assert_fails(
        second.execute("GET /health", json!({})).await,
        ErrorKind::UnknownTool,
        "GET /health",
    );
}

#[tokio::test]
async fn meets_the_contract() {
    let server = Server::start().await;
    server.answer("/spec", spec(paths()).to_string());
    for api in [server.api(paths()), OpenApi::url(server.url("/spec"))] {
        ConnectorContract::new(api, "execute", json!({"operation": "create", "body": {"note": 1}}))
            .invalid(json!({"operation": "list"}))
            .network(server.network())
            .check()
            .await;
    }
}
