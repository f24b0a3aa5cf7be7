//! What `search_docs` shows, and the text of the SDK.

use connectors_core::policy::{Pin, Rules};
use connectors_core::{Caller, Connection, Hub, Output};
use connectors_openapi::{OpenApi, typescript_sdk};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};

use crate::support::{Client, done, spec};

fn named(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn content(schema: Value) -> Value {
    json!({"required": true, "description": "", "content": {"application/json": {"schema": schema}}})
}

fn shop() -> Value {
    let text = json!({"type": "string"});
    let mut shop = spec(json!({
        "/{tenant}/orders": {"post": {
            "operationId": "createOrder",
            "summary": "Create an order",
            "description": "Takes the stock at once.",
            "parameters": [
                {"name": "tenant", "in": "path", "required": true, "schema": text},
                {"name": "region", "in": "query", "schema": {"enum": ["eu", "us"]}},
            ],
            "requestBody": content(named("Order")),
            "responses": {"201": content(named("Order"))},
        }},
        "/audit": {"get": {"operationId": "audit", "responses": {"200": content(named("Secret"))}}},
        "/audit/orders": {"post": {
            "operationId": "auditOrders",
            "requestBody": content(json!({"$ref": "#/nowhere"})),
        }},
    }));
    shop["components"] = json!({"schemas": {
        "Order": {"type": "object", "required": ["id", "lines"], "properties": {
            "id": {"type": "integer", "readOnly": true},
            "lines": {"type": "array", "items": named("OrderLine")},
            "owner": named("Owner"),
            "parent": named("Order"),
        }},
        "OrderLine": {"type": "object", "required": ["sku"], "properties": {
            "sku": {"type": "string", "description": "As on the label."},
            "note": {"type": ["string", "null"]},
        }},
        "Owner": {"type": "object", "properties": {"badge": text}},
        "Secret": {"type": "object", "properties": {"combination": text}},
    }});
    shop
}

async fn open(spec: &Value, rules: Rules) -> Client {
    let api = OpenApi::text(spec.to_string()).base_url("https://shop.invalid");
    Client::open(Hub::builder(), Connection::new(api).with_policy(rules)).await
}

async fn search(client: &Client, query: &str) -> (String, Value) {
    let output: Output = done(client.call("search_docs", json!({"query": query})).await);
    (output.to_text(), output.structured.unwrap()["hits"].take())
}

async fn sdk(client: &Client) -> String {
    typescript_sdk(&client.hub.view(&Caller::local(), "api").await.unwrap()).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[tokio::test]
async fn a_hit_is_enough_to_make_the_call() {
    let (text, hits) = search(&open(&shop(), Rules::default()).await, "create an order").await;
    assert_has(
        &text,
        "createOrder: POST /{tenant}/orders (write)\n\
         Create an order\n\
         args: {path: {tenant: string}, query?: {region?: \"eu\" | \"us\"}, \
         body: {lines: {sku: string, note?: string | null}[], owner?: {badge?: string}, parent?: Order}}\n",
    );
    assert_has(&text, "reply: {");
    let hit = json!({"operation": "createOrder", "method": "POST", "path": "/{tenant}/orders", "risk": "write"});
    assert_eq!(hits[0], hit);
}

#[tokio::test]
async fn a_broken_operation_fails_neither_the_search_nor_the_sdk() {
    let client = open(&shop(), Rules::default()).await;
    assert_has(&search(&client, "audit orders").await.0, "`auditOrders` cannot be used");
    assert_has(&sdk(&client).await, "Left out, since it cannot be used: auditOrders");
}

#[tokio::test]
async fn an_id_or_a_route_gives_the_operation_in_full() {
    let client = open(&shop(), Rules::default()).await;
    let (text, hits) = search(&client, "createOrder").await;
    for part in ["Takes the stock at once.", "type OrderLine = {", "/** As on the label. */"] {
        assert_has(&text, part);
    }
    assert_eq!(hits.as_array().unwrap().len(), 1);
    assert_eq!(search(&client, "post /{tenant}/orders").await, (text, hits));
}

#[tokio::test]
async fn a_plain_word_gives_what_it_names_and_operations_too() {
    let client = open(&shop(), Rules::default()).await;
    let (text, hits) = search(&client, "Order").await;
    assert!(text.starts_with("type Order = {"), "{text}");
    assert!(hits.as_array().unwrap().iter().any(|hit| hit["operation"] == "createOrder"));
    assert_eq!(search(&client, "type Order").await.1, json!([]));

    let (_, hits) = search(&client, "audit").await;
    assert_eq!([&hits[0]["operation"], &hits[1]["operation"]], ["audit", "auditOrders"]);
}

#[tokio::test]
async fn what_only_a_disabled_operation_reaches_shows_nowhere() {
    let client = open(&shop(), Rules::default()).await;
    for is_on in [true, false, true] {
        client.hub.switch(&Caller::local(), "api", "audit", is_on).await.unwrap();
        for query in ["Secret", "type Secret", "audit", "GET /audit"] {
            assert_eq!(search(&client, query).await.0.contains("combination"), is_on, "{query}");
        }
        assert_eq!(sdk(&client).await.contains("combination"), is_on);
    }
}

#[tokio::test]
async fn a_fixed_argument_shows_nowhere_and_no_pinned_value_is_in_the_sdk() {
    let rules = (Rules::default().pin(Pin::fixed("*", "tenant", "canary")))
        .pin(Pin::fixed("*", "owner", json!({"badge": "canary"})))
        .pin(Pin::default("*", "region", "canary"));
    // The parent's owner would be another argument, which no pin sets.
    let mut shop = shop();
    shop["components"]["schemas"]["Order"]["properties"]["parent"] = json!({});
    let client = open(&shop, rules).await;
    let code = sdk(&client).await;
    assert!(!code.contains("canary"));
    let mut shown = vec![code];
    for query in ["create an order", "createOrder", "Order", "type Owner"] {
        shown.push(search(&client, query).await.0);
    }
    for text in shown {
        assert!(
            ["tenant:", "path?: {", "owner", "badge"].iter().all(|it| !text.contains(it)),
            "{text}"
        );
    }
    assert_has(&search(&client, "createOrder").await.0, "POST /{tenant}/orders");
}

#[tokio::test]
async fn hits_fit_their_budget_and_keep_what_is_required() {
    // Each type leads to every other, and is too wide to list.
    let wide = |_| {
        let link = |at| (format!("an \"optional\" link {at}"), named(&format!("T{}", at % 20)));
        let mut properties: Map<_, _> = (0..200).map(link).collect();
        properties.insert("zone".to_owned(), json!({"type": "integer"}));
        json!({"type": "object", "required": ["zone"], "properties": properties})
    };
    let post = json!({"post": {
        "summary": "Make a \"thing\" ".repeat(100),
        "requestBody": content(named("T0")),
        "responses": {"200": content(named("T1"))},
    }});
    let mut tangle = spec((0..9).map(|at| (format!("/things/{at}"), post.clone())).collect());
    tangle["components"]["schemas"] = (0..20).map(|at| (format!("T{at}"), wide(at))).collect();
    let client = open(&tangle, Rules::default()).await;

    let (text, hits) = search(&client, "make thing").await;
    assert_eq!(text.matches("body: {zone: number, ").count(), 5, "{text}");
    assert_has(&text, " more in T0}");
    assert!(json!([text, hits]).to_string().len() <= 8000);
    let (text, _) = search(&client, "POST /things/0").await;
    assert!(json!(text).to_string().len() <= 16_000);
    assert_has(&text, "zone: number");
}

#[tokio::test]
async fn unions_that_double_at_each_step_are_given_up_on() {
    let post = json!({"summary": "Double it", "requestBody": content(named("T0"))});
    let mut bomb = spec(json!({"/double": {"post": post}}));
    let step = |at: usize| {
        let next = if at < 60 { named(&format!("T{}", at + 1)) } else { json!({"type": "string"}) };
        (format!("T{at}"), json!({"anyOf": [next, next]}))
    };
    bomb["components"]["schemas"] = (0..=60).map(step).collect();
    assert_has(&search(&open(&bomb, Rules::default()).await, "double it").await.0, "body: ");
}

/// `code` with each comment and string emptied, as a compiler would read them.
fn skeleton(code: &str) -> String {
    let (mut rest, mut skeleton) = (code, String::new());
    while let Some(at) = rest.find(['"', '/']) {
        let (before, token) = rest.split_at(at);
        skeleton.push_str(before);
        rest = match token.strip_prefix("/*") {
            Some(comment) => comment.split_once("*/").unwrap().1,
            None => {
                let mut strings = serde_json::Deserializer::from_str(token).into_iter::<String>();
                strings.next().unwrap().unwrap();
                token.split_at(strings.byte_offset()).1
            }
        };
    }
    skeleton + rest
}

fn hostile_text() -> impl Strategy<Value = String> {
    const PIECES: [&str; 20] = [
        "*/",
        "/*",
        "*",
        "/",
        "\"",
        "'",
        "`",
        "${",
        "\\",
        "\n",
        "\r",
        "\u{2028}",
        "\u{2029}",
        "\0",
        "__proto__",
        "class",
        "constructor",
        "@ts-ignore",
        " ",
        "é",
    ];
    // `§` marks the spec's text, wherever it ends up.
    let piece = prop_oneof![prop::sample::select(&PIECES[..]), Just("§")];
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat() + "§")
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_specs_text_stays_in_comments_and_strings(a in hostile_text(), b in hostile_text()) {
        let schema = json!({"description": a, "properties": {&a: {"enum": [a, b], "description": b, "pattern": b}}});
        let operation = |id: &str| json!({
            "operationId": id, "summary": a, "description": b,
            "parameters": [{"name": b, "in": "query", "style": "deepObject", "schema": schema}],
            "responses": {"200": content(named("T"))},
        });
        let mut hostile = spec(json!({"/a": {"get": operation(&a), "put": operation(&format!("{a}!"))}}));
        hostile["info"]["title"] = json!(b);
        hostile["components"] = json!({"schemas": {"T": schema}});
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let code = runtime.block_on(async { sdk(&open(&hostile, Rules::default()).await).await });

        let generated = code.split_at(code.find("/** A client for").unwrap()).1;
        let skeleton = skeleton(generated);
        let is_inert = skeleton.is_ascii() && !skeleton.contains(['`', '\'', '\\', '@']);
        prop_assert!(is_inert, "{}", generated);
        let ends_a_line = generated.contains(['\u{2028}', '\u{2029}', '\r']);
        prop_assert!(!ends_a_line);
        let methods: Vec<_> = skeleton.lines().filter_map(|line| line.split_once("(args")).collect();
        prop_assert_eq!(methods.len(), 2);
        prop_assert_ne!(methods[0].0, methods[1].0);
    }
}

#[tokio::test]
async fn a_wide_reply_shows_the_names_that_it_sends() {
    let hit = async |key: Value| {
        let fields = (0..40).map(|n| (format!("field_{n:02}"), json!({"type": "string"})));
        let mut wide = json!({"type": "object", "required": ["field_39"]});
        wide["properties"] = fields.chain([("key".to_owned(), key)]).collect();
        let reply = json!({"content": {"application/json": {"schema": named("Wide")}}});
        let mut spec = spec(json!({"/wide": {"get": {"responses": {"200": reply}}}}));
        spec["components"]["schemas"]["Wide"] = wide;
        let client = Client::open(Hub::builder(), OpenApi::text(spec.to_string())).await;
        done(client.call("search_docs", json!({"query": "wide"})).await).to_text()
    };
    let text = hit(json!({})).await;
    assert!(text.contains("reply: {field_39, key?, field_00?, "), "{text}");
    let text = hit(json!({"writeOnly": true})).await;
    assert!(text.contains("reply: {field_39, field_00?, "), "{text}");
}
