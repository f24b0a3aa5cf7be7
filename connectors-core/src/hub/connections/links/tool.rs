//! The tool that issues set-up links. It is a kind like any other, so policy and records apply to it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use async_trait::async_trait;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{LinkAction, Target};
use crate::auth::Auth;
use crate::hub::{Hub, Shared};
use crate::policy::{Approval, Rules};
use crate::{
    Access, Connection, Connector, ConnectorFactory, Context, Definition, Digest, Error, ErrorKind,
    Inspection, Inventory, Operation, Output, Plan, Result, Risk, Source, nearest, parse_settings,
};

const DESCRIPTION: &str = "Gives a link at which the user connects an account. Use it whenever a key, \
    a password or a sign-in is needed, and never ask for one in the chat.";

/// The tool `issue_link`, with which an agent sends a person to the host's own page for a credential.
///
/// ```
/// use connectors_core::{Hub, SetupLinks};
///
/// let hub = Hub::builder().add("setup", SetupLinks::new("https://app.example.com/setup/")).build()?;
/// # Ok::<(), connectors_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct SetupLinks(Settings);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    page: String,
    offers: BTreeMap<String, Connection>,
}

impl SetupLinks {
    /// Links that are `page` with a token added to its end.
    pub fn new(page: impl Into<String>) -> Self {
        Self(Settings { page: page.into(), offers: BTreeMap::new() })
    }

    /// Lets a link add this connection. A model picks it by `name`, and can never name a URL of its own.
    #[must_use]
    pub fn offer(mut self, name: impl Into<String>, connection: impl Into<Connection>) -> Self {
        let (name, mut connection) = (name.into(), connection.into());
        connection.label.get_or_insert_with(|| name.clone());
        self.0.offers.insert(name, connection);
        self
    }
}

impl From<SetupLinks> for Connection {
    fn from(links: SetupLinks) -> Self {
        // A link changes nothing until a person finishes it, so to ask first would be to ask twice.
        let rules = Rules::default().approval(Risk::Write, Approval::Allow);
        (links.0.with_policy(rules).with_label("Set-up links"))
            .with_auth(Auth::None)
            .with_access(Access::SharedHidden)
            .changing_configuration()
    }
}

impl Source for Settings {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(Desk::default())
    }
}

/// The factory of the one kind whose source is the hub itself.
#[derive(Debug, Default)]
pub(in crate::hub) struct Desk(OnceLock<Weak<Shared>>);

impl Desk {
    pub(in crate::hub) const KIND: &str = "setup_links";

    /// A hub is made after its connections, so it has to be named later.
    pub(in crate::hub) fn serve(&self, hub: &Hub) {
        self.0.get_or_init(|| Arc::downgrade(&hub.0));
    }
}

impl ConnectorFactory for Desk {
    fn kind(&self) -> &str {
        Self::KIND
    }

    fn settings_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<Settings>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let Settings { page, .. } = parse_settings(settings)?;
        let is_web = Url::parse(&page).is_ok_and(|url| matches!(url.scheme(), "https" | "http"));
        if !is_web || !page.ends_with(['/', '=', '#']) {
            return Err(Error::config(
                "page: give a whole URL that ends in `/`, `=` or `#`, since a token is added to it",
            ));
        }
        let mut inspection = Inspection::new(Digest::of(&json!(page)));
        inspection.secret_fields.push("/offers".into());
        inspection.operator_only = true;
        inspection.is_local = true;
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        let hub = self.0.get().cloned().unwrap_or_default();
        Ok(Arc::new(Issuer { hub, settings: parse_settings(settings)? }))
    }
}

#[derive(Debug)]
struct Issuer {
    hub: Weak<Shared>,
    settings: Settings,
}

#[derive(Deserialize)]
struct Request {
    action: LinkAction,
    name: String,
}

impl Issuer {
    async fn issue(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        let Settings { page, offers } = &self.settings;
        let Request { action, name } = parse_settings(&json!(plan.step()?.arguments))?;
        let hub = self.hub.upgrade().map(Hub);
        let hub = hub.ok_or_else(|| Error::new(ErrorKind::Unavailable, "the hub has ended"))?;
        let (connections, requester) = (hub.connections(), cx.caller());
        let target = match (action, offers.get(&name)) {
            (LinkAction::ConnectAccount, _) => connections.link_target(requester, &name).await?,
            (LinkAction::AddConnection, Some(offer)) => Target::New(Box::new(offer.clone())),
            (LinkAction::AddConnection, None) => {
                let hint = nearest::hint(&name, offers.keys().map(String::as_str));
                let message = format!("`{}` cannot be added{hint}", nearest::short(&name));
                return Err(Error::new(ErrorKind::InvalidArguments, message));
            }
        };
        let url = format!("{page}{}", connections.issue_link(requester, action, target).await?);
        let text =
            format!("Give the user this link. It works once, for them, within 24 hours: {url}");
        Ok(Output::text(text).with_structured(json!({ "url": url })))
    }
}

#[async_trait]
impl Connector for Issuer {
    async fn discover(&self, _: &Context) -> Result<Inventory> {
        let mut actions = vec![LinkAction::ConnectAccount];
        let mut name = "For `connect_account`, the connection's slug.".to_owned();
        if !self.settings.offers.is_empty() {
            let offers: Vec<_> = self.settings.offers.keys().map(String::as_str).collect();
            name = format!("{name} For `add_connection`, one of: {}.", offers.join(", "));
            actions.push(LinkAction::AddConnection);
        }
        let schema = json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": actions},
                "name": {"type": "string", "description": name},
            },
            "required": ["action", "name"],
            "additionalProperties": false,
        });
        let definition = Definition::new(schema).with_description(DESCRIPTION);
        Ok(Inventory::new([Operation::new("issue_link", definition)]))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        // A link whose token nobody was given is no link.
        self.issue(cx, plan).await.map_err(Error::before_running)
    }
}
