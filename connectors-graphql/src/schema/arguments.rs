//! A root field's arguments as JSON Schema, for pins and for people.
//!
//! The gate validates them as GraphQL, so this schema accepts all that GraphQL does.

use apollo_compiler::schema::{ExtendedType, FieldDefinition, InputValueDefinition, Type};
use apollo_compiler::{Name, Schema};
use connectors_core::Definition;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

/// One filter can lead to every table of a database. The farthest types then take any value.
const MAX_DEFINITIONS: usize = 256;

pub(crate) fn definition(schema: &Schema, field: &FieldDefinition) -> Definition {
    let mut writer = Writer { schema, used: IndexSet::new() };
    let mut arguments = writer.object(json!("object"), field.arguments.iter().map(|it| &**it));
    let mut definitions = Map::new();
    // Writing one may add others to the end.
    while let Some(name) = writer.used.get_index(definitions.len()).copied() {
        definitions.insert(name.to_string(), writer.definition(name));
    }
    if !definitions.is_empty() {
        arguments.insert("$defs".to_owned(), definitions.into());
    }
    let mut definition = Definition::new(arguments.into());
    definition.description = field.description.as_deref().map(str::to_owned);
    definition
}

struct Writer<'a> {
    schema: &'a Schema,
    used: IndexSet<&'a Name>,
}

impl<'a> Writer<'a> {
    fn definition(&mut self, name: &Name) -> Value {
        match self.schema.types.get(name) {
            Some(ExtendedType::InputObject(it)) => {
                self.object(json!(["object", "null"]), it.fields.values().map(|it| &***it)).into()
            }
            Some(ExtendedType::Enum(it)) => {
                let values = it.values.keys().map(|value| json!(value.as_str()));
                json!({"enum": Vec::from_iter(values.chain([Value::Null]))})
            }
            _ => json!({}),
        }
    }

    fn object(
        &mut self,
        kind: Value,
        inputs: impl Iterator<Item = &'a InputValueDefinition>,
    ) -> Map<String, Value> {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for input in inputs {
            properties.insert(input.name.to_string(), self.value(&input.ty));
            required.extend(input.is_required().then(|| input.name.as_str()));
        }
        let mut object = Map::new();
        object.insert("type".to_owned(), kind);
        object.insert("properties".to_owned(), properties.into());
        object.insert("additionalProperties".to_owned(), false.into());
        if !required.is_empty() {
            object.insert("required".to_owned(), required.into());
        }
        object
    }

    fn value(&mut self, ty: &'a Type) -> Value {
        let lone = self.named(ty.inner_named_type(), ty.is_non_null());
        if !ty.is_list() {
            return lone;
        }
        // GraphQL takes a lone item for a list of one.
        json!({"anyOf": [{"type": "array", "items": self.value(ty.item_type())}, lone]})
    }

    fn named(&mut self, name: &'a Name, is_non_null: bool) -> Value {
        let kinds: &[&str] = match name.as_str() {
            "Int" => &["integer"],
            "Float" => &["number"],
            "String" => &["string"],
            "Boolean" => &["boolean"],
            "ID" => &["string", "integer"],
            _ => return self.reference(name),
        };
        let null = (!is_non_null).then_some(&"null");
        json!({"type": Vec::from_iter(kinds.iter().chain(null))})
    }

    fn reference(&mut self, name: &'a Name) -> Value {
        let has_room = self.used.len() < MAX_DEFINITIONS || self.used.contains(name);
        if !has_room || self.schema.get_scalar(name).is_some() {
            return json!({});
        }
        self.used.insert(name);
        json!({"$ref": format!("#/$defs/{name}")})
    }
}
