//! Ranking documents by their words, with BM25F.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::{fmt, iter};

use foldhash::HashMap;

use super::terms::{Role, normalise, runs, split};
use super::words::{Field, Term, Token, Vocabulary, Words};

/// BM25's `k1`: the weight of occurrences at which a term earns half of what it can.
const SATURATION: f32 = 1.2;
/// BM25's `b`: how far a field's length discounts its words.
const LENGTH_DISCOUNT: f32 = 0.5;
/// What a function word of the query counts for: enough to settle a tie.
const STOP_WEIGHT: f32 = 0.1;

/// A search index over documents that are known by their position.
///
/// ```
/// use connectors_core::search::{Field, Index};
///
/// let names = ["createInvoice", "listCustomers", "customerInvoices"];
/// let index = Index::build(names.len(), |at, words| words.add(Field::Name, names[at]));
/// let best = index.search("invoices of a customer").next();
/// assert_eq!(best.map(|hit| names[hit.position]), Some("customerInvoices"));
/// ```
pub struct Index {
    terms: HashMap<Box<str>, Term>,
    /// By term, each in the order of the documents.
    postings: Vec<Vec<Posting>>,
    /// By document, the rarities of its headline's words, summed.
    headlines: Vec<f32>,
}

/// A document that matches a query.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Which document it is.
    pub position: usize,
    /// How well it matches. Above zero, and on a scale that differs between indexes.
    pub score: f32,
}

/// One term in one document.
#[derive(Clone, Copy)]
struct Posting {
    document: u32,
    /// Its occurrences, each weighted by its field and that field's length.
    weight: f32,
    /// Whether it is a word of the summary or, where there is none, of the name.
    in_headline: bool,
}

impl Index {
    /// Indexes `count` documents, asking `describe` for the words of each.
    pub fn build(count: usize, mut describe: impl FnMut(usize, &mut Words<'_>)) -> Self {
        let mut vocabulary = Vocabulary::default();
        let mut tokens = Vec::new();
        let read = |position| {
            tokens.clear();
            describe(position, &mut Words { vocabulary: &mut vocabulary, tokens: &mut tokens });
            Box::from(tokens.as_slice())
        };
        let documents: Vec<Box<[Token]>> = (0..count).map(read).collect();
        let Vocabulary { terms, .. } = vocabulary;

        let postings = invert(documents, terms.len());
        let mut headlines = vec![0.0; count];
        for list in &postings {
            let rarity = rarity(list, count);
            for posting in list.iter().filter(|posting| posting.in_headline) {
                if let Some(headline) = headlines.get_mut(posting.document as usize) {
                    *headline += rarity;
                }
            }
        }
        Self { terms, postings, headlines }
    }

    /// The documents that share a word with `query`, best first, and equals by position.
    ///
    /// They are sorted only as far as they are taken, so filter and `take` freely.
    pub fn search(&self, query: &str) -> impl Iterator<Item = Hit> + use<> {
        let mut sums = vec![(0.0, 0.0); self.headlines.len()];
        for (list, importance) in self.look_up(query) {
            let rarity = rarity(list, self.headlines.len());
            for &Posting { document, weight, in_headline } in list {
                if let Some((score, covered)) = sums.get_mut(document as usize) {
                    *score += importance * rarity * weight / (weight + SATURATION);
                    *covered += if in_headline { rarity } else { 0.0 };
                }
            }
        }
        let matches = iter::zip(sums, &self.headlines).enumerate();
        let mut ranked: BinaryHeap<_> = (matches.filter(|(_, ((score, _), _))| *score > 0.0))
            .map(|(position, ((score, covered), headline))| {
                // A query that says all of a headline asks for that document: its score doubles.
                let share = if covered > 0.0 { covered / headline } else { 0.0 };
                // Positive floats are ordered as their bits are.
                (f32::to_bits(score * (1.0 + share * share)), Reverse(position))
            })
            .collect();
        iter::from_fn(move || ranked.pop())
            .map(|(score, Reverse(position))| Hit { position, score: f32::from_bits(score) })
    }

    /// The postings of each distinct term in `query`, and what that term counts for.
    fn look_up(&self, query: &str) -> impl Iterator<Item = (&[Posting], f32)> {
        let mut found = Vec::new();
        let mut has_words = false;
        for (word, role) in runs(query).flat_map(split) {
            let (term, role) = normalise(word, role);
            has_words |= role != Role::Stop;
            found.extend(self.terms.get(term.as_str()).map(|term| (*term, role)));
        }
        // When none of its real words is known, a query must not match on `the`.
        if has_words && found.iter().all(|(_, role)| *role == Role::Stop) {
            found.clear();
        }
        found.sort_unstable();
        found.dedup_by_key(|(term, _)| *term);
        found.into_iter().filter_map(|(term, role)| {
            let importance = if role == Role::Stop { STOP_WEIGHT } else { 1.0 };
            Some((self.postings.get(term as usize)?.as_slice(), importance))
        })
    }
}

/// Turns the terms of each document into the documents of each term.
fn invert(documents: Vec<Box<[Token]>>, terms: usize) -> Vec<Vec<Posting>> {
    let usual = Lengths::usual(&documents);
    let mut postings = vec![Vec::<Posting>::new(); terms];
    for (document, tokens) in (0..=u32::MAX).zip(documents) {
        let lengths = Lengths::of(&tokens);
        let headline = if lengths.get(Field::Summary) > 0.0 { Field::Summary } else { Field::Name };
        for Token { term, role, field } in tokens {
            let Some(list) = postings.get_mut(term as usize) else { continue };
            let excess = lengths.get(field) / usual.get(field) - 1.0;
            let weight = field.weight() / (1.0 + LENGTH_DISCOUNT * excess);
            let in_headline = field == headline && role == Role::Word;
            match list.last_mut().filter(|last| last.document == document) {
                Some(last) => {
                    last.weight += weight;
                    last.in_headline |= in_headline;
                }
                None => list.push(Posting { document, weight, in_headline }),
            }
        }
    }
    postings.iter_mut().for_each(Vec::shrink_to_fit);
    postings
}

/// BM25's inverse document frequency, in the form that is never negative.
fn rarity(list: &[Posting], documents: usize) -> f32 {
    let having = list.len() as f32;
    ((documents as f32 - having + 0.5) / (having + 0.5)).ln_1p()
}

/// The number of tokens in each field.
struct Lengths([f32; Field::COUNT]);

impl Lengths {
    fn of(tokens: &[Token]) -> Self {
        let mut lengths = [0.0; Field::COUNT];
        for run in tokens.chunk_by(|a, b| a.field == b.field) {
            if let Some(length) = run.first().and_then(|it| lengths.get_mut(it.field as usize)) {
                *length += run.len() as f32;
            }
        }
        Self(lengths)
    }

    /// The mean over the documents that have the field, so that a rare field does not seem long.
    fn usual(documents: &[Box<[Token]>]) -> Self {
        let mut sums = [(0.0, 0.0_f32); Field::COUNT];
        for Self(lengths) in documents.iter().map(|tokens| Self::of(tokens)) {
            for ((total, having), length) in iter::zip(&mut sums, lengths) {
                *total += length;
                *having += length.min(1.0);
            }
        }
        Self(sums.map(|(total, having)| total / having.max(1.0)))
    }

    fn get(&self, field: Field) -> f32 {
        self.0.get(field as usize).copied().unwrap_or_default()
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index")
            .field("documents", &self.headlines.len())
            .field("terms", &self.terms.len())
            .finish_non_exhaustive()
    }
}
