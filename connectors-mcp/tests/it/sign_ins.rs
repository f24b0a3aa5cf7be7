//! A call that waits for a sign-in, and what comes after it.

use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use connectors_core::auth::{Auth, OAuth, OAuthClient};
use connectors_core::store::{MemoryStore, Store};
use connectors_core::*;
use serde_json::json;
use url::Url;

use crate::support::*;

const CALLBACK: &str = "http://127.0.0.1/callback";

/// Two hubs on one store, with a connection that has no account yet.
pub(crate) async fn hubs(fake: &Fake, store: &MemoryStore) -> [Hub; 2] {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let issuer = format!("http://{}", listener.local_addr().unwrap());
    let token = post(async || Json(json!({"access_token": "a-token", "token_type": "Bearer"})));
    tokio::spawn(axum::serve(listener, Router::new().route("/token", token)).into_future());
    let oauth = OAuth::default()
        .with_client_id("us")
        .with_authorization_url(format!("{issuer}/authorize"))
        .with_token_url(format!("{issuer}/token"));
    let connection = (fake.serve(Wire::Json).await)
        .with_auth(Auth::oauth(oauth))
        .with_limits(limits(|it| it.max_waiting_calls = 2));
    let builder = || Hub::builder().network(loopback()).oauth(OAuthClient::new(CALLBACK));
    [(); 2].map(|()| builder().store(store.clone()).add("s", connection.clone()).build().unwrap())
}

async fn work(hub: &Hub) -> Result<Outcome> {
    hub.call(Caller::local(), ToolCall::new("s__work", json!({}))).await
}

#[track_caller]
fn sign_in(result: Result<Outcome>) -> SignIn {
    match result {
        Ok(Outcome::NeedsSignIn(sign_in)) => *sign_in,
        other => panic!("expected a sign-in, got {other:?}"),
    }
}

#[tokio::test]
async fn a_call_waits_for_a_sign_in_and_then_for_approval_under_one_id() {
    let (fake, user) = (Fake::new(NEW), Caller::local());
    let [first, second] = hubs(&fake, &MemoryStore::default()).await;
    let waiting = sign_in(work(&first).await);
    assert_eq!(
        second.waiting(&user).await.unwrap(),
        [Outcome::NeedsSignIn(waiting.clone().into())]
    );
    assert_eq!(sign_in(second.resume(user.clone(), &waiting.id).await).id, waiting.id);
    let early = second.decide(&user, &waiting.id, Decision::Approve).await;
    assert_eq!(early.unwrap_err().kind(), ErrorKind::Conflict);

    let url = Url::parse(&waiting.url).unwrap();
    let (_, state) = url.query_pairs().find(|(name, _)| name == "state").unwrap();
    let callback = format!("{CALLBACK}?code=c&state={state}");
    let signed_in = second.connections().finish_sign_in(&user, &callback).await.unwrap();
    assert_eq!(signed_in.pending.as_ref(), Some(&waiting.id));
    let asked = second.resume(user.clone(), &waiting.id).await.unwrap();
    assert!(matches!(&asked, Outcome::NeedsApproval(it) if it.id == waiting.id), "{asked:?}");

    first.decide(&user, &waiting.id, Decision::Approve).await.unwrap();
    for hub in [&first, &second] {
        assert_eq!(Output::from(hub.resume(user.clone(), &waiting.id).await).to_text(), "done");
    }
    assert_eq!(fake.count("work"), 1);
    assert_eq!(fake.seen("work")[0]["headers"]["authorization"], "Bearer a-token");
}

#[tokio::test]
async fn calls_past_the_limit_begin_no_sign_in() {
    let store = MemoryStore::default();
    let [hub, _] = hubs(&Fake::new(NEW), &store).await;
    let records = async || store.list("local", "", None, 100).await.unwrap().len();
    sign_in(work(&hub).await);
    sign_in(work(&hub).await);
    let before = records().await;
    assert_has(work(&hub).await.unwrap_err(), "limits.max_waiting_calls");
    assert_eq!(records().await, before);
}

#[tokio::test]
async fn a_rejected_key_is_an_error_and_no_sign_in() {
    let fake = Fake::new(NEW).intercept("work", |_| Some(StatusCode::UNAUTHORIZED));
    let client = Client::new(fake.serve(Wire::Json).await.with_auth(Auth::bearer("a-key"))).await;
    assert_fails(client.work().await, ErrorKind::Unauthorized, "401");
    assert_eq!(client.hub.waiting(&Caller::local()).await.unwrap(), []);
}
