//! PostgreSQL's SQL.

use connectors_core::{Error, ErrorKind, Result};

use crate::datum::Datum;
use crate::plan::Function;
use crate::sql::Dialect;
use crate::{Column, Type};

/// Types that we know only as text, but that the server can compare, sort and index as they are.
const COMPARABLE: [&str; 10] =
    ["bit", "cidr", "inet", "interval", "ltree", "macaddr", "macaddr8", "money", "oid", "tid"];

/// Citus is an extension of PostgreSQL, and has its SQL.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variant {
    Postgres,
    Cockroach,
}

impl Variant {
    fn collated(self, expression: &str, collation: &str) -> String {
        match self {
            Self::Postgres => format!("{expression}::text COLLATE \"{collation}\""),
            // There a collation is part of the type, so the cast drops it.
            Self::Cockroach => format!("{expression}::text"),
        }
    }
}

impl Dialect for Variant {
    fn parameter_prefix(&self) -> Option<&'static str> {
        Some("$")
    }

    /// A key from a wider column must miss a narrower one, and not be refused by it.
    fn typed(&self, column: &Column, parameter: String) -> String {
        if column.ty.is_integer() { parameter + "::int8" } else { parameter }
    }

    /// For a type that it does not know, the driver would prepare statements by name.
    fn selected(&self, ty: &Type, expression: String) -> String {
        let cast = match ty {
            Type::Array(item) => match **item {
                Type::Bytes => "::bytea[]",
                Type::Date => "::date[]",
                Type::Time => "::time[]",
                Type::Timestamp => "::timestamp[]",
                Type::Instant => "::timestamptz[]",
                _ => "::text[]",
            },
            Type::Boolean | Type::Int | Type::BigInt | Type::Float | Type::Bytes => "",
            Type::Date | Type::Time | Type::Timestamp | Type::Instant => "",
            _ => "::text",
        };
        expression + cast
    }

    /// Types such as `point` and `xml` have no `=`.
    fn compared(&self, column: &Column, expression: String) -> String {
        let name = column.native_type.split(['(', ' ']).next().unwrap_or_default();
        match column.ty == Type::Other && !COMPARABLE.contains(&name) {
            true => expression + "::text",
            false => expression,
        }
    }

    fn exact(&self, expression: String) -> String {
        self.collated(&expression, "C")
    }

    /// `citext` would ignore case unasked, and a nondeterministic collation refuses `ILIKE`.
    fn like(
        &self,
        expression: String,
        pattern: &str,
        ignores_case: bool,
        bind: &mut dyn FnMut(Datum) -> String,
    ) -> String {
        let operator = if ignores_case { "ILIKE" } else { "LIKE" };
        let pattern = bind(Datum::Text(pattern.to_owned()));
        format!("{} {operator} {pattern}", self.collated(&expression, "default"))
    }

    /// The sum and the mean of integers can be `numeric`.
    fn aggregate(&self, function: Function, column: &Column, expression: String) -> String {
        let cast = if column.ty.is_integer() { "::text" } else { "" };
        format!("{}({expression}){cast}", function.name())
    }

    fn stored(&self, column: &Column, value: &Datum) -> Result<Datum> {
        let ty = if let Type::Array(item) = &column.ty { item } else { &column.ty };
        match loss(column, ty, value) {
            None => Ok(value.clone()),
            Some(loss) => {
                Err(Error::new(ErrorKind::InvalidArguments, format!("`{}` {loss}", column.name)))
            }
        }
    }
}

/// What the server would silently do to a value, or to an item of it. `ty` is the type of those.
fn loss(column: &Column, ty: &Type, value: &Datum) -> Option<String> {
    let text = match value {
        Datum::List(items) => return items.iter().find_map(|item| loss(column, ty, item)),
        Datum::Text(text) => text,
        _ => return None,
    };
    // The length, the precision of a time, or a scale.
    let modifier = column.native_type.split(['(', ')']).nth(1).and_then(|it| it.rsplit(',').next());
    let modifier = modifier.and_then(|it| it.parse::<isize>().ok());
    let (whole, fraction) = text.trim_end_matches('Z').split_once('.').unwrap_or((text, ""));
    let kept = match (ty, modifier) {
        // Only spaces are cut without an error.
        (Type::Text, Some(length)) if column.native_type.starts_with("character varying") => {
            let is_cut = text.chars().count() > length.unsigned_abs();
            return is_cut
                .then(|| format!("keeps {length} characters, and this value is too long"));
        }
        (Type::Decimal { scale: None }, Some(scale @ ..0)) => {
            let unit = "0".repeat(scale.unsigned_abs());
            let is_kept = fraction.is_empty() && (whole == "0" || whole.ends_with(&unit));
            return (!is_kept)
                .then(|| format!("keeps multiples of 1{unit}, and would round this value"));
        }
        (Type::Decimal { scale }, _) => usize::from((*scale)?),
        (Type::Time | Type::Timestamp | Type::Instant, _) => {
            modifier.map_or(6, isize::unsigned_abs)
        }
        _ => return None,
    };
    (fraction.len() > kept)
        .then(|| format!("keeps {kept} digits after the point, and would round this value"))
}
