//! The part of the schema that is the same for every database: scalars, and their comparisons.

use connectors_graphql::executor::{ANY_SCALAR, ORDERED};
use serde_json::Value;

use super::Field;
use super::names::Scope;
use crate::Type;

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

const ORDER_BY: &str = r#"
"Nulls come last with asc, and first with desc."
enum order_by { asc desc asc_nulls_first asc_nulls_last desc_nulls_first desc_nulls_last }
"#;

/// Their SDL, and the names that no table's type can then have.
pub(super) fn common() -> (String, Scope) {
    let mut scope = Scope::of(["Query", "Mutation", "Subscription", "ID", "order_by"]);
    let mut text =
        format!("directive @{ANY_SCALAR} on SCALAR directive @{ORDERED} on INPUT_OBJECT{ORDER_BY}");
    for (_, name, description) in &SCALARS {
        scope.claim(name);
        if !description.is_empty() {
            text += &format!("{}scalar {name} @{ANY_SCALAR}\n", described([*description]));
        }
    }
    for ty in SCALARS.iter().map(|(ty, ..)| ty).chain(&[Type::Enum(Vec::new()), Type::Other]) {
        let name = scope.claim(&comparison(ty));
        text += &format!("input {name} {{ {} }}\n", operators(ty).join(" "));
    }
    (text, scope)
}

/// A column as a field or an argument.
pub(super) fn typed(Field { name, column, .. }: &Field, is_required: bool) -> String {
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
pub(super) fn described<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    match parts.into_iter().collect::<Vec<_>>().join(" ") {
        text if text.is_empty() => text,
        text => format!("{} ", Value::from(text)),
    }
}

pub(super) fn scalar(ty: &Type) -> String {
    let is_alike = |other: &Type| std::mem::discriminant(other) == std::mem::discriminant(ty);
    match ty {
        Type::Array(item) => format!("[{}]", scalar(item)),
        _ => SCALARS.iter().find(|(it, ..)| is_alike(it)).map_or("String", |it| it.1).to_owned(),
    }
}

pub(super) fn comparison(ty: &Type) -> String {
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
