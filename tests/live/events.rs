//! A real server's notifications reach handlers, in each era.

use connectors::mcp::Revision;
use connectors::prelude::*;
use connectors::{Changes, Delivery, EventHost, EventSettings, Handler, Result};
use serde_json::{Value, json};
use tokio::process::Command;
use tokio::sync::mpsc;

use crate::support::{Client, Listener, done, in_time, installed, live_tests, peer};

live_tests!(
    [an_update_of_server_everything_fires_a_handler]
    for stdio = None, http = Some(("streamableHttp", "/mcp")), sse = Some(("sse", "/sse"))
);

const UPDATED: &str = "notifications/resources/updated";

#[derive(Debug)]
enum News {
    Subscribed,
    Called(Result<Outcome>),
    HeldBack(String),
}

struct Host(mpsc::UnboundedSender<News>);

impl EventHost for Host {
    fn handled(&self, _: &Caller, _: &str, _: &Delivery, result: &Result<Option<Outcome>>) {
        self.0.send(News::Called(result.clone().map(Option::unwrap))).ok();
    }

    fn listening(&self, _: &Caller, _: &str, state: &Result<()>) {
        match state {
            Ok(()) => drop(self.0.send(News::Subscribed)),
            Err(error) => eprintln!("not listening: {error}"),
        }
    }

    fn held_back(&self, _: &Caller, _: &str, changes: &Changes) {
        self.0.send(News::HeldBack(changes.to_string())).ok();
    }
}

/// A client whose handler calls `tool` with the URI of each update.
struct Watching {
    client: Client,
    news: mpsc::UnboundedReceiver<News>,
}

impl Watching {
    async fn start(mcp: Mcp, network: Network, uri: &str, [tool, argument]: [&str; 2]) -> Self {
        let arguments = json!({argument: {"$event": "$.uri"}});
        let handler = Handler::call(UPDATED, format!("{}__{tool}", Client::SLUG), arguments);
        // server-everything's `gzip-file-as-resource` fetches any URL, so no test may reach it.
        let rules = Rules::default().deny("gzip-*").approval(Risk::Write, Approval::Allow);
        let settings = EventSettings::default().resource(uri).handler("h", handler);
        let connection = mcp.with_policy(rules).with_events(settings);
        let client = Client::open_with(connection, network, Caller::local()).await;
        let (sender, news) = mpsc::unbounded_channel();
        let events = client.hub.events(Host(sender));
        tokio::spawn(events.run());
        events.listen(&Caller::local(), Client::SLUG).await.unwrap();
        Self { client, news }
    }

    async fn next(&mut self) -> News {
        in_time("news", self.news.recv()).await.unwrap()
    }

    /// Once it is subscribed, calls `trigger`, and gives what the handler's call answered.
    async fn fire(&mut self, trigger: &str) -> String {
        while !matches!(self.next().await, News::Subscribed) {}
        self.client.output(trigger, Value::Null).await;
        loop {
            if let News::Called(result) = self.next().await {
                break done(result).to_text();
            }
        }
    }
}

async fn an_update_of_server_everything_fires_a_handler(web: Option<(&str, &str)>) {
    const URI: &str = "demo://resource/dynamic/text/1";
    let script = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
    let args = |mode: &str| {
        ["--require".into(), peer("loopback.cjs"), installed("LIVE_MCP_NODE", script), mode.into()]
    };
    let (mut mcp, mut server) = (Mcp::stdio("node").args(args("stdio")), None);
    if let Some((mode, path)) = web {
        let mut command = Command::new("node");
        command.args(args(mode));
        mcp = Mcp::http(server.insert(Listener::start(command).await).url(path));
    }
    let network = server.as_ref().map(Listener::network).unwrap_or_default();
    let mut watching = Watching::start(mcp, network, URI, ["echo", "message"]).await;
    assert_eq!(watching.fire("toggle-subscriber-updates").await, format!("Echo: {URI}"));
    if let Some(server) = &mut server {
        server.restart().await;
        assert_eq!(watching.fire("toggle-subscriber-updates").await, format!("Echo: {URI}"));
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn fastmcp_is_listened_to_without_a_session() {
    let mut command = Command::new(installed("LIVE_MCP_PYTHON", "bin/python"));
    command.arg(peer("fastmcp_events.py"));
    command.env("FASTMCP_CHECK_FOR_UPDATES", "off").env("FASTMCP_TELEMETRY_MODE", "off");
    let mut server = Listener::start(command).await;
    let mcp = Mcp::http(server.url("/mcp")).revision(Revision::V2026_07_28);
    let mut watching =
        Watching::start(mcp, server.network(), "notes://today", ["saw", "uri"]).await;
    assert_eq!(watching.fire("touch").await, "saw notes://today");
    server.restart().await;
    assert_eq!(watching.fire("touch").await, "saw notes://today");

    watching.client.output("grow", Value::Null).await;
    let news = watching.next().await;
    assert!(matches!(&news, News::HeldBack(held) if held == "new: wipe"), "{news:?}");
}
