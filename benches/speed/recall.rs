//! How often `search_docs` finds the operations that a request needs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use connectors::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::Result;
use crate::measure::{input, verdict};
use crate::search::{open, search};

#[derive(Deserialize)]
struct Request {
    query: String,
    /// Each as `METHOD /path`.
    #[serde(alias = "solution")]
    endpoints: Vec<String>,
}

/// RestBench's requests for TMDB, by Song et al.
pub(crate) async fn restbench() -> Result {
    let Some(folder) = input("BENCH_RESTBENCH") else { return Ok(()) };
    let tools = open(OpenApi::file(folder.join("openapi.json"))).await?;
    let requests: Vec<Request> = read(&folder.join("queries.json"))?;
    let sets = [(tools, requests)];
    report(&sets, 5, 0.63).await?;
    report(&sets, 10, 0.76).await
}

/// SOCBench-D, by Pesl et al. The services of a group are searched together.
pub(crate) async fn socbench() -> Result {
    #[derive(Deserialize)]
    struct Requests {
        queries: Vec<Request>,
    }
    let Some(folder) = input("BENCH_SOCBENCH") else { return Ok(()) };
    let mut sets = Vec::new();
    for group in folders(&folder)? {
        let Requests { queries } = read(&group.join("queries.json"))?;
        sets.push((open(OpenApi::text(merge(&folders(&group)?)?.to_string())).await?, queries));
    }
    report(&sets, 5, 0.68).await?;
    report(&sets, 10, 0.87).await
}

/// Each of GitHub's operations, asked for by its own summary.
pub(crate) async fn github() -> Result {
    let Some(spec) = input("BENCH_GITHUB_SPEC") else { return Ok(()) };
    let ask = |(endpoint, query)| Request { query, endpoints: vec![endpoint] };
    let requests = summaries(&spec)?.into_iter().map(ask).collect();
    report(&[(open(OpenApi::file(spec)).await?, requests)], 1, 0.92).await
}

/// Each operation's `METHOD /path` and summary.
pub(crate) fn summaries(spec: &Path) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for (path, item) in members(read::<Value>(spec)?.get("paths")) {
        for (method, operation) in members(Some(item)) {
            let summary = operation.get("summary").and_then(Value::as_str).map(str::to_owned);
            found.extend(summary.map(|it| (format!("{} {path}", method.to_uppercase()), it)));
        }
    }
    Ok(found)
}

/// Prints the mean share of a request's operations that are among the first `limit` hits.
async fn report(sets: &[(Toolset, Vec<Request>)], limit: usize, target: f64) -> Result {
    let mut shares = Vec::new();
    for (tools, requests) in sets {
        for Request { query, endpoints } in requests {
            let wanted: BTreeSet<_> = endpoints.iter().map(|it| it.trim().to_owned()).collect();
            let found = endpoints_in(search(tools, query, limit).await?)?;
            shares.push(wanted.intersection(&found).count() as f64 / wanted.len() as f64);
        }
    }
    let (count, recall) = (shares.len(), shares.iter().sum::<f64>() / shares.len() as f64);
    let verdict = verdict(recall >= target);
    println!("  recall at {limit:<2} {recall:.3} over {count} requests  target {target} {verdict}");
    Ok(())
}

fn endpoints_in(output: Output) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Found {
        hits: Vec<Hit>,
    }
    #[derive(Deserialize)]
    struct Hit {
        method: String,
        path: String,
    }
    let Found { hits } = serde_json::from_value(output.structured.unwrap_or_default())?;
    Ok(hits.iter().map(|Hit { method, path }| format!("{method} {path}")).collect())
}

/// One spec with the operations of all. Of two with one method and path, the first is kept.
fn merge(services: &[PathBuf]) -> Result<Value> {
    type Section = BTreeMap<String, Map<String, Value>>;
    let (mut paths, mut components) = (Section::new(), Section::new());
    for (number, service) in services.iter().enumerate() {
        let mut text = fs::read_to_string(service.join("openapi.json"))?;
        // Services name their components alike, so each gets its number.
        for (kind, named) in members(serde_json::from_str::<Value>(&text)?.get("components")) {
            for (name, _) in members(Some(named)) {
                let reference = format!("#/components/{kind}/{name}");
                text = text.replace(&format!("{reference}\""), &format!("{reference}_{number}\""));
            }
        }
        let spec: Value = serde_json::from_str(&text)?;
        for (section, key, suffix) in [
            (&mut paths, "paths", String::new()),
            (&mut components, "components", format!("_{number}")),
        ] {
            for (outer, inner) in members(spec.get(key)) {
                let merged = section.entry(outer.clone()).or_default();
                for (name, value) in members(Some(inner)) {
                    merged.entry(format!("{name}{suffix}")).or_insert_with(|| value.clone());
                }
            }
        }
    }
    Ok(json!({"openapi": "3.0.3", "paths": paths, "components": components}))
}

fn members(object: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    object.and_then(Value::as_object).into_iter().flatten()
}

fn folders(parent: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(parent)?.map(|entry| Ok(entry?.path()));
    let paths: BTreeSet<_> = paths.collect::<Result<_>>()?;
    Ok(paths.into_iter().filter(|path| path.is_dir()).collect())
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}
