use connectors_core::policy::Pin;

use super::*;

#[tokio::test]
async fn quotes_go_only_where_no_text_fits() {
    let integer = json!({"type": "integer"});
    for (field, given, expected) in [
        (integer.clone(), json!("42"), Some(json!(42))),
        (integer.clone(), json!("9007199254740993"), Some(json!(9_007_199_254_740_993_u64))),
        (integer.clone(), json!("123456789012345678901234567890"), None),
        (integer.clone(), json!("007"), None),
        (integer.clone(), json!("1.5"), None),
        (json!({"type": "integer", "maximum": 9}), json!("10"), None),
        (json!({"type": "number"}), json!("-1.50"), Some(json!(-1.5))),
        (json!({"type": "boolean"}), json!("false"), Some(json!(false))),
        (json!({"enum": [1, 2]}), json!("2"), Some(json!(2))),
        (json!({"anyOf": [integer, {"type": "null"}]}), json!("1"), Some(json!(1))),
        (json!({"type": "array", "items": integer}), json!(r#"[1, "2"]"#), Some(json!([1, 2]))),
        (json!({"additionalProperties": integer}), json!({"b": "1"}), Some(json!({"b": 1}))),
        (json!({"type": ["integer", "string"]}), json!("1"), Some(json!("1"))),
        (json!({"type": "string"}), json!("{}"), Some(json!("{}"))),
        (json!({}), json!("1"), Some(json!("1"))),
    ] {
        // `n` makes every call need the second reading.
        let tools = toolset(object(json!({"a": field, "n": integer}))).await;
        let result = call(&tools, "get", json!({"a": given, "n": "0"})).await;
        match expected {
            Some(expected) => assert_eq!(sent(result), json!({"a": expected, "n": 0})),
            None => assert_eq!(kind(result), ErrorKind::InvalidArguments, "{given}"),
        }
    }
}

#[tokio::test]
async fn arguments_may_be_json_text() {
    let (_, tools) = Fake::new().open(Rules::default()).await;
    let text = json!(r#"{"id": 1}"#);
    let stored = serde_json::from_value(json!({"name": "s__get", "arguments": text})).unwrap();
    assert_eq!(sent(tools.call(stored).await), json!({"id": 1}));
    assert_eq!(sent(call(&tools, "get", text.to_string().into()).await), json!({"id": 1}));
    assert_eq!(sent(call(&tools, "get", json!("")).await), json!({}));

    let error = call(&tools, "get", json!(r#"{"org": "acme"#)).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArguments);
    assert!(
        error.message().contains("not valid JSON (EOF while parsing a string at line 1"),
        "{error}"
    );
}

#[tokio::test]
async fn the_hubs_own_tools_read_quoted_numbers_too() {
    let tools = many(200, &json!({}), Budget::default()).await;
    let search = ToolCall::new("search_tools", json!({"query": "t7", "limit": "1"}));
    assert_eq!(sent(tools.call(search).await)["hits"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn quotes_do_not_get_past_a_pin() {
    let filter = object(json!({"org_id": {"type": "string"}, "q": {"type": "string"}}));
    let rules = Rules::default().pin(Pin::fixed("get", "/filter/org_id", "ours"));
    let (_, tools) = Fake::with_schema(object(json!({"filter": filter}))).open(rules).await;
    let given = json!({"filter": r#"{"org_id": "theirs", "orgId": "theirs", "q": "x"}"#});
    assert_eq!(
        sent(call(&tools, "get", given).await),
        json!({"filter": {"org_id": "ours", "q": "x"}})
    );
}

#[tokio::test]
async fn json_text_never_rounds_an_integer() {
    const LONG: &str = "123456789012345678901234567890";
    let ids = json!({"type": "array", "items": {"type": "integer"}});
    let tools = toolset(object(json!({"id": {"type": "integer"}, "$ids": ids, "any": {}}))).await;
    for (provider, arguments) in [
        (Provider::OpenAiChat, json!(format!(r#"{{"id": {LONG}}}"#))),
        (Provider::OpenAiChat, json!({"$ids": format!("[{LONG}]")})),
        (Provider::Anthropic, json!({"ids": format!("[{LONG}]")})),
    ] {
        let call = tools.definitions(provider).call("s__get", arguments);
        assert_eq!(kind(tools.call(call).await), ErrorKind::InvalidArguments);
    }
    let any = json!(format!(r#"{{"any": [{LONG}, 0.50000000000000000001]}}"#));
    assert_eq!(sent(call(&tools, "get", any).await), json!({"any": [LONG, 0.5]}));
}

#[tokio::test]
async fn quotes_do_not_hide_nesting_from_max_depth() {
    let fake = Fake::with_schema(object(json!({"a": {"type": "array"}})));
    let nested = |depth: usize| json!({"a": "[".repeat(depth) + &"]".repeat(depth)});
    let mut limits = Limits::default();
    limits.max_depth = 4;
    let (_, tools) = fake.open_with(limits).await;
    assert_eq!(sent(call(&tools, "get", nested(3)).await), json!({"a": [[[]]]}));
    let error = call(&tools, "get", nested(4)).await.unwrap_err();
    assert!(error.message().contains("max_depth"), "{error}");

    let (_, tools) = fake.open_with(Limits::default()).await;
    assert!(sent(call(&tools, "get", nested(60)).await)["a"].is_array());
}

#[tokio::test]
async fn text_within_text_is_opened_only_so_far() {
    let list = json!({"type": "array", "items": {"$ref": "#/properties/a"}});
    let tools = toolset(object(json!({"a": list, "$renamed": {}}))).await;
    let wrap = |inner: String, _| {
        let inner = inner.replace('\\', "\\u005c").replace('"', "\\u0022");
        format!(r#"{}"{inner}"{}"#, "[".repeat(120), "]".repeat(120))
    };
    let arguments = json!({"a": (0..200).fold("[]".to_owned(), wrap)});
    let call = tools.definitions(Provider::Anthropic).call("s__get", arguments);
    assert_eq!(kind(tools.call(call).await), ErrorKind::LimitExceeded);
}
