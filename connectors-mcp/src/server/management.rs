//! An agent's connections, read and changed over MCP.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use connectors_core::{
    Caller, ChangeOutcome, Error, ErrorKind, Hub, Listed, Output, Result, Trust,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use url::Url;

use super::own_tools::{arguments, unknown_tool};
use super::{Call, Client, HttpService, Inbound, Reply, Tools, stdio};

const GET: &str = "config.get";
const SET: &str = "config.set";
const SCHEMA: &str = "schema.get";

/// Serves `config.get`, `config.set` and `schema.get` over the saved connections of a caller's agent.
///
/// It has that caller's powers and never the operator's, and it returns no secret. A change that
/// needs a secret or could loosen policy comes back as a link to the host's own page, which calls
/// [`Connections::confirm_change`](connectors_core::Connections::confirm_change).
///
/// ```
/// use connectors_core::{Caller, Error, ErrorKind, Hub, Role};
/// use connectors_mcp::{Management, Manager};
///
/// # let (hub, key) = (Hub::builder().build()?, "the key of the CI pipeline");
/// let service = Management::new(hub, "https://app.example.com/changes/")?.http(move |request| async move {
///     let ci = Caller::new("acme", "assistant", "ci").with_role(Role::Admin);
///     match request.has_bearer(key) {
///         true => Ok(Manager::new(ci).trusted()),
///         false => Err(Error::new(ErrorKind::Unauthorized, "unknown key")),
///     }
/// });
/// let app: axum::Router = axum::Router::new().route_service("/manage", service);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Management {
    hub: Hub,
    page: Arc<str>,
}

/// Whom a management key stands for, and how far the host trusts it.
#[derive(Debug, Clone)]
pub struct Manager {
    caller: Caller,
    trust: Trust,
}

impl Manager {
    /// A key that acts as `caller`. It may tighten policy, and gets a link for anything else.
    pub fn new(caller: Caller) -> Self {
        Self { caller, trust: Trust::Limited }
    }

    /// Lets it give secrets and loosen policy without a person. Never give such a key to a model.
    #[must_use]
    pub fn trusted(self) -> Self {
        Self { trust: Trust::Full, ..self }
    }
}

impl Borrow<Caller> for Manager {
    fn borrow(&self) -> &Caller {
        &self.caller
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Set {
    patch: Value,
}

impl Management {
    /// A server whose links are `page` with a token added to its end.
    pub fn new(hub: Hub, page: &str) -> Result<Self> {
        let is_web = Url::parse(page).is_ok_and(|url| matches!(url.scheme(), "https" | "http"));
        if !is_web || !page.ends_with(['/', '=', '#']) {
            return Err(Error::config(
                "page: give a whole URL that ends in `/`, `=` or `#`, since a token is added to it",
            ));
        }
        Ok(Self { hub, page: page.into() })
    }

    /// The server over Streamable HTTP, where a plain `GET` gives the schema. `authorize` judges every request.
    pub fn http<F>(&self, authorize: impl Fn(Inbound) -> F + Send + Sync + 'static) -> HttpService
    where
        F: Future<Output = Result<Manager>> + Send + 'static,
    {
        HttpService::new(self.clone(), authorize)
    }

    /// [`serve`](Self::serve) on this process's stdin and stdout, which nothing else may use.
    pub async fn serve_stdio(&self, manager: Manager) -> Result<()> {
        let (input, output) = stdio::pipes();
        self.serve(manager, input, output).await
    }

    /// Serves one client, a JSON message to a line, until `input` ends.
    pub async fn serve(
        &self,
        manager: Manager,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<()> {
        stdio::serve(self.clone(), Arc::new(manager), input, output).await
    }

    async fn get(&self, manager: &Manager) -> Result<Output> {
        let (mut connections, mut states) = (BTreeMap::new(), BTreeMap::new());
        for listed in self.hub.connections().list(&manager.caller).await? {
            let Listed { slug, kind, status, remedy, problem, connection, .. } = listed;
            let state = json!({
                "kind": kind,
                "status": status,
                "remedy": remedy,
                "problem": problem,
                "editable": connection.is_some(),
            });
            connections.extend(connection.map(|it| (slug.clone(), it)));
            states.insert(slug, state);
        }
        Ok(Output::json(json!({"config": {"connections": connections}, "states": states})))
    }

    async fn set(&self, manager: &Manager, Set { patch }: Set) -> Result<Output> {
        let (hub, manager) = (self.hub.clone(), manager.clone());
        // A client that hangs up must not leave a save or a disconnect half done.
        let outcomes = tokio::spawn(async move {
            hub.connections().configure(&manager.caller, &patch, manager.trust).await
        });
        let outcomes = outcomes.await.map_err(|cause| {
            Error::caused_by(ErrorKind::OutcomeUnknown, "the patch broke off", &cause)
        })??;
        let results: BTreeMap<_, _> =
            outcomes.iter().map(|(slug, it)| (slug, self.told(it))).collect();
        let mut output = Output::json(json!({ "connections": results }));
        output.is_error = outcomes.values().any(|it| matches!(it, ChangeOutcome::Failed(_)));
        Ok(output)
    }

    fn told(&self, outcome: &ChangeOutcome) -> Value {
        match outcome {
            ChangeOutcome::Saved(status) => {
                json!({"result": "saved", "status": status, "remedy": status.remedy()})
            }
            ChangeOutcome::Removed => json!({"result": "removed"}),
            ChangeOutcome::NeedsPerson(token, change) => json!({
                "result": "needs_person",
                "message": "Not changed yet. Give a person this link. It works once, within 24 hours. \
                    They enter each of `secrets` there, and any value given for one was discarded.",
                "url": format!("{}{token}", self.page),
                "action": change.action,
                "loosens": change.loosens,
                "secrets": change.secrets,
            }),
            ChangeOutcome::Failed(error) => {
                json!({"result": "failed", "kind": error.kind(), "message": error.message()})
            }
            _ => json!({"result": "unchanged"}),
        }
    }
}

#[async_trait]
impl Tools for Management {
    type Who = Manager;
    const NAME: &'static str = "connectors-management";

    async fn list(&self, _: &Arc<Manager>) -> Result<Vec<Value>> {
        let read = |name: &str, description: &str| {
            json!({
                "name": name,
                "description": description,
                "inputSchema": {"type": "object", "properties": {}},
                "annotations": {"readOnlyHint": true, "openWorldHint": false},
            })
        };
        let patch = "A JSON merge patch (RFC 7396) of `config`: {\"connections\": {SLUG: {..}}}. \
            A new slug adds a connection, null removes one or resets a key, and a list is replaced \
            whole. \"[redacted]\" keeps a stored secret, and \"[ask]\" has a person enter one.";
        Ok(vec![
            read(GET, "Gives the agent's connections with secrets masked, and the state of each."),
            json!({
                "name": SET,
                "description": "Adds, changes or removes connections. A change that needs a secret \
                    or could loosen policy may come back as a link for a person. Never ask for a \
                    secret in the chat.",
                "inputSchema": {
                    "type": "object",
                    "properties": {"patch": {"type": "object", "description": patch}},
                    "required": ["patch"],
                    "additionalProperties": false,
                },
                "annotations": {"readOnlyHint": false, "destructiveHint": true},
            }),
            read(SCHEMA, "Gives the JSON Schema of `config`, for every kind of connection."),
        ])
    }

    async fn call(&self, manager: &Arc<Manager>, call: Call, _: &Client) -> Reply {
        let answer = async {
            match call.name.as_str() {
                GET => self.get(manager).await,
                SET => self.set(manager, arguments(&call.arguments)?).await,
                SCHEMA => Ok(Output::json(self.hub.connections().schema())),
                other => Err(unknown_tool(other, &[GET, SET, SCHEMA])),
            }
        };
        answer.await.into()
    }

    async fn document(&self, _: &Arc<Manager>) -> Option<Result<Value>> {
        Some(Ok(self.hub.connections().schema()))
    }
}
