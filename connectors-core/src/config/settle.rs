//! From a tree to JSON: variables are expanded, and each value gets the type that its place takes.
//!
//! `timeout_ms: ${T}` must become a number while `bearer: ${T}` stays text, whatever `T` holds.
//! The schema tells the two apart, for kinds that core does not know too.

use serde_json::{Map, Number, Value};

use super::expand::{Variables, expand};
use super::node::Node;
use crate::{Error, Result, nearest};

pub(super) fn settle(node: &Node, schema: &Value, variables: Variables<'_>) -> Result<Value> {
    Place::new(String::new(), schema, [schema]).settle(node, variables)
}

/// A key path, and every schema that a value there may meet.
struct Place<'a> {
    path: String,
    root: &'a Value,
    schemas: Vec<&'a Value>,
}

impl<'a> Place<'a> {
    fn new(path: String, root: &'a Value, direct: impl IntoIterator<Item = &'a Value>) -> Self {
        let (mut schemas, mut unread) = (Vec::<&Value>::new(), Vec::from_iter(direct));
        while let Some(schema) = unread.pop() {
            if schemas.iter().any(|seen| std::ptr::eq(*seen, schema)) {
                continue;
            }
            let reference = schema.get("$ref").and_then(|to| to.as_str()?.strip_prefix('#'));
            unread.extend(reference.and_then(|pointer| root.pointer(pointer)));
            let branches = ["oneOf", "anyOf", "allOf"].map(|keyword| schema.get(keyword));
            unread.extend(branches.into_iter().flatten().filter_map(Value::as_array).flatten());
            schemas.push(schema);
        }
        Self { path, root, schemas }
    }

    fn settle(&self, node: &Node, variables: Variables<'_>) -> Result<Value> {
        Ok(match node {
            Node::Null => self.empty(),
            Node::Plain(_, Some(spelling)) if self.takes("string") => spelling.as_str().into(),
            Node::Plain(value, _) => value.clone(),
            Node::Text(text) => {
                let text = expand(text, variables).map_err(|error| self.fault(error.message()))?;
                self.scalar(&text).unwrap_or(text.into())
            }
            Node::List(items) => (items.iter().enumerate())
                .map(|(index, item)| self.item(index).settle(item, variables))
                .collect::<Result<_>>()?,
            Node::Map(entries) => (entries.iter())
                .map(|(key, value)| match value {
                    // YAML reads `{ bearer:abc }` as one key, which later errors would print.
                    Node::Null if key.contains([':', '=']) => {
                        Err(self.fault("a key needs `:` and a space between it and its value"))
                    }
                    _ => Ok((key, self.entry(key).settle(value, variables)?)),
                })
                .collect::<Result<_>>()?,
        })
    }

    /// A block whose lines were all commented out. An empty `allow:` must not mean the default.
    fn empty(&self) -> Value {
        if self.takes("array") {
            Value::Array(Vec::new())
        } else if self.takes("object") && !self.takes("string") && !self.takes("null") {
            Value::Object(Map::new())
        } else {
            Value::Null
        }
    }

    /// The number or boolean that `text` spells, if this place takes one and no text.
    fn scalar(&self, text: &str) -> Option<Value> {
        if self.takes("string") {
            None
        } else if self.takes("integer") || self.takes("number") {
            text.trim().parse::<Number>().ok().map(Value::from)
        } else {
            text.trim().parse().ok().filter(|_| self.takes("boolean")).map(Value::Bool)
        }
    }

    fn takes(&self, name: &str) -> bool {
        self.schemas.iter().filter_map(|schema| schema.get("type")).any(|types| match types {
            Value::Array(types) => types.iter().any(|one| one == name),
            one => one == name,
        })
    }

    fn item(&self, index: usize) -> Self {
        let schemas = self.schemas.iter().filter_map(|schema| schema.get("items"));
        Self::new(format!("{}[{index}]", self.path), self.root, schemas)
    }

    fn entry(&self, key: &str) -> Self {
        let schemas = self.schemas.iter().filter_map(|schema| {
            let named = schema.get("properties").and_then(|properties| properties.get(key));
            named.or_else(|| schema.get("additionalProperties"))
        });
        let dot = if self.path.is_empty() { "" } else { "." };
        Self::new(format!("{}{dot}{}", self.path, nearest::short(key)), self.root, schemas)
    }

    fn fault(&self, reason: &str) -> Error {
        let colon = if self.path.is_empty() { "" } else { ": " };
        Error::config(format!("{}{colon}{reason}", self.path))
    }
}
