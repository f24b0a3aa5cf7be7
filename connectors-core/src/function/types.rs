//! From a function's Rust types to schemas and JSON, and back.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use serde_path_to_error::{Path, Segment};

use crate::{Error, ErrorKind, Output, Result, nearest};

/// What one of the host's [`Functions`](crate::Functions) may return.
///
/// That is any type with `Serialize` and `JsonSchema`, or an [`Output`], which can hold images.
pub trait IntoOutput {
    /// The JSON Schema of the structured result, if there always is one.
    fn output_schema() -> Option<Value>;

    /// The result of the call.
    fn into_output(self) -> Result<Output>;
}

impl IntoOutput for Output {
    fn output_schema() -> Option<Value> {
        None
    }

    fn into_output(self) -> Result<Output> {
        Ok(self)
    }
}

/// Only an object is structured content, since older MCP clients take nothing else.
impl<T: Serialize + JsonSchema> IntoOutput for T {
    fn output_schema() -> Option<Value> {
        let schema = schema::<T>(SchemaSettings::draft2020_12().for_serialize());
        has_type(&schema, "object").then(|| schema.into())
    }

    fn into_output(self) -> Result<Output> {
        let value = serde_json::to_value(self).map_err(|error| {
            Error::caused_by(ErrorKind::Upstream, "the function's result is not JSON", &error)
        })?;
        Ok(match value {
            Value::Object(_) => Output::json(value),
            Value::String(text) => Output::text(text),
            Value::Null if is_unit::<T>() => Output::text("Done."),
            other => Output::text(other.to_string()),
        })
    }
}

fn schema<T: JsonSchema>(mut settings: SchemaSettings) -> Schema {
    settings.meta_schema = None;
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    // The name of a Rust type tells a model nothing.
    schema.remove("title");
    schema
}

fn has_type(schema: &Schema, name: &str) -> bool {
    schema.get("type").and_then(Value::as_str) == Some(name)
}

fn is_unit<T: JsonSchema>() -> bool {
    T::schema_id() == <()>::schema_id()
}

pub(super) fn input_schema<A: JsonSchema>() -> Value {
    if is_unit::<A>() {
        return json!({"type": "object", "properties": {}, "additionalProperties": false});
    }
    let mut schema = schema::<A>(SchemaSettings::draft2020_12());
    let others = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"];
    if has_type(&schema, "object") && others.iter().all(|keyword| schema.get(*keyword).is_none()) {
        // Serde would drop a misspelt argument in silence, or take an alias that policy never saw.
        schema.insert("additionalProperties".into(), false.into());
    }
    if may_be_object(schema.as_value()) {
        schema.insert("type".into(), "object".into());
    }
    schema.into()
}

pub(super) fn may_be_object(schema: &Value) -> bool {
    let forms = ["anyOf", "oneOf"].iter().find_map(|keyword| schema.get(keyword)?.as_array());
    match schema.get("type") {
        Some(Value::Array(types)) => types.iter().any(|name| name == "object"),
        Some(name) => name == "object",
        None => forms.is_none_or(|forms| forms.iter().any(may_be_object)),
    }
}

/// Reads the `pinned` arguments. Serde's errors quote values, so one is shown only if the model
/// itself has `given` the value that it is about.
pub(super) fn read<A: DeserializeOwned + JsonSchema>(given: &Value, pinned: &Value) -> Result<A> {
    let arguments = if is_unit::<A>() { &Value::Null } else { pinned };
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let reason = match at(given, error.path()) {
            own @ Some(_) if own == at(pinned, error.path()) => nearest::short(&error.to_string()),
            _ => "they, or a pinned value, do not fit the function's types".to_owned(),
        };
        Error::new(ErrorKind::InvalidArguments, format!("invalid arguments: {reason}"))
            .before_running()
    })
}

fn at<'a>(arguments: &'a Value, path: &Path) -> Option<&'a Value> {
    path.iter().try_fold(arguments, |value, segment| match segment {
        Segment::Seq { index } => value.get(index),
        Segment::Map { key } | Segment::Enum { variant: key } => value.get(key),
        Segment::Unknown => None,
    })
}
