//! The stores, as far as they can be tested with no other program.
#![allow(clippy::unwrap_used, reason = "a panic in a test's helper fails that test")]

#[cfg(feature = "sqlite")]
mod sqlite;
