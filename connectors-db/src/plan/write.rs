//! Planning mutations.

use std::sync::Arc;

use connectors_core::{Error, ErrorKind, Result};
use connectors_graphql::executor::{self as graphql, Input};
use serde::Serialize;

use super::read::entries;
use super::{Planner, Predicate, Selection, Shape, given, invalid, optional, predicate, selection};
use crate::Right;
use crate::datum::Datum;
use crate::model::{Field, Relation, Root, Verb};

#[derive(Debug, Serialize)]
pub(crate) struct Write {
    pub(crate) relation: Arc<Relation>,
    pub(crate) change: Change,
    pub(crate) reply: Reply,
}

#[derive(Debug, Serialize)]
pub(crate) enum Change {
    Insert(Vec<Assignments>),
    Update { wanted: Predicate, set: Assignments, add: Assignments },
    Delete(Predicate),
}

pub(crate) type Assignments = Vec<(Arc<Field>, Datum)>;

#[derive(Debug, Serialize)]
pub(crate) enum Reply {
    Row(Shape),
    /// `returning` with its shape, or `affected_rows`.
    Counted(Selection<Option<Shape>>),
}

impl Planner<'_> {
    pub(super) fn write(&mut self, root: &Root, field: &graphql::Field) -> Result<Write> {
        let Root { relation, verb, .. } = root;
        let change = match verb.right() {
            Right::Insert => Change::Insert(self.new_rows(relation, field)?),
            Right::Update => self.update(root, field)?,
            _ => Change::Delete(self.targets(root, field)?),
        };
        let reply = match verb.is_single() {
            true => Reply::Row(self.shape(relation, field)?),
            false => Reply::Counted(selection(&field.fields, |part| {
                (part.name == "returning").then(|| self.shape(relation, part)).transpose()
            })?),
        };
        Ok(Write { relation: Arc::clone(relation), change, reply })
    }

    fn targets(&mut self, root: &Root, field: &graphql::Field) -> Result<Predicate> {
        let argument = |name| field.arguments.get(name).unwrap_or(&Input::Null);
        match root.verb {
            Verb::DeleteOne => predicate::by_key(&root.relation, |name| field.arguments.get(name)),
            Verb::UpdateOne => predicate::by_key(&root.relation, |name| {
                entries(argument("pk_columns")).find(|(key, _)| *key == name).map(|(_, it)| it)
            }),
            _ => self.wanted(&root.relation, argument("where"), false),
        }
    }

    fn new_rows(&self, relation: &Relation, field: &graphql::Field) -> Result<Vec<Assignments>> {
        let objects = match optional(field, "objects").or_else(|| optional(field, "object")) {
            Some(Input::List(objects)) => objects.as_slice(),
            object => object.map(std::slice::from_ref).unwrap_or_default(),
        };
        if objects.len() > self.limits().max_affected as usize {
            return Err(self.limits().too_many_changed());
        }
        let pinned = self.pinned(relation);
        let row = |object| {
            let mut row = assignments(relation, Some(given("objects", object)?))?;
            refuse_move(&pinned, &row)?;
            for (field, value) in pinned.iter().filter(|(field, _)| !field.column.is_generated) {
                if !row.iter().any(|(it, _)| it == *field) {
                    row.push((Arc::clone(field), (*value).clone()));
                }
            }
            // Rows that name the same columns can then share a statement.
            row.sort_by(|(one, _), (other, _)| one.name.cmp(&other.name));
            Ok(row)
        };
        objects.iter().map(row).collect()
    }

    fn update(&mut self, root: &Root, field: &graphql::Field) -> Result<Change> {
        let wanted = self.targets(root, field)?;
        let set = assignments(&root.relation, optional(field, "_set"))?;
        let add = assignments(&root.relation, optional(field, "_inc"))?;
        let pinned = self.pinned(&root.relation);
        refuse_move(&pinned, &set)?;
        for (field, amount) in &add {
            if amount.is_null() || set.iter().any(|(it, _)| it == field) {
                let name = &field.name;
                return Err(invalid(format!("`{name}` needs a number in `_inc`, and no `_set`")));
            }
            if pinned.iter().any(|(it, _)| *it == field) {
                return Err(outside(field));
            }
        }
        match set.is_empty() && add.is_empty() {
            true => Err(invalid("nothing would change; give `_set` or `_inc` a column")),
            false => Ok(Change::Update { wanted, set, add }),
        }
    }

    fn pinned(&self, relation: &Relation) -> Vec<(&Arc<Field>, &Datum)> {
        self.filters.of(relation).map(Predicate::pinned).unwrap_or_default()
    }
}

/// A variable that was not given leaves its column alone, as GraphQL has it.
fn assignments(relation: &Relation, input: Option<&Input>) -> Result<Assignments> {
    let entries = input.into_iter().flat_map(entries);
    let each =
        entries.filter(|(_, input)| !matches!(input, Input::Missing(_))).map(|(name, input)| {
            let field = relation.field(name)?;
            Ok((Arc::clone(field), super::value(field, input)?))
        });
    each.collect()
}

/// The check after the write would refuse it too, but a unique key could first tell what is there.
fn refuse_move(pinned: &[(&Arc<Field>, &Datum)], assigned: &Assignments) -> Result<()> {
    let moved = assigned
        .iter()
        .find(|(field, value)| pinned.iter().any(|(it, pin)| *it == field && *pin != value));
    moved.map_or(Ok(()), |(field, _)| Err(outside(field)))
}

fn outside(field: &Field) -> Error {
    let message = format!("the row filter fixes `{}`; leave it out", field.name);
    Error::new(ErrorKind::Denied, message)
}
