use super::*;

#[tokio::test]
async fn each_provider_gets_its_own_wrapping() {
    let schema = json!({"type": "object", "properties": {}});
    let definition = Definition::new(json!({})).with_description("Gets.");
    let fake = Fake::offering(vec![Operation::new("get", definition)]);
    let (_, tools) = open(fake.builder(Rules::default()).budget(Budget::unlimited())).await;
    let (name, description) = ("s__get", "Gets.");
    let expected = [
        json!({"type": "function", "function": {"name": name, "description": description, "parameters": schema, "strict": false}}),
        json!({"type": "function", "name": name, "description": description, "parameters": schema, "strict": false}),
        json!({"name": name, "description": description, "input_schema": schema}),
        json!({"functionDeclarations": [{"name": name, "description": description, "parametersJsonSchema": schema}]}),
        json!({"toolSpec": {"name": name, "description": description, "inputSchema": {"json": schema}}}),
    ];
    for (&provider, expected) in Provider::ALL.iter().zip(expected) {
        assert_eq!(json!(tools.definitions(provider)), json!([expected]));
        assert_eq!(provider.to_string().parse::<Provider>().unwrap(), provider);
        assert_eq!(json!(provider), provider.name());
    }
}

#[tokio::test]
async fn no_tools_give_an_empty_list_and_no_description_is_empty() {
    let fake = Fake::offering(vec![Operation::new(
        "get",
        Definition::new(json!({})).with_description(" "),
    )]);
    let (blank, none) = (fake.open(Rules::default()).await.1, open(Hub::builder()).await.1);
    assert_eq!(get(&blank.definitions(Provider::Bedrock)).description, None);
    for &provider in Provider::ALL {
        let definitions = none.definitions(provider.deferred());
        assert!(definitions.is_empty() && *definitions.json() == json!([]));
    }
}

#[tokio::test]
async fn the_bytes_do_not_depend_on_key_order_or_replica() {
    let texts = [
        r#"{"properties":{"b[":{"default":{"y":1,"x":2},"maxLength":3,"type":"string"},"b]":{"type":"integer"}},"required":["b]","b["]}"#,
        r#"{"required":["b]","b["],"properties":{"b]":{"type":"integer"},"b[":{"type":"string","maxLength":3,"default":{"x":2,"y":1}}}}"#,
    ];
    let [a, b] = texts.map(|text| toolset(serde_json::from_str(text).unwrap()));
    let (a, b) = (a.await, b.await);
    for format in Provider::ALL.iter().flat_map(|&it| [it.into(), it.strict()]) {
        let [a, b] = [&a, &b].map(|tools| tools.definitions(format).json().to_string());
        let mut sorted: Value = serde_json::from_str(&a).unwrap();
        sorted.sort_all_objects();
        assert_eq!((&a, &a), (&b, &sorted.to_string()));
    }
}

#[tokio::test]
async fn a_later_turn_shares_the_list_until_the_tools_change() {
    let fake = Fake::new();
    let (hub, tools) = fake.open(Rules::default()).await;
    let now = async || hub.toolset(Caller::local()).await.unwrap().definitions(Provider::Anthropic);
    let first = tools.definitions(Provider::Anthropic);
    assert!(std::ptr::eq(first.json(), now().await.json()));

    let mut changed = standard();
    changed[0] = operation("get", Risk::Read, object(json!({"new": {"type": "string"}})));
    fake.offer(changed);
    hub.rediscover(&Caller::local(), "s").await.unwrap();
    assert_eq!(get(&now().await).parameters["properties"], json!({"new": {"type": "string"}}));
}

#[tokio::test]
async fn a_providers_limit_on_tools_is_never_passed() {
    for (provider, limit) in [(Provider::OpenAiChat, 128), (Provider::Gemini, 512)] {
        let count = async |count| {
            many(count, &json!({}), Budget::unlimited())
                .await
                .definitions(provider)
                .functions()
                .count()
        };
        assert_eq!((count(limit).await, count(limit + 1).await), (limit, 2));
    }
    let tools = many(10_000, &json!({}), Budget::unlimited()).await;
    assert_eq!(
        tools.definitions(Provider::Anthropic.deferred()).json().as_array().unwrap().len(),
        10_000
    );
    let tools = many(10_001, &json!({}), Budget::default()).await;
    assert_eq!(tools.definitions(Provider::Anthropic.deferred()).json()[0]["name"], "search_tools");
}

#[tokio::test]
async fn deferred_loading_lists_every_tool_behind_the_providers_search() {
    let tools = many(200, &json!({}), Budget::default().with_visible("s__t7")).await;
    for (provider, search) in [
        (Provider::Anthropic, "tool_search_tool_bm25_20251119"),
        (Provider::OpenAiResponses, "tool_search"),
    ] {
        let definitions = tools.definitions(provider.deferred());
        let (first, rest) = definitions.json().as_array().unwrap().split_first().unwrap();
        let loaded = rest.iter().filter(|it| it["defer_loading"] != true).map(|it| &it["name"]);
        assert_eq!(Vec::from_iter(loaded), ["s__t7", "read_result"]);
        assert_eq!((first["type"].as_str(), rest.len()), (Some(search), 201));
    }
    let bedrock = tools.definitions(Provider::Bedrock.deferred());
    assert_eq!(bedrock.functions().next().unwrap().name, "search_tools");
}

#[tokio::test]
async fn call_tool_takes_any_arguments_under_every_format() {
    let schema =
        object(json!({"filter[id]": {"type": "integer"}, "note": {"type": ["string", "null"]}}));
    let tools = many(200, &schema, Budget::default()).await;
    let arguments = json!({"filter[id]": 1, "note": null});
    for format in Provider::ALL.iter().flat_map(|&it| [it.into(), it.strict()]) {
        let definitions = tools.definitions(format);
        let function = definitions.functions().find(|it| it.name == "call_tool").unwrap();
        assert!(!function.strict);
        assert_eq!(function.parameters["properties"]["arguments"]["additionalProperties"], true);
        for given in [arguments.clone(), arguments.to_string().into()] {
            let call = definitions.call("call_tool", json!({"tool": "s__t9", "arguments": given}));
            assert_eq!(sent(tools.call(call).await), arguments);
        }
    }
}

#[tokio::test]
async fn the_bytes_do_not_depend_on_the_order_in_which_a_source_lists() {
    let (_, one) = Fake::new().open(Rules::default()).await;
    let reversed = Fake::offering(standard().into_iter().rev().collect());
    let (_, other) = reversed.open(Rules::default()).await;
    for &provider in Provider::ALL {
        assert_eq!(one.definitions(provider).json(), other.definitions(provider).json());
    }
}
