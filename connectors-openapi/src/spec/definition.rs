//! An operation's input schema, with the types that it needs.

use std::collections::{BTreeMap, BTreeSet};

use connectors_core::{Definition, Result};
use serde_json::{Map, Value, json};

use super::schema::{Holds, holds};
use super::types::referred_name;
use super::{About, Spec};
use crate::endpoint::Endpoint;

/// In some specs every type leads to every other. The nearest are checked, up to these numbers.
const MAX_TYPES: usize = 64;
const MAX_SCHEMAS: usize = 1000;

impl Spec {
    pub(crate) fn definition(&self, endpoint: Endpoint, about: About) -> Result<Definition> {
        let mut groups = BTreeMap::<_, Object>::new();
        for parameter in endpoint.parameters {
            let group = groups.entry(parameter.location.group()).or_default();
            group.add(parameter.name, parameter.schema, parameter.required);
        }
        let mut input = Object::default();
        for (name, group) in groups {
            let is_required = !group.required.is_empty();
            input.add(name.to_owned(), group.closed().into(), is_required);
        }
        if let Some(body) = endpoint.body {
            input.add("body".to_owned(), body.schema, body.required);
        }
        let types = self.closure(input.properties.values())?;
        let mut schema = input.closed();
        if !types.is_empty() {
            schema.insert("$defs".into(), types.into());
        }
        let mut definition = Definition::new(schema.into());
        definition.description = Some(match (about.summary, about.description) {
            (Some(summary), Some(more)) if !more.starts_with(&summary) => {
                format!("{summary}\n\n{more}")
            }
            (_, Some(text)) | (Some(text), None) => text,
            (None, None) => format!("{} {}", endpoint.method, endpoint.path),
        });
        Ok(definition)
    }

    /// The types that `roots` need, breadth first. One past the budget keeps its name and takes anything.
    fn closure<'a>(&self, roots: impl Iterator<Item = &'a Value>) -> Result<Map<String, Value>> {
        let mut next = BTreeSet::new();
        roots.for_each(|root| _ = survey(root, &mut next));
        let (mut types, mut schemas) = (Map::new(), 0);
        while !next.is_empty() {
            for name in std::mem::take(&mut next) {
                if types.contains_key(&name) {
                    continue;
                }
                let mut schema = json!({});
                if types.len() < MAX_TYPES && schemas < MAX_SCHEMAS {
                    schema = Value::clone(&*self.named_type(&name)?);
                    schemas += survey(&schema, &mut next);
                }
                types.insert(name, schema);
            }
        }
        Ok(types)
    }
}

/// Counts the schemas in `schema`, and notes the types that they refer to.
fn survey(schema: &Value, names: &mut BTreeSet<String>) -> usize {
    names.extend(referred_name(schema).map(str::to_owned));
    let count = |(keyword, value): (&String, &Value)| match (holds(keyword), value) {
        (Some(Holds::Schema), _) => survey(value, names),
        (Some(Holds::SchemaList), Value::Array(all)) => {
            all.iter().map(|it| survey(it, names)).sum()
        }
        (Some(Holds::SchemaMap), Value::Object(all)) => {
            all.values().map(|it| survey(it, names)).sum()
        }
        _ => 0,
    };
    1 + schema.as_object().into_iter().flatten().map(count).sum::<usize>()
}

#[derive(Default)]
struct Object {
    properties: Map<String, Value>,
    required: BTreeSet<String>,
}

impl Object {
    fn add(&mut self, name: String, schema: Value, is_required: bool) {
        self.required.extend(is_required.then(|| name.clone()));
        self.properties.insert(name, schema);
    }

    fn closed(self) -> Map<String, Value> {
        let mut schema = Map::new();
        schema.insert("type".into(), "object".into());
        schema.insert("properties".into(), self.properties.into());
        if !self.required.is_empty() {
            schema.insert("required".into(), self.required.into_iter().collect());
        }
        schema.insert("additionalProperties".into(), false.into());
        schema
    }
}
