//! From an entry to an [`Endpoint`].

use connectors_core::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::document::Part;
use super::{Entry, Lenient as _, Scheme, Spec, summary, swagger};
use crate::endpoint::{Body, Endpoint};

type Requirements = Vec<IndexMap<String, Value>>;

/// What an operation says of itself.
#[derive(Default)]
pub(crate) struct About {
    pub(crate) summary: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) deprecated: bool,
}

impl Spec {
    pub(crate) fn about(&self, position: usize) -> About {
        let Some(entry) = self.entries().get(position) else { return About::default() };
        let text = |key| entry.scopes(&self.files).find_map(|scope| scope.text(key));
        About {
            summary: text("summary"),
            description: text("description"),
            deprecated: entry.operation(&self.files).read("deprecated").unwrap_or_default(),
        }
    }

    pub(crate) fn endpoint(&self, position: usize) -> Result<Endpoint> {
        let entry =
            self.entries().get(position).ok_or_else(|| Error::config("no such operation"))?;
        let (operation, scopes) = (entry.operation(&self.files), || entry.scopes(&self.files));
        let declared = self.declared_parameters(entry)?;
        let security = self.security(operation);
        Ok(Endpoint {
            method: entry.method.clone(),
            path: entry.path.clone(),
            server: scopes().find_map(|scope| summary::servers(scope).into_iter().next()),
            parameters: self.parameters(&entry.path, &declared, &security)?,
            body: self.request_body(operation, &declared)?,
            accept: self.accept(operation)?,
            security,
        })
    }

    /// The operation's own, then those of its path that it does not replace.
    fn declared_parameters(&self, entry: &Entry) -> Result<Vec<Value>> {
        let mut declared = IndexMap::new();
        for list in entry.scopes(&self.files).filter_map(|scope| scope.get("parameters")) {
            let Value::Array(list) = self.files.resolve(self.files.value(list)?)? else { continue };
            for parameter in list {
                let parameter = self.files.resolve(parameter)?;
                let (Some(place), Some(name)) = (parameter.text("in"), parameter.text("name"))
                else {
                    continue;
                };
                let name = if place == "header" { name.to_ascii_lowercase() } else { name.into() };
                declared.entry((place.to_owned(), name)).or_insert(parameter);
            }
        }
        Ok(declared.into_values().collect())
    }

    fn request_body(&self, operation: Part<'_>, parameters: &[Value]) -> Result<Option<Body>> {
        let body = match operation.get("requestBody") {
            Some(body) => Some(self.files.resolve(self.files.value(body)?)?),
            // Specs that were converted by hand keep `in: body` under any version.
            None => swagger::request_body(parameters, &self.media_types(operation, "consumes")),
        };
        body.map_or(Ok(None), |body| self.body(&body))
    }

    pub(super) fn media_types(&self, operation: Part<'_>, key: &str) -> Vec<String> {
        operation.read(key).or_else(|| self.files.main.root().read(key)).unwrap_or_default()
    }

    /// The scopes of every way in which an operation can be authorized.
    pub(crate) fn oauth_scopes(&self, entry: &Entry) -> Vec<String> {
        let stated = self.requirements(entry.operation(&self.files)).unwrap_or_default();
        let lists = stated.iter().flat_map(IndexMap::values).filter_map(Value::as_array);
        lists.flatten().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    /// Each way to authorize an operation, as scopes by scheme. Without its own, it has the spec's.
    fn requirements(&self, operation: Part<'_>) -> Option<Requirements> {
        let stated = |scope: Part<'_>| {
            scope.read::<Requirements>("security").filter(|all| all.iter().any(|it| !it.is_empty()))
        };
        stated(operation).or_else(|| stated(self.files.main.root()))
    }

    /// An operation that asks for no credential still gets it, and in a place that the API knows.
    fn security(&self, operation: Part<'_>) -> Vec<Scheme> {
        let Some(stated) = self.requirements(operation) else {
            return self.schemes.values().cloned().collect();
        };
        let names: IndexSet<_> = stated.iter().flat_map(IndexMap::keys).collect();
        names.into_iter().filter_map(|name| self.schemes.get(name).cloned()).collect()
    }
}
