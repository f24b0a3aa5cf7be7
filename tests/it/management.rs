//! Changes that a program asks for, with the built-in kinds.

use connectors::{Caller, ChangeOutcome, ErrorKind, Hub, Trust};
use serde_json::json;

#[tokio::test]
async fn every_kind_fits_the_schema_and_is_shown_to_a_person_before_it_is_reached() {
    let hub = Hub::builder().factories(connectors::factories()).build().unwrap();
    let (connections, owner) = (hub.connections(), Caller::local());
    let schema = jsonschema::validator_for(&connections.schema()).unwrap();
    let tables = json!({"invoice": {"allow": ["read"], "filter": {"id": {"_eq": 42}}}});
    let url = "https://api.example.com/v1";
    for (kind, settings) in [
        ("mcp", json!({"url": url})),
        ("openapi", json!({"spec": url})),
        ("rest", json!({"base_url": url})),
        ("graphql", json!({"url": url})),
        ("preset", json!({"name": "linear"})),
        ("database", json!({"url": "[ask]", "tables": tables})),
    ] {
        let patch = json!({"connections": {"it": {kind: settings, "access": "shared_locked"}}});
        assert!(schema.is_valid(&patch), "{kind}");
        let outcomes = connections.configure(&owner, &patch, Trust::Limited).await.unwrap();
        let ChangeOutcome::NeedsPerson(token, change) = &outcomes["it"] else {
            panic!("{kind}: {outcomes:?}");
        };
        let shown = change.differences.iter().find(|it| it.place == format!("/{kind}"));
        assert_eq!(shown.unwrap().after, Some(settings));
        if kind == "database" {
            let folder = tempfile::tempdir().unwrap();
            let url = format!("sqlite:{}", folder.path().join("music.db").display());
            let file = [("/database/url".to_owned(), url.into())].into();
            let refusal = connections.confirm_change(&owner, token, &file).await.unwrap_err();
            assert_eq!(refusal.kind(), ErrorKind::Denied, "{refusal}");
        }
    }
    assert!(!schema.is_valid(&json!({"connections": {"it": {"access": "private"}}})));
}
