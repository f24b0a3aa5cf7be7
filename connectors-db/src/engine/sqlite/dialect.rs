//! SQLite's SQL.

use connectors_core::{Error, ErrorKind, Result};
use jiff::ToSpan;
use jiff::civil::Date;

use crate::datum::Datum;
use crate::sql::Dialect;
use crate::{Column, Type};

pub(super) struct SqliteDialect;

impl Dialect for SqliteDialect {
    fn parameter_prefix(&self) -> Option<&'static str> {
        Some("?")
    }

    /// A date is whatever text or number the application chose, so texts alone would sort wrongly.
    fn compared(&self, column: &Column, expression: String) -> String {
        match column.ty {
            Type::Date => format!("date({expression}, 'auto')"),
            Type::Time | Type::Timestamp | Type::Instant => {
                format!("julianday({expression}, 'auto')")
            }
            _ => expression,
        }
    }

    /// A date in text starts with its day, which its offset moves by less than one. A number is a
    /// Julian day or Unix time, and sorts before all text.
    fn index_range(
        &self,
        column: &Column,
        expression: &str,
        (least, most): (Option<&Datum>, Option<&Datum>),
        bind: &mut dyn FnMut(Datum) -> String,
    ) -> Option<String> {
        let mut moved = |value: Option<&Datum>, days: i32| {
            let (Type::Date | Type::Timestamp | Type::Instant, Datum::Text(text)) =
                (&column.ty, value?)
            else {
                return None;
            };
            let day = text.get(..10)?.parse::<Date>().ok()?.checked_add(days.days()).ok()?;
            (day.year() > 0).then(|| bind(Datum::Text(day.to_string())))
        };
        Some(match (moved(least, -1), moved(most, 2)) {
            (Some(first), Some(last)) => {
                let between =
                    |form| format!("{expression} BETWEEN {form}({first}) AND {form}({last})");
                format!("({})", ["", "julianday", "unixepoch"].map(between).join(" OR "))
            }
            (Some(first), None) => {
                format!("({expression} >= {first} OR unlikely({expression} < ''))")
            }
            (None, last) => format!("{expression} < {}", last?),
        })
    }

    fn exact(&self, expression: String) -> String {
        format!("{expression} COLLATE BINARY")
    }

    /// `LIKE` here always ignores the case of ASCII letters, and never that of others.
    fn like(
        &self,
        expression: String,
        pattern: &str,
        ignores_case: bool,
        bind: &mut dyn FnMut(Datum) -> String,
    ) -> String {
        let (mut glob, mut characters) = (String::new(), pattern.chars());
        while let Some(character) = characters.next() {
            match character {
                '%' => glob.push('*'),
                '_' => glob.push('?'),
                '\\' => glob.extend(characters.next().map(|it| literal(it, ignores_case))),
                _ => glob += &literal(character, ignores_case),
            }
        }
        format!("{expression} GLOB {}", bind(Datum::Text(glob)))
    }

    /// A write has the whole database to itself.
    fn lock(&self, _alias: &str) -> String {
        String::new()
    }

    fn stored(&self, column: &Column, value: &Datum) -> Result<Datum> {
        let Datum::Text(text) = value else { return Ok(value.clone()) };
        let fits = || {
            text.parse::<i64>().is_ok()
                || text.parse::<f64>().is_ok_and(|it| it.to_string() == *text)
        };
        match column.ty {
            // The form that SQLite's own functions write.
            Type::Timestamp => Ok(Datum::Text(text.replacen('T', " ", 1))),
            Type::Decimal { .. } if fits() => Ok(value.clone()),
            Type::Decimal { .. } | Type::BigInt => {
                let message =
                    "SQLite would round this number: it keeps a 64-bit integer, or about 15 digits";
                Err(Error::new(ErrorKind::InvalidArguments, message))
            }
            _ => Ok(value.clone()),
        }
    }

    /// Decimals are doubles here, in which 0.1 + 0.2 is not 0.3.
    fn incremented(
        &self,
        column: &Column,
        expression: String,
        parameter: String,
        _amount: &Datum,
    ) -> String {
        let sum = format!("{expression} + {parameter}");
        match column.ty {
            Type::Decimal { .. } => {
                format!("iif(typeof({sum}) = 'real', CAST(printf('%.15g', {sum}) AS REAL), {sum})")
            }
            // An integer that overflows would become a double. `abs` raises the error in its place.
            Type::BigInt => format!(
                "iif(typeof({expression}) = 'integer' AND typeof({sum}) = 'real', abs({expression} * 0 - 9223372036854775807 - 1), {sum})"
            ),
            _ => sum,
        }
    }

    /// A table can declare `ON CONFLICT REPLACE`, which would delete a hidden row.
    fn on_conflict(&self) -> &'static str {
        " OR ABORT"
    }
}

fn literal(character: char, ignores_case: bool) -> String {
    let cases = [character.to_lowercase().to_string(), character.to_uppercase().to_string()];
    let others = cases
        .iter()
        .filter(|it| ignores_case && it.chars().count() == 1 && !it.starts_with(character));
    match others.map(String::as_str).collect::<String>() {
        others if others.is_empty() && !matches!(character, '*' | '?' | '[') => {
            character.to_string()
        }
        others => format!("[{character}{others}]"),
    }
}
