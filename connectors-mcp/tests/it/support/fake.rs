//! A server that behaves, except where a test scripts it otherwise.

use std::sync::Arc;

use connectors_core::{Context, Result, async_trait};
use connectors_mcp::{CustomTransport, Mcp, Pipe};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::broadcast;

use super::{NEW, web};

/// Among a script's messages, closes the pipe or the stream.
pub(crate) const HANG_UP: Value = Value::Null;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Wire {
    Pipe,
    /// Streamable HTTP, answering with JSON.
    Json,
    /// Streamable HTTP, answering with event streams.
    Stream,
    /// HTTP+SSE.
    Sse,
}

/// Gives the messages that answer a request, or `None` to leave it to the well-behaved server.
type Script = dyn Fn(&Value) -> Option<Vec<Value>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Fake {
    pub revision: &'static str,
    pub tools: Arc<Mutex<Vec<Value>>>,
    scripts: Arc<Mutex<Vec<Arc<Script>>>>,
    seen: Arc<Mutex<Vec<Value>>>,
    pub(super) pushed: broadcast::Sender<Value>,
    pub(super) web: Arc<web::State>,
}

impl Fake {
    pub(crate) fn new(revision: &'static str) -> Self {
        let mut echo = tool("echo");
        echo["annotations"] = json!({"readOnlyHint": true});
        Self {
            revision,
            tools: Arc::new(Mutex::new(vec![echo, tool("work")])),
            scripts: Arc::default(),
            seen: Arc::default(),
            pushed: broadcast::channel(16).0,
            web: Arc::default(),
        }
    }

    /// Scripts a method, a tool or `answer`. No messages means no answer.
    pub(crate) fn on(
        &self,
        name: &'static str,
        script: impl Fn(&Value) -> Vec<Value> + Send + Sync + 'static,
    ) -> Self {
        self.scripts.lock().insert(0, Arc::new(move |it| is_for(it, name).then(|| script(it))));
        self.clone()
    }

    pub(crate) fn answers(&self, name: &'static str, result: Value) -> Self {
        self.on(name, move |request| vec![reply(request, result.clone())])
    }

    pub(crate) async fn serve(&self, wire: Wire) -> Mcp {
        match wire {
            Wire::Pipe => Mcp::custom("fake", self.clone()),
            _ => Mcp::http(self.listen(wire).await),
        }
    }

    /// The messages so far for a method or a tool.
    pub(crate) fn seen(&self, name: &str) -> Vec<Value> {
        self.seen.lock().iter().filter(|message| is_for(message, name)).cloned().collect()
    }

    pub(crate) fn count(&self, name: &str) -> usize {
        self.seen(name).len()
    }

    /// Waits for the first message for a method or a tool.
    pub(crate) async fn sees(&self, name: &str) -> Value {
        super::eventually(&format!("the server saw {name}"), async || self.count(name) > 0).await;
        self.seen(name).remove(0)
    }

    /// Sends a message that answers no request, once someone listens.
    pub(crate) async fn push(&self, message: Value) {
        super::eventually("the client listens", async || self.pushed.send(message.clone()).is_ok())
            .await;
    }

    /// Records something that is not a message, such as `GET` or `closed`.
    pub(super) fn note(&self, what: &str, headers: Value) {
        self.seen.lock().push(json!({"method": what, "headers": headers}));
    }

    pub(super) fn handle(&self, message: &Value) -> Vec<Value> {
        let mut entry = message.clone();
        entry.as_object_mut().unwrap().entry("method").or_insert("answer".into());
        self.seen.lock().push(entry.clone());
        let scripts = self.scripts.lock().clone();
        if let Some(messages) = scripts.iter().find_map(|script| script(&entry)) {
            return messages;
        }
        let (Some(_), Some(method)) = (message.get("id"), message["method"].as_str()) else {
            return Vec::new();
        };
        let capabilities =
            json!({"tools": {"listChanged": true}, "tasks": {"requests": {"tools": {"call": {}}}}});
        let info = json!({"name": "fake", "version": "1.0"});
        let params = &message["params"];
        let is_new = self.revision == NEW;
        let result = match method {
            _ if is_new && params["_meta"]["io.modelcontextprotocol/protocolVersion"] != NEW => {
                return vec![refusal(message, -32602, "no revision in _meta")];
            }
            "server/discover" if is_new => json!({
                "supportedVersions": [NEW],
                "capabilities": capabilities,
                "instructions": "Be brief.",
                "_meta": {"io.modelcontextprotocol/serverInfo": info},
            }),
            "initialize" => json!({
                "protocolVersion": self.revision,
                "capabilities": capabilities,
                "instructions": "Be brief.",
                "serverInfo": info,
            }),
            "subscriptions/listen" if is_new => {
                return vec![notice("notifications/subscriptions/acknowledged", params.clone())];
            }
            "tools/list" => json!({"tools": *self.tools.lock()}),
            "tools/call" => {
                let mut result = text(params["arguments"]["text"].as_str().unwrap_or("done"));
                result["structuredContent"] = params["arguments"].clone();
                result
            }
            _ => return vec![refusal(message, -32601, "Method not found")],
        };
        vec![reply(message, result)]
    }

    /// Serves until either side hangs up. A message that is a string is written as it is.
    pub(crate) async fn speak(
        self,
        input: impl AsyncRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
    ) {
        let (mut lines, mut pushed) = (BufReader::new(input).lines(), self.pushed.subscribe());
        self.note("opened", Value::Null);
        loop {
            let messages = tokio::select! {
                line = lines.next_line() => match line {
                    Ok(Some(line)) => self.handle(&serde_json::from_str(&line).unwrap()),
                    _ => return self.note("closed", Value::Null),
                },
                Ok(message) = pushed.recv() => vec![message],
            };
            for message in messages {
                let bytes = message.as_str().map_or_else(|| format!("{message}\n"), str::to_owned);
                if message == HANG_UP || output.write_all(bytes.as_bytes()).await.is_err() {
                    return;
                }
                output.flush().await.ok();
            }
        }
    }
}

impl std::fmt::Debug for Fake {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.revision)
    }
}

#[async_trait]
impl CustomTransport for Fake {
    async fn open(&self, _: &Context) -> Result<Pipe> {
        // Small, so that messages are split across reads and writes.
        let (ours, theirs) = tokio::io::duplex(256);
        let (input, output) = tokio::io::split(theirs);
        tokio::spawn(self.clone().speak(input, output));
        Ok(Pipe::duplex(ours))
    }
}

pub(super) fn is_for(message: &Value, name: &str) -> bool {
    message["method"] == name || message["params"]["name"] == name
}

pub(crate) fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}}})
}

pub(crate) fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub(crate) fn reply(request: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

pub(crate) fn refusal(request: &Value, code: i32, message: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": code, "message": message}})
}

pub(crate) fn notice(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}
