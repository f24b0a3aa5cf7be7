//! A folder with a config file, and the program run in it.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt as _;
use tokio::process::{Child, Command};

use crate::server::Server;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_connectors");

/// Turns a hang into a failure.
pub(crate) async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(30), work).await.expect("it took too long")
}

pub(crate) struct Project {
    pub(crate) folder: TempDir,
    pub(crate) server: Server,
}

impl Project {
    /// Its config file has one connection, `web`, to the server.
    pub(crate) async fn new() -> Self {
        let project = Self { folder: tempfile::tempdir().unwrap(), server: Server::start().await };
        project.configure(json!({"web": web()}));
        project
    }

    pub(crate) fn configure(&self, connections: Value) {
        self.write("connectors.json", connections);
    }

    pub(crate) fn write(&self, file: &str, connections: Value) {
        let config = json!({"network": {"allow": ["${ADDRESS}"]}, "connections": connections});
        std::fs::write(self.folder.path().join(file), config.to_string()).unwrap();
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(&self.folder).kill_on_drop(true);
        command.env("ADDRESS", self.server.address.to_string()).env_remove("RUST_LOG");
        // The default store has to be the project's own, also for a child, which keeps `HOME`.
        command.env("HOME", self.folder.path()).env("APPDATA", self.folder.path());
        command
            .env_remove("XDG_DATA_HOME")
            .env_remove("COMPOSIO_API_KEY")
            .env_remove("CONNECTORS_STORE")
            .env_remove("CONNECTORS_KEY");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) async fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(args).spawn().unwrap()).await
    }

    /// Makes a call that needs approval, and gives its id.
    pub(crate) async fn leave_waiting(&self, options: &[&str]) -> String {
        let args = [&["call", "web__save", r#"{"text": "draft"}"#, "--json"], options].concat();
        self.run(&args).await.exits(3).json()["pending"].as_str().unwrap().to_owned()
    }

    /// Where the default store is.
    pub(crate) fn data_folder(&self) -> PathBuf {
        self.folder.path().join(if cfg!(windows) {
            "connectors"
        } else {
            ".local/share/connectors"
        })
    }

    pub(crate) fn store_holds(&self, text: &str) -> bool {
        std::fs::read_dir(self.data_folder()).unwrap().any(|file| {
            String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(text)
        })
    }

    pub(crate) async fn run_with_stdin(&self, args: &[&str], input: &str) -> Run {
        let mut child = self.command(args).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).await.unwrap();
        Run::of(child).await
    }
}

/// A connection to the project's server.
pub(crate) fn web() -> Value {
    json!({"mcp": {"url": "http://${ADDRESS}/mcp"}})
}

/// [`web`], with one more key.
pub(crate) fn web_with(key: &str, value: Value) -> Value {
    let mut connection = web();
    connection[key] = value;
    connection
}

/// A connection to `connectors serve`, which reads `inner.json`.
pub(crate) fn inner() -> Value {
    let args = ["serve", "--config", "inner.json", "--store", "memory"];
    json!({"mcp": {"command": BINARY, "args": args, "env": {"ADDRESS": "${ADDRESS}"}}})
}

#[derive(Debug)]
pub(crate) struct Run {
    status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) async fn of(child: Child) -> Self {
        let output = soon(child.wait_with_output()).await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code();
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "{self:#?}");
        self
    }

    #[track_caller]
    pub(crate) fn notes(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{self:#?}");
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
