//! Values on their way to and from a driver.

mod input;
mod output;

use std::hash::{Hash, Hasher};

use serde::Serialize;

pub(crate) use input::decimal;

/// A parameter or a cell.
///
/// Decimals, integers past 64 signed bits, UUIDs, JSON, labels and ISO 8601 dates and times are
/// text. An instant ends in `Z`. Whatever a driver reads, it can bind again to the same column.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) enum Datum {
    #[default]
    Null,
    Boolean(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Datum>),
}

pub(crate) type Row = Vec<Datum>;

impl Datum {
    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// About the bytes that it takes in a result.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len() + 2,
            Self::Bytes(bytes) => bytes.len() / 3 * 4 + 6,
            Self::List(items) => items.iter().map(Self::size).sum::<usize>() + 2,
            _ => 8,
        }
    }

    pub(crate) fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }
}

// Keys are hashed. One that is NaN matches no other, as in SQL.
impl Eq for Datum {}

impl Hash for Datum {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Int(number) => number.hash(state),
            Self::Text(text) => text.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            // Adding zero makes -0.0 hash like 0.0, which it equals.
            Self::Float(number) => (number + 0.0).to_bits().hash(state),
            Self::Null | Self::Boolean(_) | Self::List(_) => {}
        }
    }
}
