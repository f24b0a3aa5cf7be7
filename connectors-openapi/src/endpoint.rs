//! One operation of a spec, in the one form that every version is brought to.
//!
//! Its schemas are JSON Schema 2020-12. Their references are all `#/$defs/NAME`, where `NAME` is
//! safe in a pointer and is what [`Spec::schema`](crate::spec::Spec::schema) takes.

use std::collections::BTreeMap;

use http::Method;
use serde_json::Value;

#[derive(Debug, Clone)]
pub(crate) struct Endpoint {
    pub(crate) method: Method,
    /// The key in `paths`, as written. It may hold a `?query` or a `#fragment`.
    pub(crate) path: String,
    /// The operation's or the path's own first server, which goes before the spec's.
    pub(crate) server: Option<Server>,
    /// Without those that a credential or the transport fills in. Every `{name}` in the path has one.
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Option<Body>,
    /// The media type of the first successful reply that has content.
    pub(crate) accept: Option<String>,
    /// The schemes that the operation takes, in the spec's order.
    pub(crate) security: Vec<crate::Scheme>,
}

/// A place where the API is served.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Server {
    /// Its URL, which may be relative and may hold `{variables}`.
    pub url: String,
    /// What it is for.
    pub description: Option<String>,
    /// The default of each variable.
    pub variables: BTreeMap<String, String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) location: Location,
    pub(crate) required: bool,
    pub(crate) encoding: Encoding,
    /// Whether a path value may hold slashes.
    pub(crate) multi_segment: bool,
    /// With the parameter's description in it.
    pub(crate) schema: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    Path,
    Query,
    /// The whole query string, as 3.2 allows. Its value stands under its name in `query`.
    QueryString,
    Header,
    Cookie,
}

impl Location {
    /// The argument that holds parameters of this location.
    pub(crate) fn group(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query | Self::QueryString => "query",
            Self::Header => "headers",
            Self::Cookie => "cookies",
        }
    }
}

/// How a value is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Encoding {
    Styled {
        style: Style,
        explode: bool,
        allow_reserved: bool,
    },
    /// As a document of this media type.
    Content(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    Cookie,
    SpaceDelimited,
    PipeDelimited,
    /// Swagger's `tsv`.
    TabDelimited,
    DeepObject,
}

#[derive(Debug, Clone)]
pub(crate) struct Body {
    pub(crate) required: bool,
    /// Chosen once, for both the schema and the sending. Never a wildcard.
    pub(crate) media_type: String,
    pub(crate) format: BodyFormat,
    /// What the model gives: for bytes and files, a string with `contentEncoding: base64`.
    pub(crate) schema: Value,
    /// The fields of a form that the spec says more about.
    pub(crate) fields: BTreeMap<String, FormField>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyFormat {
    Json,
    Form,
    Multipart,
    /// A string, sent as it is: plain text, XML, CSV.
    Text,
    /// Base64, sent decoded.
    Bytes,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct FormField {
    pub(crate) encoding: Option<Encoding>,
    /// Whether its value, or each of its items, is base64 to be sent decoded.
    pub(crate) is_file: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Reply {
    pub(crate) media_type: String,
    pub(crate) schema: Option<Value>,
}
