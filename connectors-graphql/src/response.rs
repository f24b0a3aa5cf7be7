//! A GraphQL response as a result.

use connectors_core::text::{Long, parse_exact, without_whitespace};
use connectors_core::{Error, ErrorKind, Output, Result};
use serde_json::Value;

/// The result for the JSON text of a response. Its text keeps every digit of every number, and in
/// its data a number that would be rounded is a string.
///
/// Partial data comes with its errors. It is a failure when there are errors and no field has a value.
pub fn output(response: &str) -> Result<Output> {
    let value = parse_exact(response, Long::Numbers).unwrap_or_default();
    let data = value.get("data").and_then(Value::as_object);
    let errors = value.get("errors").filter(|it| !it.is_null());
    let has_errors = errors.is_some_and(|it| it.as_array().is_none_or(|all| !all.is_empty()));
    if data.is_none() && !has_errors {
        return Err(Error::new(ErrorKind::Upstream, "the reply is not a GraphQL response"));
    }
    let mut output = Output::text(without_whitespace(response));
    output.is_error = has_errors && data.is_none_or(|data| data.values().all(Value::is_null));
    Ok(output.with_structured(value))
}
