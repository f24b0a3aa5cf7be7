//! `run_task`, served by this program as child processes that share a SQLite store.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use connectors_core::store::{Key, Keys};
use connectors_core::{Caller, Hub, Job, Result, async_trait};
use connectors_mcp::{JobRunner, RunTask};
use connectors_store::SqliteStore;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

const FOLDER: &str = "RUN_TASK_FOLDER";
/// The test that turns into the server when this program is started with [`FOLDER`] set.
const ENTRY: &str = "run_task::a_connected_client_starts_jobs_only_while_the_switch_is_on";
const LEASE: Duration = Duration::from_secs(4);

/// Writes down each job, and works on it until there is a file `ID.done`.
struct Agents(PathBuf);

#[async_trait]
impl JobRunner for Agents {
    async fn agents(&self, _: &Caller) -> Result<Vec<String>> {
        Ok(vec!["assistant".into(), "researcher".into()])
    }

    async fn run(&self, Job { id, task, caller, .. }: Job) -> Result<()> {
        let seen = json!([task, caller.agent, caller.is_from_outside]);
        std::fs::write(self.0.join(&id), seen.to_string()).unwrap();
        while !self.0.join(format!("{id}.done")).exists() {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }
}

async fn hub(folder: &Path) -> Hub {
    let store = SqliteStore::open(folder.join("store.db")).await.unwrap();
    Hub::builder().store(store).keyring(Keys::new(Key::new([7; 32]))).build().unwrap()
}

async fn until(is_so: impl AsyncFn() -> bool) {
    for _ in 0..2400 {
        if is_so().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("it never came to that");
}

struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Process {
    fn start(folder: &Path) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", ENTRY]).env(FOLDER, folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(format!("{request}\n").as_bytes()).await.unwrap();
        loop {
            // The test harness writes here too.
            let line = self.lines.next_line().await.unwrap().unwrap();
            if let Some((_, rest)) = line.split_once('{') {
                return serde_json::from_str::<Value>(&format!("{{{rest}")).unwrap()["result"]
                    .take();
            }
        }
    }

    /// The job's id, or the refusal.
    async fn run(&mut self, arguments: Value) -> Result<String, String> {
        let params = json!({"name": "run_task", "arguments": arguments});
        let result = self.request("tools/call", params).await;
        let text = result["content"][0]["text"].as_str().unwrap();
        if result["isError"] == true {
            return Err(text.to_owned());
        }
        Ok(serde_json::from_str::<Value>(text).unwrap()["job_id"].as_str().unwrap().to_owned())
    }

    /// The jobs that it takes, of this many.
    async fn offer(&mut self, count: usize) -> Vec<String> {
        let mut ids = Vec::new();
        for _ in 0..count {
            ids.extend(self.run(json!({"task": "Work"})).await);
        }
        ids
    }
}

#[tokio::test]
async fn a_connected_client_starts_jobs_only_while_the_switch_is_on() {
    if let Some(folder) = std::env::var_os(FOLDER).map(PathBuf::from) {
        let server = RunTask::new(hub(&folder).await, Agents(folder)).with_lease(LEASE);
        return server.serve_stdio(Caller::local()).await.unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let (hub, mut server) = (hub(folder.path()).await, Process::start(folder.path()));
    let tools = server.request("tools/list", json!({})).await["tools"].take();
    assert_eq!((tools.as_array().unwrap().len(), &tools[0]["name"]), (1, &json!("run_task")));
    let task = json!({"task": "Read"});
    assert!(server.run(task.clone()).await.unwrap_err().contains("turned off"));

    hub.jobs().enable(&Caller::local(), true).await.unwrap();
    let named = json!({"task": "Read", "agent": "researcher"});
    for (arguments, agent) in [(task.clone(), "assistant"), (named, "researcher")] {
        let file = folder.path().join(server.run(arguments).await.unwrap());
        let expected = json!(["Read", agent, true]).to_string();
        until(async || std::fs::read_to_string(&file).is_ok_and(|it| it == expected)).await;
    }
    let unknown = server.run(json!({"task": "Read", "agent": "root"})).await.unwrap_err();
    assert!(unknown.contains("assistant, researcher"), "{unknown}");
    assert!(server.run(json!({"tsak": "Read"})).await.unwrap_err().contains("invalid arguments"));

    hub.jobs().enable(&Caller::local(), false).await.unwrap();
    assert!(server.run(task).await.unwrap_err().contains("turned off"));
}

#[tokio::test]
async fn two_processes_share_five_slots_which_finishing_or_dying_frees() {
    let folder = tempfile::tempdir().unwrap();
    let (hub, owner) = (hub(folder.path()).await, Caller::local());
    hub.jobs().enable(&owner, true).await.unwrap();
    let running = async || hub.jobs().running(&owner).await.unwrap().len();
    let (mut one, mut two) = (Process::start(folder.path()), Process::start(folder.path()));
    let (mut first, mut second) = (one.offer(1).await, two.offer(2).await);
    let raced = tokio::join!(one.offer(6), two.offer(6));
    first.extend(raced.0);
    second.extend(raced.1);
    assert_eq!(first.len() + second.len(), 5);

    // Slots are renewed for as long as their jobs run.
    tokio::time::sleep(LEASE + LEASE / 4).await;
    let refusal = one.run(json!({"task": "More"})).await.unwrap_err();
    assert!(first.iter().chain(&second).all(|id| refusal.contains(id)), "{refusal}");

    std::fs::write(folder.path().join(format!("{}.done", second.pop().unwrap())), "").unwrap();
    until(async || running().await == 4).await;
    assert_eq!(one.offer(3).await.len(), 1);

    one.child.kill().await.unwrap();
    until(async || running().await == second.len()).await;
    assert_eq!(two.offer(6).await.len(), 5 - second.len());
}
