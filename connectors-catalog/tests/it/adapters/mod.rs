//! What holds for every adapter. Each adapter's own wire tests are a module here.

mod office;
mod services;

use std::collections::BTreeSet;

use connectors_catalog::{Badge, Catalog, Composio, Form, Preset, Query};
use connectors_core::auth::{Auth, OAuth};
use connectors_core::{
    Access, ActionClass, Caller, ConnectorFactory, ErrorKind, Output, Risk, SignInOptions,
    Source as _, ToolCall,
};
use connectors_openapi::{Hook, OpenApi, OpenApiFactory};
use serde_json::json;

use crate::support::{Vendor, assert_fails};

const PRESET: &str = "
memo-api:
  name: Memo
  description: Short notes.
  category: documents
  service: memo
  source: { openapi: { base_url: 'https://api.memo.example/v1', headers: { Memo-Version: '2' } } }
  auth: { provider: microsoft, key: {} }
";

const DOCUMENT: &str = "
openapi: 3.1.0
paths:
  /search: { post: { operationId: search, x-risk: read, x-scopes: [memo.read] } }
  /memos/{id}/send: { post: { operationId: send, x-action-class: send, x-scopes: [memo.send] } }
";

#[derive(Debug)]
struct Stamp;

impl Hook for Stamp {
    fn decode(&self, _: Output) -> Output {
        Output::text("stamped")
    }
}

fn memo() -> Catalog {
    Catalog::default().with_adapter(PRESET, DOCUMENT, |api| api.hook("search", Stamp)).unwrap()
}

#[tokio::test]
async fn every_adapter_has_working_tools_that_state_their_risk_and_scopes() {
    let catalog = memo();
    for entry in catalog.entries().filter(|entry| entry.form() == Form::Adapter) {
        let (slug, operations) = (&entry.slug, entry.operations().unwrap());
        let connection = catalog.preset(slug).with_auth(Auth::api_key("a-test-key"));
        let client = Vendor::default().client(connection).await;
        let report = client.hub.check_connection(&Caller::local(), "it").await.unwrap();
        assert_eq!(report.problems, [], "{slug}");
        let offered = client.tools.tools().map(|tool| (tool.name.clone(), tool.risk));
        let stated = operations.iter().map(|it| (format!("it__{}", it.id), it.risk));
        assert_eq!(BTreeSet::from_iter(offered), BTreeSet::from_iter(stated), "{slug}");

        let has_scopes = operations.iter().any(|it| !it.scopes.is_empty());
        assert!(!has_scopes || entry.auth.badges().contains(&Badge::OAuth), "{slug}");
        for operation in operations {
            assert_eq!(!operation.scopes.is_empty(), has_scopes, "{slug}: {}", operation.id);
            assert!(operation.risk > Risk::Read || operation.class.is_none(), "{}", operation.id);
        }
    }
}

#[tokio::test]
async fn a_tenant_saves_an_adapter_and_gets_its_extensions_and_hooks() {
    let (vendor, person) = (Vendor::default(), Caller::local());
    let hub = vendor.hub(memo()).build().unwrap();
    let connection = Preset::new("memo-api").with_auth(Auth::api_key("a-test-key"));
    hub.connections().create(&person, connection.with_access(Access::Private)).await.unwrap();

    let view = hub.view(&person, "memo_api").await.unwrap();
    assert_eq!(view.operation("send").unwrap().class(), Some(ActionClass::Send));
    // A POST that is not believed to be a read would wait for approval.
    let result = hub.call(person, ToolCall::new("memo_api__search", json!({}))).await;
    assert_eq!(Output::from(result).to_text(), "stamped");
    let seen = vendor.last();
    assert_eq!(seen.line(), "POST https://api.memo.example/v1/search");
    assert_eq!(seen.header("authorization"), Some("Bearer a-test-key"));
    assert_eq!(seen.header("memo-version"), Some("2"));
}

#[test]
fn client_credentials_ask_for_the_scopes_of_the_provider_and_the_operations() {
    let given = serde_json::from_value(json!({"oauth": {"grant": "client_credentials"}})).unwrap();
    let Auth::OAuth(oauth) = memo().auth(&json!({"name": "memo-api"}), &given).unwrap() else {
        panic!("expected OAuth")
    };
    assert_eq!(oauth.scopes, ["memo.read", "memo.send", "offline_access"]);
}

#[tokio::test]
async fn extensions_count_only_on_the_operators_word() {
    let (vendor, person) = (Vendor::default(), Caller::local());
    let api = || OpenApi::text(DOCUMENT).base_url("https://api.memo.example");
    let builder = vendor.hub(Catalog::default()).add("plain", api());
    let builder = builder.add("trusted", api().trust_extensions());
    let hub = builder.factories([api().factory()]).build().unwrap();
    for (slug, risk) in [("plain", Risk::Write), ("trusted", Risk::Read)] {
        let view = hub.view(&person, slug).await.unwrap();
        assert_eq!(view.operation("search").unwrap().risk(), risk);
    }

    let saved = api().trust_extensions().with_access(Access::Private);
    assert_fails(hub.connections().create(&person, saved).await, ErrorKind::Denied, "operator");
    let remote = json!({"spec": "https://memo.example/spec.json", "trust_extensions": true});
    assert_fails(OpenApiFactory::default().inspect(&remote), ErrorKind::Config, "at a URL");
}

#[tokio::test]
async fn stated_scopes_replace_all_those_of_a_specs_scheme() {
    let scheme =
        "components: { securitySchemes: { main: { type: oauth2, flows: { authorizationCode: {
        authorizationUrl: /authorize, tokenUrl: /token, scopes: { everything: All } } } } } }";
    let api = OpenApi::text(format!("{DOCUMENT}{scheme}")).base_url("https://api.memo.example");
    for (api, scopes) in
        [(api.clone(), "everything"), (api.trust_extensions(), "memo.read memo.send")]
    {
        let own = Auth::oauth(OAuth::default().with_client_id("app"));
        let hub = Vendor::default().hub(Catalog::default()).add("it", api.with_auth(own));
        let (hub, options) = (hub.build().unwrap(), SignInOptions::default());
        let begun = hub.connections().begin_sign_in(&Caller::local(), "it", options).await.unwrap();
        assert!(begun.url.query_pairs().any(|(name, it)| name == "scope" && it == scopes));
    }
}

#[test]
fn a_misspelt_risk_is_refused() {
    let document = DOCUMENT.replace("x-risk: read", "x-risk: destructve");
    let added = Catalog::default().with_adapter(PRESET, &document, |api| api);
    assert_fails(added, ErrorKind::Config, "x-risk of `search`");
}

#[test]
fn an_adapter_is_recommended_over_the_managed_form() {
    let managed = "
    memo: { name: Memo, description: Hosted., category: documents, service: memo, source: { composio: {} } }";
    let catalog = memo().with_kind(Composio::default()).with_presets(managed).unwrap();
    let recommended = |slug| catalog.recommended_over(catalog.get(slug).unwrap());
    assert_eq!(recommended("memo").unwrap().slug, "memo-api");
    assert!(recommended("memo-api").is_none());
    assert!(recommended("youtube-composio").is_none());

    let found = catalog.search(&Query::new("memo").limit(2));
    assert_eq!(Vec::from_iter(found.entries.iter().map(|it| &it.slug)), ["memo-api", "memo"]);
    assert_eq!(catalog.entries().filter(|it| it.slug.ends_with("-composio")).count(), 13);
}
