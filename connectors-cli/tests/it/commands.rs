//! `check`, `tools`, `call`, `sdk` and `schema`.

use serde_json::{Value, json};

use crate::project::{Project, Run, inner, web, web_with};
use crate::server::media;

fn broken() -> Value {
    json!({"mcp": {"command": "./missing"}})
}

#[tokio::test]
async fn check_shows_steps_counts_and_problems() {
    let project = Project::new().await;
    let policy = json!({"deny": ["save", "sav"]});
    project.configure(json!({"bad": broken(), "web": web_with("policy", policy)}));

    let run = project.run(&["check"]).await.exits(1).prints("bad (mcp): failed");
    run.prints("web (mcp): ok, 6 of 7 tools").prints("Streamable HTTP").prints("warning");
    let reports = project.run(&["check", "web", "--json"]).await.exits(0).json();
    assert_eq!(reports[0]["count"], json!({"enabled": 6, "total": 7}));
    project.run(&["check", "wep"]).await.exits(2).notes("did you mean `web`?");
}

#[tokio::test]
async fn tools_prints_a_providers_own_value() {
    let project = Project::new().await;
    project.configure(json!({"web": web()}));
    for (provider, name) in [
        ("openai-chat", "/0/function/name"),
        ("openai-responses", "/0/name"),
        ("anthropic", "/0/name"),
        ("gemini", "/0/functionDeclarations/0/name"),
        ("bedrock", "/0/toolSpec/name"),
    ] {
        let tools = project.run(&["tools", "--provider", provider, "--json"]).await.exits(0).json();
        assert_eq!(tools.pointer(name), Some(&json!("web__echo")), "{tools}");
    }
    let options = ["tools", "--provider", "anthropic", "--strict", "--deferred", "--json"];
    let tools = project.run(&options).await.exits(0).json();
    assert_eq!(tools[1]["defer_loading"], true);
    assert!(tools.as_array().unwrap().iter().any(|tool| tool["strict"] == true));
    project.run(&["tools", "--provider", "gemini"]).await.exits(0).prints("web__echo");
    project.run(&["tools", "--provider", "openai"]).await.exits(2).notes("openai-chat");
}

#[tokio::test]
async fn tools_lists_what_works_and_notes_what_does_not() {
    let project = Project::new().await;
    project.configure(json!({"bad": broken(), "web": web()}));
    let run = project.run(&["tools"]).await.exits(0).notes("warning: bad: ");
    run.prints("TOOL         RISK   DESCRIPTION\nweb__echo    read   The echo tool.\n");

    let tools = project.run(&["--json", "tools"]).await.exits(0).json();
    assert_eq!(tools[0]["name"], "web__echo");
    assert_eq!(tools[0]["inputSchema"]["type"], "object");

    project.configure(json!({"bad": broken()}));
    assert_eq!(project.run(&["tools", "--json"]).await.exits(1).json(), json!([]));
}

#[tokio::test]
async fn call_prints_the_result_on_stdout_and_progress_on_stderr() {
    let project = Project::new().await;
    let run = project.run(&["call", "web__steps"]).await.exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), ("done\n", "[1/2] one\n[2/2] two\n"));

    let input = "\u{feff}{\"text\": \"é\\u001b\"}\r\n";
    let run = project.run_with_stdin(&["call", "web__echo", "-"], input).await.exits(0);
    assert_eq!(run.stdout, "é\u{1b}\n");

    let result = project.run(&["call", "web__media", "--json"]).await.exits(0).json();
    assert_eq!(
        result,
        json!({"content": media(), "structuredContent": {"n": 1}, "isError": false})
    );
}

#[tokio::test]
async fn a_call_that_fails_or_is_refused_exits_1() {
    let project = Project::new().await;
    project.configure(json!({"web": web_with("policy", json!({"deny": "save"}))}));
    for (tool, arguments, reason) in [
        ("web__save", "{}", "save"),
        ("web__eco", "{}", "did you mean `web__echo`?"),
        ("echo", "{}", "`connectors tools` lists"),
        ("web__echo", r#"{"text": 1}"#, "text"),
    ] {
        let run = project.run(&["call", tool, arguments, "--yes"]).await.exits(1).notes(reason);
        assert_eq!(run.stdout, "");
        let result = project.run(&["call", tool, arguments, "--json"]).await.exits(1).json();
        assert_eq!(result["isError"], true);
    }
    assert!(project.server.received("tools/call").is_empty());
    project.run(&["call", "web__fail"]).await.exits(1).prints("no such order");
}

#[tokio::test]
async fn a_write_waits_until_it_is_approved() {
    let project = Project::new().await;
    let pins = json!({"pins": [{"argument": "owner", "value": {"$caller": "tenant"}}]});
    project.configure(json!({"web": web_with("policy", pins)}));
    let call = ["--tenant", "acme", "call", "web__save", r#"{"text": "hi"}"#];
    let sent = json!({"text": "hi", "owner": "acme"});

    // A `y` on a pipe is not a person.
    project
        .run_with_stdin(&call, "y\n")
        .await
        .exits(3)
        .notes(r#""owner": "acme""#)
        .notes("connectors approve ");
    let waiting = project.run(&[&call[..], &["--json"]].concat()).await.exits(3).json();
    assert!(waiting["pending"].is_string());
    assert_eq!(waiting["steps"][0]["arguments"], sent);
    assert!(project.server.received("tools/call").is_empty());

    project.run(&[&call[..], &["--yes"]].concat()).await.exits(0).prints("hi");
    let [call] = &project.server.received("tools/call")[..] else { panic!("not one call") };
    assert_eq!(call["arguments"], sent);
}

#[tokio::test]
async fn call_starts_only_the_connection_that_it_names() {
    let project = Project::new().await;
    project.configure(json!({"one": web(), "two": web()}));
    project.run(&["call", "two__echo"]).await.exits(0);
    assert_eq!(project.server.received("initialize").len(), 1);
}

#[tokio::test]
async fn bad_usage_or_config_exits_2() {
    let project = Project::new().await;
    project.write("typo.json", json!({"web": web_with("polcy", json!({}))}));
    project.write("slug.json", json!({"a b": web()}));
    for (args, reason) in [
        (&["frobnicate"][..], "unrecognized subcommand"),
        (&["call", "web__echo", "{text: 1}"], "must be a JSON object"),
        (&["call", "web__echo", "[]"], "must be a JSON object"),
        (&["tools", "--store", "a.db"], "`sqlite:PATH`"),
        (&["tools", "--store", "postgres://db/app"], "CONNECTORS_KEY"),
        (&["rotate-key", "--store", "memory"], "no key to rotate"),
        (&["tools", "--config", "none.yaml"], "none.yaml: cannot be read"),
        (&["serve", "--config", "typo.json"], "typo.json: connections.web: unknown key `polcy`"),
        (&["check", "--config", "slug.json"], "cannot be a slug"),
    ] {
        assert_eq!(project.run(args).await.exits(2).notes(reason).stdout, "");
    }
    project.write("connectors.yaml", json!({}));
    project.run(&["tools"]).await.exits(2).notes("connectors.yaml and connectors.json");
}

#[tokio::test]
async fn only_schema_runs_without_a_config_file() {
    let project = Project::new().await;
    std::fs::remove_file(project.folder.path().join("connectors.json")).unwrap();
    project.run(&["tools"]).await.exits(2).notes("--config");
    let schema = project.run(&["schema", "--store", "memory"]).await.exits(0).json();
    assert!(schema["$defs"]["Connection"]["properties"]["mcp"].is_object());
}

#[tokio::test]
async fn a_closed_stdout_is_no_failure() {
    let project = Project::new().await;
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(project.command(&["tools"]).stdout(writer).spawn().unwrap()).await;
    assert_eq!(run.exits(0).stderr, "");
}

#[tokio::test]
async fn no_secret_is_printed_even_at_trace() {
    const CANARY: &str = "canary-7c1e90ab";
    let project = Project::new().await;
    project.write("inner.json", json!({"web": web_with("auth", json!({"bearer": "${TOKEN}"}))}));
    let mut child = inner();
    child["auth"] = json!({"env": {"TOKEN": "${TOKEN}"}});
    project.configure(json!({
        "bearer": web_with("auth", json!({"bearer": "${TOKEN}"})),
        "header": web_with("auth", json!({"headers": {"x-key": "${TOKEN}"}})),
        "query": web_with("auth", json!({"query": {"key": "${TOKEN}"}})),
        "child": child,
    }));
    let run = async |args: &[&str]| {
        let mut command = project.command(args);
        let run = Run::of(command.env("RUST_LOG", "trace").env("TOKEN", CANARY).spawn().unwrap());
        let run = run.await;
        assert!(!format!("{run:?}").contains(CANARY), "{run:#?}");
        run
    };
    for tool in ["bearer__leak", "header__leak", "query__leak", "child__web__leak"] {
        run(&["call", tool]).await.exits(0).prints("[redacted]").notes("[redacted]").notes("INFO");
    }
    run(&["check"]).await.exits(0);
    run(&["tools", "--json"]).await.exits(0);
    run(&["tools", "--store", &format!("postgres://me:{CANARY}@db")]).await.exits(2);
}

#[tokio::test]
async fn sdk_prints_a_client_without_the_credential() {
    let project = Project::new().await;
    let spec =
        json!({"openapi": "3.1.0", "paths": {"/pets": {"get": {"operationId": "list-pets"}}}});
    let openapi = json!({"text": spec.to_string(), "base_url": "http://${ADDRESS}"});
    project.configure(
        json!({"pets": {"openapi": openapi, "auth": {"bearer": "canary"}}, "web": web()}),
    );

    let run = project.run(&["sdk", "pets"]).await.exits(0).prints("listPets(args?: ");
    assert!(!run.stdout.contains("canary"));
    assert_eq!(project.run(&["sdk", "pets", "--json"]).await.json()["typescript"], run.stdout);
    project.run(&["sdk", "web"]).await.exits(2).notes("not an `openapi` connection");
}
