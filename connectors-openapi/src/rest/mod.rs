//! An HTTP API that has no spec: one tool, `request`, within one base URL.

mod config;
mod connector;
mod path;

pub use config::{Rest, RestFactory};
