//! Conditions, and the one place where a row filter is applied.

use indexmap::IndexMap;

use super::{Keys, Source, Sql, list};
use crate::Type;
use crate::datum::Row;
use crate::model::{Field, Link};
use crate::plan::{Predicate, Test};

#[derive(Clone, Copy, PartialEq)]
enum Author {
    Agent,
    /// Its comparisons are exact, and its relationships reach every row.
    Grant,
}

impl Sql<'_> {
    /// The rows of `source` that its row filter shows and that the agent wants.
    ///
    /// Every table that an agent's read or write mentions comes through here.
    pub(super) fn granted(&mut self, source: &Source<'_>, wanted: &Predicate) -> String {
        let filter = self.filters.of(source.relation);
        let filter = filter.map(|filter| self.condition(source, filter, Author::Grant));
        let mut parts = Vec::from_iter(filter.clone());
        for part in wanted.conjuncts() {
            let condition = self.condition(source, part, Author::Agent);
            // An engine may test the parts in any order, and an error would tell of a hidden row.
            // The other parts stay bare, so that they can use an index.
            parts.push(match filter.as_ref().filter(|_| can_fail(source, part)) {
                Some(filter) => {
                    format!("CASE WHEN {filter} THEN CASE WHEN {condition} THEN 1 END END = 1")
                }
                None => condition,
            });
        }
        parts.extend(self.index_ranges(source, wanted));
        joined(parts, "AND")
    }

    /// What the dialect adds for each column that the agent has bounded.
    fn index_ranges(&mut self, source: &Source<'_>, wanted: &Predicate) -> Vec<String> {
        let mut bounds = IndexMap::<_, (&Field, _, _)>::new();
        for part in wanted.conjuncts().into_iter().filter(|part| !can_fail(source, part)) {
            let Predicate::Test(field, Test::Compare(operator, value)) = part else { continue };
            let (_, least, most) = bounds.entry(&field.name).or_insert((field, None, None));
            *least = if operator.starts_with('<') { *least } else { Some(value) };
            *most = if operator.starts_with('>') { *most } else { Some(value) };
        }
        let dialect = self.dialect;
        let range = |(field, least, most): (&Field, _, _)| {
            let column = self.column(source, field);
            dialect.index_range(&field.column, &column, (least, most), &mut |it| self.bind(it))
        };
        bounds.into_values().filter_map(range).collect()
    }

    /// The referred column stands first, as its collation is the one that the key uses.
    pub(super) fn joining(&self, from: &Source<'_>, link: &Link, to: &Source<'_>) -> String {
        let pairs = link.own.iter().zip(&link.theirs).map(|(own, theirs)| {
            let (own, theirs) = (self.column(from, own), self.column(to, theirs));
            if link.is_to_many() {
                format!("{own} = {theirs}")
            } else {
                format!("{theirs} = {own}")
            }
        });
        joined(pairs.collect(), "AND")
    }

    /// The rows that fit any of the keys, and an expression that says which one a row fits.
    pub(super) fn keyed(&mut self, source: &Source<'_>, keys: Keys<'_>) -> (String, String) {
        let columns: Vec<_> = keys.columns.iter().map(|field| self.column(source, field)).collect();
        let mut bind = |key: &&Row| -> Vec<_> {
            keys.columns.iter().zip(*key).map(|(field, value)| self.value(field, value)).collect()
        };
        let values: Vec<_> = keys.values.iter().map(&mut bind).collect();
        let tests = values.iter().map(|key| {
            joined(
                columns.iter().zip(key).map(|(column, it)| format!("{column} = {it}")).collect(),
                "AND",
            )
        });
        let condition = match columns.as_slice() {
            [column] => format!("{column} IN ({})", list(values.iter().flatten().cloned())),
            _ => joined(tests.clone().collect(), "OR"),
        };
        if keys.are_integers() {
            return (condition, columns.concat());
        }
        let arms: Vec<_> =
            tests.enumerate().map(|(at, test)| format!("WHEN {test} THEN {at}")).collect();
        (condition, format!("CASE {} END", arms.join(" ")))
    }

    fn condition(&mut self, source: &Source<'_>, predicate: &Predicate, author: Author) -> String {
        let mut each = |parts: &[Predicate]| -> Vec<_> {
            parts.iter().map(|part| self.condition(source, part, author)).collect()
        };
        match predicate {
            Predicate::All(parts) => joined(each(parts), "AND"),
            Predicate::Any(parts) => joined(each(parts), "OR"),
            Predicate::Not(inner) => format!("NOT ({})", self.condition(source, inner, author)),
            Predicate::Test(field, test) => self.test(source, field, test, author),
            Predicate::Exists(link, target, inner) => {
                let target = self.source(target);
                let inner = match author {
                    Author::Agent => self.granted(&target, inner),
                    Author::Grant => self.condition(&target, inner, author),
                };
                let joining = self.joining(source, link, &target);
                format!("EXISTS (SELECT 1 FROM {} WHERE {joining} AND {inner})", self.from(&target))
            }
        }
    }

    fn test(&mut self, source: &Source<'_>, field: &Field, test: &Test, author: Author) -> String {
        let (dialect, column) = (self.dialect, self.column(source, field));
        let (operator, values) = match test {
            Test::IsNull => return format!("{column} IS NULL"),
            Test::Like { pattern, ignores_case } => {
                return dialect.like(column, pattern, *ignores_case, &mut |value| self.bind(value));
            }
            Test::In(values) if values.is_empty() => return joined(Vec::new(), "OR"),
            Test::In(values) => ("IN", values.as_slice()),
            Test::Compare(operator, value) => (*operator, std::slice::from_ref(value)),
        };
        // Each form binds its own values, since a parameter takes the type of its first use.
        let mut written = |form: &dyn Fn(String) -> String| {
            let values = list(values.iter().map(|value| form(self.value(field, value))));
            format!("{} {operator} ({values})", form(column.clone()))
        };
        let plain = written(&|operand| dialect.compared(&field.column, operand));
        if author == Author::Agent || !field.column.is_loose {
            return plain;
        }
        let exact = written(&|operand| dialect.exact(operand));
        // What is exactly equal is loosely equal too, and that test can use the index.
        if matches!(operator, "=" | "IN") { format!("({plain} AND {exact})") } else { exact }
    }
}

/// Whether testing some row could raise an error.
fn can_fail(source: &Source<'_>, predicate: &Predicate) -> bool {
    let is_computed = |field: &Field| source.relation.is_view || field.column.is_generated;
    match predicate {
        Predicate::All(parts) | Predicate::Any(parts) => {
            parts.iter().any(|it| can_fail(source, it))
        }
        Predicate::Not(inner) => can_fail(source, inner),
        Predicate::Test(_, Test::Like { .. }) => true,
        Predicate::Test(field, _) => is_computed(field) || field.column.ty == Type::Other,
        // What it does with the other table's rows is guarded there, but not which rows it reaches.
        Predicate::Exists(_, relation, inner) => {
            can_fail(&Source { relation, alias: String::new() }, inner)
        }
    }
}

/// Halved again and again, since engines bound how deep an expression may be.
fn joined(mut parts: Vec<String>, operator: &str) -> String {
    match parts.len() {
        0 => if operator == "AND" { "1 = 1" } else { "1 = 0" }.to_owned(),
        1 => parts.concat(),
        2..=64 => format!("({})", parts.join(&format!(" {operator} "))),
        length => {
            let rest = joined(parts.split_off(length / 2), operator);
            format!("({} {operator} {rest})", joined(parts, operator))
        }
    }
}
