//! What a call gives back.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Suspension};

/// The result of a call. Its JSON form is an MCP tool result.
///
/// Its fields are always whole. Give a model [`for_model`](Self::for_model) or
/// [`to_text`](Self::to_text), which keep to the [`Budget`](crate::Budget).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Output {
    /// Text and media, in order.
    pub content: Vec<Content>,
    /// The same result as data, where the source gives it.
    #[serde(rename = "structuredContent", skip_serializing_if = "Option::is_none")]
    pub structured: Option<Value>,
    /// Whether the model should read this as a failure.
    pub is_error: bool,
    /// Serialized, so that a result that was stored or queued still keeps to the budget.
    #[serde(rename = "cutForModel", skip_serializing_if = "Option::is_none")]
    pub(crate) cut: Option<Box<Cut>>,
    /// Only between a connector and the hub.
    #[serde(skip)]
    pub(crate) suspension: Option<Box<Suspension>>,
}

/// What a model gets of a result that is past the budget.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Cut {
    /// Absent if the result could not be kept.
    pub(crate) handle: Option<String>,
    pub(crate) result: Output,
    pub(crate) has_output_schema: bool,
}

impl Output {
    /// A result with this content.
    pub fn new(content: impl IntoIterator<Item = Content>) -> Self {
        Self { content: content.into_iter().collect(), ..Self::default() }
    }

    /// A result of plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new([Content::text(text)])
    }

    /// A result of data, which is also given as text for models that take nothing else.
    pub fn json(value: Value) -> Self {
        Self::text(value.to_string()).with_structured(value)
    }

    /// The tool ran and said no.
    pub fn failed(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::text(text) }
    }

    /// Adds the result as data.
    #[must_use]
    pub fn with_structured(mut self, value: Value) -> Self {
        self.structured = Some(value);
        self
    }

    /// What a model gets: this, or past the budget its start and a notice of what is missing.
    pub fn for_model(&self) -> &Self {
        self.cut.as_ref().map_or(self, |cut| &cut.result)
    }

    /// [`for_model`](Self::for_model), to pass on over MCP.
    ///
    /// A tool with an output schema keeps its structured content whole, since clients validate it.
    #[must_use]
    pub fn for_client(mut self) -> Self {
        match self.cut.take() {
            Some(cut) if cut.has_output_schema => {
                Self { structured: self.structured, ..cut.result }
            }
            Some(cut) => cut.result,
            None => self,
        }
    }

    /// Whether a model gets less than the whole.
    pub fn is_cut(&self) -> bool {
        self.cut.is_some()
    }

    /// What `read_result` and [`Hub::result`](crate::Hub::result) take, if it was cut and kept.
    pub fn handle(&self) -> Option<&str> {
        self.cut.as_ref()?.handle.as_deref()
    }

    /// The same result with no budget, so that [`to_text`](Self::to_text) gives all of it.
    #[must_use]
    pub fn into_whole(self) -> Self {
        Self { cut: None, ..self }
    }

    /// What a model gets, as text, with a short stand-in for each piece of media.
    pub fn to_text(&self) -> String {
        self.for_model().whole_text()
    }

    pub(crate) fn whole_text(&self) -> String {
        let mut lines: Vec<String> = self.content.iter().map(Content::to_text).collect();
        if !self.content.iter().any(|content| matches!(content, Content::Text { .. })) {
            lines.extend(self.structured.as_ref().map(Value::to_string));
        }
        lines.join("\n")
    }
}

impl From<Error> for Output {
    fn from(error: Error) -> Self {
        Self::failed(error.to_string())
    }
}

/// One piece of a result. `extra` keeps what else the source sent with it, such as annotations.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants describe their fields")]
pub enum Content {
    /// Text.
    #[non_exhaustive]
    Text {
        text: String,
        #[serde(flatten)]
        extra: Map<String, Value>,
    },
    /// An image, with `data` in base64.
    #[non_exhaustive]
    Image {
        data: String,
        mime_type: String,
        #[serde(flatten)]
        extra: Map<String, Value>,
    },
    /// Sound, with `data` in base64.
    #[non_exhaustive]
    Audio {
        data: String,
        mime_type: String,
        #[serde(flatten)]
        extra: Map<String, Value>,
    },
    /// A file or other resource, with its contents.
    #[non_exhaustive]
    Resource {
        resource: Resource,
        #[serde(flatten)]
        extra: Map<String, Value>,
    },
    /// The address of a resource. Nothing fetches it.
    #[non_exhaustive]
    ResourceLink {
        uri: String,
        name: String,
        #[serde(flatten)]
        extra: Map<String, Value>,
    },
    /// A kind of content that this build does not know, as it was sent.
    #[serde(untagged)]
    Other(Value),
}

/// The contents of a resource: text, or bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Resource {
    /// Where it is from.
    pub uri: String,
    /// Its media type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// Its text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its bytes, in base64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blob: Option<String>,
    /// What else the source sent with it.
    #[serde(flatten)]
    pub extra: Map<String, Value>,
}

impl Content {
    /// Text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text { text: text.into(), extra: Map::new() }
    }

    /// Bytes from `uri`: an image, sound or a resource, as the media type says.
    pub fn bytes(uri: impl Into<String>, mime_type: impl Into<String>, bytes: &[u8]) -> Self {
        let (data, mime_type, extra) = (BASE64.encode(bytes), mime_type.into(), Map::new());
        if mime_type.starts_with("image/") {
            Self::Image { data, mime_type, extra }
        } else if mime_type.starts_with("audio/") {
            Self::Audio { data, mime_type, extra }
        } else {
            let resource = Resource {
                uri: uri.into(),
                mime_type: Some(mime_type),
                text: None,
                blob: Some(data),
                extra: Map::new(),
            };
            Self::Resource { resource, extra }
        }
    }

    pub(crate) fn to_text(&self) -> String {
        match self {
            Self::Text { text, .. } => text.clone(),
            Self::Image { mime_type, .. } => format!("[image: {mime_type}]"),
            Self::Audio { mime_type, .. } => format!("[audio: {mime_type}]"),
            Self::Resource { resource, .. } => {
                resource.text.clone().unwrap_or_else(|| format!("[resource: {}]", resource.uri))
            }
            Self::ResourceLink { uri, name, .. } => format!("[link: {name} {uri}]"),
            Self::Other(value) => value.to_string(),
        }
    }
}
