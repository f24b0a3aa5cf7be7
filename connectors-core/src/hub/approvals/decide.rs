//! Listing and deciding the calls that wait for approval.

use super::ticket::{Need, State, Ticket, Waiting, record_key};
use crate::store::Shelf;
use crate::{Caller, Error, ErrorKind, Hub, Pending, Result, Role};

/// A person's answer to a call that waits for approval.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// It may run, once.
    Approve,
    /// It may not. The model is told the reason.
    Deny(Option<String>),
}

impl Hub {
    /// The calls that `person` may decide and nobody has, those that expire first at the front.
    pub async fn pending(&self, person: &Caller) -> Result<Vec<Pending>> {
        let (shelf, prefix) = (self.shelf(person), record_key(""));
        let (mut pages, mut all) = (shelf.pages(&prefix), Vec::new());
        while let Some(page) = pages.next().await? {
            for (key, record) in page {
                if let Some(Waiting { state: State::Open, need: Some(Need::Approval(it)), .. }) =
                    Waiting::listed(shelf, &key, &record)
                    && may_decide(person, &it.caller)
                {
                    all.push(*it);
                }
            }
        }
        all.sort_by_key(|pending| pending.expires_at);
        Ok(all)
    }

    /// Stores a person's decision. Nothing runs until [`resume`](Self::resume).
    ///
    /// An admin or owner decides any call of the tenant, a member only their own, and a guest none.
    /// A denial can follow an approval that has not been used. Never let a model reach this.
    pub async fn decide(&self, person: &Caller, id: &str, decision: Decision) -> Result<Pending> {
        let (shelf, decision) = (self.shelf(person), &decision);
        Shelf::until_written(|| async move {
            let is_visible = |it: &Caller| may_decide(person, it) || it.is_same_user(person);
            let mut ticket = Ticket::load(shelf, id, is_visible).await?;
            let Waiting { caller, need, state, is_approved, .. } = &mut ticket.waiting;
            if !may_decide(person, caller) {
                return Err(Error::new(ErrorKind::Denied, "a guest cannot decide a waiting call"));
            }
            let pending = match (state, need) {
                (State::Open | State::Ready, Some(Need::Approval(pending))) => pending,
                (State::Open | State::Ready, _) => {
                    let message = "this call waits for a sign-in or an answer, not for approval";
                    return Err(Error::new(ErrorKind::Conflict, message));
                }
                _ => {
                    let message = "this call has already run or been denied";
                    return Err(Error::new(ErrorKind::Conflict, message));
                }
            };
            pending.decided_by = Some(person.user.clone());
            *is_approved = *decision == Decision::Approve;
            let decided = Pending::clone(pending);
            Ok(ticket.advance(shelf, decision.next_state()).await?.then_some(decided))
        })
        .await
    }
}

impl Decision {
    fn next_state(&self) -> State {
        let Self::Deny(reason) = self else { return State::Ready };
        let reason = reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        let message = format!("a person denied this call{reason}");
        State::Ended(Err(Error::new(ErrorKind::Denied, message).before_running()))
    }
}

fn may_decide(person: &Caller, caller: &Caller) -> bool {
    person.role >= Role::Admin || (person.role == Role::Member && person.user == caller.user)
}
