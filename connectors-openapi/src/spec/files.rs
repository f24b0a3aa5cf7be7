//! All the documents of a spec, and the references between them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytes::Bytes;
use connectors_core::{Error, ErrorKind, Result};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::document::{Document, Part};
use super::quoted;

/// References that lead straight to another.
const MAX_HOPS: usize = 16;
const MAX_POINTER_SEGMENTS: usize = 64;

pub(super) struct Files {
    pub(super) main: Document,
    /// Each document that was referred to, or why it was not read.
    pub(super) others: BTreeMap<Url, Result<Document>>,
}

/// The first line of a snapshot. The JSON of each document follows, in this order.
#[derive(Serialize, Deserialize)]
struct Contents {
    main: (Url, usize),
    others: BTreeMap<Url, Result<usize>>,
}

impl Files {
    pub(super) fn new(main: Document) -> Self {
        Self { main, others: BTreeMap::new() }
    }

    pub(super) fn document(&self, url: &Url) -> Result<&Document> {
        match self.others.get(url) {
            _ if *url == self.main.url => Ok(&self.main),
            Some(document) => document.as_ref().map_err(Clone::clone),
            None => Err(self.not_read(url, Error::config("it is not one of the spec's files"))),
        }
    }

    /// A name that is the same wherever the spec's folder is, and shows no query.
    pub(super) fn name(&self, url: &Url) -> String {
        let name = self.main.url.make_relative(url).unwrap_or_else(|| url.to_string());
        name.split('?').next().unwrap_or_default().to_owned()
    }

    pub(super) fn not_read(&self, url: &Url, error: Error) -> Error {
        error.map_message(|why| format!("{} is not read: {why}", quoted(&self.name(url))))
    }

    /// The document and the decoded JSON pointer that a reference in `from` names.
    pub(super) fn locate<'a, 'r>(
        &'a self,
        from: &'a Document,
        reference: &'r str,
    ) -> Result<(&'a Document, Cow<'r, str>)> {
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let document = match file {
            "" => from,
            _ => self.document(&from.url.join(file).map_err(|_| dangling(reference))?)?,
        };
        Ok((document, percent_decode_str(pointer).decode_utf8_lossy()))
    }

    pub(super) fn target<'a>(&'a self, from: &'a Document, reference: &str) -> Result<Part<'a>> {
        let (document, pointer) = self.locate(from, reference)?;
        let mut keys = pointer.split('/');
        let is_pointer = keys.next() == Some("") && keys.clone().count() <= MAX_POINTER_SEGMENTS;
        let step = |part: Part<'a>, key: &str| match key.contains('~') {
            true => part.get(&key.replace("~1", "/").replace("~0", "~")),
            false => part.get(key),
        };
        let found = is_pointer.then(|| keys.try_fold(document.root(), step)).flatten();
        found.ok_or_else(|| dangling(reference))
    }

    /// `part`, then what its `$ref` leads to, and so on.
    pub(super) fn chain<'a>(&'a self, mut part: Part<'a>) -> Result<Vec<Part<'a>>> {
        let mut chain = vec![part];
        while let Some(reference) = part.text("$ref") {
            if chain.len() > MAX_HOPS {
                return Err(circular(&reference));
            }
            part = self.target(part.document, &reference)?;
            chain.push(part);
        }
        Ok(chain)
    }

    /// The end of the [`chain`](Self::chain).
    pub(super) fn follow<'a>(&'a self, part: Part<'a>) -> Result<Part<'a>> {
        Ok(self.chain(part)?.pop().unwrap_or(part))
    }

    /// `part` as a tree whose references all start from the main document.
    pub(super) fn value(&self, part: Part<'_>) -> Result<Value> {
        let mut value = part.to_value()?;
        if part.document.url != self.main.url {
            rebase(&mut value, &part.document.url);
        }
        Ok(value)
    }

    /// What a parameter, body or reply stands for. A description beside its `$ref` goes first.
    pub(super) fn resolve(&self, mut value: Value) -> Result<Value> {
        for hop in 0.. {
            let Some(reference) = value.get("$ref").and_then(Value::as_str) else { break };
            if hop == MAX_HOPS {
                return Err(circular(reference));
            }
            let mut target = self.value(self.target(&self.main, reference)?)?;
            if let (Some(target), Some(text)) = (target.as_object_mut(), value.get("description")) {
                target.insert("description".into(), text.clone());
            }
            value = target;
        }
        Ok(value)
    }

    /// Joins the documents into a snapshot, which then holds the only copy of each.
    pub(super) fn pack(&mut self) -> Bytes {
        let length = |it: &Result<Document>| Ok(it.as_ref().map_err(Clone::clone)?.json.len());
        let contents = Contents {
            main: (self.main.url.clone(), self.main.json.len()),
            others: self.others.iter().map(|(url, it)| (url.clone(), length(it))).collect(),
        };
        let head = serde_json::to_string(&contents).unwrap_or_default() + "\n";
        let documents: Vec<_> =
            std::iter::once(&mut self.main).chain(self.others.values_mut().flatten()).collect();
        let pieces = std::iter::once(head.as_bytes()).chain(documents.iter().map(|it| &*it.json));
        let snapshot = Bytes::from(pieces.collect::<Vec<_>>().concat());
        let mut rest = snapshot.slice(head.len()..);
        for document in documents {
            document.json = rest.split_to(document.json.len());
        }
        snapshot
    }

    pub(super) fn unpack(mut snapshot: Bytes) -> Result<Self> {
        let damaged = || Error::new(ErrorKind::Store, "the saved spec is damaged");
        let head = snapshot.split_to(memchr::memchr(b'\n', &snapshot).ok_or_else(damaged)? + 1);
        let Contents { main, others } = serde_json::from_slice(&head).map_err(|_| damaged())?;
        let mut next = |url, length| {
            let json = (length <= snapshot.len()).then(|| snapshot.split_to(length));
            json.and_then(|json| Document::of_json(url, json).ok()).ok_or_else(damaged)
        };
        let mut files = Self::new(next(main.0, main.1)?);
        for (url, length) in others {
            let document = match length {
                Ok(length) => Ok(next(url.clone(), length)?),
                Err(error) => Err(error),
            };
            files.others.insert(url, document);
        }
        Ok(files)
    }
}

fn rebase(value: &mut Value, base: &Url) {
    if let Some(Value::String(reference)) = value.get_mut("$ref")
        && let Ok(url) = base.join(reference)
    {
        *reference = url.into();
    }
    match value {
        Value::Object(map) => map.values_mut().for_each(|inner| rebase(inner, base)),
        Value::Array(items) => items.iter_mut().for_each(|inner| rebase(inner, base)),
        _ => {}
    }
}

fn dangling(reference: &str) -> Error {
    Error::config(format!("the reference {} leads nowhere", shown(reference)))
}

fn circular(reference: &str) -> Error {
    Error::config(format!("the reference {} leads in a circle", shown(reference)))
}

/// Without the folder, which a model has no need to know.
fn shown(reference: &str) -> String {
    let file = reference.split('#').next().unwrap_or_default();
    quoted(reference.get(file.rfind('/').map_or(0, |slash| slash + 1)..).unwrap_or_default())
}
