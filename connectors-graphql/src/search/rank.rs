//! Orders root fields by their own words, and by the words of the fields that they lead to.

use foldhash::HashMap;

use super::index::FieldIndex;
use super::intent::Intent;
use super::route::{Routes, STEP, Step};
use crate::visible::Visible;

/// How many of the best nested fields are looked at.
const MAX_NESTED: usize = 300;
/// What a root field's own match adds to that of a field below it.
const ROOT_SHARE: f32 = 0.5;
/// What is left of a nested field's score after each step towards it.
const PER_STEP: f32 = 0.85;
/// Many roots lead to the same data, so each further path counts for less than the one before.
const PER_PATH: f32 = 0.75;
/// `isMember` and `hasIssues` use the words of the data that a request is more likely after.
const FLAG: f32 = 0.7;
/// For a mutation where the request reads, and the other way round.
const OPPOSED: f32 = 0.5;
const DEPRECATED: f32 = 0.7;

/// A root field that answers a request.
pub(super) struct Lead<'a> {
    /// Its position among the graph's roots.
    pub(super) root: usize,
    /// From the root field to the nested field that matched, if one matched better than the root.
    pub(super) path: Vec<Step<'a>>,
    score: f32,
}

pub(super) struct Ranking<'a> {
    /// Best first.
    pub(super) leads: Vec<Lead<'a>>,
    pub(super) relevance: Relevance<'a>,
}

/// How well fields match, by type and name, where the best has 1.
#[derive(Default)]
pub(super) struct Relevance<'a>(HashMap<(&'a str, &'a str), f32>);

impl Relevance<'_> {
    pub(super) fn of(&self, owner: &str, field: &str) -> f32 {
        self.0.get(&(owner, field)).copied().unwrap_or_default()
    }

    fn of_step(&self, step: Step<'_>) -> f32 {
        self.of(step.owner, &step.field.name)
    }
}

pub(super) fn rank<'a>(visible: &Visible<'a>, query: &str) -> Ranking<'a> {
    let roots = visible.graph.roots();
    let intent = Intent::of(query);
    let (mut relevance, nested) = matches(visible, query, intent.subject);
    for root in roots.iter().filter(|root| intent.points_at(root)) {
        relevance.0.insert((&root.owner, &root.field.name), 1.0);
    }

    let mut leads: Vec<_> = (roots.iter().enumerate())
        .map(|(at, root)| {
            let is_named = root.field.name == query.trim();
            let score =
                if is_named { f32::MAX } else { relevance.of(&root.owner, &root.field.name) };
            Lead { root: at, path: Vec::new(), score }
        })
        .collect();
    let positions: HashMap<_, _> =
        roots.iter().map(|it| (&it.owner, &it.field.name)).zip(0..).collect();
    let routes = Routes::find(visible, |step| relevance.of_step(step));
    for step in nested {
        let Some((mut path, cost)) = routes.to(step.owner) else { continue };
        let Some(&first) = path.first() else { continue };
        let lead = positions
            .get(&(first.owner, &first.field.name))
            .and_then(|at: &usize| leads.get_mut(*at));
        let distance = cost as f32 / STEP as f32;
        let (own, of_root) = (relevance.of_step(step), relevance.of_step(first));
        let score = (own + ROOT_SHARE * of_root) * PER_STEP.powf(distance);
        if let Some(lead) = lead.filter(|lead| score > lead.score) {
            path.push(step);
            let is_viewer = roots.get(lead.root).is_some_and(|root| intent.points_at(root));
            lead.path = if own > of_root || is_viewer { path } else { Vec::new() };
            lead.score = score;
        }
    }

    leads.retain_mut(|lead| {
        let Some(root) = roots.get(lead.root).filter(|_| lead.score > 0.0) else { return false };
        if intent.opposes(root) {
            lead.score *= OPPOSED;
        }
        if root.field.directives.has("deprecated") {
            lead.score *= DEPRECATED;
        }
        visible.allows(&root.owner, &root.field.name)
    });
    let sort = |leads: &mut [Lead<'_>]| leads.sort_by(|a, b| b.score.total_cmp(&a.score));
    sort(&mut leads);
    for (lead, earlier) in leads.iter_mut().filter(|lead| !lead.path.is_empty()).zip(0..) {
        lead.score *= PER_PATH.powi(earlier);
    }
    sort(&mut leads);
    Ranking { leads, relevance }
}

/// The relevance of the visible fields that match, and the nested ones among them.
fn matches<'a>(
    visible: &Visible<'a>,
    query: &str,
    subject: &str,
) -> (Relevance<'a>, Vec<Step<'a>>) {
    let (roots, index) = (visible.graph.roots(), FieldIndex::of(visible.graph));
    let is_allowed = |(step, _): &(Step<'_>, f32)| visible.allows(step.owner, &step.field.name);
    let of_roots = index.words.search(query).filter_map(|hit| {
        let root = roots.get(hit.position)?;
        Some((Step { owner: &root.owner, field: &root.field }, hit.score))
    });
    let nested = index.words.search(subject).filter_map(|hit| {
        let (owner, field) = index.nested.get(hit.position.checked_sub(roots.len())?)?;
        let weight = if field.ty.inner_named_type() == "Boolean" { FLAG } else { 1.0 };
        Some((Step { owner, field }, hit.score * weight))
    });
    let nested: Vec<_> = nested.filter(is_allowed).take(MAX_NESTED).collect();
    let all: Vec<_> = of_roots.filter(is_allowed).chain(nested.iter().copied()).collect();
    let best = all.iter().map(|(_, score)| *score).fold(0.0, f32::max);
    let shares = all.into_iter().map(|(it, score)| ((&**it.owner, &*it.field.name), score / best));
    (Relevance(shares.collect()), nested.into_iter().map(|(step, _)| step).collect())
}
