//! Classes of action, for which an agent can have standing permission.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::patterns::resembles;
use super::rules::{decide, deciding_entries};
use super::{Approval, Rules};
use crate::{Caller, Operation};

/// What an operation does, in the terms in which a person gives standing permission.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ActionClass {
    /// Sends something to other people, such as a message or an invitation.
    Send,
    /// Deletes something.
    Delete,
    /// Makes something public.
    Publish,
    /// Changes many things at once.
    Bulk,
    /// Makes a small change that is easily undone, such as a label or a draft.
    Minor,
}

impl fmt::Display for ActionClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Send => "send",
            Self::Delete => "delete",
            Self::Publish => "publish",
            Self::Bulk => "bulk",
            Self::Minor => "minor",
        })
    }
}

impl Rules {
    /// A class can only spare a person a question, so in any doubt there is none.
    pub(crate) fn class_of(&self, operation: &Operation) -> Option<ActionClass> {
        let is_believed = self.trust_hints && self.risk_of(operation) <= operation.risk();
        let mut classes = deciding_entries(&self.classes, operation);
        let class = classes.pop().or(operation.class().filter(|_| is_believed))?;
        let alike = self.classes.iter().filter(|(glob, _)| resembles(glob, operation));
        classes.iter().chain(alike.map(|(_, it)| it)).all(|it| *it == class).then_some(class)
    }

    /// Whether a rule singles this call out for approval, which no standing permission lifts.
    pub(crate) fn always_asks(&self, caller: &Caller, operation: &Operation) -> bool {
        let risk = self.risk_of(operation);
        let narrowed = self.narrow.iter().map(|it| it.approval_of(caller, operation, risk));
        narrowed.fold(decide(&self.approval.operations, operation, Approval::Allow), Ord::max)
            != Approval::Allow
    }
}
