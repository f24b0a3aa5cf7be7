//! Lexical search, with no model: an [`Index`] of any documents, and search over an inventory.

mod front;
mod guide;
mod index;
mod terms;
mod words;

pub(crate) use front::{BYTES_PER_HIT, Finder, NOTHING, count, front, query_schema, read};
pub use guide::{Found, Guide};
pub(crate) use index::Pool;
pub use index::{Hit, Index};
pub use words::{Field, Words};
