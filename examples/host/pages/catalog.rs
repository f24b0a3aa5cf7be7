//! Browsing and searching the presets.

use axum::extract;
use connectors::catalog::{Entry, Query};
use maud::{Markup, html};
use serde::Deserialize;

use crate::app::State;
use crate::layout::page;
use crate::samples::CATEGORY;

const PAGE_SIZE: usize = 12;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Search {
    words: String,
    offset: usize,
}

pub(super) async fn show(app: State, search: extract::Query<Search>) -> Markup {
    let query = Query::new(&search.words).for_tenant().offset(search.offset).limit(PAGE_SIZE);
    let found = app.catalog.search(&query);

    let content = html! {
        form.row role="search" {
            input type="search" name="words" value=(search.words) aria-label="Search" placeholder="Issues, mail, calendar…";
            button { "Search" }
        }
        @if search.words.is_empty() && search.offset == 0 {
            h2 { "Samples on this machine" }
            div.cards {
                @for entry in app.catalog.entries().filter(|it| it.category == CATEGORY) { (card(entry)) }
                section {
                    h2 { "Music" }
                    p.quiet { "A SQLite database of playlists. You choose its tables." }
                    form method="post" action="/music" { (app.token) button { "Add Music" } }
                }
            }
        }
        h2 { "Services (" (found.total) ")" }
        div.cards { @for entry in &found.entries { (card(entry)) } }
        @if let Some(next) = found.next {
            form {
                input type="hidden" name="words" value=(search.words);
                button name="offset" value=(next) { "Next page" }
            }
        }
    };
    page("/catalog", "Catalog", content)
}

fn card(entry: &Entry) -> Markup {
    html! {
        section {
            h2 { a href={ "/catalog/" (entry.slug) } { (entry.name) } }
            p.quiet { (entry.description) }
            div.row { @for way in entry.auth.badges() { span.badge { (way) } } }
        }
    }
}
