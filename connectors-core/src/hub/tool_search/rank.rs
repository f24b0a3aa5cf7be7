//! One ranking over the operations of several connections.

use std::iter;

use crate::hub::toolset::Offered;
use crate::search::{Field, Index, Pool, Words};
use crate::{Operation, Standing, Tool};

/// What a query gains for a connection by naming it.
const NAMED_BOOST: f32 = 1.5;
/// The score of what matches for some other reason than its own words.
const FAINT: f32 = 1e-3;
const MAX_DESCRIPTION_CHARS: usize = 2000;

/// What a hit is.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    /// A tool, which is called as it is. The operation is a front where the kind has no guide.
    Tool(&'a Operation, &'a Tool),
    /// An operation that a front runs.
    Behind(&'a Operation),
}

pub(super) struct Ranked<'a> {
    /// The position of its connection.
    pub(super) connection: usize,
    pub(super) target: Target<'a>,
    score: f32,
}

/// The best `limit` of all that can be called, equals in the order of their connections.
pub(super) fn rank<'a>(connections: &[&'a Offered], query: &str, limit: usize) -> Vec<Ranked<'a>> {
    let pool = Pool::new(connections.iter().map(|offered| index(offered)), query);
    let named = matching(connections, query, |offered, words| {
        words.add(Field::Tags, &offered.connection.slug);
        words.add(Field::Tags, offered.connection.connection.label.as_deref().unwrap_or_default());
    });
    let apt = matching(connections, query, |offered, words| {
        words
            .add(Field::Tags, offered.connection.connection.purpose.as_deref().unwrap_or_default());
    });

    let mut ranked = Vec::new();
    for (connection, &offered) in connections.iter().enumerate() {
        let hits = pool.search(index(offered));
        let hits = hits.filter_map(|hit| Some((target(offered, hit.position)?, hit.score)));
        let mut hits: Vec<_> = hits.take(limit).collect();
        // A guide knows more than words, so its order stands, on the scores that the words earned.
        let guide = offered.view.inventory().finder().map(|finder| &finder.guide);
        if let Some(order) = guide.and_then(|guide| guide.rank(&offered.view, query)) {
            let scores = hits.iter().map(|(_, score)| *score).chain(iter::repeat(FAINT));
            let order = order.into_iter().filter_map(|at| target(offered, at));
            hits = order.zip(scores).take(limit).collect();
        }
        let is_named = named.contains(&connection);
        if hits.is_empty() && (is_named || apt.contains(&connection)) {
            let all = (0..index(offered).documents()).filter_map(|at| target(offered, at));
            hits = all.zip(iter::repeat(FAINT)).take(limit).collect();
        }
        let boost = if is_named { NAMED_BOOST } else { 1.0 };
        let hits = hits.into_iter().map(|(target, score)| (target, score * boost));
        ranked.extend(hits.map(|(target, score)| Ranked { connection, target, score }));
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked.truncate(limit);
    ranked
}

/// The positions of the connections that share one of these words with the query.
fn matching(
    connections: &[&Offered],
    query: &str,
    describe: impl Fn(&Offered, &mut Words<'_>),
) -> Vec<usize> {
    let index = Index::build(connections.len(), |at, words| {
        connections.get(at).into_iter().for_each(|offered| describe(offered, words));
    });
    index.search(query).map(|hit| hit.position).collect()
}

/// Built on first use, and shared by every caller and tenant with the same source and rules.
fn index(offered: &Offered) -> &Index {
    let (inventory, governed) = (offered.view.inventory(), offered.view.governed());
    if let Some(finder) = inventory.finder() {
        return finder.index(inventory.operations().len());
    }
    governed.index.get_or_init(|| {
        let tools: Vec<_> = governed.tools().collect();
        Index::build(tools.len(), |at, words| {
            if let Some((operation, Some(tool))) = tools.get(at) {
                tool_words(operation, tool, words);
            }
        })
    })
}

fn tool_words(operation: &Operation, tool: &Tool, words: &mut Words<'_>) {
    let description = tool.description.as_deref().unwrap_or_default().trim();
    let description: String = description.chars().take(MAX_DESCRIPTION_CHARS).collect();
    let line = description.lines().next().unwrap_or_default();
    let sentence = line.split(". ").next().unwrap_or_default();
    words.add(Field::Name, operation.id());
    // A name says what a tool does as tersely as a summary would, and its first sentence does not.
    words.add(Field::Summary, tool.title.as_deref().unwrap_or(operation.id()));
    words.add(Field::Tags, sentence);
    words.add(Field::Description, &description);
    let inputs = tool.input_schema.get("properties").and_then(|it| it.as_object());
    inputs.into_iter().flatten().for_each(|(name, _)| words.add(Field::Input, name));
}

/// What stands at this position of the connection's index, if the caller can call it.
fn target(offered: &Offered, at: usize) -> Option<Target<'_>> {
    let (view, governed) = (&offered.view, offered.view.governed());
    let is_enabled = |operation: &&Operation| view.standing(operation) == Standing::Enabled;
    if governed.has_fronts() && view.inventory().finder().is_some() {
        return view.inventory().operations().get(at).filter(is_enabled).map(Target::Behind);
    }
    let (operation, tool) = governed.tool_at(at)?;
    (governed.has_fronts() || is_enabled(&operation)).then_some(Target::Tool(operation, tool))
}
