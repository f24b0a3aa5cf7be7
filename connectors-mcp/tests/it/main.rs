//! The client, through a real hub, against servers that the tests script and start themselves.

#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "clippy exempts tests, but not their helpers"
)]

mod calls;
#[cfg(unix)]
mod children;
#[cfg(feature = "server")]
mod gateway;
mod http;
mod listings;
mod questions;
mod sessions;
mod settings;
mod sign_ins;
mod support;
mod tasks;
