//! Forgives the slips that models make, where only one thing can be meant.
//!
//! This runs before pins and validation, so both see what is really sent.

use connectors_core::policy::as_meant;
use serde_json::{Map, Value};

use super::GROUPS;
use super::values::text;

/// References can loop or fan out, so a look at a schema takes in only so many.
const MAX_BRANCHES: usize = 64;

/// A part of an operation's input schema.
#[derive(Clone, Copy)]
struct Shape<'a> {
    root: &'a Value,
    schema: &'a Value,
}

/// Whether a schema has the groups that [`tidy`] knows, and no arguments of a hook's own.
pub(crate) fn is_grouped(input_schema: &Value) -> bool {
    let is_group = |(name, schema): (&String, &Value)| {
        let is_object = Shape { root: input_schema, schema }.takes("object");
        GROUPS.contains(&name.as_str()) && is_object
    };
    input_schema
        .get("properties")
        .and_then(Value::as_object)
        .is_some_and(|it| it.iter().all(is_group))
}

pub(crate) fn tidy(input_schema: &Value, arguments: &mut Map<String, Value>) {
    let input = Shape { root: input_schema, schema: input_schema };
    if let Some(meant) = as_meant(input_schema, arguments) {
        *arguments = meant;
    }
    move_cookies(input, arguments);
    arguments.retain(|group, value| {
        let shape = input.property(group);
        if let (Some(shape), Value::Object(parameters), true) =
            (shape, &mut *value, group != "body")
        {
            if group == "headers" {
                respell(shape, parameters);
            }
            parameters.retain(|name, value| !value.is_null() || shape.requires(name));
            for (name, value) in parameters {
                shape.property(name).inspect(|shape| shape.convert(value));
            }
        }
        let is_empty =
            value.as_object().is_some_and(Map::is_empty) || *value == "" || *value == "{}";
        let is_meant = group == "body" && shape.is_some() && *value != "";
        input.requires(group) || !(value.is_null() || (is_empty && !is_meant))
    });
}

/// Moves a `Cookie` header, and cookies given as headers, to `cookies`.
fn move_cookies(input: Shape<'_>, arguments: &mut Map<String, Value>) {
    let (Some(cookies), Some(Value::Object(headers))) =
        (input.property("cookies"), arguments.get_mut("headers"))
    else {
        return;
    };
    let is_header =
        |name: &str| input.property("headers").and_then(|it| it.spelling(name)).is_some();
    let mut moved = Vec::new();
    headers.retain(|name, value| {
        if let Some(line) = value.as_str().filter(|_| name.eq_ignore_ascii_case("cookie")) {
            let pairs = line.split(';').filter_map(|pair| pair.trim().split_once('='));
            moved.extend(pairs.map(|(name, value)| (name.to_owned(), value.into())));
        } else if cookies.property(name).is_some() && !is_header(name) {
            moved.push((name.clone(), value.take()));
        } else {
            return true;
        }
        false
    });
    let group = arguments.entry("cookies").or_insert(Value::Null);
    if group.is_null() {
        *group = Map::new().into();
    }
    if let Value::Object(group) = group {
        for (name, value) in moved {
            group.entry(name).or_insert(value);
        }
    }
}

/// Gives headers the case that the schema has. Two spellings of one name stay, and fail validation.
fn respell(shape: Shape<'_>, headers: &mut Map<String, Value>) {
    for name in headers.keys().cloned().collect::<Vec<_>>() {
        if let Some(declared) = shape.spelling(&name).filter(|it| !headers.contains_key(*it))
            && let Some(value) = headers.remove(&name)
        {
            headers.insert(declared.to_owned(), value);
        }
    }
}

impl<'a> Shape<'a> {
    fn property(self, name: &str) -> Option<Self> {
        Some(Self { schema: self.schema.get("properties")?.get(name)?, ..self })
    }

    fn spelling(self, name: &str) -> Option<&'a str> {
        let declared = self.schema.get("properties")?.as_object()?.keys();
        declared.map(String::as_str).filter(|it| it.eq_ignore_ascii_case(name)).min()
    }

    fn requires(self, name: &str) -> bool {
        let required = self.schema.get("required").and_then(Value::as_array);
        required.is_some_and(|names| names.iter().any(|it| it == name))
    }

    /// The values of `keyword`, here and behind references and combinators.
    fn find(self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        let mut pending = vec![self.schema];
        let branches = std::iter::from_fn(move || {
            let schema = pending.pop()?;
            let reference = schema.get("$ref").and_then(|it| it.as_str()?.strip_prefix('#'));
            pending.extend(reference.and_then(|pointer| self.root.pointer(pointer)));
            let lists = ["allOf", "anyOf", "oneOf"].map(|key| schema.get(key)?.as_array());
            pending.extend(lists.into_iter().flatten().flatten().take(MAX_BRANCHES));
            Some(schema)
        });
        branches.take(MAX_BRANCHES).filter_map(move |schema| schema.get(keyword))
    }

    fn takes(self, name: &str) -> bool {
        self.find("type").any(|types| match types {
            Value::Array(types) => types.iter().any(|it| it == name),
            single => single == name,
        })
    }

    fn takes_type_of(self, value: &Value) -> bool {
        match value {
            Value::String(_) => self.takes("string"),
            Value::Bool(_) => self.takes("boolean"),
            Value::Number(_) => self.takes("number") || self.takes("integer"),
            _ => false,
        }
    }

    /// Gives a parameter the type that its schema wants, where the text sent stays the same.
    fn convert(self, value: &mut Value) {
        self.convert_scalar(value);
        let is_scalar = value.is_string() || value.is_number() || value.is_boolean();
        if is_scalar && !self.takes_type_of(value) && self.takes("array") {
            *value = Value::Array(vec![value.take()]);
        }
        if let (Value::Array(items), Some(schema)) = (value, self.find("items").next()) {
            items.iter_mut().for_each(|item| Self { schema, ..self }.convert_scalar(item));
        }
    }

    fn convert_scalar(self, value: &mut Value) {
        if (value.is_number() || value.is_boolean())
            && !self.takes_type_of(value)
            && self.takes("string")
        {
            *value = text(value).into();
        }
    }
}
