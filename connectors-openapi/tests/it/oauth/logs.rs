//! No secret of a sign-in shows anywhere, from its beginning to its revocation.

use std::io::{Read as _, Seek as _};
use std::sync::Arc;

use connectors_core::Access;
use connectors_core::store::{MemoryStore, Store};
use http::StatusCode;
use tracing::Dispatch;

use super::*;

#[tokio::test]
async fn no_secret_is_logged_shown_or_stored_in_the_clear() {
    let file = Arc::new(tempfile::tempfile().unwrap());
    let logger = || tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE);
    // While there is only one subscriber, a line that another test reaches first is turned off for all.
    let _second = Dispatch::new(logger().finish());
    let _logging = tracing::subscriber::set_default(logger().with_writer(file.clone()).finish());

    let (issuer, store, me) = (Issuer::start().await, MemoryStore::default(), Caller::local());
    let hub = builder(&[&issuer]).store(store.clone()).build().unwrap();
    let auth = oauth(json!({"client_id": "app", "client_secret": "canary-registered"}));
    let connection = api(&issuer).with_auth(auth).with_label("api").with_access(Access::PerUser);
    let mut shown = format!("{:?}", hub.connections().create_for_setup(&me, connection).await);
    shown += &format!("{:?}", sign_in(&hub, "api").await);
    issuer.state().access.clear();
    let refreshed = call(&hub).await;
    shown += &format!("{refreshed:?} {:?} {hub:?}", hub.connections().list(&me).await);
    assert_eq!(token(refreshed), 2);

    issuer.state().access.clear();
    let echo = "canary-refresh-2 canary-access-2 canary-registered";
    let echo = json!({"error": "invalid_request", "error_description": echo});
    for status in [StatusCode::BAD_REQUEST, StatusCode::BAD_GATEWAY] {
        issuer.state().answers.insert("/token", (status, echo.clone()));
        shown += &format!("{:?}", call(&hub).await.unwrap_err());
    }
    shown += &format!("{:?}", store.list("local", "", None, 100).await.unwrap());
    issuer.state().answers.insert("/revoke", (StatusCode::BAD_REQUEST, echo));
    hub.connections().disconnect(&me, "api").await.unwrap();

    (&*file).rewind().unwrap();
    (&*file).read_to_string(&mut shown).unwrap();
    assert!(shown.contains("not revoked"), "the log is missing: {shown}");
    let exchange = issuer.requests("/token").remove(0);
    let basic = exchange.headers["authorization"].to_str().unwrap().trim_start_matches("Basic ");
    for secret in ["canary", basic, exchange.params["code_verifier"].as_str().unwrap()] {
        let lines: Vec<_> = shown.lines().filter(|line| line.contains(secret)).collect();
        assert!(lines.is_empty(), "{lines:#?}");
    }
}
