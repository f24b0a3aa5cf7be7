//! Compares an adapter with a vendor's description of its API, in the form of an OpenAPI document.

use std::collections::BTreeSet;

use connectors::catalog::Catalog;
use connectors::text::yaml_to_json;
use serde_json::{Value, json};

/// Types refer to themselves, so a comparison stops somewhere.
const MAX_DEPTH: usize = 12;

/// Asserts that the vendor's `spec` has all that the adapter `slug` sends.
#[track_caller]
pub(super) fn assert_agrees(slug: &str, spec: &Value) {
    let faults = faults(&document(slug), spec);
    assert!(faults.is_empty(), "{slug}:\n{}", faults.join("\n"));
}

/// An adapter's document, with its base URL as its server.
pub(super) fn document(slug: &str) -> Value {
    let catalog = Catalog::default();
    let entry = catalog.get(slug).unwrap();
    let json = yaml_to_json(entry.document().unwrap(), 1 << 20).unwrap();
    let mut document: Value = serde_json::from_slice(&json).unwrap();
    document["servers"] = json!([{"url": entry.template()["base_url"]}]);
    document
}

/// Each URL, method, parameter, field, type, choice and scope of ours that the vendor lacks, and
/// each thing that it requires and we do not. A line starts with the operation's id.
///
/// Scopes count where the vendor's operation has `x-scopes`: those of which any one is enough.
pub(super) fn faults(ours: &Value, theirs: &Value) -> Vec<String> {
    let (mut comparison, known) = (Comparison { ours, theirs, faults: vec![] }, operations(theirs));
    let own = operations(ours);
    assert!(!own.is_empty());
    for operation in own {
        let id = operation.fields["operationId"].as_str().unwrap();
        match known.iter().find(|it| it.route == operation.route) {
            Some(known) => comparison.operation(id, &operation, known),
            None => comparison.faults.push(format!("{id}: there is no {}", operation.route)),
        }
    }
    comparison.faults
}

pub(super) struct Operation<'a> {
    /// `METHOD URL`, with `{}` for each variable.
    pub route: String,
    /// The query that the path itself holds.
    pub fixed: Vec<(String, String)>,
    pub parameters: Vec<&'a Value>,
    pub fields: &'a Value,
}

pub(super) fn operations(document: &Value) -> Vec<Operation<'_>> {
    let base = document["servers"][0]["url"].as_str().unwrap().trim_end_matches('/');
    let mut all = Vec::new();
    for (key, item) in members(&document["paths"]) {
        let key = key.split('#').next().unwrap();
        let (path, query) = key.split_once('?').unwrap_or((key, ""));
        let pieces = path.split('{').map(|it| it.split_once('}').map_or(it, |(_, rest)| rest));
        let path = Vec::from_iter(pieces).join("{}");
        for method in ["get", "post", "put", "patch", "delete"] {
            let Some(fields) = item.get(method) else { continue };
            let parameters = items(&item["parameters"]).chain(items(&fields["parameters"]));
            let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
            all.push(Operation {
                route: format!("{} {base}{path}", method.to_uppercase()),
                fixed: pairs.map(|(name, value)| (name.into(), value.into())).collect(),
                parameters: parameters.map(|it| resolve(document, it)).collect(),
                fields,
            });
        }
    }
    all
}

struct Comparison<'a> {
    ours: &'a Value,
    theirs: &'a Value,
    faults: Vec<String>,
}

impl<'a> Comparison<'a> {
    fn operation(&mut self, id: &str, ours: &Operation<'a>, theirs: &Operation<'a>) {
        let find = |all: &[&'a Value], name: &Value, place: &Value| {
            all.iter().copied().find(|it| it["name"] == *name && it["in"] == *place)
        };
        // A path's variables are matched by position, and specs seldom list headers.
        for own in ours.parameters.iter().filter(|it| it["in"] == "query") {
            let at = format!("{id}: query.{}", own["name"].as_str().unwrap());
            match find(&theirs.parameters, &own["name"], &own["in"]) {
                Some(known) => self.schema(&at, &own["schema"], &[&known["schema"]], 0),
                None => self.faults.push(format!("{at} is unknown")),
            }
        }
        for (name, value) in &ours.fixed {
            let at = format!("{id}: query.{name}");
            match find(&theirs.parameters, &json!(name), &json!("query")) {
                Some(known) => {
                    let forms = forms(self.theirs, &known["schema"]);
                    self.choices(&at, [&json!(value)], &forms);
                }
                None => self.faults.push(format!("{at} is unknown")),
            }
        }
        for known in theirs.parameters.iter().filter(|it| it["in"] == "query") {
            let own = find(&ours.parameters, &known["name"], &known["in"]);
            let is_sent = own.is_some_and(|it| it["required"] == true)
                || ours.fixed.iter().any(|(name, _)| known["name"] == *name);
            if known["required"] == true && !is_sent {
                self.faults.push(format!("{id}: query.{} is required", known["name"]));
            }
        }

        let offered = &resolve(self.theirs, &theirs.fields["requestBody"])["content"];
        let sent = &resolve(self.ours, &ours.fields["requestBody"])["content"];
        for (media_type, own) in members(sent) {
            match offered.get(media_type) {
                Some(it) => {
                    self.schema(&format!("{id}: body"), &own["schema"], &[&it["schema"]], 0)
                }
                None => self.faults.push(format!("{id}: it takes no body of {media_type}")),
            }
        }

        if let Some(enough) = theirs.fields["x-scopes"].as_array() {
            let unknown = items(&ours.fields["x-scopes"]).filter(|it| !enough.contains(it));
            self.faults.extend(unknown.map(|it| format!("{id}: the scope {it} is not one of its")));
        }
    }

    /// Ours has to fit one of `theirs`, which are alternatives.
    fn schema(&mut self, at: &str, ours: &'a Value, theirs: &[&'a Value], depth: usize) {
        let known = Vec::from_iter(theirs.iter().flat_map(|it| forms(self.theirs, it)));
        let known_types = BTreeSet::from_iter(known.iter().flat_map(|it| types(it)));
        for own in forms(self.ours, ours).into_iter().filter(|_| depth < MAX_DEPTH) {
            for name in types(own).filter(|it| *it != "null" && !known_types.is_empty()) {
                if !(known_types.contains(name)
                    || name == "integer" && known_types.contains("number"))
                {
                    self.faults.push(format!("{at} is {known_types:?}, not {name}"));
                }
            }
            self.choices(at, items(&own["enum"]).chain(own.get("const")), &known);
            let inside = |find: &dyn Fn(&'a Value) -> Option<&'a Value>| {
                Vec::from_iter(known.iter().filter_map(|it| find(it)))
            };
            if let Some(own) = own.get("items") {
                self.schema(&format!("{at}[]"), own, &inside(&|it| it.get("items")), depth + 1);
            }
            let lists_fields = known.iter().any(|it| it.get("properties").is_some());
            for (name, own) in members(&own["properties"]).filter(|_| lists_fields) {
                let (at, fields) =
                    (format!("{at}.{name}"), inside(&|it| it["properties"].get(name)));
                if fields.is_empty() {
                    self.faults.push(format!("{at} is unknown"));
                } else if fields.iter().all(|it| it["readOnly"] == true) {
                    self.faults.push(format!("{at} is read-only"));
                } else {
                    self.schema(&at, own, &fields, depth + 1);
                }
            }
            if let ([only], true) = (&known[..], own.get("properties").is_some()) {
                let own = Vec::from_iter(items(&own["required"]));
                let missing = items(&only["required"]).filter(|it| !own.contains(it));
                self.faults.extend(missing.map(|name| format!("{at}.{name} is required")));
            }
        }
    }

    fn choices<'v>(
        &mut self,
        at: &str,
        ours: impl IntoIterator<Item = &'v Value>,
        known: &[&Value],
    ) {
        let listed =
            |it: &&Value| Vec::from_iter(items(&it["enum"]).chain(it.get("const")).cloned());
        let choices = Vec::from_iter(known.iter().flat_map(listed));
        let is_open = known.iter().any(|it| it["type"] == "string" && listed(it).is_empty());
        if !choices.is_empty() && !is_open {
            let unknown = ours.into_iter().filter(|it| !it.is_null() && !choices.contains(it));
            self.faults.extend(unknown.map(|it| format!("{at} cannot be {it}")));
        }
    }
}

/// A schema, and those behind its references and combinators.
fn forms<'a>(document: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    let schema = resolve(document, schema);
    let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| items(&schema[key]));
    std::iter::once(schema).chain(branches.flat_map(|it| forms(document, it))).collect()
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str)
}

pub(super) fn resolve<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    let Some(pointer) = value["$ref"].as_str() else { return value };
    let target = document.pointer(pointer.trim_start_matches('#'));
    resolve(document, target.unwrap_or_else(|| panic!("{pointer} leads nowhere")))
}

pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

pub(super) fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
