//! From a mail's fields to the message that Gmail sends.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use connectors_core::{Definition, Result};
use connectors_openapi::Hook;
use mail_builder::headers::address::Address;
use mail_builder::headers::message_id::MessageId;
use mail_builder::headers::text::Text;
use mail_builder::mime::MimePart;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::adapters::shape::{invalid, map_body, with_body};

/// In each list. An approval's summary shows no more.
const MAX_RECIPIENTS: usize = 100;
/// RFC 5321's limit.
const MAX_ADDRESS_BYTES: usize = 254;
/// With its header's name, it still fits the 998 bytes of a line.
const MAX_MESSAGE_ID_BYTES: usize = 900;
/// At four bytes each, their encoded word still fits RFC 2047's line.
const CHARS_IN_WORD: usize = 9;

#[derive(Debug, Clone, Copy)]
pub(super) enum Write {
    Message,
    Reply,
    Draft,
    SentDraft,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Mail {
    draft_id: Option<String>,
    to: Vec<String>,
    cc: Vec<String>,
    bcc: Vec<String>,
    subject: String,
    text: String,
    in_reply_to: Option<Original>,
}

/// The message that is answered.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Original {
    thread_id: String,
    message_id: String,
    #[serde(default)]
    references: String,
}

impl Hook for Write {
    fn describe(&self, definition: Definition) -> Definition {
        let string = json!({"type": "string"});
        let addresses = json!({"type": "array", "maxItems": MAX_RECIPIENTS, "items": string});
        let to = json!({
            "type": "array",
            "minItems": 1,
            "maxItems": MAX_RECIPIENTS,
            "items": string,
            "description": "Addresses without names, such as ann@example.com.",
        });
        let original = json!({
            "type": "object",
            "description": "These fields of the message that is answered, as you read them.",
            "properties": {"threadId": string, "messageId": string, "references": string},
            "required": ["threadId", "messageId"],
            "additionalProperties": false,
        });
        let mut fields = vec![
            ("to", to),
            ("cc", addresses.clone()),
            ("bcc", addresses),
            ("subject", string.clone()),
            ("text", json!({"type": "string", "description": "Plain text, not HTML or Markdown."})),
        ];
        let mut required = vec!["to", "subject", "text"];
        if !matches!(self, Self::Message) {
            fields.push(("inReplyTo", original));
        }
        match self {
            Self::Message | Self::Draft => {}
            Self::Reply => required.push("inReplyTo"),
            Self::SentDraft => {
                fields.push(("draftId", string));
                required.push("draftId");
            }
        }
        with_body(definition, Value::from_iter(fields), &required)
    }

    fn encode(&self, arguments: Map<String, Value>) -> Result<Map<String, Value>> {
        map_body(arguments, |mail: Mail| {
            let raw = ("raw", URL_SAFE.encode(mail.mime()?));
            let thread = mail.in_reply_to.map(|it| ("threadId", it.thread_id));
            let message = Value::from_iter([raw].into_iter().chain(thread));
            Ok(match self {
                Self::Message | Self::Reply => message,
                Self::Draft => json!({"message": message}),
                Self::SentDraft => json!({"id": mail.draft_id, "message": message}),
            })
        })
    }
}

impl Mail {
    /// Gmail adds `From`, `Date` and `Message-ID`. Without them the same fields always give the same
    /// bytes, which an approval depends on.
    fn mime(&self) -> Result<Vec<u8>> {
        let mut part = MimePart::new("text/plain", self.text.as_str())
            .header("MIME-Version", Text::new("1.0"))
            .header("Subject", Text::new(subject(&self.subject)?));
        for (name, list) in [("To", &self.to), ("Cc", &self.cc), ("Bcc", &self.bcc)] {
            if let Some(at) = list.iter().position(|it| !is_address(it)) {
                let argument = format!("body.{}[{at}]", name.to_lowercase());
                let fault = "must be one ASCII address without a name, such as ann@example.com";
                return Err(invalid(&argument, fault));
            }
            if !list.is_empty() {
                let list = list.iter().map(|it| Address::from(it.as_str()));
                part = part.header(name, Address::new_list(list.collect()));
            }
        }
        if let Some(Original { message_id, references, .. }) = &self.in_reply_to {
            let id = bare_id(message_id).ok_or_else(|| {
                invalid(
                    "body.inReplyTo.messageId",
                    "must be a `messageId`, such as <a1@example.com>",
                )
            })?;
            // A stranger wrote them, and a broken one should not stop the reply.
            let earlier = references.split_whitespace().filter_map(bare_id).filter(|it| *it != id);
            part = part
                .header("In-Reply-To", MessageId::new(id))
                .header("References", MessageId::new_list(earlier.chain([id])));
        }
        let mut bytes = Vec::new();
        part.write_part(&mut bytes);
        Ok(bytes)
    }
}

fn subject(text: &str) -> Result<String> {
    if text
        .contains(|c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}'))
    {
        return Err(invalid("body.subject", "must be one line, without control characters"));
    }
    if !text.contains("=?") {
        return Ok(text.to_owned());
    }
    // A reader would decode it, and show something else than was approved. So it is encoded itself.
    let word = |it: &[char]| format!("=?utf-8?B?{}?=", STANDARD.encode(String::from_iter(it)));
    Ok(Vec::from_iter(Vec::from_iter(text.chars()).chunks(CHARS_IN_WORD).map(word)).join(" "))
}

/// Narrower than RFC 5322: names, comments, quotes, routes and encoded words can each make an
/// address seem to be another.
fn is_address(text: &str) -> bool {
    let is_dotted = |text: &str, others: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || others.contains(c);
        text.split('.').all(|atom| !atom.is_empty() && atom.chars().all(is_allowed))
    };
    let is_plain = |(local, domain)| is_dotted(local, "#$&'*+-/=^_~") && is_dotted(domain, "-");
    text.len() <= MAX_ADDRESS_BYTES && text.split_once('@').is_some_and(is_plain)
}

/// A message's id without its angle brackets.
fn bare_id(text: &str) -> Option<&str> {
    let text = text.trim();
    let id = text.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(text);
    let is_plain = id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte));
    (is_plain && id.contains('@') && id.len() <= MAX_MESSAGE_ID_BYTES).then_some(id)
}
