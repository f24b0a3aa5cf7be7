//! Conditions on rows. One reader serves an agent's `where` and a grant's row filter.

use std::sync::Arc;

use connectors_core::{Caller, Error, ErrorKind, Result, nearest};
use connectors_graphql::executor::Input;
use indexmap::IndexMap;
use serde::Serialize;

use super::{given, invalid};
use crate::Type;
use crate::datum::Datum;
use crate::model::{Field, Link, Member, Model, Relation};

/// Of one list. An engine takes only so many parameters: SQLite, 32,766.
const MAX_OPERANDS: usize = 10_000;

const OPERATORS: [&str; 13] = [
    "_eq", "_neq", "_gt", "_gte", "_lt", "_lte", "_in", "_nin", "_is_null", "_like", "_nlike",
    "_ilike", "_nilike",
];

#[derive(Debug, Clone, Serialize)]
pub(crate) enum Predicate {
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    Test(Arc<Field>, Test),
    /// Some row at the end of the link fits.
    Exists(Arc<Link>, Arc<Relation>, Box<Predicate>),
}

#[derive(Debug, Clone, Serialize)]
pub(crate) enum Test {
    /// With the operator in SQL.
    Compare(&'static str, Datum),
    In(Vec<Datum>),
    IsNull,
    /// The pattern's escape is a backslash, and it never ends in a lone one.
    Like {
        pattern: String,
        ignores_case: bool,
    },
}

impl Predicate {
    pub(crate) const TRUE: Self = Self::All(Vec::new());
    pub(crate) const FALSE: Self = Self::Any(Vec::new());

    /// The conditions that must all hold.
    pub(crate) fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// The columns that can have only one value.
    pub(crate) fn pinned(&self) -> Vec<(&Arc<Field>, &Datum)> {
        let parts = self.conjuncts().into_iter();
        let pinned = parts.filter_map(|part| match part {
            Self::Test(field, Test::Compare("=", value)) => Some((field, value)),
            _ => None,
        });
        pinned.collect()
    }

    /// Whether its verdict can depend on this column of the row.
    pub(crate) fn reads(&self, column: &Arc<Field>) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.reads(column)),
            Self::Not(inner) => inner.reads(column),
            Self::Test(field, _) => field == column,
            Self::Exists(link, ..) => link.own.contains(column),
        }
    }

    /// Whether its verdict can depend on other rows.
    pub(crate) fn follows_links(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::follows_links),
            Self::Not(inner) => inner.follows_links(),
            Self::Test(..) => false,
            Self::Exists(..) => true,
        }
    }

    fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { Self::Not(Box::new(self)) } else { self }
    }
}

/// A table's row filter for `caller`. Without a caller it is only checked, and `$caller` is null.
pub(crate) fn row_filter(
    model: &Model,
    relation: &Relation,
    caller: Option<&Caller>,
) -> Result<Option<Predicate>> {
    let Some(filter) = &relation.filter else { return Ok(None) };
    let reader = Reader { model, author: Author::Grant(caller) };
    reader.predicate(relation, &Input::untyped(filter), true).map(Some)
}

/// An agent's `where`. Only a read may leave it empty.
pub(super) fn wanted(
    model: &Model,
    relation: &Relation,
    input: &Input,
    may_be_empty: bool,
) -> Result<Predicate> {
    let reader = Reader { model, author: Author::Agent };
    let predicate = reader.predicate(relation, input, may_be_empty);
    predicate.map_err(|error| error.map_message(|fault| format!("where: {fault}")))
}

/// The row whose primary key has these values.
pub(super) fn by_key<'a>(
    relation: &Relation,
    value_of: impl Fn(&str) -> Option<&'a Input>,
) -> Result<Predicate> {
    let key = relation.visible_key().ok_or_else(|| relation.lacks("primary key"))?;
    let equal = |field: &Arc<Field>| {
        let input = given(&field.name, value_of(&field.name).unwrap_or(&Input::Null))?;
        Ok(Predicate::Test(Arc::clone(field), Test::Compare("=", super::value(field, input)?)))
    };
    key.iter().map(equal).collect::<Result<_>>().map(Predicate::All)
}

#[derive(Clone, Copy)]
enum Author<'a> {
    Agent,
    /// A grant may name hidden columns, and tables that have no grant.
    Grant(Option<&'a Caller>),
}

struct Reader<'a> {
    model: &'a Model,
    author: Author<'a>,
}

impl Reader<'_> {
    fn predicate(
        &self,
        relation: &Relation,
        input: &Input,
        may_be_empty: bool,
    ) -> Result<Predicate> {
        let part = |(key, input): (&String, &Input)| {
            let input = given(key, input)?;
            let each = |items: &[Input]| -> Result<Vec<_>> {
                items.iter().map(|item| self.predicate(relation, item, false)).collect()
            };
            match (key.as_str(), input) {
                ("_and", Input::List(items)) if items.is_empty() => Err(empty("_and")),
                ("_and", Input::List(items)) => each(items).map(Predicate::All),
                ("_or", Input::List(items)) => each(items).map(Predicate::Any),
                ("_and" | "_or", _) => Err(invalid(format!("`{key}` takes a list"))),
                ("_not", _) => Ok(self.predicate(relation, input, false)?.negated_if(true)),
                _ => self.member(relation, key, input),
            }
        };
        let entries = entries("a condition", input, may_be_empty)?;
        entries.iter().map(part).collect::<Result<_>>().map(Predicate::All)
    }

    fn member(&self, relation: &Relation, name: &str, input: &Input) -> Result<Predicate> {
        let is_grant = matches!(self.author, Author::Grant(_));
        let column = relation.column(name).filter(|_| is_grant).cloned().map(Member::Field);
        match column.or_else(|| relation.member(name).ok().cloned()) {
            Some(Member::Field(field))
                if is_grant || relation.searchable().any(|it| *it == field) =>
            {
                let tests = entries(&format!("`{name}`"), input, false)?.iter();
                let tests = tests.map(|(operator, operand)| self.test(&field, operator, operand));
                tests.collect::<Result<_>>().map(Predicate::All)
            }
            Some(Member::Link(link))
                if is_grant || self.model.across(relation, &link).is_some() =>
            {
                let target = self.model.relation(link.target)?;
                let inner = self.predicate(target, input, true)?;
                Ok(Predicate::Exists(link, Arc::clone(target), Box::new(inner)))
            }
            _ if is_grant => {
                let hint = nearest::hint(name, relation.member_names());
                Err(relation.lacks(name).map_message(|lack| format!("{lack}{hint}")))
            }
            _ => Err(relation.lacks(name)),
        }
    }

    fn test(&self, field: &Arc<Field>, operator: &str, operand: &Input) -> Result<Predicate> {
        let (name, ty) = (&field.name, &field.column.ty);
        let place = format!("{name}.{operator}");
        let value = |ty: &Type| self.operand(&place, ty, operand);
        let is_ordered = ty.is_ordered();
        let mut is_negated = matches!(operator, "_neq" | "_nin" | "_nlike" | "_nilike");
        let test = match operator {
            "_eq" | "_neq" if ty.is_comparable() => Test::Compare("=", value(ty)?),
            "_gt" if is_ordered => Test::Compare(">", value(ty)?),
            "_gte" if is_ordered => Test::Compare(">=", value(ty)?),
            "_lt" if is_ordered => Test::Compare("<", value(ty)?),
            "_lte" if is_ordered => Test::Compare("<=", value(ty)?),
            "_in" | "_nin" if ty.is_comparable() => Test::In(self.operands(&place, ty, operand)?),
            "_is_null" => {
                is_negated = value(&Type::Boolean)? == Datum::Boolean(false);
                Test::IsNull
            }
            "_like" | "_nlike" | "_ilike" | "_nilike" if ty.is_textual() => {
                let pattern =
                    if let Datum::Text(text) = value(&Type::Text)? { text } else { String::new() };
                if pattern.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1 {
                    return Err(invalid(format!(
                        "`{place}` ends in a backslash that escapes nothing"
                    )));
                }
                Test::Like { pattern, ignores_case: operator.ends_with("ilike") }
            }
            _ if OPERATORS.contains(&operator) => {
                return Err(invalid(format!(
                    "`{operator}` does not apply to the type of `{name}`"
                )));
            }
            _ => {
                let hint = nearest::hint(operator, OPERATORS);
                return Err(invalid(format!("`{place}` is not a comparison such as `_eq`{hint}")));
            }
        };
        Ok(Predicate::Test(Arc::clone(field), test).negated_if(is_negated))
    }

    fn operands(&self, place: &str, ty: &Type, input: &Input) -> Result<Vec<Datum>> {
        let each = |input: &Input| match input {
            Input::List(items) if items.len() > MAX_OPERANDS => {
                Err(invalid(format!("`{place}` takes at most {MAX_OPERANDS} values")))
            }
            Input::List(items) => items.iter().map(|item| self.operand(place, ty, item)).collect(),
            _ => Err(invalid(format!("`{place}` takes a list"))),
        };
        self.resolving(given(place, input)?, each)
    }

    fn operand(&self, place: &str, ty: &Type, input: &Input) -> Result<Datum> {
        self.resolving(input, |input| {
            let parsed = Datum::parse(ty, given(place, input)?);
            parsed.map_err(|expected| invalid(format!("`{place}` takes {expected}")))
        })
    }

    /// Reads `input` or, if a grant wrote `{ $caller: NAME }` there, the caller's value.
    fn resolving<T: Default>(
        &self,
        input: &Input,
        read: impl Fn(&Input) -> Result<T>,
    ) -> Result<T> {
        let name = match input {
            Input::Object(entries) if entries.len() == 1 => entries.get("$caller"),
            _ => None,
        };
        match (self.author, name) {
            (Author::Grant(None), Some(Input::String(_))) => Ok(T::default()),
            (Author::Grant(Some(caller)), Some(Input::String(name))) => {
                // The reader's own message would name a column, which may be hidden.
                read(&Input::untyped(&caller.resolve(&input.to_json())?)).map_err(|_| {
                    let message =
                        format!("the caller's `{name}` has the wrong type for a row filter");
                    Error::new(ErrorKind::Denied, message)
                })
            }
            _ => read(input),
        }
    }
}

fn entries<'a>(
    what: &str,
    input: &'a Input,
    may_be_empty: bool,
) -> Result<&'a IndexMap<String, Input>> {
    match given("where", input)? {
        Input::Object(entries) if entries.is_empty() && !may_be_empty => Err(empty(what)),
        Input::Object(entries) => Ok(entries),
        _ => Err(invalid(format!("{what} takes an object, such as {{_eq: 1}}"))),
    }
}

fn empty(what: &str) -> Error {
    invalid(format!("{what} is empty, and so would match every row; add a comparison"))
}
