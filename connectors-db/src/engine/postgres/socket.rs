//! A socket that stops reading at a limit. The driver would buffer a row of any size.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};

use futures_util::future::{BoxFuture, FutureExt as _, TryFutureExt as _};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_postgres::tls::{ChannelBinding, TlsConnect, TlsStream};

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

trait Stream: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> Stream for T {}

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
        Ok(Socket::new(stream))
    }
}

impl Socket {
    fn new(stream: Pin<Box<dyn Stream>>) -> Self {
        let allowance = Allowance(Arc::default());
        allowance.renew(0);
        Self { stream, allowance }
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

    /// Lets the server hang up first, as libpq does. If we do so after a request to cancel,
    /// PgBouncer drops the request, and its release 1.18 exits.
    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_read(cx, &mut ReadBuf::new(&mut [0])).map(|_| Ok(()))
    }
}

/// A handshake whose stream ends as a [`Socket`] does, without a goodbye of its own.
pub(super) struct Patient<T>(pub(super) T);

impl<T> TlsConnect<Socket> for Patient<T>
where
    T: TlsConnect<Socket, Stream: Send + 'static, Future: Send + 'static, Error: 'static>,
{
    type Stream = Socket;
    type Error = T::Error;
    type Future = BoxFuture<'static, Result<Socket, T::Error>>;

    fn connect(self, socket: Socket) -> Self::Future {
        self.0.connect(socket).map_ok(|stream| Socket::new(Box::pin(stream))).boxed()
    }
}

impl TlsStream for Socket {
    fn channel_binding(&self) -> ChannelBinding {
        ChannelBinding::none()
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn the_server_hangs_up_first() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut socket = Address::Tcp(listener.local_addr().unwrap()).dial().await.unwrap();
        let server = listener.accept().await.unwrap();
        let mut shutdown = poll_fn(|cx| Pin::new(&mut socket).poll_shutdown(cx));
        assert!((&mut shutdown).now_or_never().is_none());
        drop(server);
        shutdown.await.unwrap();
    }
}
