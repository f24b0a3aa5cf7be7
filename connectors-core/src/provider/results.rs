//! Writes results as each provider takes them.

use serde_json::{Map, Value, json};

use super::calls::UNNAMED;
use super::{Definitions, Format, Provider};
use crate::text::{Long, parse_exact};
use crate::{Content, Output, Resource, ToolCall};

/// Providers refuse an image that is not what it is said to be, so its first bytes decide. These are in base64.
const IMAGES: [(&str, &str); 4] =
    [("iVBORw0KGg", "png"), ("/9j/", "jpeg"), ("R0lGOD", "gif"), ("UklGR", "webp")];
/// Bedrock's limits, which are the lowest: 3.75 MB, here in base64, and 20 in a message.
const MAX_IMAGE_LENGTH: usize = 5_000_000;
const MAX_IMAGES: usize = 20;
/// Several providers refuse empty text.
const NOTHING: &str = "(no output)";

enum Part<'a> {
    Text(String),
    Image { kind: &'static str, data: &'a str },
}

impl Definitions {
    /// The messages to append after the model's own. Give every call of one reply at once.
    ///
    /// `Output::from` makes a result of an error, or of a call that waits for a person.
    pub fn results<'a>(
        &self,
        results: impl IntoIterator<Item = (&'a ToolCall, Output)>,
    ) -> Vec<Value> {
        let (format, mut images) = (self.format(), MAX_IMAGES);
        let write = |(call, output): (&ToolCall, Output)| {
            let output = output.for_model();
            let parts = parts(format, output, &mut images);
            match format.provider {
                Provider::OpenAiChat => {
                    json!({"role": "tool", "tool_call_id": call.id, "content": flagged(output, &parts)})
                }
                Provider::OpenAiResponses => responses(call, output, &parts),
                Provider::Anthropic => anthropic(call, output, &parts),
                Provider::Gemini => gemini(call, output, &parts),
                Provider::Bedrock => bedrock(call, output, &parts),
            }
        };
        let results: Vec<_> = results.into_iter().map(write).collect();
        match format.provider {
            _ if results.is_empty() || format.provider.is_openai() => results,
            Provider::Gemini => vec![json!({"role": "user", "parts": results})],
            _ => vec![json!({"role": "user", "content": results})],
        }
    }

    /// A result as the text and images that this provider takes, for a framework that writes the messages itself.
    pub fn content(&self, output: &Output) -> Vec<Content> {
        let (output, mut images) = (output.for_model(), MAX_IMAGES);
        let parts = parts(self.format(), output, &mut images);
        if output.is_error && self.format().provider.is_openai() {
            return vec![Content::text(flagged(output, &parts))];
        }
        let content = |part| match part {
            Part::Text(text) => Content::text(text),
            Part::Image { kind, data } => Content::Image {
                data: data.to_owned(),
                mime_type: format!("image/{kind}"),
                extra: Map::new(),
            },
        };
        parts.into_iter().map(content).collect()
    }
}

/// The result in order, never empty, with a stand-in for what the provider does not take.
fn parts<'a>(format: Format, output: &'a Output, images: &mut usize) -> Vec<Part<'a>> {
    let mut image = |content: &'a Content| {
        let (Content::Image { data, .. }
        | Content::Resource { resource: Resource { blob: Some(data), .. }, .. }) = content
        else {
            return None;
        };
        let &(_, kind) = IMAGES.iter().find(|(start, _)| data.starts_with(start))?;
        // Sound and video files start as WebP does.
        let is_image = kind != "webp" || data.get(12..16) == Some("RUJQ");
        let is_taken = format.images
            // Anthropic takes only text in an error.
            && !output.is_error
            && data.len() <= MAX_IMAGE_LENGTH
            && (format.provider, kind) != (Provider::Gemini, "gif");
        *images = images.checked_sub(1).filter(|_| is_image && is_taken)?;
        Some(Part::Image { kind, data })
    };
    let part =
        |content: &'a Content| image(content).unwrap_or_else(|| Part::Text(content.to_text()));
    let mut parts: Vec<_> = output.content.iter().map(part).collect();
    parts.retain(|part| !matches!(part, Part::Text(text) if text.trim().is_empty()));
    let has_text =
        |it: &Content| matches!(it, Content::Text { text, .. } if !text.trim().is_empty());
    if !output.content.iter().any(has_text) {
        parts.extend(output.structured.as_ref().map(|data| Part::Text(data.to_string())));
    }
    if parts.is_empty() {
        parts.push(Part::Text(NOTHING.to_owned()));
    }
    parts
}

fn text(parts: &[Part<'_>]) -> String {
    let texts = parts.iter().filter_map(|part| match part {
        Part::Text(text) => Some(text.as_str()),
        Part::Image { .. } => None,
    });
    Vec::from_iter(texts).join("\n")
}

/// OpenAI has no flag for an error.
fn flagged(output: &Output, parts: &[Part<'_>]) -> String {
    if output.is_error { format!("Error: {}", text(parts)) } else { text(parts) }
}

/// The structured result, if `text` only spells it out. Other text was written for the model, and wins.
///
/// So does text with a long number, since a provider or its SDK may read data as doubles.
fn data<'a>(output: &'a Output, text: &str) -> Option<&'a Value> {
    let is_same = |data: &&Value| parse_exact(text, Long::ForDoubles).is_ok_and(|it| it == **data);
    output.structured.as_ref().filter(is_same)
}

fn responses(call: &ToolCall, output: &Output, parts: &[Part<'_>]) -> Value {
    let item = |part: &Part<'_>| match part {
        Part::Text(text) => json!({"type": "input_text", "text": text}),
        Part::Image { kind, data } => {
            json!({"type": "input_image", "image_url": format!("data:image/{kind};base64,{data}")})
        }
    };
    let output: Value = match parts.iter().all(|part| matches!(part, Part::Text(_))) {
        true => flagged(output, parts).into(),
        false => parts.iter().map(item).collect(),
    };
    json!({"type": "function_call_output", "call_id": call.id, "output": output})
}

fn anthropic(call: &ToolCall, output: &Output, parts: &[Part<'_>]) -> Value {
    let content = Value::from_iter(parts.iter().map(|part| match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Image { kind, data } => json!({
            "type": "image",
            "source": {"type": "base64", "media_type": format!("image/{kind}"), "data": data},
        }),
    }));
    json!({"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": output.is_error})
}

fn gemini(call: &ToolCall, output: &Output, parts: &[Part<'_>]) -> Value {
    let text = text(parts);
    let data = data(output, &text).filter(|data| !has_reference(data));
    let key = if output.is_error { "error" } else { "output" };
    let response = Value::from_iter([(key, data.cloned().unwrap_or_else(|| text.into()))]);
    let media = Vec::from_iter(parts.iter().filter_map(|part| match part {
        Part::Text(_) => None,
        Part::Image { kind, data } => {
            Some(json!({"inlineData": {"mimeType": format!("image/{kind}"), "data": data}}))
        }
    }));
    let mut fields = vec![("name", call.name.as_str().into()), ("response", response)];
    fields.extend((!call.id.starts_with(UNNAMED)).then(|| ("id", call.id.as_str().into())));
    fields.extend((!media.is_empty()).then(|| ("parts", media.into())));
    Value::from_iter([("functionResponse", Value::from_iter(fields))])
}

/// Gemini reads a `$ref` key as a pointer to media.
fn has_reference(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.contains_key("$ref") || map.values().any(has_reference),
        Value::Array(items) => items.iter().any(has_reference),
        _ => false,
    }
}

fn bedrock(call: &ToolCall, output: &Output, parts: &[Part<'_>]) -> Value {
    let content = parts.iter().map(|part| match part {
        Part::Text(text) => {
            match data(output, text).filter(|it| it.is_object() && !output.is_error) {
                Some(data) => json!({"json": data}),
                None => json!({"text": text}),
            }
        }
        Part::Image { kind, data } => json!({"image": {"format": kind, "source": {"bytes": data}}}),
    });
    let mut fields =
        vec![("toolUseId", Value::from(call.id.as_str())), ("content", content.collect())];
    fields.extend(output.is_error.then(|| ("status", "error".into())));
    Value::from_iter([("toolResult", Value::from_iter(fields))])
}
