//! A list of tools, written for one provider.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::keys::{Keys, Restorer};
use super::schema::{self, Allowance, Writer};
use super::{Format, Provider};
use crate::{Tool, ToolCall};

/// A toolset's tools as one provider takes them. Cheap to clone.
///
/// It serializes as that provider's `tools` value, to the same bytes on every turn and replica.
#[derive(Debug, Clone)]
pub struct Definitions(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    format: Format,
    json: Value,
    /// By tool, for those whose arguments do not come back as their own schema has them.
    restorers: HashMap<String, Restorer>,
    set_aside: Vec<Remark>,
    not_strict: Vec<Remark>,
}

/// One tool's definition, without the provider's wrapping.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct FunctionDefinition<'a> {
    /// The tool's name.
    pub name: &'a str,
    /// Its description, which is never empty.
    pub description: Option<&'a str>,
    /// The repaired schema of its arguments.
    pub parameters: &'a Value,
    /// Whether the provider is to hold the model to that schema.
    pub strict: bool,
}

/// Why a tool is not offered as was asked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// The tool's name.
    pub tool: String,
    /// The reason.
    pub reason: String,
}

impl Definitions {
    /// Each tool comes with whether the provider is to load it only when it is searched for.
    pub(crate) fn new(format: Format, tools: &[(&Tool, bool)]) -> Self {
        let Format { provider, .. } = format;
        let (mut set_aside, mut not_strict) = (Vec::new(), Vec::new());
        let (mut entries, mut restorers) = (Vec::new(), HashMap::new());
        let (mut allowance, mut needs_search) = (Allowance::new(provider), false);
        for &(tool, is_deferred) in tools {
            let remark = |reason| Remark { tool: tool.name.clone(), reason };
            let node = schema::read(&tool.input_schema);
            let Ok(node) = node.map_err(|reason| set_aside.push(remark(reason))) else { continue };
            let strict = format.strict
                && allowance.admit(&node).map_err(|it| not_strict.push(remark(it))).is_ok();
            let keys = Keys::new(provider, &tool.input_schema);
            let writer = Writer { provider, strict, keys: &keys };
            entries.push(entry(provider, tool, writer.root(&node), strict, is_deferred));
            needs_search |= is_deferred;
            let has_added_nulls = writer.adds_nulls();
            if has_added_nulls || !keys.is_empty() {
                let schema = tool.input_schema.clone();
                restorers.insert(tool.name.clone(), Restorer { schema, keys, has_added_nulls });
            }
        }
        match provider {
            Provider::Gemini if !entries.is_empty() => {
                entries = vec![Value::from_iter([("functionDeclarations", entries)])];
            }
            Provider::Anthropic if needs_search => entries.insert(
                0,
                json!({"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}),
            ),
            Provider::OpenAiResponses if needs_search => {
                entries.insert(0, json!({"type": "tool_search"}));
            }
            _ => {}
        }
        let mut json = Value::from(entries);
        json.sort_all_objects();
        Self(Arc::new(Contents { format, json, restorers, set_aside, not_strict }))
    }

    /// The provider's `tools` array. For Bedrock, that goes in `toolConfig`.
    pub fn json(&self) -> &Value {
        &self.0.json
    }

    /// Whether there are no tools. Some providers refuse an empty list, so leave it out then.
    pub fn is_empty(&self) -> bool {
        self.functions().next().is_none()
    }

    /// The tools one by one, for a framework that does the wrapping itself.
    pub fn functions(&self) -> impl Iterator<Item = FunctionDefinition<'_>> {
        let (list, wrapper, schema) = match self.format().provider {
            Provider::OpenAiChat => ("", "/function", "/parameters"),
            Provider::OpenAiResponses => ("", "", "/parameters"),
            Provider::Anthropic => ("", "", "/input_schema"),
            Provider::Gemini => ("/0/functionDeclarations", "", "/parametersJsonSchema"),
            Provider::Bedrock => ("", "/toolSpec", "/inputSchema/json"),
        };
        let entries = self.json().pointer(list).and_then(Value::as_array).into_iter().flatten();
        entries.filter_map(move |entry| {
            let entry = entry.pointer(wrapper)?;
            Some(FunctionDefinition {
                name: entry.get("name")?.as_str()?,
                description: entry.get("description").and_then(Value::as_str),
                parameters: entry.pointer(schema)?,
                strict: entry.get("strict").is_some_and(|strict| strict == true),
            })
        })
    }

    /// The tools that are left out, because their schemas cannot be repaired.
    pub fn set_aside(&self) -> &[Remark] {
        &self.0.set_aside
    }

    /// The tools that are offered without strict mode, although that was asked for.
    pub fn not_strict(&self) -> &[Remark] {
        &self.0.not_strict
    }

    /// The call that a model means by these arguments, which may be JSON text: with the original
    /// keys, and without the nulls that strict mode made it send.
    pub fn call(&self, name: &str, arguments: Value) -> ToolCall {
        let mut call = ToolCall::new(name, arguments);
        if let Some(restorer) = self.0.restorers.get(name) {
            restorer.restore(&mut call.arguments);
        }
        call
    }

    pub(super) fn format(&self) -> Format {
        self.0.format
    }
}

fn entry(provider: Provider, tool: &Tool, schema: Value, strict: bool, is_deferred: bool) -> Value {
    let mut texts = [&tool.description, &tool.title].into_iter().flatten().map(|it| it.trim());
    // Gemini's API lists the description as required.
    let fallback = (provider == Provider::Gemini).then_some(tool.name.as_str());
    let description = texts.find(|text| !text.is_empty()).or(fallback);
    let mut fields = vec![("name", Value::from(tool.name.as_str()))];
    fields.extend(description.map(|text| ("description", text.into())));
    // Unless it is told not to, Responses makes a schema strict. Elsewhere older models refuse the flag.
    fields.extend((strict || provider.is_openai()).then(|| ("strict", strict.into())));
    fields.extend(is_deferred.then(|| ("defer_loading", true.into())));
    fields.push(match provider {
        Provider::OpenAiChat | Provider::OpenAiResponses => ("parameters", schema),
        Provider::Anthropic => ("input_schema", schema),
        Provider::Gemini => ("parametersJsonSchema", schema),
        Provider::Bedrock => ("inputSchema", Value::from_iter([("json", schema)])),
    });
    let kind = ("type", Value::from("function"));
    match provider {
        Provider::OpenAiChat => Value::from_iter([kind, ("function", Value::from_iter(fields))]),
        Provider::OpenAiResponses => fields.into_iter().chain([kind]).collect(),
        Provider::Anthropic | Provider::Gemini => Value::from_iter(fields),
        Provider::Bedrock => Value::from_iter([("toolSpec", Value::from_iter(fields))]),
    }
}

impl Serialize for Definitions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.tool, self.reason)
    }
}
