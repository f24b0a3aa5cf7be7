//! JSON values as the text of a parameter.

use std::borrow::Cow;

use connectors_core::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use serde_json::{Map, Value};

/// Encodes all but the characters that mean nothing anywhere in a URL.
pub(super) const STRICT: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A string as it is, a number without an exponent or a needless `.0`, and the rest as JSON.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match (value, value.as_f64()) {
        (Value::String(text), _) => text.into(),
        (_, Some(number)) if value.is_f64() => number.to_string().into(),
        _ => json(value).into(),
    }
}

/// JSON with sorted keys, so that the same arguments make the same request in every build.
pub(super) fn json(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}

/// A value as a document of this media type.
pub(super) fn document(value: &Value, media_type: &str) -> String {
    if media_type.contains("json") { json(value) } else { text(value).into_owned() }
}

/// The members that are not null, sorted.
pub(super) fn members(object: &Map<String, Value>) -> Vec<(&str, &Value)> {
    let given = object.iter().filter(|(_, value)| !value.is_null());
    let mut members: Vec<_> = given.map(|(key, value)| (key.as_str(), value)).collect();
    members.sort_unstable_by_key(|(key, _)| *key);
    members
}

/// The pieces that a style puts delimiters between: a scalar, an array's items, or an object's
/// keys and values, which `explode` joins as `key=value`.
pub(super) fn pieces(
    value: &Value,
    explode: bool,
    encode: impl Fn(&str) -> Result<String>,
) -> Result<Vec<String>> {
    let piece = |value| encode(&text(value));
    match value {
        Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(piece).collect(),
        Value::Object(object) if explode => (members(object).into_iter())
            .map(|(key, value)| Ok(format!("{}={}", encode(key)?, piece(value)?)))
            .collect(),
        Value::Object(object) => {
            members(object).into_iter().flat_map(|(key, it)| [encode(key), piece(it)]).collect()
        }
        scalar => Ok(vec![piece(scalar)?]),
    }
}

/// Leaves a piece as it is.
pub(super) fn verbatim(piece: &str) -> Result<String> {
    Ok(piece.to_owned())
}
