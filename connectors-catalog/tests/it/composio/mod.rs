//! The kind `composio`, against a stand-in.

mod accounts;
mod cloud;
mod tools;

use std::sync::Arc;

use connectors_catalog::Composio;
use connectors_core::policy::{Approval, Rules};
use connectors_core::{
    Caller, Connection, Hub, Outcome, Result, Risk, Role, SignInOptions, SignedIn, Source as _,
    Status, ToolCall,
};
use parking_lot::Mutex;
use serde_json::{Value, json};

use self::cloud::{Cloud, PROJECT_KEY};
use crate::support::{Vendor, reply};

struct Scene {
    vendor: Vendor,
    cloud: Arc<Mutex<Cloud>>,
    hub: Hub,
}

fn project() -> Composio {
    Composio::new(PROJECT_KEY)
}

fn person(user: &str) -> Caller {
    Caller::new("acme", "assistant", user).with_role(Role::Admin)
}

impl Scene {
    /// With a toolkit whose writes need no approval, as the operator's connection `it`.
    fn new(toolkit: &str) -> Self {
        let rules = Rules::default().approval(Risk::Write, Approval::Allow);
        Self::with(project().toolkit(toolkit).with_policy(rules))
    }

    fn with(connection: Connection) -> Self {
        let (vendor, cloud) = (Vendor::default(), Arc::<Mutex<Cloud>>::default());
        let answering = Arc::clone(&cloud);
        vendor.answer_with(move |seen| {
            assert_eq!(seen.url.origin().ascii_serialization(), "https://backend.composio.dev");
            assert_eq!(seen.header("x-api-key"), Some(PROJECT_KEY));
            let query = seen.url.query_pairs().into_owned().collect();
            let (status, body) = answering.lock().answer(
                seen.method.as_str(),
                seen.url.path(),
                &query,
                &seen.json(),
            );
            Some(reply(status, &body))
        });
        let hub = vendor.hub(project().catalog()).factories(project().factories());
        Self { hub: hub.add("it", connection).build().unwrap(), vendor, cloud }
    }

    /// Begins a sign-in, which leaves the account in `status`. Gives the callback.
    async fn visit(&self, who: &Caller, slug: &str, status: &'static str) -> String {
        let begun = self.hub.connections().begin_sign_in(who, slug, SignInOptions::default()).await;
        self.cloud.lock().visit(begun.unwrap().url.as_str(), status)
    }

    async fn sign_in(&self, who: &Caller, slug: &str) -> SignedIn {
        let callback = self.visit(who, slug, "ACTIVE").await;
        self.hub.connections().finish_sign_in(who, &callback).await.unwrap()
    }

    async fn call(&self, who: &Caller, tool: &str, arguments: Value) -> Result<Outcome> {
        self.hub.call(who.clone(), ToolCall::new(tool, arguments)).await
    }

    /// The connected account that a call runs on.
    async fn runs_on(&self, who: &Caller, tool: &str) -> Value {
        match self.call(who, tool, json!({})).await {
            Ok(Outcome::Done(output)) => output.structured.unwrap()["ran_on"].clone(),
            other => panic!("expected a result, got {other:?}"),
        }
    }

    async fn status(&self, who: &Caller) -> Status {
        self.hub.connections().get(who, "it").await.unwrap().status
    }

    fn set(&self, account: &str, status: &'static str) {
        self.cloud.lock().accounts.get_mut(account).unwrap().status = status;
    }

    fn accounts(&self) -> Vec<String> {
        self.cloud.lock().accounts.keys().cloned().collect()
    }

    /// The requests since the last look, without the base URL.
    fn lines(&self) -> Vec<String> {
        let base = "https://backend.composio.dev/api/v3.1";
        self.vendor.take().iter().map(|seen| seen.line().replace(base, "")).collect()
    }
}
