//! A response, built as text and as data at once.
//!
//! Only the text can keep the order of the selection, since a `Value` may sort its keys. Parsing
//! the data from the text would copy every string again, and could change a double's last digit.

use connectors_core::Output;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::plan::{Selected, Selection};

/// JSON text that is being written. Each method gives what it wrote as data.
#[derive(Debug, Clone, Default)]
pub(crate) struct Writer(Vec<u8>);

/// One value in both forms.
#[derive(Debug, Clone, Default)]
pub(crate) struct Json {
    /// Empty for null.
    text: Writer,
    value: Value,
}

/// The items of an array.
#[derive(Debug, Clone, Default)]
pub(crate) struct List {
    /// Each item with the `[` or `,` before it.
    text: Writer,
    values: Vec<Value>,
    first_end: usize,
}

impl Writer {
    /// For what has no keys, or keys whose order means nothing.
    pub(crate) fn value(&mut self, value: impl Into<Value>) -> Value {
        let value = value.into();
        self.serialize(&value);
        value
    }

    /// For `text` that is `value` as JSON.
    pub(crate) fn verbatim(&mut self, text: &str, value: Value) -> Value {
        self.0.extend_from_slice(text.as_bytes());
        value
    }

    pub(crate) fn json(&mut self, Json { text, value }: Json) -> Value {
        self.0.extend_from_slice(if text.0.is_empty() { b"null" } else { &text.0 });
        value
    }

    pub(crate) fn array<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Value,
    ) -> Value {
        self.0.push(b'[');
        let each = items.into_iter().enumerate().map(|(at, item)| {
            self.0.extend((at > 0).then_some(b','));
            write(self, item)
        });
        let array = each.collect();
        self.0.push(b']');
        array
    }

    pub(crate) fn object<T>(
        &mut self,
        entries: impl IntoIterator<Item = (String, T)>,
        mut write: impl FnMut(&mut Self, T) -> Value,
    ) -> Value {
        let entries = entries.into_iter();
        let mut map = Map::with_capacity(entries.size_hint().0);
        self.0.push(b'{');
        for (key, item) in entries {
            self.0.extend((!map.is_empty()).then_some(b','));
            self.serialize(&key);
            self.0.push(b':');
            map.insert(key, write(self, item));
        }
        self.0.push(b'}');
        map.into()
    }

    /// An object with these fields. `write` is asked for each but `__typename`.
    pub(crate) fn selection<T>(
        &mut self,
        selection: &Selection<T>,
        mut write: impl FnMut(&mut Self, &T) -> Value,
    ) -> Value {
        let entries = selection.iter().map(|(key, selected)| (key.clone(), selected));
        self.object(entries, |out, selected| match selected {
            Selected::TypeName(name) => out.value(name.as_str()),
            Selected::Other(other) => write(out, other),
        })
    }

    fn serialize(&mut self, value: &impl Serialize) {
        // Neither a string nor a `Value` can fail to be written to memory.
        let _ = serde_json::to_writer(&mut self.0, value);
    }
}

impl Json {
    pub(crate) fn new(write: impl FnOnce(&mut Writer) -> Value) -> Self {
        let mut text = Writer::default();
        let value = write(&mut text);
        Self { text, value }
    }

    /// An object with these fields, and one of `values` for each but `__typename`.
    pub(crate) fn of<T>(selection: &Selection<T>, values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values.into_iter();
        Self::new(|out| {
            out.selection(selection, |out, _| out.json(values.next().unwrap_or_default()))
        })
    }
}

impl From<Json> for Output {
    fn from(Json { text, value }: Json) -> Self {
        Self::text(String::from_utf8(text.0).unwrap_or_default()).with_structured(value)
    }
}

impl List {
    pub(crate) fn push(&mut self, write: impl FnOnce(&mut Writer) -> Value) {
        self.text.0.push(if self.values.is_empty() { b'[' } else { b',' });
        self.values.push(write(&mut self.text));
        if self.values.len() == 1 {
            self.first_end = self.text.0.len();
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub(crate) fn into_array(mut self) -> Json {
        self.text.0.extend_from_slice(if self.values.is_empty() { b"[]" } else { b"]" });
        Json { text: self.text, value: self.values.into() }
    }

    /// Null, if there is no item.
    pub(crate) fn into_first(mut self) -> Json {
        let Some(value) = self.values.into_iter().next() else { return Json::default() };
        self.text.0.truncate(self.first_end);
        self.text.0.remove(0);
        Json { text: self.text, value }
    }
}
