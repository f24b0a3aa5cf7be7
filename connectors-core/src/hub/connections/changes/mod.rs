//! Changes that a program asks for. Whatever could loosen policy, or needs a secret, waits for a person.

mod compare;
mod link;
mod review;
mod secrets;

use std::collections::BTreeMap;

use schemars::SchemaGenerator;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use compare::Difference;
pub use link::{ChangeAction, ProposedChange};

use self::review::Review;
use super::Connections;
use super::patch::patched;
use super::save::{Draft, MAX_CONNECTIONS};
use crate::hub::pipeline::size;
use crate::policy::is_deeper_than;
use crate::{Caller, Connection, Error, ErrorKind, Limits, Listed, Result, Status, parse_settings};

/// Stands in a patch for a secret that a person is to enter.
const ASK: &str = "[ask]";
const MAX_PATCH_BYTES: usize = 4 << 20;

/// How far the host trusts the key with which a program asks for changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// It may tighten. A person confirms anything else, and enters every secret.
    #[default]
    Limited,
    /// It may give secrets and loosen policy, as far as its caller may.
    Full,
}

/// What became of one connection's part of a patch.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum ChangeOutcome {
    /// It was already so.
    Unchanged,
    /// It is saved, and has this status.
    Saved(Status),
    /// It is disconnected.
    Removed,
    /// Nothing has changed yet. A person can confirm it with this token.
    NeedsPerson(String, Box<ProposedChange>),
    /// It was not saved, for instance because the source did not answer.
    Failed(Error),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    connections: BTreeMap<String, Value>,
}

/// A patch of one connection, for the state in which that was judged.
#[derive(Serialize, Deserialize)]
struct Change {
    slug: String,
    /// Null removes the connection.
    patch: Value,
    /// Absent for a new connection.
    revision: Option<String>,
}

impl Connections<'_> {
    /// The JSON Schema of `{"connections": {SLUG: CONNECTION}}`, for the kinds that tenants can save.
    pub fn schema(&self) -> Value {
        let mut generator = SchemaGenerator::default();
        let mut connection = Connection::schema(&self.hub.0.parts.factories, &mut generator);
        if let Some(Value::Object(properties)) = connection.get_mut("properties") {
            properties.remove("agents");
        }
        connection.insert("required".into(), json!(["access"]));
        json!({
            "$schema": generator.settings().meta_schema,
            "type": "object",
            "properties": {"connections": {"type": "object", "additionalProperties": connection}},
            "additionalProperties": false,
            "$defs": generator.take_definitions(true),
        })
    }

    /// Applies a merge patch (RFC 7396) of that document for a program, and says by slug how it went.
    ///
    /// If any part is invalid or not permitted, nothing is changed. After that, each connection is
    /// saved or waits by itself. The text `[ask]` stands for a secret that a person is to enter.
    pub async fn configure(
        &self,
        requester: &Caller,
        patch: &Value,
        trust: Trust,
    ) -> Result<BTreeMap<String, ChangeOutcome>> {
        refuse_outside(requester)?;
        let depth = Limits::default().max_depth;
        if !patch.is_object() || is_deeper_than(patch, depth) || size(patch) > MAX_PATCH_BYTES {
            return Err(Error::config(format!(
                "a patch is a JSON object of at most {depth} levels and {} MiB",
                MAX_PATCH_BYTES >> 20
            )));
        }
        let Document { connections } = parse_settings(patch)?;
        if connections.len() > MAX_CONNECTIONS {
            return Err(Error::config(format!(
                "a patch names at most {MAX_CONNECTIONS} connections"
            )));
        }
        let mut reviews = Vec::new();
        for (slug, patch) in connections {
            crate::connection::slug::validate(&slug)?;
            let review = self.review(requester, &slug, patch, trust).await;
            reviews.push((review.map_err(|error| error.with_connection(&slug))?, slug));
        }
        // Removals go first, since a successor may want the same URLs.
        reviews.sort_by_key(|(it, _)| !matches!(it, Review::Ready(it) if it.patch.is_null()));
        let mut outcomes = BTreeMap::new();
        for (review, slug) in reviews {
            let outcome = match review {
                Review::Unchanged => Ok(ChangeOutcome::Unchanged),
                Review::Ready(change) => self.apply(requester, &change).await.map(|saved| {
                    saved.map_or(ChangeOutcome::Removed, |it| ChangeOutcome::Saved(it.status))
                }),
                Review::Held(link) => self.issue_change(*link).await,
            };
            outcomes.insert(slug, outcome.unwrap_or_else(ChangeOutcome::Failed));
        }
        Ok(outcomes)
    }

    /// Gives the connection as it then is, unless it was removed.
    async fn apply(&self, person: &Caller, change: &Change) -> Result<Option<Listed>> {
        let Change { slug, patch, .. } = change;
        let entry = self.unchanged(person, change).await?;
        if patch.is_null() {
            return self.disconnect(person, slug).await.map(|_| None);
        }
        let previous = match &entry {
            Some(entry) => Some(self.hub.saved(person, entry).await?),
            None => None,
        };
        let connection = merged(previous.as_ref().map(|it| &it.connection), patch)?;
        // The save fails if `previous` is no longer current, so what was judged is what is replaced.
        let previous = previous.as_deref().map(|it| (it, patch));
        let draft = Draft { previous, slug: Some(slug), ..Draft::new(connection) };
        Box::pin(self.save(person, draft)).await.map(Some)
    }
}

fn merged(previous: Option<&Connection>, patch: &Value) -> Result<Connection> {
    let Some(previous) = previous else {
        let mut whole = json!({});
        json_patch::merge(&mut whole, patch);
        return parse_settings(&whole);
    };
    patched(previous, patch)
}

fn refuse_outside(caller: &Caller) -> Result<()> {
    let message = "a job that was started from outside may not change configuration";
    (!caller.is_from_outside).then_some(()).ok_or_else(|| Error::new(ErrorKind::Denied, message))
}
