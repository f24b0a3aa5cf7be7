//! Whether new rules are at least as strict as the old ones, for any operation that a source could offer.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Approval, Approvals, Rules};
use crate::Risk;

impl Rules {
    /// The keys in which `next` differs, and is not provably as strict. A key with no proof here is one.
    pub(crate) fn loosened_by(&self, next: &Self) -> Vec<String> {
        // A higher risk is stricter only where it does not buy an easier approval.
        let Approvals { read, write, destructive, .. } = next.approval;
        let is_ordered = [read, write, destructive].is_sorted();
        let is_as_strict = |key: &str| match key {
            "allow" => self.allow.covers(&next.allow),
            "deny" => next.deny.includes(&self.deny),
            "changes_configuration" => {
                next.changes_configuration.includes(&self.changes_configuration)
            }
            "read_only" => next.read_only,
            "follow" => !next.follow,
            "trust_hints" => is_ordered && !next.trust_hints,
            "risk" => is_ordered && only_rises(&self.risk, &next.risk, Risk::Destructive),
            "approval" => self.approval.is_kept_by(&next.approval),
            "narrow" => self.narrow.iter().all(|it| next.narrow.contains(it)),
            // A new pin can send a call elsewhere, and a class can spare it a question.
            _ => false,
        };
        changed_keys(&json!(self), &json!(next)).filter(|key| !is_as_strict(key)).collect()
    }
}

impl Approvals {
    fn is_kept_by(&self, next: &Self) -> bool {
        let Self { read, write, destructive, ref operations } = *self;
        // An entry goes ahead of the risk and of globs, so a new `ask` could lift a denial.
        let mut all = operations.values().chain([&read, &write, &destructive]);
        let least =
            if all.any(|it| *it == Approval::Deny) { Approval::Deny } else { Approval::Ask };
        next.read >= read
            && next.write >= write
            && next.destructive >= destructive
            && only_rises(operations, &next.operations, least)
    }
}

/// Whether every entry stays and none falls, and each new one is at least `least`.
fn only_rises<T: Ord>(before: &BTreeMap<String, T>, after: &BTreeMap<String, T>, least: T) -> bool {
    before.keys().all(|glob| after.contains_key(glob))
        && after.iter().all(|(glob, value)| value >= before.get(glob).unwrap_or(&least))
}

/// The keys under which two objects differ, in order.
pub(crate) fn changed_keys<'a>(
    before: &'a Value,
    after: &'a Value,
) -> impl Iterator<Item = String> {
    let keys = [before, after].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    BTreeSet::from_iter(keys).into_iter().filter(|key| before.get(key) != after.get(key)).cloned()
}
