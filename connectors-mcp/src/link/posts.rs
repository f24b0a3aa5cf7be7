//! The HTTP requests that a link has under way.

use std::collections::HashMap;

use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use super::Event;

/// One task for each request or stream. Dropping this ends them all, and closes their sockets.
pub(super) struct Posts {
    tasks: JoinSet<()>,
    by_id: HashMap<i64, AbortHandle>,
    sender: Reporter,
    events: mpsc::Receiver<Event>,
}

/// Where a task reports to.
#[derive(Clone)]
pub(super) struct Reporter(mpsc::Sender<Event>);

impl Reporter {
    pub(super) async fn report(&self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            // Fails only when the link is gone, and this task is about to be aborted.
            let _ = self.0.send(event).await;
        }
    }
}

impl Posts {
    pub(super) fn new() -> Self {
        // Small, because one event can be as large as the message limit.
        let (sender, events) = mpsc::channel(4);
        Self { tasks: JoinSet::new(), by_id: HashMap::new(), sender: Reporter(sender), events }
    }

    pub(super) fn spawn<F>(&mut self, id: Option<i64>, work: impl FnOnce(Reporter) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        while self.tasks.try_join_next().is_some() {}
        self.by_id.retain(|_, task| !task.is_finished());
        let task = self.tasks.spawn(work(self.sender.clone()));
        self.by_id.extend(id.map(|id| (id, task)));
    }

    pub(super) fn abort(&mut self, id: i64) {
        if let Some(task) = self.by_id.remove(&id) {
            task.abort();
        }
    }

    pub(super) async fn next(&mut self) -> Event {
        match self.events.recv().await {
            Some(event) => event,
            // We hold a sender, so the channel stays open.
            None => std::future::pending().await,
        }
    }
}
