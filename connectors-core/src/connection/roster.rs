//! The saved connections of one agent.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Access, Connection};
use crate::Caller;
use crate::store::key;

/// One record for the agent, so that order, slugs and overlaps are settled by a single write.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Lasts as long as the connection, and is never used again.
    pub(crate) id: String,
    pub(crate) slug: String,
    pub(crate) kind: String,
    pub(crate) label: Option<String>,
    pub(crate) creator: String,
    pub(crate) access: Access,
    /// The URL space that it takes, while it is enabled.
    pub(crate) claims: Option<Url>,
    /// Names the [`Body`]. Each edit writes a new one, so a body can be cached for good.
    pub(crate) revision: String,
    #[serde(default)]
    pub(crate) stage: Stage,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    #[default]
    Live,
    /// Disconnected, with records still to delete. It keeps its slug, so that the disconnect can be repeated.
    Ending,
    Ended,
}

/// A saved connection, without the credential of any account. Sealed, since settings can hold secrets.
#[derive(Serialize, Deserialize)]
pub(crate) struct Body {
    pub(crate) connection: Connection,
    /// Whether `auth: auto` is known to need an account.
    pub(crate) needs_account: bool,
    /// Who wrote each event handler.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) authors: BTreeMap<String, Caller>,
}

impl Roster {
    pub(crate) fn key(agent: &str) -> String {
        key(&["roster", agent])
    }

    pub(crate) fn get(&self, slug: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.slug == slug)
    }

    pub(crate) fn live(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_live())
    }
}

impl Entry {
    /// Names the agent, so that a body opens for no other.
    pub(crate) fn body_key(&self, agent: &str) -> String {
        key(&["connection", &self.id, agent, &self.revision])
    }

    pub(crate) fn is_live(&self) -> bool {
        self.stage == Stage::Live
    }

    /// Whether some user could use both connections.
    pub(crate) fn shares_a_user_with(&self, other: &Self) -> bool {
        self.is_open_to(&other.creator) || other.is_open_to(&self.creator)
    }

    pub(crate) fn is_open_to(&self, user: &str) -> bool {
        self.access != Access::Private || self.creator == user
    }
}
