//! Finding an argument in a JSON Schema, and hiding a pinned one there.

use std::collections::HashSet;
use std::mem::discriminant;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use crate::{Error, ErrorKind, Result};

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
const CONDITIONALS: [&str; 2] = ["then", "else"];
/// Keywords that can name a hidden argument, and that the model's copy can do without.
const ASIDES: [&str; 8] = [
    "default",
    "example",
    "examples",
    "if",
    "not",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
];
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];
/// References can loop or fan out, so an edit has a bounded depth and size.
const MAX_DEPTH: usize = 32;
const MAX_VISITS: usize = 20_000;

/// What a local `$ref` points at.
pub(crate) fn target<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?)
}

/// `nodes`, and every schema that describes the same value through a reference or a combinator.
pub(crate) fn branches<'a>(root: &'a Value, mut nodes: Vec<&'a Value>) -> Vec<&'a Value> {
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(node) = nodes.pop() {
        if !seen.insert(std::ptr::from_ref(node)) {
            continue;
        }
        found.push(node);
        nodes.extend(node.get("$ref").and_then(Value::as_str).and_then(|to| target(root, to)));
        nodes.extend(COMBINATORS.iter().filter_map(|key| node.get(key)?.as_array()).flatten());
        nodes.extend(CONDITIONALS.iter().filter_map(|key| node.get(key)));
    }
    found
}

/// The schemas that describe the value at `path` below `node`. None means that it is not declared.
pub(super) fn declarations<'a>(
    root: &'a Value,
    node: &'a Value,
    path: &[String],
) -> Vec<&'a Value> {
    path.iter().fold(branches(root, vec![node]), |parents, key| {
        branches(root, parents.iter().filter_map(|it| it.get("properties")?.get(key)).collect())
    })
}

/// What `branches` say of the value under `key`.
pub(crate) fn property_schemas<'a>(branches: &[&'a Value], key: &str) -> Vec<&'a Value> {
    let listed = branches.iter().filter_map(|it| it.get("properties")?.get(key));
    let mut found: Vec<_> = listed.collect();
    if found.is_empty() {
        let patterns = branches.iter().filter_map(|it| it.get("patternProperties")?.as_object());
        found.extend(patterns.flat_map(Map::values));
        found.extend(branches.iter().filter_map(|it| it.get("additionalProperties")));
    }
    found
}

/// What `branches` say of the item at `position`.
pub(crate) fn item_schemas<'a>(branches: &[&'a Value], position: usize) -> Vec<&'a Value> {
    let item = |schema: &&'a Value| {
        let in_tuple = |keyword| schema.get(keyword)?.get(position);
        let any = || schema.get("items").filter(|items| !items.is_array());
        in_tuple("prefixItems").or_else(|| in_tuple("items")).or_else(any)
    };
    branches.iter().filter_map(item).collect()
}

/// Whether `schema` may take a value of this type. Where that is too hard to tell, it may.
pub(crate) fn admits(root: &Value, schema: &Value, value: &Value) -> bool {
    fn look(root: &Value, schema: &Value, value: &Value, looks: &mut usize) -> bool {
        let Some(left) = looks.checked_sub(1) else { return true };
        *looks = left;
        let names: &[&str] = match value {
            Value::Null => &["null"],
            Value::Bool(_) => &["boolean"],
            Value::Number(_) => &["number", "integer"],
            Value::String(_) => &["string"],
            Value::Array(_) => &["array"],
            Value::Object(_) => &["object"],
        };
        let is_alike = |other: &Value| discriminant(other) == discriminant(value);
        let list = |keyword| schema.get(keyword).and_then(Value::as_array);
        let mut inner = |schema| look(root, schema, value, looks);
        let is_of_type = match schema.get("type") {
            Some(_) => names.iter().any(|it| has_type(&[schema], it)),
            // Specs often leave out the type where it is plain to see.
            None if schema.get("properties").or_else(|| schema.get("items")).is_some() => {
                matches!(value, Value::Object(_) | Value::Array(_) | Value::Null)
            }
            None => true,
        };
        schema != false
            && is_of_type
            && schema.get("const").is_none_or(is_alike)
            && list("enum").is_none_or(|choices| choices.iter().any(is_alike))
            && schema.get("$ref").and_then(|to| target(root, to.as_str()?)).is_none_or(&mut inner)
            && list("allOf").is_none_or(|parts| parts.iter().all(&mut inner))
            && list("anyOf").is_none_or(|forms| forms.iter().any(&mut inner))
            && list("oneOf").is_none_or(|forms| forms.iter().any(&mut inner))
    }
    look(root, schema, value, &mut 256)
}

/// Whether `path` leads into an object that takes any key, such as a map of labels.
pub(super) fn is_free_form(root: &Value, path: &[String]) -> bool {
    let parents = (0..path.len()).rev().filter_map(|length| path.get(..length));
    let mut parents = parents.map(|parent| declarations(root, root, parent));
    let nearest = parents.find(|schemas| !schemas.is_empty()).unwrap_or_default();
    let lists_keys = |schema: &&Value| schema.get("properties").is_some();
    let extra = || nearest.iter().filter_map(|schema| schema.get("additionalProperties"));
    extra().all(|schema| schema != false)
        && (extra().count() > 0 || !nearest.iter().any(lists_keys))
}

/// Whether any of `schemas` names this type.
pub(crate) fn has_type(schemas: &[&Value], name: &str) -> bool {
    schemas.iter().filter_map(|schema| schema.get("type")).any(|types| match types {
        Value::Array(types) => types.iter().any(|each| each == name),
        single => single == name,
    })
}

/// What a pin does to the schema that the model sees. Each also makes the argument optional.
#[derive(Clone, Copy)]
pub(super) enum Edit<'a> {
    Hide,
    /// The source's own default no longer holds. A constant takes its place.
    Default(Option<&'a Value>),
}

/// Edits the argument at `path`, and no other that shares a definition with it.
pub(super) fn edit(schema: &mut Value, path: &[String], edit: Edit<'_>) -> Result<()> {
    let root = schema.clone();
    let mut editor = Editor { root: &root, edit, visits: 0, inlined: false };
    editor.visit(schema, path, 0)?;
    if editor.inlined {
        drop_unused_definitions(schema);
    }
    Ok(())
}

struct Editor<'a> {
    root: &'a Value,
    edit: Edit<'a>,
    visits: usize,
    inlined: bool,
}

impl Editor<'_> {
    fn visit(&mut self, node: &mut Value, path: &[String], depth: usize) -> Result<()> {
        self.visits += 1;
        if depth > MAX_DEPTH || self.visits > MAX_VISITS {
            let message = "its schema has too many nested references to hide a pinned argument";
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let (Some((key, rest)), Some(schema)) = (path.split_first(), node.as_object_mut()) else {
            return Ok(());
        };
        if self.inline(schema, path) {
            return self.visit(node, path, depth + 1);
        }
        for (keyword, value) in schema.iter_mut() {
            let alternatives = match value {
                Value::Array(items) if COMBINATORS.contains(&keyword.as_str()) => &mut **items,
                _ if CONDITIONALS.contains(&keyword.as_str()) => std::slice::from_mut(value),
                _ => continue,
            };
            alternatives.iter_mut().try_for_each(|each| self.visit(each, path, depth + 1))?;
        }
        let mut optional = rest.is_empty();
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            match (properties.get_mut(key), rest, self.edit) {
                (Some(_), [], Edit::Hide) => properties.retain(|name, _| name != key),
                (Some(Value::Object(argument)), [], Edit::Default(value)) => {
                    argument.retain(|keyword, _| keyword != "default");
                    argument.extend(value.map(|value| ("default".to_owned(), value.clone())));
                }
                (Some(parent), [_, ..], _) => {
                    self.visit(parent, rest, depth + 1)?;
                    // The pin makes the parent, so the model need not, unless it has more to fill in.
                    let schemas = declarations(self.root, parent, &[]);
                    optional = schemas.iter().all(|schema| schema.get("required").is_none());
                }
                _ => {}
            }
        }
        if optional && let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|name| name != key);
        }
        if matches!(self.edit, Edit::Hide)
            && let Some(name) = path.last()
        {
            let quoted = json!(name).to_string();
            let names_it = |keyword: &str| {
                schema.get(keyword).is_some_and(|it| it.to_string().contains(&quoted))
            };
            let telling: Vec<_> = ASIDES.into_iter().filter(|keyword| names_it(keyword)).collect();
            schema.retain(|keyword, _| !telling.contains(&keyword.as_str()));
        }
        schema.retain(|keyword, value| keyword != "required" || *value != json!([]));
        Ok(())
    }

    /// Replaces a reference that leads to the argument with a copy of its target.
    fn inline(&mut self, schema: &mut Map<String, Value>, path: &[String]) -> bool {
        let reference = schema.get("$ref").and_then(Value::as_str);
        let Some(found @ Value::Object(copy)) = reference.and_then(|to| target(self.root, to))
        else {
            return false;
        };
        if declarations(self.root, found, path).is_empty() {
            return false;
        }
        let mut copy = copy.clone();
        copy.retain(|key, _| !DEFINITIONS.contains(&key.as_str()) && key != "$id");
        schema.retain(|key, _| key != "$ref");
        let is_prose = |key: &str| matches!(key, "title" | "description");
        if copy.iter().all(|(key, it)| is_prose(key) || schema.get(key).is_none_or(|own| own == it))
        {
            for (key, value) in copy {
                schema.entry(key).or_insert(value);
            }
        } else if let Value::Array(all) = schema.entry("allOf").or_insert_with(|| json!([])) {
            all.push(copy.into());
        }
        self.inlined = true;
        true
    }
}

/// Drops the definitions that nothing refers to, since they still show the hidden argument.
fn drop_unused_definitions(schema: &mut Value) {
    let mut used = HashSet::new();
    let own = schema.as_object().into_iter().flatten();
    let own = own.filter(|(key, _)| !DEFINITIONS.contains(&key.as_str()));
    let mut nodes: Vec<&Value> = own.map(|(_, value)| value).collect();
    let mut references: Vec<&str> =
        schema.get("$ref").and_then(Value::as_str).into_iter().collect();
    while !(nodes.is_empty() && references.is_empty()) {
        match nodes.pop() {
            Some(Value::Object(map)) => {
                references.extend(map.get("$ref").and_then(Value::as_str));
                nodes.extend(map.values());
            }
            Some(Value::Array(items)) => nodes.extend(items),
            _ => {}
        }
        for reference in references.drain(..) {
            // A reference into a definition keeps all of it.
            let whole = reference.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
            let definition = target(schema, &whole).filter(|found| !std::ptr::eq(*found, schema));
            nodes.extend(definition.filter(|found| used.insert(std::ptr::from_ref(*found))));
        }
    }
    for keyword in DEFINITIONS {
        let definitions = schema.get(keyword).and_then(Value::as_object).into_iter().flatten();
        let kept = definitions.filter(|(_, it)| used.contains(&std::ptr::from_ref(*it)));
        let kept: Map<_, _> = kept.map(|(name, it)| (name.clone(), it.clone())).collect();
        match schema.as_object_mut() {
            Some(schema) if kept.is_empty() => schema.retain(|key, _| key != keyword),
            Some(schema) => drop(schema.insert(keyword.to_owned(), kept.into())),
            None => {}
        }
    }
}
