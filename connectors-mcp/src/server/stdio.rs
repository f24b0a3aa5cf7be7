//! Serves one client on a pair of streams, a message to a line.

use std::borrow::Borrow as _;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use connectors_core::{Error, ErrorKind, Result};
use rmcp::model::ErrorData;
pub(crate) use rmcp::transport::io::stdio_pipes as pipes;
use serde_json::Value;
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt as _, AsyncRead, AsyncReadExt as _, AsyncWrite,
    AsyncWriteExt as _, BufReader,
};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::client::{MAX_QUEUED, Outbox};
use super::profile::{INITIALIZE, Profile};
use super::rpc::{self, Message, Request};
use super::traffic::{self, DEFAULT_MAX_OPEN, Line};
use super::{Client, Tools, methods};

const MAX_LINE_BYTES: u64 = 16 << 20;
/// How long the requests that are open when the input ends may go on.
const GRACE: Duration = Duration::from_secs(5);

/// Serves `tools` to `who` until `input` ends.
pub(crate) async fn serve<T: Tools>(
    tools: T,
    who: Arc<T::Who>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> Result<()> {
    let (outbox, queued) = mpsc::channel(MAX_QUEUED);
    let owner = traffic::owner((*who).borrow());
    let session = Session {
        tools: Arc::new(tools),
        who,
        line: Line { traffic: Arc::default(), owner, session: Some(owner) },
        profile: Profile::UNKNOWN,
        outbox,
        running: JoinSet::new(),
    };
    let mut writing = std::pin::pin!(write(queued, output));
    let served = tokio::select! {
        read = session.read(BufReader::new(input)) => {
            read.and(timeout(GRACE, writing).await.unwrap_or(Ok(())))
        }
        written = &mut writing => written,
    };
    match served {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let context = "the session with the client failed";
            Err(Error::caused_by(ErrorKind::Unavailable, context, &cause))
        }
        _ => Ok(()),
    }
}

struct Session<T: Tools> {
    tools: Arc<T>,
    who: Arc<T::Who>,
    line: Line,
    profile: Profile,
    outbox: Outbox,
    running: JoinSet<()>,
}

impl<T: Tools> Session<T> {
    async fn read(mut self, mut input: impl AsyncBufRead + Unpin) -> io::Result<()> {
        while let Some(message) = next_message(&mut input).await? {
            while self.running.try_join_next().is_some() {}
            let refusal = match message {
                Ok(Message::Request(request)) => {
                    let id = request.id.clone();
                    self.start(request).err().map(|error| rpc::failure(&id, &error))
                }
                Ok(Message::Cancel(id)) => {
                    self.line.cancel(id);
                    None
                }
                Ok(Message::Response { id, result }) => {
                    self.line.respond(id, result);
                    None
                }
                Ok(Message::Notice) => None,
                Err(error) => Some(rpc::failure(&Value::Null, &error)),
            };
            if let Some(refusal) = refusal {
                _ = self.outbox.send(refusal.bytes).await;
            }
            // A client that reads nothing must not pile up replies here.
            if self.running.len() > 2 * DEFAULT_MAX_OPEN {
                self.running.join_next().await;
            }
        }
        _ = timeout(GRACE, async { while self.running.join_next().await.is_some() {} }).await;
        self.running.shutdown().await;
        Ok(())
    }

    fn start(&mut self, request: Request) -> Result<(), ErrorData> {
        let profile = self.profile.for_request(&request)?;
        let slot = self.line.admit(&request.id, DEFAULT_MAX_OPEN)?;
        if request.method == INITIALIZE && !profile.revision.is_stateless() {
            self.profile = profile;
        }
        let outbox = self.outbox.clone();
        let client = Client::new(&request, profile, self.line.clone(), Some(outbox.clone()));
        let (tools, who) = (Arc::clone(&self.tools), Arc::clone(&self.who));
        self.running.spawn(async move {
            if let Some(reply) = methods::answer(tools, who, request, client, slot).await {
                _ = outbox.send(reply.bytes).await;
            }
        });
        Ok(())
    }
}

/// The next line that is not blank. One that is too long is skipped, and gives an error.
async fn next_message(
    input: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Option<Result<Message, ErrorData>>> {
    let (mut line, mut is_too_long) = (Vec::new(), false);
    loop {
        line.clear();
        let length = (&mut *input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await?;
        if length as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            is_too_long = true;
        } else if is_too_long {
            let why = format!("a message is past the limit of {MAX_LINE_BYTES} bytes");
            return Ok(Some(Err(ErrorData::invalid_request(why, None))));
        } else if length == 0 {
            return Ok(None);
        } else if !line.trim_ascii().is_empty() {
            return Ok(Some(Message::parse(&line)));
        }
    }
}

async fn write(
    mut queued: mpsc::Receiver<Vec<u8>>,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some(mut message) = queued.recv().await {
        message.push(b'\n');
        output.write_all(&message).await?;
        output.flush().await?;
    }
    Ok(())
}
