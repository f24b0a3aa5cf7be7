//! What the runtime needs to build one operation's request: a `Route` of `runtime.ts`.
//!
//! Names from the spec are strings in arrays and never keys, where `__proto__` would have a meaning.

use crate::Scheme;
use crate::endpoint::{BodyFormat, Encoding, Endpoint, Location, Style};
use crate::render::text::literal;

/// `is_shown` says whether a group has an argument, so that a fixed one is not named here.
pub(super) fn route(endpoint: &Endpoint, is_shown: impl Fn(&str, &str) -> bool) -> String {
    let mut fields = vec![
        format!("method: {}", literal(endpoint.method.as_str())),
        format!("path: {}", literal(endpoint.path.as_str())),
    ];
    if let Some(server) = &endpoint.server {
        let fill = |url: String, (name, value): (&String, &String)| {
            url.replace(&format!("{{{name}}}"), value)
        };
        fields.push(format!(
            "server: {}",
            literal(server.variables.iter().fold(server.url.clone(), fill))
        ));
    }
    let key = endpoint.security.iter().find_map(|scheme| match scheme {
        Scheme::ApiKeyHeader(name) => Some(["headers", name]),
        Scheme::ApiKeyQuery(name) => Some(["query", name]),
        Scheme::ApiKeyCookie(name) => Some(["cookies", name]),
        _ => None,
    });
    fields.extend(key.map(|key| format!("key: {}", literal(key.to_vec()))));
    fields.extend(endpoint.accept.as_deref().map(|it| format!("accept: {}", literal(it))));

    let mut styles = Vec::new();
    let mut add = |group: &str, name: &str, options: Vec<String>| {
        if !options.is_empty() && is_shown(group, name) {
            styles.push(format!(
                "[{}, {}, {{{}}}]",
                literal(group),
                literal(name),
                options.join(", ")
            ));
        }
    };
    for parameter in &endpoint.parameters {
        let is_simple = matches!(parameter.location, Location::Path | Location::Header);
        let mut options =
            options(&parameter.encoding, Some(if is_simple { Style::Simple } else { Style::Form }));
        options.extend(parameter.multi_segment.then(|| "slashes: true".to_owned()));
        options.extend(
            (parameter.location == Location::QueryString).then(|| "whole: true".to_owned()),
        );
        add(parameter.location.group(), &parameter.name, options);
    }
    if let Some(body) = &endpoint.body {
        let format = match body.format {
            BodyFormat::Json => "json",
            BodyFormat::Form => "form",
            BodyFormat::Multipart => "multipart",
            BodyFormat::Text => "text",
            BodyFormat::Bytes => "bytes",
        };
        fields.push(format!("body: {}", literal(vec![format, &body.media_type])));
        for (name, field) in &body.fields {
            let mut options =
                field.encoding.as_ref().map(|it| options(it, None)).unwrap_or_default();
            options.extend(field.is_file.then(|| "file: true".to_owned()));
            add("body", name, options);
        }
    }
    if !styles.is_empty() {
        fields.push(format!("styles: [{}]", styles.join(", ")));
    }
    format!("{{{}}}", fields.join(", "))
}

/// How `encoding` differs from the `usual` style of its place. A form's field has none.
fn options(encoding: &Encoding, usual: Option<Style>) -> Vec<String> {
    let (style, explode, allow_reserved) = match *encoding {
        Encoding::Content(ref media_type) => {
            return vec![format!("content: {}", literal(media_type.as_str()))];
        }
        Encoding::Styled { style, explode, allow_reserved } => (style, explode, allow_reserved),
    };
    let name = match style {
        Style::Simple => "simple",
        Style::Label => "label",
        Style::Matrix => "matrix",
        Style::Form => "form",
        Style::Cookie => "cookie",
        Style::SpaceDelimited => "space",
        Style::PipeDelimited => "pipe",
        Style::TabDelimited => "tab",
        Style::DeepObject => "deep",
    };
    let options = [
        (Some(style) != usual).then(|| format!("style: {}", literal(name))),
        (explode != (usual != Some(Style::Simple))).then(|| format!("explode: {explode}")),
        allow_reserved.then(|| "reserved: true".to_owned()),
    ];
    options.into_iter().flatten().collect()
}
