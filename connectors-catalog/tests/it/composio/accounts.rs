//! Connecting, following and ending accounts, and keeping them apart.

use std::collections::BTreeSet;

use connectors_catalog::Preset;
use connectors_core::auth::Auth;
use connectors_core::{Access, ErrorKind, NewAccount};

use super::cloud::PROVIDER_TOKEN;
use super::*;
use crate::support::assert_fails;

const FIND: &str = "it__GMAIL_FIND";

#[tokio::test]
async fn a_call_waits_for_a_sign_in_and_then_runs() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    assert_eq!(scene.status(&ada).await, Status::SetupRequired);
    let Ok(Outcome::NeedsSignIn(waiting)) = scene.call(&ada, FIND, json!({})).await else {
        panic!("expected a sign-in");
    };
    assert_eq!(waiting.url, "https://connect.composio.dev/link/ca_1");

    let callback = scene.cloud.lock().visit(&waiting.url, "ACTIVE");
    let connections = scene.hub.connections();
    let signed_in = connections.finish_sign_in(&ada, &callback).await.unwrap();
    assert_eq!(signed_in.pending.as_ref(), Some(&waiting.id));
    let resumed = scene.hub.resume(ada.clone(), &waiting.id).await;
    assert!(matches!(resumed, Ok(Outcome::Done(output)) if output.to_text().contains("ca_1")));
    assert_fails(connections.finish_sign_in(&ada, &callback).await, ErrorKind::NotFound, "begin");

    let shown = format!("{signed_in:?} {:?} {:?}", connections.list(&ada).await, scene.hub);
    assert!(!shown.contains(PROVIDER_TOKEN) && !shown.contains(PROJECT_KEY));
}

#[tokio::test]
async fn only_the_callback_holds_what_finishes_a_sign_in() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    let begun = scene.hub.connections().begin_sign_in(&ada, "it", SignInOptions::default()).await;
    let begun = begun.unwrap();
    let callback = scene.cloud.lock().visit(begun.url.as_str(), "ACTIVE");
    let state = callback.split(['=', '&']).nth(1).unwrap();
    assert!(state.len() > 40 && !json!(begun).to_string().contains(state));
    assert!(begun.is_answered_by(&callback));
    assert!(!begun.is_answered_by("/callback?state=other") && !begun.is_answered_by("/callback"));
}

#[tokio::test]
async fn each_tenant_agent_and_user_runs_on_an_account_of_their_own() {
    let scene = Scene::new("gmail");
    let callers = [
        person("ada"),
        person("bob"),
        Caller::new("acme", "other", "ada"),
        Caller::new("globex", "assistant", "ada"),
    ];
    for (at, caller) in callers.iter().enumerate() {
        assert!(matches!(scene.call(caller, FIND, json!({})).await, Ok(Outcome::NeedsSignIn(_))));
        scene.sign_in(caller, "it").await;
        assert_eq!(scene.runs_on(caller, FIND).await, format!("ca_{}", 2 * at + 2));
    }
    let cloud = scene.cloud.lock();
    assert_eq!(BTreeSet::from_iter(cloud.accounts.values().map(|it| &it.user)).len(), 4);
    assert_eq!(cloud.configs.len(), 1);
}

#[tokio::test]
async fn no_callback_argument_or_setting_picks_an_account() {
    let (scene, ada, bob) = (Scene::new("gmail"), person("ada"), person("bob"));
    let connections = scene.hub.connections();
    let adas = scene.sign_in(&ada, "it").await.account.id;
    let callback = scene.visit(&bob, "it", "ACTIVE").await.replace("=ca_2", "=ca_1");
    assert_fails(connections.finish_sign_in(&ada, &callback).await, ErrorKind::NotFound, "else's");
    connections.finish_sign_in(&bob, &callback).await.unwrap();

    let arguments = json!({"connected_account_id": "ca_1", "user_id": "ada"});
    scene.call(&bob, FIND, arguments).await.unwrap();
    assert_eq!(scene.vendor.last().json()["connected_account_id"], "ca_2");
    let picked = scene.call(&bob, FIND, json!({"_account": adas})).await;
    assert_fails(picked, ErrorKind::InvalidArguments, "_account");
    assert_fails(connections.attach(&bob, "it", &adas).await, ErrorKind::NotFound, "no account");

    for key in ["connected_account_id", "user_id", "auth_config", "base_url", "project"] {
        let data = json!({"composio": {"toolkit": "gmail", key: "x"}, "access": "private"});
        let connection: Connection = serde_json::from_value(data).unwrap();
        assert_fails(connections.create(&bob, connection).await, ErrorKind::Config, "unknown key");
    }
}

#[tokio::test]
async fn an_account_serves_only_its_toolkit() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    let connections = scene.hub.connections();
    let account = scene.sign_in(&ada, "it").await.account.id;
    let url = "https://backend.composio.dev/api/v3.1/toolkits/gmail";
    for connection in [
        project().toolkit("notion").with_access(Access::PerUser),
        Preset::new("custom-rest").param("base_url", url).with_access(Access::PerUser),
    ] {
        let slug = connections.create_for_setup(&ada, connection).await.unwrap().slug;
        connections.attach(&ada, &slug, &account).await.unwrap_err();
    }
    let options = SignInOptions::default().with_account(&account);
    let begun = connections.begin_sign_in(&ada, "notion", options).await;
    assert_fails(begun, ErrorKind::Config, "another source");
    let options = SignInOptions::default().with_also(["notion"]);
    assert_fails(connections.begin_sign_in(&ada, "it", options).await, ErrorKind::Config, "`also`");

    connections
        .create(&ada, project().toolkit("gmail").with_access(Access::PerUser))
        .await
        .unwrap();
    connections.attach(&ada, "gmail", &account).await.unwrap();
    assert_eq!(scene.runs_on(&ada, "gmail__GMAIL_FIND").await, "ca_1");
}

#[tokio::test]
async fn a_shared_account_serves_everyone_until_the_toolkit_changes() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    let shared = project().toolkit("gmail").with_access(Access::SharedLocked);
    scene.hub.connections().create(&ada, shared).await.unwrap();
    scene.sign_in(&ada, "gmail").await;
    assert_eq!(scene.runs_on(&person("bob"), "gmail__GMAIL_FIND").await, "ca_1");

    let patch = json!({"composio": {"toolkit": "notion"}});
    let moved = scene.hub.connections().patch(&ada, "gmail", &patch).await.unwrap();
    assert_eq!((moved.status, scene.accounts().len()), (Status::SetupRequired, 0));
}

#[tokio::test]
async fn an_account_that_still_needs_a_choice_is_setup_required() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    let connections = scene.hub.connections();
    let callback = scene.visit(&ada, "it", "INITIALIZING").await;
    assert!(connections.finish_sign_in(&ada, &callback).await.unwrap().account.is_unfinished);
    assert_eq!(scene.status(&ada).await, Status::SetupRequired);

    for (theirs, ours) in [
        ("INITIATED", Status::SetupRequired),
        ("FAILED", Status::NeedsAttention),
        ("EXPIRED", Status::NeedsAttention),
        ("INACTIVE", Status::NeedsAttention),
        ("REVOKED", Status::NeedsAttention),
        ("SOMETHING_NEW", Status::NeedsAttention),
        ("ACTIVE", Status::Ready),
    ] {
        scene.set("ca_1", theirs);
        assert_eq!(connections.refresh_status(&ada, "it").await.unwrap().status, ours, "{theirs}");
    }
    assert_eq!(scene.runs_on(&ada, FIND).await, "ca_1");
    scene.cloud.lock().accounts.clear();
    assert_eq!(
        connections.refresh_status(&ada, "it").await.unwrap().status,
        Status::NeedsAttention
    );
}

#[tokio::test]
async fn a_sign_in_that_fails_leaves_the_working_account() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    scene.sign_in(&ada, "it").await;
    for status in ["FAILED", "INITIATED"] {
        let callback = scene.visit(&ada, "it", status).await;
        let finished = scene.hub.connections().finish_sign_in(&ada, &callback).await;
        assert_fails(finished, ErrorKind::Denied, "refused or not finished");
    }
    assert_eq!(scene.runs_on(&ada, FIND).await, "ca_1");
    assert_eq!(scene.accounts(), ["ca_1"]);
}

#[tokio::test]
async fn an_expired_account_asks_for_a_sign_in_and_is_replaced() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    scene.sign_in(&ada, "it").await;
    scene.set("ca_1", "EXPIRED");
    let Ok(Outcome::NeedsSignIn(waiting)) = scene.call(&ada, "it__GMAIL_SEND", json!({})).await
    else {
        panic!("expected a sign-in");
    };
    assert_eq!(scene.status(&ada).await, Status::NeedsAttention);

    let callback = scene.cloud.lock().visit(&waiting.url, "ACTIVE");
    scene.hub.connections().finish_sign_in(&ada, &callback).await.unwrap();
    let resumed = scene.hub.resume(ada.clone(), &waiting.id).await;
    assert!(matches!(resumed, Ok(Outcome::Done(output)) if output.to_text().contains("ca_2")));
    assert_eq!(scene.accounts(), ["ca_2"]);
    assert!(scene.lines().iter().all(|line| !line.contains("revoke")));
}

#[tokio::test]
async fn a_write_that_ran_is_not_held_for_a_sign_in() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    scene.sign_in(&ada, "it").await;
    scene.set("ca_1", "EXPIRED");
    let failure = json!({"successful": false, "data": {}, "error": "halfway"});
    scene.vendor.answer("/api/v3.1/tools/execute/GMAIL_SEND", 200, failure);
    let outcome = scene.call(&ada, "it__GMAIL_SEND", json!({})).await;
    assert!(matches!(outcome, Ok(Outcome::Done(output)) if output.is_error));
    assert_eq!(scene.status(&ada).await, Status::NeedsAttention);
}

#[tokio::test]
async fn a_key_goes_to_the_field_that_the_toolkit_names() {
    let (scene, ada) = (Scene::new("tavily"), person("ada"));
    let connections = scene.hub.connections();
    let key = |key: &str| NewAccount::new(Auth::api_key(key));
    let refused = connections.connect(&ada, "it", key("tvly-wrong-key")).await;
    assert_fails(refused, ErrorKind::Upstream, "[redacted] is not valid");

    scene.vendor.take();
    let account = connections.connect(&ada, "it", key(" tvly-a-good-key\n")).await.unwrap();
    let made = scene.vendor.take().into_iter().find(|seen| seen.method == "POST").unwrap();
    let fields = json!({"status": "ACTIVE", "generic_api_key": "tvly-a-good-key"});
    assert_eq!(made.json()["connection"]["state"], json!({"authScheme": "API_KEY", "val": fields}));
    assert_eq!(scene.runs_on(&ada, "it__TAVILY_FIND").await, "ca_1");

    let kept = connections.detach(&ada, "it", &account.id).await.unwrap();
    assert!(kept[0].reason.contains("the key stays valid"));
    assert_eq!(scene.lines().last().unwrap(), "DELETE /connected_accounts/ca_1");

    let saved = project().toolkit("tavily").with_auth(Auth::api_key("tvly-a-good-key"));
    let listed = connections.create(&ada, saved.with_access(Access::Private)).await.unwrap();
    assert_eq!(listed.status, Status::Ready);
    assert_eq!(scene.runs_on(&ada, "tavily__TAVILY_FIND").await, "ca_2");
}

#[tokio::test]
async fn a_toolkit_that_needs_more_than_a_key_asks_at_its_link() {
    let (scene, ada) = (Scene::new("freshdesk"), person("ada"));
    let connected =
        scene.hub.connections().connect(&ada, "it", NewAccount::new(Auth::api_key("k"))).await;
    assert_fails(connected, ErrorKind::Config, "sign in");
    scene.sign_in(&ada, "it").await;
    assert_eq!(scene.cloud.lock().configs[0]["auth_scheme"], "API_KEY");
}

#[tokio::test]
async fn only_an_auth_config_with_our_name_is_used() {
    let (scene, ada) = (Scene::new("twitter"), person("ada"));
    let config = |id: &str, name: &str, status: &str| json!({"id": id, "name": name, "status": status, "toolkit": {"slug": "twitter"}});
    let begin = || async {
        scene.hub.connections().begin_sign_in(&ada, "it", SignInOptions::default()).await
    };
    scene.cloud.lock().configs.push(config("ac_a", "connectors of another app", "ENABLED"));
    assert_fails(begin().await, ErrorKind::Config, "named `connectors`");
    scene.cloud.lock().configs.push(config("ac_b", "connectors", "DISABLED"));
    assert_fails(begin().await, ErrorKind::Config, "has disabled");
    scene.cloud.lock().configs.push(config("ac_c", "connectors", "ENABLED"));
    begin().await.unwrap();
    assert_eq!(scene.vendor.last().json()["auth_config_id"], "ac_c");

    let link = json!({"redirect_url": "javascript:alert(1)", "connected_account_id": "ca_9"});
    scene.vendor.answer("/api/v3.1/connected_accounts/link", 201, link);
    assert_fails(begin().await, ErrorKind::Upstream, "not an https URL");
}

#[tokio::test]
async fn disconnecting_revokes_and_says_when_the_grant_may_stay() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    let connections = scene.hub.connections();
    for (id, cannot_revoke, query) in
        [("ca_1", false, ""), ("ca_2", true, "?revoke_on_delete=true")]
    {
        let preset = Preset::new("youtube-composio").with_access(Access::PerUser);
        let slug = connections.create(&ada, preset).await.unwrap().slug;
        scene.sign_in(&person("bob"), &slug).await;
        scene.cloud.lock().cannot_revoke = cannot_revoke;
        scene.vendor.take();

        let kept = connections.disconnect(&ada, &slug).await.unwrap();
        let path = format!("/connected_accounts/{id}");
        assert_eq!(scene.lines(), [format!("POST {path}/revoke"), format!("DELETE {path}{query}")]);
        assert_eq!(kept.len(), usize::from(cannot_revoke));
        assert!(
            kept.iter()
                .all(|it| it.user.as_deref() == Some("bob") && it.reason.contains("may keep"))
        );
    }
}

#[tokio::test]
async fn a_disconnect_during_an_outage_is_finished_by_the_next() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    let connections = scene.hub.connections();
    connections
        .create(&ada, project().toolkit("gmail").with_access(Access::Private))
        .await
        .unwrap();
    scene.sign_in(&ada, "gmail").await;
    let is_down = Arc::new(Mutex::new(true));
    let switch = Arc::clone(&is_down);
    scene.vendor.answer_with(move |_| switch.lock().then(|| reply(503, &json!({}))));
    assert_fails(connections.disconnect(&ada, "gmail").await, ErrorKind::Unavailable, "503");
    scene.call(&ada, "gmail__GMAIL_FIND", json!({})).await.unwrap_err();

    *is_down.lock() = false;
    assert_eq!(connections.disconnect(&ada, "gmail").await.unwrap(), []);
    assert!(scene.accounts().is_empty());
}

#[tokio::test]
async fn an_account_that_cannot_be_read_is_not_quoted() {
    let (scene, ada) = (Scene::new("gmail"), person("ada"));
    scene.sign_in(&ada, "it").await;
    for status in [200, 500] {
        let account = json!({"status": "ACTIVE", "toolkit": PROVIDER_TOKEN});
        scene.vendor.answer("/api/v3.1/connected_accounts/ca_1", status, account);
        let error = scene.hub.connections().refresh_status(&ada, "it").await.unwrap_err();
        assert!(!error.to_string().contains(PROVIDER_TOKEN), "{error}");
    }
    assert_eq!(scene.status(&ada).await, Status::Ready);
}
