//! Calls that wait for a person.

use axum::response::Redirect;
use connectors::Pending;
use connectors::prelude::*;
use maud::{Markup, html};

use crate::app::{App, State};
use crate::form::Form;
use crate::layout::{Next, Page, json_block, page};

pub(super) async fn show(app: State) -> Page {
    // A person decides the calls of others too, but signs in and answers only for their own.
    let approvals = app.hub.pending(&app.person).await?;
    let mut own = app.hub.waiting(&app.person).await?;
    own.retain(|it| !matches!(it, Outcome::NeedsApproval(_)));

    let content = html! {
        @if approvals.is_empty() && own.is_empty() {
            section.empty { h2 { "Nothing is waiting" } p.quiet { "A write waits here until you approve it." } }
        }
        @for pending in &approvals { (approval(&app, pending)) }
        @for outcome in &own {
            @if let Outcome::NeedsSignIn(sign_in) = outcome {
                (interruption(&app, &sign_in.id, &sign_in.connection, html! {
                    a href=(sign_in.url) { "Sign in" } ", and the call goes on."
                }))
            } @else if let Outcome::NeedsInput(question) = outcome {
                (interruption(&app, &question.id, &question.connection, html! {
                    "It asks a question, which this host has no form for: " q { (question.message) }
                }))
            }
        }
    };
    Ok(page("/waiting", "Waiting calls", content))
}

fn approval(app: &App, pending: &Pending) -> Markup {
    html! {
        section {
            h2 { (pending.tool) }
            p.quiet { (pending.reason) }
            pre { (pending.summary) }
            // The summary cuts long values.
            details { summary { "In full" } (json_block(&pending.steps)) }
            form method="post" action="/waiting/decide" {
                (app.token)
                input type="hidden" name="id" value=(pending.id);
                p.row {
                    button.primary name="decision" value="approve" { "Approve" }
                    button.danger name="decision" value="deny" { "Deny" }
                }
            }
        }
    }
}

fn interruption(app: &App, id: &str, connection: &str, text: Markup) -> Markup {
    html! {
        section { form method="post" action="/waiting/withdraw" {
            (app.token) h2 { (connection) } p { (text) } button name="id" value=(id) { "Give up" }
        } }
    }
}

pub(super) async fn decide(app: State, form: Form) -> Next {
    let is_approved = form.get("decision") == "approve";
    let decision = if is_approved { Decision::Approve } else { Decision::Deny(None) };
    let pending = app.hub.decide(&app.person, form.get("id"), decision).await?;
    if !is_approved {
        return Ok(Redirect::to("/waiting"));
    }
    // It runs as whoever asked. A real host looks up that user's role afresh.
    resume(&app, pending.caller, &pending.id).await
}

pub(super) async fn withdraw(app: State, form: Form) -> Next {
    app.hub.withdraw(&app.person, form.get("id")).await?;
    Ok(Redirect::to("/waiting"))
}

pub(super) async fn resume(app: &App, caller: Caller, id: &str) -> Next {
    Ok(after(&app.hub.resume(caller, id).await?))
}

/// The page that shows what came of a call.
pub(super) fn after(outcome: &Outcome) -> Redirect {
    Redirect::to(if matches!(outcome, Outcome::Done(_)) { "/runs" } else { "/waiting" })
}
