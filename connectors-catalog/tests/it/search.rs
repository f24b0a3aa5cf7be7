//! Finding entries.

use connectors_catalog::{Catalog, Preset, Query};
use connectors_core::{Access, Caller, Source as _};

use crate::support::Vendor;

fn slugs(query: &Query) -> Vec<String> {
    Catalog::default().search(query).entries.iter().map(|entry| entry.slug.clone()).collect()
}

#[test]
fn every_entry_is_found_by_its_name() {
    for entry in Catalog::default().entries() {
        assert!(slugs(&Query::new(&entry.name).limit(3)).contains(&entry.slug), "{}", entry.name);
    }
}

#[test]
fn words_and_parts_of_names_find_entries() {
    let cases = [
        ("huggingface", "hugging-face"),
        ("supab", "supabase"),
        ("jira", "atlassian"),
        ("support tickets", "zendesk"),
        ("feature flag", "posthog"),
        ("hog", "posthog"),
    ];
    for (words, slug) in cases {
        let found = slugs(&Query::new(words).limit(3));
        assert!(found.iter().any(|it| it == slug), "{words}: {found:?}");
    }
    assert!(slugs(&Query::new("qqqzzz")).is_empty() && slugs(&Query::new("???")).is_empty());
}

#[test]
fn pages_cover_everything_once() {
    let catalog = Catalog::default();
    let (mut all, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let page = catalog.search(&Query::default().offset(offset).limit(50));
        assert_eq!(page.total, catalog.entries().count());
        all.extend(page.entries.iter().map(|entry| &entry.slug));
        next = page.next;
    }
    all.sort();
    assert_eq!(all, Vec::from_iter(catalog.entries().map(|entry| &entry.slug)));
    assert!(slugs(&Query::default().offset(usize::MAX)).is_empty());
}

#[tokio::test]
async fn what_the_agent_has_or_may_not_have_is_left_out() {
    let person = Caller::local();
    let custom = Preset::new("custom-rest").param("base_url", "https://example.com");
    let builder = Vendor::default().hub(Catalog::default()).add("issues", Preset::new("linear"));
    let hub = builder.add("api", custom).build().unwrap();
    let slack = Preset::new("slack").with_access(Access::PerUser);
    hub.connections().create_for_setup(&person, slack).await.unwrap();

    let offered = async || {
        let listed = hub.connections().list(&person).await.unwrap();
        let found = slugs(&Query::default().limit(1000).for_tenant().without_connected(&listed));
        ["linear", "slack", "git", "custom-rest"].map(|slug| found.iter().any(|it| it == slug))
    };
    assert_eq!(offered().await, [false, false, false, true]);
    hub.connections().disconnect(&person, "slack").await.unwrap();
    assert_eq!(offered().await, [false, true, false, true]);
}
