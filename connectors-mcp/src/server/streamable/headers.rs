//! The headers that say what a request's body says, for those who route it unread.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use http::HeaderMap;
use http::header::{ACCEPT, AsHeaderName, CONTENT_TYPE};
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::Value;

use crate::server::profile::{self, INITIALIZE, Profile, VERSION_KEY};
use crate::server::rpc::Request;

pub(super) const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";

pub(super) fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default().trim())
}

pub(super) fn is_json(headers: &HeaderMap) -> bool {
    text(headers, CONTENT_TYPE).is_some_and(|media_type| is_type(media_type, "application/json"))
}

pub(super) fn accepts_events(headers: &HeaderMap) -> bool {
    let lists = headers.get_all(ACCEPT).into_iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).any(|each| is_type(each, "text/event-stream"))
}

fn is_type(media_type: &str, expected: &str) -> bool {
    media_type.split(';').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(expected))
}

/// The profile that holds for `request`, once its headers are seen to agree with it.
pub(super) fn profile(
    headers: &HeaderMap,
    request: &Request,
    session: Option<Profile>,
) -> Result<Profile, ErrorData> {
    if let Some(version) = request.meta(VERSION_KEY).and_then(Value::as_str) {
        agree(headers, VERSION, version)?;
    }
    // A handshake may name a revision that we lack, and is then offered another.
    let named = text(headers, VERSION).filter(|_| request.method != INITIALIZE);
    let named = named.map(profile::revision).transpose()?.map(Profile::plain);
    let known = named.filter(|it| it.revision.is_stateless()).or(session).or(named);
    let profile = known.unwrap_or(Profile::UNKNOWN).for_request(request)?;
    if profile.revision.is_stateless() {
        agree(headers, "mcp-method", &request.method)?;
        if let ("tools/call", Some(Value::String(name))) =
            (&*request.method, request.params.get("name"))
        {
            agree(headers, "mcp-name", name)?;
        }
    }
    Ok(profile)
}

fn agree(headers: &HeaderMap, name: &'static str, expected: &str) -> Result<(), ErrorData> {
    let says_it = |value: &str| match value.strip_prefix("=?base64?") {
        Some(rest) if let Some(encoded) = rest.strip_suffix("?=") => {
            BASE64.decode(encoded).is_ok_and(|bytes| bytes == expected.as_bytes())
        }
        _ => value == expected,
    };
    if text(headers, name).is_some_and(says_it) && headers.get_all(name).iter().count() == 1 {
        return Ok(());
    }
    let why = format!("the header `{name}` is missing, or differs from the body");
    Err(ErrorData::new(ErrorCode::HEADER_MISMATCH, why, None))
}
