//! `${NAME}` and `${NAME:-default}`.

use std::ffi::OsString;

use crate::{Error, Result, nearest};

/// Looks up an environment variable.
pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// Expands each reference once, so that a variable's value is never read for more.
/// `$${` stands for a literal `${`.
pub(super) fn expand(mut text: &str, variables: Variables<'_>) -> Result<String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${") {
        expanded += before;
        text = if before.ends_with('$') {
            expanded.push('{');
            after
        } else {
            let (reference, rest) = after.split_once('}').ok_or_else(malformed)?;
            expanded += &look_up(reference, variables)?;
            rest
        };
    }
    Ok(expanded + text)
}

fn look_up(reference: &str, variables: Variables<'_>) -> Result<String> {
    let (name, default) = reference.split_once(":-").unzip();
    let name = name.unwrap_or(reference);
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_name || reference.contains("${") {
        return Err(malformed());
    }
    let fault = |what| Error::config(format!("the variable `{}` {what}", nearest::short(name)));
    // As in a shell, the default also stands in for an empty value.
    match (variables(name).filter(|value| !value.is_empty() || default.is_none()), default) {
        (Some(value), _) => value.into_string().map_err(|_| fault("is not UTF-8")),
        (None, Some(default)) => Ok(default.to_owned()),
        (None, None) => Err(fault("is not set")),
    }
}

fn malformed() -> Error {
    Error::config(
        "`${` must start `${NAME}` or `${NAME:-default}`, with no other inside; \
         write `$${` for the characters themselves",
    )
}
