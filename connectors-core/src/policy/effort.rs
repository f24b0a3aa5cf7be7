//! How much work validating would be, found before doing it.
//!
//! References let a small schema recurse without bound, and make the list of errors grow
//! exponentially with the nesting of the arguments.

use std::collections::HashMap;

use serde_json::Value;

use super::pin_schema::target;

/// Schemas within schemas, over all levels of the arguments. The validator recurses this deep.
pub(super) const MAX_DEPTH: usize = 256;
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else"];
const FOR_ANY_ITEM: [&str; 4] = ["items", "additionalItems", "contains", "unevaluatedItems"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Ordinary,
    /// A verdict is cheap, since the validator remembers those. A list of errors is not.
    VerdictOnly,
    TooDeep,
}

pub(super) fn estimate(schema: &Value, arguments: &Value) -> Effort {
    let mut walk = Walk { root: schema, known: HashMap::new(), visits: 0 };
    match walk.visit(schema, arguments, 0) {
        None => Effort::TooDeep,
        Some(size) if size.paths > 10_000 + 8 * walk.visits => Effort::VerdictOnly,
        Some(_) => Effort::Ordinary,
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    paths: u64,
    height: usize,
}

struct Walk<'a> {
    root: &'a Value,
    /// By the target of a reference, and the value that it was applied to.
    known: HashMap<(*const Value, *const Value), Size>,
    visits: u64,
}

impl Walk<'_> {
    /// Counts every schema that could apply to `value`. `None` is too deep.
    fn visit(&mut self, schema: &Value, value: &Value, depth: usize) -> Option<Size> {
        if depth > MAX_DEPTH {
            return None;
        }
        self.visits += 1;
        let mut size = Size { paths: 1, height: 0 };
        let mut add = |inner: Size| {
            size.paths = size.paths.saturating_add(inner.paths);
            size.height = size.height.max(inner.height + 1);
        };
        for (inner, part) in applications(schema, value) {
            add(self.visit(inner, part, depth + 1)?);
        }
        if let Some(to) = schema.get("$ref").and_then(|to| target(self.root, to.as_str()?)) {
            let key = (std::ptr::from_ref(to), std::ptr::from_ref(value));
            if !self.known.contains_key(&key) {
                // The placeholder ends a cycle, as the validator does.
                self.known.insert(key, Size::default());
                let inner = self.visit(to, value, depth + 1)?;
                self.known.insert(key, inner);
            }
            add(*self.known.get(&key)?);
        }
        (depth + size.height <= MAX_DEPTH).then_some(size)
    }
}

/// Each schema directly inside `schema`, with the part of `value` that it may apply to.
fn applications<'a>(schema: &'a Value, value: &'a Value) -> Vec<(&'a Value, &'a Value)> {
    let mut found = Vec::new();
    let (fields, items) = (value.as_object(), value.as_array().into_iter().flatten());
    let values = fields.into_iter().flat_map(|fields| fields.values());
    for (keyword, inner) in schema.as_object().into_iter().flatten() {
        let by_name = inner.as_object().into_iter().flat_map(|schemas| schemas.values());
        match (keyword.as_str(), inner) {
            ("properties", _) => {
                let fields = fields.into_iter().flatten();
                found.extend(fields.filter_map(|(name, field)| Some((inner.get(name)?, field))));
            }
            ("items" | "prefixItems", Value::Array(each)) => {
                found.extend(each.iter().zip(items.clone()))
            }
            ("additionalProperties" | "unevaluatedProperties", _) => {
                found.extend(values.clone().map(|field| (inner, field)));
            }
            ("patternProperties", _) => {
                found.extend(
                    by_name.flat_map(|each| values.clone().map(move |field| (each, field))),
                );
            }
            ("dependentSchemas" | "dependencies", _) => {
                found.extend(by_name.map(|each| (each, value)))
            }
            ("propertyNames" | "contentSchema", _) => found.push((inner, &Value::Null)),
            (keyword, Value::Array(each)) if IN_PLACE.contains(&keyword) => {
                found.extend(each.iter().map(|each| (each, value)));
            }
            (keyword, _) if IN_PLACE.contains(&keyword) => found.push((inner, value)),
            (keyword, _) if FOR_ANY_ITEM.contains(&keyword) => {
                found.extend(items.clone().map(|item| (inner, item)));
            }
            _ => {}
        }
    }
    found
}
