//! JSON-RPC, from the server's side.

use rmcp::model::{ErrorCode, ErrorData};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// An id is kept while its request is open.
const MAX_ID_BYTES: usize = 1024;

pub(super) const CANCELLED: &str = "notifications/cancelled";

/// What a client sent.
pub(super) enum Message {
    Request(Request),
    /// It no longer wants the result of the request with this id.
    Cancel(Value),
    /// To a request of ours. `result` is null if the client answered with an error.
    Response {
        id: Value,
        result: Value,
    },
    /// Any other notification.
    Notice,
}

pub(super) struct Request {
    pub id: Value,
    pub method: String,
    pub params: Value,
}

impl Request {
    pub(super) fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    jsonrpc: String,
    id: Value,
    method: Option<String>,
    params: Value,
    result: Value,
}

impl Message {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, ErrorData> {
        let invalid = |why: &'static str| Err(ErrorData::invalid_request(why, None));
        if bytes.trim_ascii_start().starts_with(b"[") {
            return invalid("batches are not supported: send one message at a time");
        }
        let Fields { jsonrpc, id, method, mut params, result } = serde_json::from_slice(bytes)
            .map_err(|cause| {
                let code = if cause.is_data() {
                    ErrorCode::INVALID_REQUEST
                } else {
                    ErrorCode::PARSE_ERROR
                };
                ErrorData::new(code, format!("this is not a JSON-RPC message: {cause}"), None)
            })?;
        let is_id = id.is_number() || id.as_str().is_some_and(|id| id.len() <= MAX_ID_BYTES);
        match method {
            _ if jsonrpc != "2.0" => invalid("`jsonrpc` must be \"2.0\""),
            Some(method) if is_id => Ok(Self::Request(Request { id, method, params })),
            None if is_id => Ok(Self::Response { id, result }),
            Some(method) if id.is_null() && method == CANCELLED => {
                Ok(Self::Cancel(take(&mut params, "requestId")))
            }
            Some(_) if id.is_null() => Ok(Self::Notice),
            _ => invalid("`id` must be a number or a short string"),
        }
    }
}

/// Moves a field out of `object`. Null if there is none.
pub(super) fn take(object: &mut Value, key: &str) -> Value {
    object.get_mut(key).map(Value::take).unwrap_or_default()
}

/// The reply to a request, on one line.
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    pub error: Option<ErrorCode>,
}

pub(super) fn success(id: &Value, result: impl Serialize) -> Encoded {
    #[derive(Serialize)]
    struct Success<'a, T> {
        jsonrpc: &'static str,
        id: &'a Value,
        result: T,
    }
    match serde_json::to_vec(&Success { jsonrpc: "2.0", id, result }) {
        Ok(bytes) => Encoded { bytes, error: None },
        Err(cause) => failure(id, &ErrorData::internal_error(cause.to_string(), None)),
    }
}

pub(super) fn failure(id: &Value, error: &ErrorData) -> Encoded {
    let bytes = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string().into();
    Encoded { bytes, error: Some(error.code) }
}

pub(super) fn request(id: &Value, method: &str, params: &Value) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().into()
}

pub(super) fn notice(method: &str, params: &Value) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().into()
}
