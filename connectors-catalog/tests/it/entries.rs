//! The built-in data, and a host's own.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use connectors_catalog::{Catalog, Entry, Form, ParamType, Preset, Verification};
use connectors_core::auth::{Auth, Secret};
use connectors_core::{
    Access, Caller, Config, Connection, ConnectorFactory, ErrorKind, Source as _,
};
use connectors_openapi::Rest;
use serde_json::json;

use crate::support::{Vendor, assert_fails};

/// With every parameter that it takes, or only those that it requires.
fn sample(entry: &Entry, is_full: bool) -> Preset {
    let params = entry.params.iter().filter(|(_, param)| is_full || param.required);
    params.fold(Preset::new(&entry.slug), |preset, (name, param)| {
        let domain = param.domain.as_deref().unwrap_or("example.com");
        match param.r#type {
            ParamType::Flag => preset.param(name, true),
            ParamType::Url => preset.param(name, format!("https://api.{domain}/v1")),
            _ => preset.param(name, "acme"),
        }
    })
}

#[test]
fn every_preset_builds_a_connection_that_passes_the_guard() {
    let (catalog, vendor) = (Catalog::default(), Vendor::default());
    for (entry, is_full) in catalog.entries().flat_map(|it| [(it, false), (it, true)]) {
        let preset = sample(entry, is_full);
        let (slug, settings) = (&entry.slug, json!(preset));
        let built = vendor.hub(catalog.clone()).add("it", preset).build();
        built.unwrap_or_else(|error| panic!("{slug}: {error}"));
        catalog.build(&settings).unwrap();
        let inspection = catalog.inspect(&settings).unwrap();
        assert_eq!(inspection.urls.is_empty(), entry.form() == Form::Command, "{slug}");
        assert_eq!(inspection.operator_only, entry.is_operator_only(), "{slug}");

        // The hub judges these only when a sign-in begins.
        if let Auth::OAuth(oauth) = catalog.auth(&settings, &Auth::Auto).unwrap() {
            for url in
                [oauth.issuer, oauth.authorization_url, oauth.token_url].into_iter().flatten()
            {
                vendor.hub(catalog.clone()).add("it", Rest::new(url)).build().unwrap();
            }
        }
    }
    assert!(vendor.take().is_empty());
}

#[test]
fn the_best_known_servers_are_among_more_than_300() {
    let catalog = Catalog::default();
    let is_vendors = |it: &&Entry| it.form() == Form::Server && it.category != "custom";
    let servers = Vec::from_iter(catalog.entries().filter(is_vendors));
    let urls = BTreeSet::from_iter(servers.iter().map(|it| it.template()["url"].as_str()));
    assert!(servers.len() > 300 && urls.len() == servers.len());
    let names = "linear atlassian sentry cloudflare supabase posthog airtable intercom granola stripe \
        neon monday firecrawl hugging-face ahrefs fireflies incident-io lunarcrush gamma exa \
        cogni-cortex slack github hubspot";
    for slug in names.split(' ') {
        assert!(servers.iter().any(|it| it.slug == slug), "{slug}");
    }
}

#[test]
fn every_entry_describes_itself() {
    for entry in Catalog::default().entries() {
        let Entry { slug, name, description, capabilities, docs_url, .. } = entry;
        assert!(!name.is_empty() && !capabilities.is_empty(), "{slug}");
        assert!(description.ends_with('.') && !description.contains('\n'), "{slug}");
        assert!(docs_url.iter().all(|url| url.starts_with("https://")), "{slug}");
        // The live suite `catalog` runs these two.
        let is_run = matches!(slug.as_str(), "filesystem" | "git");
        assert_eq!(entry.status == Verification::Verified, is_run, "{slug}");
    }
}

#[tokio::test]
async fn a_tenant_cannot_save_a_command() {
    let (catalog, person) = (Catalog::default(), Caller::local());
    let hub = Vendor::default().hub(catalog.clone()).build().unwrap();
    let commands = Vec::from_iter(catalog.entries().filter(|it| it.form() == Form::Command));
    assert_eq!(commands.len(), 6);
    for entry in commands {
        let connection = sample(entry, false).with_access(Access::Private);
        let saved = hub.connections().create_for_setup(&person, connection).await;
        assert_fails(saved, ErrorKind::Denied, "only the operator");
    }
}

#[tokio::test]
async fn a_preset_is_saved_by_name() {
    let (vendor, person) = (Vendor::default(), Caller::local());
    let hub = vendor.hub(Catalog::default()).build().unwrap();
    let zendesk = Preset::new("zendesk").param("subdomain", "acme").with_access(Access::Private);
    let listed = hub.connections().create_for_setup(&person, zendesk).await.unwrap();
    assert_eq!((&*listed.slug, listed.source_name.as_deref()), ("zendesk", Some("zendesk")));
    let saved = json!(listed.connection);
    assert_eq!(saved["preset"], json!({"name": "zendesk", "params": {"subdomain": "acme"}}));
    assert_eq!(saved["auth"], "auto");
}

#[test]
fn a_key_in_a_custom_url_is_masked() {
    let shown = |url: &str| Connection::new(Preset::new("custom-mcp").param("url", url)).settings();
    assert_eq!(shown("https://example.com/mcp?token=abc")["params"]["url"], Secret::REDACTED);
    assert_eq!(shown("https://example.com/mcp")["params"]["url"], "https://example.com/mcp");
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    assert_fails(Catalog::default().get("lineer"), ErrorKind::Config, "did you mean `linear`");
}

#[test]
fn an_entry_is_listed_only_with_its_kind() {
    let text = "a-shop: { name: A, description: A., category: a, source: { graphql: {} } }";
    let catalog = Catalog::default().with_presets(text).unwrap();
    assert!(catalog.entries().all(|entry| entry.slug != "a-shop"));
    assert_fails(catalog.get("a-shop"), ErrorKind::Config, "needs the kind `graphql`");
}

#[test]
fn a_host_replaces_and_removes_entries() {
    let text = "linear: { name: Ours, description: A., category: a, source: { mcp: { url: 'https://example.com' } } }";
    let catalog = Catalog::default().with_presets(text).unwrap().retain(|it| it.slug != "slack");
    assert_eq!(catalog.get("linear").unwrap().name, "Ours");
    assert_fails(catalog.inspect(&json!({"name": "slack"})), ErrorKind::Config, "no preset");
    assert_eq!(Catalog::default().get("linear").unwrap().name, "Linear");
}

#[test]
fn a_config_file_gives_parameters_and_relative_paths() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("connectors.yaml");
    let text = "connections:
      files: { preset: { name: filesystem, params: { folders: [notes] } } }
      tool: { preset: { name: custom-command, params: { command: server, args: [--port, 80] } } }
      data: { preset: { name: supabase, params: { read_only: true, project_ref: 0123 } } }";
    fs::write(&path, text).unwrap();
    let config = Config::load(&path, &[Arc::new(Catalog::default())]).unwrap();
    let settings = |slug: &str| config.connections[slug].settings();
    assert_eq!(settings("files")["params"]["folders"], json!([folder.path().join("notes")]));
    assert_eq!(settings("tool")["params"]["command"], "server");
    let inspection = Catalog::default().inspect(&settings("data")).unwrap();
    assert_eq!(inspection.urls[0].query(), Some("project_ref=0123&read_only=true"));
}
