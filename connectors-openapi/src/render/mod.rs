//! Operations and types as TypeScript: short for a search, in full for a look-up, whole for the SDK.

mod detail;
mod full;
mod hits;
mod reach;
mod scope;
mod sdk;
mod signature;
mod text;
mod types;

pub(crate) use full::{look_up, type_name};
pub(crate) use hits::hits;
pub use sdk::typescript_sdk;

/// What is costly to work out again. Rules shape it, so it belongs to one connection.
///
/// Switches and callers do not: whether an operation is enabled is asked anew each time.
#[derive(Default)]
pub(crate) struct Cache {
    hits: hits::Kept,
    reach: reach::Reach,
}
