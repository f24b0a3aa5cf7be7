//! What waits for a person from one run to the next.

use serde_json::json;

use crate::project::{Project, web_with};

#[tokio::test]
async fn a_stored_call_runs_once_as_its_caller_when_another_person_approves() {
    let project = Project::new().await;
    let pins = json!({"pins": [{"argument": "owner", "value": {"$caller": "user"}}]});
    project.configure(json!({"web": web_with("policy", pins)}));
    let id = project.leave_waiting(&["--user", "ann"]).await;

    project.run(&["pending"]).await.exits(0).prints(&format!("{id} by ann")).prints("draft");
    project.run(&["pending", "--tenant", "other"]).await.exits(0).notes("no call is waiting");
    project.run(&["approve", &id, "--tenant", "other"]).await.exits(1);
    project.run(&["resume", &id, "--user", "ann"]).await.exits(3);
    assert!(project.server.received("tools/call").is_empty());

    project.run(&["approve", &id]).await.exits(0).prints("draft");
    project.run(&["resume", &id, "--user", "ann"]).await.exits(0).prints("draft");
    let [call] = &project.server.received("tools/call")[..] else { panic!("not one call") };
    assert_eq!(call["arguments"]["owner"], "ann");
    assert_eq!(project.run(&["pending", "--json"]).await.exits(0).json(), json!([]));
}

#[tokio::test]
async fn a_denied_call_never_runs() {
    let project = Project::new().await;
    let id = project.leave_waiting(&[]).await;
    project.run(&["deny", &id, "--reason", "not today"]).await.exits(0);
    project.run(&["approve", &id]).await.exits(1);
    project.run(&["resume", &id, "--yes"]).await.exits(1).notes("not today");
    assert!(project.server.received("tools/call").is_empty());
}

#[tokio::test]
async fn a_question_waits_unless_its_answer_is_given() {
    let project = Project::new().await;
    let call = ["call", "web__echo", r#"{"text": "ask"}"#];
    let with = async |more: &[&str]| project.run(&[&call, more].concat()).await;

    let waiting = with(&["--json"]).await.exits(3).notes("web asks: How many?").json();
    assert_eq!(waiting["needs"], "input");
    with(&["--answer", r#"{"count": "many"}"#]).await.exits(1).notes("count");
    with(&["--answer", r#"{"count": 7}"#]).await.exits(0).prints(r#"{"count":7}"#);
}

#[tokio::test]
async fn a_changed_tool_stays_hidden_until_rediscover() {
    let project = Project::new().await;
    project.run(&["call", "web__echo", r#"{"text": "change"}"#]).await.exits(0);
    project.run(&["rediscover", "web", "--dry-run"]).await.exits(0).prints("changed: fail");
    let run = project.run(&["tools"]).await.exits(0).notes("`connectors rediscover web`");
    assert!(!run.stdout.contains("web__fail"));

    let changes = project.run(&["rediscover", "web", "--json"]).await.exits(0).json();
    assert_eq!(changes["changed"], json!(["fail"]));
    project.run(&["tools"]).await.exits(0).prints("web__fail");
    project.run(&["rediscover", "web"]).await.exits(0).prints("no changes");
}
