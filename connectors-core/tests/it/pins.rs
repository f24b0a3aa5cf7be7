use connectors_core::policy::*;
use connectors_core::*;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fake::*;

async fn pinned(schema: Value, pins: impl IntoIterator<Item = Pin>) -> Toolset {
    Fake::with_schema(schema).open(pins.into_iter().fold(Rules::default(), Rules::pin)).await.1
}

fn shown(tools: &Toolset) -> &Value {
    &tools.tools().next().unwrap().input_schema
}

fn object(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": required})
}

#[tokio::test]
async fn a_fixed_pin_is_hidden_and_beats_the_model() {
    let schema = object(json!({"org": {"type": "string"}, "q": {}}));
    let tools = pinned(schema, [Pin::fixed("*", "org", Pin::caller("tenant"))]).await;
    assert_eq!(*shown(&tools), object(json!({"q": {}})));
    for arguments in
        [json!({"q": 1}), json!({"q": 1, "org": "other"}), json!({"q": 1, "org": null})]
    {
        assert_eq!(sent(call(&tools, "get", arguments).await), json!({"q": 1, "org": "local"}));
    }
}

#[tokio::test]
async fn a_default_pin_fills_only_a_gap() {
    let schema = object(json!({"limit": {"type": "integer", "default": 100}}));
    let tools = pinned(schema, [Pin::default("get", "limit", 5)]).await;
    assert_eq!(
        *shown(&tools),
        json!({"type": "object", "properties": {"limit": {"type": "integer", "default": 5}}})
    );
    assert_eq!(sent(call(&tools, "get", json!({})).await), json!({"limit": 5}));
    assert_eq!(sent(call(&tools, "get", json!({"limit": 9})).await), json!({"limit": 9}));
}

#[tokio::test]
async fn an_append_pin_follows_the_models_value() {
    let schema = json!({"properties": {"cc": {"type": "array"}, "q": {"type": "string"}}});
    let tools =
        pinned(schema, [Pin::append("*", "cc", "audit"), Pin::append("*", "q", " org:acme")]).await;
    let both = json!({"cc": ["ann"], "q": "bug"});
    assert_eq!(
        sent(call(&tools, "get", both).await),
        json!({"cc": ["ann", "audit"], "q": "bug org:acme"})
    );
    assert_eq!(
        sent(call(&tools, "get", json!({})).await),
        json!({"cc": ["audit"], "q": " org:acme"})
    );
    assert_eq!(kind(call(&tools, "get", json!({"q": 1})).await), ErrorKind::InvalidArguments);
}

#[tokio::test]
async fn a_caller_without_the_attribute_is_refused() {
    let fake = Fake::new();
    let (hub, _) =
        fake.open(Rules::default().pin(Pin::fixed("*", "id", Pin::caller("customer")))).await;
    let with = async |value: Value| {
        let tools = hub.toolset(Caller::local().with_attribute("customer", value)).await.unwrap();
        call(&tools, "get", json!({"id": 1})).await
    };
    assert_eq!(kind(with(json!(null)).await), ErrorKind::Denied);
    assert_eq!(kind(with(json!("")).await), ErrorKind::Denied);
    assert_eq!(fake.calls(), 0);
    assert_eq!(sent(with(json!("42")).await), json!({"id": 42}));
}

#[tokio::test]
async fn a_nested_pin_leaves_a_shared_definition_alone_elsewhere() {
    let place = json!({"$ref": "#/$defs/place"});
    let mut schema = object(json!({"from": place, "to": place}));
    schema["$defs"] = json!({"place": object(json!({"city": {}, "country": {}}))});
    let tools = pinned(schema.clone(), [Pin::fixed("*", "/from/country", "NO")]).await;
    assert_eq!(shown(&tools)["properties"]["from"], object(json!({"city": {}})));
    assert_eq!(shown(&tools)["$defs"], schema["$defs"]);
    let arguments =
        json!({"from": {"city": "a", "country": "X"}, "to": {"city": "b", "country": "X"}});
    let result = sent(call(&tools, "get", arguments).await);
    assert_eq!((&result["from"]["country"], &result["to"]["country"]), (&json!("NO"), &json!("X")));
    assert_eq!(
        kind(call(&tools, "get", json!({"from": "text"})).await),
        ErrorKind::InvalidArguments
    );
}

#[tokio::test]
async fn a_glob_pin_reaches_an_undeclared_argument_only_to_overrule_it() {
    let mut operations = standard();
    operations.push(operation("ping", Risk::Read, json!({"type": "object", "properties": {}})));
    let (_, tools) =
        Fake::offering(operations).open(Rules::default().pin(Pin::fixed("*", "org", "acme"))).await;
    assert_eq!(sent(call(&tools, "ping", json!({})).await), json!({}));
    assert_eq!(sent(call(&tools, "ping", json!({"org": "other"})).await), json!({"org": "acme"}));
    assert_eq!(tools.problems(), []);
}

#[tokio::test]
async fn a_pin_reaches_into_a_free_form_object() {
    let schema = json!({"properties": {"filter": {"type": "object"}}});
    let tools = pinned(schema, [Pin::fixed("*", "/filter/org", "acme")]).await;
    assert_eq!(sent(call(&tools, "get", json!({})).await), json!({"filter": {"org": "acme"}}));
}

#[tokio::test]
async fn a_misspelt_pin_is_reported_and_closes_the_operation_that_it_names() {
    let (_, tools) = Fake::new().open(Rules::default().pin(Pin::fixed("get", "ogr", "acme"))).await;
    assert_eq!(names(&tools), ["s__put", "s__drop"]);
    assert_eq!(kind(call(&tools, "get", json!({})).await), ErrorKind::Config);
    assert!(tools.problems()[0].message.contains("did you mean `org`?"));

    let (_, tools) = Fake::new().open(Rules::default().pin(Pin::fixed("*", "ogr", "acme"))).await;
    assert_eq!(tools.problems()[0].message, "the pin on `ogr` matches no operation's argument");
}

#[tokio::test]
async fn no_error_shows_a_fixed_pin() {
    let mut schema = object(json!({"org": {"type": "string", "maxLength": 3}}));
    schema["additionalProperties"] = json!(false);
    schema["maxProperties"] = json!(1);
    let tools = pinned(schema, [Pin::fixed("*", "org", "hidden")]).await;
    for arguments in [json!({}), json!({"orgs": 1})] {
        let message = call(&tools, "get", arguments).await.unwrap_err().to_string();
        assert!(!message.contains("hidden") && !message.contains("`org`"), "{message}");
    }
}

#[tokio::test]
async fn a_schema_that_loops_costs_only_its_own_operation() {
    let schema = json!({"properties": {"org": {}}, "allOf": [{"$ref": "#"}, {"$ref": "#"}]});
    let tools = pinned(schema, [Pin::fixed("*", "org", "acme")]).await;
    assert_eq!(kind(call(&tools, "get", json!({})).await), ErrorKind::LimitExceeded);
}

#[test]
fn a_malformed_pin_is_refused_when_the_hub_is_built() {
    for pin in [Pin::fixed("*", "", 1), Pin::fixed("*", "a", json!({"$caller": 1}))] {
        let error = Fake::new().builder(Rules::default().pin(pin)).build().unwrap_err();
        assert!(error.to_string().starts_with("s: policy.pins[0]: "), "{error}");
    }
}

/// Wraps `schema` in each of the ways that generators write an object, moving parts into `defs`.
fn disguise(mut schema: Value, ways: &[u8], defs: &mut serde_json::Map<String, Value>) -> Value {
    for way in ways {
        schema = match way {
            0 => json!({"allOf": [schema]}),
            1 => json!({"anyOf": [schema, {"type": "null"}]}),
            2 => json!({"oneOf": [schema], "description": "d"}),
            _ => {
                let name = format!("d{}", defs.len());
                defs.insert(name.clone(), schema);
                json!({"$ref": format!("#/$defs/{name}")})
            }
        };
    }
    schema
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 64,
        ..Default::default()
    })]

    #[test]
    fn a_fixed_pin_is_hidden_and_sent_however_the_schema_is_written(
        levels in prop::collection::vec(prop::collection::vec(0u8..4, 0..4), 1..4),
    ) {
        let (mut defs, mut path) = (serde_json::Map::new(), String::new());
        let (mut schema, mut given, mut expected) = (json!({"type": "string"}), json!("theirs"), json!("ours"));
        for (depth, ways) in levels.iter().enumerate() {
            let key = if depth == 0 { "secret" } else { "inner" };
            schema = disguise(object(json!({key: schema, "other": {}})), ways, &mut defs);
            (given, expected) = (json!({key: given, "other": 1}), json!({key: expected, "other": 1}));
            path = format!("/{key}{path}");
        }
        schema["$defs"] = defs.into();
        tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
            let tools = pinned(schema, [Pin::fixed("*", &path, "ours")]).await;
            let text = shown(&tools).to_string();
            assert!(!text.contains("secret") && text.contains("other"), "{text}");
            assert!(jsonschema::validator_for(shown(&tools)).is_ok(), "{text}");
            assert_eq!(sent(call(&tools, "get", given).await), expected);
        });
    }
}

#[tokio::test]
async fn a_glob_pin_is_sent_to_a_schema_that_takes_anything() {
    for schema in
        [json!({"type": "object"}), json!({"properties": {}, "additionalProperties": true})]
    {
        let tools = pinned(schema, [Pin::fixed("*", "org", "acme")]).await;
        assert_eq!(sent(call(&tools, "get", json!({})).await), json!({"org": "acme"}));
    }
}

#[tokio::test]
async fn another_spelling_does_not_get_past_a_fixed_pin() {
    let schema = json!({"properties": {"tenantId": {}, "TenantID": {}}});
    let tools = pinned(schema, [Pin::fixed("*", "tenantId", "ours")]).await;
    let arguments = json!({"tenantid": "x", "tenant_id": "x", "TenantID": "declared"});
    assert_eq!(
        sent(call(&tools, "get", arguments).await),
        json!({"tenantId": "ours", "TenantID": "declared"})
    );
}

#[tokio::test]
async fn no_aside_in_a_schema_names_a_fixed_argument() {
    let schema = json!({
        "properties": {"org": {}, "q": {}},
        "dependentRequired": {"q": ["org"]},
        "if": {"required": ["org"]},
        "examples": [{"org": "acme"}],
    });
    assert_eq!(
        *shown(&pinned(schema, [Pin::fixed("*", "org", "acme")]).await),
        json!({"properties": {"q": {}}})
    );
}

#[tokio::test]
async fn a_bare_name_is_pinned_in_each_group_that_declares_it() {
    let group = |name: &str| json!({"properties": {name: {}}});
    let schema =
        json!({"properties": {"query": group("q"), "headers": group("Org"), "body": group("org")}});
    let get = operation("get", Risk::Read, schema).with_groups(&["query", "headers", "body"]);
    let (_, tools) = Fake::offering(vec![get])
        .open(Rules::default().pin(Pin::fixed("get", "org", "acme")))
        .await;
    let pinned = json!({"org": "acme"});
    assert_eq!(
        sent(call(&tools, "get", json!({})).await),
        json!({"headers": {"Org": "acme"}, "body": pinned})
    );
    assert_eq!(
        sent(call(&tools, "get", json!({"query": {"org": "other"}})).await)["query"],
        pinned
    );
}
