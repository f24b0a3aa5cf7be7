//! Accounts that a kind's own [`Broker`] keeps: making them, following them and ending them.

use std::sync::Arc;

use serde::Serialize;
use url::Url;

use super::{SignInOptions, Target};
use crate::accounts::{Brokered, Held, Holder, Vault};
use crate::auth::{
    AccountState, Auth, Broker, BrokerContext, Credential, Invitation, Revocation, Secret,
};
use crate::hub::admission::Seat;
use crate::hub::{Configured, Connections, Hub, Listed, Session};
use crate::net::Owner;
use crate::{AccountInfo, Caller, Digest, Error, ErrorKind, Limits, Output, Plan, Result, Status};

/// A grant that may outlive its deleted account, as the kind's [`Broker`] reports it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KeptGrant {
    /// The id that the account had.
    pub account: String,
    /// Whom to tell. A shared account has no user.
    pub user: Option<String>,
    /// Why, and what to do about it.
    pub reason: String,
}

/// A broker, acting for one holder, under a deadline.
pub(in crate::hub) struct Errand {
    broker: Arc<dyn Broker>,
    cx: BrokerContext,
    limits: Limits,
}

impl Errand {
    async fn run<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.limits.wait_for("the account's broker", work).await
    }

    async fn state(&self, handle: &Secret) -> Result<AccountState> {
        self.run(self.broker.state(&self.cx, handle)).await
    }

    async fn discard(&self, handle: &Secret) {
        if let Err(error) = self.run(self.broker.discard(&self.cx, handle)).await {
            tracing::warn!(%error, "an unused account is left with its broker");
        }
    }

    /// Where the person signs in, for how long, and the handle of the account that it makes.
    pub(super) async fn invite(&self, callback: &str, state: &str) -> Result<Invitation> {
        let mut callback =
            Url::parse(callback).map_err(|_| Error::config("the callback is not a URL"))?;
        callback.query_pairs_mut().append_pair("state", state);
        let invitation = self.run(self.broker.invite(&self.cx, &callback)).await?;
        self.cx.http.check(&invitation.url).map(|()| invitation)
    }
}

impl Target {
    /// A handle is good for one source, and a broker has its own idea of scopes.
    pub(super) fn check_brokered(
        &self,
        connection: &Configured,
        options: &SignInOptions,
    ) -> Result<()> {
        let refusal = if !connection.auth.needs_sign_in() && connection.auth != Auth::Auto {
            "this connection takes a key or a token, and no sign-in"
        } else if !options.scopes.is_empty() || !options.also.is_empty() {
            "this connection's sign-in takes neither `scopes` nor `also`"
        } else if self.tokens().is_some()
            || self.others.iter().any(|other| {
                other.broker.is_none() || other.inspection.origins != connection.inspection.origins
            })
        {
            "this account belongs to another source; sign in under a new label"
        } else {
            return Ok(());
        };
        Err(Error::config(refusal))
    }
}

fn held(connection: &Configured, handle: Secret) -> Held {
    Held::Brokered(Box::new(Brokered {
        connection: connection.id.to_string(),
        kind: connection.factory.kind().to_owned(),
        settings: connection.settings.clone(),
        handle,
    }))
}

impl Connections<'_> {
    /// Asks the connection's [`Broker`] how `person`'s accounts stand, and gives its row as it then is.
    ///
    /// That is how an account that was finished or turned on at the broker becomes ready. For a
    /// connection without a broker, it is [`get`](Self::get).
    pub async fn refresh_status(&self, person: &Caller, slug: &str) -> Result<Listed> {
        let listed = self.get(person, slug).await?;
        if listed.accounts.is_empty() {
            return Ok(listed);
        }
        let (connection, _) = self.hub.find(person, slug).await?;
        for account in &listed.accounts {
            let followed = self.follow(person, &connection, &account.id).await;
            followed.map_err(|error| error.with_connection(slug))?;
        }
        self.get(person, slug).await
    }

    /// Asks how a brokered account stands, and records the answer.
    async fn follow(
        &self,
        person: &Caller,
        connection: &Configured,
        account: &str,
    ) -> Result<Option<AccountState>> {
        let Some(errand) = self.errand(person, connection) else { return Ok(None) };
        let vault = self.vault(person, connection, account);
        let Some(opened) = vault.read().await? else { return Ok(None) };
        let Held::Brokered(brokered) = &opened.held else { return Ok(None) };
        let state = errand.state(&brokered.handle).await?;
        // After a new sign-in, the answer is about the handle that it replaced.
        if vault.read().await?.is_none_or(|now| now.version != opened.version) {
            return Ok(None);
        }
        vault.set_state(state).await.map(|()| Some(state))
    }

    /// The connection's broker, if it has one, acting for the holder of `person`'s accounts.
    pub(in crate::hub) fn errand(
        &self,
        person: &Caller,
        connection: &Configured,
    ) -> Option<Errand> {
        let broker = Arc::clone(connection.broker.as_ref()?);
        Some(self.hub.errand(broker, &person.tenant, &connection.holder(person), Some(connection)))
    }

    /// The account that a person came back with. Only the broker is believed, and nothing in the callback.
    pub(super) async fn redeem_handle(
        &self,
        person: &Caller,
        connection: &Configured,
        target: &mut Target,
        handle: Secret,
    ) -> Result<Held> {
        let changed = || Error::new(ErrorKind::Conflict, "the connection has changed; begin again");
        let errand = self.errand(person, connection).ok_or_else(changed)?;
        let state = errand.state(&handle).await?;
        let is_abandoned = state == AccountState::Unfinished && target.is_working;
        if state == AccountState::Lapsed || is_abandoned {
            errand.discard(&handle).await;
            let message = "the sign-in was refused or not finished; begin again";
            return Err(Error::new(ErrorKind::Denied, message));
        }
        target.info.set_state(state);
        Ok(held(connection, handle))
    }

    /// Hands a key to the broker, and lists the source with the account that it makes.
    pub(in crate::hub) async fn deposit(
        &self,
        person: &Caller,
        errand: &Errand,
        seat: &Seat,
        key: &Auth,
        mut info: AccountInfo,
    ) -> Result<(AccountInfo, Held)> {
        let handle = errand.run(errand.broker.deposit(&errand.cx, key)).await?;
        let trial = async {
            let state = errand.state(&handle).await?;
            if state == AccountState::Lapsed {
                return Err(Error::new(ErrorKind::Unauthorized, "the key was rejected"));
            }
            let credential = Credential::brokered(handle.clone());
            self.probe(person, seat, Some(credential)).await.map(|()| state)
        };
        match trial.await {
            Ok(state) => {
                info.set_state(state);
                Ok((info, held(&seat.connection, handle)))
            }
            Err(error) => {
                errand.discard(&handle).await;
                Err(error)
            }
        }
    }

    /// Has the broker delete what `held` stood for, now that nothing refers to it.
    pub(in crate::hub) async fn discard(
        &self,
        person: &Caller,
        connection: &Configured,
        held: &Held,
    ) {
        if let (Some(errand), Held::Brokered(brokered)) = (self.errand(person, connection), held) {
            errand.discard(&brokered.handle).await;
        }
    }
}

impl Hub {
    fn errand(
        &self,
        broker: Arc<dyn Broker>,
        tenant: &str,
        holder: &Holder,
        connection: Option<&Configured>,
    ) -> Errand {
        let secrets = connection.map(|it| it.inspection.credentials.clone()).unwrap_or_default();
        let owner = connection.map_or(Owner::Tenant, |it| it.owner);
        let cx = BrokerContext {
            http: self.0.parts.net.without_account(owner, secrets),
            holder: Digest::of(&serde_json::json!([tenant, holder.agent, holder.user])).to_string(),
        };
        let limits = connection.map(|it| it.connection.limits.clone()).unwrap_or_default();
        Errand { broker, cx, limits }
    }

    /// Finds out whether a call failed because of its brokered account, and asks for a sign-in if so.
    pub(in crate::hub) async fn blame_account(
        &self,
        session: &Session,
        caller: &Caller,
        plan: &Plan,
        result: Result<Output>,
    ) -> Result<Output> {
        let never_ran = match &result {
            Ok(output) if output.is_error => false,
            Err(error) if !is_outage(error) => error.never_ran(),
            _ => return result,
        };
        let (connections, account) = (self.connections(), session.account().id());
        let status = match connections.follow(caller, &session.connection, account).await {
            Ok(Some(AccountState::Lapsed)) => Status::NeedsAttention,
            Ok(Some(AccountState::Unfinished)) => Status::SetupRequired,
            _ => return result,
        };
        // The call is run again after the sign-in.
        if never_ran || plan.only_reads() { Err(status.refusal()) } else { result }
    }

    /// Revokes the account in `vault`, if it is brokered. An outage is an error, so that it is tried again.
    pub(super) async fn revoke_brokered(
        &self,
        vault: &Vault,
        tenant: &str,
        holder: &Holder,
    ) -> Result<Option<String>> {
        let Some(Brokered { connection, kind, settings, handle }) = vault.brokered().await? else {
            return Ok(None);
        };
        // The operator's connection may have brought a factory that is not registered.
        let operators = self.0.connections.get(connection.as_str()).map(|it| &**it);
        let own = operators.map(|it| &it.factory);
        let factory = own.into_iter().chain(&self.0.parts.factories).find(|it| it.kind() == kind);
        let revoked = async {
            let broker = factory.map(|it| it.broker(&settings)).transpose()?.flatten();
            let broker = broker.ok_or_else(|| Error::config("the hub no longer has its kind"))?;
            let errand = self.errand(broker, tenant, holder, operators);
            errand.run(errand.broker.revoke(&errand.cx, &handle)).await
        };
        match revoked.await {
            Ok(Revocation::Revoked) => Ok(None),
            Ok(Revocation::MayRemain(reason)) => Ok(Some(reason)),
            Err(error) if is_outage(&error) => Err(error),
            Err(error) => Ok(Some(format!("the account could not be revoked: {error}"))),
        }
    }
}

fn is_outage(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::RateLimited | ErrorKind::Timeout)
}
