//! The one renderer of JSON Schema as TypeScript types.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde_json::{Map, Value};

use super::detail::{ALL, Detail};
use super::scope::{Role, Scope, is_hidden, listed, referred};
use super::text::{self, weight};

/// The groups of arguments, in the order of a request.
const GROUPS: [&str; 5] = ["path", "query", "headers", "cookies", "body"];
/// How deep schemas are followed, which bounds the stack.
const MAX_NESTING: usize = 48;

/// About the fewest bytes that a property with its type takes besides its name.
const TYPED: usize = ": null, ".len();

/// A type as text.
pub(super) struct Rendered {
    pub(super) text: String,
    /// The named types that it mentions, in order, some more than once.
    pub(super) mentions: Vec<String>,
}

impl Scope<'_> {
    /// The type at the first detail at which it fits in `room` bytes.
    ///
    /// Each try stops once it has used up the room, so the time does not grow with what a type reaches.
    pub(super) fn fit(self, schema: &Value, details: &[Detail], room: usize) -> Option<Rendered> {
        details.iter().find_map(|&detail| {
            // Members of a union may turn out alike, so a try gets more than it may keep.
            let fuel = room.saturating_mul(2);
            let (open, mentions) = (Vec::new(), Vec::new());
            let mut renderer = Renderer { scope: self, detail, room, fuel, open, mentions };
            let text = renderer.schema(schema, Place::TOP)?.join();
            (weight(&text) <= room).then_some(Rendered { text, mentions: renderer.mentions })
        })
    }
}

/// The members of a union. With none, it is `unknown`.
#[derive(Default)]
struct Union(Vec<String>);

impl Union {
    fn join(mut self) -> String {
        match self.0.len() {
            0 | 1 => self.0.pop().unwrap_or_else(|| "unknown".to_owned()),
            _ => self.0.join(" | "),
        }
    }

    /// As the operand of `&` or `[]`.
    fn operand(self) -> String {
        match self.0.as_slice() {
            [] => self.join(),
            [one] if !one.contains(" & ") => self.join(),
            _ => format!("({})", self.join()),
        }
    }
}

#[derive(Clone, Copy)]
struct Place {
    level: usize,
    nesting: usize,
    is_past_optional: bool,
    /// Whether no object or array stands around it.
    is_bare: bool,
}

impl Place {
    const TOP: Self = Self { level: 0, nesting: 0, is_past_optional: false, is_bare: true };

    fn inside(self, is_required: bool) -> Self {
        let is_past_optional = self.is_past_optional || !is_required;
        Self { level: self.level + 1, is_past_optional, is_bare: false, ..self }
    }
}

struct Property<'a> {
    name: &'a str,
    schema: &'a Value,
    is_required: bool,
}

/// One try at one detail. Its methods give `None` once the fuel is spent.
struct Renderer<'a> {
    scope: Scope<'a>,
    detail: Detail,
    room: usize,
    /// About one for each byte written and each schema visited.
    fuel: usize,
    /// The named types that are being written out, with their levels.
    open: Vec<(String, usize)>,
    mentions: Vec<String>,
}

impl Renderer<'_> {
    fn spend(&mut self, fuel: usize) -> Option<()> {
        self.fuel = self.fuel.checked_sub(fuel)?;
        Some(())
    }

    fn atom(&mut self, text: impl Into<String>) -> Option<Union> {
        let text = text.into();
        self.spend(text.len())?;
        Some(Union(vec![text]))
    }

    fn is_open(&self, place: Place) -> bool {
        let (required, optional) = self.detail.levels;
        place.level < if place.is_past_optional { optional } else { required }
    }

    /// What every keyword of `schema` allows.
    fn schema(&mut self, schema: &Value, mut place: Place) -> Option<Union> {
        self.spend(1)?;
        place.nesting += 1;
        if *schema == Value::Bool(false) {
            return self.atom("never");
        } else if place.nesting > MAX_NESTING {
            return Some(Union::default());
        } else if let Some(value) = schema.get("const") {
            return self.union(std::slice::from_ref(value), Self::value);
        } else if let values @ [_, ..] = listed(schema, "enum") {
            return self.union(values, Self::value);
        }
        let mut parts = Vec::new();
        if let Some(name) = referred(schema) {
            parts.push(self.named(name, place)?);
        }
        for part in listed(schema, "allOf") {
            parts.push(self.schema(part, place)?);
        }
        for keyword in ["oneOf", "anyOf"] {
            parts.push(self.union(listed(schema, keyword), |this, it| this.schema(it, place))?);
        }
        parts.retain(|part| !part.0.is_empty());
        let has_shape =
            ["properties", "required", "items"].iter().any(|it| schema.get(it).is_some());
        if parts.is_empty() || has_shape {
            parts.push(self.typed(schema, place)?);
            parts.retain(|part| !part.0.is_empty());
        }
        let mut whole = match parts.len() {
            0 | 1 => parts.pop().unwrap_or_default(),
            _ => Union(vec![parts.into_iter().map(Union::operand).collect::<Vec<_>>().join(" & ")]),
        };
        let is_nullable = listed(schema, "type").iter().any(|it| it == "null");
        if is_nullable && !whole.0.is_empty() && whole.0.iter().all(|it| it != "null") {
            whole.0.push("null".to_owned());
        }
        Some(whole)
    }

    fn union(
        &mut self,
        choices: &[Value],
        mut render: impl FnMut(&mut Self, &Value) -> Option<Union>,
    ) -> Option<Union> {
        let mut members = Vec::new();
        for choice in choices.iter().take(self.detail.choices) {
            match render(self, choice)? {
                Union(any) if any.is_empty() => return Some(Union::default()),
                Union(more) => members.extend(more),
            }
        }
        if members.len() > 1 {
            let mut seen = HashSet::new();
            members.retain(|member| seen.insert(member.clone()));
        }
        if let more @ 1.. = choices.len().saturating_sub(self.detail.choices) {
            members.push(format!("…{more} more"));
        }
        Some(Union(members))
    }

    fn value(&mut self, value: &Value) -> Option<Union> {
        match value {
            Value::Array(_) => self.atom("unknown[]"),
            Value::Object(_) => self.atom("object"),
            _ => self.atom(text::literal(value.clone())),
        }
    }

    fn named(&mut self, name: &str, place: Place) -> Option<Union> {
        if let Some(code) = self.scope.code {
            self.mentions.push(name.to_owned());
            return Some(Union((code.identifier)(name, place.is_bare).into_iter().collect()));
        }
        let may_open = self.is_open(place) && place.level < self.detail.inlined;
        // To learn whether a type is a mere scalar takes reading it, which a reply is not worth.
        let is_far = !may_open && self.scope.role == Role::Reply;
        if is_far || self.open.iter().any(|(open, _)| open == name) {
            return self.mention(name);
        }
        // A reply's type that is too wide to show more than its properties' names need not be read.
        let Scope { spec, role, hidden, own, .. } = self.scope;
        let is_too_wide =
            |names: &[&str]| names.iter().map(|it| it.len() + TYPED).sum::<usize>() > self.room;
        let may_skim = role == Role::Reply && hidden.is_empty() && own.is_none();
        let skimmed = may_skim.then(|| spec.skim(name, is_too_wide)).flatten();
        if skimmed.is_some() && self.detail.typed != (false, false) {
            return None;
        }
        let scope = self.scope;
        let mut write = |schema: &Value| {
            let parts = ["properties", "items", "allOf", "anyOf", "oneOf", "$ref"];
            if !may_open && parts.iter().any(|it| schema.get(it).is_some()) {
                return self.mention(name);
            }
            self.open.push((name.to_owned(), place.level));
            let written = self.schema(schema, place);
            self.open.pop();
            written
        };
        let written = match skimmed {
            Some(schema) => Some(write(&schema)),
            None => scope.resolve(name, write),
        };
        written.unwrap_or_else(|| Some(Union::default()))
    }

    fn mention(&mut self, name: &str) -> Option<Union> {
        self.mentions.push(name.to_owned());
        self.atom(name)
    }

    /// What `type` allows or, without it, what the other keywords imply.
    fn typed(&mut self, schema: &Value, place: Place) -> Option<Union> {
        let has = |keyword| schema.get(keyword).is_some();
        match schema.get("type") {
            Some(Value::Array(names)) => {
                // Each kind once, or nested lists of kinds would multiply.
                let kinds = ["object", "array", "string", "integer", "number", "boolean", "null"];
                let kinds = kinds.into_iter().filter(|kind| names.iter().any(|it| it == kind));
                let kinds = kinds.map(|kind| Some(self.kind(kind, schema, place)?.0));
                let mut members = kinds.collect::<Option<Vec<_>>>()?.concat();
                members.dedup();
                Some(Union(members))
            }
            Some(Value::String(kind)) => self.kind(kind, schema, place),
            _ if has("properties") || has("required") || has("additionalProperties") => {
                self.object(schema, place)
            }
            _ if has("items") => self.kind("array", schema, place),
            _ => Some(Union::default()),
        }
    }

    fn kind(&mut self, kind: &str, schema: &Value, place: Place) -> Option<Union> {
        match kind {
            "object" => self.object(schema, place),
            "array" => {
                let items = schema.get("items").filter(|_| schema.get("prefixItems").is_none());
                let items =
                    self.schema(items.unwrap_or(&Value::Null), Place { is_bare: false, ..place })?;
                Some(Union(vec![items.operand() + "[]"]))
            }
            "string" => self.string(schema),
            "integer" | "number" => self.atom("number"),
            "boolean" | "null" => self.atom(kind),
            _ => Some(Union::default()),
        }
    }

    fn string(&mut self, schema: &Value) -> Option<Union> {
        let said = |keyword| schema.get(keyword).and_then(Value::as_str);
        let is_told = self.scope.code.is_none() && self.scope.role != Role::Reply;
        match said("contentEncoding").or(said("format")) {
            Some("base64") if self.scope.code.is_some_and(|code| code.takes_blobs) => {
                Some(Union(vec!["Blob".to_owned(), "string".to_owned()]))
            }
            Some("base64") if is_told => self.atom("string /* base64 */"),
            // With comments, the property's own says it.
            Some(form @ ("date" | "date-time")) if is_told && self.detail.comments == 0 => {
                self.atom(format!("string /* {form} */"))
            }
            _ => self.atom("string"),
        }
    }

    fn object(&mut self, schema: &Value, place: Place) -> Option<Union> {
        if !self.is_open(place) {
            return self.atom("object");
        }
        let (mut properties, has_hidden) = self.properties(schema, place);
        let others = schema.get("additionalProperties");
        let is_code = self.scope.code.is_some();
        if properties.is_empty() {
            return match others {
                Some(Value::Bool(false)) => self.atom("{}"),
                _ => match self.schema(others.unwrap_or(&Value::Null), place.inside(true))? {
                    Union(any) if any.is_empty() && !is_code => self.atom("object"),
                    values => Some(Union(vec![format!("{{[key: string]: {}}}", values.join())])),
                },
            };
        }

        let (mut left, count) = (self.detail.listed, properties.len());
        properties.retain(|property| {
            let is_group = self.is_group(property.name, place);
            let left = if property.is_required { &mut left.0 } else { &mut left.1 };
            let is_listed = is_group || *left > 0;
            *left -= usize::from(is_listed && !is_group);
            is_listed
        });
        // Giving up now saves reading the types of what cannot fit.
        let least = |it: &Property<'_>| {
            it.name.len() + if self.is_typed(it, place) { TYPED } else { ", ".len() }
        };
        if properties.iter().map(least).sum::<usize>() > self.room {
            return None;
        }
        let members = properties.iter().map(|property| self.property(property, place));
        let (mut members, unlisted) =
            (members.collect::<Option<Vec<_>>>()?, count - properties.len());
        // A pin may be on other operations only, so code must still be able to set what is hidden.
        if others.is_some_and(|it| *it != Value::Bool(false)) || (has_hidden && is_code) {
            members.push("[key: string]: unknown".to_owned());
        }
        if unlisted > 0 {
            let owner = self.open.last().filter(|(_, level)| *level == place.level);
            let owner = owner.map(|(name, _)| format!(" in {name}"));
            members.push(format!("…{unlisted} more{}", owner.unwrap_or_default()));
        }
        if self.detail.comments == 0 {
            return Some(Union(vec![format!("{{{}}}", members.join(", "))]));
        }
        let indent = "  ".repeat(place.level);
        let lines = members.join(&format!(";\n{indent}  "));
        Some(Union(vec![format!("{{\n{indent}  {lines};\n{indent}}}")]))
    }

    fn is_group(&self, name: &str, place: Place) -> bool {
        self.scope.role == Role::Arguments && place.level == 0 && GROUPS.contains(&name)
    }

    fn is_typed(&self, property: &Property<'_>, place: Place) -> bool {
        let (required, optional) = self.detail.typed;
        self.is_group(property.name, place)
            || if property.is_required { required } else { optional }
    }

    /// The properties to show, required ones first, and whether any is hidden.
    fn properties<'s>(&self, schema: &'s Value, place: Place) -> (Vec<Property<'s>>, bool) {
        let declared = schema.get("properties").and_then(Value::as_object);
        let required: HashSet<_> =
            listed(schema, "required").iter().filter_map(Value::as_str).collect();
        let undeclared =
            required.iter().filter(|name| !declared.is_some_and(|it| it.contains_key(**name)));
        let all = (declared.into_iter().flat_map(Map::iter).map(|(name, it)| (name.as_str(), it)))
            .chain(undeclared.map(|name| (*name, &Value::Null)));

        let (mut shown, mut has_hidden) = (Vec::new(), false);
        for (name, schema) in all {
            let is = |keyword| schema.get(keyword) == Some(&Value::Bool(true));
            let mut is_required = required.contains(name);
            match self.scope.role {
                _ if is_hidden(self.scope.hidden, name) => {
                    has_hidden = true;
                    continue;
                }
                Role::Arguments if is("readOnly") => continue,
                // Pins have taken all that was in it.
                _ if name != "body" && self.is_group(name, place) && is_empty(schema) => continue,
                Role::Reply if is("writeOnly") => continue,
                Role::Named => is_required &= !is("readOnly") && !is("writeOnly"),
                Role::Arguments | Role::Reply => {}
            }
            shown.push(Property { name, schema, is_required });
        }
        // Where a list is cut, short names stay: `id` and `name` matter more than `id_of_last_editor`.
        let is_cut = shown.len() > self.detail.listed.1;
        shown.sort_by_cached_key(|&Property { name, is_required, .. }| {
            let group = GROUPS.iter().position(|it| self.is_group(name, place) && *it == name);
            (group.unwrap_or(ALL), Reverse(is_required), if is_cut { name.len() } else { 0 }, name)
        });
        (shown, has_hidden)
    }

    fn property(&mut self, property: &Property<'_>, place: Place) -> Option<String> {
        let &Property { name, schema, is_required } = property;
        let mut member = match self.note(schema) {
            Some(note) => format!("{}\n{}", text::comment(&note), "  ".repeat(place.level + 1)),
            None => String::new(),
        };
        member.push_str(&text::key(name));
        member.push_str(if is_required { "" } else { "?" });
        self.spend(member.len() + 2)?;
        if self.is_typed(property, place) {
            let is_group = self.is_group(name, place);
            member.push_str(": ");
            member.push_str(&self.schema(schema, place.inside(is_required || is_group))?.join());
        }
        Some(member)
    }

    /// A property's description, and what else the type does not say.
    fn note(&self, schema: &Value) -> Option<String> {
        let limit = Some(self.detail.comments).filter(|limit| *limit > 0)?;
        let description = schema.get("description").and_then(Value::as_str);
        let mut notes = Vec::from_iter(description.map(|it| text::prose(it, limit)));
        let flags = ["deprecated", "readOnly", "writeOnly"].into_iter();
        notes.extend(
            flags
                .filter(|it| schema.get(it) == Some(&Value::Bool(true)))
                .map(|it| format!("({it})")),
        );
        let facts = ["default", "format", "pattern", "minimum", "maximum", "maxItems"].into_iter();
        let facts = facts.filter(|_| self.scope.role != Role::Reply);
        // A default may be a pin's value, which code must not carry away.
        for fact in facts.filter(|fact| self.scope.code.is_none() || *fact != "default") {
            let value = schema.get(fact).filter(|it| !it.is_object() && !it.is_array());
            notes
                .extend(value.map(|it| format!("({fact} {})", text::line(&it.to_string(), limit))));
        }
        notes.retain(|note| !note.is_empty());
        (!notes.is_empty()).then(|| notes.join(" "))
    }
}

fn is_empty(schema: &Value) -> bool {
    schema.get("properties").and_then(Value::as_object).is_some_and(Map::is_empty)
}
