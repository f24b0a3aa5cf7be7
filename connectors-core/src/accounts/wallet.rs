//! The accounts of one holder.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::auth::AccountState;
use crate::store::key;

/// What may be shown of an account.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AccountInfo {
    /// What a model picks it by.
    pub id: String,
    /// A name for people, such as "Work".
    pub label: String,
    /// When to use it.
    pub purpose: Option<String>,
    /// Whether its credential is missing, or the source has rejected it.
    pub needs_attention: bool,
    /// Whether that is because the person has yet to finish it at its [broker](crate::auth::Broker).
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unfinished: bool,
}

impl AccountInfo {
    pub(crate) fn set_state(&mut self, state: AccountState) {
        self.needs_attention = state != AccountState::Active;
        self.is_unfinished = state == AccountState::Unfinished;
    }
}

/// Whose accounts these are: one user's, or those that all users of the agent share.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Holder {
    pub(crate) agent: String,
    pub(crate) user: Option<String>,
}

impl Holder {
    /// What the keys of all the agent's wallets start with.
    pub(crate) fn prefix(agent: &str) -> String {
        key(&["wallet", agent, ""])
    }

    pub(crate) fn wallet_key(agent: &str, user: Option<&str>) -> String {
        match user {
            Some(user) => key(&["wallet", agent, "user", user]),
            None => key(&["wallet", agent, "shared"]),
        }
    }

    pub(crate) fn key(&self) -> String {
        Self::wallet_key(&self.agent, self.user.as_deref())
    }
}

/// Holds no secret, so that a toolset can be built without opening one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wallet {
    pub(crate) holder: Option<Holder>,
    pub(crate) accounts: Vec<Slot>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub(crate) info: AccountInfo,
    /// By connection id, that connection's binding when the account was attached. A connection that
    /// moves gets another binding, which detaches every account at once.
    pub(crate) backs: BTreeMap<String, String>,
}

impl Wallet {
    /// The accounts that are attached to a connection as it is now.
    pub(crate) fn backing<'a>(
        &'a self,
        connection: &'a str,
        binding: &'a str,
    ) -> impl Iterator<Item = &'a AccountInfo> {
        let is_attached =
            move |slot: &&Slot| slot.backs.get(connection).is_some_and(|it| it == binding);
        self.accounts.iter().filter(is_attached).map(|slot| &slot.info)
    }

    pub(crate) fn slot(&mut self, id: &str) -> Option<&mut Slot> {
        self.accounts.iter_mut().find(|slot| slot.info.id == id)
    }

    /// Adds or replaces an account, and attaches it to a connection.
    pub(crate) fn attach(&mut self, info: &AccountInfo, connection: &str, binding: &str) {
        if self.slot(&info.id).is_none() {
            self.accounts.push(Slot { info: info.clone(), backs: BTreeMap::new() });
        }
        if let Some(slot) = self.slot(&info.id) {
            slot.info = info.clone();
            slot.backs.insert(connection.to_owned(), binding.to_owned());
        }
    }
}
