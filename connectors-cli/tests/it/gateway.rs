//! `serve`, spoken to line by line and by another `connectors`.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, Lines};
use tokio::net::TcpListener;
use tokio::process::{Child, ChildStdout};

use crate::project::{Project, Run, inner, soon, web, web_with};
use crate::server::media;

const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];

pub(crate) struct Client {
    pub(crate) child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Client {
    /// Gives the handshake's result too.
    pub(crate) async fn start(project: &Project, revision: &str) -> (Self, Value) {
        let mut child = project.command(&["serve"]).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut client = Self { child, lines };
        let greeting = client.request("initialize", initialize(revision)).await;
        client.send(json!({"method": "notifications/initialized"})).await;
        (client, greeting)
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn next(&mut self) -> Value {
        serde_json::from_str(&soon(self.lines.next_line()).await.unwrap().unwrap()).unwrap()
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 1, "method": method, "params": params})).await;
        self.next().await["result"].take()
    }

    async fn call(&mut self, tool: &str) -> Value {
        self.request("tools/call", json!({"name": tool})).await
    }

    async fn call_with_progress(&mut self, tool: &str) {
        let params = json!({"name": tool, "_meta": {"progressToken": "p"}});
        self.send(json!({"id": "slow", "method": "tools/call", "params": params})).await;
    }
}

fn names(tools: &Value) -> Vec<&Value> {
    tools.as_array().unwrap().iter().map(|tool| &tool["name"]).collect()
}

fn initialize(revision: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client})
}

#[tokio::test]
async fn one_connectors_serves_another_in_every_revision() {
    let project = Project::new().await;
    project.write("inner.json", json!({"web": web_with("instructions", "Be brief.".into())}));
    for revision in REVISIONS {
        let mut connection = inner();
        connection["mcp"]["revision"] = revision.into();
        connection["source_instructions"] = true.into();
        project.configure(json!({"in": connection}));
        let run = project.run(&["call", "in__web__steps"]).await.exits(0);
        assert_eq!(
            (&*run.stdout, &*run.stderr),
            ("done\n", "[1/2] one\n[2/2] two\n"),
            "{revision}"
        );
        let (_, greeting) = Client::start(&project, "2025-11-25").await;
        assert!(greeting["instructions"].as_str().unwrap().contains("> Be brief."), "{revision}");
    }
}

#[tokio::test]
async fn content_passes_through_and_is_text_for_a_client_too_old_for_it() {
    let project = Project::new().await;
    let (mut client, greeting) = Client::start(&project, "2025-06-18").await;
    assert_eq!(greeting["protocolVersion"], "2025-06-18");
    let result = client.call("web__media").await;
    assert_eq!(
        result,
        json!({"content": media(), "structuredContent": {"n": 1}, "isError": false})
    );

    let (mut client, _) = Client::start(&project, "2024-11-05").await;
    let content = client.call("web__media").await["content"].take();
    assert_eq!(content[1], media()[1]);
    assert_eq!(content[3], json!({"type": "text", "text": "[audio: audio/wav]"}));
    assert_eq!(content[4], json!({"type": "text", "text": "[link: b file:///b]"}));
}

#[tokio::test]
async fn policy_holds_and_its_answers_are_flagged_results() {
    let project = Project::new().await;
    project.configure(json!({"web": web_with("policy", json!({"allow": ["echo", "save"]}))}));
    let (mut client, _) = Client::start(&project, "2025-11-25").await;
    let listed = client.request("tools/list", json!({})).await["tools"].take();
    assert_eq!(listed, project.run(&["tools", "--json"]).await.json());
    assert_eq!(names(&listed), ["web__echo", "web__save", "read_result"]);

    for (tool, reason) in
        [("web__save", "pending id "), ("web__fail", "fail"), ("web__eco", "`web__echo`?")]
    {
        let result = client.call(tool).await;
        assert_eq!(result["isError"], true);
        assert!(result["content"][0]["text"].as_str().unwrap().contains(reason), "{result}");
    }
    assert!(project.server.received("tools/call").is_empty());
    assert_eq!(client.call("web__echo").await["isError"], false);
}

#[tokio::test]
async fn the_budget_holds_for_a_client_and_on_the_command_line() {
    let project = Project::new().await;
    let config = json!({
        "network": {"allow": ["${ADDRESS}"]},
        "budget": {"max_tools": 4, "visible": "*echo", "max_output_bytes": 2000},
        "connections": {"web": web()},
    });
    std::fs::write(project.folder.path().join("connectors.json"), config.to_string()).unwrap();
    let (mut client, _) = Client::start(&project, "2025-11-25").await;
    let listed = client.request("tools/list", json!({})).await["tools"].take();
    assert_eq!(names(&listed), ["search_tools", "call_tool", "web__echo", "read_result"]);
    assert_eq!(listed, project.run(&["tools", "--json"]).await.json());
    project.run(&["tools", "--all"]).await.exits(0).prints("web__save");
    let search = ["call", "search_tools", r#"{"query": "save"}"#];
    project.run(&search).await.exits(0).prints("## tool web__save (write)");

    let text = format!("{}the end", "word ".repeat(500));
    let arguments = json!({"tool": "web__echo", "arguments": {"text": text}});
    let call = json!({"name": "call_tool", "arguments": arguments});
    let result = client.request("tools/call", call).await.to_string();
    assert!(result.contains("Page 1 of 3") && !result.contains("the end"), "{result}");

    let arguments = arguments.to_string();
    project.run(&["call", "call_tool", &arguments]).await.prints("Page 1 of 3").notes("`--json`");
    let whole = project.run(&["call", "call_tool", &arguments, "--json"]).await.json();
    assert_eq!(whole["content"][0]["text"], text);
    let rest = json!({"handle": whole["cutForModel"]["handle"], "page": "3"}).to_string();
    project.run(&["call", "read_result", &rest]).await.exits(0).prints("the end");
}

#[tokio::test]
async fn cancellation_reaches_the_server_and_the_session_goes_on() {
    let project = Project::new().await;
    let (mut client, _) = Client::start(&project, "2025-11-25").await;
    client.call_with_progress("web__hang").await;
    let progress =
        json!({"progressToken": "p", "progress": 1.0, "total": 2.0, "message": "started"});
    assert_eq!(client.next().await["params"], progress);

    client
        .send(json!({"method": "notifications/cancelled", "params": {"requestId": "slow"}}))
        .await;
    project.server.wait_for("notifications/cancelled").await;
    assert_eq!(client.call("web__echo").await["content"][0]["text"], "none");
}

#[tokio::test]
async fn a_server_that_hangs_holds_up_neither_the_handshake_nor_the_others() {
    let project = Project::new().await;
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let config = json!({
        "network": {"allow": ["${ADDRESS}", address]},
        "connections": {"silent": {"mcp": {"url": format!("http://{address}/mcp")}}, "web": web()},
    });
    std::fs::write(project.folder.path().join("connectors.json"), config.to_string()).unwrap();

    let (mut client, greeting) = Client::start(&project, "2025-11-25").await;
    assert!(greeting["instructions"].as_str().unwrap().contains("`web__`"));
    assert_eq!(client.call("web__echo").await["isError"], false);
    Run::of(client.child).await.exits(0);
}

#[tokio::test]
async fn requests_are_answered_though_stdin_has_ended_or_holds_noise() {
    let project = Project::new().await;
    let request = |id, method, params| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    let hello = request(1, "initialize", initialize("2025-11-25"));
    let call =
        request(2, "tools/call", json!({"name": "web__echo", "arguments": {"text": "late"}}));
    let input = format!("{hello}\r\nnot json\n\n{call}\n");
    project.run_with_stdin(&["serve"], &input).await.exits(0).prints("late");
    assert_eq!(project.run(&["serve"]).await.exits(0).stdout, "");
}
