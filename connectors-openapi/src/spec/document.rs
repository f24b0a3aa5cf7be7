//! One file of a spec: its JSON, and an index of slices into it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use connectors_core::{Error, Result, text};
use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;
use url::Url;

use super::FastMap;

pub(super) const METHODS: [&str; 9] =
    ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

pub(super) struct Document {
    /// What its references start from.
    pub(super) url: Url,
    pub(super) json: Bytes,
    root: Node,
}

/// A value in a document. Its members are found by the first pass, or else when first asked for.
#[derive(Clone, Default)]
pub(super) struct Node {
    /// Empty if the first pass went inside it.
    span: Range<usize>,
    members: OnceLock<Arc<Members>>,
}

type Members = FastMap<Box<str>, Node>;

/// A node, with the document that it is in.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) document: &'a Document,
    pub(super) node: &'a Node,
}

impl Document {
    /// Reads JSON or YAML, whatever the file's name or media type says.
    pub(super) fn parse(url: Url, bytes: &Bytes, max_bytes: usize) -> Result<Self> {
        let text = text::decode(bytes)?;
        let from_yaml = || Self::of_json(url.clone(), text::yaml_to_json(&text, max_bytes)?.into());
        match text.trim_start().chars().next() {
            None => Err(Error::config("it is empty")),
            Some('<') => Err(Error::config(
                "it is an HTML or XML page; look on it for a link to the JSON or YAML, \
                 such as /openapi.json",
            )),
            Some('`') => Err(Error::config("it is in a Markdown fence; remove the ``` lines")),
            Some('/') => Err(Error::config("it starts with a comment, which JSON does not allow")),
            Some('{' | '[') => {
                let json = match &text {
                    Cow::Borrowed(text) => bytes.slice_ref(text.as_bytes()),
                    Cow::Owned(text) => text.clone().into(),
                };
                // YAML may start with a brace too.
                Self::of_json(url.clone(), json).or_else(|error| from_yaml().or(Err(error)))
            }
            Some(_) => from_yaml(),
        }
    }

    pub(super) fn of_json(url: Url, json: Bytes) -> Result<Self> {
        let invalid = |cause| Error::config(format!("it is not valid JSON: {cause}"));
        let root = Indexer { json: &json, level: Level::Root }.run(&json).map_err(invalid)?;
        Ok(Self { url, root: Node { span: 0..json.len(), ..root }, json })
    }

    pub(super) fn root(&self) -> Part<'_> {
        Part { document: self, node: &self.root }
    }

    /// Its references to other documents. Quotes inside a string are escaped, so a search finds only keys.
    pub(super) fn outside_references(&self) -> impl Iterator<Item = String> {
        const KEY: &[u8] = br#""$ref""#;
        memchr::memmem::find_iter(&self.json, KEY).filter_map(|at| {
            let rest = self.json.get(at + KEY.len()..)?.trim_ascii_start();
            let value = rest.strip_prefix(b":")?.trim_ascii_start();
            let is_outside = value.starts_with(b"\"") && !value.starts_with(b"\"#");
            let read = || String::deserialize(&mut serde_json::Deserializer::from_slice(value));
            is_outside.then(read)?.ok()
        })
    }
}

impl<'a> Part<'a> {
    /// A member of an object or, by its number, of an array.
    pub(super) fn get(self, key: &str) -> Option<Self> {
        Some(Self { node: self.index().get(key)?, ..self })
    }

    /// In the document's order.
    pub(super) fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.index().iter().map(move |(key, node)| (&**key, Self { node, ..self }))
    }

    /// A member, if it is there and has this shape.
    pub(super) fn read<T: Deserialize<'a>>(self, key: &str) -> Option<T> {
        self.get(key)?.parse()
    }

    pub(super) fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(str::from_utf8(self.json()).ok()?).ok()
    }

    /// A member that should be text. YAML makes a number of `version: 2`.
    pub(super) fn text(self, key: &str) -> Option<String> {
        match self.read(key)? {
            Value::String(text) => Some(text).filter(|text| !text.trim().is_empty()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    /// Whether `word` stands anywhere in it, or may.
    pub(super) fn mentions(self, word: &str) -> bool {
        self.node.span.is_empty() || memchr::memmem::find(self.json(), word.as_bytes()).is_some()
    }

    pub(super) fn is_object(self) -> bool {
        self.json().first().map_or_else(|| !self.index().is_empty(), |first| *first == b'{')
    }

    pub(super) fn to_value(self) -> Result<Value> {
        if self.node.span.is_empty() {
            return self.members().map(|(key, part)| Ok((key, part.to_value()?))).collect();
        }
        serde_json::from_slice(self.json())
            .map_err(|cause| Error::config(format!("a part of the spec cannot be read: {cause}")))
    }

    fn json(self) -> &'a [u8] {
        self.document.json.get(self.node.span.clone()).unwrap_or_default()
    }

    fn index(self) -> &'a Members {
        self.node.members.get_or_init(|| {
            let indexer = Indexer { json: &self.document.json, level: Level::Last };
            indexer.run(self.json()).unwrap_or_default().members.into_inner().unwrap_or_default()
        })
    }
}

/// Where the first pass is. It goes down to each operation's fields and to each component.
#[derive(Clone, Copy)]
enum Level {
    Root,
    Paths,
    PathItem,
    Components,
    Last,
}

impl Level {
    fn inside(self, key: &str) -> Option<Self> {
        match (self, key) {
            (Self::Root, "paths") => Some(Self::Paths),
            (Self::Root, "components") => Some(Self::Components),
            (Self::Root, "definitions") | (Self::Components, _) => Some(Self::Last),
            (Self::Paths, _) => Some(Self::PathItem),
            (Self::PathItem, _) if METHODS.contains(&key) => Some(Self::Last),
            _ => None,
        }
    }
}

/// Finds the members of a value. Anything but an object or an array has none.
#[derive(Clone, Copy)]
struct Indexer<'a> {
    json: &'a [u8],
    level: Level,
}

impl Indexer<'_> {
    fn run(self, slice: &[u8]) -> serde_json::Result<Node> {
        let text = str::from_utf8(slice).map_err(serde::de::Error::custom)?;
        let mut deserializer = serde_json::Deserializer::from_str(text);
        let node = self.deserialize(&mut deserializer)?;
        deserializer.end().map(|()| node)
    }

    fn slice(self, raw: &RawValue) -> Node {
        let start = raw.get().as_ptr().addr() - self.json.as_ptr().addr();
        Node { span: start..start + raw.get().len(), members: OnceLock::new() }
    }
}

impl From<Members> for Node {
    fn from(mut members: Members) -> Self {
        members.shrink_to_fit();
        Self { span: 0..0, members: Arc::new(members).into() }
    }
}

impl<'de> DeserializeSeed<'de> for Indexer<'de> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! no_members {
    ($($visit:ident($($scalar:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<Node, E> {
            Ok(Node::default())
        })*
    };
}

impl<'de> Visitor<'de> for Indexer<'de> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut members = Members::default();
        while let Some(key) = map.next_key::<Box<str>>()? {
            let node = match self.level.inside(&key) {
                Some(level) => map.next_value_seed(Self { level, ..self })?,
                None => self.slice(map.next_value()?),
            };
            members.insert(key, node);
        }
        Ok(members.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Node, A::Error> {
        let mut members = Members::default();
        while let Some(raw) = seq.next_element()? {
            members.insert(members.len().to_string().into(), self.slice(raw));
        }
        Ok(members.into())
    }

    no_members!(visit_unit(), visit_bool(bool), visit_str(&str));
    no_members!(visit_i64(i64), visit_u64(u64), visit_f64(f64));
}
