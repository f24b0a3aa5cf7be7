//! `login`, with the test as the browser.

use std::collections::HashMap;

use serde_json::json;
use tokio::io::{AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::net::TcpStream;
use url::Url;

use crate::issuer::TOKEN;
use crate::project::{Project, Run, soon};

async fn project() -> Project {
    let project = Project::new().await;
    project.configure(json!({"web": {"mcp": {"url": "http://${ADDRESS}/private/mcp"}}}));
    project
}

/// The whole HTTP response.
async fn visit(callback: &Url, query: &str) -> String {
    let mut stream = TcpStream::connect(callback.authority()).await.unwrap();
    let request = format!("GET {}?{query} HTTP/1.0\r\n\r\n", callback.path());
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut page = String::new();
    soon(stream.read_to_string(&mut page)).await.unwrap();
    page
}

/// Runs `login`, and comes back from the issuer with `verdict`.
async fn login(project: &Project, verdict: &str) -> Run {
    let mut child = project.command(&["login", "web", "--port", "0"]).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    let mut said = String::new();
    for _ in 0..2 {
        soon(stderr.read_line(&mut said)).await.unwrap();
    }
    let url: Url = said.lines().nth(1).expect(&said).parse().expect(&said);
    let asked: HashMap<_, _> = url.query_pairs().collect();
    let callback = asked["redirect_uri"].parse().unwrap();

    assert!(visit(&callback, "code=good&state=forged").await.contains("400 Bad Request"));
    let page = visit(&callback, &format!("{verdict}&state={}", asked["state"])).await;
    assert!(page.contains("close this tab"), "{page}");
    let mut run = Run::of(child).await;
    stderr.read_to_string(&mut run.stderr).await.unwrap();
    run
}

#[tokio::test]
async fn a_call_waits_for_a_sign_in_that_then_lasts_sealed_and_through_rotation() {
    let project = project().await;
    project.run(&["tools"]).await.exits(1).notes("`connectors login web`");
    project.run(&["check"]).await.exits(1).prints("`connectors login web`");
    let call = ["call", "web__echo", r#"{"text": "hi"}"#, "--json"];
    let waiting = project.run(&call).await.exits(3).notes("`connectors login web`").json();
    assert_eq!(waiting["needs"], "sign_in");

    login(&project, "code=good").await.exits(0).prints("web: signed in");
    project.run(&["resume", waiting["pending"].as_str().unwrap()]).await.exits(0).prints("hi");
    assert!(!project.store_holds(TOKEN));

    for _ in 0..2 {
        project.run(&["rotate-key"]).await.exits(0);
    }
    project.run(&call).await.exits(0);
    project.run(&[&call[..], &["--tenant", "other"]].concat()).await.exits(3);
}

#[tokio::test]
async fn a_refused_sign_in_exits_1_and_its_call_can_be_dropped() {
    let project = project().await;
    login(&project, "error=access_denied").await.exits(1).notes("access_denied");
    login(&project, "code=bad").await.exits(1).notes("invalid_grant");

    let waiting = project.run(&["call", "web__echo", "--json"]).await.exits(3).json();
    assert_eq!(project.run(&["pending", "--json"]).await.exits(0).json(), json!([waiting]));
    project.run(&["deny", waiting["pending"].as_str().unwrap()]).await.exits(0);
    project.run(&["pending"]).await.exits(0).notes("no call is waiting");
}

#[tokio::test]
async fn a_port_that_is_taken_is_named() {
    let project = project().await;
    let port = project.server.address.port().to_string();
    project.run(&["login", "web", "--port", &port]).await.exits(1).notes("--port");
}
