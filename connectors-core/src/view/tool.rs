//! What a model sees.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Definition, Risk};

/// One tool. Its JSON form is an MCP tool.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tool {
    /// `slug__tool`: stable, unique, and at most 64 letters, digits, `_` and `-`.
    pub name: String,
    /// A name for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What it does, and when to use it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The JSON Schema of its arguments, without those that are fixed.
    pub input_schema: Value,
    /// The JSON Schema of its structured result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    /// MCP's hints, corrected where the connection overrides the risk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<Value>,
    /// The connection's slug.
    #[serde(skip)]
    pub connection: String,
    /// The risk of its operation or, for a front, the most that it can do.
    #[serde(skip)]
    pub risk: Risk,
}

impl Tool {
    pub(super) fn new(name: &str, connection: &str, definition: &Definition, risk: Risk) -> Self {
        let Definition { title, description, input_schema, output_schema, mut annotations, .. } =
            definition.clone();
        if Risk::from_hints(annotations.as_ref()) != risk {
            let mut hints: Map<_, _> =
                annotations.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
            hints.insert("readOnlyHint".into(), (risk == Risk::Read).into());
            hints.insert("destructiveHint".into(), (risk == Risk::Destructive).into());
            annotations = Some(hints.into());
        }
        let (name, connection) = (name.to_owned(), connection.to_owned());
        Self {
            name,
            title,
            description,
            input_schema,
            output_schema,
            annotations,
            connection,
            risk,
        }
    }
}
