//! However a session ends, its whole process group ends: after a polite exit, and in spite of a refusal.

use connectors::prelude::*;

use super::flaky::{Era, Flaky, assert_echoes, work};
use crate::support::{Client, assert_fails, eventually, live_tests};

live_tests!(
    [on_shutdown, on_end_job, after_idle_time, when_the_last_hub_is_dropped] for
    grandchild = Flaky::new("grandchild", Era::Handshake),
    grandchild_modern = Flaky::new("grandchild", Era::Modern),
    stubborn = Flaky::new("stubborn", Era::Handshake),
    stubborn_modern = Flaky::new("stubborn", Era::Modern),
);
live_tests!([shutdown_ends_a_call] for handshake = Era::Handshake, modern = Era::Modern);

async fn on_shutdown(server: Flaky) {
    let client = server.client().await;
    let [child, _grandchild] = server.processes()[..] else { panic!("two processes run") };
    client.hub.shutdown().await;
    assert!(!server.processes().contains(&child), "shutdown waits for the child");
    assert!(server.saw_eof());
    server.await_processes(0).await;
    server.assert_recovers(&client, 0).await;
}

async fn on_end_job(server: Flaky) {
    let job = |id| Caller::local().with_job(id);
    let first = Client::open_with(server.connection.clone(), Network::default(), job("1")).await;
    let tools = first.hub.toolset(job("2")).await.unwrap();
    let second = Client { hub: first.hub.clone(), tools };
    assert_eq!(server.starts(), 1, "a toolset of a known inventory starts nothing");
    assert_echoes(&second, "work").await;
    let both = server.processes();

    first.hub.end_job("local", "1").await;
    server.await_processes(2).await;
    assert_eq!(server.processes(), both[2..], "the other job keeps its own");
    first.hub.end_job("local", "2").await;
    server.await_processes(0).await;
}

async fn after_idle_time(mut server: Flaky) {
    server.connection.limits.idle_timeout_ms = 200;
    let client = server.client().await;
    server.await_processes(0).await;
    assert_echoes(&client, "echo").await;
    server.await_processes(0).await;
    assert_eq!(server.starts(), 2);
}

async fn when_the_last_hub_is_dropped(server: Flaky) {
    let Client { hub, tools } = server.client().await;
    drop(tools);
    let client = Client { tools: hub.toolset(Caller::local()).await.unwrap(), hub };
    assert_echoes(&client, "echo").await;
    assert_eq!((server.starts(), server.processes().len()), (1, 2), "a toolset's end ends nothing");
    drop(client);
    server.await_processes(0).await;
}

async fn shutdown_ends_a_call(era: Era) {
    let server = Flaky::new("hang", era);
    let client = server.client().await;
    let shut_down = async {
        eventually("the call to arrive", || (server.received("work") == 1).then_some(())).await;
        client.hub.shutdown().await;
    };
    let (result, ()) = tokio::join!(work(&client), shut_down);
    assert_fails(result, ErrorKind::OutcomeUnknown, &[]);
    server.await_processes(0).await;
    server.assert_recovers(&client, 1).await;
}
