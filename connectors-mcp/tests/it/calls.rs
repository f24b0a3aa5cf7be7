//! What a call sends and gives back, on every transport.

use std::sync::Arc;

use connectors_core::{ErrorKind, ToolCall};
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn every_kind_of_content_comes_through() {
    let result = json!({
        "content": [
            {"type": "text", "text": "hi", "annotations": {"priority": 0.1}},
            {"type": "image", "data": "AA==", "mimeType": "image/png"},
            {"type": "audio", "data": "AA==", "mimeType": "audio/wav"},
            {"type": "resource", "resource": {"uri": "file:///a", "blob": "AA=="}},
            {"type": "resource_link", "uri": "file:///b", "name": "b"},
            {"type": "hologram", "depth": 3},
        ],
        "structuredContent": {"count": 6},
        "isError": false,
    });
    for (wire, revision) in WAYS {
        let client =
            Client::new(Fake::new(revision).answers("work", result.clone()).serve(wire).await)
                .await;
        assert_eq!(json!(client.work().await.unwrap()), result, "{wire:?} {revision}");
    }
}

#[tokio::test]
async fn large_integers_stay_exact() {
    let arguments = json!({"odd": 9_007_199_254_740_993_u64, "most": u64::MAX, "least": i64::MIN});
    for (wire, revision) in WAYS {
        let client = Client::new(Fake::new(revision).serve(wire).await).await;
        let output = client.call("echo", arguments.clone()).await.unwrap();
        assert_eq!(output.structured.as_ref(), Some(&arguments));
    }
}

#[tokio::test]
async fn concurrent_calls_get_their_own_replies() {
    for (wire, revision) in WAYS {
        let client = Client::new(Fake::new(revision).serve(wire).await).await;
        let texts = Vec::from_iter((0..12).map(|n| n.to_string().repeat(500)));
        let outputs =
            join_all(texts.iter().map(|text| client.call("echo", json!({"text": text})))).await;
        assert_eq!(
            Vec::from_iter(outputs.into_iter().map(|output| output.unwrap().to_text())),
            texts
        );
    }
}

#[tokio::test]
async fn a_tools_own_error_is_a_result_and_runs_once() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision)
            .answers(
                "work",
                json!({"content": [{"type": "text", "text": "no order 7"}], "isError": true}),
            )
            .on("echo", |request| vec![refusal(request, -32000, "Connection closed")]);
        let client = Client::new(fake.serve(wire).await).await;
        for (tool, words) in [("work", "no order 7"), ("echo", "Connection closed (error -32000)")]
        {
            let output = client.call(tool, json!({})).await.unwrap();
            assert_eq!(
                (output.is_error, output.to_text().as_str(), fake.count(tool)),
                (true, words, 1)
            );
        }
        assert_eq!(fake.count("tools/list"), 1);
    }
}

#[tokio::test]
async fn sloppy_replies_are_read() {
    let fake = Fake::new(OLD).on("work", |request| {
        let mut reply =
            reply(request, json!({"content": null, "isError": null, "structuredContent": [1]}));
        reply["id"] = request["id"].to_string().into();
        vec!["Loading...\n".into(), json!({"level": "info"}), "50% {".into(), reply]
    });
    for wire in [Wire::Pipe, Wire::Stream, Wire::Sse] {
        let client = Client::new(fake.serve(wire).await).await;
        assert_eq!(client.work().await.unwrap().structured, Some(json!([1])));
    }
}

#[tokio::test]
async fn an_error_without_an_id_fails_no_call_on_a_shared_stream() {
    let fake = Fake::new(OLD).on("work", |request| {
        vec![refusal(&json!({}), -32601, "about some notice"), reply(request, text("done"))]
    });
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    assert_eq!(client.work().await.unwrap().to_text(), "done");
}

#[tokio::test]
async fn a_reply_that_cannot_be_read_fails_at_once() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision).on("work", |request| {
            vec![
                format!(
                    "{{\"jsonrpc\":\"2.0\",\"id\":{},\"result\":{{\"n\":NaN}}}}\n",
                    request["id"]
                )
                .into(),
            ]
        });
        let client = Client::new(fake.serve(wire).await).await;
        assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "cannot be read");
        client.assert_healthy().await;
    }
}

#[tokio::test]
async fn a_reply_past_the_limit_is_refused_by_name() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision).answers("work", text(&"x".repeat(20_000)));
        let client =
            Client::limited(fake.serve(wire).await, |limits| limits.max_message_bytes = 2000).await;
        assert_has(client.work().await.unwrap_err(), "2000 (limits.max_message_bytes)");
        client.assert_healthy().await;
        // Only on HTTP+SSE does the reply take the session with it.
        assert_eq!(fake.count("tools/list"), if wire == Wire::Sse { 2 } else { 1 });
    }
}

#[tokio::test]
async fn progress_arrives_in_order_before_the_result() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision).on("work", |request| {
            let token = &request["params"]["_meta"]["progressToken"];
            let step = |token, n| {
                notice(
                    "notifications/progress",
                    json!({"progressToken": token, "progress": n, "total": 2, "message": "on it"}),
                )
            };
            let other = json!(999);
            vec![step(token, 1), step(&other, 9), step(token, 2), reply(request, text("done"))]
        });
        let client = Client::new(fake.serve(wire).await).await;
        let reports = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&reports);
        let call = ToolCall::new("s__work", json!({}))
            .on_progress(move |it| sink.lock().push((it.done, it.total, it.message)));
        client.run(call).await.unwrap();
        assert_eq!(*reports.lock(), [1.0, 2.0].map(|done| (done, Some(2.0), Some("on it".into()))));
    }
}

#[tokio::test]
async fn a_dropped_call_is_cancelled_at_the_server() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision).on("work", |_| Vec::new());
        let client = Client::new(fake.serve(wire).await).await;
        let request = tokio::select! {
            result = client.work() => panic!("{result:?}"),
            request = fake.sees("work") => request,
        };
        if wire == Wire::Pipe || revision == OLD {
            assert_eq!(
                fake.sees("notifications/cancelled").await["params"]["requestId"],
                request["id"]
            );
        }
        if wire != Wire::Pipe {
            eventually("only the stream of notices is open", async || fake.open_streams() == 1)
                .await;
        }
        client.assert_healthy().await;
    }
}

#[tokio::test]
async fn a_shutdown_right_after_a_timeout_still_cancels() {
    for wire in [Wire::Pipe, Wire::Json, Wire::Sse] {
        let fake = Fake::new(OLD).on("work", |_| Vec::new());
        let client = Client::limited(fake.serve(wire).await, |limits| {
            (limits.timeout_ms, limits.startup_timeout_ms) = (300, Some(30_000));
        })
        .await;
        assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "timed out");
        client.hub.shutdown().await;
        fake.sees("notifications/cancelled").await;
    }
}

#[tokio::test]
async fn a_write_cut_off_is_not_sent_again() {
    for (wire, revision) in WAYS {
        let fake = Fake::new(revision).on("work", |_| vec![HANG_UP]);
        let client = Client::new(fake.serve(wire).await).await;
        assert_fails(client.work().await, ErrorKind::OutcomeUnknown, "the server closed");
        client.assert_healthy().await;
        assert_eq!(fake.count("work"), 1);
    }
}

#[tokio::test]
async fn pings_are_answered_and_other_requests_refused() {
    for wire in [Wire::Pipe, Wire::Stream, Wire::Sse] {
        let fake = Fake::new(OLD).on("work", |request| {
            let ask =
                |method| json!({"jsonrpc": "2.0", "id": method, "method": method, "params": {}});
            vec![ask("ping"), ask("roots/list"), reply(request, text("done"))]
        });
        let client = Client::new(fake.serve(wire).await).await;
        client.work().await.unwrap();
        eventually("both are answered", async || fake.count("answer") == 2).await;
        let answer =
            |id: &str| fake.seen("answer").into_iter().find(|answer| answer["id"] == id).unwrap();
        assert_eq!(answer("ping")["result"], json!({}));
        assert_eq!(answer("roots/list")["error"]["code"], -32601);
    }
}

#[tokio::test(start_paused = true)]
async fn rounds_without_questions_are_repeated_within_a_bound() {
    let fake =
        Fake::new(NEW).on("work", |request| match request["params"]["requestState"].as_str() {
            Some("second") => vec![reply(request, text("done"))],
            _ => vec![reply(
                request,
                json!({"resultType": "input_required", "requestState": "second"}),
            )],
        });
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    assert_eq!(client.work().await.unwrap().to_text(), "done");

    fake.answers("echo", json!({"resultType": "input_required", "requestState": "again"}));
    assert_fails(client.call("echo", json!({})).await, ErrorKind::Upstream, "in 10 rounds");

    let asks = json!({"name": {"method": "roots/list"}});
    fake.answers(
        "echo",
        json!({"resultType": "input_required", "requestState": "s", "inputRequests": asks}),
    );
    assert_fails(client.call("echo", json!({})).await, ErrorKind::Upstream, "asks for input");
    assert_eq!(fake.count("echo"), 11);
}
