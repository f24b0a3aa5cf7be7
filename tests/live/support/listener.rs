//! A peer that listens on loopback.

use std::fs::{self, File};
use std::process::Stdio;

use connectors::prelude::*;
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::{Client, eventually};

/// A program that listens on `PORT`, and writes the port that it got to `PORT_FILE`.
///
/// The program picks its own port, so a test never reaches a server that it did not start.
/// Dropping this kills it, and shows its output if the test has failed.
pub(crate) struct Listener {
    command: Command,
    child: Child,
    folder: TempDir,
    port: u16,
}

impl Listener {
    pub(crate) async fn start(mut command: Command) -> Self {
        let folder = TempDir::new().unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        command.env("PORT", "0").env("PORT_FILE", folder.path().join("port")).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
        let child = command.spawn().expect("the peer starts");
        let mut listener = Self { command, child, folder, port: 0 };
        listener.await_port().await;
        listener
    }

    /// Kills the program, so that it forgets every session, and starts it again on the same port.
    pub(crate) async fn restart(&mut self) {
        self.child.kill().await.unwrap();
        self.child = self.command.env("PORT", self.port.to_string()).spawn().unwrap();
        self.await_port().await;
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The exception that lets a hub reach this program, and nothing else.
    pub(crate) fn network(&self) -> Network {
        Network::default().allow(format!("127.0.0.1:{}", self.port))
    }

    pub(crate) async fn client(&self, connection: impl Into<Connection>) -> Client {
        Client::open_with(connection, self.network(), Caller::local()).await
    }

    async fn await_port(&mut self) {
        let file = self.folder.path().join("port");
        self.port = eventually("the peer to listen", || {
            assert_eq!(self.child.try_wait().unwrap(), None, "the peer has exited");
            fs::read_to_string(&file).ok()?.strip_suffix('\n')?.parse().ok()
        })
        .await;
        fs::remove_file(file).unwrap();
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
            eprintln!("the peer's output:\n{log}");
        }
    }
}
