//! A whole agent loop, with approvals: `cargo run --example agent [QUESTION]`.
//!
//! Set `MODEL_URL`, `MODEL_NAME` and `MODEL_KEY` to use any OpenAI-compatible endpoint. Without
//! them, a scripted model runs inside this program.

#[path = "servers/model.rs"]
mod model;
#[path = "servers/shop.rs"]
mod shop;

use std::convert::Infallible;
use std::{env, io};

use connectors::prelude::*;
use connectors::{Context, Pending};
use model::Model;
use serde_json::{Value, json};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const QUESTION: &str = "Has order 1843 shipped? If so, remind me to collect it.";
const MAX_TURNS: usize = 10;

#[tokio::main]
async fn main() -> Result<()> {
    let model = Model::from_env_or(&script()).await?;
    let question = env::args().nth(1).unwrap_or_else(|| QUESTION.into());
    println!("{}", run(&hub().await?, &model, &question, ask).await?);
    Ok(())
}

async fn run(
    hub: &Hub,
    model: &Model,
    question: &str,
    ask: impl AsyncFn(&Pending) -> Result<Decision>,
) -> Result<String> {
    let ada = Caller::new("acme", "assistant", "ada");
    let tools = hub.toolset(ada.clone()).await?;
    let definitions = tools.definitions(Provider::OpenAiChat);
    let mut messages = vec![
        json!({"role": "system", "content": tools.instructions()}),
        json!({"role": "user", "content": question}),
    ];

    let http = reqwest::Client::new();
    for _ in 0..MAX_TURNS {
        let request = json!({"model": model.name, "messages": messages, "tools": definitions});
        let post = http.post(format!("{}/chat/completions", model.url)).bearer_auth(&model.key);
        let reply: Value = post.json(&request).send().await?.json().await?;
        let message = reply.pointer("/choices/0/message").ok_or(format!("no answer: {reply}"))?;
        let calls = definitions.calls(&reply)?;
        if calls.is_empty() {
            return Ok(message["content"].as_str().unwrap_or_default().into());
        }

        let mut results = Vec::new();
        for call in &calls {
            eprintln!("calling {} {}", call.name, call.arguments);
            let mut result = tools.call(call.clone()).await;
            if let Ok(Outcome::NeedsApproval(pending)) = &result {
                hub.decide(&ada, &pending.id, ask(pending).await?).await?;
                result = hub.resume(ada.clone(), &pending.id).await;
            }
            // A refusal or a mistake is a result too, so the model can try something else.
            results.push((call, Output::from(result)));
        }
        messages.push(message.clone());
        messages.extend(definitions.results(results));
    }
    Err(format!("no answer in {MAX_TURNS} turns").into())
}

async fn ask(pending: &Pending) -> Result<Decision> {
    eprint!("{}\nAllow this? [y/N] ", pending.summary);
    let line = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await?.transpose()?;
    let is_yes = matches!(line.as_deref().map(str::trim), Some("y" | "Y" | "yes"));
    Ok(if is_yes { Decision::Approve } else { Decision::Deny(None) })
}

/// An OpenAPI service, and one function of our own. Reads run, and writes ask.
async fn hub() -> Result<Hub> {
    let address = shop::start().await?;
    let api = OpenApi::url(format!("http://{address}/openapi.yaml"));
    Ok(Hub::builder()
        .network(Network::default().allow(address.to_string()))
        .add("shop", api.with_auth(Auth::api_key(shop::KEY)))
        .add("host", Functions::new().add("remind", "Sets a reminder.", Risk::Write, remind))
        .build()?)
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Reminder {
    /// What the user has to do.
    task: String,
}

async fn remind(cx: Context, Reminder { task }: Reminder) -> Result<String, Infallible> {
    Ok(format!("Reminded {}: {task}", cx.caller().user))
}

fn script() -> [(&'static str, Value); 2] {
    [
        ("shop__execute", json!({"operation": "getOrder", "path": {"id": 1843}})),
        ("host__remind", json!({"task": "Collect order 1843"})),
    ]
}

#[tokio::test]
async fn the_write_runs_only_if_it_is_approved() -> Result<()> {
    let (hub, model) = (hub().await?, Model::scripted(&script()).await?);
    let approved = run(&hub, &model, QUESTION, async |_| Ok(Decision::Approve)).await?;
    assert!(approved.contains("shipped") && approved.contains("Reminded ada"), "{approved}");

    let deny = async |_: &Pending| Ok(Decision::Deny(Some("not today".into())));
    let denied = run(&hub, &model, QUESTION, deny).await?;
    assert!(denied.contains("not today") && !denied.contains("Reminded"), "{denied}");
    Ok(())
}
