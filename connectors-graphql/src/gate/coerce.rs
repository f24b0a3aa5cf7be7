//! JSON as a value of a GraphQL type: variables, and the values of pins.

use apollo_compiler::ast::Type;
use apollo_compiler::schema::ExtendedType;
use connectors_core::text::{Long, parse_exact};
use connectors_core::{Result, nearest};
use serde_json::Value;

use super::explain::{self, invalid};
use super::{Input, ORDERED};
use crate::visible::Visible;

/// Whether required input fields are there is left to `complete`, since a pin may add them.
pub(super) fn coerce(value: &Value, ty: &Type, path: &str, visible: &Visible<'_>) -> Result<Input> {
    let mistyped = |hint: &str| invalid(format!("`{path}` must be of type `{ty}`{hint}"));
    if value.is_null() {
        return if ty.is_non_null() { Err(mistyped(", and is null")) } else { Ok(Input::Null) };
    }
    if ty.is_list() {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let item = |(at, item)| coerce(item, ty.item_type(), &format!("{path}[{at}]"), visible);
        return items.iter().enumerate().map(item).collect::<Result<_>>().map(Input::List);
    }
    let name = ty.inner_named_type();
    let meant = value.as_str().and_then(|text| unquoted(text, name));
    let value = meant.as_ref().unwrap_or(value);
    let whole = value.as_f64().filter(|number| number.fract() == 0.0);
    match (visible.graph.schema().types.get(name), value) {
        (Some(ExtendedType::Scalar(_)), _) => match (name.as_str(), whole) {
            ("Int", Some(number)) if (i32::MIN.into()..=i32::MAX.into()).contains(&number) => {
                Ok(Input::Number((number as i32).to_string()))
            }
            ("Int", Some(_)) => Err(mistyped(", which has 32 bits")),
            ("ID", Some(number)) if value.is_f64() => Ok(Input::Number(format!("{number:.0}"))),
            ("Int", None) => Err(mistyped("")),
            ("ID", None) | ("String", _) if !value.is_string() => Err(mistyped("")),
            ("Float", _) if !value.is_number() => Err(mistyped("")),
            ("Boolean", _) if !value.is_boolean() => Err(mistyped("")),
            _ => Ok(Input::untyped(value)),
        },
        (Some(ExtendedType::Enum(it)), Value::String(text)) => {
            let known = it.values.get_key_value(text.as_str());
            let known = known.ok_or_else(|| mistyped(&explain::member(text, name, visible)))?;
            Ok(Input::Enum(known.0.clone()))
        }
        (Some(ExtendedType::InputObject(it)), Value::Object(map)) => {
            if it.directives.has(ORDERED) && map.values().filter(|it| !it.is_null()).count() > 1 {
                return Err(invalid(format!(
                    "the keys of `{path}` have no order in JSON; write a list of objects with one key each"
                )));
            }
            let entry = |(key, value): (&String, _)| {
                let field = it.fields.get(key.as_str()).ok_or_else(|| {
                    let (hint, key) = (explain::member(key, name, visible), nearest::short(key));
                    invalid(format!("`{path}`: field `{key}` does not exist on `{name}`{hint}"))
                })?;
                Ok((key.clone(), coerce(value, &field.ty, &format!("{path}.{key}"), visible)?))
            };
            map.iter().map(entry).collect::<Result<_>>().map(Input::Object)
        }
        _ => Err(mistyped("")),
    }
}

/// What `text` spells, for a scalar that takes no text. Models put quotes around numbers, and the
/// tenants and users in pins are always text, so `07` must not pass for `7`.
fn unquoted(text: &str, scalar: &str) -> Option<Value> {
    match scalar {
        "Int" => text.parse::<i32>().ok().filter(|it| it.to_string() == text).map(Value::from),
        "Float" => parse_exact(text, Long::Numbers).ok().filter(Value::is_number),
        "Boolean" => text.parse::<bool>().ok().map(Value::from),
        _ => None,
    }
}
