//! Results past the output budget.

use std::time::Duration;

use connectors_core::auth::Auth;
use connectors_core::policy::Rules;
use connectors_core::store::MemoryStore;
use connectors_core::*;
use serde_json::{Value, json};

use crate::fake::*;

const BYTES: usize = 2000;

fn small() -> Budget {
    Budget::default().with_max_output_bytes(BYTES)
}

async fn give(fake: &Fake, tools: &Toolset, output: Output) -> Output {
    fake.upstream().script.push_back(Ok(output));
    call(tools, "get", json!({})).await.unwrap().into()
}

async fn cut_with(budget: Budget, output: Output) -> (Hub, Output) {
    let fake = Fake::new();
    let (hub, tools) = open(fake.builder(Rules::default()).budget(budget)).await;
    (hub, give(&fake, &tools, output).await)
}

async fn read(hub: &Hub, cut: &Output, mut arguments: Value) -> Result<Output> {
    arguments["handle"] = cut.handle().into();
    hub.call(Caller::local(), ToolCall::new("read_result", arguments)).await.map(Output::from)
}

/// The text of every page, without the notices.
async fn pages(hub: &Hub, cut: &Output, path: Option<&str>) -> Vec<String> {
    let mut pages = Vec::new();
    while let Ok(page) = read(hub, cut, json!({"page": pages.len() + 1, "path": path})).await {
        assert!(page.to_text().len() <= BYTES && !page.is_cut());
        pages.push(Output::new(page.content.into_iter().take(1)).to_text());
    }
    pages
}

fn orders() -> Value {
    let order = |id| json!({"id": id, "note": "a, \"quoted\" [note]", "tags": ["x", "y"]});
    json!({"items": Vec::from_iter((0..500).map(order)), "total": 500})
}

fn lines() -> Output {
    Output::text("a line of the log\n".repeat(500))
}

#[tokio::test]
async fn a_result_within_the_budget_is_left_alone() {
    let fitting = Output::text("x".repeat(BYTES));
    assert_eq!(cut_with(small(), fitting.clone()).await.1, fitting);
    assert!(cut_with(small(), Output::text("x".repeat(BYTES + 1))).await.1.is_cut());
    let large = Output::text("x".repeat(1 << 20));
    assert!(!cut_with(Budget::unlimited(), large).await.1.is_cut());
}

#[tokio::test]
async fn the_model_gets_a_page_and_the_host_gets_it_all() {
    let whole = Output::json(orders());
    let (hub, cut) = cut_with(small(), whole.clone()).await;
    let (text, handle) = (cut.to_text(), cut.handle().unwrap());
    assert!(text.len() <= BYTES && cut.for_model().structured.is_none());
    let all = pages(&hub, &cut, None).await;
    let (total, count) = (orders().to_string().len(), all.len());
    let missing = format!("Page 1 of {count}. Cut here: {} of {total} bytes", total - all[0].len());
    for part in [&*missing, handle, "$.items has 500 items"] {
        assert!(text.contains(part), "{part} in {text}");
    }
    assert_eq!(all.concat(), orders().to_string());
    assert!(all[..count - 1].iter().all(|page| page.ends_with("]},")), "whole items");

    assert_eq!(cut.structured, Some(orders()));
    assert_eq!(hub.result(&Caller::local(), handle).await.unwrap(), whole);
    assert_eq!(serde_json::from_value::<Output>(json!(cut)).unwrap(), cut);
    assert_eq!(cut.into_whole(), whole);
}

#[tokio::test]
async fn text_is_cut_at_lines_then_words_then_characters() {
    for unit in ["a line of the log\n", "word ", "🦀"] {
        let text = unit.repeat(1000);
        let (hub, cut) = cut_with(small(), Output::failed(&text)).await;
        assert!(cut.for_model().is_error);
        let all = pages(&hub, &cut, None).await;
        assert!(all.iter().all(|page| page.ends_with(unit)) && all.concat() == text);
        let error = read(&hub, &cut, json!({"path": "$"})).await.unwrap_err();
        assert!(error.message().contains("not JSON"), "{error}");
    }
}

#[tokio::test]
async fn structured_content_counts_on_its_own() {
    let (hub, cut) = cut_with(small(), Output::text("Found 500.").with_structured(orders())).await;
    assert_eq!(pages(&hub, &cut, None).await.concat(), format!("Found 500.\n{}", orders()));
    assert_eq!(pages(&hub, &cut, Some("$.total")).await, ["500"]);
}

#[tokio::test]
async fn media_is_counted_apart_and_paged_too() {
    let image = |bytes| Content::bytes("a", "image/png", &vec![0; bytes]);
    let mut budget = small();
    budget.max_media_bytes = 5000;
    assert!(!cut_with(budget.clone(), Output::new([image(3000)])).await.1.is_cut());
    let (hub, cut) = cut_with(budget, Output::new([image(3000), image(9000), image(3003)])).await;
    assert_eq!(cut.for_model().content[1..2], [image(3000)]);
    assert!(cut.to_text().contains("Media on later pages: 1. Media too large to show: 1."));
    assert_eq!(read(&hub, &cut, json!({"page": 2})).await.unwrap().content[0], image(3003));
}

#[tokio::test]
async fn a_path_picks_from_the_json_and_keeps_every_digit() {
    let (long, next) = ("123456789012345678901234567890", "123456789012345678901234567891");
    let rows = format!(
        r#"[{{"id":{long},"sum":0.10,"by":"Ada"}},{{"id":{next},"sum":2e3,"by":"Bob"}},{{"id":3,"a b":null}}]"#
    );
    let text = format!("HTTP 200 OK\n{{\"rows\":{rows},\"rest\":{}}}", orders());
    let (hub, cut) = cut_with(small(), Output::text(text)).await;
    for (path, expected) in [
        ("$.rows", &*rows),
        ("$.rows[0].id", long),
        ("$..sum", "[0.10,2e3]"),
        (&format!("$.rows[?@.id == {next}].by"), r#"["Bob"]"#),
        ("$.rows[?(@.sum < 1 || !@.by) && @.id != 3]['by','sum']", r#"["Ada",0.10]"#),
        ("$.rows[?search(@.by, '(?i)^b')].sum", "[2e3]"),
        ("$.rows[?match(@.by, 'B')]", "[]"),
        ("$.rows[?@.by == 'Ada'].sum", "[0.10]"),
        ("$.rows[-1][\"a b\"]", "null"),
        ("$.rest.items[1:6:2].id", "[1,3,5]"),
        ("$.rest.items[:-3:-1].id", "[499,498]"),
        ("$.rest.items[-9223372036854775808:9223372036854775807:499].id", "[0,499]"),
    ] {
        assert_eq!(read(&hub, &cut, json!({"path": path})).await.unwrap().to_text(), expected);
    }
    let ids = pages(&hub, &cut, Some("$.rest.items[*].id")).await;
    assert!(ids.len() > 1);
    assert_eq!(ids.concat(), json!(Vec::from_iter(0..500)).to_string());
}

#[tokio::test]
async fn bad_reads_say_what_to_do() {
    let (hub, cut) = cut_with(small(), Output::json(orders())).await;
    for (arguments, expected) in [
        (json!({"page": 0}), "1 or more"),
        (json!({"page": 1e18}), "`page` must be from 1 to"),
        (json!({"path": 1}), "must be a string"),
        (json!({"path": "items"}), "needs `$`"),
        (json!({"path": "$.items["}), "at its end"),
        (json!({"path": "$.itms"}), "$ has .items .total"),
        (json!({"path": format!("$[?{}", "(".repeat(500))}), "may nest 16"),
        (json!({"path": format!("$.{}", "a".repeat(2000))}), "1000 bytes"),
        (
            json!({"path": format!("${}", format!("[*{}]", ",*".repeat(99)).repeat(4))}),
            "too much work",
        ),
    ] {
        let error = read(&hub, &cut, arguments).await.unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
    let deep = Output::text(format!("{}{}", "[".repeat(20_000), "]".repeat(20_000)));
    let (hub, cut) = cut_with(small(), deep).await;
    assert_eq!(kind(read(&hub, &cut, json!({"path": "$..x"})).await), ErrorKind::LimitExceeded);
}

#[tokio::test]
async fn a_handle_works_on_any_replica_and_only_for_its_caller() {
    let (fake, store) = (Fake::new(), MemoryStore::default());
    let (hub, tools) =
        open(fake.builder(Rules::default()).store(store.clone()).budget(small())).await;
    let cut = give(&fake, &tools, lines()).await;
    let other = fake.builder(Rules::default()).store(store.clone()).build().unwrap();
    assert_eq!(pages(&other, &cut, None).await, pages(&hub, &cut, None).await);

    let handle = cut.handle().unwrap();
    for [tenant, agent, user] in
        [["x", "local", "local"], ["local", "x", "local"], ["local", "local", "x"]]
    {
        assert_eq!(
            kind(hub.result(&Caller::new(tenant, agent, user), handle).await),
            ErrorKind::NotFound
        );
    }
    let without = Hub::builder().store(store).build().unwrap();
    assert_eq!(kind(read(&without, &cut, json!({})).await), ErrorKind::NotFound);
}

#[tokio::test]
async fn handles_expire_and_the_oldest_make_room() {
    let (mut brief, mut few, mut narrow, mut none) = (small(), small(), small(), small());
    (brief.keep_ms, few.max_kept_results) = (1, 2);
    (narrow.max_kept_bytes, none.max_kept_bytes) = (15_000, 100);
    for (budget, expected) in [
        (brief, [false, false, false]),
        (few, [false, true, true]),
        (narrow, [false, false, true]),
        (none, [false, false, false]),
    ] {
        let fake = Fake::new();
        let (hub, tools) = open(fake.builder(Rules::default()).budget(budget)).await;
        let mut cuts = Vec::new();
        for _ in expected {
            cuts.push(give(&fake, &tools, lines()).await);
        }
        tokio::time::sleep(Duration::from_millis(3)).await;
        for (cut, is_kept) in cuts.iter().zip(expected) {
            assert_eq!((cut.is_cut(), read(&hub, cut, json!({})).await.is_ok()), (true, is_kept));
        }
    }
}

#[tokio::test]
async fn a_credential_is_gone_before_the_cut_could_split_it() {
    const TOKEN: &str = "canary-3f9a1c";
    let fake = Fake::new();
    let builder = Hub::builder().add("s", fake.clone().with_auth(Auth::bearer(TOKEN)));
    let (hub, tools) = open(builder.budget(small())).await;
    let cut = give(&fake, &tools, Output::text(TOKEN.repeat(1000))).await;
    assert_eq!(pages(&hub, &cut, None).await.concat(), "[redacted]".repeat(1000));

    // Nor can a source bring a cut of its own.
    let forged = json!({"content": [], "cutForModel": {"result": Output::text(TOKEN)}});
    assert!(!give(&fake, &tools, serde_json::from_value(forged).unwrap()).await.is_cut());
}

#[tokio::test]
async fn every_resume_gives_the_same_cut_and_the_same_whole() {
    let fake = Fake::new();
    let (hub, tools) = open(fake.builder(Rules::default()).budget(small())).await;
    fake.upstream().script.push_back(Ok(Output::json(orders())));
    let id = waiting(call(&tools, "put", json!({})).await).id;
    hub.decide(&Caller::local(), &id, Decision::Approve).await.unwrap();
    let first = Output::from(hub.resume(Caller::local(), &id).await);
    assert_eq!((first.is_cut(), &first.structured), (true, &Some(orders())));
    assert_eq!(Output::from(hub.resume(Caller::local(), &id).await), first);
}

#[tokio::test]
async fn a_client_gets_whole_what_it_would_validate() {
    let mut definition = Definition::new(json!({}));
    definition.output_schema = Some(json!({"type": "object"}));
    let fake = Fake::offering(vec![Operation::new("get", definition).with_risk(Risk::Read)]);
    let (_, tools) = open(fake.builder(Rules::default()).budget(small())).await;
    let passed = give(&fake, &tools, Output::json(orders())).await.for_client();
    assert!(passed.to_text().len() <= BYTES && passed.structured == Some(orders()));
    assert_eq!(cut_with(small(), Output::json(orders())).await.1.for_client().structured, None);
}

#[tokio::test]
async fn a_path_tells_apart_numbers_that_one_double_stands_for() {
    let [a, b] = ["1", "2"].map(|last| "9".repeat(50) + last);
    let (hub, cut) =
        cut_with(small(), Output::text(format!("[{a},{b}{}]", ",0".repeat(BYTES)))).await;
    assert_eq!(pages(&hub, &cut, Some(&format!("$[?@ == {b}]"))).await, [format!("[{b}]")]);
}
