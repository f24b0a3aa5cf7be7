//! Repairs a tool's schema for a provider.
//!
//! `read` brings any JSON Schema to a [`Node`], which has only what every provider knows, and `write`
//! gives that in one provider's dialect. What is lost on the way still counts, because arguments are
//! validated against the original.

mod facets;
mod node;
mod read;
mod strict;
mod write;

pub(super) use read::read;
pub(super) use strict::Allowance;
pub(super) use write::Writer;
