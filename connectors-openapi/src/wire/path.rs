//! Path templates: filling them in with values that stay in their places.

use connectors_core::{Error, Result};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::invalid;
use super::values::{STRICT, document, pieces};
use crate::endpoint::{Encoding, Parameter, Style};

/// Encodes what a path cannot hold as it is.
pub(crate) const LITERAL: &AsciiSet = &{
    let (mut set, mut rest) = (CONTROLS.add(b'%'), b" \"#<>?[\\]^`{|}".as_slice());
    while let [byte, tail @ ..] = rest {
        (set, rest) = (set.add(*byte), tail);
    }
    set
};
/// A spec's own text may be encoded already.
const TEMPLATE: &AsciiSet = &LITERAL.remove(b'%');

/// The path and the query in a key of `paths`. A `#fragment` only keeps two keys apart.
pub(super) fn split(key: &str) -> (&str, &str) {
    let key = key.split_once('#').map_or(key, |(key, _)| key);
    // `{?a,b}` lists query parameters, which the operation declares as well.
    let key = key.split_once("{?").map_or(key, |(key, _)| key);
    key.split_once('?').unwrap_or((key, ""))
}

/// Replaces each `{name}` with its `value`, and passes the text between through `literal`.
pub(super) fn fill(
    template: &str,
    literal: impl Fn(&str) -> String,
    value: impl Fn(&str) -> Result<String>,
) -> Result<String> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        filled.extend([literal(before), value(name)?]);
        rest = after;
    }
    Ok(filled + &literal(rest))
}

/// The encoded path, which starts with a slash and has no segment that a URL would resolve.
pub(super) fn build<'a>(
    template: &str,
    argument: impl Fn(&str) -> Result<(&'a Parameter, &'a Value)>,
) -> Result<String> {
    let literal = |text: &str| utf8_percent_encode(text, TEMPLATE).to_string();
    let path = fill(template.strip_prefix('/').unwrap_or(template), literal, |name| {
        argument(name).and_then(|(parameter, value)| expand(parameter, value))
    })?;
    match path.split('/').any(|it| is_dots(&percent_decode_str(it).decode_utf8_lossy())) {
        true if template.contains('{') => Err(invalid("path", "cannot make a `.` or `..` segment")),
        true => Err(Error::config("the operation's path has a `.` or `..` segment")),
        false => Ok(format!("/{path}")),
    }
}

fn expand(parameter: &Parameter, value: &Value) -> Result<String> {
    let refuse = |fault| invalid(&format!("path.{}", parameter.name), fault);
    let segment = |text: &str| {
        // Some servers decode before they route, so an encoded `../` would still climb.
        if text.is_empty() || text.split(['/', '\\', ';']).any(is_dots) {
            Err(refuse("cannot be empty, `.` or `..`, or have such a segment"))
        } else if text.contains(char::is_control) {
            Err(refuse("cannot have a control character"))
        } else {
            Ok(utf8_percent_encode(text, STRICT).to_string())
        }
    };
    let encode = |text: &str| match parameter.multi_segment {
        true => Ok(text.split('/').map(segment).collect::<Result<Vec<_>>>()?.join("/")),
        false => segment(text),
    };
    let (style, explode) = match &parameter.encoding {
        Encoding::Content(media_type) => return segment(&document(value, media_type)),
        Encoding::Styled { style, explode, .. } => (*style, *explode),
    };
    let pieces = pieces(value, explode, encode)?;
    if pieces.is_empty() {
        return Err(refuse("cannot be empty"));
    }
    let named = format!(";{}=", utf8_percent_encode(&parameter.name, STRICT));
    let (first, between) = match (style, explode) {
        (Style::Label, true) => (".", "."),
        (Style::Label, false) => (".", ","),
        (Style::Matrix, true) if value.is_object() => (";", ";"),
        (Style::Matrix, true) => (&*named, &*named),
        (Style::Matrix, false) => (&*named, ","),
        _ => ("", style.delimiter().1),
    };
    Ok(format!("{first}{}", pieces.join(between)))
}

fn is_dots(segment: &str) -> bool {
    matches!(segment, "." | "..")
}
