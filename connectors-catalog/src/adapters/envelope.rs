//! A hook for the JSON that a vendor wraps its answers in.

use connectors_core::{Content, Output};
use connectors_openapi::{Hook, OpenApi};
use serde_json::Value;

use super::shape::map_reply;

/// Flags a failure that came with a status of success, and may keep only a part of a real success.
#[derive(Debug, Clone, Copy)]
pub(super) struct Envelope {
    has_failed: fn(&Value) -> bool,
    essence: Option<fn(&Value) -> Option<Value>>,
}

impl Envelope {
    /// For a vendor whose status can be believed.
    pub(super) const PLAIN: Self = Self::failing_if(|_| false);
    /// For a vendor that says `"success": false`.
    pub(super) const SUCCESS_FLAG: Self =
        Self::failing_if(|body| body.get("success") == Some(&Value::Bool(false)));

    pub(super) const fn failing_if(has_failed: fn(&Value) -> bool) -> Self {
        Self { has_failed, essence: None }
    }

    /// For a reply so long that what matters would be cut off. With `None`, it stays whole.
    pub(super) const fn keeping(self, essence: fn(&Value) -> Option<Value>) -> Self {
        Self { essence: Some(essence), ..self }
    }

    pub(super) fn around(self, api: OpenApi, operations: &[&str]) -> OpenApi {
        operations.iter().fold(api, |api, id| api.hook(*id, self))
    }
}

impl Hook for Envelope {
    fn decode(&self, mut output: Output) -> Output {
        let body = output.structured.as_ref().and_then(|reply| reply.get("body"));
        if !output.is_error && body.is_some_and(self.has_failed) {
            output.is_error = true;
            output.content.insert(0, Content::text("The service reports a failure."));
        }
        match self.essence {
            Some(essence) => map_reply(output, |body: Value| essence(&body).unwrap_or(body)),
            None => output,
        }
    }
}
