//! Values on the wire.
//!
//! Parameters go as text, whose type the server infers. It parses them before it reads a row, so a
//! refusal tells of none. Results come in binary, which no setting of the session changes.

use std::error::Error;
use std::sync::LazyLock;

use bytes::{Buf as _, BytesMut};
use jiff::civil::{Date, date};
use jiff::{SignedDuration, ToSpan as _};
use tokio_postgres::types::{Format, FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};

use crate::datum::{Datum, Row};

type Fault = Box<dyn Error + Send + Sync>;

const EPOCH: Date = date(2000, 1, 1);
const DAY_MICROS: i64 = 86_400_000_000;
/// The calendar repeats after 400 years.
const CYCLE_DAYS: i64 = 146_097;
const MAX_DIMENSIONS: u32 = 6;

static INFERRED: LazyLock<Type> =
    LazyLock::new(|| Type::new(String::new(), 0, Kind::Pseudo, String::new()));

pub(super) struct Parameter<'a>(&'a Datum);

struct Cell(Datum);

pub(super) fn bound(parameters: &[Datum]) -> Vec<(Parameter<'_>, Type)> {
    parameters.iter().map(|it| (Parameter(it), INFERRED.clone())).collect()
}

/// Nothing, if a column has a type that the dialect would have cast.
pub(super) fn cells(row: &tokio_postgres::Row) -> Option<Row> {
    let cell = |at| row.try_get::<_, Option<Cell>>(at).map(|it| it.map_or(Datum::Null, |it| it.0));
    (0..row.len()).map(cell).collect::<Result<_, _>>().ok()
}

impl ToSql for Parameter<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        let Some(text) = text(self.0) else { return Ok(IsNull::Yes) };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

impl std::fmt::Debug for Parameter<'_> {
    // The driver may log it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Parameter")
    }
}

fn text(value: &Datum) -> Option<String> {
    let element = |item: &Datum| match (item, text(item)) {
        (_, None) => "NULL".to_owned(),
        (Datum::List(_), Some(list)) => list,
        (_, Some(text)) => format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"")),
    };
    Some(match value {
        Datum::Null => return None,
        Datum::Boolean(value) => value.to_string(),
        Datum::Int(value) => value.to_string(),
        Datum::Float(value) => format!("{value:e}"),
        Datum::Text(text) => text.clone(),
        Datum::Bytes(bytes) => format!(r"\x{}", hex::encode(bytes)),
        Datum::List(items) => {
            format!("{{{}}}", Vec::from_iter(items.iter().map(element)).join(","))
        }
    })
}

impl FromSql<'_> for Cell {
    fn from_sql(ty: &Type, raw: &[u8]) -> Result<Self, Fault> {
        match ty.kind() {
            Kind::Array(item) => array(item, raw).map(Self),
            _ => scalar(ty, raw).map(Self),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

fn scalar(ty: &Type, raw: &[u8]) -> Result<Datum, Fault> {
    let long = || i64::from_sql(ty, raw);
    Ok(match *ty {
        Type::TEXT | Type::VARCHAR => Datum::Text(String::from_utf8_lossy(raw).into_owned()),
        Type::BOOL => Datum::Boolean(bool::from_sql(ty, raw)?),
        Type::INT2 => Datum::Int(i16::from_sql(ty, raw)?.into()),
        Type::INT4 => Datum::Int(i32::from_sql(ty, raw)?.into()),
        Type::INT8 => Datum::Int(long()?),
        // Through its shortest spelling, or 0.1 would become 0.10000000149.
        Type::FLOAT4 => Datum::Float(f32::from_sql(ty, raw)?.to_string().parse()?),
        Type::FLOAT8 => Datum::Float(f64::from_sql(ty, raw)?),
        Type::BYTEA => Datum::Bytes(raw.to_vec()),
        Type::TIME => Datum::Text(clock(long()?)?),
        Type::DATE => Datum::Text(match i32::from_sql(ty, raw)? {
            i32::MAX => "infinity".to_owned(),
            i32::MIN => "-infinity".to_owned(),
            days => day(days.into(), "")?,
        }),
        Type::TIMESTAMP => Datum::Text(moment(long()?, "")?),
        Type::TIMESTAMPTZ => Datum::Text(moment(long()?, "Z")?),
        _ => return Err("a type that has no decoder".into()),
    })
}

fn moment(micros: i64, zone: &str) -> Result<String, Fault> {
    match micros {
        i64::MAX => Ok("infinity".to_owned()),
        i64::MIN => Ok("-infinity".to_owned()),
        _ => {
            let time = clock(micros.rem_euclid(DAY_MICROS))?;
            day(micros.div_euclid(DAY_MICROS), &format!("T{time}{zone}"))
        }
    }
}

/// The server's years reach far past 9999, and it writes those before 1 with `BC`.
fn day(days: i64, time: &str) -> Result<String, Fault> {
    let date = EPOCH.checked_add(days.rem_euclid(CYCLE_DAYS).days())?;
    let year = i64::from(date.year()) + days.div_euclid(CYCLE_DAYS) * 400;
    let (year, era) = if year > 0 { (year, "") } else { (1 - year, " BC") };
    Ok(format!("{year:04}-{:02}-{:02}{time}{era}", date.month(), date.day()))
}

fn clock(micros: i64) -> Result<String, Fault> {
    if micros == DAY_MICROS {
        return Ok("24:00:00".to_owned());
    }
    Ok(jiff::civil::Time::midnight().checked_add(SignedDuration::from_micros(micros))?.to_string())
}

fn array(item: &Type, mut raw: &[u8]) -> Result<Datum, Fault> {
    // After the count come a flag and the item's type, and after each length its first index.
    let (dimensions, _) = (raw.try_get_u32()?, raw.try_get_u64()?);
    let mut lengths = Vec::new();
    for _ in 0..dimensions {
        let (length, _) = (raw.try_get_u32()?, raw.try_get_u32()?);
        if length == 0 || dimensions > MAX_DIMENSIONS {
            return Err("a malformed array".into());
        }
        lengths.push(length);
    }
    if lengths.is_empty() { Ok(Datum::List(Vec::new())) } else { nested(item, &lengths, &mut raw) }
}

fn nested(item: &Type, lengths: &[u32], raw: &mut &[u8]) -> Result<Datum, Fault> {
    if let Some((length, inner)) = lengths.split_first() {
        let items = (0..*length).map(|_| nested(item, inner, raw));
        return items.collect::<Result<_, _>>().map(Datum::List);
    }
    let Ok(size) = usize::try_from(raw.try_get_i32()?) else { return Ok(Datum::Null) };
    scalar(item, raw.split_off(..size).ok_or("a malformed array")?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_bytes_make_a_decoder_panic(raw in prop::collection::vec(
            prop_oneof![Just(0), Just(1), Just(255), any::<u8>()], 0..40,
        )) {
            for ty in [Type::DATE, Type::TIME, Type::TIMESTAMPTZ, Type::FLOAT4, Type::TEXT_ARRAY] {
                let size = Cell::from_sql(&ty, &raw).map_or(0, |cell| cell.0.size());
                prop_assert!(size < 200);
            }
        }

        #[test]
        fn a_moment_is_the_one_that_the_calendar_gives(micros in -6e16 as i64..25e16 as i64) {
            let expected = EPOCH.at(0, 0, 0, 0) + SignedDuration::from_micros(micros);
            prop_assert_eq!(moment(micros, "").unwrap(), expected.to_string());
        }
    }
}
