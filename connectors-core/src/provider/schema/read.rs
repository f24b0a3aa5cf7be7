//! Reads any JSON Schema, however odd, with its references written out.

use serde_json::{Map, Value};

use super::facets;
use super::node::{Node, Types};
use crate::policy::target;

/// How many levels of arguments to describe. The first that fits the budget is used.
const LEVELS: [usize; 6] = [12, 8, 5, 3, 2, 1];
/// About how many bytes one tool's schema may take. References that fan out grow without bound.
const MAX_BYTES: usize = 256 * 1024;
const BYTES_PER_NODE: usize = 48;
/// Schemas within schemas, over all levels.
const MAX_NESTING: usize = 64;

/// The object that a tool takes, or the reason why it cannot be offered.
pub(in crate::provider) fn read(schema: &Value) -> Result<Node, String> {
    let attempt = |levels| {
        let mut reader = Reader { root: schema, open: Vec::new(), budget: MAX_BYTES };
        reader.node(schema, Place { key: None, levels })
    };
    let node = LEVELS.into_iter().find_map(attempt).ok_or_else(|| {
        format!("its schema takes more than {} KiB even at the first level", MAX_BYTES / 1024)
    })?;
    let node = Node::of_type(Types::OBJECT).and(node).flattened();
    match node.types() == Types::OBJECT {
        true => Ok(Node { choices: None, ..node }),
        false => Err("its schema does not take an object".to_owned()),
    }
}

struct Reader<'a> {
    root: &'a Value,
    /// The schemas that are being read, outermost first.
    open: Vec<(&'a Value, Place<'a>)>,
    budget: usize,
}

#[derive(Clone, Copy)]
struct Place<'a> {
    /// The nearest argument's name.
    key: Option<&'a str>,
    /// How many more levels to describe.
    levels: usize,
}

impl<'a> Reader<'a> {
    /// `None` is over the budget.
    fn node(&mut self, schema: &'a Value, at: Place<'a>) -> Option<Node> {
        self.spend(BYTES_PER_NODE)?;
        let Value::Object(map) = schema else {
            return Some(Node::of_type(if schema == false { Types::NONE } else { Types::ANY }));
        };
        if let Some((_, outer)) = self.open.iter().find(|(open, _)| std::ptr::eq(*open, schema)) {
            // A cycle that stays at one value adds nothing to it.
            if outer.levels == at.levels {
                return Some(Node::default());
            }
            let name = outer.key.map_or("arguments".to_owned(), |key| format!("`{key}`"));
            let notes = vec![format!("Has the same form as the enclosing {name}.")];
            return Some(Node { notes, is_partial: true, ..Node::of_type(types(map)) });
        }
        let mut node = self.scalars(map)?;
        let is_dangling = map.contains_key("$ref") && self.referred(map).is_none();
        node.is_partial = is_dangling || at.levels == 0 || self.open.len() >= MAX_NESTING;
        if self.open.len() < MAX_NESTING {
            self.open.push((schema, at));
            if let Some(levels) = at.levels.checked_sub(1) {
                self.fields(map, &mut node, Place { levels, ..at })?;
                node.items =
                    self.items(map, &mut node.notes, Place { levels, ..at })?.map(Box::new);
            }
            node = self.combined(map, node, at)?;
            self.open.pop();
        }
        Some(node)
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(bytes)?;
        Some(())
    }

    /// A copy whose key order does not depend on how the source was parsed.
    fn literal(&mut self, value: &Value) -> Option<Value> {
        self.spend(value.as_str().map_or_else(|| value.to_string().len(), str::len) + 3)?;
        let mut value = value.clone();
        value.sort_all_objects();
        Some(value)
    }

    fn text(&mut self, value: Option<&Value>) -> Option<Option<String>> {
        let text = value.and_then(Value::as_str).map(str::trim).filter(|text| !text.is_empty());
        self.spend(text.map_or(0, str::len))?;
        Some(text.map(str::to_owned))
    }

    fn scalars(&mut self, map: &Map<String, Value>) -> Option<Node> {
        let mut node = Node::of_type(types(map));
        // The title of a constant is all that tells what it stands for.
        let title = || map.get("title").filter(|_| map.contains_key("const"));
        node.description = self.text(map.get("description").or_else(title))?;
        let listed = || Some(map.get("enum")?.as_array()?.as_slice()).filter(|it| !it.is_empty());
        if let Some(choices) = map.get("const").map(std::slice::from_ref).or_else(listed) {
            node.choices = Some(choices.iter().map(|it| self.literal(it)).collect::<Option<_>>()?);
        }
        for (keyword, value) in map {
            if let Some(keyword) = facets::recognise(keyword, value) {
                node.facets.insert(keyword, self.literal(value)?);
            }
        }
        Some(node)
    }

    fn fields(
        &mut self,
        map: &'a Map<String, Value>,
        node: &mut Node,
        at: Place<'a>,
    ) -> Option<()> {
        for (key, schema) in entries(map.get("properties")) {
            self.spend(key.len())?;
            node.properties.insert(key.clone(), self.node(schema, Place { key: Some(key), ..at })?);
        }
        for key in list(map.get("required")).iter().filter_map(Value::as_str) {
            self.spend(key.len() + 3)?;
            node.required.insert(key.to_owned());
            node.properties.entry(key.to_owned()).or_default();
        }
        let patterns = entries(map.get("patternProperties"));
        let notes = patterns.iter().map(|(pattern, _)| format!("Keys may match `{pattern}`."));
        node.notes.extend(notes);
        self.spend(node.notes.iter().map(String::len).sum())?;
        let rest = map.get("additionalProperties").or_else(|| map.get("unevaluatedProperties"));
        let others = self.all(patterns.iter().map(|(_, schema)| *schema).chain(rest), at)?;
        node.others = (!others.is_empty()).then(|| Box::new(Node::any_of(others)));
        Some(())
    }

    /// A tuple becomes a list of any of its members, and a note gives their order.
    fn items(
        &mut self,
        map: &'a Map<String, Value>,
        notes: &mut Vec<String>,
        at: Place<'a>,
    ) -> Option<Option<Node>> {
        let mut items = self.all(list(map.get("prefixItems").or_else(|| map.get("items"))), at)?;
        if !items.is_empty() {
            let name = |item: &Node| match item.types() {
                Types::ANY => "any".to_owned(),
                types => Vec::from_iter(types.each().map(|(name, _)| name)).join(" or "),
            };
            let names = Vec::from_iter(items.iter().map(name)).join(", ");
            notes.push(format!("The items are, in order: {names}."));
        }
        items.extend(self.all(map.get("items").filter(|items| !items.is_array()), at)?);
        Some((!items.is_empty()).then(|| Node::any_of(items)))
    }

    /// `node` with all that its reference, combinators and conditions add.
    fn combined(&mut self, map: &'a Map<String, Value>, node: Node, at: Place<'a>) -> Option<Node> {
        let referred = self.referred(map);
        let mut parts = self.all(referred.into_iter().chain(list(map.get("allOf"))), at)?;
        for keyword in ["anyOf", "oneOf"] {
            let forms = self.all(list(map.get(keyword)), at)?;
            parts.extend((!forms.is_empty()).then(|| Node::any_of(forms)));
        }
        let mut node = parts.into_iter().fold(node, Node::and);
        // Of a condition, only the keys that it brings in are kept.
        for branch in self.all(["then", "else"].into_iter().filter_map(|it| map.get(it)), at)? {
            let mut properties = branch.flattened().properties;
            properties.retain(|key, it| !node.properties.contains_key(key) && !it.is_impossible());
            node = node.and(Node { properties, ..Node::default() });
        }
        Some(node)
    }

    fn referred(&self, map: &Map<String, Value>) -> Option<&'a Value> {
        target(self.root, map.get("$ref")?.as_str()?)
    }

    fn all(
        &mut self,
        schemas: impl IntoIterator<Item = &'a Value>,
        at: Place<'a>,
    ) -> Option<Vec<Node>> {
        schemas.into_iter().map(|schema| self.node(schema, at)).collect()
    }
}

fn types(map: &Map<String, Value>) -> Types {
    match map.get("type") {
        Some(Value::Array(names)) => names.iter().map(Types::named).reduce(Types::or),
        name => name.map(Types::named),
    }
    .unwrap_or(Types::ANY)
}

fn list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// By key, whether or not `serde_json` keeps the source's order.
fn entries(value: Option<&Value>) -> Vec<(&String, &Value)> {
    let mut entries = Vec::from_iter(value.and_then(Value::as_object).into_iter().flatten());
    entries.sort_unstable_by_key(|(key, _)| *key);
    entries
}
