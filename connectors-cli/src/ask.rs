//! Asking the person at the terminal.

use std::io;

use connectors::{Answer, Decision, Pending, Question};
use serde_json::{Map, Value};

use crate::terminal::{self, one_line};

pub(crate) async fn decision(pending: &Pending) -> io::Result<Decision> {
    terminal::note(describe_call(pending));
    Ok(if terminal::confirm("Run it?").await? { Decision::Approve } else { Decision::Deny(None) })
}

pub(crate) async fn answer(question: &Question) -> io::Result<Answer> {
    terminal::note(describe_question(question));
    let Some(schema) = &question.schema else {
        let is_done = terminal::confirm("Have you done that?").await?;
        return Ok(if is_done { Answer::Accept(Value::Null) } else { Answer::Decline });
    };
    if !terminal::confirm("Answer it?").await? {
        return Ok(Answer::Decline);
    }
    let mut form = Map::new();
    for (name, field) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
        let text = terminal::ask(&one_line(&format!("{name} {field}:"))).await?;
        if !text.is_empty() {
            let is_text = field.get("type").is_some_and(|kind| kind == "string");
            let json = serde_json::from_str(&text).ok().filter(|_| !is_text);
            form.insert(name.clone(), json.unwrap_or(text.into()));
        }
    }
    Ok(Answer::Accept(form.into()))
}

/// The final arguments in full, since a summary may shorten them.
pub(crate) fn describe_call(pending: &Pending) -> String {
    let steps = pending.steps.iter();
    let steps = steps.map(|step| format!("\n{} {:#}", one_line(&step.operation), step.arguments));
    format!("{}: {}{}", pending.connection, one_line(&pending.reason), String::from_iter(steps))
}

pub(crate) fn describe_question(Question { connection, message, url, .. }: &Question) -> String {
    one_line(&format!("{connection} asks: {message} {}", url.as_deref().unwrap_or_default()))
}
