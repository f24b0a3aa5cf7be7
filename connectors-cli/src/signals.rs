//! The signals that ask the program to end.
//!
//! Children run in process groups of their own, so they get none of these and we have to end them.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlC as Signal, ctrl_c};

pub(crate) struct Signals(Vec<Signal>);

impl Signals {
    #[cfg(unix)]
    pub(crate) fn listen() -> io::Result<Self> {
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        kinds.into_iter().map(signal).collect::<io::Result<_>>().map(Self)
    }

    #[cfg(windows)]
    pub(crate) fn listen() -> io::Result<Self> {
        Ok(Self(vec![ctrl_c()?]))
    }

    pub(crate) async fn next(&mut self) {
        futures_util::future::select_all(self.0.iter_mut().map(|each| Box::pin(each.recv()))).await;
    }
}
