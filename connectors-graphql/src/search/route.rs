//! The most natural way from a root to each type.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use apollo_compiler::schema::FieldDefinition;
use apollo_compiler::{Name, Node, Schema};

use super::index::is_plumbing;
use super::reach::subtypes;
use crate::graph::Graph;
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

/// The ways out of each type. A type is known by its position in the schema, since hashing names
/// would take most of a search's time.
pub(crate) struct Exits(Vec<Vec<Exit>>);

struct Exit {
    to: usize,
    cost: u32,
    /// Nothing, for a fragment.
    field: Option<Node<FieldDefinition>>,
}

impl Exits {
    pub(crate) fn of(graph: &Graph) -> Self {
        let schema = graph.schema();
        let exits = |(owner, definition): (&Name, _)| {
            let is_root = graph.root_label(owner) == Some("Query");
            let selections = fields(definition).filter_map(|field| {
                let (to, _, ty) = schema.types.get_full(field.ty.inner_named_type())?;
                let exit =
                    || Exit { to, cost: cost_of(field, is_root), field: Some(field.clone()) };
                (!ty.is_leaf()).then(exit)
            });
            let cost = NARROWING * (subtypes(graph, definition).count() + 1).ilog2();
            let fragments =
                subtypes(graph, definition).filter_map(|to| schema.types.get_index_of(to));
            selections.chain(fragments.map(|to| Exit { to, cost, field: None })).collect()
        };
        Self(schema.types.iter().map(exits).collect())
    }
}

/// How a type is best arrived at.
#[derive(Clone, Copy)]
struct Arrival<'a> {
    cost: u32,
    /// Nothing, for a root.
    from: Option<(usize, &'a Name)>,
    /// Nothing, for a fragment.
    field: Option<&'a Node<FieldDefinition>>,
}

pub(super) struct Routes<'a> {
    schema: &'a Schema,
    best: Vec<Option<Arrival<'a>>>,
}

impl<'a> Routes<'a> {
    /// Routes through visible fields. A field is cheaper by its `relevance`, from 0 to 1.
    pub(super) fn find(visible: &Visible<'a>, relevance: impl Fn(Step<'a>) -> f32) -> Self {
        let (schema, Exits(exits)) = (visible.graph.schema(), visible.graph.exits());
        let mut routes = Self { schema, best: vec![None; exits.len()] };
        let mut waiting = BinaryHeap::new();
        let roots = &schema.schema_definition;
        for (root, cost) in [(&roots.mutation, MUTATION), (&roots.query, 0)] {
            let at = root.as_ref().and_then(|root| schema.types.get_index_of(&root.name));
            waiting.extend(
                at.and_then(|at| routes.arrive(at, Arrival { cost, from: None, field: None })),
            );
        }
        while let Some(Reverse((cost, owner, at))) = waiting.pop() {
            let is_best = routes.at(at).is_some_and(|it| it.cost == cost);
            for Exit { to, cost: full, field } in
                exits.get(at).filter(|_| is_best).into_iter().flatten()
            {
                let field = field.as_ref();
                let eased = |field| {
                    (*full as f32 * (1.0 - PULL * relevance(Step { owner, field }))) as u32 + 1
                };
                let cost = cost.saturating_add(field.map_or(*full, eased));
                if routes.at(*to).is_none_or(|it| cost < it.cost && it.from.is_some())
                    && field.is_none_or(|it| visible.allows(owner, &it.name))
                {
                    waiting.extend(
                        routes.arrive(*to, Arrival { cost, from: Some((at, owner)), field }),
                    );
                }
            }
        }
        routes
    }

    /// Notes the arrival, and gives its place in the queue. Names settle ties, whatever the schema's order.
    fn arrive(
        &mut self,
        at: usize,
        arrival: Arrival<'a>,
    ) -> Option<Reverse<(u32, &'a Name, usize)>> {
        *self.best.get_mut(at)? = Some(arrival);
        Some(Reverse((arrival.cost, self.schema.types.get_index(at)?.0, at)))
    }

    fn at(&self, position: usize) -> Option<Arrival<'a>> {
        *self.best.get(position)?
    }

    /// The fields that lead to a type, from its root on, and what they cost.
    pub(super) fn to(&self, name: &Name) -> Option<(Vec<Step<'a>>, u32)> {
        let last = self.at(self.schema.types.get_index_of(name)?)?;
        let arrivals = std::iter::successors(Some(last), |it| self.at(it.from?.0));
        let steps = arrivals.filter_map(|it| Some(Step { owner: it.from?.1, field: it.field? }));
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
