use super::*;

#[tokio::test]
async fn a_root_of_alternatives_becomes_one_object() {
    let form = |kind: &str, key: &str| json!({"properties": {"kind": {"const": kind}, key: {"type": "string"}}, "required": ["kind", key]});
    let schema = json!({"oneOf": [form("a", "id"), {"$ref": "#/$defs/b"}], "$defs": {"b": form("b", "url")}});
    let kind = |name| json!({"type": "string", "enum": [name]});
    let expected = json!({
        "type": "object",
        "description": "Give `id` and `kind`, or `kind` and `url`.",
        "properties": {"id": {"type": "string"}, "kind": {"anyOf": [kind("a"), kind("b")]}, "url": {"type": "string"}},
        "required": ["kind"],
    });
    for &provider in Provider::ALL {
        assert_eq!(repaired(schema.clone(), provider).await, expected);
    }
    // The repaired schema would take this.
    let tools = toolset(schema).await;
    let mixed =
        tools.definitions(Provider::Anthropic).call("s__get", json!({"kind": "a", "url": ""}));
    assert_eq!(crate::fake::kind(tools.call(mixed).await), ErrorKind::InvalidArguments);
}

#[tokio::test]
async fn odd_parts_are_repaired() {
    let text = json!({"type": "string"});
    for (odd, expected) in [
        (json!({"type": "array"}), json!({"type": "array", "items": {}})),
        (json!(true), json!({})),
        (json!(false), Value::Null),
        (json!({"type": "int", "description": "", "required": true, "x-a": 1}), json!({})),
        (json!({"$ref": "https://example.com/a.json"}), json!({})),
        (
            json!({"$ref": "#/$defs/text", "description": "Mine."}),
            json!({"type": "string", "description": "Mine."}),
        ),
        (json!({"type": "string", "minimum": 1, "maxLength": "3"}), text.clone()),
        (json!({"type": "number", "exclusiveMinimum": true}), json!({"type": "number"})),
        (
            json!({"type": "string", "pattern": "(?=a)"}),
            json!({"type": "string", "description": "pattern: (?=a)"}),
        ),
        (
            json!({"type": "string", "pattern": "^\\d{4}$"}),
            json!({"type": "string", "pattern": "^\\d{4}$"}),
        ),
        (json!({"anyOf": [text, {"type": "null"}]}), json!({"type": ["string", "null"]})),
        (json!({"type": "integer", "enum": [1, 1, "a"]}), json!({"type": "integer", "enum": [1]})),
        (
            json!({"required": ["b"]}),
            json!({"type": "object", "properties": {"b": {}}, "required": ["b"]}),
        ),
        (
            json!({"allOf": [object(json!({"b": text})), {"required": ["b"]}], "not": {"required": ["c"]}}),
            json!({"type": "object", "properties": {"b": text}, "required": ["b"]}),
        ),
        (
            json!({"prefixItems": [text, {"type": "integer"}]}),
            json!({"type": "array", "items": {"anyOf": [text, {"type": "integer"}]}, "description": "The items are, in order: string, integer."}),
        ),
        (
            json!({"$ref": "#"}),
            json!({"description": "Has the same form as the enclosing arguments."}),
        ),
    ] {
        let schema = json!({"properties": {"a": odd}, "$defs": {"text": {"type": "string", "description": "Theirs."}}});
        assert_eq!(
            repaired(schema, Provider::OpenAiChat).await["properties"]["a"],
            expected,
            "{odd}"
        );
    }
}

#[tokio::test]
async fn what_a_provider_does_not_take_goes_into_the_description() {
    let count = json!({"type": "integer", "description": "How many.", "minimum": 1, "default": 5});
    let schema = json!({"properties": {"n": count}, "required": ["n"]});
    for (format, expected) in [
        (Provider::Anthropic.into(), count.clone()),
        (
            Provider::Anthropic.strict(),
            json!({"type": "integer", "description": "How many.\nminimum: 1", "default": 5}),
        ),
        (
            Provider::OpenAiChat.strict(),
            json!({"type": "integer", "description": "How many.\ndefault: 5", "minimum": 1}),
        ),
        (
            Provider::Gemini.into(),
            json!({"type": "integer", "description": "How many.\ndefault: 5", "minimum": 1}),
        ),
    ] {
        assert_eq!(repaired(schema.clone(), format).await["properties"]["n"], expected);
    }
}

#[tokio::test]
async fn references_that_fan_out_or_chain_stay_small() {
    let link = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
    let chain = |length: usize, step: &dyn Fn(Value) -> Value| {
        let defs = Value::from_iter((0..length).map(|n| (format!("d{n}"), step(link(n + 1)))));
        json!({"properties": {"a": link(0)}, "$defs": defs})
    };
    let wide =
        |next: Value| object(Value::from_iter((0..10).map(|n| (format!("k{n}"), next.clone()))));
    for schema in [chain(40, &wide), chain(2000, &|next| json!({"anyOf": [next, false]}))] {
        let parameters = repaired(schema, Provider::Gemini).await;
        assert!(
            parameters["properties"]["a"].is_object() && parameters.to_string().len() < 256 << 10
        );
    }
}

#[tokio::test]
async fn a_tool_that_cannot_be_repaired_is_set_aside_alone() {
    let huge = object(json!({"a": {"enum": Vec::from_iter(0..100_000)}}));
    let schemas = [("text", json!({"type": "string"})), ("huge", huge), ("get", json!({}))];
    let fake = Fake::offering(schemas.map(|(id, schema)| operation(id, Risk::Read, schema)).into());
    let (_, tools) = open(fake.builder(Rules::default()).budget(Budget::unlimited())).await;
    let definitions = tools.definitions(Provider::Bedrock);
    assert_eq!(Vec::from_iter(definitions.functions().map(|it| it.name)), ["s__get"]);
    let reasons = Vec::from_iter(definitions.set_aside().iter().map(Remark::to_string)).join("\n");
    assert!(reasons.contains("s__text: its schema does not take an object"), "{reasons}");
    assert!(reasons.contains("s__huge: its schema takes more than 256 KiB"), "{reasons}");
}
