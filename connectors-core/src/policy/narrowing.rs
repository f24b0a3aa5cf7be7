//! Stricter rules for some callers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Approval, Patterns};
use crate::{Caller, Operation, Risk, Role};

/// Takes operations away from callers of some roles or tiers. It never adds any.
///
/// ```
/// use connectors_core::Role;
/// use connectors_core::policy::{Narrowing, Rules};
///
/// let rules = Rules::default().narrow(Narrowing::for_roles([Role::Guest]).read_only());
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Narrowing {
    /// The roles that it applies to. Left empty, any role.
    pub roles: Vec<Role>,
    /// The tiers that it applies to. Left empty, any tier. It also applies to a caller with no tier.
    pub tiers: Vec<String>,
    /// The operations that are left to them.
    pub allow: Patterns,
    /// The operations that are taken from them.
    pub deny: Patterns,
    /// The operations for which they have to ask.
    pub ask: Patterns,
    /// Whether only reads are left to them.
    pub read_only: bool,
}

impl Default for Narrowing {
    fn default() -> Self {
        let (roles, tiers, deny, ask) = Default::default();
        Self { roles, tiers, allow: Patterns::all(), deny, ask, read_only: false }
    }
}

impl Narrowing {
    /// A narrowing for callers of these roles.
    pub fn for_roles(roles: impl IntoIterator<Item = Role>) -> Self {
        Self { roles: roles.into_iter().collect(), ..Self::default() }
    }

    /// A narrowing for callers of these tiers, and those with none.
    pub fn for_tiers(tiers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tiers: tiers.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Leaves only these operations.
    #[must_use]
    pub fn allow(mut self, operations: impl Into<Patterns>) -> Self {
        self.allow = operations.into();
        self
    }

    /// Takes these operations away.
    #[must_use]
    pub fn deny(mut self, operations: impl Into<Patterns>) -> Self {
        self.deny.extend(operations.into());
        self
    }

    /// Makes these operations wait for a person.
    #[must_use]
    pub fn ask(mut self, operations: impl Into<Patterns>) -> Self {
        self.ask.extend(operations.into());
        self
    }

    /// Leaves only reads.
    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    /// The least that it demands of this call.
    pub(crate) fn approval_of(
        &self,
        caller: &Caller,
        operation: &Operation,
        risk: Risk,
    ) -> Approval {
        let applies = (self.roles.is_empty() || self.roles.contains(&caller.role))
            && (self.tiers.is_empty()
                || caller.tier.as_ref().is_none_or(|it| self.tiers.contains(it)));
        let is_left = || {
            self.allow.matches(operation)
                && !self.deny.may_match(operation)
                && (!self.read_only || risk == Risk::Read)
        };
        match applies {
            true if !is_left() => Approval::Deny,
            true if self.ask.may_match(operation) => Approval::Ask,
            _ => Approval::Allow,
        }
    }
}
