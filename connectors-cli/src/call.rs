//! `connectors call`

use connectors::{Decision, ErrorKind, Hub, Outcome, Output, Pending, Progress, ToolCall};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt as _;

use crate::args::{CallArgs, Options};
use crate::status::{Failure, Status};
use crate::terminal::{self, one_line};

/// Only against endless input. Each connection has a limit of its own.
const MAX_STDIN_BYTES: usize = 128 << 20;

pub(crate) async fn run(hub: &Hub, options: &Options, args: &CallArgs) -> Result<Status, Failure> {
    let caller = options.caller();
    let call = ToolCall::new(&args.tool, arguments(&args.arguments).await?);
    let mut result = hub.call(caller.clone(), call.on_progress(show_progress)).await;
    if let Ok(Outcome::NeedsApproval(pending)) = &result {
        let Some(decision) = decision(pending, args.yes).await? else {
            return leave_waiting(pending, options).await;
        };
        hub.decide(&caller, &pending.id, decision).await?;
        result = hub.resume(caller, &pending.id).await;
    }

    let failure = result.as_ref().err().map(|error| match error.kind() {
        ErrorKind::UnknownTool => format!("{error}\n`connectors tools` lists the tools"),
        _ => error.to_string(),
    });
    let output = Output::from(result);
    if options.json {
        terminal::print_json(&output).await?;
    } else if failure.is_none() {
        terminal::print(&output.to_text()).await?;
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

/// What a person says, or `None` if there is nobody to ask.
async fn decision(pending: &Pending, is_approved: bool) -> Result<Option<Decision>, Failure> {
    if is_approved {
        return Ok(Some(Decision::Approve));
    }
    terminal::note(format_args!("{}: {}", pending.connection, one_line(&pending.reason)));
    for step in &pending.steps {
        terminal::note(format_args!("{} {:#}", one_line(&step.operation), step.arguments));
    }
    if !terminal::is_interactive() {
        return Ok(None);
    }
    let is_approved = terminal::confirm("Run it?").await?;
    Ok(Some(if is_approved { Decision::Approve } else { Decision::Deny(None) }))
}

async fn leave_waiting(pending: &Pending, options: &Options) -> Result<Status, Failure> {
    let Pending { id, connection, tool, reason, steps, .. } = pending;
    terminal::note(format_args!("not run (pending id {id}); repeat it with --yes to approve it"));
    if options.json {
        let waiting = json!({
            "pending": id, "connection": connection, "tool": tool, "reason": reason, "steps": steps,
        });
        terminal::print_json(&waiting).await?;
    }
    Ok(Status::Waiting)
}
