//! A parsed file, in any of the formats.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::nearest;

/// Like a JSON value, but it keeps the order of keys and refuses one that is repeated.
pub(super) enum Node {
    Null,
    Text(String),
    /// A number or a boolean and, where the format lets text go unquoted, how it was written.
    Plain(Value, Option<String>),
    List(Vec<Node>),
    Map(IndexMap<String, Node>),
}

impl Node {
    pub(super) fn plain(value: impl Into<Value>) -> Self {
        Self::Plain(value.into(), None)
    }

    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.get(key)
    }

    pub(super) fn position(&self, key: &str) -> Option<usize> {
        self.entries()?.get_index_of(key)
    }

    fn entries(&self) -> Option<&IndexMap<String, Self>> {
        if let Self::Map(entries) = self { Some(entries) } else { None }
    }
}

pub(super) fn duplicate_key(key: &str) -> String {
    format!("the key `{}` is given twice", nearest::short(key))
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::plain(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::plain(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::plain(value))
    }

    // Digits that overflow 64 bits are an id or a token, and a float would lose some.
    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        Ok(Node::plain(value.to_string()))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        Ok(Node::plain(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::plain(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Node, A::Error> {
        let items = std::iter::from_fn(|| seq.next_element().transpose());
        items.collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = IndexMap::new();
        while let Some(key) = map.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(de::Error::custom(duplicate_key(&key)));
            }
            entries.insert(key, map.next_value()?);
        }
        Ok(Node::Map(entries))
    }
}
