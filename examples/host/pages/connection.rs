//! One connection: its accounts, its tools or tables, and the trace of its last check.

use axum::extract::Path;
use axum::response::Redirect;
use connectors::{Listed, Result, Status, db};
use maud::{Markup, html};

use super::{accounts, tables, tools};
use crate::app::{App, State};
use crate::layout::{Next, Page, badge, page};

pub(super) fn path(slug: &str) -> String {
    format!("/connections/{slug}")
}

pub(super) async fn show(app: State, Path(slug): Path<String>) -> Page {
    let listed = app.hub.connections().get(&app.person, &slug).await?;
    let content = html! {
        form.row method="post" action={ (path(&slug)) "/disconnect" } {
            (app.token) (badge(listed.status)) (badge(listed.access))
            @if let Some(remedy) = listed.remedy { span.quiet { "To go on, " (remedy) "." } }
            button.danger.end { "Disconnect" }
        }
        (accounts::section(&app, &listed))
        @if listed.status == Status::Ready {
            // A source that is down must not cost the rest of the page.
            @match offered(&app, &listed).await {
                Ok(section) => { (section) }
                Err(error) => { p.problem { (error) } }
            }
        }
        (trace(&app, &slug))
    };
    Ok(page("/", &listed.label, content))
}

async fn offered(app: &App, listed: &Listed) -> Result<Markup> {
    let inventory = app.hub.accepted(&app.person, &listed.slug).await?;
    match db::Catalog::of(&inventory) {
        Some(catalog) => tables::section(app, listed, &catalog),
        None => tools::section(app, listed, &inventory).await,
    }
}

fn trace(app: &App, slug: &str) -> Markup {
    html! {
        section #trace {
            form.row method="post" action={ (path(slug)) "/check" } {
                (app.token) h2 { "Trace" } button.end { "Check again" }
            }
            @if let Some(report) = app.reports.lock().get(slug) {
                table.trace {
                    @for step in &report.trace {
                        tr { td { code { (step.at_ms) " ms" } } td { code { (step.message) } } }
                    }
                }
                @for problem in &report.problems { p.problem { (problem.message) } }
            }
        }
    }
}

/// Checks a connection, and goes to its page.
pub(super) async fn checked(app: &App, slug: &str) -> Next {
    app.check(slug).await?;
    Ok(Redirect::to(&path(slug)))
}

pub(super) async fn check(app: State, Path(slug): Path<String>) -> Next {
    checked(&app, &slug).await
}

pub(super) async fn disconnect(app: State, Path(slug): Path<String>) -> Next {
    app.hub.connections().disconnect(&app.person, &slug).await?;
    app.reports.lock().remove(&slug);
    Ok(Redirect::to("/"))
}
