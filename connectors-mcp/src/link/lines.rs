//! Finds messages in a stream of lines, among whatever else a server prints.

use std::collections::VecDeque;

use connectors_core::Error;

use super::Event;
use super::message::{self, Outline};

/// How far past the limit a line is skipped before the session is given up, since it may never end.
const MAX_SKIPPED_BYTES: usize = 64 << 20;

/// Splits bytes into lines and lines into events, holding at most `limit` bytes.
pub(super) struct Lines {
    limit: usize,
    /// The start of the current line, while it is within the limit.
    held: Vec<u8>,
    /// All that is kept of the current line once it is past the limit.
    outline: Option<Outline>,
    length: usize,
}

impl Lines {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, held: Vec::new(), outline: None, length: 0 }
    }

    /// Adds the events that `chunk` completes. Fails when the stream cannot be followed further.
    pub(super) fn push(
        &mut self,
        mut chunk: &[u8],
        events: &mut VecDeque<Event>,
    ) -> Result<(), Error> {
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            let (line, rest) = chunk.split_at(end + 1);
            chunk = rest;
            self.extend(line.split_at(end).0)?;
            self.length = 0;
            match self.outline.take() {
                None => events.extend(message::read(&std::mem::take(&mut self.held))),
                Some(outline) => events.extend(
                    outline.reply_to().map(|id| Event::failed(id, message::too_large(self.limit))),
                ),
            }
        }
        self.extend(chunk)
    }

    fn extend(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.length = self.length.saturating_add(bytes.len());
        match self.length.saturating_sub(self.limit) {
            0 => self.held.extend_from_slice(bytes),
            1..=MAX_SKIPPED_BYTES => {
                let outline = self.outline.get_or_insert_default();
                outline.push(&std::mem::take(&mut self.held));
                outline.push(bytes);
            }
            _ => return Err(message::too_large(self.limit)),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use connectors_core::ErrorKind;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::link::{Failure, seeded};

    fn read(bytes: &[u8], chunk: usize, limit: usize) -> Vec<Event> {
        let (mut lines, mut events) = (Lines::new(limit), VecDeque::new());
        for chunk in bytes.chunks(chunk) {
            lines.push(chunk, &mut events).unwrap();
            assert!(lines.held.len() <= limit);
        }
        events.into()
    }

    /// The id comes last, after a decoy, as the hardest place to find it.
    fn reply(id: i64, text: &str) -> String {
        format!(r#"{{"result":{},"jsonrpc":"2.0","id":{id}}}"#, json!({"id": -1, "text": text}))
    }

    fn answered(id: i64, text: &str) -> Event {
        Event::Reply { id: Some(id), reply: Ok(json!({"id": -1, "text": text})) }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn noise_and_chunking_lose_no_reply(
            replies in prop::collection::vec((r#"[a-z{}\[\]":\\ \n\r]{0,12}"#, ".{0,20}"), 0..6),
            chunk in 1..200usize,
        ) {
            let (mut stream, mut expected) = (String::new(), Vec::new());
            for (id, (noise, text)) in (0..).zip(&replies) {
                stream += &format!("{noise}{}\r\n", reply(id, text));
                expected.push(answered(id, text));
            }
            prop_assert_eq!(read(stream.as_bytes(), chunk, 1000), expected);
        }

        #[test]
        fn a_long_reply_fails_only_its_own_request(text in r#"[x{}\[\]"\\é]{100,300}"#, chunk in 1..200usize) {
            let stream = format!("{}\n{}\n", reply(7, &text), reply(8, "ok"));
            let expected = [Event::failed(7, message::too_large(100)), answered(8, "ok")];
            prop_assert_eq!(read(stream.as_bytes(), chunk, 100), expected);
        }

        #[test]
        fn any_bytes_leave_the_next_line_readable(mut bytes: Vec<u8>, chunk in 1..50usize) {
            bytes.extend(format!("\n{}\n", reply(1, "")).bytes());
            prop_assert_eq!(read(&bytes, chunk, 64), [answered(1, "")]);
        }
    }

    #[test]
    fn a_reply_that_cannot_be_parsed_fails_its_request() {
        let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
        for value in ["NaN", r#""\ud83d""#, &deep] {
            let line = format!("{{\"jsonrpc\":\"2.0\",\"id\":3,\"result\":{{\"n\":{value}}}}}\n");
            let events = read(line.as_bytes(), 64, 4096);
            let [Event::Reply { id: Some(3), reply: Err(Failure::Broken(error)) }] = &events[..]
            else {
                panic!("{events:?}");
            };
            assert_eq!(error.kind(), ErrorKind::Upstream);
        }
    }

    #[test]
    fn logs_are_not_messages() {
        let logs = concat!(
            "{\"level\":\"warn\",\"id\":1,\"error\":\"slow\"}\n",
            "received {\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\"}\n",
        );
        assert_eq!(read(logs.as_bytes(), 64, 4096), []);
    }

    #[test]
    fn a_batch_gives_each_of_its_messages() {
        let line = format!("[{},{}]\n", reply(1, "a"), reply(2, "b"));
        assert_eq!(read(line.as_bytes(), 64, 4096), [answered(1, "a"), answered(2, "b")]);
    }
}
