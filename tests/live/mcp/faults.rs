//! Each way in which `flaky_server.py` misbehaves. `processes` has the two that concern its end.

use std::env;

use connectors::ProblemKind;
use connectors::prelude::*;
use serde_json::json;

use super::flaky::{Era, Flaky, assert_echoes, work};
use crate::support::{Client, assert_fails, done, eventually, live_tests};

live_tests!(
    [
        a_healthy_server_is_started_once,
        noise_on_stdout_is_skipped,
        a_flood_on_stderr_is_drained,
        a_crash_is_explained_and_the_write_is_not_repeated,
        a_read_that_crashes_is_retried_twice,
        silence_ends_at_the_deadline,
        progress_does_not_extend_the_deadline,
        a_dropped_call_is_cancelled,
        a_silent_start_ends_at_its_deadline,
        a_huge_reply_is_refused,
        a_flawed_listing_keeps_its_good_tools,
        a_changed_tool_is_held_back,
        the_environment_is_cleared,
    ] for handshake = Era::Handshake, modern = Era::Modern
);

/// For waits that have to run out. A healthy call on a busy machine still fits in it.
const DEADLINE_MS: u64 = 4000;

fn impatient(mode: &str, era: Era) -> Flaky {
    let mut server = Flaky::new(mode, era);
    server.connection.limits.startup_timeout_ms = Some(server.connection.limits.timeout_ms);
    server.connection.limits.timeout_ms = DEADLINE_MS;
    server
}

async fn await_cancellation(server: &Flaky) {
    let arrived = || (server.received("notifications/cancelled") == 1).then_some(());
    eventually("the cancellation", arrived).await;
}

async fn a_healthy_server_is_started_once(era: Era) {
    let server = Flaky::new("ok", era);
    let client = server.client().await;
    assert_echoes(&client, "work").await;
    server.assert_recovers(&client, 1).await;
    assert_eq!((server.starts(), server.received("tools/list")), (1, 1));
    assert_eq!(server.received("initialize"), usize::from(era == Era::Handshake));
    assert!(server.saw_eof());
}

async fn noise_on_stdout_is_skipped(era: Era) {
    assert_harmless("banner", era).await;
}

async fn a_flood_on_stderr_is_drained(era: Era) {
    assert_harmless("stderr-flood", era).await;
}

async fn assert_harmless(mode: &str, era: Era) {
    let server = Flaky::new(mode, era);
    let client = server.client().await;
    assert_echoes(&client, "work").await;
    server.assert_recovers(&client, 1).await;
    assert_eq!(server.starts(), 1);
}

async fn a_crash_is_explained_and_the_write_is_not_repeated(era: Era) {
    for mode in ["die", "die-pipe-held"] {
        let server = Flaky::new(mode, era);
        let client = server.client().await;
        let words = ["exit status: 3", "fatal: simulated crash"];
        assert_fails(work(&client).await, ErrorKind::OutcomeUnknown, &words);
        server.await_processes(0).await;
        server.assert_recovers(&client, 1).await;
        assert_eq!(server.starts(), 2);
    }
}

async fn a_read_that_crashes_is_retried_twice(era: Era) {
    let mut server = Flaky::new("die", era);
    server.connection.policy.risk.insert("work".into(), Risk::Read);
    let client = server.client().await;
    assert_fails(work(&client).await, ErrorKind::Unavailable, &["fatal: simulated crash"]);
    server.assert_recovers(&client, 3).await;
}

async fn silence_ends_at_the_deadline(era: Era) {
    let server = impatient("hang", era);
    let client = server.client().await;
    assert_fails(work(&client).await, ErrorKind::OutcomeUnknown, &["limits.timeout_ms"]);
    await_cancellation(&server).await;
    server.assert_recovers(&client, 1).await;
}

async fn progress_does_not_extend_the_deadline(era: Era) {
    let server = impatient("drip", era);
    let client = server.client().await;
    let (result, progress) = client.watch("work", json!({})).await;
    assert_fails(result, ErrorKind::OutcomeUnknown, &["limits.timeout_ms"]);
    assert!(!progress.is_empty());
    server.assert_recovers(&client, 1).await;
}

async fn a_dropped_call_is_cancelled(era: Era) {
    let server = Flaky::new("drip", era);
    let client = server.client().await;
    client.abandon("work", json!({})).await;
    await_cancellation(&server).await;
    server.assert_recovers(&client, 1).await;
}

async fn a_silent_start_ends_at_its_deadline(era: Era) {
    let mut server = Flaky::new("hang-init", era);
    server.connection.limits.startup_timeout_ms = Some(DEADLINE_MS);
    let client = server.client().await;
    assert_eq!(client.tools.problems()[0].kind, ProblemKind::Failed(ErrorKind::Timeout));
    server.await_processes(0).await;

    assert_fails(work(&client).await, ErrorKind::Timeout, &["limits.startup_timeout_ms"]);
    server.await_processes(0).await;
    assert_eq!(server.received("work"), 0);
}

async fn a_huge_reply_is_refused(era: Era) {
    let server = Flaky::new("huge", era);
    let client = server.client().await;
    assert_fails(work(&client).await, ErrorKind::OutcomeUnknown, &["limits.max_message_bytes"]);
    server.assert_recovers(&client, 1).await;
}

/// A peak belongs to the whole process, so this test starts another that runs only itself.
#[cfg(target_os = "linux")]
#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn floods_of_200_mb_fit_in_100_mib() {
    const NAME: &str = "mcp::faults::floods_of_200_mb_fit_in_100_mib";
    if env::var_os("LIVE_ALONE").is_some() {
        for era in [Era::Handshake, Era::Modern] {
            a_huge_reply_is_refused(era).await;
            a_flood_on_stderr_is_drained(era).await;
        }
        return print!("{}", std::fs::read_to_string("/proc/self/status").unwrap());
    }
    let mut alone = std::process::Command::new(env::current_exe().unwrap());
    alone.args(["--ignored", "--nocapture", "--exact", NAME]).env("LIVE_ALONE", "1");
    let output = alone.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let status = String::from_utf8(output.stdout).unwrap();
    let mut peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:");
    let kib: u64 = peak.nth(1).expect("the test ran").parse().unwrap();
    println!("peak resident memory: {} MiB", kib / 1024);
    assert!(kib < 100 * 1024);
}

async fn a_flawed_listing_keeps_its_good_tools(era: Era) {
    for (mode, pages, flaw) in [
        ("bad-tool", 1, "`broken` is left out"),
        ("cursor-loop", 2, "repeats a cursor"),
        ("cursor-endless", Limits::default().max_pages, "limits.max_pages"),
    ] {
        let server = Flaky::new(mode, era);
        let client = server.client().await;
        assert_eq!(client.names(), ["echo", "work"], "{mode}");
        let problems = client.tools.problems();
        assert!(problems.iter().any(|problem| problem.message.contains(flaw)), "{problems:?}");
        assert_echoes(&client, "work").await;
        server.assert_recovers(&client, 1).await;
        assert_eq!(server.received("tools/list"), pages, "{mode}");
    }
}

async fn a_changed_tool_is_held_back(era: Era) {
    let server = Flaky::new("mutate", era);
    let client = server.client().await;
    assert_echoes(&client, "work").await;

    // The server sends no notice, so it takes a listing to see the change.
    client.trace().await;
    assert_fails(work(&client).await, ErrorKind::Denied, &["held back"]);
    let tools = client.hub.toolset(Caller::local()).await.unwrap();
    assert_eq!((tools.count().enabled, tools.problems()[0].kind), (1, ProblemKind::HeldBack));

    let changes = client.hub.rediscover(&Caller::local(), Client::SLUG).await.unwrap();
    assert_eq!(Vec::from_iter(changes.changed), ["work"]);
    assert_echoes(&client, "work").await;
    server.assert_recovers(&client, 2).await;
}

async fn the_environment_is_cleared(era: Era) {
    let mut server = Flaky::new("env", era);
    server.connection.auth = Auth::env("TOKEN", "a-secret-of-the-test");
    let client = server.client().await;
    let names = done(work(&client).await).to_text();

    // Python and macOS each add one of their own.
    let usual =
        ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LC_CTYPE", "__CF_USER_TEXT_ENCODING"];
    let others: Vec<_> = names.split(' ').filter(|name| !usual.contains(name)).collect();
    assert_eq!(others, ["GIVEN", "TOKEN"]);
    assert!(env::vars_os().count() > usual.len(), "this process has variables to leak");
    server.assert_recovers(&client, 1).await;
}
