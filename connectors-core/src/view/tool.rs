//! What a model sees.

use std::sync::OnceLock;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{Definition, Digest, Risk};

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
    /// The connection's slug. Empty for the hub's own tools, such as `search_tools`.
    #[serde(skip)]
    pub connection: String,
    /// The risk of its operation or, for a front, the most that it can do.
    #[serde(skip)]
    pub risk: Risk,
    #[serde(skip)]
    fingerprint: Memo,
}

/// Worked out on first use. It is no part of the value, and a clone, which may be edited, starts without it.
#[derive(Debug, Default)]
struct Memo(OnceLock<Digest>);

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Memo {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Tool {
    pub(crate) fn new(name: &str, connection: &str, definition: &Definition, risk: Risk) -> Self {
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
            fingerprint: Memo::default(),
        }
    }

    /// A hash of all that a provider is told of it.
    pub(crate) fn fingerprint(&self) -> &Digest {
        let Self { name, title, description, input_schema, .. } = self;
        let hash = || Digest::of(&json!([name, title, description, Digest::of(input_schema)]));
        self.fingerprint.0.get_or_init(hash)
    }
}
