//! GraphQL connections, through a real hub, against servers that the tests start.

#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "clippy exempts tests, but not their helpers"
)]

mod connections;
mod documents;
mod pins;
mod policy;
mod schema;
mod search;
mod support;
