//! From what a model or a row filter wrote to a value of the column's type.
//!
//! Engines convert what does not fit, and MySQL then finds `42abc` equal to 42. So nothing that
//! does not fit gets that far.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use connectors_graphql::executor::Input;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde_json::Value;

use super::Datum;
use crate::Type;

/// PostgreSQL's own bound on a declared precision.
const MAX_DIGITS: usize = 1000;

impl Datum {
    /// The value of type `ty` that `input` spells, or what it should have been.
    pub(crate) fn parse(ty: &Type, input: &Input) -> Result<Self, String> {
        let parsed = match (ty, input) {
            (_, Input::Null) => Some(Self::Null),
            (Type::Json, _) => json_text(input).map(Self::Text),
            (Type::Array(item), Input::List(items)) => {
                let parse = |each: &Input| match each {
                    Input::List(_) if **item != Type::Json => Self::parse(ty, each),
                    _ => Self::parse(item, each),
                };
                Some(Self::List(items.iter().map(parse).collect::<Result<_, _>>()?))
            }
            (Type::Boolean, Input::Boolean(value)) => Some(Self::Boolean(*value)),
            (Type::Any, Input::Number(text)) => {
                text.parse().ok().map(Self::Int).or_else(|| number(&Type::Float, text))
            }
            (_, Input::Number(text) | Input::String(text)) if ty.is_number() => number(ty, text),
            (_, Input::String(text)) => from_text(ty, text),
            (Type::Enum(_), Input::Enum(label)) => from_text(ty, label),
            _ => None,
        };
        parsed.ok_or_else(|| expected(ty))
    }
}

fn number(ty: &Type, text: &str) -> Option<Datum> {
    match ty {
        Type::Float => text.parse().ok().filter(|it: &f64| it.is_finite()).map(Datum::Float),
        Type::Int => decimal(text)?.parse::<i32>().ok().map(|it| Datum::Int(it.into())),
        Type::BigInt => {
            let text = decimal(text)?;
            let unsigned = || text.parse::<u64>().ok().map(|it| Datum::Text(it.to_string()));
            text.parse().ok().map(Datum::Int).or_else(unsigned)
        }
        _ => decimal(text).map(Datum::Text),
    }
}

/// The one plain spelling of a number: no exponent, and no zero that could be left out.
pub(crate) fn decimal(text: &str) -> Option<String> {
    let (sign, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let exponent = isize::from(exponent.parse::<i16>().ok()?);
    if digits.is_empty()
        || digits.len() + exponent.unsigned_abs() > MAX_DIGITS
        || !digits.bytes().all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let zeros = "0".repeat(exponent.unsigned_abs());
    let digits = format!("{zeros}{digits}{zeros}");
    let point = (zeros.len() + whole.len()).checked_add_signed(exponent)?;
    let (whole, fraction) = digits.split_at_checked(point)?;
    Some(match (whole.trim_start_matches('0'), fraction.trim_end_matches('0')) {
        ("", "") => "0".to_owned(),
        (whole, "") => format!("{sign}{whole}"),
        (whole, fraction) => format!("{sign}{whole:0>1}.{fraction}"),
    })
}

fn from_text(ty: &Type, text: &str) -> Option<Datum> {
    let text = match ty {
        Type::Bytes => return BASE64.decode(text).ok().map(Datum::Bytes),
        // PostgreSQL cannot store a NUL, and SQLite's functions stop at one.
        Type::Text | Type::Any | Type::Other if !text.contains('\0') => text.to_owned(),
        Type::Enum(labels) => labels.iter().find(|label| *label == text)?.clone(),
        Type::Uuid => uuid(text)?,
        Type::Time if !text.contains(['+', '-', 'Z', 'z']) => {
            text.parse::<Time>().ok()?.to_string()
        }
        Type::Date => day(local(text)?)?.to_string(),
        Type::Timestamp => local(text)?.to_string(),
        Type::Instant => {
            let (local, offset) = pieces(text)?;
            offset.to_timestamp(local).ok()?.to_string()
        }
        _ => return None,
    };
    Some(Datum::Text(text))
}

fn uuid(text: &str) -> Option<String> {
    let fits = text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    fits.then(|| text.to_ascii_lowercase())
}

/// A time without an offset is in UTC, never in the host's zone.
fn pieces(text: &str) -> Option<(DateTime, Offset)> {
    let pieces = Pieces::parse(text).ok().filter(|it| it.time_zone_annotation().is_none())?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Some((local, pieces.to_numeric_offset().unwrap_or(Offset::UTC)))
}

/// Dropping any other offset would silently change the meaning.
fn local(text: &str) -> Option<DateTime> {
    pieces(text).filter(|(_, offset)| *offset == Offset::UTC).map(|(local, _)| local)
}

fn day(local: DateTime) -> Option<Date> {
    (local.time() == Time::midnight()).then(|| local.date())
}

/// Written out here, since a `Value` would round long numbers.
fn json_text(input: &Input) -> Option<String> {
    let quoted = |text: &str| Value::from(text).to_string();
    Some(match input {
        Input::Null => "null".to_owned(),
        Input::Missing(_) => return None,
        Input::Boolean(value) => value.to_string(),
        Input::Number(text) => text.clone(),
        Input::String(text) => quoted(text),
        Input::Enum(name) => quoted(name),
        Input::List(items) => {
            format!("[{}]", items.iter().map(json_text).collect::<Option<Vec<_>>>()?.join(","))
        }
        Input::Object(entries) => {
            let entry = |(key, value): (&String, _)| Some(quoted(key) + ":" + &json_text(value)?);
            format!("{{{}}}", entries.iter().map(entry).collect::<Option<Vec<_>>>()?.join(","))
        }
    })
}

fn expected(ty: &Type) -> String {
    let what = match ty {
        Type::Boolean => "true or false",
        Type::Int => "an integer of at most 32 bits",
        Type::BigInt => "an integer of at most 64 bits",
        Type::Float | Type::Decimal { .. } => "a number",
        Type::Text | Type::Other => "text, with no NUL character",
        Type::Any => "text or a number",
        Type::Uuid => "a UUID",
        Type::Date => "a date such as 2024-01-31",
        Type::Time => "a time such as 13:45:00",
        Type::Timestamp => "a date and time without an offset, such as 2024-01-31T13:45:00",
        Type::Instant => "a date and time such as 2024-01-31T13:45:00Z",
        Type::Json => "JSON in which every variable has a value",
        Type::Bytes => "bytes as base64",
        Type::Array(_) => "a list",
        Type::Enum(labels) => return format!("one of {}", Value::from(labels.as_slice())),
    };
    what.to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spells_each_number_one_way() {
        for (given, plain) in [
            ("1.50", "1.5"),
            ("-0.0", "0"),
            ("1e3", "1000"),
            ("-12.5E-3", "-0.0125"),
            ("007", "7"),
            ("12345678901234567890.123456789", "12345678901234567890.123456789"),
        ] {
            assert_eq!(decimal(given).as_deref(), Some(plain));
        }
        for bad in ["", "-", ".", "42abc", "1e", "1e9999", "NaN", " 1", "1.2.3", "--1"] {
            assert_eq!(decimal(bad), None, "{bad}");
        }
    }

    #[test]
    fn keeps_dates_out_of_the_hosts_zone() {
        let parse = |ty, text| from_text(&ty, text);
        let text = |text: &str| Some(Datum::Text(text.to_owned()));
        assert_eq!(parse(Type::Instant, "2024-01-31T01:00:00+02:00"), text("2024-01-30T23:00:00Z"));
        assert_eq!(parse(Type::Instant, "2024-01-31"), text("2024-01-31T00:00:00Z"));
        assert_eq!(parse(Type::Timestamp, "2024-01-31 10:00"), text("2024-01-31T10:00:00"));
        assert_eq!(parse(Type::Timestamp, "2024-01-31T10:00:00+02:00"), None);
        assert_eq!(parse(Type::Date, "2024-01-31T10:00:00"), None);
        assert_eq!(parse(Type::Date, "2023-02-29"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_float_keeps_its_value(number in proptest::num::f64::NORMAL) {
            prop_assert_eq!(decimal(&format!("{number:e}")), Some(number.to_string()));
        }
    }
}
