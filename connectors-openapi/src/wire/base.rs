//! The URL that an operation's path is added to.

use std::collections::BTreeMap;

use connectors_core::{Error, ErrorKind, Result};
use url::Url;

use super::path::fill;
use crate::endpoint::Server;

/// Checks the `base_url` setting. An error never shows it, since it may hold a key by mistake.
pub(crate) fn base_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim())
        .map_err(|cause| Error::caused_by(ErrorKind::Config, "base_url", &cause))?;
    if !is_http(&url) {
        return Err(Error::config("base_url must start with https://"));
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err(Error::config("base_url cannot have a `?` or `#`; give a key under `auth`"));
    }
    Ok(url)
}

/// A server's URL with its variables filled in. A relative one starts at `document`.
pub(crate) fn server_url(
    server: Option<&Server>,
    variables: &BTreeMap<String, String>,
    document: Option<&Url>,
) -> Result<Url> {
    let text = fill(server.map_or("/", |server| server.url.trim()), str::to_owned, |name| {
        let value = variables.get(name).or_else(|| server?.variables.get(name));
        value.cloned().ok_or_else(|| {
            Error::config(format!(
                "the spec's server needs `variables.{name:.80}`, or a `base_url`"
            ))
        })
    })?;
    // The document's query may be a signature, which an empty reference would inherit.
    let url = match document {
        Some(document) => document.join(if text.is_empty() { "/" } else { &text }),
        None if text.starts_with("//") => Url::parse(&format!("https:{text}")),
        None => Url::parse(&text),
    };
    url.ok().filter(is_http).ok_or_else(|| match server {
        Some(server) => Error::config(format!(
            "the spec's server `{:.80}` is not a whole HTTP URL; set `base_url`",
            server.url
        )),
        None => Error::config("the spec names no server; set `base_url`"),
    })
}

fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}
