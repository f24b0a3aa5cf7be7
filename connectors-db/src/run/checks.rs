//! What keeps a write within the grant: the row filter afterwards, foreign keys and cascades.

use std::collections::HashSet;
use std::sync::Arc;

use connectors_core::{Error, ErrorKind, Result};
use indexmap::IndexSet;

use super::write::assigned;
use super::{Runner, select};
use crate::datum::{Datum, Row};
use crate::engine::Refusal;
use crate::model::{Field, Link, Relation};
use crate::plan::{Assignments, Predicate, Rows};
use crate::sql::{Keys, Select};
use crate::{KeyAction, Right};

/// The columns that an update changes. `None` stands for a whole row: a new one, or a deleted one.
type Changed = Option<Vec<Arc<Field>>>;

impl<'a> Runner<'a> {
    /// Before the write, so that a hidden row and a missing one fail at the same point.
    pub(super) async fn check_given_references(
        &mut self,
        relation: &'a Relation,
        rows: &[Assignments],
    ) -> Result<()> {
        // A new row may refer to another of the same insert, which is not there yet.
        for link in self.guarded(relation).into_iter().filter(|link| link.target != relation.id) {
            let key = |row| link.own.iter().map(|field| assigned(row, field).cloned()).collect();
            self.check_references(link, rows.iter().filter_map(key).collect()).await?;
        }
        Ok(())
    }

    /// Before an insert that does not return its key. If a trigger gave the row another key, the
    /// row filter would be checked on the row that has this one.
    pub(super) async fn check_key_is_free(
        &mut self,
        relation: &Arc<Relation>,
        row: &Assignments,
    ) -> Result<()> {
        let id = relation.row_id.iter().map(|field| assigned(row, field).cloned());
        let Some(id) = id.collect::<Option<Row>>().filter(|_| relation.filter.is_some()) else {
            return Ok(());
        };
        match self.shows_all(relation, &relation.row_id, &[id]).await? {
            true => Err(Refusal::Duplicate.into()),
            false => Ok(()),
        }
    }

    /// After the write, when defaults and triggers have had their say.
    pub(super) async fn check_written(
        &mut self,
        relation: &'a Arc<Relation>,
        ids: &[Row],
        changed: Option<&[Arc<Field>]>,
    ) -> Result<()> {
        for link in self.guarded(relation) {
            if changed.is_some_and(|changed| !overlap(changed, &link.own)) {
                continue;
            }
            let stored = self.stored_values(relation, ids, &link.own).await?;
            if stored.len() != ids.len() {
                return Err(Refusal::Reference.into());
            }
            self.check_references(link, stored).await?;
        }
        if relation.filter.is_none() || self.shows_all(relation, &relation.row_id, ids).await? {
            return Ok(());
        }
        Err(outside_filter(self.job.filters.of(relation)))
    }

    /// These columns of the rows that have these ids, whether or not the row filter shows them.
    pub(super) async fn stored_values(
        &mut self,
        relation: &Arc<Relation>,
        ids: &[Row],
        columns: &[Arc<Field>],
    ) -> Result<Vec<Row>> {
        let rows = Rows::new(relation, Predicate::TRUE);
        let unfiltered = Select { is_unfiltered: true, ..select(&rows, ids.len() as u64) };
        let found = self.by_keys((&relation.row_id, ids), u64::MAX, |sql, keys| {
            sql.select(Select { keys: Some(keys), ..unfiltered }, columns)
        });
        Ok(found.await?.into_iter().map(|(_, row)| row).collect())
    }

    /// Follows what the engine will do to referring rows, and refuses what the agent could not do itself.
    pub(super) async fn check_cascades(
        &mut self,
        relation: &'a Arc<Relation>,
        ids: &[Row],
        changed: Changed,
    ) -> Result<()> {
        // By table and by the key that changes, which a deleted row has none of.
        let mut seen: HashSet<(usize, Option<&str>, Row)> = HashSet::new();
        if changed.is_none() {
            seen.extend(ids.iter().map(|id| (relation.id, None, id.clone())));
        }
        let mut work = vec![(relation, ids.to_vec(), changed)];
        while let Some((parent, ids, changed)) = work.pop() {
            for link in parent.links.iter().filter(|link| link.is_to_many()) {
                let deletes = match (&changed, link.on_delete, link.on_update) {
                    (None, KeyAction::Refuse, _) | (Some(_), _, KeyAction::Refuse) => continue,
                    (Some(changed), ..) if !overlap(changed, &link.own) => continue,
                    (changed, on_delete, _) => changed.is_none() && on_delete == KeyAction::Cascade,
                };
                let child = self.job.model.relation(link.target)?;
                let table = self.job.model.catalog.tables.get(child.id);
                if !ids.is_empty() && table.is_some_and(|it| it.has_row_security) {
                    let message =
                        "this could cascade to rows that the database's row security hides";
                    return Err(Error::new(ErrorKind::Denied, message));
                }
                let mut reached = self.referrers((parent, link, child), &ids, deletes).await?;
                let key = (!deletes).then_some(link.name.as_str());
                reached.retain(|id| seen.insert((child.id, key, id.clone())));
                self.budget.spend_changes(reached.len())?;
                if !reached.is_empty() {
                    work.push((child, reached, (!deletes).then(|| link.theirs.clone())));
                }
            }
        }
        Ok(())
    }

    /// The ids of the rows that refer to these, if the agent may delete them all, or change their key.
    async fn referrers(
        &mut self,
        path: (&Relation, &Link, &Relation),
        ids: &[Row],
        deletes: bool,
    ) -> Result<Vec<Row>> {
        let (parent, link, child) = path;
        let filter = self.job.filters.of(child);
        let is_free =
            |it: &Arc<Field>| !it.is_hidden && !filter.is_some_and(|filter| filter.reads(it));
        let is_granted = match deletes {
            true => child.may(Right::Delete),
            false => child.may(Right::Update) && link.theirs.iter().all(is_free),
        };
        let mut found = Vec::new();
        for batch in self.batches(parent, ids) {
            let keys = Keys { columns: &parent.row_id, values: &batch };
            let statement = self.sql().referrers(path, keys, self.budget.change_cap());
            for row in self.transaction.query(statement).await? {
                match row.split_first() {
                    Some((shown, id)) if is_granted && shown.as_int() == Some(1) => {
                        found.push(id.to_vec())
                    }
                    _ => {
                        let message =
                            "through a foreign key, this would cascade to rows beyond the grant";
                        return Err(Error::new(ErrorKind::Denied, message));
                    }
                }
            }
        }
        Ok(found)
    }

    /// The foreign keys that could point at a hidden row.
    fn guarded(&self, relation: &'a Relation) -> Vec<&'a Link> {
        let is_filtered = |id| self.job.model.relation(id).is_ok_and(|it| it.filter.is_some());
        let links = relation.links.iter().map(Arc::as_ref);
        links.filter(|link| !link.is_to_many() && is_filtered(link.target)).collect()
    }

    async fn check_references(&mut self, link: &Link, keys: Vec<Row>) -> Result<()> {
        let keys: IndexSet<_> =
            keys.into_iter().filter(|key| !key.iter().any(Datum::is_null)).collect();
        let (target, keys) = (self.job.model.relation(link.target)?, Vec::from_iter(keys));
        match self.shows_all(target, &link.theirs, &keys).await? {
            true => Ok(()),
            false => Err(Refusal::Reference.into()),
        }
    }

    /// Whether the row filter shows a row for each key.
    async fn shows_all(
        &mut self,
        relation: &Arc<Relation>,
        columns: &[Arc<Field>],
        keys: &[Row],
    ) -> Result<bool> {
        let (rows, cap) = (Rows::new(relation, Predicate::TRUE), keys.len() as u64);
        let found = self.by_keys((columns, keys), u64::MAX, |sql, keys| {
            sql.select(Select { keys: Some(keys), ..select(&rows, cap) }, &[])
        });
        let met: HashSet<_> = found.await?.into_iter().map(|(position, _)| position).collect();
        Ok(met.len() == keys.len())
    }
}

/// A filter that follows a foreign key fails for a hidden row, and the key itself for a missing
/// one. Both get these words, so that neither tells which it was.
pub(super) fn outside_filter(filter: Option<&Predicate>) -> Error {
    let message = match filter.is_some_and(Predicate::follows_links) {
        true => "a row would end up outside the row filter, or point at a row that does not exist",
        false => "a row would end up outside the row filter",
    };
    Error::new(ErrorKind::Denied, message)
}

fn overlap(some: &[Arc<Field>], others: &[Arc<Field>]) -> bool {
    some.iter().any(|field| others.contains(field))
}
