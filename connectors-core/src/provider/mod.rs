//! Tools as each model provider takes them: definitions out, calls in, results out.

mod calls;
mod definitions;
mod format;
mod keys;
mod results;
mod schema;

pub use definitions::{Definitions, FunctionDefinition, Remark};
pub use format::{Format, Provider};
