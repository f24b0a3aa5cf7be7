//! A connection that has been checked, with what the hub works out from it once.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::auth::{Auth, AuthStrategy, Fixed, Secret};
use crate::connection::slug;
use crate::net::{Net, Owner};
use crate::policy::Rules;
use crate::{Caller, Connection, ConnectorFactory, Digest, Error, Inspection, Result, nearest};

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
        })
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
