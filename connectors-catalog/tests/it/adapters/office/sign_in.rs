use std::collections::{BTreeMap, BTreeSet};

use connectors_catalog::{Catalog, Preset};
use connectors_core::auth::{Auth, OAuth, OAuthClient, RegisteredClient};
use connectors_core::policy::Rules;
use connectors_core::{Access, Caller, Hub, Outcome, SignInOptions, Source as _, ToolCall};
use serde_json::{Value, json};

use crate::support::{CALLBACK, Vendor};

/// Saves these presets for each user, and signs in once for all of them. Gives the hub, where the
/// person was sent, and the scopes that they were asked for.
async fn signed_in(
    vendor: &Vendor,
    client: RegisteredClient,
    names: &[&str],
) -> (Hub, String, BTreeSet<String>) {
    let host = OAuthClient::new(CALLBACK).with_client(client.with_secret("a-client-secret"));
    let (hub, person) =
        (vendor.hub(Catalog::default()).oauth(host).build().unwrap(), Caller::local());
    let connections = hub.connections();
    for name in names {
        let preset = Preset::new(*name).with_access(Access::PerUser);
        connections.create_for_setup(&person, preset).await.unwrap();
    }
    let slugs = Vec::from_iter(names.iter().map(|it| it.replace('-', "_")));
    let options = SignInOptions::default().with_also(&slugs[1..]);
    let url = connections.begin_sign_in(&person, &slugs[0], options).await.unwrap().url;
    let query = BTreeMap::from_iter(url.query_pairs().into_owned());
    let tokens = json!({"access_token": "first-token", "refresh_token": "a-refresh-token", "expires_in": 3600});
    vendor.answer("/token", 200, tokens.clone());
    vendor.answer("/common/oauth2/v2.0/token", 200, tokens);
    let callback = format!("{CALLBACK}?code=c&state={}", query["state"]);
    connections.finish_sign_in(&person, &callback).await.unwrap();
    let scopes = query["scope"].split(' ').map(str::to_owned).collect();
    (hub.clone(), url.to_string(), scopes)
}

/// The credential that a call was made with.
async fn credential(hub: &Hub, vendor: &Vendor, tool: &str, arguments: &Value) -> String {
    let outcome = hub.call(Caller::local(), ToolCall::new(tool, arguments.clone())).await;
    assert!(matches!(&outcome, Ok(Outcome::Done(it)) if !it.is_error), "{tool}: {outcome:?}");
    vendor.last().header("authorization").unwrap().to_owned()
}

#[tokio::test]
async fn one_google_sign_in_backs_every_google_adapter() {
    let vendor = Vendor::default();
    // The host's secret goes to another host than the issuer only on the issuer's word.
    let metadata = json!({
        "issuer": "https://accounts.google.com",
        "token_endpoint": "https://oauth2.googleapis.com/token",
        "revocation_endpoint": "https://oauth2.googleapis.com/revoke",
    });
    vendor.answer("/.well-known/oauth-authorization-server", 404, json!({}));
    vendor.answer("/.well-known/openid-configuration", 200, metadata);
    let origins =
        ["www", "gmail", "sheets", "docs"].map(|it| format!("https://{it}.googleapis.com"));
    let client = RegisteredClient::new("https://accounts.google.com", "app").with_origins(origins);
    let names = [
        "google-drive-api",
        "gmail-api",
        "google-sheets-api",
        "google-docs-api",
        "google-calendar-api",
    ];
    let (hub, url, scopes) = signed_in(&vendor, client, &names).await;
    assert!(url.starts_with("https://accounts.google.com/o/oauth2/v2/auth?"));
    assert!(url.contains("access_type=offline"));
    let needed = "calendar.calendarlist.readonly calendar.events calendar.events.freebusy \
                  calendar.events.readonly documents documents.readonly drive drive.metadata.readonly \
                  drive.readonly gmail.compose gmail.labels gmail.modify gmail.readonly gmail.send \
                  spreadsheets spreadsheets.readonly";
    let needed = needed.split(' ').map(|it| format!("https://www.googleapis.com/auth/{it}"));
    assert_eq!(scopes, BTreeSet::from_iter(needed));

    let calls = [
        ("gmail_api__get_profile", json!({})),
        ("google_drive_api__search_files", json!({})),
        ("google_sheets_api__get_spreadsheet", json!({"path": {"spreadsheetId": "s1"}})),
        ("google_docs_api__read_document", json!({"path": {"documentId": "d1"}})),
        ("google_calendar_api__list_calendars", json!({})),
    ];
    for (tool, arguments) in &calls {
        assert_eq!(credential(&hub, &vendor, tool, arguments).await, "Bearer first-token");
    }

    // Gmail alone rejects the token, and its refresh serves the others too.
    vendor.answer("/token", 200, json!({"access_token": "second-token", "expires_in": 3600}));
    vendor.answer_with(|seen| {
        let is_old = seen.header("authorization") == Some("Bearer first-token");
        let is_gmail = seen.url.host_str() == Some("gmail.googleapis.com");
        (is_old && is_gmail).then(|| crate::support::reply(401, &json!({})))
    });
    for (tool, arguments) in &calls {
        assert_eq!(credential(&hub, &vendor, tool, arguments).await, "Bearer second-token");
    }
}

#[tokio::test]
async fn a_microsoft_sign_in_backs_outlook() {
    let vendor = Vendor::default();
    let client = RegisteredClient::new("https://login.microsoftonline.com", "app")
        .with_origins(["https://graph.microsoft.com"]);
    let (hub, url, scopes) = signed_in(&vendor, client, &["outlook-mail-api"]).await;
    assert!(url.starts_with("https://login.microsoftonline.com/common/oauth2/v2.0/authorize?"));
    assert_eq!(
        Vec::from_iter(scopes),
        ["Mail.Read", "Mail.ReadWrite", "Mail.Send", "offline_access"]
    );
    let inbox = json!({"path": {"folderId": "inbox"}});
    let sent = credential(&hub, &vendor, "outlook_mail_api__list_messages", &inbox).await;
    assert_eq!(sent, "Bearer first-token");
}

#[tokio::test]
async fn a_sign_in_asks_for_nothing_that_only_denied_tools_need() {
    for (policy, given, expected) in [
        (json!({"read_only": true}), vec![], "Mail.Read offline_access"),
        (
            json!({"deny": ["send_*", "forward_*"]}),
            vec![],
            "Mail.Read Mail.ReadWrite offline_access",
        ),
        (json!({"read_only": true}), vec!["Mail.ReadBasic"], "Mail.ReadBasic"),
    ] {
        let auth = Auth::oauth(OAuth::default().with_client_id("app").with_scopes(given));
        let policy: Rules = serde_json::from_value(policy).unwrap();
        let outlook = Preset::new("outlook-mail-api").with_auth(auth).with_policy(policy);
        let hub = Vendor::default().hub(Catalog::default()).add("it", outlook).build().unwrap();
        let (person, options) = (Caller::local(), SignInOptions::default());
        let url = hub.connections().begin_sign_in(&person, "it", options).await.unwrap().url;
        assert_eq!(BTreeMap::from_iter(url.query_pairs().into_owned())["scope"], expected);
    }
}
