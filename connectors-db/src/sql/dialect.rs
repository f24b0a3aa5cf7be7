//! The few places where engines spell things differently. Each default is the standard's.

use connectors_core::Result;

use crate::datum::Datum;
use crate::plan::Function;
use crate::{Column, Right, Type};

/// An `expression` is SQL that we wrote. It may be repeated, parameters and all.
pub(crate) trait Dialect: Send + Sync {
    fn quote(&self, name: &str) -> String {
        format!("\"{}\"", name.replace('"', "\"\""))
    }

    fn table(&self, schema: &str, name: &str) -> String {
        format!("{}.{}", self.quote(schema), self.quote(name))
    }

    /// What stands before a parameter's number. Without it, each use is a `?` and is bound again.
    fn parameter_prefix(&self) -> Option<&'static str>;

    /// How many values one statement should carry at most.
    fn batch_size(&self) -> usize {
        1000
    }

    /// A parameter, as a value of the column's type.
    fn typed(&self, _column: &Column, parameter: String) -> String {
        parameter
    }

    /// The same, for an engine whose spelling depends on the value. `bind` makes a parameter.
    fn value(
        &self,
        column: &Column,
        value: &Datum,
        bind: &mut dyn FnMut(Datum) -> String,
    ) -> String {
        self.typed(column, bind(value.clone()))
    }

    /// A result column, in a form that the driver reads as a [`Datum`] without loss.
    fn selected(&self, _ty: &Type, expression: String) -> String {
        expression
    }

    /// A column or a value of it, in the form in which it is compared and sorted.
    fn compared(&self, _column: &Column, expression: String) -> String {
        expression
    }

    /// A test of the bare column that an index can serve, where its [compared](Self::compared) form
    /// hides one. It holds for every row between the least and the greatest value.
    fn index_range(
        &self,
        _column: &Column,
        _expression: &str,
        _bounds: (Option<&Datum>, Option<&Datum>),
        _bind: &mut dyn FnMut(Datum) -> String,
    ) -> Option<String> {
        None
    }

    /// The compared form of a [loose](Column::is_loose) column that equals only the same text.
    fn exact(&self, expression: String) -> String;

    /// Whether `expression` fits a pattern in which a backslash escapes. `bind` makes a parameter.
    fn like(
        &self,
        expression: String,
        pattern: &str,
        ignores_case: bool,
        bind: &mut dyn FnMut(Datum) -> String,
    ) -> String;

    /// A sort key that can be null. `direction` is `ASC` or `DESC`.
    fn nullable_order(&self, expression: String, direction: &str, nulls_first: bool) -> String {
        format!("{expression} {direction} NULLS {}", if nulls_first { "FIRST" } else { "LAST" })
    }

    fn page(&self, limit: u64, offset: u32) -> String {
        format!(" LIMIT {limit} OFFSET {offset}")
    }

    fn aggregate(&self, function: Function, _column: &Column, expression: String) -> String {
        format!("{}({expression})", function.name())
    }

    /// Ends a select, to hold its rows of the table `alias` until the transaction ends.
    fn lock(&self, alias: &str) -> String {
        format!(" FOR UPDATE OF {alias}")
    }

    /// The value as it is stored in the column. Refuses one that the engine would silently change.
    fn stored(&self, _column: &Column, value: &Datum) -> Result<Datum> {
        Ok(value.clone())
    }

    /// `expression` plus `parameter`, which is bound to `amount`.
    fn incremented(
        &self,
        _column: &Column,
        expression: String,
        parameter: String,
        _amount: &Datum,
    ) -> String {
        format!("{expression} + {parameter}")
    }

    /// What follows `INSERT` and `UPDATE`, so that a conflict is an error.
    fn on_conflict(&self) -> &'static str {
        ""
    }

    /// What follows the table in an insert that names no column.
    fn all_defaults(&self) -> &'static str {
        "DEFAULT VALUES"
    }

    /// Whether an insert, or an update, takes `RETURNING`.
    fn returns(&self, _write: Right) -> bool {
        true
    }
}
