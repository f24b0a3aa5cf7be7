//! Children, signals and terminals.

use std::fs::File;
use std::io::{Read as _, Write as _};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use rustix::pty::{self, OpenptFlags};
use serde_json::json;
use tokio::process::Child;

use crate::gateway::Client;
use crate::project::{BINARY, Project, Run, soon, web};

/// A child that notes its id, serves, and then stays although its stdin has closed.
async fn project_with_a_stubborn_child() -> Project {
    let project = Project::new().await;
    project.write("inner.json", json!({"web": web()}));
    let script = r#"echo $$ > pid; "$0" serve --config inner.json --store memory; exec sleep 60"#;
    let env = json!({"ADDRESS": "${ADDRESS}"});
    let mcp = json!({"command": "sh", "args": ["-c", script, BINARY], "env": env});
    project.configure(json!({"in": {"mcp": mcp}}));
    project
}

fn child_is_running(project: &Project) -> bool {
    let id = std::fs::read_to_string(project.folder.path().join("pid")).unwrap();
    test_kill_process(Pid::from_raw(id.trim().parse().unwrap()).unwrap()).is_ok()
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_raw(child.id().unwrap().cast_signed()).unwrap(), signal).unwrap();
}

#[tokio::test]
async fn no_exit_leaves_a_child_behind() {
    let project = project_with_a_stubborn_child().await;
    for (tool, status) in [("in__web__echo", 0), ("in__web__fail", 1), ("in__web__save", 3)] {
        project.run(&["call", tool]).await.exits(status);
        assert!(!child_is_running(&project), "{tool}");
    }
}

#[tokio::test]
async fn a_signal_ends_the_call_and_the_children() {
    for kind in [Signal::INT, Signal::TERM] {
        let project = project_with_a_stubborn_child().await;
        let call = project.command(&["call", "in__web__hang"]).spawn().unwrap();
        project.server.wait_for("tools/call").await;
        assert!(child_is_running(&project));
        signal(&call, kind);
        Run::of(call).await.exits(1).notes("interrupted");
        assert!(!child_is_running(&project));
    }
}

#[tokio::test]
async fn serve_ends_its_children_when_stdin_closes_or_it_is_told_to() {
    for by_signal in [false, true] {
        let project = project_with_a_stubborn_child().await;
        let (Client { mut child, .. }, _) = Client::start(&project, "2025-11-25").await;
        assert!(child_is_running(&project));
        let _open = child.stdin.take().filter(|_| by_signal).inspect(|_| {
            signal(&child, Signal::TERM);
        });
        Run::of(child).await.exits(0);
        assert!(!child_is_running(&project));
    }
}

/// Runs the program on a terminal where `typed` is typed, and gives what the terminal was sent.
async fn on_terminal(project: &Project, args: &[&str], typed: &str, status: i32) -> String {
    let screen = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    let open = || File::options().read(true).write(true).open(&name).unwrap();
    let child = project.command(args).stdin(open()).stdout(open()).stderr(open()).spawn().unwrap();
    let mut screen = File::from(screen);
    screen.write_all(typed.as_bytes()).unwrap();
    let shown = tokio::task::spawn_blocking(move || {
        let mut shown = Vec::new();
        // Linux ends the stream with an error.
        _ = screen.read_to_end(&mut shown);
        String::from_utf8(shown).unwrap()
    });
    Run::of(child).await.exits(status);
    soon(shown).await.unwrap()
}

#[tokio::test]
async fn a_terminal_is_asked_and_gets_no_control_characters() {
    let project = Project::new().await;
    let call = ["call", "web__save", r#"{"text": "a\u001b[2Jb"}"#];

    let shown = on_terminal(&project, &call, "\n", 1).await;
    assert!(shown.contains("Run it? [y/N]") && shown.contains("denied"), "{shown}");
    assert!(project.server.received("tools/call").is_empty());

    let shown = on_terminal(&project, &call, "y\n", 0).await;
    assert_eq!(shown.matches(r"a\u001b[2Jb").count(), 2, "{shown}");
    assert!(!shown.contains('\u{1b}'));
}

#[tokio::test]
async fn a_terminal_fills_in_a_form_until_it_fits() {
    let project = Project::new().await;
    let call = ["call", "web__echo", r#"{"text": "ask"}"#];
    let shown = on_terminal(&project, &call, "y\nmany\ny\n7\n", 0).await;
    assert_eq!(shown.matches("web asks: How many?").count(), 2, "{shown}");
    assert!(shown.contains(r#"{"count":7}"#), "{shown}");
}
