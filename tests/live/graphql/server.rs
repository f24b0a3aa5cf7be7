//! Queries and mutations against today's graphql-js, and one from 2018.

use connectors::prelude::*;
use serde_json::{Value, json};

use super::{connect, shop};
use crate::support::{Client, Listener, assert_fails, done, live_tests};

const EXECUTE: &str = "graphql_execute";

live_tests!(
    [a_task_goes_from_search_to_mutation, pins_and_denials_hold, values_and_errors_come_back]
    for current = "graphql", old = "graphql-old"
);

async fn data(client: &Client, query: &str, variables: Value) -> Value {
    let output = client.output(EXECUTE, json!({"query": query, "variables": variables})).await;
    output.structured.unwrap()["data"].take()
}

async fn a_task_goes_from_search_to_mutation(package: &str) {
    let server = Listener::start(shop(package)).await;
    let client = connect(&server, Rules::default()).await;
    assert_eq!(client.names(), ["graphql_search_schema", EXECUTE], "{:?}", client.tools.problems());
    let found = client.output("graphql_search_schema", json!({"query": "delete an order"})).await;
    assert_eq!(found.structured.unwrap()["hits"][0]["operation"], "Mutation.deleteOrder");

    let ids = || data(&client, "{ orders { id } }", Value::Null);
    let waiting = client.call(EXECUTE, json!({"query": "mutation { deleteOrder(id: 1) }"})).await;
    assert_eq!(ids().await, json!({"orders": [{"id": "1"}, {"id": "2"}]}));
    done(client.approve(&waiting.unwrap()).await);
    assert_eq!(ids().await, json!({"orders": [{"id": "2"}]}));
    assert_eq!(
        client.hub.rediscover(&Caller::local(), Client::SLUG).await.unwrap(),
        Default::default()
    );
}

async fn pins_and_denials_hold(package: &str) {
    let server = Listener::start(shop(package)).await;
    let rules = (Rules::default().deny("User.email").approval(Risk::Write, Approval::Allow))
        .pin(Pin::fixed("User.orders", "tenant", 42))
        .pin(Pin::fixed("Mutation.createOrder", "/input/tenant", 42));
    let client = connect(&server, rules).await;
    let create = "mutation($in: NewOrder!) { createOrder(input: $in) { id } }";
    data(&client, create, json!({"in": {"item": "ink", "tenant": 7, "extra": {"a-b": 1}}})).await;

    let query = "query($t: Int) { actor { orders(tenant: $t) { id } } }";
    let expected = json!({"actor": {"orders": [{"id": "1"}, {"id": "3"}]}});
    assert_eq!(data(&client, query, json!({"t": 7})).await, expected);
    let refused = client.call(EXECUTE, json!({"query": "{ actor { email } }"})).await;
    assert_fails(refused, ErrorKind::Denied, &["Actor.email"]);
}

async fn values_and_errors_come_back(package: &str) {
    let server = Listener::start(shop(package)).await;
    let client = connect(&server, Rules::default()).await;
    let query = "query($v: JSON) { echo(value: $v, text: \"😀\\u001b\\\"\")
        block: echo(text: \"\"\"\n  a\\\"\"\"\n   b\"\"\") }";
    let echoed = data(&client, query, json!({"v": {"z": "😀", "a": 0.1}})).await;
    let value = json!({"value": {"z": "😀", "a": 0.1}, "text": "😀\u{1b}\""});
    assert_eq!(echoed, json!({"echo": value, "block": {"text": "a\"\"\"\n b"}}));

    let partial = client.output(EXECUTE, json!({"query": "{ me { name salary } }"})).await;
    let response = partial.structured.unwrap();
    assert_eq!(response["data"], json!({"me": {"name": "Ada", "salary": null}}));
    assert_eq!(response["errors"][0]["message"], "payroll is closed");
}
