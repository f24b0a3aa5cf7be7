//! From a connection to the URL that a person signs in at.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::{Authorization, Begun, SignInOptions, Target, Trip};
use crate::accounts::Held;
use crate::auth::Auth;
use crate::auth::oauth::{Callback, Challenge, Server, check_callback, unguessable};
use crate::hub::admission::{NO_ACCOUNT, Seat};
use crate::hub::{Configured, Connections, Hub};
use crate::store::epoch_ms;
use crate::{Caller, Error, ErrorKind, Result, SignIn};

/// Long enough for a link that waits in a chat.
const LIFETIME: Duration = Duration::from_secs(3600);

/// The call that a sign-in is begun for.
struct Cause<'a> {
    challenge: Option<&'a Challenge>,
    pending: &'a str,
    /// The sign-in that it has been waiting for.
    earlier: Option<&'a SignIn>,
}

impl Connections<'_> {
    /// Finds the connection's authorization server, registers with it if need be, and says where `person` signs in.
    ///
    /// It works for saved connections and for the operator's. The account will be `person`'s own or
    /// the shared one, as the connection's access says.
    pub async fn begin_sign_in(
        &self,
        person: &Caller,
        slug: &str,
        options: SignInOptions,
    ) -> Result<Authorization> {
        let begun = Box::pin(self.begin(person, slug, options, None)).await;
        begun.map_err(|error| error.with_connection(slug))
    }

    async fn begin(
        &self,
        person: &Caller,
        slug: &str,
        options: SignInOptions,
        cause: Option<Cause<'_>>,
    ) -> Result<Authorization> {
        let (connection, books) = self.with_accounts(person, slug).await?;
        if let Some(cause) = &cause
            && let Some(earlier) = self.still_open(person, &connection, cause).await
        {
            return Ok(earlier);
        }
        let hubs = self.hub.0.sessions.oauth.as_ref().map(|host| &host.callback_url);
        let callback = options.callback_url.as_ref().or(hubs).ok_or_else(|| {
            Error::config("the hub has no callback URL; the host sets one with `HubBuilder::oauth`")
        })?;
        check_callback(callback)?;
        let mut others = Vec::new();
        for slug in &options.also {
            others.push(self.with_accounts(person, slug).await?.0);
        }
        let target = self.sign_in_target(person, &books, &connection, &others, &options).await?;

        let (state, mut lifetime) = (unguessable()?, LIFETIME);
        let (url, visit) = match self.errand(person, &connection) {
            Some(errand) => {
                target.check_brokered(&connection, &options)?;
                let invitation = errand.invite(callback, &state).await?;
                lifetime = lifetime.min(invitation.lifetime);
                (invitation.url, Trip::Broker { handle: invitation.handle })
            }
            None => {
                let (server, scopes) = self
                    .consent(person, &connection, &others, &target, cause.as_ref(), &options)
                    .await?;
                let engine = self.sign_in_engine(person, &connection, &target);
                let (url, visit) = engine.authorize(&server, scopes, callback, &state).await?;
                target.check(&visit)?;
                (url, Trip::OAuth(Box::new(visit)))
            }
        };
        let names =
            |it: &Arc<Configured>| (it.slug.to_string(), it.id.to_string(), it.binding.clone());
        let begun = Begun {
            connections: [&connection].into_iter().chain(&others).map(names).collect(),
            options,
            pending: cause.map(|cause| cause.pending.to_owned()),
            digest: Some(connection.digest),
            visit,
        };
        let (key, now) = (Begun::key(person, &state), epoch_ms::now());
        self.hub
            .shelf(person)
            .put_sealed(&key, Value::Null, &begun, None, Some(now + LIFETIME))
            .await?;
        Ok(Authorization::new(url, now + lifetime, &state))
    }

    /// The authorization server to send the person to, and the scopes to ask it for.
    async fn consent(
        &self,
        person: &Caller,
        connection: &Arc<Configured>,
        others: &[Arc<Configured>],
        target: &Target,
        cause: Option<&Cause<'_>>,
        options: &SignInOptions,
    ) -> Result<(Server, Vec<String>)> {
        let challenge = cause.and_then(|cause| cause.challenge);
        let (server, challenge) = self.server(person, connection, challenge).await?;
        let before = target.tokens().filter(|tokens| tokens.are_from(&server));
        let mut scopes = before.map(|tokens| tokens.scopes.clone()).unwrap_or_default();
        scopes.extend(server.scopes.iter().chain(&options.scopes).cloned());
        // A source may want more scopes before it even lists its operations.
        let step_up = match before {
            Some(_) if cause.is_none() => self.ask(person, connection, &target.info.id).await,
            _ => Some(challenge),
        };
        scopes.extend(step_up.into_iter().filter(|it| it.is_step_up).flat_map(|it| it.scopes));
        for other in others {
            let (theirs, _) = self.server(person, other, None).await?;
            if other.holder(person) != connection.holder(person) || !server.is_shared_with(&theirs)
            {
                return Err(Error::config(format!(
                    "`{}` cannot share this account: its access, authorization server or resource differs",
                    other.slug
                )));
            }
            scopes.extend(theirs.scopes);
        }
        Ok((server, scopes))
    }

    /// The call's earlier sign-in, unless a new one would differ from it or last much longer.
    async fn still_open(
        &self,
        person: &Caller,
        connection: &Configured,
        cause: &Cause<'_>,
    ) -> Option<Authorization> {
        let SignIn { url, expires_at, .. } =
            cause.earlier.filter(|it| it.expires_at > epoch_ms::now() + LIFETIME / 2)?;
        let params = Callback::parse(url).ok()?;
        let state = params.state().ok()?;
        let key = Begun::key(person, state);
        let (begun, _) = self.hub.shelf(person).get_sealed::<Begun>(&key).await.ok()??;
        let Trip::OAuth(visit) = &begun.visit else { return None };
        let (.., binding) = begun.connections.first()?;
        let is_same = (begun.digest, binding) == (Some(connection.digest), &connection.binding)
            && cause.challenge.is_none_or(|it| !it.is_step_up || visit.asks_for(&it.scopes));
        is_same.then_some(Authorization::new(url.parse().ok()?, *expires_at, state))
    }

    /// The connection's authorization server, and the challenge that led to it.
    async fn server(
        &self,
        person: &Caller,
        connection: &Arc<Configured>,
        heard: Option<&Challenge>,
    ) -> Result<(Server, Challenge)> {
        let auth = &connection.auth;
        if connection.broker.is_some() {
            return Err(Error::config(format!("`{}` has a sign-in of its own", connection.slug)));
        }
        if *auth != Auth::Auto && !auth.needs_sign_in() {
            return Err(Error::config("this connection takes a key or a token, and no sign-in"));
        }
        let challenge = match heard.filter(|heard| **heard != Challenge::default()) {
            Some(heard) => heard.clone(),
            None => self.ask(person, connection, NO_ACCOUNT).await.unwrap_or_default(),
        };
        let sessions = &self.hub.0.sessions;
        let session = sessions.apart(&seat(person, connection, NO_ACCOUNT), person, None)?;
        // A spec that is itself behind the sign-in cannot say where that is.
        let declared = session.declared_oauth(&session.context(&Arc::new(person.clone()))).await;
        session.close().await;
        let engine = sessions.engine(&person.tenant, Some(connection));
        Ok((engine.discover(&challenge, declared.ok().flatten()).await?, challenge))
    }

    /// The challenge that the source makes, if any, when it is listed as this account.
    async fn ask(
        &self,
        person: &Caller,
        connection: &Arc<Configured>,
        account: &str,
    ) -> Option<Challenge> {
        if connection.inspection.is_local || connection.inspection.origins.is_empty() {
            return None;
        }
        let seat = seat(person, connection, account);
        let session = self.hub.0.sessions.inviting(&seat, person).ok()?;
        let listing = session.discover(&session.context(&Arc::new(person.clone()))).await;
        session.close().await;
        listing.err()?.challenge().cloned()
    }
}

fn seat(person: &Caller, connection: &Arc<Configured>, account: &str) -> Seat {
    let holder = (account != NO_ACCOUNT).then(|| connection.holder(person));
    Seat { connection: Arc::clone(connection), account: account.to_owned(), holder }
}

impl Hub {
    /// Begins the sign-in that would get a call past `error`. Otherwise, gives the error to end the call with.
    pub(in crate::hub) async fn sign_in_for(
        &self,
        caller: &Caller,
        slug: &str,
        account: Option<&str>,
        error: &Error,
        pending: &str,
        earlier: Option<&SignIn>,
    ) -> Result<Authorization> {
        let (connections, account) = (self.connections(), account.map(str::to_owned));
        let options = SignInOptions { account, ..SignInOptions::default() };
        if error.kind() != ErrorKind::SignInRequired
            && !self.lacks_sign_in(caller, slug, &options).await.unwrap_or(false)
        {
            return Err(error.clone());
        }
        let cause = Cause { challenge: error.challenge(), pending, earlier };
        let begun = Box::pin(connections.begin(caller, slug, options, Some(cause))).await;
        begun.map_err(|obstacle| {
            let kind = match obstacle.kind() {
                ErrorKind::Config | ErrorKind::Denied | ErrorKind::NotFound => {
                    ErrorKind::Unauthorized
                }
                other => other,
            };
            let both =
                |first: &str| format!("{first}. No sign-in can begin: {}", obstacle.message());
            error.clone().with_kind(kind).map_message(both).with_connection(slug)
        })
    }

    /// Whether the connection is waiting for an account, and a sign-in is how it gets one.
    async fn lacks_sign_in(
        &self,
        caller: &Caller,
        slug: &str,
        options: &SignInOptions,
    ) -> Result<bool> {
        let connections = self.connections();
        let (connection, books) = connections.with_accounts(caller, slug).await?;
        let target = connections.sign_in_target(caller, &books, &connection, &[], options).await?;
        let is_waiting = match books.accounts(&connection).find(|it| it.id == target.info.id) {
            Some(account) => account.needs_attention,
            None => true,
        };
        let can_sign_in = match &connection.auth {
            Auth::Auto => {
                self.0.sessions.oauth.is_some() && !matches!(target.held, Some(Held::Static(_)))
            }
            other => other.needs_sign_in(),
        };
        Ok(is_waiting && can_sign_in)
    }
}
