//! Lexical search, with no model: an [`Index`] of any documents, and search over an inventory.

mod front;
mod guide;
mod index;

pub(crate) use front::{Finder, front};
pub use guide::{Found, Guide};
pub use index::{Field, Index, Words};
