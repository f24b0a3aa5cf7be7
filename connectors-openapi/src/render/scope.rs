//! What surrounds a schema: the types that it may name, and what must not show.

use serde_json::Value;

use crate::spec::Spec;

/// What a schema describes, which decides the fate of `readOnly` and `writeOnly` properties.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Arguments,
    Reply,
    /// A named type, which may serve as either.
    Named,
}

/// What code needs beyond the notation that a model reads.
#[derive(Clone, Copy)]
pub(super) struct Code<'a> {
    /// A named type's identifier. The flag says that no object or array stands around it.
    pub(super) identifier: &'a dyn Fn(&str, bool) -> Option<String>,
    /// Whether a `Blob` will do for base64.
    pub(super) takes_blobs: bool,
}

/// Where named types come from, and what is kept out of sight.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub(super) spec: &'a Spec,
    /// A definition's own types, which go before the spec's.
    pub(super) own: Option<&'a Value>,
    /// The properties to leave out.
    pub(super) hidden: &'a [String],
    pub(super) role: Role,
    pub(super) code: Option<Code<'a>>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(spec: &'a Spec, hidden: &'a [String], role: Role) -> Self {
        Self { spec, own: None, hidden, role, code: None }
    }

    /// Calls `with` on the named type, if there is one.
    pub(super) fn resolve<T>(self, name: &str, with: impl FnOnce(&Value) -> T) -> Option<T> {
        // A definition has `{}` for the types that are too far off to be checked.
        let is_written = |schema: &&Value| schema.as_object().is_none_or(|it| !it.is_empty());
        match self.own.and_then(|own| own.get(name)).filter(is_written) {
            Some(schema) => Some(with(schema)),
            None => self.spec.schema(name).map(|schema| with(&schema)),
        }
    }
}

/// The name of the type that a schema refers to.
pub(super) fn referred(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")
}

/// The schemas in the list under `keyword`.
pub(super) fn listed<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Pins find their argument in any case, so hiding does too.
pub(super) fn is_hidden(hidden: &[String], name: &str) -> bool {
    hidden.iter().any(|it| it.eq_ignore_ascii_case(name))
}
