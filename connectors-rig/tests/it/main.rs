//! The adapter under a real rig agent, whose model is scripted.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "tests")]

#[expect(dead_code, reason = "tests take no model from the environment")]
#[path = "../../../examples/servers/model.rs"]
mod model;

use connectors_core::policy::{Approval, Rules};
use connectors_core::*;
use model::Model;
use rig_agent::AgentBuilder;
use rig_core::message::{ImageMediaType, ToolResultContent};
use rig_core::providers::openai::OpenAIConfig;
use rig_core::tool::{DynamicTool, ToolErrorKind, ToolExecutionError, ToolOutput};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
struct Repeat {
    text: String,
    /// Anthropic refuses this key.
    #[serde(rename = "$times")]
    times: usize,
}

async fn repeat(_: Context, Repeat { text, times }: Repeat) -> Result<String, &'static str> {
    if times == 0 { Err("say it at least once") } else { Ok(text.repeat(times)) }
}

async fn chart(_: Context, (): ()) -> Result<Output> {
    Ok(Output::new([
        Content::text("Sales"),
        Content::bytes("chart", "image/png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
        Content::bytes("chart", "image/svg+xml", b"<svg/>"),
    ]))
}

async fn lost(_: Context, (): ()) -> Result<()> {
    Err(Error::new(ErrorKind::Timeout, "no reply"))
}

async fn open(budget: Budget) -> (Hub, Toolset) {
    let functions = Functions::new()
        .add("repeat", "Repeats text.", Risk::Read, repeat)
        .add("publish", "Publishes text.", Risk::Write, repeat)
        .add("chart", "Draws the sales.", Risk::Read, chart)
        .add("send", "Sends the post.", Risk::Write, lost);
    let connection = functions.with_policy(Rules::default().approval_for("send", Approval::Allow));
    let hub = Hub::builder().budget(budget).add("s", connection).build().unwrap();
    let toolset = hub.toolset(Caller::local()).await.unwrap();
    (hub, toolset)
}

async fn tools(budget: Budget, provider: Provider) -> Vec<DynamicTool> {
    connectors_rig::tools(&open(budget).await.1, provider)
}

/// Runs an agent through the script. Its answer is the results, as they reached the model.
async fn answer(tools: Vec<DynamicTool>, script: &[(&'static str, Value)]) -> String {
    let Model { url, name, key } = Model::scripted(script).await.unwrap();
    let model = OpenAIConfig::new(key).with_base_url(url).client().chat(name);
    let agent = AgentBuilder::new(model).dynamic_tools(tools).build();
    agent.prompt("Go on.").max_turns(script.len() + 1).await.unwrap().output()
}

fn find<'a>(tools: &'a [DynamicTool], name: &str) -> &'a DynamicTool {
    tools.iter().find(|tool| tool.name() == name).unwrap()
}

async fn failure(tools: &[DynamicTool], name: &str, arguments: Value) -> ToolExecutionError {
    find(tools, name).execute(arguments).await.unwrap_err()
}

fn ho(times: usize) -> Value {
    json!({"text": "ho", "$times": times})
}

#[tokio::test]
async fn an_agent_completes_a_tool_call() {
    let tools = tools(Budget::default(), Provider::OpenAiChat).await;
    assert_eq!(answer(tools, &[("s__repeat", ho(3))]).await, "hohoho");
}

#[tokio::test]
async fn the_model_reads_its_mistakes_and_goes_on() {
    let tools = tools(Budget::default(), Provider::OpenAiChat).await;
    let script = [json!({"$times": 1}), ho(0), ho(1)].map(|it| ("s__repeat", it));
    let answer = answer(tools, &script).await;
    let [invalid, failed, done] = answer.lines().collect::<Vec<_>>()[..] else {
        panic!("{answer}")
    };
    assert!(invalid.starts_with("Error: ") && invalid.contains("`text` is required"), "{invalid}");
    assert_eq!((failed, done), ("Error: say it at least once", "ho"));
}

#[tokio::test]
async fn a_waiting_call_is_stored_and_the_model_is_told() {
    let (hub, toolset) = open(Budget::default()).await;
    let tools = connectors_rig::tools(&toolset, Provider::OpenAiChat);
    let answer = answer(tools.clone(), &[("s__publish", ho(2))]).await;
    let pending = hub.pending(&Caller::local()).await.unwrap();
    assert!(answer.contains("has not run") && answer.contains(&pending[0].id), "{answer}");
    assert_eq!(failure(&tools, "s__publish", ho(1)).await.code(), Some("waiting"));
}

#[tokio::test]
async fn a_person_can_decide_within_the_run() {
    let (hub, toolset) = open(Budget::default()).await;
    let tools = connectors_rig::tools_with(&toolset, Provider::OpenAiChat, move |waiting| {
        let hub = hub.clone();
        async move {
            let Outcome::NeedsApproval(pending) = waiting else { panic!("{waiting:?}") };
            let is_short = pending.steps[0].arguments == ho(2);
            let decision =
                if is_short { Decision::Approve } else { Decision::Deny(Some("too long".into())) };
            hub.decide(&Caller::local(), &pending.id, decision).await?;
            hub.resume(pending.caller, &pending.id).await
        }
    });
    let script = [("s__repeat", ho(1)), ("s__publish", ho(2)), ("s__publish", ho(9))];
    let answer = answer(tools.clone(), &script).await;
    assert!(answer.starts_with("ho\nhoho\nError: ") && answer.contains("too long"), "{answer}");
    assert!(failure(&tools, "s__publish", ho(9)).await.is_refusal());
}

#[tokio::test]
async fn errors_keep_their_kind_for_hooks() {
    let tools = tools(Budget::default(), Provider::Anthropic).await;
    assert_eq!(failure(&tools, "s__repeat", json!({})).await.kind(), ToolErrorKind::InvalidArgs);
    let unknown = failure(&tools, "s__send", json!({})).await;
    assert_eq!(unknown.downcast_ref::<Error>().unwrap().kind(), ErrorKind::OutcomeUnknown);
    assert_ne!(unknown.retryable(), Some(true));
}

#[tokio::test]
async fn renamed_keys_are_given_back() {
    let tools = tools(Budget::default(), Provider::Anthropic).await;
    let repeat = find(&tools, "s__repeat");
    let definition = repeat.definition();
    assert_eq!(definition.description, "Repeats text.");
    let mut keys = definition.parameters["properties"].as_object().unwrap().keys();
    let times = keys.find(|key| *key != "text").unwrap();
    assert_ne!(times, "$times");
    let output = repeat.execute(json!({"text": "ho", times: 2})).await.unwrap();
    assert_eq!(output, ToolOutput::text("hoho"));
}

#[tokio::test]
async fn an_image_is_an_image_if_the_provider_takes_it() {
    let chat = tools(Budget::default(), Provider::OpenAiChat).await;
    let text = answer(chat, &[("s__chart", json!({}))]).await;
    assert!(text.contains("Sales") && text.contains("[image: image/png]"), "{text}");

    let tools = tools(Budget::default(), Provider::Anthropic).await;
    let output = find(&tools, "s__chart").execute(Value::Null).await.unwrap();
    let [title, ToolResultContent::Image(png), svg] = output.as_content() else {
        panic!("{output:?}")
    };
    assert_eq!((title.as_text(), svg.as_text()), (Some("Sales"), Some("[image: image/svg+xml]")));
    assert_eq!(png.media_type, Some(ImageMediaType::PNG));
}

#[tokio::test]
async fn a_long_result_is_cut_and_the_rest_can_be_read() {
    let tools = tools(Budget::default().with_max_output_bytes(2_000), Provider::OpenAiChat).await;
    let long = json!({"text": "a line of text\n", "$times": 1_000});
    let start = answer(tools.clone(), &[("s__repeat", long)]).await;
    assert!(start.len() <= 2_000 && start.contains("read_result"), "{start}");

    let words = start.split(|it: char| !it.is_alphanumeric() && it != '_');
    let handle = words.max_by_key(|word| word.len()).unwrap();
    let page = answer(tools, &[("read_result", json!({"handle": handle, "page": 2}))]).await;
    assert!(page.contains("a line of text"), "{page}");
}

#[tokio::test]
async fn past_the_budget_an_agent_searches() {
    let budget = Budget::default().with_search(ToolSearch::Always);
    let tools = tools(budget, Provider::OpenAiChat).await;
    assert!(tools.iter().all(|tool| !tool.name().to_string().starts_with("s__")));
    let script = [
        ("search_tools", json!({"query": "repeat"})),
        ("call_tool", json!({"tool": "s__repeat", "arguments": ho(2)})),
    ];
    let answer = answer(tools, &script).await;
    assert!(answer.contains("s__repeat") && answer.ends_with("\nhoho"), "{answer}");
}
