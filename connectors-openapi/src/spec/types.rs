//! Named types: everything that a schema refers to.

use std::sync::{Arc, OnceLock};

use connectors_core::{Digest, Error, Result};
use foldhash::HashMap;
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::document::Part;
use super::{FastMap, Lenient as _, Spec, Version, quoted, section};

pub(super) const DEFS: &str = "#/$defs/";

#[derive(Default)]
pub(super) struct Types {
    /// The reference to each type that the spec lists, by its name here.
    listed: OnceLock<FastMap<String, String>>,
    /// The same for those that have turned up elsewhere.
    found: Mutex<HashMap<String, String>>,
    normalised: Mutex<HashMap<String, Result<Arc<Value>>>>,
}

impl Spec {
    /// One named type, normalised once for all operations.
    pub(crate) fn schema(&self, name: &str) -> Option<Arc<Value>> {
        self.named_type(name).ok()
    }

    /// A listed type that is a plain object, with `true` for each property's schema, if the names
    /// of its properties are `enough` for the caller. That is far cheaper than normalising it.
    pub(crate) fn skim(&self, name: &str, enough: impl Fn(&[&str]) -> bool) -> Option<Value> {
        const PLAIN: [&str; 6] =
            ["type", "title", "description", "example", "properties", "required"];
        let part = self.files.target(&self.files.main, self.listed().get(name)?).ok()?;
        let names = Vec::from_iter(part.get("properties")?.members().map(|(name, _)| name));
        let is_note = |key: &str| key.starts_with("x-") && key != "x-nullable";
        let is_plain =
            |(key, _): (&str, _)| PLAIN.contains(&key) || key == "nullable" || is_note(key);
        if !enough(&names) || !part.members().all(is_plain) || part.mentions("writeOnly") {
            return None;
        }
        let mut schema = Map::new();
        let is_nullable = part.read("nullable") == Some(true);
        part.text("type").filter(|kind| kind == "object")?;
        schema.insert(
            "type".into(),
            if is_nullable { json!(["object", "null"]) } else { json!("object") },
        );
        schema.extend(part.read("required").map(|names| ("required".into(), names)));
        schema.insert("properties".into(), names.into_iter().map(|name| (name, true)).collect());
        Some(schema.into())
    }

    pub(crate) fn has_type(&self, name: &str) -> bool {
        self.listed().contains_key(name) || self.types.found.lock().contains_key(name)
    }

    /// The types that the spec lists.
    pub(crate) fn schema_names(&self) -> impl Iterator<Item = &str> {
        self.listed().keys().map(String::as_str)
    }

    pub(super) fn named_type(&self, name: &str) -> Result<Arc<Value>> {
        if let Some(known) = self.types.normalised.lock().get(name) {
            return known.clone();
        }
        let reference = (self.listed().get(name).cloned())
            .or_else(|| self.types.found.lock().get(name).cloned())
            .ok_or_else(|| Error::config(format!("there is no type {}", quoted(name))))?;
        let schema = (self.files.target(&self.files.main, &reference))
            .and_then(|part| self.normalise(&self.files.value(part)?))
            .map(Arc::new);
        self.types.normalised.lock().entry(name.to_owned()).or_insert(schema).clone()
    }

    /// The name of what `reference` leads to.
    pub(super) fn name_type(&self, reference: &str) -> Result<String> {
        self.files.target(&self.files.main, reference)?;
        let name = self.name_of(reference)?;
        if !self.listed().contains_key(&name) {
            self.types.found.lock().entry(name.clone()).or_insert_with(|| reference.to_owned());
        }
        Ok(name)
    }

    /// A listed type keeps its name if that is safe in a pointer. Any other gets a hash of its
    /// place, so that no name depends on which operation was used first.
    fn name_of(&self, reference: &str) -> Result<String> {
        let (document, pointer) = self.files.locate(&self.files.main, reference)?;
        let is_main = std::ptr::eq(document, &self.files.main);
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if let Some(name) = pointer.strip_prefix(self.list_pointer())
            && is_main
            && !name.is_empty()
            && name.chars().all(is_safe)
        {
            return Ok(name.to_owned());
        }
        let file = if is_main { String::new() } else { self.files.name(&document.url) };
        let stem = file.rsplit_once('.').map_or(&*file, |(stem, _)| stem);
        let last = if pointer.is_empty() { stem } else { &pointer }.rsplit('/').next();
        let last: String =
            last.unwrap_or_default().chars().filter(|c| is_safe(*c)).take(60).collect();
        let hash = Digest::of_bytes(format!("{file}#{pointer}").as_bytes()).to_string();
        Ok(format!("{last}_{hash:.8}"))
    }

    fn list_pointer(&self) -> &'static str {
        if self.version == Version::Swagger { "/definitions/" } else { "/components/schemas/" }
    }

    fn listed(&self) -> &FastMap<String, String> {
        self.types.listed.get_or_init(|| {
            let pointer = self.list_pointer();
            let keys: Vec<_> = pointer.split('/').filter(|key| !key.is_empty()).collect();
            let list = section(&self.files, self.files.main.root(), &keys);
            let named = |(key, _): (&str, _)| {
                let key = key.replace('~', "~0").replace('/', "~1");
                let reference =
                    format!("#{pointer}{}", utf8_percent_encode(&key, NON_ALPHANUMERIC));
                Some((self.name_of(&reference).ok()?, reference))
            };
            list.into_iter().flat_map(Part::members).filter_map(named).collect()
        })
    }
}

/// The type that a normalised schema refers to.
pub(super) fn referred_name(schema: &Value) -> Option<&str> {
    schema.text("$ref")?.strip_prefix(DEFS)
}
