//! One operation as a view shows it.

use connectors_core::{Definition, Operation, Result, View};
use serde_json::{Map, Value};

use super::detail::{ALL, Detail};
use super::scope::{Role, Scope};
use super::text;
use super::types::Rendered;
use crate::api::Api;
use crate::endpoint::Reply;
use crate::spec::{About, Entry};

/// From most to least. What is required keeps its type until nothing optional is left.
pub(super) const ARGUMENTS: [Detail; 10] = [
    Detail::compact(6, 5, 30),
    Detail::compact(6, 3, 12),
    Detail::compact(5, 2, 12),
    Detail::compact(4, 2, 4),
    Detail::compact(4, 2, 8).optional_names(64),
    Detail::compact(4, 2, 8).optional_names(16),
    Detail::compact(3, 2, 8).optional_names(4),
    Detail::compact(2, 2, 4).optional_names(0),
    Detail { listed: (ALL, 0), ..Detail::compact(2, 2, 4).names(0) },
    Detail::compact(2, 2, 2).names(8),
];

/// From most to least, down to the bare name.
pub(super) const REPLY: [Detail; 6] = [
    Detail::compact(2, 2, 6),
    Detail::compact(1, 1, 4),
    Detail::compact(1, 1, 3).names(24),
    Detail::compact(1, 1, 3).names(10),
    Detail::compact(1, 1, 2).names(3),
    Detail::compact(0, 0, 3),
];

/// The first line of a hit, and its structured form.
pub(super) fn heading(
    view: &View,
    operation: &Operation,
    entry: &Entry,
) -> (String, Map<String, Value>) {
    let (id, method, risk) =
        (operation.id(), entry.method.as_str(), view.risk(operation).to_string());
    let route = format!("{method} {}", entry.path);
    let line =
        if id == route { format!("{route} ({risk})") } else { format!("{id}: {route} ({risk})") };
    let fields = [("operation", id), ("method", method), ("path", &entry.path), ("risk", &risk)];
    let fields = fields.into_iter().map(|(name, value)| (name.to_owned(), value.into()));
    (text::line(&line, usize::MAX), fields.collect())
}

pub(super) struct Signature<'a> {
    api: &'a Api,
    pub(super) about: About,
    pub(super) reply: Option<Reply>,
    pub(super) definition: Definition,
    /// The names of fixed arguments, which the definition lacks and the spec's own types do not.
    fixed: Vec<String>,
}

impl<'a> Signature<'a> {
    pub(super) fn new(
        api: &'a Api,
        view: &View,
        operation: &Operation,
        position: usize,
    ) -> Result<Self> {
        let definition = view.definition(operation)?;
        let (about, reply) = (api.spec.about(position), api.spec.reply(position));
        Ok(Self { api, about, reply, definition, fixed: view.fixed_arguments().collect() })
    }

    /// The scope of the definition's schemas.
    pub(super) fn inputs(&self, role: Role) -> Scope<'_> {
        Scope {
            own: self.definition.input_schema.get("$defs"),
            ..Scope::new(&self.api.spec, &[], role)
        }
    }

    /// The scope of the spec's schemas.
    pub(super) fn outputs(&self, role: Role) -> Scope<'_> {
        Scope::new(&self.api.spec, &self.fixed, role)
    }

    /// The description, as far as `limit`. The definition's, since a hook may have changed it.
    pub(super) fn description(&self, limit: usize) -> String {
        let Definition { title, description, .. } = &self.definition;
        let description = description.as_deref().or(title.as_deref()).unwrap_or_default();
        // The first paragraph is often a summary, with no full stop.
        text::prose(&description.replacen("\n\n", " — ", 1), limit)
    }

    pub(super) fn arguments(&self, details: &[Detail], room: usize) -> Rendered {
        let fitted = self.inputs(Role::Arguments).fit(&self.definition.input_schema, details, room);
        fitted.unwrap_or_else(|| plain("{…}".to_owned()))
    }

    pub(super) fn reply(&self, details: &[Detail], room: usize) -> Option<Rendered> {
        let (scope, reply) = (self.outputs(Role::Reply), self.reply.as_ref());
        let fitted = match &self.definition.output_schema {
            Some(schema) => Scope { own: schema.get("$defs"), ..scope }.fit(schema, details, room),
            None => match &reply?.schema {
                Some(schema) => scope.fit(schema, details, room),
                None => Some(plain(text::line(&reply?.media_type, 40))),
            },
        };
        Some(fitted.unwrap_or_else(|| plain("…".to_owned())))
    }
}

fn plain(text: String) -> Rendered {
    Rendered { text, mentions: Vec::new() }
}
