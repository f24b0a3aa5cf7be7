//! Finding entries by name and description.

use std::collections::BTreeSet;

use connectors_core::search::{Field, Index};
use connectors_core::{Listed, Status};
use serde::Serialize;

use crate::{Catalog, Entry, ParamType};

const DEFAULT_LIMIT: usize = 20;

/// What to look for in a [`Catalog`]. The default is the first page of everything.
#[derive(Debug, Clone)]
#[must_use]
pub struct Query {
    words: String,
    offset: usize,
    limit: usize,
    connected: BTreeSet<String>,
    is_for_tenant: bool,
}

/// Some of the entries that a [`Query`] matches, best first.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Page<'a> {
    /// Those on this page.
    pub entries: Vec<&'a Entry>,
    /// How many there are on all pages.
    pub total: usize,
    /// The offset of the next page, if there is one.
    pub next: Option<usize>,
}

impl Query {
    /// Entries that these words describe, or whose name has them in it.
    pub fn new(words: impl Into<String>) -> Self {
        let (words, connected) = (words.into(), BTreeSet::new());
        Self { words, offset: 0, limit: DEFAULT_LIMIT, connected, is_for_tenant: false }
    }

    /// Skips this many, as [`Page::next`] says.
    pub fn offset(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    /// Gives at most this many, and at least one. The default is 20.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit: limit.max(1), ..self }
    }

    /// Leaves out the presets among these connections, but for those that can reach any URL or command.
    pub fn without_connected<'a>(mut self, listed: impl IntoIterator<Item = &'a Listed>) -> Self {
        let live = |it: &&Listed| it.kind == Catalog::KIND && it.status != Status::Disconnected;
        self.connected
            .extend(listed.into_iter().filter(live).flat_map(|it| it.source_name.clone()));
        self
    }

    /// Leaves out what only the operator may use.
    pub fn for_tenant(self) -> Self {
        Self { is_for_tenant: true, ..self }
    }

    fn admits(&self, entry: &Entry) -> bool {
        let mut types = entry.params.values().map(|param| param.r#type);
        let is_custom = types.any(|it| matches!(it, ParamType::Url | ParamType::Program));
        (is_custom || !self.connected.contains(&entry.slug))
            && !(self.is_for_tenant && entry.is_operator_only())
    }
}

impl Default for Query {
    fn default() -> Self {
        Self::new("")
    }
}

impl Catalog {
    /// One page of matches. A name that is typed in full, or begun, comes first.
    pub fn search(&self, query: &Query) -> Page<'_> {
        let mut seen = BTreeSet::new();
        let ranked = self.ranked(&query.words).into_iter();
        let found = ranked
            .flat_map(|entry| self.recommended_over(entry).into_iter().chain([entry]))
            .filter(|entry| query.admits(entry) && seen.insert(&entry.slug));
        let found = Vec::from_iter(found);
        let (total, end) = (found.len(), query.offset.saturating_add(query.limit));
        let entries = found.into_iter().take(end).skip(query.offset).collect();
        Page { entries, total, next: (end < total).then_some(end) }
    }

    /// It may give an entry twice.
    fn ranked(&self, words: &str) -> Vec<&Entry> {
        if words.trim().is_empty() {
            return self.entries().collect();
        }
        let contents = self.contents();
        let index = contents.index.get_or_init(|| {
            Index::build(contents.listed.len(), |position, words| {
                let Some(entry) = contents.listed.get(position) else { return };
                words.add(Field::Name, &entry.slug);
                words.add(Field::Name, &entry.name);
                words.add(Field::Tags, &entry.category);
                words.add(Field::Description, &entry.description);
                entry.capabilities.iter().for_each(|it| words.add(Field::Tags, it));
            })
        });
        let by_words = index.search(words).filter_map(|hit| contents.listed.get(hit.position));
        let typed = squeezed(words);
        let named = |fits: fn(&str, &str) -> bool| {
            let fits = |name: &str| !typed.is_empty() && fits(&squeezed(name), &typed);
            Vec::from_iter(self.entries().filter(|it| fits(&it.slug) || fits(&it.name)))
        };
        let mut ranked = named(|name, typed| name == typed);
        ranked.extend(named(|name, typed| name.starts_with(typed)));
        ranked.extend(by_words.map(|entry| &**entry));
        ranked.extend(named(|name, typed| name.contains(typed)));
        ranked
    }
}

/// So that `Hugging Face`, `hugging-face` and `huggingface` are one name.
fn squeezed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
