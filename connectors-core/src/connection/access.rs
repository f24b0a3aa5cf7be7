//! Who uses a connection, and with whose account.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who uses a connection, and with whose account.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Access {
    /// Only the person who made it, with their own account.
    Private,
    /// Everyone, with a shared account. It is absent from the listing of those who may not edit it.
    SharedHidden,
    /// Everyone, with a shared account. It is listed for all.
    SharedLocked,
    /// Everyone, each with an account of their own.
    PerUser,
    /// As `per_user`, and the agent is not to start for a user until they have connected one.
    PerUserRequired,
}

impl Access {
    /// Whether one account serves everyone.
    pub fn is_shared(self) -> bool {
        matches!(self, Self::SharedHidden | Self::SharedLocked)
    }

    /// Whether each user is invited to connect an account of their own.
    pub fn is_per_user(self) -> bool {
        matches!(self, Self::PerUser | Self::PerUserRequired)
    }
}
