//! Reads a server's tools page by page, and tool by tool so that a bad one costs only itself.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use connectors_core::{
    Context, Definition, Error, ErrorKind, Inventory, Limits, Operation, Result, Risk,
};
use serde_json::{Map, Value, json};
use tokio::time::Instant;

use crate::link::Mirror;
use crate::session::{Request, Session};

/// How often a listing is read again because it changed while being read.
const MAX_REREADS: usize = 2;
const MAX_DIAGNOSTICS: usize = 100;

pub(crate) struct Listing {
    pub inventory: Inventory,
    pub made_at: Instant,
    /// What [`Session::changes`] was before the first page.
    pub changes: u64,
    manners: HashMap<String, Manner>,
}

/// How a tool wants to be called.
#[derive(Clone, Default)]
pub(crate) struct Manner {
    pub as_task: bool,
    pub mirrors: Option<Arc<[Mirror]>>,
}

impl Listing {
    pub(crate) async fn read(cx: &Context, session: &Session) -> Result<Self> {
        session.listen().await;
        let mut listing = Self::read_once(cx, session).await?;
        // Servers add tools just after the handshake. Missed now, they would be held back as new.
        for _ in 0..MAX_REREADS {
            if listing.changes != session.changes() {
                listing = Self::read_once(cx, session).await?;
            }
        }
        Ok(listing)
    }

    pub(crate) fn manner(&self, tool: &str) -> Manner {
        self.manners.get(tool).cloned().unwrap_or_default()
    }

    async fn read_once(cx: &Context, session: &Session) -> Result<Self> {
        let changes = session.changes();
        let mut tools = Tools::default();
        let mut diagnostics = Vec::from_iter(tools.read_pages(cx, session).await?);
        diagnostics.extend(tools.diagnostics);
        let mut inventory = Inventory::new(tools.operations).with_diagnostics(diagnostics);
        if let Some(instructions) = session.instructions() {
            inventory = inventory.with_instructions(instructions);
        }
        Ok(Self { inventory, made_at: Instant::now(), changes, manners: tools.manners })
    }
}

#[derive(Default)]
struct Tools {
    operations: Vec<Operation>,
    manners: HashMap<String, Manner>,
    diagnostics: Vec<String>,
}

impl Tools {
    /// Says why the listing was cut, if it was.
    async fn read_pages(&mut self, cx: &Context, session: &Session) -> Result<Option<String>> {
        let Limits { max_pages, max_source_bytes, .. } = *cx.limits();
        let cut = |what, limit, value| {
            Ok(Some(format!(
                "the listing was cut: {}",
                Limits::exceeded(what, limit, value).message()
            )))
        };
        let (mut params, mut cursors, mut bytes) = (json!({}), HashSet::new(), 0);
        for number in 1..=max_pages {
            let reply = session.channel.request(Request::new("tools/list", params)).await;
            let mut page = reply.map_err(|failure| failure.into_error("to list its tools"))?;
            bytes += page.to_string().len();
            if bytes > max_source_bytes {
                return cut("its size", "max_source_bytes", max_source_bytes);
            }
            let tools = match page.get_mut("tools").map(Value::take) {
                Some(Value::Array(tools)) => tools,
                // Go writes an empty list so.
                Some(Value::Null) => Vec::new(),
                _ => {
                    return Err(Error::new(
                        ErrorKind::Upstream,
                        "the server's listing has no `tools` list",
                    ));
                }
            };
            cx.trace(|| format!("page {number} lists {} tools", tools.len()));
            tools.into_iter().for_each(|tool| self.add(session, tool));

            // An empty cursor is a cursor too.
            let Some(cursor) = page.get("nextCursor").filter(|cursor| !cursor.is_null()) else {
                return Ok(None);
            };
            if !cursors.insert(cursor.to_string()) {
                return Ok(Some("the listing was cut: the server repeats a cursor".into()));
            }
            params = json!({"cursor": cursor});
        }
        cut("its number of pages", "max_pages", max_pages)
    }

    fn add(&mut self, session: &Session, tool: Value) {
        let mut fields = match tool {
            Value::Object(fields) => fields,
            _ => Map::new(),
        };
        let name = match fields.remove("name") {
            Some(Value::String(name)) if !name.is_empty() => name,
            _ => return self.note("a tool without a name is left out".into()),
        };
        if self.manners.contains_key(&name) {
            return self.note(format!("`{name}` is listed more than once, and the first counts"));
        }
        match describe(session, fields) {
            Ok((definition, manner)) => {
                let risk = Risk::from_hints(definition.annotations.as_ref());
                self.operations.push(Operation::new(name.as_str(), definition).with_risk(risk));
                self.manners.insert(name, manner);
            }
            Err(flaw) => self.note(format!("`{name}` is left out: {flaw}")),
        }
    }

    fn note(&mut self, diagnostic: String) {
        if self.diagnostics.len() < MAX_DIAGNOSTICS && !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }
}

fn describe(session: &Session, fields: Map<String, Value>) -> Result<(Definition, Manner), String> {
    let definition: Definition =
        serde_json::from_value(fields.into()).map_err(|flaw| flaw.to_string())?;
    if !definition.input_schema.is_object() {
        return Err("its `inputSchema` is not an object".into());
    }
    let support =
        definition.extra.get("execution").and_then(|execution| execution.get("taskSupport"));
    let as_task =
        session.takes_task_requests() && support.is_some_and(|support| support == "required");
    let mirrors = session.is_routed.then(|| Mirror::find_all(&definition.input_schema)).transpose();
    let mirrors = mirrors.map_err(|flaw| format!("its `x-mcp-header` {flaw}"))?.map(Arc::from);
    Ok((definition, Manner { as_task, mirrors }))
}
