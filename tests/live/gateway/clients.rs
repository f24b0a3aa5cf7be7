//! The official clients list, call, get progress and approve through `connectors serve`.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, BufReader};
use tokio::process::Command;

use crate::support::{in_time, installed, live_tests, peer};

const TOKEN: &str = "a-token-for-this-test";

live_tests!([typescript, python] for stdio = false, http = true);

async fn typescript(over_http: bool) {
    let client = || {
        let mut node = Command::new(installed("LIVE_CONFORMANCE_NODE", "bin/node"));
        node.arg(peer("sdk_client.cjs"));
        node.env("NODE_PATH", installed("LIVE_GATEWAY_NODE", "node_modules"));
        node
    };
    // The first major version does not tell which revision it speaks.
    let modes = [("v1", None), ("legacy", Some("2025-11-25")), ("auto", Some("2026-07-28"))];
    drive(client, &modes, over_http).await;
}

async fn python(over_http: bool) {
    let client = || {
        let mut python = Command::new(installed("LIVE_GATEWAY_PYTHON", "bin/python"));
        python.arg(peer("sdk_client.py"));
        python
    };
    drive(client, &[("legacy", Some("2025-11-25")), ("auto", Some("2026-07-28"))], over_http).await;
}

async fn drive(client: impl Fn() -> Command, modes: &[(&str, Option<&str>)], over_http: bool) {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("connectors.json");
    std::fs::write(&config, super::config().to_string()).unwrap();
    let program = installed("LIVE_GATEWAY_COMMAND", "connectors");
    let args = ["serve", "--store", "memory", "--config", config.to_str().unwrap()];

    let mut line = String::new();
    let (_server, target) = if over_http {
        let mut server = Command::new(&program);
        server.args(args).args(["--http", "127.0.0.1:0"]).env("CONNECTORS_TOKEN", TOKEN);
        let mut server = server.stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let mut log = BufReader::new(server.stderr.as_mut().unwrap());
        in_time("the gateway", log.read_line(&mut line)).await.unwrap();
        (Some(server), vec![line.trim_end().strip_prefix("serving at ").expect(&line)])
    } else {
        (None, [&[&*program], &args[..]].concat())
    };

    for (mode, revision) in modes {
        let mut client = client();
        client.arg(mode).args(&target).env("CONNECTORS_TOKEN", TOKEN).kill_on_drop(true);
        let ran = in_time("the client", client.output()).await.unwrap();
        assert!(ran.status.success(), "{mode}: {}", String::from_utf8_lossy(&ran.stderr));
        let seen: Value = serde_json::from_slice(&ran.stdout).unwrap();
        assert_eq!(seen["revision"].as_str(), *revision);
        assert!(seen["tools"].as_array().unwrap().contains(&json!("s__save")), "{mode}: {seen}");
        // A busy client drops the progress that it reads together with the result.
        assert_eq!((&seen["text"], &seen["progress"][0]), (&json!("Done."), &json!(0)), "{mode}");
        assert!(seen["asked"][0].as_str().unwrap().contains("a draft"), "{mode}: {seen}");
        assert_eq!(seen["saved"], json!({"saved": "a draft"}), "{mode}");
    }
}
