//! From an entry to an [`Endpoint`].

use connectors_core::{Error, ErrorKind, Result};
use indexmap::{IndexMap, IndexSet};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::document::Part;
use super::{Entry, Lenient as _, Scheme, Spec, Version, body, summary, swagger};
use crate::endpoint::{Body, Endpoint, Reply};

impl Spec {
    pub(crate) fn endpoint(&self, position: usize) -> Result<Endpoint> {
        let entry =
            self.entries().get(position).ok_or_else(|| Error::config("no such operation"))?;
        let (operation, scopes) = (entry.operation(&self.files), || entry.scopes(&self.files));
        let declared = self.declared_parameters(entry)?;
        let security = self.security(operation);
        Ok(Endpoint {
            method: entry.method.clone(),
            path: entry.path.clone(),
            summary: scopes().find_map(|scope| scope.text("summary")),
            description: scopes().find_map(|scope| scope.text("description")),
            deprecated: operation.read("deprecated").unwrap_or_default(),
            server: scopes().find_map(|scope| summary::servers(scope).into_iter().next()),
            parameters: self.parameters(&entry.path, &declared, &security)?,
            body: self.request_body(operation, &declared)?,
            // A call works without its reply's schema, so only a forbidden reference counts there.
            reply: match self.reply(operation) {
                Err(error) if error.kind() == ErrorKind::Blocked => return Err(error),
                reply => reply.unwrap_or_default(),
            },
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

    fn reply(&self, operation: Part<'_>) -> Result<Option<Reply>> {
        let Some(replies) = operation.get("responses") else { return Ok(None) };
        let Value::Object(replies) = self.files.value(replies)? else { return Ok(None) };
        let mut replies: Vec<_> = replies.into_iter().collect();
        // Beside a success, `default` describes the errors.
        let has_success = replies.iter().any(|(status, _)| status.starts_with('2'));
        replies.retain(|(status, _)| status.starts_with(if has_success { "2" } else { "default" }));
        replies.sort_by(|a, b| a.0.cmp(&b.0));
        for (_, reply) in replies {
            let mut reply = self.files.resolve(reply)?;
            if self.version == Version::Swagger {
                swagger::add_content(&mut reply, &self.media_types(operation, "produces"));
            }
            if let Some((media_type, media)) = body::choose(&reply) {
                let media = self.files.resolve(media.clone())?;
                let schema = media.get("schema").map(|it| self.normalise(it)).transpose()?;
                return Ok(Some(Reply { media_type: media_type.to_owned(), schema }));
            }
        }
        Ok(None)
    }

    fn media_types(&self, operation: Part<'_>, key: &str) -> Vec<String> {
        operation.read(key).or_else(|| self.files.main.root().read(key)).unwrap_or_default()
    }

    fn security(&self, operation: Part<'_>) -> Vec<Scheme> {
        type Requirements = Vec<IndexMap<String, IgnoredAny>>;
        let stated = |scope: Part<'_>| scope.read::<Requirements>("security");
        let Some(stated) = stated(operation).or_else(|| stated(self.files.main.root())) else {
            return self.schemes.values().cloned().collect();
        };
        let names: IndexSet<_> = stated.iter().flat_map(IndexMap::keys).collect();
        names.into_iter().filter_map(|name| self.schemes.get(name).cloned()).collect()
    }
}
