//! Connections that tenants save at run time, and the accounts that back them.

mod accounts;
mod changes;
mod disconnect;
mod links;
mod listing;
mod patch;
mod save;

pub use accounts::NewAccount;
pub(super) use accounts::account_for;
pub use changes::{ChangeAction, ChangeOutcome, Difference, ProposedChange, Trust};
pub(super) use links::Desk;
pub use links::{LinkAction, Receipt, SetupLink, SetupLinks, Sharing};
pub use listing::Listed;

use super::Hub;
use crate::connection::Roster;
use crate::{Action, Caller, Error, ErrorKind, Result};

/// Creates, lists, changes and ends connections. Get it from [`Hub::connections`].
///
/// Every method acts on the agent of the `person` that it is given, so a connection never moves
/// between agents. [`Lifecycle`](crate::Lifecycle) decides who may do what.
#[derive(Debug, Clone, Copy)]
pub struct Connections<'a> {
    pub(super) hub: &'a Hub,
}

impl Hub {
    /// The connections that tenants save at run time.
    pub fn connections(&self) -> Connections<'_> {
        Connections { hub: self }
    }

    /// Seals a tenant's records anew with the current key, and says how many were under another.
    ///
    /// Once this has run for every tenant, the other keys can leave the keyring.
    pub async fn reseal(&self, tenant: &str) -> Result<usize> {
        self.0.storage.shelf(tenant).reseal().await
    }

    pub(super) fn permit(&self, person: &Caller, action: Action) -> Result<()> {
        if self.0.lifecycle.permits(person, action) {
            return Ok(());
        }
        let what = match action {
            Action::Create(_) => "create a connection with this access",
            Action::Edit(_) => "change this connection",
            Action::Disconnect { .. } => "disconnect this connection",
            Action::Account(_) => "connect or remove an account of this connection",
            Action::OutsideJobs => "turn tasks from outside clients on or off",
            Action::Reorder => "reorder the connections",
            Action::StandingPermission(_) => "change standing permissions",
        };
        Err(Error::new(ErrorKind::Denied, format!("this person may not {what}; an admin can")))
    }
}

impl Connections<'_> {
    /// Puts these saved connections first, in this order. The others keep theirs.
    pub async fn reorder(&self, person: &Caller, slugs: &[&str]) -> Result<()> {
        self.hub.permit(person, Action::Reorder)?;
        let reorder = |roster: &mut Roster| {
            if let Some(unknown) = slugs.iter().find(|slug| roster.get(slug).is_none()) {
                return Err(super::admission::no_connection(unknown));
            }
            let place = |slug: &str| slugs.iter().position(|it| *it == slug).unwrap_or(usize::MAX);
            roster.entries.sort_by_key(|entry| place(&entry.slug));
            Ok(())
        };
        self.hub.shelf(person).try_edit(&Roster::key(&person.agent), reorder).await.map(drop)
    }
}
