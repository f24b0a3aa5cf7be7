//! Checks settings, and builds connectors from them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use connectors_core::auth::Secret;
use connectors_core::{
    Connector, ConnectorFactory, Digest, Error, ErrorKind, Inspection, Result, parse_settings,
};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};
use url::{Position, Url};

use crate::connector::McpConnector;
use crate::link::{Program, is_path};
use crate::session::{Server, Target};
use crate::{CustomTransport, Mcp, Revision, Transport, credentials};

const DEFAULT_RELIST_AFTER_MS: u64 = 60_000;

/// Builds the connections of kind `mcp`.
///
/// An [`Mcp`] brings its own. Register one with the hub for connections that arrive as data.
#[derive(Debug, Clone, Default)]
pub struct McpFactory {
    transports: BTreeMap<String, Arc<dyn CustomTransport>>,
}

impl McpFactory {
    /// Lets the operator's connections use this transport, as `mcp: { custom: NAME }`.
    #[must_use]
    pub fn with_transport(
        mut self,
        name: impl Into<String>,
        transport: impl CustomTransport,
    ) -> Self {
        self.transports.insert(name.into(), Arc::new(transport));
        self
    }

    fn server(&self, mcp: &Mcp) -> Result<Server> {
        let target = match (&mcp.url, &mcp.command, &mcp.custom) {
            (Some(url), None, None) => {
                let invalid = |cause| Error::caused_by(ErrorKind::Config, "url", &cause);
                Target::Url(Url::parse(url).map_err(invalid)?, mcp.transport.unwrap_or_default())
            }
            (None, Some(command), None) => Target::Program(Program {
                command: command.clone(),
                args: mcp.args.iter().map(|arg| arg.0.clone()).collect(),
                env: mcp.env.iter().map(|(name, value)| (name.clone(), value.0.clone())).collect(),
                cwd: mcp.cwd.clone(),
            }),
            (None, None, Some(name)) => {
                let unknown =
                    || Error::config(format!("custom: this program has no transport `{name}`"));
                Target::Custom(Arc::clone(self.transports.get(name).ok_or_else(unknown)?))
            }
            _ => return Err(Error::config("give exactly one of `url` and `command`")),
        };
        let is_for_command = !mcp.args.is_empty() || !mcp.env.is_empty() || mcp.cwd.is_some();
        let mistakes = [
            (is_for_command && mcp.command.is_none(), "`args`, `env` and `cwd` need a `command`"),
            (mcp.transport.is_some() && mcp.url.is_none(), "`transport` needs a `url`"),
            (mcp.command.as_deref() == Some(""), "`command` is empty"),
            (
                mcp.env.keys().any(|name| name.is_empty() || name.contains(['=', '\0'])),
                "env: a name must not be empty or hold `=`",
            ),
            (
                mcp.transport == Some(Transport::Sse)
                    && mcp.revision.is_some_and(Revision::is_stateless),
                "HTTP+SSE cannot carry revision 2026-07-28",
            ),
        ];
        match mistakes.into_iter().find(|(is_made, _)| *is_made) {
            Some((_, mistake)) => Err(Error::config(mistake)),
            None => Ok(Server { target, revision: mcp.revision }),
        }
    }
}

impl ConnectorFactory for McpFactory {
    fn kind(&self) -> &str {
        "mcp"
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Mcp>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let mcp: Mcp = parse_settings(settings)?;
        let mut inspection = match self.server(&mcp)?.target {
            Target::Url(url, _) => return Ok(inspect_url(url)),
            Target::Program(program) => inspect_program(&program),
            Target::Custom(_) => Inspection::new(Digest::of(&json!({"custom": mcp.custom}))),
        };
        inspection.operator_only = true;
        inspection.per_user = true;
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        let mcp: Mcp = parse_settings(settings)?;
        let relist_after =
            Duration::from_millis(mcp.relist_after_ms.unwrap_or(DEFAULT_RELIST_AFTER_MS));
        Ok(Arc::new(McpConnector::new(self.server(&mcp)?, relist_after)))
    }

    fn rebase(&self, settings: &mut Value, folder: &Path) {
        let Some(settings) = settings.as_object_mut() else { return };
        let rebased = |path: &str| {
            let path = folder.join(path);
            Value::from(std::path::absolute(&path).unwrap_or(path).to_string_lossy())
        };
        let Some(command) = settings.get("command").and_then(Value::as_str) else { return };
        if is_path(command) {
            settings.insert("command".into(), rebased(command));
        }
        // Relative arguments then start at the file's folder too.
        let cwd = settings.get("cwd").filter(|cwd| !cwd.is_null()).map_or(Some("."), Value::as_str);
        if let Some(cwd) = cwd.map(rebased) {
            settings.insert("cwd".into(), cwd);
        }
    }
}

fn inspect_url(url: Url) -> Inspection {
    // A rotated key names the same source, whereas `?project=other` does not. A key in the path
    // counts all the same, since it may be all that tells one server from another.
    let place = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath]);
    let query = url.query_pairs().filter(|(name, value)| !credentials::is_key(name, value));
    let mut inspection = Inspection::new(Digest::of(&json!([place, Vec::from_iter(query)])));
    note(&mut inspection, "/url".into(), credentials::in_url(&url));
    inspection.origins.extend(url.join("/"));
    inspection.urls.push(url);
    inspection
}

fn inspect_program(Program { command, args, env, cwd }: &Program) -> Inspection {
    let previous = std::iter::once("").chain(args.iter().map(String::as_str));
    let in_args: Vec<_> =
        previous.zip(args).map(|(previous, arg)| credentials::in_argument(previous, arg)).collect();
    let public_args: Vec<_> = (args.iter().zip(&in_args))
        .map(|(arg, found)| {
            // As in `inspect_url`, a key in a path stays.
            let rotating = found.iter().filter(|secret| !arg.contains(&format!("/{secret}")));
            rotating.fold(arg.clone(), |arg, secret| arg.replace(secret, ""))
        })
        .collect();
    let cwd = cwd.as_deref().map(Path::to_string_lossy);
    let mut inspection = Inspection::new(Digest::of(&json!([command, public_args, cwd])));
    for (index, found) in in_args.into_iter().enumerate() {
        note(&mut inspection, format!("/args/{index}"), found);
    }
    for (name, value) in env {
        let pointer = format!("/env/{}", name.replace('~', "~0").replace('/', "~1"));
        note(&mut inspection, pointer, credentials::in_value(name, value));
    }
    inspection
}

fn note(inspection: &mut Inspection, pointer: String, found: Vec<String>) {
    if !found.is_empty() {
        inspection.secret_fields.push(pointer);
        inspection.credentials.extend(found.into_iter().map(Secret::new));
    }
}
