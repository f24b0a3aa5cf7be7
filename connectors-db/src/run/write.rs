//! The one write path: pick and lock the rows, write them by their ids, check them, and read them back.

use std::cmp::Ordering;
use std::sync::Arc;

use connectors_core::{Error, ErrorKind, Result};

use super::checks::outside_filter;
use super::read::Parents;
use super::{Runner, select};
use crate::Right;
use crate::datum::{Datum, Row};
use crate::engine::Refusal;
use crate::json::{Json, List};
use crate::model::{Field, Relation};
use crate::plan::{Assignments, Change, Predicate, Reply, Rows, Shape, Write, chosen};
use crate::sql::{Keys, Select, Statement};

impl<'a> Runner<'a> {
    pub(super) async fn write(&mut self, write: &'a Write) -> Result<Json> {
        let filter = self.job.filters.of(&write.relation);
        self.change(write).await.map_err(|error| match &write.change {
            _ if error.message() != Error::from(Refusal::Reference).message() => error,
            Change::Delete(_) => error.map_message(|_| {
                "other rows still refer to a row that would be deleted; remove those first".into()
            }),
            _ if filter.is_some_and(Predicate::follows_links) => outside_filter(filter),
            _ => error,
        })
    }

    async fn change(&mut self, write: &'a Write) -> Result<Json> {
        let relation = &write.relation;
        match &write.change {
            Change::Insert(rows) => {
                let ids = self.insert(relation, rows).await?;
                self.reply(write, &ids).await
            }
            Change::Update { wanted, set, add } => {
                let ids = self.pick(relation, wanted).await?;
                let ids =
                    self.update(relation, &ids, &self.stored(set)?, &self.stored(add)?).await?;
                self.reply(write, &ids).await
            }
            Change::Delete(wanted) => {
                let ids = self.pick(relation, wanted).await?;
                self.check_cascades(relation, &ids, None).await?;
                let reply = self.reply(write, &ids).await?;
                self.delete(relation, &ids).await.map(|()| reply)
            }
        }
    }

    async fn delete(&mut self, relation: &Arc<Relation>, ids: &[Row]) -> Result<()> {
        let mut affected = 0;
        for batch in self.batches(relation, ids) {
            let keys = Keys { columns: &relation.row_id, values: &batch };
            affected += self.transaction.execute(self.sql().delete(relation, keys)).await?.affected;
        }
        let is_done = match affected.cmp(&(ids.len() as u64)) {
            Ordering::Equal => true,
            // An engine does not count a row that a cascade from another has taken first.
            Ordering::Less => self.stored_values(relation, ids, &[]).await?.is_empty(),
            Ordering::Greater => false,
        };
        if is_done { Ok(()) } else { Err(lost()) }
    }

    async fn pick(&mut self, relation: &Arc<Relation>, wanted: &Predicate) -> Result<Vec<Row>> {
        let rows = Rows::new(relation, wanted.clone());
        let select = Select { locks: true, ..select(&rows, self.budget.change_cap()) };
        let ids = self.transaction.query(self.sql().select(select, &relation.row_id)).await?;
        self.budget.spend_changes(ids.len()).map(|()| ids)
    }

    async fn insert(
        &mut self,
        relation: &'a Arc<Relation>,
        rows: &[Assignments],
    ) -> Result<Vec<Row>> {
        self.budget.spend_changes(rows.len())?;
        let rows = rows.iter().map(|row| self.stored(row)).collect::<Result<Vec<_>>>()?;
        self.check_given_references(relation, &rows).await?;
        let has_id = !relation.row_id.is_empty();
        let returns = has_id && self.dialect.returns(Right::Insert);
        let mut ids = Vec::with_capacity(rows.len());
        for alike in rows.chunk_by(|one, other| columns(one).eq(columns(other))) {
            let width = alike.first().map_or(0, Vec::len);
            let size = self.dialect.batch_size().checked_div(width).filter(|_| returns || !has_id);
            for batch in alike.chunks(size.unwrap_or(1).max(1)) {
                let statement = self.sql().insert(relation, batch);
                if returns {
                    ids.extend(self.transaction.query(statement).await?);
                    continue;
                }
                for row in batch {
                    self.check_key_is_free(relation, row).await?;
                }
                let serial = self.transaction.execute(statement).await?.serial;
                for row in batch {
                    ids.push(inserted_id(relation, row, serial.as_ref())?);
                }
            }
        }
        if ids.len() != rows.len() {
            return Err(lost());
        }
        if has_id {
            self.check_written(relation, &ids, None).await?;
        }
        Ok(ids)
    }

    async fn update(
        &mut self,
        relation: &'a Arc<Relation>,
        ids: &[Row],
        set: &Assignments,
        add: &Assignments,
    ) -> Result<Vec<Row>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let generated = relation
            .fields
            .iter()
            .filter(|field| field.column.is_generated && !field.column.is_serial);
        let changed: Vec<_> = columns(set).chain(columns(add)).chain(generated).cloned().collect();
        self.check_given_references(relation, std::slice::from_ref(set)).await?;
        self.check_cascades(relation, ids, Some(changed.clone())).await?;
        let mut new_ids = Vec::with_capacity(ids.len());
        for batch in self.batches(relation, ids) {
            let keys = Keys { columns: &relation.row_id, values: &batch };
            let statement = self.sql().update(relation, keys, set, add);
            new_ids.extend(self.updated_ids(statement, keys, set).await?);
        }
        if new_ids.len() != ids.len() {
            return Err(lost());
        }
        if !self.dialect.returns(Right::Update) && new_ids != ids {
            // A trigger may have kept a row's old key, and its new one be another row's.
            let kept = self.stored_values(relation, ids, &relation.row_id).await?;
            self.check_written(relation, &kept, Some(&changed)).await?;
        }
        self.check_written(relation, &new_ids, Some(&changed)).await.map(|()| new_ids)
    }

    async fn updated_ids(
        &mut self,
        statement: Statement,
        keys: Keys<'_>,
        set: &Assignments,
    ) -> Result<Vec<Row>> {
        if self.dialect.returns(Right::Update) {
            return self.transaction.query(statement).await;
        }
        if self.transaction.execute(statement).await?.affected != keys.values.len() as u64 {
            return Err(lost());
        }
        let moved = |id: &&Row| {
            let parts = keys.columns.iter().zip(*id);
            parts.map(|(field, old)| assigned(set, field).unwrap_or(old).clone()).collect()
        };
        Ok(keys.values.iter().map(moved).collect())
    }

    async fn reply(&mut self, write: &'a Write, ids: &[Row]) -> Result<Json> {
        let parts = match &write.reply {
            Reply::Row(shape) => return Ok(self.returning(write, shape, ids).await?.into_first()),
            Reply::Counted(parts) => parts,
        };
        let mut values = Vec::new();
        for part in chosen(parts) {
            values.push(match part {
                Some(shape) => self.returning(write, shape, ids).await?.into_array(),
                None => Json::new(|out| out.value(ids.len())),
            });
        }
        Ok(Json::of(parts, values))
    }

    /// An ordinary read, so that it shows no more than one.
    async fn returning(&mut self, write: &Write, shape: &'a Shape, ids: &[Row]) -> Result<List> {
        let (rows, weights) = (Rows::new(&write.relation, Predicate::TRUE), vec![1; ids.len()]);
        let parents = Parents { columns: &write.relation.row_id, keys: ids, weights: &weights };
        let mut all = List::default();
        for list in self.objects(&rows, shape, Some(parents)).await? {
            if list.is_empty() {
                return Err(lost());
            }
            all.push(|out| out.json(list.into_first()));
        }
        Ok(all)
    }

    fn stored(&self, row: &Assignments) -> Result<Assignments> {
        let each = row.iter().map(|(field, value)| {
            Ok((Arc::clone(field), self.dialect.stored(&field.column, value)?))
        });
        each.collect()
    }

    pub(super) fn batches<'r>(&self, relation: &Relation, ids: &'r [Row]) -> Vec<Vec<&'r Row>> {
        let ids: Vec<_> = ids.iter().collect();
        let size = self.batch_size(Keys { columns: &relation.row_id, values: &ids });
        ids.chunks(size).map(<[_]>::to_vec).collect()
    }
}

fn columns(row: &Assignments) -> impl Iterator<Item = &Arc<Field>> {
    row.iter().map(|(field, _)| field)
}

pub(super) fn assigned<'a>(row: &'a Assignments, field: &Arc<Field>) -> Option<&'a Datum> {
    row.iter().find(|(it, _)| Arc::ptr_eq(it, field)).map(|(_, value)| value)
}

/// For an engine that does not return what it inserted.
fn inserted_id(relation: &Relation, row: &Assignments, serial: Option<&Datum>) -> Result<Row> {
    let part = |field: &Arc<Field>| {
        let value = serial.filter(|_| field.column.is_serial).or_else(|| assigned(row, field));
        value.cloned().ok_or_else(|| {
            let message =
                "this engine does not say which key it gave a new row, so give the key a value";
            Error::new(ErrorKind::InvalidArguments, message)
        })
    };
    relation.row_id.iter().map(part).collect()
}

fn lost() -> Error {
    let message = "the database did not write the rows as asked; a trigger or a policy there may have stepped in";
    Error::new(ErrorKind::Upstream, message)
}
