//! What a dashboard shows one person.

use serde::Serialize;

use super::Connections;
use crate::connection::Entry;
use crate::hub::Configured;
use crate::hub::admission::{Books, no_connection};
use crate::{Access, AccountInfo, Action, Caller, Connection, Result, Status};

/// One connection, as one person may see it. It holds no secret.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// What its tools start with.
    pub slug: String,
    /// Its kind, such as `mcp`.
    pub kind: String,
    /// What its kind calls its source, such as a preset's name.
    pub source_name: Option<String>,
    /// Its display name.
    pub label: String,
    /// What it is for.
    pub purpose: Option<String>,
    /// Who uses it, and with whose account.
    pub access: Access,
    /// Whether it is offered at all.
    pub enabled: bool,
    /// Whether it can run for this person.
    pub status: Status,
    /// The action that clears the status.
    pub remedy: Option<&'static str>,
    /// Whether this person is invited to connect an account, and has not.
    pub is_suggested: bool,
    /// The accounts that serve this person.
    pub accounts: Vec<AccountInfo>,
    /// Its settings and policy with secrets masked, if it was saved and this person may edit it.
    pub connection: Option<Connection>,
    /// Why it cannot be loaded, if it cannot.
    pub problem: Option<String>,
}

impl Connections<'_> {
    /// The connections that `person` may see: the operator's, then the saved ones, in order.
    pub async fn list(&self, person: &Caller) -> Result<Vec<Listed>> {
        let books = self.hub.books(person).await?;
        let mut listed = Vec::new();
        for found in self.hub.all_connections(&books, person).await {
            listed.extend(match found {
                Ok(connection) => self.describe(&books, &connection, person),
                Err(error) => {
                    let entry = error.connection().and_then(|slug| books.roster.get(slug));
                    let listed =
                        entry.and_then(|it| self.outline(it, person, Status::NeedsAttention));
                    let problem = Some(error.message().to_owned());
                    let remedy = Some("have the operator fix the problem, or disconnect it");
                    listed.map(|it| Listed { problem, remedy, ..it })
                }
            });
        }
        let ended = books.roster.entries.iter().filter(|entry| !entry.is_live());
        listed.extend(ended.filter_map(|entry| self.outline(entry, person, Status::Disconnected)));
        Ok(listed)
    }

    /// One row of [`list`](Self::list).
    pub async fn get(&self, person: &Caller, slug: &str) -> Result<Listed> {
        let listed = self.list(person).await?;
        listed.into_iter().find(|it| it.slug == slug).ok_or_else(|| no_connection(slug))
    }

    fn may_edit(&self, person: &Caller, access: Access) -> bool {
        self.hub.0.lifecycle.permits(person, Action::Edit(access))
    }

    fn describe(&self, books: &Books, connection: &Configured, person: &Caller) -> Option<Listed> {
        let Configured { slug, access, entry, connection: data, .. } = connection;
        let may_edit = self.may_edit(person, *access);
        let is_own = entry.as_ref().is_some_and(|entry| entry.creator == person.user);
        let is_shown =
            may_edit || is_own || (connection.serves(person) && *access != Access::SharedHidden);
        let status = books.status(connection);
        is_shown.then(|| Listed {
            slug: slug.to_string(),
            kind: connection.factory.kind().to_owned(),
            source_name: connection.factory.source_name(&connection.settings),
            label: data.label.clone().unwrap_or_else(|| slug.to_string()),
            purpose: data.purpose.clone(),
            access: *access,
            enabled: data.enabled,
            status,
            remedy: status.remedy(),
            is_suggested: status == Status::SetupRequired
                && access.is_per_user()
                && connection.serves(person),
            accounts: books.accounts(connection).cloned().collect(),
            connection: (may_edit && entry.is_some()).then(|| data.masked()),
            problem: None,
        })
    }

    /// What the roster alone says, for those who could act on it.
    fn outline(&self, entry: &Entry, person: &Caller, status: Status) -> Option<Listed> {
        let is_shown = entry.creator == person.user
            || (entry.is_open_to(&person.user) && self.may_edit(person, entry.access));
        is_shown.then(|| Listed {
            slug: entry.slug.clone(),
            kind: entry.kind.clone(),
            source_name: None,
            label: entry.label.clone().unwrap_or_else(|| entry.slug.clone()),
            purpose: None,
            access: entry.access,
            enabled: false,
            status,
            remedy: status.remedy(),
            is_suggested: false,
            accounts: Vec::new(),
            connection: None,
            problem: None,
        })
    }
}
