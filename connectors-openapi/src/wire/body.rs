//! A request's body, in the media type that was chosen for it.

use base64::Engine as _;
use base64::alphabet;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use connectors_core::{Digest, Result};
use mime::Mime;
use serde_json::Value;

use super::headers::overrides_method;
use super::invalid;
use super::pairs::{Pair, Pairs, repeat};
use super::values::{document, json, members, text};
use crate::endpoint::{Body, BodyFormat, Encoding, FormField};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// How a body of this media type is written, where no spec says.
pub(crate) fn format_of(media_type: &Mime) -> BodyFormat {
    match (media_type.type_(), media_type.subtype(), media_type.suffix()) {
        (_, mime::JSON, _) | (_, _, Some(mime::JSON)) => BodyFormat::Json,
        (_, mime::WWW_FORM_URLENCODED, _) => BodyFormat::Form,
        (mime::MULTIPART, ..) => BodyFormat::Multipart,
        (mime::IMAGE, mime::SVG, _) => BodyFormat::Text,
        (mime::IMAGE | mime::AUDIO | mime::VIDEO | mime::FONT, ..)
        | (_, mime::OCTET_STREAM | mime::PDF, _) => BodyFormat::Bytes,
        (_, subtype, _) if subtype == "zip" || subtype == "gzip" => BodyFormat::Bytes,
        _ => BodyFormat::Text,
    }
}

/// The `Content-Type` and the bytes.
pub(super) fn encode(body: &Body, value: &Value) -> Result<(String, Vec<u8>)> {
    let bytes = match body.format {
        BodyFormat::Json => {
            let mut keys = value.as_object().into_iter().flat_map(|object| object.keys());
            if let Some(key) = keys.find(|key| overrides_method(key)) {
                return Err(invalid(key, "would change the method, and cannot be set"));
            }
            json(value).into()
        }
        BodyFormat::Text => text(value).into_owned().into(),
        BodyFormat::Bytes => file("body", value)?.items.concat(),
        BodyFormat::Form => fields(body, value)?.into_query()?.into(),
        BodyFormat::Multipart => return Ok(multipart(body, &fields(body, value)?.finish()?)),
    };
    Ok((body.media_type.clone(), bytes))
}

fn fields(body: &Body, value: &Value) -> Result<Pairs> {
    let object = value.as_object().ok_or_else(|| invalid("body", "must be an object of fields"))?;
    let (mut pairs, plain) = (Pairs::default(), FormField::default());
    let is_multipart = body.format == BodyFormat::Multipart;
    for (name, value) in members(object) {
        let FormField { encoding, is_file } = body.fields.get(name).unwrap_or(&plain);
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let items = items.iter().filter(|item| !item.is_null());
        match encoding {
            _ if *is_file => {
                let stated = match encoding {
                    Some(Encoding::Content(listed)) => concrete(listed),
                    _ => None,
                };
                let typed = |mut part: Pair| {
                    part.media_type = part.media_type.or_else(|| stated.clone());
                    part
                };
                pairs.extend(items.map(|it| file(name, it).map(typed)).collect::<Result<_>>()?);
            }
            Some(Encoding::Content(listed)) if is_multipart => {
                let content = match value {
                    // A string is taken to be the document itself.
                    Value::String(text) => text.clone(),
                    _ => document(value, listed),
                };
                pairs.extend(vec![Pair {
                    media_type: concrete(listed),
                    ..Pair::new(name, content)
                }]);
            }
            Some(encoding) => pairs.add(name, value, encoding)?,
            None if is_multipart => pairs.extend(items.map(|item| part(name, item)).collect()),
            None => pairs.extend(repeat(name, value)?),
        }
    }
    Ok(pairs)
}

/// The first of a list such as `image/png, image/*` that can be sent as it is.
fn concrete(listed: &str) -> Option<String> {
    let mut types = listed.split(',').filter(|it| !it.contains('*'));
    types.find_map(|it| it.trim().parse::<Mime>().ok()).map(|it| it.to_string())
}

fn part(name: &str, value: &Value) -> Pair {
    let is_json = value.is_object() || value.is_array();
    let media_type = is_json.then(|| mime::APPLICATION_JSON.to_string());
    Pair { media_type, ..Pair::new(name, &*text(value)) }
}

/// Bytes from base64, or from a URL such as `data:image/png;name=logo.png;base64,..`.
fn file(name: &str, value: &Value) -> Result<Pair> {
    let refuse = || invalid(name, "must be base64, or a `data:` URL in base64");
    let given = value.as_str().ok_or_else(refuse)?;
    let url = given.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
    let (about, data) = url.unwrap_or(("", given));
    let standard = data.bytes().filter(|byte| !byte.is_ascii_whitespace()).map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => other,
    });
    let bytes = BASE64.decode(standard.collect::<Vec<_>>()).map_err(|_| refuse())?;
    let file_name = about.split(';').find_map(|it| it.strip_prefix("name=")).unwrap_or(name);
    Ok(Pair {
        media_type: about.split(';').next().and_then(concrete),
        file_name: Some(file_name.to_owned()),
        ..Pair::new(name, bytes)
    })
}

fn multipart(body: &Body, parts: &[Pair]) -> (String, Vec<u8>) {
    // Files go last, since some servers read no field after one.
    let (files, others): (Vec<_>, Vec<_>) = parts.iter().partition(|it| it.file_name.is_some());
    let essence = body.media_type.split(';').next().unwrap_or_default().trim();
    // Related parts are known by their order, and are no fields of a form.
    let is_named = !essence.eq_ignore_ascii_case("multipart/related");
    let parts: Vec<_> = others.into_iter().chain(files).map(|it| written(it, is_named)).collect();
    // A part cannot hold its own hash, and an approved call gets the same boundary again.
    let boundary = format!("{:.40}", Digest::of_bytes(&parts.concat()));
    let mut bytes = Vec::new();
    for part in parts {
        bytes.extend([b"--", boundary.as_bytes(), b"\r\n", &part, b"\r\n"].concat());
    }
    bytes.extend(format!("--{boundary}--\r\n").bytes());
    (format!("{essence}; boundary={boundary}"), bytes)
}

fn written(part: &Pair, is_named: bool) -> Vec<u8> {
    let mut head = String::new();
    if is_named {
        let file_name = part.file_name.as_ref().map(|it| format!("; filename={}", quoted(it)));
        let (name, file_name) = (quoted(&part.name), file_name.unwrap_or_default());
        head = format!("Content-Disposition: form-data; name={name}{file_name}\r\n");
    }
    let unknown = part.file_name.as_ref().map(|_| "application/octet-stream");
    let media_type = part.media_type.as_deref().or(unknown);
    head.extend(media_type.map(|media_type| format!("Content-Type: {media_type}\r\n")));
    let content = part.items.join(part.style.delimiter().0.as_bytes());
    [head.as_bytes(), b"\r\n", &content].concat()
}

/// Escaped as browsers do, and the backslash too, which some servers take for an escape.
fn quoted(name: &str) -> String {
    let escape = |c: char| match c.is_ascii_control() || matches!(c, '"' | '\\' | ';') {
        true => format!("%{:02X}", u32::from(c)),
        false => c.to_string(),
    };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}
