//! The answers of a search: hits within a budget, or one type or field in full.

use apollo_compiler::Name;
use apollo_compiler::schema::ExtendedType;
use connectors_core::Operation;
use connectors_core::search::Found;
use serde_json::{Map, Value, json};

use super::growth::{Distance, Growth};
use super::prose::weight;
use super::rank::{Ranking, Relevance, rank};
use super::reach::{Reach, reachable, subtypes};
use super::route::{Routes, Step, selection};
use super::slice::Slice;
use crate::schema::{fields, interfaces};
use crate::visible::Visible;

const FOOTER: &str = "# Search for a type's name, or for Type.field, to see it in full.";
/// For one field with all that it needs.
const FIELD_BUDGET: usize = 12_000;
const FULL_PROSE_BYTES: usize = 2000;
const PROSE_BYTES: usize = 300;
/// Each hit yields this much to the one before it.
const PER_HIT: Distance = 8;
/// No document can follow a longer path.
const MAX_PATH: usize = 32;

/// A slice, the comments above it, and the hits in it.
struct Answer<'a> {
    visible: &'a Visible<'a>,
    slice: Slice<'a>,
    growth: Growth,
    heading: String,
    hits: Vec<Map<String, Value>>,
}

/// The text and the structured form share `budget`.
pub(super) fn hits(
    visible: &Visible<'_>,
    query: &str,
    hits: &[&Operation],
    budget: usize,
) -> Found {
    let roots = visible.graph.roots();
    let Ranking { leads, relevance } = rank(visible, query);
    let mut answer = Answer::new(visible, budget);
    for hit in hits {
        let Some((at, root)) = roots.iter().enumerate().find(|(_, it)| it.id == hit.id()) else {
            continue;
        };
        let alone = [Step { owner: &root.owner, field: &root.field }];
        let path = leads.iter().find(|lead| lead.root == at).map(|lead| lead.path.as_slice());
        answer.add_hit(path.filter(|it| (1..=MAX_PATH).contains(&it.len())).unwrap_or(&alone), 0);
    }
    // A table's name is that of a root field and of a type. Having been asked for, the type is whole.
    if let Some((name, _)) = visible.graph.schema().types.get_key_value(query.trim()) {
        answer.show_members(name);
    }
    answer.finish(&relevance)
}

/// A type, or a `Type.field`, that the caller can reach.
pub(super) fn look_up(visible: &Visible<'_>, name: &str) -> Option<Found> {
    let graph = visible.graph;
    let (owner, field) = name.split_once('.').map_or((name, None), |(ty, it)| (ty, Some(it)));
    let root = graph.roots().iter().find(|it| graph.root_label(&it.owner) == Some(owner));
    let owner = root.map_or(owner, |root| &root.owner);
    let definition = graph.schema().types.get(owner).filter(|it| !it.is_built_in())?;
    let reach = reachable(graph, visible);
    if !reach.contains(owner) {
        return None;
    }
    let owner = definition.name();
    let routes = Routes::find(visible, |_| 0.0);
    let route = routes.to(owner).map(|(steps, _)| steps).filter(|it| it.len() < MAX_PATH);
    let Some(field) = field else {
        let mut named = graph.roots().iter().filter(|it| it.field.name == name);
        let is_root_field = named
            .any(|it| it.field.ty.inner_named_type() == name && visible.allows(&it.owner, name));
        return (!is_root_field).then(|| whole_type(visible, definition, &reach, route));
    };
    let field = fields(definition).find(|it| it.name == field && visible.allows(owner, field))?;
    let mut path = route.unwrap_or_default();
    path.push(Step { owner, field });
    let mut answer = Answer::new(visible, FIELD_BUDGET);
    answer.add_hit(&path, FULL_PROSE_BYTES);
    Some(answer.finish(&Relevance::default()))
}

fn whole_type(
    visible: &Visible<'_>,
    definition: &ExtendedType,
    reach: &Reach<'_>,
    route: Option<Vec<Step<'_>>>,
) -> Found {
    let name = definition.name();
    let mut answer = Answer::new(visible, usize::MAX);
    answer.slice.declare(std::slice::from_ref(name), 0);
    answer.slice.describe(name, None, FULL_PROSE_BYTES);
    answer.slice.implement(name, interfaces(definition).cloned().collect());
    answer.show_members(name);
    if let Some(route) = route.filter(|it| !it.is_empty()) {
        answer.add_hit(&route, 0);
    }
    let implementers = subtypes(visible.graph, definition).filter(|it| reach.contains(it));
    let implementers = Vec::from_iter(implementers.map(Name::as_str)).join(", ");
    if definition.is_interface() && !implementers.is_empty() {
        answer.heading += &format!("# {name} is implemented by {implementers}\n");
    }
    answer.into_found()
}

impl<'a> Answer<'a> {
    fn new(visible: &'a Visible<'a>, budget: usize) -> Self {
        let reserved = FOOTER.len() + weight(&roots(visible, |_| true));
        let slice = Slice::new(visible, budget.saturating_sub(reserved));
        Self { visible, slice, growth: Growth::default(), heading: String::new(), hits: Vec::new() }
    }

    /// Shows each field of `path`, as far as they fit. The last gets `argument_bytes` for each argument.
    fn add_hit(&mut self, path: &[Step<'_>], argument_bytes: usize) {
        let distance = self.hits.len() * PER_HIT;
        let mut shown = 0;
        for Step { owner, field } in path {
            let is_last = shown + 1 == path.len();
            let bytes = if is_last { argument_bytes } else { 0 };
            let Some(at) = self.slice.show_field(owner, &field.name, bytes) else { break };
            if shown == 0 || is_last {
                self.slice.describe(owner, Some(at), bytes.max(PROSE_BYTES));
            }
            match self.slice.members(owner).get(at) {
                Some(member) if is_last => self.growth.seed(member, distance),
                Some(member) => self.growth.seed_arguments(member, distance),
                None => {}
            }
            shown += 1;
        }
        self.announce(path.get(..shown).unwrap_or_default());
    }

    /// Names a hit in the heading and in the structured form.
    fn announce(&mut self, path: &[Step<'_>]) -> Option<()> {
        let first = path.first()?;
        let id = format!("{}.{}", self.visible.graph.root_label(first.owner)?, first.field.name);
        let mut hit = Map::from_iter([("operation".to_owned(), json!(id))]);
        let mut line = format!("# {id}");
        if path.len() > 1 {
            hit.insert("path".to_owned(), selection(path).into());
            line = format!("{line}: {}", selection(path));
        }
        let bytes = line.len() + json!(hit).to_string().len() + 3;
        self.slice.spend(bytes).then(|| {
            self.heading += &(line + "\n");
            self.hits.push(hit);
        })
    }

    fn show_members(&mut self, of: &Name) {
        let count = self.slice.members(of).len();
        let shown: Vec<_> = (0..count).filter(|at| self.slice.show(of, *at)).collect();
        for at in shown {
            self.slice.describe(of, Some(at), PROSE_BYTES);
        }
    }

    fn finish(mut self, relevance: &Relevance<'_>) -> Found {
        let is_root = |name: &str| self.visible.graph.root_label(name).is_some();
        std::mem::take(&mut self.growth).fill(&mut self.slice, relevance, is_root);
        self.into_found()
    }

    fn into_found(self) -> Found {
        let Self { visible, slice, heading, hits, .. } = self;
        let roots = roots(visible, |name| slice.is_declared(name));
        Found::new(format!("{heading}{roots}{slice}{FOOTER}"), hits)
    }
}

/// The `schema` definition of the roots that are shown, unless their names go without saying.
fn roots(visible: &Visible<'_>, is_shown: impl Fn(&str) -> bool) -> String {
    let all = visible.graph.schema().schema_definition.iter_root_operations();
    let shown: Vec<_> =
        all.filter(|(kind, name)| !kind.is_subscription() && is_shown(name)).collect();
    if shown.iter().all(|(kind, name)| kind.default_type_name() == name.name) {
        return String::new();
    }
    let roots = shown.iter().map(|(kind, name)| format!("{}: {} ", kind.name(), name.name));
    format!("schema {{ {}}}\n", String::from_iter(roots))
}
