//! One JSON message a line, over a pair of byte streams: a child's, or the host's own.

use std::collections::VecDeque;
use std::time::Duration;
use std::{fmt, io};

use async_trait::async_trait;
use connectors_core::{Context, Error, ErrorKind, Result};
use futures_util::future::BoxFuture;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

use super::lines::Lines;
use super::{Event, Link, Outgoing, queued};

const READ_BYTES: usize = 32 << 10;
/// Past this many unread messages, the server is taken to have stopped reading for good.
const MAX_UNREAD: usize = 4096;
/// A child's pipes close a moment before its exit status is known.
const EXIT_WAIT: Duration = Duration::from_secs(1);
const LAST_WRITE_WAIT: Duration = Duration::from_millis(200);

/// The host's own way to reach an MCP server: a Unix socket, a sandbox, a task in this process.
///
/// The network guard does not see what it dials. Deadlines and size limits apply as usual.
///
/// ```
/// use connectors_core::{Context, Result};
/// use connectors_mcp::{CustomTransport, Mcp, Pipe};
/// # async fn serve(_: tokio::io::DuplexStream) {}
///
/// #[derive(Debug)]
/// struct InProcess;
///
/// #[async_trait::async_trait]
/// impl CustomTransport for InProcess {
///     async fn open(&self, _: &Context) -> Result<Pipe> {
///         let (ours, theirs) = tokio::io::duplex(64 * 1024);
///         tokio::spawn(serve(theirs));
///         Ok(Pipe::duplex(ours))
///     }
/// }
///
/// let source = Mcp::custom("in-process", InProcess);
/// ```
#[async_trait]
pub trait CustomTransport: fmt::Debug + Send + Sync + 'static {
    /// Opens a fresh pipe to the server for the caller in `cx`. It is dropped when the session ends.
    async fn open(&self, cx: &Context) -> Result<Pipe>;
}

/// Bytes from and to an MCP server, framed as on stdio: one JSON message a line.
pub struct Pipe {
    reader: Box<dyn AsyncRead + Send + Unpin>,
    writer: Box<dyn AsyncWrite + Send + Unpin>,
}

impl Pipe {
    /// A pipe that reads the server's messages from `reader` and writes ours to `writer`.
    pub fn new(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        Self { reader: Box::new(reader), writer: Box::new(writer) }
    }

    /// A pipe over one stream that goes both ways.
    pub fn duplex(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        Self::new(reader, writer)
    }
}

impl fmt::Debug for Pipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipe").finish_non_exhaustive()
    }
}

/// Reads and writes in [`Link::next`], so that a call costs no lock and no task of its own.
pub(crate) struct PipeLink {
    reader: Box<dyn AsyncRead + Send + Unpin>,
    buffer: Box<[u8]>,
    lines: Lines,
    outbox: Outbox,
    events: VecDeque<Event>,
    reading: bool,
    writing: bool,
    /// Says why the server is gone, once it is. Only a child has one from the start.
    end: Option<BoxFuture<'static, Error>>,
}

impl PipeLink {
    pub(crate) fn new(pipe: Pipe, limit: usize, exit: Option<BoxFuture<'static, Error>>) -> Self {
        Self {
            reader: pipe.reader,
            buffer: vec![0; READ_BYTES].into(),
            lines: Lines::new(limit),
            outbox: Outbox {
                writer: pipe.writer,
                queue: VecDeque::new(),
                written: 0,
                dirty: false,
            },
            events: VecDeque::new(),
            reading: true,
            writing: true,
            end: exit,
        }
    }

    /// One direction has closed, so the link ends: with the exit status, if one comes soon.
    fn hang_up(&mut self) {
        let closed = Error::new(ErrorKind::Unavailable, "the server closed the connection");
        let exit = self.end.take();
        self.end = Some(Box::pin(async move {
            match exit {
                Some(exit) => timeout(EXIT_WAIT, exit).await.unwrap_or(closed),
                None => closed,
            }
        }));
    }

    fn finish(&mut self, reason: Error) {
        let unsent = reason.clone().with_kind(ErrorKind::Unavailable).before_running();
        self.writing = false;
        // Ahead of the failures, so that whoever they wake finds the session over.
        self.events.push_back(Event::Forgotten);
        self.events.extend(self.outbox.give_up().map(|id| Event::failed(id, unsent.clone())));
        self.events.push_back(Event::Ended(reason));
    }
}

impl Link for PipeLink {
    fn send(
        &mut self,
        Outgoing { id, mut body, .. }: Outgoing<'_>,
    ) -> BoxFuture<'static, Result<()>> {
        body.push(b'\n');
        self.outbox.queue.push_back((id, body));
        self.outbox.dirty = true;
        if self.outbox.queue.len() > MAX_UNREAD {
            self.finish(Error::new(ErrorKind::Unavailable, "the server has stopped reading"));
        }
        queued()
    }

    fn abandon(&mut self, id: i64) -> bool {
        !self.outbox.withdraw(id)
    }

    async fn next(&mut self) -> Event {
        loop {
            if let Some(event) = self.events.pop_front() {
                return event;
            }
            tokio::select! {
                // In order, so that a reply written just before an exit is still read.
                biased;
                written = self.outbox.flush(), if self.writing && self.outbox.dirty => {
                    if written.is_err() {
                        self.writing = false;
                        self.hang_up();
                    }
                }
                read = self.reader.read(&mut self.buffer), if self.reading => match read {
                    Ok(0) | Err(_) => {
                        self.reading = false;
                        self.hang_up();
                    }
                    Ok(count) => {
                        let chunk = self.buffer.split_at(count).0;
                        if let Err(error) = self.lines.push(chunk, &mut self.events) {
                            self.finish(error);
                        }
                    }
                },
                Some(reason) = futures_util::future::OptionFuture::from(self.end.as_mut()) => {
                    self.finish(reason);
                }
            }
        }
    }

    async fn close(&mut self) {
        // A cancellation may still be waiting. Whatever goes wrong, the pipe is dropped next.
        let _ = timeout(LAST_WRITE_WAIT, async {
            if self.writing {
                self.outbox.flush().await?;
            }
            self.outbox.writer.shutdown().await
        })
        .await;
    }
}

/// Lines that the server has not taken yet, each with its request's id.
struct Outbox {
    writer: Box<dyn AsyncWrite + Send + Unpin>,
    queue: VecDeque<(Option<i64>, Vec<u8>)>,
    /// How much of the first line is written.
    written: usize,
    dirty: bool,
}

impl Outbox {
    /// Cancel-safe: the next call goes on where this one stopped.
    async fn flush(&mut self) -> io::Result<()> {
        while let Some((_, line)) = self.queue.front() {
            match self.writer.write(line.split_at(self.written).1).await? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                count => self.written += count,
            }
            if self.written == line.len() {
                self.queue.pop_front();
                self.written = 0;
            }
        }
        self.writer.flush().await?;
        self.dirty = false;
        Ok(())
    }

    /// Empties the queue, and gives the requests that the server cannot have read.
    fn give_up(&mut self) -> impl Iterator<Item = i64> {
        let written = std::mem::take(&mut self.written);
        // Many servers take a last line that lacks its newline.
        let is_whole = self.queue.front().is_some_and(|(_, line)| written + 1 >= line.len());
        self.queue.drain(..).skip(is_whole.into()).filter_map(|(id, _)| id)
    }

    /// Takes back a request of which nothing is written, so that it cannot run after its deadline.
    fn withdraw(&mut self, id: i64) -> bool {
        let place = self.queue.iter().position(|(queued, _)| *queued == Some(id));
        let untouched = place.filter(|place| *place > 0 || self.written == 0);
        untouched.and_then(|place| self.queue.remove(place)).is_some()
    }
}
