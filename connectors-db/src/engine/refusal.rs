//! Why an engine refused a statement, in our words. Its own can quote hidden rows and columns.

use connectors_core::{Error, ErrorKind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Refusal {
    Duplicate,
    /// The engine's foreign key, or ours: a hidden row must look like a missing one.
    Reference,
    Null,
    /// A check constraint or a trigger.
    Rule,
    /// Too long, out of range or malformed.
    Value,
    /// A table or a column is gone.
    Stale,
    /// The database's user may not, or the database is read-only.
    Forbidden,
    /// A lock, a deadlock or a conflict, after which another try may work.
    Busy,
    Timeout,
    /// With the engine's error code.
    Other(String),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        use ErrorKind::{Config, Denied, InvalidArguments, Timeout, Unavailable, Upstream};
        let (kind, message) = match &refusal {
            Refusal::Duplicate => (InvalidArguments, "a row with this unique value exists already"),
            Refusal::Reference => {
                (InvalidArguments, "a foreign key would point at a row that does not exist")
            }
            Refusal::Null => (InvalidArguments, "a column that needs a value would be null"),
            Refusal::Rule => {
                (InvalidArguments, "a constraint or a trigger of the table refused the row")
            }
            Refusal::Value => (InvalidArguments, "a value is too long, out of range or malformed"),
            Refusal::Stale => (Config, "the database's tables have changed; run `rediscover`"),
            Refusal::Forbidden => {
                (Denied, "the database does not let this connection's user do that")
            }
            Refusal::Busy => (Unavailable, "another transaction is in the way; try again"),
            Refusal::Timeout => (Timeout, "the database stopped the statement (limits.timeout_ms)"),
            Refusal::Other(code) => {
                return Self::new(
                    Upstream,
                    format!("the database refused the statement, with code {code}"),
                );
            }
        };
        Self::new(kind, message)
    }
}
