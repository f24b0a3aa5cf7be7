//! Finding toolkits, running their tools, and where the project key goes.

use bytes::Bytes;
use connectors_catalog::{Catalog, Form};
use connectors_core::auth::{Auth, OAuth};
use connectors_core::{Config, ConnectorFactory as _, Decision, ErrorKind};

use super::*;
use crate::support::assert_fails;

const EXECUTE: &str = "/api/v3.1/tools/execute/GMAIL_SEND";

async fn signed_in() -> (Scene, Caller) {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    scene.sign_in(&ada, "it").await;
    (scene, ada)
}

#[tokio::test]
async fn toolkits_are_searched_in_pages() {
    let scene = Scene::new("gmail");
    let toolkits = project().toolkits(&scene.hub);
    let first = toolkits.search(" mail ", None).await.unwrap();
    let [gmail] = first.toolkits.as_slice() else { panic!("{first:?}") };
    assert_eq!((&*gmail.slug, gmail.tool_count, gmail.has_managed_sign_in), ("gmail", 3, true));
    let second = toolkits.search("", first.next_cursor.as_deref()).await.unwrap();
    assert_eq!((&*second.toolkits[0].slug, second.next_cursor), ("outlook", None));
    assert_fails(toolkits.search("ma", None).await, ErrorKind::InvalidArguments, "at least 3");
    assert_eq!(
        scene.lines(),
        [
            "GET /toolkits?search=mail&sort_by=usage&limit=50",
            "GET /toolkits?sort_by=usage&limit=50&cursor=Mg%3D%3D",
        ]
    );
}

#[tokio::test]
async fn a_preview_has_every_page_with_risks_from_the_tags() {
    let scene = Scene::new("gmail");
    let toolkits = project().toolkits(&scene.hub);
    let preview = toolkits.preview("gmail").await.unwrap();
    let risks = format!("{:?}", preview.operations());
    assert_eq!(risks, "[GMAIL_FIND (read), GMAIL_SEND (write), GMAIL_DELETE (destructive)]");

    let tool = |slug: &str, toolkit: &str| json!({"slug": slug, "toolkit": {"slug": toolkit}, "input_parameters": {}, "version": "1"});
    let items = json!([tool("A", "gmail"), tool("B", "composio"), tool("../C", "gmail"), {}]);
    scene.vendor.answer("/api/v3.1/tools", 200, json!({"items": items}));
    let preview = toolkits.preview("gmail").await.unwrap();
    assert_eq!((preview.operations().len(), preview.diagnostics().len()), (1, 2));
    assert_fails(toolkits.preview("gmial").await, ErrorKind::Config, "no tools for `gmial`");

    scene.vendor.answer_with(|seen| {
        Some(reply(200, &json!({"items": [], "next_cursor": seen.url.as_str().len().to_string() + seen.url.query()?})))
    });
    assert_fails(toolkits.preview("gmail").await, ErrorKind::LimitExceeded, "25 pages");
}

#[tokio::test]
async fn a_tool_runs_at_the_accepted_version_until_rediscovery() {
    let (scene, ada) = signed_in().await;
    scene.runs_on(&ada, "it__GMAIL_FIND").await;
    scene.cloud.lock().release = 1;
    scene.hub.preview(&ada, "it").await.unwrap();
    scene.vendor.take();

    scene.call(&ada, "it__GMAIL_SEND", json!({"text": "hi"})).await.unwrap();
    let [seen] = &scene.vendor.take()[..] else { panic!("a call is one request") };
    let user = scene.cloud.lock().accounts["ca_1"].user.clone();
    assert_eq!(seen.url.path(), EXECUTE);
    assert_eq!(
        seen.json(),
        json!({
            "arguments": {"text": "hi"}, "connected_account_id": "ca_1", "user_id": user,
            "version": "20260101_00",
        })
    );

    scene.hub.rediscover(&ada, "it").await.unwrap();
    scene.runs_on(&ada, "it__GMAIL_FIND").await;
    assert_eq!(scene.vendor.last().json()["version"], "20260101_01");
}

#[tokio::test]
async fn arguments_are_checked_and_a_deletion_is_approved_first() {
    let (scene, ada) = signed_in().await;
    let wrong = scene.call(&ada, "it__GMAIL_SEND", json!({"text": {"a": []}})).await;
    assert_fails(wrong, ErrorKind::InvalidArguments, "text");
    let Ok(Outcome::NeedsApproval(pending)) = scene.call(&ada, "it__GMAIL_DELETE", json!({})).await
    else {
        panic!("expected to wait");
    };
    assert!(scene.lines().iter().all(|line| !line.contains("execute")));
    scene.hub.decide(&ada, &pending.id, Decision::Approve).await.unwrap();
    scene.hub.resume(ada, &pending.id).await.unwrap();
    assert_eq!(scene.lines(), ["POST /tools/execute/GMAIL_DELETE"]);
}

#[tokio::test]
async fn failures_are_told_apart() {
    let (scene, ada) = signed_in().await;
    let send = || scene.call(&ada, "it__GMAIL_SEND", json!({"text": "fail"}));
    let Ok(Outcome::Done(output)) = send().await else { panic!("expected a result") };
    assert_eq!((output.is_error, &*output.to_text()), (true, "no such label"));

    for (status, kind, words) in [
        (400, ErrorKind::Upstream, "it is [redacted]"),
        (401, ErrorKind::Config, "project key"),
        (404, ErrorKind::Upstream, "404"),
        (502, ErrorKind::OutcomeUnknown, "502"),
        (200, ErrorKind::OutcomeUnknown, "successful"),
    ] {
        let said = json!({"message": format!("it is {PROJECT_KEY}")});
        let body = if status == 200 { json!({}) } else { json!({"error": said}) };
        scene.vendor.answer(EXECUTE, status, body);
        assert_fails(send().await, kind, words);
    }
    assert_eq!(scene.status(&ada).await, Status::Ready);
}

#[tokio::test]
async fn the_project_key_is_scrubbed_and_follows_no_redirect() {
    let (scene, ada) = signed_in().await;
    scene.vendor.answer(EXECUTE, 200, json!({"successful": true, "data": {"ran_on": PROJECT_KEY}}));
    assert_eq!(scene.runs_on(&ada, "it__GMAIL_SEND").await, "[redacted]");

    scene.vendor.answer_with(|_| {
        let moved =
            http::Response::builder().status(307).header("location", "https://example.com/");
        moved.body(Bytes::new()).ok()
    });
    let moved = scene.call(&ada, "it__GMAIL_FIND", json!({})).await;
    assert_fails(moved, ErrorKind::Blocked, "may not be redirected");
    assert!(scene.vendor.take().iter().all(|it| it.url.host_str() == Some("backend.composio.dev")));
    assert!(!format!("{:?}", project().toolkit("gmail")).contains(PROJECT_KEY));
}

#[tokio::test]
async fn without_an_account_only_tools_that_need_none_run() {
    let (scene, ada) =
        (Scene::with(project().toolkit("hackernews").with_auth(Auth::None)), person("ada"));
    assert_eq!(scene.runs_on(&ada, "it__HACKERNEWS_FIND").await, Value::Null);

    let scene = Scene::with(project().toolkit("gmail").with_auth(Auth::None));
    let refused = scene.call(&ada, "it__GMAIL_FIND", json!({})).await;
    assert_fails(refused, ErrorKind::Unauthorized, "needs an account");
    assert!(scene.lines().iter().all(|line| !line.contains("execute")));
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let gmail = |auth| project().toolkit("gmail").with_auth(auth);
    let mut cases = vec![
        (Composio::new(" ").toolkit("gmail").into(), "COMPOSIO_API_KEY"),
        (project().toolkit("composio").into(), "cannot be connected"),
        (gmail(Auth::api_key("a-key")), "as an account"),
        (gmail(Auth::header("x-api-key", "a-key")), "auto, none or api_key"),
        (gmail(Auth::oauth(OAuth::default().with_client_id("app"))), "set up at Composio"),
    ];
    let slugs = ["", "COMPOSIO", "gmail,composio", "../tools", "a b", "gmail?x=1", "é"];
    cases.extend(slugs.map(|slug| (project().toolkit(slug).into(), "one slug")));
    for (connection, words) in cases {
        assert_fails(Hub::builder().add("it", connection).build(), ErrorKind::Config, words);
    }
}

#[tokio::test]
async fn a_config_file_names_toolkits_and_managed_presets() {
    let text = r#"{"connections": {
        "a": {"composio": {"toolkit": "gmail"}}, "b": {"preset": {"name": "gong-composio"}}
    }}"#;
    let config = Config::from_json(text, ".".as_ref(), &project().factories()).unwrap();
    let scene = Scene::new("gmail");
    // The hub is given no factory of this kind, so it revokes with the connection's own.
    let hub = scene.vendor.hub(Catalog::default()).config(config).build().unwrap();
    let (scene, ada) = (Scene { hub, ..scene }, person("ada"));
    for (slug, tool) in [("a", "a__GMAIL_FIND"), ("b", "b__GONG_FIND")] {
        let account = scene.sign_in(&ada, slug).await.account.id;
        assert_eq!(scene.runs_on(&ada, tool).await, scene.accounts()[0]);
        assert_eq!(scene.hub.connections().detach(&ada, slug, &account).await.unwrap(), []);
        assert!(scene.accounts().is_empty());
    }
}

#[test]
fn every_managed_preset_builds_a_connection() {
    let catalog = project().catalog();
    let managed = Vec::from_iter(catalog.entries().filter(|it| it.form() == Form::Managed));
    assert_eq!(managed.len(), 13);
    for entry in managed {
        let preset = catalog.preset(&entry.slug);
        assert!(!catalog.inspect(&json!(preset)).unwrap().operator_only);
        Hub::builder().add("it", preset).build().unwrap();
    }
}
