//! oidc-provider, and as much of a browser as signing in to it takes.

use std::collections::BTreeMap;
use std::io::{Read as _, Write as _};
use std::net::TcpStream;
use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt as _, BufReader};
use tokio::process::{Child, Command};

use crate::support::{PATIENCE, in_time, installed, peer};

pub(super) struct Provider {
    pub(super) url: String,
    _process: Child,
}

impl Provider {
    pub(super) async fn start() -> Self {
        let mut process = Command::new(installed("LIVE_OAUTH_NODE", "bin/node"))
            .args([peer("oauth_server.mjs"), installed("LIVE_OAUTH_PROVIDER", "")])
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let url = in_time("the provider", lines.next_line()).await.unwrap().unwrap();
        // It prints notices as it goes, and a closed pipe would end it.
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        Self { url, _process: process }
    }

    /// Follows the provider's redirects from `url`, and gives the first that leads elsewhere.
    pub(super) fn consent(&self, url: &str) -> String {
        let (mut path, mut cookies) =
            (url.strip_prefix(&self.url).unwrap().to_owned(), BTreeMap::new());
        loop {
            let reply = self.get(&path, &Vec::from_iter(cookies.values().cloned()).join("; "));
            let headers = |wanted: &'static str| {
                let all = reply.lines().filter_map(|line| line.split_once(": "));
                all.filter(move |(name, _)| name.eq_ignore_ascii_case(wanted))
                    .map(|(_, value)| value)
            };
            for cookie in headers("set-cookie").filter_map(|cookie| cookie.split(';').next()) {
                cookies.insert(cookie.split('=').next().unwrap().to_owned(), cookie.to_owned());
            }
            let location = headers("location").next().unwrap_or_else(|| panic!("{reply}"));
            path = location.trim_start_matches(&self.url).to_owned();
            if !path.starts_with('/') {
                return path;
            }
        }
    }

    /// Calls one of the provider's test controls.
    pub(super) fn control(&self, path: &str) -> Value {
        serde_json::from_str(self.get(path, "").split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    fn get(&self, path: &str, cookies: &str) -> String {
        let address = self.url.trim_start_matches("http://");
        let (mut socket, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(socket, "GET {path} HTTP/1.0\r\nHost: {address}\r\nCookie: {cookies}\r\n\r\n")
            .unwrap();
        socket.read_to_string(&mut reply).unwrap();
        reply
    }
}
