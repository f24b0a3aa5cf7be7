//! Connecting, sharing and removing accounts.

use std::sync::Arc;

use super::Connections;
use crate::accounts::{Held, Vault, Wallet};
use crate::auth::{Auth, Credential};
use crate::digest::random;
use crate::hub::admission::{Books, Seat, no_connection};
use crate::hub::configured::{Configured, Credentials};
use crate::hub::inventories::head_key;
use crate::{AccountInfo, Action, Caller, Error, ErrorKind, KeptGrant, Result, nearest};

const MAX_ACCOUNTS: usize = 20;
const MAX_TEXT_CHARS: usize = 200;

/// A key or token to connect.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NewAccount {
    /// The credential.
    pub auth: Auth,
    /// A name for people. Connecting under a label that the connection has already replaces that credential.
    pub label: Option<String>,
    /// When to use it, for a model that has several to pick from.
    pub purpose: Option<String>,
}

impl NewAccount {
    /// An account with this credential. Without a label, it replaces the connection's only account, if it has one.
    pub fn new(auth: Auth) -> Self {
        Self { auth, label: None, purpose: None }
    }

    /// Sets the label.
    #[must_use]
    pub fn with_label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Sets the purpose.
    #[must_use]
    pub fn with_purpose(mut self, purpose: impl Into<String>) -> Self {
        self.purpose = Some(purpose.into());
        self
    }
}

impl Connections<'_> {
    /// Tries a credential, and keeps it as an account: `person`'s own or the shared one, as the connection's access says.
    pub async fn connect(
        &self,
        person: &Caller,
        slug: &str,
        account: NewAccount,
    ) -> Result<AccountInfo> {
        let (connection, books) = self.with_accounts(person, slug).await?;
        let connect = async {
            let (info, held) = self.try_account(person, &books, &connection, &account).await?;
            let others = self.also_backed(person, &books, &connection, &info.id).await?;
            self.keep_account(person, &connection, &others, &info, &held).await.map(|()| info)
        };
        connect.await.map_err(|error| error.with_connection(slug))
    }

    /// Lets an account that backs another connection of this agent back this one too.
    ///
    /// It has to be for the same origins, since a stored secret never goes anywhere new.
    pub async fn attach(&self, person: &Caller, slug: &str, account: &str) -> Result<AccountInfo> {
        let (connection, books) = self.with_accounts(person, slug).await?;
        let found = books.wallet(&connection).accounts.iter().find(|slot| slot.info.id == account);
        let info = &found.ok_or_else(|| no_account(account))?.info;
        if connection.inspection.origins.is_empty() {
            return Err(Error::config(
                "this connection names no origin, so it needs an account of its own",
            ));
        }
        let opened = self.vault(person, &connection, account).read().await?;
        match opened.ok_or_else(|| no_account(account))?.held {
            held if matches!(held, Held::Brokered(_)) != connection.broker.is_some() => {
                return Err(Error::config("this account is of another kind of connection"));
            }
            Held::Brokered(_) => {}
            Held::Static(auth) => drop(connection.fit(&auth)?),
            Held::Tokens(tokens) => {
                let engine = self.hub.0.sessions.engine(&person.tenant, Some(&connection));
                engine.check_borrowed(&tokens)?;
            }
        }
        self.enter(person, &connection, info).await.map(|()| info.clone())
    }

    /// Takes an account off a connection. Once it backs none, it is revoked where that is possible, and deleted.
    ///
    /// Gives what a broker reports of grants that the provider may keep.
    pub async fn detach(
        &self,
        person: &Caller,
        slug: &str,
        account: &str,
    ) -> Result<Vec<KeptGrant>> {
        let (connection, books) = self.with_accounts(person, slug).await?;
        if books.wallet(&connection).accounts.iter().all(|slot| slot.info.id != account) {
            return Err(no_account(account));
        }
        let holder = connection.holder(person);
        let kept = self.release(person, &holder, &connection.id, |id, _| id == account).await?;
        self.hub.shelf(person).remove_all(&head_key(&connection, account)).await.map(|()| kept)
    }

    /// A connection whose accounts `person` may change.
    pub(in crate::hub) async fn with_accounts(
        &self,
        person: &Caller,
        slug: &str,
    ) -> Result<(Arc<Configured>, Books)> {
        let (connection, books) = self.hub.find(person, slug).await?;
        if !connection.is_open_to(person)
            && self.hub.permit(person, Action::Edit(connection.access)).is_err()
        {
            return Err(no_connection(slug));
        }
        self.hub.permit(person, Action::Account(connection.access))?;
        match (&connection.credentials, books) {
            (Credentials::Accounts { .. }, Some(books)) => Ok((connection, books)),
            _ => Err(Error::config("this connection takes no account").with_connection(slug)),
        }
    }

    /// Lists the source with a new credential, and gives the account that it would be.
    pub(super) async fn try_account(
        &self,
        person: &Caller,
        books: &Books,
        connection: &Arc<Configured>,
        account: &NewAccount,
    ) -> Result<(AccountInfo, Held)> {
        let auth = connection.fit(&account.auth)?;
        let credential = Some(auth.credential()?).filter(|it| !it.is_empty());
        let credential = credential.ok_or_else(|| Error::config("auth: give a key or a token"))?;
        let info =
            account_for(books, connection, account.label.as_deref(), account.purpose.as_deref())?;
        // The key would reach every origin of that sign-in, and its tokens would never be revoked.
        let replaced = self.vault(person, connection, &info.id).read().await.ok().flatten();
        if replaced.is_some_and(|it| matches!(it.held, Held::Tokens(_))) {
            return Err(Error::config("this account is a sign-in; remove it, or give a new label"));
        }
        let seat =
            Seat { connection: Arc::clone(connection), account: info.id.clone(), holder: None };
        if let Some(errand) = self.errand(person, connection) {
            return Box::pin(self.deposit(person, &errand, &seat, &auth, info)).await;
        }
        self.probe(person, &seat, Some(credential)).await?;
        Ok((info, Held::Static(auth)))
    }

    /// Lists the source in a session of its own, and records the tools.
    pub(in crate::hub) async fn probe(
        &self,
        person: &Caller,
        seat: &Seat,
        credential: Option<Credential>,
    ) -> Result<()> {
        let session = self.hub.0.sessions.apart(seat, person, credential)?;
        let cx = session.context(&Arc::new(person.clone()));
        let listing = session.discover(&cx).await;
        session.close().await;
        match listing? {
            // It answered, and is asked again at first use.
            listing if listing.is_empty() => Ok(()),
            listing => self.hub.0.inventories.observe(&session, &cx, &listing).await,
        }
    }

    /// The other connections that an account backs. One that no longer loads counts for nothing.
    pub(in crate::hub) async fn also_backed(
        &self,
        person: &Caller,
        books: &Books,
        connection: &Configured,
        account: &str,
    ) -> Result<Vec<Arc<Configured>>> {
        let slot = books.wallet(connection).accounts.iter().find(|slot| slot.info.id == account);
        let mut others = Vec::new();
        for (id, binding) in slot.iter().flat_map(|it| &it.backs) {
            let found = match books.roster.live().find(|entry| entry.id == *id) {
                _ if **id == *connection.id => None,
                None => self.hub.operators(person, id).cloned(),
                Some(entry) => match self.hub.saved(person, entry).await {
                    Err(error)
                        if matches!(error.kind(), ErrorKind::Store | ErrorKind::Conflict) =>
                    {
                        return Err(error);
                    }
                    loaded => loaded.ok(),
                },
            };
            others.extend(found.filter(|it| it.binding == *binding));
        }
        Ok(others)
    }

    /// Seals the credential for this connection and `others` alone, and attaches its account to this one.
    pub(in crate::hub) async fn keep_account(
        &self,
        person: &Caller,
        connection: &Configured,
        others: &[Arc<Configured>],
        info: &AccountInfo,
        held: &Held,
    ) -> Result<()> {
        let vault = self.vault(person, connection, &info.id);
        if self.hub.shelf(person).record(&vault.key).await?.is_none() {
            // The wallet comes first, so that a crash leaves no credential that a disconnect would miss.
            let unfinished = AccountInfo { needs_attention: true, ..info.clone() };
            self.enter(person, connection, &unfinished).await?;
        }
        let origins = others.iter().flat_map(|it| it.inspection.origins.iter().cloned());
        let origins = Vec::from_iter(origins);
        let replaced = match connection.broker {
            Some(_) => vault.read().await.ok().flatten(),
            None => None,
        };
        vault.replace(held, &origins).await?;
        if let Some(replaced) = replaced {
            self.discard(person, connection, &replaced.held).await;
        }
        self.enter(person, connection, info).await
    }

    /// Attaches an account to a connection.
    pub(in crate::hub) async fn enter(
        &self,
        person: &Caller,
        connection: &Configured,
        info: &AccountInfo,
    ) -> Result<()> {
        let holder = connection.holder(person);
        let attach = |wallet: &mut Wallet| {
            wallet.holder = Some(holder.clone());
            wallet.attach(info, &connection.id, &connection.binding);
        };
        self.hub.shelf(person).edit(&holder.key(), attach).await?;
        // A disconnect that ran meanwhile has not seen this account.
        let books = self.hub.books(person).await?;
        if connection.entry.is_some()
            && books.roster.live().all(|entry| *entry.id != *connection.id)
        {
            self.release(person, &holder, &connection.id, |_, _| true).await?;
            self.forget(person, &connection.id).await?;
            return Err(no_connection(&connection.slug));
        }
        Ok(())
    }

    pub(in crate::hub) fn vault(
        &self,
        person: &Caller,
        connection: &Configured,
        account: &str,
    ) -> Vault {
        let (storage, origins) = (&self.hub.0.storage, &connection.inspection.origins);
        Vault::new(storage, &person.tenant, connection.holder(person), account, origins)
    }
}

/// The account that a credential with this label replaces, or a new one.
pub(in crate::hub) fn account_for(
    books: &Books,
    connection: &Configured,
    label: Option<&str>,
    purpose: Option<&str>,
) -> Result<AccountInfo> {
    check_length("label", label)?;
    check_length("purpose", purpose)?;
    let accounts: Vec<_> = books.accounts(connection).collect();
    let existing = match (label, accounts.as_slice()) {
        (None, []) => None,
        (None, [only]) => Some(only),
        (None, _) => {
            return Err(Error::config("this connection has several accounts, so give a label"));
        }
        (Some(label), all) => all.iter().find(|account| account.label == label),
    };
    if existing.is_none() && accounts.len() >= MAX_ACCOUNTS {
        return Err(Error::new(
            ErrorKind::LimitExceeded,
            format!("a connection has at most {MAX_ACCOUNTS} accounts for one holder"),
        ));
    }
    Ok(AccountInfo {
        id: match existing {
            Some(account) => account.id.clone(),
            None => format!("acct_{}", hex::encode(random::<8>()?)),
        },
        label: label.or(existing.map(|it| it.label.as_str())).unwrap_or("Default").to_owned(),
        purpose: purpose.or(existing.and_then(|it| it.purpose.as_deref())).map(str::to_owned),
        needs_attention: false,
        is_unfinished: false,
    })
}

pub(super) fn check_length(name: &str, text: Option<&str>) -> Result<()> {
    match text.is_some_and(|text| text.chars().count() > MAX_TEXT_CHARS) {
        true => Err(Error::config(format!("{name}: give at most {MAX_TEXT_CHARS} characters"))),
        false => Ok(()),
    }
}

fn no_account(id: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no account `{}`", nearest::short(id)))
}
