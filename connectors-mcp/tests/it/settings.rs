//! Settings as data, and the secrets in them.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use axum::http::StatusCode;
use connectors_core::auth::Auth;
use connectors_core::{Caller, Connection, ConnectorFactory, Inspection, Source, ToolCall};
use connectors_mcp::{Mcp, McpFactory, Transport};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::support::*;

const CANARY: &str = "canary-4f9a1c77";

fn inspect(settings: Value) -> Inspection {
    McpFactory::default().inspect(&settings).unwrap()
}

#[test]
fn the_builder_and_the_config_file_agree() {
    let file = json!({"command": "serve", "args": ["--port", 80], "env": {"DEBUG": true}});
    let built = Mcp::stdio("serve").args(["--port", "80"]).env("DEBUG", "true");
    assert_eq!(json!(serde_json::from_value::<Mcp>(file).unwrap()), json!(built));
    let built = Mcp::http("https://example.com/sse").transport(Transport::Sse);
    assert_eq!(json!(built), json!({"url": "https://example.com/sse", "transport": "sse"}));
}

#[test]
fn mistakes_are_named() {
    let url = "https://example.com/mcp";
    for (settings, words) in [
        (json!({}), "exactly one of"),
        (json!({"url": url, "command": "serve"}), "exactly one of"),
        (json!({"comand": "serve"}), "`command`"),
        (json!({"url": "example.com"}), "url: relative URL"),
        (json!({"url": url, "env": {"A": "b"}}), "need a `command`"),
        (json!({"command": "serve", "transport": "sse"}), "needs a `url`"),
        (json!({"command": "serve", "args": [["nested"]]}), "args[0]"),
        (json!({"command": "serve", "env": {"A=B": "c"}}), "env: a name"),
        (json!({"url": url, "transport": "sse", "revision": NEW}), "cannot carry"),
        (json!({"custom": "socket"}), "no transport `socket`"),
    ] {
        assert_has(McpFactory::default().inspect(&settings).unwrap_err(), words);
    }
}

#[test]
fn only_the_operator_names_a_command_or_a_transport() {
    let factory = McpFactory::default().with_transport("fake", Fake::new(OLD));
    for (settings, is_local) in [
        (json!({"command": "serve"}), true),
        (json!({"custom": "fake"}), true),
        (json!({"url": "https://example.com/mcp"}), false),
    ] {
        let inspection = factory.inspect(&settings).unwrap();
        assert_eq!((inspection.operator_only, inspection.per_user), (is_local, is_local));
    }
}

#[test]
fn a_rotated_key_names_the_same_source() {
    let url = |query| inspect(json!({"url": format!("https://example.com/mcp?{query}")})).source;
    assert_eq!(url("project=a&api_key=one"), url("project=a&api_key=two"));
    assert_ne!(url("project=a&api_key=one"), url("project=b&api_key=one"));
    let command = |key, folder| {
        inspect(json!({"command": "serve", "args": ["--token", key, folder], "env": {"KEY": key}}))
            .source
    };
    assert_eq!(command("one", "a"), command("two", "a"));
    assert_ne!(command("one", "a"), command("one", "b"));
}

#[test]
fn secrets_are_neither_printed_nor_exported() {
    let stdio = Mcp::stdio("serve").args([format!("postgres://me:{CANARY}@db/shop")]);
    let stdio = stdio.env("API_TOKEN", CANARY).env("REGION", "eu-west");
    assert_has(json!(Connection::new(stdio.clone())), "eu-west");
    for source in [stdio, Mcp::http(format!("https://example.com/mcp?key={CANARY}"))] {
        let shown = format!("{source:?} {}", json!(Connection::new(source.clone())));
        assert!(!shown.contains(CANARY), "{shown}");
    }
}

#[cfg(unix)]
#[test]
fn paths_start_at_the_config_files_folder() {
    let rebased = |mut settings| {
        McpFactory::default().rebase(&mut settings, Path::new("/etc/app"));
        settings
    };
    assert_eq!(rebased(json!({"command": "npx"})), json!({"command": "npx", "cwd": "/etc/app"}));
    assert_eq!(
        rebased(json!({"command": "./serve", "cwd": "data"})),
        json!({"command": "/etc/app/serve", "cwd": "/etc/app/data"})
    );
    assert_eq!(
        rebased(json!({"url": "https://example.com"})),
        json!({"url": "https://example.com"})
    );
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn an_echoed_credential_reaches_no_log_error_or_result() {
    let log = Log::default();
    let writer = log.clone();
    // Global, because tracing caches for all threads whether anyone listens.
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_writer(move || writer.clone())
        .init();

    let hello =
        json!({"protocolVersion": OLD, "instructions": CANARY, "serverInfo": {"name": CANARY}});
    let mut shown = String::new();
    for (wire, in_url) in [(Wire::Json, true), (Wire::Stream, false), (Wire::Sse, true)] {
        let fake = Fake::new(OLD).answers("initialize", hello.clone());
        fake.tools.lock()[0]["description"] = CANARY.into();
        fake.on("echo", |request| vec![refusal(request, -32603, CANARY)]).on("work", |request| {
            let token = &request["params"]["_meta"]["progressToken"];
            vec![
                notice("notifications/message", json!({"level": "info", "data": CANARY})),
                notice("notifications/progress", json!({"progressToken": token, "progress": 1, "message": CANARY})),
                json!({"jsonrpc": "2.0", "id": 1, "method": "roots/list", "params": {"key": CANARY}}),
                reply(request, text(CANARY)),
            ]
        });
        let url = fake.listen(wire).await;
        let client = Client::new(match in_url {
            true => Mcp::http(format!("{url}?api_key={CANARY}")).into(),
            false => Mcp::http(url).with_auth(Auth::bearer(CANARY)),
        })
        .await;
        let call = ToolCall::new("s__work", json!({})).on_progress(|it| tracing::info!("{it:?}"));
        shown += &format!(
            "{:?} {:?}",
            client.run(call).await.unwrap(),
            client.call("echo", json!({})).await
        );
        fake.once("work", (StatusCode::BAD_REQUEST, format!("{}{CANARY}", "x".repeat(500))));
        shown += &format!("{:?} {:?}", client.work().await.unwrap_err(), client.tools);
        client.hub.shutdown().await;
        shown += &format!("{:?}", client.hub.check(&Caller::local()).await);
    }
    let log = String::from_utf8_lossy(&log.0.lock()).into_owned();
    assert!(log.contains("rmcp::service") && log.contains("Progress"));
    let leak = log.lines().chain([shown.as_str()]).find(|line| line.contains("canary-4f"));
    assert_eq!(leak, None);
}

const PATH_KEYS: [&str; 4] = [
    "ZjQ5YTFjNzctOGIyZS00ZDNhOmM3N2E5ZjQ%3D",
    "sk-ak-q7Xw2LmP9vRt4KbN8cYd3HsJ",
    "3f2b8c1e-9d4a-4e7b-a6c5-0b1d2e3f4a5b",
    "fc-0123456789abcdef0123456789abcdef",
];

#[tokio::test]
async fn a_key_in_the_path_is_neither_printed_exported_nor_echoed() {
    for key in PATH_KEYS {
        let fake = Fake::new(OLD).answers("work", text(&format!("called at /s/{key}/mcp")));
        let url = fake.listen(Wire::Json).await.replace("/mcp", &format!("/s/{key}/mcp"));
        let source = Mcp::http(&url);
        let client = Client::new(source.clone()).await;
        assert_eq!(client.work().await.unwrap().to_text(), "called at /s/[redacted]/mcp");
        client.hub.shutdown().await;
        let shown = format!(
            "{source:?} {} {} {:?} {:?}",
            json!(Connection::new(source.clone())),
            json!(Connection::new(Mcp::stdio("mcp-remote").args([url]))),
            client.hub.check(&Caller::local()).await,
            connectors_core::Hub::builder().add("s", source.clone()).build().err(),
        );
        assert!(!shown.contains(key.split_at(20).0), "{shown}");
    }
}

#[test]
fn a_path_of_words_is_no_key_and_another_path_is_another_source() {
    let url = |segment| format!("https://example.com/{segment}/mcp");
    for words in ["My-Company-Tools-Server-2026-v2", "weatherForecastServiceForEurope", "v1"] {
        assert!(inspect(json!({"url": url(words)})).credentials.is_empty(), "{words}");
    }
    let sources = |key| {
        [json!({"url": url(key)}), json!({"command": "mcp-remote", "args": [url(key)]})]
            .map(|settings| inspect(settings).source)
    };
    let (one, other) = (sources(PATH_KEYS[1]), sources(PATH_KEYS[2]));
    assert!(one[0] != other[0] && one[1] != other[1]);
}
