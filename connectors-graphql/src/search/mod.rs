//! `graphql_search_schema`: the part of a schema that answers a request, as SDL.

mod answer;
mod growth;
mod index;
mod intent;
mod print;
mod prose;
mod rank;
mod reach;
mod route;
mod slice;

use connectors_core::search::{Found, Guide, Words};
use connectors_core::{Operation, Result, View};

pub(crate) use index::LazyIndex;
pub(crate) use reach::reachable;
pub(crate) use route::Exits;

use crate::graph::Graph;
use crate::visible::Visible;

impl Guide for Graph {
    fn words(&self, position: usize, words: &mut Words<'_>) {
        if let Some(root) = self.roots().get(position) {
            index::root_words(self, root, words);
        }
    }

    fn rank(&self, view: &View, query: &str) -> Option<Vec<usize>> {
        let ranking = rank::rank(&Visible::new(self, view), query);
        Some(ranking.leads.iter().map(|lead| lead.root).collect())
    }

    fn describe(
        &self,
        view: &View,
        query: &str,
        hits: &[&Operation],
        budget: usize,
    ) -> Result<Found> {
        Ok(answer::hits(&Visible::new(self, view), query, hits, budget))
    }

    fn look_up(&self, view: &View, name: &str) -> Option<Found> {
        answer::look_up(&Visible::new(self, view), name)
    }

    fn is_slow(&self, _: &str) -> bool {
        // Every answer walks the whole schema.
        true
    }

    fn parts(&self) -> Vec<Operation> {
        self.nested_fields()
    }
}
