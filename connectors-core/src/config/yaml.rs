//! YAML, read so that unquoted text stays what was typed.

use std::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Error;

use super::document::Fault;
use super::node::{Node, duplicate_key};
use crate::text::yaml_options as options;

pub(super) fn parse(text: &str) -> Result<Node, Fault> {
    let read = || {
        let mut node = serde_saphyr::from_str_with_options(text, options())?;
        serde_saphyr::with_deserializer_from_str_with_options(text, options(), |deserializer| {
            Spellings(&mut node).deserialize(deserializer)
        })?;
        Ok(node)
    };
    read().map_err(|error: Error| Fault {
        reason: reason(error.original_error()),
        place: error.location().map(|at| (at.line() as usize, at.column() as usize)),
    })
}

/// The parser's own wording is kept only where it is known to quote no value.
fn reason(error: &Error) -> String {
    match error {
        Error::ExternalMessage { msg, .. } | Error::Message { msg, .. } => msg,
        Error::DuplicateMappingKey { key, .. } => {
            return duplicate_key(key.as_deref().unwrap_or_default());
        }
        Error::UnsupportedTag { .. } => "text that starts with `!` needs quotes around it",
        Error::UnknownAnchor { .. } => "no such anchor; text that starts with `*` needs quotes",
        Error::MultipleDocuments { .. } => "`---` starts a second document, and one is allowed",
        Error::MergeValueNotMapOrSeqOfMaps { .. } => "`<<` takes a map, or a list of maps",
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
            "it nests too deep, or its aliases make it too large"
        }
        Error::Unexpected { expected, .. } => return format!("expected {expected}"),
        _ => "this is not a key or value that a config file can hold",
    }
    .to_owned()
}

/// A second pass, for the text of each number and boolean. Without it, the argument `3.10` would
/// reach a command as `3.1`, and the token `0x1F` a server as `31`.
struct Spellings<'a>(&'a mut Node);

impl<'de> DeserializeSeed<'de> for Spellings<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Node::Plain(_, spelling) => *spelling = Some(String::deserialize(deserializer)?),
            Node::List(_) | Node::Map(_) => deserializer.deserialize_any(self)?,
            Node::Null | Node::Text(_) => _ = IgnoredAny::deserialize(deserializer)?,
        }
        Ok(())
    }
}

impl<'de> Visitor<'de> for Spellings<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what the first pass found")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        if let Node::List(items) = self.0 {
            items
                .iter_mut()
                .try_for_each(|item| seq.next_element_seed(Spellings(item)).map(drop))?;
        }
        seq.next_element::<IgnoredAny>().map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        if let Node::Map(entries) = self.0 {
            for value in entries.values_mut() {
                map.next_entry_seed(std::marker::PhantomData::<String>, Spellings(value))?;
            }
        }
        map.next_key::<IgnoredAny>().map(drop)
    }
}
