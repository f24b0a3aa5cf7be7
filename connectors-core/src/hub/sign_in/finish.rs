//! From a callback to an account.

use super::{Begun, SignedIn, Trip};
use crate::accounts::Held;
use crate::auth::oauth::Callback;
use crate::hub::Connections;
use crate::{Caller, Error, ErrorKind, Result};

impl Connections<'_> {
    /// Takes the URL that `person` came back with, whole or from its path on, and keeps the tokens as an account.
    ///
    /// Any replica can finish a sign-in, once, and only for the tenant, agent and user who began it.
    pub async fn finish_sign_in(&self, person: &Caller, callback_url: &str) -> Result<SignedIn> {
        let callback = Callback::parse(callback_url)?;
        let (shelf, key) = (self.hub.shelf(person), Begun::key(person, callback.state()?));
        let unknown = || {
            let message =
                "this sign-in has expired, was finished, or is someone else's; begin again";
            Error::new(ErrorKind::NotFound, message)
        };
        let (begun, version) = shelf.get_sealed::<Begun>(&key).await?.ok_or_else(unknown)?;
        if !shelf.delete(&key, version).await? {
            return Err(unknown());
        }
        let slug = begun.connections.first().map(|(slug, ..)| slug.clone()).ok_or_else(unknown)?;
        let finished = Box::pin(self.finish(person, &slug, begun, &callback)).await;
        finished.map_err(|error| error.with_connection(slug))
    }

    async fn finish(
        &self,
        person: &Caller,
        slug: &str,
        begun: Begun,
        callback: &Callback,
    ) -> Result<SignedIn> {
        let Begun { connections, options, pending, visit, .. } = begun;
        let mut all = Vec::new();
        for (slug, id, binding) in &connections {
            let (now, _) = self.with_accounts(person, slug).await?;
            if (&*now.id, &now.binding) != (id.as_str(), binding) {
                let message = format!("`{slug}` changed during the sign-in; begin again");
                return Err(Error::new(ErrorKind::Conflict, message));
            }
            all.push(now);
        }
        let (connection, books) = self.with_accounts(person, slug).await?;
        let mut target = self.sign_in_target(person, &books, &connection, &all, &options).await?;
        let held = match visit {
            Trip::OAuth(visit) => {
                target.check(&visit)?;
                let engine = self.sign_in_engine(person, &connection, &target);
                Held::Tokens(Box::new(engine.redeem(&visit, callback).await?))
            }
            Trip::Broker { handle } => {
                target.check_brokered(&connection, &options)?;
                self.redeem_handle(person, &connection, &mut target, handle).await?
            }
        };
        // Written once: a second write could undo a refresh that came in between.
        self.keep_account(person, &connection, &target.others, &target.info, &held).await?;
        for other in all.iter().skip(1) {
            self.enter(person, other, &target.info).await?;
        }
        let (account, context) = (target.info, options.context);
        Ok(SignedIn { connection: slug.to_owned(), account, context, pending })
    }
}
