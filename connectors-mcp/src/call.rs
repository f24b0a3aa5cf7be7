//! Calls a tool, and follows the call to its result.

use std::time::Duration;

use connectors_core::{Context, Error, ErrorKind, Output, Result, Step};
use serde_json::{Map, Value, json};

use crate::link::{Failure, Reply, describe, may_have_run};
use crate::listing::Manner;
use crate::session::{Request, Session};
use crate::task;

/// How often a server may say "ask again, with this state".
const MAX_ROUNDS: u32 = 10;
const ROUND_WAIT: Duration = Duration::from_millis(50);

pub(crate) async fn run(
    cx: &Context,
    session: &Session,
    manner: Manner,
    step: &Step,
) -> Result<Output> {
    let mut state = None;
    for round in 0..MAX_ROUNDS {
        let mut params = Map::new();
        params.insert("name".into(), step.operation.id().into());
        params.insert("arguments".into(), step.arguments.clone().into());
        params.extend(manner.as_task.then(|| ("task".into(), json!({}))));
        params.extend(state.take().map(|state| ("requestState".into(), state)));
        let request = Request {
            mirrors: manner.mirrors.clone(),
            progress: cx.progress().cloned(),
            ..Request::new("tools/call", params.into())
        };

        let result = match session.channel.request(request).await {
            Ok(result) => result,
            failed if round == 0 => return output(failed),
            failed => return output(failed).map_err(may_have_run),
        };
        if let Some(task) = task::Task::started_by(&result) {
            return Box::pin(task.follow(cx, &session.channel)).await.map_err(may_have_run);
        }
        if result.get("resultType").is_none_or(|kind| kind != "input_required") {
            return output(Ok(result));
        }
        let asks = result
            .get("inputRequests")
            .and_then(Value::as_object)
            .is_some_and(|asks| !asks.is_empty());
        state = Some(result.get("requestState").filter(|_| !asks).ok_or_else(needs_input)?.clone());
        tokio::time::sleep(ROUND_WAIT * round).await;
    }
    Err(Error::new(ErrorKind::Upstream, format!("the tool gave no result in {MAX_ROUNDS} rounds")))
}

pub(crate) fn needs_input() -> Error {
    let message =
        "the tool asks for input from a person or a model, which this client does not give";
    Error::new(ErrorKind::Upstream, message)
}

/// What the model gets. A JSON-RPC error is the tool's own "no", and no reason to try again.
pub(crate) fn output(reply: Reply) -> Result<Output> {
    let mut result = match reply {
        Ok(Value::Object(result)) => result,
        Ok(_) => return Err(Error::new(ErrorKind::Upstream, "the tool's result is not an object")),
        Err(Failure::Refused(refusal)) => return Ok(Output::failed(describe(&refusal))),
        Err(Failure::Broken(error)) => return Err(error),
    };
    if let Some(kind) =
        result.get("resultType").and_then(Value::as_str).filter(|kind| *kind != "complete")
    {
        return Err(Error::new(
            ErrorKind::Upstream,
            format!("the tool's result is of the unknown type `{kind}`"),
        ));
    }
    // Several server libraries write null for a field that is not set.
    result.retain(|_, value| !value.is_null());
    serde_json::from_value(result.into()).map_err(|cause| {
        Error::caused_by(ErrorKind::Upstream, "the tool's result cannot be read", &cause)
    })
}
