//! `serve --http`, with another `connectors` as its client.

use serde_json::json;
use tokio::io::{AsyncBufReadExt as _, BufReader};
use tokio::process::Child;

use crate::project::{Project, Run, soon};

const TOKEN: &str = "a-token-for-this-test";

/// The running server, and its address.
async fn serve(project: &Project, options: &[&str]) -> (Child, String) {
    let mut command = project.command(&["serve", "--http", "127.0.0.1:0"]);
    let mut child = command.args(options).env("CONNECTORS_TOKEN", TOKEN).spawn().unwrap();
    let mut line = String::new();
    soon(BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line)).await.unwrap();
    let address = line.strip_prefix("serving at http://").and_then(|it| it.strip_suffix("/mcp\n"));
    (child, address.unwrap_or_else(|| panic!("{line}")).to_owned())
}

async fn call(project: &Project, address: &str, revision: &str, token: &str, tool: &str) -> Run {
    let connection = json!({
        "mcp": {"url": format!("http://{address}/mcp"), "revision": revision},
        "auth": {"bearer": token},
    });
    let config = json!({"network": {"allow": [address]}, "connections": {"in": connection}});
    std::fs::write(project.folder.path().join("outer.json"), config.to_string()).unwrap();
    project.run(&["call", tool, "--yes", "--config", "outer.json", "--store", "memory"]).await
}

#[tokio::test]
async fn it_serves_every_revision_to_the_token_alone() {
    let project = Project::new().await;
    let (_server, address) = serve(&project, &[]).await;
    call(&project, &address, "2026-07-28", "another", "in__web__steps").await.exits(1);
    assert!(project.server.received("tools/call").is_empty());

    for revision in ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        let run = call(&project, &address, revision, TOKEN, "in__web__steps").await.exits(0);
        assert_eq!((&*run.stdout, &*run.stderr), ("done\n", "[1/2] one\n[2/2] two\n"));
    }
    let run = call(&project, &address, "2026-07-28", TOKEN, "in__web__save").await;
    run.exits(3).notes("Approval needed");
}

#[tokio::test]
async fn approvals_can_be_kept_from_clients() {
    let project = Project::new().await;
    let (_server, address) = serve(&project, &["--no-client-approvals"]).await;
    let run = call(&project, &address, "2026-07-28", TOKEN, "in__web__save").await.exits(1);
    assert!(format!("{run:?}").contains("pending id"), "{run:?}");
    project.run(&["pending"]).await.exits(0).prints("save");
}

#[tokio::test]
async fn it_does_not_start_without_a_token_or_an_address() {
    let project = Project::new().await;
    for (token, address, hint) in [
        ("", "127.0.0.1:0", "CONNECTORS_TOKEN"),
        ("two words", "127.0.0.1:0", "CONNECTORS_TOKEN"),
        (TOKEN, "8080", "127.0.0.1:8080"),
    ] {
        let mut command = project.command(&["serve", "--http", address]);
        let child = command.env("CONNECTORS_TOKEN", token).spawn().unwrap();
        Run::of(child).await.exits(2).notes(hint);
    }
}
