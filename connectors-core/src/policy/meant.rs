//! Reads arguments as they were meant, where a model put quotes around something that is no text.

use serde_json::{Map, Value};

use super::is_deeper_than;
use super::pin_schema::{admits, branches, item_schemas, property_schemas};
use crate::text::{Long, parse_exact};
use crate::{Error, ErrorKind};

/// Text within text can nest without end. This is past any `max_depth`, which the hub checks after.
pub(crate) const MAX_UNQUOTED_DEPTH: usize = 128;

/// The object that `arguments` spells, if they are JSON text. Anything else is given back as it is.
pub(crate) fn unquoted(arguments: Value) -> Value {
    let Value::String(text) = &arguments else { return arguments };
    if text.trim().is_empty() {
        return Value::Null;
    }
    let twice = |parsed: Value| match parsed {
        Value::String(text) => parse(&text),
        parsed => Some(parsed),
    };
    let parsed = parse(text).and_then(twice);
    parsed.filter(|parsed| parsed.is_object() || parsed.is_null()).unwrap_or(arguments)
}

/// The refusal of arguments that are no object. It shows nothing of them.
pub(crate) fn not_an_object(arguments: &Value) -> Error {
    let message = match arguments.as_str().map(serde_json::from_str::<Value>) {
        Some(Err(error)) => format!(
            "the arguments must be a JSON object, and are not valid JSON ({error}); \
             nothing ran, so send the whole call again"
        ),
        _ => "the arguments must be a JSON object, with one key for each argument".to_owned(),
    };
    Error::new(ErrorKind::InvalidArguments, message)
}

/// `arguments` without the quotes around values that `schema` takes only unquoted, if there are any.
///
/// [`View::step`](crate::View::step) does this. Call it only to look at the arguments before that.
pub fn as_meant(schema: &Value, arguments: &Map<String, Value>) -> Option<Map<String, Value>> {
    if !arguments.values().any(may_be_quoted) {
        return None;
    }
    let mut meant = Value::Object(arguments.clone());
    let changed = unquote(schema, vec![schema], &mut meant, MAX_UNQUOTED_DEPTH);
    meant.as_object_mut().filter(|_| changed).map(std::mem::take)
}

/// Spares most calls the look at the schema.
fn may_be_quoted(value: &Value) -> bool {
    match value {
        Value::String(text) => {
            matches!(text.as_str(), "true" | "false")
                || text.trim_start().starts_with(['{', '['])
                || (text.len() <= 32 && text.parse::<f64>().is_ok())
        }
        Value::Array(items) => items.iter().any(may_be_quoted),
        Value::Object(map) => map.values().any(may_be_quoted),
        _ => false,
    }
}

/// Says whether it changed anything. Any one of `schemas` may be the one that applies.
fn unquote(root: &Value, schemas: Vec<&Value>, value: &mut Value, depth: usize) -> bool {
    if depth == 0 || schemas.is_empty() || !may_be_quoted(value) {
        return false;
    }
    let mut changed = open_quotes(root, &schemas, value, depth);
    let schemas = branches(root, schemas);
    match value {
        Value::Object(map) => {
            for (key, field) in map {
                changed |= unquote(root, property_schemas(&schemas, key), field, depth - 1);
            }
        }
        Value::Array(items) => {
            for (position, item) in items.iter_mut().enumerate() {
                changed |= unquote(root, item_schemas(&schemas, position), item, depth - 1);
            }
        }
        _ => {}
    }
    changed
}

/// Puts what a text spells in its place, if `schemas` take that and no text. Says whether it did.
pub(crate) fn open_quotes(
    root: &Value,
    schemas: &[&Value],
    value: &mut Value,
    depth: usize,
) -> bool {
    let fits = |value: &Value| schemas.iter().any(|schema| admits(root, schema, value));
    let parsed = value.as_str().filter(|_| may_be_quoted(value) && !fits(value)).and_then(parse);
    let parsed = parsed.filter(|parsed| fits(parsed) && !is_deeper_than(parsed, depth));
    parsed.map(|parsed| *value = parsed).is_some()
}

/// A rounded id would name something else, so such an integer stays text. A decimal does only
/// where the model itself put quotes around it.
fn parse(text: &str) -> Option<Value> {
    let is_nested = text.trim_start().starts_with(['{', '[']);
    parse_exact(text, if is_nested { Long::Integers } else { Long::Numbers }).ok()
}
