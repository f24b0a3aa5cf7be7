//! Lexical search, with no model: an [`Index`] of any documents, and search over an inventory.

mod front;
mod guide;
mod index;
mod terms;
mod words;

pub(crate) use front::{Finder, front};
pub use guide::{Found, Guide};
pub use index::{Hit, Index};
pub use words::{Field, Words};
