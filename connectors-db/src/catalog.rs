//! What a database holds, whether granted or not. The store keeps it, so its JSON is a format.

use connectors_core::Inventory;
use connectors_graphql::executor::Graph;
use serde::{Deserialize, Serialize};

use crate::model::Model;

/// Every table and view that the database user can see. It is for people who choose grants.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Catalog {
    /// The schema whose tables a grant may name without it.
    pub default_schema: String,
    /// Sorted by schema and name.
    pub tables: Vec<Table>,
}

impl Catalog {
    /// The catalog behind a database connection's inventory, as in a [`Preview`](connectors_core::Preview).
    pub fn of(inventory: &Inventory) -> Option<Self> {
        Some(inventory.guide::<Graph>()?.attachment::<Model>()?.catalog.clone())
    }

    /// The name by which a grant refers to `table`.
    pub fn grant_name(&self, table: &Table) -> String {
        match table.schema == self.default_schema {
            true => table.name.clone(),
            false => format!("{}.{}", table.schema, table.name),
        }
    }
}

/// A table or a view.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Table {
    /// Its schema: in MySQL the database, and in SQLite `main`.
    pub schema: String,
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: TableKind,
    /// Its comment in the database.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Its columns, in order.
    pub columns: Vec<Column>,
    /// The columns of its primary key.
    pub primary_key: Vec<String>,
    /// The keys by which it refers to other tables.
    pub foreign_keys: Vec<ForeignKey>,
    /// Why it cannot be written to safely, if it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only_because: Option<String>,
    /// Whether the engine keeps some of its rows from our user, though not from a cascade.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_row_security: bool,
    /// Columns that pick out one row, where the primary key does not: a unique key, or the
    /// engine's own, such as `rowid`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) row_id: Vec<Column>,
}

/// What a [`Table`] is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TableKind {
    /// It stores rows.
    #[default]
    Table,
    /// It works its rows out when it is read.
    View,
    /// It stores the rows of a query.
    MaterializedView,
}

/// A column.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: String,
    /// What its values are taken to be.
    #[serde(rename = "type")]
    pub ty: Type,
    /// Its type in the engine's own words.
    pub native_type: String,
    /// Its comment in the database.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Whether it can hold null.
    pub is_nullable: bool,
    /// Whether an insert that leaves it out gets a value.
    pub has_default: bool,
    /// Whether the engine numbers it.
    pub is_serial: bool,
    /// Whether only the engine may set it.
    pub is_generated: bool,
    /// Whether texts that differ can compare as equal, as under a case-insensitive collation.
    pub is_loose: bool,
}

/// What a column's values are taken to be.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Type {
    /// True or false.
    Boolean,
    /// An integer that fits 32 signed bits.
    Int,
    /// A larger integer. Past 2^53, it is a string in JSON.
    BigInt,
    /// A binary floating-point number.
    Float,
    /// An exact number, which is a string in JSON.
    Decimal {
        /// The digits after the point, if the type fixes them.
        scale: Option<u8>,
    },
    /// Text.
    Text,
    /// A UUID.
    Uuid,
    /// A day.
    Date,
    /// A time of day.
    Time,
    /// A day and a time, in no zone.
    Timestamp,
    /// A moment, given in UTC.
    Instant,
    /// Any JSON.
    Json,
    /// Bytes, as base64.
    Bytes,
    /// One of these labels.
    Enum(Vec<String>),
    /// A list.
    Array(Box<Type>),
    /// A number or text, as in a SQLite column without a type.
    Any,
    /// Anything else, as its text.
    #[default]
    Other,
}

impl Type {
    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Self::Int | Self::BigInt)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.is_integer() || matches!(self, Self::Float | Self::Decimal { .. })
    }

    /// Whether every engine can compare and sort it.
    pub(crate) fn is_comparable(&self) -> bool {
        !matches!(self, Self::Json | Self::Array(_))
    }

    /// Whether every engine has `<` and `min` for it, with one meaning.
    pub(crate) fn is_ordered(&self) -> bool {
        self.is_number()
            || matches!(self, Self::Text | Self::Any)
            || matches!(self, Self::Date | Self::Time | Self::Timestamp | Self::Instant)
    }

    pub(crate) fn is_textual(&self) -> bool {
        matches!(self, Self::Text | Self::Any | Self::Other)
    }
}

/// A key by which rows refer to those of another table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ForeignKey {
    /// The referring columns.
    pub columns: Vec<String>,
    /// The other table's schema.
    pub schema: String,
    /// The other table.
    pub table: String,
    /// The columns there, in the order of `columns`.
    pub references: Vec<String>,
    /// What happens to a row when the one that it refers to is deleted.
    pub on_delete: KeyAction,
    /// What happens to a row when the key that it refers to changes.
    pub on_update: KeyAction,
}

/// What the engine does to referring rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KeyAction {
    /// Nothing: it refuses the change.
    #[default]
    Refuse,
    /// It deletes them, or changes their key too.
    Cascade,
    /// It sets their key to null or to its default.
    Reset,
}

impl KeyAction {
    /// From the standard's words, such as `SET NULL`.
    #[cfg(any(feature = "mysql", feature = "sqlite"))]
    pub(crate) fn named(rule: &str) -> Self {
        match rule {
            "CASCADE" => Self::Cascade,
            "SET NULL" | "SET DEFAULT" => Self::Reset,
            _ => Self::Refuse,
        }
    }
}
