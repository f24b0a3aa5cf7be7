//! Sealing and key rotation.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde_json::json;

use super::*;
use crate::auth::Secret;

const CANARY: &str = "canary-51f0c2d9";

fn storage(store: &(impl Store + Clone), current: u8, others: &[u8]) -> Storage {
    let key = |byte| Key::new([byte; 32]);
    let keys = others.iter().copied().map(key).fold(Keys::new(key(current)), Keys::with_other);
    Storage { store: Arc::new(store.clone()), keyring: Arc::new(keys) }
}

/// Seals the canary under `key`, and gives the record.
async fn seal(shelf: Shelf<'_>, key: &str, expires_at: Option<SystemTime>) -> Record {
    let context = json!({"holder": "ann", "origins": ["https://a.example/"]});
    shelf.put_sealed(key, context, &Secret::from(CANARY), None, expires_at).await.unwrap().unwrap();
    shelf.record(key).await.unwrap().unwrap()
}

async fn read(shelf: Shelf<'_>, key: &str) -> Result<String> {
    Ok(shelf.get_sealed(key).await?.unwrap().0)
}

#[tokio::test]
async fn a_sealed_record_shows_no_secret_and_never_repeats() {
    let [one, two] = [(); 2].map(|()| storage(&MemoryStore::default(), 1, &[]));
    let record = seal(one.shelf("t"), "k", None).await;
    assert!(!String::from_utf8_lossy(&record.value).contains(CANARY));
    assert_ne!(record.value, seal(two.shelf("t"), "k", None).await.value);
    assert_eq!(read(one.shelf("t"), "k").await.unwrap(), CANARY);

    let error = one.shelf("t").get_sealed::<u8>("k").await.unwrap_err();
    assert!(!error.message().contains(CANARY), "{error}");
}

#[tokio::test]
async fn a_record_opens_only_for_its_tenant_key_holder_and_origins() {
    let storage = storage(&MemoryStore::default(), 1, &[]);
    let text = String::from_utf8(seal(storage.shelf("t"), "k", None).await.value.into()).unwrap();
    let open = |tenant, key, text: String| {
        storage.shelf(tenant).open::<String>(key, &Record::new(text, 1, None))
    };
    assert_eq!(open("t", "k", text.clone()).unwrap().0, CANARY);
    for moved in [
        open("u", "k", text.clone()),
        open("t", "l", text.clone()),
        open("", "tk", text.clone()),
        open("t", "k", text.replace("\"ann\"", "\"bob\"")),
        open("t", "k", text.replace("a.example", "b.example")),
    ] {
        assert_eq!(moved.unwrap_err().message(), "a sealed record was altered or moved");
    }
}

#[tokio::test]
async fn no_flipped_bit_goes_unnoticed() {
    let storage = storage(&MemoryStore::default(), 1, &[]);
    let value = seal(storage.shelf("t"), "k", None).await.value;
    for bit in 0..value.len() * 8 {
        let mut flipped = value.to_vec();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let opened = storage.shelf("t").open::<String>("k", &Record::new(flipped, 1, None));
        // Hex has two spellings, so this flip may leave the nonce as it was.
        let is_case = bit % 8 == 5 && matches!(value[bit / 8], b'a'..=b'f');
        assert!(opened.ok().is_none_or(|opened| is_case && opened.0 == CANARY), "bit {bit}");
    }
}

#[tokio::test]
async fn after_resealing_the_old_key_can_go() {
    let store = MemoryStore::default();
    let [old, both, new] =
        [storage(&store, 1, &[]), storage(&store, 2, &[1]), storage(&store, 2, &[])];
    let expiry = Some(SystemTime::now() + Duration::from_secs(3600));
    let before = seal(old.shelf("t"), "k", expiry).await;
    // More than a page.
    for number in 0..250 {
        seal(old.shelf("t"), &number.to_string(), None).await;
    }
    old.shelf("t").put("plain", &1, None, None).await.unwrap();
    assert_eq!(read(both.shelf("t"), "k").await.unwrap(), CANARY);
    let error = read(new.shelf("t"), "k").await.unwrap_err();
    assert!(error.message().contains(Key::new([1; 32]).id()), "{error}");

    assert_eq!(both.shelf("t").reseal().await.unwrap(), 251);
    assert_eq!(both.shelf("t").reseal().await.unwrap(), 0);
    assert_eq!(read(new.shelf("t"), "k").await.unwrap(), CANARY);
    assert!(read(old.shelf("t"), "k").await.is_err());
    let after = new.shelf("t").record("k").await.unwrap().unwrap();
    assert_eq!((after.version, after.expires_at), (before.version, expiry));
}

#[tokio::test]
async fn a_record_that_does_not_open_is_named_and_stops_no_other() {
    let store = MemoryStore::default();
    seal(storage(&store, 9, &[]).shelf("t"), "a", None).await;
    seal(storage(&store, 1, &[]).shelf("t"), "b", None).await;

    let error = storage(&store, 2, &[1]).shelf("t").reseal().await.unwrap_err();
    assert!(error.message().starts_with("1 resealed, 1 left as they were; a: "), "{error}");
    assert_eq!(read(storage(&store, 2, &[]).shelf("t"), "b").await.unwrap(), CANARY);
}

/// Lets another writer in just before the first write.
#[derive(Debug, Clone)]
struct Raced(MemoryStore, Arc<Mutex<Option<Record>>>);

#[async_trait]
impl Store for Raced {
    async fn get(&self, tenant: &str, keys: &[&str]) -> Result<Vec<Option<Record>>> {
        self.0.get(tenant, keys).await
    }

    async fn list(
        &self,
        tenant: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(String, Record)>> {
        self.0.list(tenant, prefix, after, limit).await
    }

    async fn put(&self, tenant: &str, key: &str, new: Record, at: Option<Version>) -> Result<bool> {
        let rival = self.1.lock().take();
        if let Some(rival) = rival {
            self.0.put(tenant, key, rival, at).await?;
        }
        self.0.put(tenant, key, new, at).await
    }

    async fn delete(&self, tenant: &str, key: &str, expected: Version) -> Result<bool> {
        self.0.delete(tenant, key, expected).await
    }
}

#[tokio::test]
async fn a_write_under_the_old_key_during_resealing_is_kept_and_resealed() {
    let store = MemoryStore::default();
    let rival = Record { version: 7, ..seal(storage(&store, 1, &[]).shelf("t"), "k", None).await };
    let raced = Raced(store.clone(), Arc::new(Some(rival).into()));

    assert_eq!(storage(&raced, 2, &[1]).shelf("t").reseal().await.unwrap(), 1);
    let found = storage(&store, 2, &[]).shelf("t").get_sealed("k").await.unwrap();
    assert_eq!(found, Some((CANARY.to_owned(), 7)));
}

#[test]
fn keys_are_read_from_text_and_never_shown() {
    let (one, two) = (Key::generate().unwrap(), Key::new([0xab; 32]));
    let secret = one.to_secret();
    let keys: Keys = format!("{}, {}\r\n", secret.expose(), "ab".repeat(32)).parse().unwrap();
    assert_eq!(keys.current().unwrap().id(), one.id());
    assert_eq!(keys.find(two.id()).unwrap().unwrap().bytes(), two.bytes());
    assert_eq!(format!("{two:?}"), format!("Key {{ id: {:?}, .. }}", two.id()));

    for bad in ["", CANARY, &"ab".repeat(31), &format!("{},", secret.expose())] {
        let error = bad.parse::<Keys>().unwrap_err();
        assert!(error.message().starts_with("a sealing key is 32 bytes"), "{error}");
    }
}
