//! What the author of a spec states about each operation, in extensions.

use bytes::Bytes;
use connectors_core::{ActionClass, Result, Risk, parse_settings};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Entry, Spec, quoted};
use crate::wire;

/// One operation, as its extensions describe it. They count only under
/// [`trust_extensions`](crate::OpenApi::trust_extensions).
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stated {
    /// Its id.
    pub id: String,
    /// Its HTTP method.
    pub method: String,
    /// Its path, as written.
    pub path: String,
    /// Its summary.
    pub summary: Option<String>,
    /// `x-risk`, or else the risk of its method.
    pub risk: Risk,
    /// `x-action-class`.
    pub class: Option<ActionClass>,
    /// `x-scopes`: the OAuth scopes that it needs.
    pub scopes: Vec<String>,
}

impl Stated {
    /// Every operation of a spec, in order. No other file is read.
    ///
    /// ```
    /// let spec = "{openapi: 3.1.0, paths: {/search: {post: {x-risk: read}}}}";
    /// assert_eq!(connectors_openapi::Stated::of(spec)?[0].risk, connectors_core::Risk::Read);
    /// # Ok::<(), connectors_core::Error>(())
    /// ```
    pub fn of(spec: impl Into<Bytes>) -> Result<Vec<Self>> {
        Spec::parse(&spec.into())?.stated()
    }
}

impl Spec {
    pub(crate) fn stated(&self) -> Result<Vec<Stated>> {
        let read = |(position, entry): (usize, &Entry)| {
            Ok(Stated {
                id: entry.id.clone(),
                method: entry.method.to_string(),
                path: entry.path.clone(),
                summary: self.about(position).summary,
                risk: self.extension(entry, "x-risk")?.unwrap_or_else(|| wire::risk(&entry.method)),
                class: self.extension(entry, "x-action-class")?,
                scopes: self.extension(entry, "x-scopes")?.unwrap_or_default(),
            })
        };
        self.entries().iter().enumerate().map(read).collect()
    }

    /// A misspelt value is an error, since the default may be a lower risk than was meant.
    fn extension<T: DeserializeOwned>(&self, entry: &Entry, key: &str) -> Result<Option<T>> {
        let Some(part) = entry.operation(&self.files).get(key) else { return Ok(None) };
        parse_settings(&part.to_value()?).map_err(|error| {
            error.map_message(|reason| format!("{key} of {}: {reason}", quoted(&entry.id)))
        })
    }
}
