//! What we send to Composio, and what its stand-in answers, against Composio's own packages.

#[path = "../../../connectors-catalog/tests/it/composio/cloud.rs"]
mod cloud;

use std::fs;
use std::process::Command;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use connectors::auth::OAuthClient;
use connectors::catalog::{Composio, Form};
use connectors::net::{Body, HttpTransport, Route};
use connectors::prelude::*;
use connectors::{Result, SignInOptions, async_trait};
use futures_util::{StreamExt as _, stream};
use serde_json::{Value, json};

use self::cloud::{Cloud, PROJECT_KEY};
use crate::support::{installed, peer};

/// The stand-in as a transport, with every exchange so far.
#[derive(Debug, Clone, Default)]
struct Recorder(Arc<Mutex<(Cloud, Vec<Value>)>>);

#[async_trait]
impl HttpTransport for Recorder {
    async fn send(&self, request: http::Request<Bytes>, _: &Route) -> Result<http::Response<Body>> {
        let url = reqwest::Url::parse(&request.uri().to_string()).unwrap();
        let (method, query) = (request.method().as_str(), url.query_pairs().into_owned().collect());
        let body = serde_json::from_slice(request.body()).unwrap_or(Value::Null);
        let (header, _) = request.headers().iter().find(|(_, it)| *it == PROJECT_KEY).unwrap();
        let (cloud, exchanges) = &mut *self.0.lock().unwrap();
        let (status, reply) = cloud.answer(method, url.path(), &query, &body);
        exchanges.push(json!({
            "method": method, "url": url.as_str(), "header": header.as_str(), "body": body,
            "status": status, "reply": reply,
        }));
        let stream = stream::iter([Ok(Bytes::from(reply.to_string()))]).boxed();
        Ok(http::Response::builder().status(status).body(stream).unwrap())
    }
}

/// Every request that the kind can make.
async fn exchanges() -> Vec<Value> {
    let (recorder, composio, me) =
        (Recorder::default(), Composio::new(PROJECT_KEY), Caller::local());
    let hub = Hub::builder()
        .transport(recorder.clone())
        .oauth(OAuthClient::new("https://app.example.com/callback"))
        .add("mail", composio.toolkit("gmail"))
        .add("web", composio.toolkit("tavily"))
        .build()
        .unwrap();
    let (toolkits, connections) = (composio.toolkits(&hub), hub.connections());
    let first = toolkits.search("mail", None).await.unwrap();
    toolkits.search("mail", first.next_cursor.as_deref()).await.unwrap();
    connections.connect(&me, "web", NewAccount::new(Auth::api_key("tvly-a-key"))).await.unwrap();
    for (cannot_revoke, text) in [(false, "hello"), (true, "fail")] {
        let begun = connections.begin_sign_in(&me, "mail", SignInOptions::default()).await.unwrap();
        let callback = recorder.0.lock().unwrap().0.visit(begun.url.as_str(), "ACTIVE");
        let account = connections.finish_sign_in(&me, &callback).await.unwrap().account;
        let call = ToolCall::new("mail__GMAIL_FIND", json!({"text": text}));
        hub.call(me.clone(), call).await.unwrap();
        recorder.0.lock().unwrap().0.cannot_revoke = cannot_revoke;
        connections.detach(&me, "mail", &account.id).await.unwrap();
    }
    std::mem::take(&mut recorder.0.lock().unwrap().1)
}

fn check(exchanges: &str) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, exchanges).unwrap();
    let mut node = Command::new("node");
    node.args([peer("composio_types.cjs"), installed("LIVE_COMPOSIO_NODE", "")]).arg(file.path());
    let output = node.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn every_path_and_field_is_the_official_clients() {
    let report = check(&json!(exchanges().await).to_string());
    assert_eq!(report["faults"], json!([]));
    assert_eq!(report["operations"].as_array().unwrap().len(), 11, "{report}");
}

#[tokio::test]
#[ignore = "needs scripts/test-live"]
async fn a_misspelt_path_or_field_would_be_found() {
    let names = ["revoke", "toolkit_versions", "callback_url", "is_disabled", "tools_count"];
    let text = json!(exchanges().await).to_string();
    let text = names.iter().fold(text, |text, name| text.replace(name, &format!("{name}x")));
    let faults = check(&text)["faults"].to_string();
    for name in names {
        assert!(faults.contains(&format!("{name}x")), "no {name} in {faults}");
    }
}

#[test]
#[ignore = "needs scripts/test-live"]
fn the_managed_presets_name_toolkits_that_composio_lists() {
    let path = installed("LIVE_COMPOSIO_PYTHON", "composio/client/enums/app.pyi");
    let (listed, catalog) = (fs::read_to_string(path).unwrap(), Composio::default().catalog());
    let managed = catalog.entries().filter(|it| it.form() == Form::Managed);
    let slugs = managed.map(|it| it.template()["toolkit"].as_str().unwrap());
    let unlisted = slugs.filter(|slug| !listed.contains(&format!(" {}: ", slug.to_uppercase())));
    // That package does not have these two.
    assert_eq!(Vec::from_iter(unlisted), ["google_search_console", "googleslides"]);
}
