//! The adapters for Google's products and Outlook, on the wire.

mod calendar;
mod docs;
mod drive;
mod gmail;
mod outlook;
mod sheets;
mod sign_in;

use std::collections::BTreeSet;

use connectors_catalog::{Catalog, Preset};
use connectors_core::auth::Auth;
use connectors_core::{ErrorKind, Output, Source as _};
use serde_json::Value;

use crate::support::{Client, Seen, Vendor, assert_fails};

struct Wire {
    slug: &'static str,
    vendor: Vendor,
    client: Client,
}

impl Wire {
    async fn of(slug: &'static str) -> Self {
        let vendor = Vendor::default();
        let client = vendor.client(Preset::new(slug).with_auth(Auth::bearer("a-test-token"))).await;
        Self { slug, vendor, client }
    }

    async fn sent(&self, tool: &str, arguments: Value) -> Seen {
        self.client.done(tool, arguments).await;
        let seen = self.vendor.last();
        assert_eq!(seen.header("authorization"), Some("Bearer a-test-token"), "{tool}");
        seen
    }

    /// Calls every tool but those in `hooked`, whose body is not sent as it was given. A case is the
    /// tool, its arguments, and its request below `base`, less the choice of the reply's fields.
    async fn assert_all(&self, base: &str, hooked: &[&str], cases: &[(&str, Value, &str)]) {
        for (tool, arguments, line) in cases {
            let seen = self.sent(tool, arguments.clone()).await;
            let pairs = seen.url.query_pairs().filter(|(it, _)| it != "fields" && it != "$select");
            let query = Vec::from_iter(pairs.map(|(name, value)| format!("{name}={value}")));
            let path = seen.url.as_str().split('?').next().unwrap().strip_prefix(base).unwrap();
            let sent = format!("{} {path} {}", seen.method, query.join("&"));
            assert_eq!(sent.trim_end(), *line, "{tool}");
            assert_eq!(seen.json(), arguments["body"], "{tool}");
        }
        let catalog = Catalog::default();
        let all = catalog.get(self.slug).unwrap().operations().unwrap().iter().map(|it| &*it.id);
        let called = cases.iter().map(|(tool, ..)| *tool).chain(hooked.iter().copied());
        assert_eq!(BTreeSet::from_iter(called), BTreeSet::from_iter(all));
    }

    /// What the tool makes of this reply.
    async fn read(&self, tool: &str, arguments: Value, reply: Value) -> Output {
        self.vendor.answer_with(move |_| Some(crate::support::reply(200, &reply)));
        self.client.done(tool, arguments).await
    }

    async fn assert_refuses(&self, tool: &str, arguments: Value, words: &str) {
        self.vendor.take();
        assert_fails(self.client.call(tool, arguments).await, ErrorKind::InvalidArguments, words);
        assert!(self.vendor.take().is_empty());
    }
}

/// The reply's body, which a model gets as text too.
#[track_caller]
fn body(output: &Output) -> Value {
    let body = output.structured.as_ref().unwrap()["body"].clone();
    assert!(output.to_text().contains(&body.to_string()), "{output:?}");
    body
}
