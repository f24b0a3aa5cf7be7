use proptest::prelude::*;

use super::*;

/// A schema whose every leaf takes one number, and the one value that has them all.
fn cases() -> impl Strategy<Value = (Value, Value)> {
    let leaf = any::<u32>().prop_map(|n| (json!({"const": n}), json!(n)));
    let fields = |inner: BoxedStrategy<(Value, Value)>| {
        let key = r"[a2_.\-\[<é$ ]{0,3}|a_2|a{63,66}[bc]";
        prop::collection::btree_map(key, inner, 1..5).prop_map(|fields| {
            let schemas = fields.iter().map(|(key, (schema, _))| (key.clone(), schema.clone()));
            let schema = object(schemas.collect());
            (schema, fields.into_iter().map(|(key, (_, value))| (key, value)).collect::<Value>())
        })
    };
    let nested = leaf.prop_recursive(3, 24, 4, move |inner| {
        prop_oneof![
            3 => fields(inner.clone()),
            1 => inner.clone().prop_map(|(schema, value)| (json!({"items": schema}), json!([value]))),
            1 => inner.clone().prop_map(|(schema, value)| (json!({"allOf": [schema]}), value)),
            1 => inner.prop_map(|(schema, value)| (json!({"oneOf": [schema, {"type": "boolean"}]}), value)),
        ]
    });
    fields(nested.boxed())
}

/// What a model that follows `schema` would send.
fn follow(schema: &Value, is_safe: &dyn Fn(&str) -> bool) -> Value {
    if let Some(properties) = schema["properties"].as_object() {
        properties.keys().for_each(|key| assert!(is_safe(key), "{key}"));
        properties.iter().map(|(key, inner)| (key.clone(), follow(inner, is_safe))).collect()
    } else if let Some(items) = schema.get("items") {
        json!([follow(items, is_safe)])
    } else if let Some(forms) = schema.get("anyOf") {
        follow(&forms[0], is_safe)
    } else {
        schema["enum"][0].clone()
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn renaming_round_trips((schema, value) in cases()) {
        let tools = toolset_now(schema);
        for &provider in Provider::ALL {
            let is_safe = |key: &str| {
                let has_only = |marks: &str| {
                    (1..=64).contains(&key.len()) && key.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
                };
                match provider {
                    Provider::Gemini => has_only("_") && !key.starts_with(char::is_numeric),
                    Provider::Anthropic | Provider::Bedrock => has_only("_.-"),
                    _ => true,
                }
            };
            for format in [provider.into(), provider.strict()] {
                let definitions = tools.definitions(format);
                let given = follow(get(&definitions).parameters, &is_safe);
                prop_assert_eq!(&definitions.call("s__get", given).arguments, &value);
            }
        }
    }
}

#[tokio::test]
async fn keys_come_back_through_recursion_and_quotes_but_not_in_a_map() {
    let filter = object(
        json!({"id[gt]": {"type": "integer"}, "$or": {"items": {"$ref": "#/$defs/filter"}}}),
    );
    let properties = json!({"where": {"$ref": "#/$defs/filter"}, "labels": {"type": "object"}});
    let tools = toolset(json!({"properties": properties, "$defs": {"filter": filter}})).await;
    let definitions = tools.definitions(Provider::Anthropic);
    let shown = &get(&definitions).parameters["properties"]["where"]["properties"];
    assert_eq!(shown["id_gt"]["description"], "Stands for `id[gt]`.");

    let given = json!({"or": [{"id_gt": "1"}, {"id[gt]": 2}]});
    for given in [given.to_string().into(), given] {
        let call = definitions.call("s__get", json!({"where": given, "labels": {"id_gt": 3}}));
        let expected =
            json!({"where": {"$or": [{"id[gt]": 1}, {"id[gt]": 2}]}, "labels": {"id_gt": 3}});
        assert_eq!(sent(tools.call(call).await), expected);
    }
}
