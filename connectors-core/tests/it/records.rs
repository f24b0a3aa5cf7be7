use std::sync::Arc;
use std::time::Duration;

use connectors_core::auth::{Auth, Secret};
use connectors_core::policy::{Pin, Rules};
use connectors_core::*;
use parking_lot::Mutex;
use serde_json::json;

use crate::fake::*;

async fn observed(builder: HubBuilder) -> (Hub, Toolset, Arc<Mutex<Vec<CallRecord>>>) {
    let records = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&records);
    let (hub, tools) =
        open(builder.observer(move |it: &CallRecord| sink.lock().push(it.clone()))).await;
    (hub, tools, records)
}

#[tokio::test(start_paused = true)]
async fn every_call_is_recorded_under_its_parent() {
    let fake = Fake::new();
    let (hub, tools, records) =
        observed(fake.builder(Rules::default().pin(Pin::fixed("*", "org", "acme")))).await;
    let run = |id: &str, tool: &str| {
        tools.call(ToolCall::new(tool, json!({"id": 1})).with_id(id).with_parent("run"))
    };
    run("a", "s__get").await.unwrap();
    run("b", "nothing").await.unwrap_err();
    let pending = waiting(run("c", "s__put").await).id;
    hub.decide(&Caller::local(), &pending, Decision::Approve).await.unwrap();
    hub.resume(Caller::local(), &pending).await.unwrap();
    fake.upstream().call_time = Duration::from_secs(9);
    tokio::time::timeout(Duration::from_secs(1), run("d", "s__get")).await.unwrap_err();

    let records = records.lock();
    let parents: Vec<_> = records.iter().map(|record| record.parent.as_deref().unwrap()).collect();
    assert_eq!(parents, ["run", "run", "run", "c", "run"]);
    let [done, unknown, waited, resumed, dropped] = &records[..] else { panic!() };
    let final_arguments = json!({"id": 1, "org": "acme"});
    assert_eq!((done.id.as_str(), &done.input), ("a", &json!({"id": 1})));
    assert_eq!(
        (done.steps[0].operation.as_str(), &done.steps[0].arguments),
        ("get", &final_arguments)
    );
    assert_eq!(done.ending, Ending::Done(Output::json(final_arguments)));
    assert!(
        matches!(&unknown.ending, Ending::Failed(error) if error.kind() == ErrorKind::UnknownTool)
    );
    assert_eq!(waited.ending, Ending::NeedsApproval(pending));
    assert_eq!((&resumed.ending, &dropped.ending), (&done.ending, &Ending::Cancelled));
}

#[tokio::test]
async fn a_credential_shows_in_nothing_that_the_hub_gives_out() {
    const TOKEN: &str = "canary-3f9a1c";
    let definition = Definition::new(json!({})).with_description(format!("Signed in with {TOKEN}"));
    let fake = Fake::offering(vec![
        Operation::new("get", definition.clone()).with_risk(Risk::Read),
        Operation::new("put", definition),
    ]);
    let connection = fake.clone().with_auth(Auth::bearer(TOKEN));
    let mut shown = format!("{connection:?} {}", json!(connection));
    let (hub, tools, records) = observed(Hub::builder().add("s", connection.clone())).await;
    let progress = Arc::new(Mutex::new(String::new()));
    let sink = Arc::clone(&progress);
    let echo = ToolCall::new("s__get", json!({"q": TOKEN}))
        .on_progress(move |it| *sink.lock() = format!("{it:?}"));
    shown += &format!("{:?}", tools.call(echo).await);
    fake.upstream().script.push_back(Err(Error::new(ErrorKind::Upstream, format!("bad {TOKEN}"))));
    shown += &format!("{:?}", call(&tools, "get", json!({})).await);
    shown += &format!("{:?}", call(&tools, "put", json!({"q": TOKEN})).await);
    shown += &format!("{hub:?} {:?} {:?}", tools.tools().collect::<Vec<_>>(), records.lock());
    assert!(progress.lock().contains("[redacted]"));
    assert!(!shown.contains(TOKEN) && !shown.contains("a-key-in-the-settings"), "{shown}");

    let saved = Secret::exposing(|| json!(connection));
    assert_eq!(
        (&saved["auth"]["bearer"], &saved["fake"]["key"]),
        (&json!(TOKEN), &json!("a-key-in-the-settings"))
    );
}

#[tokio::test]
async fn a_fresh_session_already_scrubs_and_no_schema_is_damaged() {
    let fake = Fake::with_schema(json!({"properties": {"stage": {"enum": ["production"]}}}));
    let connection = fake.with_auth(Auth::header("X-Key", "production"));
    let (hub, tools, records) = observed(Hub::builder().add("s", connection)).await;
    hub.shutdown().await;
    call(&tools, "get", json!({"stage": "not production"})).await.unwrap_err();
    assert_eq!(records.lock()[0].input, json!({"stage": "not [redacted]"}));
    sent(call(&tools, "get", json!({"stage": "production"})).await);
}
