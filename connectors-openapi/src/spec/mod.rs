//! A Swagger 2.0 or OpenAPI 3 spec, read lazily.
//!
//! One pass over the bytes finds the operations and components. Each is parsed and brought to one
//! form only when it is used, so a broken one costs nothing but itself.

mod body;
mod definition;
mod document;
mod entries;
mod files;
mod load;
mod operation;
mod outline;
mod parameters;
mod reply;
mod schema;
mod stated;
mod summary;
mod swagger;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeMap;

use bytes::Bytes;
use connectors_core::{Error, Result};
use serde_json::Value;

use self::document::Part;
use self::entries::Entries;
pub(crate) use self::entries::Entry;
use self::files::Files;
pub(crate) use self::load::Location;
pub(crate) use self::operation::About;
use self::outline::Outlines;
pub use self::stated::Stated;
pub use self::summary::{Flow, Scheme, Summary};
use self::types::Types;
use crate::endpoint::Server;

/// In the order of insertion. Its hasher is seeded at random, and cheap on short keys.
type FastMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

pub(crate) struct Spec {
    files: Files,
    snapshot: Bytes,
    version: Version,
    title: Option<String>,
    servers: Vec<Server>,
    schemes: BTreeMap<String, Scheme>,
    entries: Entries,
    types: Types,
    outlines: Outlines,
    diagnostics: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    Swagger,
    OpenApi30,
    /// 3.1 and later, whose schemas are JSON Schema 2020-12.
    OpenApi31,
}

impl Spec {
    fn new(files: Files, snapshot: Bytes) -> Result<Self> {
        let root = files.main.root();
        let version = Version::of(root)?;
        let unread = files.others.values().filter_map(|document| document.as_ref().err());
        let mut diagnostics =
            unread.map(|error| format!("{error}. Operations that need it are disabled")).collect();
        Ok(Self {
            snapshot,
            version,
            title: section(&files, root, &["info"]).and_then(|info| info.text("title")),
            servers: match version {
                Version::Swagger => swagger::servers(root),
                _ => summary::servers(root),
            },
            schemes: summary::schemes(&files),
            entries: Entries::new(&files, &mut diagnostics),
            types: Types::default(),
            outlines: Outlines::default(),
            diagnostics,
            files,
        })
    }

    /// A spec that stands alone.
    pub(crate) fn parse(text: &Bytes) -> Result<Self> {
        let main = load::of_text(text, connectors_core::Limits::default().max_source_bytes)?;
        Self::new(Files::new(main), Bytes::new())
    }

    /// All the documents of a spec that was downloaded.
    pub(crate) fn snapshot(&self) -> Bytes {
        self.snapshot.clone()
    }

    pub(crate) fn restore(snapshot: Bytes) -> Result<Self> {
        Self::new(Files::unpack(snapshot.clone())?, snapshot)
    }

    pub(crate) fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    pub(crate) fn servers(&self) -> &[Server] {
        &self.servers
    }

    pub(crate) fn diagnostics(&self) -> &[String] {
        &self.diagnostics
    }
}

impl Version {
    fn of(root: Part<'_>) -> Result<Self> {
        let has = |key| root.get(key).is_some();
        let stated = root.text("openapi").or_else(|| root.text("swagger"));
        let reason = match stated.as_deref().map(|it| it.split('.').collect::<Vec<_>>()).as_deref()
        {
            Some(["2", ..]) => return Ok(Self::Swagger),
            Some(["3"] | ["3", "0", ..]) => return Ok(Self::OpenApi30),
            Some(["3", ..]) => return Ok(Self::OpenApi31),
            Some(other) => &format!(
                "its version is {}, and only 2.0 and 3.x are read",
                quoted(&other.join("."))
            ),
            None if has("item") && has("info") || has("collection") => {
                "it is a Postman collection; export it as OpenAPI"
            }
            None if has("swaggerVersion") => "it is Swagger 1; convert it to 2.0 or later",
            None if has("asyncapi") => "it is an AsyncAPI document",
            None if has("discoveryVersion") => {
                "it is a Google discovery document; convert it to OpenAPI"
            }
            None => "it has no `openapi` or `swagger` version at its top",
        };
        Err(unusable(Error::config(reason)))
    }
}

fn unusable(error: Error) -> Error {
    error.map_message(|reason| format!("this cannot be read as an OpenAPI spec: {reason}"))
}

/// The part under `keys`. Specs in several files often put a `$ref` in place of a whole section.
fn section<'a>(files: &'a Files, from: Part<'a>, keys: &[&str]) -> Option<Part<'a>> {
    keys.iter().try_fold(from, |part, key| files.follow(part.get(key)?).ok())
}

/// A name from the spec, fit for one line of a message.
fn quoted(name: &str) -> String {
    format!("`{}`", name.chars().filter(|c| !c.is_control()).take(120).collect::<String>())
}

/// Forgiving ways to read a tree, since real specs put anything anywhere.
trait Lenient {
    fn text(&self, key: &str) -> Option<&str>;
    /// Takes `"true"` and `"false"` too.
    fn flag(&self, key: &str) -> Option<bool>;
    fn list(&self, key: &str) -> &[Value];
    /// Sorted, so that no choice depends on how `serde_json` orders keys.
    fn members(&self, key: &str) -> BTreeMap<&str, &Value>;
}

impl Lenient for Value {
    fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    fn flag(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool().or_else(|| self.text(key)?.to_ascii_lowercase().parse().ok())
    }

    fn list(&self, key: &str) -> &[Value] {
        self.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn members(&self, key: &str) -> BTreeMap<&str, &Value> {
        let members = self.get(key).and_then(Value::as_object).into_iter().flatten();
        members.map(|(name, value)| (name.as_str(), value)).collect()
    }
}
