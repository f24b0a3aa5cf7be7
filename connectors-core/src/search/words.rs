//! Collecting the words of documents.

use foldhash::HashMap;

use super::terms::{Role, normalise, runs, split};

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

impl Field {
    pub(super) const COUNT: usize = Self::Output as usize + 1;

    pub(super) fn weight(self) -> f32 {
        match self {
            Self::Path | Self::Summary => 2.0,
            Self::Name => 1.5,
            Self::Tags | Self::Description => 1.0,
            Self::Output => 0.5,
            Self::Input => 0.3,
        }
    }

    /// Whether it is so short that even a function word tells documents apart.
    fn is_terse(self) -> bool {
        matches!(self, Self::Name | Self::Path | Self::Summary)
    }
}

/// A term, by its number in the [`Vocabulary`].
pub(super) type Term = u32;

/// One occurrence of a term.
#[derive(Debug, Clone, Copy)]
pub(super) struct Token {
    pub(super) term: Term,
    pub(super) role: Role,
    pub(super) field: Field,
}

/// Numbers terms in the order that they are met.
#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    pub(super) terms: HashMap<Box<str>, Term>,
    /// Sources repeat themselves, so each run is split only once,
    runs: HashMap<Box<str>, Box<[(Term, Role)]>>,
    /// and each spelling of a word is stemmed only once.
    words: HashMap<Box<str>, (Term, Role)>,
}

impl Vocabulary {
    fn read(&mut self, run: &str, take: impl FnMut(&(Term, Role))) {
        if let Some(known) = self.runs.get(run) {
            return known.iter().for_each(take);
        }
        let found: Box<[_]> = split(run).map(|(word, role)| self.number(word, role)).collect();
        found.iter().for_each(take);
        self.runs.insert(run.into(), found);
    }

    fn number(&mut self, word: &str, role: Role) -> (Term, Role) {
        *self.words.entry(word.into()).or_insert_with(|| {
            let (term, role) = normalise(word, role);
            let next = self.terms.len() as Term;
            (*self.terms.entry(term.into()).or_insert(next), role)
        })
    }
}

/// Takes the words of one document.
#[derive(Debug)]
pub struct Words<'a> {
    pub(super) vocabulary: &'a mut Vocabulary,
    pub(super) tokens: &'a mut Vec<Token>,
}

impl Words<'_> {
    /// Adds prose or identifiers, in any naming style. A field may be added to many times.
    pub fn add(&mut self, field: Field, text: &str) {
        for run in runs(text) {
            self.vocabulary.read(run, |&(term, role)| {
                if role != Role::Stop || field.is_terse() {
                    self.tokens.push(Token { term, role, field });
                }
            });
        }
    }
}
