//! From Gmail's tree of parts to a message's headers, text and list of attachments.

use connectors_core::Output;
use connectors_openapi::Hook;
use encoding_rs::{Encoding, UTF_8};
use mime::Mime;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::html;
use crate::adapters::shape::{from_base64, map_reply};

/// Each field of a result that is a header, and that header.
const HEADERS: [(&str, &str); 9] = [
    ("from", "From"),
    ("replyTo", "Reply-To"),
    ("to", "To"),
    ("cc", "Cc"),
    ("bcc", "Bcc"),
    ("date", "Date"),
    ("subject", "Subject"),
    ("messageId", "Message-ID"),
    ("references", "References"),
];

#[derive(Debug)]
pub(super) enum Read {
    Message,
    Thread,
    Draft,
}

#[derive(Deserialize)]
struct Thread {
    id: String,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Draft {
    id: String,
    message: Message,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    id: String,
    thread_id: String,
    #[serde(default)]
    label_ids: Vec<String>,
    payload: Part,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    mime_type: String,
    filename: String,
    headers: Vec<Header>,
    body: Body,
    parts: Vec<Part>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Body {
    attachment_id: Option<String>,
    size: u64,
    data: String,
}

impl Hook for Read {
    fn decode(&self, output: Output) -> Output {
        match self {
            Self::Message => map_reply(output, Message::plain),
            Self::Thread => map_reply(output, |Thread { id, messages }| {
                let messages = Value::from_iter(messages.into_iter().map(Message::plain));
                json!({"id": id, "messages": messages})
            }),
            Self::Draft => map_reply(
                output,
                |Draft { id, message }| json!({"id": id, "message": message.plain()}),
            ),
        }
    }
}

impl Message {
    fn plain(self) -> Value {
        let Self { id, thread_id, label_ids, payload } = self;
        let mut fields = Map::new();
        let mut add = |name: &str, value: Value| fields.insert(name.to_owned(), value);
        add("id", id.into());
        add("threadId", thread_id.into());
        add("labelIds", label_ids.into());
        for (field, header) in HEADERS {
            if let Some(value) = payload.header(header) {
                add(field, value.into());
            }
        }
        let attachments = payload.attachments();
        if !attachments.is_empty() {
            add("attachments", attachments.into());
        }
        add("text", payload.text().unwrap_or_default().into());
        fields.into()
    }
}

impl Part {
    fn header(&self, name: &str) -> Option<&str> {
        Some(&self.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?.value)
    }

    fn is(&self, media_type: &str) -> bool {
        self.mime_type.eq_ignore_ascii_case(media_type)
    }

    /// Nothing, if it has none but white space.
    fn text(&self) -> Option<String> {
        let text = if self.body.attachment_id.is_some() {
            return None;
        } else if self.is("multipart/alternative") {
            let (plain, others): (Vec<_>, Vec<_>) =
                self.parts.iter().partition(|it| it.is("text/plain"));
            plain.into_iter().chain(others).find_map(Self::text)?
        } else if self.is("text/html") {
            html::to_text(&self.decoded()?)
        } else if self.mime_type.to_ascii_lowercase().starts_with("text/") {
            self.decoded()?.replace("\r\n", "\n")
        } else {
            Vec::from_iter(self.parts.iter().filter_map(Self::text)).join("\n\n")
        };
        Some(text.trim_end().to_owned()).filter(|it| !it.is_empty())
    }

    /// Gmail often gives UTF-8 and keeps the header that says otherwise.
    fn decoded(&self) -> Option<String> {
        let bytes = from_base64(&self.body.data)?;
        let media_type = self.header("Content-Type").and_then(|it| it.parse::<Mime>().ok());
        let charset = media_type.as_ref().and_then(|it| it.get_param(mime::CHARSET));
        let stated =
            charset.and_then(|it| Encoding::for_label_no_replacement(it.as_str().as_bytes()));
        // ISO-2022-JP is valid UTF-8 too, but for its escapes.
        let is_utf8 = str::from_utf8(&bytes).is_ok_and(|it| !it.contains('\u{1b}'));
        Some(stated.filter(|_| !is_utf8).unwrap_or(UTF_8).decode(&bytes).0.into_owned())
    }

    /// The files, and any text that was too long for Gmail to give in place.
    fn attachments(&self) -> Vec<Value> {
        let Self { mime_type, filename, body: Body { attachment_id, size, .. }, parts, .. } = self;
        let own = (attachment_id.is_some() || !filename.is_empty()).then(|| {
            json!({"attachmentId": attachment_id, "name": filename, "mimeType": mime_type, "size": size})
        });
        own.into_iter().chain(parts.iter().flat_map(Self::attachments)).collect()
    }
}
