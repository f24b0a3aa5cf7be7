//! The search tool of an inventory, which core serves from the view with no credential.

use std::collections::HashSet;
use std::iter;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value, json};

use super::{Found, Guide, Index};
use crate::error::invalid;
use crate::{Definition, Operation, Output, Result, Risk, Standing, View};

const DEFAULT_LIMIT: usize = 5;
const MAX_LIMIT: usize = 50;
const MAX_QUERY_BYTES: usize = 4096;
/// Five hits, with their structured form, stay within 8 KB.
pub(crate) const BYTES_PER_HIT: usize = 1400;
pub(crate) const NOTHING: &str = "Nothing matches. Try other words.";

/// The definition of a search tool.
pub(crate) fn front(name: &str, description: &str) -> Operation {
    Operation::new(name, Definition::new(query_schema()).with_description(description))
        .with_risk(Risk::Read)
}

/// What every search tool takes.
pub(crate) fn query_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "query": {"type": "string"},
            "limit": {"type": "integer", "minimum": 1, "default": DEFAULT_LIMIT},
        },
        "required": ["query"],
    })
}

/// A guide, with the index that is built from it on the first search.
#[derive(Debug)]
pub(crate) struct Finder {
    pub(crate) guide: Arc<dyn Guide>,
    /// The id of the front that searches, if the inventory has one.
    pub(crate) front: Option<String>,
    index: OnceLock<Index>,
}

impl Finder {
    pub(crate) fn new(guide: Arc<dyn Guide>, front: Option<String>) -> Self {
        Self { guide, front, index: OnceLock::new() }
    }

    /// The index of the inventory's operations, which are `count`.
    pub(crate) fn index(&self, count: usize) -> &Index {
        self.index.get_or_init(|| Index::build(count, |at, words| self.guide.words(at, words)))
    }

    /// Answers a call of the search tool.
    pub(crate) async fn call(
        self: &Arc<Self>,
        view: &View,
        arguments: Map<String, Value>,
    ) -> Result<Output> {
        let (query, limit) = read(&arguments)?;
        let Found { text, hits, .. } = match self.index.get() {
            Some(_) if !self.guide.is_slow(query.trim()) => self.find(view, query, limit)?,
            // Indexing a large source takes too long for an async thread.
            _ => {
                let (this, view, query) = (Arc::clone(self), view.clone(), query.to_owned());
                crate::blocking(move || this.find(&view, &query, limit)).await?
            }
        };
        Ok(Output::text(text).with_structured(json!({ "hits": hits })))
    }

    fn find(&self, view: &View, query: &str, limit: usize) -> Result<Found> {
        let budget = BYTES_PER_HIT * limit.max(DEFAULT_LIMIT);
        match self.guide.look_up(view, query.trim()) {
            Some(exact) if exact.is_partial => self.follow(exact, view, query, limit, budget),
            Some(exact) => Ok(exact),
            None => match self.rank(view, query, limit).as_slice() {
                [] => Ok(Found::new(NOTHING.to_owned(), Vec::new())),
                hits => self.guide.describe(view, query, hits, budget),
            },
        }
    }

    /// Adds the other hits to what a look-up found, in what it left of the limit and the budget.
    fn follow(
        &self,
        mut exact: Found,
        view: &View,
        query: &str,
        limit: usize,
        budget: usize,
    ) -> Result<Found> {
        let shown: Vec<_> = exact.hits.iter().filter_map(|hit| hit.get("operation")).collect();
        let mut hits = self.rank(view, query, limit);
        hits.retain(|hit| shown.iter().all(|id| *id != hit.id()));
        hits.truncate(limit.saturating_sub(shown.len()));
        if !hits.is_empty() {
            let budget = budget.saturating_sub(exact.text.len());
            let others = self.guide.describe(view, query, &hits, budget)?;
            exact.text = format!("{}\n\n{}", exact.text, others.text);
            exact.hits.extend(others.hits);
        }
        Ok(exact)
    }

    /// The best enabled operations, each followed by one that yields what it requires.
    fn rank<'a>(&self, view: &'a View, query: &str, limit: usize) -> Vec<&'a Operation> {
        let operations = view.inventory().operations();
        let is_enabled =
            |at: usize| operations.get(at).is_some_and(|it| view.standing(it) == Standing::Enabled);
        let hits: Box<dyn Iterator<Item = usize>> = match self.guide.rank(view, query) {
            Some(positions) => Box::new(positions.into_iter()),
            None => Box::new(self.index(operations.len()).search(query).map(|hit| hit.position)),
        };
        let needed = |at| self.guide.prerequisites(at).into_iter().find(|at| is_enabled(*at));
        let mut seen = HashSet::new();
        (hits.filter(|at| is_enabled(*at)))
            .flat_map(|at| iter::once(at).chain(needed(at)))
            .filter(|at| seen.insert(*at))
            .filter_map(|at| operations.get(at))
            .take(limit)
            .collect()
    }
}

/// The query and the limit.
pub(crate) fn read(arguments: &Map<String, Value>) -> Result<(&str, usize)> {
    let query = arguments.get("query").and_then(Value::as_str);
    let query = query.ok_or_else(|| invalid("`query` is required, and must be a string"))?;
    if query.len() > MAX_QUERY_BYTES {
        return Err(invalid(&format!(
            "`query` may have {MAX_QUERY_BYTES} bytes; a few words find the most"
        )));
    }
    Ok((query, count(arguments, "limit")?.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT)))
}

/// An optional argument that counts from 1.
pub(crate) fn count(arguments: &Map<String, Value>, name: &str) -> Result<Option<usize>> {
    let Some(given) = arguments.get(name).filter(|it| !it.is_null()) else { return Ok(None) };
    match given.as_f64().filter(|number| *number >= 1.0 && number.fract() == 0.0) {
        Some(number) => Ok(Some(number as usize)),
        None => Err(invalid(&format!("`{name}` must be a whole number, 1 or more"))),
    }
}
