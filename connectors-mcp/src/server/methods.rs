//! Answers one request, whichever transport brought it.
//!
//! rmcp's server is not used: over HTTP it keeps a task and a queue for each session, which ties a
//! client to one replica and to the credential that it first showed.

use std::sync::Arc;

use rmcp::model::{ErrorCode, ErrorData};
use serde::Serialize;
use serde_json::{Value, json};

use super::profile::{DISCOVER, INITIALIZE, REVISIONS};
use super::rpc::{self, Encoded, Request, take};
use super::traffic::Slot;
use super::{Call, Client, Reply, Tools, wire};
use crate::input::ELICIT;

/// The reply to `request`, or none if the client cancels it first.
pub(super) async fn answer<T: Tools>(
    tools: Arc<T>,
    who: Arc<T::Who>,
    request: Request,
    client: Client,
    slot: Slot,
) -> Option<Encoded> {
    let Request { id, method, params } = request;
    let exchange = Exchange { tools: &*tools, who: &who, client: &client, id: &id };
    tokio::select! {
        biased;
        _ = slot.message() => None,
        reply = exchange.run(&method, params) => {
            Some(reply.unwrap_or_else(|error| rpc::failure(&id, &error)))
        }
    }
}

struct Exchange<'a, T: Tools> {
    tools: &'a T,
    who: &'a Arc<T::Who>,
    client: &'a Client,
    id: &'a Value,
}

impl<T: Tools> Exchange<'_, T> {
    async fn run(&self, method: &str, params: Value) -> Result<Encoded, ErrorData> {
        let revision = self.client.profile.revision;
        match (method, revision.is_stateless()) {
            ("tools/call", _) => self.call(params).await,
            ("tools/list", _) => {
                let listed = self.tools.list(self.who).await;
                let mut tools =
                    listed.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
                tools.iter_mut().for_each(|tool| wire::fit_tool(tool, revision));
                Ok(self.uncached(json!({"tools": tools})))
            }
            (INITIALIZE, false) => {
                let own = json!({"protocolVersion": revision, "serverInfo": Self::info()});
                Ok(self.greeting(own).await)
            }
            (DISCOVER, true) => Ok(self.greeting(json!({"supportedVersions": REVISIONS})).await),
            ("ping", false) => Ok(self.complete(json!({}))),
            _ => {
                let why = format!("this server has only tools, and no method `{method}`");
                Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, why, None))
            }
        }
    }

    async fn call(&self, mut params: Value) -> Result<Encoded, ErrorData> {
        let invalid = |why: &'static str| Err(ErrorData::invalid_params(why, None));
        let Value::String(name) = take(&mut params, "name") else {
            return invalid("`name` must be the name of a tool");
        };
        let arguments = match take(&mut params, "arguments") {
            Value::Null => json!({}),
            arguments if arguments.is_object() => arguments,
            _ => return invalid("`arguments` must be an object"),
        };
        let state = match take(&mut params, "requestState") {
            Value::Null => None,
            Value::String(state) => Some(state),
            _ => return invalid("`requestState` must be the text that this server gave"),
        };
        let call = Call { name, arguments, state, responses: take(&mut params, "inputResponses") };
        Ok(match self.tools.call(self.who, call, self.client).await {
            Reply::Done(output) => {
                self.complete(wire::result(output, self.client.profile.revision))
            }
            Reply::Asks { key, params, state } => {
                let asks = json!({key: {"method": ELICIT, "params": params}});
                self.typed("input_required", json!({"inputRequests": asks, "requestState": state}))
            }
        })
    }

    async fn greeting(&self, mut fields: Value) -> Encoded {
        let instructions = self.tools.instructions(self.who).await;
        if let Value::Object(fields) = &mut fields {
            fields.insert("capabilities".into(), json!({"tools": {}}));
            fields.extend(instructions.map(|text| ("instructions".into(), text.into())));
        }
        self.uncached(fields)
    }

    /// A result that depends on the caller, and on policy that may change at any time.
    fn uncached(&self, mut result: Value) -> Encoded {
        if let Value::Object(fields) = &mut result
            && self.client.profile.revision.is_stateless()
        {
            fields.insert("ttlMs".into(), 0.into());
            fields.insert("cacheScope".into(), "private".into());
        }
        self.complete(result)
    }

    fn complete(&self, result: impl Serialize) -> Encoded {
        if self.client.profile.revision.is_stateless() {
            self.typed("complete", result)
        } else {
            rpc::success(self.id, result)
        }
    }

    fn typed(&self, result_type: &'static str, fields: impl Serialize) -> Encoded {
        rpc::success(self.id, Typed { result_type, fields, meta: Meta { server: Self::info() } })
    }

    fn info() -> Info {
        Info { name: T::NAME, version: env!("CARGO_PKG_VERSION") }
    }
}

/// A result since 2026-07-28.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Typed<F> {
    result_type: &'static str,
    #[serde(flatten)]
    fields: F,
    #[serde(rename = "_meta")]
    meta: Meta,
}

#[derive(Serialize)]
struct Meta {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server: Info,
}

#[derive(Serialize)]
struct Info {
    name: &'static str,
    version: &'static str,
}
