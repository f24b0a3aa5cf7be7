//! Reading a call of a tool that is a server's own, and so takes no pipeline.

use connectors_core::{Error, ErrorKind, Result, nearest, parse_settings};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(super) fn arguments<T: DeserializeOwned>(arguments: &Value) -> Result<T> {
    parse_settings(arguments).map_err(|error| invalid(error.message()))
}

pub(super) fn invalid(reason: &str) -> Error {
    Error::new(ErrorKind::InvalidArguments, format!("invalid arguments: {reason}"))
}

pub(super) fn unknown_tool(name: &str, tools: &[&str]) -> Error {
    let (name, tools) = (nearest::short(name), tools.join(", "));
    Error::new(ErrorKind::UnknownTool, format!("there is no tool `{name}`; use {tools}"))
}
