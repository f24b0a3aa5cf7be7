//! A stand-in for a model, on loopback. It speaks OpenAI's Chat Completions and follows a script.
//!
//! It makes the script's calls, one a turn, and then answers with the results that it was given.
//! Like a real provider, it refuses a request that leaves a call without a result.

use std::{env, io};

use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;

/// The name and arguments of each call.
type Script = [(&'static str, Value)];

/// An OpenAI-compatible endpoint.
pub(crate) struct Model {
    /// What stands before `/chat/completions`.
    pub(crate) url: String,
    pub(crate) name: String,
    pub(crate) key: String,
}

impl Model {
    /// The model that `MODEL_URL`, `MODEL_NAME` and `MODEL_KEY` name, or else the scripted one.
    pub(crate) async fn from_env_or(script: &Script) -> io::Result<Self> {
        let Ok(url) = env::var("MODEL_URL") else { return Self::scripted(script).await };
        Ok(Self {
            url: url.trim_end_matches('/').to_owned(),
            name: env::var("MODEL_NAME").map_err(|_| io::Error::other("set MODEL_NAME too"))?,
            key: env::var("MODEL_KEY").unwrap_or_else(|_| "none".into()),
        })
    }

    pub(crate) async fn scripted(script: &Script) -> io::Result<Self> {
        let script = script.to_vec();
        let complete = async move |Json(request): Json<Value>| {
            reply(&script, &request).map(Json).map_err(|message| {
                (StatusCode::BAD_REQUEST, Json(json!({"error": {"message": message}})))
            })
        };
        let app = Router::new().route("/v1/chat/completions", post(complete));
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = format!("http://{}/v1", listener.local_addr()?);
        tokio::spawn(axum::serve(listener, app).into_future());
        Ok(Self { url, name: "scripted".into(), key: "none".into() })
    }
}

fn reply(script: &Script, request: &Value) -> Result<Value, String> {
    let messages = list(&request["messages"]);
    let calls = Vec::from_iter(messages.iter().flat_map(|it| list(&it["tool_calls"])));
    let result = |call: &&Value| {
        let result = messages.iter().find(|it| it["tool_call_id"] == call["id"]);
        result.map(|it| text(&it["content"])).ok_or(format!("{} has no result", call["id"]))
    };
    let results = calls.iter().map(result).collect::<Result<Vec<_>, _>>()?;

    let (message, reason) = match script.get(calls.len()) {
        None => (json!({"role": "assistant", "content": results.join("\n")}), "stop"),
        Some((name, arguments)) => {
            let is_it = |tool: &Value| tool.pointer("/function/name") == Some(&json!(name));
            if !list(&request["tools"]).iter().any(is_it) {
                return Err(format!("the script calls {name}, which is not among the tools"));
            }
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let id = format!("call_{}", calls.len());
            let call = json!({"id": id, "type": "function", "function": function});
            (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
        }
    };
    Ok(json!({
        "id": "scripted", "object": "chat.completion", "created": 0, "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Content is a string, or a list of parts.
fn text(content: &Value) -> String {
    let parts = list(content).iter().filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(parts).collect()
}
