//! Globs over operations.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use wildmatch::WildMatch;

use crate::Operation;

/// Globs over operation ids and aliases: `*` is any text, `?` one character, and case counts.
///
/// In a config file, one glob or a list of them.
#[derive(Clone, Default, PartialEq)]
pub struct Patterns(Vec<WildMatch>);

impl Patterns {
    /// Matches every operation.
    pub fn all() -> Self {
        "*".into()
    }

    /// Whether any glob matches any of the operation's names.
    pub fn matches(&self, operation: &Operation) -> bool {
        operation.names().any(|name| self.matches_name(name))
    }

    /// Whether any glob matches this name.
    pub fn matches_name(&self, name: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(name))
    }

    /// Whether any glob matches the operation, or one that it may be taken for.
    pub(crate) fn may_match(&self, operation: &Operation) -> bool {
        self.matches(operation)
            || (!operation.lookalikes().is_empty()
                && self.0.iter().any(|glob| resembles(&glob.pattern(), operation)))
    }

    /// Whether there are no globs, so that nothing matches.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has every glob of `other`.
    pub(super) fn includes(&self, other: &Self) -> bool {
        other.0.iter().all(|glob| self.0.contains(glob))
    }

    /// Whether it is sure to match every name that `other` matches.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let covers = |wide: &WildMatch, narrow: &str| {
            // `?` would take a `*` for one character.
            wide.matches(narrow) && !(wide.pattern().contains('?') && narrow.contains('*'))
        };
        let is_covered =
            |glob: &WildMatch| self.0.iter().any(|it| it == glob || covers(it, &glob.pattern()));
        other.0.iter().all(is_covered)
    }

    pub(super) fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    /// The entries that have no wildcard.
    pub fn exact(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(WildMatch::pattern).filter(|pattern| is_exact(pattern))
    }
}

/// Whether `glob` matches one of the operation's [lookalikes](Operation::with_lookalikes).
pub(super) fn resembles(glob: &str, operation: &Operation) -> bool {
    // By way of upper case, since some servers take `ı` for `i`.
    let fold = |name: &str| name.trim_end_matches('/').to_uppercase().to_lowercase();
    operation.lookalikes().iter().any(|name| WildMatch::new(&fold(glob)).matches(&fold(name)))
}

pub(super) fn is_exact(pattern: &str) -> bool {
    !pattern.contains(['*', '?'])
}

impl From<&str> for Patterns {
    fn from(glob: &str) -> Self {
        Self::from_iter([glob])
    }
}

impl<S: AsRef<str>, const N: usize> From<[S; N]> for Patterns {
    fn from(globs: [S; N]) -> Self {
        Self::from_iter(globs)
    }
}

impl<S: AsRef<str>> From<Vec<S>> for Patterns {
    fn from(globs: Vec<S>) -> Self {
        Self::from_iter(globs)
    }
}

impl<S: AsRef<str>> FromIterator<S> for Patterns {
    fn from_iter<I: IntoIterator<Item = S>>(globs: I) -> Self {
        Self(globs.into_iter().map(|glob| WildMatch::new(glob.as_ref())).collect())
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(WildMatch::pattern)).finish()
    }
}

impl Serialize for Patterns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(WildMatch::pattern))
    }
}

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;
        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Patterns;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a glob or a list of globs")
            }

            fn visit_str<E>(self, glob: &str) -> Result<Patterns, E> {
                Ok(glob.into())
            }

            fn visit_seq<A: SeqAccess<'de>>(self, globs: A) -> Result<Patterns, A::Error> {
                Vec::<String>::deserialize(de::value::SeqAccessDeserializer::new(globs))
                    .map(Patterns::from)
            }
        }
        deserializer.deserialize_any(OneOrMany)
    }
}

impl JsonSchema for Patterns {
    fn schema_name() -> Cow<'static, str> {
        "Patterns".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "One glob over operation ids and aliases, or a list of them.",
            "type": ["string", "array"],
            "items": { "type": "string" },
        })
    }
}
