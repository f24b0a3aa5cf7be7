//! Ranking documents by their words.

use std::collections::HashMap;

/// Where in a document words stand, which sets their weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// An id or a name.
    Name,
    /// Where it is, such as a URL's path.
    Path,
    /// What it does, in a line.
    Summary,
    /// The groups that it is in.
    Tags,
    /// What it does, at length.
    Description,
    /// The names of what it takes.
    Input,
    /// The names of what it gives.
    Output,
}

/// Takes the words of one document.
#[derive(Debug)]
pub struct Words<'a>(&'a mut HashMap<String, Vec<usize>>, usize);

impl Words<'_> {
    /// Adds prose or identifiers.
    pub fn add(&mut self, _field: Field, text: &str) {
        for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            self.0.entry(word.to_lowercase()).or_default().push(self.1);
        }
    }
}

/// A search index over documents that are known by their position.
#[derive(Debug)]
pub struct Index(HashMap<String, Vec<usize>>);

impl Index {
    /// Indexes `count` documents, asking `describe` for the words of each.
    pub fn build(count: usize, describe: impl Fn(usize, &mut Words<'_>) + Sync) -> Self {
        let mut postings = HashMap::new();
        (0..count).for_each(|at| describe(at, &mut Words(&mut postings, at)));
        Self(postings)
    }

    /// The positions and scores of the best documents that `is_wanted` takes, best first.
    pub fn search(
        &self,
        query: &str,
        limit: usize,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<(usize, f32)> {
        let mut scores = std::collections::BTreeMap::new();
        let lists = query.split_whitespace().filter_map(|word| self.0.get(&word.to_lowercase()));
        lists.flatten().for_each(|at| *scores.entry(*at).or_insert(0f32) += 1.0);
        let mut scores: Vec<_> = scores.into_iter().filter(|(at, _)| is_wanted(*at)).collect();
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        scores.truncate(limit);
        scores
    }
}
