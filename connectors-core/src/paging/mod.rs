//! A result as pages that keep to the budget.

mod breaks;
mod json;
pub(crate) mod path;

use std::io;
use std::ops::Range;

use serde_json::Value;

use crate::error::invalid;
use crate::{Budget, Content, Output, Result};

/// What each page leaves free for its notice.
const NOTICE_BYTES: usize = 800;

/// The size of a page. It is stored with a result, so that every replica numbers its pages alike.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct PageSize {
    text: usize,
    media: usize,
}

impl PageSize {
    pub(crate) fn of(budget: &Budget) -> Self {
        Self { text: budget.max_output_bytes, media: budget.max_media_bytes }
    }

    /// Whether a model can be given all of `output`.
    pub(crate) fn holds(self, output: &Output) -> bool {
        let text = output.content.iter().map(|content| match content {
            Content::Text { text, .. } => text.len() + 1,
            other => other.to_text().len() + 1,
        });
        text.sum::<usize>() <= self.text + 1
            && output.content.iter().filter_map(media_bytes).sum::<usize>() <= self.media
            && output.structured.as_ref().is_none_or(|data| is_within(data, self.text))
    }
}

/// Text and media to be read a page at a time. The pages' texts, joined, are the whole text.
pub(crate) struct Document<'a> {
    text: String,
    /// The part of the text that is one JSON value, if any.
    json: Option<Range<usize>>,
    /// What a path reads where the text has no JSON.
    structured: Option<&'a Value>,
    media: Vec<&'a Content>,
    is_selection: bool,
}

impl<'a> Document<'a> {
    pub(crate) fn of(output: &'a Output) -> Self {
        let (mut text, structured) = (output.whole_text(), output.structured.as_ref());
        let mut json = json::find(&text);
        // Most text mirrors the structured content. Text this much shorter only announces it.
        if let Some(data) = structured.filter(|it| !is_within(it, 2 * text.len() + NOTICE_BYTES)) {
            let start = text.len() + 1;
            text = format!("{text}\n{data}");
            json = Some(start..text.len());
        }
        let media = output.content.iter().filter(|it| media_bytes(it).is_some()).collect();
        Self { text, json, structured, media, is_selection: false }
    }

    /// What a JSONPath matches.
    pub(crate) fn select(&self, path: &str) -> Result<Self> {
        let text = match (self.json(), self.structured) {
            (Some(json), _) => path::select(json, path)?,
            (None, Some(data)) => path::select(&data.to_string(), path)?,
            (None, None) => return Err(invalid("this result is not JSON; read it by `page`")),
        };
        let json = Some(0..text.len());
        Ok(Self { text, json, structured: None, media: Vec::new(), is_selection: true })
    }

    /// The page with this number, from 1, and a notice of what is missing and how to read it.
    pub(crate) fn page(
        &self,
        number: usize,
        size: PageSize,
        handle: Option<&str>,
    ) -> Result<Output> {
        let room = size.text.saturating_sub(NOTICE_BYTES);
        let texts = breaks::pages(&self.text, self.json.clone().unwrap_or_default(), room);
        let (batches, too_large) = self.batches(size.media);
        let count = texts.len().max(batches.len()).max(1);
        let Some(at) = number.checked_sub(1).filter(|at| *at < count) else {
            return Err(invalid(&format!("`page` must be from 1 to {count}")));
        };

        let mut notes = vec![format!("Page {number} of {count}.")];
        let bytes: usize = texts.iter().skip(number).map(|text| text.len()).sum();
        let media: usize = batches.iter().skip(number).map(Vec::len).sum();
        let total = self.text.len();
        notes.extend((bytes > 0).then(|| format!("Cut here: {bytes} of {total} bytes remain.")));
        notes.extend((media > 0).then(|| format!("Media on later pages: {media}.")));
        notes.extend((too_large > 0).then(|| format!("Media too large to show: {too_large}.")));
        notes.extend(self.advice(number, count, handle));

        let is_all = self.is_selection && count == 1;
        let notice = (!is_all).then(|| Content::text(format!("[{}]", notes.join(" "))));
        let media = batches.get(at).into_iter().flatten().map(|content| (*content).clone());
        let text = texts.get(at).map(|text| Content::text(*text));
        Ok(Output::new(text.into_iter().chain(media).chain(notice)))
    }

    fn advice(&self, number: usize, count: usize, handle: Option<&str>) -> Vec<String> {
        let Some(handle) = handle else {
            let advice =
                "The call ran, but the rest could not be kept. If it only read, ask for less.";
            return vec![advice.to_owned()];
        };
        let mut advice = Vec::new();
        if number < count {
            let (next, path) =
                (number + 1, if self.is_selection { " and the same path" } else { "" });
            advice.push(format!(
                r#"For more, call read_result with {{"handle":"{handle}","page":{next}}}{path}."#
            ));
        }
        if number == 1 && !self.is_selection {
            let data = self.structured.filter(|_| self.json.is_none()).map(Value::to_string);
            advice.extend(self.json().or(data.as_deref()).map(|json| {
                let outline = json::outline(json);
                format!(
                    r#"To pick from the JSON, give it {{"handle":"{handle}","path":JSONPATH}}.{outline}"#
                )
            }));
        }
        advice
    }

    /// The media of each page, and how many pieces fit on none.
    fn batches(&self, room: usize) -> (Vec<Vec<&'a Content>>, usize) {
        let (mut batches, mut left, mut too_large) = (Vec::<Vec<_>>::new(), 0, 0);
        for content in &self.media {
            let bytes = media_bytes(content).unwrap_or_default();
            match batches.last_mut() {
                _ if bytes > room => too_large += 1,
                Some(batch) if bytes <= left => {
                    batch.push(*content);
                    left -= bytes;
                }
                _ => {
                    batches.push(vec![*content]);
                    left = room - bytes;
                }
            }
        }
        (batches, too_large)
    }

    fn json(&self) -> Option<&str> {
        self.text.get(self.json.clone()?)
    }
}

fn media_bytes(content: &Content) -> Option<usize> {
    match content {
        Content::Image { data, .. } | Content::Audio { data, .. } => Some(data.len()),
        Content::Resource { resource, .. } if resource.text.is_none() => {
            resource.blob.as_ref().map(String::len)
        }
        _ => None,
    }
}

/// Whether `value` takes at most `bytes` as JSON. It writes no more than that to find out.
fn is_within(value: &impl serde::Serialize, bytes: usize) -> bool {
    json_bytes(value, bytes).is_some()
}

/// How many bytes `value` takes as JSON, unless that is past `most`.
pub(crate) fn json_bytes(value: &impl serde::Serialize, most: usize) -> Option<usize> {
    struct Room(usize);
    impl io::Write for Room {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let mut room = Room(most);
    serde_json::to_writer(&mut room, value).ok().map(|()| most - room.0)
}
