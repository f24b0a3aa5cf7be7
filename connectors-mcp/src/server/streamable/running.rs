//! From a request that is being answered to its response: plain JSON if it can be, else events.

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{StreamExt as _, stream};
use http::StatusCode;
use rmcp::model::ErrorCode;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::sleep;

use crate::server::rpc::Encoded;
use crate::server::web::{self, Response};

/// Proxies close a response that is silent for long, often after a minute.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);

pub(super) struct Running {
    /// Gives no reply if the client cancels it. Absent once it has ended.
    pub work: Option<BoxFuture<'static, Option<Encoded>>>,
    pub reply: Option<Encoded>,
    /// What goes to the client before the reply.
    pub queued: mpsc::Receiver<Vec<u8>>,
    /// In a session a lost connection is no cancellation: the client has a message for that.
    pub is_in_session: bool,
}

enum Step {
    Message(Vec<u8>),
    Silence,
    Reply(Encoded),
}

impl Running {
    pub(super) async fn respond(mut self, takes_events: bool, is_stateless: bool) -> Response {
        loop {
            match self.next().await {
                Some(Step::Reply(Encoded { bytes, error })) => {
                    let is_missing = is_stateless && error == Some(ErrorCode::METHOD_NOT_FOUND);
                    let status = if is_missing { StatusCode::NOT_FOUND } else { StatusCode::OK };
                    return web::encoded_json(status, bytes);
                }
                first if takes_events => {
                    let rest = stream::unfold(self, |mut running| async move {
                        Some((running.next().await?, running))
                    });
                    return web::event_stream(stream::iter(first).chain(rest).map(event).boxed());
                }
                Some(_) => {}
                None => return web::empty(StatusCode::ACCEPTED),
            }
        }
    }

    async fn next(&mut self) -> Option<Step> {
        if let Some(work) = &mut self.work {
            self.reply = tokio::select! {
                biased;
                reply = work => reply,
                Some(message) = self.queued.recv() => return Some(Step::Message(message)),
                () = sleep(LONGEST_SILENCE) => return Some(Step::Silence),
            };
            self.work = None;
        }
        match self.queued.try_recv() {
            Ok(message) => Some(Step::Message(message)),
            Err(_) => self.reply.take().map(Step::Reply),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(work) = self.work.take().filter(|_| self.is_in_session)
            && !std::thread::panicking()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(work);
        }
    }
}

fn event(step: Step) -> Bytes {
    match step {
        Step::Message(bytes) | Step::Reply(Encoded { bytes, .. }) => {
            [b"event: message\ndata: ".as_slice(), &bytes, b"\n\n"].concat().into()
        }
        Step::Silence => Bytes::from_static(b":\n\n"),
    }
}
