//! Every spec of two public collections, imported, and every operation called up to the point of sending.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, thread};

use bytes::Bytes;
use connectors::net::{Body, HttpTransport, Route};
use connectors::openapi::{OpenApi, summary};
use connectors::policy::{Proposal, Verdict};
use connectors::{Caller, Hub, Result, ToolCall, async_trait};

use super::sample;
use crate::support::installed;

const PLANNED: &str = "the request was built";

#[test]
#[ignore = "needs scripts/test-live"]
fn nearly_all_of_the_directory_is_callable() {
    let specs = specs(&["openapi-directory/api"]);
    assert_eq!(specs.len(), 2639);
    let Tally { operations, failures } = sweep(specs);
    assert!(operations >= 125_205, "only {operations} operations were found");
    assert!(failures.len() * 1000 <= operations, "{} are not callable", failures.len());
}

#[test]
#[ignore = "needs scripts/test-live"]
fn every_example_is_imported() {
    let specs = specs(&["2.0", "3.0", "3.1"].map(|it| format!("@readme/oas-examples/{it}")));
    assert_eq!(specs.len(), 129);
    let Tally { operations, mut failures } = sweep(specs);
    assert_eq!(operations, 1337);
    // No value fits these, on purpose: types that contradict, and one that requires itself.
    failures.retain(|it| !it.contains("IncompatibleAllOf:") && !it.starts_with("directCircular:"));
    assert!(failures.is_empty(), "{failures:#?}");
}

#[derive(Default)]
struct Tally {
    operations: usize,
    failures: Vec<String>,
}

/// Smallest first.
fn specs(folders: &[impl AsRef<str>]) -> Vec<PathBuf> {
    let folder = |name: &str| PathBuf::from(installed("LIVE_OPENAPI_SPECS", name));
    let (mut specs, mut paths) =
        (Vec::new(), Vec::from_iter(folders.iter().map(|it| folder(it.as_ref()))));
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "json" || it == "yaml") {
            specs.push(path);
        }
    }
    specs.sort_by_cached_key(|path| path.metadata().unwrap().len());
    specs
}

fn sweep(specs: Vec<PathBuf>) -> Tally {
    let specs = Mutex::new(specs);
    let next = || specs.lock().unwrap().pop();
    let work = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Vec::from_iter(std::iter::from_fn(next).map(|spec| runtime.block_on(call_all(&spec))))
    };
    let mut total = Tally::default();
    thread::scope(|scope| {
        let cores = thread::available_parallelism().unwrap().get();
        for worker in Vec::from_iter((0..cores).map(|_| scope.spawn(work))) {
            for tally in worker.join().unwrap() {
                total.operations += tally.operations;
                total.failures.extend(tally.failures);
            }
        }
    });
    // Not `println`, which a test that passes keeps to itself.
    let (failures, operations) = (total.failures.len(), total.operations);
    let line = format!("{failures} of {operations} operations are not callable\n");
    io::stderr().write_all(line.as_bytes()).unwrap();
    total
}

/// An operation is callable if made-up arguments pass its schema and become a request, which is
/// when a policy is asked. One that the import left out, or whose schema defeats [`sample`], is not.
async fn call_all(spec: &Path) -> Tally {
    let name = spec.display();
    let hub = Hub::builder()
        .add("api", OpenApi::file(spec).base_url("https://api.example.com"))
        .policy(|_: &Proposal<'_>| Verdict::Deny(PLANNED.into()))
        .transport(Unplugged)
        .build()
        .unwrap();
    let view = match hub.view(&Caller::local(), "api").await {
        Ok(view) => view,
        // Some specs hold only webhooks or types.
        Err(error) if error.message().ends_with("has no operations") => return Tally::default(),
        Err(error) => panic!("{name}: {error}"),
    };
    let summary = summary(&view).unwrap();
    assert_eq!(view.operations().count(), summary.operations, "{name}");
    let left_out = summary.diagnostics.into_iter().filter(|it| it.contains("is left out"));
    let mut failures = Vec::from_iter(left_out);
    let operations = summary.operations + failures.len();

    let tools = hub.toolset(Caller::local()).await.unwrap();
    for operation in view.operations() {
        let call = async {
            let mut arguments = sample::of(&operation.definition()?.input_schema);
            arguments["operation"] = operation.id().into();
            tools.call(ToolCall::new("api__execute", arguments)).await
        };
        let error = call.await.expect_err("the policy denies everything");
        if !error.message().contains(PLANNED) {
            failures.push(format!("{}: {error}", operation.id()));
        }
    }
    failures.iter().for_each(|failure| println!("{name}: {failure}"));
    Tally { operations, failures }
}

#[derive(Debug)]
struct Unplugged;

#[async_trait]
impl HttpTransport for Unplugged {
    async fn send(&self, _: http::Request<Bytes>, _: &Route) -> Result<http::Response<Body>> {
        panic!("nothing may be sent")
    }
}
