//! A connection that has been checked, with what the hub works out from it once.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use serde_json::{Value, json};
use url::Url;

use super::connections::Desk;
use crate::accounts::Holder;
use crate::auth::oauth::Borrower;
use crate::auth::{Auth, AuthStrategy, Broker, Fixed, Secret, covers};
use crate::connection::{Entry, slug};
use crate::net::{Net, Owner};
use crate::policy::Rules;
use crate::view::Governed;
use crate::{
    Access, Caller, Connection, ConnectorFactory, Digest, Error, ErrorKind, Inspection, Inventory,
    Result, nearest,
};

/// What the operator has given the hub for making connections.
pub(super) struct Parts {
    pub(super) factories: Vec<Arc<dyn ConnectorFactory>>,
    pub(super) strategies: HashMap<String, Arc<dyn AuthStrategy>>,
    pub(super) net: Net,
}

/// Where a connection's credentials come from.
pub(super) enum Credentials {
    /// From the operator: a fixed one, or the host's strategy.
    Given(Arc<dyn AuthStrategy>),
    /// From accounts in the store. Unless one is required, a caller without any goes without.
    Accounts { are_required: bool },
}

pub(super) struct Configured {
    /// What the store knows it by: the operator's slug, or a saved connection's id.
    pub(super) id: Arc<str>,
    pub(super) slug: Arc<str>,
    /// Present if a tenant saved it.
    pub(super) entry: Option<Entry>,
    pub(super) connection: Connection,
    /// The connection's auth, as its factory has completed it.
    pub(super) auth: Auth,
    pub(super) access: Access,
    pub(super) rules: Arc<Rules>,
    pub(super) factory: Arc<dyn ConnectorFactory>,
    pub(super) broker: Option<Arc<dyn Broker>>,
    /// The factory again, if the connection issues set-up links.
    pub(super) desk: Option<Arc<Desk>>,
    pub(super) settings: Value,
    pub(super) inspection: Inspection,
    pub(super) credentials: Credentials,
    pub(super) owner: Owner,
    /// The source's hash, as it stands in store keys.
    pub(super) source: String,
    /// Covers where a credential goes and whose it is. An account is attached to one binding.
    pub(super) binding: String,
    /// Covers the settings and the auth, so that editing either voids an approval.
    pub(super) digest: Digest,
    /// Covers what an inventory is made with, so that equal connections share one.
    pub(super) recipe: Digest,
    /// Covers that and what it is governed by.
    pub(super) shape: Digest,
    /// The inventory of a local source, once it has been read.
    pub(super) local: RwLock<Option<Arc<Governed>>>,
    /// Held while a local source is first read, so that tenants share the work.
    pub(super) reading: tokio::sync::Mutex<()>,
}

impl Parts {
    /// What the factory of a connection that a tenant saves calls its source.
    pub(super) fn source_name(&self, connection: &Connection) -> Option<String> {
        let (factory, settings) = self.registered(connection).ok()?;
        factory.source_name(&settings)
    }

    /// The auth method that a connection would have once saved, as its kind completes it.
    pub(super) fn auth_of(&self, connection: &Connection) -> Result<Auth> {
        let (factory, settings) = self.registered(connection)?;
        factory.auth(&settings, &connection.auth)
    }

    fn registered(&self, connection: &Connection) -> Result<(Arc<dyn ConnectorFactory>, Value)> {
        let mut connection = connection.clone();
        connection.unbind();
        connection.bind(&self.factories)
    }

    /// One of the operator's connections.
    pub(super) fn operators(&self, slug: &str, connection: Connection) -> Result<Configured> {
        let is_per_user = connection.access.is_some_and(Access::is_per_user);
        if connection.access == Some(Access::Private) {
            return Err(Error::config("access: only a saved connection can be private"));
        }
        if is_per_user && connection.auth.has_secret() {
            return Err(Error::config(
                "auth: each user brings their own credential, so leave this one empty",
            ));
        }
        self.configure(slug, None, connection, is_per_user)
    }

    /// A connection that a tenant saved, which gets none of the operator's powers.
    pub(super) fn tenants(
        &self,
        entry: &Entry,
        mut connection: Connection,
        needs_account: bool,
    ) -> Result<Configured> {
        let denied =
            |what: &str| Error::new(ErrorKind::Denied, format!("only the operator may {what}"));
        if matches!(connection.auth, Auth::Strategy(_)) {
            return Err(denied("use one of the host's auth strategies"));
        }
        if connection.agents.is_some() {
            return Err(Error::config(
                "agents: a saved connection belongs to the one agent that it is saved for",
            ));
        }
        connection.limits.validate_for_tenant()?;
        // Other replicas have only the registered factories.
        connection.unbind();
        let configured = self.configure(&entry.slug, Some(entry), connection, needs_account)?;
        match configured.inspection.operator_only {
            true => Err(denied("name a command, a file or anything else on this machine")),
            false => Ok(configured),
        }
    }

    fn configure(
        &self,
        slug: &str,
        entry: Option<&Entry>,
        mut connection: Connection,
        needs_account: bool,
    ) -> Result<Configured> {
        slug::validate(slug)?;
        connection.limits.validate()?;
        connection.policy.validate()?;
        connection.events.validate(entry.is_some())?;
        let (factory, settings) = connection.bind(&self.factories)?;
        // One of its own, since a connection can be cloned into two hubs.
        let desk = (factory.kind() == Desk::KIND).then(Arc::<Desk>::default);
        let factory = desk.clone().map_or(factory, |desk| desk as _);
        let kind = factory.kind();
        let inspection = factory
            .inspect(&settings)
            .map_err(|error| error.map_message(|reason| format!("{kind}: {reason}")))?;
        let owner = if entry.is_some() { Owner::Tenant } else { Owner::Operator };
        inspection.urls.iter().try_for_each(|url| self.net.check_url(url, owner))?;
        inspection.endpoints.iter().try_for_each(|it| self.net.check_endpoint(it, owner))?;

        let auth = &factory.auth(&settings, &connection.auth)?;
        let broker = factory.broker(&settings)?;
        if broker.is_some() && auth.has_secret() {
            return Err(Error::config(
                "auth: this kind keeps a key as an account, so leave it out here, and connect it or sign in",
            ));
        }
        let awaits_key = connection.auth == Auth::Auto || broker.is_some();
        let is_per_user = connection.access.is_some_and(Access::is_per_user);
        let takes_accounts = !inspection.origins.is_empty() || inspection.is_local;
        let credentials = match auth {
            Auth::None if is_per_user => {
                return Err(Error::config(
                    "access: without auth, there is no account for each user to connect",
                ));
            }
            Auth::Strategy(name) => Credentials::Given(self.strategy(name)?),
            Auth::Auto if takes_accounts || needs_account || is_per_user => {
                Credentials::Accounts { are_required: needs_account || is_per_user }
            }
            Auth::OAuth(_) if auth.needs_sign_in() => {
                auth.credential()?;
                Credentials::Accounts { are_required: true }
            }
            Auth::OAuth(_) if is_per_user => {
                return Err(Error::config(
                    "access: with client credentials, there is no account for each user to connect",
                ));
            }
            _ if auth.is_static() && (entry.is_some() || is_per_user || awaits_key) => {
                Credentials::Accounts { are_required: true }
            }
            fixed => Credentials::Given(Arc::new(Fixed(fixed.credential()?))),
        };
        // A sign-in is personal unless the operator says otherwise.
        let access = connection.access.unwrap_or(match credentials {
            Credentials::Given(_) => Access::SharedLocked,
            Credentials::Accounts { .. } => Access::PerUser,
        });

        let id = entry.map_or(slug, |entry| &entry.id);
        let source = format!("{:.32}", inspection.source);
        // The operator's own spec may name the origin, so there an edited source counts as a move.
        let place = json!([inspection.origins, inspection.origins.is_empty().then_some(&source)]);
        // A key that no longer fits the method, such as a variable that was renamed, is no longer sent.
        let method = auth.is_static().then(|| auth.without_secrets());
        let binding = Digest::of(&json!([place, access.is_shared(), method]));
        let recipe = Digest::of(&json!([kind, settings, entry.is_none().then_some(slug)]));
        Ok(Configured {
            id: id.into(),
            slug: slug.into(),
            entry: entry.cloned(),
            access,
            rules: Arc::new(connection.policy.clone()),
            credentials,
            owner,
            source,
            binding: format!("{binding:.32}"),
            digest: Secret::exposing(|| Digest::of(&json!([id, recipe, auth]))),
            recipe,
            shape: Digest::of(&json!([recipe, slug, connection.policy])),
            connection,
            auth: auth.clone(),
            factory: Arc::clone(&factory),
            broker,
            desk,
            settings,
            inspection,
            local: RwLock::default(),
            reading: tokio::sync::Mutex::default(),
        })
    }

    fn strategy(&self, name: &str) -> Result<Arc<dyn AuthStrategy>> {
        self.strategies.get(name).cloned().ok_or_else(|| {
            let hint = nearest::hint(name, self.strategies.keys().map(String::as_str));
            Error::config(format!("the hub has no auth strategy `{name}`{hint}"))
        })
    }
}

impl Configured {
    pub(super) fn govern(&self, inventory: Inventory) -> Arc<Governed> {
        Arc::new(Governed::new(Arc::clone(&self.slug), Arc::clone(&self.rules), inventory))
    }

    /// What tells one edit of a saved connection from another.
    pub(super) fn revision(&self) -> Option<&str> {
        Some(&self.entry.as_ref()?.revision)
    }

    /// The URL space that it takes, while it is enabled.
    pub(super) fn claims(&self) -> Option<&Url> {
        self.inspection.claims.as_ref().filter(|_| self.connection.enabled)
    }

    /// Refuses a second enabled connection of one agent to the same URLs, since a model could use
    /// either to get round the other's policy.
    pub(super) fn check_apart_from(&self, slug: &str, claims: Option<&Url>) -> Result<()> {
        match self.claims().zip(claims) {
            Some((ours, theirs)) if covers(ours, theirs) || covers(theirs, ours) => {
                Err(Error::config(format!(
                    "the connections `{slug}` and `{}` reach the same URLs; narrow a base URL, or disable one",
                    self.slug
                )))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_assigned_to(&self, agent: &str) -> bool {
        self.connection.agents.as_ref().is_none_or(|agents| agents.iter().any(|it| it == agent))
    }

    /// Whether the caller may use it at all, whatever its status.
    pub(super) fn is_open_to(&self, caller: &Caller) -> bool {
        let tiers = self.connection.tiers.as_ref();
        self.is_assigned_to(&caller.agent)
            && !(self.connection.changes_configuration && caller.is_from_outside)
            && tiers
                .is_none_or(|tiers| caller.tier.as_ref().is_some_and(|tier| tiers.contains(tier)))
            && self.entry.as_ref().is_none_or(|entry| entry.is_open_to(&caller.user))
    }

    pub(super) fn serves(&self, caller: &Caller) -> bool {
        self.connection.enabled && self.is_open_to(caller)
    }

    /// An account's credential, in the place where this source takes it.
    ///
    /// Refuses one that fills other places than the connection names. A variable such as
    /// `LD_PRELOAD` would otherwise let any user run code on the host.
    pub(super) fn fit(&self, given: &Auth) -> Result<Auth> {
        let placed = self.factory.auth(&self.settings, given)?;
        let names_places = matches!(given, Auth::Headers(_) | Auth::Query(_) | Auth::Env(_));
        let fits = (self.connection.auth == Auth::Auto && !names_places)
            || self.auth.without_secrets() == placed.without_secrets();
        let expected = match &self.auth {
            _ if fits => return Ok(placed),
            Auth::Auto => "a bearer token, an API key or basic auth".to_owned(),
            method if method.is_static() => {
                json!(method).to_string().replace(Secret::REDACTED, "..")
            }
            _ => "a sign-in".to_owned(),
        };
        Err(Error::config(format!("auth: this connection takes {expected}, and nothing else")))
    }

    /// What decides whose tokens it may get, if a tenant saved it.
    pub(super) fn borrower(&self) -> Option<Borrower> {
        let secret = match &self.connection.auth {
            Auth::OAuth(oauth) => oauth.secret(),
            _ => None,
        };
        self.entry.as_ref().map(|_| Borrower { origins: self.inspection.origins.clone(), secret })
    }

    /// Whose accounts serve this caller.
    pub(super) fn holder(&self, caller: &Caller) -> Holder {
        Holder {
            agent: caller.agent.clone(),
            user: (!self.access.is_shared()).then(|| caller.user.clone()),
        }
    }
}
