//! Calls that the server runs as tasks.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::StatusCode;
use connectors_core::{Answer, Caller, ErrorKind, Outcome, Output, ToolCall};
use serde_json::{Value, json};

use crate::questions::form;
use crate::support::*;

fn task(status: &str) -> Value {
    json!({"taskId": "t1", "status": status, "pollInterval": 10, "pollIntervalMs": 10})
}

/// A server whose `work` is a task that comes to `end` at the second poll.
fn server(revision: &'static str, end: Value) -> Fake {
    let (fake, polls) = (Fake::new(revision), AtomicUsize::new(0));
    let mut started = task("working");
    if revision == NEW {
        started["resultType"] = "task".into();
    } else {
        fake.tools.lock()[1]["execution"] = json!({"taskSupport": "required"});
        started = json!({"task": started});
    }
    fake.answers("work", started).answers("tasks/cancel", json!({})).on(
        "tasks/get",
        move |request| {
            let is_first = polls.fetch_add(1, Ordering::SeqCst) == 0;
            vec![reply(request, if is_first { task("working") } else { end.clone() })]
        },
    )
}

fn ending(status: &str, field: &str, value: Value) -> Value {
    let mut state = task(status);
    state[field] = value;
    state
}

#[tokio::test]
async fn a_task_is_polled_to_its_result() {
    for (wire, revision) in WAYS {
        let fake = match revision {
            NEW => server(NEW, ending("completed", "result", text("done"))),
            _ => server(OLD, task("completed")).answers("tasks/result", text("done")),
        };
        let client = Client::new(fake.serve(wire).await).await;
        assert_eq!(client.work().await.unwrap().to_text(), "done");
        client.assert_healthy().await;
        client.hub.shutdown().await;

        assert_eq!((fake.count("tasks/get"), fake.count("tasks/cancel")), (2, 0));
        assert_eq!(fake.seen("work")[0]["params"]["task"].is_object(), revision == OLD);
        assert!(fake.seen("echo")[0]["params"]["task"].is_null());
    }
}

#[tokio::test]
async fn a_task_that_ends_badly_says_how() {
    let work = async |end| Client::new(server(NEW, end).serve(Wire::Pipe).await).await.work().await;
    let failed = work(ending("failed", "error", json!({"code": -32603, "message": "disk full"})))
        .await
        .unwrap();
    assert_eq!((failed.is_error, failed.to_text().as_str()), (true, "disk full (error -32603)"));
    assert_has(
        work(ending("cancelled", "statusMessage", json!("too slow"))).await.unwrap_err(),
        "too slow",
    );
    assert_has(work(task("input_required")).await.unwrap_err(), "asks for input");
}

#[tokio::test]
async fn a_task_s_question_is_answered_on_a_new_session() {
    let asks = json!({"q": {"method": "elicitation/create", "params": form("Who?")}});
    let asking = ending("input_required", "inputRequests", asks);
    let fake = server(NEW, asking.clone()).answers("tasks/update", json!({}));
    let Client { hub, tools } = Client::new(fake.serve(Wire::Json).await).await;
    let asked = tools.call(ToolCall::new("s__work", json!({}))).await.unwrap();
    let Outcome::NeedsInput(question) = asked else { panic!("{asked:?}") };
    hub.shutdown().await;

    // The first poll after the answer still lists the question.
    let polls = AtomicUsize::new(0);
    fake.on("tasks/get", move |request| match polls.fetch_add(1, Ordering::SeqCst) {
        0 => vec![reply(request, asking.clone())],
        _ => vec![reply(request, ending("completed", "result", text("done")))],
    });
    hub.answer(&Caller::local(), &question.id, Answer::Decline).await.unwrap();
    assert_eq!(Output::from(hub.resume(Caller::local(), &question.id).await).to_text(), "done");
    let update = &fake.seen("tasks/update")[0];
    assert_eq!(update["params"]["inputResponses"], json!({"q": {"action": "decline"}}));
    assert_eq!(update["headers"]["mcp-name"], "t1");
    assert_eq!((fake.count("work"), fake.count("tasks/cancel")), (1, 0));
}

#[tokio::test]
async fn a_dropped_call_cancels_its_task() {
    for (wire, revision) in WAYS {
        let fake = server(revision, task("working"));
        let client = Client::new(fake.serve(wire).await).await;
        tokio::select! {
            result = client.work() => panic!("{result:?}"),
            _ = fake.sees("tasks/get") => {}
        }
        client.hub.shutdown().await;
        assert_eq!(fake.seen("tasks/cancel")[0]["params"]["taskId"], "t1");
    }
}

#[tokio::test]
async fn a_refused_poll_is_repeated_and_the_call_is_not() {
    let fake = server(NEW, ending("completed", "result", text("done")));
    let client =
        Client::new(fake.once("tasks/get", StatusCode::TOO_MANY_REQUESTS).serve(Wire::Json).await)
            .await;
    assert_eq!(client.work().await.unwrap().to_text(), "done");
    assert_eq!(fake.seen("tasks/get")[0]["headers"]["mcp-name"], "t1");

    let fake = server(OLD, task("working")).once("tasks/get", StatusCode::NOT_FOUND);
    let client = Client::new(fake.serve(Wire::Json).await).await;
    assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "forgotten the session");
    assert_eq!(fake.count("work"), 1);
}
