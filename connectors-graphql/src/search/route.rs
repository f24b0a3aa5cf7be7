//! The most natural way from a root to each type.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use apollo_compiler::schema::FieldDefinition;
use apollo_compiler::{Name, Node};

use super::index::is_plumbing;
use super::reach::subtypes;
use crate::schema::fields;
use crate::visible::Visible;

/// What one field adds to a route. The other costs are on this scale.
pub(super) const STEP: u32 = 100;
const PLUMBING: u32 = 10;
const DEPRECATED: u32 = 200;
/// Changing something is the last way to read something.
const MUTATION: u32 = 600;
/// For each doubling of an abstract type's subtypes: `node(id:)` leads everywhere, and explains nothing.
const NARROWING: u32 = 30;
/// The share of its cost that the most relevant field is spared.
const PULL: f32 = 0.8;

/// A field, and the type that it is selected on.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) owner: &'a Name,
    pub(super) field: &'a Node<FieldDefinition>,
}

/// How a type is best arrived at.
#[derive(Clone, Copy)]
struct Arrival<'a> {
    cost: u32,
    /// Nothing, for a root.
    from: Option<&'a Name>,
    /// Nothing, for a fragment.
    field: Option<&'a Node<FieldDefinition>>,
}

pub(super) struct Routes<'a>(HashMap<&'a Name, Arrival<'a>>);

impl<'a> Routes<'a> {
    /// Routes through visible fields. A field is cheaper by its `relevance`, from 0 to 1.
    pub(super) fn find(visible: &Visible<'a>, relevance: impl Fn(Step<'a>) -> f32) -> Self {
        let (graph, schema) = (visible.graph, visible.graph.schema());
        let mut best = HashMap::new();
        let mut waiting = BinaryHeap::new();
        let roots = &schema.schema_definition;
        for (root, cost) in [(&roots.mutation, MUTATION), (&roots.query, 0)] {
            if let Some(root) = root {
                best.insert(&root.name, Arrival { cost, from: None, field: None });
                waiting.push(Reverse((cost, &root.name)));
            }
        }
        while let Some(Reverse((cost, owner))) = waiting.pop() {
            let is_best = best.get(owner).is_some_and(|it| it.cost == cost);
            let Some(definition) = schema.types.get(owner).filter(|_| is_best) else { continue };
            let selections = fields(definition).filter_map(|field| {
                let to = field.ty.inner_named_type();
                schema.types.get(to).filter(|it| !it.is_leaf())?;
                let discount = 1.0 - PULL * relevance(Step { owner, field });
                Some((to, (cost_of(field, cost == 0) as f32 * discount) as u32 + 1, Some(field)))
            });
            let narrowing = NARROWING * (subtypes(graph, definition).count() + 1).ilog2();
            let fragments = subtypes(graph, definition).map(|to| (to, narrowing, None));
            for (to, more, field) in selections.chain(fragments) {
                let cost = cost.saturating_add(more);
                if best.get(to).is_none_or(|it| cost < it.cost && it.from.is_some())
                    && field.is_none_or(|it| visible.allows(owner, &it.name))
                {
                    best.insert(to, Arrival { cost, from: Some(owner), field });
                    waiting.push(Reverse((cost, to)));
                }
            }
        }
        Self(best)
    }

    /// The fields that lead to a type, from its root on, and what they cost.
    pub(super) fn to(&self, name: &Name) -> Option<(Vec<Step<'a>>, u32)> {
        let last = self.0.get(name)?;
        let arrivals = std::iter::successors(Some(last), |it| self.0.get(it.from?));
        let steps = arrivals.filter_map(|it| Some(Step { owner: it.from?, field: it.field? }));
        let mut steps: Vec<_> = steps.collect();
        steps.reverse();
        Some((steps, last.cost))
    }
}

fn cost_of(field: &FieldDefinition, is_root: bool) -> u32 {
    let base = if !is_root && is_plumbing(&field.name) { PLUMBING } else { STEP };
    base + if field.directives.has("deprecated") { DEPRECATED } else { 0 }
}

/// As a selection without arguments: `{ repository { issues { nodes { title } } } }`.
pub(super) fn selection(steps: &[Step<'_>]) -> String {
    let mut levels = Vec::new();
    let mut returned = None;
    for Step { owner, field } in steps {
        if returned.is_some_and(|it| it != *owner) {
            levels.push(format!("... on {owner}"));
        }
        levels.push(field.name.to_string());
        returned = Some(field.ty.inner_named_type());
    }
    format!("{{ {}{}", levels.join(" { "), " }".repeat(levels.len()))
}
