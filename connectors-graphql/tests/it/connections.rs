//! Settings, schemas, credentials and replies.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use connectors_core::auth::{Auth, AuthStrategy, Credential};
use connectors_core::testing::ConnectorContract;
use connectors_core::{
    Caller, ConnectorFactory as _, ErrorKind, Hub, Limits, Result, Source as _, async_trait,
};
use connectors_graphql::{GraphQl, GraphQlFactory};
use serde_json::json;

use crate::support::{SDL, Server, Shop, assert_fails, ran, unattended};

const ME: &str = "{ me { name } }";
const KEY: &str = "canary-key-123";

#[tokio::test]
async fn it_keeps_the_contract_of_a_kind() {
    let server = Server::start().await;
    ConnectorContract::new(server.source(), "graphql_execute", json!({"query": ME}))
        .network(server.network())
        .invalid(json!({"query": "{ nope }"}))
        .check()
        .await;
}

#[tokio::test]
async fn a_schema_comes_from_a_file_a_url_or_a_document() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shop.graphql");
    fs::write(&file, SDL).unwrap();
    let document = graphql_parser::parse_schema::<&str>(SDL).unwrap();
    let from_file = Shop::open(|it| GraphQl::new(it.url()).schema_file(&file)).await;
    let from_document = Shop::open(|it| GraphQl::new(it.url()).schema_document(&document)).await;
    let from_url = Shop::open(|it| GraphQl::new(it.url()).schema_url(it.url() + ".sdl")).await;
    from_url.server.reply(200, SDL);
    for (shop, requests) in [(from_file, 1), (from_document, 1), (from_url, 2)] {
        ran(shop.run(ME).await);
        assert_eq!(shop.server.take().len(), requests);
    }

    let mut limits = Limits::default();
    limits.max_source_bytes = 100;
    let shop = Shop::open(|it| GraphQl::new(it.url()).schema_file(&file).with_limits(limits)).await;
    shop.refuses(ME, ErrorKind::LimitExceeded, "max_source_bytes").await;
}

#[tokio::test]
async fn when_introspection_is_off_the_error_says_what_to_do() {
    let shop = Shop::open(|server| GraphQl::new(server.url())).await;
    for _ in 0..3 {
        shop.server.reply(400, r#"{"errors":[{"message":"no introspection here"}]}"#);
    }
    let error = shop.run(ME).await.unwrap_err().to_string();
    assert!(error.contains("no introspection here") && error.contains("`schema`"), "{error}");
}

#[test]
fn files_and_raised_limits_are_the_operators() {
    let (factory, url) = (GraphQlFactory::default(), "https://shop.example.com/graphql");
    for (settings, operator_only) in [
        (json!({"url": url}), false),
        (json!({"url": url, "schema_text": SDL, "limits": {"max_depth": 5}}), false),
        (json!({"url": url, "schema": "shop.graphql"}), true),
        (json!({"url": url, "limits": {"max_depth": 50}}), true),
    ] {
        assert_eq!(factory.inspect(&settings).unwrap().operator_only, operator_only, "{settings}");
    }
    for (settings, words) in [
        (json!({"url": "ftp://shop.example.com"}), "https://"),
        (json!({"url": url, "schema": "a", "schema_text": "b"}), "at most one"),
        (json!({"url": url, "limits": {"max_depth": 101}}), "from 1 to 100"),
    ] {
        assert_fails(factory.inspect(&settings), ErrorKind::Config, words);
    }
}

#[tokio::test]
async fn each_credential_is_sent_and_scrubbed() {
    for (auth, expected) in [
        (Auth::bearer(KEY), "Bearer canary-key-123"),
        (Auth::api_key(KEY), "Bearer canary-key-123"),
        (Auth::header("x-token", KEY), r#""x-token": "#),
        (Auth::query("key", KEY), "/graphql?key=canary-key-123"),
        (Auth::basic("ada", KEY), "Basic YWRhOmNhbmFyeS1rZXktMTIz"),
    ] {
        let shop = Shop::open(|server| server.source().with_auth(auth)).await;
        shop.server.reply(200, json!({"data": {"me": {"name": KEY}}}).to_string());
        assert!(!format!("{:?}", ran(shop.run(ME).await)).contains(KEY));
        let seen = shop.server.take().remove(0);
        let sent = format!("{} {:?}", seen.uri, seen.headers);
        assert!(sent.contains(expected), "{sent}");
    }
}

#[tokio::test]
async fn a_strategy_is_refreshed_after_a_401() {
    #[derive(Debug, Default)]
    struct Vault(AtomicBool);

    #[async_trait]
    impl AuthStrategy for Vault {
        async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
            Credential::bearer(if self.0.load(Ordering::SeqCst) { "fresh" } else { "stale" })
        }

        async fn refresh(&self, _: &Caller, _: &str, _: &Credential) -> Result<bool> {
            Ok(!self.0.swap(true, Ordering::SeqCst))
        }
    }

    let server = Server::start().await;
    let hub = Hub::builder().network(server.network()).auth_strategy("vault", Vault::default());
    let hub = hub.add("shop", server.source().with_auth(Auth::strategy("vault"))).build().unwrap();
    let shop = Shop { server, hub, caller: Caller::local() };
    shop.server.reply(401, "");
    ran(shop.run(ME).await);
    let sent = shop.server.take().into_iter().map(|it| it.headers["authorization"].clone());
    assert_eq!(Vec::from_iter(sent), ["Bearer stale", "Bearer fresh"]);
}

#[tokio::test]
async fn partial_data_comes_with_its_errors_and_its_digits() {
    let shop = Shop::under(unattended()).await;
    let partial =
        r#"{"data":{"a":0.12345678901234567890123456789,"b":null},"errors":[{"message":"no b"}]}"#;
    for (status, body, is_error) in [
        (200, partial, false),
        (200, r#"{"data":{"a":null}}"#, false),
        (200, r#"{"data":{"a":null},"errors":[{"message":"no a"}]}"#, true),
        (400, r#"{"errors":[{"message":"too costly"}]}"#, true),
    ] {
        shop.server.reply(status, body.replace(',', ",\n "));
        let output = ran(shop.run(ME).await);
        assert_eq!((&*output.to_text(), output.is_error), (body, is_error));
        let exact = body.replace(":0.1", r#":"0.1"#).replace("89,", r#"89","#);
        assert_eq!(output.structured, Some(serde_json::from_str(&exact).unwrap()));
    }
    shop.server.reply(200, "<html>Sign in</html>");
    assert_fails(shop.run(ME).await, ErrorKind::Upstream, "not a GraphQL response (HTTP 200)");
}

#[tokio::test]
async fn a_query_is_tried_again_and_a_mutation_never() {
    let shop = Shop::under(unattended()).await;
    shop.server.reply(502, "");
    ran(shop.run(ME).await);
    assert_eq!(shop.server.take().len(), 2);
    shop.server.reply(502, "");
    let deleted = shop.run("mutation { deleteOrder(id: 1) }").await;
    assert_fails(deleted, ErrorKind::OutcomeUnknown, "502");
    assert_eq!(shop.server.take().len(), 1);
}
