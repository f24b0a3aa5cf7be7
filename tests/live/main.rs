//! Tests against real programs, through the public API. `scripts/test-live` installs those and runs these.
//!
//! Each module but `support` is a suite, with a file of the same name in `scripts/live`.
#![cfg(unix)]
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used,
    reason = "a panic in a test's helper fails that test"
)]

mod support;

#[cfg(feature = "catalog")]
mod adapters;
mod browser;
#[cfg(feature = "catalog")]
mod catalog;
#[cfg(feature = "catalog")]
mod composio;
#[cfg(feature = "mcp")]
mod conformance;
#[cfg(all(any(feature = "mysql", feature = "postgres"), feature = "testing"))]
mod databases;
#[cfg(feature = "mcp")]
mod events;
#[cfg(all(feature = "config", feature = "server"))]
mod gateway;
#[cfg(feature = "graphql")]
mod graphql;
#[cfg(all(feature = "mcp", feature = "testing"))]
mod mcp;
#[cfg(all(feature = "mcp", feature = "sqlite-store"))]
mod oauth;
#[cfg(feature = "openapi")]
mod openapi;
#[cfg(all(feature = "mcp", feature = "openapi"))]
mod providers;
#[cfg(all(feature = "postgres-store", feature = "testing"))]
mod stores;
