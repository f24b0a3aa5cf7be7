//! One connector, with the account and the client that it uses.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

use super::admission::Seat;
use super::configured::Credentials;
use super::lane::Lane;
use super::{Configured, Inventories, Sessions};
use crate::accounts::{Keeper, Vault};
use crate::auth::oauth::{Anonymous, Challenged, Machine};
use crate::auth::{Account, Auth, AuthStrategy, Credential, Fixed, OAuth};
use crate::context::Means;
use crate::inventory::SavedInventory;
use crate::net::Owner;
use crate::store::Version;
use crate::{
    Caller, Connector, Context, Digest, Error, ErrorKind, Inventory, Result, View, Watcher,
};

/// Between two listings in the background, so that a flood of notices is no flood of requests.
const RELIST_PAUSE: Duration = Duration::from_millis(500);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Session {
    pub(super) connection: Arc<Configured>,
    pub(super) connector: Arc<dyn Connector>,
    /// Present if the account is in the store.
    pub(super) vault: Option<Arc<Keeper>>,
    pub(super) lane: Arc<Lane>,
    pub(super) means: Arc<Means>,
    /// Held during a first discovery, so that concurrent callers share it.
    pub(super) discovering: tokio::sync::Mutex<()>,
    /// Whose call opened it. Listings in the background are made in that name.
    opener: Arc<Caller>,
    inventories: Arc<Inventories>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// Why the last first discovery failed, if it took its whole deadline to do so.
    pub(super) stalled: Option<Error>,
    /// The listing that was last recorded.
    pub(super) observed: Option<Digest>,
    /// The listing and the version of the accepted record that were last compared.
    pub(super) compared: Option<(Digest, Version)>,
    /// The last listing as the connector gave it, and as scrubbed.
    listing: Option<(Inventory, Inventory)>,
    background: Option<AbortHandle>,
    relist_again: bool,
    pub(super) closed: bool,
}

/// What a session shows its source.
pub(super) enum Presenting {
    /// The seat's account, if it has one.
    Seat,
    /// The same, in order to hear the source's challenge.
    Invitation,
    /// A credential that is being tried out.
    Trial(Credential),
}

fn context(means: &Arc<Means>, caller: &Arc<Caller>) -> Context {
    let (means, caller) = (Arc::clone(means), Arc::clone(caller));
    Context { means, caller, progress: None, trace: None }
}

impl Session {
    pub(super) fn new(
        sessions: &Sessions,
        seat: &Seat,
        caller: &Caller,
        presenting: Presenting,
        lane: Arc<Lane>,
    ) -> Result<Arc<Self>> {
        let Seat { connection, account, holder } = seat;
        let Configured { inspection, credentials, factory, settings, owner, slug, .. } =
            &**connection;
        let (auth, limits) = (&connection.auth, &connection.connection.limits);
        let (connector, opener) = (factory.build(settings)?, Arc::new(caller.clone()));
        let engine = || sessions.engine(&caller.tenant, Some(connection));
        let mut secrets = inspection.credentials.clone();
        if let Auth::OAuth(oauth) = auth {
            secrets.extend(oauth.secret());
        }
        let means = |strategy: Arc<dyn AuthStrategy>, challenged, watcher| {
            let (origins, secrets) = (inspection.origins.clone(), secrets.clone());
            let account = Account::new(account.clone(), caller.clone(), strategy, origins, secrets);
            let account = Arc::new(account.with_challenged(challenged));
            // A call that is refused fetches no credential, yet its record is scrubbed too.
            account.scrubber().learn(&auth.credential().unwrap_or_default());
            let http = sessions.net.http(*owner, Arc::clone(&account), limits);
            Arc::new(Means {
                slug: Arc::clone(slug),
                limits: limits.clone(),
                rules: Arc::clone(&connection.rules),
                http,
                account,
                watcher,
            })
        };
        let nothing = || Arc::new(Fixed(Credential::default()));

        let (mut vault, mut challenged) = (None, None::<Arc<dyn Challenged>>);
        let strategy: Arc<dyn AuthStrategy> = match (presenting, holder, credentials) {
            (Presenting::Trial(credential), ..) => Arc::new(Fixed(credential)),
            (_, Some(holder), _) => {
                let (storage, origins) = (&sessions.inventories.storage, &inspection.origins);
                let stored = Vault::new(storage, &caller.tenant, holder.clone(), account, origins);
                let keeper = vault.insert(Arc::new(Keeper::new(stored, engine())));
                challenged = Some(Arc::clone(keeper) as _);
                Arc::clone(keeper) as _
            }
            (presenting, None, Credentials::Accounts { .. }) => {
                let is_invited = matches!(presenting, Presenting::Invitation)
                    || auth.needs_sign_in()
                    || (*auth == Auth::Auto && sessions.oauth.is_some());
                challenged = is_invited.then(|| Arc::new(Anonymous) as _);
                nothing()
            }
            (_, None, Credentials::Given(_)) if matches!(auth, Auth::OAuth(_)) => {
                let bare = context(&means(nothing(), None, Watcher(Arc::new(|| ()))), &opener);
                Arc::new(Machine::new(engine(), Arc::clone(&connector), bare))
            }
            (_, None, Credentials::Given(strategy)) => Arc::clone(strategy),
        };
        Ok(Arc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            let watcher =
                Watcher(Arc::new(move || this.upgrade().iter().for_each(Self::relist_soon)));
            Self {
                connection: Arc::clone(connection),
                connector,
                vault,
                lane,
                means: means(strategy, challenged, watcher),
                discovering: tokio::sync::Mutex::default(),
                opener,
                inventories: Arc::clone(&sessions.inventories),
                state: Mutex::default(),
            }
        }))
    }

    pub(super) fn account(&self) -> &Account {
        &self.means.account
    }

    pub(super) fn context(&self, caller: &Arc<Caller>) -> Context {
        context(&self.means, caller)
    }

    /// Lets the credential go where the operator's own spec says that the source is.
    pub(super) fn trust_origins(&self, view: &View) {
        if self.connection.inspection.is_local && self.connection.owner == Owner::Operator {
            self.account().add_origins(view.inventory().origins());
        }
    }

    /// Fails early without a credential, and lets the scrubber learn it.
    pub(super) async fn credential(&self) -> Result<()> {
        self.starting(self.account().credential()).await.map(drop)
    }

    /// Asks the source afresh what it offers.
    pub(super) async fn discover(&self, cx: &Context) -> Result<Inventory> {
        self.credential().await?;
        Ok(self.scrubbed(self.starting(self.connector.discover(cx)).await?))
    }

    pub(super) async fn declared_oauth(&self, cx: &Context) -> Result<Option<OAuth>> {
        self.starting(self.connector.oauth(cx)).await
    }

    /// Gets the connector ready, and gives its listing if the source can change by itself.
    pub(super) async fn current(&self, cx: &Context) -> Result<Option<Inventory>> {
        let listing = self.starting(self.connector.current(cx)).await?;
        Ok(listing.map(|listing| self.scrubbed(listing)))
    }

    async fn starting<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let limits = &self.means.limits;
        let result = timeout(limits.startup_timeout(), work).await.unwrap_or_else(|_| {
            let limit = limits.startup_timeout_ms.map_or("timeout_ms", |_| "startup_timeout_ms");
            let waited = limits.startup_timeout().as_millis();
            let message = format!("start-up timed out after {waited} ms (limits.{limit})");
            Err(Error::new(ErrorKind::Timeout, message))
        });
        result.map_err(|error| self.account().scrubber().error(error).before_running())
    }

    /// A source can echo a credential in a description, which is stored and shown to models.
    fn scrubbed(&self, listing: Inventory) -> Inventory {
        let scrubber = self.account().scrubber();
        // A spec or a schema is kept whole. What a model is shown of it is scrubbed as a result.
        if scrubber.is_empty()
            || listing.snapshot().is_some()
            || self.connection.inspection.is_local
        {
            return listing;
        }
        if let Some((raw, clean)) = &self.state.lock().listing
            && raw.is_clone_of(&listing)
        {
            return clean.clone();
        }
        let clean = Inventory::from(SavedInventory::from(&listing).scrubbed(&scrubber));
        self.state.lock().listing = Some((listing, clean.clone()));
        clean
    }

    /// Lists again in the background, and records what changed.
    pub(super) fn relist_soon(self: &Arc<Self>) {
        let mut state = self.state.lock();
        state.relist_again = true;
        let is_running = state.background.as_ref().is_some_and(|task| !task.is_finished());
        if let (false, Ok(runtime)) =
            (is_running || state.closed, tokio::runtime::Handle::try_current())
        {
            state.background = Some(runtime.spawn(Arc::clone(self).relist()).abort_handle());
        }
    }

    async fn relist(self: Arc<Self>) {
        let cx = self.context(&self.opener);
        loop {
            {
                let mut state = self.state.lock();
                if !std::mem::take(&mut state.relist_again) {
                    state.background = None;
                    return;
                }
            }
            if let Err(error) = self.inventories.refresh(&self, &cx).await {
                tracing::debug!(connection = &*self.connection.slug, %error, "listing failed");
            }
            sleep(RELIST_PAUSE).await;
        }
    }

    /// Stops all work in the background, which would otherwise keep the connector alive.
    pub(super) fn retire(&self) {
        let mut state = self.state.lock();
        state.closed = true;
        state.background.take().inspect(|task| task.abort());
    }

    pub(super) async fn close(&self) {
        self.retire();
        // Past the deadline, dropping the connector ends what is left.
        timeout(CLOSE_TIMEOUT, self.connector.close()).await.ok();
    }
}
