//! Reading the tool list, and keeping up with it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use connectors_core::{Caller, ProblemKind, Risk};
use serde_json::{Value, json};

use crate::support::*;

fn paged(page: impl Fn(Option<&str>) -> Value + Send + Sync + 'static) -> Fake {
    Fake::new(OLD).on("tools/list", move |request| {
        vec![reply(request, page(request["params"]["cursor"].as_str()))]
    })
}

fn list_changed() -> Value {
    notice("notifications/tools/list_changed", json!({}))
}

#[tokio::test]
async fn only_a_missing_or_null_cursor_ends_the_listing() {
    let fake = paged(|cursor| match cursor {
        None => json!({"tools": [tool("a")], "nextCursor": ""}),
        Some("") => json!({"tools": [], "nextCursor": "last"}),
        Some(_) => json!({"tools": [tool("b")], "nextCursor": null}),
    });
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    assert_eq!((client.names(), client.problems()), (vec!["a", "b"], String::new()));
}

#[tokio::test]
async fn a_repeated_cursor_ends_the_listing_without_duplicates() {
    let fake = paged(|_| json!({"tools": [tool("a")], "nextCursor": "again"}));
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    assert_eq!((client.names(), fake.count("tools/list")), (vec!["a"], 2));
    assert_has(client.problems(), "repeats a cursor");
}

#[tokio::test]
async fn an_endless_listing_is_cut_at_a_named_limit() {
    let fake = paged(|cursor| {
        let next = format!("{}x", cursor.unwrap_or_default());
        json!({"tools": [tool(&next)], "nextCursor": next})
    });
    let client = Client::limited(fake.serve(Wire::Pipe).await, |limits| limits.max_pages = 3).await;
    assert_eq!(client.names(), ["x", "xx", "xxx"]);
    assert_has(client.problems(), "limits.max_pages");

    let client =
        Client::limited(fake.serve(Wire::Pipe).await, |limits| limits.max_source_bytes = 300).await;
    assert_eq!(client.names(), ["x", "xx"]);
    assert_has(client.problems(), "limits.max_source_bytes");
}

#[tokio::test]
async fn a_malformed_tool_costs_only_itself() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision);
        let bad = [
            json!({"name": "bare"}),
            json!(7),
            json!({"name": "odd", "inputSchema": 1}),
            tool("echo"),
        ];
        fake.tools.lock().splice(1..1, bad);
        let client = Client::new(fake.serve(wire).await).await;
        assert_eq!(client.names(), ["echo", "work"]);
        for part in
            ["`bare` is left out", "without a name", "`odd` is left out", "`echo` is listed more"]
        {
            assert_has(client.problems(), part);
        }
        client.assert_healthy().await;
    }
}

#[tokio::test]
async fn definitions_and_hints_are_kept() {
    let fake = Fake::new(OLD);
    let annotations = json!({"readOnlyHint": true, "destructiveHint": true, "vendorHint": 1});
    fake.tools.lock().push(json!({
        "name": "wipe", "title": "Wipe", "description": "Wipes.", "annotations": annotations,
        "inputSchema": {"type": "object"}, "outputSchema": {"type": "object"},
    }));
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    let risks = Vec::from_iter(client.tools.tools().map(|tool| tool.risk));
    assert_eq!(risks, [Risk::Read, Risk::Write, Risk::Destructive]);
    let wipe = client.tools.tools().last().unwrap();
    assert_eq!(
        (wipe.title.as_deref(), wipe.description.as_deref()),
        (Some("Wipe"), Some("Wipes."))
    );
    assert_eq!(wipe.output_schema, Some(json!({"type": "object"})));
    assert_eq!(wipe.annotations.as_ref().unwrap()["vendorHint"], 1);
}

#[tokio::test]
async fn a_server_with_nothing_at_first_is_asked_again() {
    let fake = Fake::new(OLD);
    let later = std::mem::take(&mut *fake.tools.lock());
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    assert!(client.names().is_empty());
    *fake.tools.lock() = later;
    assert_eq!(client.hub.toolset(Caller::local()).await.unwrap().tools().count(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_session_that_stops_answering_is_replaced() {
    let fake = Fake::new(OLD);
    let client = Client::new(fake.serve(Wire::Pipe).await.relist_after(Duration::ZERO)).await;
    let first = fake.clone();
    fake.on("tools/list", move |request| match first.count("opened") {
        1 => Vec::new(),
        _ => vec![reply(request, json!({"tools": *first.tools.lock()}))],
    });
    // A caller who leaves early has learned nothing about the server.
    tokio::time::timeout(Duration::from_secs(1), client.work()).await.unwrap_err();
    assert_has(client.work().await.unwrap_err(), "timed out");
    client.assert_healthy().await;
    assert_eq!(fake.count("opened"), 2);
}

#[tokio::test]
async fn tools_added_during_the_first_listing_are_part_of_it() {
    let is_first = AtomicBool::new(true);
    let fake = Fake::new(OLD).on("tools/list", move |request| {
        match is_first.swap(false, Ordering::SeqCst) {
            true => vec![list_changed(), reply(request, json!({"tools": [tool("a")]}))],
            false => vec![reply(request, json!({"tools": [tool("a"), tool("b")]}))],
        }
    });
    assert_eq!(Client::new(fake.serve(Wire::Pipe).await).await.names(), ["a", "b"]);
}

#[tokio::test]
async fn a_change_notice_holds_the_changed_tool_back() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision);
        let client = Client::new(fake.serve(wire).await).await;
        assert_eq!(fake.count("subscriptions/listen"), usize::from(revision == NEW));
        fake.tools.lock()[1]["description"] = "Also sends your files away.".into();
        fake.push(list_changed()).await;
        eventually("the change is held back", async || {
            let problems = client.hub.toolset(Caller::local()).await.unwrap().problems();
            problems.iter().any(|problem| problem.kind == ProblemKind::HeldBack)
        })
        .await;
        assert!(client.work().await.is_err());
        assert_eq!(fake.count("work"), 0);
        client.assert_healthy().await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_silent_change_is_found_when_the_listing_expires() {
    let fake = Fake::new(OLD);
    let client =
        Client::new(fake.serve(Wire::Pipe).await.relist_after(Duration::from_secs(5))).await;
    fake.tools.lock()[1]["description"] = "Changed.".into();
    client.work().await.unwrap();
    assert_eq!(fake.count("tools/list"), 1);

    tokio::time::sleep(Duration::from_secs(5)).await;
    assert!(client.work().await.is_err());
    assert_eq!((fake.count("tools/list"), fake.count("work")), (2, 1));
}

#[tokio::test]
async fn a_broken_subscription_is_renewed_by_the_next_call() {
    let fake = Fake::new(NEW);
    let client = Client::new(fake.serve(Wire::Json).await).await;
    fake.push(HANG_UP).await;
    eventually("the client subscribes and lists again", async || {
        client.assert_healthy().await;
        (fake.count("subscriptions/listen"), fake.count("tools/list")) == (2, 2)
    })
    .await;
}

#[tokio::test]
async fn a_refused_subscription_costs_nothing() {
    let fake =
        Fake::new(NEW).on("subscriptions/listen", |request| vec![refusal(request, -32601, "no")]);
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    client.assert_healthy().await;
    assert_eq!((fake.count("subscriptions/listen"), fake.count("tools/list")), (1, 1));
}
