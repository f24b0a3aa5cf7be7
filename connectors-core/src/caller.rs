//! Who is asking.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, ErrorKind, Result};

/// A caller's standing in its tenant, from least to most.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// An end user of someone else's agent.
    Guest,
    /// A member of the tenant.
    Member,
    /// Manages the tenant's connections.
    Admin,
    /// Owns the tenant.
    Owner,
}

/// Who is asking. The host vouches for every field, so never fill one from what a model wrote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Caller {
    /// The host's customer or workspace. Nothing is shared between tenants.
    pub tenant: String,
    /// The agent whose tools these are.
    pub agent: String,
    /// The person for whom the agent works.
    pub user: String,
    /// That person's standing.
    pub role: Role,
    /// Whether the agent is that person's own, or open to all, so that a member may add private connections.
    #[serde(default)]
    pub may_edit_agent: bool,
    /// The host's name for a plan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
    /// The run that this belongs to. Its child processes end with [`Hub::end_job`](crate::Hub::end_job).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// Whether the run was started from outside the host. It then gets no connection that
    /// [changes configuration](crate::Connection::changes_configuration).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_outside: bool,
    /// Anything else that pins and policies need.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, Value>,
}

impl Caller {
    /// A member of `tenant`.
    pub fn new(
        tenant: impl Into<String>,
        agent: impl Into<String>,
        user: impl Into<String>,
    ) -> Self {
        Self {
            tenant: tenant.into(),
            agent: agent.into(),
            user: user.into(),
            role: Role::Member,
            may_edit_agent: false,
            tier: None,
            job: None,
            is_from_outside: false,
            attributes: BTreeMap::new(),
        }
    }

    /// The one user of a program without tenants: an owner whose tenant, agent and user are all `local`.
    pub fn local() -> Self {
        Self::new("local", "local", "local").with_role(Role::Owner)
    }

    /// Sets the role.
    #[must_use]
    pub fn with_role(mut self, role: Role) -> Self {
        self.role = role;
        self
    }

    /// Says that this person may edit the agent.
    #[must_use]
    pub fn editing_agent(mut self) -> Self {
        self.may_edit_agent = true;
        self
    }

    /// Sets the tier.
    #[must_use]
    pub fn with_tier(mut self, tier: impl Into<String>) -> Self {
        self.tier = Some(tier.into());
        self
    }

    /// Sets the job.
    #[must_use]
    pub fn with_job(mut self, job: impl Into<String>) -> Self {
        self.job = Some(job.into());
        self
    }

    /// Says that the run was started from outside the host.
    #[must_use]
    pub fn started_outside(mut self) -> Self {
        self.is_from_outside = true;
        self
    }

    /// The caller of work that this one hands to `agent`. It keeps the job, and stays from outside if this one is.
    #[must_use]
    pub fn delegating_to(&self, agent: impl Into<String>) -> Self {
        let agent = agent.into();
        Self { may_edit_agent: self.may_edit_agent && agent == self.agent, agent, ..self.clone() }
    }

    /// Adds an attribute.
    #[must_use]
    pub fn with_attribute(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.attributes.insert(name.into(), value.into());
        self
    }

    /// `value` with each `{ "$caller": NAME }` in it replaced. Refuses a name that this caller lacks.
    pub fn resolve(&self, value: &Value) -> Result<Value> {
        substitute(value, &mut |name| {
            let found = match name {
                "tenant" => self.tenant.as_str().into(),
                "agent" => self.agent.as_str().into(),
                "user" => self.user.as_str().into(),
                _ => self.attributes.get(name).cloned().unwrap_or_default(),
            };
            // To many sources, null or empty text means "no filter".
            if found.is_null() || found == "" {
                let message = format!("this call needs the caller's `{name}`, which is not set");
                return Err(Error::new(ErrorKind::Denied, message));
            }
            Ok(found)
        })
    }

    /// Whether both name the same person using the same agent.
    pub(crate) fn is_same_user(&self, other: &Self) -> bool {
        (&self.tenant, &self.agent, &self.user) == (&other.tenant, &other.agent, &other.user)
    }
}

/// `value` with each `{ "$caller": NAME }` in it replaced by `lookup(NAME)`.
pub(crate) fn substitute(
    value: &Value,
    lookup: &mut impl FnMut(&str) -> Result<Value>,
) -> Result<Value> {
    substitute_marked("$caller", value, lookup)
}

/// `value` with each `{ MARK: NAME }` in it replaced by `lookup(NAME)`.
pub(crate) fn substitute_marked(
    mark: &str,
    value: &Value,
    lookup: &mut impl FnMut(&str) -> Result<Value>,
) -> Result<Value> {
    match value {
        Value::Object(map) => match map.get(mark) {
            Some(Value::String(name)) if map.len() == 1 => lookup(name),
            Some(_) => {
                Err(Error::config(format!("`{mark}` takes one name, and no other key beside it")))
            }
            None => map
                .iter()
                .map(|(key, item)| Ok((key, substitute_marked(mark, item, lookup)?)))
                .collect(),
        },
        Value::Array(items) => {
            items.iter().map(|item| substitute_marked(mark, item, lookup)).collect()
        }
        _ => Ok(value.clone()),
    }
}
