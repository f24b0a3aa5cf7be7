use std::time::Duration;

use connectors_core::*;
use futures_util::future::join_all;
use serde_json::json;
use tokio::time::Instant;

use crate::fake::*;

fn lost() -> Error {
    Error::new(ErrorKind::Unavailable, "connection reset")
}

/// The result, and how many requests it took.
async fn after(failures: Vec<Error>, tool: &str) -> (Result<Outcome>, usize) {
    let fake = Fake::new();
    fake.upstream().script.extend(failures.into_iter().map(Err));
    let (_, tools) = fake.open_with(Limits::default()).await;
    (call(&tools, tool, json!({})).await, fake.calls())
}

#[tokio::test(start_paused = true)]
async fn only_what_is_safe_to_repeat_is_retried() {
    let summary =
        |(result, requests): (Result<Outcome>, _)| (result.err().map(|it| it.kind()), requests);
    assert_eq!(summary(after(vec![lost(); 2], "get").await), (None, 3));
    assert_eq!(summary(after(vec![lost(); 3], "get").await), (Some(ErrorKind::Unavailable), 3));
    assert_eq!(summary(after(vec![lost().before_running()], "put").await), (None, 2));
    assert_eq!(summary(after(vec![lost()], "put").await), (Some(ErrorKind::OutcomeUnknown), 1));
    let wrong = lost().with_kind(ErrorKind::Upstream);
    assert_eq!(summary(after(vec![wrong], "get").await), (Some(ErrorKind::Upstream), 1));
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_honoured_within_the_deadline_and_else_returned() {
    let busy = |seconds| {
        Error::new(ErrorKind::RateLimited, "429")
            .before_running()
            .with_retry_after(Duration::from_secs(seconds))
    };
    let start = Instant::now();
    sent(after(vec![busy(30)], "put").await.0);
    assert_eq!(start.elapsed().as_secs(), 30);
    for seconds in [61, u64::MAX / 1000] {
        let (result, requests) = after(vec![busy(seconds)], "put").await;
        assert_eq!(
            (result.unwrap_err().retry_after(), requests),
            (Some(Duration::from_secs(seconds)), 1)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_failing_source_uses_up_its_retry_budget() {
    let fake = Fake::new();
    fake.upstream().script.extend(vec![Err(lost()); 300]);
    let (_, tools) = fake.open_with(Limits::default()).await;
    for _ in 0..100 {
        call(&tools, "get", json!({})).await.unwrap_err();
    }
    assert_eq!(fake.calls(), 120);
}

#[tokio::test(start_paused = true)]
async fn a_call_ends_at_its_deadline() {
    let fake = Fake::new();
    fake.upstream().call_time = Duration::from_secs(3600);
    let (_, tools) = fake.open_with(Limits::with_timeout(Duration::from_secs(2))).await;
    for (tool, expected) in [("get", ErrorKind::Timeout), ("put", ErrorKind::OutcomeUnknown)] {
        let start = Instant::now();
        let error = call(&tools, tool, json!({})).await.unwrap_err();
        assert_eq!((error.kind(), start.elapsed().as_secs()), (expected, 2));
        assert!(error.message().contains("limits.timeout_ms"));
    }
}

#[tokio::test(start_paused = true)]
async fn one_tenants_queue_is_bounded_and_stalls_no_other() {
    let fake = Fake::new();
    fake.upstream().call_time = Duration::from_secs(10);
    let mut limits = Limits::default();
    (limits.max_concurrent_calls, limits.max_queued_calls) = (2, 3);
    let (hub, tools) = fake.open_with(limits).await;
    let other = hub.toolset(Caller::new("other", "a", "u")).await.unwrap();
    let start = Instant::now();
    let flood = join_all((0..9).map(|_| call(&tools, "get", json!({}))));
    let bystander =
        async { (call(&other, "get", json!({})).await.is_ok(), start.elapsed().as_secs()) };
    let (results, bystander) = tokio::join!(flood, bystander);
    assert_eq!(bystander, (true, 10));
    let refused = results.into_iter().filter_map(Result::err).map(|error| error.kind());
    assert_eq!(refused.collect::<Vec<_>>(), [ErrorKind::RateLimited; 4]);
    assert_eq!(start.elapsed().as_secs(), 30);
}

#[test]
fn a_limit_out_of_range_is_refused() {
    for timeout in [Duration::ZERO, Duration::MAX] {
        let connection = Connection::new(Fake::new()).with_limits(Limits::with_timeout(timeout));
        assert!(
            Hub::builder()
                .add("s", connection)
                .build()
                .unwrap_err()
                .message()
                .contains("timeout_ms")
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_queued_call_does_not_outlast_a_switch_or_a_shutdown() {
    for by_switch in [true, false] {
        let fake = Fake::new();
        fake.upstream().call_time = Duration::from_secs(10);
        let mut limits = Limits::default();
        limits.max_concurrent_calls = 1;
        let (hub, tools) = fake.open_with(limits).await;
        let stop = async {
            match by_switch {
                true => hub.switch_all(&Caller::local(), "s", false).await.unwrap(),
                false => hub.shutdown().await,
            }
        };
        let (_, queued, ()) = tokio::join!(biased; call(&tools, "get", json!({})), call(&tools, "put", json!({})), stop);
        assert!(queued.unwrap_err().never_ran());
        assert_eq!(fake.calls(), 1);
    }
}

struct Hangs;

#[async_trait]
impl policy::Policy for Hangs {
    async fn judge(&self, _: &policy::Proposal<'_>) -> Result<policy::Verdict> {
        std::future::pending().await
    }
}

#[tokio::test(start_paused = true)]
async fn a_hook_that_hangs_has_a_deadline() {
    let (_, tools) = open(Hub::builder().add("s", Fake::new()).policy(Hangs)).await;
    let error = call(&tools, "get", json!({})).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Timeout && error.never_ran());
}
