//! What a server supplies to be served on every transport.

use std::borrow::Borrow;
use std::sync::Arc;

use async_trait::async_trait;
use connectors_core::{Caller, Output, Result};
use serde_json::Value;

use super::Client;

/// The tools of one server.
#[async_trait]
pub(crate) trait Tools: Send + Sync + 'static {
    /// What the host makes of a credential.
    type Who: Borrow<Caller> + Send + Sync + 'static;

    /// What the server calls itself.
    const NAME: &'static str;

    async fn instructions(&self, _who: &Arc<Self::Who>) -> Option<String> {
        None
    }

    /// MCP tool objects.
    async fn list(&self, who: &Arc<Self::Who>) -> Result<Vec<Value>>;

    /// Dropped when the client cancels it.
    async fn call(&self, who: &Arc<Self::Who>, call: Call, client: &Client) -> Reply;

    /// What a plain HTTP GET gives, if anything.
    async fn document(&self, _who: &Arc<Self::Who>) -> Option<Result<Value>> {
        None
    }
}

pub(crate) struct Call {
    pub name: String,
    /// Always an object.
    pub arguments: Value,
    /// The state of a [`Reply::Asks`], if this call repeats the one that got it.
    pub state: Option<String>,
    /// The client's responses to it, by key.
    pub responses: Value,
}

pub(crate) enum Reply {
    Done(Output),
    /// An elicitation for a stateless client, which repeats the call with `state` and its response.
    Asks {
        key: &'static str,
        params: Value,
        state: String,
    },
}

impl From<Output> for Reply {
    fn from(output: Output) -> Self {
        Self::Done(output)
    }
}

impl From<Result<Output>> for Reply {
    fn from(result: Result<Output>) -> Self {
        Self::Done(result.unwrap_or_else(Output::from))
    }
}
