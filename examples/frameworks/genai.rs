//! A loop on `genai`: `cargo run -p connectors-examples --example genai`.
//!
//! The model is scripted, unless `MODEL_URL`, `MODEL_NAME` and `MODEL_KEY` name another.

#[path = "../servers/model.rs"]
mod model;
#[path = "../servers/shop.rs"]
mod shop;

use connectors::prelude::*;
use genai::adapter::AdapterKind;
use genai::chat::{ChatRequest, Tool, ToolResponse};
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ModelSpec, ServiceTarget};
use model::Model;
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
    let model = ModelSpec::from_target(ServiceTarget {
        endpoint: Endpoint::from_owned(format!("{}/", model.url)),
        auth: AuthData::Key(model.key),
        model: ModelIden::new(AdapterKind::OpenAI, model.name),
    });
    let client = Client::new()?;

    let definitions = tools.definitions(Provider::OpenAiChat);
    let mut request = ChatRequest::from_user("Has order 1843 shipped?")
        .with_system(tools.instructions())
        .with_tools(definitions.functions().map(|function| Tool {
            description: function.description.map(str::to_owned),
            ..Tool::new(function.name).with_schema(function.parameters.clone())
        }));

    for _ in 0..10 {
        let reply = client.exec_chat(model.clone(), request.clone(), None).await?;
        let mut results = Vec::new();
        for asked in reply.tool_calls() {
            let call = definitions.call(&asked.fn_name, asked.fn_arguments.clone());
            let output = Output::from(tools.call(call.with_id(&asked.call_id)).await);
            results.push(ToolResponse::from_tool_call(asked, output.to_text()));
        }
        if results.is_empty() {
            println!("{}", reply.first_text().unwrap_or_default());
            return Ok(());
        }
        request.messages.extend(reply.into_assistant_message_for_tool_use());
        request.messages.push(results.into());
    }
    Err("no answer in 10 turns".into())
}
