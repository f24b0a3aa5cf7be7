//! Keeping a call open on this replica while its question waits for an answer.

use std::sync::{Arc, Weak};
use std::time::SystemTime;

use futures_util::future::BoxFuture;

use super::ticket::{GRACE, State, Ticket};
use crate::call::Held;
use crate::hub::{Hub, Shared};
use crate::store::Pause;
use crate::{Caller, ErrorKind, Limits, Question};

impl Hub {
    /// Keeps an open call until a resume on any replica hands it back, or it ends or expires.
    pub(super) fn hold(&self, held: Held, caller: &Caller, question: &Question, limits: &Limits) {
        let hold = Hold {
            hub: Arc::downgrade(&self.0),
            held,
            caller: caller.clone(),
            question: question.clone(),
            limits: limits.clone(),
        };
        // Boxed, since the call that it goes on with may be held again.
        let keep: BoxFuture<'static, _> = Box::pin(hold.keep());
        tokio::spawn(keep);
    }
}

struct Hold {
    /// Weak, so that an unanswered question keeps no child process alive.
    hub: Weak<Shared>,
    held: Held,
    caller: Caller,
    question: Question,
    limits: Limits,
}

impl Hold {
    async fn keep(self) -> Option<()> {
        let mut pause = Pause::new();
        while SystemTime::now() < self.question.expires_at + GRACE {
            pause.wait().await;
            let hub = Hub(self.hub.upgrade()?);
            let shelf = hub.shelf(&self.caller);
            let mut ticket = match Ticket::load(shelf, &self.question.id, |_| true).await {
                Err(error) if error.kind() == ErrorKind::Store => continue,
                loaded => loaded.ok()?,
            };
            let caller = match &ticket.waiting.state {
                State::Open | State::Ready => continue,
                State::Handed { caller, .. } => Arc::new(Caller::clone(caller)),
                State::Running { .. } | State::Ended(_) => break,
            };
            ticket.claim(shelf, &self.limits).await.ok()?;
            ticket.held = Some(self.held);
            return hub.go_on(&caller, &mut ticket).await.map(drop);
        }
        None
    }
}
