//! One refresh among all replicas, whatever goes wrong.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use connectors_core::store::{MemoryStore, Record, Store, Version};
use connectors_core::{Error, ErrorKind, Status, async_trait};
use http::StatusCode;
use tokio::sync::RwLock;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::*;
use crate::support::assert_fails;

/// A store whose next write of a credential can be made to fail, or to wait.
#[derive(Debug, Clone, Default)]
struct Flaky {
    inner: MemoryStore,
    fails_once: Arc<AtomicBool>,
    gate: Arc<RwLock<()>>,
}

#[async_trait]
impl Store for Flaky {
    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        tokio::task::yield_now().await;
        self.inner.get(tenant, keys).await
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>> {
        self.inner.list(tenant, prefix, after, limit).await
    }

    async fn put(
        &self,
        tenant: &str,
        key: &str,
        record: Record,
        expected: Option<Version>,
    ) -> Result<bool> {
        if key.starts_with("credential/") {
            drop(self.gate.read().await);
            if self.fails_once.swap(false, Ordering::SeqCst) {
                return Err(Error::new(ErrorKind::Store, "the disk is full"));
            }
        }
        self.inner.put(tenant, key, record, expected).await
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool> {
        self.inner.delete(tenant, key, expected).await
    }

    fn is_durable(&self) -> bool {
        false
    }
}

/// Two hubs with one account, whose access token the API no longer takes.
struct Scene {
    issuer: Issuer,
    store: Flaky,
    hubs: [Hub; 2],
    account: String,
}

impl Scene {
    async fn new() -> Self {
        let scene = Self::lasting(None).await;
        scene.issuer.state().access.clear();
        scene
    }

    async fn lasting(seconds: Option<u64>) -> Self {
        let (issuer, store) = (Issuer::start().await, Flaky::default());
        let hub = || builder(&[&issuer]).store(store.clone()).add("api", api(&issuer)).build();
        let hubs = [hub().unwrap(), hub().unwrap()];
        issuer.state().lifetime = seconds;
        let account = sign_in(&hubs[0], "api").await.account.id;
        issuer.state().lifetime = None;
        Self { issuer, store, hubs, account }
    }

    async fn crowd(&self) -> Vec<u64> {
        let calls = self.hubs.iter().cycle().take(100).cloned();
        JoinSet::from_iter(calls.map(|hub| async move { token(call(&hub).await) })).join_all().await
    }

    /// Starts a call, and returns once the issuer has rotated the tokens for it.
    async fn refreshing(&self) -> tokio::task::JoinHandle<Result<Outcome>> {
        let hub = self.hubs[0].clone();
        let task = tokio::spawn(async move { call(&hub).await });
        while self.issuer.refreshes() == 0 {
            assert!(!task.is_finished());
            sleep(Duration::from_millis(5)).await;
        }
        task
    }

    async fn status(&self) -> Status {
        self.hubs[1].connections().get(&Caller::local(), "api").await.unwrap().status
    }
}

#[tokio::test]
async fn two_hubs_with_fifty_rejected_calls_each_make_one_refresh() {
    let scene = Scene::new().await;
    assert_eq!(scene.crowd().await, [2; 100]);
    assert_eq!(scene.issuer.refreshes(), 1);
}

#[tokio::test]
async fn a_token_that_has_ended_is_refreshed_once_and_never_sent() {
    let scene = Scene::lasting(Some(1)).await;
    sleep(Duration::from_secs(1)).await;
    assert_eq!(scene.crowd().await, [2; 100]);
    assert_eq!((scene.issuer.refreshes(), scene.issuer.requests("/v1/x").len()), (1, 100));
}

#[tokio::test]
async fn a_dropped_caller_loses_no_token() {
    let scene = Scene::lasting(Some(1)).await;
    sleep(Duration::from_secs(1)).await;
    let gate = scene.issuer.gate.write().await;
    let task = scene.refreshing().await;
    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());
    scene.hubs[0].shutdown().await;
    drop(gate);
    assert_eq!((token(call(&scene.hubs[1]).await), scene.issuer.refreshes()), (2, 1));
}

#[tokio::test]
async fn the_lease_of_a_dead_replica_is_waited_out() {
    let scene = Scene::new().await;
    let ends = SystemTime::now() + Duration::from_millis(400);
    let key = format!("lease/{}", scene.account);
    assert!(scene.store.put("local", &key, Record::new("", 1, Some(ends)), None).await.unwrap());
    assert_eq!(token(call(&scene.hubs[0]).await), 2);
    assert!(SystemTime::now() >= ends);
}

#[tokio::test]
async fn a_holder_that_wakes_after_its_lease_still_saves_the_account() {
    let scene = Scene::new().await;
    let gate = scene.store.gate.write().await;
    let task = scene.refreshing().await;
    let (key, lease) = scene.store.list("local", "lease/", None, 1).await.unwrap().remove(0);
    assert!(scene.store.delete("local", &key, lease.version).await.unwrap());
    // This issuer refuses the spent token, and lets the grant live.
    let spent = (StatusCode::BAD_REQUEST, json!({"error": "invalid_grant"}));
    scene.issuer.state().answers.insert("/token", spent);
    waiting(call(&scene.hubs[1]).await);
    drop(gate);
    assert_eq!((token(task.await.unwrap()), scene.status().await), (2, Status::Ready));
    assert_eq!(token(call(&scene.hubs[1]).await), 2);
}

#[tokio::test]
async fn a_token_that_is_due_is_still_used_while_the_issuer_gives_no_other() {
    let statuses = [StatusCode::BAD_GATEWAY, StatusCode::TOO_MANY_REQUESTS, StatusCode::OK];
    let runs = statuses.map(async |status| {
        let scene = Scene::lasting(Some(12)).await;
        scene.issuer.state().answers.insert("/token", (status, json!("<h1>Back soon</h1>")));
        sleep(Duration::from_secs(9)).await;
        for _ in 0..2 {
            assert_eq!(token(call(&scene.hubs[0]).await), 1, "{status}");
        }
        assert_eq!((scene.issuer.refreshes(), scene.status().await), (1, Status::Ready));
    });
    JoinSet::from_iter(runs).join_all().await;
}

#[tokio::test]
async fn a_disconnect_during_a_refresh_leaves_nothing_alive() {
    let scene = Scene::new().await;
    let gate = scene.issuer.gate.write().await;
    let task = scene.refreshing().await;
    scene.hubs[1].connections().detach(&Caller::local(), "api", &scene.account).await.unwrap();
    drop(gate);
    assert!(!matches!(task.await.unwrap(), Ok(Outcome::Done(_))));
    assert_eq!(scene.store.list("local", "credential/", None, 10).await.unwrap(), []);
    let state = scene.issuer.state();
    assert_eq!((state.access.len(), state.refresh.len()), (0, 0));
}

#[tokio::test]
async fn a_failed_write_is_tried_again() {
    let scene = Scene::new().await;
    scene.store.fails_once.store(true, Ordering::SeqCst);
    assert_eq!(scene.crowd().await, [2; 100]);
    assert!(!scene.store.fails_once.load(Ordering::SeqCst));
}

#[tokio::test]
async fn the_old_refresh_token_is_kept_when_none_comes_back() {
    let scene = Scene::new().await;
    scene.issuer.state().keeps_refresh_token = true;
    for expected in [2, 3] {
        assert_eq!(token(call(&scene.hubs[0]).await), expected);
        scene.issuer.state().access.clear();
    }
}

#[tokio::test]
async fn an_outage_keeps_the_credential() {
    let scene = Scene::new().await;
    scene.issuer.state().answers.insert("/token", (StatusCode::INTERNAL_SERVER_ERROR, json!({})));
    assert_fails(call(&scene.hubs[0]).await, ErrorKind::Unavailable, "500");
    assert_eq!(scene.status().await, Status::Ready);
    scene.issuer.state().answers.clear();
    assert_eq!(token(call(&scene.hubs[0]).await), 2);
}

#[tokio::test]
async fn a_dead_grant_needs_attention_until_the_next_sign_in() {
    let scene = Scene::new().await;
    scene.issuer.state().refresh.clear();
    waiting(call(&scene.hubs[0]).await);
    assert_eq!(scene.status().await, Status::NeedsAttention);
    let (_, url) = waiting(call(&scene.hubs[1]).await);
    assert_eq!(scene.issuer.refreshes(), 1);
    assert_eq!(finish(&scene.hubs[1], &consent(&url)).await.unwrap().account.id, scene.account);
    assert_eq!(token(call(&scene.hubs[0]).await), 2);
}

#[tokio::test]
async fn a_dead_grant_does_not_flag_a_sign_in_that_came_meanwhile() {
    let scene = Scene::new().await;
    scene.issuer.state().refresh.clear();
    let gate = scene.issuer.gate.write().await;
    let task = scene.refreshing().await;
    sign_in(&scene.hubs[1], "api").await;
    drop(gate);
    assert_eq!((token(task.await.unwrap()), scene.status().await), (2, Status::Ready));
}

#[tokio::test]
async fn a_401_is_recovered_from_only_once() {
    let scene = Scene::new().await;
    scene.issuer.state().answers.insert("/v1/x", (StatusCode::UNAUTHORIZED, json!({})));
    waiting(call(&scene.hubs[0]).await);
    assert_eq!((scene.issuer.refreshes(), scene.issuer.requests("/v1/x").len()), (1, 2));
}
