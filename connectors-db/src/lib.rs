//! SQL databases as two GraphQL tools that reach nothing beyond a grant.
//!
//! ```
//! use connectors_db::{Database, Grant};
//! use serde_json::json;
//!
//! let own = json!({ "customer_id": { "_eq": { "$caller": "user" } } });
//! let music = Database::new("sqlite:music.db")
//!     .grant("track", Grant::read())
//!     .grant("invoice", Grant::read().and_update().hide("billing_address").filter(own));
//! ```
//!
//! A call passes through pure stages, and only the last one needs a driver:
//! catalog and grants, model, schema, plan, SQL, rows, JSON.

mod catalog;
mod config;
mod connector;
mod datum;
mod engine;
mod factory;
mod json;
mod model;
mod plan;
mod run;
mod sql;

pub use catalog::{Catalog, Column, ForeignKey, KeyAction, Table, TableKind, Type};
pub use config::{Database, Grant, Right, RowLimits};
pub use factory::DatabaseFactory;

/// The settings of every property test: quick, and the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
