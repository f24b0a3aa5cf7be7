//! Reading: one statement for each level, whatever the number of rows above it.

use std::sync::Arc;

use connectors_core::Result;
use futures_util::future::BoxFuture;
use indexmap::IndexMap;
use serde_json::Value;

use super::aggregate::measured;
use super::{Runner, select};
use crate::datum::{Datum, Row};
use crate::json::{Json, List, Writer};
use crate::model::{Field, Link};
use crate::plan::{Member, Read, Rows, Selected, Shape, Summary, chosen};
use crate::sql::{Keys, Select, Sql, Statement};

/// The distinct keys of the level above.
#[derive(Clone, Copy)]
pub(super) struct Parents<'a> {
    pub(super) columns: &'a [Arc<Field>],
    pub(super) keys: &'a [Row],
    /// How often each key's rows will stand in the result.
    pub(super) weights: &'a [usize],
}

impl Parents<'_> {
    /// The root has one parent.
    pub(super) fn count(parents: Option<Self>) -> usize {
        parents.map_or(1, |parents| parents.keys.len())
    }

    pub(super) fn weight(parents: Option<Self>, at: usize) -> usize {
        parents.and_then(|parents| parents.weights.get(at).copied()).unwrap_or(1)
    }
}

/// A related field's values, and which of them each row gets.
struct Related {
    /// Each with the number of rows that have yet to take it.
    values: Vec<(Json, usize)>,
    places: std::vec::IntoIter<Option<usize>>,
    otherwise: Json,
}

impl<'a> Runner<'a> {
    /// One value for each parent, or just one at the root.
    pub(super) fn read<'b>(
        &'b mut self,
        read: &'a Read,
        parents: Option<Parents<'b>>,
    ) -> BoxFuture<'b, Result<Vec<Json>>> {
        Box::pin(async move {
            let (rows, shape, finish): (_, _, fn(List) -> Json) = match read {
                Read::List(rows, shape) => (rows, shape, List::into_array),
                Read::One(rows, shape) => (rows, shape, List::into_first),
                Read::Summary(rows, parts) => return self.summaries(rows, parts, parents).await,
            };
            Ok(self.objects(rows, shape, parents).await?.into_iter().map(finish).collect())
        })
    }

    /// The rows of each parent, in their shape.
    pub(super) async fn objects(
        &mut self,
        rows: &Rows,
        shape: &'a Shape,
        parents: Option<Parents<'_>>,
    ) -> Result<Vec<List>> {
        let (mut columns, mut link_columns) = (Vec::new(), Vec::new());
        for member in chosen(shape) {
            match member {
                Member::Column(field) => columns.push(Arc::clone(field)),
                Member::Related(link, _) => link_columns.extend(link.own.iter().cloned()),
            }
        }
        let mut start = columns.len();
        columns.append(&mut link_columns);

        let groups = Parents::count(parents);
        let cap = self.budget.read_cap(groups);
        let statement = |sql: Sql<'_>, keys: Option<Keys<'_>>| {
            sql.select(Select { keys, ..select(rows, cap) }, &columns)
        };
        let mut found = self.fetch(parents, cap, statement).await?;
        self.cut(rows, groups, &mut found);

        let weight = |group: usize| Parents::weight(parents, group);
        let keys: usize = shape.iter().map(|(key, _)| key.len() + 4).sum();
        for (group, row) in &found {
            let bytes = keys + row.iter().map(Datum::size).sum::<usize>();
            self.budget.spend_row(weight(*group), bytes)?;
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

        let mut lists = vec![List::default(); groups];
        for (group, row) in found {
            let Some(list) = lists.get_mut(group) else { continue };
            let (mut cells, mut related) = (row.into_iter(), related.iter_mut());
            let member = |out: &mut Writer, member: &Member| match member {
                Member::Column(it) => cells.next().unwrap_or_default().write(&it.column.ty, out),
                Member::Related(..) => {
                    out.json(related.next().map(Related::next).unwrap_or_default())
                }
            };
            list.push(|out| out.selection(shape, member));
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
        let otherwise = Json::new(|out| of_no_rows(out, read));
        Ok(Related { values, places: places.into_iter(), otherwise })
    }

    pub(super) async fn fetch(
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
}

impl Related {
    /// The next row's value. The last row to need one takes it without a copy.
    fn next(&mut self) -> Json {
        let Some((value, uses)) =
            self.places.next().flatten().and_then(|at| self.values.get_mut(at))
        else {
            return self.otherwise.clone();
        };
        *uses -= 1;
        if *uses == 0 { std::mem::take(value) } else { value.clone() }
    }
}

/// What a related field is for a row whose key is null.
fn of_no_rows(out: &mut Writer, read: &Read) -> Value {
    match read {
        Read::One(..) => out.value(Value::Null),
        Read::List(..) => out.value(Value::Array(Vec::new())),
        Read::Summary(_, parts) => out.selection(parts, |out, part| match part {
            Summary::Nodes(read) => of_no_rows(out, read),
            Summary::Aggregates(aggregates) => measured(out, aggregates, Row::new()),
        }),
    }
}
