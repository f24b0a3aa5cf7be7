//! server-filesystem, where what a call did can be seen on disk.

use std::fs;

use connectors::Content;
use connectors::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use super::node_server;
use crate::support::{Client, assert_fails, done};

async fn open(rules: Rules) -> (TempDir, Client) {
    let folder = TempDir::new().unwrap();
    let mcp =
        Mcp::stdio("node").args([&node_server("filesystem"), folder.path().to_str().unwrap()]);
    (folder, Client::open(mcp.with_policy(rules)).await)
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_file_is_written_only_after_approval() {
    let (folder, client) = open(Rules::default()).await;
    let path = folder.path().join("note.txt");
    // Larger than a pipe's buffer, in both directions.
    let content = "a line of the note\n".repeat(50_000);

    let waiting =
        client.call("write_file", json!({"path": path, "content": content})).await.unwrap();
    assert!(!path.exists());
    done(client.approve(&waiting).await);
    assert!(fs::read_to_string(&path).unwrap() == content);
    let read = client.output("read_text_file", json!({"path": path})).await;
    assert!(read.is_cut() && read.into_whole().to_text() == content);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_read_only_connection_refuses_a_write_by_name() {
    let (folder, client) = open(Rules::default().read_only()).await;
    assert!(client.names().contains(&"list_directory") && !client.names().contains(&"write_file"));

    let path = folder.path().join("note.txt");
    let result = client.call("write_file", json!({"path": path, "content": "x"})).await;
    assert_fails(result, ErrorKind::Denied, &["write_file"]);
    assert!(!path.exists());
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn sound_comes_through_beside_structured_content() {
    let (folder, client) = open(Rules::default()).await;
    let path = folder.path().join("sound.wav");
    fs::write(&path, "RIFF").unwrap();

    let output = client.output("read_media_file", json!({"path": path})).await;
    assert_eq!(output.content, [Content::bytes("", "audio/wav", b"RIFF")]);
    assert!(output.structured.is_some());
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn the_servers_own_refusal_is_a_result_for_the_model() {
    let (folder, client) = open(Rules::default()).await;
    let outcome = client.call("read_text_file", json!({"path": folder.path().join("none")})).await;
    let output = Output::from(outcome.unwrap());
    assert!(output.is_error && output.to_text().contains("ENOENT"), "{output:?}");
}
