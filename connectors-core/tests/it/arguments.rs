use connectors_core::policy::Rules;
use connectors_core::*;
use serde_json::{Value, json};

use crate::fake::*;

#[tokio::test]
async fn an_error_names_the_argument_and_the_reason() {
    let fake = Fake::with_schema(json!({
        "type": "object",
        "properties": {
            "query": {"type": "string"},
            "sort": {"enum": ["new", "old"]},
            "safe": {"const": true},
            "tags": {"prefixItems": [{}], "unevaluatedItems": false},
            "pages": {"type": "array", "items": {"type": "object", "properties": {"size": {"maximum": 9}}}},
            "since": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        },
        "required": ["query"],
        "additionalProperties": false,
    }));
    let (_, tools) = fake.open(Rules::default()).await;
    for (arguments, expected) in [
        (json!({}), "`query` is required"),
        (json!({"query": 1}), r#"`query` is not of type "string""#),
        (json!({"query": "", "sort": "x"}), r#"`sort` must be one of ["new","old"]"#),
        (
            json!({"query": "", "pages": [{"size": 10}]}),
            "`pages.0.size` is greater than the maximum of 9",
        ),
        (json!({"query": "", "srot": 1}), "`srot` is not an argument; did you mean `sort`?"),
        (json!({"query": "", "since": 1}), r#"`since` is not of type "null""#),
        (json!({"query": "", "safe": false}), "`safe` must be true"),
        (json!({"query": "", "tags": [1, 2]}), "`tags`"),
        (json!([]), "must be a JSON object"),
    ] {
        let error = call(&tools, "get", arguments).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArguments);
        let output = Output::from(error);
        assert!(output.is_error && output.to_text().contains(expected), "{output:?}");
    }
    assert_eq!(fake.calls(), 0);
}

#[tokio::test]
async fn a_tool_without_arguments_refuses_any_by_name() {
    let fake = Fake::with_schema(json!({"type": "object", "additionalProperties": false}));
    let (_, tools) = fake.open(Rules::default()).await;
    let error = call(&tools, "get", json!({"extra": 1})).await.unwrap_err();
    assert!(error.message().contains("`extra` is not an argument"), "{error}");
    assert_eq!(sent(call(&tools, "get", Value::Null).await), json!({}));
}

#[tokio::test]
async fn a_broken_keyword_costs_only_its_own_check() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let remote = format!("http://{}/schema.json", listener.local_addr().unwrap());
    for broken in [
        json!({"pattern": "(unclosed"}),
        json!({"required": true}),
        json!({"type": "int"}),
        json!({"type": ["string", "any"]}),
        json!({"minimum": 0, "exclusiveMinimum": true}),
        json!({"$ref": "#/$defs/missing"}),
        json!({"$ref": remote}),
    ] {
        let fake =
            Fake::with_schema(json!({"properties": {"odd": broken, "id": {"type": "integer"}}}));
        let (hub, tools) = fake.open(Rules::default()).await;
        sent(call(&tools, "get", json!({"odd": "x", "id": 1})).await);
        assert_eq!(
            kind(call(&tools, "get", json!({"id": "x"})).await),
            ErrorKind::InvalidArguments
        );
        let report = hub.check(&Caller::local()).await.remove(0);
        assert_eq!(report.problems[0].kind, ProblemKind::Diagnostic, "{broken}");
    }
    assert!(listener.accept().is_err(), "a reference was fetched");
}

#[tokio::test]
async fn arguments_past_a_limit_are_refused_by_name() {
    let (_, tools) = Fake::new().open(Rules::default()).await;
    let deep = (0..70).fold(json!(1), |inner, _| json!({"a": inner}));
    let large = json!({"org": "x".repeat(17 << 20)});
    for (arguments, limit) in [(deep, "max_depth"), (large, "max_message_bytes")] {
        let error = call(&tools, "get", arguments).await.unwrap_err();
        assert!(error.kind() == ErrorKind::LimitExceeded && error.message().contains(limit));
    }
}

#[tokio::test]
async fn an_unknown_tool_gets_the_nearest_name() {
    let (_, tools) = Fake::new().open(Rules::default()).await;
    for name in ["s__gte", "s_get", "get", "x__get"] {
        let error = tools.call(ToolCall::new(name, json!({}))).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownTool);
        assert!(error.message().ends_with("did you mean `s__get`?"), "{error}");
    }
}

#[tokio::test]
async fn references_cannot_overflow_the_stack_or_take_exponential_time() {
    let link = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
    let chain = |length: usize, step: &dyn Fn(Value) -> Value| {
        let mut defs: serde_json::Map<_, _> =
            (0..length).map(|n| (format!("d{n}"), step(link(n + 1)))).collect();
        defs.insert(format!("d{length}"), json!({"required": ["q"]}));
        json!({"$ref": "#/$defs/d0", "$defs": defs})
    };
    let branch = |op| json!({"properties": {"args": {"items": link(0)}, "op": {"const": op}}, "type": "object"});
    let filter =
        json!({"$ref": "#/$defs/d0", "$defs": {"d0": {"anyOf": [branch("and"), branch("or")]}}});
    let nested = |leaf| (0..30).fold(leaf, |inner, _| json!({"op": "or", "args": [inner]}));
    for (schema, arguments, expected) in [
        (
            chain(2000, &|next| json!({"anyOf": [next, false]})),
            json!({}),
            Some(ErrorKind::LimitExceeded),
        ),
        (
            chain(40, &|next| json!({"allOf": [next, next]})),
            json!({}),
            Some(ErrorKind::InvalidArguments),
        ),
        (
            chain(120, &|next| json!({"anyOf": [next, false]})),
            json!({}),
            Some(ErrorKind::InvalidArguments),
        ),
        (filter.clone(), nested(json!(1)), Some(ErrorKind::InvalidArguments)),
        (filter, nested(json!({})), None),
    ] {
        let (_, tools) = Fake::with_schema(schema).open(Rules::default()).await;
        assert_eq!(call(&tools, "get", arguments).await.err().map(|error| error.kind()), expected);
    }
}
