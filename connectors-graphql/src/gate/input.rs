//! An argument's value, whether it was written in the query, given as a variable or pinned.

use apollo_compiler::Name;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

/// What one value is taken to cost besides its text.
const OVERHEAD: usize = 16;

/// The arguments of one field.
pub type Arguments = IndexMap<Name, Input>;

/// A value that keeps its digits and the order of its keys.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[expect(clippy::exhaustive_enums, reason = "an executor has to handle each")]
pub enum Input {
    /// `null`.
    Null,
    /// A variable of this name, which was not given.
    Missing(Name),
    /// `true` or `false`.
    Boolean(bool),
    /// A number, as it was written.
    Number(String),
    /// Text.
    String(String),
    /// An enum value.
    Enum(Name),
    /// A list.
    List(Vec<Input>),
    /// An input object, or an object within a custom scalar.
    Object(IndexMap<String, Input>),
}

impl Input {
    /// As JSON, with the nearest numbers. What is missing is left out or, in a list, null.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Null | Self::Missing(_) => Value::Null,
            Self::Boolean(flag) => (*flag).into(),
            Self::Number(text) => text.parse().map_or_else(|_| text.as_str().into(), Value::Number),
            Self::String(text) => text.as_str().into(),
            Self::Enum(name) => name.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Object(entries) => object(entries).into(),
        }
    }

    /// JSON as it is, with no type to coerce it to.
    pub fn untyped(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Boolean(*flag),
            Value::Number(number) => Self::Number(number.to_string()),
            Value::String(text) => Self::String(text.clone()),
            Value::Array(items) => Self::List(items.iter().map(Self::untyped).collect()),
            Value::Object(map) => {
                Self::Object(map.iter().map(|(key, it)| (key.clone(), Self::untyped(it))).collect())
            }
        }
    }

    pub(super) fn is_given(&self) -> bool {
        !matches!(self, Self::Missing(_))
    }

    /// About how many bytes it takes.
    pub(super) fn size(&self) -> usize {
        OVERHEAD
            + match self {
                Self::Number(text) | Self::String(text) => text.len(),
                Self::List(items) => items.iter().map(Self::size).sum(),
                Self::Object(entries) => {
                    entries.iter().map(|(key, it)| key.len() + it.size()).sum()
                }
                _ => 0,
            }
    }
}

/// The entries that were given, as JSON.
pub(super) fn object(entries: &IndexMap<impl AsRef<str>, Input>) -> serde_json::Map<String, Value> {
    let given = entries.iter().filter(|(_, value)| value.is_given());
    given.map(|(key, value)| (key.as_ref().to_owned(), value.to_json())).collect()
}
