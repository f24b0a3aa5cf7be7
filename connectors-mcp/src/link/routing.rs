//! The headers with which revision 2026-07-28 lets a proxy route a request without reading it.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::Outgoing;

const MARK: &str = "x-mcp-header";
/// Each mirror holds a copy of its path, and is compared with all the others.
const MAX_MIRRORS: usize = 64;
const MAX_PATH_BYTES: usize = 1024;

/// An argument that a tool's schema asks to have repeated in a header.
#[derive(Debug)]
pub(crate) struct Mirror {
    path: Vec<String>,
    header: HeaderName,
}

impl Mirror {
    /// The mirrors of an input schema, or the rule that it breaks.
    pub(crate) fn find_all(schema: &Value) -> Result<Vec<Self>, &'static str> {
        let mut mirrors = Vec::new();
        collect(schema, Some(&[]), &mut mirrors)?;
        Ok(mirrors)
    }
}

/// `path` is known as long as only `properties` led from the root to `schema`.
fn collect(
    schema: &Value,
    path: Option<&[&str]>,
    found: &mut Vec<Mirror>,
) -> Result<(), &'static str> {
    for item in schema.as_array().into_iter().flatten() {
        collect(item, None, found)?;
    }
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match keyword.as_str() {
            MARK => {
                if found.len() == MAX_MIRRORS {
                    return Err("is on too many properties");
                }
                let mirror = mirror(schema, path, value)?;
                if found.iter().any(|other| other.header == mirror.header) {
                    return Err("names one header twice");
                }
                found.push(mirror);
            }
            "properties" | "patternProperties" | "dependentSchemas" | "$defs" | "definitions" => {
                let path = path.filter(|_| keyword == "properties");
                for (name, schema) in value.as_object().into_iter().flatten() {
                    collect(schema, path.map(|path| [path, &[name]].concat()).as_deref(), found)?;
                }
            }
            // These hold data, in which the mark means nothing.
            "const" | "default" | "enum" | "examples" => {}
            _ => collect(value, None, found)?,
        }
    }
    Ok(())
}

fn mirror(schema: &Value, path: Option<&[&str]>, name: &Value) -> Result<Mirror, &'static str> {
    let path = path.filter(|path| !path.is_empty()).ok_or("is not on a plain property")?;
    if path.iter().map(|name| name.len()).sum::<usize>() > MAX_PATH_BYTES {
        return Err("is on a property whose name is too long");
    }
    if !matches!(schema.get("type").and_then(Value::as_str), Some("string" | "integer" | "boolean"))
    {
        return Err("is not on a string, integer or boolean");
    }
    let name = name.as_str().filter(|name| !name.is_empty());
    let header = name.and_then(|name| HeaderName::try_from(format!("mcp-param-{name}")).ok());
    let path = path.iter().map(ToString::to_string).collect();
    Ok(Mirror { path, header: header.ok_or("is not a header name")? })
}

pub(super) fn headers(message: &Outgoing<'_>) -> HeaderMap {
    let text = |key| message.params.get(key).and_then(Value::as_str);
    let standard = [("mcp-method", message.method), ("mcp-name", text("name").or(text("taskId")))];
    let standard = standard
        .into_iter()
        .filter_map(|(header, value)| Some((HeaderName::from_static(header), encode(value?)?)));
    let mirrored = message.mirrors.iter().filter_map(|Mirror { path, header }| {
        let arguments = message.params.get("arguments")?;
        let value = match path.iter().try_fold(arguments, |value, name| value.get(name))? {
            Value::String(text) => encode(text),
            value @ (Value::Number(_) | Value::Bool(_)) => encode(&value.to_string()),
            _ => None,
        };
        Some((header.clone(), value?))
    });
    standard.chain(mirrored).collect()
}

/// Wraps in base64 whatever a header cannot carry as it is, or that would look wrapped.
fn encode(text: &str) -> Option<HeaderValue> {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    let text =
        if is_plain { text.to_owned() } else { format!("=?base64?{}?=", BASE64.encode(text)) };
    HeaderValue::try_from(text).ok()
}
