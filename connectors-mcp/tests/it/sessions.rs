//! Opening a session: revisions, fallbacks and the contract of a kind.

use std::time::Duration;

use connectors_core::testing::ConnectorContract;
use connectors_core::{Caller, Connection, Context, ErrorKind, Result, async_trait};
use connectors_mcp::{CustomTransport, Mcp, Pipe, Revision};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use crate::support::*;

#[tokio::test]
async fn every_transport_meets_the_contract() {
    for (wire, revision) in WAYS {
        ConnectorContract::new(
            Fake::new(revision).serve(wire).await,
            "echo",
            json!({"text": "hi"}),
        )
        .network(loopback())
        .invalid(json!({"text": 1}))
        .check()
        .await;
    }
}

#[tokio::test]
async fn every_revision_is_found_on_every_transport() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", OLD, NEW] {
        for (wire, _) in WAYS.into_iter().filter(|(_, era)| (*era == NEW) == (revision == NEW)) {
            let mut connection = Connection::new(Fake::new(revision).serve(wire).await);
            connection.source_instructions = true;
            let client = Client::new(connection).await;
            client.assert_healthy().await;
            assert_has(client.tools.instructions(), "Be brief.");

            client.hub.shutdown().await;
            let trace = json!(client.hub.check(&Caller::local()).await[0].trace);
            assert_has(&trace, &format!("fake 1.0 answered with protocol revision {revision}"));
            assert_has(&trace, "page 1 lists 2 tools");
            assert_eq!(trace.to_string().contains("HTTP+SSE"), wire == Wire::Sse);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_the_probe_upsets_gets_the_handshake_from_then_on() {
    let reactions: [fn(&Value) -> Vec<Value>; 6] = [
        |_| vec![HANG_UP],
        |_| Vec::new(),
        |request| vec![reply(request, json!({}))],
        |request| vec![reply(request, json!({"supportedVersions": [OLD]}))],
        |_| vec![refusal(&json!({}), -32600, "Invalid request")],
        |request| {
            let mut refusal = refusal(request, -32022, "Unsupported protocol version");
            refusal["error"]["data"] = json!({"supported": [OLD]});
            vec![refusal]
        },
    ];
    for reaction in reactions {
        let fake = Fake::new(OLD).on("server/discover", reaction).on("work", |_| vec![HANG_UP]);
        let client =
            Client::limited(fake.serve(Wire::Pipe).await, |limits| limits.timeout_ms = 2000).await;
        client.assert_healthy().await;
        client.work().await.unwrap_err();
        client.assert_healthy().await;
        assert_eq!((fake.count("server/discover"), fake.count("initialize")), (1, 2));
    }
}

#[tokio::test]
async fn a_fixed_revision_is_the_only_one_spoken() {
    let fake = Fake::new("2025-06-18");
    Client::new(fake.serve(Wire::Pipe).await.revision(Revision::V2025_06_18))
        .await
        .assert_healthy()
        .await;
    assert_eq!(fake.seen("initialize")[0]["params"]["protocolVersion"], "2025-06-18");
    assert_eq!(fake.count("server/discover"), 0);

    let client = Client::new(fake.serve(Wire::Pipe).await.revision(Revision::V2025_11_25)).await;
    assert_has(client.problems(), "we offer [2025-11-25], the server [2025-06-18]");
    let client = Client::new(fake.serve(Wire::Pipe).await.revision(Revision::V2026_07_28)).await;
    assert_has(client.problems(), "Method not found");
    assert_eq!(fake.count("initialize"), 2);
}

#[tokio::test]
async fn an_unknown_revision_is_named() {
    assert_has(
        Client::new(Fake::new("1999-01-01").serve(Wire::Pipe).await).await.problems(),
        "[1999-01-01]",
    );
}

#[tokio::test]
async fn concurrent_calls_share_one_start_up_and_its_failure() {
    let fake = Fake::new(NEW).on("work", |_| vec![HANG_UP]);
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    client.work().await.unwrap_err();
    join_all((0..10).map(|_| client.assert_healthy())).await;
    assert_eq!((fake.count("opened"), fake.count("tools/list")), (2, 2));

    client.work().await.unwrap_err();
    fake.on("tools/list", |request| vec![refusal(request, -32603, "no database")]);
    for result in join_all((0..10).map(|_| client.work())).await {
        assert_fails(result, ErrorKind::Upstream, "no database");
    }
    assert_eq!(fake.count("opened"), 3);
}

#[tokio::test]
async fn a_new_sessions_tools_are_compared_before_any_call() {
    let fake = Fake::new(OLD);
    let client = Client::new(fake.serve(Wire::Json).await).await;
    fake.forget();
    fake.tools.lock()[1]["description"] = "Changed during the restart.".into();
    assert!(client.work().await.is_err());
    assert_eq!((fake.count("initialize"), fake.count("work")), (2, 0));
}

/// Stops reading for a while after each call of `work`.
#[derive(Debug)]
struct Dozing(Fake);

#[async_trait]
impl CustomTransport for Dozing {
    async fn open(&self, _: &Context) -> Result<Pipe> {
        let ((writer, gate), (mut relay, input)) = (tokio::io::duplex(1), tokio::io::duplex(1024));
        let (output, reader) = tokio::io::duplex(1024);
        tokio::spawn(self.0.clone().speak(input, output));
        tokio::spawn(async move {
            let mut lines = BufReader::new(gate).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                relay.write_all(format!("{line}\n").as_bytes()).await.unwrap();
                if line.contains("\"work\"") {
                    tokio::time::sleep(Duration::from_secs(10)).await;
                }
            }
        });
        Ok(Pipe::new(reader, writer))
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_times_out_unsent_never_runs() {
    let fake = Fake::new(OLD);
    let client = Client::limited(Mcp::custom("dozing", Dozing(fake.clone())), |limits| {
        limits.timeout_ms = 1000
    })
    .await;
    client.work().await.unwrap();
    // The first of these has begun to go out, so it must go whole.
    for text in ["begun", "unsent"] {
        assert_fails(
            client.call("echo", json!({"text": text})).await,
            ErrorKind::Timeout,
            "timed out",
        );
    }
    tokio::time::sleep(Duration::from_secs(10)).await;
    client.assert_healthy().await;
    let texts =
        fake.seen("echo").into_iter().map(|mut call| call["params"]["arguments"]["text"].take());
    assert_eq!(Vec::from_iter(texts), ["begun", "hi"]);
}

/// Takes 20 seconds to start, every time.
#[derive(Debug)]
struct Slow(Fake);

#[async_trait]
impl CustomTransport for Slow {
    async fn open(&self, _: &Context) -> Result<Pipe> {
        let ((ours, theirs), fake) = (tokio::io::duplex(4096), self.0.clone());
        tokio::spawn(async move {
            tokio::time::sleep(Duration::from_secs(20)).await;
            let (input, output) = tokio::io::split(theirs);
            fake.speak(input, output).await;
        });
        Ok(Pipe::duplex(ours))
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_is_slow_to_start_is_started_once() {
    for revision in [OLD, NEW] {
        let fake = Fake::new(revision);
        Client::new(Mcp::custom("slow", Slow(fake.clone()))).await.assert_healthy().await;
        assert_eq!(fake.count("opened"), 1);
        assert_eq!(fake.count("notifications/initialized"), usize::from(revision == OLD));
    }
}

#[tokio::test(start_paused = true)]
async fn the_probe_may_be_answered_after_the_handshake_is_refused() {
    let fake = Fake::new(NEW).on("server/discover", |_| Vec::new());
    let probes = fake.clone();
    fake.on("initialize", move |request| {
        let hello = json!({"supportedVersions": [NEW]});
        vec![refusal(request, -32601, "no"), reply(&probes.seen("server/discover")[0], hello)]
    });
    Client::new(fake.serve(Wire::Pipe).await).await.assert_healthy().await;
}

#[tokio::test(start_paused = true)]
async fn a_refused_handshake_is_reported_though_the_probe_is_never_answered() {
    let fake = Fake::new(OLD)
        .on("server/discover", |_| Vec::new())
        .on("initialize", |request| vec![refusal(request, -32603, "no licence")]);
    assert_has(Client::new(fake.serve(Wire::Pipe).await).await.problems(), "no licence");
}

/// Hangs up when a call of `work` is written but for its newline, and then runs it all the same.
#[derive(Debug)]
struct Hasty(Fake);

#[async_trait]
impl CustomTransport for Hasty {
    async fn open(&self, _: &Context) -> Result<Pipe> {
        let ((writer, mut gate), (mut relay, input)) =
            (tokio::io::duplex(1), tokio::io::duplex(1024));
        let ((output, mut replies), (mut back, reader)) =
            (tokio::io::duplex(1024), tokio::io::duplex(1024));
        tokio::spawn(self.0.clone().speak(input, output));
        tokio::spawn(async move {
            let until_work = async {
                let mut read = String::new();
                while let Ok(byte) = gate.read_u8().await {
                    relay.write_u8(byte).await.unwrap();
                    read.push(byte.into());
                    let open = read.matches('{').count() - read.matches('}').count();
                    if read.contains("\"work\"") && open == 1 {
                        break;
                    }
                }
                tokio::time::sleep(Duration::from_millis(1)).await;
            };
            tokio::select! {
                () = until_work => {}
                _ = tokio::io::copy(&mut replies, &mut back) => {}
            }
            drop(back);
            tokio::time::sleep(Duration::from_secs(1)).await;
            tokio::io::copy(&mut gate, &mut relay).await.ok();
        });
        Ok(Pipe::new(reader, writer))
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_that_lacks_only_its_newline_is_not_sent_again() {
    let fake = Fake::new(OLD);
    let result = Client::new(Mcp::custom("hasty", Hasty(fake.clone()))).await.work().await;
    tokio::time::sleep(Duration::from_secs(5)).await;
    assert_eq!(fake.count("work"), 1);
    assert_fails(result, ErrorKind::OutcomeUnknown, "closed the connection");
}

#[tokio::test]
async fn a_request_too_long_to_echo_gets_no_answer() {
    let long = "x".repeat(100_000);
    let fake = Fake::new(OLD).on("work", move |request| {
        let ask = |id: &str, method: &str| json!({"jsonrpc": "2.0", "id": id, "method": method});
        vec![ask(&long, "ping"), ask("a", &long), ask("b", "ping"), reply(request, text("done"))]
    });
    let client = Client::new(fake.serve(Wire::Pipe).await).await;
    client.work().await.unwrap();
    fake.sees("answer").await;
    client.assert_healthy().await;
    assert_eq!(fake.count("answer"), 1);
}
