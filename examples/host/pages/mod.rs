//! A file for each page, with the forms that it posts.

mod accounts;
mod add;
mod agent;
mod catalog;
mod connection;
mod connections;
mod runs;
mod setup;
mod tables;
mod tools;
mod waiting;

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};

use crate::app::App;

pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(connections::show))
        .route("/catalog", get(catalog::show))
        .route("/catalog/{preset}", get(add::show).post(add::preset))
        .route("/music", post(add::music))
        .route("/connections/{slug}", get(connection::show))
        .route("/connections/{slug}/check", post(connection::check))
        .route("/connections/{slug}/disconnect", post(connection::disconnect))
        .route("/connections/{slug}/account", post(accounts::connect))
        .route("/connections/{slug}/switch", post(tools::switch))
        .route("/connections/{slug}/pin", post(tools::pin))
        .route("/connections/{slug}/unpin", post(tools::unpin))
        .route("/connections/{slug}/tables", post(tables::grant))
        .route("/callback", get(accounts::callback))
        .route("/setup/{token}", get(setup::show).post(setup::finish))
        .route("/agent", get(agent::show).post(agent::call))
        .route("/waiting", get(waiting::show))
        .route("/waiting/decide", post(waiting::decide))
        .route("/waiting/withdraw", post(waiting::withdraw))
        .route("/runs", get(runs::show))
        .route("/style.css", get(([(CONTENT_TYPE, "text/css")], include_str!("../style.css"))))
}
