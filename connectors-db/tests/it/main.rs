//! The database connector through a real hub, on SQLite. The live tests run `suite` on servers.
#![cfg(feature = "sqlite")]
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "a panic fails its test"
)]

#[macro_use]
mod suite;
mod sqlite;

behaviour_suite!(sqlite::File::fresh());
