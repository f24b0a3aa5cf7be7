//! Parameter keys that a provider refuses, and the way back from what the model sent.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::Provider;
use crate::policy::{
    MAX_UNQUOTED_DEPTH, admits, branches, has_type, item_schemas, open_quotes, property_schemas,
};

const LONGEST: usize = 64;
/// Leaves room for a number.
const LONGEST_STEM: usize = 56;

/// The keys of one tool that go by another name.
///
/// A new name is no key anywhere in the schema, so it stands for the same key at every level.
#[derive(Debug, Default)]
pub(super) struct Keys {
    shown: HashMap<String, String>,
    original: HashMap<String, String>,
}

impl Keys {
    pub(super) fn new(provider: Provider, schema: &Value) -> Self {
        let mut keys = Self::default();
        if provider.is_openai() {
            return keys;
        }
        let mut all = BTreeSet::new();
        collect(schema, &mut all);
        let mut numbers = HashMap::<String, usize>::new();
        for &key in all.iter().filter(|key| !is_taken_by(provider, key)) {
            let stem = stem(key);
            let number = numbers.entry(stem.clone()).or_default();
            let name = loop {
                *number += 1;
                let name = if *number == 1 { stem.clone() } else { format!("{stem}_{number}") };
                if !all.contains(name.as_str()) && !keys.original.contains_key(&name) {
                    break name;
                }
            };
            keys.shown.insert(key.to_owned(), name.clone());
            keys.original.insert(name, key.to_owned());
        }
        keys
    }

    pub(super) fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    /// The new name of `key`, if it has one.
    pub(super) fn renamed(&self, key: &str) -> Option<&str> {
        self.shown.get(key).map(String::as_str)
    }
}

fn is_taken_by(provider: Provider, key: &str) -> bool {
    let is_gemini = provider == Provider::Gemini;
    let is_safe =
        |c: char| c.is_ascii_alphanumeric() || c == '_' || (!is_gemini && ".-".contains(c));
    (1..=LONGEST).contains(&key.len())
        && key.chars().all(is_safe)
        && !(is_gemini && key.starts_with(|c: char| c.is_ascii_digit()))
}

/// `filter[id]` gives `filter_id`, and `StartTime<` gives `StartTime_lt`.
fn stem(key: &str) -> String {
    let key = key.replace('<', " lt ").replace('>', " gt ");
    let words = key.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    if stem.starts_with(|c: char| c.is_ascii_digit()) || stem.is_empty() {
        stem.insert(0, '_');
    }
    stem.truncate(LONGEST_STEM);
    stem
}

/// The keys that one schema names.
fn declared(schema: &Value) -> impl Iterator<Item = &str> {
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    properties.map(|(key, _)| key.as_str()).chain(required.filter_map(Value::as_str))
}

fn collect<'a>(value: &'a Value, all: &mut BTreeSet<&'a str>) {
    all.extend(declared(value));
    match value {
        Value::Object(map) => map.values().for_each(|inner| collect(inner, all)),
        Value::Array(items) => items.iter().for_each(|inner| collect(inner, all)),
        _ => {}
    }
}

/// What turns the arguments for one tool's definition into those for its own schema.
#[derive(Debug)]
pub(super) struct Restorer {
    pub(super) schema: Value,
    pub(super) keys: Keys,
    /// Whether the definition has the model send null for an argument that it leaves out.
    pub(super) has_added_nulls: bool,
}

impl Restorer {
    pub(super) fn restore(&self, arguments: &mut Value) {
        self.walk(vec![&self.schema], arguments, MAX_UNQUOTED_DEPTH);
    }

    /// A schema that merely names no type was not written with null in mind.
    fn names_null(&self, schemas: &[&Value]) -> bool {
        let all = branches(&self.schema, schemas.to_vec());
        let lists_null = |schema: &&Value| {
            let choices = schema.get("enum").and_then(Value::as_array).into_iter().flatten();
            choices.chain(schema.get("const")).any(Value::is_null)
        };
        (has_type(&all, "null") || all.iter().any(lists_null))
            && schemas.iter().any(|schema| admits(&self.schema, schema, &Value::Null))
    }

    /// It follows the schema, so that the keys of a free-form map stay as they are.
    fn walk(&self, schemas: Vec<&Value>, value: &mut Value, depth: usize) {
        let root = &self.schema;
        // The nested object may have been sent as JSON text, with the new names inside.
        open_quotes(root, &schemas, value, depth);
        if depth == 0 || schemas.is_empty() || !(value.is_object() || value.is_array()) {
            return;
        }
        let schemas = branches(root, schemas);
        for (position, item) in value.as_array_mut().into_iter().flatten().enumerate() {
            self.walk(item_schemas(&schemas, position), item, depth - 1);
        }
        let Value::Object(map) = value else { return };
        let names: HashSet<_> = schemas.iter().flat_map(|schema| declared(schema)).collect();
        let given: HashSet<_> = map.keys().cloned().collect();
        for (key, mut field) in std::mem::take(map) {
            let original = self.keys.original.get(&key);
            let original =
                original.filter(|it| names.contains(it.as_str()) && !given.contains(*it));
            let key = original.cloned().unwrap_or(key);
            let inner = property_schemas(&schemas, &key);
            if !(self.has_added_nulls && field.is_null()) || self.names_null(&inner) {
                self.walk(inner, &mut field, depth - 1);
                map.insert(key, field);
            }
        }
    }
}
