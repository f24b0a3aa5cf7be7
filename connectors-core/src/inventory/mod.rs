//! What a source offers.

mod changes;
mod operation;
mod saved;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde_json::json;

pub use changes::Changes;
pub use operation::{Definition, Operation, Risk};
pub(crate) use saved::SavedInventory;

use crate::Digest;

/// The operations of one source. Cheap to clone.
///
/// Each operation is a tool of its own, unless the inventory has fronts.
#[derive(Debug, Clone, Default)]
pub struct Inventory(Arc<Contents>);

#[derive(Debug, Clone, Default)]
struct Contents {
    operations: Vec<Operation>,
    positions: HashMap<Box<str>, usize>,
    fronts: Vec<Operation>,
    instructions: Option<String>,
    diagnostics: Vec<String>,
    digest: OnceLock<Digest>,
}

impl Inventory {
    /// An inventory of these operations. Of two with one id, the first is kept.
    pub fn new(operations: impl IntoIterator<Item = Operation>) -> Self {
        let mut contents = Contents::default();
        for operation in operations {
            let next = contents.operations.len();
            if *contents.positions.entry(operation.id().into()).or_insert(next) == next {
                contents.operations.push(operation);
            }
        }
        Self(Arc::new(contents))
    }

    /// Offers these tools in place of one for each operation.
    ///
    /// Policy never judges a front, only the steps that [`Connector::plan`](crate::Connector::plan) makes of it.
    #[must_use]
    pub fn with_fronts(mut self, fronts: impl IntoIterator<Item = Operation>) -> Self {
        self.edit().fronts = fronts.into_iter().collect();
        self
    }

    /// Sets what the source itself wants a model to know.
    #[must_use]
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.edit().instructions = Some(instructions.into());
        self
    }

    /// Says which parts of the source could not be used, and why.
    #[must_use]
    pub fn with_diagnostics(mut self, diagnostics: Vec<String>) -> Self {
        self.edit().diagnostics = diagnostics;
        self
    }

    /// The operations, in the source's order.
    pub fn operations(&self) -> &[Operation] {
        &self.0.operations
    }

    /// The operation with this id.
    pub fn get(&self, id: &str) -> Option<&Operation> {
        self.0.operations.get(self.position(id)?)
    }

    /// The tools that stand for all the operations, if any.
    pub fn fronts(&self) -> &[Operation] {
        &self.0.fronts
    }

    /// What the source itself wants a model to know.
    pub fn instructions(&self) -> Option<&str> {
        self.0.instructions.as_deref()
    }

    /// The parts of the source that could not be used.
    pub fn diagnostics(&self) -> &[String] {
        &self.0.diagnostics
    }

    /// Whether it would give a model nothing.
    pub fn is_empty(&self) -> bool {
        self.0.operations.is_empty() && self.0.fronts.is_empty()
    }

    pub(crate) fn position(&self, id: &str) -> Option<usize> {
        self.0.positions.get(id).copied()
    }

    /// A hash of everything in it, by which tenants share one copy.
    pub(crate) fn digest(&self) -> Digest {
        let Contents { operations, fronts, instructions, diagnostics, .. } = &*self.0;
        let hashes = |operations: &[Operation]| -> Vec<_> {
            let extra = |each: &Operation| each.definition().map(|it| json!(it.extra)).ok();
            operations.iter().map(|each| json!([each.fingerprint().ok(), extra(each)])).collect()
        };
        *self.0.digest.get_or_init(|| {
            Digest::of(&json!([hashes(operations), hashes(fronts), instructions, diagnostics]))
        })
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn edit(&mut self) -> &mut Contents {
        let contents = Arc::make_mut(&mut self.0);
        contents.digest.take();
        contents
    }
}
