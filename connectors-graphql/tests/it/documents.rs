//! What is refused, what is sent, and what a local executor gets.

use connectors_core::ErrorKind::{InvalidArguments, LimitExceeded};
use connectors_core::policy::Rules;
use connectors_graphql::QueryLimits;
use connectors_graphql::executor::{Gated, Graph, gate};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::support::{Shop, assert_fails, ran, unattended};

#[tokio::test]
async fn an_error_gives_the_position_and_the_nearest_name() {
    let shop = Shop::under(Rules::default()).await;
    let error = shop.run("{\n  me {\n    nmae\n  }\n}").await.unwrap_err();
    let expected =
        "line 3, column 5: type `User` does not have a field `nmae`; did you mean `name`?";
    assert_eq!(error.message(), expected);
    for (query, words) in [
        ("{ me { name }", "line 1, column 14: syntax error"),
        ("{ order(id: 1) { id } orders(frist: 1) { id } }", "did you mean `first`?"),
        ("{ orders(filter: {status: OPNE}) { id } }", "did you mean `OPEN`?"),
        ("{ orders(filter: {staus: OPEN}) { id } }", "did you mean `status`?"),
        ("query($f: Filtre) { orders(filter: $f) { id } }", "did you mean `Filter`?"),
        ("query($first: Int) { orders(first: $frist) { id } }", "did you mean `first`?"),
        ("{ me { ...Nmaes } } fragment Names on User { name }", "did you mean `Names`?"),
        ("{ me @inclde(if: true) { name } }", "did you mean `include`?"),
        ("{ echo(value: {a: 1, a: 2}) }", "line 1, column 3: the input field `a` is given twice"),
        ("{ echo(value: {a: $x}) }", "`$x` is not defined"),
        (r#"{ user(by: {id: 1, name: ""}) { name } }"#, "exactly one field"),
        ("query($id: ID!) { order(id: $id) { id } }", "`$id` of type `ID!` is missing"),
        ("subscription { shipped { id } }", "subscriptions are not supported"),
        ("query A { me { name } } query B { me { name } }", "name one in `operation_name`"),
        ("type T { a: Int }", "no query or mutation"),
    ] {
        shop.refuses(query, InvalidArguments, words).await;
    }
    let query = "query Orders($f: Filter) { orders(filter: $f) { id } }";
    for (arguments, words) in [
        (
            json!({"query": query, "variables": {"f": {"and": [{"limit": "01"}]}}}),
            "`$f.and[0].limit`",
        ),
        (json!({"query": query, "variables": {"f": {"status": "open"}}}), "did you mean `OPEN`?"),
        (json!({"query": query, "variables": [1]}), "`variables` must be an object"),
        (json!({"query": query, "operation_name": "Order"}), "did you mean `Orders`?"),
        (json!({"querry": query}), "did you mean `query`?"),
        (json!({}), "`query` is required"),
    ] {
        assert_fails(shop.call(arguments).await, InvalidArguments, words);
    }
}

#[tokio::test]
async fn only_the_selected_operation_is_sent() {
    let shop = Shop::under(unattended().deny("Mutation.*")).await;
    let query = "mutation B($id: ID!) { ...D } fragment D on Mutation { deleteOrder(id: $id) }
        query A($n: Int) { orders(first: $n) { ...O } } fragment O on Order { id } # deleteOrder";
    let variables = r#"{"id": 1, "n": 2}"#;
    ran(shop.call(json!({"query": query, "operation_name": "A", "variables": variables})).await);
    let sent: Value = serde_json::from_str(&shop.server.take()[0].body).unwrap();
    let query = "query A($n: Int) { orders(first: $n) { ...O } } fragment O on Order { id }";
    assert_eq!(sent, json!({"query": query, "operationName": "A", "variables": {"n": 2}}));
}

#[tokio::test]
async fn a_variable_loses_its_quotes_only_where_no_text_fits() {
    let shop = Shop::under(Rules::default()).await;
    let query = "query($n: Int, $r: Float, $f: Boolean, $t: String, $v: JSON) {
        echo(count: $n, ratio: $r, flag: $f, text: $t, value: $v)
    }";
    let given = json!({"n": "5", "r": "0.5", "f": "true", "t": "5", "v": "5"});
    let meant = json!({"n": 5, "r": 0.5, "f": true, "t": "5", "v": "5"});
    assert_eq!(shop.sent(query, given).await["variables"], meant);
}

#[tokio::test]
async fn values_are_sent_as_they_were_written() {
    let shop = Shop::under(Rules::default()).await;
    let value = r#"{z: "😀\u001B\n", a: [18446744073709551617, 0.12345678901234567890123456789, -1E+400], v: $v}"#;
    let query = format!("query($v: JSON) {{ echo(value: {value}) }}");
    let variables = r#"{"v":{"a":18446744073709551615,"b":-9007199254740993,"c":"😀"}}"#;
    let body = shop.sent(&query, serde_json::from_str(variables).unwrap()).await;
    assert_eq!(body["query"], query);
    assert_eq!(body["variables"].to_string(), variables);
}

#[tokio::test]
async fn a_document_past_a_limit_is_refused_by_its_name() {
    let shop = Shop::under(Rules::default()).await;
    let nested = |n| format!("{{{} __typename {}}}", "root {".repeat(n), "}".repeat(n));
    let aliases =
        |n| format!("{{ {} }}", String::from_iter((0..n).map(|i| format!("a{i}: echo "))));
    let chain = |n: usize, body: &str| {
        let each = |i| {
            format!("fragment F{i} on Root {{ {} }}", body.replace('#', &format!("...F{}", i + 1)))
        };
        format!(
            "{{ ...F0 }} {} fragment F{n} on Root {{ echo }}",
            String::from_iter((0..n).map(each))
        )
    };
    for (query, words) in [
        (format!("{{ echo {}}}", " ".repeat(100_000)), "max_bytes"),
        (nested(20), "max_depth"),
        (chain(30, "root { # }"), "max_depth"),
        (aliases(101), "max_aliases"),
        (chain(90, "# #"), "max_fields"),
        (chain(2000, "#"), "depth"),
        (nested(10_000), "depth"),
        (format!("{{ echo(value: {}) }}", "[".repeat(50_000)), "depth"),
        ("{ __schema { types { fields { type { fields { name } } } } } }".into(), "introspection"),
        ("{ __schema { a: types { name } b: types { name } } }".into(), "introspection"),
    ] {
        shop.refuses(&query, LimitExceeded, words).await;
    }
    shop.refuses("{ ...A } fragment A on Root { ...A }", InvalidArguments, "itself").await;
    ran(shop.run(&nested(19)).await);
    ran(shop.run(&aliases(100)).await);

    let mut limits = QueryLimits::default();
    (limits.max_depth, limits.max_value_bytes) = (100, 2500);
    let shop = Shop::open(|server| server.source().query_limits(limits)).await;
    ran(shop.run(&nested(99)).await);
    let uses = |list| {
        let query = format!("query($v: JSON) {{ echo(value: {list}) }}");
        shop.call(json!({"query": query, "variables": {"v": "x".repeat(1000)}}))
    };
    ran(uses("[$v, $v]").await);
    assert_fails(uses("[$v, $v, $v]").await, LimitExceeded, "max_value_bytes");
}

#[tokio::test]
async fn a_local_executor_gets_a_resolved_tree() {
    let shop = Shop::under(Rules::default()).await;
    let view = shop.hub.view(&shop.caller, "shop").await.unwrap();
    let query = "query($s: Status, $n: Int, $no: Boolean = false) {
        all: orders(first: $n, filter: {status: $s, ids: 9007199254740993, and: null}) { id }
        ...More me @include(if: $no) { name }
    } fragment More on Root {
        all: orders(first: $n, filter: {status: $s, ids: 9007199254740993, and: null}) { id status @skip(if: $no) }
    }";
    let arguments = [("query".into(), query.into())].into_iter().collect();
    let gated = gate(view.guide::<Graph>().unwrap(), &view, &QueryLimits::default(), arguments);
    let Ok(Gated::Run { steps, request }) = gated else { panic!("{gated:?}") };
    assert_eq!((steps.len(), request.fields.len()), (2, 1));
    let all = &request.fields[0];
    assert_eq!([&*all.key, &*all.name, &*all.parent], ["all", "orders", "Root"]);
    assert_eq!(Vec::from_iter(all.fields.iter().map(|it| &*it.key)), ["id", "status"]);
    let expected = concat!(
        r#"{"first": Number("5"), "filter": Object({"status": Missing("s"), "#,
        r#""ids": List([Number("9007199254740993")]), "and": Null, "limit": Number("10")})}"#
    );
    assert_eq!(format!("{:?}", all.arguments), expected);
}

#[tokio::test]
async fn no_document_panics_or_reaches_a_denied_field() {
    let shop = Shop::under(Rules::default().deny("User.email")).await;
    let view = shop.hub.view(&shop.caller, "shop").await.unwrap();
    let leaves =
        prop::sample::select(vec!["name", "email", "name: email", "x: name", "...F", "é", "\"\\u"]);
    let selections = leaves.prop_map(str::to_owned).prop_recursive(4, 16, 2, |inner| {
        let wrappers = vec!["...", "... on User", "... on Actor", "... @skip(if: true)"];
        (prop::sample::select(wrappers), prop::collection::vec(inner, 1..3))
            .prop_map(|(wrapper, inner)| format!("{wrapper} {{ {} }}", inner.join(" ")))
    });
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let check = |(own, spread): (String, String)| {
        let query = format!("{{ me {{ {own} ...F }} }} fragment F on Actor {{ {spread} }}");
        let is_wrong =
            query.contains("email") || query.contains(['é', '"']) || spread.contains("...F");
        let arguments = [("query".into(), query.into())].into_iter().collect();
        let gated = gate(view.guide::<Graph>().unwrap(), &view, &QueryLimits::default(), arguments);
        prop_assert_eq!(gated.is_err(), is_wrong, "{:?}", gated);
        Ok(())
    };
    TestRunner::new(config).run(&(selections.clone(), selections), check).unwrap();
}
