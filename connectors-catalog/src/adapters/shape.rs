//! What hooks share: a body of our own in place of the vendor's, and a reply in a plainer form.

use base64::Engine as _;
use base64::alphabet::URL_SAFE;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use connectors_core::{Content, Definition, Error, ErrorKind, Output, Result, parse_settings};
use connectors_openapi::Hook;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The definition with a body of these `fields`. It stays in `body`, where pins look for it.
pub(super) fn with_body(
    mut definition: Definition,
    fields: Value,
    required: &[&str],
) -> Definition {
    let schema = &mut definition.input_schema;
    if let Some(body) = schema.pointer_mut("/properties/body") {
        *body = json!({
            "type": "object",
            "properties": fields,
            "required": required,
            "additionalProperties": false,
        });
    }
    // Only the vendor's body referred to them.
    schema.as_object_mut().map(|schema| schema.remove("$defs"));
    definition
}

/// The arguments, with what `build` makes of their body.
pub(super) fn map_body<T: DeserializeOwned>(
    mut arguments: Map<String, Value>,
    build: impl FnOnce(T) -> Result<Value>,
) -> Result<Map<String, Value>> {
    let given = parse_settings(arguments.get("body").unwrap_or(&Value::Null));
    let given =
        given.map_err(|error| invalid("body", &format!("is wrong: {}", error.message())))?;
    arguments.insert("body".into(), build(given)?);
    Ok(arguments)
}

pub(super) fn invalid(argument: &str, fault: &str) -> Error {
    Error::new(ErrorKind::InvalidArguments, format!("invalid arguments: `{argument}` {fault}"))
}

/// The reply with what `read` makes of its body. A failure, or a body of another shape, stays whole.
///
/// The new body is JSON too, so that nothing in one field can pose as another.
pub(super) fn map_reply<T: DeserializeOwned>(
    output: Output,
    read: impl FnOnce(T) -> Value,
) -> Output {
    let Some(body) = reply_body(&output).and_then(|body| T::deserialize(body).ok()) else {
        return output;
    };
    with_reply_body(output, read(body))
}

fn reply_body(output: &Output) -> Option<&Value> {
    output.structured.as_ref().filter(|_| !output.is_error)?.get("body")
}

fn with_reply_body(mut output: Output, body: Value) -> Output {
    output.content = vec![Content::text(body.to_string())];
    if let Some(old) = output.structured.as_mut().and_then(|it| it.get_mut("body")) {
        *old = body;
    }
    output
}

/// Takes either alphabet, with or without padding.
pub(super) fn from_base64(text: &str) -> Option<Vec<u8>> {
    let lenient =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(&URL_SAFE, lenient).decode(text.replace('+', "-").replace('/', "_")).ok()
}

/// Gives an attachment, whose base64 is in this field of the reply, as text or as media.
#[derive(Debug)]
pub(super) struct Attachment(pub(super) &'static str);

/// Gmail's reply does not say what an attachment is, and senders often mislabel theirs.
const SIGNATURES: [(&[u8], &str); 4] = [
    (b"%PDF-", "application/pdf"),
    (b"\x89PNG", "image/png"),
    (b"\xFF\xD8\xFF", "image/jpeg"),
    (b"GIF8", "image/gif"),
];

impl Hook for Attachment {
    fn decode(&self, output: Output) -> Output {
        let Some(bytes) = reply_body(&output).and_then(|it| from_base64(it.get(self.0)?.as_str()?))
        else {
            return output;
        };
        let known = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start));
        match (known, str::from_utf8(&bytes)) {
            (None, Ok(text)) if !text.contains('\0') => {
                with_reply_body(output, json!({"text": text}))
            }
            _ => {
                let media_type = known.map_or("application/octet-stream", |(_, it)| it);
                let about = json!({"mimeType": media_type, "size": bytes.len()});
                let mut output = with_reply_body(output, about);
                output.content.push(Content::bytes("attachment:", media_type, &bytes));
                output
            }
        }
    }
}
