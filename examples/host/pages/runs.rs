//! The run log: what the hub's observer was told of each call.

use connectors::{CallRecord, Ending};
use maud::{Markup, html};

use crate::app::{SETUP, State};
use crate::layout::{badge, json_block, page};

pub(super) async fn show(app: State) -> Markup {
    let runs = app.runs.lock();
    let content = html! {
        @if runs.is_empty() {
            section.empty { h2 { "No calls yet" } p { a href="/agent" { "Play the model" } " to make one." } }
        }
        @for record in runs.iter() { (run(record)) }
    };
    page("/runs", "Run log", content)
}

fn run(record: &CallRecord) -> Markup {
    let (ending, text) = match &record.ending {
        Ending::Done(output) if output.is_error => ("failed", Some(output.to_text())),
        Ending::Done(output) => ("done", Some(output.to_text())),
        Ending::Failed(error) => ("failed", Some(error.to_string())),
        Ending::NeedsApproval(_) => ("needs_approval", None),
        Ending::NeedsSignIn(_) => ("needs_sign_in", None),
        Ending::NeedsInput(_) => ("needs_input", None),
        _ => ("cancelled", None),
    };
    html! {
        section {
            div.row {
                h2 { (record.tool) }
                (badge(ending))
                @if record.parent.is_some() { (badge("resumed")) }
                span.quiet.end { (record.caller.user) " · " (record.duration.as_millis()) " ms" }
            }
            @if let Some(text) = text { pre { (text) } }
            @if let Some(url) = setup_link(record) { p { a href=(url) { "Follow the link" } } }
            details {
                summary { "Arguments" }
                p { "From the model" } (json_block(&record.input))
                p { "With pins" } (json_block(&record.steps))
            }
        }
    }
}

/// Only our own tool's URL becomes a link. What any other source returns stays text.
fn setup_link(record: &CallRecord) -> Option<&str> {
    match (&record.ending, record.connection.as_deref()) {
        (Ending::Done(output), Some(SETUP)) => output.structured.as_ref()?.get("url")?.as_str(),
        _ => None,
    }
}
