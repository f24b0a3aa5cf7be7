//! Reading: one statement for each level, whatever the number of rows above it.

use std::sync::Arc;

use connectors_core::{Limits, Result};
use futures_util::future::BoxFuture;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{Runner, select};
use crate::Type;
use crate::datum::{Datum, Row};
use crate::model::{Field, Link};
use crate::plan::{Aggregate, Member, Read, Rows, Selected, Selection, Shape, Summary, chosen};
use crate::sql::{Keys, Measure, Select, Sql, Statement};

/// The distinct keys of the level above.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a> {
    pub(super) columns: &'a [Arc<Field>],
    pub(super) keys: &'a [Row],
    /// How often each key's rows will stand in the result.
    pub(super) weights: &'a [usize],
}

/// A related field's values, and which of them each row gets.
struct Related {
    /// Each with the number of rows that have yet to take it.
    values: Vec<(Value, usize)>,
    places: std::vec::IntoIter<Option<usize>>,
    otherwise: Value,
}

impl<'a> Runner<'a> {
    /// One value for each parent, or just one at the root.
    pub(super) fn read<'b>(
        &'b mut self,
        read: &'a Read,
        parents: Option<Parents<'b>>,
    ) -> BoxFuture<'b, Result<Vec<Value>>> {
        Box::pin(async move {
            Ok(match read {
                Read::List(rows, shape) => self
                    .objects(rows, shape, parents)
                    .await?
                    .into_iter()
                    .map(Value::Array)
                    .collect(),
                Read::One(rows, shape) => {
                    let lists = self.objects(rows, shape, parents).await?.into_iter();
                    lists.map(|list| list.into_iter().next().unwrap_or_default()).collect()
                }
                Read::Summary(rows, parts) => self.summaries(rows, parts, parents).await?,
            })
        })
    }

    /// The rows of each parent, in their shape.
    pub(super) async fn objects(
        &mut self,
        rows: &Rows,
        shape: &'a Shape,
        parents: Option<Parents<'_>>,
    ) -> Result<Vec<Vec<Value>>> {
        let (mut columns, mut link_columns) = (Vec::new(), Vec::new());
        for member in chosen(shape) {
            match member {
                Member::Column(field) => columns.push(Arc::clone(field)),
                Member::Related(link, _) => link_columns.extend(link.own.iter().cloned()),
            }
        }
        let mut start = columns.len();
        columns.append(&mut link_columns);

        let groups = parents.map_or(1, |parents| parents.keys.len());
        // Each list may bring one row too many, so a statement that reaches this is past the limit.
        let cap = (self.job.model.limits.max_total as usize + groups + 1 - self.read.rows) as u64;
        let statement = |sql: Sql<'_>, keys: Option<Keys<'_>>| {
            sql.select(Select { keys, ..select(rows, cap) }, &columns)
        };
        let mut found = self.fetch(parents, cap, statement).await?;
        self.cut(rows, groups, &mut found);

        let weight =
            |group: usize| parents.and_then(|it| it.weights.get(group).copied()).unwrap_or(1);
        let keys: usize = shape.iter().map(|(key, _)| key.len() + 4).sum();
        for (group, row) in &found {
            self.spend(weight(*group), keys + row.iter().map(Datum::size).sum::<usize>())?;
        }

        let mut related = Vec::new();
        for (key, member) in shape {
            let Selected::Other(Member::Related(link, read)) = member else { continue };
            let range = start..start + link.own.len();
            start = range.end;
            let keys = found
                .iter()
                .map(|(group, row)| (row.get(range.clone()).unwrap_or_default(), weight(*group)));
            self.path.push(key);
            related.push(self.related(link, read, keys.collect()).await?);
            self.path.pop();
        }

        let mut lists = vec![Vec::new(); groups];
        for (group, row) in found {
            let (mut cells, mut related) = (row.into_iter(), related.iter_mut());
            let object = object(shape, |member| match member {
                Member::Column(field) => {
                    cells.next().unwrap_or_default().into_json(&field.column.ty)
                }
                Member::Related(..) => related.next().map(Related::next).unwrap_or_default(),
            });
            if let Some(list) = lists.get_mut(group) {
                list.push(object);
            }
        }
        Ok(lists)
    }

    /// `keys` has each row's key and weight.
    async fn related(
        &mut self,
        link: &Link,
        read: &'a Read,
        keys: Vec<(&[Datum], usize)>,
    ) -> Result<Related> {
        let mut distinct = IndexMap::<_, (usize, usize)>::new();
        let place = |(key, weight): (&'_ [Datum], usize)| {
            (!key.iter().any(Datum::is_null)).then(|| {
                let entry = distinct.entry(key.to_vec());
                let place = entry.index();
                let (total, uses) = entry.or_default();
                (*total, *uses) = (*total + weight, *uses + 1);
                place
            })
        };
        let places: Vec<_> = keys.into_iter().map(place).collect();
        let (keys, (weights, uses)): (Vec<_>, (Vec<_>, Vec<_>)) = distinct.into_iter().unzip();
        let parents = Parents { columns: &link.theirs, keys: &keys, weights: &weights };
        let values = self.read(read, Some(parents)).await?.into_iter().zip(uses).collect();
        Ok(Related { values, places: places.into_iter(), otherwise: of_no_rows(read) })
    }

    async fn summaries(
        &mut self,
        rows: &Rows,
        parts: &'a Selection<Summary>,
        parents: Option<Parents<'_>>,
    ) -> Result<Vec<Value>> {
        let groups = parents.map_or(1, |parents| parents.keys.len());
        let mut columns = Vec::new();
        for (key, part) in parts {
            self.path.push(key);
            columns.extend(match part {
                Selected::TypeName(_) => None,
                Selected::Other(Summary::Nodes(read)) => Some(self.read(read, parents).await?),
                Selected::Other(Summary::Aggregates(it)) => {
                    Some(self.aggregates(rows, it, parents).await?)
                }
            });
            self.path.pop();
        }
        let mut columns: Vec<_> = columns.into_iter().map(Vec::into_iter).collect();
        let summary = |_| {
            let mut columns = columns.iter_mut();
            object(parts, |_| columns.next().and_then(Iterator::next).unwrap_or_default())
        };
        Ok((0..groups).map(summary).collect())
    }

    async fn aggregates(
        &mut self,
        rows: &Rows,
        aggregates: &Selection<Aggregate>,
        parents: Option<Parents<'_>>,
    ) -> Result<Vec<Value>> {
        let measures = measures(aggregates);
        let statement = |sql: Sql<'_>, keys: Option<Keys<'_>>| {
            sql.measure(Select { keys, ..select(rows, 0) }, &measures)
        };
        let mut found = vec![Row::new(); parents.map_or(1, |parents| parents.keys.len())];
        for (group, row) in self.fetch(parents, u64::MAX, statement).await? {
            found.get_mut(group).map(|place| *place = row).unwrap_or_default();
        }
        for (row, weight) in found.iter().zip(parents.map_or(&[1][..], |parents| parents.weights)) {
            self.spend_bytes(
                *weight,
                row.iter().map(Datum::size).sum::<usize>().max(16 * measures.len()),
            )?;
        }
        Ok(found.into_iter().map(|row| measured(aggregates, row)).collect())
    }

    async fn fetch(
        &mut self,
        parents: Option<Parents<'_>>,
        cap: u64,
        statement: impl Fn(Sql<'a>, Option<Keys<'_>>) -> Statement,
    ) -> Result<Vec<(usize, Row)>> {
        let Some(Parents { columns, keys, .. }) = parents else {
            let rows = self.transaction.query(statement(self.sql(), None)).await?;
            return Ok(rows.into_iter().map(|row| (0, row)).collect());
        };
        self.by_keys((columns, keys), cap, |sql, keys| statement(sql, Some(keys))).await
    }

    /// Drops the row that each list has too many, and notes that there was one.
    fn cut(&mut self, rows: &Rows, groups: usize, found: &mut Vec<(usize, Row)>) {
        let Some(limit) = rows.limit.filter(|_| rows.is_imposed) else { return };
        let (mut counts, before) = (vec![0; groups], found.len());
        found.retain(|(group, _)| {
            counts.get_mut(*group).is_some_and(|count| {
                *count += 1;
                *count <= limit
            })
        });
        if found.len() < before {
            self.cuts.insert((self.path.join("."), limit));
        }
    }

    /// A row counts as often as it stands in the result, or shared rows could multiply without bound.
    fn spend(&mut self, weight: usize, bytes: usize) -> Result<()> {
        let limits = self.job.model.limits;
        self.read.rows += weight;
        if self.read.rows > limits.max_total as usize {
            return Err(limits.too_many_read());
        }
        self.spend_bytes(weight, bytes)
    }

    fn spend_bytes(&mut self, weight: usize, bytes: usize) -> Result<()> {
        let most = self.limits.max_message_bytes;
        self.read.bytes = self.read.bytes.saturating_add(weight.saturating_mul(bytes));
        match self.read.bytes > most {
            true => Err(Limits::exceeded("the result", "max_message_bytes", most)),
            false => Ok(()),
        }
    }
}

impl Related {
    /// The next row's value. The last row to need one takes it without a copy.
    fn next(&mut self) -> Value {
        let Some((value, uses)) =
            self.places.next().flatten().and_then(|at| self.values.get_mut(at))
        else {
            return self.otherwise.clone();
        };
        *uses -= 1;
        if *uses == 0 { value.take() } else { value.clone() }
    }
}

pub(super) fn object<T>(selection: &Selection<T>, mut value: impl FnMut(&T) -> Value) -> Value {
    let entries = selection.iter().map(|(key, selected)| match selected {
        Selected::TypeName(name) => (key.clone(), name.as_str().into()),
        Selected::Other(other) => (key.clone(), value(other)),
    });
    entries.collect::<Map<_, _>>().into()
}

/// What a related field is for a row whose key is null.
fn of_no_rows(read: &Read) -> Value {
    match read {
        Read::One(..) => Value::Null,
        Read::List(..) => Value::Array(Vec::new()),
        Read::Summary(_, parts) => object(parts, |part| match part {
            Summary::Nodes(read) => of_no_rows(read),
            Summary::Aggregates(aggregates) => measured(aggregates, Row::new()),
        }),
    }
}

fn measures(aggregates: &Selection<Aggregate>) -> Vec<Measure<'_>> {
    let each = chosen(aggregates).flat_map(|aggregate| match aggregate {
        Aggregate::Count { of, is_distinct } => {
            vec![Measure::Count { of: of.as_ref(), is_distinct: *is_distinct }]
        }
        Aggregate::Each(function, fields) => {
            chosen(fields).map(|it| Measure::Of(*function, it)).collect()
        }
    });
    each.collect()
}

/// `row` has a cell for each of the [`measures`], or none if there were no rows.
fn measured(aggregates: &Selection<Aggregate>, row: Row) -> Value {
    let mut cells = row.into_iter();
    object(aggregates, |aggregate| match aggregate {
        Aggregate::Count { .. } => cells.next().unwrap_or(Datum::Int(0)).into_json(&Type::BigInt),
        Aggregate::Each(function, fields) => object(fields, |field| {
            let ty = function.gives(&field.column.ty);
            match (cells.next().unwrap_or_default(), &ty) {
                // SQLite adds decimals as doubles, whose digits past the 15th are noise.
                (Datum::Float(sum), Type::Decimal { .. }) => {
                    Datum::Float(format!("{sum:.14e}").parse().unwrap_or(sum)).into_json(&ty)
                }
                (cell, _) => cell.into_json(&ty),
            }
        }),
    })
}
