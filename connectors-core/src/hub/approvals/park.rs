//! Putting a call aside until a person has acted.

use std::time::{Duration, SystemTime};

use super::questions::Dialogue;
use super::quota;
use super::summary::summary;
use super::ticket::{Need, State, Ticket, Waiting};
use crate::hub::Session;
use crate::hub::pipeline::arguments;
use crate::store::epoch_ms;
use crate::{
    Authorization, Caller, Digest, Error, Hub, Limits, Outcome, Pending, Plan, Result, SignIn,
    StepRecord, Suspension, ToolCall,
};

/// How long after its sign-in link has expired a call can still be resumed.
const AFTER_SIGN_IN: Duration = Duration::from_secs(3600);

/// A call that has to wait. One that has waited before keeps its ticket, and so its id.
pub(in crate::hub) struct Parking<'a> {
    pub(in crate::hub) hub: &'a Hub,
    pub(in crate::hub) caller: &'a Caller,
    pub(in crate::hub) call: &'a ToolCall,
    pub(in crate::hub) ticket: Option<&'a mut Ticket>,
}

impl Parking<'_> {
    pub(in crate::hub) async fn for_approval(
        self,
        session: &Session,
        plan: &Plan,
        digest: Digest,
        reason: String,
    ) -> Result<Outcome> {
        let (caller, connection, limits) =
            (self.caller, &session.connection, &session.means.limits);
        let mut steps = StepRecord::of(plan, &connection.rules);
        steps.iter_mut().for_each(|step| session.account().scrubber().data(&mut step.arguments));
        let books = self.hub.books(caller).await?;
        let account = books.accounts(connection).find(|it| it.id == session.account().id());
        let summary = summary(caller, &connection.slug, account.map(|it| &*it.label), &steps);
        self.store(limits, State::Open, |waiting| {
            waiting.digest = Some(digest);
            waiting.expires_at = after(limits.approval_timeout_ms);
            Ok(Need::Approval(Box::new(Pending {
                id: waiting.id.clone(),
                caller: caller.clone(),
                connection: connection.slug.to_string(),
                tool: waiting.call.name.clone(),
                summary,
                steps,
                reason,
                decided_by: None,
                expires_at: waiting.expires_at,
            })))
        })
        .await
    }

    /// Gives `error` back if no sign-in would help.
    pub(in crate::hub) async fn for_sign_in(
        self,
        slug: &str,
        account: Option<&str>,
        error: Error,
    ) -> Result<Outcome> {
        let (Self { hub, caller, call, ticket }, mut fresh) = (self, None);
        let Ok((connection, _)) = hub.find(caller, slug).await else { return Err(error) };
        let limits = &connection.connection.limits;
        // The call is stored as it is, and has not been planned yet.
        arguments(call, limits)?;
        let ticket = match ticket {
            Some(ticket) if ticket.held.is_some() => return Err(error),
            Some(ticket) => ticket,
            None => {
                // Ahead of the sign-in, which is a record too.
                let count = quota::ids(hub.shelf(caller), caller).await?.len();
                if let Err(full) = quota::check(count, limits) {
                    return Err(error.map_message(|why| format!("{why}; also, {full}")));
                }
                fresh.insert(Ticket::new(caller, call)?)
            }
        };
        let id = ticket.waiting.id.clone();
        let earlier = match &ticket.waiting.need {
            Some(Need::SignIn(earlier)) => Some(&**earlier),
            _ => None,
        };
        let Authorization { url, expires_at, .. } =
            hub.sign_in_for(caller, slug, account, &error, &id, earlier).await?;
        // It is ready at once: only a resume can tell whether the user has signed in.
        let parking = Parking { hub, caller, call, ticket: Some(ticket) };
        let outcome = parking.store(limits, State::Ready, |waiting| {
            // A sign-in does not extend an approval or an answer.
            if waiting.digest.is_none() {
                waiting.expires_at = expires_at + AFTER_SIGN_IN;
            }
            let (connection, url) = (slug.to_owned(), url.into());
            Ok(Need::SignIn(Box::new(SignIn { id, connection, url, expires_at })))
        });
        outcome.await.map_err(Error::before_running)
    }

    pub(in crate::hub) async fn for_input(
        self,
        session: &Session,
        digest: Digest,
        mut suspension: Suspension,
    ) -> Result<Outcome> {
        let (hub, caller, limits) = (self.hub, self.caller, &session.means.limits);
        let held = suspension.held.take();
        let outcome = self.store(limits, State::Open, |waiting| {
            // An open call lasts no longer than the session that it is on.
            let longest = if held.is_some() { limits.idle_timeout_ms } else { u64::MAX };
            waiting.expires_at = after(limits.approval_timeout_ms.min(longest));
            waiting.digest = Some(digest);
            let asked = waiting.dialogue.as_ref().map_or(0, Dialogue::asked);
            waiting.dialogue = Some(Dialogue::new(session, suspension, asked, held.is_some())?);
            waiting.next_question(&session.connection.slug).ok_or_else(Dialogue::empty)
        });
        let outcome = outcome.await?;
        if let (Some(held), Outcome::NeedsInput(question)) = (held, &outcome) {
            hub.hold(held, caller, question, limits);
        }
        Ok(outcome)
    }

    async fn store(
        self,
        limits: &Limits,
        state: State,
        describe: impl FnOnce(&mut Waiting) -> Result<Need>,
    ) -> Result<Outcome> {
        let (shelf, mut fresh) = (self.hub.shelf(self.caller), None);
        let ticket = match self.ticket {
            Some(ticket) => ticket,
            None => fresh.insert(Ticket::new(self.caller, self.call)?),
        };
        let need = describe(&mut ticket.waiting)?;
        ticket.waiting.need = Some(need.clone());
        quota::reserve(shelf, &ticket.waiting, limits).await?;
        ticket.insist(shelf, state).await?;
        Ok(need.into())
    }
}

fn after(millis: u64) -> SystemTime {
    epoch_ms::now() + Duration::from_millis(millis)
}
