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
#[cfg(feature = "server")]
mod gateway_http;
mod http;
#[cfg(feature = "server")]
mod launch;
mod listeners;
mod listings;
#[cfg(feature = "server")]
mod management;
mod questions;
#[cfg(feature = "server")]
mod run_task;
mod sessions;
mod settings;
mod sign_ins;
mod support;
mod tasks;
