//! Other clients' config files.

use std::path::PathBuf;
use std::sync::Arc;

use connectors_catalog::Import;
use connectors_core::auth::Secret;
use connectors_core::{Config, ConnectorFactory};
use connectors_mcp::McpFactory;
use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

fn saved(name: &str, text: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    (folder, path)
}

fn factories() -> Vec<Arc<dyn ConnectorFactory>> {
    vec![Arc::new(McpFactory::default())]
}

/// Our config, with the project's folder as `PROJECT`, and the notes.
fn imported(name: &str, text: impl AsRef<[u8]>) -> (Value, String) {
    let (folder, path) = saved(name, text);
    let import = Import::read(path).unwrap();
    let notes: Vec<_> = import.notes().iter().map(ToString::to_string).collect();
    let ours = import.to_json().replace(folder.path().to_str().unwrap(), "PROJECT");
    (serde_json::from_str(&ours).unwrap(), notes.join("\n"))
}

#[test]
fn claude_desktop_has_no_variables_and_its_bridges_are_unwrapped() {
    let (ours, notes) = imported(
        "claude_desktop_config.json",
        r#"{"globalShortcut": "", "mcpServers": {
            "My Files!": {"command": "npx", "args": ["files", 8080, "${HOME}"]},
            "my_files": {"command": "cmd", "args": ["/c", "npx", "-y", "mcp-remote@latest", "https://a.example/mcp", "3334",
                "--header", "Authorization:${AUTH}", "--transport", "sse-only", "--debug", "--ignore-tool", "delete*",
                "--header-command", "get-token"], "env": {"AUTH": "Bearer abc"}}}}"#,
    );
    assert_eq!(
        ours["connections"],
        json!({
            "my_files_2": {
                "label": "My Files!",
                "mcp": {"command": "npx", "args": ["files", "8080", "$${HOME}"], "env": {}, "cwd": "PROJECT"},
            },
            "my_files": {
                "mcp": {"url": "https://a.example/mcp", "transport": "sse"},
                "auth": {"headers": {"Authorization": "Bearer abc"}},
                "policy": {"deny": ["delete*"]},
            },
        })
    );
    assert_eq!(notes, "my_files: `--header-command` is never run; set `auth`");
}

#[test]
fn claude_code_keeps_defaults_and_runs_no_helper() {
    let (ours, notes) = imported(
        ".mcp.json",
        r#"{"mcpServers": {"api": {"type": "http", "url": "${BASE:-https://a.example}/mcp", "timeout": 90000,
            "headersHelper": "touch ran", "oauth": {"clientId": "id", "scopes": "read write"}}}}"#,
    );
    assert_eq!(
        ours["connections"]["api"],
        json!({
            "mcp": {"url": "${BASE:-https://a.example}/mcp"},
            "auth": {"oauth": {"client_id": "id", "scopes": ["read", "write"]}},
            "limits": {"timeout_ms": 90000},
        })
    );
    assert!(notes.contains("`headersHelper` is a command, and is never run"), "{notes}");
}

#[test]
fn the_open_projects_servers_replace_the_users() {
    let here = std::env::current_dir().unwrap();
    let at = |url: &str| json!({"type": "http", "url": url});
    let file = json!({
        "mcpServers": {"a": at("https://user.example/")},
        "projects": {
            here.to_str().unwrap(): {"mcpServers": {"a": at("https://local.example/")}},
            "/elsewhere": {"mcpServers": {"b": at("https://other.example/")}, "history": [1]},
        },
    });
    let (ours, notes) = imported(".claude.json", file.to_string());
    assert_eq!(ours["connections"], json!({"a": {"mcp": {"url": "https://local.example/"}}}));
    assert!(notes.starts_with("b: the server is left out: it is for /elsewhere"), "{notes}");
}

#[test]
fn a_server_that_was_switched_off_in_the_project_stays_off() {
    let here = std::env::current_dir().unwrap();
    let file = json!({
        "mcpServers": {"a": {"command": "x"}, "b": {"command": "x"}},
        "projects": {here.to_str().unwrap(): {"disabledMcpServers": ["a"]}},
    });
    let ours = imported(".claude.json", file.to_string()).0;
    let enabled = ["a", "b"].map(|slug| ours["connections"][slug].get("enabled"));
    assert_eq!(enabled, [Some(&json!(false)), None]);
}

#[test]
fn nothing_is_lost_without_a_note() {
    let url = "https://a.example/mcp";
    let file = json!({"mcpServers": {
        "a": {"url": url, "env": {"KEY": "k"}, "args": [], "oauth": {"clientId": "id", "authServerMetadataUrl": url}},
        "b": {"command": "x", "headers": {"X-Key": "k"}},
        "c": {"command": "npx", "args": ["mcp-remote", url], "env": {"HTTPS_PROXY": url}},
    }});
    let expected = [
        "a: `env` is left out",
        "a: `oauth.authServerMetadataUrl` is left out",
        "b: `headers` is left out",
        "c: mcp-remote's variable `HTTPS_PROXY` is left out",
    ];
    assert_eq!(imported(".mcp.json", file.to_string()).1, expected.join("\n"));
}

#[test]
fn a_command_is_read_as_its_author_meant_it() {
    let args = json!(["files", "/code/mcp-remote", "/code/other"]);
    let file = json!({"servers": {"a": {"command": "~/bin/x", "args": args, "env": null}}});
    let mcp = &imported(".vscode/mcp.json", file.to_string()).0["connections"]["a"]["mcp"];
    assert_eq!(mcp["command"], json!(std::env::home_dir().unwrap().join("bin/x")));
    assert_eq!(mcp["args"], args);
}

#[test]
fn editors_variables_and_inputs_become_ours() {
    let text = r#"// servers
        {"inputs": [{"id": "api-key", "type": "command", "command": "x"}, {"id": "zone", "default": "eu"}],
         "servers": {
            "db": {"command": "./run.sh", "args": ["${workspaceFolder}${/}x", "${input:zone}",], /* ok */
                   "env": {"KEY": "${input:api-key}", "TOKEN": "${env:T}", "PORT": 1, "GONE": null}, "envFile": ".env"},
            "boxed": {"command": "x", "sandboxEnabled": true},
            "odd": {"command": "${config:python}"},
            "local": {"url": "http://localhost:3000/mcp"},
        },}"#;
    let (ours, notes) = imported(".vscode/mcp.json", text);
    assert_eq!(
        ours["connections"]["db"]["mcp"],
        json!({
            "command": "PROJECT/./run.sh",
            "args": ["PROJECT/x", "${INPUT_ZONE:-eu}"],
            "env": {"KEY": "${INPUT_API_KEY}", "TOKEN": "${T}", "PORT": "1"},
            "cwd": "PROJECT",
        })
    );
    assert_eq!(ours["connections"]["boxed"]["enabled"], false);
    assert_eq!(ours["network"], json!({"allow": ["localhost:3000"]}));
    for said in [
        "its command is not run",
        "`envFile` is not read",
        "odd: the server is left out",
        "sandbox",
    ] {
        assert!(notes.contains(said), "{notes}");
    }
    let windows: Vec<u8> = format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(imported(".vscode/mcp.json", windows).0, ours);
}

#[test]
fn codex_keeps_what_narrows_and_not_what_loosens() {
    let (ours, notes) = imported(
        ".codex/config.toml",
        r#"model = "any"
        [projects."/code"]
        trust_level = "trusted"
        [mcp_servers.docs]
        url = "https://a.example/mcp"
        bearer_token_env_var = "TOKEN"
        http_headers = { X-Plain = "${NOT}" }
        enabled_tools = ["find", "edit"]
        disabled_tools = ["edit"]
        tool_timeout_sec = 1.5
        tools = { find = { approval_mode = "prompt" }, edit = { approval_mode = "approve" } }"#,
    );
    assert_eq!(
        ours["connections"]["docs"],
        json!({
            "mcp": {"url": "https://a.example/mcp"},
            "auth": {"headers": {"Authorization": "Bearer ${TOKEN}", "X-Plain": "$${NOT}"}},
            "policy": {"allow": ["find", "edit"], "deny": ["edit"], "approval": {"operations": {"find": "ask"}}},
            "limits": {"timeout_ms": 1500},
        })
    );
    assert!(notes.contains("will ask"), "{notes}");
}

#[test]
fn a_server_that_cannot_be_set_up_costs_only_itself() {
    let file = r#"{"mcpServers": {"z": {"command": "x"}, "unset": {"command": "${NO_SUCH_VARIABLE}"},
        "plain": {"url": "http://a.example/"}, "bad": {"args": "s3cr3t"}, "a": {"url": "http://127.0.0.1:9/"}}}"#;
    let (_folder, path) = saved(".cursor/mcp.json", file);
    let mut import = Import::read(path).unwrap();
    let config = import.load(&factories()).unwrap();
    assert_eq!(config.connections.keys().collect::<Vec<_>>(), ["z", "a"]);
    let notes = format!("{import:?}");
    assert!(
        notes.contains("NO_SUCH_VARIABLE") && notes.contains("https") && !notes.contains("s3cr3t"),
        "{notes}"
    );
}

#[test]
fn what_is_no_client_config_is_named_as_such() {
    for (name, text, cause) in [
        ("a.json", r#"{"connections": {}}"#, "no `mcpServers`"),
        ("a.json", "", "no `mcpServers`"),
        ("a.json", "```json\n{}\n```", "Markdown fence"),
        ("a.json", r#"{"mcpServers": {"a": {"command": "C:\Users\s3cr3t"}}}"#, "line 1"),
        ("a.toml", "[mcp_servers.a]\nkey = s3cr3t", "line 2"),
    ] {
        let (_folder, path) = saved(name, text);
        let error = Import::read(&path).unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("s3cr3t"), "{error}");
    }
    let (_folder, path) =
        saved("deep.json", format!("{{\"mcpServers\": {{\"a\": {}", "[".repeat(100_000)));
    assert!(Import::read(path).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_name_and_argument_survive_the_printed_config(name in "[ -~é]{0,40}", arg in r#"(\$|\{|\}|a|"|\\|:-){0,10}"#) {
        let file = json!({"mcpServers": {&name: {"command": "x", "args": [&arg]}}});
        let (_folder, path) = saved("claude_desktop_config.json", file.to_string());
        let (_other, ours) = saved("ours.yaml", Import::read(path).unwrap().to_json());
        let config = Config::load(ours, &factories()).unwrap();
        let connection = Secret::exposing(|| json!(config.connections[0]));
        prop_assert_eq!(&connection["mcp"]["args"], &json!([arg]));
    }
}
