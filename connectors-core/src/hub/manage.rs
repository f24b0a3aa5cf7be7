//! What a person does to a connection: switching tools, and accepting changes.

use std::sync::Arc;

use super::Hub;
use super::inventories::{Accept, switches_key};
use crate::policy::Switches;
use crate::store::Shelf;
use crate::{
    Caller, Changes, Error, ErrorKind, OperationStatus, Result, Role, Standing, View, nearest,
};

impl Hub {
    /// Every accepted operation of a connection, disabled ones too. For people, not for a model.
    pub async fn operations(&self, caller: &Caller, slug: &str) -> Result<Vec<OperationStatus>> {
        let view = self.view(caller, slug).await?;
        Ok(view.inventory().operations().iter().map(|operation| view.status(operation)).collect())
    }

    /// Switches one operation on or off for the agent of `admin`, from the next call on any replica.
    pub async fn switch(
        &self,
        admin: &Caller,
        slug: &str,
        operation: &str,
        on: bool,
    ) -> Result<()> {
        require_admin(admin)?;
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
        require_admin(admin)?;
        self.edit_switches(admin, slug, |switches| *switches = Switches::all(on)).await
    }

    /// Lists the source afresh, accepts what changed, and gives the difference.
    ///
    /// A change that would take a fixed pin off an operation stays held back, in [`Changes::unpinned`].
    pub async fn rediscover(&self, admin: &Caller, slug: &str) -> Result<Changes> {
        self.accept(admin, slug, Accept::All).await
    }

    /// Accepts one changed operation, though a fixed pin no longer applies to it.
    pub async fn accept_unpinned(&self, admin: &Caller, slug: &str, operation: &str) -> Result<()> {
        let changes = self.accept(admin, slug, Accept::Unpinned(operation)).await?;
        if changes.changed.contains(operation) {
            return Ok(());
        }
        let message = format!("`{}` has no change to accept", nearest::short(operation));
        Err(Error::new(ErrorKind::NotFound, message).with_connection(slug))
    }

    async fn accept(&self, admin: &Caller, slug: &str, accept: Accept<'_>) -> Result<Changes> {
        require_admin(admin)?;
        let session = self.session(self.connection(admin, slug)?, admin).await?;
        let cx = session.context(&Arc::new(admin.clone()));
        let listing = session.discover(&cx).await.map_err(|error| error.with_connection(slug))?;
        let changes = self.0.inventories.record(&session, &cx, &listing, accept).await;
        changes.map_err(|error| error.with_connection(slug))
    }

    async fn view(&self, caller: &Caller, slug: &str) -> Result<View> {
        let session = self.session(self.connection(caller, slug)?, caller).await?;
        let loaded =
            self.0.inventories.load(&session, &session.context(&Arc::new(caller.clone()))).await;
        loaded.map(|loaded| loaded.view).map_err(|error| error.with_connection(slug))
    }

    async fn edit_switches(
        &self,
        admin: &Caller,
        slug: &str,
        edit: impl Fn(&mut Switches) + Sync,
    ) -> Result<()> {
        let (shelf, edit) = (self.shelf(admin), &edit);
        let key = &switches_key(self.connection(admin, slug)?, admin);
        Shelf::until_written(|| async move {
            let (switches, version) = shelf.get::<Switches>(key).await?.unzip();
            let mut switches = switches.unwrap_or_default();
            edit(&mut switches);
            Ok(shelf.put(key, &switches, version, None).await?.map(drop))
        })
        .await
    }
}

fn require_admin(caller: &Caller) -> Result<()> {
    match caller.role >= Role::Admin {
        true => Ok(()),
        false => {
            Err(Error::new(ErrorKind::Denied, "only an admin or an owner can change a connection"))
        }
    }
}
