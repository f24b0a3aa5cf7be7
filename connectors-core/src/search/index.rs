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
/// The weight to which a [`Pool`] brings the usual word of a headline, in every index.
const POOLED_WEIGHT: f32 = 4.0;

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
    /// The mean weight of a headline's word.
    headline_weight: f32,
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
            let rarity = rarity(list.len(), count);
            for posting in list.iter().filter(|posting| posting.in_headline) {
                if let Some(headline) = headlines.get_mut(posting.document as usize) {
                    *headline += rarity;
                }
            }
        }
        let weights = postings.iter().flatten().filter(|it| it.in_headline).map(|it| it.weight);
        let (sum, number) = weights.fold((0.0, 0.0), |(sum, n), it| (sum + f64::from(it), n + 1.0));
        let headline_weight = if number > 0.0 { (sum / number) as f32 } else { POOLED_WEIGHT };
        Self { terms, postings, headlines, headline_weight }
    }

    /// The documents that share a word with `query`, best first, and equals by position.
    ///
    /// They are sorted only as far as they are taken, so filter and `take` freely.
    pub fn search(&self, query: &str) -> impl Iterator<Item = Hit> + use<> {
        self.rank(&Pool::new([self], query), 1.0)
    }

    pub(crate) fn documents(&self) -> usize {
        self.headlines.len()
    }

    fn list(&self, term: &str) -> &[Posting] {
        let list = self.terms.get(term).and_then(|term| self.postings.get(*term as usize));
        list.map_or(&[], Vec::as_slice)
    }

    /// `scale` multiplies the weight of every occurrence.
    fn rank(&self, pool: &Pool, scale: f32) -> impl Iterator<Item = Hit> + use<> {
        let mut sums = vec![(0.0, 0.0); self.documents()];
        // When none of its real words is known, a query must not match on `the`.
        let is_known = |it: &Sought| !it.is_stop && !self.list(&it.term).is_empty();
        let may_match = !pool.has_words || pool.terms.iter().any(is_known);
        for Sought { term, worth, .. } in pool.terms.iter().filter(|_| may_match) {
            let list = self.list(term);
            let rarity = rarity(list.len(), self.documents());
            for &Posting { document, weight, in_headline } in list {
                if let Some((score, covered)) = sums.get_mut(document as usize) {
                    *score += worth * weight * scale / (weight * scale + SATURATION);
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
}

/// A query whose words are weighed over several indexes at once, so that their scores compare.
pub(crate) struct Pool {
    terms: Vec<Sought>,
    /// Whether it has more than function words.
    has_words: bool,
}

struct Sought {
    term: String,
    is_stop: bool,
    worth: f32,
}

impl Pool {
    pub(crate) fn new<'a>(indexes: impl IntoIterator<Item = &'a Index>, query: &str) -> Self {
        let indexes = Vec::from_iter(indexes);
        let documents = indexes.iter().map(|index| index.documents()).sum();
        let terms = runs(query).flat_map(split).map(|(word, role)| normalise(word, role));
        let mut terms: Vec<_> = terms.collect();
        terms.sort_unstable();
        terms.dedup_by(|later, first| later.0 == first.0);
        let weigh = |(term, role): (String, Role)| {
            let having = indexes.iter().map(|index| index.list(&term).len()).sum();
            let importance = if role == Role::Stop { STOP_WEIGHT } else { 1.0 };
            Sought {
                term,
                is_stop: role == Role::Stop,
                worth: importance * rarity(having, documents),
            }
        };
        let terms: Vec<_> = terms.into_iter().map(weigh).collect();
        Self { has_words: terms.iter().any(|it| !it.is_stop), terms }
    }

    /// The hits in one of the indexes. A kind that says each word in more fields gains nothing by it.
    pub(crate) fn search(&self, index: &Index) -> impl Iterator<Item = Hit> + use<> {
        index.rank(self, POOLED_WEIGHT / index.headline_weight)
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
fn rarity(having: usize, documents: usize) -> f32 {
    let having = having as f32;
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
