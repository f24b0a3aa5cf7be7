//! The contract of a store.

use std::time::{Duration, SystemTime};

use futures_util::future::join_all;

use crate::digest::random_id;
use crate::store::{Record, Store, Version};

/// Runs `store` through its contract. It writes only under tenants of its own, with random names.
pub async fn check_store(store: &dyn Store) {
    let tenant = || Tenant { store, name: format!("kit {} é", random_id().expect("a random id")) };
    writes_need_the_right_version(&tenant()).await;
    values_come_back_whole(&tenant()).await;
    tenants_are_apart(&tenant()).await;
    listing_is_by_prefix_in_pages(&tenant()).await;
    expired_records_are_absent(&tenant()).await;
    one_of_many_writers_wins(&tenant()).await;
}

struct Tenant<'a> {
    store: &'a dyn Store,
    name: String,
}

impl Tenant<'_> {
    async fn write(&self, key: &str, record: Record, expected: Option<Version>) -> bool {
        self.store.put(&self.name, key, record, expected).await.expect("put works")
    }

    async fn put(&self, key: &str, version: Version, expected: Option<Version>) -> bool {
        self.write(key, Record::new("value", version, None), expected).await
    }

    async fn delete(&self, key: &str, expected: Version) -> bool {
        self.store.delete(&self.name, key, expected).await.expect("delete works")
    }

    async fn versions(&self, keys: &[&str]) -> Vec<Option<Version>> {
        let records = self.store.get(&self.name, keys).await.expect("get works");
        records.into_iter().map(|record| Some(record?.version)).collect()
    }

    async fn keys(&self, prefix: &str, after: Option<&str>, limit: usize) -> Vec<String> {
        let page = self.store.list(&self.name, prefix, after, limit).await.expect("list works");
        page.into_iter().map(|(key, _)| key).collect()
    }
}

async fn writes_need_the_right_version(tenant: &Tenant<'_>) {
    assert!(!tenant.put("k", 1, Some(7)).await, "an absent key matches no version");
    assert!(tenant.put("k", 1, None).await, "an absent key can be created");
    assert!(!tenant.put("k", 2, None).await, "a key is created once");
    assert!(!tenant.put("k", 2, Some(7)).await, "a wrong version is refused");
    assert!(tenant.put("k", 2, Some(1)).await, "the right version is replaced");
    let found = tenant.versions(&["none", "k", "K", "k ", "k"]).await;
    assert_eq!(found, [None, Some(2), None, None, Some(2)], "get answers each exact key, in order");
    assert!(tenant.versions(&[]).await.is_empty(), "get takes an empty list");
    assert!(!tenant.delete("k", 1).await, "a stale version deletes nothing");
    assert!(tenant.delete("k", 2).await, "the right version deletes");
    assert!(!tenant.delete("k", 2).await, "a key is deleted once");
    assert!(tenant.put("k", 3, None).await, "a deleted key can be created again");
}

async fn values_come_back_whole(tenant: &Tenant<'_>) {
    let large: Vec<u8> = (0..=u8::MAX).cycle().take(2 << 20).collect();
    let expiry = SystemTime::UNIX_EPOCH + Duration::from_millis(4_102_444_800_123);
    let long_key = "k".repeat(1000);
    let records = [
        ("empty", Record::new("", Version::MIN, None)),
        (long_key.as_str(), Record::new(large, Version::MAX, Some(expiry))),
    ];
    for (key, record) in records {
        assert!(tenant.write(key, record.clone(), None).await, "any value can be written");
        let found = tenant.store.get(&tenant.name, &[key]).await.expect("get works");
        assert!(found == [Some(record)], "bytes, version and expiry come back as written");
    }
}

async fn tenants_are_apart(tenant: &Tenant<'_>) {
    assert!(tenant.put("a/k", 1, None).await);
    for name in
        [tenant.name.to_uppercase(), format!("{} ", tenant.name), format!("{}/a", tenant.name)]
    {
        let other = Tenant { store: tenant.store, name };
        assert_eq!(
            other.versions(&["a/k", "k"]).await,
            [None, None],
            "a tenant reads only its own"
        );
        assert!(other.keys("", None, 10).await.is_empty(), "a tenant lists only its own");
        assert!(!other.delete("a/k", 1).await, "a tenant deletes only its own");
        assert!(other.put("a/k", 2, None).await, "two tenants can have one key");
    }
    assert_eq!(tenant.versions(&["a/k"]).await, [Some(1)], "a tenant writes only its own");
}

async fn listing_is_by_prefix_in_pages(tenant: &Tenant<'_>) {
    for key in ["p_/b", "p_/a", "p_/B", "p_/-", "px/a", "P_/a", "p_0", "p%/a", "o"] {
        assert!(tenant.put(key, 1, None).await);
    }
    assert_eq!(tenant.keys("p_/", None, 3).await, ["p_/-", "p_/B", "p_/a"], "keys sort as bytes");
    assert_eq!(tenant.keys("p_/", Some("p_/a"), 3).await, ["p_/b"], "a page starts past `after`");
    assert_eq!(tenant.keys("p%", None, 9).await, ["p%/a"], "a prefix has no wildcards");
}

async fn expired_records_are_absent(tenant: &Tenant<'_>) {
    let past = SystemTime::now() - Duration::from_secs(60);
    assert!(tenant.put("b", 1, None).await);
    assert!(tenant.write("a", Record::new("", 1, Some(past)), None).await);
    assert_eq!(tenant.versions(&["a"]).await, [None], "an expired record is not read");
    assert_eq!(tenant.keys("", None, 1).await, ["b"], "an expired record takes no place in a page");
    assert!(!tenant.put("a", 2, Some(1)).await, "an expired record matches no version");
    assert!(!tenant.delete("a", 1).await, "an expired record cannot be deleted");
    assert!(tenant.put("a", 2, None).await, "an expired key can be created again");
    assert_eq!(tenant.versions(&["a"]).await, [Some(2)], "a write replaces the expiry");
}

async fn one_of_many_writers_wins(tenant: &Tenant<'_>) {
    let mut expected = None;
    for versions in [100..120, 200..220] {
        let won =
            join_all(versions.clone().map(|version| tenant.put("k", version, expected))).await;
        let winners: Vec<_> = versions.zip(won).filter(|it| it.1).map(|it| Some(it.0)).collect();
        assert_eq!(tenant.versions(&["k"]).await, winners, "exactly one concurrent write wins");
        expected = winners.into_iter().flatten().next();
    }
}
