//! mcp-server-git: risk, pins and approval, with effects that git itself confirms.

use std::fs;
use std::process::Command;

use connectors::prelude::*;
use serde_json::json;
use tempfile::TempDir;

use super::python_program;
use crate::support::{Client, assert_fails, done};

/// A repository with one commit, out of reach of the developer's own git settings.
struct Repository(TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(TempDir::new().unwrap());
        repository.git(&["init"]);
        repository.git(&["config", "user.name", "Test"]);
        repository.git(&["config", "user.email", "test@example.com"]);
        repository.git(&["commit", "--allow-empty", "--message", "First"]);
        repository
    }

    fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        let output = git.current_dir(self.path()).args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// A client whose every call is pinned to this repository.
    async fn client(&self, rules: Rules) -> Client {
        let mcp = Mcp::stdio(python_program("mcp-server-git")).env("HOME", self.path());
        Client::open(mcp.with_policy(rules.pin(Pin::fixed("*", "repo_path", self.path())))).await
    }
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn risk_comes_from_hints() {
    let client = Repository::new().client(Rules::default()).await;
    assert_eq!(client.tools.problems(), []);
    let risks = ["git_status", "git_commit", "git_reset"].map(|name| client.tool(name).risk);
    assert_eq!(risks, [Risk::Read, Risk::Write, Risk::Destructive]);
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_fixed_pin_is_hidden_and_beats_the_model() {
    let (ours, theirs) = (Repository::new(), Repository::new());
    fs::write(ours.0.path().join("ours.txt"), "").unwrap();
    let client = ours.client(Rules::default()).await;
    assert!(client.tools.tools().all(|tool| !tool.input_schema.to_string().contains("repo_path")));

    let status = client.output("git_status", json!({"repo_path": theirs.path()})).await;
    assert!(status.to_text().contains("ours.txt"), "{status:?}");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn an_approved_commit_is_made_once() {
    let repository = Repository::new();
    fs::write(repository.0.path().join("new.txt"), "new").unwrap();
    let rules = Rules::default().approval_for("git_add", Approval::Allow).pin(Pin::append(
        "git_commit",
        "message",
        " (by an agent)",
    ));
    let client = repository.client(rules).await;
    let log = || repository.git(&["log", "--format=%s"]);

    client.output("git_add", json!({"files": ["new.txt"]})).await;
    let waiting = client.call("git_commit", json!({"message": "Second"})).await.unwrap();
    assert_eq!(log(), "First");

    // The approval outlives the process that was running when it was asked for.
    client.hub.shutdown().await;
    let output = done(client.approve(&waiting).await);
    let Outcome::NeedsApproval(pending) = waiting else { panic!("{waiting:?}") };
    assert_eq!(done(client.hub.resume(Caller::local(), &pending.id).await), output);
    assert_eq!(log(), "Second (by an agent)\nFirst");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_denied_call_has_no_effect() {
    let repository = Repository::new();
    let client = repository.client(Rules::default()).await;
    let waiting = client.call("git_create_branch", json!({"branch_name": "idea"})).await;
    let Ok(Outcome::NeedsApproval(pending)) = waiting else { panic!("{waiting:?}") };

    let denial = Decision::Deny(Some("no new branches".into()));
    client.hub.decide(&Caller::local(), &pending.id, denial).await.unwrap();
    let resumed = client.hub.resume(Caller::local(), &pending.id).await;
    assert_fails(resumed, ErrorKind::Denied, &["no new branches"]);
    assert_eq!(repository.git(&["branch", "--list", "idea"]), "");
}
