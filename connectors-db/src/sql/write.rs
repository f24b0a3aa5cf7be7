//! Inserts, updates and deletes. The last two name rows that a select has already picked and locked.

use std::sync::Arc;

use super::{Keys, Source, Sql, Statement, list};
use crate::Right;
use crate::datum::Datum;
use crate::model::{Field, Relation};
use crate::plan::Assignments;

impl Sql<'_> {
    /// The rows must name the same columns, and be one if they name none.
    pub(crate) fn insert(mut self, relation: &Relation, rows: &[Assignments]) -> Statement {
        let target = Source { relation, alias: String::new() };
        let named = rows.first().into_iter().flatten();
        let columns = list(named.map(|(field, _)| self.column(&target, field)));
        let mut tuple = |row: &Assignments| {
            format!("({})", list(row.iter().map(|(field, value)| self.value(field, value))))
        };
        let values = match columns.is_empty() {
            true => self.dialect.all_defaults().to_owned(),
            false => format!("({columns}) VALUES {}", list(rows.iter().map(&mut tuple))),
        };
        let (conflict, returning) =
            (self.dialect.on_conflict(), self.returning(&target, Right::Insert));
        let text = format!("INSERT{conflict} INTO {}{values}{returning}", self.from(&target));
        self.finish(&text)
    }

    pub(crate) fn update(
        mut self,
        relation: &Relation,
        keys: Keys<'_>,
        set: &Assignments,
        add: &Assignments,
    ) -> Statement {
        let (dialect, target) = (self.dialect, Source { relation, alias: String::new() });
        let assign = |((field, value), adds): (&(Arc<Field>, Datum), bool)| {
            let (column, parameter) = (self.column(&target, field), self.value(field, value));
            let value = match adds {
                true => dialect.incremented(&field.column, column.clone(), parameter, value),
                false => parameter,
            };
            format!("{column} = {value}")
        };
        let both = set.iter().map(|it| (it, false)).chain(add.iter().map(|it| (it, true)));
        let (assignments, (chosen, _)) = (list(both.map(assign)), self.keyed(&target, keys));
        let (conflict, returning) = (dialect.on_conflict(), self.returning(&target, Right::Update));
        let text = format!(
            "UPDATE{conflict} {}SET {assignments} WHERE {chosen}{returning}",
            self.from(&target)
        );
        self.finish(&text)
    }

    pub(crate) fn delete(mut self, relation: &Relation, keys: Keys<'_>) -> Statement {
        let target = Source { relation, alias: String::new() };
        let (chosen, _) = self.keyed(&target, keys);
        let text = format!("DELETE FROM {}WHERE {chosen}", self.from(&target));
        self.finish(&text)
    }

    fn returning(&self, target: &Source<'_>, write: Right) -> String {
        let selected =
            |it: &Arc<Field>| self.dialect.selected(&it.column.ty, self.column(target, it));
        match list(target.relation.row_id.iter().map(selected)) {
            id if id.is_empty() || !self.dialect.returns(write) => String::new(),
            id => format!(" RETURNING {id}"),
        }
    }
}
