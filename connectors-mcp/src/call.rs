//! Calls a tool, and follows the call to its result.

use std::time::Duration;

use connectors_core::{Context, Error, ErrorKind, Output, Plan, Result};
use serde_json::{Map, Value, json};

use crate::input::{Resumed, Round};
use crate::link::{Failure, Reply, describe, may_have_run};
use crate::listing::Manner;
use crate::open_call::{OpenCall, Turn};
use crate::session::{Request, Session};
use crate::task::Task;

/// How often a server may say "ask again, with this state".
const MAX_ROUNDS: u32 = 10;
const ROUND_WAIT: Duration = Duration::from_millis(50);

pub(crate) async fn run(
    cx: &Context,
    session: &Session,
    manner: Manner,
    plan: &Plan,
) -> Result<Output> {
    let step = plan.step()?;
    let mut params = match plan.resumption().map(Round::resume).transpose()? {
        None => Map::new(),
        Some(Resumed::Call(answers)) => answers,
        Some(Resumed::Task { id, responses }) => {
            return Box::pin(Task::update(cx, &session.channel, id, responses)).await;
        }
        Some(Resumed::Declined) => {
            return Ok(Output::failed("the user did not visit the page that the tool needs"));
        }
    };
    for round in 0..MAX_ROUNDS {
        params.insert("name".into(), step.operation.id().into());
        params.insert("arguments".into(), step.arguments.clone().into());
        params.extend(manner.as_task.then(|| ("task".into(), json!({}))));
        let request = Request {
            mirrors: manner.mirrors.clone(),
            progress: cx.progress().cloned(),
            ..Request::new("tools/call", params.into())
        };
        let turn = OpenCall::start(cx, &session.channel, request, None).follow().await;
        params = match if round == 0 { turn? } else { turn.map_err(may_have_run)? } {
            Turn::Over(output) => return Ok(output),
            Turn::Task(task) => return Box::pin(task.follow(cx, &session.channel)).await,
            Turn::Again(next) => next.params(&[]),
        };
        tokio::time::sleep(ROUND_WAIT * round).await;
    }
    Err(Error::new(ErrorKind::Upstream, format!("the tool gave no result in {MAX_ROUNDS} rounds")))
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
