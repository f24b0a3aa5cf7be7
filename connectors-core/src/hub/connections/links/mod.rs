//! Set-up links, so that no credential is ever asked for in a chat.

mod sign_in;
mod tool;

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(in crate::hub) use tool::Desk;
pub use tool::SetupLinks;

use super::{Connections, NewAccount};
use crate::auth::Auth;
use crate::digest::random_id;
use crate::store::{Version, epoch_ms, key};
use crate::{Access, AccountInfo, Action, Caller, Connection, Digest, Error, ErrorKind, Result};

const LIFETIME: Duration = Duration::from_secs(24 * 3600);

/// What a set-up link does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkAction {
    /// Connects an account to a connection that exists.
    ConnectAccount,
    /// Saves a connection that the host [offers](SetupLinks::offer), with its first account.
    AddConnection,
}

/// Whom an account serves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sharing {
    /// Only the person who connects it.
    Personal,
    /// Every user of the agent.
    Shared,
}

/// What the host's page shows of a link.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SetupLink {
    /// What it does.
    pub action: LinkAction,
    /// Who asked, with which agent, as they were then.
    pub requester: Caller,
    /// The connection's display name.
    pub label: String,
    /// The auth method, without values, which says what fields the page needs.
    pub auth: Auth,
    /// What the requester could choose when the link was made.
    pub choices: Vec<Sharing>,
    /// When it stops working. In JSON, milliseconds since 1970.
    #[serde(with = "epoch_ms")]
    pub expires_at: SystemTime,
}

/// What a finished link did, so that the host can tell the conversation that it came from.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Receipt {
    /// What was done.
    pub action: LinkAction,
    /// The caller of the tool, with the job and the attributes that it had then.
    pub requester: Caller,
    /// Whom the account serves.
    pub sharing: Sharing,
    /// The connection's slug.
    pub connection: String,
    /// The account that was connected.
    pub account: AccountInfo,
}

/// A link as it is stored: sealed, under a hash of its token.
#[derive(Serialize, Deserialize)]
struct Link {
    action: LinkAction,
    requester: Caller,
    target: Target,
    #[serde(with = "epoch_ms")]
    expires_at: SystemTime,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Target {
    New(Box<Connection>),
    /// With the id and the binding, so that a credential goes nowhere but where the link was made for.
    Existing {
        slug: String,
        id: String,
        binding: String,
    },
}

impl Sharing {
    fn of(access: Access) -> Self {
        if access.is_shared() { Self::Shared } else { Self::Personal }
    }

    /// The access of a connection that is made from `offer`.
    fn access(self, offer: &Connection) -> Access {
        match self {
            Self::Personal => Access::Private,
            Self::Shared => {
                offer.access.filter(|it| it.is_shared()).unwrap_or(Access::SharedLocked)
            }
        }
    }
}

impl Connections<'_> {
    /// What a link is for. Only its requester finds it, whichever agent `person` names.
    pub async fn link(&self, person: &Caller, token: &str) -> Result<SetupLink> {
        let (link, _) = self.load_link(person, token).await?;
        self.show(&link.requester, &link).await
    }

    /// Finishes a link with a key or a token. If that is refused, the link can be tried again.
    ///
    /// `person` is the requester, with the link's agent and with their role as it is now.
    pub async fn finish_link(
        &self,
        person: &Caller,
        token: &str,
        sharing: Sharing,
        account: NewAccount,
    ) -> Result<Receipt> {
        let link = self.take_link(person, token, sharing).await?;
        let finished = match &link.target {
            Target::Existing { slug, .. } => {
                self.connect(person, slug, account).await.map(|account| (slug.clone(), account))
            }
            Target::New(offer) => {
                let connection = offer.clone().with_access(sharing.access(offer));
                self.create_with(person, connection, account).await
            }
        };
        let (connection, account) = self.or_put_back(token, &link, finished).await?;
        Ok(Receipt { action: link.action, requester: link.requester, sharing, connection, account })
    }

    async fn link_target(&self, person: &Caller, slug: &str) -> Result<Target> {
        let (connection, _) = self.with_accounts(person, slug).await?;
        let (id, binding) = (connection.id.to_string(), connection.binding.clone());
        Ok(Target::Existing { slug: slug.to_owned(), id, binding })
    }

    /// Stores a link, and gives its token.
    async fn issue_link(
        &self,
        requester: &Caller,
        action: LinkAction,
        target: Target,
    ) -> Result<String> {
        let expires_at = epoch_ms::now() + LIFETIME;
        let link = Link { action, requester: requester.clone(), target, expires_at };
        self.show(requester, &link).await?;
        let token = random_id()?;
        self.put_link(&token, &link).await.map(|()| token)
    }

    /// Refuses a link that `person` could not finish in any way.
    async fn show(&self, person: &Caller, link: &Link) -> Result<SetupLink> {
        let (label, auth, choices) = match &link.target {
            Target::New(offer) => {
                let permit = |sharing: Sharing| {
                    let access = sharing.access(offer);
                    self.hub.permit(person, Action::Create(access))?;
                    self.hub.permit(person, Action::Account(access)).map(|()| sharing)
                };
                let choices = match [Sharing::Personal, Sharing::Shared].map(permit) {
                    [Err(refusal), Err(_)] => return Err(refusal),
                    choices => choices.into_iter().flatten().collect(),
                };
                let auth = self.hub.0.parts.auth_of(offer)?.without_secrets();
                (offer.label.clone().unwrap_or_default(), auth, choices)
            }
            Target::Existing { slug, id, binding } => {
                let (found, _) = self.with_accounts(person, slug).await?;
                if (&*found.id, &found.binding) != (id.as_str(), binding) {
                    let message =
                        "the connection has changed since this link was made; ask for another";
                    return Err(Error::new(ErrorKind::Conflict, message));
                }
                let label = found.connection.label.as_ref().unwrap_or(slug).clone();
                (label, found.auth.without_secrets(), vec![Sharing::of(found.access)])
            }
        };
        let Link { action, ref requester, expires_at, .. } = *link;
        Ok(SetupLink { action, requester: requester.clone(), label, auth, choices, expires_at })
    }

    /// Somebody else's link looks like one that does not exist, since its token has been through a chat.
    async fn load_link(&self, person: &Caller, token: &str) -> Result<(Link, Version)> {
        let found = self.hub.shelf(person).get_sealed::<Link>(&link_key(token)).await?;
        let is_usable =
            |link: &Link| link.requester.user == person.user && SystemTime::now() < link.expires_at;
        found.filter(|(link, _)| is_usable(link)).ok_or_else(no_link)
    }

    /// Takes the link's one use.
    async fn take_link(&self, person: &Caller, token: &str, sharing: Sharing) -> Result<Link> {
        let (link, version) = self.load_link(person, token).await?;
        if !link.requester.is_same_user(person) {
            return Err(Error::new(ErrorKind::Denied, "this link was made for another agent"));
        }
        if !self.show(person, &link).await?.choices.contains(&sharing) {
            let message = format!("this person may not connect a {} account here", json!(sharing));
            return Err(Error::new(ErrorKind::Denied, message));
        }
        let is_ours = self.hub.shelf(person).delete(&link_key(token), version).await?;
        is_ours.then_some(link).ok_or_else(no_link)
    }

    async fn or_put_back<T>(&self, token: &str, link: &Link, result: Result<T>) -> Result<T> {
        // After a failure of the store, the link may have done its work all the same.
        if result.as_ref().is_err_and(|error| error.kind() != ErrorKind::Store) {
            self.put_link(token, link).await?;
        }
        result
    }

    async fn put_link(&self, token: &str, link: &Link) -> Result<()> {
        let (shelf, key) = (self.hub.shelf(&link.requester), link_key(token));
        shelf.put_sealed(&key, Value::Null, link, None, Some(link.expires_at)).await.map(drop)
    }
}

fn link_key(token: &str) -> String {
    key(&["link", &Digest::of_bytes(token.as_bytes()).to_string()])
}

fn no_link() -> Error {
    let message = "this link has been used, has expired or is somebody else's; ask for another";
    Error::new(ErrorKind::NotFound, message)
}
