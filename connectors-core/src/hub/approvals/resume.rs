//! Going on with a waiting call, or giving it up.

use std::sync::Arc;
use std::time::SystemTime;

use super::quota;
use super::ticket::{GRACE, Need, State, Ticket, Waiting, not_kept, record_key};
use crate::store::{Pause, Shelf};
use crate::{Caller, Error, ErrorKind, Hub, Outcome, Result, ToolCall};

impl Hub {
    /// Takes a stored call through the whole pipeline again, for the caller who made it.
    ///
    /// It runs at most once, on any replica: every other resume gets that run's result. A call
    /// that still waits, or now waits for something else, says so. A denied one is an error.
    pub async fn resume(&self, caller: Caller, id: &str) -> Result<Outcome> {
        let caller = Arc::new(caller);
        let shelf = self.shelf(&caller);
        let mut pause = Pause::new();
        loop {
            let mut ticket = Ticket::load(shelf, id, |it| it.is_same_user(&caller)).await?;
            let is_held = ticket.waiting.dialogue.as_ref().is_some_and(|it| it.is_held);
            let now = SystemTime::now();
            match ticket.waiting.state {
                State::Open => {
                    let lost = || Error::new(ErrorKind::Store, "a call waits for nothing");
                    return ticket.waiting.need.map(Outcome::from).ok_or_else(lost);
                }
                State::Ended(result) => {
                    let output = serde_json::from_str(result?.get());
                    return output.map(Outcome::Done).map_err(not_kept);
                }
                State::Running { until } if until <= now => {
                    return Err(unknown("this call was started and never reported back"));
                }
                State::Handed { until, .. } if until <= now => {
                    let error = unknown("the process that kept this call open is gone");
                    ticket.advance(shelf, State::Ended(Err(error))).await?;
                }
                State::Running { .. } | State::Handed { .. } => {}
                State::Ready if is_held => {
                    let (caller, until) = (Box::new(Caller::clone(&caller)), now + GRACE);
                    ticket.advance(shelf, State::Handed { caller, until }).await?;
                }
                State::Ready => {
                    if let Some(result) = self.go_on(&caller, &mut ticket).await {
                        return result;
                    }
                }
            }
            pause.wait().await;
        }
    }

    /// The caller's own calls that wait for a person, those that expire first at the front.
    pub async fn waiting(&self, caller: &Caller) -> Result<Vec<Outcome>> {
        let shelf = self.shelf(caller);
        let keys: Vec<_> =
            quota::ids(shelf, caller).await?.iter().map(|id| record_key(id)).collect();
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        let mut outcomes = Vec::new();
        for (key, record) in keys.iter().zip(shelf.records(&keys).await?) {
            let listed = record.and_then(|record| Waiting::listed(shelf, key, &record));
            let Some(Waiting { state, need, .. }) = listed else { continue };
            if let (State::Open, Some(need)) | (State::Ready, Some(need @ Need::SignIn(_))) =
                (state, need)
            {
                outcomes.push(need.into());
            }
        }
        Ok(outcomes)
    }

    /// Gives up one of the caller's own waiting calls. One that a source keeps open is cancelled there.
    pub async fn withdraw(&self, caller: &Caller, id: &str) -> Result<()> {
        let shelf = self.shelf(caller);
        Shelf::until_written(|| async move {
            let mut ticket = Ticket::load(shelf, id, |it| it.is_same_user(caller)).await?;
            if !matches!(ticket.waiting.state, State::Open | State::Ready) {
                return Err(Error::new(ErrorKind::Conflict, "this call no longer waits"));
            }
            let error = Error::new(ErrorKind::Denied, "the user gave up this call");
            Ok(ticket.advance(shelf, State::Ended(Err(error))).await?.then_some(()))
        })
        .await
    }

    /// Runs the call and stores what came of it, unless another replica comes first.
    pub(super) async fn go_on(
        &self,
        caller: &Arc<Caller>,
        ticket: &mut Ticket,
    ) -> Option<Result<Outcome>> {
        let ToolCall { id, name, arguments, .. } = ticket.waiting.call.clone();
        let call = ToolCall::new(name, arguments).with_parent(id);
        let has_begun = ticket.waiting.dialogue.is_some();
        let result = self.dispatch(caller, &call, Some(ticket)).await;
        if ticket.overtaken {
            return None;
        }
        ticket.settle(self.shelf(caller), &result).await;
        Some(if has_begun { result.map_err(Error::after_running) } else { result })
    }
}

fn unknown(why: &str) -> Error {
    let message =
        format!("outcome unknown: {why}, so check whether it took effect before repeating it");
    Error::new(ErrorKind::OutcomeUnknown, message)
}
