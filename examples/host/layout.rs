//! The frame around every page, and the parts that pages share.
//!
//! `maud` escapes every value that is put into a template, and nothing here opts out of that.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use connectors::{Error, ErrorKind};
use maud::{DOCTYPE, Markup, html};
use serde::Serialize;
use serde_json::json;

/// What a GET gives.
pub(crate) type Page = Result<Markup, Failure>;

/// What a POST gives, so that reloading the next page repeats nothing.
pub(crate) type Next = Result<Redirect, Failure>;

const SECTIONS: [(&str, &str); 5] = [
    ("/", "Connections"),
    ("/catalog", "Catalog"),
    ("/agent", "Agent"),
    ("/waiting", "Waiting"),
    ("/runs", "Run log"),
];

/// `section` is the path of the entry to mark in the menu.
pub(crate) fn page(section: &str, title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Example host" }
                link rel="stylesheet" href="/style.css";
            }
            body {
                nav {
                    strong { "Example host" }
                    @for (path, name) in SECTIONS {
                        a href=(path) aria-current=[(path == section).then_some("page")] { (name) }
                    }
                }
                main { h1 { (title) } (content) }
            }
        }
    }
}

/// An enum's name in JSON, which is what [`Fields::choice`](crate::form::Fields::choice) reads.
pub(crate) fn name_of(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

/// A status, a risk or the like. The style sheet colours it by name.
pub(crate) fn badge(variant: impl Serialize) -> Markup {
    let name = name_of(variant);
    html! { span.badge data-is=(name) { (name.replace('_', " ")) } }
}

pub(crate) fn json_block(value: impl Serialize) -> Markup {
    html! { pre { (format!("{:#}", json!(value))) } }
}

/// An error of the hub, as a page. Its message says what to do, and holds no secret.
pub(crate) struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.0.kind() {
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Denied => StatusCode::FORBIDDEN,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Store => StatusCode::INTERNAL_SERVER_ERROR,
            ErrorKind::Timeout | ErrorKind::Unavailable | ErrorKind::Upstream => {
                StatusCode::BAD_GATEWAY
            }
            _ => StatusCode::BAD_REQUEST,
        };
        let content = html! {
            p.problem role="alert" { (self.0) }
            p.quiet { "Go back to try again." }
        };
        (status, page("", "That did not work", content)).into_response()
    }
}
