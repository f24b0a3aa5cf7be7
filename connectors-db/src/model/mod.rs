//! A catalog under its grants: what each name means, and what may be done with it.

mod grants;
mod links;
mod names;
mod roots;
mod scalars;
mod schema;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use connectors_core::{Digest, Error, ErrorKind, Inventory, Result};
use connectors_graphql::executor::Graph;
use indexmap::IndexMap;
use serde_json::{Value, json};

pub(crate) use roots::{Root, Verb};

use crate::{Catalog, Column, Database, Grant, KeyAction, Right, RowLimits, Table, TableKind};

/// Tables that have no grant are here too, since row filters and cascades reach them.
#[derive(Debug)]
pub(crate) struct Model {
    pub(crate) catalog: Catalog,
    pub(crate) limits: RowLimits,
    /// Covers the catalog and the grants, so that a change of either voids an approval.
    pub(crate) digest: Digest,
    /// By operation id.
    pub(crate) roots: IndexMap<String, Root>,
    relations: Vec<Arc<Relation>>,
}

/// A table under its grant.
#[derive(Debug)]
pub(crate) struct Relation {
    /// Its place in the catalog.
    pub(crate) id: usize,
    /// Its GraphQL name.
    pub(crate) name: String,
    pub(crate) schema: String,
    pub(crate) table: String,
    pub(crate) is_view: bool,
    pub(crate) fields: Vec<Arc<Field>>,
    pub(crate) primary_key: Vec<Arc<Field>>,
    /// Picks out one row. Empty if nothing does.
    pub(crate) row_id: Vec<Arc<Field>>,
    pub(crate) links: Vec<Arc<Link>>,
    pub(crate) rights: BTreeSet<Right>,
    pub(crate) filter: Option<Value>,
    members: HashMap<String, Member>,
}

/// A column under its grant.
#[derive(Debug, PartialEq)]
pub(crate) struct Field {
    /// Its GraphQL name.
    pub(crate) name: String,
    pub(crate) column: Column,
    pub(crate) is_hidden: bool,
}

/// One direction of a foreign key.
#[derive(Debug)]
pub(crate) struct Link {
    pub(crate) name: String,
    /// The name of its aggregate, if it leads to many rows.
    pub(crate) aggregate: Option<String>,
    pub(crate) target: usize,
    pub(crate) own: Vec<Arc<Field>>,
    pub(crate) theirs: Vec<Arc<Field>>,
    pub(crate) on_delete: KeyAction,
    pub(crate) on_update: KeyAction,
}

/// What a name on a table stands for.
#[derive(Debug, Clone)]
pub(crate) enum Member {
    Field(Arc<Field>),
    Link(Arc<Link>),
    Aggregate(Arc<Link>),
}

impl Model {
    /// The model, and what is wrong with each grant that does not fit. Such a grant gives nothing.
    pub(crate) fn new(catalog: Catalog, settings: &Database) -> (Self, Vec<String>) {
        let (mut grants, mut problems) = grants::assign(&catalog, settings);
        let mut model = Self {
            digest: Digest::of(&json!([catalog, settings.tables, settings.rows])),
            relations: links::relations(&catalog, &grants),
            catalog,
            limits: settings.rows,
            roots: IndexMap::new(),
        };
        let faults: Vec<_> = (grants.iter())
            .filter_map(|(id, grant)| Some((*id, grants::check(&model, *id, grant).err()?)))
            .collect();
        if !faults.is_empty() {
            for (id, fault) in faults {
                grants.insert(id, &grants::WITHHELD);
                problems.push(fault.message().to_owned());
            }
            model.relations = links::relations(&model.catalog, &grants);
        }
        model.roots = roots::all(&model);
        (model, problems)
    }

    /// The operations, the two tools and the schema behind them.
    pub(crate) fn into_inventory(self, settings: &Database) -> Result<Inventory> {
        let (grants, _) = grants::assign(&self.catalog, settings);
        let graph = Graph::parse(schema::sdl(&self, &grants).into())?;
        let graph = graph.with_traits(roots::traits(&self, &grants));
        Ok(graph.with_attachment(Arc::new(self)).inventory())
    }

    pub(crate) fn relation(&self, id: usize) -> Result<&Arc<Relation>> {
        self.relations.get(id).ok_or_else(|| Error::config("the catalog lacks a table"))
    }

    pub(crate) fn relations(&self) -> impl Iterator<Item = &Arc<Relation>> {
        self.relations.iter()
    }

    fn granted(&self) -> impl Iterator<Item = (&Arc<Relation>, &Table)> {
        self.relations.iter().zip(&self.catalog.tables).filter(|(it, _)| !it.rights.is_empty())
    }

    /// The table at the end of a link, if the agent may go there.
    ///
    /// A link over a hidden column would give that column's value away.
    pub(crate) fn across(&self, from: &Relation, link: &Link) -> Option<&Arc<Relation>> {
        let is_open = link.own.iter().chain(&link.theirs).all(|field| !field.is_hidden);
        let target = self.relations.get(link.target)?;
        (is_open && from.may(Right::Read) && target.may(Right::Read)).then_some(target)
    }
}

impl Relation {
    pub(crate) fn may(&self, right: Right) -> bool {
        self.rights.contains(&right)
    }

    /// Hidden members too. The gate has refused a document that names one.
    pub(crate) fn member(&self, name: &str) -> Result<&Member> {
        self.members.get(name).ok_or_else(|| self.lacks(name))
    }

    /// A column that the agent may name.
    pub(crate) fn field(&self, name: &str) -> Result<&Arc<Field>> {
        match self.member(name)? {
            Member::Field(field) if !field.is_hidden => Ok(field),
            _ => Err(self.lacks(name)),
        }
    }

    pub(crate) fn lacks(&self, name: &str) -> Error {
        Error::new(ErrorKind::InvalidArguments, format!("`{}` has no `{name}`", self.name))
    }

    pub(crate) fn visible(&self) -> impl Iterator<Item = &Arc<Field>> + Clone {
        self.fields.iter().filter(|field| !field.is_hidden)
    }

    /// The primary key, if there is one and the agent sees all of it.
    pub(crate) fn visible_key(&self) -> Option<&[Arc<Field>]> {
        let key = &self.primary_key;
        let is_usable = |field: &Arc<Field>| !field.is_hidden && field.column.ty.is_comparable();
        (!key.is_empty() && key.iter().all(is_usable)).then_some(key)
    }

    /// The columns that a `where` may name. Counting the rows that a write hits is a way to read,
    /// so without that right there is only the key.
    pub(crate) fn searchable(&self) -> impl Iterator<Item = &Arc<Field>> + Clone {
        self.visible().filter(|field| self.may(Right::Read) || self.primary_key.contains(field))
    }

    fn bare(id: usize, name: String, table: &Table, grant: Option<&Grant>) -> Self {
        let field = |column: &Column, is_hidden| {
            Arc::new(Field { name: names::escape(&column.name), column: column.clone(), is_hidden })
        };
        let hides = |column: &Column| grant.is_none_or(|grant| grant.hide.contains(&column.name));
        let mut relation = Self {
            id,
            name,
            schema: table.schema.clone(),
            table: table.name.clone(),
            is_view: table.kind == TableKind::View,
            fields: table.columns.iter().map(|column| field(column, hides(column))).collect(),
            primary_key: Vec::new(),
            row_id: Vec::new(),
            links: Vec::new(),
            rights: grant.map(|grant| grant.allow.clone()).unwrap_or_default(),
            filter: grant.and_then(|grant| grant.filter.clone()),
            members: HashMap::new(),
        };
        relation.primary_key = relation.columns(&table.primary_key).unwrap_or_default();
        let own = |column: &Column| relation.column(&column.name).cloned();
        relation.row_id = match table.row_id.as_slice() {
            [] => relation.primary_key.clone(),
            columns => {
                columns.iter().map(|it| own(it).unwrap_or_else(|| field(it, true))).collect()
            }
        };
        let named = |field: &Arc<Field>| (field.name.clone(), Member::Field(Arc::clone(field)));
        relation.members = relation.fields.iter().map(named).collect();
        relation
    }

    /// By its name in the database.
    pub(crate) fn column(&self, name: &str) -> Option<&Arc<Field>> {
        self.fields.iter().find(|field| field.column.name == name)
    }

    pub(crate) fn member_names(&self) -> impl Iterator<Item = &str> {
        let columns = self.fields.iter().map(|field| field.column.name.as_str());
        columns.chain(self.links.iter().map(|link| link.name.as_str()))
    }

    fn columns(&self, names: &[String]) -> Option<Vec<Arc<Field>>> {
        names.iter().map(|name| self.column(name).cloned()).collect()
    }
}

impl Field {
    /// Whether an insert has to give it a value.
    fn is_required(&self) -> bool {
        let Column { is_nullable, has_default, is_serial, is_generated, .. } = self.column;
        !(is_nullable || has_default || is_serial || is_generated)
    }
}

impl Link {
    /// Whether it leads from a row to those that refer to it.
    pub(crate) fn is_to_many(&self) -> bool {
        self.aggregate.is_some()
    }
}

/// Plans are serialized for their digest, which covers the model, so a name is enough.
macro_rules! serialize_by_name {
    ($($part:ty),*) => {$(
        impl serde::Serialize for $part {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.name)
            }
        }
    )*};
}
serialize_by_name!(Relation, Field, Link);
