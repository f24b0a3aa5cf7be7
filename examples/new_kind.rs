//! A kind of our own, for JSON-RPC services, on the public API: `cargo run --example new_kind`.

#[path = "servers/calculator.rs"]
mod calculator;

use std::sync::Arc;

use connectors::{net::Network, policy::Rules, *};
use serde_json::{Value, json};

/// The settings. In a config file they are `json_rpc: { url: .. }`.
#[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct JsonRpc {
    url: String,
}

impl Source for JsonRpc {
    fn factory(&self) -> Arc<dyn ConnectorFactory> {
        Arc::new(Factory)
    }
}

#[derive(Debug)]
struct Factory;

impl ConnectorFactory for Factory {
    fn kind(&self) -> &str {
        "json_rpc"
    }

    fn settings_schema(&self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        generator.subschema_for::<JsonRpc>()
    }

    fn inspect(&self, settings: &Value) -> Result<Inspection> {
        let url = parse_settings::<JsonRpc>(settings)?.url.parse();
        let mut inspection = Inspection::new(Digest::of(settings));
        inspection.urls.push(url.map_err(|error| Error::config(format!("url: {error}")))?);
        inspection.origins = inspection.urls.clone(); // The credential goes nowhere else.
        Ok(inspection)
    }

    fn build(&self, settings: &Value) -> Result<Arc<dyn Connector>> {
        Ok(Arc::new(parse_settings::<JsonRpc>(settings)?))
    }
}

#[async_trait]
impl Connector for JsonRpc {
    async fn discover(&self, cx: &Context) -> Result<Inventory> {
        let reply = self.send(cx, "rpc.discover", json!({})).await?;
        let methods = reply.pointer("/result/methods").and_then(Value::as_array);
        let methods = methods.ok_or(Error::new(ErrorKind::Upstream, "it lists no methods"))?;
        Ok(Inventory::new(methods.iter().filter_map(|method| {
            let params = method["params"].as_array()?.iter();
            let params = params.filter_map(|it| Some((it["name"].as_str()?, it["schema"].clone())));
            let schema = json!({"type": "object", "properties": Value::from_iter(params)});
            let summary = method["summary"].as_str().unwrap_or_default();
            let definition = Definition::new(schema).with_description(summary);
            Some(Operation::new(method["name"].as_str()?, definition))
        })))
    }

    async fn execute(&self, cx: &Context, plan: &Plan) -> Result<Output> {
        let step = plan.step()?;
        let reply = self.send(cx, step.operation.id(), json!(step.arguments)).await?;
        let result = reply.get("result").map(|result| Output::text(result.to_string()));
        Ok(result.unwrap_or_else(|| Output::failed(reply.to_string())))
    }
}

impl JsonRpc {
    /// The context's client applies the URL guard, the credential and the size limits.
    async fn send(&self, cx: &Context, method: &str, params: Value) -> Result<Value> {
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let request = http::Request::post(&self.url).header("content-type", "application/json");
        let request = request.body(body.to_string().into());
        let reply = cx.http().send(request.map_err(|it| Error::config(it.to_string()))?).await?;
        if !reply.status().is_success() {
            return Err(reply.into_error().await);
        }
        serde_json::from_slice(&reply.bytes().await?)
            .map_err(|error| Error::caused_by(ErrorKind::Upstream, "its reply is not JSON", &error))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = calculator::start().await?;
    let service = JsonRpc { url: format!("http://{address}/") };
    let hub = Hub::builder()
        .network(Network::default().allow(address.to_string()))
        .add("sums", service.with_policy(Rules::default().risk("add", Risk::Read)))
        .build()?;
    let sum = hub.call(Caller::local(), ToolCall::new("sums__add", json!({"a": 40, "b": 2})));
    println!("40 + 2 = {}", Output::from(sum.await?).to_text());
    Ok(())
}
