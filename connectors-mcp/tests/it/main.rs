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
mod http;
mod listings;
mod sessions;
mod settings;
mod support;
mod tasks;
