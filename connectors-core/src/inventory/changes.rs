//! The difference between two inventories.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Inventory;
use crate::nearest::short;

/// How a source differs from the inventory that was accepted, by operation id.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Changes {
    /// New operations.
    pub added: BTreeSet<String>,
    /// Operations whose description, schemas, annotations or risk changed.
    pub changed: BTreeSet<String>,
    /// Operations that are gone.
    pub removed: BTreeSet<String>,
    /// Operations that a fixed pin no longer covers. They stay held back until
    /// [`Hub::accept_unpinned`](crate::Hub::accept_unpinned), or until the pin is corrected.
    pub unpinned: BTreeSet<String>,
    /// Whether the source's own instructions changed, where the prompt uses them.
    pub instructions: bool,
}

impl Changes {
    pub(crate) fn between(accepted: &Inventory, now: &Inventory) -> Self {
        let instructions = accepted.instructions() != now.instructions();
        let mut changes = Self { instructions, ..Self::default() };
        if accepted.is_clone_of(now)
            || (now.snapshot().is_some() && accepted.snapshot() == now.snapshot())
        {
            return changes;
        }
        for operation in now.operations() {
            match accepted.get(operation.id()) {
                None => changes.added.insert(operation.id().to_owned()),
                Some(old) if old.transient().is_same(&operation.transient()) => continue,
                Some(_) => changes.changed.insert(operation.id().to_owned()),
            };
        }
        let gone = accepted.operations().iter().filter(|old| now.get(old.id()).is_none());
        changes.removed = gone.map(|old| old.id().to_owned()).collect();
        changes
    }

    /// Whether nothing differs.
    pub fn is_empty(&self) -> bool {
        !self.instructions && self.groups().iter().all(|(_, ids)| ids.is_empty())
    }

    pub(crate) fn contains(&self, id: &str) -> bool {
        self.groups().iter().any(|(_, ids)| ids.contains(id))
    }

    fn groups(&self) -> [(&str, &BTreeSet<String>); 4] {
        [
            ("new", &self.added),
            ("changed", &self.changed),
            ("removed", &self.removed),
            ("no longer covered by a fixed pin", &self.unpinned),
        ]
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 10;
        if self.is_empty() {
            return f.write_str("no changes");
        }
        let groups = self.groups().into_iter().filter(|(_, ids)| !ids.is_empty());
        let groups = groups.map(|(label, ids)| {
            let mut names: Vec<_> = ids.iter().take(SHOWN).map(|id| short(id)).collect();
            if ids.len() > SHOWN {
                names.push(format!("and {} more", ids.len() - SHOWN));
            }
            format!("{label}: {}", names.join(", "))
        });
        let groups =
            groups.chain(self.instructions.then(|| "the source's instructions".to_owned()));
        f.write_str(&groups.collect::<Vec<_>>().join("; "))
    }
}
