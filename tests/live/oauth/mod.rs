//! Signing in, refreshing and revoking against oidc-provider, with replicas that are processes.

mod provider;

use std::env;
use std::process::Stdio;

use connectors::auth::{Grant, OAuth, OAuthClient};
use connectors::prelude::*;
use connectors::store::{Key, Keys, SqliteStore};
use connectors::{HubBuilder, SignInOptions, Status};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::process::Command;

use self::provider::Provider;
use crate::support::in_time;

/// Set in a replica, to the issuer's URL and the store's file.
const REPLICA: [&str; 2] = ["LIVE_OAUTH_ISSUER", "LIVE_OAUTH_STORE"];
const ROUNDS: usize = 5;
/// How a replica says that a round is over.
const DONE: &str = "round done";

fn builder(issuer: &str) -> HubBuilder {
    Hub::builder()
        .network(Network::default().allow(issuer.trim_start_matches("http://")).allow_for_tenants())
        .factories(connectors::factories())
        .oauth(OAuthClient::new("https://app.example.com/callback"))
}

async fn replica(issuer: &str, file: &str) -> Hub {
    let store = SqliteStore::open(file).await.unwrap();
    builder(issuer).store(store).keyring(Keys::new(Key::new([7; 32]))).build().unwrap()
}

async fn whoami(hub: &Hub) -> Value {
    match hub.call(Caller::local(), ToolCall::new("mcp__whoami", json!({}))).await {
        Ok(Outcome::Done(output)) => output.structured.unwrap()["subject"].take(),
        other => panic!("expected a result, got {other:?}"),
    }
}

/// Makes 50 calls at once for each line on stdin.
async fn be_a_replica(issuer: &str, file: &str) {
    let hub = replica(issuer, file).await;
    for _ in 0..=ROUNDS {
        let read = tokio::task::spawn_blocking(|| std::io::stdin().read_line(&mut String::new()));
        assert_eq!(read.await.unwrap().unwrap(), 1);
        assert_eq!(join_all((0..50).map(|_| whoami(&hub))).await, ["user"; 50]);
        println!("{DONE}");
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn signs_in_refreshes_from_two_processes_and_revokes() {
    if let [Ok(issuer), Ok(file)] = REPLICA.map(env::var) {
        return be_a_replica(&issuer, &file).await;
    }
    let (provider, folder) = (Provider::start().await, tempfile::tempdir().unwrap());
    let file = folder.path().join("store.db").display().to_string();
    let (hub, owner) = (replica(&provider.url, &file).await, Caller::local());
    let connections = hub.connections();
    let source = Mcp::http(format!("{}/mcp", provider.url)).with_access(Access::PerUser);
    assert_eq!(connections.create(&owner, source).await.unwrap().status, Status::SetupRequired);
    let begun = connections.begin_sign_in(&owner, "mcp", SignInOptions::default()).await.unwrap();
    connections.finish_sign_in(&owner, &provider.consent(begun.url.as_str())).await.unwrap();
    assert_eq!(whoami(&hub).await, "user");

    let mut replicas = [(); 2].map(|()| {
        let mut process = Command::new(env::current_exe().unwrap())
            .args(["--ignored", "--nocapture", "--exact"])
            .arg("oauth::signs_in_refreshes_from_two_processes_and_revokes")
            .envs(REPLICA.into_iter().zip([&provider.url, &file]))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        (BufReader::new(process.stdout.take().unwrap()).lines(), process)
    });
    // The first round opens the sessions, so that in the others both processes get a 401 together.
    for round in 0..=ROUNDS {
        for (_, process) in &mut replicas {
            process.stdin.as_mut().unwrap().write_all(b"\n").await.unwrap();
        }
        for (lines, _) in &mut replicas {
            let mut next = async || in_time("a replica", lines.next_line()).await.unwrap().unwrap();
            while !next().await.ends_with(DONE) {}
        }
        assert_eq!(
            provider.control("/counts"),
            json!({"refreshes": round, "refusals": 0, "live": 1})
        );
        provider.control("/expire");
    }

    assert_eq!(whoami(&hub).await, "user");
    connections.disconnect(&owner, "mcp").await.unwrap();
    assert_eq!(
        provider.control("/counts"),
        json!({"refreshes": ROUNDS + 1, "refusals": 0, "live": 0})
    );
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_call_waits_for_its_sign_in() {
    let provider = Provider::start().await;
    let hub = builder(&provider.url).add("mcp", Mcp::http(format!("{}/mcp", provider.url)));
    let (hub, user) = (hub.build().unwrap(), Caller::local());
    let outcome = hub.call(user.clone(), ToolCall::new("mcp__whoami", json!({}))).await.unwrap();
    let Outcome::NeedsSignIn(waiting) = outcome else { panic!("{outcome:?}") };
    hub.connections().finish_sign_in(&user, &provider.consent(&waiting.url)).await.unwrap();
    let Outcome::Done(output) = hub.resume(user, &waiting.id).await.unwrap() else { panic!() };
    assert_eq!(output.structured, Some(json!({"subject": "user"})));
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn client_credentials_find_their_server() {
    let provider = Provider::start().await;
    let client =
        OAuth::default().with_client_id("machine").with_client_secret("a s3cr3t: with+signs");
    let auth = Auth::oauth(client.with_grant(Grant::ClientCredentials));
    let source = Mcp::http(format!("{}/mcp", provider.url)).with_auth(auth);
    assert_eq!(
        whoami(&builder(&provider.url).add("mcp", source).build().unwrap()).await,
        "machine"
    );
}
