//! The words of an operation, read straight from the bytes for the search index.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::body::rank;
use super::document::{Document, Part};
use super::{FastMap, Spec};

/// References in a row.
const MAX_DEPTH: usize = 8;
const MAX_NAMES: usize = 128;
/// An object with a list and more properties than this is a thing in itself, and no wrapper.
const MAX_WRAPPER_PROPERTIES: usize = 6;

#[derive(Default)]
pub(crate) struct Outline {
    /// The names of its parameters, and of its body's top-level properties.
    pub(crate) inputs: Vec<Arc<str>>,
    /// The top-level properties of its reply, looking through arrays and one list wrapper.
    pub(crate) outputs: Vec<Arc<str>>,
}

/// The names behind each reference, by document, so that a shared component is read once.
#[derive(Default)]
pub(super) struct Outlines(Mutex<HashMap<Key, Vec<Arc<str>>>>);

/// The address of a node, and how it was read.
type Key = (usize, Look);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Look {
    through_wrapper: bool,
    /// Part of the key, so that no result depends on what was read first.
    depth: usize,
}

/// As much of a parameter, a body, a reply or a schema as leads to names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sketch<'a> {
    #[serde(borrow, rename = "$ref")]
    reference: Option<Text<'a>>,
    name: Option<Text<'a>>,
    #[serde(rename = "in")]
    location: Option<Text<'a>>,
    content: Option<FastMap<Text<'a>, Sketch<'a>>>,
    schema: Option<Box<Sketch<'a>>>,
    items: Option<Box<Sketch<'a>>>,
    properties: Option<FastMap<Text<'a>, &'a RawValue>>,
    all_of: Vec<Sketch<'a>>,
    any_of: Vec<Sketch<'a>>,
    one_of: Vec<Sketch<'a>>,
}

/// A bare `Cow` inside an option or a map would always copy.
#[derive(PartialEq, Eq, Hash, Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
struct List {
    #[serde(rename = "items")]
    _items: IgnoredAny,
}

impl Spec {
    /// Cheap, and never fails: a part that cannot be read gives no words.
    pub(crate) fn outline(&self, position: usize) -> Outline {
        let Some(entry) = self.entries().get(position) else { return Outline::default() };
        let (operation, scopes) = (entry.operation(&self.files), || entry.scopes(&self.files));
        let mut outline = Outline::default();

        let look = Look { through_wrapper: false, depth: 0 };
        for scope in scopes() {
            let parameters: Vec<Sketch<'_>> = scope.read("parameters").unwrap_or_default();
            for input in parameters.iter().chain(&scope.read("requestBody")) {
                self.names(scope.document, input, look, &mut outline.inputs);
            }
        }
        let replies: FastMap<Text<'_>, Sketch<'_>> =
            operation.read("responses").unwrap_or_default();
        let successes = replies.iter().filter(|(status, _)| status.0.starts_with('2'));
        if let Some((_, reply)) = successes.min_by_key(|(status, _)| &status.0) {
            let look = Look { through_wrapper: true, ..look };
            self.names(operation.document, reply, look, &mut outline.outputs);
        }
        outline
    }

    fn names(&self, from: &Document, sketch: &Sketch<'_>, look: Look, names: &mut Vec<Arc<str>>) {
        if names.len() >= MAX_NAMES {
            return;
        }
        if let (Some(name), Some(location)) = (&sketch.name, &sketch.location)
            && location.0 != "body"
        {
            return names.push(name.0.as_ref().into());
        }
        if let Some(reference) = sketch.reference.as_ref().filter(|_| look.depth < MAX_DEPTH)
            && let Ok(target) = self.files.target(from, &reference.0)
        {
            self.shared_names(target, Look { depth: look.depth + 1, ..look }, names);
        }
        let properties = || sketch.properties.iter().flatten();
        names.extend(properties().take(MAX_NAMES).map(|(name, _)| name.0.as_ref().into()));
        if look.through_wrapper && properties().count() <= MAX_WRAPPER_PROPERTIES {
            let mut schemas = properties().map(|(_, schema)| schema.get());
            let list = schemas.find(|schema| serde_json::from_str::<List>(schema).is_ok());
            if let Some(list) = list.and_then(|list| serde_json::from_str(list).ok()) {
                self.names(from, &list, Look { through_wrapper: false, ..look }, names);
            }
        }
        if let Some(items) = &sketch.items {
            self.names(from, items, Look { through_wrapper: false, ..look }, names);
        }
        let media =
            sketch.content.iter().flatten().min_by_key(|(media_type, _)| rank(&media_type.0));
        let branches = sketch.all_of.iter().chain(&sketch.any_of).chain(&sketch.one_of);
        for inner in branches.chain(sketch.schema.as_deref()).chain(media.map(|(_, media)| media)) {
            self.names(from, inner, look, names);
        }
    }

    fn shared_names(&self, target: Part<'_>, look: Look, names: &mut Vec<Arc<str>>) {
        let key = (std::ptr::from_ref(target.node).addr(), look);
        if let Some(known) = self.outlines.0.lock().get(&key) {
            return names.extend_from_slice(known);
        }
        let mut found = Vec::new();
        self.names(target.document, &target.parse().unwrap_or_default(), look, &mut found);
        found.truncate(MAX_NAMES);
        names.extend_from_slice(&found);
        self.outlines.0.lock().insert(key, found);
    }
}
