//! Drives `flaky_server.py`, and reads the journal in which it notes its processes and messages.

use std::fs;
use std::process::Command;

use connectors::Result;
use connectors::prelude::*;
use serde::Deserialize;
use serde_json::json;
use tempfile::NamedTempFile;

use super::python_program;
use crate::support::{Client, PATIENCE, eventually, peer};

/// Which protocol the server speaks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Era {
    Handshake,
    Modern,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Start { pid: u32 },
    Grandchild { pid: u32 },
    Message { method: String, name: Option<String> },
    Eof,
}

pub(super) struct Flaky {
    /// Its tools have no hints, so both are writes. They run without approval.
    pub connection: Connection,
    journal: NamedTempFile,
}

impl Flaky {
    pub(super) fn new(mode: &str, era: Era) -> Self {
        let journal = NamedTempFile::new().unwrap();
        // A process that is left behind must not end by itself while a test waits for its end.
        let lifetime = (PATIENCE * 4).as_secs().to_string();
        let mcp = Mcp::stdio(python_program("python"))
            .args([&peer("flaky_server.py"), mode, "--lifetime", &lifetime])
            .args(["--journal", journal.path().to_str().unwrap()])
            .args((era == Era::Modern).then_some("--modern"))
            .env("GIVEN", "by the operator");
        let connection = mcp.with_policy(Rules::default().approval(Risk::Write, Approval::Allow));
        Self { connection, journal }
    }

    pub(super) async fn client(&self) -> Client {
        Client::open(self.connection.clone()).await
    }

    /// How often the server has been started.
    pub(super) fn starts(&self) -> usize {
        self.events().filter(|event| matches!(event, Event::Start { .. })).count()
    }

    /// Whether a server has seen its input close, which is the polite end.
    pub(super) fn saw_eof(&self) -> bool {
        self.events().any(|event| matches!(event, Event::Eof))
    }

    /// How many messages had this method, or called this tool.
    pub(super) fn received(&self, what: &str) -> usize {
        let is_wanted = |event: &Event| matches!(event, Event::Message { method, name } if name.as_ref().unwrap_or(method) == what);
        self.events().filter(is_wanted).count()
    }

    /// The servers and grandchildren that are still there, oldest first.
    pub(super) fn processes(&self) -> Vec<u32> {
        let pids = self.events().filter_map(|event| match event {
            Event::Start { pid } | Event::Grandchild { pid } => Some(pid),
            _ => None,
        });
        pids.filter(|pid| is_left(*pid)).collect()
    }

    pub(super) async fn await_processes(&self, count: usize) {
        assert!(self.starts() > 0, "the server never started");
        let what = format!("{count} processes to be left");
        eventually(&what, || (self.processes().len() == count).then_some(())).await;
    }

    /// How every test of a fault ends: `echo` answers, `work` was sent so often, and nothing is left.
    pub(super) async fn assert_recovers(&self, client: &Client, works: usize) {
        assert_echoes(client, "echo").await;
        assert_eq!((self.received("work"), self.received("echo")), (works, 1));
        client.hub.shutdown().await;
        self.await_processes(0).await;
    }

    fn events(&self) -> impl Iterator<Item = Event> {
        let journal = fs::read_to_string(&self.journal).unwrap();
        let whole = journal.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        Vec::from_iter(whole.map(|line| serde_json::from_str(line).unwrap())).into_iter()
    }
}

pub(super) async fn work(client: &Client) -> Result<Outcome> {
    client.call("work", json!({})).await
}

pub(super) async fn assert_echoes(client: &Client, tool: &str) {
    assert_eq!(client.output(tool, json!({"text": "hello"})).await.to_text(), "hello");
}

/// Whether a process runs, or is a child of ours that nobody has reaped. Orphans are for init to reap.
fn is_left(pid: u32) -> bool {
    let ps =
        Command::new("ps").args(["-o", "stat=", "-o", "ppid=", "-p", &pid.to_string()]).output();
    let line = String::from_utf8(ps.expect("`ps` is installed").stdout).unwrap();
    line.trim().split_once(' ').is_some_and(|(state, parent)| {
        !state.starts_with('Z') || parent.trim().parse() == Ok(std::process::id())
    })
}
