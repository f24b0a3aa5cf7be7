//! What may be called, with which arguments, and who has to agree.
//!
//! [`Rules`] are a connection's policy as data. A [`Policy`] is the host's own code. Both judge
//! operations and never tools, so a front cannot hide what it runs.

mod class;
mod effort;
mod hook;
mod meant;
mod narrowing;
mod patterns;
mod pin;
mod pin_schema;
mod prepared;
mod rules;
mod strictness;
mod switches;
mod validate;

pub use class::ActionClass;
pub use hook::{Policy, Proposal, Verdict};
pub use meant::as_meant;
pub(crate) use meant::{MAX_UNQUOTED_DEPTH, not_an_object, open_quotes, unquoted};
pub use narrowing::Narrowing;
pub use patterns::Patterns;
pub use pin::{Pin, PinMode};
pub(crate) use pin_schema::{admits, branches, has_type, item_schemas, property_schemas, target};
pub(crate) use prepared::Prepared;
pub use rules::{Approval, Approvals, Rules};
pub(crate) use strictness::changed_keys;
pub(crate) use switches::Switches;
pub(crate) use validate::{check_form, is_deeper_than};
