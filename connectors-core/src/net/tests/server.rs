//! A scripted server that counts its sockets and writes its replies byte for byte.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

/// A request as it came over the wire.
#[derive(Debug, Clone, Default)]
pub(super) struct Seen {
    pub(super) head: String,
    pub(super) body: String,
}

impl Seen {
    /// The method and the target, as in `GET /path`.
    pub(super) fn line(&self) -> &str {
        self.head.split_once(" HTTP/").unwrap().0
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .find_map(|line| {
                line.split_once(": ").filter(|(found, _)| found.eq_ignore_ascii_case(name))
            })
            .map(|(_, value)| value)
    }
}

pub(super) enum Reply {
    /// Write this, and wait for the next request.
    Send(Vec<u8>),
    /// Write this, and close the socket.
    HangUp(Vec<u8>),
    /// Be a proxy's tunnel to this listener.
    Tunnel(SocketAddr),
}

pub(super) fn reply(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
    let headers: String =
        headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!(
        "HTTP/1.1 {status} Scripted\r\ncontent-length: {}\r\n{headers}\r\n",
        body.as_ref().len()
    );
    Reply::Send([head.as_bytes(), body.as_ref()].concat())
}

pub(super) fn ok(_: &Seen) -> Reply {
    reply(200, &[], "ok")
}

pub(super) fn redirect(status: u16, location: &str) -> Reply {
    reply(status, &[("location", location)], "")
}

struct State {
    script: Box<dyn Fn(&Seen) -> Reply + Send + Sync>,
    accepted: AtomicUsize,
    seen: Mutex<Vec<Seen>>,
}

/// It ends with its test's runtime.
pub(super) struct Server {
    pub(super) address: SocketAddr,
    state: Arc<State>,
}

impl Server {
    pub(super) async fn start(script: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self::listen("127.0.0.1:0", None, script).await
    }

    pub(super) async fn listen(
        address: &str,
        tls: Option<TlsAcceptor>,
        script: impl Fn(&Seen) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind(address).await.unwrap();
        let state = Arc::new(State {
            script: Box::new(script),
            accepted: 0.into(),
            seen: Mutex::default(),
        });
        let server = Self { address: listener.local_addr().unwrap(), state: Arc::clone(&state) };
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                state.accepted.fetch_add(1, Ordering::SeqCst);
                let (state, tls) = (Arc::clone(&state), tls.clone());
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => serve(tls.accept(socket).await?, &state).await,
                        None => serve(socket, &state).await,
                    }
                });
            }
        });
        server
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Its port, under a name for the test's resolver.
    pub(super) fn named(&self) -> String {
        format!("api.test:{}", self.address.port())
    }

    pub(super) fn accepted(&self) -> usize {
        self.state.accepted.load(Ordering::SeqCst)
    }

    pub(super) fn seen(&self) -> Vec<Seen> {
        self.state.seen.lock().clone()
    }

    pub(super) fn lines(&self) -> Vec<String> {
        self.seen().iter().map(|seen| seen.line().to_owned()).collect()
    }
}

async fn serve(socket: impl AsyncRead + AsyncWrite + Unpin, state: &State) -> io::Result<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let mut seen = Seen::default();
        while !seen.head.ends_with("\r\n\r\n") {
            if socket.read_line(&mut seen.head).await? == 0 {
                return Ok(());
            }
        }
        let length = seen.header("content-length").map_or(0, |length| length.parse().unwrap());
        (&mut socket).take(length).read_to_string(&mut seen.body).await?;
        state.seen.lock().push(seen.clone());
        match (state.script)(&seen) {
            Reply::Send(bytes) => {
                socket.write_all(&bytes).await?;
                socket.flush().await?;
            }
            Reply::HangUp(bytes) => return socket.write_all(&bytes).await,
            Reply::Tunnel(target) => {
                socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                tokio::io::copy_bidirectional(&mut socket, &mut TcpStream::connect(target).await?)
                    .await?;
                return Ok(());
            }
        }
    }
}
