//! `search_tools` and `call_tool`. The facade's tests search several kinds at once.

use std::sync::Arc;

use connectors_core::policy::{Pin, Rules};
use connectors_core::*;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::fake::*;

fn described(id: &str, description: &str) -> Operation {
    let schema = json!({"type": "object", "properties": {"org": {"type": "string"}, "id": {}}});
    Operation::new(id, Definition::new(schema).with_description(description)).with_risk(Risk::Read)
}

fn many(count: usize, description: &str) -> Fake {
    Fake::offering((0..count).map(|at| described(&format!("t{at}"), description)).collect())
}

fn offered(tools: &Toolset) -> Vec<&str> {
    tools.offered().into_iter().map(|tool| tool.name.as_str()).collect()
}

async fn search(tools: &Toolset, query: &str) -> (Vec<String>, String) {
    let call = ToolCall::new("search_tools", json!({"query": query}));
    let output = Output::from(tools.call(call).await.unwrap());
    let hits = output.structured.as_ref().unwrap()["hits"].as_array().unwrap();
    (hits.iter().map(|hit| hit["tool"].as_str().unwrap().into()).collect(), output.to_text())
}

const OWN: [&str; 3] = ["search_tools", "call_tool", "read_result"];

#[tokio::test]
async fn search_stands_in_past_either_budget_or_on_request() {
    let (_, few) = many(127, "Does a thing.").open(Rules::default()).await;
    assert_eq!((offered(&few).len(), offered(&few)[127]), (128, "read_result"));
    assert!(!few.instructions().contains("not listed"));
    let asked = few.with_search(ToolSearch::Always);
    let (_, numerous) = many(128, "Does a thing.").open(Rules::default()).await;
    let (_, wordy) = many(3, &"Words. ".repeat(15_000)).open(Rules::default()).await;
    for tools in [&asked, &numerous, &wordy] {
        assert_eq!(offered(tools), OWN);
        assert!(tools.instructions().contains("not listed"));
    }
    assert_eq!(offered(&numerous.with_search(ToolSearch::Never)).len(), 129);

    let (_, plain) = open(Fake::new().builder(Rules::default()).budget(Budget::unlimited())).await;
    assert_eq!(offered(&plain), names(&plain));
    assert!(offered(&open(Hub::builder()).await.1.with_search(ToolSearch::Always)).is_empty());
}

#[tokio::test]
async fn ten_thousand_tools_cost_under_two_kilobytes_and_all_can_be_called() {
    let (_, tools) = many(10_000, "Does a thing.").open(Rules::default()).await;
    assert!(json!(tools.offered()).to_string().len() < 2000);
    assert_eq!(search(&tools, "thing 9876").await.0[0], "s__t9876");
    assert_eq!(sent(call(&tools, "t9876", json!({"id": 1})).await), json!({"id": 1}));
}

#[tokio::test]
async fn chosen_tools_stay_visible_within_the_count() {
    let budget = Budget::default().with_max_tools(5).with_visible(["s__t7", "s__t1?"]);
    let (_, tools) = open(many(20, "").builder(Rules::default()).budget(budget)).await;
    assert_eq!(offered(&tools), ["search_tools", "call_tool", "s__t7", "s__t10", "read_result"]);
    let error = Hub::builder().budget(Budget::default().with_max_tools(2)).build().unwrap_err();
    assert!(error.message().starts_with("budget.max_tools"));
}

#[tokio::test]
async fn scores_compare_across_connections_of_any_size() {
    // On its own scale, `list` would be rare in the large one and `refund` common in the small one.
    let mut large: Vec<_> =
        (0..200).map(|at| described(&format!("t{at}"), "Make a note")).collect();
    large.push(described("list_notes", "List notes"));
    let small = vec![described("list_refunds", "List refunds")];
    let builder = Hub::builder()
        .add("wiki", Fake::offering(large))
        .add("pay", Fake::offering(small.clone()))
        .add("shop", Connection::from(Fake::offering(small)).with_purpose("Selling hats"));
    let (_, tools) = open(builder).await;
    let expected = ["pay__list_refunds", "shop__list_refunds", "wiki__list_notes"];
    assert_eq!(search(&tools, "list refunds").await.0, expected);
    for query in ["list refunds in the shop", "shop", "hats"] {
        assert_eq!(search(&tools, query).await.0[0], "shop__list_refunds", "{query}");
    }
    assert_eq!(search(&tools, "zebra").await.1, "Nothing matches. Try other words.");
}

#[tokio::test]
async fn a_name_that_says_it_all_beats_a_short_description() {
    let (_, tools) = Fake::offering(vec![
        described("remove", "A branch, once created"),
        described("create_branch", "Starts a new line of work from an optional base commit"),
    ])
    .open(Rules::default())
    .await;
    assert_eq!(search(&tools, "create branch").await.0, ["s__create_branch", "s__remove"]);
}

#[tokio::test]
async fn a_search_shows_only_what_the_caller_may_call_now() {
    let fake = Fake::offering(["a", "b", "c"].map(|id| described(id, "Sends mail")).into());
    let rules = Rules::default().deny("a").pin(Pin::fixed("*", "org", "acme"));
    let mut theirs = Connection::from(fake.clone());
    theirs.agents = Some(vec!["another".into()]);
    let (hub, tools) = open(fake.builder(rules).add("theirs", theirs)).await;
    hub.switch(&Caller::local(), "s", "b", false).await.unwrap();
    let (hits, text) = search(&tools, "send mail").await;
    assert_eq!(hits, ["s__c"]);
    assert!(
        text.contains("## tool s__c (read)\nSends mail\narguments: {") && !text.contains("org")
    );
    for hidden in ["s__a", "s__b", "theirs__c", "org"] {
        assert!(search(&tools, hidden).await.0.iter().all(|hit| hit == "s__c"), "{hidden}");
    }
    assert!(search(&tools, "org").await.0.is_empty());
}

#[tokio::test]
async fn a_long_definition_is_abridged_until_it_is_asked_for() {
    let (_, tools) =
        many(1, &format!("{}Finis.", "Words. ".repeat(1000))).open(Rules::default()).await;
    let (_, text) = search(&tools, "words").await;
    assert!(text.len() < 1000 && text.contains("Search for s__t0 to see it in full"), "{text}");
    assert!(search(&tools, "s__t0").await.1.contains("Finis."));
}

#[tokio::test]
async fn policy_approval_and_records_see_the_real_operation() {
    let (fake, records) = (Fake::new(), Arc::new(Mutex::new(Vec::new())));
    let sink = Arc::clone(&records);
    let observer = move |it: &CallRecord| sink.lock().push((it.id.clone(), it.tool.clone()));
    let (hub, tools) = open(fake.builder(Rules::default().deny("drop")).observer(observer)).await;
    let through = |arguments: Value| tools.call(ToolCall::new("call_tool", arguments).with_id("c"));

    assert_eq!(kind(through(json!({"tool": "s__drop"})).await), ErrorKind::Denied);
    let pending = waiting(through(json!({"tool": "s__put", "arguments": r#"{"id": 7}"#})).await);
    assert_eq!((&*pending.tool, &*pending.steps[0].operation, fake.calls()), ("s__put", "put", 0));
    hub.decide(&Caller::local(), &pending.id, Decision::Approve).await.unwrap();
    assert_eq!(sent(hub.resume(Caller::local(), &pending.id).await), json!({"id": 7}));
    assert_eq!(
        records.lock()[..2],
        [("c".into(), "s__drop".into()), ("c".into(), "s__put".into())]
    );

    let error = through(json!({"tool": "s__gett", "arguments": {}})).await.unwrap_err();
    assert!(error.message().contains("did you mean `s__get`?"), "{error}");
    for malformed in [
        json!({}),
        json!({"tool": "s__get", "id": 1}),
        json!({"tool": "s__get", "arguments": [1]}),
        json!({"tool": "call_tool", "arguments": {"tool": "s__get"}}),
    ] {
        assert_eq!(kind(through(malformed).await), ErrorKind::InvalidArguments);
    }
    assert_eq!(fake.calls(), 1);
}
