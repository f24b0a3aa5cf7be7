//! The hub through its public API, against a kind that lives in memory.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "tests")]

mod approvals;
mod arguments;
mod classes;
mod connections;
mod definitions;
mod events;
mod fake;
mod faults;
mod functions;
mod jobs;
mod pins;
mod policy;
mod providers;
mod records;
mod results;
mod search;
mod sessions;
mod spans;
mod text;
mod tool_search;
mod toolsets;
mod unreadable;
