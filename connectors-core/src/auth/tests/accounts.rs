//! Where a credential may go, what the scrubber learns, and refreshing.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};
use url::Url;

use crate::auth::account::Issued;
use crate::auth::{Account, Auth, AuthStrategy, Credential, Fixed};
use crate::{Caller, ErrorKind, Result};

/// Gives a new token after each refresh, which takes `delay`.
#[derive(Debug)]
struct Rotating {
    refreshes: AtomicUsize,
    delay: Duration,
    succeeds: bool,
}

#[async_trait]
impl AuthStrategy for Rotating {
    async fn credential(&self, _: &Caller, _: &str) -> Result<Credential> {
        Credential::bearer(format!("token-{:03}", self.refreshes.load(SeqCst)))
    }

    async fn refresh(&self, _: &Caller, _: &str, _: &Credential) -> Result<bool> {
        sleep(self.delay).await;
        self.refreshes.fetch_add(1, SeqCst);
        Ok(self.succeeds)
    }
}

fn account(strategy: Arc<dyn AuthStrategy>, origin: &str) -> Arc<Account> {
    let origins = vec![origin.parse().unwrap()];
    Arc::new(Account::new(
        "id".into(),
        Caller::local(),
        strategy,
        origins,
        vec!["other-secret".into()],
    ))
}

fn fixed(auth: &Auth, origin: &str) -> Arc<Account> {
    account(Arc::new(Fixed(auth.credential().unwrap())), origin)
}

fn rotating(seconds: u64, succeeds: bool) -> (Arc<Rotating>, Arc<Account>) {
    let strategy =
        Arc::new(Rotating { refreshes: 0.into(), delay: Duration::from_secs(seconds), succeeds });
    (Arc::clone(&strategy), account(strategy, "https://api.test"))
}

async fn issue(account: &Account, url: &str) -> Option<Issued> {
    account.issue_for(&Url::parse(url).unwrap()).await.unwrap()
}

async fn issued(account: &Account) -> Issued {
    issue(account, "https://api.test").await.unwrap()
}

#[tokio::test]
async fn a_credential_goes_only_to_its_origin_and_prefix() {
    for prefix in ["https://api.test/v1", "https://api.test/v1/"] {
        let account = fixed(&Auth::bearer("abc"), prefix);
        for (url, covered) in [
            ("https://api.test/v1", true),
            ("https://API.test:443/v1/orders?x=1", true),
            ("https://api.test/v1/group%2Fproject", true),
            ("https://api.test/v10", false),
            ("https://api.test/", false),
            ("https://api.test/v1/../admin", false),
            ("https://api.test/v1/%2e%2e/admin", false),
            ("https://api.test/v1/..%2fadmin", false),
            ("https://api.test/v1/..;/admin", false),
            ("http://api.test/v1", false),
            ("https://api.test:8443/v1", false),
            ("https://api.test.other.test/v1", false),
        ] {
            assert_eq!(issue(&account, url).await.is_some(), covered, "{url}");
        }
    }
    let whole_origin = fixed(&Auth::bearer("abc"), "https://api.test");
    assert!(issue(&whole_origin, "https://api.test/v10").await.is_some());
}

#[tokio::test]
async fn only_a_fixed_credential_is_shared_by_default() {
    let caller = Caller::new("acme", "agent", "ada");
    assert_eq!(rotating(0, true).0.account(&caller).await.unwrap(), "ada");
    assert_eq!(Fixed(Credential::default()).account(&caller).await.unwrap(), "shared");
}

#[tokio::test]
async fn the_scrubber_learns_each_secret_part() {
    for (auth, echo, scrubbed) in [
        (
            Auth::header("Authorization", "Token abc123"),
            "Token abc123 abc123 Token",
            "[redacted] [redacted] Token",
        ),
        (
            Auth::header("Cookie", "theme=dark; id=\"0123456789\""),
            "dark 0123456789",
            "dark [redacted]",
        ),
        (
            Auth::basic("ada", "hunter2"),
            "ada hunter2 YWRhOmh1bnRlcjI=",
            "ada [redacted] [redacted]",
        ),
        (Auth::basic("sk_live_abc", ""), "sk_live_abc", "[redacted]"),
        (Auth::env("KEY", "abc123"), "abc123 other-secret", "[redacted] [redacted]"),
    ] {
        let account = fixed(&auth, "https://api.test");
        account.credential().await.unwrap();
        assert_eq!(account.scrubber().text(echo), scrubbed);
    }
}

#[tokio::test]
async fn a_kept_scrubber_knows_the_last_few_credentials() {
    let (strategy, account) = rotating(0, true);
    let scrubber = account.scrubber();
    for refreshes in 0..20 {
        strategy.refreshes.store(refreshes, SeqCst);
        account.credential().await.unwrap();
    }
    assert_eq!(scrubber.text("token-019 token-012 token-011"), "[redacted] [redacted] token-011");
}

#[tokio::test(start_paused = true)]
async fn requests_that_fail_together_share_one_refresh() {
    for succeeds in [true, false] {
        let (strategy, account) = rotating(1, succeeds);
        let rejected = join_all((0..50).map(|_| issued(&account))).await;
        let results = join_all(rejected.iter().map(|rejected| account.refresh(rejected))).await;
        assert_eq!(results, vec![Ok(succeeds); 50]);
        assert_eq!(strategy.refreshes.load(SeqCst), 1);

        account.refresh(&issued(&account).await).await.unwrap();
        assert_eq!(strategy.refreshes.load(SeqCst), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_refresh_outlives_its_caller() {
    let (strategy, account) = rotating(5, true);
    assert!(
        timeout(Duration::from_secs(1), account.refresh(&issued(&account).await)).await.is_err()
    );
    sleep(Duration::from_secs(5)).await;
    assert_eq!(strategy.refreshes.load(SeqCst), 1);
}

#[tokio::test(start_paused = true)]
async fn a_refresh_has_a_deadline() {
    let (_, account) = rotating(3600, true);
    let error = account.refresh(&issued(&account).await).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
}
