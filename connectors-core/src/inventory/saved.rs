//! An inventory as the store keeps it.

use serde::{Deserialize, Serialize};

use super::{Definition, Inventory, Operation, Risk};
use crate::Result;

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
    definition: Result<Definition>,
}

impl From<&Inventory> for SavedInventory {
    fn from(inventory: &Inventory) -> Self {
        let save = |operation: &Operation| SavedOperation {
            id: operation.id().to_owned(),
            aliases: operation.aliases().to_vec(),
            risk: operation.risk(),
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
        let restore = |SavedOperation { id, aliases, risk, definition }| {
            Operation::lazy(id, move || definition).with_aliases(aliases).with_risk(risk)
        };
        let mut inventory = Self::new(saved.operations.into_iter().map(restore))
            .with_fronts(saved.fronts.into_iter().map(restore))
            .with_diagnostics(saved.diagnostics);
        inventory.edit().instructions = saved.instructions;
        inventory
    }
}
