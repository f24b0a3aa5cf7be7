//! Running a job in one transaction, and building its response.

mod aggregate;
mod budget;
mod checks;
mod read;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use connectors_core::{Context, Error, Result};
use indexmap::IndexSet;
use serde_json::Value;

use self::budget::Budget;
use crate::datum::Row;
use crate::engine::{Engine, Mode, Transaction};
use crate::json::Json;
use crate::model::Field;
use crate::plan::{Job, Rows, Selected, Task};
use crate::sql::{Dialect, Keys, Select, Sql, Statement};

/// The GraphQL response.
pub(crate) async fn run(engine: &dyn Engine, cx: &Context, job: &Job) -> Result<Json> {
    let mode = match (job.writes(), job.is_one_read()) {
        (true, _) => Mode::Write,
        (false, true) => Mode::OneRead,
        (false, false) => Mode::Snapshot,
    };
    let transaction = engine.begin(cx, mode).await.map_err(Error::before_running)?;
    let mut runner = Runner {
        dialect: transaction.dialect(),
        transaction,
        job,
        budget: Budget::new(job.model.limits, cx.limits().max_message_bytes),
        path: Vec::new(),
        cuts: IndexSet::new(),
    };
    // Dropping the transaction rolls it back.
    let data = runner.tasks().await.map_err(|error| match mode {
        Mode::Write => {
            error.map_message(|cause| format!("{cause}. Nothing was changed")).before_running()
        }
        _ => error,
    })?;
    runner.transaction.commit().await?;
    Ok(response(data, runner.cuts))
}

fn response(data: Json, cuts: IndexSet<(String, u32)>) -> Json {
    let entry = |key: &str, value: Value| (key.to_owned(), value);
    let note = |(path, limit): (String, u32)| {
        let message = format!("only the first {limit} rows are given; use `offset` for more");
        [entry("path", path.into()), entry("limit", limit.into()), entry("message", message.into())]
    };
    let extensions = (!cuts.is_empty()).then(|| {
        Json::new(|out| {
            out.object([("cut".to_owned(), cuts)], |out, cuts| {
                out.array(cuts, |out, cut| out.object(note(cut), |out, value| out.value(value)))
            })
        })
    });
    let parts = [("data", Some(data)), ("extensions", extensions)].into_iter();
    let parts = parts.filter_map(|(key, part)| Some((key.to_owned(), part?)));
    Json::new(|out| out.object(parts, |out, part| out.json(part)))
}

struct Runner<'a> {
    transaction: Box<dyn Transaction>,
    dialect: &'static dyn Dialect,
    job: &'a Job,
    budget: Budget,
    /// The keys that lead to what is being read.
    path: Vec<&'a str>,
    /// The lists that a limit of ours has cut, with that limit.
    cuts: IndexSet<(String, u32)>,
}

impl<'a> Runner<'a> {
    async fn tasks(&mut self) -> Result<Json> {
        let mut values = Vec::new();
        for (key, task) in &self.job.tasks {
            self.path = vec![key];
            let value = match task {
                Selected::TypeName(_) => continue,
                Selected::Other(Task::Write(write)) => Box::pin(self.write(write)).await,
                Selected::Other(Task::Read(read)) => {
                    self.read(read, None).await.map(|mut values| values.pop().unwrap_or_default())
                }
            };
            values.push(value.map_err(|it| it.map_message(|cause| format!("{key}: {cause}")))?);
        }
        Ok(Json::of(&self.job.tasks, values))
    }

    fn sql(&self) -> Sql<'a> {
        Sql::new(self.dialect, &self.job.filters)
    }

    /// How many keys go into one statement. The engine tries them in turn unless they are integers.
    fn batch_size(&self, keys: Keys<'_>) -> usize {
        let size = self.dialect.batch_size();
        if keys.are_integers() { size } else { (size / 4 / keys.columns.len().max(1)).max(1) }
    }

    /// The rows that fit each key, with that key's position. Stops once it has `cap` rows.
    async fn by_keys(
        &mut self,
        (columns, keys): (&[Arc<Field>], &[Row]),
        cap: u64,
        statement: impl Fn(Sql<'a>, Keys<'_>) -> Statement,
    ) -> Result<Vec<(usize, Row)>> {
        let mut found = Vec::new();
        let all: Vec<_> = keys.iter().collect();
        let size = self.batch_size(Keys { columns, values: &all });
        let numbered: Vec<_> = all.into_iter().enumerate().collect();
        for batch in numbered.chunks(size) {
            let mut waiting = batch.to_vec();
            while !waiting.is_empty() && (found.len() as u64) < cap {
                let values: Vec<_> = waiting.iter().map(|(_, key)| *key).collect();
                let keys = Keys { columns, values: &values };
                let are_integers = keys.are_integers();
                let mark = |(at, (position, key)): (usize, &(usize, &Row))| match are_integers {
                    true => (key.first().and_then(|it| it.as_int()), (*position, false)),
                    false => (i64::try_from(at).ok(), (*position, false)),
                };
                let mut marks: HashMap<_, _> = waiting.iter().enumerate().map(mark).collect();
                let rows = self.transaction.query(statement(self.sql(), keys)).await?;
                for mut row in rows {
                    if let Some((position, is_met)) =
                        marks.get_mut(&row.pop().and_then(|it| it.as_int()))
                    {
                        found.push((*position, row));
                        *is_met = true;
                    }
                }
                // A row is given under the first key that it fits, so equal keys take another turn.
                let before = waiting.len();
                let mut at = 0..;
                waiting.retain(|_| marks.get(&at.next()).is_some_and(|(_, is_met)| !is_met));
                if are_integers || waiting.len() == before {
                    break;
                }
            }
        }
        Ok(found)
    }
}

fn select(rows: &Rows, cap: u64) -> Select<'_> {
    Select { rows, keys: None, cap, locks: false, is_unfiltered: false }
}
