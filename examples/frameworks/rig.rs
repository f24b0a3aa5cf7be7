//! A `rig` agent: `cargo run -p connectors-examples --example rig`.
//!
//! The model is scripted, unless `MODEL_URL`, `MODEL_NAME` and `MODEL_KEY` name another.

#[path = "../servers/model.rs"]
mod model;
#[path = "../servers/shop.rs"]
mod shop;

use connectors::prelude::*;
use model::Model;
use rig_agent::AgentBuilder;
use rig_core::providers::openai::OpenAIConfig;
use serde_json::json;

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
    let client = OpenAIConfig::new(model.key).with_base_url(model.url).client();

    let agent = AgentBuilder::new(client.chat(model.name))
        .preamble(tools.instructions())
        .dynamic_tools(connectors_rig::tools(&tools, Provider::OpenAiChat))
        .build();
    println!("{}", agent.prompt("Has order 1843 shipped?").max_turns(10).await?.output());
    Ok(())
}
