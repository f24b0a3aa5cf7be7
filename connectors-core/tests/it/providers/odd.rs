use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Keywords thrown together, with values that may or may not suit them.
fn schemas() -> impl Strategy<Value = Value> {
    let plain = json!([
        {"type": "object"}, {"type": "array"}, {"type": "string"}, {"type": ["integer", "null"]},
        {"type": []}, {"type": 7}, {"enum": []}, {"enum": [1, "a", null, [2]]}, {"const": "a"},
        {"required": ["a", "b[", 3]}, {"required": true}, {"minimum": "1"}, {"minItems": -1},
        {"multipleOf": 0}, {"pattern": "("}, {"format": "uri"}, {"default": null}, {"description": ""},
        {"$ref": "#"}, {"$ref": "#/properties/a"}, {"$ref": "#/gone"}, {"$ref": 1},
        {"additionalProperties": false}, {"properties": []}, {"anyOf": {}}, {"items": [true, false]},
    ]);
    let plain = select(plain.as_array().unwrap().clone());
    plain.prop_recursive(4, 32, 4, |inner| {
        let list = prop::collection::vec(inner.clone(), 0..4);
        let one = select(&["items", "additionalProperties", "then", "not"][..]);
        let several = select(&["anyOf", "oneOf", "allOf", "prefixItems"][..]);
        prop_oneof![
            (one, inner.clone()).prop_map(|(key, schema)| json!({key: schema})),
            (several, list.clone()).prop_map(|(key, schemas)| json!({key: schemas})),
            (inner.clone(), inner).prop_map(|(a, b)| json!({"properties": {"a": a, "b[": b}})),
            list.prop_map(|all| all
                .iter()
                .flat_map(|it| it.as_object().unwrap().clone())
                .collect()),
        ]
    })
}

fn assert_plain(schema: &Value, strict: bool) {
    let has = |keyword| schema.get(keyword).is_some();
    assert!(!["$ref", "allOf", "oneOf", "not", "prefixItems"].into_iter().any(has), "{schema}");
    assert_eq!(schema["type"] == "array", has("items"), "{schema}");
    if strict {
        assert_ne!(has("type"), has("anyOf"), "{schema}");
        assert_eq!(schema["type"] == "object", schema["additionalProperties"] == false, "{schema}");
    }
    let fields = schema["properties"].as_object().into_iter().flat_map(|it| it.values());
    let forms = schema["anyOf"].as_array().into_iter().flatten();
    let inner =
        fields.chain(forms).chain(schema.get("items")).chain(schema.get("additionalProperties"));
    inner.filter(|it| it.is_object()).for_each(|it| assert_plain(it, strict));
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn any_schema_is_repaired_or_set_aside(schema in schemas(), is_root: bool) {
        let tools = toolset_now(if is_root { schema } else { object(json!({"a": schema})) });
        for format in [Provider::Gemini.into(), Provider::OpenAiChat.strict(), Provider::Bedrock.strict()] {
            let definitions = tools.definitions(format);
            if !definitions.set_aside().is_empty() {
                prop_assert!(is_root);
                continue;
            }
            let FunctionDefinition { parameters, strict, .. } = get(&definitions);
            prop_assert!(jsonschema::draft202012::meta::is_valid(parameters), "{parameters}");
            prop_assert!(parameters["type"] == "object" && parameters["properties"].is_object(), "{parameters}");
            assert_plain(parameters, strict);
        }
    }
}
