//! A server that runs as a child process, and the end of all that it started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use connectors_core::auth::{Credential, Scrubber};
use connectors_core::{Context, Error, ErrorKind, Result};
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::{Pipe, PipeLink};

/// The host's variables that a child keeps. Any other could be one of the host's secrets.
#[cfg(not(windows))]
const INHERITED: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
#[cfg(windows)]
const INHERITED: &[&str] = &[
    "APPDATA",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

/// How long a child gets to exit after its input closes, and again after it is asked to.
const GRACE: Duration = Duration::from_secs(1);
/// How long stderr is read after an exit. A grandchild may hold it open for ever.
const LAST_WORDS_WAIT: Duration = Duration::from_millis(100);
const LAST_WORDS_BYTES: usize = 2048;

/// What to run.
pub(crate) struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
}

impl Program {
    pub(crate) async fn start(&self, cx: &Context) -> Result<(PipeLink, Process)> {
        let credential = cx.account().credential().await?;
        let secrets = credential.env().map(|(name, value)| (name, value.expose()));
        let mut child = self.spawn(secrets).map_err(|cause| {
            let place = self.cwd.as_ref().map(|cwd| format!(" in {}", cwd.display()));
            let context = format!("cannot start `{}`{}", self.command, place.unwrap_or_default());
            Error::caused_by(ErrorKind::Config, &context, &cause)
        })?;
        let group = Arc::new(Group(Mutex::new(child.id())));
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Error::new(ErrorKind::Unavailable, "the server has no pipes"));
        };

        let (stop, stopped) = oneshot::channel();
        let (exited, exit) = oneshot::channel();
        let stderr = LastWords::new(stderr, cx.account().scrubber());
        let watch = watch(child, KillOnDrop(Arc::clone(&group)), stderr, stopped, exited);
        let process =
            Process { stop, watch: tokio::spawn(watch), credential, _group: KillOnDrop(group) };
        let exit = exit.map(|reason| {
            reason.unwrap_or_else(|_| Error::new(ErrorKind::Unavailable, "the server was stopped"))
        });
        let limit = cx.limits().max_message_bytes;
        Ok((PipeLink::new(Pipe::new(stdout, stdin), limit, Some(exit.boxed())), process))
    }

    fn spawn<'a>(&self, secrets: impl Iterator<Item = (&'a str, &'a str)>) -> io::Result<Child> {
        // Platforms disagree on whether a relative path starts at our folder or at the child's.
        let mut command = if is_path(&self.command) {
            Command::new(std::path::absolute(&self.command)?)
        } else {
            Command::new(&self.command)
        };
        command
            .args(&self.args)
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(&self.env)
            .envs(secrets)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        if let Some(cwd) = &self.cwd {
            command.current_dir(cwd);
        }
        #[cfg(unix)]
        command.process_group(0);
        command.spawn()
    }
}

/// Whether a command names a file, rather than something to look for on `PATH`.
pub(crate) fn is_path(command: &str) -> bool {
    Path::new(command).components().count() > 1
}

/// A running child. Dropping it kills the child's process group at once, with or without a runtime.
pub(crate) struct Process {
    stop: oneshot::Sender<()>,
    watch: JoinHandle<()>,
    /// What the child's variables were taken from.
    credential: Credential,
    _group: KillOnDrop,
}

impl Process {
    /// Whether the child got the variables that this credential would give it.
    pub(crate) fn has(&self, credential: &Credential) -> bool {
        self.credential.env().eq(credential.env())
    }

    /// Gives the child, whose input must be closed by now, time to go by itself; then ends its group.
    pub(crate) async fn stop(self) {
        // Either fails only when the watch is over, and with it the group.
        let _ = self.stop.send(());
        let _ = self.watch.await;
    }
}

/// Follows the child from its start until nothing of its group is left.
async fn watch(
    mut child: Child,
    group: KillOnDrop,
    mut stderr: LastWords,
    stopped: oneshot::Receiver<()>,
    exited: oneshot::Sender<Error>,
) {
    let overdue = async {
        let _ = stopped.await;
        sleep(GRACE).await;
    };
    let status = stderr
        .read_during(async {
            tokio::select! {
                status = child.wait() => status.ok(),
                () = overdue => None,
            }
        })
        .await;
    if let Some(status) = status {
        let _ = timeout(LAST_WORDS_WAIT, stderr.read()).await;
        let _ = exited.send(stderr.explain(status));
    }

    // Even a clean exit can leave grandchildren behind.
    group.0.signal(Signal::Terminate);
    let gone = async {
        let _ = child.wait().await;
        while group.0.signal(Signal::Probe) {
            sleep(Duration::from_millis(10)).await;
        }
    };
    let _ = timeout(GRACE, stderr.read_during(gone)).await;
    drop(group);
    // Reaps the child, and reaches it even if it has left its group.
    let _ = child.kill().await;
}

/// The end of a child's stderr. The rest is read and dropped, or a full pipe would freeze the child.
struct LastWords {
    stderr: ChildStderr,
    scrubber: Scrubber,
    tail: Vec<u8>,
    /// The length of the longest credential. So much more is kept than is shown, because a
    /// credential that was cut in two would not be recognised.
    margin: usize,
}

impl LastWords {
    fn new(stderr: ChildStderr, scrubber: Scrubber) -> Self {
        let margin = scrubber.longest();
        Self { stderr, scrubber, tail: Vec::new(), margin }
    }

    async fn read(&mut self) {
        loop {
            self.tail.reserve(16 << 10);
            let Ok(1..) = self.stderr.read_buf(&mut self.tail).await else { return };
            let excess = self.tail.len().saturating_sub(LAST_WORDS_BYTES + self.margin);
            self.tail.drain(..excess);
        }
    }

    async fn read_during<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        tokio::select! {
            biased;
            done = &mut work => done,
            () = self.read() => work.await,
        }
    }

    fn explain(&self, status: ExitStatus) -> Error {
        let scrubbed = |bytes| self.scrubber.text(&String::from_utf8_lossy(bytes)).into_owned();
        let shown = self.tail.split_at(self.tail.len().saturating_sub(LAST_WORDS_BYTES)).1;
        let (kept, shown) = (scrubbed(&self.tail), scrubbed(shown));
        // The two differ only where the cut went through a credential, so their common end has none.
        let pairs = kept.chars().rev().zip(shown.chars().rev());
        let common: usize = pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        let words = kept.split_at(kept.len() - common).1;
        let message = match words.trim() {
            "" => format!("the server exited ({status})"),
            words => format!("the server exited ({status}); its stderr ended with: {words}"),
        };
        Error::new(ErrorKind::Unavailable, message)
    }
}

/// The id of a child's process group, forgotten once the group is gone since it may be reused.
struct Group(Mutex<Option<u32>>);

#[derive(Clone, Copy, PartialEq)]
enum Signal {
    Probe,
    Terminate,
    Kill,
}

impl Group {
    /// Says whether any process got the signal.
    fn signal(&self, signal: Signal) -> bool {
        let mut id = self.0.lock();
        let reached = id.is_some_and(|id| signal_group(id, signal));
        if !reached || signal == Signal::Kill {
            *id = None;
        }
        reached
    }
}

#[cfg(unix)]
fn signal_group(id: u32, signal: Signal) -> bool {
    use rustix::process::{self, Pid, kill_process_group, test_kill_process_group};

    i32::try_from(id).ok().and_then(Pid::from_raw).is_some_and(|group| {
        match signal {
            Signal::Probe => test_kill_process_group(group),
            Signal::Terminate => kill_process_group(group, process::Signal::TERM),
            Signal::Kill => kill_process_group(group, process::Signal::KILL),
        }
        .is_ok()
    })
}

/// Without process groups, only the child itself is ended.
#[cfg(not(unix))]
fn signal_group(_: u32, _: Signal) -> bool {
    false
}

/// Both the session and the watching task hold one: a host may drop either first.
struct KillOnDrop(Arc<Group>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.signal(Signal::Kill);
    }
}
