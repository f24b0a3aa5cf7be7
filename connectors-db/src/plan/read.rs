//! Planning queries.

use std::sync::Arc;

use connectors_core::Result;
use connectors_graphql::executor::{self as graphql, Input};
use serde::Serialize;

use super::{Planner, Predicate, Selection, chosen, invalid, optional, predicate, selection};
use crate::Type;
use crate::model::{self, Field, Link, Relation, Root, Verb};

#[derive(Debug, Serialize)]
pub(crate) enum Read {
    List(Rows, Shape),
    /// At most one row.
    One(Rows, Shape),
    Summary(Rows, Selection<Summary>),
}

/// Which rows of a table are meant, within its row filter.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Rows {
    pub(crate) relation: Arc<Relation>,
    pub(crate) wanted: Predicate,
    pub(crate) order: Vec<Order>,
    pub(crate) limit: Option<u32>,
    pub(crate) offset: u32,
    /// Whether the limit is ours and not the agent's, so that the result must say when it cuts.
    pub(crate) is_imposed: bool,
}

/// What is given of each row.
pub(crate) type Shape = Selection<Member>;

#[derive(Debug, Serialize)]
pub(crate) enum Member {
    Column(Arc<Field>),
    Related(Arc<Link>, Read),
}

#[derive(Debug, Serialize)]
pub(crate) enum Summary {
    Nodes(Read),
    Aggregates(Selection<Aggregate>),
}

#[derive(Debug, Serialize)]
pub(crate) enum Aggregate {
    /// The rows or, with a column, its values that are not null.
    Count {
        of: Option<Arc<Field>>,
        is_distinct: bool,
    },
    Each(Function, Selection<Arc<Field>>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub(crate) enum Function {
    Sum,
    Avg,
    Min,
    Max,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Order {
    pub(crate) key: SortKey,
    pub(crate) is_descending: bool,
    pub(crate) nulls_first: bool,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) enum SortKey {
    Column(Arc<Field>),
    /// Something of the rows at the end of a link.
    Related(Arc<Link>, Arc<Relation>, Box<SortKey>),
    Count,
    Aggregate(Function, Arc<Field>),
}

impl Function {
    /// The same in GraphQL and in SQL.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Avg => "avg",
            Self::Min => "min",
            Self::Max => "max",
        }
    }

    pub(crate) fn takes(self, ty: &Type) -> bool {
        if self.adds() { ty.is_number() || *ty == Type::Any } else { ty.is_ordered() }
    }

    pub(crate) fn adds(self) -> bool {
        matches!(self, Self::Sum | Self::Avg)
    }

    pub(crate) fn gives(self, ty: &Type) -> Type {
        match self {
            Self::Sum if ty.is_integer() => Type::BigInt,
            Self::Avg if ty.is_integer() => Type::Float,
            _ => ty.clone(),
        }
    }

    fn named(name: &str) -> Result<Self> {
        let found =
            [Self::Sum, Self::Avg, Self::Min, Self::Max].into_iter().find(|it| it.name() == name);
        found.ok_or_else(|| invalid(format!("there is no aggregate `{name}`")))
    }
}

impl Read {
    pub(super) fn is_one_statement(&self) -> bool {
        match self {
            Self::List(_, shape) | Self::One(_, shape) => {
                chosen(shape).all(|member| matches!(member, Member::Column(_)))
            }
            Self::Summary(_, parts) => {
                let mut parts = chosen(parts);
                matches!((parts.next(), parts.next()), (Some(Summary::Aggregates(_)), None))
            }
        }
    }
}

impl Rows {
    /// All that fit, in no order.
    pub(crate) fn new(relation: &Arc<Relation>, wanted: Predicate) -> Self {
        let relation = Arc::clone(relation);
        Self { relation, wanted, order: Vec::new(), limit: None, offset: 0, is_imposed: false }
    }
}

impl Planner<'_> {
    pub(super) fn read_root(&mut self, root: &Root, field: &graphql::Field) -> Result<Read> {
        let relation = &root.relation;
        match root.verb {
            Verb::Get => {
                let key = predicate::by_key(relation, |name| field.arguments.get(name))?;
                self.one(relation, key, field)
            }
            Verb::Aggregate => self.summary(relation, field),
            _ => self.list(relation, field),
        }
    }

    pub(super) fn shape(&mut self, relation: &Relation, parent: &graphql::Field) -> Result<Shape> {
        selection(&parent.fields, |field| {
            let member = relation.member(&field.name)?;
            let (model::Member::Link(link) | model::Member::Aggregate(link)) = member else {
                return relation.field(&field.name).cloned().map(Member::Column);
            };
            let target = self.across(relation, link)?;
            let read = match member {
                model::Member::Aggregate(_) => self.summary(&target, field),
                _ if link.is_to_many() => self.list(&target, field),
                _ => self.one(&target, Predicate::TRUE, field),
            };
            Ok(Member::Related(Arc::clone(link), read?))
        })
    }

    fn across(&mut self, relation: &Relation, link: &Link) -> Result<Arc<Relation>> {
        let target = self.model.across(relation, link).ok_or_else(|| relation.lacks(&link.name))?;
        self.enter(target).map(|()| Arc::clone(target))
    }

    fn one(
        &mut self,
        relation: &Arc<Relation>,
        wanted: Predicate,
        field: &graphql::Field,
    ) -> Result<Read> {
        Ok(Read::One(Rows::new(relation, wanted), self.shape(relation, field)?))
    }

    fn list(&mut self, relation: &Arc<Relation>, field: &graphql::Field) -> Result<Read> {
        let rows = self.rows(relation, field)?;
        Ok(Read::List(self.capped(rows), self.shape(relation, field)?))
    }

    fn summary(&mut self, relation: &Arc<Relation>, field: &graphql::Field) -> Result<Read> {
        let rows = self.rows(relation, field)?;
        let parts = selection(&field.fields, |part| match part.name.as_str() {
            "nodes" => Ok(Summary::Nodes(Read::List(
                self.capped(rows.clone()),
                self.shape(relation, part)?,
            ))),
            _ => selection(&part.fields, |it| aggregate(relation, it)).map(Summary::Aggregates),
        })?;
        Ok(Read::Summary(rows, parts))
    }

    fn capped(&self, rows: Rows) -> Rows {
        let limits = self.limits();
        let limit = rows.limit.unwrap_or(limits.default_limit).min(limits.max_limit);
        Rows { limit: Some(limit), is_imposed: rows.limit != Some(limit), ..rows }
    }

    fn rows(&mut self, relation: &Arc<Relation>, field: &graphql::Field) -> Result<Rows> {
        let wanted = match field.arguments.get("where") {
            Some(input) => self.wanted(relation, input, true)?,
            None => Predicate::TRUE,
        };
        let mut rows = Rows::new(relation, wanted);
        if let Some(Input::List(items)) = optional(field, "order_by") {
            for item in items {
                rows.order.extend(self.order(relation, item)?);
            }
        }
        rows.order.extend(tie_breakers(relation, &rows.order));
        (rows.limit, rows.offset) = (count(field, "limit")?, count(field, "offset")?.unwrap_or(0));
        Ok(rows)
    }

    fn order(&mut self, relation: &Relation, input: &Input) -> Result<Vec<Order>> {
        let mut order = Vec::new();
        for (name, input) in entries(input) {
            let (link, is_aggregate) = match relation.member(name)? {
                model::Member::Field(_) => {
                    order.extend(directed(
                        SortKey::Column(Arc::clone(relation.field(name)?)),
                        input,
                    ));
                    continue;
                }
                model::Member::Link(link) => (link, false),
                model::Member::Aggregate(link) => (link, true),
            };
            let target = self.across(relation, link)?;
            let inner = if is_aggregate {
                by_aggregate(&target, input)
            } else {
                self.order(&target, input)
            };
            order.extend(inner?.into_iter().map(|it| Order {
                key: SortKey::Related(Arc::clone(link), Arc::clone(&target), Box::new(it.key)),
                ..it
            }));
        }
        Ok(order)
    }
}

/// Makes pages stable. A hidden key must not decide the order, so then the visible columns do.
fn tie_breakers(relation: &Relation, order: &[Order]) -> Vec<Order> {
    let columns: Vec<_> = match relation.visible_key() {
        Some(key) => key.iter().collect(),
        None if relation.primary_key.is_empty() => Vec::new(),
        None => relation.visible().filter(|field| field.column.ty.is_comparable()).collect(),
    };
    let is_new = |field: &&Arc<Field>| {
        !order.iter().any(|it| matches!(&it.key, SortKey::Column(used) if used == *field))
    };
    let ascending = |field: &Arc<Field>| Order {
        key: SortKey::Column(Arc::clone(field)),
        is_descending: false,
        nulls_first: false,
    };
    columns.into_iter().filter(is_new).map(ascending).collect()
}

fn by_aggregate(relation: &Relation, input: &Input) -> Result<Vec<Order>> {
    let mut order = Vec::new();
    for (name, input) in entries(input) {
        order.extend(directed(SortKey::Count, input));
        for (column, input) in entries(input) {
            let key =
                SortKey::Aggregate(Function::named(name)?, Arc::clone(relation.field(column)?));
            order.extend(directed(key, input));
        }
    }
    Ok(order)
}

fn directed(key: SortKey, input: &Input) -> Option<Order> {
    let Input::Enum(direction) = input else { return None };
    let nulls_first = *direction == "desc" || direction.ends_with("first");
    Some(Order { key, is_descending: direction.starts_with("desc"), nulls_first })
}

pub(super) fn entries(input: &Input) -> impl Iterator<Item = (&String, &Input)> {
    let entries = if let Input::Object(entries) = input { Some(entries) } else { None };
    entries.into_iter().flatten()
}

fn aggregate(relation: &Relation, field: &graphql::Field) -> Result<Aggregate> {
    if field.name != "count" {
        let columns = selection(&field.fields, |column| relation.field(&column.name).cloned())?;
        return Ok(Aggregate::Each(Function::named(&field.name)?, columns));
    }
    let columns = match optional(field, "columns") {
        Some(Input::List(columns)) => columns.as_slice(),
        _ => &[],
    };
    let is_distinct = matches!(optional(field, "distinct"), Some(Input::Boolean(true)));
    match columns {
        [] if !is_distinct => Ok(Aggregate::Count { of: None, is_distinct }),
        [Input::Enum(name)] => {
            Ok(Aggregate::Count { of: Some(Arc::clone(relation.field(name)?)), is_distinct })
        }
        _ => Err(invalid("to count values, give `columns` exactly one column")),
    }
}

fn count(field: &graphql::Field, name: &str) -> Result<Option<u32>> {
    let read = |input: &Input| match input {
        Input::Number(text) => crate::datum::decimal(text)?.parse().ok(),
        _ => None,
    };
    let number = |input| read(input).ok_or_else(|| invalid(format!("`{name}` cannot be negative")));
    optional(field, name).map(number).transpose()
}
