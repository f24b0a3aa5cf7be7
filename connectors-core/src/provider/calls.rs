//! Finds the model's tool calls in a provider's reply.

use serde_json::Value;

use super::{Definitions, Provider};
use crate::{Error, Result, ToolCall, nearest};

/// Starts the id of a call that came without one, which Gemini's may. It is not sent back.
pub(super) const UNNAMED: &str = "unnamed_";

impl Definitions {
    /// The tool calls in a reply, in order: the provider's whole response body, or the message in it.
    ///
    /// Malformed arguments are no error here. Running such a call gives one that the model can act on.
    pub fn calls(&self, reply: &Value) -> Result<Vec<ToolCall>> {
        let provider = self.format().provider;
        let (list, wrapper, id, arguments) = match provider {
            Provider::OpenAiChat => ("tool_calls", "/function", "/id", "arguments"),
            Provider::OpenAiResponses => ("", "", "/call_id", "arguments"),
            Provider::Anthropic => ("content", "", "/id", "input"),
            Provider::Gemini => ("parts", "/functionCall", "/functionCall/id", "args"),
            Provider::Bedrock => ("content", "/toolUse", "/toolUse/toolUseId", "input"),
        };
        // What the provider ran itself, such as its search, needs no result from us.
        let is_ours = |part: &&Value| match provider {
            Provider::OpenAiResponses => part.get("type").is_some_and(|it| it == "function_call"),
            Provider::Anthropic => part.get("type").is_some_and(|it| it == "tool_use"),
            Provider::Bedrock => {
                part.pointer("/toolUse/type").is_none_or(|it| it != "server_tool_use")
            }
            Provider::OpenAiChat | Provider::Gemini => true,
        };
        let cut_short = cut_short(reply);
        let call = |part: &Value| {
            let function = part.pointer(wrapper).filter(|it| it.is_object())?;
            let name = function.get("name").and_then(Value::as_str).unwrap_or_default();
            let is_cut_short = cut_short.is_some_and(|it| std::ptr::eq(it, part))
                || part.get("status").is_some_and(|it| it == "incomplete");
            let arguments = match is_cut_short {
                // They may parse though they are not whole, so they are made to fail as unfinished text does.
                true => "{".into(),
                false => function.get(arguments).cloned().unwrap_or_default(),
            };
            let call = self.call(name, arguments);
            let id = match part.pointer(id).and_then(Value::as_str) {
                Some(id) => id.to_owned(),
                None => format!("{UNNAMED}{}", call.id),
            };
            Some(call.with_id(id))
        };
        let parts = messages(provider, reply)?.iter().flat_map(|message| match list {
            "" => std::slice::from_ref(message),
            list => message.get(list).and_then(Value::as_array).map_or(&[][..], Vec::as_slice),
        });
        Ok(parts.filter(is_ours).filter_map(call).collect())
    }

    /// What the model said, as the next request's history takes it.
    pub(crate) fn said(&self, reply: &Value) -> Result<Vec<Value>> {
        let provider = self.format().provider;
        let mut said = messages(provider, reply)?.to_vec();
        if provider == Provider::Anthropic {
            // Its response is the message, with fields that a request may not have.
            let fields = said.iter_mut().filter_map(Value::as_object_mut);
            fields.for_each(|it| it.retain(|key, _| key == "role" || key == "content"));
        }
        Ok(said)
    }
}

/// The call or block in which a reply ran out of tokens. An item of Responses says so itself.
fn cut_short(reply: &Value) -> Option<&Value> {
    const PLACES: [(&str, &str); 3] = [
        ("/choices/0/finish_reason", "/choices/0/message/tool_calls"),
        ("/stop_reason", "/content"),
        ("/stopReason", "/output/message/content"),
    ];
    let (reason, parts) = PLACES
        .iter()
        .find_map(|(reason, parts)| reply.pointer(reason).zip(reply.pointer(parts)))?;
    let ran_out =
        matches!(reason.as_str()?, "length" | "max_tokens" | "model_context_window_exceeded");
    parts.as_array()?.last().filter(|_| ran_out)
}

/// The model's message or, for Responses, its items.
fn messages(provider: Provider, reply: &Value) -> Result<&[Value]> {
    let (place, foreign) = match provider {
        Provider::OpenAiChat => ("/choices/0/message", "stop_reason"),
        Provider::OpenAiResponses => ("/output", "role"),
        Provider::Anthropic => ("/content", "tool_calls"),
        Provider::Gemini => ("/candidates/0/content", "content"),
        Provider::Bedrock => ("/output/message", "stop_reason"),
    };
    let found = reply.pointer(place).filter(|_| provider != Provider::Anthropic).unwrap_or(reply);
    let has = |key| found.get(key).is_some();
    match found {
        Value::Array(items) if provider == Provider::OpenAiResponses => Ok(items),
        _ if provider == Provider::Gemini && has("parts") => Ok(std::slice::from_ref(found)),
        // A candidate that was blocked or cut short has no parts.
        _ if provider == Provider::Gemini && reply.pointer("/candidates/0").is_some() => Ok(&[]),
        _ if has("role") && !has(foreign) => Ok(std::slice::from_ref(found)),
        _ => {
            let message = reply.pointer("/error/message").or_else(|| reply.get("message"));
            let detail = message.and_then(Value::as_str).map(nearest::short);
            let detail = detail.map(|text| format!(" (it says: {text})")).unwrap_or_default();
            Err(Error::config(format!(
                "this is no reply in the format `{provider}`, which has `{place}`{detail}"
            )))
        }
    }
}
