//! Counts, sums and the like: one statement for each level.

use connectors_core::Result;
use serde_json::Value;

use super::read::Parents;
use super::{Runner, select};
use crate::Type;
use crate::datum::{Datum, Row};
use crate::json::{Json, Writer};
use crate::plan::{Aggregate, Rows, Selected, Selection, Summary, chosen};
use crate::sql::{Keys, Measure, Select, Sql};

impl<'a> Runner<'a> {
    /// One summary for each parent.
    pub(super) async fn summaries(
        &mut self,
        rows: &Rows,
        parts: &'a Selection<Summary>,
        parents: Option<Parents<'_>>,
    ) -> Result<Vec<Json>> {
        let mut columns = Vec::new();
        for (key, part) in parts {
            let Selected::Other(part) = part else { continue };
            self.path.push(key);
            let column = match part {
                Summary::Nodes(read) => self.read(read, parents).await?,
                Summary::Aggregates(it) => self.aggregates(rows, it, parents).await?,
            };
            columns.push(column.into_iter());
            self.path.pop();
        }
        let summary = |_| Json::of(parts, columns.iter_mut().filter_map(Iterator::next));
        Ok((0..Parents::count(parents)).map(summary).collect())
    }

    async fn aggregates(
        &mut self,
        rows: &Rows,
        aggregates: &Selection<Aggregate>,
        parents: Option<Parents<'_>>,
    ) -> Result<Vec<Json>> {
        let measures = measures(aggregates);
        let statement = |sql: Sql<'_>, keys: Option<Keys<'_>>| {
            sql.measure(Select { keys, ..select(rows, 0) }, &measures)
        };
        let mut found = vec![Row::new(); Parents::count(parents)];
        for (group, row) in self.fetch(parents, u64::MAX, statement).await? {
            if let Some(place) = found.get_mut(group) {
                *place = row;
            }
        }
        for (group, row) in found.iter().enumerate() {
            let bytes = row.iter().map(Datum::size).sum::<usize>().max(16 * measures.len());
            self.budget.spend_bytes(Parents::weight(parents, group), bytes)?;
        }
        Ok(found.into_iter().map(|row| Json::new(|out| measured(out, aggregates, row))).collect())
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
pub(super) fn measured(out: &mut Writer, aggregates: &Selection<Aggregate>, row: Row) -> Value {
    let mut cells = row.into_iter();
    out.selection(aggregates, |out, aggregate| match aggregate {
        Aggregate::Count { .. } => cells.next().unwrap_or(Datum::Int(0)).write(&Type::BigInt, out),
        Aggregate::Each(function, fields) => out.selection(fields, |out, field| {
            let ty = function.gives(&field.column.ty);
            let cell = match (cells.next().unwrap_or_default(), &ty) {
                // SQLite adds decimals as doubles, whose digits past the 15th are noise.
                (Datum::Float(sum), Type::Decimal { .. }) if function.adds() => {
                    Datum::Float(format!("{sum:.14e}").parse().unwrap_or(sum))
                }
                (cell, _) => cell,
            };
            cell.write(&ty, out)
        }),
    })
}
