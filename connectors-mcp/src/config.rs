//! The settings of an MCP connection.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use connectors_core::auth::Secret;
use connectors_core::{ConnectorFactory, Source};
use rmcp::model::ProtocolVersion;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use url::{Position, Url};

use crate::credentials::key_in_segment;
use crate::{CustomTransport, McpFactory};

/// An MCP server: one at a URL, or a command that speaks on stdio.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mcp {
    /// The server's URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) url: Option<String>,
    /// Which transport the URL speaks. By default this is found out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) transport: Option<Transport>,
    /// The program to start: a name on `PATH`, or a path. No shell reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// The program's arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) args: Vec<Text>,
    /// The program's variables. Of the host's it gets only a few, such as `PATH` and `HOME`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) env: BTreeMap<String, Text>,
    /// The folder that the program runs in. In a config file, that file's folder by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cwd: Option<PathBuf>,
    /// The name of a transport that the host program supplies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) custom: Option<String>,
    /// The one protocol revision to speak. By default, the newest that the server knows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) revision: Option<Revision>,
    /// How old the tool list may be before a call reads it again. 60000 by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) relist_after_ms: Option<u64>,
    #[serde(skip)]
    factory: McpFactory,
}

impl Mcp {
    /// The server at `url`, on Streamable HTTP or the older HTTP+SSE.
    pub fn http(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::nowhere() }
    }

    /// A server that is started as a child process at first use.
    pub fn stdio(command: impl Into<String>) -> Self {
        Self { command: Some(command.into()), ..Self::nowhere() }
    }

    /// A server reached through the host's own transport. `name` tells it from other such servers.
    pub fn custom(name: impl Into<String>, transport: impl CustomTransport) -> Self {
        let name = name.into();
        let factory = McpFactory::default().with_transport(&name, transport);
        Self { custom: Some(name), factory, ..Self::nowhere() }
    }

    /// Adds arguments for the command. Other users of the machine can read them, so pass no secret.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| Text(arg.into())));
        self
    }

    /// Sets a variable for the command.
    #[must_use]
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), Text(value.into()));
        self
    }

    /// Sets the folder that the command runs in.
    #[must_use]
    pub fn cwd(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cwd = Some(folder.into());
        self
    }

    /// Says which transport the URL speaks.
    #[must_use]
    pub fn transport(mut self, transport: Transport) -> Self {
        self.transport = Some(transport);
        self
    }

    /// Speaks this protocol revision and no other.
    #[must_use]
    pub fn revision(mut self, revision: Revision) -> Self {
        self.revision = Some(revision);
        self
    }

    /// Sets how old the tool list may be before a call reads it again. A minute by default.
    #[must_use]
    pub fn relist_after(mut self, age: Duration) -> Self {
        self.relist_after_ms = Some(u64::try_from(age.as_millis()).unwrap_or(u64::MAX));
        self
    }

    fn nowhere() -> Self {
        Self {
            url: None,
            transport: None,
            command: None,
            args: Vec::new(),
            env: BTreeMap::new(),
            cwd: None,
            custom: None,
            revision: None,
            relist_after_ms: None,
            factory: McpFactory::default(),
        }
    }
}

impl Source for Mcp {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(self.factory.clone())
    }
}

impl fmt::Debug for Mcp {
    // Arguments, variables and a URL may all hold secrets.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.url.as_deref().and_then(|url| Url::parse(url).ok()).map(|url| shown(&url));
        let mut mcp = f.debug_struct("Mcp");
        for (name, value) in [("url", &url), ("command", &self.command), ("custom", &self.custom)] {
            if let Some(value) = value {
                mcp.field(name, value);
            }
        }
        mcp.finish_non_exhaustive()
    }
}

/// A URL without its user, password and query, and with any key in its path masked.
pub(crate) fn shown(url: &Url) -> String {
    let masked = |segment| key_in_segment(segment).map_or(segment, |_| Secret::REDACTED);
    let path = Vec::from_iter(url.path().split('/').map(masked)).join("/");
    format!("{}://{}{path}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort])
}

/// How a server at a URL is spoken to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Transport {
    /// Streamable HTTP, or HTTP+SSE if the server turns that away.
    #[default]
    Auto,
    /// Streamable HTTP.
    Http,
    /// The older HTTP+SSE.
    Sse,
}

/// A revision of the protocol.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[non_exhaustive]
pub enum Revision {
    /// The first, with HTTP+SSE.
    #[serde(rename = "2024-11-05")]
    V2024_11_05,
    /// Adds Streamable HTTP and tool annotations.
    #[serde(rename = "2025-03-26")]
    V2025_03_26,
    /// Adds structured results.
    #[serde(rename = "2025-06-18")]
    V2025_06_18,
    /// Adds tasks.
    #[serde(rename = "2025-11-25")]
    V2025_11_25,
    /// The first without a handshake or sessions.
    #[serde(rename = "2026-07-28")]
    V2026_07_28,
}

impl Revision {
    pub(crate) fn is_stateless(self) -> bool {
        self >= Self::V2026_07_28
    }

    pub(crate) fn version(self) -> ProtocolVersion {
        match self {
            Self::V2024_11_05 => ProtocolVersion::V_2024_11_05,
            Self::V2025_03_26 => ProtocolVersion::V_2025_03_26,
            Self::V2025_06_18 => ProtocolVersion::V_2025_06_18,
            Self::V2025_11_25 => ProtocolVersion::V_2025_11_25,
            Self::V2026_07_28 => ProtocolVersion::V_2026_07_28,
        }
    }
}

/// Text, which a config file may also give as a number or a boolean.
#[derive(Clone, Serialize, JsonSchema)]
#[schemars(inline, extend("type" = ["string", "number", "boolean"]))]
pub(crate) struct Text(pub String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            value @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(value.to_string())),
            _ => Err(D::Error::custom("expected text, a number or a boolean")),
        }
    }
}
