//! Creating and changing a saved connection.

use std::sync::Arc;

use serde_json::{Value, json};

use super::accounts::check_length;
use super::patch::{check_secrets_stay, patched};
use super::{Connections, Listed, NewAccount};
use crate::accounts::Holder;
use crate::auth::Auth;
use crate::connection::{Body, Entry, Roster, Stage, slug};
use crate::digest::random_id;
use crate::hub::admission::{Choice, NO_ACCOUNT, Seat, no_connection};
use crate::hub::configured::{Configured, Credentials};
use crate::store::key;
use crate::{Access, AccountInfo, Action, Caller, Connection, Error, ErrorKind, Result};

/// Every call reads the roster, so it has to stay small. Disconnected entries make room.
pub(super) const MAX_CONNECTIONS: usize = 200;

/// A connection on its way into the store.
pub(super) struct Draft<'a> {
    pub(super) connection: Connection,
    /// What it replaces, and the patch that made the difference.
    pub(super) previous: Option<(&'a Configured, &'a Value)>,
    /// Whether it is saved without being tried, to get its account later.
    pub(super) is_deferred: bool,
    /// Its first account, if that is not in its auth.
    pub(super) account: Option<NewAccount>,
    /// Its slug, if that is not to be made from its label.
    pub(super) slug: Option<&'a str>,
}

impl Draft<'_> {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection, previous: None, is_deferred: false, account: None, slug: None }
    }
}

pub(super) fn access_of(connection: &Connection) -> Result<Access> {
    connection.access.ok_or_else(|| {
        Error::config(
            "access: choose private, shared_hidden, shared_locked, per_user or per_user_required",
        )
    })
}

impl Connections<'_> {
    /// Connects, records the tools, and saves the connection. If the source does not answer, nothing is saved.
    ///
    /// Its [`access`](Connection::access) has to be set, and its slug is made from its label. A
    /// credential in its auth becomes its first account. A source that asks for a sign-in is saved
    /// as [`SetupRequired`](crate::Status::SetupRequired).
    pub async fn create(
        &self,
        person: &Caller,
        connection: impl Into<Connection>,
    ) -> Result<Listed> {
        self.save(person, Draft::new(connection.into())).await
    }

    /// [`create`](Self::create) with a first account. Gives the slug and that account.
    pub(super) async fn create_with(
        &self,
        person: &Caller,
        connection: Connection,
        account: NewAccount,
    ) -> Result<(String, AccountInfo)> {
        let draft = Draft { account: Some(account), ..Draft::new(connection) };
        let Listed { slug, mut accounts, .. } = self.save(person, draft).await?;
        let account = accounts.pop().ok_or_else(|| no_connection(&slug))?;
        Ok((slug, account))
    }

    /// Saves a connection before its credential, as [`SetupRequired`](crate::Status::SetupRequired). Nothing is sent.
    pub async fn create_for_setup(
        &self,
        person: &Caller,
        connection: impl Into<Connection>,
    ) -> Result<Listed> {
        let connection = connection.into();
        let auth = &connection.auth;
        if !(*auth == Auth::Auto
            || auth.needs_sign_in()
            || (auth.is_static() && !auth.has_secret()))
        {
            return Err(Error::config("auth: there is no credential to wait for; use `create`"));
        }
        self.save(person, Draft { is_deferred: true, ..Draft::new(connection) }).await
    }

    /// Applies a JSON merge patch (RFC 7396) to a saved connection. A masked value keeps what is stored.
    ///
    /// Changed settings are tried first. A move to another origin detaches every account, and
    /// needs each secret in the settings to be given again.
    pub async fn patch(&self, person: &Caller, slug: &str, patch: &Value) -> Result<Listed> {
        let (previous, _) = self.hub.find(person, slug).await?;
        if previous.entry.is_none() {
            return Err(Error::new(
                ErrorKind::Denied,
                "only the operator can change this connection",
            )
            .with_connection(slug));
        }
        self.hub.permit(person, Action::Edit(previous.access))?;
        let connection =
            patched(&previous.connection, patch).map_err(|error| error.with_connection(slug))?;
        let previous = Some((&*previous, patch));
        self.save(person, Draft { previous, ..Draft::new(connection) }).await
    }

    /// Turns a saved connection on or off, from the next call on any replica.
    pub async fn enable(&self, person: &Caller, slug: &str, enabled: bool) -> Result<Listed> {
        self.patch(person, slug, &json!({ "enabled": enabled })).await
    }

    pub(super) async fn save(&self, person: &Caller, draft: Draft<'_>) -> Result<Listed> {
        let Draft { mut connection, previous, is_deferred, account, slug } = draft;
        let (hub, (previous, patch)) = (self.hub, previous.unzip());
        // It goes into the roster.
        check_length("label", connection.label.as_deref())?;
        let access = access_of(&connection)?;
        if previous.is_none_or(|previous| previous.access != access) {
            hub.permit(person, Action::Create(access))?;
        }
        // The method stays with the connection, and the credential goes to an account.
        let in_auth =
            connection.auth.has_secret().then(|| NewAccount::new(connection.auth.clone()));
        let given = account.or(in_auth);
        connection.auth = connection.auth.without_credential();
        if given.is_some() {
            hub.permit(person, Action::Account(access))?;
        }

        let books = hub.books(person).await?;
        let mut entry = self.entry(person, &books.roster, &connection, access, previous)?;
        entry.slug = slug.map_or(entry.slug, str::to_owned);
        let needed = previous.is_some_and(|it| {
            matches!(it.credentials, Credentials::Accounts { are_required: true })
        });
        let mut needs_account = is_deferred
            || given.is_some()
            || (needed && previous.is_some_and(|it| it.connection.auth == connection.auth));
        let configured =
            Arc::new(hub.0.parts.tenants(&entry, connection.clone(), needs_account)?);
        if let Some((previous, patch)) = previous.zip(patch) {
            check_secrets_stay(previous, &configured, patch)?;
        }
        entry.claims = configured.claims().cloned();
        self.place(person, &mut Roster::clone(&books.roster), &entry, &configured, previous)?;
        let shown = configured.connection.masked();
        let hook = hub.0.lifecycle.before_save(person, &entry.slug, &shown);
        configured.connection.limits.wait_for("the host's hook", hook).await?;

        let mut account = None;
        let commit = async {
            let is_untried =
                !is_deferred && previous.is_none_or(|it| it.recipe != configured.recipe);
            if let Some(given) = &given {
                account = Some(self.try_account(person, &books, &configured, given).await?);
            } else if is_untried {
                let anonymous = Seat {
                    connection: Arc::clone(&configured),
                    account: NO_ACCOUNT.to_owned(),
                    holder: None,
                };
                let seat = hub
                    .seat(Some(&books), &configured, person, Choice::Any)
                    .await
                    .unwrap_or(anonymous);
                match self.probe(person, &seat, None).await {
                    // That is an answer too: the source is there, and wants an account.
                    Err(error)
                        if matches!(
                            error.kind(),
                            ErrorKind::Unauthorized | ErrorKind::SignInRequired
                        ) && seat.holder.is_none()
                            && matches!(configured.credentials, Credentials::Accounts { .. }) =>
                    {
                        needs_account = true;
                    }
                    other => other?,
                }
            }
            let authors = hub.authors_after(person, previous, &connection).await?;
            let (shelf, body) = (hub.shelf(person), Body { connection, needs_account, authors });
            shelf
                .put_sealed(&entry.body_key(&person.agent), Value::Null, &body, None, None)
                .await?;
            let place =
                |roster: &mut Roster| self.place(person, roster, &entry, &configured, previous);
            shelf.try_edit(&Roster::key(&person.agent), place).await?;
            Ok(())
        };
        if let Err(error) = commit.await {
            if let Some((_, held)) = &account {
                self.discard(person, &configured, held).await;
            }
            return Err(self.abandon(person, &entry, previous.is_none(), error).await);
        }
        if let Some((info, held)) = account {
            let others = self.also_backed(person, &books, &configured, &info.id).await?;
            self.keep_account(person, &configured, &others, &info, &held).await?;
        }
        if let Some(previous) = previous {
            self.retire(person, previous, &configured).await?;
        }
        self.get(person, &entry.slug).await
    }

    pub(super) fn entry(
        &self,
        person: &Caller,
        roster: &Roster,
        connection: &Connection,
        access: Access,
        previous: Option<&Configured>,
    ) -> Result<Entry> {
        let (label, revision) = (connection.label.clone(), random_id()?);
        let kind = connection.kind().unwrap_or_default().to_owned();
        if let Some(entry) = previous.and_then(|previous| previous.entry.clone()) {
            if entry.kind != kind {
                return Err(Error::config("a connection keeps its kind; create another"));
            }
            // Otherwise it would become private to whoever first made it.
            let creator =
                if access == Access::Private { person.user.clone() } else { entry.creator };
            return Ok(Entry { label, access, revision, creator, ..entry });
        }
        let is_taken = |slug: &str| {
            self.hub.operators(person, slug).is_some()
                || roster.get(slug).is_some_and(|it| it.stage != Stage::Ended)
        };
        let name = label.clone().or_else(|| self.hub.0.parts.source_name(connection));
        Ok(Entry {
            // No slug starts with a digit, so no id is the operator's.
            id: format!("0{}", random_id()?),
            slug: slug::from_label(name.as_deref().unwrap_or(&kind), is_taken),
            kind,
            label,
            creator: person.user.clone(),
            access,
            claims: None,
            revision,
            stage: Stage::Live,
        })
    }

    /// Writes `entry` into the roster, unless it clashes with what is there.
    fn place(
        &self,
        person: &Caller,
        roster: &mut Roster,
        entry: &Entry,
        configured: &Configured,
        previous: Option<&Configured>,
    ) -> Result<()> {
        let expected = previous.and_then(|previous| previous.entry.as_ref());
        if roster.get(&entry.slug).filter(|it| it.stage != Stage::Ended) != expected {
            return Err(Error::new(
                ErrorKind::Conflict,
                "somebody changed the connections meanwhile; try again",
            ));
        }
        let operators =
            self.hub.0.connections.values().filter(|it| it.is_assigned_to(&person.agent));
        let saved = roster
            .live()
            .filter(|it| it.id != entry.id && it.shares_a_user_with(entry))
            .map(|it| (it.slug.as_str(), it.claims.as_ref()));
        let mut others = operators.map(|it| (&*it.slug, it.claims())).chain(saved);
        others.try_for_each(|(slug, claims)| configured.check_apart_from(slug, claims))?;
        drop(others);
        if let Some(slot) = roster.entries.iter_mut().find(|it| it.id == entry.id) {
            *slot = entry.clone();
            return Ok(());
        }
        roster.entries.retain(|it| it.slug != entry.slug);
        if roster.entries.len() >= MAX_CONNECTIONS {
            let ended =
                roster.entries.iter().position(|it| it.stage == Stage::Ended).ok_or_else(|| {
                    Error::new(
                        ErrorKind::LimitExceeded,
                        format!("an agent has at most {MAX_CONNECTIONS} saved connections"),
                    )
                })?;
            roster.entries.remove(ended);
        }
        roster.entries.push(entry.clone());
        Ok(())
    }

    /// Takes back what a failed save wrote, and gives its error back.
    async fn abandon(&self, person: &Caller, entry: &Entry, is_new: bool, error: Error) -> Error {
        let shelf = self.hub.shelf(person);
        // After a failure of the store, the roster may have been written all the same.
        let cleaned = match (error.kind(), is_new) {
            (ErrorKind::Store, _) => Ok(()),
            (_, true) => self.forget(person, &entry.id).await,
            (_, false) => shelf.remove(&entry.body_key(&person.agent)).await,
        };
        if let Err(error) = cleaned {
            tracing::warn!(%error, "records of a connection that was not saved are left in the store");
        }
        error.with_connection(&entry.slug)
    }

    /// Ends what only the previous revision needed.
    async fn retire(
        &self,
        person: &Caller,
        previous: &Configured,
        next: &Configured,
    ) -> Result<()> {
        let entry = previous.entry.as_ref().ok_or_else(|| no_connection(&previous.slug))?;
        let shelf = self.hub.shelf(person);
        shelf.remove(&entry.body_key(&person.agent)).await?;
        let takes_none = matches!(next.credentials, Credentials::Given(_));
        if takes_none || (&previous.binding, previous.access) != (&next.binding, next.access) {
            let is_useless = |holder: &Holder, binding: &str| {
                takes_none
                    || binding != next.binding
                    || (next.access == Access::Private && *holder != next.holder(person))
            };
            self.release_everywhere(person, &next.id, is_useless).await?;
        }
        if previous.source != next.source {
            shelf.remove_all(&key(&["accepted", &previous.id, &previous.source, ""])).await?;
        }
        Ok(())
    }
}
