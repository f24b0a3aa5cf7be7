//! The everyday work of each adapter that takes a key, as the vendor would see it.

mod airtable;
mod apify;
mod cloudflare;
mod firecrawl;
mod notion;
mod poyo;
mod sign_in;
mod tavily;

use connectors_catalog::{Catalog, Preset};
use connectors_core::auth::Auth;
use connectors_core::{ErrorKind, Risk, Source as _};
use serde_json::Value;

use crate::support::{Client, Seen, Vendor};

struct Service {
    vendor: Vendor,
    client: Client,
}

impl Service {
    async fn open(slug: &str) -> Self {
        let vendor = Vendor::default();
        let client = vendor.client(Preset::new(slug).with_auth(Auth::api_key("a-test-key"))).await;
        Self { vendor, client }
    }

    /// Asserts that a call sends this `METHOD URL`, with the key and with its `body` as it was given.
    async fn sends(&self, tool: &str, arguments: Value, line: &str) -> Seen {
        self.client.done(tool, arguments.clone()).await;
        let seen = self.vendor.last();
        assert_eq!(seen.line(), line);
        assert_eq!(seen.header("authorization"), Some("Bearer a-test-key"), "{tool}");
        assert_eq!(seen.json(), arguments["body"], "{tool}");
        seen
    }

    /// Asserts that a call is refused before anything is sent.
    async fn refuses(&self, tool: &str, arguments: Value) {
        self.vendor.take();
        let error = self.client.call(tool, arguments).await.expect_err(tool);
        assert_eq!(error.kind(), ErrorKind::InvalidArguments, "{error}");
        assert!(self.vendor.take().is_empty(), "{tool}");
    }
}

/// These run without approval, so each one is a decision.
#[test]
fn only_posts_that_look_things_up_are_reads() {
    let catalog = Catalog::default();
    for (slug, expected) in [
        ("airtable-api", &["list_records"][..]),
        ("apify-api", &[]),
        ("cloudflare-api", &["get_kv_values"]),
        ("firecrawl-api", &["extract", "map", "scrape", "search"]),
        ("notion-api", &["query_data_source", "search"]),
        ("poyo-api", &[]),
        ("tavily-api", &["extract", "map", "search"]),
    ] {
        let operations = catalog.get(slug).unwrap().operations().unwrap().iter();
        let reads = operations.filter(|it| it.risk == Risk::Read && it.method != "GET");
        let mut reads = Vec::from_iter(reads.map(|it| it.id.as_str()));
        reads.sort_unstable();
        assert_eq!(reads, expected, "{slug}");
    }
}
