//! The tools that a person has turned off.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The switches of one agent's connection. Kept as exceptions, so that "all off" covers new operations too.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Switches {
    all_off: bool,
    except: BTreeSet<String>,
}

impl Switches {
    pub(crate) fn all(on: bool) -> Self {
        Self { all_off: !on, except: BTreeSet::new() }
    }

    pub(crate) fn set(&mut self, id: &str, on: bool) {
        if on == self.all_off {
            self.except.insert(id.to_owned());
        } else {
            self.except.remove(id);
        }
    }

    pub(crate) fn is_on(&self, id: &str) -> bool {
        self.all_off == self.except.contains(id)
    }
}
