//! From a cell to JSON that no reader rounds.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use connectors_core::text::{Long, with_numbers_quoted, without_whitespace};
use serde_json::Value;

use super::Datum;
use crate::Type;
use crate::json::Writer;

/// Past this, a double no longer holds every integer.
const MAX_EXACT: u64 = 1 << 53;

impl Datum {
    /// Never fails: a cell that does not fit its type, as SQLite allows, comes back as it is.
    pub(crate) fn write(self, ty: &Type, out: &mut Writer) -> Value {
        let value = match (self, ty) {
            (Self::List(items), _) => {
                let item = if let Type::Array(item) = ty { item } else { ty };
                return out.array(items, |out, each| each.write(item, out));
            }
            (Self::Text(text), Type::Json) => {
                let exact = with_numbers_quoted(&text, Long::ForDoubles);
                match serde_json::from_str(&exact) {
                    Ok(value) => return out.verbatim(&without_whitespace(&exact), value),
                    Err(_) => Value::String(text),
                }
            }
            (Self::Null, _) => Value::Null,
            (Self::Boolean(value), _) => value.into(),
            (Self::Int(value @ (0 | 1)), Type::Boolean) => (value == 1).into(),
            (Self::Int(value), Type::Decimal { scale }) => padded(value.to_string(), *scale),
            (Self::Float(value), Type::Decimal { scale }) if value.is_finite() => {
                padded(value.to_string(), *scale)
            }
            (Self::Int(value), _) => integer(value),
            (Self::Float(value), _) => float(value),
            (Self::Bytes(bytes), _) => BASE64.encode(bytes).into(),
            (Self::Text(text), _) => from_text(text, ty),
        };
        out.value(value)
    }
}

fn from_text(text: String, ty: &Type) -> Value {
    let read = match ty {
        Type::Int | Type::BigInt => text.parse().ok().map(integer),
        Type::Float => text.parse().ok().map(float),
        Type::Boolean => text.parse::<bool>().ok().map(Value::from),
        Type::Timestamp | Type::Instant if text.as_bytes().get(10) == Some(&b' ') => {
            Some(text.replacen(' ', "T", 1).into())
        }
        _ => None,
    };
    read.unwrap_or(Value::String(text))
}

fn integer(value: i64) -> Value {
    if value.unsigned_abs() > MAX_EXACT { value.to_string().into() } else { value.into() }
}

fn float(value: f64) -> Value {
    match value {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if value.is_nan() => "NaN".into(),
        _ => value.into(),
    }
}

/// SQLite keeps 2.50 as 2.5, where the other engines give every digit of the scale.
fn padded(text: String, scale: Option<u8>) -> Value {
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    match usize::from(scale.unwrap_or_default()) {
        0 => text.into(),
        scale => format!("{whole}.{fraction:0<scale$}").into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_number_is_rounded() {
        assert_eq!(integer(1 << 53), json!(9_007_199_254_740_992_i64));
        assert_eq!(integer(-(1 << 53) - 1), json!("-9007199254740993"));
        let price = Type::Decimal { scale: Some(2) };
        assert_eq!(Datum::Float(2.5).write(&price, &mut Writer::default()), json!("2.50"));
        let stored =
            r#"{"id": 9007199254740993, "n": [1, 0.10, 0.12345678901234567890], "s": "1"}"#;
        assert_eq!(
            Datum::Text(stored.into()).write(&Type::Json, &mut Writer::default()),
            json!({"id": "9007199254740993", "n": [1, 0.1, "0.12345678901234567890"], "s": "1"})
        );
    }
}
