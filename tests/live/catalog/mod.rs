//! The presets that are marked verified, started by the very commands that they name.

use std::fs;
use std::path::Path;
use std::process::Command;

use connectors::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use crate::support::Client;

fn writing() -> Rules {
    Rules::default()
        .approval(Risk::Write, Approval::Allow)
        .approval(Risk::Destructive, Approval::Allow)
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn filesystem_keeps_to_its_folders() {
    let [first, second, other] = [(); 3].map(|()| TempDir::new().unwrap());
    let folders = vec![text(first.path()), text(second.path())];
    let preset = Preset::new("filesystem").param("folders", folders);
    let client = Client::open(preset.with_policy(writing())).await;
    assert_eq!(client.tools.problems(), []);

    fs::write(first.path().join("in.txt"), "Hello").unwrap();
    let read = client.output("read_text_file", json!({"path": first.path().join("in.txt")})).await;
    assert_eq!(read.to_text(), "Hello");
    for (folder, is_allowed) in [(second, true), (other, false)] {
        let path = folder.path().join("out.txt");
        let result = client.call("write_file", json!({"path": path, "content": "Hi"})).await;
        assert_eq!(Output::from(result).is_error, !is_allowed);
        assert_eq!(path.exists(), is_allowed);
    }
    client.hub.shutdown().await;
}

fn git(folder: &Path, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let output = git.current_dir(folder).args(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn git_keeps_to_its_repository() {
    let [ours, other] = [(); 2].map(|()| TempDir::new().unwrap());
    for folder in [&ours, &other] {
        git(folder.path(), &["init"]);
        fs::write(folder.path().join("note.txt"), "Hello").unwrap();
    }
    let preset = Preset::new("git").param("repository", text(ours.path()));
    let client = Client::open(preset.with_policy(writing())).await;
    assert_eq!(client.tools.problems(), []);

    client.output("git_add", json!({"repo_path": ours.path(), "files": ["note.txt"]})).await;
    assert_eq!(git(ours.path(), &["status", "--short"]), "A  note.txt\n");
    let elsewhere = json!({"repo_path": other.path(), "files": ["note.txt"]});
    assert!(Output::from(client.call("git_add", elsewhere).await).is_error);
    assert_eq!(git(other.path(), &["status", "--short"]), "?? note.txt\n");
    client.hub.shutdown().await;
}
