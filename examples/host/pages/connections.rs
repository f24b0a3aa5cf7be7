//! The list of the agent's connections.

use connectors::Status;
use maud::html;

use super::connection::path;
use crate::app::{SETUP, State};
use crate::layout::{Page, badge, page};

pub(super) async fn show(app: State) -> Page {
    let mut all = app.hub.connections().list(&app.person).await?;
    all.retain(|it| it.slug != SETUP && it.status != Status::Disconnected);

    let content = html! {
        @if all.is_empty() {
            section.empty {
                h2 { "No connections yet" }
                p { a href="/catalog" { "Browse the catalog" } " to give the agent its first tools." }
            }
        } @else {
            section { table {
                tr { th { "Name" } th { "Source" } th { "Access" } th { "Status" } }
                @for listed in &all {
                    tr {
                        td { a href=(path(&listed.slug)) { (listed.label) } }
                        td { code { (listed.source_name.as_ref().unwrap_or(&listed.kind)) } }
                        td { (badge(listed.access)) }
                        td { (badge(listed.status)) }
                    }
                }
            } }
            p { a href="/catalog" { "Add another" } }
        }
    };
    Ok(page("/", "Connections", content))
}
