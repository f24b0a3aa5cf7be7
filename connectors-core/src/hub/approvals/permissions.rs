//! The classes of action that an agent may take without asking.

use std::collections::BTreeSet;

use crate::store::key;
use crate::{Action, ActionClass, Caller, Hub, Result};

impl Hub {
    /// The classes of action for which the agent of `caller` has standing permission.
    pub async fn standing_permissions(&self, caller: &Caller) -> Result<BTreeSet<ActionClass>> {
        let stored = self.shelf(caller).get(&permissions_key(caller)).await?;
        Ok(stored.map(|(classes, _)| classes).unwrap_or_default())
    }

    /// Gives the agent of `admin` standing permission for a class of action, or takes it away.
    ///
    /// It holds from the next call on any replica, for all of the agent's users and connections.
    /// It lifts only an approval that an operation's risk asks for. Never let a model reach this.
    pub async fn set_standing_permission(
        &self,
        admin: &Caller,
        class: ActionClass,
        is_given: bool,
    ) -> Result<()> {
        self.permit(admin, Action::StandingPermission(class))?;
        let edit = |classes: &mut BTreeSet<ActionClass>| {
            classes.retain(|it| *it != class);
            classes.extend(is_given.then_some(class));
        };
        self.shelf(admin).edit(&permissions_key(admin), edit).await.map(drop)
    }
}

fn permissions_key(caller: &Caller) -> String {
    key(&["permissions", &caller.agent])
}
