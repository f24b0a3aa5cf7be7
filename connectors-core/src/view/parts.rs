//! Policy below the operations, for a kind whose requests have parts with names of their own.

use serde_json::{Map, Value};

use super::View;
use crate::policy::{Approval, Pin, Rules};
use crate::{Definition, Inventory, Operation, Risk, Step};

impl View {
    /// Whether a deny list names this [part](crate::search::Guide::parts). Allow lists name only operations.
    pub fn denies_part(&self, name: &str) -> bool {
        let rules = &self.governed().rules;
        let part = || Operation::new(name, Definition::new(Value::Null));
        rules.deny.matches_name(name)
            || rules.narrow.iter().any(|it| {
                it.deny.matches_name(name)
                    && it.approval_of(&self.caller, &part(), Risk::Read) == Approval::Deny
            })
    }

    /// Whether any deny list has an entry. If not, no part is denied.
    pub fn has_denials(&self) -> bool {
        let rules = &self.governed().rules;
        !rules.deny.is_empty() || rules.narrow.iter().any(|it| !it.deny.is_empty())
    }

    /// The connection's pins. [`Caller::resolve`](crate::Caller::resolve) gives their values.
    pub fn pins(&self) -> &[Pin] {
        &self.governed().rules.pins
    }

    /// A step whose arguments the connector itself has pinned and validated, in place of [`step`](Self::step).
    pub fn finished_step(&self, operation: &Operation, arguments: Map<String, Value>) -> Step {
        Step { operation: operation.clone(), arguments, risk: self.risk(operation) }
    }
}

/// The parts of an inventory's operations.
pub(super) fn of(inventory: &Inventory) -> Vec<Operation> {
    inventory.finder().map(|finder| finder.guide.parts()).unwrap_or_default()
}

/// A message for each exact entry that names nothing. Only denials and pins can name a part.
pub(super) fn unmatched(rules: &Rules, inventory: &Inventory) -> Vec<String> {
    let unmatched = rules.unmatched(inventory);
    let parts = if unmatched.is_empty() { Vec::new() } else { of(inventory) };
    if parts.is_empty() {
        return unmatched;
    }
    let (mut narrow, mut wide) = (rules.clone(), Rules::default());
    std::mem::swap(&mut narrow.deny, &mut wide.deny);
    std::mem::swap(&mut narrow.pins, &mut wide.pins);
    let all = Inventory::new(inventory.operations().iter().cloned().chain(parts));
    [narrow.unmatched(inventory), wide.unmatched(&all)].concat()
}
