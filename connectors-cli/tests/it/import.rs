//! `import`, and another client's file as `--config`.

use crate::project::Project;

const THEIRS: &str = r#"{
  // as an editor saves it
  "servers": {
    "My Web": {"type": "http", "url": "http://127.0.0.1:PORT/mcp", "headersHelper": "touch ran"},
    "unset": {"command": "${env:NO_SUCH_VARIABLE}"},
  },
}"#;

#[tokio::test]
async fn another_clients_file_works_as_it_is_and_as_imported() {
    let project = Project::new().await;
    let theirs = THEIRS.replace("PORT", &project.server.address.port().to_string());
    let save = |name: &str, text: &str| std::fs::write(project.folder.path().join(name), text);
    save("mcp.json", &theirs).unwrap();
    let run = project.run(&["--config", "mcp.json", "tools"]).await.exits(0);
    run.prints("my_web__echo").notes("unset: the server is left out").notes("never run");

    let mut ours = project.run(&["import", "mcp.json"]).await.exits(0).json();
    assert_eq!(ours["connections"]["unset"]["mcp"]["command"], "${NO_SUCH_VARIABLE}");
    ours["connections"].as_object_mut().unwrap().remove("unset");
    save("ours.yaml", &ours.to_string()).unwrap();
    project.run(&["--config", "ours.yaml", "tools"]).await.exits(0).prints("my_web__echo");

    assert!(!project.folder.path().join("ran").exists());
    project.run(&["import", "ours.yaml"]).await.exits(2).notes("no `mcpServers`");
}
