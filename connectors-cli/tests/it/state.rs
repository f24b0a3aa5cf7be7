//! `--store`, the sealing key and `rotate-key`.

use std::fs;

use connectors::store::Key;
use futures_util::future::join_all;

use crate::project::{Project, Run};

const STORE: [&str; 2] = ["--store", "sqlite:state/s.db"];

fn key(byte: u8) -> String {
    Key::new([byte; 32]).to_secret().expose().to_owned()
}

#[tokio::test]
async fn first_runs_at_once_agree_on_one_private_key() {
    let project = Project::new().await;
    let ids = join_all((0..6).map(|_| project.leave_waiting(&[]))).await;
    let listing = project.run(&["pending"]).await.exits(0);
    assert!(ids.iter().all(|id| listing.stdout.contains(id)), "{listing:?}");

    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt as _;
        let file = project.data_folder().join("store.db.key");
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600);
    }
}

#[tokio::test]
async fn the_memory_store_leaves_nothing() {
    let project = Project::new().await;
    project.run(&["call", "web__save", "--store", "memory"]).await.exits(3).notes("forgets");
    assert!(!project.data_folder().exists());
}

#[tokio::test]
async fn a_lost_or_damaged_key_file_is_never_replaced() {
    let project = Project::new().await;
    project.leave_waiting(&STORE).await;
    let (file, pending) =
        (project.folder.path().join("state/s.db.key"), ["pending", STORE[0], STORE[1]]);

    fs::write(&file, "damaged").unwrap();
    project.run(&pending).await.exits(2).notes("s.db.key: a sealing key is");
    fs::remove_file(&file).unwrap();
    project.run(&pending).await.exits(2).notes("has records, but no key");
    assert!(!file.exists());
}

#[tokio::test]
async fn rotating_the_key_file_reseals_every_tenant() {
    let project = Project::new().await;
    project.leave_waiting(&[]).await;
    let id = project.leave_waiting(&["--tenant", "acme"]).await;
    let keys = || fs::read_to_string(project.data_folder().join("store.db.key")).unwrap();
    let first = keys();

    for _ in 0..2 {
        assert_eq!(project.run(&["rotate-key", "--json"]).await.exits(0).json()["resealed"], 2);
    }
    assert!(!keys().contains(first.trim()));
    project.run(&["approve", &id, "--tenant", "acme"]).await.exits(0).prints("draft");
}

#[tokio::test]
async fn keys_from_the_environment_rotate_and_leave_no_file() {
    let project = Project::new().await;
    let run = async |keys: &str, args: &[&str]| {
        Run::of(project.command(args).env("CONNECTORS_KEY", keys).spawn().unwrap()).await
    };
    let (old, new) = (key(1), key(2));
    let waiting = run(&old, &["call", "web__save", "--json"]).await.exits(3).json();
    let approve = ["approve", waiting["pending"].as_str().unwrap()];

    assert!(
        !run("canary", &approve).await.exits(2).notes("CONNECTORS_KEY: ").stderr.contains("canary")
    );
    run(&new, &approve).await.exits(1).notes("which the keyring lacks");
    run(&new, &["rotate-key"]).await.exits(1).notes("keep the old keys");
    run(&format!("{new},{old}"), &["rotate-key"]).await.exits(0).prints("resealed: 1");
    run(&new, &approve).await.exits(0);
    assert!(!project.data_folder().join("store.db.key").exists());
}
