//! Reading schemas, and the operations that they give.

use apollo_compiler::{ExecutableDocument, Schema};
use bytes::Bytes;
use connectors_core::{ErrorKind, Risk};
use connectors_graphql::executor::{Graph, Traits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::search::{Searcher, endpoint};

const LIBRARY: &str = include_str!("library.graphql");

fn graph(source: impl Into<Bytes>) -> Graph {
    Graph::parse(source.into()).unwrap()
}

fn ids(graph: &Graph) -> Vec<String> {
    graph.inventory().operations().iter().map(|it| it.id().to_owned()).collect()
}

/// The `__schema` that apollo-compiler's own introspection gives.
fn introspect(sdl: &str) -> Value {
    let query = "{ __schema { queryType { name } mutationType { name } types {
          kind name description interfaces { name } possibleTypes { name } inputFields { ...Input }
          enumValues { name description }
          fields(includeDeprecated: true) {
            name description isDeprecated deprecationReason args { ...Input } type { ...Type } } } } }
        fragment Input on __InputValue { name description defaultValue type { ...Type } }
        fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }";
    let schema = Schema::parse_and_validate(sdl, "schema").unwrap();
    let document = ExecutableDocument::parse_and_validate(&schema, query, "query").unwrap();
    let operation = document.operations.get(None).unwrap();
    let variables =
        apollo_compiler::request::coerce_variable_values(&schema, operation, &<_>::default());
    let (implementers, variables) = (schema.implementers_map(), variables.unwrap());
    let response = apollo_compiler::introspection::partial_execute(
        &schema,
        &implementers,
        &document,
        operation,
        &variables,
    );
    json!(response.unwrap().data)["__schema"].take()
}

#[test]
fn every_form_of_a_source_gives_the_same_schema() {
    let inner = introspect(LIBRARY);
    let whole = json!({"data": {"__schema": inner}, "extensions": {"cost": 1}});
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let expected = graph(LIBRARY);
    for source in [
        inner.to_string().into_bytes(),
        json!({"__schema": inner}).to_string().into_bytes(),
        format!("\u{feff}\r\n{whole:#}").into_bytes(),
        utf16(&format!("\u{feff}{whole}")),
        utf16(&format!("\u{feff}{}", LIBRARY.replace('\n', "\r\n"))),
    ] {
        let read = graph(source);
        assert_eq!(read.schema().to_string(), expected.schema().to_string());
        assert_eq!(read.inventory().diagnostics(), [""; 0]);
    }
}

#[test]
fn an_old_or_sloppy_introspection_result_loads() {
    let int = json!({"kind": "SCALAR", "name": "Int"});
    let required = json!({"kind": "NON_NULL", "ofType": int});
    let read = graph(json!({"__schema": {
        "queryType": {"name": "Q"},
        "directives": [{"name": "cached", "args": [], "onField": true, "onOperation": false}],
        "types": [
            {"kind": "INTERFACE", "name": "Named", "fields": [{"name": "a", "type": int}], "possibleTypes": [{"name": "Q"}]},
            {"kind": "INPUT_OBJECT", "name": "By", "isOneOf": true, "inputFields": [{"name": "id", "type": int}]},
            {"kind": "OBJECT", "name": "Q", "interfaces": null, "fields": [
                {"name": "a", "type": int, "args": [
                    {"name": "number", "type": required, "defaultValue": 5},
                    {"name": "broken", "type": required, "defaultValue": "1 } type Evil { a: Int"},
                ]},
                {"name": "__typename", "type": int},
                {"name": "not a name", "type": int},
                {"name": "cut", "type": {"kind": "LIST"}},
            ]},
        ],
    }}).to_string());
    assert_eq!(ids(&read), ["Query.a"]);
    let sdl = read.schema().serialize().no_indent().to_string();
    for piece in [
        "directive @cached on FIELD",
        "input By @oneOf",
        r#"type Q implements Named { a(number: Int! = 5, broken: Int! = "1 } type Evil { a: Int"): Int }"#,
    ] {
        assert!(sdl.contains(piece), "{sdl}");
    }
    assert_eq!(
        read.inventory().diagnostics(),
        [
            "`not a name` is left out: that is not a GraphQL name",
            "`cut` is left out: its type is incomplete",
        ]
    );
}

#[test]
fn flawed_sdl_loads_and_says_what_is_wrong() {
    let read = graph(
        "scalar String
        extend type Query implements Missing @key(fields: \"a\") { a(by: By): AWSDate, a: Int }
        input By @oneOf { id: ID }",
    );
    assert_eq!(ids(&read), ["Query.a"]);
    assert!(read.schema().get_scalar("AWSDate").is_some());
    let inventory = read.inventory();
    let [duplicate, undefined] = inventory.diagnostics() else { panic!("{inventory:?}") };
    assert!(duplicate.starts_with("line 2, column 86: duplicate"), "{duplicate}");
    assert_eq!(undefined, "`AWSDate` is not defined, and is taken for a scalar");
}

#[test]
fn what_is_no_schema_is_refused_with_the_reason() {
    let deep = format!("type Query {{ a: {}Int }}", "[".repeat(100_000));
    for (source, reason) in [
        (" \n", "it is empty"),
        ("<!doctype html>", "web page"),
        ("type Query {\n  a Int }", "line 2, column 5"),
        ("type Book { a: Int }", "no root type"),
        (
            "{\"data\": null, \"errors\": [{\"message\": \"Introspection is off\"}]}",
            "Introspection is off",
        ),
        ("{\"openapi\": \"3.1.0\"}", "without `__schema`"),
        ("{\"data\": {", "not an introspection result"),
        (&deep, "not valid SDL"),
        (&"{\"data\":".repeat(100_000), "recursion limit"),
    ] {
        let error = Graph::parse(source.to_owned().into()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.message().contains(reason), "{error}");
    }
}

#[test]
fn equal_sources_share_one_schema() {
    let (first, second) = (graph(LIBRARY), graph(LIBRARY.to_owned()));
    assert!(std::ptr::eq(first.schema(), second.schema()));
    assert_eq!(first.source(), LIBRARY);
}

#[test]
fn risk_follows_the_root_and_the_name() {
    let read = graph(
        "type Query { deleteLog: Int }
        type Mutation {
          deleteIssue: Int, productBulkDelete: Int, delete_track_by_pk: Int, removeStar: Int,
          deleteuser: Int, DELETE_ALL: Int, purgeCDNCache: Int, users: Users,
          undelete: Int, restoreDeleted: Int, createDropdown: Int, update(id: ID): Payload
        }
        type Users { delete(id: ID): Int }
        type Payload { deleteToken: String }",
    );
    let risks = Vec::from_iter(read.inventory().operations().iter().map(|it| it.risk()));
    assert_eq!(risks, [&[Risk::Read][..], &[Risk::Destructive; 8], &[Risk::Write; 4]].concat());
}

#[test]
fn a_schema_takes_traits() {
    let traits = Traits { risk: Some(Risk::Write), tags: vec!["billing".into()], ..<_>::default() };
    let built =
        graph("type Mutation { wipe: Int }").with_traits([("Mutation.wipe".into(), traits)]);
    let inventory = built.inventory();
    let wipe = inventory.get("Mutation.wipe").unwrap();
    assert_eq!((wipe.risk(), wipe.aliases()), (Risk::Write, &["tag:billing".to_owned()][..]));
}

#[test]
fn only_a_mutation_that_plainly_deletes_has_that_class() {
    let read = graph(
        "type Query { deletePreview: Int }
        type Mutation { deleteUser: Int, productDelete: Int, delete_row: Int, user: Group,
            deleteAndNotify: Int, setAutoDelete: Int, bulkDelete: Int, dropShipOrder: Int }
        type Group { delete(id: ID): Int, invite(id: ID): Int }",
    );
    let inventory = read.inventory();
    let classed = inventory.operations().iter().filter(|it| it.class().is_some());
    let expected = ["Mutation.deleteUser", "Mutation.productDelete", "Mutation.delete_row"];
    assert_eq!(Vec::from_iter(classed.map(|it| it.id())), expected);
}

#[test]
fn arguments_are_json_schema_with_cycles_as_references() {
    let inventory = graph(LIBRARY).inventory();
    let schema = |id| inventory.get(id).unwrap().definition().unwrap().input_schema.clone();
    let catalogue = schema("Query.catalogue");
    assert_eq!(
        catalogue["$defs"]["Filter"]["properties"]["not"],
        json!({"$ref": "#/$defs/Filter"})
    );
    assert_eq!(catalogue["$defs"]["Binding"], json!({"enum": ["HARDBACK", "PAPERBACK", null]}));
    assert_eq!(schema("Query.branch")["required"], json!(["city"]));
}

#[tokio::test]
async fn a_graphql_parser_document_keeps_its_values() {
    let sdl = r#"
        directive @mark(a: [String]) repeatable on OBJECT | FIELD_DEFINITION
        schema { query: Q }
        "Smiles 😀" type Q implements N @mark(a: ["x"]) { "Finds 😀" f(a: In = {s: "😀\u001b", n: 1.0}): U, id: ID }
        extend type Q { e: E @deprecated(reason: "old") }
        interface N { id: ID } union U = Q enum E { "First" A } input In { s: String, n: Float }"#;
    let document = graphql_parser::parse_schema::<&str>(sdl).unwrap();
    let searcher = Searcher::new(endpoint().schema_document(&document)).await;
    searcher.search("Q").await.shows(&[
        "\"Smiles 😀\"\ntype Q implements N {",
        r#"f(a: In = {n: 1.0, s: "😀\u001B"}): U"#,
        r#"e: E @deprecated(reason: "old")"#,
    ]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_schema_is_refused_or_usable(start in 0..LIBRARY.len(), length in 0..200_usize) {
        let mut damaged = LIBRARY.as_bytes().to_vec();
        damaged.drain(start..LIBRARY.len().min(start + length));
        match Graph::parse(damaged.into()) {
            Ok(read) => prop_assert!(read.inventory().operations().iter().all(|it| it.definition().is_ok())),
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Config),
        }
    }
}
