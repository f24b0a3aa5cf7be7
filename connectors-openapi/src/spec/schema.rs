//! From any version's schema to JSON Schema 2020-12.
//!
//! Only known keywords with valid values are kept. So the result always compiles, examples and
//! extensions are gone, and a mistake in a spec loosens one check and fails nothing.

use std::collections::BTreeSet;

use connectors_core::Result;
use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::body::format_of;
use super::types::DEFS;
use super::{Lenient as _, Spec, Version};
use crate::endpoint::BodyFormat;

/// Schemas within one schema. Anything deeper is unchecked.
const MAX_DEPTH: usize = 24;
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];
/// All that counts beside a `$ref` before 3.1.
const ANNOTATIONS: [&str; 5] = ["$ref", "description", "default", "readOnly", "deprecated"];

/// What a keyword holds.
#[derive(Clone, Copy)]
pub(super) enum Holds {
    Schema,
    SchemaList,
    SchemaMap,
    Text,
    Flag,
    Number,
    Count,
    Anything,
}

pub(super) fn holds(keyword: &str) -> Option<Holds> {
    Some(match keyword {
        "items"
        | "contains"
        | "additionalProperties"
        | "propertyNames"
        | "not"
        | "if"
        | "then"
        | "else"
        | "unevaluatedItems"
        | "unevaluatedProperties" => Holds::Schema,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Holds::SchemaList,
        "properties" | "patternProperties" | "dependentSchemas" => Holds::SchemaMap,
        "title" | "description" | "format" | "contentEncoding" | "contentMediaType" => Holds::Text,
        "uniqueItems" | "readOnly" | "writeOnly" | "deprecated" => Holds::Flag,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => Holds::Number,
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
        | "minContains" | "maxContains" => Holds::Count,
        "const" | "default" => Holds::Anything,
        _ => return None,
    })
}

impl Spec {
    /// Fails only for a reference that leads nowhere, or where it may not.
    pub(super) fn normalise(&self, schema: &Value) -> Result<Value> {
        self.normalise_at(schema, 0)
    }

    fn normalise_at(&self, source: &Value, depth: usize) -> Result<Value> {
        let keywords = match source {
            Value::Object(keywords) if depth <= MAX_DEPTH => keywords,
            Value::Bool(_) if depth > 0 => return Ok(source.clone()),
            _ => return Ok(json!({})),
        };
        let is_bare_reference = self.version != Version::OpenApi31 && source.text("$ref").is_some();
        let mut schema = Map::new();
        for (keyword, value) in keywords {
            if (!is_bare_reference || ANNOTATIONS.contains(&keyword.as_str()))
                && let Some(value) = self.keyword(source, keyword, value, depth + 1)?
            {
                schema.insert(keyword.clone(), value);
            }
        }
        self.excuse_read_only(source, &mut schema);
        mark_binary(source, &mut schema);
        move_exclusive_bounds(source, &mut schema);
        reconcile_enum(&mut schema);
        // Real alternatives overlap, or differ only by a discriminator. Servers take such values.
        if !schema.contains_key("anyOf")
            && let Some(alternatives) = schema.remove("oneOf")
        {
            schema.insert("anyOf".into(), alternatives);
        }
        // Authors mean "nothing beyond the parts", but it would refuse the parts' own properties.
        if schema.contains_key("allOf") && source.flag("additionalProperties") == Some(false) {
            schema.remove("additionalProperties");
        }
        let is_nullable = source.flag("nullable").or(source.flag("x-nullable")) == Some(true);
        Ok(if is_nullable { allow_null(schema) } else { schema.into() })
    }

    fn keyword(
        &self,
        source: &Value,
        keyword: &str,
        value: &Value,
        depth: usize,
    ) -> Result<Option<Value>> {
        let inner = |schema| self.normalise_at(schema, depth);
        let kept = |is_valid: bool| is_valid.then(|| value.clone());
        Ok(match (keyword, holds(keyword), value) {
            ("$ref", _, Value::String(to)) => Some(format!("{DEFS}{}", self.name_type(to)?).into()),
            ("type", ..) => types(value),
            ("enum", _, Value::Array(options)) => kept(!options.is_empty()),
            ("required", _, Value::Array(names)) => self::names(names),
            // Nothing matches a JavaScript literal, `/^a$/i`, once its slashes count.
            ("pattern", _, Value::String(it)) => kept(!it.starts_with("/^") && compiles(it)),
            ("multipleOf", ..) => number(value).filter(|step| step.as_f64() > Some(0.0)),
            ("dependentRequired", _, Value::Object(all)) => {
                let each =
                    |(name, it): (&String, &Value)| Some((name.clone(), names(it.as_array()?)?));
                Some(all.iter().filter_map(each).collect())
            }
            (_, Some(Holds::Schema), Value::Object(_) | Value::Bool(_)) => Some(inner(value)?),
            (_, Some(Holds::SchemaList), Value::Array(each)) if !each.is_empty() => {
                Some(each.iter().map(inner).collect::<Result<_>>()?)
            }
            (_, Some(Holds::SchemaMap), Value::Object(_)) => {
                let mut each = source.members(keyword);
                each.retain(|name, _| keyword != "patternProperties" || compiles(name));
                Some(
                    each.into_iter()
                        .map(|(name, it)| Ok((name, inner(it)?)))
                        .collect::<Result<_>>()?,
                )
            }
            (_, Some(Holds::Text), _) => source.text(keyword).map(Value::from),
            (_, Some(Holds::Flag), _) => source.flag(keyword).filter(|on| *on).map(Value::from),
            (_, Some(Holds::Number), _) => number(value),
            (_, Some(Holds::Count), _) => {
                let count = number(value).and_then(|it| it.as_f64());
                count.filter(|it| *it >= 0.0 && it.fract() == 0.0).map(|it| (it as u64).into())
            }
            (_, Some(Holds::Anything), _) => kept(true),
            _ => None,
        })
    }

    /// A request need not hold what only the server sets.
    fn excuse_read_only(&self, source: &Value, schema: &mut Map<String, Value>) {
        if !schema.contains_key("required") && !schema.contains_key("allOf") {
            return;
        }
        // This looks at the spec's own text, since the types in question may be this one.
        let target =
            |schema: &Value| self.files.target(&self.files.main, schema.text("$ref")?).ok();
        let mut read_only = BTreeSet::new();
        for part in std::iter::once(source).chain(source.list("allOf")) {
            for (name, property) in part.members("properties") {
                let flag = property.flag("readOnly").or_else(|| target(property)?.read("readOnly"));
                read_only.extend((flag == Some(true)).then_some(name));
            }
        }
        let bases: Vec<_> = source
            .list("allOf")
            .iter()
            .filter_map(|it| target(it)?.get("properties"))
            .take(8)
            .collect();
        let is_read_only = |name: &str| {
            read_only.contains(name)
                || bases
                    .iter()
                    .any(|it| it.get(name).and_then(|it| it.read("readOnly")) == Some(true))
        };
        let excuse = |required: Option<&mut Value>| {
            if let Some(Value::Array(names)) = required {
                names.retain(|name| !name.as_str().is_some_and(is_read_only));
            }
        };
        excuse(schema.get_mut("required"));
        let parts = schema.get_mut("allOf").and_then(Value::as_array_mut).into_iter().flatten();
        parts.for_each(|part| excuse(part.get_mut("required")));
    }
}

/// Gives a schema the description of the parameter or body that it belongs to.
pub(super) fn describe(schema: &mut Value, holder: &Value) {
    if let (Some(schema), Some(text)) = (schema.as_object_mut(), holder.text("description")) {
        schema.insert("description".into(), text.into());
    }
}

/// One unknown type leaves the value unchecked.
fn types(stated: &Value) -> Option<Value> {
    let known = |name: &Value| match name {
        // YAML reads the `null` in `[string, null]` as a value.
        Value::Null if stated.is_array() => Some("null"),
        _ if name == "file" => Some("string"),
        _ => TYPES.into_iter().find(|it| name.as_str().is_some_and(|n| n.eq_ignore_ascii_case(it))),
    };
    let Value::Array(names) = stated else { return known(stated).map(Value::from) };
    let names: IndexSet<_> = names.iter().map(known).collect::<Option<_>>()?;
    (!names.is_empty()).then(|| names.into_iter().collect())
}

/// Specs quote numbers too.
fn number(stated: &Value) -> Option<Value> {
    match stated {
        Value::String(text) => text.trim().parse().ok().map(Value::Number),
        _ => stated.is_number().then(|| stated.clone()),
    }
}

fn names(names: &[Value]) -> Option<Value> {
    let names: IndexSet<_> = names.iter().filter_map(Value::as_str).collect();
    (!names.is_empty()).then(|| names.into_iter().collect())
}

/// Specs hold patterns in every dialect. Only the validator knows which it can use.
fn compiles(pattern: &str) -> bool {
    jsonschema::options().offline().build(&json!({"pattern": pattern})).is_ok()
}

/// Each version has its own way to say "a file". A model gives one as base64.
fn mark_binary(source: &Value, schema: &mut Map<String, Value>) {
    let is_raw = source.text("contentEncoding").is_none_or(|encoding| encoding == "binary");
    let holds_bytes = source.text("contentMediaType").map(format_of) == Some(BodyFormat::Bytes);
    let is_file = source.text("type") == Some("file") || source.text("format") == Some("binary");
    let may_be_text = schema.get("type").is_none_or(|kind| kind == "string" || kind.is_array());
    if may_be_text && (is_file || is_raw && holds_bytes) {
        schema.entry("type").or_insert_with(|| "string".into());
        schema.insert("format".into(), "binary".into());
        schema.insert("contentEncoding".into(), "base64".into());
    }
}

fn move_exclusive_bounds(source: &Value, schema: &mut Map<String, Value>) {
    for (bound, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
        if source.flag(exclusive) == Some(true)
            && let Some(limit) = schema.remove(bound)
        {
            schema.insert(exclusive.into(), limit);
        }
    }
}

/// Mends the common ways in which an `enum` contradicts its `type`, so that some value fits.
fn reconcile_enum(schema: &mut Map<String, Value>) {
    let kind = schema.get("type").and_then(Value::as_str).unwrap_or_default().to_owned();
    let Some(Value::Array(options)) = schema.get_mut("enum") else { return };
    match kind.as_str() {
        // YAML reads `enum: [1, true]` as a number and a boolean.
        "string" => (options.iter_mut().filter(|it| it.is_number() || it.is_boolean()))
            .for_each(|option| *option = option.to_string().into()),
        "array" if !options.iter().any(Value::is_array) => {
            let options = schema.remove("enum").unwrap_or_default();
            if let Value::Object(items) = schema.entry("items").or_insert_with(|| json!({})) {
                items.entry("enum").or_insert(options);
                reconcile_enum(items);
            }
        }
        "integer" | "number" | "boolean" | "object" if options.iter().all(Value::is_string) => {
            schema.remove("type");
        }
        _ => {}
    }
}

fn allow_null(mut schema: Map<String, Value>) -> Value {
    if ["$ref", "allOf", "anyOf", "oneOf", "const"].iter().any(|key| schema.contains_key(*key)) {
        let notes = ["description", "readOnly", "default"];
        let mut outer: Map<_, _> =
            notes.iter().filter_map(|key| schema.remove_entry(*key)).collect();
        outer.insert("anyOf".into(), Value::Array(vec![schema.into(), json!({"type": "null"})]));
        return outer.into();
    }
    for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
        match schema.get_mut(keyword) {
            Some(Value::Array(options)) if !options.contains(&null) => options.push(null),
            Some(one) if one.is_string() && *one != null => *one = vec![one.take(), null].into(),
            _ => {}
        }
    }
    schema.into()
}
