//! Code of the host's around one operation.

use std::fmt::Debug;

use connectors_core::{Definition, Output, Result};
use serde_json::{Map, Value};

/// Gives one operation a form that suits a model better than the API's own. No I/O.
///
/// Pins, validation, policy and approval see the arguments of [`describe`](Self::describe)'s schema.
pub trait Hook: Debug + Send + Sync + 'static {
    /// The definition that the model gets, in place of the spec's.
    fn describe(&self, definition: Definition) -> Definition {
        definition
    }

    /// Turns the model's arguments into `path`, `query`, `headers`, `cookies` and `body`.
    fn encode(&self, arguments: Map<String, Value>) -> Result<Map<String, Value>> {
        Ok(arguments)
    }

    /// Rewrites the reply. The call has already run, so this cannot fail it, though it may flag it.
    fn decode(&self, output: Output) -> Output {
        output
    }
}
