//! What an operation answers with. A call needs only its media type, so its schema is read apart.

use connectors_core::{Error, ErrorKind, Result};

use super::document::Part;
use super::{Spec, Version, body, swagger};
use crate::endpoint::Reply;

impl Spec {
    /// The first successful reply that has content, unless it is broken.
    pub(crate) fn reply(&self, position: usize) -> Option<Reply> {
        self.read_reply(self.entries().get(position)?.operation(&self.files)).ok()?
    }

    /// The media type to ask for. A call works without its reply's schema, so only a forbidden
    /// reference there is an error.
    pub(super) fn accept(&self, operation: Part<'_>) -> Result<Option<String>> {
        let is_forbidden = |error: &Error| error.kind() == ErrorKind::Blocked;
        if self.files.others.values().any(|file| file.as_ref().is_err_and(is_forbidden))
            && let Some(error) = self.read_reply(operation).err().filter(is_forbidden)
        {
            return Err(error);
        }
        Ok(self.find_reply(operation).ok().flatten().map(|(media_type, _)| media_type))
    }

    fn read_reply(&self, operation: Part<'_>) -> Result<Option<Reply>> {
        let Some((media_type, holder)) = self.find_reply(operation)? else { return Ok(None) };
        let schema = self.files.follow(holder)?.get("schema");
        let schema = schema.map(|it| self.normalise(&self.files.value(it)?)).transpose()?;
        Ok(Some(Reply { media_type, schema }))
    }

    /// Its media type, and the part that holds its schema.
    fn find_reply<'a>(&'a self, operation: Part<'a>) -> Result<Option<(String, Part<'a>)>> {
        let Some(replies) = operation.get("responses") else { return Ok(None) };
        let mut replies = Vec::from_iter(self.files.follow(replies)?.members());
        // Beside a success, `default` describes the errors.
        let has_success = replies.iter().any(|(status, _)| status.starts_with('2'));
        replies.retain(|(status, _)| status.starts_with(if has_success { "2" } else { "default" }));
        replies.sort_by_key(|(status, _)| *status);
        for (_, reply) in replies {
            let reply = self.files.follow(reply)?;
            if self.version == Version::Swagger && reply.get("schema").is_some() {
                let offered = self.media_types(operation, "produces");
                return Ok(Some((swagger::best(&offered).to_owned(), reply)));
            }
            let content = reply.get("content").filter(|it| it.is_object());
            let offered = content.into_iter().flat_map(Part::members);
            if let Some((best, media)) = offered.min_by_key(|(it, _)| (body::rank(it), *it)) {
                return Ok(Some((best.to_owned(), media)));
            }
        }
        Ok(None)
    }
}
