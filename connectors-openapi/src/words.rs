//! What search knows of an operation: its words, and where the ids in its path come from.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use connectors_core::search::{Field, Words};
use http::Method;

use crate::spec::Spec;

/// Bounds the work on a path that is all variables.
const MAX_VARIABLES: usize = 4;
/// Segments that say how a collection is read, and not what is in it.
const SEARCHING: [&str; 3] = ["search", "find", "lookup"];
const LISTING: [&str; 2] = ["list", "all"];

pub(crate) fn of_operation(spec: &Spec, position: usize, words: &mut Words<'_>) {
    let Some(entry) = spec.entries().get(position) else { return };
    let (about, outline) = (spec.about(position), spec.outline(position));
    words.add(Field::Name, &entry.id);
    words.add(Field::Path, entry.method.as_str());
    words.add(Field::Path, &entry.path);
    words.add(Field::Summary, &about.summary.unwrap_or_default());
    words.add(Field::Description, &about.description.unwrap_or_default());
    entry.tags.iter().for_each(|tag| words.add(Field::Tags, tag));
    outline.inputs.iter().for_each(|name| words.add(Field::Input, name));
    outline.outputs.iter().for_each(|name| words.add(Field::Output, name));
}

/// The GET operations that list or search a collection, by its [`noun`]. Filled on first use.
#[derive(Debug, Default)]
pub(crate) struct Links(OnceLock<HashMap<String, Vec<usize>>>);

impl Links {
    /// The operations that yield a value for a variable in this one's path, the last variable first.
    pub(crate) fn prerequisites(&self, spec: &Spec, position: usize) -> Vec<usize> {
        let path_of = |at: usize| spec.entries().get(at).map_or("", |entry| &entry.path);
        let path: Vec<_> = segments(path_of(position)).collect();
        let mut found = Vec::new();
        let variables = path.iter().enumerate().filter(|(_, it)| is_variable(it));
        for (at, variable) in variables.rev().take(MAX_VARIABLES) {
            let before = path.get(..at).unwrap_or_default();
            // `/people/{person_id}` names its collection twice.
            let collection = before.last().filter(|it| !is_variable(it)).copied();
            let nouns = collection.into_iter().chain([owner(variable)]).map(noun);
            let collections = self.0.get_or_init(|| collections(spec));
            let sources = nouns.filter_map(|noun| collections.get(&noun)).flatten();
            let fitting = sources.filter_map(|&it| Some((Reverse(fit(path_of(it), before)?), it)));
            found.extend(BTreeSet::from_iter(fitting).into_iter().map(|(_, source)| source));
        }
        found
    }
}

fn collections(spec: &Spec) -> HashMap<String, Vec<usize>> {
    let mut collections = HashMap::<_, Vec<_>>::new();
    for (position, entry) in spec.entries().iter().enumerate() {
        let is_verb = |it: &&str| is_one_of(it, &SEARCHING) || is_one_of(it, &LISTING);
        let last = segments(&entry.path).rev().find(|it| !is_verb(it));
        if let Some(last) = last.filter(|it| entry.method == Method::GET && !is_variable(it)) {
            collections.entry(noun(last)).or_default().push(position);
        }
    }
    collections.remove("");
    collections
}

/// How well `source` yields the id that follows `before`, unless it needs an id that `before` lacks.
///
/// The same parent counts most. Then a search beats a list, since a request names what it wants.
fn fit(source: &str, before: &[&str]) -> Option<impl Ord + use<>> {
    let is_alike = |(a, b): &(&str, &&str)| a == *b || (is_variable(a) && is_variable(b));
    let shared = segments(source).zip(before).take_while(is_alike).count();
    if segments(source).skip(shared).any(is_variable) {
        return None;
    }
    let parents = segments(source).filter(|it| is_variable(it)).count();
    let searches = segments(source).any(|it| is_one_of(it, &SEARCHING));
    Some((parents, searches, shared, Reverse(source.len())))
}

fn segments(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

fn is_variable(segment: &str) -> bool {
    segment.contains('{')
}

fn is_one_of(segment: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(segment))
}

/// What a variable identifies: `order` for `{order_id}` and `{orderId}`.
fn owner(variable: &str) -> &str {
    let name = variable.trim_matches(['{', '}']);
    ["_id", "-id", "Id", "ID"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

/// A key that the spellings of a collection share: `Company`, `companies` and `companies.json`.
fn noun(segment: &str) -> String {
    let name = segment.strip_suffix(".json").unwrap_or(segment).chars();
    let mut noun: String = name.filter(|it| it.is_alphanumeric()).collect();
    noun.make_ascii_lowercase();
    noun.truncate(noun.trim_end_matches(['s', 'e', 'i', 'y']).len());
    noun
}
