//! From a plan to statements. Values are always bound, and names come from the catalog.

mod condition;
mod dialect;
mod select;
mod write;

use std::sync::Arc;

pub(crate) use dialect::Dialect;
pub(crate) use select::{Measure, Select};

use crate::datum::{Datum, Row};
use crate::model::{Field, Relation};
use crate::plan::Filters;

/// Stands round a parameter's index until the statement is finished. No engine allows it in a name.
const MARK: char = '\0';

#[derive(Debug, Clone)]
pub(crate) struct Statement {
    pub(crate) text: String,
    pub(crate) parameters: Vec<Datum>,
}

/// Picks rows by the values of some columns.
#[derive(Clone, Copy)]
pub(crate) struct Keys<'a> {
    pub(crate) columns: &'a [Arc<Field>],
    pub(crate) values: &'a [&'a Row],
}

impl Keys<'_> {
    /// Whether a row's own value says which key it fits. Otherwise the engine has to say, since
    /// to it `acme` may equal `ACME`, and 1.0 equal 1.
    pub(crate) fn are_integers(self) -> bool {
        matches!(self.columns, [column] if column.column.ty.is_integer())
            && self.values.iter().all(|key| matches!(key.as_slice(), [Datum::Int(_)]))
    }
}

/// Writes one statement.
pub(crate) struct Sql<'a> {
    dialect: &'a dyn Dialect,
    filters: &'a Filters,
    parameters: Vec<Datum>,
    aliases: usize,
}

/// One mention of a table.
struct Source<'a> {
    relation: &'a Relation,
    /// Empty for the table that a write names.
    alias: String,
}

impl<'a> Sql<'a> {
    pub(crate) fn new(dialect: &'a dyn Dialect, filters: &'a Filters) -> Self {
        Self { dialect, filters, parameters: Vec::new(), aliases: 0 }
    }

    fn source<'r>(&mut self, relation: &'r Relation) -> Source<'r> {
        self.aliases += 1;
        Source { relation, alias: format!("t{}", self.aliases) }
    }

    fn from(&self, Source { relation, alias }: &Source<'_>) -> String {
        format!("{} {alias}", self.dialect.table(&relation.schema, &relation.table))
    }

    fn column(&self, source: &Source<'_>, field: &Field) -> String {
        let name = self.dialect.quote(&field.column.name);
        if source.alias.is_empty() { name } else { format!("{}.{name}", source.alias) }
    }

    fn bind(&mut self, value: Datum) -> String {
        self.parameters.push(value);
        format!("{MARK}{}{MARK}", self.parameters.len())
    }

    fn value(&mut self, field: &Field, value: &Datum) -> String {
        let dialect = self.dialect;
        dialect.value(&field.column, value, &mut |value| self.bind(value))
    }

    /// Numbers the parameters in the order of their first use, and leaves out any that has none.
    fn finish(self, marked: &str) -> Statement {
        let prefix = self.dialect.parameter_prefix();
        let mut statement =
            Statement { text: String::with_capacity(marked.len()), parameters: Vec::new() };
        let mut numbers = vec![0; self.parameters.len()];
        let mut pieces = marked.split(MARK);
        while let Some(text) = pieces.next() {
            statement.text += text;
            let index = pieces.next().and_then(|it| it.parse::<usize>().ok()?.checked_sub(1));
            let found = index.and_then(|at| self.parameters.get(at).zip(numbers.get_mut(at)));
            let Some((value, number)) = found else { continue };
            if *number == 0 || prefix.is_none() {
                statement.parameters.push(value.clone());
                *number = statement.parameters.len();
            }
            statement.text += &prefix.map_or_else(|| "?".to_owned(), |it| format!("{it}{number}"));
        }
        statement
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
