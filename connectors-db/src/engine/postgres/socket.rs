//! A socket that stops reading at a limit. The driver would buffer a row of any size.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

/// Room for a handshake, notices and the description of the columns.
const MARGIN: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(super) enum Address {
    Tcp(SocketAddr),
    Unix(PathBuf),
}

/// The bytes that a socket may still read.
#[derive(Clone)]
pub(super) struct Allowance(Arc<AtomicIsize>);

pub(super) struct Socket {
    stream: Pin<Box<dyn Stream>>,
    pub(super) allowance: Allowance,
}

trait Stream: AsyncRead + AsyncWrite + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Send + Sync> Stream for T {}

impl Address {
    pub(super) async fn dial(&self) -> io::Result<Socket> {
        let stream: Pin<Box<dyn Stream>> = match self {
            Self::Tcp(address) => {
                let stream = TcpStream::connect(address).await?;
                stream.set_nodelay(true)?;
                Box::pin(stream)
            }
            #[cfg(unix)]
            Self::Unix(path) => Box::pin(tokio::net::UnixStream::connect(path).await?),
            #[cfg(not(unix))]
            Self::Unix(path) => {
                return Err(io::Error::other(format!("{} needs Unix", path.display())));
            }
        };
        let allowance = Allowance(Arc::default());
        allowance.renew(0);
        Ok(Socket { stream, allowance })
    }
}

impl Allowance {
    /// Enough for a result of this size, whose short values take more room on the wire.
    pub(super) fn renew(&self, result_bytes: usize) {
        let bytes = result_bytes.saturating_mul(2).saturating_add(MARGIN);
        self.0.store(isize::try_from(bytes).unwrap_or(isize::MAX), Relaxed);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.load(Relaxed) < 0
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.allowance.is_spent() {
            return Poll::Ready(Err(io::Error::other("the server sends too much")));
        }
        let before = buffer.filled().len();
        ready!(self.stream.as_mut().poll_read(cx, buffer))?;
        self.allowance.0.fetch_sub((buffer.filled().len() - before).cast_signed(), Relaxed);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.stream.as_mut().poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.stream.as_mut().poll_shutdown(cx)
    }
}
