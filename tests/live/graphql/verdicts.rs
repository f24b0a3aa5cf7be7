//! The gate accepts what graphql-js accepts, and an accepted query has the same result.

use std::fs;

use connectors::prelude::*;
use serde_json::{Value, json};

use super::{connect, shop};
use crate::support::Listener;

/// Each place for a value, with a variable's type and value that fit there.
const PLACES: [(&str, &str, &str); 14] = [
    ("echo(count: #)", "Int", "1"),
    ("echo(ratio: #)", "Float", "1.5"),
    ("echo(text: #)", "String", r#""a""#),
    ("echo(flag: #)", "Boolean", "true"),
    ("echo(value: #)", "JSON", "{}"),
    ("echo(value: {a: #})", "JSON", "{}"),
    ("order(id: #) { id }", "ID", "1"),
    ("orders(filter: #) { id }", "Filter", "{}"),
    ("orders(filter: {status: #}) { id }", "Status", r#""OPEN""#),
    ("orders(filter: {ids: #}) { id }", "[ID!]", "[1]"),
    ("orders(filter: {ids: [#]}) { id }", "[ID]", "[1]"),
    ("orders(filter: {and: #}) { id }", "[Filter!]", "[]"),
    ("user(by: #) { name }", "Key", r#"{"id": 1}"#),
    ("user(by: {id: #}) { name }", "ID", "1"),
];
const LITERALS: &str = r#"null|1|2147483648|-2147483648|1.0|1.5|"a"|"OPEN"|OPEN|NOPE|true|[]|[1]|[null]|[[1]]|{}|[{}]|{id: 1}|{id: null}|{id: 1, name: "a"}|{limit: 1, limit: 1}|{limit: null}"#;
const VALUES: &str = r#"null|1|2147483648|1.0|1.5|"1a"|"OPEN"|true|[]|[1]|[null]|[[1]]|{}|[{}]|{"id": 1}|{"id": null}|{"id": 1, "name": "a"}|{"and": {"limit": "1a"}}"#;

fn corpus() -> Vec<Value> {
    let mut cases =
        Vec::from_iter(include_str!("corpus.txt").lines().map(|it| json!({"query": it})));
    let with_variable = |place: &str, ty: &str, value: Option<&str>| {
        let query = format!("query($v: {ty}) {{ {} }}", place.replace('#', "$v"));
        let value = value.map(|it| ("v", serde_json::from_str::<Value>(it).unwrap()));
        json!({"query": query, "variables": Value::from_iter(value)})
    };
    for (place, own, _) in PLACES {
        let literal = |it| json!({"query": format!("{{ {} }}", place.replace('#', it))});
        cases.extend(LITERALS.split('|').map(literal));
        for ty in [own.to_owned(), format!("{own}!")] {
            let values = VALUES.split('|').map(Some).chain([None]);
            cases.extend(values.map(|value| with_variable(place, &ty, value)));
        }
        for (_, ty, value) in PLACES {
            cases.extend([ty, &format!("{ty}!")].map(|ty| with_variable(place, ty, Some(value))));
        }
    }
    cases
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn they_agree_with_graphql_js() {
    let (cases, file) = (corpus(), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, json!(cases).to_string()).unwrap();
    let judged = shop("graphql").arg(file.path()).output().await.unwrap();
    let expected: Vec<Value> = serde_json::from_slice(&judged.stdout).expect("the judge's output");
    assert_eq!(expected.len(), cases.len());

    let server = Listener::start(shop("graphql")).await;
    let rules = Rules::default().approval_for("*", Approval::Allow);
    let client = connect(&server, rules).await;
    let (mut accepted, mut disagreements) = (0, Vec::new());
    for (case, expected) in cases.iter().zip(&expected) {
        let result = client.call("graphql_execute", case.clone()).await;
        let agrees = match (&result, expected.get("errors")) {
            (Ok(Outcome::Done(output)), None) => output.structured.as_ref() == Some(expected),
            // graphql-js 17 takes an empty selection, which older servers and `apollo-compiler` refuse.
            (Err(_), None) => case["query"] == "{ me { } }",
            (Err(error), Some(_)) => error.kind() == ErrorKind::InvalidArguments,
            _ => false,
        };
        accepted += usize::from(result.is_ok());
        disagreements
            .extend((!agrees).then(|| format!("{case}\n  js: {expected}\n  us: {result:?}")));
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
    assert!((200..cases.len() - 200).contains(&accepted), "{accepted} of {}", cases.len());
}
