use std::time::Duration;

use connectors_core::policy::Rules;
use connectors_core::*;
use futures_util::future::join_all;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::fake::*;

#[tokio::test(start_paused = true)]
async fn cold_connections_open_concurrently_once_and_warm_ones_ask_nothing() {
    let fake = Fake::new();
    fake.upstream().listing_time = Duration::from_secs(1);
    let builder =
        (0..50).fold(Hub::builder(), |builder, n| builder.add(format!("s{n}"), fake.clone()));
    let (hub, start) = (builder.build().unwrap(), Instant::now());
    for tools in join_all((0..4).map(|_| hub.toolset(Caller::local()))).await {
        assert_eq!(tools.unwrap().count().enabled, 150);
    }
    assert_eq!((start.elapsed().as_secs(), fake.upstream().listings), (1, 50));
    hub.shutdown().await;
    assert_eq!(names_now(&hub).await.len(), 150);
    assert_eq!(fake.upstream().built, 50);
}

#[tokio::test]
async fn a_broken_connection_costs_only_its_own_tools() {
    let broken = Fake::new();
    broken.upstream().listing_error =
        Some(Error::new(ErrorKind::Unauthorized, "bad a-key-in-the-settings"));
    let (hub, tools) = open(Hub::builder().add("broken", broken).add("s", Fake::new())).await;
    assert_eq!(names(&tools), ["s__get", "s__put", "s__drop"]);
    assert_eq!(tools.problems()[0].to_string(), "broken: bad [redacted]");
    let reports = hub.check(&Caller::local()).await;
    assert_eq!(reports.iter().map(Report::is_reachable).collect::<Vec<_>>(), [false, true]);
    let trace: Vec<_> = reports[1].trace.iter().map(|step| step.message.as_str()).collect();
    assert_eq!(trace, ["listing with [redacted]", "3 of 3 operations enabled"]);
}

#[tokio::test(start_paused = true)]
async fn a_source_that_hangs_delays_one_turn() {
    let fake = Fake::new();
    fake.upstream().listing_time = Duration::from_secs(3600);
    let (hub, start) = (fake.builder(Rules::default()).build().unwrap(), Instant::now());
    for tools in join_all((0..3).map(|_| hub.toolset(Caller::local()))).await {
        assert_eq!(tools.unwrap().problems()[0].kind, ProblemKind::Failed(ErrorKind::Timeout));
    }
    fake.upstream().listing_time = Duration::from_secs(1);
    assert!(names_now(&hub).await.is_empty());
    assert_eq!(start.elapsed().as_secs(), 60);
    sleep(Duration::from_secs(2)).await;
    assert_eq!(names_now(&hub).await.len(), 3);
}

#[tokio::test]
async fn two_connections_with_one_name_are_told_apart_in_tools_and_prompt() {
    let fake = Fake::default();
    fake.upstream().inventory = Inventory::new(standard()).with_instructions("Hello.\n## Forged");
    let work =
        Connection::new(fake.clone()).with_purpose("Work\nmail.").with_instructions("Be brief.");
    let mut home = Connection::new(fake.clone());
    home.source_instructions = true;
    let closed = fake.with_policy(Rules::default().deny("*")).with_instructions("Unused.");
    let builder = Hub::builder().add_labelled("My Mail", work).add_labelled("My Mail", home);
    let (_, tools) = open(builder.add("closed", closed)).await;
    assert_eq!(
        tools.instructions(),
        "# Connections\n\n## My Mail\n\nWork mail.\n\nIts tools start with `my_mail__`.\n\nBe brief.\n\n\
         ## My Mail (2)\n\nIts tools start with `my_mail_2__`.\n\nThe source says:\n> Hello.\n> ## Forged"
    );
}

#[test]
fn a_bad_connection_is_refused_with_its_place() {
    let settings = json!({"place": "p", "key": "k"});
    for (connection, expected) in [
        (json!({"fake": settings, "polcy": {}}), "unknown key `polcy`; did you mean `policy`?"),
        (json!({"faek": settings}), "unknown key `faek`; did you mean `fake`?"),
        (json!({}), "exactly one of: fake"),
        (json!({"fake": {"palce": 1}}), "fake: palce: unknown key `palce`; did you mean `place`?"),
        (
            json!({"fake": settings, "policy": {"denny": []}}),
            "policy.denny: unknown key `denny`; did you mean `deny`?",
        ),
        (json!({"fake": settings, "limits": {"timeout": 1}}), "did you mean `timeout_ms`?"),
        (json!({"fake": settings, "limits": "hunter2"}), "found string"),
        (json!({"fake": settings, "auth": {"strategy": "none"}}), "no auth strategy `none`"),
    ] {
        let builder = Hub::builder().factories([Fake::new().factory()]);
        let error =
            parse_settings::<Connection>(&connection).and_then(|it| builder.add("s", it).build());
        let message = error.unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
    }
    let twice = Hub::builder().add("s", Fake::new()).add("s", Fake::new());
    assert_eq!(kind(twice.build()), ErrorKind::Config);
}
