//! The GraphQL schema of the grants, as SDL. What is not granted is not in it.

use std::collections::HashMap;
use std::sync::Arc;

use connectors_graphql::executor::ORDERED;

use super::grants::Grants;
use super::names::Scope;
use super::scalars::{common, comparison, described, scalar, typed};
use super::{Field, Model, Relation, Root, Verb};
use crate::plan::{Function, row_filter};
use crate::{Right, Table};

pub(super) fn sdl(model: &Model, grants: &Grants<'_>) -> String {
    let mut writer = Writer::new(model, grants);
    for (relation, table) in model.granted() {
        writer.filter(relation);
        if relation.may(Right::Read) {
            writer.object(relation, table);
            writer.ordering(relation);
            writer.aggregates(relation);
        }
        writer.writes(relation);
    }
    for (label, reads) in [("Query", true), ("Mutation", false)] {
        let roots = model.roots.values().filter(|it| (it.verb.right() == Right::Read) == reads);
        let fields: Vec<_> = roots.map(|root| writer.root(root)).collect();
        // A schema needs its query type, even when nothing can be read.
        if reads && fields.is_empty() {
            writer.text += "type Query\n";
        }
        writer.define("type", label.to_owned(), false, fields);
    }
    writer.text
}

struct Writer<'a> {
    model: &'a Model,
    grants: &'a Grants<'a>,
    text: String,
    scope: Scope,
    /// By table and suffix, since a table may have the name of another's type, or of a scalar.
    types: HashMap<(usize, &'static str), String>,
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, grants: &'a Grants<'a>) -> Self {
        let (text, scope) = common();
        let mut writer = Self { model, grants, text, scope, types: HashMap::new() };
        model.granted().for_each(|(relation, _)| drop(writer.name(relation, "")));
        writer
    }

    fn name(&mut self, relation: &Relation, suffix: &'static str) -> String {
        let claim = || self.scope.claim(&format!("{}{suffix}", relation.name));
        self.types.entry((relation.id, suffix)).or_insert_with(claim).clone()
    }

    /// Defines a type and gives its name, unless it would have no fields.
    fn define(
        &mut self,
        keyword: &str,
        name: String,
        is_ordered: bool,
        fields: Vec<String>,
    ) -> Option<String> {
        (!fields.is_empty()).then(|| {
            let mark = if is_ordered { format!(" @{ORDERED}") } else { String::new() };
            self.text += &format!("{keyword} {name}{mark} {{\n{}\n}}\n", fields.join("\n"));
            name
        })
    }

    fn define_for(
        &mut self,
        keyword: &str,
        relation: &Relation,
        suffix: &'static str,
        fields: impl IntoIterator<Item = String>,
    ) -> Option<String> {
        let name = self.name(relation, suffix);
        self.define(keyword, name, suffix.ends_with("_order_by"), fields.into_iter().collect())
    }

    fn list_arguments(&mut self, relation: &Relation) -> String {
        let filter = self.name(relation, "_bool_exp");
        let order = match relation.visible().any(|field| field.column.ty.is_comparable()) {
            true => format!(" order_by: [{}!]", self.name(relation, "_order_by")),
            false => String::new(),
        };
        format!("(where: {filter}{order} limit: Int offset: Int)")
    }

    fn object(&mut self, relation: &Relation, table: &Table) {
        let column = |field: &Arc<Field>| typed(field, !field.column.is_nullable);
        let mut fields: Vec<_> = relation.visible().map(column).collect();
        for link in &relation.links {
            let Some(target) = self.model.across(relation, link) else { continue };
            let (name, object) = (&link.name, self.name(target, ""));
            let Some(aggregate) = &link.aggregate else {
                fields.push(format!("{name}: {object}"));
                continue;
            };
            let arguments = self.list_arguments(target);
            fields.push(format!("{name}{arguments}: [{object}!]!"));
            fields.push(format!("{aggregate}{arguments}: {}!", self.name(target, "_aggregate")));
        }
        self.text += &described(table.comment.as_deref());
        self.define_for("type", relation, "", fields);
    }

    fn filter(&mut self, relation: &Relation) {
        let own = self.name(relation, "_bool_exp");
        let column =
            |field: &Arc<Field>| format!("{}: {}", field.name, comparison(&field.column.ty));
        let mut fields: Vec<_> = relation.searchable().map(column).collect();
        for link in &relation.links {
            if let Some(target) = self.model.across(relation, link) {
                fields.push(format!("{}: {}", link.name, self.name(target, "_bool_exp")));
            }
        }
        fields.push(format!("_and: [{own}!] _or: [{own}!] _not: {own}"));
        self.define_for("input", relation, "_bool_exp", fields);
    }

    fn ordering(&mut self, relation: &Relation) {
        let key = |field: &Arc<Field>| format!("{}: order_by", field.name);
        let sortable = |relation: &'_ Relation| -> Vec<_> {
            relation.visible().filter(|field| field.column.ty.is_comparable()).map(key).collect()
        };
        let mut fields = sortable(relation);
        for link in relation.links.iter().filter(|_| !sortable(relation).is_empty()) {
            match (self.model.across(relation, link), &link.aggregate) {
                (Some(target), Some(name)) => {
                    fields.push(format!("{name}: {}", self.name(target, "_aggregate_order_by")));
                }
                (Some(target), None) if !sortable(target).is_empty() => {
                    fields.push(format!("{}: {}", link.name, self.name(target, "_order_by")));
                }
                _ => {}
            }
        }
        self.define_for("input", relation, "_order_by", fields);

        let mut fields = vec!["count: order_by".to_owned()];
        for (functions, suffix) in [
            ([Function::Sum, Function::Avg], "_sum_order_by"),
            ([Function::Min, Function::Max], "_max_order_by"),
        ] {
            let takes = |field: &&Arc<Field>| functions.iter().all(|it| it.takes(&field.column.ty));
            let columns = relation.visible().filter(takes).map(key);
            if let Some(name) = self.define_for("input", relation, suffix, columns) {
                fields.extend(functions.map(|function| format!("{}: {name}", function.name())));
            }
        }
        self.define_for("input", relation, "_aggregate_order_by", fields);
    }

    fn aggregates(&mut self, relation: &Relation) {
        let countable = relation.visible().filter(|field| field.column.ty.is_comparable());
        let names = countable.map(|field| field.name.clone());
        let mut fields = vec![match self.define_for("enum", relation, "_select_column", names) {
            Some(columns) => format!("count(columns: [{columns}!] distinct: Boolean): bigint!"),
            None => "count: bigint!".to_owned(),
        }];
        for (function, suffix) in [
            (Function::Sum, "_sum_fields"),
            (Function::Avg, "_avg_fields"),
            (Function::Min, "_min_fields"),
            (Function::Max, "_max_fields"),
        ] {
            let columns = relation.visible().filter(|field| function.takes(&field.column.ty));
            let result = |it: &Arc<Field>| {
                format!("{}: {}", it.name, scalar(&function.gives(&it.column.ty)))
            };
            if let Some(name) = self.define_for("type", relation, suffix, columns.map(result)) {
                fields.push(format!("{}: {name}", function.name()));
            }
        }
        let inner = self.define_for("type", relation, "_aggregate_fields", fields);
        let fields =
            inner.map(|inner| format!("aggregate: {inner} nodes: [{}!]!", self.name(relation, "")));
        self.define_for("type", relation, "_aggregate", fields);
    }

    fn writes(&mut self, relation: &Relation) {
        let settable = relation.visible().filter(|field| !field.column.is_generated);
        if relation.may(Right::Insert) {
            let filter = row_filter(self.model, relation, None).ok().flatten();
            let pinned = filter.as_ref().map(|filter| filter.pinned()).unwrap_or_default();
            let is_filled = |field| pinned.iter().any(|(it, _)| *it == field);
            let fields = settable.clone().map(|it| typed(it, it.is_required() && !is_filled(it)));
            self.define_for("input", relation, "_insert_input", fields);
        }
        if relation.may(Right::Update) {
            let optional = |field: &Arc<Field>| typed(field, false);
            self.define_for("input", relation, "_set_input", settable.map(optional));
            self.define_for("input", relation, "_inc_input", incrementable(relation).map(optional));
            self.define_for("input", relation, "_pk_columns_input", key(relation));
        }
        if relation.rights.iter().any(|right| *right != Right::Read) {
            let returning = (relation.may(Right::Read) && !relation.row_id.is_empty())
                .then(|| format!("returning: [{}!]!", self.name(relation, "")));
            let fields = ["affected_rows: Int!".to_owned()].into_iter().chain(returning);
            self.define_for("type", relation, "_mutation_response", fields);
        }
    }

    fn root(&mut self, Root { name, relation, verb }: &Root) -> String {
        let (list, key) = (self.list_arguments(relation), key(relation).join(" "));
        let mut of = |suffix| self.name(relation, suffix);
        let mut changes = format!("_set: {}", of("_set_input"));
        if incrementable(relation).next().is_some() {
            changes += &format!(" _inc: {}", of("_inc_input"));
        }
        let (what, arguments) = match verb {
            Verb::List => ("List rows of", list),
            Verb::Get => ("Get one row of", format!("({key})")),
            Verb::Aggregate => ("Count, sum or average rows of", list),
            Verb::Insert => ("Add rows to", format!("(objects: [{}!]!)", of("_insert_input"))),
            Verb::InsertOne => ("Add one row to", format!("(object: {}!)", of("_insert_input"))),
            Verb::Update => ("Change rows of", format!("(where: {}! {changes})", of("_bool_exp"))),
            Verb::UpdateOne => (
                "Change one row of",
                format!("(pk_columns: {}! {changes})", of("_pk_columns_input")),
            ),
            Verb::Delete => ("Remove rows from", format!("(where: {}!)", of("_bool_exp"))),
            Verb::DeleteOne => ("Remove one row from", format!("({key})")),
        };
        let result = match verb {
            Verb::List => format!("[{}!]!", of("")),
            Verb::Aggregate => format!("{}!", of("_aggregate")),
            _ if verb.is_single() => of(""),
            _ => of("_mutation_response"),
        };
        let grant = self.grants.get(&relation.id);
        let comment = self.model.catalog.tables.get(relation.id).and_then(|it| it.comment.clone());
        let tags = grant
            .filter(|it| !it.tags.is_empty())
            .map(|it| format!("Tags: {}.", it.tags.join(", ")));
        let note = grant.and_then(|it| it.note.clone()).or(comment);
        // Search may cut a description, and a note can be long.
        let parts = [Some(format!("{what} {}.", relation.table)), tags, note];
        format!(
            "{}{name}{arguments}: {result}",
            described(parts.iter().flatten().map(String::as_str))
        )
    }
}

fn key(relation: &Relation) -> Vec<String> {
    relation.visible_key().unwrap_or_default().iter().map(|field| typed(field, true)).collect()
}

/// A row whose key is incremented could not be found again on every engine.
fn incrementable(relation: &Relation) -> impl Iterator<Item = &Arc<Field>> {
    relation.visible().filter(|field| {
        field.column.ty.is_number()
            && !field.column.is_generated
            && !relation.row_id.contains(field)
    })
}
