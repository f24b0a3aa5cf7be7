//! `search_tools` and `call_tool`: one search over every connection, and a way to call its hits.

mod answer;
mod rank;

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Hub;
use super::offer::CALL_TOOL;
use super::results::Origin;
use crate::error::invalid;
use crate::policy::unquoted;
use crate::{Caller, Error, Output, Result, ToolCall, blocking, search};

impl Hub {
    /// Answers a call of `search_tools`, from the caller's views as they are now.
    pub(super) async fn search_tools(
        &self,
        caller: &Arc<Caller>,
        arguments: Map<String, Value>,
    ) -> Result<(Output, Origin)> {
        let (query, limit) = search::read(&arguments)?;
        let (query, toolset) =
            (query.trim().to_owned(), self.gather(Arc::clone(caller), true).await?);
        // The first search builds the indexes, and a guide may walk all of its source.
        blocking(move || {
            let answer = answer::answer(toolset.connections(), &query, limit)?;
            let output = Output::text(answer.text).with_structured(json!({"hits": answer.hits}));
            let connections = answer.sources.into_iter().map(|it| (it, None)).collect();
            Ok((output, Origin { connections, has_output_schema: false }))
        })
        .await
    }
}

/// The call that a `call_tool` stands for, so that nothing further on can tell the two apart.
///
/// A malformed one stays as it is, to be refused and recorded like any other call.
pub(super) fn unwrapped(mut call: ToolCall) -> ToolCall {
    let Some(name) = wrapped_name(&call).map(str::to_owned) else { return call };
    let arguments = call.arguments.get_mut("arguments").map(Value::take).unwrap_or_default();
    ToolCall { name, arguments: unquoted(arguments), ..call }
}

/// The name of the tool that `call` runs.
pub(super) fn real_name(call: &ToolCall) -> &str {
    wrapped_name(call).unwrap_or(&call.name)
}

fn wrapped_name(call: &ToolCall) -> Option<&str> {
    let given = call.arguments.as_object().filter(|_| call.name == CALL_TOOL)?;
    let name = given.get("tool")?.as_str().filter(|name| *name != CALL_TOOL)?;
    // Arguments beside `tool` would be dropped, and a call without its filter may do harm.
    given.keys().all(|key| key == "tool" || key == "arguments").then_some(name)
}

pub(super) fn malformed() -> Error {
    invalid(r#"give only `tool` and `arguments`: {"tool": "the hit's tool", "arguments": {…}}"#)
}
