//! Listing a toolkit's tools, and running one.

use connectors_core::net::Http;
use connectors_core::{
    Connector, Context, Definition, Digest, Error, ErrorKind, Inventory, Operation, Output, Plan,
    Result, Risk, View, async_trait, parse_settings,
};
use http::Method;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Toolkit;
use super::accounts::Handle;
use super::api::{Page, is_name, unexpected};
use super::auth_config::Slug;

const PAGE_SIZE: &str = "200";
const MAX_PAGES: usize = 25;
/// The tags that are MCP's annotations by another name.
const HINTS: [&str; 4] = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

#[derive(Deserialize)]
struct Tool {
    slug: String,
    name: Option<String>,
    description: Option<String>,
    toolkit: Slug,
    input_parameters: Map<String, Value>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    no_auth: bool,
    version: String,
}

#[derive(Deserialize)]
struct Ran {
    successful: bool,
    #[serde(default)]
    data: Value,
    error: Option<String>,
}

impl Tool {
    fn into_operation(mut self) -> Operation {
        let hints = HINTS.into_iter().filter(|hint| self.tags.iter().any(|tag| tag == hint));
        let hints = Map::from_iter(hints.map(|hint| (hint.to_owned(), true.into())));
        self.input_parameters.entry("type").or_insert_with(|| "object".into());
        // `output_parameters` describes the envelope, which results are taken out of.
        let mut definition = Definition::new(self.input_parameters.into());
        (definition.title, definition.description) = (self.name, self.description);
        definition.annotations = (!hints.is_empty()).then(|| hints.into());
        definition.extra.insert("version".into(), self.version.into());
        definition.extra.insert("no_auth".into(), self.no_auth.into());
        let risk = Risk::from_hints(definition.annotations.as_ref());
        Operation::new(self.slug, definition).with_risk(risk)
    }
}

impl Toolkit {
    pub(super) async fn list(&self, http: &Http) -> Result<Inventory> {
        let (mut operations, mut diagnostics, mut cursor) = (Vec::new(), Vec::new(), None);
        for _ in 0..MAX_PAGES {
            let call = self.project.call(Method::GET, &["tools"])?.listing();
            let page: Page<Value> = (call.query("toolkit_slug", self.toolkit.as_str()))
                .query("toolkit_versions", "latest")
                .query("include_deprecated", "false")
                .query("limit", PAGE_SIZE)
                .query("cursor", cursor.as_deref())
                .send(http)
                .await?;
            for item in &page.items {
                match parse_settings::<Tool>(item) {
                    Ok(tool) if !tool.toolkit.slug.eq_ignore_ascii_case(&self.toolkit) => {}
                    Ok(tool) if is_name(&tool.slug) => operations.push(tool.into_operation()),
                    Ok(_) => diagnostics.push("a tool is left out for its slug".to_owned()),
                    Err(error) => diagnostics.push(format!("a tool is left out: {error}")),
                }
            }
            cursor = page.next(cursor.as_deref());
            if cursor.is_none() {
                break;
            }
        }
        if cursor.is_some() {
            let message = format!("the list of tools goes on past {MAX_PAGES} pages");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        if operations.is_empty() {
            let slug = &self.toolkit;
            return Err(Error::config(format!("toolkit: Composio lists no tools for `{slug}`")));
        }
        Ok(Inventory::new(operations).with_diagnostics(diagnostics))
    }
}

/// The fields that say whom a tool runs for.
async fn identity(cx: &Context, operation: &Operation) -> Result<Map<String, Value>> {
    let fields = match cx.account().credential().await?.handle() {
        Some(handle) => {
            let Handle { account, user, .. } = Handle::read(handle)?;
            vec![("connected_account_id", account), ("user_id", user)]
        }
        // Composio would fall back on any account of the user, so this is a user that never has one.
        None if operation.definition()?.extra.get("no_auth") == Some(&true.into()) => {
            let caller = cx.caller();
            let nobody = json!(["no account", caller.tenant, caller.agent, caller.user]);
            vec![("user_id", Digest::of(&nobody).to_string())]
        }
        None => return Err(Error::new(ErrorKind::Unauthorized, "this tool needs an account")),
    };
    Ok(fields.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect())
}

#[async_trait]
impl Connector for Toolkit {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        self.list(cx.http()).await
    }

    fn plan(&self, view: &View, tool: &str, arguments: Map<String, Value>) -> Result<Plan> {
        let step = view.step(view.operation(tool)?, arguments)?;
        // In the payload, so that an approval does not pass to another version.
        let version = step.operation.definition()?.extra.get("version").cloned();
        let version = version.ok_or_else(|| unexpected("the tool was listed without a version"))?;
        Ok(Plan::new([step]).with_payload(version))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        let step = plan.step()?;
        let mut body = identity(cx, &step.operation).await.map_err(Error::before_running)?;
        body.insert("arguments".into(), step.arguments.clone().into());
        body.insert("version".into(), plan.payload::<Value>()?.clone());
        let call = self.project.call(Method::POST, &["tools", "execute", step.operation.id()])?;
        let ran = call.json(body.into()).send(cx.http()).await;
        // To the hub, "not found" is about its own records.
        let Ran { successful, data, error } = ran.map_err(|error| match error.kind() {
            ErrorKind::NotFound => error.with_kind(ErrorKind::Upstream),
            _ => error,
        })?;
        if successful {
            return Ok(Output::json(data));
        }
        let reason = error.unwrap_or_else(|| "the tool failed".to_owned());
        let is_bare = data.is_null() || data.as_object().is_some_and(Map::is_empty);
        Ok(Output::failed(if is_bare { reason } else { format!("{reason}\n{data}") }))
    }
}
