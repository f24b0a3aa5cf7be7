//! From a file's bytes to a tree.

use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeValue};

use super::node::{Node, duplicate_key};
use super::yaml;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Json,
    Yaml,
    Toml,
}

/// Why a text cannot be parsed, without any of the text.
pub(super) struct Fault {
    pub(super) reason: String,
    /// The line and the column, from 1.
    pub(super) place: Option<(usize, usize)>,
}

impl Format {
    pub(super) fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("json") => Ok(Self::Json),
            Some("yaml" | "yml") => Ok(Self::Yaml),
            Some("toml") => Ok(Self::Toml),
            _ => Err(Error::config("the name must end in .yaml, .yml, .json or .toml")),
        }
    }

    pub(super) fn parse(self, bytes: &[u8]) -> Result<Node> {
        let text = crate::text::decode(bytes)?;
        let parsed = match self {
            Self::Json => json(&text),
            Self::Yaml => yaml::parse(&text),
            Self::Toml => toml(&text),
        };
        parsed.map_err(|Fault { reason, place }| {
            let Some((line, column)) = place else { return Error::config(reason) };
            let hint = self.hint(&text, line);
            Error::config(format!("line {line}, column {}: {reason}{hint}", column.max(1)))
        })
    }

    /// The usual mistakes, which the parsers describe only by their effect.
    fn hint(self, text: &str, line: usize) -> &'static str {
        let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let bare = line.split('"').step_by(2).collect::<String>();
        match self {
            Self::Json if ["//", "/*", "#"].iter().any(|start| bare.contains(start)) => {
                "; JSON has no comments, but YAML and TOML do"
            }
            _ if bare.contains("${") => "; a `${NAME}` here needs quotes around it",
            _ if bare.contains(['“', '”', '‘', '’']) => {
                "; curly quotes must be straight ones"
            }
            _ if bare.starts_with("```") => "; remove the Markdown fence",
            // After a colon, YAML notices it only on a later line.
            _ if bare.contains('\u{a0}') || text.contains(":\u{a0}") => {
                "; replace the no-break spaces with plain ones"
            }
            _ => "",
        }
    }
}

fn json(text: &str) -> Result<Node, Fault> {
    serde_json::from_str(text).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let reason = error.to_string().replace(&format!(" at line {line} column {column}"), "");
        Fault { reason, place: Some((line, column)) }
    })
}

fn toml(text: &str) -> Result<Node, Fault> {
    let fault = |reason: String, offset: Option<usize>| {
        let place = offset.and_then(|offset| text.get(..offset)).map(|before| {
            let line = before.rsplit('\n').next().unwrap_or_default();
            (before.matches('\n').count() + 1, line.chars().count() + 1)
        });
        Fault { reason, place }
    };
    let table = toml::de::DeTable::parse(text).map_err(|error| {
        let reason = match (error.message(), error.span().and_then(|span| text.get(span))) {
            ("duplicate key", Some(key)) => duplicate_key(key),
            (message, _) => message.to_owned(),
        };
        fault(reason, error.span().map(|span| span.start))
    })?;
    from_toml(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
        .map_err(|offset| fault("the number is out of range".to_owned(), Some(offset)))
}

/// Fails with the offset of a number that JSON cannot hold.
fn from_toml(value: Spanned<DeValue<'_>>) -> Result<Node, usize> {
    let offset = value.span().start;
    Ok(match value.into_inner() {
        DeValue::String(text) => Node::Text(text.into_owned()),
        DeValue::Datetime(date) => Node::Text(date.to_string()),
        DeValue::Boolean(value) => Node::plain(value),
        DeValue::Integer(number) => {
            Node::plain(i64::from_str_radix(number.as_str(), number.radix()).or(Err(offset))?)
        }
        DeValue::Float(number) => {
            let number = number.as_str().parse().ok().and_then(serde_json::Number::from_f64);
            Node::plain(number.ok_or(offset)?)
        }
        DeValue::Array(items) => {
            Node::List(items.into_iter().map(from_toml).collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => {
            // The `preserve_order` feature would do this, and for the host's own TOML as well.
            let mut entries: Vec<(Spanned<DeString<'_>>, _)> = table.into_iter().collect();
            entries.sort_by_key(|(key, _)| key.span().start);
            let entries = entries
                .into_iter()
                .map(|(key, value)| Ok((key.into_inner().into_owned(), from_toml(value)?)));
            Node::Map(entries.collect::<Result<_, usize>>()?)
        }
    })
}
