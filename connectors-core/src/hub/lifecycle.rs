//! The host's say in making and ending connections.

use async_trait::async_trait;

use crate::{Access, ActionClass, Caller, Connection, Result, Role};

/// Something that a person wants to do to the connections of their caller's agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Create a connection with this access, or give one this access.
    Create(Access),
    /// Read a connection's settings, change them, switch its tools or accept its changes.
    Edit(Access),
    /// End a connection. `is_own` if they created it.
    #[expect(missing_docs, reason = "described above")]
    Disconnect { access: Access, is_own: bool },
    /// Connect or remove an account of a connection with this access.
    Account(Access),
    /// Change the order of the connections.
    Reorder,
    /// Give the agent standing permission for this class of action, or take it away.
    StandingPermission(ActionClass),
    /// Let outside clients start [jobs](crate::Jobs) in the tenant, or stop that.
    OutsideJobs,
}

impl Action {
    /// The default rule.
    ///
    /// Whatever serves others takes an admin or an owner. A member may make a private connection on
    /// an agent that they [may edit](Caller::may_edit_agent). Anyone may connect their own account
    /// where a connection invites that.
    pub fn is_permitted_by_default(self, person: &Caller) -> bool {
        let is_editor = person.role >= Role::Member && person.may_edit_agent;
        person.role >= Role::Admin
            || match self {
                Self::Create(access) | Self::Edit(access) => access == Access::Private && is_editor,
                Self::Disconnect { access, is_own } => access == Access::Private && is_own,
                Self::Account(Access::Private) => is_editor,
                Self::Account(access) => access.is_per_user(),
                Self::Reorder | Self::OutsideJobs | Self::StandingPermission(_) => false,
            }
    }
}

/// Hooks around saved connections. Every method has a default.
#[async_trait]
pub trait Lifecycle: Send + Sync + 'static {
    /// Whether `person` may do this. Another user's private connection is out of reach whatever
    /// this says, except to disconnect it.
    fn permits(&self, person: &Caller, action: Action) -> bool {
        action.is_permitted_by_default(person)
    }

    /// Runs before a connection is created or changed, and before anything is sent to it.
    /// An error refuses it, and its message is the reason. `connection` has its secrets masked.
    async fn before_save(
        &self,
        _person: &Caller,
        _slug: &str,
        _connection: &Connection,
    ) -> Result<()> {
        Ok(())
    }

    /// Runs first in a disconnect, so that scheduled work can be paused. An error stops the
    /// disconnect. After a crash it may run again.
    async fn before_disconnect(&self, _person: &Caller, _slug: &str) -> Result<()> {
        Ok(())
    }
}

pub(super) struct Defaults;

impl Lifecycle for Defaults {}
