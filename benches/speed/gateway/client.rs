//! The least MCP client that will do, in 2025-11-25, so that little of a round trip is its own.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader, Lines};
use tokio::net::TcpStream;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use crate::Result;
use crate::measure::memory_of;

pub(super) const TOKEN: &str = "a-token-for-this-benchmark";
const REVISION: &str = "2025-11-25";
const TEXT: &str = "What is the refund policy?";
/// The unit of the times in `/proc/PID/stat`.
const TICK: Duration = Duration::from_millis(10);

/// A gateway's process, and a session with it.
pub(super) struct Client {
    process: Child,
    wire: Wire,
    tool: &'static str,
    requests: u64,
}

enum Wire {
    Stdio(ChildStdin, Box<Lines<BufReader<ChildStdout>>>),
    Http { http: reqwest::Client, url: String, session: Option<http::HeaderValue> },
}

impl Client {
    pub(super) async fn stdio(mut command: Command, tool: &'static str) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.kill_on_drop(true).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).ok_or("no pipes")?;
        let wire = Wire::Stdio(input, Box::new(BufReader::new(output).lines()));
        Self { process, wire, tool, requests: 0 }.greet().await
    }

    pub(super) async fn http(
        mut command: Command,
        port: u16,
        path: &str,
        tool: &'static str,
    ) -> Result<Self> {
        let mut process = command.kill_on_drop(true).spawn()?;
        while TcpStream::connect(("127.0.0.1", port)).await.is_err() {
            if let Some(status) = process.try_wait()? {
                return Err(format!("the gateway has ended: {status}").into());
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let http = reqwest::Client::builder().no_proxy().build()?;
        let wire =
            Wire::Http { http, url: format!("http://127.0.0.1:{port}{path}"), session: None };
        Self { process, wire, tool, requests: 0 }.greet().await
    }

    async fn greet(mut self) -> Result<Self> {
        let info = json!({"name": "bench", "version": "1"});
        let hello = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": info});
        self.request("initialize", hello).await?;
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await?;
        self.request("tools/list", json!({})).await?;
        Ok(self)
    }

    pub(super) async fn echo(&mut self) -> Result {
        let call = json!({"name": self.tool, "arguments": {"text": TEXT}});
        let reply = self.request("tools/call", call).await?;
        if reply.contains(TEXT) { Ok(()) } else { Err(format!("no echo in {reply}").into()) }
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<String> {
        self.requests += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}),
        )
        .await
    }

    async fn send(&mut self, message: Value) -> Result<String> {
        match &mut self.wire {
            Wire::Stdio(input, lines) => {
                input.write_all(format!("{message}\n").as_bytes()).await?;
                if message.get("id").is_none() {
                    return Ok(String::new());
                }
                Ok(lines.next_line().await?.ok_or("the gateway has ended")?)
            }
            Wire::Http { http, url, session } => {
                let mut request = http.post(&*url).bearer_auth(TOKEN).json(&message);
                request = request.header("accept", "application/json, text/event-stream");
                if let Some(session) = &*session {
                    request = request.header("mcp-session-id", session);
                    request = request.header("mcp-protocol-version", REVISION);
                }
                let mut response = request.send().await?.error_for_status()?;
                *session = session.take().or(response.headers_mut().remove("mcp-session-id"));
                Ok(response.text().await?)
            }
        }
    }

    /// The user and system time of all the gateway's threads, without its children's.
    pub(super) fn cpu(&self) -> Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.id()?))?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        Ok(TICK * fields.skip(11).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?)
    }

    pub(super) fn memory(&self) -> Result<f64> {
        memory_of(self.id()?, "VmRSS")
    }

    fn id(&self) -> Result<u32> {
        Ok(self.process.id().ok_or("the gateway has ended")?)
    }
}
