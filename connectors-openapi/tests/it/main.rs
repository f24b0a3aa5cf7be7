//! OpenAPI and REST connections, through a real hub, against servers that the tests start.

#![expect(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "clippy exempts tests, but not their helpers"
)]

mod connections;
mod credentials;
mod docs;
mod host;
mod import;
mod oauth;
mod replies;
mod requests;
mod rest;
mod search;
mod support;
