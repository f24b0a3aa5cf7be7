//! Handles of results, as connections and accounts come and go.

use connectors_core::policy::{Approval, Rules};
use connectors_core::*;
use serde_json::json;

use super::rig::*;
use crate::fake::Fake;

async fn rig() -> Rig {
    Rig::with(|builder, _| builder.budget(Budget::default().with_max_output_bytes(2000))).await
}

/// The service answers with the name of the key's owner, so a long name makes a long result.
async fn long_result(rig: &Rig) -> String {
    rig.save(&admin(), Access::SharedLocked, &"team".repeat(600)).await;
    let output = Output::from(rig.one.call(admin(), ToolCall::new("mail__get", json!({}))).await);
    let handle = output.handle().unwrap();
    assert!(rig.two.result(&admin(), handle).await.unwrap().to_text().starts_with("teamteam"));
    handle.to_owned()
}

#[tokio::test]
async fn a_result_is_sealed_and_goes_with_its_connection() {
    let rig = rig().await;
    let handle = long_result(&rig).await;
    assert_eq!(rig.count("result/").await, 1);
    for (key, record) in rig.records().await {
        assert!(!String::from_utf8_lossy(&record.value).contains("teamteam"), "{key}");
    }
    rig.one.connections().disconnect(&admin(), "mail").await.unwrap();
    assert_eq!(kind(rig.two.result(&admin(), &handle).await), ErrorKind::NotFound);
    rig.save(&admin(), Access::SharedLocked, "next").await;
    assert_eq!(kind(rig.two.result(&admin(), &handle).await), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_result_goes_with_its_account() {
    let rig = rig().await;
    let handle = long_result(&rig).await;
    let account = rig.listed(&admin()).await.remove(0).accounts.remove(0).id;
    rig.connect(&admin(), "other").await.unwrap();
    rig.one.connections().detach(&admin(), "mail", &account).await.unwrap();
    assert_eq!(kind(rig.two.result(&admin(), &handle).await), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_store_that_fails_loses_nothing_of_a_write() {
    let (fake, rules) = (Fake::new(), Rules::default().approval(Risk::Write, Approval::Allow));
    let rig = Rig::with(|hub, _| hub.add("s", fake.clone().with_policy(rules.clone()))).await;
    let tools = rig.tools(&admin()).await;
    let arguments = json!({"org": "x".repeat(50_000)});
    for writes in [0, 1] {
        rig.store.crash_after(writes);
        let output = Output::from(tools.call(ToolCall::new("s__put", arguments.clone())).await);
        assert!(!output.for_model().is_error && output.to_text().contains("The call ran"));
        assert_eq!((output.handle(), output.structured.as_ref()), (None, Some(&arguments)));
    }
}
