//! The list of operations.

use std::sync::Arc;

use connectors_core::{Error, Result};
use foldhash::HashMap;
use http::Method;
use url::Url;

use super::document::{METHODS, Node, Part};
use super::files::Files;
use super::{Spec, quoted, section};

/// References to path items could otherwise multiply a small spec without end.
const MAX_OPERATIONS: usize = 100_000;
const MAX_ID_BYTES: usize = 512;

/// What is known of an operation before it is parsed.
pub(crate) struct Entry {
    /// Unique: its `operationId`, or else `METHOD /path`.
    pub(crate) id: String,
    pub(crate) method: Method,
    pub(crate) path: String,
    pub(crate) tags: Vec<String>,
    operation: Place,
    /// Its path item, then any that this refers to.
    items: Arc<[Place]>,
}

/// A [`Part`] that borrows nothing.
struct Place {
    /// Unless it is the main one.
    document: Option<Box<Url>>,
    node: Node,
}

#[derive(Default)]
pub(super) struct Entries {
    list: Vec<Entry>,
    /// By id, and by `METHOD /path`.
    positions: HashMap<String, usize>,
}

impl Entries {
    pub(super) fn new(files: &Files, diagnostics: &mut Vec<String>) -> Self {
        let mut entries = Self::default();
        let paths =
            section(files, files.main.root(), &["paths"]).into_iter().flat_map(Part::members);
        for (path, item) in paths.filter(|(path, _)| !path.starts_with("x-") && *path != "$ref") {
            if entries.list.len() + diagnostics.len() >= MAX_OPERATIONS {
                diagnostics.push(format!("only the first {MAX_OPERATIONS} operations are read"));
                break;
            }
            let items = files.chain(item).unwrap_or_else(|error| {
                diagnostics.push(format!("the path {} is left out: {error}", quoted(path)));
                Vec::new()
            });
            let places = items.iter().map(|item| Place::of(files, *item)).collect();
            for (method, operation) in items.into_iter().flat_map(operations) {
                if let Err(error) = entries.add(files, method, path, operation, &places) {
                    let name = quoted(&format!("{} {path}", method.to_ascii_uppercase()));
                    diagnostics.push(format!("{name} is left out: {error}"));
                }
            }
        }
        entries.settle_ids(diagnostics);
        entries
    }

    fn add(
        &mut self,
        files: &Files,
        method: &str,
        path: &str,
        operation: Part<'_>,
        items: &Arc<[Place]>,
    ) -> Result<()> {
        let method: Method =
            method.to_ascii_uppercase().parse().map_err(|_| Error::config("that is no method"))?;
        let operation = files.follow(operation)?;
        let route = format!("{method} {path}");
        if self.positions.contains_key(&route) {
            return Err(Error::config("it is defined twice"));
        }
        let is_fit = |id: &String| id.len() <= MAX_ID_BYTES && !id.contains(char::is_control);
        let id = operation.text("operationId").map(|id| id.trim().to_owned()).filter(is_fit);
        // Rules may deny by tag, so an odd one must not cost the others.
        let tags = operation.read("tags").unwrap_or_else(|| match operation.get("tags") {
            Some(list) if !list.is_object() => {
                let each = list.members().filter_map(|(number, _)| list.text(number));
                each.chain(operation.text("tags")).collect()
            }
            _ => Vec::new(),
        });
        self.positions.insert(route.clone(), self.list.len());
        self.list.push(Entry {
            id: id.unwrap_or(route),
            method,
            path: path.to_owned(),
            tags,
            operation: Place::of(files, operation),
            items: Arc::clone(items),
        });
        Ok(())
    }

    /// The first operation with an id keeps it. No id can take another operation's `METHOD /path`.
    fn settle_ids(&mut self, diagnostics: &mut Vec<String>) {
        for (position, entry) in self.list.iter_mut().enumerate() {
            if *self.positions.entry(entry.id.clone()).or_insert(position) != position {
                let route = format!("{} {}", entry.method, entry.path);
                let (id, name) = (quoted(&entry.id), quoted(&route));
                diagnostics.push(format!("the id {id} is taken, so {name} goes by that name"));
                entry.id = route;
            }
        }
    }
}

fn operations(item: Part<'_>) -> impl Iterator<Item = (&str, Part<'_>)> {
    let is_method = |key: &str| METHODS.iter().any(|method| method.eq_ignore_ascii_case(key));
    let additional = item.get("additionalOperations").into_iter().flat_map(Part::members);
    item.members().filter(move |(key, _)| is_method(key)).chain(additional)
}

impl Place {
    fn of(files: &Files, Part { document, node }: Part<'_>) -> Self {
        let is_main = std::ptr::eq(document, &files.main);
        Self { document: (!is_main).then(|| document.url.clone().into()), node: node.clone() }
    }

    fn part<'a>(&'a self, files: &'a Files) -> Part<'a> {
        let document = self.document.as_ref().and_then(|url| files.document(url).ok());
        Part { document: document.unwrap_or(&files.main), node: &self.node }
    }
}

impl Entry {
    pub(super) fn operation<'a>(&'a self, files: &'a Files) -> Part<'a> {
        self.operation.part(files)
    }

    /// The operation, then the path items that it inherits from.
    pub(super) fn scopes<'a>(&'a self, files: &'a Files) -> impl Iterator<Item = Part<'a>> {
        std::iter::once(&self.operation).chain(&*self.items).map(|place| place.part(files))
    }
}

impl Spec {
    /// In the spec's order.
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries.list
    }

    /// The position of the operation with this id, or this `METHOD /path`.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let positions = &self.entries.positions;
        let by_route = || {
            let (method, path) = name.trim().split_once(' ')?;
            positions.get(&format!("{} {}", method.to_ascii_uppercase(), path.trim_start()))
        };
        positions.get(name).or_else(by_route).copied()
    }
}
