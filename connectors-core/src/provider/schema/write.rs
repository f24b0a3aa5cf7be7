//! Writes a schema in one provider's dialect.

use serde_json::{Map, Value, json};

use super::facets;
use super::node::{Node, Types};
use crate::Provider;
use crate::provider::keys::Keys;

type Schema = Map<String, Value>;

pub(in crate::provider) struct Writer<'a> {
    pub(in crate::provider) provider: Provider,
    pub(in crate::provider) strict: bool,
    pub(in crate::provider) keys: &'a Keys,
}

impl Writer<'_> {
    /// Whether every key is required, so that null has to stand for a missing one.
    pub(in crate::provider) fn adds_nulls(&self) -> bool {
        self.strict && self.provider.is_openai()
    }

    pub(in crate::provider) fn root(&self, node: &Node) -> Value {
        let mut schema = self.schema(node, false, Vec::new());
        schema.entry("properties").or_insert_with(|| json!({}));
        schema.into()
    }

    fn schema(&self, node: &Node, adds_null: bool, mut notes: Vec<String>) -> Schema {
        let mut forms = self.forms(node, &mut notes);
        if adds_null && !node.types().has(Types::NULL) {
            forms.push(typed("null"));
        }
        let mut schema = self.union(forms);
        notes.extend(node.notes.iter().cloned());
        for (keyword, value) in &node.facets {
            let scope = facets::scope(keyword);
            if scope == Types::ANY {
                self.facet(keyword, value, &mut schema, &mut notes);
            } else if node.types() == Types::ANY || !node.forms.is_empty() {
                notes.push(note(keyword, value));
            }
        }
        let own = schema.remove("description");
        let parts =
            node.description.as_deref().into_iter().chain(own.as_ref().and_then(Value::as_str));
        let description = Vec::from_iter(parts.chain(notes.iter().map(String::as_str))).join("\n");
        if !description.is_empty() {
            schema.insert("description".into(), description.into());
        }
        schema
    }

    /// A schema for each alternative, or else for each type.
    fn forms(&self, node: &Node, notes: &mut Vec<String>) -> Vec<Schema> {
        match node.types() {
            _ if !node.forms.is_empty() => {
                node.forms.iter().map(|form| self.schema(form, false, Vec::new())).collect()
            }
            Types::ANY if node.choices.is_none() => vec![Schema::new()],
            types => types.each().map(|(name, kind)| self.form(node, name, kind, notes)).collect(),
        }
    }

    fn union(&self, mut forms: Vec<Schema>) -> Schema {
        let is_scalar = |form: &Schema| {
            !form.contains_key("enum")
                && form
                    .get("type")
                    .is_some_and(|it| it.is_string() && it != "object" && it != "array")
        };
        match forms.as_mut_slice() {
            [only] => std::mem::take(only),
            // The short way to write the commonest union.
            [first, second]
                if self.provider != Provider::Gemini
                    && is_scalar(first)
                    && *second == typed("null") =>
            {
                first.insert("type".into(), json!([first.get("type"), "null"]));
                std::mem::take(first)
            }
            _ => Schema::from_iter([("anyOf".into(), forms.into())]),
        }
    }

    fn form(&self, node: &Node, name: &str, kind: Types, notes: &mut Vec<String>) -> Schema {
        let mut schema = typed(name);
        if let Some(choices) = node.choices.as_ref().filter(|_| kind != Types::NULL) {
            let mut seen = std::collections::HashSet::new();
            let own = choices.iter().filter(|it| kind.has(Types::of(it)) && seen.insert(*it));
            let choices = Value::from_iter(own.cloned());
            if Types::STRING.or(Types::NUMBER).has(kind) {
                schema.insert("enum".into(), choices);
            } else {
                notes.push(note("enum", &choices));
            }
        }
        for (keyword, value) in &node.facets {
            let scope = facets::scope(keyword);
            if scope != Types::ANY && scope.has(kind) {
                self.facet(keyword, value, &mut schema, notes);
            }
        }
        if kind == Types::OBJECT {
            self.fields(node, &mut schema);
        } else if kind == Types::ARRAY {
            let items = node.items.as_deref().filter(|items| !items.is_impossible());
            let items = items.map(|items| self.schema(items, false, Vec::new()));
            schema.insert("items".into(), items.unwrap_or_default().into());
        }
        schema
    }

    fn facet(&self, keyword: &str, value: &Value, schema: &mut Schema, notes: &mut Vec<String>) {
        if facets::is_taken(self.provider, self.strict, keyword, value) {
            schema.insert(keyword.into(), value.clone());
        } else if !value.is_null() {
            notes.push(note(keyword, value));
        }
    }

    fn fields(&self, node: &Node, schema: &mut Schema) {
        let (mut properties, mut required) = (Schema::new(), Vec::new());
        for (key, field) in node.fields() {
            let renamed = self.keys.renamed(key);
            // Descriptions and errors use the original name.
            let notes = Vec::from_iter(renamed.map(|_| format!("Stands for `{key}`.")));
            let (name, is_required) = (renamed.unwrap_or(key), node.required.contains(key));
            let field = self.schema(field, self.adds_nulls() && !is_required, notes);
            properties.insert(name.to_owned(), field.into());
            required.extend((is_required || self.adds_nulls()).then_some(name));
        }
        if !required.is_empty() || self.strict {
            schema.insert("required".into(), required.into());
        }
        if !properties.is_empty() || self.strict {
            schema.insert("properties".into(), properties.into());
        }
        let others = match node.others.as_deref() {
            Some(others) if others.is_impossible() => false.into(),
            Some(others) if *others == Node::default() => true.into(),
            Some(others) => self.schema(others, false, Vec::new()).into(),
            None if self.strict => false.into(),
            None => return,
        };
        schema.insert("additionalProperties".into(), others);
    }
}

fn typed(name: &str) -> Schema {
    Schema::from_iter([("type".into(), name.into())])
}

fn note(keyword: &str, value: &Value) -> String {
    match value.as_str().filter(|_| keyword != "default") {
        Some(text) => format!("{keyword}: {text}"),
        None => format!("{keyword}: {value}"),
    }
}
