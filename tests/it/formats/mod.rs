//! Every build opens what earlier ones stored. `tests/fixtures` has a dump of each format.
//!
//! After raising the format, write its dump, and leave the older ones as they are:
//! `cargo test --all-features --test it -- --ignored write_the_fixture`

mod dump;
mod web;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use connectors::auth::{OAuth, OAuthClient};
use connectors::prelude::*;
use connectors::store::{Key, Keys};
use connectors::{
    Access, ActionClass, Budget, ChangeOutcome, Delivery, EventHost, EventSettings, Handler, Role,
    SetupLinks, SignInOptions, Trust,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use self::dump::{Dump, Row};
use self::web::{TOKEN, Web};

#[derive(Serialize, Deserialize)]
struct Fixture {
    /// What people held when it was written: ids of waiting calls, a link, a callback.
    held: BTreeMap<String, String>,
    records: Vec<Row>,
}

impl Fixture {
    fn path(format: u64) -> PathBuf {
        format!("{}/tests/fixtures/store-{format}.json", env!("CARGO_MANIFEST_DIR")).into()
    }

    fn read(format: u64) -> Self {
        serde_json::from_slice(&fs::read(Self::path(format)).unwrap()).unwrap()
    }

    fn format(&self) -> u64 {
        let format = |row: &Row| serde_json::from_str::<Value>(&row.value).ok()?["format"].as_u64();
        self.records.iter().find_map(format).unwrap()
    }

    fn kinds(&self) -> BTreeSet<&str> {
        self.records.iter().filter_map(|row| row.key.split('/').next()).collect()
    }
}

/// Passes on whether each handler ran.
struct Host(mpsc::UnboundedSender<bool>);

impl EventHost for Host {
    fn handled(
        &self,
        _: &Caller,
        _: &str,
        _: &Delivery,
        ran: &connectors::Result<Option<Outcome>>,
    ) {
        self.0.send(matches!(ran, Ok(Some(Outcome::Done(_))))).unwrap();
    }
}

fn hub(store: &Dump) -> Hub {
    let mut budget = Budget::default();
    budget.max_output_bytes = 2000;
    Hub::builder()
        .budget(budget)
        .add("setup", SetupLinks::new("https://app.example/setup/"))
        .factories(connectors::factories())
        .oauth(OAuthClient::new("https://app.example/callback"))
        .transport(Web)
        .store(store.clone())
        .keyring(Keys::new(Key::new(*b"a key for the fixtures, no other")))
        .build()
        .unwrap()
}

fn person(user: &str) -> Caller {
    Caller::new("acme", "helper", user).with_role(Role::Owner)
}

async fn call(hub: &Hub, user: &str, tool: &str, arguments: Value) -> Outcome {
    hub.call(person(user), ToolCall::new(tool, arguments)).await.unwrap()
}

fn text(outcome: Outcome) -> String {
    let Outcome::Done(output) = outcome else { panic!("not done: {outcome:?}") };
    assert!(!output.is_error, "{output:?}");
    output.to_text()
}

/// Gets a result that is cut, and gives its handle.
async fn overflow(hub: &Hub) -> String {
    let outcome = call(hub, "ann", "notes__get", json!({"note": "long ".repeat(500)})).await;
    Output::from(outcome).handle().unwrap().to_owned()
}

/// Begins a sign-in, and gives the callback that would finish it.
async fn consent(hub: &Hub, user: &str, slug: &str) -> String {
    let (person, options) = (person(user), SignInOptions::default());
    let url = hub.connections().begin_sign_in(&person, slug, options).await.unwrap().url;
    let (_, state) = url.query_pairs().find(|(name, _)| name == "state").unwrap();
    format!("/callback?code=c&state={state}")
}

/// Does everything that leaves a record.
async fn write() -> Fixture {
    let store = Dump::default();
    let (hub, ann) = (hub(&store), person("ann"));
    let mcp = |name| Connection::new(Mcp::http(format!("https://{name}.example/mcp")));
    let pinned = Rules::default().pin(Pin::fixed("*", "org", Pin::caller("tenant")));
    let pets = OpenApi::url("https://api.example/spec.json").base_url("https://api.example/v1");
    let handlers =
        EventSettings::default().handler("h", Handler::call("e", "notes__get", json!({})));
    let own_client = OAuth::default().with_client_id("own").with_client_secret("fixture-secret");
    for (label, access, connection) in [
        (
            "notes",
            Access::SharedLocked,
            mcp("notes").with_auth(Auth::bearer(TOKEN)).with_policy(pinned).with_events(handlers),
        ),
        ("pets", Access::Private, pets.with_auth(Auth::bearer(TOKEN))),
        ("mail", Access::PerUser, mcp("mail")),
        ("files", Access::PerUser, mcp("files").with_auth(Auth::oauth(own_client))),
    ] {
        let connection = connection.with_label(label).with_access(access);
        hub.connections().create(&ann, connection).await.unwrap();
    }
    for slug in ["mail", "files"] {
        hub.connections().finish_sign_in(&ann, &consent(&hub, "ann", slug).await).await.unwrap();
        text(call(&hub, "ann", &format!("{slug}__get"), json!({})).await);
    }
    hub.switch(&ann, "notes", "off", false).await.unwrap();
    hub.set_standing_permission(&ann, ActionClass::Minor, true).await.unwrap();

    let mut held = BTreeMap::new();
    for (name, user, tool) in [
        ("approval", "ann", "notes__put"),
        ("ended", "ann", "notes__put"),
        ("question", "ann", "notes__ask"),
        ("sign-in", "bob", "mail__get"),
    ] {
        let id = match call(&hub, user, tool, json!({"note": name})).await {
            Outcome::NeedsApproval(it) => it.id,
            Outcome::NeedsInput(it) => it.id,
            Outcome::NeedsSignIn(it) => {
                let state = it.url.split(['?', '&']).find(|it| it.starts_with("state=")).unwrap();
                held.insert("callback".to_owned(), format!("/callback?code=c&{state}"));
                it.id
            }
            other => panic!("{tool} did not wait: {other:?}"),
        };
        held.insert(name.to_owned(), id);
    }
    hub.decide(&ann, &held["ended"], Decision::Approve).await.unwrap();
    text(hub.resume(ann.clone(), &held["ended"]).await.unwrap());
    let request = json!({"action": "connect_account", "name": "notes"});
    let link = text(call(&hub, "ann", "setup__issue_link", request).await);
    held.insert("link".to_owned(), link.rsplit('/').next().unwrap().to_owned());
    held.insert("result".to_owned(), overflow(&hub).await);

    hub.jobs().enable(&ann, true).await.unwrap();
    let events = hub.events(Host(mpsc::unbounded_channel().0));
    held.insert("key".to_owned(), events.issue_key(&ann, "ci").await.unwrap().0.id);
    events.deliver(&ann, Delivery::new("notes", "e", "1", json!({}))).await.unwrap();
    let patch = json!({"connections": {"pets": {"policy": {"follow": true}}}});
    let mut changes = hub.connections().configure(&ann, &patch, Trust::Limited).await.unwrap();
    let Some(ChangeOutcome::NeedsPerson(token, _)) = changes.remove("pets") else { panic!() };
    held.insert("change".to_owned(), token);
    Fixture { held, records: store.rows().await }
}

/// Uses every record, as a hub would after an upgrade.
async fn open(Fixture { held, records }: Fixture) {
    let store = Dump::load(records).await;
    let (hub, ann, bob) = (hub(&store), person("ann"), person("bob"));

    let tools = hub.toolset(ann.clone()).await.unwrap();
    assert_eq!(tools.problems(), []);
    assert!(tools.tools().all(|tool| tool.name != "notes__off"));
    assert_eq!(text(call(&hub, "ann", "notes__get", json!({})).await), r#"{"org":"acme"}"#);
    assert!(
        text(call(&hub, "ann", "pets__execute", json!({"operation": "pets"})).await)
            .contains("cat")
    );
    for slug in ["notes", "mail", "files"] {
        text(call(&hub, "ann", &format!("{slug}__get"), json!({})).await);
        assert!(hub.rediscover(&ann, slug).await.unwrap().is_empty());
    }
    assert_eq!(hub.standing_permissions(&ann).await.unwrap(), [ActionClass::Minor].into());

    let resume = async |name: &str| hub.resume(ann.clone(), &held[name]).await.unwrap();
    assert!(matches!(resume("approval").await, Outcome::NeedsApproval(_)));
    assert!(matches!(resume("question").await, Outcome::NeedsInput(_)));
    assert!(text(resume("ended").await).contains("ended"));
    hub.waiting(&ann).await.unwrap();
    hub.waiting(&bob).await.unwrap();

    let signed_in = hub.connections().finish_sign_in(&bob, &held["callback"]).await.unwrap();
    assert_eq!(signed_in.pending.as_ref(), Some(&held["sign-in"]));
    text(hub.resume(bob, &held["sign-in"]).await.unwrap());
    for slug in ["mail", "files"] {
        consent(&hub, "cy", slug).await;
    }
    // These hold their own expiry, so an old one opens and is then refused.
    for refusal in [
        hub.connections().link(&ann, &held["link"]).await.err(),
        hub.connections().proposed_change(&ann, &held["change"]).await.err(),
    ] {
        assert!(refusal.is_none_or(|error| error.kind() == ErrorKind::NotFound));
    }
    assert!(hub.result(&ann, &held["result"]).await.unwrap().to_text().contains("long long"));
    overflow(&hub).await;

    assert!(hub.jobs().is_enabled(&ann).await.unwrap());
    let (sender, mut handled) = mpsc::unbounded_channel();
    let events = hub.events(Host(sender));
    events.revoke_key(&ann, &held["key"]).await.unwrap();
    let worker = tokio::spawn(events.run());
    assert_eq!(tokio::time::timeout(Duration::from_secs(30), handled.recv()).await, Ok(Some(true)));
    worker.abort();

    assert_eq!(store.unread(), [""; 0], "nothing here reads these records");
}

#[tokio::test]
async fn every_format_so_far_opens_whole() {
    let today = write().await;
    for format in 1..=today.format() {
        open(Fixture::read(format)).await;
    }
    assert_eq!(Fixture::read(today.format()).kinds(), today.kinds());
    open(today).await;
}

#[tokio::test]
#[ignore = "writes a file"]
async fn write_the_fixture() {
    let fixture = write().await;
    let file = File::create_new(Fixture::path(fixture.format())).unwrap();
    serde_json::to_writer_pretty(file, &fixture).unwrap();
}
