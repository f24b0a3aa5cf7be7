//! Choosing how a body is sent, and what a model gives for it.

use std::collections::{BTreeMap, HashSet};

use connectors_core::Result;
use serde_json::{Value, json};

use super::parameters::styled;
use super::schema::describe;
use super::types::referred_name;
use super::{Lenient as _, Spec};
use crate::endpoint::{Body, BodyFormat, Encoding, FormField, Style};

pub(super) const JSON: &str = "application/json";
pub(super) const FORM: &str = "application/x-www-form-urlencoded";
pub(super) const MULTIPART: &str = "multipart/form-data";
const BYTES: &str = "application/octet-stream";
/// References and alternatives that are followed to learn what a value is.
const MAX_LOOKS: usize = 8;

impl Spec {
    pub(super) fn body(&self, declared: &Value) -> Result<Option<Body>> {
        let Some((offered, media)) = choose(declared) else { return Ok(None) };
        let media = self.files.resolve(media.clone())?;
        let stated = self.normalise(media.get("schema").unwrap_or(&Value::Null))?;
        let is_binary = self.has_form(&stated, &is_binary);
        let format = match format_of(offered) {
            BodyFormat::Bytes if rank(offered) == ANY && !is_binary => BodyFormat::Json,
            // A model writes JSON and text better than their base64, whatever the schema says.
            format => format,
        };
        let media_type = match format {
            _ if !offered.contains('*') && offered.contains('/') => offered,
            BodyFormat::Json => JSON,
            BodyFormat::Form => FORM,
            BodyFormat::Multipart => MULTIPART,
            BodyFormat::Text => "text/plain",
            BodyFormat::Bytes => BYTES,
        };
        let is_form = matches!(format, BodyFormat::Form | BodyFormat::Multipart);
        let is_text = stated.text("type") == Some("string") && !is_binary;
        // Some specs give a form, or all of a multipart message, as one string.
        let format = if is_form && is_text { BodyFormat::Text } else { format };
        let fields = if is_form { self.fields(&stated, &media) } else { BTreeMap::new() };
        let mut schema = match format {
            BodyFormat::Json if is_binary => json!({}),
            BodyFormat::Json => stated,
            BodyFormat::Form | BodyFormat::Multipart => match stated.text("type") {
                Some("object") => stated,
                None if stated != json!({}) => stated,
                _ => json!({"type": "object"}),
            },
            BodyFormat::Text if is_text => stated,
            BodyFormat::Text => json!({"type": "string", "contentMediaType": media_type}),
            BodyFormat::Bytes => json!({"type": "string", "contentEncoding": "base64"}),
        };
        let required = declared.flag("required") == Some(true);
        // Stripe gives every GET a form that can hold nothing.
        let is_closed = schema.flag("additionalProperties") == Some(false);
        let is_empty = schema.get("properties") == Some(&json!({}));
        if !required && is_form && is_closed && is_empty {
            return Ok(None);
        }
        describe(&mut schema, declared);
        Ok(Some(Body { required, media_type: media_type.to_owned(), format, schema, fields }))
    }

    fn fields(&self, schema: &Value, media: &Value) -> BTreeMap<String, FormField> {
        let mut fields = BTreeMap::<String, FormField>::new();
        for (name, stated) in media.members("encoding") {
            let is_styled = ["style", "explode", "allowReserved"].map(|key| stated.get(key));
            fields.entry(name.to_owned()).or_default().encoding = match is_styled {
                [None, None, None] => stated.text("contentType").map(|list| {
                    Encoding::Content(list.split(',').next().unwrap_or(list).trim().to_owned())
                }),
                _ => Some(styled(stated, Style::Form)),
            };
        }
        let is_file = |form: &Value| {
            is_binary(form) || form.get("items").is_some_and(|it| self.has_form(it, &is_binary))
        };
        self.each_form(schema, 0, &mut HashSet::new(), &mut |form| {
            for (name, property) in form.members("properties") {
                if self.has_form(property, &is_file) {
                    fields.entry(name.to_owned()).or_default().is_file = true;
                }
            }
        });
        fields
    }

    fn has_form(&self, schema: &Value, test: &dyn Fn(&Value) -> bool) -> bool {
        let mut found = false;
        self.each_form(schema, 0, &mut HashSet::new(), &mut |form| found |= test(form));
        found
    }

    /// Visits a normalised schema, and those that describe the same value.
    pub(super) fn each_form(
        &self,
        schema: &Value,
        depth: usize,
        seen: &mut HashSet<String>,
        visit: &mut dyn FnMut(&Value),
    ) {
        visit(schema);
        if depth == MAX_LOOKS {
            return;
        }
        let name = referred_name(schema).filter(|name| seen.insert((*name).to_owned()));
        let named = name.and_then(|name| self.schema(name));
        let branches = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| schema.list(key));
        for inner in branches.chain(named.as_deref()) {
            self.each_form(inner, depth + 1, seen, visit);
        }
    }
}

fn is_binary(schema: &Value) -> bool {
    schema.text("format") == Some("binary")
}

/// The media type of a body, a reply or a parameter that suits a model best.
pub(super) fn choose(holder: &Value) -> Option<(&str, &Value)> {
    holder.members("content").into_iter().min_by_key(|(media_type, _)| rank(media_type))
}

/// The rank of a media type that leaves the choice to us.
const ANY: u8 = 4;

/// Lower is better.
pub(super) fn rank(media_type: &str) -> u8 {
    match format_of(media_type) {
        BodyFormat::Json => u8::from(essence(media_type) != JSON),
        BodyFormat::Form => 2,
        BodyFormat::Multipart => 3,
        _ if matches!(essence(media_type).as_str(), "*/*" | "application/*" | "") => ANY,
        BodyFormat::Text => 5,
        BodyFormat::Bytes => 6,
    }
}

pub(super) fn format_of(media_type: &str) -> BodyFormat {
    let essence = essence(media_type);
    let (kind, subtype) = essence.split_once('/').unwrap_or(("", &essence));
    match (kind, subtype.rsplit(['+', '.']).next().unwrap_or_default()) {
        (_, "json" | "x-json") => BodyFormat::Json,
        _ if subtype.starts_with("x-amz-json") => BodyFormat::Json,
        (_, "x-www-form-urlencoded") => BodyFormat::Form,
        ("multipart", _) => BodyFormat::Multipart,
        ("text", _)
        | (_, "xml" | "yaml" | "x-yaml" | "graphql" | "sql" | "jwt" | "javascript")
        | (_, "jsonl" | "ndjson" | "x-ndjson" | "json-seq") => BodyFormat::Text,
        _ => BodyFormat::Bytes,
    }
}

fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}
