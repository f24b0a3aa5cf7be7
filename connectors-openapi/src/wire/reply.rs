//! A reply as a result: `{status, headers, body}`, and the same as compact text.

use std::collections::BTreeMap;

use connectors_core::net::Response;
use connectors_core::text::{Long, parse_exact, without_whitespace};
use connectors_core::{Content, Context, Output, Result, Risk};
use encoding_rs::{Encoding, UTF_8};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};
use mime::Mime;
use serde_json::{Value, json};
use url::{Position, Url};

use super::format_of;
use crate::endpoint::BodyFormat;

/// The headers that help with the next call, by name or by a word in it.
const USEFUL: [&str; 8] = [
    "allow",
    "content-range",
    "deprecation",
    "etag",
    "last-modified",
    "link",
    "retry-after",
    "sunset",
];
const USEFUL_WORDS: [&str; 13] = [
    "continuation",
    "count",
    "cursor",
    "location",
    "more",
    "next",
    "page",
    "pages",
    "pagination",
    "rate",
    "ratelimit",
    "scopes",
    "total",
];

const NOT_FOLLOWED: &str = "The redirect was not followed, because this connection's base URL or \
                            policy does not allow it as it stands. If you need it, call it yourself.";

enum Payload {
    Empty,
    /// With the text as it came, less its whitespace, in which every number is exact.
    Json(Value, String),
    Text(String),
    Bytes(Content),
}

pub(super) async fn read(cx: &Context, response: Response, risk: Risk) -> Result<Output> {
    let (status, url) = (response.status(), response.url().clone());
    if matches!(status.as_u16(), 429 | 502..=504) {
        return Err(response.into_error().await);
    }
    let headers = useful(response.headers());
    let media_type =
        response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()?.parse().ok());
    let is_redirect = matches!(status.as_u16(), 301..=303 | 307 | 308);
    // After a write, 301 to 303 may mean that it is done.
    let is_undone = is_redirect && (risk == Risk::Read || status.as_u16() >= 307);
    let is_error = is_undone || status.as_u16() >= 400;
    let mut notes = Vec::from_iter(missing_credential(cx, status, &url).await);
    notes
        .extend((is_redirect && headers.contains_key("location")).then(|| NOT_FOLLOWED.to_owned()));
    let payload = match response.bytes().await {
        Ok(bytes) => decode(&bytes, media_type, &url),
        Err(error) if risk == Risk::Read && !is_error => return Err(error),
        // The status says what happened, and an error would have the model repeat a write.
        Err(error) => {
            notes.push(format!("The body of the reply could not be read: {error}"));
            Payload::Empty
        }
    };

    let reason = status.canonical_reason().unwrap_or_default();
    let mut lines = vec![format!("HTTP {} {reason}", status.as_u16()).trim_end().to_owned()];
    lines.extend(headers.iter().map(|(name, value)| format!("{name}: {value}")));
    lines.extend(notes);
    let (body, text, media) = match payload {
        Payload::Empty => (Value::Null, None, None),
        Payload::Json(value, text) => (value, Some(text), None),
        Payload::Text(text) => (text.as_str().into(), Some(text), None),
        Payload::Bytes(content) => (Value::Null, None, Some(content)),
    };
    lines.extend(text.into_iter().flat_map(|text| [String::new(), text]));
    let mut structured = json!({"status": status.as_u16(), "headers": headers});
    structured.as_object_mut().map(|object| object.insert("body".into(), body));
    let mut output = Output::new([Content::text(lines.join("\n"))].into_iter().chain(media));
    output.is_error = is_error;
    Ok(output.with_structured(structured))
}

/// Why a refused request went without the account's credential, if it did.
async fn missing_credential(cx: &Context, status: StatusCode, url: &Url) -> Option<String> {
    let was_withheld = matches!(status.as_u16(), 401 | 403)
        && !cx.account().covers(url)
        && cx.account().credential().await.is_ok_and(|credential| !credential.is_empty());
    was_withheld.then(|| {
        format!(
            "The credential was not sent, because {} is outside the URL that this connection was \
             given. If the API is there, a person has to set the connection's `base_url`.",
            &url[..Position::AfterPath]
        )
    })
}

fn useful(headers: &HeaderMap) -> BTreeMap<String, String> {
    let is_useful = |name: &str| {
        USEFUL.contains(&name) || name.split(['-', '_']).any(|word| USEFUL_WORDS.contains(&word))
    };
    let joined = |name: &str| {
        let values = headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
        (name.to_owned(), values.collect::<Vec<_>>().join(", "))
    };
    headers.keys().map(|name| name.as_str()).filter(|name| is_useful(name)).map(joined).collect()
}

fn decode(bytes: &[u8], media_type: Option<Mime>, url: &Url) -> Payload {
    if bytes.is_empty() {
        return Payload::Empty;
    }
    let format = media_type.as_ref().map(format_of);
    let charset = media_type.as_ref().and_then(|it| it.get_param(mime::CHARSET));
    let encoding =
        charset.and_then(|name| Encoding::for_label_no_replacement(name.as_str().as_bytes()));
    if format != Some(BodyFormat::Bytes) {
        let (text, _, is_malformed) = encoding.unwrap_or(UTF_8).decode(bytes);
        let says_json = format == Some(BodyFormat::Json);
        // Servers often label JSON as text, or not at all.
        if (says_json || text.trim_start().starts_with(['{', '[']))
            && let Ok(value) = parse_exact(&text, Long::Integers)
        {
            return Payload::Json(value, without_whitespace(&text));
        }
        let says_text = says_json || media_type.as_ref().is_some_and(|it| it.type_() == mime::TEXT);
        if says_text || !(is_malformed || text.contains('\0')) {
            return Payload::Text(text.into_owned());
        }
    }
    let media_type = media_type.unwrap_or(mime::APPLICATION_OCTET_STREAM);
    Payload::Bytes(Content::bytes(&url[..Position::AfterPath], media_type.essence_str(), bytes))
}
