//! `connectors serve` against other gateways, each a process in front of the same echo server.

mod client;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, net};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use self::client::{Client, TOKEN};
use crate::Result;
use crate::measure::{Effort, input, verdict};
use crate::server::Server;

/// The peers keep no state. A SQLite store, the command's default, costs a read for each call.
const STORES: [(&str, &str); 2] = [("memory", "memory"), ("SQLite", "sqlite:store.db")];

pub(crate) async fn http() -> Result {
    let (Some(ours), Some(peer)) = (input("BENCH_CONNECTORS"), input("BENCH_MCP_PROXY")) else {
        return Ok(());
    };
    for (label, store) in STORES {
        let (folder, port) = (TempDir::new()?, free_port()?);
        let mut command = serve(&ours, folder.path(), store)?;
        command.args(["--http", &format!("127.0.0.1:{port}")]).env("CONNECTORS_TOKEN", TOKEN);
        let ours = Client::http(command, port, "/mcp", "bench__echo").await?;
        let port = free_port()?;
        let peer = Client::http(mcp_proxy(&peer, folder.path(), port)?, port, "/", "bench__echo");
        let [ours, peer] = compare([ours, peer.await?], Effort { rounds: 20, runs: 1000 }).await?;

        println!("  with the {label} store, against mcp-proxy");
        report("median latency", "µs", ours.latency, peer.latency, Some(1.0));
        report("CPU per call", "µs", ours.cpu, peer.cpu, Some(0.5));
        report("memory", "MiB", ours.memory, peer.memory, None);
    }
    Ok(())
}

pub(crate) async fn stdio() -> Result {
    let (Some(ours), Some(python)) = (input("BENCH_CONNECTORS"), input("BENCH_PYTHON")) else {
        return Ok(());
    };
    for (label, store) in STORES {
        let folder = TempDir::new()?;
        let ours = Client::stdio(serve(&ours, folder.path(), store)?, "bench__echo").await?;
        let mut peer = Command::new(&python);
        peer.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers/fastmcp_proxy.py"));
        peer.arg(echo_server()?.to_string());
        peer.envs([("FASTMCP_CHECK_FOR_UPDATES", "off"), ("FASTMCP_TELEMETRY_MODE", "off")]);
        let peer = Client::stdio(peer, "echo").await?;
        let [ours, peer] = compare([ours, peer], Effort { rounds: 10, runs: 200 }).await?;

        println!("  with the {label} store, against FastMCP's proxy");
        report("median latency", "µs", ours.latency, peer.latency, Some(0.125));
        report("CPU per call", "µs", ours.cpu, peer.cpu, None);
        report("memory", "MiB", ours.memory, peer.memory, Some(0.2));
    }
    Ok(())
}

/// Its `command` and `env`.
fn echo_server() -> Result<Value> {
    let command = Server::default().command()?.into_std();
    let env = command.get_envs().map(|(name, value)| {
        (name.to_string_lossy().into_owned(), json!(value.unwrap_or_default().to_string_lossy()))
    });
    Ok(json!({"command": PathBuf::from(command.get_program()), "env": Value::from_iter(env)}))
}

fn serve(program: &Path, folder: &Path, store: &str) -> Result<Command> {
    let policy = json!({"allow": ["echo*"], "deny": ["echo_2"]});
    let config = json!({"connections": {"bench": {"mcp": echo_server()?, "policy": policy}}});
    fs::write(folder.join("connectors.json"), config.to_string())?;
    let mut command = Command::new(program);
    command.args(["serve", "--store", store]).current_dir(folder);
    Ok(command)
}

/// With a bearer token and an allow list as ours has, and with no log of each call.
fn mcp_proxy(program: &Path, folder: &Path, port: u16) -> Result<Command> {
    let server = echo_server()?;
    let command = server.get("command").ok_or("the server has no command")?;
    let env = server.get("env").and_then(Value::as_object).into_iter().flatten();
    let env = Vec::from_iter(env.map(|(name, value)| format!("{name} = {value}"))).join(", ");
    let config = format!(
        r#"
        proxy = {{ name = "bench", separator = "__", listen = {{ host = "127.0.0.1", port = {port} }} }}
        auth = {{ type = "bearer", tokens = ["{TOKEN}"] }}
        observability = {{ log_level = "error" }}

        [[backends]]
        name = "bench"
        transport = "stdio"
        command = {command}
        env = {{ {env} }}
        expose_tools = ["echo*"]
        "#
    );
    fs::write(folder.join("proxy.toml"), config)?;
    let mut command = Command::new(program);
    command.current_dir(folder);
    Ok(command)
}

fn free_port() -> Result<u16> {
    Ok(net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port())
}

/// Of the gateway's own process, in microseconds and MiB. Latency is the client's round trip.
struct Figures {
    latency: f64,
    cpu: f64,
    memory: f64,
}

/// One call at a time. After a round to warm up the sides take turns, so that both meet the same machine.
async fn compare(clients: [Client; 2], Effort { rounds, runs }: Effort) -> Result<[Figures; 2]> {
    let mut sides = clients.map(|client| (client, Vec::new(), Duration::ZERO));
    for round in 0..=rounds {
        for (client, times, cpu_before) in &mut sides {
            for _ in 0..runs {
                let start = Instant::now();
                client.echo().await?;
                times.extend((round > 0).then(|| start.elapsed()));
            }
            if round == 0 {
                *cpu_before = client.cpu()?;
            }
        }
    }
    let [ours, peer] = sides.map(|(client, mut times, cpu_before)| -> Result<Figures> {
        times.sort_unstable();
        Ok(Figures {
            latency: times.get(times.len() / 2).ok_or("no calls")?.as_secs_f64() * 1e6,
            cpu: (client.cpu()? - cpu_before).as_secs_f64() * 1e6 / times.len() as f64,
            memory: client.memory()?,
        })
    });
    Ok([ours?, peer?])
}

fn report(what: &str, unit: &str, ours: f64, peer: f64, target: Option<f64>) {
    let ratio = ours / peer;
    let target = target.map(|target| format!("  target {target}x {}", verdict(ratio < target)));
    let target = target.unwrap_or_default();
    println!("    {what:<16} {ours:>8.1} against {peer:>8.1} {unit:<3}  {ratio:.3}x{target}");
}
