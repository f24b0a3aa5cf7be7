//! Values in the binary protocol, to and from [`Datum`].

use mysql_async::consts::ColumnType;
use mysql_async::{Column, Params, Value};

use crate::datum::{Datum, Row};

/// The character set of what is not text.
const BINARY: u16 = 63;

pub(super) fn bound(parameters: &[Datum]) -> Params {
    let each = parameters.iter().map(|parameter| match parameter {
        // No column is an array.
        Datum::Null | Datum::List(_) => Value::NULL,
        Datum::Boolean(value) => Value::Int((*value).into()),
        Datum::Int(value) => Value::Int(*value),
        Datum::Float(value) => Value::Double(*value),
        Datum::Text(text) => text.into(),
        Datum::Bytes(bytes) => bytes.into(),
    });
    each.collect::<Vec<_>>().into()
}

pub(super) fn cells(row: mysql_async::Row) -> Row {
    let columns = row.columns();
    let values = row.unwrap_raw().into_iter().zip(columns.iter());
    values.map(|(value, column)| cell(value.unwrap_or(Value::NULL), column)).collect()
}

pub(super) fn unsigned(value: u64) -> Datum {
    i64::try_from(value).map_or_else(|_| Datum::Text(value.to_string()), Datum::Int)
}

fn cell(value: Value, column: &Column) -> Datum {
    use ColumnType::*;
    match (value, column.column_type()) {
        (Value::NULL, _) => Datum::Null,
        (Value::Int(value), _) => Datum::Int(value),
        (Value::UInt(value), _) => unsigned(value),
        // Through its digits, since 0.1 would widen to 0.10000000149011612.
        (Value::Float(value), _) => Datum::Float(value.to_string().parse().unwrap_or(value.into())),
        (Value::Double(value), _) => Datum::Float(value),
        (Value::Date(year, month, day, hour, minute, second, micros), ty) => {
            let (date, time) = (
                format!("{year:04}-{month:02}-{day:02}"),
                clock(hour.into(), minute, second, micros),
            );
            Datum::Text(match ty {
                MYSQL_TYPE_DATE => date,
                MYSQL_TYPE_TIMESTAMP => format!("{date}T{time}Z"),
                _ => format!("{date}T{time}"),
            })
        }
        (Value::Time(is_negative, days, hours, minute, second, micros), _) => {
            let time = clock(u64::from(days) * 24 + u64::from(hours), minute, second, micros);
            Datum::Text(if is_negative { format!("-{time}") } else { time })
        }
        (Value::Bytes(bytes), MYSQL_TYPE_BIT) => {
            unsigned(bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte)))
        }
        (Value::Bytes(bytes), MYSQL_TYPE_NEWDECIMAL | MYSQL_TYPE_JSON) => text(bytes),
        (Value::Bytes(bytes), _) if column.character_set() == BINARY => Datum::Bytes(bytes),
        (Value::Bytes(bytes), _) => text(bytes),
    }
}

fn text(bytes: Vec<u8>) -> Datum {
    let text = String::from_utf8(bytes);
    Datum::Text(text.unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()))
}

fn clock(hours: u64, minute: u8, second: u8, micros: u32) -> String {
    let fraction = format!(".{micros:06}");
    format!(
        "{hours:02}:{minute:02}:{second:02}{}",
        fraction.trim_end_matches('0').trim_end_matches('.')
    )
}
