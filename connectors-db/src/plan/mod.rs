//! From a document that has passed the gate to a typed plan, which no dialect has to check.

mod predicate;
mod read;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;

use connectors_core::{Caller, Digest, Error, ErrorKind, Result};
use connectors_graphql::executor::{self as graphql, Input};
use serde::Serialize;

pub(crate) use predicate::{Predicate, Test, row_filter};
pub(crate) use read::{Aggregate, Function, Member, Order, Read, Rows, Shape, SortKey, Summary};
pub(crate) use write::{Assignments, Change, Reply, Write};

use crate::datum::Datum;
use crate::model::{Field, Model, Relation};
use crate::{Right, RowLimits};

/// All that a document does. An approval covers every part of it.
#[derive(Debug, Serialize)]
pub(crate) struct Job {
    #[serde(skip)]
    pub(crate) model: Arc<Model>,
    digest: Digest,
    pub(crate) filters: Filters,
    pub(crate) tasks: Selection<Task>,
}

#[derive(Debug, Serialize)]
pub(crate) enum Task {
    Read(Read),
    Write(Write),
}

/// The fields of an object, by the keys that they get in the result.
pub(crate) type Selection<T> = Vec<(String, Selected<T>)>;

#[derive(Debug, Serialize)]
pub(crate) enum Selected<T> {
    TypeName(String),
    Other(T),
}

/// The row filters of the tables that a job can touch, with the caller's values in them.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Filters(BTreeMap<usize, Predicate>);

impl Filters {
    /// A filter that was not resolved hides every row.
    pub(crate) fn of(&self, relation: &Relation) -> Option<&Predicate> {
        static NOTHING: Predicate = Predicate::FALSE;
        relation.filter.as_ref().map(|_| self.0.get(&relation.id).unwrap_or(&NOTHING))
    }
}

impl Job {
    pub(crate) fn new(
        model: Arc<Model>,
        caller: &Caller,
        fields: &[graphql::Field],
    ) -> Result<Self> {
        let mut planner = Planner { model: &model, caller, filters: Filters::default() };
        let tasks = selection(fields, |field| {
            let task = planner.task(field);
            task.map_err(|error| error.map_message(|fault| format!("{}: {fault}", field.key)))
        })?;
        let mut job = Self { digest: model.digest, filters: planner.filters, model, tasks };
        if job.writes() {
            // Keys and cascades lead to other tables. One whose filter lacks a value stays shut.
            let resolved =
                |it: &Arc<Relation>| Some((it.id, row_filter(&job.model, it, Some(caller)).ok()??));
            job.filters.0.extend(job.model.relations().filter_map(resolved));
        }
        Ok(job)
    }

    pub(crate) fn writes(&self) -> bool {
        chosen(&self.tasks).any(|task| matches!(task, Task::Write(_)))
    }

    /// Whether one statement does it all, so that it needs no snapshot.
    pub(crate) fn is_one_read(&self) -> bool {
        let mut tasks = chosen(&self.tasks);
        matches!((tasks.next(), tasks.next()), (Some(Task::Read(read)), None) if read.is_one_statement())
    }
}

struct Planner<'a> {
    model: &'a Model,
    caller: &'a Caller,
    filters: Filters,
}

impl Planner<'_> {
    fn task(&mut self, field: &graphql::Field) -> Result<Task> {
        let root = self.model.roots.get(&format!("{}.{}", field.parent, field.name));
        let root = root.ok_or_else(|| invalid("there is no such field"))?;
        self.enter(&root.relation)?;
        match root.verb.right() {
            Right::Read => self.read_root(root, field).map(Task::Read),
            _ => self.write(root, field).map(Task::Write),
        }
    }

    fn limits(&self) -> RowLimits {
        self.model.limits
    }

    /// Resolves a table's row filter, and refuses the call if the caller lacks a value for it.
    fn enter(&mut self, relation: &Relation) -> Result<()> {
        if !self.filters.0.contains_key(&relation.id) {
            let filter = row_filter(self.model, relation, Some(self.caller))?;
            self.filters.0.extend(filter.map(|filter| (relation.id, filter)));
        }
        Ok(())
    }

    fn wanted(
        &mut self,
        relation: &Relation,
        input: &Input,
        may_be_empty: bool,
    ) -> Result<Predicate> {
        let predicate = predicate::wanted(self.model, relation, input, may_be_empty)?;
        self.enter_all(&predicate).map(|()| predicate)
    }

    fn enter_all(&mut self, predicate: &Predicate) -> Result<()> {
        match predicate {
            Predicate::All(parts) | Predicate::Any(parts) => {
                parts.iter().try_for_each(|part| self.enter_all(part))
            }
            Predicate::Not(inner) => self.enter_all(inner),
            Predicate::Exists(_, target, inner) => self.enter(target).and(self.enter_all(inner)),
            Predicate::Test(..) => Ok(()),
        }
    }
}

/// The fields of a selection, other than `__typename`.
pub(crate) fn chosen<T>(selection: &Selection<T>) -> impl Iterator<Item = &T> {
    selection.iter().filter_map(|(_, selected)| match selected {
        Selected::TypeName(_) => None,
        Selected::Other(other) => Some(other),
    })
}

fn selection<T>(
    fields: &[graphql::Field],
    mut plan: impl FnMut(&graphql::Field) -> Result<T>,
) -> Result<Selection<T>> {
    let each = fields.iter().map(|field| {
        let selected = match field.name.as_str() {
            "__typename" => Selected::TypeName(field.parent.to_string()),
            _ => Selected::Other(plan(field)?),
        };
        Ok((field.key.to_string(), selected))
    });
    each.collect()
}

/// An argument whose absence changes nothing about which rows are meant.
fn optional<'a>(field: &'a graphql::Field, name: &str) -> Option<&'a Input> {
    field.arguments.get(name).filter(|input| !matches!(input, Input::Null | Input::Missing(_)))
}

/// Part of a condition. Leaving it out for want of a value would widen the condition.
fn given<'a>(place: &str, input: &'a Input) -> Result<&'a Input> {
    match input {
        Input::Missing(variable) => {
            Err(invalid(format!("`{place}` needs the variable ${variable}, which was not given")))
        }
        Input::Null => Err(invalid(format!("`{place}` is null; to find nulls, use `_is_null`"))),
        _ => Ok(input),
    }
}

fn value(field: &Field, input: &Input) -> Result<Datum> {
    let parsed = Datum::parse(&field.column.ty, input);
    parsed.map_err(|expected| invalid(format!("`{}` takes {expected}", field.name)))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArguments, message)
}
