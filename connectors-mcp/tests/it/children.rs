//! Servers that run as child processes. The child is this test program, started again.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use connectors_core::auth::{Auth, AuthStrategy, Credential};
use connectors_core::testing::ConnectorContract;
use connectors_core::{Caller, ErrorKind, Hub, ProblemKind, Result, Source, async_trait};
use connectors_mcp::Mcp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::signal::unix::{SignalKind, signal};

use crate::support::*;

/// The one test that the child runs. With `ROLE` set, it plays that role instead.
const ENTRY: [&str; 3] = ["children::a_child_meets_the_contract", "--exact", "--nocapture"];
const ROLE: &str = "FAKE_ROLE";
const CANARY: &str = "canary-77c1a9f4";

#[tokio::test]
async fn a_child_meets_the_contract() {
    if let Ok(role) = env::var(ROLE) {
        play(&role).await;
        std::process::exit(0);
    }
    let stage = Stage::new();
    ConnectorContract::new(stage.child("plain"), "echo", json!({"text": "hi"})).check().await;
    assert!(stage.living().is_empty());
}

/// A role is a list of traits, such as `parent stubborn`. Whatever happens, it ends within a minute.
async fn play(role: &str) {
    let has = |word| role.split(' ').any(|each| each == word);
    let _deaf = has("stubborn").then(|| signal(SignalKind::terminate()).unwrap());
    record("pids", &std::process::id().to_string());
    if has("parent") {
        // It keeps our stdout and stderr open, and only a KILL ends it.
        let mut command = Command::new(env::current_exe().unwrap());
        let before = read(Path::new("pids")).len();
        #[expect(clippy::zombie_processes, reason = "ending it is the client's job")]
        command.args(ENTRY).env(ROLE, "mute stubborn").stdin(Stdio::null()).spawn().unwrap();
        eventually("the grandchild runs", async || read(Path::new("pids")).len() > before).await;
    }
    if has("broken") {
        eprintln!("no API key given");
        std::process::exit(2);
    }
    let minute = Duration::from_secs(60);
    if !has("mute") {
        let serving = server().speak(tokio::io::stdin(), tokio::io::stdout());
        tokio::time::timeout(minute, serving).await.ok();
        record("endings", "input closed");
    }
    if has("polite") {
        let mut terminate = signal(SignalKind::terminate()).unwrap();
        tokio::time::timeout(minute, terminate.recv()).await.ok();
        record("endings", "terminated");
    } else if has("mute") || has("stubborn") {
        tokio::time::sleep(minute).await;
    }
}

fn server() -> Fake {
    let fake = Fake::new(OLD).on("echo", |request| match &request["params"]["arguments"]["text"] {
        words if words == "wait" => {
            record("waits", "");
            Vec::new()
        }
        words => vec![reply(request, text(words.as_str().unwrap()))],
    });
    record("tokens", &env::var("API_TOKEN").unwrap_or_default());
    fake.on("work", |request| {
        let arguments = &request["params"]["arguments"];
        if let Some(noise) = arguments["stderr"].as_u64() {
            eprint!("{}", "e".repeat(usize::try_from(noise).unwrap()));
            eprintln!(
                "fatal: {}{}",
                env::var("API_TOKEN").unwrap_or_default(),
                arguments["after"].as_str().unwrap_or("")
            );
        }
        if let Some(megabytes) = arguments["megabytes"].as_u64() {
            print!(r#"{{"jsonrpc":"2.0","result":{{"content":[{{"type":"text","text":""#);
            let megabyte = vec![b'x'; 1_000_000];
            (0..megabytes).for_each(|_| std::io::stdout().write_all(&megabyte).unwrap());
            return vec![format!("\"}}]}},\"id\":{}}}\n", request["id"]).into()];
        }
        let answer = reply(request, json!({"structuredContent": Value::from_iter(env::vars())}));
        if let Some(status) = arguments["exit"].as_i64() {
            if status == 0 {
                println!("{answer}");
            }
            std::process::exit(i32::try_from(status).unwrap());
        }
        vec![answer]
    })
}

fn record(file: &str, line: &str) {
    let mut file = fs::File::options().create(true).append(true).open(file).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn read(file: &Path) -> Vec<String> {
    fs::read_to_string(file).unwrap_or_default().lines().map(str::to_owned).collect()
}

/// The folder that children run in, and record their process ids in.
struct Stage(TempDir);

impl Stage {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn child(&self, role: &str) -> Mcp {
        let program = env::current_exe().unwrap();
        Mcp::stdio(program.to_str().unwrap()).args(ENTRY).env(ROLE, role).cwd(self.0.path())
    }

    fn started(&self) -> Vec<String> {
        read(&self.0.path().join("pids"))
    }

    /// Zombies do not count: reaping an orphan is up to the system.
    fn living(&self) -> Vec<String> {
        let is_running = |pid: &String| {
            let state = match fs::read_to_string(format!("/proc/{pid}/stat")) {
                Ok(stat) => stat.rsplit(") ").next().unwrap().into(),
                Err(_) if cfg!(target_os = "linux") => return false,
                Err(_) => {
                    Command::new("ps").args(["-o", "state=", "-p", pid]).output().unwrap().stdout
                }
            };
            state.first().is_some_and(|state| *state != b'Z')
        };
        self.started().into_iter().filter(is_running).collect()
    }

    async fn empties(&self) {
        assert!(!self.started().is_empty());
        eventually("no process is left", async || self.living().is_empty()).await;
    }
}

#[tokio::test]
async fn a_child_gets_few_of_the_hosts_variables() {
    let stage = Stage::new();
    let client = Client::new(
        stage.child("plain").env("REGION", "eu-west-1").with_auth(Auth::env("API_TOKEN", CANARY)),
    )
    .await;
    let variables = client.work().await.unwrap().structured.unwrap();
    assert_eq!(
        (&variables["REGION"], &variables["API_TOKEN"]),
        (&json!("eu-west-1"), &json!("[redacted]"))
    );
    assert_eq!(variables["PATH"], env::var("PATH").unwrap());

    let allowed = ["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
    let withheld = Vec::from_iter(
        env::vars().map(|(name, _)| name).filter(|name| !allowed.contains(&name.as_str())),
    );
    assert!(!withheld.is_empty());
    // macOS sets variables of its own, which start with two underscores.
    assert_eq!(
        withheld.iter().find(|name| variables.get(name).is_some() && !name.starts_with("__")),
        None
    );
}

#[tokio::test]
async fn a_crash_gives_its_status_and_last_words_though_a_grandchild_holds_the_pipes() {
    let stage = Stage::new();
    let client = Client::new(stage.child("parent").env("API_TOKEN", CANARY)).await;
    let error = client.call("work", json!({"stderr": 0, "exit": 3})).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutcomeUnknown);
    assert_has(error, "(exit status: 3); its stderr ended with: fatal: [redacted]");
    stage.empties().await;
    client.assert_healthy().await;
    assert_eq!(stage.started().len(), 4);
}

#[tokio::test]
async fn no_part_of_a_credential_survives_the_cut_of_stderr() {
    let stage = Stage::new();
    let client = Client::new(stage.child("plain").env("API_TOKEN", CANARY)).await;
    let margin = connectors_core::auth::Scrubber::new([CANARY.into()]).longest();
    // The credential lies across the end of what is shown, and then of what is kept.
    for after in [2040, 2040 + margin] {
        let arguments = json!({"stderr": 9000, "after": ".".repeat(after), "exit": 1});
        let error = client.call("work", arguments).await.unwrap_err().to_string();
        assert!(
            error.ends_with("....") && error.len() < 2400 && !error.contains("a9f4"),
            "{error}"
        );
    }
}

#[tokio::test]
async fn a_flood_on_stderr_does_not_freeze_the_child() {
    let stage = Stage::new();
    let client = Client::new(stage.child("plain")).await;
    assert!(!client.call("work", json!({"stderr": 5_000_000})).await.unwrap().is_error);
}

#[tokio::test]
async fn a_reply_written_just_before_an_exit_counts() {
    let stage = Stage::new();
    let client = Client::new(stage.child("plain")).await;
    assert!(client.call("work", json!({"exit": 0})).await.unwrap().structured.is_some());
    client.assert_healthy().await;
}

#[tokio::test]
async fn a_huge_reply_is_refused_and_the_next_call_works() {
    let stage = Stage::new();
    let client = Client::new(stage.child("plain")).await;
    // The first is skipped. The second might never end, so the child is replaced.
    for (megabytes, children) in [(20, 1), (200, 2)] {
        let error = client.call("work", json!({"megabytes": megabytes})).await.unwrap_err();
        assert_has(error, "limits.max_message_bytes");
        client.assert_healthy().await;
        assert_eq!(stage.started().len(), children);
    }
}

#[tokio::test]
async fn a_child_is_asked_to_end_before_it_is_made_to() {
    let stage = Stage::new();
    Client::new(stage.child("polite")).await.hub.shutdown().await;
    assert_eq!(read(&stage.0.path().join("endings")), ["input closed", "terminated"]);
    assert!(stage.living().is_empty());
}

#[tokio::test]
async fn shutdown_ends_the_whole_group() {
    for role in ["parent", "parent stubborn"] {
        let stage = Stage::new();
        let client = Client::new(stage.child(role)).await;
        assert_eq!(stage.living().len(), 2);
        client.hub.shutdown().await;
        stage.empties().await;
    }
}

#[tokio::test]
async fn a_jobs_child_ends_with_the_job() {
    let stage = Stage::new();
    let client = Client::new(stage.child("plain")).await;
    let caller = Caller::local().with_job("nightly");
    let tools = client.hub.toolset(caller.clone()).await.unwrap();
    assert_eq!(stage.started().len(), 1);
    Client { hub: client.hub.clone(), tools }.assert_healthy().await;
    assert_eq!(stage.living().len(), 2);
    client.hub.end_job(&caller.tenant, "nightly").await;
    assert_eq!(stage.living(), stage.started()[..1]);
}

#[test]
fn dropping_the_hub_or_its_runtime_ends_the_whole_group() {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    for drops_hub in [true, false] {
        let (stage, own) = (Stage::new(), runtime());
        let client = own.block_on(Client::new(stage.child("parent stubborn")));
        assert_eq!(stage.living().len(), 2);
        let (mut client, mut own) = (Some(client), Some(own));
        if drops_hub {
            drop(client.take())
        } else {
            drop(own.take())
        }
        runtime().block_on(stage.empties());
    }
}

#[tokio::test]
async fn a_start_up_that_is_dropped_leaves_no_process() {
    let stage = Stage::new();
    let hub = Hub::builder().add("s", stage.child("parent mute stubborn")).build().unwrap();
    tokio::select! {
        tools = hub.toolset(Caller::local()) => panic!("{tools:?}"),
        () = eventually("both run", async || stage.living().len() == 2) => {}
    }
    stage.empties().await;
}

#[tokio::test]
async fn a_child_that_cannot_start_says_why() {
    let stage = Stage::new();
    let client = Client::new(stage.child("broken")).await;
    assert_has(client.problems(), "(exit status: 2); its stderr ended with: no API key given");

    let client = Client::new(Mcp::stdio("no-such-mcp-server --flag")).await;
    assert_eq!(client.tools.problems()[0].kind, ProblemKind::Failed(ErrorKind::Config));
    assert_has(client.problems(), "cannot start `no-such-mcp-server --flag`");
}

#[tokio::test]
async fn a_long_credential_costs_none_of_the_last_words() {
    let stage = Stage::new();
    let client = Client::new(stage.child("plain").env("API_TOKEN", CANARY.repeat(200))).await;
    let after = format!(" because {}", "é".repeat(100));
    let arguments = json!({"stderr": 9000, "after": after, "exit": 1});
    let error = client.call("work", arguments).await.unwrap_err();
    assert!(!error.message().contains("a9f4"), "{error}");
    assert_has(error, after.trim());
}

#[derive(Debug, Clone)]
struct Vault(Arc<Mutex<&'static str>>);

#[async_trait]
impl AuthStrategy for Vault {
    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        Credential::default().with_env("API_TOKEN", *self.0.lock())
    }
}

#[tokio::test]
async fn an_idle_child_is_restarted_with_a_rotated_credential() {
    let (stage, vault) = (Stage::new(), Vault(Arc::new(Mutex::new("first-token"))));
    let source = stage.child("plain").with_auth(Auth::strategy("vault"));
    let hub =
        Hub::builder().auth_strategy("vault", vault.clone()).add("s", source).build().unwrap();
    let client = Client { tools: hub.toolset(Caller::local()).await.unwrap(), hub };
    let recorded = |file| read(&stage.0.path().join(file));

    tokio::select! {
        result = client.call("echo", json!({"text": "wait"})) => panic!("{result:?}"),
        () = async {
            eventually("the call runs", async || !recorded("waits").is_empty()).await;
            *vault.0.lock() = "second-token";
            client.assert_healthy().await;
        } => assert_eq!(recorded("tokens"), ["first-token"]),
    }
    client.assert_healthy().await;
    client.assert_healthy().await;
    assert_eq!(recorded("tokens"), ["first-token", "second-token"]);
    assert_eq!(recorded("endings"), ["input closed"]);
    assert_eq!(stage.living(), stage.started()[1..]);
}
