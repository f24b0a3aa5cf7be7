//! Swagger 2.0's own spellings, turned into OpenAPI 3's.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::Lenient as _;
use super::body::{FORM, JSON, MULTIPART};
use super::document::Part;
use crate::endpoint::Server;

/// One for each scheme, https first. Without a host it is relative to the spec.
pub(super) fn servers(root: Part<'_>) -> Vec<Server> {
    let server = |url| Server { url, description: None, variables: BTreeMap::new() };
    let base = root.text("basePath").map(|path| format!("/{}", path.trim_start_matches('/')));
    let Some(host) = root.text("host") else { return base.map(server).into_iter().collect() };
    let host = host.rsplit("://").next().unwrap_or_default().trim_end_matches('/');
    let stated: Vec<String> = root.read("schemes").unwrap_or_default();
    let mut schemes = vec!["https", "http"];
    schemes.retain(|scheme| stated.iter().any(|it| it.eq_ignore_ascii_case(scheme)));
    if schemes.is_empty() {
        schemes.push("https");
    }
    let base = base.unwrap_or_default();
    schemes.into_iter().map(|scheme| server(format!("{scheme}://{host}{base}"))).collect()
}

pub(super) fn flow_name(name: &str) -> &str {
    match name {
        "accessCode" => "authorizationCode",
        "application" => "clientCredentials",
        same => same,
    }
}

/// A parameter holds its schema's keywords itself. Those that are not a schema's are dropped later.
pub(super) fn schema(parameter: &Value) -> &Value {
    parameter.get("schema").unwrap_or(parameter)
}

/// The `style` and `explode` that a `collectionFormat` stands for.
pub(super) fn style(parameter: &Value) -> Value {
    let style = match (parameter.text("collectionFormat"), parameter.text("in")) {
        (_, Some("path" | "header")) => return json!({}),
        (Some("multi"), _) => return json!({"style": "form", "explode": true}),
        (Some("ssv"), _) => "spaceDelimited",
        (Some("tsv"), _) => "tabDelimited",
        (Some("pipes"), _) => "pipeDelimited",
        _ => "form",
    };
    json!({"style": style, "explode": false})
}

/// The request body that the `body` or `formData` parameters make.
pub(super) fn request_body(parameters: &[Value], consumes: &[String]) -> Option<Value> {
    let located = |place| parameters.iter().filter(move |it| it.text("in") == Some(place));
    if let Some(body) = located("body").next() {
        let mut body = body.as_object()?.clone();
        if let Some(schema) = body.remove("schema") {
            body.insert("content".into(), json!({best(consumes): {"schema": schema}}));
        }
        return Some(body.into());
    }
    located("formData").next()?;
    let (mut properties, mut encoding, mut required) = (Map::new(), Map::new(), Vec::new());
    for (name, field) in located("formData").filter_map(|it| Some((it.text("name")?, it))) {
        properties.insert(name.to_owned(), schema(field).clone());
        if field.text("type") == Some("array") {
            encoding.insert(name.to_owned(), style(field));
        }
        required.extend((field.flag("required") == Some(true)).then_some(name));
    }
    let takes = |media_type| consumes.iter().any(|it| it.starts_with(media_type));
    let has_file = located("formData").any(|field| field.text("type") == Some("file"));
    let media_type = if has_file || takes(MULTIPART) && !takes(FORM) { MULTIPART } else { FORM };
    let schema = json!({"type": "object", "properties": properties, "required": required});
    let content = json!({media_type: {"schema": schema, "encoding": encoding}});
    Some(json!({"required": !required.is_empty(), "content": content}))
}

/// The best of the media types that a body or a reply comes in.
pub(super) fn best(media_types: &[String]) -> &str {
    media_types.iter().map(String::as_str).min_by_key(|it| super::body::rank(it)).unwrap_or(JSON)
}
