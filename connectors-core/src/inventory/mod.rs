//! What a source offers.

mod changes;
mod operation;
mod saved;

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use serde_json::json;
use url::Url;

pub use changes::Changes;
pub use operation::{Definition, Operation, Risk};
pub(crate) use saved::SavedInventory;

use crate::Digest;
use crate::search::{self, Finder, Guide};

/// The operations of one source. Cheap to clone.
///
/// Each operation is a tool of its own, unless the inventory has fronts.
#[derive(Clone, Default)]
pub struct Inventory(Arc<Contents>);

#[derive(Clone, Default)]
struct Contents {
    operations: Vec<Operation>,
    positions: HashMap<Box<str>, usize>,
    fronts: Vec<Operation>,
    instructions: Option<String>,
    diagnostics: Vec<String>,
    finder: Option<Arc<Finder>>,
    snapshot: Option<Bytes>,
    origins: Vec<Url>,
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
        self.edit().fronts.extend(fronts);
        self
    }

    /// Makes the operations searchable, and keeps the kind's own form of the source for [`View::guide`](crate::View::guide).
    #[must_use]
    pub fn with_guide(mut self, guide: Arc<dyn Guide>) -> Self {
        self.edit().finder = Some(Arc::new(Finder::new(guide, None)));
        self
    }

    /// [`with_guide`](Self::with_guide), and a front of this name that takes `{query, limit?}`. Core answers it.
    #[must_use]
    pub fn with_search(mut self, guide: Arc<dyn Guide>, name: &str, description: &str) -> Self {
        self.edit().finder = Some(Arc::new(Finder::new(guide, Some(name.to_owned()))));
        self.with_fronts([search::front(name, description)])
    }

    /// Has the store keep these bytes in place of the operations, which then stay undescribed.
    ///
    /// [`ConnectorFactory::restore`](crate::ConnectorFactory::restore) makes the inventory from them again.
    #[must_use]
    pub fn with_snapshot(mut self, snapshot: Bytes) -> Self {
        self.edit().snapshot = Some(snapshot);
        self
    }

    /// Adds places that the credential may go. Only the operator's [local](crate::Inspection::is_local) source is believed.
    #[must_use]
    pub fn with_origins(mut self, origins: Vec<Url>) -> Self {
        self.edit().origins = origins;
        self
    }

    /// The guide, if it is a `T`.
    pub fn guide<T: Guide>(&self) -> Option<&T> {
        (&*self.finder()?.guide as &dyn Any).downcast_ref()
    }

    pub(crate) fn finder(&self) -> Option<&Arc<Finder>> {
        self.0.finder.as_ref()
    }

    pub(crate) fn snapshot(&self) -> Option<&Bytes> {
        self.0.snapshot.as_ref()
    }

    pub(crate) fn origins(&self) -> &[Url] {
        &self.0.origins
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
            if let Some(snapshot) = self.snapshot() {
                return Digest::of_bytes(snapshot);
            }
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

impl std::fmt::Debug for Inventory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Inventory")
            .field("operations", &self.0.operations.len())
            .finish_non_exhaustive()
    }
}
