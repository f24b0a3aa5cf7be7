//! A connection that has been checked, with what the hub works out from it once.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use serde_json::{Value, json};

use crate::auth::{Auth, AuthStrategy, Fixed, Secret, covers};
use crate::connection::slug;
use crate::net::{Net, Owner};
use crate::policy::Rules;
use crate::view::Governed;
use crate::{
    Caller, Connection, ConnectorFactory, Digest, Error, Inspection, Inventory, Result, nearest,
};

pub(super) struct Configured {
    pub(super) slug: Arc<str>,
    pub(super) connection: Connection,
    pub(super) rules: Arc<Rules>,
    pub(super) factory: Arc<dyn ConnectorFactory>,
    pub(super) settings: Value,
    pub(super) inspection: Inspection,
    pub(super) strategy: Arc<dyn AuthStrategy>,
    pub(super) owner: Owner,
    /// The source's hash, as it stands in store keys.
    pub(super) source: String,
    /// Covers the settings and the credential, so that editing either voids an approval.
    pub(super) digest: Digest,
    /// The inventory of a local source, once it has been read.
    pub(super) local: RwLock<Option<Arc<Governed>>>,
    /// Held while a local source is first read, so that tenants share the work.
    pub(super) reading: tokio::sync::Mutex<()>,
}

impl Configured {
    pub(super) fn new(
        slug: &str,
        mut connection: Connection,
        factories: &[Arc<dyn ConnectorFactory>],
        strategies: &HashMap<String, Arc<dyn AuthStrategy>>,
        net: &Net,
    ) -> Result<Self> {
        slug::validate(slug)?;
        connection.limits.validate()?;
        connection.policy.validate()?;
        let (factory, settings) = connection.bind(factories)?;
        let inspection = factory
            .inspect(&settings)
            .map_err(|error| error.map_message(|reason| format!("{}: {reason}", factory.kind())))?;
        let owner = Owner::Operator;
        inspection.urls.iter().try_for_each(|url| net.check_url(url, owner))?;
        let strategy = match &connection.auth {
            Auth::Strategy(name) => strategies.get(name).cloned().ok_or_else(|| {
                let hint = nearest::hint(name, strategies.keys().map(String::as_str));
                Error::config(format!("the hub has no auth strategy `{name}`{hint}"))
            })?,
            fixed => Arc::new(Fixed(fixed.credential()?)),
        };
        Ok(Self {
            slug: slug.into(),
            rules: Arc::new(connection.policy.clone()),
            source: format!("{:.32}", inspection.source),
            digest: Secret::exposing(|| Digest::of(&json!([slug, settings, connection.auth]))),
            connection,
            factory,
            settings,
            inspection,
            strategy,
            owner,
            local: RwLock::default(),
            reading: tokio::sync::Mutex::default(),
        })
    }

    pub(super) fn govern(&self, inventory: Inventory) -> Arc<Governed> {
        Arc::new(Governed::new(Arc::clone(&self.slug), Arc::clone(&self.rules), inventory))
    }

    /// Refuses two enabled connections of one agent that reach the same URLs, since a model could
    /// use either to get round the other's policy.
    pub(super) fn check_apart_from(&self, other: &Self) -> Result<()> {
        let (Some(ours), Some(theirs)) = (&self.inspection.claims, &other.inspection.claims) else {
            return Ok(());
        };
        let share_an_agent = match (&self.connection.agents, &other.connection.agents) {
            (Some(ours), Some(theirs)) => ours.iter().any(|agent| theirs.contains(agent)),
            _ => true,
        };
        let overlap = covers(ours, theirs) || covers(theirs, ours);
        if overlap && share_an_agent && self.connection.enabled && other.connection.enabled {
            return Err(Error::config(format!(
                "the connections `{}` and `{}` reach the same URLs; narrow a base URL, or disable one",
                other.slug, self.slug
            )));
        }
        Ok(())
    }

    /// The id of the account that serves this caller.
    pub(super) async fn account(&self, caller: &Caller) -> Result<String> {
        self.connection.limits.wait_for("the auth strategy", self.strategy.account(caller)).await
    }

    /// Whether `account` serves nobody but this caller's user.
    pub(super) fn is_personal(&self, account: &str, caller: &Caller) -> bool {
        matches!(self.connection.auth, Auth::Strategy(_)) && account == caller.user
    }

    pub(super) fn serves(&self, caller: &Caller) -> bool {
        let Connection { enabled, agents, .. } = &self.connection;
        *enabled && agents.as_ref().is_none_or(|agents| agents.contains(&caller.agent))
    }
}
