//! Finding each grant's table, and refusing a grant that does not fit or cannot be kept.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use connectors_core::{Error, Result, nearest};
use serde_json::json;

use super::{Member, Model, Relation};
use crate::plan::{Predicate, row_filter};
use crate::{Catalog, Database, Grant, Right, Table, TableKind};

/// By the table's place in the catalog.
pub(super) type Grants<'a> = BTreeMap<usize, &'a Grant>;

/// Stands in for a grant that does not fit. Its filter keeps foreign keys off the table too.
pub(super) static WITHHELD: LazyLock<Grant> =
    LazyLock::new(|| Grant::default().filter(json!({ "_or": [] })));

/// The grants whose tables exist, and a message for each of the others.
pub(super) fn assign<'a>(catalog: &Catalog, settings: &'a Database) -> (Grants<'a>, Vec<String>) {
    let short: Vec<_> = catalog.tables.iter().map(|table| catalog.grant_name(table)).collect();
    let places: HashMap<_, _> = short.iter().map(String::as_str).zip(0..).collect();
    let default_prefix = format!("{}.", catalog.default_schema);
    let (mut grants, mut problems) = (Grants::new(), Vec::new());
    for (name, grant) in &settings.tables {
        let unqualified = || places.get(name.strip_prefix(&default_prefix)?);
        match places.get(name.as_str()).or_else(unqualified) {
            Some(id) if grants.insert(*id, grant).is_none() => {}
            Some(id) => {
                grants.insert(*id, &WITHHELD);
                problems.push(format!("tables.{name}: this table has another grant"));
            }
            None => {
                let hint = nearest::hint(name, short.iter().map(String::as_str));
                problems.push(format!("tables.{name}: there is no such table{hint}"));
            }
        }
    }
    (grants, problems)
}

pub(super) fn check(model: &Model, id: usize, grant: &Grant) -> Result<()> {
    let (relation, Some(table)) = (model.relation(id)?, model.catalog.tables.get(id)) else {
        return Ok(());
    };
    let at = |key: &str, fault: &str| {
        Error::config(format!("tables.{}.{key}: {fault}", model.catalog.grant_name(table)))
    };
    check_hidden(relation, grant).map_err(|fault| at("hide", &fault))?;
    check_renamed(relation, grant).map_err(|fault| at("rename", &fault))?;
    let filter =
        row_filter(model, relation, None).map_err(|fault| at("filter", fault.message()))?;
    check_writes(model, relation, table, filter.as_ref()).map_err(|fault| at("allow", &fault))
}

fn check_hidden(relation: &Relation, grant: &Grant) -> Result<(), String> {
    if let Some(name) = grant.hide.iter().find(|name| relation.column(name).is_none()) {
        let columns = relation.fields.iter().map(|field| field.column.name.as_str());
        return Err(format!("there is no column `{name}`{}", nearest::hint(name, columns)));
    }
    match relation.visible().next().is_none() && !grant.allow.is_empty() {
        true => Err("no column is left".to_owned()),
        false => Ok(()),
    }
}

fn check_renamed(relation: &Relation, grant: &Grant) -> Result<(), String> {
    let has_taken = |name: &String| matches!(relation.member(name), Ok(Member::Link(_)));
    let Some((old, new)) = grant.rename.iter().find(|(_, new)| !has_taken(new)) else {
        return Ok(());
    };
    let names: Vec<_> = relation.links.iter().map(|link| link.name.as_str()).collect();
    Err(format!(
        "`{old}` is not a relationship, or `{new}` is taken or no GraphQL name; the relationships are: {}",
        names.join(", ")
    ))
}

fn check_writes(
    model: &Model,
    relation: &Relation,
    table: &Table,
    filter: Option<&Predicate>,
) -> Result<(), String> {
    if relation.rights.iter().all(|right| *right == Right::Read) {
        return Ok(());
    }
    if table.kind != TableKind::Table {
        return Err("a view can only be read".to_owned());
    }
    if let Some(reason) = &table.read_only_because {
        return Err(format!("this table can only be read, because {reason}"));
    }
    let changes = relation.may(Right::Update) || relation.may(Right::Delete);
    let is_filtered = |id| model.relation(id).is_ok_and(|it| it.filter.is_some());
    let is_checked = filter.is_some()
        || relation.links.iter().any(|link| !link.is_to_many() && is_filtered(link.target));
    if relation.row_id.is_empty() && (changes || is_checked) {
        return Err("a write cannot be checked, because the table has no primary key".to_owned());
    }
    if changes && relation.searchable().next().is_none() {
        return Err("without `read`, rows are chosen by a primary key, and none is visible".into());
    }
    let sets = relation.may(Right::Insert) || relation.may(Right::Update);
    if sets && relation.visible().all(|field| field.column.is_generated) {
        return Err("no visible column can be set".to_owned());
    }
    let pinned = filter.map(Predicate::pinned).unwrap_or_default();
    let unfilled = relation.fields.iter().find(|field| {
        field.is_hidden && field.is_required() && !pinned.iter().any(|(it, _)| it == field)
    });
    match unfilled.filter(|_| relation.may(Right::Insert)) {
        Some(field) => Err(format!(
            "no insert could succeed, because the hidden column `{}` needs a value",
            field.column.name
        )),
        None => Ok(()),
    }
}
