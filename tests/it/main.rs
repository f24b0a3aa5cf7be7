//! What spans several crates, and needs no other program.
#![allow(clippy::indexing_slicing, clippy::panic, clippy::unwrap_used, reason = "tests")]

#[cfg(all(feature = "mcp", feature = "openapi"))]
mod formats;
#[cfg(all(feature = "catalog", feature = "graphql", feature = "sqlite"))]
mod management;
#[cfg(all(feature = "catalog", feature = "config", feature = "graphql", feature = "sqlite"))]
mod reference;
#[cfg(all(feature = "graphql", feature = "openapi"))]
mod tool_search;
