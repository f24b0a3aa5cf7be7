//! What a kind tells core so that its operations can be searched.

use std::any::Any;
use std::fmt::Debug;

use serde_json::{Map, Value};

use super::Words;
use crate::{Operation, Result, View};

/// Supplies the words and descriptions of an inventory's operations. Core ranks them.
///
/// A position is an index into [`Inventory::operations`](crate::Inventory::operations). Draw
/// descriptions from the [`View`], so that what is disabled or fixed shows nowhere.
pub trait Guide: Any + Debug + Send + Sync {
    /// The words by which the operation at `position` is found.
    fn words(&self, position: usize, words: &mut Words<'_>);

    /// The positions that answer `query`, best first, if more than their own words decide that.
    fn rank(&self, _view: &View, _query: &str) -> Option<Vec<usize>> {
        None
    }

    /// The operations that yield something which this one requires, such as an id. Best first.
    fn prerequisites(&self, _position: usize) -> Vec<usize> {
        Vec::new()
    }

    /// What policy can deny or pin below the operations, such as GraphQL's nested fields.
    ///
    /// The connector enforces that. Core reads these only to report entries that match nothing.
    fn parts(&self) -> Vec<Operation> {
        Vec::new()
    }

    /// Describes the hits of `query` well enough to call them, in at most `budget` bytes of text.
    fn describe(
        &self,
        view: &View,
        query: &str,
        hits: &[&Operation],
        budget: usize,
    ) -> Result<Found>;

    /// The whole of one operation or type, if `name` is exactly its name and the caller may see it.
    fn look_up(&self, view: &View, name: &str) -> Option<Found>;

    /// Whether looking `name` up may take too long for an async thread.
    fn is_slow(&self, _name: &str) -> bool {
        false
    }
}

/// The answer to a search.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Compact text for the model.
    pub text: String,
    /// One object for each operation, best first, with at least `operation`.
    pub hits: Vec<Map<String, Value>>,
    pub(super) is_partial: bool,
}

impl Found {
    /// An answer with this text and these hits.
    pub fn new(text: String, hits: Vec<Map<String, Value>>) -> Self {
        Self { text, hits, is_partial: false }
    }

    /// For a look-up of a name that is a plain word too: the hits for that word follow it.
    #[must_use]
    pub fn and_search(self) -> Self {
        Self { is_partial: true, ..self }
    }
}
