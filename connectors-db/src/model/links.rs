//! Naming tables, and the relationships that their foreign keys make.

use std::collections::HashMap;
use std::sync::Arc;

use super::grants::Grants;
use super::names::{Scope, escape, plural};
use super::{Link, Member, Relation};
use crate::{Catalog, Grant, Table};

/// Every table of the catalog, in its order.
pub(super) fn relations(catalog: &Catalog, grants: &Grants<'_>) -> Vec<Arc<Relation>> {
    let named = catalog.tables.iter().zip(table_names(catalog)).enumerate();
    let mut relations: Vec<_> = named
        .map(|(id, (table, name))| Relation::bare(id, name, table, grants.get(&id).copied()))
        .collect();
    let mut links = links(catalog, &relations);
    for relation in &mut relations {
        let links = links.remove(&relation.id).unwrap_or_default();
        attach(relation, links, grants.get(&relation.id).copied());
    }
    relations.into_iter().map(Arc::new).collect()
}

/// Tables of the default schema keep their own names. The others are `schema_table`.
fn table_names(catalog: &Catalog) -> Vec<String> {
    let plain =
        |table: &Table| (table.schema == catalog.default_schema).then(|| escape(&table.name));
    let plain: Vec<_> = catalog.tables.iter().map(plain).collect();
    let mut scope = Scope::of(plain.iter().flatten().map(String::as_str));
    let mut qualified =
        |table: &Table| scope.claim(&escape(&format!("{}_{}", table.schema, table.name)));
    let tables = plain.into_iter().zip(&catalog.tables);
    tables.map(|(name, table)| name.unwrap_or_else(|| qualified(table))).collect()
}

/// Both directions of each foreign key, by the table that they start from.
fn links(catalog: &Catalog, relations: &[Relation]) -> HashMap<usize, Vec<Link>> {
    let by_name: HashMap<_, _> = relations.iter().map(|it| ((&it.schema, &it.table), it)).collect();
    let mut links = HashMap::<_, Vec<_>>::new();
    for (child, table) in relations.iter().zip(&catalog.tables) {
        for key in &table.foreign_keys {
            let Some(parent) = by_name.get(&(&key.schema, &key.table)) else { continue };
            let columns = child.columns(&key.columns).zip(parent.columns(&key.references));
            let Some((referring, referred)) = columns.filter(|it| it.0.len() == it.1.len()) else {
                continue;
            };
            let up = Link {
                name: escape(&parent.table),
                aggregate: None,
                target: parent.id,
                own: referring.clone(),
                theirs: referred.clone(),
                on_delete: key.on_delete,
                on_update: key.on_update,
            };
            let down = Link {
                name: plural(&escape(&child.table)),
                aggregate: Some(String::new()),
                target: child.id,
                own: referred,
                theirs: referring,
                ..up
            };
            links.entry(child.id).or_default().push(up);
            links.entry(parent.id).or_default().push(down);
        }
    }
    links
}

/// Gives each link a name of its own. Where two would share one, each adds its key's columns.
fn attach(relation: &mut Relation, links: Vec<Link>, grant: Option<&Grant>) {
    let mut scope = Scope::of(relation.fields.iter().map(|field| field.name.as_str()));
    let mut uses = HashMap::<_, usize>::new();
    links.iter().for_each(|link| *uses.entry(link.name.clone()).or_default() += 1);
    for mut link in links {
        if scope.has(&link.name) || uses.get(&link.name) != Some(&1) {
            let key = if link.is_to_many() { &link.theirs } else { &link.own };
            let columns: Vec<_> = key.iter().map(|field| field.name.as_str()).collect();
            link.name = format!("{}_by_{}", link.name, columns.join("_"));
        }
        let renamed = grant.and_then(|grant| grant.rename.get(&link.name));
        link.name = scope.claim(&renamed.map_or(link.name, |name| escape(name)));
        link.aggregate = link.aggregate.map(|_| scope.claim(&format!("{}_aggregate", link.name)));

        let link = Arc::new(link);
        relation.members.insert(link.name.clone(), Member::Link(Arc::clone(&link)));
        if let Some(name) = &link.aggregate {
            relation.members.insert(name.clone(), Member::Aggregate(Arc::clone(&link)));
        }
        relation.links.push(link);
    }
}
