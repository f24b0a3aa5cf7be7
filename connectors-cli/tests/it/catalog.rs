//! `connectors catalog`, and presets in a config file.

use serde_json::json;

use crate::project::Project;

#[tokio::test]
async fn the_catalog_is_searched_and_explains_a_preset() {
    let project = Project::new().await;
    let all = project.run(&["catalog", "--json"]).await.exits(0).json();
    assert!(all.as_array().unwrap().len() > 300);
    let found = project.run(&["catalog", "hugging", "face", "--json"]).await.exits(0).json();
    assert_eq!(found[0]["slug"], "hugging-face");
    assert_eq!(found[0]["badges"], json!(["oauth", "api_key"]));

    project.run(&["catalog", "zendesk"]).await.exits(0).prints("params.subdomain (required)");
    project.run(&["catalog", "qqqzzz"]).await.exits(0).notes("no preset matches");
}

#[tokio::test]
async fn a_config_file_names_a_preset() {
    let project = Project::new().await;
    let url = "http://${ADDRESS}/mcp";
    project.configure(json!({"web": {"preset": {"name": "custom-mcp", "params": {"url": url}}}}));
    project.run(&["tools"]).await.exits(0).prints("web__");

    project.configure(json!({"issues": {"preset": {"name": "lineer"}}}));
    project.run(&["tools"]).await.exits(2).notes("preset.name: there is no preset `lineer`");
}

#[tokio::test]
async fn a_toolkit_takes_the_project_key_from_the_environment() {
    let project = Project::new().await;
    project.run(&["catalog", "gong-composio"]).await.exits(0).prints("COMPOSIO_API_KEY");
    for connection in
        [json!({"composio": {"toolkit": "gong"}}), json!({"preset": {"name": "gong-composio"}})]
    {
        project.configure(json!({"calls": connection}));
        project.run(&["pending"]).await.exits(2).notes("COMPOSIO_API_KEY");
        // This command builds the hub, and sends nothing.
        let mut command = project.command(&["pending"]);
        let output = command.env("COMPOSIO_API_KEY", "a-project-key").output().await.unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}
