//! The SQL of MySQL and MariaDB.

use connectors_core::{Error, ErrorKind, Result};

use crate::datum::Datum;
use crate::plan::Function;
use crate::sql::Dialect;
use crate::{Column, Right, Type};

/// The most digits after the point that both servers take.
const MAX_SCALE: usize = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Flavor {
    MySql,
    MariaDb,
}

impl Dialect for Flavor {
    fn quote(&self, name: &str) -> String {
        format!("`{}`", name.replace('`', "``"))
    }

    fn parameter_prefix(&self) -> Option<&'static str> {
        None
    }

    /// From 1,000 values on, MariaDB turns a list into a table, and plans a join with it.
    fn batch_size(&self) -> usize {
        999
    }

    /// Text that is compared to a number would make doubles of both.
    fn value(
        &self,
        column: &Column,
        value: &Datum,
        bind: &mut dyn FnMut(Datum) -> String,
    ) -> String {
        let mut cast =
            |text: &str, ty: &str| format!("CAST({} AS {ty})", bind(Datum::Text(text.into())));
        match (&column.ty, value) {
            (Type::BigInt, Datum::Text(text)) => cast(text, "DECIMAL(20)"),
            (Type::Decimal { scale }, Datum::Text(text)) => {
                let scale = fraction_digits(text).max(scale.unwrap_or_default().into());
                cast(text, &format!("DECIMAL(65, {})", scale.min(MAX_SCALE)))
            }
            (Type::Date, Datum::Text(text)) => cast(text, "DATE"),
            // In a list MySQL compares times as text, so they need the column's number of digits.
            (Type::Time, Datum::Text(text)) => {
                let digits = declared_size(&column.native_type).unwrap_or_default();
                cast(text, &format!("TIME({})", fraction_digits(text).max(digits).min(6)))
            }
            (Type::Timestamp | Type::Instant, Datum::Text(text)) => {
                cast(text.trim_end_matches('Z'), "DATETIME(6)")
            }
            // The column's 0.1 is not the double's.
            (Type::Float, Datum::Float(number)) if column.native_type.starts_with("float") => {
                let narrow = Some(f64::from(*number as f32)).filter(|it| it.is_finite());
                bind(Datum::Float(narrow.unwrap_or(*number)))
            }
            // The driver sends every string as text.
            (_, Datum::Bytes(bytes)) => format!("UNHEX({})", bind(Datum::Text(hex::encode(bytes)))),
            (Type::Other, _) => format!("ST_GeomFromText({})", bind(value.clone())),
            _ => bind(value.clone()),
        }
    }

    /// Only a geometry is of no known type.
    fn selected(&self, ty: &Type, expression: String) -> String {
        if *ty == Type::Other { format!("ST_AsText({expression})") } else { expression }
    }

    fn compared(&self, column: &Column, expression: String) -> String {
        self.selected(&column.ty, expression)
    }

    /// Even `utf8mb4_bin` ignores spaces at the end.
    fn exact(&self, expression: String) -> String {
        format!("CAST(CONVERT({expression} USING utf8mb4) AS BINARY)")
    }

    /// A column's own collation would ignore accents too.
    fn like(
        &self,
        expression: String,
        pattern: &str,
        ignores_case: bool,
        bind: &mut dyn FnMut(Datum) -> String,
    ) -> String {
        let [text, pattern] = [expression, bind(Datum::Text(pattern.to_owned()))].map(|operand| {
            let exact = format!("CONVERT({operand} USING utf8mb4) COLLATE utf8mb4_bin");
            if ignores_case { format!("LOWER({exact})") } else { exact }
        });
        format!("{text} LIKE {pattern}")
    }

    /// Here a null is less than any value.
    fn nullable_order(&self, expression: String, direction: &str, nulls_first: bool) -> String {
        match nulls_first == (direction == "ASC") {
            true => format!("{expression} {direction}"),
            false => format!("{expression} IS NULL {direction}, {expression} {direction}"),
        }
    }

    /// An average has only four more digits than what it is taken of.
    fn aggregate(&self, function: Function, column: &Column, expression: String) -> String {
        let operand = match (function, &column.ty) {
            (Function::Avg, Type::Float) => expression,
            (Function::Avg, _) => format!("{expression} * 1.0000000000000000"),
            // The largest of some bits would come back as its digits.
            _ if column.native_type.starts_with("bit") => format!("{expression} + 0"),
            _ => expression,
        };
        format!("{}({operand})", function.name())
    }

    fn lock(&self, alias: &str) -> String {
        match self {
            Self::MySql => format!(" FOR UPDATE OF {alias}"),
            Self::MariaDb => " FOR UPDATE".to_owned(),
        }
    }

    /// Even the strict mode lets the server round a fraction, and cut spaces off the end.
    fn stored(&self, column: &Column, value: &Datum) -> Result<Datum> {
        let Datum::Text(text) = value else { return Ok(value.clone()) };
        let size = declared_size(&column.native_type);
        let (needed, room, what) = match column.ty {
            Type::Decimal { scale } => {
                (fraction_digits(text), scale.unwrap_or_default().into(), "digits after the point")
            }
            Type::Time | Type::Timestamp | Type::Instant => {
                (fraction_digits(text), size.unwrap_or_default(), "digits of a second")
            }
            Type::Text if text.ends_with(' ') => {
                (text.chars().count(), size.unwrap_or(usize::MAX), "characters")
            }
            _ => return Ok(value.clone()),
        };
        if needed <= room {
            return Ok(value.clone());
        }
        let message =
            format!("the database would cut a value short: its column keeps {room} {what}");
        Err(Error::new(ErrorKind::InvalidArguments, message))
    }

    /// A negative amount would not fit the type that MySQL infers beside an unsigned column.
    fn incremented(
        &self,
        _column: &Column,
        expression: String,
        parameter: String,
        amount: &Datum,
    ) -> String {
        match amount {
            Datum::Int(_) => format!("{expression} + CAST({parameter} AS SIGNED)"),
            _ => format!("{expression} + {parameter}"),
        }
    }

    fn all_defaults(&self) -> &'static str {
        "() VALUES ()"
    }

    fn returns(&self, write: Right) -> bool {
        *self == Self::MariaDb && write == Right::Insert
    }
}

fn fraction_digits(text: &str) -> usize {
    text.split_once('.').map_or(0, |(_, digits)| digits.trim_end_matches(['0', 'Z']).len())
}

/// The 6 of `datetime(6)`.
fn declared_size(native_type: &str) -> Option<usize> {
    native_type.split(['(', ')']).nth(1)?.parse().ok()
}
