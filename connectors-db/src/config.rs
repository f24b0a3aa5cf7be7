//! The settings of a database connection, as plain data.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use connectors_core::auth::Secret;
use connectors_core::{ConnectorFactory, Error, ErrorKind, Result, Source};
use connectors_graphql::QueryLimits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::DatabaseFactory;

/// A database, and what an agent may do in it. A table without a grant does not exist for the agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Database {
    /// The connection string, such as `sqlite:FILE`, `postgres://…` or `mysql://…`.
    pub url: Secret,
    /// The grants, by `table` or `schema.table`.
    #[serde(default)]
    pub tables: BTreeMap<String, Grant>,
    /// How many rows a call may read and change.
    #[serde(default)]
    pub rows: RowLimits,
    /// How large a GraphQL document may be.
    #[serde(default)]
    pub query_limits: QueryLimits,
}

impl Database {
    /// The database at this connection string, with nothing granted.
    pub fn new(url: impl Into<Secret>) -> Self {
        Self {
            url: url.into(),
            tables: BTreeMap::new(),
            rows: RowLimits::default(),
            query_limits: QueryLimits::default(),
        }
    }

    /// Grants a table, named `table` or `schema.table`.
    #[must_use]
    pub fn grant(mut self, table: impl Into<String>, grant: Grant) -> Self {
        self.tables.insert(table.into(), grant);
        self
    }

    /// Sets how many rows a call may read and change.
    #[must_use]
    pub fn with_row_limits(mut self, rows: RowLimits) -> Self {
        self.rows = rows;
        self
    }
}

impl Source for Database {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(DatabaseFactory::default())
    }
}

/// One thing that may be done to a table.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Right {
    /// Select rows, directly or through a relationship.
    Read,
    /// Add rows.
    Insert,
    /// Change rows.
    Update,
    /// Remove rows.
    Delete,
}

/// What an agent may do with one table.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)] // a misspelt `hide` must not expose the column
#[non_exhaustive]
#[schemars(rename = "TableGrant")] // OAuth has a `Grant` too
pub struct Grant {
    /// What may be done. Nothing, unless it is listed.
    pub allow: BTreeSet<Right>,
    /// Columns that cannot be read, written, filtered or sorted by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    /// The rows that exist for the agent, written like a `where`. A value may be `{ "$caller": NAME }`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<Value>,
    /// Words that search ranks on. Policy can name them as `tag:WORD`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// When to use the table. Search ranks on it and shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// New names for relationships, by the names that they would have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rename: BTreeMap<String, String>,
}

impl Grant {
    /// A grant of these rights.
    pub fn new(allow: impl IntoIterator<Item = Right>) -> Self {
        Self { allow: allow.into_iter().collect(), ..Self::default() }
    }

    /// A grant to read.
    pub fn read() -> Self {
        Self::new([Right::Read])
    }

    /// A grant to read, insert, update and delete.
    pub fn all() -> Self {
        Self::read().and_insert().and_update().and_delete()
    }

    /// Adds the right to insert.
    #[must_use]
    pub fn and_insert(self) -> Self {
        self.and(Right::Insert)
    }

    /// Adds the right to update.
    #[must_use]
    pub fn and_update(self) -> Self {
        self.and(Right::Update)
    }

    /// Adds the right to delete.
    #[must_use]
    pub fn and_delete(self) -> Self {
        self.and(Right::Delete)
    }

    fn and(mut self, right: Right) -> Self {
        self.allow.insert(right);
        self
    }

    /// Hides a column.
    #[must_use]
    pub fn hide(mut self, column: impl Into<String>) -> Self {
        self.hide.push(column.into());
        self
    }

    /// Sets the row filter.
    #[must_use]
    pub fn filter(mut self, filter: Value) -> Self {
        self.filter = Some(filter);
        self
    }

    /// Adds a tag.
    #[must_use]
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Says when to use the table.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.note = Some(note.into());
        self
    }

    /// Renames a relationship.
    #[must_use]
    pub fn rename(mut self, relationship: impl Into<String>, name: impl Into<String>) -> Self {
        self.rename.insert(relationship.into(), name.into());
        self
    }
}

/// How many rows a call may read and change. Only the operator may raise these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RowLimits {
    /// The rows of a list that has no `limit`.
    pub default_limit: u32,
    /// The most rows of one list.
    pub max_limit: u32,
    /// The most rows of one result, at all levels together.
    pub max_total: u32,
    /// The most rows that one document may change, cascades included.
    pub max_affected: u32,
}

impl Default for RowLimits {
    fn default() -> Self {
        Self { default_limit: 100, max_limit: 1000, max_total: 10_000, max_affected: 1000 }
    }
}

impl RowLimits {
    fn values(self) -> [u32; 4] {
        [self.default_limit, self.max_limit, self.max_total, self.max_affected]
    }

    pub(crate) fn validate(self) -> Result<()> {
        match self.values().contains(&0) {
            true => Err(Error::config("rows: each limit must be at least 1")),
            false => Ok(()),
        }
    }

    pub(crate) fn is_raised(self) -> bool {
        let most = Self { default_limit: self.max_limit, ..Self::default() };
        self.values().into_iter().zip(most.values()).any(|(own, most)| own > most)
    }

    pub(crate) fn too_many_read(self) -> Error {
        let message = format!(
            "the result would hold more than {} rows (rows.max_total); give the lists a lower `limit`",
            self.max_total
        );
        Error::new(ErrorKind::LimitExceeded, message)
    }

    pub(crate) fn too_many_changed(self) -> Error {
        let message = format!(
            "this would change more than {} rows (rows.max_affected); change fewer at a time",
            self.max_affected
        );
        Error::new(ErrorKind::LimitExceeded, message)
    }
}
