//! The GraphQL schema of the grants, as SDL. What is not granted is not in it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::grants::Grants;
use super::names::Scope;
use super::{Field, Model, Relation, Root, Verb};
use crate::plan::{Function, row_filter};
use crate::{Right, Table, Type};

/// Each with its description, unless it is built in.
const SCALARS: [(Type, &str, &str); 14] = [
    (Type::Boolean, "Boolean", ""),
    (Type::Int, "Int", ""),
    (Type::Float, "Float", ""),
    (Type::Text, "String", ""),
    (Type::BigInt, "bigint", "An integer. Past 2^53, a string."),
    (Type::Decimal { scale: None }, "numeric", "An exact number: a string, or as input a number."),
    (Type::Uuid, "uuid", "A UUID."),
    (Type::Date, "date", "Such as 2024-01-31."),
    (Type::Time, "time", "Such as 13:45:00."),
    (Type::Timestamp, "timestamp", "Such as 2024-01-31T13:45:00."),
    (Type::Instant, "timestamptz", "Such as 2024-01-31T13:45:00Z."),
    (Type::Json, "json", "Any JSON."),
    (Type::Bytes, "bytes", "Base64."),
    (Type::Any, "any", "A number or a string."),
];

const COMMON: &str = r#"
"Nulls come last with asc, and first with desc."
enum order_by { asc desc asc_nulls_first asc_nulls_last desc_nulls_first desc_nulls_last }
"#;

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
        writer.define("type", label.to_owned(), fields);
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
        let fixed = ["Query", "Mutation", "Subscription", "ID", "order_by"];
        let scope = Scope::of(fixed);
        let mut writer =
            Self { model, grants, text: COMMON.to_owned(), scope, types: HashMap::new() };
        for (_, name, description) in &SCALARS {
            writer.scope.claim(name);
            if !description.is_empty() {
                writer.text += &format!("{}scalar {name}\n", described([*description]));
            }
        }
        for ty in SCALARS.iter().map(|(ty, ..)| ty).chain(&[Type::Enum(Vec::new()), Type::Other]) {
            let comparison = writer.scope.claim(&comparison(ty));
            writer.define("input", comparison, operators(ty));
        }
        model.granted().for_each(|(relation, _)| drop(writer.name(relation, "")));
        writer
    }

    fn name(&mut self, relation: &Relation, suffix: &'static str) -> String {
        let claim = || self.scope.claim(&format!("{}{suffix}", relation.name));
        self.types.entry((relation.id, suffix)).or_insert_with(claim).clone()
    }

    /// Defines a type and gives its name, unless it would have no fields.
    fn define(&mut self, keyword: &str, name: String, fields: Vec<String>) -> Option<String> {
        (!fields.is_empty()).then(|| {
            self.text += &format!("{keyword} {name} {{\n{}\n}}\n", fields.join("\n"));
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
        self.define(keyword, name, fields.into_iter().collect())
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
        self.define("input", own, fields);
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
        let parts = [Some(format!("{what} {}.", relation.table)), note, tags];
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

fn typed(Field { name, column, .. }: &Field, is_required: bool) -> String {
    let labels = match &column.ty {
        Type::Enum(labels) => Some(format!("One of {}.", Value::from(labels.as_slice()))),
        _ => None,
    };
    let original = (*name != column.name).then_some(&column.name);
    let parts = original.into_iter().chain(&column.comment).chain(&labels);
    let mark = if is_required { "!" } else { "" };
    format!("{}{name}: {}{mark}", described(parts.map(String::as_str)), scalar(&column.ty))
}

/// A JSON string is a GraphQL string too, so a comment cannot end its description.
fn described<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    match parts.into_iter().collect::<Vec<_>>().join(" ") {
        text if text.is_empty() => text,
        text => format!("{} ", Value::from(text)),
    }
}

fn scalar(ty: &Type) -> String {
    let is_alike = |other: &Type| std::mem::discriminant(other) == std::mem::discriminant(ty);
    match ty {
        Type::Array(item) => format!("[{}]", scalar(item)),
        _ => SCALARS.iter().find(|(it, ..)| is_alike(it)).map_or("String", |it| it.1).to_owned(),
    }
}

fn comparison(ty: &Type) -> String {
    match ty {
        Type::Enum(_) => "label_comparison_exp".to_owned(),
        Type::Other => "other_comparison_exp".to_owned(),
        _ if !ty.is_comparable() => "null_comparison_exp".to_owned(),
        _ => format!("{}_comparison_exp", scalar(ty)),
    }
}

fn operators(ty: &Type) -> Vec<String> {
    let scalar = scalar(ty);
    let groups: [(bool, &[&str], String); 5] = [
        (ty.is_comparable(), &["_eq", "_neq"], scalar.to_owned()),
        (ty.is_ordered(), &["_gt", "_gte", "_lt", "_lte"], scalar.to_owned()),
        (ty.is_comparable(), &["_in", "_nin"], format!("[{scalar}!]")),
        (true, &["_is_null"], "Boolean".to_owned()),
        (ty.is_textual(), &["_like", "_nlike", "_ilike", "_nilike"], "String".to_owned()),
    ];
    let offered = groups.iter().filter(|(is_offered, ..)| *is_offered);
    offered
        .flat_map(|(_, names, ty)| names.iter().map(move |name| format!("{name}: {ty}")))
        .collect()
}
