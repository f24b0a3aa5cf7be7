//! A change that waits for a person.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::secrets::not_secret;
use super::{Change, ChangeOutcome, Connections, Difference, merged, refuse_outside};
use crate::auth::Secret;
use crate::connection::Entry;
use crate::digest::random_id;
use crate::store::{Version, epoch_ms, key};
use crate::{Access, Caller, Digest, Error, ErrorKind, Listed, Result};

const LIFETIME: Duration = Duration::from_secs(24 * 3600);
const MAX_WAITING: usize = 50;
/// A token starts with a hash of its agent and user, so that their links can be counted.
const OWNER_CHARS: usize = 16;

/// What a proposed change does to its connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeAction {
    /// Saves a new one.
    Add,
    /// Changes it.
    Edit,
    /// Disconnects it for good, with the accounts that back nothing else.
    Remove,
}

/// What the host's page shows of a change that a program has asked for. It holds no secret.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProposedChange {
    /// Whose key asked, for which agent.
    pub requester: Caller,
    /// The connection's slug.
    pub connection: String,
    /// What it does.
    pub action: ChangeAction,
    /// Every value that it sets or removes.
    pub differences: Vec<Difference>,
    /// The places in which an edit could loosen policy, besides those that hold a new secret.
    pub loosens: Vec<String>,
    /// The places for which the person has to enter a secret, such as `/auth/bearer`.
    pub secrets: Vec<String>,
    /// When it stops working. In JSON, milliseconds since 1970.
    #[serde(with = "epoch_ms")]
    pub expires_at: SystemTime,
}

/// A link as it is stored: sealed, under a hash of its token.
#[derive(Serialize, Deserialize)]
pub(super) struct Link {
    pub(super) change: Change,
    /// The access that the connection would have.
    access: Option<Access>,
    pub(super) shown: ProposedChange,
}

impl Link {
    pub(super) fn new(
        requester: &Caller,
        change: Change,
        action: ChangeAction,
        access: Option<Access>,
    ) -> Self {
        let shown = ProposedChange {
            requester: requester.clone(),
            connection: change.slug.clone(),
            action,
            differences: Vec::new(),
            loosens: Vec::new(),
            secrets: Vec::new(),
            expires_at: epoch_ms::now() + LIFETIME,
        };
        Self { change, access, shown }
    }
}

impl Connections<'_> {
    /// The change that a link stands for, if `person` could make it. They may name any agent.
    pub async fn proposed_change(&self, person: &Caller, token: &str) -> Result<ProposedChange> {
        let (link, _) = self.load_change(person, token).await?;
        self.check_change(person, &link).await.map(|()| link.shown)
    }

    /// Makes that change, once, with a value for each of its [`secrets`](ProposedChange::secrets).
    ///
    /// `person` has the link's agent, and their role as it is now. It gives the connection, unless
    /// that was removed. If the source refuses, the link can be tried again.
    pub async fn confirm_change(
        &self,
        person: &Caller,
        token: &str,
        secrets: &BTreeMap<String, Secret>,
    ) -> Result<Option<Listed>> {
        let (link, version) = self.load_change(person, token).await?;
        if person.agent != link.shown.requester.agent {
            return Err(Error::new(ErrorKind::Denied, "this link was made for another agent"));
        }
        self.check_change(person, &link).await?;
        let change = self.completed(person, &link, secrets).await?;
        self.take_change(person, token, version).await?;
        let applied = self.apply(person, &change).await;
        // After a failure of the store, the link may have done its work all the same.
        if applied.as_ref().is_err_and(|error| error.kind() != ErrorKind::Store) {
            self.put_change(token, &link).await?;
        }
        applied
    }

    /// Ends a link without making its change.
    pub async fn decline_change(&self, person: &Caller, token: &str) -> Result<()> {
        let (link, version) = self.load_change(person, token).await?;
        if person.user != link.shown.requester.user {
            self.check_change(person, &link).await?;
        }
        self.take_change(person, token, version).await
    }

    pub(super) async fn issue_change(&self, link: Link) -> Result<ChangeOutcome> {
        let requester = &link.shown.requester;
        let owner = Digest::of(&json!([requester.agent, requester.user]));
        let owner = format!("{owner:.OWNER_CHARS$}");
        let prefix = key(&["change", &owner, ""]);
        let waiting = self.hub.shelf(requester).pages(&prefix).next().await?.unwrap_or_default();
        if waiting.len() >= MAX_WAITING {
            let message = format!("{MAX_WAITING} changes already wait for a person to decide them");
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let token = format!("{owner}{}", random_id()?);
        self.put_change(&token, &link).await?;
        Ok(ChangeOutcome::NeedsPerson(token, Box::new(link.shown)))
    }

    /// The connection that a change was judged against. Refuses if that has been edited, made or ended since.
    pub(super) async fn unchanged(
        &self,
        person: &Caller,
        change: &Change,
    ) -> Result<Option<Entry>> {
        let entry = self.current(person, &change.slug).await?;
        let is_ending = entry.as_ref().is_some_and(|it| !it.is_live()) && !change.patch.is_null();
        if is_ending || entry.as_ref().map(|it| &it.revision) != change.revision.as_ref() {
            let message = "the connection has changed since this was asked for; ask again";
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        Ok(entry)
    }

    async fn check_change(&self, person: &Caller, link: &Link) -> Result<()> {
        refuse_outside(person)?;
        let requester = &link.shown.requester;
        // It would otherwise become private to whoever confirms it.
        if link.access == Some(Access::Private) && person.user != requester.user {
            return Err(no_link());
        }
        let mut person = person.clone();
        if person.agent != requester.agent {
            person.agent.clone_from(&requester.agent);
            person.may_edit_agent = person.user == requester.user && requester.may_edit_agent;
        }
        let entry = self.unchanged(&person, &link.change).await?;
        self.permit_change(&person, entry.as_ref(), link.access)
    }

    /// The link's change, with the person's secrets in it.
    async fn completed(
        &self,
        person: &Caller,
        link: &Link,
        secrets: &BTreeMap<String, Secret>,
    ) -> Result<Change> {
        let Change { slug, patch, revision } = &link.change;
        let (mut patch, places) = (patch.clone(), &link.shown.secrets);
        for place in places {
            let is_given =
                |it: &&Secret| !it.expose().is_empty() || place == "/auth/basic/password";
            let (secret, value) =
                (secrets.get(place).filter(is_given).zip(patch.pointer_mut(place)))
                    .ok_or_else(|| Error::config(format!("{place}: enter this secret")))?;
            *value = secret.expose().into();
        }
        if !places.is_empty() {
            let previous = match self.unchanged(person, &link.change).await? {
                Some(entry) => Some(self.hub.saved(person, &entry).await?),
                None => None,
            };
            let after = merged(previous.as_ref().map(|it| &it.connection), &patch)?;
            let next = self.try_out(person, slug, previous.as_deref(), &after, &patch)?;
            // The program chose the places, and would read back whatever is not masked.
            let shown = json!(next.map(|it| it.connection));
            let is_masked =
                |place: &str| shown.pointer(place).is_some_and(|it| it == Secret::REDACTED);
            if let Some(place) = places.iter().find(|place| !is_masked(place)) {
                return Err(not_secret(place));
            }
        }
        Ok(Change { slug: slug.clone(), patch, revision: revision.clone() })
    }

    async fn load_change(&self, person: &Caller, token: &str) -> Result<(Link, Version)> {
        let found = self.hub.shelf(person).get_sealed::<Link>(&change_key(token)).await?;
        found.filter(|(link, _)| SystemTime::now() < link.shown.expires_at).ok_or_else(no_link)
    }

    async fn take_change(&self, person: &Caller, token: &str, version: Version) -> Result<()> {
        let is_ours = self.hub.shelf(person).delete(&change_key(token), version).await?;
        is_ours.then_some(()).ok_or_else(no_link)
    }

    async fn put_change(&self, token: &str, link: &Link) -> Result<()> {
        let ProposedChange { requester, expires_at, .. } = &link.shown;
        let (shelf, key) = (self.hub.shelf(requester), change_key(token));
        shelf.put_sealed(&key, Value::Null, link, None, Some(*expires_at)).await.map(drop)
    }
}

fn change_key(token: &str) -> String {
    let owner = token.get(..OWNER_CHARS).unwrap_or_default();
    key(&["change", owner, &Digest::of_bytes(token.as_bytes()).to_string()])
}

fn no_link() -> Error {
    let message = "this link has been used, has expired or is somebody else's; ask for another";
    Error::new(ErrorKind::NotFound, message)
}
