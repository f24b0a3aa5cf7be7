//! Ending a connection. Each step can run again, so that a crash loses none.

use super::Connections;
use crate::accounts::{Holder, Wallet};
use crate::connection::{Entry, Roster, Stage};
use crate::hub::admission::no_connection;
use crate::store::key;
use crate::{Action, Caller, KeptGrant, Limits, Result};

impl Connections<'_> {
    /// Ends a saved connection for good, from the next call on any replica.
    ///
    /// The host's hook runs first. Then each account that backs nothing else is revoked where that
    /// is possible and deleted, and sessions are closed. After a failure, call it again.
    ///
    /// Gives what a broker reports of grants that the provider may keep.
    pub async fn disconnect(&self, person: &Caller, slug: &str) -> Result<Vec<KeptGrant>> {
        let books = self.hub.books(person).await?;
        let entry = books.roster.get(slug).ok_or_else(|| no_connection(slug))?;
        let action =
            Action::Disconnect { access: entry.access, is_own: entry.creator == person.user };
        match self.hub.permit(person, action) {
            Err(_) if !entry.is_open_to(&person.user) => return Err(no_connection(slug)),
            other => other?,
        }
        if entry.is_live() {
            let hook = self.hub.0.lifecycle.before_disconnect(person, slug);
            Limits::default().wait_for("the host's hook", hook).await?;
            self.advance(person, entry, Stage::Ending).await?;
        }
        let kept = self.release_everywhere(person, &entry.id, |_, _| true).await?;
        self.hub.0.sessions.close(|key| *key.connection == entry.id).await;
        self.forget(person, &entry.id).await?;
        self.advance(person, entry, Stage::Ended).await.map(|()| kept)
    }

    async fn advance(&self, person: &Caller, entry: &Entry, stage: Stage) -> Result<()> {
        let advance = |roster: &mut Roster| {
            roster.entries.iter_mut().filter(|it| it.id == entry.id).for_each(|it| it.stage = stage)
        };
        self.hub.shelf(person).edit(&Roster::key(&person.agent), advance).await.map(drop)
    }

    /// Deletes all that the store keeps under a saved connection's id.
    pub(super) async fn forget(&self, person: &Caller, id: &str) -> Result<()> {
        let shelf = self.hub.shelf(person);
        for sort in ["connection", "accepted", "switches", "issuer", "listener", "inbox", "event"] {
            shelf.remove_all(&key(&[sort, id, ""])).await?;
        }
        shelf.remove(&key(&["pinned", id])).await
    }

    /// Detaches from a connection the accounts that `chosen` takes by holder and binding.
    pub(super) async fn release_everywhere(
        &self,
        person: &Caller,
        connection: &str,
        chosen: impl Fn(&Holder, &str) -> bool + Sync,
    ) -> Result<Vec<KeptGrant>> {
        let mut kept = Vec::new();
        let wallets = self.hub.shelf(person).list::<Wallet>(&Holder::prefix(&person.agent)).await?;
        for Wallet { holder, accounts } in wallets {
            // An account that backs nothing is one whose release was cut short.
            let is_due =
                accounts.iter().any(|it| it.backs.is_empty() || it.backs.contains_key(connection));
            if let Some(holder) = holder.filter(|_| is_due) {
                let is_chosen = |_: &str, bound: &str| chosen(&holder, bound);
                kept.extend(self.release(person, &holder, connection, is_chosen).await?);
            }
        }
        Ok(kept)
    }

    /// Detaches the accounts that `chosen` takes by id and binding, and ends those that then back nothing.
    pub(super) async fn release(
        &self,
        person: &Caller,
        holder: &Holder,
        connection: &str,
        chosen: impl Fn(&str, &str) -> bool + Sync,
    ) -> Result<Vec<KeptGrant>> {
        let (shelf, key) = (self.hub.shelf(person), holder.key());
        let detach = |wallet: &mut Wallet| {
            for slot in &mut wallet.accounts {
                slot.backs
                    .retain(|id, binding| id != connection || !chosen(&slot.info.id, binding));
            }
        };
        let (wallet, mut kept) = (shelf.edit(&key, detach).await?, Vec::new());
        for slot in wallet.accounts.iter().filter(|slot| slot.backs.is_empty()) {
            let id = &slot.info.id;
            kept.extend(self.hub.end_account(&person.tenant, holder, id).await?);
            self.hub
                .0
                .sessions
                .close(|key| key.tenant == person.tenant && key.account == *id)
                .await;
            let remove = |wallet: &mut Wallet| {
                wallet.accounts.retain(|it| it.info.id != *id || !it.backs.is_empty())
            };
            shelf.edit(&key, remove).await?;
        }
        Ok(kept)
    }
}
