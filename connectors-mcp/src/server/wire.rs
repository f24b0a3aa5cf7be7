//! Fits tools and results to a client's revision. A strict client drops the whole over one odd part.

use connectors_core::{Content, Output};
use rmcp::model::{ContentBlock, ToolAnnotations};
use serde::Deserialize as _;
use serde_json::Value;

use crate::Revision;

pub(super) fn fit_tool(tool: &mut Value, revision: Revision) {
    let Value::Object(fields) = tool else { return };
    fields.retain(|name, value| match name.as_str() {
        "annotations" => ToolAnnotations::deserialize(&*value).is_ok(),
        "outputSchema" if revision.is_stateless() => value.is_object(),
        "outputSchema" => value.get("type").is_some_and(|kind| kind == "object"),
        _ => true,
    });
    if let Some(schema) = fields.get_mut("inputSchema") {
        drop_mirrors(schema);
    }
}

/// A source's routing headers are ours to send. Left in, they would have the client send them to us.
fn drop_mirrors(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    keywords.retain(|keyword, _| keyword != "x-mcp-header");
    if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
        properties.values_mut().for_each(drop_mirrors);
    }
}

pub(super) fn result(mut output: Output, revision: Revision) -> Output {
    for content in output.content.iter_mut().filter(|content| !is_known(content, revision)) {
        *content = Content::text(Output::new([content.clone()]).to_text());
    }
    let is_too_new = |value: &mut Value| !value.is_object() && !revision.is_stateless();
    if let Some(value) = output.structured.take_if(is_too_new) {
        let says_it = |content: &Content| {
            matches!(content, Content::Text { text, .. }
                if text.parse::<Value>().is_ok_and(|said| said == value))
        };
        if !output.content.iter().any(says_it) {
            output.content.insert(0, Content::text(value.to_string()));
        }
    }
    output
}

fn is_known(content: &Content, revision: Revision) -> bool {
    let since = match content {
        Content::Text { extra, .. } if extra.is_empty() => return true,
        Content::Audio { .. } => Revision::V2025_03_26,
        Content::ResourceLink { .. } => Revision::V2025_06_18,
        _ => Revision::V2024_11_05,
    };
    revision >= since
        && serde_json::to_value(content).and_then(serde_json::from_value::<ContentBlock>).is_ok()
}
