//! Reads server-sent events, with a cap on their size.

use std::collections::VecDeque;
use std::mem::take;
use std::time::Duration;

use connectors_core::Result;

use super::{Event, message};

/// Room for a field's name, so that data of exactly the limit passes.
const FIELD_BYTES: usize = "data: ".len();

#[derive(Debug, Default, PartialEq)]
pub(super) struct SseEvent {
    pub name: Vec<u8>,
    pub data: Vec<u8>,
}

impl SseEvent {
    pub(super) fn messages(&self) -> Vec<Event> {
        match self.name.as_slice() {
            b"" | b"message" => message::read(&self.data),
            _ => Vec::new(),
        }
    }
}

/// Where and when a broken stream may be picked up.
#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct Bookmark {
    pub last_id: Vec<u8>,
    pub retry: Option<Duration>,
}

#[derive(Default)]
pub(super) struct EventParser {
    limit: usize,
    line: Vec<u8>,
    after_cr: bool,
    started: bool,
    event: SseEvent,
    /// Counts only once its event is complete, or resuming would skip that event.
    id: Option<Vec<u8>>,
    pub bookmark: Bookmark,
    pub ready: VecDeque<SseEvent>,
}

impl EventParser {
    pub(super) fn new(limit: usize, bookmark: Bookmark) -> Self {
        Self { limit, bookmark, ..Self::default() }
    }

    pub(super) fn push(&mut self, mut chunk: &[u8]) -> Result<()> {
        while !chunk.is_empty() {
            if take(&mut self.after_cr) {
                chunk = chunk.strip_prefix(b"\n").unwrap_or(chunk);
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk).unwrap_or(chunk.len());
            let (text, rest) = chunk.split_at(end);
            // Other fields may follow data that has used up the limit, so they are counted alone.
            let is_data = self.line.iter().chain(text).take(4).eq(b"data");
            let earlier = if is_data { self.event.data.len() } else { 0 };
            if earlier + self.line.len() + text.len() > self.limit.saturating_add(FIELD_BYTES) {
                return Err(message::too_large(self.limit));
            }
            self.line.extend_from_slice(text);
            chunk = rest;
            if let Some(ending) = chunk.split_off_first() {
                self.after_cr = *ending == b'\r';
                self.end_line();
            }
        }
        Ok(())
    }

    fn end_line(&mut self) {
        let line = take(&mut self.line);
        let is_first = !std::mem::replace(&mut self.started, true);
        let line = line.strip_prefix("\u{feff}".as_bytes()).filter(|_| is_first).unwrap_or(&line);
        if line.is_empty() {
            return self.end_event();
        }
        let mut parts = line.splitn(2, |byte| *byte == b':');
        let (field, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let value = value.strip_prefix(b" ").unwrap_or(value);
        match field {
            b"data" => {
                self.event.data.reserve(value.len() + 1);
                self.event.data.extend_from_slice(value);
                self.event.data.push(b'\n');
            }
            b"event" => self.event.name = value.to_vec(),
            b"id" => self.id = Some(value.to_vec()),
            b"retry" => {
                let millis = str::from_utf8(value).ok().and_then(|text| text.parse::<u32>().ok());
                let retry = millis.map(|millis| Duration::from_millis(millis.into()));
                self.bookmark.retry = retry.or(self.bookmark.retry);
            }
            _ => {}
        }
    }

    fn end_event(&mut self) {
        if let Some(id) = self.id.take() {
            self.bookmark.last_id = id;
        }
        let mut event = take(&mut self.event);
        event.data.pop();
        // An empty event only keeps the stream alive, or sets its id.
        if !event.data.is_empty() {
            self.ready.push_back(event);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::link::seeded;

    fn parse(bytes: &[u8], chunk: usize, limit: usize) -> Result<(Vec<SseEvent>, Bookmark)> {
        let mut parser = EventParser::new(limit, Bookmark::default());
        bytes.chunks(chunk).try_for_each(|chunk| parser.push(chunk))?;
        Ok((parser.ready.into(), parser.bookmark))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn events_survive_any_chunking_and_line_ending(
            events in prop::collection::vec(("[a-z]{0,5}", "[a-zé: \n]{1,30}"), 0..5),
            ending in "\n|\r|\r\n",
            chunk in 1..40usize,
        ) {
            let (mut stream, mut expected) = (String::from("\u{feff}"), Vec::new());
            for (name, data) in events {
                stream += &format!("event:{name}\n: comment\ndata: {}\n\n", data.replace('\n', "\ndata: "));
                expected.push(SseEvent { name: name.into(), data: data.into() });
            }
            let stream = stream.replace('\n', &ending);
            prop_assert_eq!(parse(stream.as_bytes(), chunk, 100).unwrap().0, expected);
        }

        #[test]
        fn chunking_never_changes_the_outcome(stream in "(data|id|retry|event|:| |7|x|\n|\r){0,60}", chunk in 1..9usize) {
            prop_assert_eq!(parse(stream.as_bytes(), chunk, 12), parse(stream.as_bytes(), 1000, 12));
        }
    }

    #[test]
    fn the_limit_covers_all_lines_of_an_event() {
        assert!(parse(b"data: 12345678\nid: 1\n\n", 3, 8).is_ok());
        assert_eq!(parse(b"data: 123456789", 3, 8), Err(message::too_large(8)));
        assert_eq!(parse(&b"data: 123\n".repeat(3), 3, 8), Err(message::too_large(8)));
    }

    #[test]
    fn the_bookmark_stops_at_the_last_whole_event() {
        let (events, bookmark) =
            parse(b"id: 1\nretry: 250\ndata:\n\nid: 2\ndata: {\n", 5, 99).unwrap();
        assert_eq!(events, []);
        assert_eq!(
            bookmark,
            Bookmark { last_id: "1".into(), retry: Some(Duration::from_millis(250)) }
        );
    }
}
