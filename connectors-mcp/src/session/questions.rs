//! Questions that a server asks in mid-call: whose they are, and the way back for the answer.

use std::sync::Arc;

use connectors_core::{Answer, Error, ErrorKind, Result};
use parking_lot::Mutex;
use rmcp::model::{ClientNotification, CustomNotification, RequestId};
use serde_json::Value;
use tokio::sync::mpsc;

use super::Channel;
use crate::input;

/// How many questions of one call may wait for their turn. More are refused.
const MAX_QUEUED: usize = 4;

/// A server's request for input.
pub(crate) struct Ask {
    pub id: RequestId,
    pub params: Value,
}

impl Ask {
    fn task(&self) -> Option<&str> {
        self.params.pointer("/_meta/io.modelcontextprotocol~1related-task/taskId")?.as_str()
    }
}

/// Where the questions of one call go.
pub(crate) struct Asker {
    user: String,
    /// The task whose result it waits for. A question of a task names that task.
    task: Option<String>,
    questions: mpsc::Sender<Ask>,
    unanswered: Mutex<Vec<RequestId>>,
}

impl Asker {
    pub(crate) fn new(user: &str, task: Option<&str>) -> (Self, mpsc::Receiver<Ask>) {
        let (questions, receiver) = mpsc::channel(MAX_QUEUED);
        let (user, task) = (user.to_owned(), task.map(str::to_owned));
        (Self { user, task, questions, unanswered: Mutex::default() }, receiver)
    }

    /// The call that a question is for, of those that it could be for. It never goes to a guess.
    pub(super) fn among<'a>(mut calls: Vec<&'a Self>, ask: &Ask) -> Option<&'a Self> {
        calls.retain(|call| ask.task().is_none_or(|task| call.task.as_deref() == Some(task)));
        let first = *calls.first()?;
        if calls.iter().any(|call| call.user != first.user) {
            return None;
        }
        let mut running = calls.iter().filter(|call| call.unanswered.lock().is_empty());
        match (running.next(), running.next()) {
            (Some(only), None) => Some(only),
            _ => (calls.len() == 1).then_some(first),
        }
    }

    /// Says whether the call took the question.
    pub(super) fn put(&self, ask: Ask) -> bool {
        let id = ask.id.clone();
        let is_taken = self.questions.try_send(ask).is_ok();
        self.unanswered.lock().extend(is_taken.then_some(id));
        is_taken
    }

    pub(super) fn answered(&self, id: &RequestId) {
        self.unanswered.lock().retain(|it| it != id);
    }
}

/// The users whose calls ended with no reply. The server may still be running those, and may ask.
#[derive(Default)]
pub(super) enum Strays {
    #[default]
    None,
    Of(String),
    OfSeveral,
}

impl Strays {
    pub(super) fn add(&mut self, call: &Asker) {
        *self = if self.are_all_of(call) { Self::Of(call.user.clone()) } else { Self::OfSeveral };
    }

    /// Whether a question that names no call could be for another user than this call's.
    pub(super) fn could_have_asked(&self, ask: &Ask, call: &Asker) -> bool {
        ask.task().is_none() && !self.are_all_of(call)
    }

    fn are_all_of(&self, call: &Asker) -> bool {
        match self {
            Self::None => true,
            Self::Of(user) => *user == call.user,
            Self::OfSeveral => false,
        }
    }
}

/// An answer on its way to the bridge. It rides on a notice, where rmcp's logs cannot show it.
#[derive(Clone)]
pub(super) struct Response {
    pub id: RequestId,
    pub result: Value,
}

/// A question that the server waits on. Dropped, it is answered as cancelled.
pub(crate) struct Unanswered {
    channel: Arc<Channel>,
    id: Option<RequestId>,
}

impl Unanswered {
    pub(crate) fn new(channel: &Arc<Channel>, id: RequestId) -> Self {
        Self { channel: Arc::clone(channel), id: Some(id) }
    }

    pub(crate) async fn answer(mut self, answer: &Answer) -> Result<()> {
        let Some(carrier) = self.carrier(answer) else { return Ok(()) };
        self.channel.peer.send_notification(carrier).await.map_err(|cause| {
            Error::caused_by(ErrorKind::Unavailable, "the answer did not reach the server", &cause)
        })
    }

    fn carrier(&mut self, answer: &Answer) -> Option<ClientNotification> {
        let mut notice = CustomNotification::new("answer", None);
        notice.extensions.insert(Response { id: self.id.take()?, result: input::response(answer) });
        Some(ClientNotification::CustomNotification(notice))
    }
}

impl Drop for Unanswered {
    fn drop(&mut self) {
        if let Some(carrier) = self.carrier(&Answer::Cancel) {
            let peer = self.channel.peer.clone();
            self.channel.clean_up(async move { peer.send_notification(carrier).await });
        }
    }
}
