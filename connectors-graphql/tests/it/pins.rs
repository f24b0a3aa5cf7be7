//! Pins are written into the document that is sent.

use connectors_core::ErrorKind::{Config, Denied, InvalidArguments};
use connectors_core::policy::Pin;
use serde_json::json;

use crate::support::{Shop, unattended};

async fn pinned(pins: impl IntoIterator<Item = Pin>) -> Shop {
    Shop::under(pins.into_iter().fold(unattended(), |rules, pin| rules.pin(pin))).await
}

#[tokio::test]
async fn a_fixed_pin_wins_at_any_depth_and_through_interfaces_and_unions() {
    let shop = pinned([Pin::fixed("User.orders", "tenant", Pin::caller("tenant"))]).await;
    for query in [
        "{ me { orders { id } } }",
        "{ me { mine: orders(tenant: 7) { id } } }",
        "query($t: Int = 7) { me { orders(tenant: $t) { id } } }",
        "{ actor { orders(tenant: null) { id } } }",
        r#"{ search(text: "") { ...F } } fragment F on Actor { orders(tenant: 7) { id } }"#,
        "{ order(id: 1) { buyer { ... { orders { id } } } } }",
    ] {
        let body = shop.sent(query, json!({"t": 7})).await.to_string();
        assert!(body.contains("orders(tenant: 42)") && !body.contains(['7', '$']), "{body}");
    }
}

#[tokio::test]
async fn a_pointer_reaches_into_literals_variables_and_lists() {
    let pins = ["/input/tenant", "/inputs/tenant"].map(|to| Pin::fixed("Mutation.*", to, 42));
    let shop = pinned(pins).await;
    let expected =
        json!({"query": r#"mutation { createOrder(input: {item: "😀", tenant: 42}) { id } }"#});
    let by_variable = "mutation($in: NewOrder!) { createOrder(input: $in) { id } }";
    for (query, variables) in [
        (r#"mutation { createOrder(input: {item: "😀"}) { id } }"#, json!({})),
        (by_variable, json!({"in": {"item": "😀"}})),
        (by_variable, json!({"in": {"item": "😀", "tenant": 7}})),
    ] {
        assert_eq!(shop.sent(query, variables).await, expected);
    }

    let query =
        r#"mutation($b: NewOrder!) { createOrders(inputs: [{item: "a", tenant: 7}, $b]) { id } }"#;
    let body = shop.sent(query, json!({"b": {"item": "b"}})).await;
    let items = r#"[{item: "a", tenant: 42}, {item: "b", tenant: 42}]"#;
    assert!(body["query"].as_str().unwrap().contains(items), "{body}");
    shop.refuses("mutation { createOrders(inputs: []) { id } }", InvalidArguments, "empty").await;
    shop.refuses("mutation { createOrder { id } }", InvalidArguments, "`item` of type").await;
    shop.refuses("{ order { id } }", InvalidArguments, "`id` of type `ID!` is required").await;

    // GraphQL has no literal for this key.
    let extra = json!({"content-type": [1.5]});
    let body = shop.sent(by_variable, json!({"in": {"extra": extra, "item": ""}})).await;
    let query = r#"mutation($value0: JSON) { createOrder(input: {extra: $value0, item: "", tenant: 42}) { id } }"#;
    assert_eq!(body, json!({"query": query, "variables": {"value0": extra}}));
}

#[tokio::test]
async fn defaults_fill_in_and_appends_follow() {
    let shop = pinned([
        Pin::default("Query.order", "id", "o1"),
        Pin::default("Query.orders", "/filter/status", "OPEN"),
        Pin::append("Query.orders", "/filter/ids", "z"),
        Pin::append("Query.search", "text", " org:acme"),
    ])
    .await;
    for (query, expected) in [
        ("{ order { id } }", r#"order(id: "o1")"#),
        ("{ order(id: 2) { id } }", "order(id: 2)"),
        ("{ orders { id } }", r#"{status: OPEN, ids: ["z"]}"#),
        (
            "query($s: Status) { orders(filter: {status: $s, ids: 1}) { id } }",
            r#"{status: OPEN, ids: [1, "z"]}"#,
        ),
        (r#"{ search(text: "ink") { __typename } }"#, r#""ink org:acme""#),
    ] {
        let body = shop.sent(query, json!({})).await;
        assert!(body["query"].as_str().unwrap().contains(expected), "{body}");
    }
}

#[tokio::test]
async fn a_pin_that_cannot_be_written_refuses_its_field() {
    let query = "{ actor { orders { id } } }";
    let on = |field, argument, value: i32| Pin::fixed(field, argument, value);
    let cases = [
        (vec![on("User.orders", "tennant", 1)], Config, "matches none of its arguments"),
        (vec![Pin::fixed("*", "tenant", "acme")], Config, "a pinned value does not fit"),
        (vec![Pin::fixed("*", "tenant", Pin::caller("org"))], Denied, "the caller's `org`"),
        (vec![Pin::fixed("Bot.orders", "region", "eu")], Denied, "in a fragment on one type"),
        (vec![on("Bot.orders", "tenant", 1), on("User.orders", "tenant", 2)], Denied, "one type"),
    ];
    for (pins, kind, words) in cases {
        pinned(pins).await.refuses(query, kind, words).await;
    }
}
