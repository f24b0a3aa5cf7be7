//! A toolset in a provider's format: definitions out, and the model's reply in.

use futures_util::future::join_all;
use moka::sync::Cache;
use serde_json::Value;

use super::Toolset;
use super::pipeline::size;
use super::tool_search::real_name;
use crate::{Definitions, Digest, Format, Outcome, Output, Result, Risk, Tool, ToolCall};

/// As JSON, over all lists that are kept.
const MAX_CACHED_BYTES: u64 = 32 << 20;

/// What came of one reply of a model.
#[derive(Debug)]
#[non_exhaustive]
pub struct Turn {
    /// What to append to the conversation: the model's own message, then the results.
    pub messages: Vec<Value>,
    /// Each call and what came of it, which may be that it waits for a person. Empty if the model has finished.
    pub calls: Vec<(ToolCall, Result<Outcome>)>,
}

/// Definitions by their content, so that callers with the same tools share one copy.
pub(super) struct Written(Cache<(Format, Digest), Definitions>);

impl Default for Written {
    fn default() -> Self {
        let weight =
            |_: &_, it: &Definitions| u32::try_from(size(it.json()) + 1024).unwrap_or(u32::MAX);
        Self(Cache::builder().max_capacity(MAX_CACHED_BYTES).weigher(weight).build())
    }
}

impl Toolset {
    /// The [offered](Self::offered) tools as a provider takes them, never more than it allows.
    ///
    /// They are worked out once, so this is cheap enough for every turn.
    pub fn definitions(&self, format: impl Into<Format>) -> Definitions {
        let format = format.into();
        let limit = format.provider.max_tools();
        // The provider's search is a tool as well.
        let mut tools: Vec<_> = if format.deferred && self.unabridged().nth(limit - 1).is_none() {
            self.unabridged().map(|tool| (tool, !self.is_always_visible(tool))).collect()
        } else {
            self.offered_within(limit).into_iter().map(|tool| (tool, false)).collect()
        };
        let cache = &self.hub.0.caches.definitions.0;
        cache.get_with((format, digest(&tools)), || {
            // A server may list its tools in another order to each replica.
            let connections = tools.chunk_by_mut(|(a, _), (b, _)| a.connection == b.connection);
            for own in connections.filter(|own| own.iter().all(|(it, _)| !it.connection.is_empty()))
            {
                own.sort_unstable_by_key(|&(tool, _)| &tool.name);
            }
            Definitions::new(format, &tools)
        })
    }

    /// Runs the tool calls in a model's reply, and writes their results for the next request.
    ///
    /// Calls run together if all only read, and otherwise in order. One that fails or waits gets a
    /// result that says so. It is an error only if `reply` is not in the provider's format.
    pub async fn respond(&self, definitions: &Definitions, reply: &Value) -> Result<Turn> {
        let (calls, mut messages) = (definitions.calls(reply)?, definitions.said(reply)?);
        let only_reads =
            |call: &ToolCall| self.tool(real_name(call)).is_some_and(|it| it.risk == Risk::Read);
        let together = if calls.iter().all(only_reads) { calls.len().max(1) } else { 1 };
        let mut outcomes = Vec::new();
        for batch in calls.chunks(together) {
            outcomes.extend(join_all(batch.iter().map(|call| self.call(call.clone()))).await);
        }
        let outputs = outcomes.iter().cloned().map(Output::from);
        messages.extend(definitions.results(calls.iter().zip(outputs)));
        Ok(Turn { messages, calls: calls.into_iter().zip(outcomes).collect() })
    }
}

fn digest(tools: &[(&Tool, bool)]) -> Digest {
    let mut bytes = Vec::with_capacity(tools.len() * 33);
    for (tool, is_deferred) in tools {
        bytes.extend_from_slice(tool.fingerprint().as_bytes());
        bytes.push(u8::from(*is_deferred));
    }
    Digest::of_bytes(&bytes)
}
