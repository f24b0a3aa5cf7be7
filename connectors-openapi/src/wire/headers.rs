//! Which headers an argument or a setting may write.

use std::collections::BTreeMap;

use connectors_core::{Error, Result};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::invalid;
use super::values::{document, pieces, verbatim};
use crate::endpoint::{Encoding, Endpoint, Location, Parameter};

const CREDENTIALS: [&str; 3] = ["authorization", "cookie", "proxy-authorization"];
const TRANSPORT: [&str; 11] = [
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "http2-settings",
    "keep-alive",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
/// Servers and proxies route by these, in place of the URL that policy judged.
const ROUTING: [&str; 8] = [
    "forwarded",
    "x-forwarded-host",
    "x-forwarded-prefix",
    "x-forwarded-uri",
    "x-host",
    "x-original-uri",
    "x-original-url",
    "x-rewrite-url",
];
const METHOD_OVERRIDES: [&str; 6] = [
    "-method",
    "-httpmethod",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "$httpmethod",
];

/// Gateways in the manner of CGI read `_` and `-` alike.
fn is_among(names: &[&str], name: &str) -> bool {
    names.contains(&name.to_ascii_lowercase().replace('_', "-").as_str())
}

/// Whether frameworks take a header, parameter or field of this name for the request's method.
pub(super) fn overrides_method(name: &str) -> bool {
    is_among(&METHOD_OVERRIDES, name)
}

fn is_reserved(name: &str) -> bool {
    [&CREDENTIALS[..], &TRANSPORT, &ROUTING, &METHOD_OVERRIDES].iter().any(|it| is_among(it, name))
}

/// Checks the `headers` setting.
pub(crate) fn constant_headers(headers: &BTreeMap<String, String>) -> Result<HeaderMap> {
    let mut checked = HeaderMap::new();
    for (name, value) in headers {
        // A bad name is not shown: it is often the whole header line, value and all.
        let name = HeaderName::try_from(name)
            .map_err(|_| Error::config("headers: a name has a character that it may not have"))?;
        let refuse = |fault| Error::config(format!("headers: `{name}` {fault}"));
        if is_among(&CREDENTIALS, name.as_str()) {
            return Err(refuse("is a credential; give it under `auth`, which keeps it secret"));
        } else if is_reserved(name.as_str()) {
            return Err(refuse("cannot be set"));
        }
        let value = value.trim().parse().map_err(|_| refuse("has a control character"))?;
        checked.try_insert(&name, value).map_err(|_| refuse("is one too many"))?;
    }
    Ok(checked)
}

/// Drops the parameters that are not the model's to give: constant headers, and reserved names.
pub(crate) fn leave_out_constants(endpoint: &mut Endpoint, constants: &HeaderMap) {
    endpoint.parameters.retain(|Parameter { name, location, .. }| match location {
        Location::Header => !is_reserved(name) && !constants.contains_key(name),
        Location::Query => !overrides_method(name),
        _ => true,
    });
}

/// Writes one header parameter.
pub(super) fn write(headers: &mut HeaderMap, parameter: &Parameter, value: &Value) -> Result<()> {
    let refuse = |fault| invalid(&format!("headers.{}", parameter.name), fault);
    let name = HeaderName::try_from(&parameter.name).map_err(|_| refuse("is not a header name"))?;
    if is_reserved(name.as_str()) {
        return Err(refuse("cannot be set"));
    }
    let text = match &parameter.encoding {
        Encoding::Content(media_type) => document(value, media_type),
        Encoding::Styled { style, explode, .. } => {
            pieces(value, *explode, verbatim)?.join(style.delimiter().0)
        }
    };
    let value = HeaderValue::try_from(text.trim_matches([' ', '\t']))
        .map_err(|_| refuse("cannot have a line break or another control character"))?;
    headers.try_insert(name, value).map(drop).map_err(|_| refuse("is one header too many"))
}
