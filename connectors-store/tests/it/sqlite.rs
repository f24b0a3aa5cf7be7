use std::path::Path;
use std::time::{Duration, SystemTime};

use connectors_core::ErrorKind;
use connectors_core::store::{Record, Store};
use connectors_core::testing::check_store;
use connectors_store::SqliteStore;
use tokio::task::JoinSet;

fn rows(file: &Path) -> i64 {
    let db = rusqlite::Connection::open(file).unwrap();
    db.query_row("SELECT count(*) FROM connectors_records", [], |row| row.get(0)).unwrap()
}

#[tokio::test]
async fn meets_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    check_store(&SqliteStore::open(folder.path().join("store.db")).await.unwrap()).await;
}

#[tokio::test]
async fn stores_that_open_a_new_file_at_once_lose_no_write() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new/store.db");
    let mut writers = JoinSet::new();
    for _ in 0..8 {
        let file = file.clone();
        writers.spawn(async move {
            let store = SqliteStore::open(file).await.unwrap();
            let mut added = 0;
            while added < 5 {
                let seen = store.get("t", &["count"]).await.unwrap().remove(0).map(|it| it.version);
                let next = Record::new("", seen.unwrap_or(0) + 1, None);
                added += i32::from(store.put("t", "count", next, seen).await.unwrap());
            }
        });
    }
    writers.join_all().await;

    let store = SqliteStore::open(file).await.unwrap();
    assert_eq!(store.get("t", &["count"]).await.unwrap(), [Some(Record::new("", 40, None))]);
    assert_eq!(store.tenants().await.unwrap(), ["t"]);
}

#[tokio::test]
async fn a_write_that_waits_for_a_lock_holds_up_no_read() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("store.db");
    let store = SqliteStore::open(&file).await.unwrap();
    let other = rusqlite::Connection::open(&file).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();

    let write = store.put("t", "k", Record::new("", 1, None), None);
    let read = async {
        assert_eq!(store.get("t", &["k"]).await.unwrap(), [None]);
        other.execute_batch("COMMIT").unwrap();
    };
    assert!(tokio::join!(write, read).0.unwrap());
}

#[tokio::test]
async fn writes_sweep_expired_records_until_none_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("store.db");
    let store = SqliteStore::open(&file).await.unwrap();
    let expired = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
        INSERT INTO connectors_records SELECT 'gone', i, 1, 1, x'' FROM n";
    rusqlite::Connection::open(&file).unwrap().execute(expired, []).unwrap();

    let later = Some(SystemTime::now() + Duration::from_secs(3600));
    store.put("t", "a", Record::new("", 1, later), None).await.unwrap();
    assert_eq!(rows(&file), 501);
    store.put("t", "b", Record::new("", 1, None), None).await.unwrap();
    assert_eq!(rows(&file), 2);
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_user_can_read_what_it_makes() {
    use std::os::unix::fs::PermissionsExt as _;

    let folder = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(folder.path().join("new/store.db")).await.unwrap();
    store.put("t", "k", Record::new("", 1, None), None).await.unwrap();
    for name in ["new", "new/store.db", "new/store.db-wal", "new/store.db-shm"] {
        let mode = folder.path().join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
}

#[tokio::test]
async fn another_kind_of_file_is_refused_by_name_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("notes.txt");
    std::fs::write(&file, "These are notes.").unwrap();

    let error = SqliteStore::open(&file).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Store);
    assert!(error.message().contains("notes.txt: file is not a database"), "{error}");
    assert_eq!(std::fs::read_to_string(file).unwrap(), "These are notes.");
}
