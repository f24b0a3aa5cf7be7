//! A parameter fills its slot, and reaches nothing beyond it.

use connectors_catalog::Catalog;
use connectors_core::{ConnectorFactory as _, ErrorKind, Result};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use url::Url;

use crate::support::assert_fails;

fn url(name: &str, params: Value) -> Result<Url> {
    Ok(Catalog::default().inspect(&json!({"name": name, "params": params}))?.urls.remove(0))
}

#[test]
fn slots_are_filled_or_left_out() {
    let cases = [
        ("zendesk", json!({"subdomain": "acme-2"}), "https://acme-2.zendesk.com/api/v2"),
        ("sentry", json!({}), "https://mcp.sentry.dev/mcp"),
        ("sentry", json!({"organization": "a", "project": ""}), "https://mcp.sentry.dev/mcp/a"),
        ("sentry", json!({"organization": "a", "project": "b"}), "https://mcp.sentry.dev/mcp/a/b"),
        ("supabase", json!({"read_only": false}), "https://mcp.supabase.com/mcp"),
        (
            "supabase",
            json!({"project_ref": "p", "read_only": true, "features": ["database", "docs"]}),
            "https://mcp.supabase.com/mcp?project_ref=p&read_only=true&features=database,docs",
        ),
        ("github", json!({}), "https://api.githubcopilot.com/mcp/"),
        ("github", json!({"read_only": true}), "https://api.githubcopilot.com/mcp/readonly"),
        ("composio-mcp", json!({"url": "https://a.composio.dev/b"}), "https://a.composio.dev/b"),
    ];
    for (name, params, expected) in cases {
        assert_eq!(url(name, params).unwrap().as_str(), expected);
    }
}

#[test]
fn a_bad_value_is_refused_by_name() {
    let cases = [
        ("zendesk", json!({}), "params.subdomain: this is required"),
        ("zendesk", json!({"subdomain": "acme.zendesk.com"}), "only the first part"),
        ("zendesk", json!({"subdomain": "example.com/"}), "only the first part"),
        ("zendesk", json!({"subdomain": ["a", "b"]}), "a single value"),
        ("zendesk", json!({"sub": "acme"}), "this preset takes subdomain"),
        ("linear", json!({"url": "https://example.com"}), "this preset takes none"),
        ("sentry", json!({"project": "b"}), "give `organization` with it"),
        ("sentry", json!({"organization": ".."}), "params.organization: give a slug"),
        ("supabase", json!({"project_ref": "p&read_only=false"}), "give a slug"),
        ("supabase", json!({"read_only": "yes"}), "true or false"),
        ("git", json!({"repository": "--help"}), "does not start with `-`"),
        ("composio-mcp", json!({"url": "https://notcomposio.dev/"}), "under composio.dev"),
        ("composio-mcp", json!({"url": "https://composio.dev@example.com"}), "under composio.dev"),
        ("custom-rest", json!({"base_url": "file:///tmp"}), "a whole https URL"),
    ];
    for (name, params, words) in cases {
        assert_fails(url(name, params), ErrorKind::Config, words);
    }
}

#[test]
fn a_hosts_entry_cannot_have_a_slot_that_leaks() {
    let add = |url: &str, r#type: &str| {
        let params = json!({"a": {"type": r#type, "required": true, "description": "A."}});
        let source = json!({"mcp": {"url": url}});
        let entry = json!({"name": "A", "description": "A.", "category": "a", "source": source, "params": params});
        Catalog::default().with_presets(&json!({ "mine": entry }).to_string())
    };
    add("https://{a}.example.com/{a}", "subdomain").unwrap();
    let cases = [
        ("https://{a}.example.com/", "slug", "a host takes only"),
        ("https://example.com{a}/", "subdomain", "a host takes only"),
        ("https://{a}.com/x.y", "subdomain", "a host takes only"),
        ("https://example.com{/a}{a}", "slug", "a host takes only"),
        ("https://example.com/{a}", "text", "part of a longer text"),
        ("https://example.com/{b}", "slug", "mine: params.a: no setting has `{a}`"),
    ];
    for (url, r#type, words) in cases {
        assert_fails(add(url, r#type), ErrorKind::Config, words);
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_value_reaches_beyond_its_slot(value in "[a-cA1_-]{1,4}([./\\\\@:?#&=%{}, \t\n。é]|%2e|\\.\\.)?[a-c]{0,2}") {
        if let Ok(url) = url("zendesk", json!({"subdomain": value})) {
            let label = url.host_str().unwrap().strip_suffix(".zendesk.com").unwrap();
            prop_assert!(label.eq_ignore_ascii_case(&value) && !label.contains('.'));
            prop_assert_eq!((url.path(), url.query(), url.port()), ("/api/v2", None, None));
        }
        if let Ok(url) = url("sentry", json!({"organization": value})) {
            prop_assert_eq!(Vec::from_iter(url.path_segments().unwrap()), ["mcp", &value]);
            prop_assert_eq!((url.host_str(), url.query()), (Some("mcp.sentry.dev"), None));
        }
        if let Ok(url) = url("supabase", json!({"project_ref": value, "read_only": true})) {
            let pairs = json!(Vec::from_iter(url.query_pairs()));
            prop_assert_eq!(pairs, json!([["project_ref", value], ["read_only", "true"]]));
        }
    }
}
