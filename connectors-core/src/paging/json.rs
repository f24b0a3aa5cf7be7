//! JSON read as slices of its text, so that numbers and key order stay as they were sent.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

const OUTLINE_LEVELS: usize = 5;
const OUTLINE_BYTES: usize = 300;

/// The members of an object or the items of an array, each as JSON.
pub(super) enum Children<'a> {
    Members(IndexMap<String, &'a RawValue>),
    Items(Vec<&'a RawValue>),
}

impl<'a> Children<'a> {
    pub(super) fn of(json: &'a str) -> Option<Self> {
        match json.bytes().next()? {
            b'{' => serde_json::from_str(json).ok().map(Self::Members),
            b'[' => serde_json::from_str(json).ok().map(Self::Items),
            _ => None,
        }
    }

    pub(super) fn values(&self) -> Vec<&'a str> {
        match self {
            Self::Members(members) => members.values().map(|&it| it.get()).collect(),
            Self::Items(items) => items.iter().map(|&it| it.get()).collect(),
        }
    }
}

/// The object or array that `text` is, or that is most of it and follows some lines of heading.
pub(super) fn find(text: &str) -> Option<Range<usize>> {
    let text = text.trim_end();
    let first = text.len() - text.trim_start().len();
    let last = text.rfind('\n').map(|at| at + 1).filter(|start| *start < text.len() / 2);
    let is_json = |start: &usize| {
        let json = text.get(*start..).filter(|json| json.starts_with(['{', '[']));
        json.is_some_and(|json| serde_json::from_str::<&RawValue>(json).is_ok())
    };
    [first].into_iter().chain(last).find(is_json).map(|start| start..text.len())
}

/// A few sentences on where the bulk of `json` is, by which a model can write a path.
pub(super) fn outline(mut json: &str) -> String {
    let (mut path, mut outline) = ("$".to_owned(), String::new());
    for _ in 0..OUTLINE_LEVELS {
        let (sentence, largest) = match Children::of(json) {
            None => break,
            Some(Children::Items(items)) => (format!(" {path} has {} items.", items.len()), None),
            Some(Children::Members(members)) => {
                let keys: Vec<_> = members.keys().take(8).map(|key| step(key)).collect();
                let more = if members.len() > keys.len() { " …" } else { "" };
                let sentence = format!(" {path} has {}{more}.", keys.join(" "));
                (sentence, members.into_iter().max_by_key(|(_, value)| value.get().len()))
            }
        };
        if outline.len() + sentence.len() <= OUTLINE_BYTES {
            outline += &sentence;
        }
        let Some((key, value)) = largest else { break };
        path += &step(&key);
        json = value.get();
    }
    outline
}

/// A key as a step of a path.
fn step(key: &str) -> String {
    match !key.is_empty() && key.chars().all(super::path::is_name) {
        true => format!(".{key}"),
        false => format!("[{}]", Value::from(key)),
    }
}
