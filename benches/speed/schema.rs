//! `graphql_search_schema` on GitHub's and Shopify Admin's schemas.

use std::fs;
use std::path::Path;
use std::time::Instant;

use connectors::prelude::*;
use serde_json::{Value, json};

use crate::Result;
use crate::measure::{input, verdict};
use crate::search::median;

const SCHEMAS: [(&str, &str); 2] = [("GitHub", "github.json"), ("Shopify Admin", "shopify.json")];
const REQUESTS: &str = include_str!("schema_requests.tsv");
const ROUNDS: usize = 15;

/// From introspection JSON on disk to the first hits, against reading it into a `Value`.
pub(crate) async fn first_search() -> Result {
    let Some(folder) = input("GRAPHQL_SCHEMAS") else { return Ok(()) };
    let copy = tempfile::NamedTempFile::new()?;
    for (label, file) in SCHEMAS {
        let mut json = fs::read(folder.join(file))?;
        let (mut ours, mut theirs, mut later) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            // Equal sources are parsed once, so each round has its own.
            json.push(b' ');
            fs::write(&copy, &json)?;
            // Neither side is timed while it frees its memory.
            let start = Instant::now();
            let tools = open(copy.path()).await?;
            search(&tools, "update the title of a product or an issue").await?;
            ours.push(start.elapsed().as_secs_f64() * 1e3);

            let start = Instant::now();
            search(&tools, "list the comments of a customer or a user").await?;
            later.push(start.elapsed().as_secs_f64() * 1e3);
            drop(tools);

            let start = Instant::now();
            let _parsed: Value = serde_json::from_str(&fs::read_to_string(&copy)?)?;
            theirs.push(start.elapsed().as_secs_f64() * 1e3);
        }
        let [ours, theirs, later] = [ours, theirs, later].map(median);
        let ratio = ours / theirs;
        println!(
            "  {label:<14} {ours:.0} ms against {theirs:.0}  {ratio:.2}x  target 2x {}  \
             (a later search: {later:.1} ms)",
            verdict(ratio <= 2.0)
        );
    }
    Ok(())
}

/// The largest five hits, with each root field's name and description as the query.
///
/// It fails unless `graphql-parser` reads each answer, and that for each type's name.
pub(crate) async fn size() -> Result {
    let Some(folder) = input("GRAPHQL_SCHEMAS") else { return Ok(()) };
    for (label, file) in SCHEMAS {
        let tools = open(&folder.join(file)).await?;
        let json: Value = serde_json::from_slice(&fs::read(folder.join(file))?)?;
        let schema = json.get("data").unwrap_or(&json).get("__schema").ok_or("no schema")?;
        let (mut largest, mut read) = (0, 0);
        for query in root_fields(schema) {
            let output = search(&tools, &query).await?;
            largest = largest.max(json!([output.to_text(), output.structured]).to_string().len());
            read += usize::from(is_sdl(&output)?);
        }
        for name in list(schema, "/types").iter().filter_map(|it| it.get("name")?.as_str()) {
            read += usize::from(is_sdl(&search(&tools, name).await?)?);
        }
        let verdict = verdict(largest <= 8000);
        println!(
            "  {label:<14} {largest} bytes  target 8000 {verdict}  ({read} answers read as SDL)"
        );
    }
    Ok(())
}

/// Whether it is SDL, or else says that nothing matches.
fn is_sdl(output: &Output) -> Result<bool> {
    let text = output.to_text();
    if text.starts_with("Nothing matches") {
        return Ok(false);
    }
    graphql_parser::parse_schema::<&str>(&text).map_err(|cause| format!("{cause}\n{text}"))?;
    Ok(true)
}

/// How often a labelled root field is among the first hits.
pub(crate) async fn recall() -> Result {
    let Some(folder) = input("GRAPHQL_SCHEMAS") else { return Ok(()) };
    let tools = open(&folder.join("github.json")).await?;
    let mut places = Vec::new();
    for (request, labels) in REQUESTS.lines().filter_map(|line| line.split_once('\t')) {
        let found = search(&tools, request).await?.structured.unwrap_or_default();
        let is_right =
            |hit: &Value| labels.split(' ').any(|id| hit.get("operation") == Some(&json!(id)));
        let place = list(&found, "/hits").iter().position(is_right);
        if place.is_none() {
            println!("  not found: {request}");
        }
        places.push(place);
    }
    let (found, all) = (places.iter().flatten().count(), places.len());
    let first = places.iter().filter(|place| **place == Some(0)).count();
    let verdict = verdict(found * 10 >= all * 9);
    println!("  {found} of {all} in the first five ({first} first)  target 90% {verdict}");
    Ok(())
}

fn root_fields(schema: &Value) -> Vec<String> {
    let roots = ["/queryType/name", "/mutationType/name"].map(|it| schema.pointer(it));
    let types = list(schema, "/types").iter().filter(|it| roots.contains(&it.get("name")));
    let words = |field: &Value| {
        let texts = ["name", "description"].map(|key| field.get(key).and_then(Value::as_str));
        texts.map(Option::unwrap_or_default).join(" ").chars().take(200).collect()
    };
    types.flat_map(|it| list(it, "/fields")).map(words).collect()
}

fn list<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

async fn open(schema: &Path) -> Result<Toolset> {
    // Only searches are made, so no request goes here.
    let source = GraphQl::new("https://api.invalid/graphql").schema_file(schema);
    Ok(Hub::builder().add("api", source).build()?.toolset(Caller::local()).await?)
}

async fn search(tools: &Toolset, query: &str) -> Result<Output> {
    let call = ToolCall::new("api__graphql_search_schema", json!({"query": query}));
    let output = Output::from(tools.call(call).await?).into_whole();
    if output.is_error { Err(output.to_text().into()) } else { Ok(output) }
}
