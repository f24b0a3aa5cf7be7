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
        let (Datum::Text(text), Some(kept)) = (value, fraction_digits(column)) else {
            return Ok(value.clone());
        };
        let fraction = text.split_once('.').map_or("", |(_, it)| it.trim_end_matches('Z'));
        if fraction.len() <= kept {
            return Ok(value.clone());
        }
        let message = format!(
            "`{}` keeps {kept} digits after the point, and would round this value",
            column.name
        );
        Err(Error::new(ErrorKind::InvalidArguments, message))
    }
}

fn fraction_digits(column: &Column) -> Option<usize> {
    match column.ty {
        Type::Decimal { scale } => scale.map(usize::from),
        Type::Time | Type::Timestamp | Type::Instant => {
            let declared = column.native_type.split(['(', ')']).nth(1);
            Some(declared.and_then(|it| it.parse().ok()).unwrap_or(6))
        }
        _ => None,
    }
}
