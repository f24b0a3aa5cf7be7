//! A connection's policy, as data.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::patterns::{is_exact, resembles};
use super::{ActionClass, Narrowing, Patterns, Pin};
use crate::{Inventory, Operation, Result, Risk, nearest};

/// What happens to a call, from loosest to strictest.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Approval {
    /// It runs.
    Allow,
    /// It waits for a person.
    Ask,
    /// It is refused, and its tool is not listed.
    Deny,
}

/// Which calls need a person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Approvals {
    /// For operations that change nothing.
    pub read: Approval,
    /// For operations that change something.
    pub write: Approval,
    /// For operations that delete or overwrite.
    pub destructive: Approval,
    /// By glob, ahead of the risk. An exact name beats a glob, and among equals the strictest wins.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub operations: BTreeMap<String, Approval>,
}

impl Default for Approvals {
    fn default() -> Self {
        Self {
            read: Approval::Allow,
            write: Approval::Ask,
            destructive: Approval::Ask,
            operations: BTreeMap::new(),
        }
    }
}

/// A connection's policy. By default every operation is offered, reads run and writes ask.
///
/// ```
/// use connectors_core::policy::{Approval, Pin, Rules};
///
/// let rules = Rules::default()
///     .deny("delete_*")
///     .pin(Pin::fixed("*", "workspace", Pin::caller("tenant")))
///     .approval_for("add_comment", Approval::Allow);
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    /// The operations that may be offered. It is a ceiling: no switch or rediscovery raises it.
    pub allow: Patterns,
    /// The operations that are never offered. Deny wins.
    #[serde(skip_serializing_if = "Patterns::is_empty")]
    pub deny: Patterns,
    /// Whether only reads are offered, whatever `approval` says.
    pub read_only: bool,
    /// Arguments that the host sets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pins: Vec<Pin>,
    /// Which calls need a person.
    pub approval: Approvals,
    /// Risk overrides, by glob. An exact name beats a glob, and among equals the highest wins.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub risk: BTreeMap<String, Risk>,
    /// Classes of action, by glob. An exact name beats a glob, and equals that disagree give none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub classes: BTreeMap<String, ActionClass>,
    /// Whether to believe a source that calls an operation a read. If not, it counts as a write.
    pub trust_hints: bool,
    /// Whether new and changed operations are accepted at once, rather than held back.
    pub follow: bool,
    /// Stricter rules for callers of some roles or tiers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub narrow: Vec<Narrowing>,
    /// Operations that change the host's configuration. A caller from outside never gets them.
    #[serde(skip_serializing_if = "Patterns::is_empty")]
    pub changes_configuration: Patterns,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            allow: Patterns::all(),
            deny: Patterns::default(),
            read_only: false,
            pins: Vec::new(),
            approval: Approvals::default(),
            risk: BTreeMap::new(),
            classes: BTreeMap::new(),
            trust_hints: true,
            follow: false,
            narrow: Vec::new(),
            changes_configuration: Patterns::default(),
        }
    }
}

impl Rules {
    /// Offers only these operations.
    #[must_use]
    pub fn allow(mut self, operations: impl Into<Patterns>) -> Self {
        self.allow = operations.into();
        self
    }

    /// Never offers these operations, in addition to any denied before.
    #[must_use]
    pub fn deny(mut self, operations: impl Into<Patterns>) -> Self {
        self.deny.extend(operations.into());
        self
    }

    /// Offers only reads.
    #[must_use]
    pub fn read_only(mut self) -> Self {
        self.read_only = true;
        self
    }

    /// Adds a pin.
    #[must_use]
    pub fn pin(mut self, pin: Pin) -> Self {
        self.pins.push(pin);
        self
    }

    /// Sets what happens to calls of this risk.
    #[must_use]
    pub fn approval(mut self, risk: Risk, approval: Approval) -> Self {
        match risk {
            Risk::Read => self.approval.read = approval,
            Risk::Write => self.approval.write = approval,
            Risk::Destructive => self.approval.destructive = approval,
        }
        self
    }

    /// Sets what happens to calls of these operations, whatever their risk.
    #[must_use]
    pub fn approval_for(mut self, glob: impl Into<String>, approval: Approval) -> Self {
        self.approval.operations.insert(glob.into(), approval);
        self
    }

    /// Overrides the risk of these operations.
    #[must_use]
    pub fn risk(mut self, glob: impl Into<String>, risk: Risk) -> Self {
        self.risk.insert(glob.into(), risk);
        self
    }

    /// Gives these operations a class of action, for which an agent can have standing permission.
    #[must_use]
    pub fn class(mut self, glob: impl Into<String>, class: ActionClass) -> Self {
        self.classes.insert(glob.into(), class);
        self
    }

    /// Treats what the source calls a read as a write.
    #[must_use]
    pub fn distrust_hints(mut self) -> Self {
        self.trust_hints = false;
        self
    }

    /// Accepts new and changed operations at once.
    #[must_use]
    pub fn follow(mut self) -> Self {
        self.follow = true;
        self
    }

    /// Adds stricter rules for some callers.
    #[must_use]
    pub fn narrow(mut self, narrowing: Narrowing) -> Self {
        self.narrow.push(narrowing);
        self
    }

    /// Marks these operations as ones that change the host's configuration.
    #[must_use]
    pub fn changing_configuration(mut self, operations: impl Into<Patterns>) -> Self {
        self.changes_configuration.extend(operations.into());
        self
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.pins.iter().enumerate().try_for_each(|(position, pin)| {
            pin.validate().map_err(|error| {
                error.map_message(|reason| format!("policy.pins[{position}]: {reason}"))
            })
        })
    }

    pub(crate) fn risk_of(&self, operation: &Operation) -> Risk {
        let least = if self.trust_hints { Risk::Read } else { Risk::Write };
        decide(&self.risk, operation, operation.risk().max(least))
    }

    /// What the lists, the risk and the approval settings say together.
    pub(crate) fn approval_of(&self, operation: &Operation) -> Approval {
        let risk = self.risk_of(operation);
        let listed = self.allow.matches(operation) && !self.deny.may_match(operation);
        if !listed || (self.read_only && risk != Risk::Read) {
            return Approval::Deny;
        }
        let by_risk = match risk {
            Risk::Read => self.approval.read,
            Risk::Write => self.approval.write,
            Risk::Destructive => self.approval.destructive,
        };
        decide(&self.approval.operations, operation, by_risk)
    }

    /// A message for each exact entry that names no operation.
    pub(crate) fn unmatched(&self, inventory: &Inventory) -> Vec<String> {
        let mut entries = Vec::new();
        entries.extend(self.allow.exact().map(|name| ("allow", name)));
        entries.extend(self.deny.exact().map(|name| ("deny", name)));
        entries.extend(self.risk.keys().map(|name| ("risk", name.clone())));
        entries.extend(self.classes.keys().map(|name| ("classes", name.clone())));
        entries.extend(self.approval.operations.keys().map(|name| ("approval", name.clone())));
        let marked = self.changes_configuration.exact();
        entries.extend(marked.map(|name| ("changes_configuration", name)));
        let pinned = self.pins.iter().flat_map(|pin| pin.operations.exact());
        entries.extend(pinned.map(|name| ("pins", name)));
        entries.retain(|(_, name)| is_exact(name));
        // A source without a list, such as plain REST, makes its operations as they are called.
        if entries.is_empty() || inventory.operations().is_empty() {
            return Vec::new();
        }
        let names = || inventory.operations().iter().flat_map(Operation::names);
        let known: HashSet<&str> = names().collect();
        let unmatched = entries.iter().filter(|(_, name)| !known.contains(name.as_str()));
        unmatched
            .map(|(list, name)| {
                let hint = nearest::hint(name, names());
                format!("`{name}` in policy.{list} matches no operation{hint}")
            })
            .collect()
    }
}

/// The operation's entry or else `default`, unless what it may be taken for has a stricter entry.
pub(super) fn decide<T: Copy + Ord>(
    entries: &BTreeMap<String, T>,
    operation: &Operation,
    default: T,
) -> T {
    let own = deciding_entries(entries, operation).into_iter().max().unwrap_or(default);
    let alike = entries.iter().filter(|(glob, _)| resembles(glob, operation));
    let deciding = alike.map(|(glob, value)| (is_exact(glob), *value)).max();
    deciding.map_or(own, |(_, value)| own.max(value))
}

/// The entries that name an operation exactly or, if there are none, those whose globs match it.
pub(super) fn deciding_entries<T: Copy>(
    entries: &BTreeMap<String, T>,
    operation: &Operation,
) -> Vec<T> {
    let exact: Vec<_> = operation.names().filter_map(|name| entries.get(name)).copied().collect();
    if !exact.is_empty() {
        return exact;
    }
    let globs = entries.iter().filter(|(glob, _)| !is_exact(glob));
    let matching = globs.filter(|(glob, _)| {
        let glob = WildMatch::new(glob);
        operation.names().any(|name| glob.matches(name))
    });
    matching.map(|(_, value)| *value).collect()
}
