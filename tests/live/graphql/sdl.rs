//! `graphql-parser` reads the SDL that search gives for GitHub's and Shopify Admin's schemas.

use std::collections::HashSet;
use std::path::PathBuf;
use std::{env, fs};

use connectors::prelude::*;
use graphql_parser::schema::{Definition, Type, TypeDefinition};
use serde_json::{Value, json};

const BUILT_IN: [&str; 5] = ["Boolean", "Float", "ID", "Int", "String"];

/// A debug build takes minutes for all of a schema. The benchmark `schema/size` reads the rest.
const STRIDE: usize = 12;

fn path(file: &str) -> PathBuf {
    PathBuf::from(env::var_os("GRAPHQL_SCHEMAS").expect("run scripts/test-live graphql")).join(file)
}

async fn open(file: &str) -> Toolset {
    // Search sends nothing, so nothing serves this URL.
    let source = GraphQl::new("https://api.invalid/graphql").schema_file(path(file));
    let hub = Hub::builder().add("api", source).build().unwrap();
    hub.toolset(Caller::local()).await.unwrap()
}

async fn search(tools: &Toolset, query: &str) -> Output {
    let call = ToolCall::new("api__graphql_search_schema", json!({"query": query}));
    Output::from(tools.call(call).await.unwrap())
}

/// Reads `sdl`, checks that it defines each type that it names, and counts the members of `name`.
fn read(sdl: &str, name: &str) -> usize {
    let document =
        graphql_parser::parse_schema::<&str>(sdl).unwrap_or_else(|it| panic!("{it}\n{sdl}"));
    let (mut defined, mut named, mut count) = (HashSet::from(BUILT_IN), Vec::new(), 0);
    for definition in &document.definitions {
        let Definition::TypeDefinition(definition) = definition else { continue };
        let (own, fields, inputs, others) = match definition {
            TypeDefinition::Scalar(it) => (it.name, &[][..], &[][..], 0),
            TypeDefinition::Object(it) => (it.name, &it.fields[..], &[][..], 0),
            TypeDefinition::Interface(it) => (it.name, &it.fields[..], &[][..], 0),
            TypeDefinition::InputObject(it) => (it.name, &[][..], &it.fields[..], 0),
            TypeDefinition::Enum(it) => (it.name, &[][..], &[][..], it.values.len()),
            TypeDefinition::Union(it) => {
                named.extend(&it.types);
                (it.name, &[][..], &[][..], it.types.len())
            }
        };
        assert!(defined.insert(own), "{own} is defined twice in\n{sdl}");
        count += if own == name { fields.len() + inputs.len() + others } else { 0 };
        let arguments = fields.iter().flat_map(|it| &it.arguments).chain(inputs);
        let types =
            fields.iter().map(|it| &it.field_type).chain(arguments.map(|it| &it.value_type));
        named.extend(types.map(innermost));
    }
    assert_eq!(named.iter().find(|it| !defined.contains(*it)), None, "{sdl}");
    count
}

fn innermost<'a>(ty: &Type<'a, &'a str>) -> &'a str {
    match ty {
        Type::NamedType(name) => name,
        Type::ListType(inner) | Type::NonNullType(inner) => innermost(inner),
    }
}

/// Searches for root fields, by name and by id, and for types.
async fn read_all(file: &str) {
    let tools = open(file).await;
    assert!(tools.problems().is_empty(), "{:?}", tools.problems());
    let json: Value = serde_json::from_slice(&fs::read(path(file)).unwrap()).unwrap();
    let schema = &json.get("data").unwrap_or(&json)["__schema"];
    let list = |it: &Value| it.as_array().cloned().unwrap_or_default();
    let (mut whole, types) = (0, list(&schema["types"]));
    for ty in types.iter().step_by(STRIDE) {
        let name = ty["name"].as_str().unwrap();
        let members = if ty["kind"] == "UNION" {
            &["possibleTypes"][..]
        } else {
            &["fields", "inputFields", "enumValues"]
        };
        let count: usize = members.iter().map(|key| list(&ty[key]).len()).sum();
        let text = search(&tools, name).await.into_whole().to_text();
        whole += usize::from(!text.starts_with("Nothing matches") && read(&text, name) == count);
    }
    for ty in &types {
        let name = ty["name"].as_str().unwrap();
        let roots = [("queryType", "Query"), ("mutationType", "Mutation")];
        let Some((_, label)) = roots.iter().find(|(key, _)| schema[key]["name"] == name) else {
            continue;
        };
        for field in list(&ty["fields"]).iter().step_by(STRIDE) {
            let field = field["name"].as_str().unwrap();
            let id = format!("{label}.{field}");
            let [hits, alone] = [search(&tools, field).await, search(&tools, &id).await];
            assert!(json!([hits.to_text(), hits.structured]).to_string().len() <= 8000, "{field}");
            for output in [hits, alone].map(Output::into_whole) {
                assert!(read(&output.to_text(), name) > 0, "{id}");
                assert!(
                    json!(output.structured).to_string().contains(&format!("\"{id}\"")),
                    "{id}"
                );
            }
        }
    }
    // The rest are built in, or no field leads to them.
    let asked = types.len().div_ceil(STRIDE);
    assert!(whole * 100 > asked * 90, "{whole} of {asked} types came in full");
}

#[tokio::test]
#[ignore = "needs the schemas: scripts/test-live graphql"]
async fn githubs_slices_are_sdl() {
    read_all("github.json").await;
}

#[tokio::test]
#[ignore = "needs the schemas: scripts/test-live graphql"]
async fn shopifys_slices_are_sdl() {
    read_all("shopify.json").await;
}

#[tokio::test]
#[ignore = "needs the schemas: scripts/test-live graphql"]
async fn githubs_own_sdl_loads() {
    let text = search(&open("github.graphql").await, "merge a pull request").await.to_text();
    assert!(read(&text, "MergePullRequestInput") > 3, "{text}");
}
