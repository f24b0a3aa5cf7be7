//! A loop on `async-openai`: `cargo run -p connectors-examples --example async_openai`.
//!
//! The model is scripted, unless `MODEL_URL`, `MODEL_NAME` and `MODEL_KEY` name another.

#[path = "../servers/model.rs"]
mod model;
#[path = "../servers/shop.rs"]
mod shop;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::types::chat::CreateChatCompletionRequest;
use connectors::prelude::*;
use model::Model;
use serde_json::{from_value, json};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = shop::start().await?;
    let api = OpenApi::url(format!("http://{address}/openapi.yaml"));
    let hub = Hub::builder()
        .network(Network::default().allow(address.to_string()))
        .add("shop", api.read_only().with_auth(Auth::api_key(shop::KEY)))
        .build()?;
    let tools = hub.toolset(Caller::local()).await?;

    let order = json!({"operation": "getOrder", "path": {"id": 1843}});
    let model = Model::from_env_or(&[("shop__execute", order)]).await?;
    let config = OpenAIConfig::new().with_api_base(model.url).with_api_key(model.key);
    let client = Client::with_config(config);

    // Its types mirror OpenAI's JSON, so serde is the whole adapter.
    let definitions = tools.definitions(Provider::OpenAiChat);
    let mut request = CreateChatCompletionRequest {
        model: model.name,
        messages: from_value(json!([
            {"role": "system", "content": tools.instructions()},
            {"role": "user", "content": "Has order 1843 shipped?"},
        ]))?,
        tools: from_value(json!(definitions))?,
        ..Default::default()
    };

    for _ in 0..10 {
        let reply = client.chat().create(request.clone()).await?;
        let turn = tools.respond(&definitions, &json!(reply)).await?;
        if turn.calls.is_empty() {
            let answer = reply.choices.into_iter().find_map(|choice| choice.message.content);
            println!("{}", answer.unwrap_or_default());
            return Ok(());
        }
        request.messages.extend(from_value::<Vec<_>>(turn.messages.into())?);
    }
    Err("no answer in 10 turns".into())
}
