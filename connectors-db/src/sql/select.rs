//! Selects.

use std::sync::Arc;

use super::{Keys, Source, Sql, Statement, list};
use crate::model::{Field, Link, Relation};
use crate::plan::{Function, Order, Predicate, Rows, SortKey};

/// With `keys`, the limit and the offset count for each key, and each row ends with its key's mark.
#[derive(Clone, Copy)]
pub(crate) struct Select<'a> {
    pub(crate) rows: &'a Rows,
    pub(crate) keys: Option<Keys<'a>>,
    /// The most rows in all.
    pub(crate) cap: u64,
    pub(crate) locks: bool,
    /// Leaves the row filter out. Only for checks whose rows never reach the agent.
    pub(crate) is_unfiltered: bool,
}

/// One number about many rows.
pub(crate) enum Measure<'a> {
    Count { of: Option<&'a Arc<Field>>, is_distinct: bool },
    Of(Function, &'a Arc<Field>),
}

impl Sql<'_> {
    pub(crate) fn select(mut self, select: Select<'_>, columns: &[Arc<Field>]) -> Statement {
        let source = self.source(&select.rows.relation);
        let selected =
            |it: &Arc<Field>| self.dialect.selected(&it.column.ty, self.column(&source, it));
        let outputs = columns.iter().map(selected).collect();
        // One more row tells whether a limit of ours has cut the list.
        let limit = select.rows.limit.map(|it| u64::from(it) + u64::from(select.rows.is_imposed));
        let mut text = self.rows(&source, select, outputs, limit, Some(select.cap));
        if select.locks {
            text += &self.dialect.lock(&source.alias);
        }
        self.finish(&text)
    }

    pub(crate) fn measure(mut self, select: Select<'_>, measures: &[Measure<'_>]) -> Statement {
        let (dialect, source) = (self.dialect, self.source(&select.rows.relation));
        let mut inputs = Vec::new();
        let mut input = |field: &Field| {
            inputs.push(self.column(&source, field));
            format!("c{}", inputs.len() - 1)
        };
        let output = |measure: &Measure<'_>| match *measure {
            Measure::Count { of: None, .. } => "count(*)".to_owned(),
            Measure::Count { of: Some(field), is_distinct: false } => {
                format!("count({})", input(field))
            }
            Measure::Count { of: Some(field), is_distinct: true } => {
                format!("count(DISTINCT {})", dialect.compared(&field.column, input(field)))
            }
            Measure::Of(function, field) => {
                let aggregate = dialect.aggregate(function, &field.column, input(field));
                dialect.selected(&function.gives(&field.column.ty), aggregate)
            }
        };
        let outputs = list(measures.iter().map(output).chain(["count(*)".to_owned()]));
        let rows = self.rows(&source, select, inputs, select.rows.limit.map(u64::from), None);
        self.finish(&match select.keys {
            Some(_) => format!("SELECT {outputs}, k FROM ({rows}) m GROUP BY k"),
            None => format!("SELECT {outputs} FROM ({rows}) m"),
        })
    }

    /// The rows that refer to these: whether the row filter shows each, then its row id. Hidden ones come first.
    pub(crate) fn referrers(
        mut self,
        (parent, link, child): (&Relation, &Link, &Relation),
        keys: Keys<'_>,
        cap: u64,
    ) -> Statement {
        let (parent, child) = (self.source(parent), self.source(child));
        let shown =
            format!("CASE WHEN {} THEN 1 ELSE 0 END", self.granted(&child, &Predicate::TRUE));
        let id = |it: &Arc<Field>| self.dialect.selected(&it.column.ty, self.column(&child, it));
        let outputs = list([shown].into_iter().chain(child.relation.row_id.iter().map(id)));
        let (chosen, _) = self.keyed(&parent, keys);
        // Locking takes the right to write, which the database's user may lack there.
        let is_written = child.relation.rights.iter().any(|right| *right != crate::Right::Read);
        let text = format!(
            "SELECT {outputs} FROM {} JOIN {} ON {} WHERE {chosen} ORDER BY 1{}{}",
            self.from(&parent),
            self.from(&child),
            self.joining(&parent, link, &child),
            self.dialect.page(cap, 0),
            if is_written { self.dialect.lock(&child.alias) } else { String::new() },
        );
        self.finish(&text)
    }

    /// The outputs as `c0`, `c1`… and the key's mark as `k`. Without a `cap`, their order does not matter.
    fn rows(
        &mut self,
        source: &Source<'_>,
        Select { rows, keys, is_unfiltered, .. }: Select<'_>,
        mut outputs: Vec<String>,
        limit: Option<u64>,
        cap: Option<u64>,
    ) -> String {
        if outputs.is_empty() {
            outputs.push("1".to_owned());
        }
        let mut names: Vec<_> = (0..outputs.len()).map(|at| format!("c{at}")).collect();
        let mut conditions =
            Vec::from_iter((!is_unfiltered).then(|| self.granted(source, &rows.wanted)));
        let mark = keys.map(|keys| {
            let (condition, mark) = self.keyed(source, keys);
            conditions.push(condition);
            outputs.push(mark.clone());
            names.push("k".to_owned());
            mark
        });
        let outputs = list(outputs.iter().zip(&names).map(|(it, name)| format!("{it} AS {name}")));
        let from = format!("FROM {} WHERE {}", self.from(source), conditions.join(" AND "));
        let (offset, dialect) = (rows.offset, self.dialect);
        let capped = cap.map(|cap| dialect.page(cap, 0)).unwrap_or_default();
        if limit.is_none() && offset == 0 {
            return format!("SELECT {outputs} {from}{capped}");
        }
        let order = match list(rows.order.iter().map(|order| self.order(source, order))) {
            keys if keys.is_empty() => keys,
            keys => format!(" ORDER BY {keys}"),
        };
        let limit = limit.unwrap_or(1 << 62);
        let Some(mark) = mark else {
            let page = dialect.page(limit.min(cap.unwrap_or(limit)), offset);
            return format!("SELECT {outputs} {from}{order}{page}");
        };
        format!(
            "SELECT {} FROM (SELECT {outputs}, row_number() OVER (PARTITION BY {mark}{order}) AS n {from}) w \
             WHERE n > {offset} AND n <= {}{}{capped}",
            list(names),
            limit + u64::from(offset),
            if cap.is_some() { " ORDER BY n" } else { "" },
        )
    }

    fn order(&mut self, source: &Source<'_>, order: &Order) -> String {
        let key = self.sort_key(source, &order.key);
        let direction = if order.is_descending { "DESC" } else { "ASC" };
        match &order.key {
            SortKey::Column(field) if !field.column.is_nullable => format!("{key} {direction}"),
            _ => self.dialect.nullable_order(key, direction, order.nulls_first),
        }
    }

    fn sort_key(&mut self, source: &Source<'_>, key: &SortKey) -> String {
        let compared = |it: &Field| self.dialect.compared(&it.column, self.column(source, it));
        match key {
            SortKey::Column(field) => compared(field),
            SortKey::Count => "count(*)".to_owned(),
            SortKey::Aggregate(function, field) => {
                format!("{}({})", function.name(), compared(field))
            }
            SortKey::Related(link, target, inner) => {
                let target = self.source(target);
                let (key, granted) =
                    (self.sort_key(&target, inner), self.granted(&target, &Predicate::TRUE));
                let joining = self.joining(source, link, &target);
                format!("(SELECT {key} FROM {} WHERE {joining} AND {granted})", self.from(&target))
            }
        }
    }
}
