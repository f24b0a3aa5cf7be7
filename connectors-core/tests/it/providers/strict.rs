use super::*;

#[tokio::test]
async fn added_nulls_are_removed_and_meant_ones_stay() {
    let page = object(json!({"size": {"type": "integer"}}));
    let mut schema = object(json!({
        "sort": {"enum": ["new"]},
        "pages": {"type": "array", "items": page},
        "range": {"properties": {"to": {"type": "integer"}}},
        "owner": {"type": ["string", "null"]},
    }));
    schema["required"] = json!(["owner"]);
    let tools = toolset(schema).await;
    let definitions = tools.definitions(Provider::OpenAiResponses.strict());
    let FunctionDefinition { parameters, strict, .. } = get(&definitions);
    assert!(strict && parameters["additionalProperties"] == false);
    assert_eq!(parameters["required"], json!(["owner", "pages", "range", "sort"]));

    let given = json!({"sort": null, "pages": [{"size": null}], "range": null, "owner": null});
    assert!(jsonschema::is_valid(parameters, &given));
    let call = definitions.call("s__get", given.to_string().into());
    assert_eq!(sent(tools.call(call).await), json!({"pages": [{}], "owner": null}));
}

#[tokio::test]
async fn a_tool_that_strict_mode_would_change_goes_without_it() {
    let deep = (0..10).fold(json!({"type": "string"}), |inner, _| object(json!({"a": inner})));
    for (field, reason) in [
        (json!({}), "`a` takes any value"),
        (json!({"type": "object"}), "`a` takes keys that its schema does not list"),
        (json!({"type": "array"}), "`a` takes items of any kind"),
        (json!({"type": ["string", "null"]}), "`a` tells null from a missing value"),
        (json!({"enum": Vec::from_iter(0..1001)}), "1,000 enum values"),
        (deep, "10 levels"),
        (
            json!({"allOf": [{"$ref": "#"}, object(json!({"b": {"type": "string"}}))]}),
            "`a` recurses",
        ),
    ] {
        let tools = toolset(object(json!({"a": field}))).await;
        let [strict, plain] = [Provider::OpenAiChat.strict(), Provider::OpenAiChat.into()]
            .map(|format| tools.definitions(format));
        assert_eq!(strict.json()[0], plain.json()[0]);
        assert!(strict.not_strict()[0].reason.contains(reason), "{:?}", strict.not_strict());
        assert!(plain.not_strict().is_empty());
    }
}

#[tokio::test]
async fn anthropics_limits_hold_over_the_whole_request() {
    let (text, either) = (json!({"type": "string"}), json!({"type": ["string", "integer"]}));
    for (schema, expected) in [
        (json!({}), 20),
        (object(json!({"a": text, "b": text})), 12),
        (json!({"properties": {"a": either}, "required": ["a"]}), 16),
    ] {
        let tools = many(30, &schema, Budget::unlimited()).await;
        for provider in [Provider::Anthropic, Provider::Bedrock] {
            let definitions = tools.definitions(provider.strict());
            assert_eq!(definitions.functions().filter(|it| it.strict).count(), expected);
            assert_eq!(definitions.not_strict().len(), 30 - expected);
        }
    }
}
