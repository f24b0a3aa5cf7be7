//! The hub through its public API, against a kind that lives in memory.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "tests")]

mod approvals;
mod arguments;
mod classes;
mod connections;
mod definitions;
mod fake;
mod faults;
mod pins;
mod policy;
mod records;
mod search;
mod sessions;
mod toolsets;
