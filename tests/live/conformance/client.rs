//! The program that the suite tests: a host that knows only the public API.

use std::io::{self, Read as _, Write as _};
use std::net::{IpAddr, Ipv4Addr, TcpStream};

use connectors::auth::{OAuth, OAuthClient};
use connectors::mcp::Revision;
use connectors::net::Resolver;
use connectors::prelude::*;
use connectors::{Result, async_trait};
use serde_json::{Value, json};

const SLUG: &str = "peer";
/// The name that the suite expects of a client's metadata document. Nothing fetches it.
const METADATA_DOCUMENT: &str = "https://conformance-test.local/client-metadata.json";
/// More than any scenario allows, so that it is the library's own bounds that are tested.
const MAX_WAITS: usize = 20;

/// Some scenarios name outside hosts, which must stay names even if a check in the library broke.
#[derive(Debug)]
struct OnlyLocalhost;

#[async_trait]
impl Resolver for OnlyLocalhost {
    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        let found = (name == "localhost").then(|| vec![Ipv4Addr::LOCALHOST.into()]);
        found.ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

pub(super) async fn run(scenario: &str, revision: &str, url: &str, context: &Value) -> Result<()> {
    let hub = hub(scenario, revision, url, context)?;
    let calls: Vec<(String, Value)> = match context["toolCalls"].as_array() {
        Some(calls) => calls.iter().map(given_call).collect(),
        // With no sign-in there is no listing yet, so the call itself has to bring one about.
        None if scenario.starts_with("auth/") => vec![(format!("{SLUG}__test-tool"), json!({}))],
        None => {
            let tools = hub.toolset(Caller::local()).await?;
            eprintln!("{:?}", tools.problems());
            tools.tools().map(|tool| (tool.name.clone(), sample(&tool.input_schema))).collect()
        }
    };
    // Every call is made before any is answered, so that one's state could leak into another.
    let mut outcomes = Vec::new();
    for (tool, arguments) in calls {
        outcomes.push(hub.call(Caller::local(), ToolCall::new(tool, arguments)).await?);
    }
    for outcome in outcomes {
        eprintln!("{}", finish(&hub, outcome).await?.to_text());
    }
    hub.shutdown().await;
    Ok(())
}

fn hub(scenario: &str, revision: &str, url: &str, context: &Value) -> Result<Hub> {
    let revision: Revision = serde_json::from_value(revision.into()).unwrap();
    let mut client = OAuthClient::new("http://127.0.0.1/callback");
    // Only here, since in another scenario the suite would try to fetch it.
    if scenario == "auth/basic-cimd" {
        client = client.with_metadata_document(METADATA_DOCUMENT);
    }
    let mut connection = Mcp::http(url)
        .revision(revision)
        .with_policy(Rules::default().approval(Risk::Write, Approval::Allow));
    if let [Some(id), Some(secret)] = ["client_id", "client_secret"].map(|it| context[it].as_str())
    {
        let mut oauth = OAuth::default().with_client_id(id).with_client_secret(secret);
        if let Some(issuer) = context["issuer"].as_str() {
            oauth = oauth.with_issuer(issuer);
        }
        connection = connection.with_auth(Auth::oauth(oauth));
    }
    // The suite's authorization servers take ports that only discovery reveals.
    let ports = (1024..=u16::MAX).map(|port| format!("localhost:{port}"));
    let network = ports.fold(Network::default(), Network::allow);
    Hub::builder()
        .network(network)
        .resolver(OnlyLocalhost)
        .oauth(client)
        .add(SLUG, connection)
        .build()
}

/// Does what a person would, until the call is done.
async fn finish(hub: &Hub, mut outcome: Outcome) -> Result<Output> {
    let user = Caller::local();
    for _ in 0..MAX_WAITS {
        let id = match outcome {
            Outcome::Done(output) => return Ok(output),
            Outcome::NeedsSignIn(sign_in) => {
                hub.connections().finish_sign_in(&user, &redirect_of(&sign_in.url)).await?;
                sign_in.id
            }
            Outcome::NeedsInput(question) => {
                hub.answer(&user, &question.id, Answer::Accept(json!({}))).await?;
                question.id
            }
            other => panic!("{other:?}"),
        };
        outcome = hub.resume(user.clone(), &id).await?;
    }
    panic!("the call still waits: {outcome:?}");
}

/// A call that the scenario spells out. A null that the schema rules out would be refused here,
/// and the scenario takes leaving it out as the same.
fn given_call(call: &Value) -> (String, Value) {
    let mut arguments = call["arguments"].as_object().unwrap().clone();
    arguments.retain(|_, value| !value.is_null());
    (format!("{SLUG}__{}", call["name"].as_str().unwrap()), arguments.into())
}

/// The least that fits a schema.
fn sample(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("number" | "integer") => json!(2),
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten();
            let names = required.filter_map(Value::as_str);
            names.map(|name| (name, sample(&schema["properties"][name]))).collect()
        }
        _ => json!("text"),
    }
}

/// Stands in for a browser: the suite's authorization server redirects at once.
fn redirect_of(url: &str) -> String {
    let (port, path) = url.strip_prefix("http://localhost:").unwrap().split_once('/').unwrap();
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port.parse().unwrap())).unwrap();
    write!(stream, "GET /{path} HTTP/1.0\r\nHost: localhost:{port}\r\n\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    let location = response.lines().find_map(|line| line.strip_prefix("Location: "));
    location.unwrap_or_else(|| panic!("no redirect in: {response}")).to_owned()
}
