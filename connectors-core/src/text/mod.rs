//! Reading text: JSON with every digit and, with the feature `text`, documents as people save them.

#[cfg(feature = "text")]
mod documents;
mod json;

#[cfg(feature = "config")]
pub(crate) use documents::yaml_options;
#[cfg(feature = "text")]
pub use documents::{decode, yaml_to_json};
pub(crate) use json::has_same_digits;
pub use json::{Long, parse_exact, with_numbers_quoted, without_whitespace};
