//! The hub, and the little that this host keeps beside it.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;

use connectors::auth::OAuthClient;
use connectors::catalog::Catalog;
use connectors::prelude::*;
use connectors::{CallRecord, ConnectorFactory, Report, Result, SetupLinks};
use parking_lot::Mutex;

use crate::guard::Token;
use crate::samples::Samples;

/// The slug of the operator's one connection, whose tool issues set-up links.
pub(crate) const SETUP: &str = "setup";

const KEPT_RUNS: usize = 100;

pub(crate) type State = axum::extract::State<Arc<App>>;

pub(crate) struct App {
    pub(crate) hub: Hub,
    pub(crate) catalog: Catalog,
    /// Whoever opens a page. A real host reads this from its own login.
    pub(crate) person: Caller,
    pub(crate) address: SocketAddr,
    pub(crate) token: Token,
    /// The latest calls, newest first.
    pub(crate) runs: Arc<Mutex<VecDeque<CallRecord>>>,
    /// The latest check of each connection, by slug.
    pub(crate) reports: Mutex<HashMap<String, Report>>,
}

impl App {
    /// `allowed` names the local servers that connections may reach, beside the samples.
    pub(crate) fn new(address: SocketAddr, samples: &Samples, allowed: &[String]) -> Result<Self> {
        let catalog = Catalog::default().with_presets(&samples.presets())?;
        let own_kinds: [Arc<dyn ConnectorFactory>; 2] =
            [Arc::new(catalog.clone()), samples.music.clone()];
        let network = Network::default().allow(samples.tasks).allow(samples.mail);
        let network = allowed.iter().fold(network, Network::allow).allow_for_tenants();
        let offer = |preset, label| Connection::from(catalog.preset(preset)).with_label(label);
        let links = SetupLinks::new(format!("http://{address}/setup/"))
            .offer("mail", offer("sample-mail", "Mail"))
            .offer("tasks", offer("sample-tasks", "Tasks"));

        let runs = Arc::new(Mutex::new(VecDeque::new()));
        let log = Arc::clone(&runs);
        let hub = Hub::builder()
            // The first factory of a kind counts, so our catalog replaces the built-in one.
            .factories(own_kinds)
            .factories(connectors::factories())
            .network(network)
            .oauth(OAuthClient::new(format!("http://{address}/callback")).with_name("Example host"))
            .add(SETUP, links)
            .observer(move |record: &CallRecord| {
                let mut log = log.lock();
                log.push_front(record.clone());
                log.truncate(KEPT_RUNS);
            })
            .build()?;

        let person = Caller::new("acme", "assistant", "ada").with_role(Role::Admin);
        let (token, reports) = (Token::random()?, Mutex::default());
        Ok(Self { hub, catalog, person, address, token, runs, reports })
    }

    /// Tries a connection step by step, and keeps the trace for its page.
    pub(crate) async fn check(&self, slug: &str) -> Result<()> {
        let report = self.hub.check_connection(&self.person, slug).await?;
        self.reports.lock().insert(slug.to_owned(), report);
        Ok(())
    }
}
