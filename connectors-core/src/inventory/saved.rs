//! An inventory as the store keeps it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Definition, Inventory, Operation, Risk};
use crate::auth::Scrubber;
use crate::{ActionClass, Result};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedInventory {
    operations: Vec<SavedOperation>,
    fronts: Vec<SavedOperation>,
    instructions: Option<String>,
    diagnostics: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedOperation {
    id: String,
    aliases: Vec<String>,
    risk: Risk,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    class: Option<ActionClass>,
    groups: Vec<String>,
    definition: Result<Definition>,
}

impl SavedInventory {
    /// Without credentials in its prose. What decides validity stays, or right calls would be refused.
    pub(crate) fn scrubbed(mut self, scrubber: &Scrubber) -> Self {
        let text = |text: &mut String| {
            let mut value = Value::String(std::mem::take(text));
            scrubber.data(&mut value);
            *text = value.as_str().unwrap_or_default().to_owned();
        };
        self.instructions.iter_mut().chain(&mut self.diagnostics).for_each(text);
        let operations = self.operations.iter_mut().chain(&mut self.fronts);
        for it in operations.filter_map(|operation| operation.definition.as_mut().ok()) {
            it.title.iter_mut().chain(&mut it.description).for_each(text);
            it.annotations.iter_mut().chain(it.extra.values_mut()).for_each(|it| scrubber.data(it));
            let schemas = it.output_schema.iter_mut().chain([&mut it.input_schema]);
            schemas.for_each(|schema| scrub_prose(schema, scrubber));
        }
        self
    }
}

fn scrub_prose(schema: &mut Value, scrubber: &Scrubber) {
    const PROSE: [&str; 6] = ["title", "description", "default", "example", "examples", "$comment"];
    match schema {
        Value::Object(map) => map.iter_mut().for_each(|(key, value)| match value {
            // An object here may be the schema of an argument with such a name.
            _ if PROSE.contains(&key.as_str()) && !value.is_object() => scrubber.data(value),
            _ => scrub_prose(value, scrubber),
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| scrub_prose(item, scrubber)),
        _ => {}
    }
}

impl From<&Inventory> for SavedInventory {
    fn from(inventory: &Inventory) -> Self {
        let save = |operation: &Operation| SavedOperation {
            id: operation.id().to_owned(),
            aliases: operation.aliases().to_vec(),
            risk: operation.risk(),
            class: operation.class(),
            groups: operation.groups().into_iter().map(str::to_owned).collect(),
            definition: operation.definition().cloned(),
        };
        Self {
            operations: inventory.operations().iter().map(save).collect(),
            fronts: inventory.fronts().iter().map(save).collect(),
            instructions: inventory.instructions().map(str::to_owned),
            diagnostics: inventory.diagnostics().to_vec(),
        }
    }
}

impl From<SavedInventory> for Inventory {
    fn from(saved: SavedInventory) -> Self {
        let restore = |SavedOperation { id, aliases, risk, class, groups, definition }| {
            Operation::described(id, definition)
                .with_aliases(aliases)
                .with_risk(risk)
                .with_class(class)
                .with_saved_groups(groups)
        };
        let mut inventory = Self::new(saved.operations.into_iter().map(restore))
            .with_fronts(saved.fronts.into_iter().map(restore))
            .with_diagnostics(saved.diagnostics);
        inventory.edit().instructions = saved.instructions;
        inventory
    }
}
