//! What a person does to a connection: switching tools, and accepting changes.

use std::sync::Arc;

use super::acceptance::edit_pinned;
use super::admission::Choice;
use super::inventories::switches_key;
use super::{Configured, Hub, Session};
use crate::auth::Auth;
use crate::policy::Switches;
use crate::{
    Action, Caller, Changes, Context, Digest, Error, ErrorKind, Inventory, OperationStatus, Result,
    Standing, View, nearest,
};

/// What a source offers now, beside what was accepted, for a person to read before [`Hub::accept`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Preview {
    /// The difference.
    pub changes: Changes,
    /// The definitions in use.
    pub accepted: Inventory,
    /// The definitions that would replace them.
    pub offered: Inventory,
    slug: String,
    /// The tenant and account that it was listed for.
    holder: (String, String),
    /// The settings that it was listed under. An inventory can embody them, as it does a database's grants.
    recipe: Digest,
}

impl Hub {
    /// Every accepted operation of a connection, disabled ones too. For people, not for a model.
    pub async fn operations(&self, caller: &Caller, slug: &str) -> Result<Vec<OperationStatus>> {
        let view = self.view(caller, slug).await?;
        Ok(view.inventory().operations().iter().map(|operation| view.status(operation)).collect())
    }

    /// The definitions in use, with what policy hides from a model. Unlike a preview, it does not list afresh.
    ///
    /// It takes an admin, or the holder of a personal account.
    pub async fn accepted(&self, person: &Caller, slug: &str) -> Result<Inventory> {
        let (session, cx) = self.managed(person, slug).await?;
        let loaded = self.0.inventories.load(&session, &cx).await;
        loaded.map(|it| it.view.inventory().clone()).map_err(|error| error.with_connection(slug))
    }

    /// Switches one operation on or off for the agent of `admin`, from the next call on any replica.
    pub async fn switch(
        &self,
        admin: &Caller,
        slug: &str,
        operation: &str,
        on: bool,
    ) -> Result<()> {
        self.editable(admin, slug).await?;
        let view = self.view(admin, slug).await?;
        let found = view.inventory().get(operation).ok_or_else(|| {
            let hint =
                nearest::hint(operation, view.inventory().operations().iter().map(|it| it.id()));
            let message = format!("there is no operation `{}`{hint}", nearest::short(operation));
            Error::new(ErrorKind::NotFound, message).with_connection(slug)
        })?;
        if on && view.standing(found) == Standing::Denied {
            return Err(Standing::Denied.refusal(found).with_connection(slug));
        }
        self.edit_switches(admin, slug, |switches| switches.set(operation, on)).await
    }

    /// Switches all of a connection's operations, and those accepted later. Policy still applies.
    pub async fn switch_all(&self, admin: &Caller, slug: &str, on: bool) -> Result<()> {
        self.edit_switches(admin, slug, |switches| *switches = Switches::all(on)).await
    }

    /// Lists the source afresh, accepts what changed, and gives the difference.
    ///
    /// It takes an admin, or the holder of a personal account. A change that would take a fixed pin
    /// off an operation stays held back, in [`Changes::unpinned`].
    pub async fn rediscover(&self, person: &Caller, slug: &str) -> Result<Changes> {
        let (session, cx) = self.managed(person, slug).await?;
        let accept = async {
            let listing = session.discover(&cx).await?;
            self.0.inventories.record(&session, &cx, &listing, true).await
        };
        accept.await.map_err(|error| error.with_connection(slug))
    }

    /// The first half of [`rediscover`](Self::rediscover): lists the source afresh, and accepts nothing.
    pub async fn preview(&self, person: &Caller, slug: &str) -> Result<Preview> {
        let (session, cx) = self.managed(person, slug).await?;
        let preview = async {
            let offered = session.discover(&cx).await?;
            let changes = self.0.inventories.record(&session, &cx, &offered, false).await?;
            let accepted = self.0.inventories.accepted(&session, &cx).await?;
            let (slug, recipe) = (slug.to_owned(), session.connection.recipe);
            Ok(Preview { changes, accepted, offered, slug, holder: holder(&cx), recipe })
        };
        preview.await.map_err(|error: Error| error.with_connection(slug))
    }

    /// Accepts exactly what was previewed. Whatever has changed since is held back in its turn.
    pub async fn accept(&self, person: &Caller, preview: &Preview) -> Result<Changes> {
        let (session, cx) = self.managed(person, &preview.slug).await?;
        if holder(&cx) != preview.holder {
            return Err(Error::new(ErrorKind::Denied, "this preview was made for another account"));
        }
        if session.connection.recipe != preview.recipe {
            let message = "the connection's settings have changed since this preview; make another";
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        self.0.inventories.record(&session, &cx, &preview.offered, true).await
    }

    /// Lets an accepted operation run, though a fixed pin no longer applies to it.
    pub async fn accept_unpinned(&self, admin: &Caller, slug: &str, operation: &str) -> Result<()> {
        let connection = &self.editable(admin, slug).await?;
        if !self.preview(admin, slug).await?.changes.unpinned.contains(operation) {
            let message = format!("`{}` has lost no fixed pin", nearest::short(operation));
            return Err(Error::new(ErrorKind::NotFound, message).with_connection(slug));
        }

        edit_pinned(connection, self.shelf(admin), |pinned| drop(pinned.remove(operation))).await?;
        if self.preview(admin, slug).await?.changes.unpinned.contains(operation) {
            let message = "accept the change with `rediscover` first, and then the loss of the pin";
            return Err(Error::new(ErrorKind::Conflict, message).with_connection(slug));
        }
        Ok(())
    }

    async fn editable(&self, person: &Caller, slug: &str) -> Result<Arc<Configured>> {
        let (connection, _) = self.find(person, slug).await?;
        self.permit(person, Action::Edit(connection.access)).map(|()| connection)
    }

    /// The session whose inventory `person` may accept.
    async fn managed(&self, person: &Caller, slug: &str) -> Result<(Arc<Session>, Context)> {
        let seat = self.admit(person, slug, Choice::Any).await?;
        let is_own = match &seat.holder {
            Some(holder) => holder.user.is_some(),
            None => {
                matches!(seat.connection.connection.auth, Auth::Strategy(_))
                    && seat.account == person.user
            }
        };
        if !is_own {
            self.permit(person, Action::Edit(seat.connection.access))?;
        }
        let session = self.0.sessions.get(&seat, person)?;
        let cx = session.context(&Arc::new(person.clone()));
        Ok((session, cx))
    }

    /// One connection's inventory as `caller` may see it, for what a kind offers beyond tools.
    pub async fn view(&self, caller: &Caller, slug: &str) -> Result<View> {
        let session = self.0.sessions.get(&self.admit(caller, slug, Choice::Any).await?, caller)?;
        let cx = session.context(&Arc::new(caller.clone()));
        let loaded = self.0.inventories.load(&session, &cx).await;
        loaded.map(|loaded| loaded.view).map_err(|error| error.with_connection(slug))
    }

    async fn edit_switches(
        &self,
        admin: &Caller,
        slug: &str,
        edit: impl Fn(&mut Switches) + Sync,
    ) -> Result<()> {
        let key = switches_key(&*self.editable(admin, slug).await?, admin);
        self.shelf(admin).edit(&key, edit).await.map(drop)
    }
}

fn holder(cx: &Context) -> (String, String) {
    (cx.caller().tenant.clone(), cx.account().id().to_owned())
}
