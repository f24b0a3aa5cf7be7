//! `connectors call`

use connectors::{Answer, Caller, Decision, ErrorKind, Hub, Outcome, Output, Progress, ToolCall};
use serde_json::Value;
use tokio::io::AsyncReadExt as _;

use crate::args::{CallArgs, Options, Replies};
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};
use crate::{ask, waiting};

/// Only against endless input. Each connection has a limit of its own.
const MAX_STDIN_BYTES: usize = 128 << 20;

pub(crate) async fn run(hub: &Hub, options: &Options, args: &CallArgs) -> Result<Status, Failure> {
    let caller = options.caller();
    let call = ToolCall::new(&args.tool, arguments(&args.arguments).await?);
    let result = hub.call(caller.clone(), call.on_progress(show_progress)).await;
    finish(hub, options, &caller, &args.replies, result).await
}

/// Takes a call as far as `replies` and the person at the terminal can, and prints how it ended.
pub(crate) async fn finish(
    hub: &Hub,
    options: &Options,
    caller: &Caller,
    replies: &Replies,
    mut result: connectors::Result<Outcome>,
) -> Result<Status, Failure> {
    let (can_ask, mut answers) = (terminal::is_interactive(), replies.answer.iter().cloned());
    loop {
        let id = match &result {
            Ok(Outcome::Done(_)) | Err(_) => return print(result, options).await,
            Ok(Outcome::NeedsApproval(pending)) if replies.yes || can_ask => {
                let decision =
                    if replies.yes { Decision::Approve } else { ask::decision(pending).await? };
                hub.decide(&options.caller(), &pending.id, decision).await?;
                &pending.id
            }
            Ok(outcome @ Outcome::NeedsInput(question)) => {
                let (answer, is_typed) = match answers.next() {
                    Some(given) => (Answer::Accept(given), false),
                    None if can_ask => (ask::answer(question).await?, true),
                    None => return waiting::leave(outcome, options).await,
                };
                match hub.answer(caller, &question.id, answer).await {
                    Err(error) if is_typed && error.kind() == ErrorKind::InvalidArguments => {
                        terminal::note(one_line(error.message()));
                        continue;
                    }
                    answered => answered?,
                }
                &question.id
            }
            Ok(outcome) => return waiting::leave(outcome, options).await,
        };
        result = hub.resume(caller.clone(), id).await;
    }
}

async fn print(result: connectors::Result<Outcome>, options: &Options) -> Result<Status, Failure> {
    let failure = result.as_ref().err().map(|error| match error.kind() {
        ErrorKind::UnknownTool => format!("{error}\n`connectors tools` lists the tools"),
        _ => error.to_string(),
    });
    let output = Output::from(result);
    if options.json {
        terminal::print_json(&output).await?;
    } else if failure.is_none() {
        terminal::print(&output.to_text()).await?;
        if output.is_cut() {
            terminal::note("this is what a model would get; `--json` gives the whole result");
        }
    }
    match failure {
        Some(message) => Err(Failure::failed(message)),
        None if output.is_error => Ok(Status::Failed),
        None => Ok(Status::Done),
    }
}

async fn arguments(given: &str) -> Result<Value, Failure> {
    let mut bytes = Vec::new();
    if given == "-" {
        tokio::io::stdin().take(MAX_STDIN_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    } else {
        bytes.extend(given.bytes());
    }
    if bytes.len() > MAX_STDIN_BYTES {
        return Err(Failure::usage(format!("stdin holds over {} MiB", MAX_STDIN_BYTES >> 20)));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let reason = match serde_json::from_str(&text) {
        _ if is_malformed => "they are not UTF-8".to_owned(),
        Ok(object @ Value::Object(_)) => return Ok(object),
        Ok(_) => "they are other JSON".to_owned(),
        Err(error) => error.to_string(),
    };
    let example = r#"'{"name": "value"}'"#;
    Err(Failure::usage(format!("the arguments must be a JSON object, such as {example}: {reason}")))
}

fn show_progress(Progress { done, total, message, .. }: Progress) {
    let total = total.map(|total| format!("/{total}")).unwrap_or_default();
    let message = message.map(|text| format!(" {}", one_line(&text))).unwrap_or_default();
    terminal::note(format_args!("[{done}{total}]{message}"));
}
