//! Reads JSON-RPC messages.
//!
//! Results stay plain JSON. Typed ones would drop the fields that they do not know, and lose a
//! whole listing or a finished call over one odd entry.

use connectors_core::{Error, ErrorKind, Limits};
use rmcp::model::{ErrorData, RequestId};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Event;

/// Each try may read the rest of the line, so many would take quadratic time.
const MAX_TRIES_IN_NOISE: usize = 16;
/// Our answer to a server's request repeats its id and method, and may wait long to be sent.
const MAX_ECHO_BYTES: usize = 1024;

/// How a request ended.
pub(crate) type Reply = Result<Value, Failure>;

/// Why a request has no result.
#[derive(Debug, PartialEq)]
pub(crate) enum Failure {
    /// The server answered with a JSON-RPC error.
    Refused(ErrorData),
    /// No answer came, or none that could be read.
    Broken(Error),
}

impl Failure {
    /// `what` ends the sentence "the server refused ...".
    pub(crate) fn into_error(self, what: &str) -> Error {
        match self {
            Self::Refused(refusal) => Error::new(
                ErrorKind::Upstream,
                format!("the server refused {what}: {}", describe(&refusal)),
            ),
            Self::Broken(error) => error,
        }
    }

    /// Reads the `error` of a reply, whatever its shape.
    pub(crate) fn refused(error: Value) -> Self {
        let refusal = ErrorData::deserialize(&error);
        Self::Refused(
            refusal.unwrap_or_else(|_| ErrorData::internal_error(error.to_string(), None)),
        )
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}

/// A JSON-RPC error, in words.
pub(crate) fn describe(ErrorData { code, message, data }: &ErrorData) -> String {
    match data.as_ref().filter(|data| *data != "") {
        Some(data) => format!("{message} (error {}: {data})", code.0),
        None => format!("{message} (error {})", code.0),
    }
}

pub(super) fn too_large(limit: usize) -> Error {
    Limits::exceeded("the size of the server's reply", "max_message_bytes", limit)
}

pub(super) fn unreadable(cause: &serde_json::Error) -> Error {
    Error::caused_by(ErrorKind::Upstream, "the server's reply cannot be read", cause)
}

/// The events in one message, or in one batch. JSON that is not JSON-RPC gives none.
pub(super) fn parse(bytes: &[u8]) -> serde_json::Result<Vec<Event>> {
    // One bad byte in a file's contents should not cost a call that has already run.
    let text = String::from_utf8_lossy(bytes);
    if text.trim_start().starts_with('[') {
        let batch: Vec<Message> = serde_json::from_str(&text)?;
        Ok(batch.into_iter().filter_map(Message::into_event).collect())
    } else {
        Ok(Vec::from_iter(serde_json::from_str::<Message>(&text)?.into_event()))
    }
}

/// Like [`parse`], for a stream: noise is skipped, and a broken reply fails only its own request.
pub(super) fn read(line: &[u8]) -> Vec<Event> {
    parse(line).unwrap_or_else(|cause| {
        after_noise(line).unwrap_or_else(|| {
            let mut outline = Outline::default();
            outline.push(line);
            Vec::from_iter(outline.reply_to().map(|id| Event::failed(id, unreadable(&cause))))
        })
    })
}

/// The message that ends a line which began with something printed without a newline.
fn after_noise(line: &[u8]) -> Option<Vec<Event>> {
    let mut events = memchr::memchr_iter(b'{', line)
        .filter(|start| *start > 0)
        .take(MAX_TRIES_IN_NOISE)
        .find_map(|start| parse(line.split_at(start).1).ok())?;
    // A server that logs what it receives would otherwise seem to send our requests back to us.
    events.retain(|event| !matches!(event, Event::Request { .. }));
    Some(events)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    jsonrpc: Option<serde::de::IgnoredAny>,
    id: Option<RequestId>,
    method: Option<String>,
    params: Value,
    #[serde(deserialize_with = "even_if_null")]
    result: Option<Value>,
    error: Option<Value>,
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Message {
    fn into_event(self) -> Option<Event> {
        // A JSON log line can have an `id` and an `error` too.
        self.jsonrpc?;
        let reply = match (self.method, self.error) {
            (Some(method), _) => {
                return Some(match self.id {
                    Some(id) if id.to_string().len() + method.len() > MAX_ECHO_BYTES => {
                        return None;
                    }
                    Some(id) => Event::Request { id, method, params: self.params, during: None },
                    None => Event::Notice { method, params: self.params },
                });
            }
            (None, Some(error)) => Err(Failure::refused(error)),
            (None, None) => Ok(self.result?),
        };
        Some(Event::Reply { id: self.id.as_ref().and_then(number), reply })
    }
}

/// Our ids are numbers, which some servers send back as text.
pub(crate) fn number(id: &RequestId) -> Option<i64> {
    match id {
        RequestId::Number(number) => Some(*number),
        RequestId::String(text) => text.parse().ok(),
    }
}

/// The top level of a message, with all that is nested left out.
///
/// It tells which request a reply was for when the reply is too large or too broken to parse.
/// The id may come after the result, so looking at the start is not enough.
#[derive(Default)]
pub(super) struct Outline {
    top: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Outline {
    const MAX_BYTES: usize = 1024;

    pub(super) fn push(&mut self, mut bytes: &[u8]) {
        loop {
            if self.in_string && !self.escaped && self.depth > 1 {
                let plain = memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len());
                bytes = bytes.split_at(plain).1;
            }
            let Some(&byte) = bytes.split_off_first() else { return };
            let depth_before = self.depth;
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' if self.in_string => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' if !self.in_string => self.depth += 1,
                b'}' | b']' if !self.in_string => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if depth_before.min(self.depth) <= 1 && self.top.len() < Self::MAX_BYTES {
                self.top.push(byte);
            }
        }
    }

    /// The request that the message answers, if it is a reply.
    pub(super) fn reply_to(&self) -> Option<i64> {
        match parse(&self.top).ok()?.pop()? {
            Event::Reply { id, .. } => id,
            _ => None,
        }
    }
}
