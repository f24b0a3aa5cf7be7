//! Our values, as the protocol's.

use std::sync::Arc;

use connectors_core::{Content, Output, Progress, Tool};
use rmcp::model::{
    self, CallToolResult, ContentBlock, ProgressNotificationParam, ProgressToken, ProtocolVersion,
};
use serde::Deserialize as _;
use serde_json::Value;

pub(super) fn tool(tool: &Tool) -> model::Tool {
    let schema = |schema: &Value| schema.as_object().cloned().map(Arc::new);
    let description = tool.description.clone().map(Into::into);
    let input_schema = schema(&tool.input_schema).unwrap_or_default();
    let mut listed = model::Tool::new_with_raw(tool.name.clone(), description, input_schema);
    listed.title.clone_from(&tool.title);
    listed.output_schema = tool.output_schema.as_ref().and_then(schema);
    // Malformed hints would cost a strict client the whole list.
    listed.annotations =
        tool.annotations.as_ref().and_then(|hints| model::ToolAnnotations::deserialize(hints).ok());
    listed
}

pub(super) fn result(output: Output, revision: Option<&ProtocolVersion>) -> CallToolResult {
    let blocks = output.content.into_iter().map(|content| block(content, revision)).collect();
    let mut result = CallToolResult::success(blocks);
    result.structured_content = output.structured;
    result.is_error = Some(output.is_error);
    result
}

/// Content that the client's revision lacks goes as text, or the client would drop the whole result.
fn block(content: Content, revision: Option<&ProtocolVersion>) -> ContentBlock {
    let since = match content {
        Content::Text { text, extra, .. } if extra.is_empty() => return ContentBlock::text(text),
        Content::Audio { .. } => ProtocolVersion::V_2025_03_26,
        Content::ResourceLink { .. } => ProtocolVersion::V_2025_06_18,
        _ => ProtocolVersion::V_2024_11_05,
    };
    let is_known = revision.is_none_or(|revision| revision.as_str() >= since.as_str());
    match serde_json::to_value(&content).and_then(serde_json::from_value) {
        Ok(block) if is_known => block,
        _ => ContentBlock::text(Output::new([content]).to_text()),
    }
}

pub(super) fn progress(token: ProgressToken, progress: Progress) -> ProgressNotificationParam {
    let mut notice = ProgressNotificationParam::new(token, progress.done);
    notice.total = progress.total;
    notice.message = progress.message;
    notice
}
