//! Which connections a caller may use now, and with which account.

use std::sync::Arc;

use futures_util::future::join_all;
use moka::sync::Cache;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::configured::Credentials;
use super::{Configured, Hub};
use crate::accounts::{Holder, Wallet};
use crate::connection::{Body, Entry, Roster};
use crate::store::{Record, Version, decode, key};
use crate::{AccountInfo, Action, Caller, Error, ErrorKind, Result, nearest};

/// The argument by which a model picks one of several accounts.
pub(super) const ACCOUNT_ARGUMENT: &str = "_account";
/// The account of a session that has no credential.
pub(super) const NO_ACCOUNT: &str = "none";

/// Whether a connection can run for a caller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It can run.
    Ready,
    /// It has no account for this caller yet.
    SetupRequired,
    /// Its key or token is missing, or was rejected.
    NeedsAttention,
    /// It is gone for good.
    Disconnected,
}

impl Status {
    /// The action that clears it.
    pub fn remedy(self) -> Option<&'static str> {
        match self {
            Self::Ready => None,
            Self::SetupRequired => Some("connect an account"),
            Self::NeedsAttention => Some("connect the account again"),
            Self::Disconnected => Some("create a new connection"),
        }
    }

    pub(super) fn refusal(self) -> Error {
        let state = match self {
            Self::NeedsAttention => "its credential is missing or was rejected",
            Self::Disconnected => "it was disconnected",
            Self::Ready | Self::SetupRequired => "it is not set up",
        };
        let message = format!("{state}; a person has to {}", self.remedy().unwrap_or_default());
        Error::new(ErrorKind::Unauthorized, message).before_running()
    }
}

/// A connection, and the account with which one caller uses it.
#[derive(Clone)]
pub(super) struct Seat {
    pub(super) connection: Arc<Configured>,
    pub(super) account: String,
    /// Present if the account is in the store.
    pub(super) holder: Option<Holder>,
}

/// What the store says about a caller's agent, from one read.
#[derive(Default)]
pub(super) struct Books {
    pub(super) roster: Arc<Roster>,
    shared: Arc<Wallet>,
    personal: Arc<Wallet>,
}

impl Books {
    /// The accounts that could serve the caller. A personal one never stands in for a shared one, nor the reverse.
    pub(super) fn accounts<'a>(
        &'a self,
        connection: &'a Configured,
    ) -> impl Iterator<Item = &'a AccountInfo> {
        self.wallet(connection).backing(&connection.id, &connection.binding)
    }

    pub(super) fn wallet(&self, connection: &Configured) -> &Wallet {
        if connection.access.is_shared() { &self.shared } else { &self.personal }
    }

    pub(super) fn status(&self, connection: &Configured) -> Status {
        let Credentials::Accounts { are_required } = connection.credentials else {
            return Status::Ready;
        };
        match self.accounts(connection).map(|account| account.needs_attention).min() {
            Some(true) if self.accounts(connection).all(|it| it.is_unfinished) => {
                Status::SetupRequired
            }
            Some(true) => Status::NeedsAttention,
            None if are_required => Status::SetupRequired,
            Some(false) | None => Status::Ready,
        }
    }
}

/// Which of several accounts to use.
#[derive(Clone, Copy)]
pub(super) enum Choice<'a> {
    /// Any that works, since nothing will run with it.
    Any,
    /// The model's pick, which a call needs if there are several.
    Picked(Option<&'a str>),
}

/// Records as they were decoded, by version, and saved connections by tenant, agent and revision.
pub(super) struct Caches {
    rosters: Cache<Version, Arc<Roster>>,
    wallets: Cache<Version, Arc<Wallet>>,
    connections: Cache<String, Arc<Configured>>,
    pub(super) definitions: super::definitions::Written,
}

impl Caches {
    pub(super) fn new(connections: u64) -> Self {
        // A spec given as text makes one connection as large as many.
        let weight = |_: &_, it: &Arc<Configured>| {
            u32::try_from(super::pipeline::size(&it.settings) / 1024 + 1).unwrap_or(u32::MAX)
        };
        Self {
            rosters: Cache::new(connections),
            wallets: Cache::new(connections),
            connections: Cache::builder().max_capacity(connections).weigher(weight).build(),
            definitions: Default::default(),
        }
    }
}

fn decoded<T>(cache: &Cache<Version, Arc<T>>, record: Option<&Record>) -> Result<Arc<T>>
where
    T: DeserializeOwned + Default + Send + Sync + 'static,
{
    let Some(record) = record else { return Ok(Arc::default()) };
    let decode = || decode(&record.value).map(Arc::new);
    cache.try_get_with(record.version, decode).map_err(Arc::unwrap_or_clone)
}

impl Hub {
    pub(super) async fn books(&self, caller: &Caller) -> Result<Books> {
        let Caller { agent, user, .. } = caller;
        let keys = [
            Roster::key(agent),
            Holder::wallet_key(agent, None),
            Holder::wallet_key(agent, Some(user)),
        ];
        let records = self.shelf(caller).records(&keys.each_ref().map(String::as_str)).await?;
        let (Caches { rosters, wallets, .. }, at) =
            (&self.0.caches, |at| records.get(at).and_then(Option::as_ref));
        Ok(Books {
            roster: decoded(rosters, at(0))?,
            shared: decoded(wallets, at(1))?,
            personal: decoded(wallets, at(2))?,
        })
    }

    /// The saved connection that `entry` stands for.
    pub(super) async fn saved(&self, caller: &Caller, entry: &Entry) -> Result<Arc<Configured>> {
        let name = key(&[&caller.tenant, &caller.agent, &entry.revision]);
        if let Some(configured) = self.0.caches.connections.get(&name) {
            return Ok(configured);
        }
        let body = self.shelf(caller).get_sealed(&entry.body_key(&caller.agent)).await?;
        // An edit replaced it between our two reads, which a second try at the call gets past.
        let changed =
            || Error::new(ErrorKind::Conflict, "the connection has just changed").before_running();
        let (Body { connection, needs_account, .. }, _) = body.ok_or_else(changed)?;
        let configured = Arc::new(self.0.parts.tenants(entry, connection, needs_account)?);
        Ok(self.0.caches.connections.get_with(name, || configured))
    }

    /// The operator's connections for this agent, then its saved ones that are open to this user.
    pub(super) async fn all_connections(
        &self,
        books: &Books,
        caller: &Caller,
    ) -> Vec<Result<Arc<Configured>>> {
        let operators = self.0.connections.values().filter(|it| it.is_assigned_to(&caller.agent));
        let saved = books.roster.live().filter(|entry| entry.is_open_to(&caller.user));
        let saved = saved.map(|entry| async {
            let found = match self.operators(caller, &entry.slug) {
                Some(_) => {
                    Err(Error::config("the operator has since added a connection with this slug"))
                }
                None => self.saved(caller, entry).await,
            };
            found.map_err(|error| error.with_connection(&entry.slug))
        });
        operators.cloned().map(Ok).chain(join_all(saved).await).collect()
    }

    pub(super) fn operators(&self, caller: &Caller, slug: &str) -> Option<&Arc<Configured>> {
        self.0.connections.get(slug).filter(|it| it.is_assigned_to(&caller.agent))
    }

    /// The connection with this slug, even if it is disabled or not for the caller's tier.
    ///
    /// Another user's private connection looks like one that does not exist.
    pub(super) async fn find(
        &self,
        caller: &Caller,
        slug: &str,
    ) -> Result<(Arc<Configured>, Option<Books>)> {
        let operators = self.operators(caller, slug).cloned();
        if let Some(found) =
            operators.as_ref().filter(|it| matches!(it.credentials, Credentials::Given(_)))
        {
            return Ok((Arc::clone(found), None));
        }
        let books = self.books(caller).await?;
        let is_open = |entry: &&Entry| entry.is_live() && entry.is_open_to(&caller.user);
        let connection = match (operators, books.roster.get(slug).filter(is_open)) {
            (Some(found), _) => found,
            (None, Some(entry)) => Box::pin(self.saved(caller, entry)).await?,
            (None, None) => {
                let hint = self.slug_hint(&books, caller, slug);
                return Err(no_connection(slug).map_message(|text| format!("{text}{hint}")));
            }
        };
        Ok((connection, Some(books)))
    }

    /// Draws only on connections that the caller is sure to know of.
    fn slug_hint(&self, books: &Books, caller: &Caller, wrong: &str) -> String {
        let operators = self.0.connections.values().filter(|it| it.is_open_to(caller));
        let saved = books.roster.live().filter(|entry| {
            entry.is_open_to(&caller.user)
                && self.permit(caller, Action::Edit(entry.access)).is_ok()
        });
        nearest::hint(wrong, operators.map(|it| &*it.slug).chain(saved.map(|it| &*it.slug)))
    }

    /// May this caller use the connection now, and with which account?
    pub(super) async fn admit(
        &self,
        caller: &Caller,
        slug: &str,
        choice: Choice<'_>,
    ) -> Result<Seat> {
        match self.find(caller, slug).await? {
            (connection, books) if connection.serves(caller) => {
                let seat = self.seat(books.as_ref(), &connection, caller, choice).await;
                seat.map_err(|error| error.with_connection(slug))
            }
            _ => Err(no_connection(slug)),
        }
    }

    /// `books` are needed only where accounts are.
    pub(super) async fn seat(
        &self,
        books: Option<&Books>,
        connection: &Arc<Configured>,
        caller: &Caller,
        choice: Choice<'_>,
    ) -> Result<Seat> {
        connection.desk.iter().for_each(|desk| desk.serve(self));
        let seat =
            |account, holder| Ok(Seat { connection: Arc::clone(connection), account, holder });
        let books = match (&connection.credentials, books) {
            (Credentials::Given(strategy), _) => {
                let limits = &connection.connection.limits;
                return seat(
                    limits.wait_for("the auth strategy", strategy.account(caller)).await?,
                    None,
                );
            }
            (Credentials::Accounts { .. }, books) => {
                books.ok_or_else(|| Status::SetupRequired.refusal())?
            }
        };
        let accounts: Vec<_> = books.accounts(connection).collect();
        let account = match (choice, accounts.as_slice()) {
            (_, []) if books.status(connection) == Status::Ready => {
                return seat(NO_ACCOUNT.to_owned(), None);
            }
            (_, []) => return Err(Status::SetupRequired.refusal()),
            (Choice::Picked(None), [only]) => Some(only),
            (Choice::Picked(id), all) => all.iter().find(|account| Some(account.id.as_str()) == id),
            (Choice::Any, all) => all.iter().min_by_key(|account| account.needs_attention),
        };
        match account {
            Some(account) if account.is_unfinished => Err(Status::SetupRequired.refusal()),
            Some(account) if account.needs_attention => Err(Status::NeedsAttention.refusal()),
            Some(account) => seat(account.id.clone(), Some(connection.holder(caller))),
            None => {
                let ids: Vec<_> =
                    accounts.iter().map(|it| format!("{} ({})", it.id, it.label)).collect();
                let message = format!(
                    "invalid arguments: `{ACCOUNT_ARGUMENT}` must be one of {}",
                    ids.join(", ")
                );
                Err(Error::new(ErrorKind::InvalidArguments, message))
            }
        }
    }
}

pub(super) fn no_connection(slug: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no connection `{}`", nearest::short(slug)))
}
